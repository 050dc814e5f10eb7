"""Read and write a workspace's notes, studies and codebook."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.store.codebook import Codebook, ErrorType, comparable_name
from emoeval.store.notes import (
    OWNER,
    SETTLED,
    UNNAMED,
    Additions,
    Note,
    NoteConflict,
    Study,
    TypesOffered,
    annotator_key,
    fuller,
    merged_note,
    shown_note,
    stored_note,
)
from emoeval.store.notes_database import (
    NOT_IN_TRASH,
    NOTES_FILE,
    has_notes_file,
    move_notes,
    notes_transaction,
    offered_json,
    select_rows,
    stored_codebook,
)
from emoeval.store.subjects import Subjects, subjects_in
from emoeval.store.trash import Receipt


@dataclass(frozen=True)
class Notebook:
    home: Path  # the workspace's folder

    @property
    def path(self) -> Path:
        return self.home / NOTES_FILE

    @property
    def exists(self) -> bool:
        return has_notes_file(self.home)

    def subjects(self, pack: str) -> Subjects:
        return subjects_in(self.home, pack)

    def read(self, pack: str) -> list[Note]:
        """The pack's notes whose item and answer are still as they were."""
        return [note for note in self.read_all(pack) if not note.about]

    def waiting(self, pack: str) -> list[Note]:
        """The notes that are hidden until their changed or removed item or answer is restored."""
        return [note for note in self.read_all(pack) if note.about]

    def read_all(self, pack: str, subjects: Subjects | None = None) -> list[Note]:
        """The notes of both `read` and `waiting`. Rows with the same `identity` are merged."""
        if not self.exists:
            return []
        with notes_transaction(self.home) as database:
            codebook, rows = stored_codebook(database), _notes_by_row(database, pack)
        if not rows:
            return []
        subjects = subjects or self.subjects(pack)
        notes: dict[tuple[str, ...], Note] = {}
        spellings = {SETTLED: SETTLED, UNNAMED: UNNAMED}  # an annotator's first spelling is used
        for stored in rows.values():
            name = spellings.setdefault(annotator_key(stored.annotator), stored.annotator)
            note = shown_note(subjects, codebook, stored._replace(annotator=name))
            identity = note.identity
            notes[identity] = merged_note(notes.get(identity), note)
        return list(notes.values())

    def types_offered(self, pack: str) -> TypesOffered:
        """The types that the codebook held when each annotator last tagged each answer.

        An annotator has said nothing about a type that was added later, neither yes nor no.
        """
        if not self.exists:
            return {}
        with notes_transaction(self.home) as database:
            codebook, notes = stored_codebook(database), _notes_by_row(database, pack)
            query = "SELECT rowid, offered FROM notes WHERE pack = ?"
            offered = dict(database.execute(query, [pack]))
        found: TypesOffered = {}
        for row, note in notes.items():
            names = json.loads(offered[row])
            if note.kind == "error":  # the tag may have made its own type
                names.append(note.text)
            key = note.run, note.item, annotator_key(note.annotator)
            found[key] = found.get(key, frozenset()).union(map(codebook.name_of, names))
        return found

    def write(
        self, pack: str, note: Note, keep: bool = True, replaces: Collection[str] | None = None
    ) -> None:
        """Add or replace a note, or with `keep` false remove it.

        `replaces` has the texts that the writer has seen. If the stored text is none of them,
        another window has changed the note, and NoteConflict is raised.
        """
        subjects = self.subjects(pack)
        if subjects.is_current(note.about, note.item, note.run):
            note = note._replace(about="")
        with notes_transaction(self.home, writing=True) as database:
            codebook = stored_codebook(database)
            versions, contradicted = _related_rows(database, subjects, codebook, pack, note)
            stored = reduce(merged_note, versions.values()).text if versions else ""
            if replaces is not None and not note.about and stored not in (*replaces, note.text):
                raise NoteConflict(stored)
            if not keep:
                _delete_rows(database, versions)
                return
            _delete_rows(database, contradicted)
            _save_note(database, codebook, pack, stored_note(subjects, note), versions)
            if note.kind == "error" and not codebook.find(note.text):
                # The new type is stored now, so that its shortcut key never changes.
                _overwrite_codebook(database, stored_codebook(database))

    def commit_change(self, token: str, receipt: Receipt | None, additions: Additions) -> None:
        """In one transaction, move and add the notes of a `Change`, and record it by its token."""
        with notes_transaction(self.home, writing=True) as database:
            if receipt:
                move_notes(database, receipt)
            _store_additions(database, additions)
            database.execute("UPDATE last_change SET mark = ?", [token])

    def last_token(self) -> str:
        """The token that `commit_change` stored last."""
        return "".join(self._column("SELECT mark FROM last_change"))

    def studies(self) -> list[Study]:
        query = f"SELECT * FROM studies WHERE {NOT_IN_TRASH} ORDER BY rowid"
        return [Study(*row) for row in select_rows(self.home, query)]

    def save_study(self, study: Study, replace: bool = True) -> None:
        """A run has one study. Without `replace`, a run that has a study already keeps it."""
        on_conflict = "REPLACE" if replace else "IGNORE"
        with notes_transaction(self.home, writing=True) as database:
            database.execute(f"INSERT OR {on_conflict} INTO studies VALUES (?, ?, ?, ?, ?)", study)

    def codebook(self) -> Codebook:
        if not self.exists:
            return Codebook()
        with notes_transaction(self.home) as database:
            return stored_codebook(database)

    def edit_codebook(self, edit: Callable[[Codebook], Codebook]) -> None:
        with notes_transaction(self.home, writing=True) as database:
            _edit_codebook(database, edit)

    def free_former_name(self, name: str) -> None:
        """Let a new type take a name that another type once had, without the two merging.

        If "Literal" was renamed "Naive", its old tags still say "Literal". They are changed to
        "Literal (Naive)", in every version of the codebook too, so edits can still be undone.
        """
        with notes_transaction(self.home, writing=True) as database:
            codebook = stored_codebook(database)
            if not codebook.is_former_name(name):
                return
            stand_in = f"{name} ({codebook.name_of(name)})"
            tags = database.execute("SELECT rowid, text FROM notes WHERE kind = 'error'").fetchall()
            rows = [row for row, text in tags if comparable_name(text) == comparable_name(name)]
            query = "UPDATE OR REPLACE notes SET text = ? WHERE rowid = ?"
            database.executemany(query, [(stand_in, row) for row in rows])
            for [text] in database.execute("SELECT DISTINCT offered FROM notes").fetchall():
                offered = json.dumps([codebook.name_of(each) for each in json.loads(text)])
                database.execute("UPDATE notes SET offered = ? WHERE offered = ?", [offered, text])
            for row, text in database.execute("SELECT rowid, json FROM codebooks").fetchall():
                old = Codebook.model_validate_json(text)
                new = old.with_former_name_replaced(name, stand_in).model_dump_json()
                database.execute("UPDATE codebooks SET json = ? WHERE rowid = ?", [new, row])

    def codebook_edits(self) -> int:
        """How many edits can be undone."""
        return len(self._column("SELECT rowid FROM codebooks")[1:])

    def undo_codebook(self, edits: int) -> None:
        """Undo the last edit if `codebook_edits` still gives `edits`, so a repeat does nothing."""
        with notes_transaction(self.home, writing=True) as database:
            rows = database.execute("SELECT rowid, json FROM codebooks ORDER BY rowid").fetchall()
            if edits == 0 or edits != len(rows) - 1:
                return
            older, newer = (Codebook.model_validate_json(text) for _, text in rows[-2:])
            database.execute("DELETE FROM codebooks WHERE rowid = ?", rows[-1][:1])
            # If the edit renamed a type, tags that were given under the new name stay with it.
            renamed = [
                ErrorType(name=each.name, formerly=each.formerly)
                for each in newer.types
                if each.formerly and not older.find(each.name)
            ]
            _overwrite_codebook(database, older.including(renamed))

    def owner_names(self) -> list[str]:
        """What the owner is called as an annotator in exported files, the present name first.

        Each workspace starts with a random name, so a co-author's notes never pass for the owner's.
        """
        return self._column("SELECT name FROM owner ORDER BY rowid DESC")

    def name_owner(self, name: str) -> None:
        taken = (SETTLED, UNNAMED, *self._column("SELECT DISTINCT annotator FROM notes"), OWNER)
        if annotator_key(name) in map(annotator_key, taken):
            raise EmoevalError(f"“{name}” cannot be your name here. Choose another.")
        with notes_transaction(self.home, writing=True) as database:
            database.execute("INSERT INTO owner VALUES (?)", [name])

    def _column(self, query: str) -> list[str]:
        return [value for [value] in select_rows(self.home, query)]


def _notes_by_row(database: sqlite3.Connection, pack: str, item: str = "") -> dict[int, Note]:
    where, values = ("pack = ? AND item = ?", [pack, item]) if item else ("pack = ?", [pack])
    rows = database.execute(f"SELECT rowid, * FROM notes WHERE {where} ORDER BY rowid", values)
    notes = {row: Note(*fields) for row, _pack, *fields, _offered in rows}
    owner_names = {annotator_key(name) for [name] in database.execute("SELECT name FROM owner")}
    for row, note in notes.items():
        if annotator_key(note.annotator) in owner_names:
            notes[row] = note._replace(annotator=OWNER)
    return notes


def _related_rows(
    database: sqlite3.Connection, subjects: Subjects, codebook: Codebook, pack: str, note: Note
) -> tuple[dict[int, Note], list[int]]:
    """The stored versions of this note by row, and the rows of the notes that it contradicts."""
    note = shown_note(subjects, codebook, note)
    stored = _notes_by_row(database, pack, note.item)
    others = {row: shown_note(subjects, codebook, each) for row, each in stored.items()}
    versions = {row: other for row, other in others.items() if other.identity == note.identity}
    return versions, [row for row, other in others.items() if note.contradicts(other)]


def _delete_rows(database: sqlite3.Connection, rows: Iterable[int]) -> None:
    database.executemany("DELETE FROM notes WHERE rowid = ?", [[row] for row in rows])


def _save_note(
    database: sqlite3.Connection,
    codebook: Codebook,
    pack: str,
    note: Note,
    versions: dict[int, Note],
) -> None:
    """Update the note's stored versions, or insert the note if it has none."""
    if not versions:
        query = "INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        database.execute(query, (pack, *note, offered_json(codebook)))
    # A stored tag keeps the name that it was given, so that a merge of types can be undone.
    text = None if note.kind == "error" else note.text
    for row, old in versions.items():
        new = fuller(note, old)
        query = "UPDATE notes SET text = coalesce(?, text), quote = ?, moment = ? WHERE rowid = ?"
        database.execute(query, (text, new.quote, new.moment, row))


def _store_additions(database: sqlite3.Connection, additions: Additions) -> None:
    codebook = _edit_codebook(database, lambda old: old.including(additions.types))
    used = (ErrorType(name=note.text) for _, note in additions.notes if note.kind == "error")
    codebook = codebook.including(used)
    database.executemany("INSERT OR IGNORE INTO studies VALUES (?, ?, ?, ?, ?)", additions.studies)
    for pack, note in additions.notes:
        subjects = additions.subjects[pack]
        versions, contradicted = _related_rows(database, subjects, codebook, pack, note)
        if note.kind == "error":  # an imported "none of these" never deletes a tag
            _delete_rows(database, contradicted)
        _save_note(database, codebook, pack, stored_note(subjects, note), versions)


def _overwrite_codebook(database: sqlite3.Connection, codebook: Codebook) -> None:
    """Store the codebook in place of the latest version, which leaves no edit to undo."""
    database.execute("DELETE FROM codebooks WHERE rowid = (SELECT max(rowid) FROM codebooks)")
    database.execute("INSERT INTO codebooks VALUES (?)", [codebook.model_dump_json()])


def _edit_codebook(database: sqlite3.Connection, edit: Callable[[Codebook], Codebook]) -> Codebook:
    """Store the edited codebook as a new version, so that the edit can be undone."""
    old = stored_codebook(database)
    new = edit(old)
    if new.types != old.types:
        _overwrite_codebook(database, old)
        database.execute("INSERT INTO codebooks VALUES (?)", [new.model_dump_json()])
    return new
