"""The tables in an xlsx workbook, with every cell as text."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from emoeval.imports import limits
from emoeval.imports.archives import open_zip
from emoeval.imports.files import File
from emoeval.imports.tables.grid import (
    FileTable,
    find_header,
    table_below,
    with_lf,
)

# A formula with no cell and no function in it, such as =1+1, is text that was taken for one.
_COMPUTES = re.compile(r"[A-Z]\$?\d|[A-Z]\(")


def sheet_tables(file: File) -> list[FileTable]:
    sheets = {name: rows for name, rows in _read_sheets(file.path).items() if any(rows)}
    return [_sheet(file, name, rows, len(sheets) > 1) for name, rows in sheets.items()]


def _sheet(file: File, name: str, rows: list[list[str]], several: bool) -> FileTable:
    likeness, start = find_header(rows)
    sheet = name if several else ""
    if not likeness:
        return FileTable(sheet, [], [])
    # A sheet leaves out the empty cells that end a row, and may have jottings beside the table.
    width = len(rows[start])
    lines = (
        (
            f"{sheet} row {number}".strip(),
            [with_lf(cell) for cell in (cells + [""] * width)[:width]],
        )
        for number, cells in enumerate(rows[start:], start=start + 1)
    )
    return table_below(file, sheet, lines)


def _read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet that is not hidden."""
    from openpyxl import load_workbook  # slow to import

    with open_zip(path, limits.FILE_BYTES), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles and extensions, which are not read
        content = path.read_bytes()
        try:
            typed, shown = (
                load_workbook(BytesIO(content), read_only=True, data_only=values)
                for values in (False, True)
            )
            sheets = {
                sheet.title: list(_rows(sheet, shown[sheet.title]))
                for sheet in typed.worksheets
                if sheet.sheet_state == "visible"
            }
        except Exception as error:  # openpyxl has no error of its own for a damaged file
            raise ValueError(f"the workbook is damaged ({error}); save it again") from error
    limits.check_count("rows", sum(map(len, sheets.values())), limits.ROWS)
    return sheets


def _rows(typed: Any, shown: Any) -> Iterator[list[str]]:
    # Some programs state a sheet's size wrongly.
    typed.reset_dimensions()
    shown.reset_dimensions()
    count = 0
    for formulas, values in zip(typed.values, shown.values, strict=True):
        filled = any(formula is not None for formula in formulas)
        yield list(map(_text, formulas, values)) if filled else []
        if (count := count + 1) > limits.ROWS:
            return


def _text(typed: Any, shown: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(typed, str) and (shown is None or not _COMPUTES.search(typed)):
        shown = typed
    if isinstance(shown, float) and shown.is_integer():
        shown = int(shown)
    return "" if shown is None else unescape(str(shown))
