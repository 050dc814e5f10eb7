"""The user's stars, notes and error types, in SQLite beside the packs and apart from them."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from emoeval.errors import EmoevalError
from emoeval.store.database import Database, Schema

_SCHEMA = Schema(
    "notes",
    format=1,
    tables="""
        CREATE TABLE IF NOT EXISTS notes (
            pack TEXT NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
            run TEXT NOT NULL, text TEXT NOT NULL,
            UNIQUE (pack, item, kind, run, text)
        )
    """,
)

NoteKind = Literal["star", "note", "error"]


class Note(NamedTuple):
    item: str
    kind: NoteKind
    run: str = ""  # an error type belongs to one run's answer
    text: str = ""


class NoteConflict(EmoevalError):
    """The note has changed since its writer last saw it."""

    def __init__(self, text: str) -> None:
        super().__init__("This note was changed elsewhere.")
        self.text = text


@dataclass(frozen=True)
class Notebook:
    path: Path

    def read(self, pack: str) -> list[Note]:
        # A first note that found the disk full leaves an empty file.
        if not (self.path.exists() and self.path.stat().st_size):
            return []
        with self._transaction() as database:
            query = "SELECT item, kind, run, text FROM notes WHERE pack = ? ORDER BY rowid"
            return [Note(*row) for row in database.execute(query, (pack,))]

    def write(
        self, pack: str, note: Note, keep: bool = True, replaces: Collection[str] | None = None
    ) -> None:
        """Add a note, or with `keep` false remove it. An item's written note replaces its last,
        which must be one of the texts in `replaces` if those are given."""
        with self._transaction(writing=True) as database:
            if replaces is not None:
                query = "SELECT text FROM notes WHERE (pack, item, kind, run) = (?, ?, ?, ?)"
                found = database.execute(query, (pack, note.item, note.kind, note.run)).fetchone()
                stored = found[0] if found else ""
                if stored not in (*replaces, note.text):
                    raise NoteConflict(stored)
            database.execute(
                "DELETE FROM notes WHERE (pack, item, kind, run) = (?, ?, ?, ?)"
                " AND (kind != 'error' OR text = ?)",
                (pack, *note),
            )
            if keep:
                database.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", (pack, *note))

    def set_aside(self, change_id: str, owners: Sequence[tuple[str, str | None]]) -> None:
        """Hide the notes on each pack, or on one run of it, under a name that no pack can have."""
        query = "UPDATE notes SET pack = ? || pack WHERE pack = ? AND run = coalesce(?, run)"
        self._update(query, [(f"{change_id}/", *owner) for owner in owners])

    def bring_back(self, change_id: str) -> None:
        query = "UPDATE OR IGNORE notes SET pack = substr(pack, ?) WHERE pack GLOB ?"
        self._update(query, [(len(change_id) + 2, f"{change_id}/*")])

    def _update(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        if rows and self.path.exists():
            with self._transaction(writing=True) as database:
                database.executemany(query, rows)

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(Database(self.path, _SCHEMA)) as file, file.transaction(writing) as database:
            yield database
