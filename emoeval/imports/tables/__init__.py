"""Find the tables in a file, however they were saved."""

from emoeval.imports.files import WORKBOOK, File
from emoeval.imports.tables.columns import FileTable
from emoeval.imports.tables.spreadsheets import delimited_table, sheet_tables
from emoeval.imports.tables.typed_rows import frame_table, json_table, parquet_table


def read_tables(file: File, has_header: bool = True, sample: int | None = None) -> list[FileTable]:
    """The file's tables. With `sample`, only that many rows of a Parquet file are read."""
    if file.frame is not None:
        return [frame_table(file)]
    if file.is_parquet:
        return [parquet_table(file, sample)]
    if file.members:
        return sheet_tables(file, has_header) if WORKBOOK in file.members else []
    return [json_table(file) if file.is_json else delimited_table(file, has_header)]
