"""Stars, notes, error tags and the codebook, in SQLite beside the packs and apart from them."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from emoeval.errors import EmoevalError
from emoeval.store.codebook import Codebook, ErrorType
from emoeval.store.database import Database, Schema

_SCHEMA = Schema(
    "notes",
    tables="""
        CREATE TABLE IF NOT EXISTS notes (
            pack TEXT NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
            run TEXT NOT NULL, text TEXT NOT NULL,
            UNIQUE (pack, item, kind, run, text)
        )
    """,
    upgrades=(
        """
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
        """,
    ),
)

NoteKind = Literal["star", "note", "error", "none"]  # the last: none of the error types applies
# Annotators: the second holds what others agreed on, and the third a score table's tags.
OWNER, SETTLED, UNNAMED = "", "settled", "unnamed"


class Note(NamedTuple):
    item: str
    kind: NoteKind
    run: str = ""  # a tag belongs to one run's answer
    text: str = ""
    annotator: str = OWNER
    quote: str = ""  # a passage of the reply
    moment: float | None = None  # seconds into the clip
    turn: int = 0  # of a talk, from 1

    @property
    def is_tag(self) -> bool:
        return self.kind in ("error", "none")

    @property
    def identity(self) -> tuple[str, ...]:
        """A note with the same takes this one's place."""
        text = self.text * (self.kind == "error")
        return self.item, self.kind, self.run, text, str(self.turn), self.annotator


class NoteConflict(EmoevalError):
    """The note has changed since its writer last saw it."""

    def __init__(self, text: str) -> None:
        super().__init__("This note was changed elsewhere.")
        self.text = text


@dataclass(frozen=True)
class Notebook:
    path: Path

    def read(self, pack: str) -> list[Note]:
        """Each tag is under its type's present name, and stands once for each annotator."""
        if not self._exists:
            return []
        with self._transaction() as database:
            notes: dict[tuple[str, ...], Note] = {}
            for _, note in _rows(database, _codebook(database), pack):
                notes[note.identity] = fuller(notes.get(note.identity), note)
            return list(notes.values())

    def write(
        self, pack: str, note: Note, keep: bool = True, replaces: Collection[str] | None = None
    ) -> None:
        """Add a note, or with `keep` false remove it. An item's written note replaces its last,
        which must be one of the texts in `replaces` if those are given."""
        with self._transaction(writing=True) as database:
            codebook = _codebook(database)
            same, rivals = _same(database, codebook, pack, note)
            stored = next((each.text for each in same.values()), "")
            if replaces is not None and stored not in (*replaces, note.text):
                raise NoteConflict(stored)
            gone = rivals if keep else same
            database.executemany("DELETE FROM notes WHERE rowid = ?", [[row] for row in gone])
            if keep:
                _put(database, pack, note, same)
            if keep and note.kind == "error" and not codebook.find(note.text):
                _keep(database, _codebook(database))  # so that its key stays its own

    def add(self, notes: Sequence[tuple[str, Note]], types: Sequence[ErrorType]) -> None:
        """Put many in at once, each in the place of any with its identity."""
        with self._transaction(writing=True) as database:
            if (codebook := (old := _codebook(database)).including(types)).types != old.types:
                _save(database, codebook)
            codebook = codebook.including(
                ErrorType(name=n.text) for _, n in notes if n.kind == "error"
            )
            for pack, note in notes:
                same, rivals = _same(database, codebook, pack, note)
                gone = [[row] for row in rivals if note.kind == "error"]
                database.executemany("DELETE FROM notes WHERE rowid = ?", gone)
                _put(database, pack, note, same)

    def codebook(self) -> Codebook:
        if not self._exists:
            return Codebook()
        with self._transaction() as database:
            return _codebook(database)

    def edit_codebook(self, change: Callable[[Codebook], Codebook]) -> None:
        with self._transaction(writing=True) as database:
            if (new := change(old := _codebook(database))).types != old.types:
                _save(database, new)

    def codebook_edits(self) -> int:
        return len(self._column("SELECT rowid FROM codebooks")[1:])

    def undo_codebook(self, edits: int) -> None:
        """Undo the last of so many edits. A second click finds fewer, and does nothing."""
        with self._transaction(writing=True) as database:
            rows = database.execute("SELECT rowid, json FROM codebooks ORDER BY rowid").fetchall()
            if 0 < edits == len(rows) - 1:
                older, newer = (Codebook.model_validate_json(text) for _, text in rows[-2:])
                database.execute("DELETE FROM codebooks WHERE rowid = ?", rows[-1][:1])
                # A tag that was given since a renaming stays with its type.
                renamed = (
                    each for each in newer.types if each.formerly and not older.find(each.name)
                )
                _keep(
                    database,
                    older.including(ErrorType(name=t.name, formerly=t.formerly) for t in renamed),
                )

    def owner_names(self) -> list[str]:
        """What the owner is called in files, the present name first. Each workspace starts with
        a different one, so that a co-author's notes never pass for one's own."""
        return self._column("SELECT name FROM owner ORDER BY rowid DESC")

    def name_owner(self, name: str) -> None:
        if name in (SETTLED, UNNAMED, *self._column("SELECT DISTINCT annotator FROM notes"), OWNER):
            raise EmoevalError(f"“{name}” cannot be your name here. Choose another.")
        with self._transaction(writing=True) as database:
            database.execute("INSERT INTO owner VALUES (?)", [name])

    def set_aside(self, change_id: str, owners: Sequence[tuple[str, str | None]]) -> None:
        """Hide the notes on each pack, or on one run of it, under a name that no pack can have."""
        query = "UPDATE notes SET pack = ? || pack WHERE pack = ? AND run = coalesce(?, run)"
        self._update(query, [(f"{change_id}/", *owner) for owner in owners])

    def bring_back(self, change_id: str) -> None:
        query = "UPDATE OR IGNORE notes SET pack = substr(pack, ?) WHERE pack GLOB ?"
        self._update(query, [(len(change_id) + 2, f"{change_id}/*")])

    @property
    def _exists(self) -> bool:
        # A first note that found the disk full leaves an empty file.
        return self.path.exists() and self.path.stat().st_size > 0

    def _column(self, query: str) -> list[str]:
        if not self._exists:
            return []
        with self._transaction() as database:
            return [value for [value] in database.execute(query)]

    def _update(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        if rows and self.path.exists():
            with self._transaction(writing=True) as database:
                database.executemany(query, rows)

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(Database(self.path, _SCHEMA)) as file, file.transaction(writing) as database:
            yield database


def fuller(first: Note | None, *others: Note) -> Note:
    """The first, with another's passage and moment where it has none."""
    notes = [each for each in (first, *others) if each]
    quotes, moments = (each.quote for each in notes), (each.moment for each in notes)
    moment = next((each for each in moments if each is not None), None)
    return notes[0]._replace(quote=next(filter(None, quotes), ""), moment=moment)


def _codebook(database: sqlite3.Connection) -> Codebook:
    """As last edited, and with any type that has been typed since."""
    saved = database.execute("SELECT json FROM codebooks ORDER BY rowid DESC").fetchone()
    codebook = Codebook.model_validate_json(saved[0]) if saved else Codebook()
    used = "SELECT text FROM notes WHERE kind = 'error' AND pack NOT GLOB '*/*'"
    texts = database.execute(f"{used} GROUP BY text ORDER BY min(rowid)")
    return codebook.including(ErrorType(name=text) for [text] in texts if text.strip())


def _keep(database: sqlite3.Connection, codebook: Codebook) -> None:
    """In place of the present one, so that there is nothing to undo."""
    database.execute("DELETE FROM codebooks WHERE rowid = (SELECT max(rowid) FROM codebooks)")
    database.execute("INSERT INTO codebooks VALUES (?)", [codebook.model_dump_json()])


def _save(database: sqlite3.Connection, codebook: Codebook) -> None:
    _keep(database, _codebook(database))
    database.execute("INSERT INTO codebooks VALUES (?)", [codebook.model_dump_json()])


def _named(codebook: Codebook, note: Note) -> Note:
    return note._replace(text=codebook.name_of(note.text)) if note.kind == "error" else note


def _rows(
    database: sqlite3.Connection, codebook: Codebook, pack: str, item: str | None = None
) -> Iterator[tuple[int, Note]]:
    query = (
        f"SELECT rowid, * FROM notes WHERE pack = ? {'AND item = ?' * bool(item)} ORDER BY rowid"
    )
    for row, _, *fields in database.execute(query, [pack, *[item] * bool(item)]).fetchall():
        yield row, _named(codebook, Note(*fields))


def _same(
    database: sqlite3.Connection, codebook: Codebook, pack: str, note: Note
) -> tuple[dict[int, Note], list[int]]:
    """The rows with this note's identity, and those that it contradicts."""
    rows, identity = (
        dict(_rows(database, codebook, pack, note.item)),
        _named(codebook, note).identity,
    )
    rivals = [
        row
        for row, each in rows.items()
        if {each.kind, note.kind} == {"error", "none"}
        and (each.run, each.annotator) == (note.run, note.annotator)
    ]
    return {row: each for row, each in rows.items() if each.identity == identity}, rivals


def _put(database: sqlite3.Connection, pack: str, note: Note, same: dict[int, Note]) -> None:
    """A tag that is there keeps its own words, so that a merge of its type can still be undone."""
    if not same:
        database.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (pack, *note))
    for row, old in same.items():
        new, text = fuller(note, old), None if note.kind == "error" else note.text
        query = "UPDATE notes SET text = coalesce(?, text), quote = ?, moment = ? WHERE rowid = ?"
        database.execute(query, (text, new.quote, new.moment, row))
