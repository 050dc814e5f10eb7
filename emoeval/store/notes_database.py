"""The SQLite file of notes: its tables, its upgrades, and how notes follow their packs and runs.

To *tie* a note is to fill in its `about`, the hashes of what it was written on. A note is untied
if an earlier release wrote it, or if it is a tag that was imported before its run.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from emoeval.store.codebook import Codebook, ErrorType
from emoeval.store.database import Database, Schema, UnreadableDatabase
from emoeval.store.pack_files import find_pack
from emoeval.store.run_files import find_runs_by_id
from emoeval.store.subjects import Subjects, editions_of
from emoeval.store.trash import TRASH, Receipt, receipts

NOTES_FILE = "notes.sqlite"

_FORMAT_1 = """
    CREATE TABLE IF NOT EXISTS notes (
        pack TEXT NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
        run TEXT NOT NULL, text TEXT NOT NULL,
        UNIQUE (pack, item, kind, run, text)
    )
"""
_TO_FORMAT_2 = """
    ALTER TABLE notes RENAME TO old;
    CREATE TABLE notes (
        pack TEXT NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
        run TEXT NOT NULL, text TEXT NOT NULL,
        annotator TEXT NOT NULL, quote TEXT NOT NULL, moment REAL, turn INTEGER NOT NULL,
        UNIQUE (pack, item, kind, run, text, turn, annotator)
    );
    INSERT INTO notes SELECT *, '', '', NULL, 0 FROM old ORDER BY rowid;
    DROP TABLE old;
    CREATE TABLE codebooks (json TEXT NOT NULL);
    CREATE TABLE owner (name TEXT NOT NULL);
    INSERT INTO owner VALUES ('owner-' || lower(hex(randomblob(2))))
"""
_TO_FORMAT_3 = """
    ALTER TABLE notes RENAME TO old;
    CREATE TABLE notes (
        pack TEXT NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
        run TEXT NOT NULL, text TEXT NOT NULL,
        annotator TEXT NOT NULL, quote TEXT NOT NULL, moment REAL, turn INTEGER NOT NULL,
        about TEXT NOT NULL, offered TEXT NOT NULL,
        UNIQUE (pack, item, kind, run, text, turn, annotator, about)
    );
    INSERT INTO notes SELECT *, '', '[]' FROM old ORDER BY rowid;
    DROP TABLE old;
    CREATE TABLE last_change (mark TEXT NOT NULL);
    INSERT INTO last_change VALUES ('');
    CREATE TABLE studies (
        pack TEXT NOT NULL, run TEXT NOT NULL, below REAL, sample INTEGER,
        seed INTEGER NOT NULL, UNIQUE (pack, run)
    )
"""
# A row that is in the trash has `<change id>/<pack>` as its pack.
NOT_IN_TRASH = "pack NOT GLOB '*/*'"
_TAKE_FROM_TRASH = "pack = substr(pack, instr(pack, '/') + 1)"


def has_notes_file(home: Path) -> bool:
    # If the disk was full when the first note was written, the file is there but empty.
    return (home / NOTES_FILE).exists() and (home / NOTES_FILE).stat().st_size > 0


@contextmanager
def notes_transaction(home: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    upgrades = _TO_FORMAT_2, _TO_FORMAT_3
    schema = Schema("notes", _FORMAT_1, upgrades, after_upgrade=partial(_mend_older_notes, home))
    with (
        closing(Database(home / NOTES_FILE, schema)) as file,
        file.transaction(writing) as database,
    ):
        yield database


def select_rows(home: Path, query: str, *values: str) -> list[Any]:
    """The rows that a query finds. A workspace with no notes file gives none, and gets no file."""
    if not has_notes_file(home):
        return []
    with notes_transaction(home) as database:
        return database.execute(query, values).fetchall()


def stored_codebook(database: sqlite3.Connection) -> Codebook:
    """The latest version of the codebook, with any further type that a tag names."""
    saved = database.execute("SELECT json FROM codebooks ORDER BY rowid DESC").fetchone()
    codebook = Codebook.model_validate_json(saved[0]) if saved else Codebook()
    tags = f"SELECT text FROM notes WHERE kind = 'error' AND {NOT_IN_TRASH}"
    names = database.execute(f"{tags} GROUP BY text ORDER BY min(rowid)")
    return codebook.including(ErrorType(name=name) for [name] in names if name.strip())


def offered_json(codebook: Codebook) -> str:
    """The `offered` column of a new tag: the names of the types that were there to choose from."""
    return json.dumps([each.name for each in codebook.types])


def tie_notes(home: Path, packs: Iterable[str]) -> None:
    """Tie these packs' untied notes. Call this before their items or answers change."""
    with suppress(UnreadableDatabase):  # damaged notes must not hold up imports and runs
        untied = select_rows(home, "SELECT DISTINCT pack FROM notes WHERE about = ''")
        for pack in {pack for [pack] in untied}.intersection(packs):
            with notes_transaction(home, writing=True) as database:
                _tie(home, database, pack)


def _tie(home: Path, database: sqlite3.Connection, pack: str) -> None:
    """A note on an item that has gone is tied to the newest edition that had the item."""
    query = "SELECT rowid, item, run FROM notes WHERE pack = ? AND about = ''"
    untied = database.execute(query, [pack]).fetchall()
    editions = editions_of(home, pack)
    while untied and (edition := next(editions, None)):
        subjects = Subjects(edition, find_runs_by_id(home, pack))
        ties = [(subjects.about(item, run), row) for row, item, run in untied]
        database.executemany("UPDATE OR REPLACE notes SET about = ? WHERE rowid = ?", ties)
        untied = [(row, item, run) for row, item, run in untied if item not in edition.by_id]


def move_notes(database: sqlite3.Connection, receipt: Receipt) -> None:
    """Trash the notes of what a change removed, and bring back the notes of what it restored."""
    for pack, run in _removed_by(receipt):
        _move_to_trash(database, receipt, pack, run)
    if receipt.restored:
        for table in ("notes", "studies"):
            query = f"UPDATE OR IGNORE {table} SET {_TAKE_FROM_TRASH} WHERE pack GLOB ?"
            database.execute(query, [f"{receipt.restored}/*"])


def _removed_by(receipt: Receipt) -> list[tuple[str, str | None]]:
    """The pack and the id of each removed run. A removed pack has None for an id."""
    removed = receipt.model_copy(update={"replaced": ()})
    return [*((pack, None) for pack in removed.packs), *removed.runs]


def _move_to_trash(
    database: sqlite3.Connection, receipt: Receipt, pack: str, run: str | None
) -> None:
    """Trash a pack's notes, or one run's tags, so that a new pack or run cannot inherit them."""
    for table in ("notes", "studies"):
        query = f"UPDATE OR IGNORE {table} SET pack = ? WHERE pack = ? AND run = coalesce(?, run)"
        database.execute(query, (f"{receipt.id}/{pack}", pack, run))


def _mend_older_notes(home: Path, database: sqlite3.Connection) -> None:
    """After an upgrade, tie the notes, and finish any move that a killed process left undone.

    Format 2 moved a pack's files first and its notes later, so a kill could part the two.
    """
    database.execute("UPDATE notes SET offered = ?", [offered_json(stored_codebook(database))])
    for receipt in receipts(home):
        for pack, run in _removed_by(receipt):
            is_there = run in find_runs_by_id(home, pack) if run else find_pack(home, pack)
            if not is_there:
                _move_to_trash(database, receipt, pack, run)
    for [pack] in database.execute("SELECT DISTINCT pack FROM notes").fetchall():
        change_id, is_in_trash, _ = pack.partition("/")
        if not is_in_trash:
            _tie(home, database, pack)
        elif not (home / TRASH / change_id).exists():
            # Either a restore was killed, or the trash expired and another pack has the name.
            # With an `about` that matches no item, the notes can be read but attach to nothing.
            columns = f"{_TAKE_FROM_TRASH}, about = 'unknown'"
            database.execute(f"UPDATE OR IGNORE notes SET {columns} WHERE pack = ?", [pack])
