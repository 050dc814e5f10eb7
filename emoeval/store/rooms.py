"""Store classroom rooms and their votes in SQLite.

A room is one sitting of a class, which students join by its code. It asks its items in order, and
an item's index is called its place. The class votes on an item, and the teacher then reveals the
result, beside the answers of the models' runs, which are called rivals.

Each rule, such as the limit on students, is checked in the same transaction as the write.
"""

import json
import secrets
import sqlite3
import time
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, TypeAdapter

from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Origin, Record
from emoeval.scoring.score import Problem
from emoeval.store.database import Database, Schema

MOST_ROOMS = 200  # opened by visitors; the owner's rooms have no limit
MOST_STUDENTS = 200
MOST_ITEMS = 30
KEPT_DAYS = 14  # after the teacher last moved the room on
IDLE_HOURS = 3  # a visitor's room that is idle this long may be deleted for a new one
HOUR = 3600
# A code has no vowels, so that it spells no word, and no L, which looks like an I or a 1.
CODE_LETTERS, CODE_LENGTH = "BCDFGHJKMNPQRSTVWXZ", 6

_SCHEMA = Schema(
    "rooms",
    write_ahead=True,
    tables="""
        CREATE TABLE IF NOT EXISTS rooms (
            code TEXT PRIMARY KEY, token_hash TEXT NOT NULL, pack TEXT NOT NULL,
            items TEXT NOT NULL, lesson TEXT NOT NULL, step INTEGER NOT NULL,
            by_visitor INTEGER NOT NULL, moved REAL NOT NULL
        );
        CREATE TABLE IF NOT EXISTS students (
            room TEXT REFERENCES rooms ON DELETE CASCADE, student TEXT,
            PRIMARY KEY (room, student)
        ) WITHOUT ROWID;
        CREATE TABLE IF NOT EXISTS votes (
            room TEXT REFERENCES rooms ON DELETE CASCADE, place INTEGER, student TEXT,
            ballot TEXT NOT NULL, revision INTEGER NOT NULL,
            PRIMARY KEY (room, place, student)
        ) WITHOUT ROWID
    """,
    upgrades=(
        """
        CREATE TABLE snapshots (
            room TEXT PRIMARY KEY REFERENCES rooms ON DELETE CASCADE, snapshot BLOB NOT NULL
        )
        """,
    ),
)

Ballot = tuple[int, ...]  # one student's answer, such as four ratings or an option's index
Phase = Literal["lobby", "voting", "revealed", "finished"]


class NoSuchRoom(EmoevalError):
    def __init__(self) -> None:
        super().__init__("There is no room with that code. Check it against the teacher’s screen.")


class Vote(NamedTuple):
    ballot: Ballot
    revision: int  # counts a student's changes, so that a delayed request cannot undo a later one


class Pulse(NamedTuple):
    """What the screen and the phones poll for: how far the room is, and who has taken part."""

    step: int
    students: int
    votes: int  # on the item in view


class RivalAnswer(Record):
    """One parsed reply of a rival, and the score that it adds to the rival's mean."""

    parsed: dict[str, Any] | None = None
    problem: Problem | None = None
    counted: float | None = None  # None where the protocol leaves the answer out


class Rival(Record):
    """A run or a baseline, with its parsed replies to a room's items."""

    model_config = ConfigDict(extra="ignore")  # some stored snapshots also hold a `public_id`

    id: str
    model: str
    label: str
    origin: Origin
    answers: dict[str, list[RivalAnswer]]  # by item, one for each sample
    # Whether the run is ranked. False if a token limit cut replies, or several models gave them.
    takes_a_place: bool

    @cached_property
    def item_scores(self) -> dict[str, float]:
        """For each item that has a score, the mean score of the rival's samples."""
        scores = {}
        for item_id, samples in self.answers.items():
            if counted := [each.counted for each in samples if each.counted is not None]:
                scores[item_id] = fmean(counted)
        return scores


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What a room asks and shows, fixed when it opens, so that no change to a pack alters it."""

    pack: Pack  # with the room's items alone, in the order that they are asked
    is_public: bool  # the pack ships or was downloaded, so every visitor may see it
    signature: str  # the citation of the whole pack, for exports
    clips: dict[str, str]  # by item, a digest of its clip, if it had one
    rivals: tuple[Rival, ...]
    at_reveals: tuple[str, ...]  # the ids of the rivals that each reveal shows


@cache
def _snapshot_format() -> TypeAdapter[Snapshot]:
    return TypeAdapter(Snapshot)


@lru_cache(maxsize=32)  # every phone in a room needs the same snapshot
def _read_snapshot(text: bytes) -> Snapshot:
    return _snapshot_format().validate_json(text)


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()


@dataclass(frozen=True)
class Room:
    code: str
    token_hash: str
    pack: str
    items: tuple[tuple[str, str], ...]  # each id, with the item's digest when the room opened
    lesson: str
    step: int  # 0 is the lobby, 1 the first item's vote, 2 its reveal, 3 the next vote, and so on
    by_visitor: bool

    @property
    def place(self) -> int:
        """The index of the item in view."""
        return (self.step - 1) // 2

    @property
    def shown(self) -> range:
        """The places of the items that students have been shown."""
        return range(min(self.place + 1, len(self.items)))

    @property
    def revealed(self) -> range:
        """The places of the items whose votes are closed."""
        return range(self.step // 2)

    @property
    def phase(self) -> Phase:
        if self.place == len(self.items):
            return "finished"
        if self.step == 0:
            return "lobby"
        return "voting" if self.step % 2 else "revealed"

    def at_reveal(self, place: int) -> "Room":
        """The room as it was when it revealed that item."""
        if place not in self.revealed:
            raise EmoevalError("That item has not been revealed.")
        return replace(self, step=2 * place + 2)

    def is_teachers_token(self, token: str) -> bool:
        return secrets.compare_digest(_hashed(token), self.token_hash)


class Rooms:
    def __init__(self, path: Path) -> None:
        self._file = Database(path, _SCHEMA)

    def open(self, snapshot: Snapshot, lesson: str, by_visitor: bool) -> tuple[str, str]:
        """Open a room. Returns its code, and the token that makes its holder the teacher."""
        pack, token = snapshot.pack, secrets.token_urlsafe(24)
        items = json.dumps([(item.id, item.digest) for item in pack.items])
        with self._file.transaction(writing=True) as database:
            database.execute("DELETE FROM rooms WHERE moved < ?", (_oldest_kept_move(),))
            if by_visitor:
                _make_space(database)
            code = _unused_code(database)
            row = (code, _hashed(token), pack.name, items, lesson, by_visitor, time.time())
            database.execute("INSERT INTO rooms VALUES (?, ?, ?, ?, ?, 0, ?, ?)", row)
            _add_snapshot(database, code, snapshot)
        return code, token

    def snapshot(self, room: Room) -> Snapshot | None:
        """None for a room that an earlier release stored, until it is given a snapshot."""
        with self._file.transaction() as database:
            query = "SELECT snapshot FROM snapshots WHERE room = ?"
            row = database.execute(query, (room.code,)).fetchone()
        return _read_snapshot(row[0]) if row else None

    def add_snapshot(self, room: Room, snapshot: Snapshot) -> None:
        with self._file.transaction(writing=True) as database:
            _add_snapshot(database, _read_room(database, room.code).code, snapshot)

    def room(self, code: str) -> Room:
        with self._file.transaction() as database:
            return _read_room(database, code)

    def pulse(self, code: str) -> Pulse:
        with self._file.transaction() as database:
            room = _read_room(database, code)
            query = "SELECT count(*) FROM votes WHERE (room, place) = (?, ?)"
            [votes] = database.execute(query, (room.code, room.place)).fetchone()
            return Pulse(room.step, _count_students(database, room), votes)

    def advance(self, code: str, step: int, finish: bool = False) -> None:
        """Move on if the room is at `step`, so that a request sent twice moves it once.

        With `finish`, the items that have not been asked are dropped.
        """
        with self._file.transaction(writing=True) as database:
            room = _read_room(database, code)
            if room.step != step or room.phase == "finished":
                return
            if finish and room.phase != "revealed":
                raise EmoevalError("Reveal this item before you finish.")
            items = room.items[: room.place + 1] if finish else room.items
            database.execute(
                "UPDATE rooms SET (step, items, moved) = (?, ?, ?) WHERE code = ?",
                (step + 1, json.dumps(items), time.time(), room.code),
            )

    def delete(self, code: str) -> None:
        with self._file.transaction(writing=True) as database:
            room = _read_room(database, code)
            database.execute("DELETE FROM rooms WHERE code = ?", (room.code,))

    def seat(self, code: str, student: str) -> tuple[Room, dict[int, Vote]]:
        """Let a student in. Returns the room, and their votes by place."""
        with self._file.transaction(writing=True) as database:
            room = _read_room(database, code)
            if room.phase != "finished":
                _admit(database, room, student)
            rows = database.execute(
                "SELECT place, ballot, revision FROM votes WHERE (room, student) = (?, ?)",
                (room.code, student),
            )
            return room, {
                place: Vote(_parse_ballot(text), revision) for place, text, revision in rows
            }

    def vote(self, code: str, student: str, place: int, vote: Vote) -> Vote:
        """Store a vote unless the student has sent a later vote. Returns the vote that counts."""
        with self._file.transaction(writing=True) as database:
            room = _read_room(database, code)
            if (room.phase, room.place) != ("voting", place):
                raise EmoevalError("Voting on that item is closed.")
            _admit(database, room, student)
            key = (room.code, place, student)
            database.execute(
                "INSERT INTO votes VALUES (?, ?, ?, ?, ?) ON CONFLICT (room, place, student)"
                " DO UPDATE SET ballot = excluded.ballot, revision = excluded.revision"
                " WHERE excluded.revision >= revision",
                (*key, json.dumps(vote.ballot), vote.revision),
            )
            query = "SELECT ballot, revision FROM votes WHERE (room, place, student) = (?, ?, ?)"
            text, revision = database.execute(query, key).fetchone()
        return Vote(_parse_ballot(text), revision)

    def ballots(self, room: Room, place: int) -> list[Ballot]:
        """An item's ballots, in an order that says nothing of who cast them, or when."""
        with self._file.transaction() as database:
            query = "SELECT ballot FROM votes WHERE (room, place) = (?, ?) ORDER BY ballot"
            return [_parse_ballot(text) for [text] in database.execute(query, (room.code, place))]


def _parse_ballot(text: str) -> Ballot:
    return tuple(json.loads(text))


def _oldest_kept_move() -> float:
    """A room whose teacher last moved before this time has expired."""
    return time.time() - KEPT_DAYS * 24 * HOUR


def _read_room(database: sqlite3.Connection, code: str) -> Room:
    row = database.execute(
        "SELECT code, token_hash, pack, items, lesson, step, by_visitor FROM rooms"
        " WHERE code = ? AND moved >= ?",
        (code.upper(), _oldest_kept_move()),
    ).fetchone()
    if not row:
        raise NoSuchRoom
    code, token_hash, pack, items, lesson, step, by_visitor = row
    asked = tuple(map(tuple, json.loads(items)))
    return Room(code, token_hash, pack, asked, lesson, step, bool(by_visitor))


def _add_snapshot(database: sqlite3.Connection, code: str, snapshot: Snapshot) -> None:
    query = "INSERT OR IGNORE INTO snapshots VALUES (?, ?)"
    database.execute(query, (code, _snapshot_format().dump_json(snapshot)))


def _unused_code(database: sqlite3.Connection) -> str:
    while True:
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        if not database.execute("SELECT 1 FROM rooms WHERE code = ?", (code,)).fetchone():
            return code


def _make_space(database: sqlite3.Connection) -> None:
    """If visitors' rooms are at their limit, delete the idlest. Raise if no room is idle."""
    query = "SELECT code, moved FROM rooms WHERE by_visitor ORDER BY moved"
    taken = database.execute(query).fetchall()
    if len(taken) >= MOST_ROOMS:
        idlest, moved = taken[0]
        if moved > time.time() - IDLE_HOURS * HOUR:
            raise EmoevalError(f"All {MOST_ROOMS} rooms are in use. Try again later.")
        database.execute("DELETE FROM rooms WHERE code = ?", (idlest,))


def _count_students(database: sqlite3.Connection, room: Room) -> int:
    query = "SELECT count(*) FROM students WHERE room = ?"
    return int(database.execute(query, (room.code,)).fetchone()[0])


def _admit(database: sqlite3.Connection, room: Room, student: str) -> None:
    """Add a student who is new to the room. If it is full, the error rolls the addition back."""
    added = database.execute("INSERT OR IGNORE INTO students VALUES (?, ?)", (room.code, student))
    if added.rowcount and _count_students(database, room) > MOST_STUDENTS:
        raise EmoevalError(f"This room is full: it takes {MOST_STUDENTS} students.")
