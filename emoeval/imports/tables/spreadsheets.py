"""The tables in a CSV, TSV or xlsx file, with every cell as text."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO, StringIO
from itertools import chain, islice
from pathlib import Path
from statistics import multimode
from typing import Any

from emoeval.imports import limits
from emoeval.imports.files import File, open_zip
from emoeval.imports.tables.columns import (
    CODEBOOK,
    EXPORTED,
    NOTES,
    FileTable,
    column_names,
    header_score,
    table_of,
)
from emoeval.imports.text import unguarded, with_lf

_SEPARATORS = ",;\t"
_ROWS_ABOVE_HEADER = 50
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# A formula with no cell and no function in it, such as =1+1, is text that a spreadsheet misread.
_REAL_FORMULA = re.compile(r"[A-Z]\$?\d|[A-Z]\(")


def delimited_table(file: File, has_header: bool = True) -> FileTable:
    """The table in a CSV or TSV file. Its separator is the one that gives the best header."""
    csv.field_size_limit(limits.FILE_BYTES)
    tops = {separator: _top_rows(file.opening, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda separator: _find_header(tops[separator])[0])
    score, start = _find_header(tops[separator])
    # Prose has commas too. Unknown headings (a score below 1) need tabs, or a .csv or .tsv file.
    may_be_prose = separator != "\t" and file.path.suffix.lower() not in (".csv", ".tsv")
    if not score or (score < 1 and may_be_prose):
        return FileTable(file)
    has_header = has_header or score >= 1
    if not has_header:
        start = next(index for index, row in enumerate(tops[separator]) if any(row))
    rows = _delimited_rows(file, separator, start, tops[separator][start])
    return _table_from_header(file, "", rows, has_header)


def _delimited_rows(
    file: File, separator: str, start: int, header: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each row with its place, from the `header` on, which has `start` rows above it."""
    above = csv.reader(StringIO(file.opening), delimiter=separator)
    list(islice(above, start))  # `above.line_num` is now the number of lines above the header
    exported = any(each.issubset(column_names(header)) for each in (EXPORTED, NOTES, CODEBOOK))
    # Our own exports keep their line ends exactly. Any other file's become "\n".
    with file.open_text(newline="" if exported else None) as text:
        has_bare_quotes = False
        if separator == "\t" and not exported:
            has_bare_quotes = _is_each_line_a_row(islice(text, above.line_num, None))
            text.seek(0)
        reader = csv.reader(
            islice(text, above.line_num, None),
            delimiter=separator,
            # A space that opens a reply is part of it, unless the header shows it to be padding.
            skipinitialspace=all(cell.startswith(" ") for cell in header[1:] if cell),
            strict=True,
            quoting=csv.QUOTE_NONE if has_bare_quotes else csv.QUOTE_MINIMAL,
        )
        place = f"line {above.line_num + 1}"
        try:
            for cells in reader:
                if has_bare_quotes or exported:
                    yield place, list(map(unguarded if exported else _unquoted, cells))
                else:
                    yield place, cells
                place = f"line {above.line_num + reader.line_num + 1}"
        except csv.Error as error:
            reason = 'a quoted cell does not end with its quote; write "" for a quote inside one'
            raise file.fault(reason, place) from error


def _is_each_line_a_row(lines: Iterable[str]) -> bool:
    """Whether every line has as many tabs as the header, so that no quoted cell spans lines.

    Quotes are then part of the texts, as in a corpus that was written without a CSV library.
    """
    filled = (line for line in lines if line.strip())
    tabs = next(filled, "").count("\t")
    return all(line.count("\t") == tabs and not line.startswith("\t") for line in filled)


def _unquoted(cell: str) -> str:
    """The cell without its quotes, if a CSV writer could have put them there."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _top_rows(text: str, separator: str) -> list[list[str]]:
    """The first rows of the text, split at this separator, in which to look for the header."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(StringIO(text), delimiter=separator)
        rows.extend(islice(reader, _ROWS_ABOVE_HEADER))
    # The csv module keeps the quotes of a cell that starts with a space.
    return [[cell.replace('"', "") for cell in row] for row in rows]


def sheet_tables(file: File, has_header: bool) -> list[FileTable]:
    """A table for each sheet of a workbook that is neither hidden nor empty."""
    sheets = {name: rows for name, rows in _read_sheets(file.path).items() if any(rows)}
    return [
        _sheet_table(file, name if len(sheets) > 1 else "", rows, has_header)
        for name, rows in sheets.items()
    ]


def _sheet_table(file: File, sheet: str, rows: list[list[str]], has_header: bool) -> FileTable:
    score, start = _find_header(rows)
    if not score:
        return FileTable(file, sheet)
    # A sheet leaves out the empty cells that end a row, and may have jottings beside the table.
    width = len(rows[start])
    placed = (
        (f"{sheet} row {number}".strip(), (cells + [""] * width)[:width])
        for number, cells in enumerate(rows[start:], start=start + 1)
    )
    return _table_from_header(file, sheet, placed, has_header or score >= 1)


def _read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet that is not hidden."""
    from openpyxl import load_workbook  # slow to import

    with open_zip(path, limits.FILE_BYTES), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of styles, which are not read
        content = path.read_bytes()
        try:
            typed, shown = (
                load_workbook(BytesIO(content), read_only=True, data_only=values)
                for values in (False, True)
            )
            sheets = {
                sheet.title: list(_sheet_rows(sheet, shown[sheet.title]))
                for sheet in typed.worksheets
                if sheet.sheet_state == "visible"
            }
        except Exception as error:  # openpyxl has no error of its own for a damaged file
            raise ValueError(f"the workbook is damaged ({error}); save it again") from error
    limits.check_count("rows", sum(map(len, sheets.values())), limits.ROWS)
    return sheets


def _sheet_rows(typed: Any, shown: Any) -> Iterator[list[str]]:
    """A sheet's rows, from its two views: the cells as `typed`, and their values as `shown`."""
    # Some programs state a sheet's size wrongly.
    typed.reset_dimensions()
    shown.reset_dimensions()
    rows = zip(typed.values, shown.values, strict=True)
    for formulas, values in islice(rows, limits.ROWS + 1):  # enough to show that it is too long
        filled = any(formula is not None for formula in formulas)
        yield list(map(_cell_text, formulas, values)) if filled else []


def _cell_text(typed: Any, shown: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(typed, str) and (shown is None or not _REAL_FORMULA.search(typed)):
        shown = typed
    if isinstance(shown, float) and shown.is_integer():
        shown = int(shown)
    return "" if shown is None else with_lf(unescape(str(shown)))


def _find_header(rows: Sequence[Sequence[str]]) -> tuple[float, int]:
    """The score and the index of the row that is most like a header. The score is 0 if none is.

    A row that names our usual columns scores 2 or more. Failing that, the header is the first row
    of the table's usual width. Its score is below 1, and higher the more rows have that width.
    """
    top = rows[:_ROWS_ABOVE_HEADER]
    scores = list(map(header_score, top))
    if any(scores):
        return max(scores), scores.index(max(scores))
    widths = [sum(map(bool, map(str.strip, row))) for row in top]
    usual = max(multimode(filter(None, widths)), default=0)
    for index, width in enumerate(widths):
        # A frame's index has no heading, so the header may be one cell short.
        if width >= max(usual - 1, 2):
            return widths.count(usual) * (1 - 1 / usual) / (len(top) + 1), index
    return 0, 0


def _table_from_header(
    file: File, sheet: str, rows: Iterator[tuple[str, list[str]]], has_header: bool
) -> FileTable:
    """The table whose header is the first row. Without `has_header`, the columns are 1, 2…"""
    header_place, header = next(rows)
    if not has_header:
        rows = chain([(header_place, header)], rows)
        header = [str(number) for number in range(1, len(header) + 1)]
    for name, count in Counter(filter(None, column_names(header))).items():
        if count > 1:
            reason = f"{count} columns are named {name!r}; rename all but one"
            raise file.fault(reason, header_place)

    def filled_rows() -> Iterator[tuple[str, list[str]]]:
        for place, cells in rows:
            if any(map(str.strip, cells[len(header) :])):
                raise file.fault(
                    f"{len(cells)} cells stand under {len(header)} column names; "
                    "put quotes around a cell that holds the separator",
                    place,
                )
            # Where two files were joined, the header comes again.
            if any(map(str.strip, cells)) and not (has_header and cells == header):
                yield place, cells

    return table_of(file, header, filled_rows(), sheet)
