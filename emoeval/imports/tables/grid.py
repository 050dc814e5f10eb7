"""A table as people really lay it out: a header somewhere near the top, and cells of text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from emoeval.imports import limits
from emoeval.imports.files import File
from emoeval.imports.wording import plain

# The columns by which a header is told from a title, and the other names that they go by.
_KNOWN = re.compile(
    r"item|reply|model|text|dialogue|question|media|(?:option|label|reference)(?: \d+| [a-z])?"
)
_ALIASES = {
    "item id": "item",
    "id": "item",
    "response": "reply",
    "options": "option",
    "choices": "option",
    "labels": "label",
    "references": "reference",
}
_NUMBERED = re.compile(r"^(option|label|reference)(?=\d+$)")
ROWS_ABOVE_HEADER = 50
# By these, a table is known as one that `emoeval export` wrote.
EXPORTED = frozenset(("item", "model", "run", "sample", "reply", "score"))


class FileRow(NamedTuple):
    place: str
    cells: dict[str, str | None]  # None is JSON's null; a row that ends early lacks the rest

    def get(self, column: str) -> str:
        return plain(self.cells.get(column) or "")


class FileTable(NamedTuple):
    sheet: str
    columns: list[str]  # empty where no header was found
    rows: list[FileRow]


def column_names(header: Iterable[str]) -> list[str]:
    names = [" ".join(plain(cell).lower().replace("_", " ").split()) for cell in header]
    names = [_NUMBERED.sub(r"\1 ", name) for name in names]
    for alias, name in _ALIASES.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def header_likeness(cells: Iterable[str]) -> int:
    """How many known columns a row names. One alone may be a title."""
    count = len({name for name in column_names(cells) if _KNOWN.fullmatch(name)})
    return count if count > 1 else 0


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The likeness and the index of the row that is most like a header."""
    scored = [(header_likeness(row), index) for index, row in enumerate(rows[:ROWS_ABOVE_HEADER])]
    return max(scored, key=lambda pair: pair[0], default=(0, 0))


def table_below(file: File, sheet: str, lines: Iterator[tuple[str, list[str]]]) -> FileTable:
    """From the header and the rows below it."""
    place, header = next(lines)
    columns = column_names(header)
    for name, count in Counter(filter(None, columns)).items():
        if count > 1:
            raise file.fault(f"{count} columns are named {name!r}; rename all but one", place)
    rows = []
    for place, cells in lines:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise file.fault(
                f"{len(cells)} cells stand under {len(columns)} column names; "
                "put quotes around a cell that holds the separator",
                place,
            )
        if any(map(str.strip, cells)) and cells != header:
            rows.append(FileRow(place, dict(zip(columns, cells, strict=False))))
            limits.check_count("rows", len(rows), limits.ROWS)
    return FileTable(sheet, list(filter(None, columns)), rows)


def with_lf(cell: str) -> str:
    """Saving a table on another system changes the line ends inside its cells too."""
    return re.sub(r"\r\n?", "\n", cell)
