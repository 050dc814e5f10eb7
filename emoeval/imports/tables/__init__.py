"""Find the tables in a file, with one module for each way of saving them."""

from emoeval.imports.files import WORKBOOK, File
from emoeval.imports.tables.delimited import text_table
from emoeval.imports.tables.grid import FileTable
from emoeval.imports.tables.json_rows import json_table
from emoeval.imports.tables.workbooks import sheet_tables


def read_tables(file: File) -> list[FileTable]:
    if file.members:
        return sheet_tables(file) if WORKBOOK in file.members else []
    return [json_table(file) if file.records else text_table(file)]
