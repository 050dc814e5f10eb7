"""A table of text cells, whatever file it came from, and how its columns get our names.

A column's *heading* is what the file calls it, such as `Item_ID`. Its *name* is that heading in
the form that the code uses, such as `item`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, Self

from emoeval.errors import Advice, EmoevalError
from emoeval.imports import limits
from emoeval.imports.files import File
from emoeval.imports.text import folded, tidied, whole_number

# A row that has two of these names is taken for a header, and not for a title.
_USUAL_NAME = re.compile(
    r"item|reply|prediction|model|text|dialogue|question|media|file name|source id|expected|rubric"
    r"|p .+|(?:option|label|reference)(?: \d+| [a-z])?"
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
# The columns by which each kind of table that `emoeval export` writes is recognised.
EXPORTED = frozenset(("item", "model", "run", "sample", "reply", "score"))
NOTES = frozenset(("pack", "item", "kind", "run", "text"))
CODEBOOK = frozenset(("type", "definition", "key", "group"))
DISPLACED = "its own "  # prefixed to a column whose name was given to another column
# For these columns the user may give the words themselves, which are then the same in every row.
_CONSTANTS = ("question", "option", "aliases", "rubric")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class _AbsentCell(str):
    """Reads as empty text, but can be told from a cell that is there and empty."""


class MediaCell(str):
    """A cell that holds a clip or a picture. Its text is the media's name, which may be empty."""

    path: Path  # the file that has the media's content

    def __new__(cls, name: str, path: Path) -> Self:
        cell = super().__new__(cls, name)
        cell.path = path
        return cell


ABSENT = _AbsentCell()  # where a row ends early, or a JSON object lacks the key
FileCell = str | None  # None is JSON's null


class FileColumn(NamedTuple):
    heading: str
    cells: list[FileCell]
    classes: Sequence[str] = ()  # the column's possible values, if the file declares them
    is_list: bool = False  # whether each cell is a list, with a member on each line


class RowOrigin(NamedTuple):
    file: File
    place: str  # such as "line 3"
    number: int  # counted from 1, and unchanged when other rows are dropped


class FileRow(NamedTuple):
    """A view of one row of a table."""

    columns: Mapping[str, FileColumn]
    position: int
    origin: RowOrigin

    def raw(self, name: str) -> FileCell:
        """The cell exactly as the file has it."""
        return self.columns[name].cells[self.position] if name in self.columns else ABSENT

    def get(self, name: str) -> str:
        """The cell's text, without the space around it."""
        cell = name in self.columns and self.columns[name].cells[self.position]
        return tidied(cell) if cell else ""

    def fault(self, reason: str | Advice) -> EmoevalError:
        return self.origin.file.fault(reason, self.origin.place)


@dataclass(frozen=True)
class FileTable:
    """The cells are stored by column, so a table with a renamed or added column shares them."""

    file: File
    sheet: str = ""  # empty unless the file is a workbook with several sheets
    columns: dict[str, FileColumn] = field(default_factory=dict)  # empty if no header was found
    origins: list[RowOrigin] = field(default_factory=list)  # one for each row
    # For each label, in lower case: its names before it was renamed, such as "class 3".
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}" if self.sheet else ""

    @property
    def row_count(self) -> int:
        return len(self.origins)

    @property
    def rows(self) -> Iterator[FileRow]:
        return (FileRow(self.columns, *placed) for placed in enumerate(self.origins))

    def consume_rows(self) -> Iterator[FileRow]:
        """Like `rows`, but each row is blanked once it has been read, to free its memory."""
        blank = RowOrigin(self.file, "", 0)
        for row in self.rows:
            yield row
            self.origins[row.position] = blank
            for column in self.columns.values():
                column.cells[row.position] = None

    def column(self, name: str) -> FileColumn:
        """The column with this name, or else a column with no cells."""
        return self.columns.get(name) or FileColumn(name, [])

    def texts(self, name: str) -> list[str]:
        """The text of each cell in a column."""
        return [tidied(cell or "") for cell in self.column(name).cells]

    def with_column(self, name: str, **fields: Any) -> Self:
        """The table with these fields of a `FileColumn` set. The column is added if it is new."""
        return replace(self, columns=self.columns | {name: self.column(name)._replace(**fields)})

    def without_columns(self, *names: str | None) -> Self:
        kept = {name: column for name, column in self.columns.items() if name not in names}
        return replace(self, columns=kept)

    def only_rows(self, positions: Sequence[int]) -> Self:
        columns = {
            name: column._replace(cells=[column.cells[position] for position in positions])
            for name, column in self.columns.items()
        }
        origins = [self.origins[position] for position in positions]
        return replace(self, columns=columns, origins=origins)

    def column_named(self, typed: str) -> str | None:
        """The name of the column that the user means by this heading or name. Case is ignored."""
        wanted = folded(typed.replace("_", " "))
        for name, column in self.columns.items():
            if folded(column.heading.replace("_", " ")) == wanted:
                return name
        return next((name for name in self.columns if folded(name) == wanted), None)

    def needed_column(self, typed: str) -> str:
        """Like `column_named`, but raises ValueError if there is no such column."""
        if not (name := self.column_named(typed)):
            headings = ", ".join(column.heading for column in self.columns.values())
            raise ValueError(f"it has no column {typed!r}, only {headings}")
        return name

    def columns_of_list(self, stem: str) -> list[str]:
        """The columns that hold a list, such as `option` alone, or `option a` and `option b`."""
        names = [name for name in self.columns if re.fullmatch(rf"{stem}( \d+| [a-z])?", name)]
        for name in filter(re.compile("label [a-z]").fullmatch, self.columns):
            # CMU-MOSEI's label_T, label_A and label_V are no list of labels to rate.
            if stem == "label" and f"reference {name[-1]}" not in self.columns:
                names.remove(name)
        return sorted(names, key=lambda name: (len(name), name))

    @property
    def has_ids(self) -> bool:
        return "item" in self.columns or "source id" in self.columns

    @property
    def has_template_columns(self) -> bool:
        """Whether the columns are those of `emoeval template`, so that nothing needs guessing."""
        asks = self.columns_of_list("option") or self.columns_of_list("label")
        return bool("item" in self.columns and asks and self.columns_of_list("reference"))

    def mostly_matches(self, name: str, pattern: str) -> bool:
        """Whether most of a column's filled cells match the regular expression."""
        cells = list(filter(None, self.texts(name)))
        return 2 * sum(bool(re.search(pattern, whole_number(cell))) for cell in cells) > len(cells)

    def renamed(self, sources: Mapping[str, str]) -> Self:
        """The table with our column names. `sources` maps each name to a heading or a pattern.

        A heading's column is renamed. A pattern, such as "{ID}.mp4", makes a new column, and the
        columns that it mentions stay, as tags.
        """
        old_names = {name: self.column_named(source) for name, source in sources.items()}
        columns = {}
        for name, old_name in old_names.items():
            if old_name:
                columns[name] = self.columns[old_name]
            else:
                self.check_source(name, sources[name])
                columns[name] = FileColumn(name, self._filled_pattern(sources[name]))
        # If the user named the references, set `label` aside, or it would make a pack of ratings.
        displaced = {*sources, "label"} if "reference" in sources else set(sources)
        for name, column in self.without_columns(*old_names.values()).columns.items():
            columns[DISPLACED + name if name in displaced else name] = column
        return replace(self, columns=columns)

    def check_source(self, name: str, source: str) -> None:
        """Raise ValueError if the table lacks a column that `source` needs to make `name`."""
        is_constant = name in _CONSTANTS and re.search(r"[\s|,?？，。]", source)
        for heading in _PLACEHOLDER.findall(source) or ([] if is_constant else [source]):
            self.needed_column(heading)

    def _filled_pattern(self, pattern: str) -> list[FileCell]:
        """A pattern such as "dia{Dialogue_ID}.mp4", filled in from each row."""
        names = {heading: self.needed_column(heading) for heading in _PLACEHOLDER.findall(pattern)}

        def filled(row: FileRow) -> str:
            return _PLACEHOLDER.sub(lambda each: whole_number(row.get(names[each[1]])), pattern)

        return list(map(filled, self.rows))


def table_of(
    file: File,
    header: Sequence[str],
    rows: Iterable[tuple[str, Sequence[FileCell]]],
    sheet: str = "",
) -> FileTable:
    """The table of these rows, each given with its place. A column with no heading is dropped."""
    origins, records = [], []
    for number, (place, row) in enumerate(rows, start=1):
        limits.check_table(number, len(header))
        origins.append(RowOrigin(file, place, number))
        records.append(row)
    columns, transposed = {}, zip_longest(header, *records, fillvalue=ABSENT)
    for name, (heading, *cells) in zip(column_names(header), transposed, strict=False):
        longest = max(filter(None, cells), key=len, default="")
        if len(longest) > limits.CELL_BYTES:
            with file.at(origins[cells.index(longest)].place):
                limits.check_bytes(f"its {name}", len(longest), limits.CELL_BYTES)
        if name:
            columns[name] = FileColumn(tidied(heading or ""), cells)
    return FileTable(file, sheet, columns, origins)


def column_names(header: Iterable[str]) -> list[str]:
    """The name for each heading: `Item_ID` becomes `item`, and `Option1` becomes `option 1`."""
    names = [" ".join(tidied(cell).lower().replace("_", " ").split()) for cell in header]
    names = [_NUMBERED.sub(r"\1 ", name) for name in names]
    for alias, name in _ALIASES.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def header_score(cells: Iterable[str]) -> int:
    """How many of our usual columns a row names; 0 if it names only one, as a title might."""
    count = len({name for name in column_names(cells) if _USUAL_NAME.fullmatch(name)})
    return count if count > 1 else 0
