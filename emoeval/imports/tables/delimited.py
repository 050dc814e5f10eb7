"""The table in a CSV or TSV file. Its separator is the one that gives a header."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from emoeval.imports import limits
from emoeval.imports.files import File
from emoeval.imports.formulas import unguarded
from emoeval.imports.tables.grid import (
    CODEBOOK,
    EXPORTED,
    NOTES,
    ROWS_ABOVE_HEADER,
    FileTable,
    column_names,
    find_header,
    table_below,
    with_lf,
)

_SEPARATORS = ",;\t"


def text_table(file: File) -> FileTable:
    csv.field_size_limit(limits.FILE_BYTES)
    tops = {separator: _top(file.text, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda separator: find_header(tops[separator])[0])
    likeness, start = find_header(tops[separator])
    # Prose has commas too, so unknown headings count only in a .csv or .tsv file.
    if not likeness or (likeness < 1 and file.path.suffix.lower() not in (".csv", ".tsv")):
        return FileTable("", [], [])
    header = tops[separator][start]
    # A space that opens a reply is part of it, unless the header shows it to be padding.
    padded = all(cell.startswith(" ") for cell in header[1:] if cell)
    exported = any(each.issubset(column_names(header)) for each in (EXPORTED, NOTES, CODEBOOK))
    stream = io.StringIO(file.text, newline="")
    above = csv.reader(stream, delimiter=separator)
    list(islice(above, start))
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=padded, strict=True)

    def lines() -> Iterator[tuple[str, list[str]]]:
        place = f"line {above.line_num + 1}"
        try:
            for cells in reader:
                yield place, [unguarded(cell) if exported else with_lf(cell) for cell in cells]
                place = f"line {above.line_num + reader.line_num + 1}"
        except csv.Error as error:
            reason = 'a quoted cell does not end with its quote; write "" for a quote inside one'
            raise file.fault(reason, place) from error

    return table_below(file, "", lines())


def _top(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text[: limits.MEGABYTE], newline=""), delimiter=separator)
        rows.extend(islice(reader, ROWS_ABOVE_HEADER))
    # Quotes after padding are not taken for quotes.
    return [[cell.replace('"', "") for cell in row] for row in rows]
