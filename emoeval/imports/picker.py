"""What the app shows of dropped tables, so that the user can say what their columns are."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from emoeval.errors import EmoevalError
from emoeval.imports.files import DATA_SUFFIXES, File, gather
from emoeval.imports.formats.item_cells import MOST_OPTIONS
from emoeval.imports.formats.items_table import has_items
from emoeval.imports.formats.predictions import has_answers
from emoeval.imports.layout import AS_NAMED, TableLayout
from emoeval.imports.media import is_media
from emoeval.imports.tables import read_tables
from emoeval.imports.tables.columns import CODEBOOK, NOTES, FileTable
from emoeval.imports.tables.sources import answer_sources, item_sources
from emoeval.imports.text import tidied

ROWS_SHOWN = 3
_MOST_FILES = 50  # that are opened to look for tables and lists of names
_NAMES_BYTES = 2000


class SampleColumn(NamedTuple):
    heading: str
    cells: list[str]
    name: str  # our name for that heading, such as "item" for "ID"
    guess: str  # the role guessed for the column, such as "reference", if `name` gives none
    labels: list[str]  # its different values, if they are few enough to be options


class Picker(NamedTuple):
    """The first rows of one table, and the other files that the user may pick."""

    file: str
    columns: list[SampleColumn]
    is_known: bool  # whether the table has our own columns, so that nothing is guessed
    tables: list[str]  # every file with a table
    name_lists: dict[str, list[str]]  # each text file's lines, which may name the labels 0, 1, 2…


def label_names_in(file: File) -> list[str]:
    """The lines of a small text file that may list the names of labels; otherwise nothing."""
    with suppress(OSError, ValueError):
        if file.path.suffix.lower() == ".txt" and file.path.stat().st_size <= _NAMES_BYTES:
            lines = list(map(tidied, file.path.read_text("utf-8-sig").rstrip().splitlines()))
            return lines if all(x and x.isprintable() and x.count(" ") < 3 for x in lines) else []
    return []


def picker_for(paths: Iterable[Path], layout: TableLayout) -> Picker | None:
    """The picked table, or else the likeliest table of items. The import reports any fault."""
    with TemporaryDirectory() as scratch, suppress(EmoevalError):
        files = [file for file in gather(paths, Path(scratch)) if not is_media(file.path)]
        tables, name_lists = {}, {}
        for file in files[:_MOST_FILES]:
            if len(names := label_names_in(file)) > 1:
                name_lists[file.name] = names
            elif file.chosen or file.path.suffix.lower() in DATA_SUFFIXES:
                with suppress(EmoevalError), file.at():
                    read = read_tables(file, layout.has_header, ROWS_SHOWN)
                    if filled := [table for table in read if table.origins]:
                        tables[file.name] = filled[0]
                file.clear_cache()
        if layout.table in tables:
            return _picker(layout.table, tables, name_lists)
        if tables:
            return _picker(max(tables, key=lambda name: _rank(tables[name])), tables, name_lists)
    return None


def _holds_answers(table: FileTable) -> bool:
    return has_answers(table.renamed(answer_sources(table, AS_NAMED)))


def _rank(table: FileTable) -> tuple[bool, bool, int]:
    """Tables of items rank above answers, and then wider tables above narrower tables."""
    is_answers = _holds_answers(table)
    is_items = has_items(table.renamed(item_sources(table, AS_NAMED)), AS_NAMED)
    return not is_answers, is_items, len(table.columns)


def _picker(name: str, tables: dict[str, FileTable], name_lists: dict[str, list[str]]) -> Picker:
    table = tables[name]
    is_answers = _holds_answers(table)
    sources = (answer_sources if is_answers else item_sources)(table, AS_NAMED)
    guesses = {heading: ours for ours, heading in sources.items()}
    columns = []
    for column_name, column in table.columns.items():
        cells = table.texts(column_name)
        values = list(column.classes or sorted(set(cells) - {""}))
        labels = values if len(values) <= MOST_OPTIONS and not column.is_list else []
        guess = guesses.get(column.heading, "")
        if any(re.fullmatch(r"-?\d*\.0*+\d+", value) for value in values):  # a fraction
            labels, guess = [], "rate" if guess == "reference" else guess
        columns.append(SampleColumn(column.heading, cells[:ROWS_SHOWN], column_name, guess, labels))
    are_notes = NOTES.issubset(table.columns) or CODEBOOK.issubset(table.columns)
    is_log = any(cell.startswith("{") for column in columns for cell in column.cells[:1])
    is_known = is_answers or are_notes or is_log or table.has_template_columns
    return Picker(name, columns, is_known, list(tables), name_lists)
