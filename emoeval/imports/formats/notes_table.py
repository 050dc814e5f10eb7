"""Read the tables of notes and of error types that `emoeval export` writes."""

import json
import re
from contextlib import suppress
from typing import cast, get_args

from pydantic import TypeAdapter

from emoeval.imports.found import Found
from emoeval.imports.tables.columns import FileRow, FileTable
from emoeval.imports.text import decimal_number, tidied, with_lf
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import LONGEST_NOTE, Note, NoteKind, Study


def read_notes(table: FileTable, found: Found) -> None:
    for row in table.rows:
        with table.file.at(row.origin.place):
            found.notes.append((row.get("pack"), _row_note(row)))


def _row_note(row: FileRow) -> Note:
    kind, text = row.get("kind").lower(), with_lf(row.get("text"))
    if kind not in get_args(NoteKind):
        raise ValueError(f"its kind is {kind!r}, and none of {', '.join(get_args(NoteKind))}")
    needed = {"star": [], "note": ["text"], "error": ["run", "text"], "none": ["run"]}[kind]
    if lacking := [column for column in ("pack", "item", *needed) if not row.get(column)]:
        raise ValueError(f"it has no {lacking[0]}")
    if max(len(text), len(row.get("quote"))) > LONGEST_NOTE:
        raise ValueError(f"its text or quote is over the limit of {LONGEST_NOTE:,} characters")
    turn, moment = row.get("turn"), row.get("moment")
    if not re.fullmatch(r"\d{,4}(\.0)?", turn):
        raise ValueError(f"its turn is {turn!r}, not a whole number")
    if moment and not decimal_number(moment) >= 0:
        raise ValueError(f"its moment is {moment!r}, not a number of seconds")
    return Note(
        row.get("item"),
        cast(NoteKind, kind),
        row.get("run") if "run" in needed else "",
        text if "text" in needed else "",
        " ".join(row.get("annotator").split()),
        with_lf(row.get("quote")),
        decimal_number(moment) if moment else None,
        int(float(turn or 0)),
        row.get("about").removeprefix("#"),
    )


def names_in_cell(cell: str) -> list[str]:
    """The names in a cell, which holds a JSON list or else a name on each line."""
    with suppress(ValueError):
        if isinstance(members := json.loads(cell), list):
            cell = "\n".join(map(str, members))
    return list(filter(None, map(tidied, cell.splitlines())))


def read_error_types(table: FileTable, found: Found) -> None:
    for row in table.rows:
        with table.file.at(row.origin.place):
            if row.get("studies"):
                found.studies += TypeAdapter(list[Study]).validate_json(row.get("studies"))
                if not row.get("type"):
                    continue
            if not row.get("type"):
                raise ValueError("it names no type")
            details = {name: row.get(name) for name in ("definition", "key", "group")}
            formerly = tuple(names_in_cell(row.get("formerly")))
            found.types.append(ErrorType(name=row.get("type"), formerly=formerly, **details))
