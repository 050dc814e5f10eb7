"""An SQLite file with a versioned format, which threads and processes may share."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from emoeval.errors import EmoevalError, NewerFormat


class StorageError(EmoevalError):
    """The file could not be read or written. The message has a path, so hide it from visitors."""


class UnreadableDatabase(StorageError):
    """The file is damaged, or of a newer format, so trying again will not help."""


class Schema(NamedTuple):
    holds: str  # what an error calls the contents, such as "notes"
    tables: str  # the SQL that creates format 1
    upgrades: tuple[str, ...] = ()  # the SQL that takes each format to the next
    # With a write-ahead log, a write need not wait for the disk, yet outlives a killed process.
    write_ahead: bool = False
    # Called once an older file has been upgraded, in the same transaction.
    after_upgrade: Callable[[sqlite3.Connection], None] | None = None

    @property
    def format(self) -> int:
        return 1 + len(self.upgrades)


class Database:
    def __init__(self, path: Path, schema: Schema) -> None:
        self.path = path
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        # Threads queue here, since SQLite would make each sleep for up to 100 ms at a time.
        self._lock = Lock()

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Commit when the block ends, or roll back. With `writing`, other writers wait."""
        with self._lock:
            try:
                connection = self._connection or self._connect()
                self._connection = connection
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                    yield connection
            except (OSError, sqlite3.Error) as error:
                message = f"Could not use the {self._schema.holds} in {self.path}: {error}."
                if type(error) is sqlite3.DatabaseError:  # its subclasses do not mean damage
                    raise UnreadableDatabase(message) from error
                raise StorageError(message) from error

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> sqlite3.Connection:
        schema = self._schema
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, check_same_thread=False)
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            [found] = connection.execute("PRAGMA user_version").fetchone()
            if found > schema.format:
                raise UnreadableDatabase(f"{self.path}: {NewerFormat(found, schema.format)}.")
            connection.execute("PRAGMA foreign_keys = ON")
            if schema.write_ahead:
                connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if found < schema.format:
                _upgrade(connection, schema)
            on_failure.pop_all()
        return connection


def _upgrade(connection: sqlite3.Connection, schema: Schema) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again, since another process may have just done this.
        [found] = connection.execute("PRAGMA user_version").fetchone()
        for script in (schema.tables, *schema.upgrades)[found:]:
            for statement in script.split(";"):  # `executescript` would commit
                connection.execute(statement)
        if schema.after_upgrade and 0 < found < schema.format:
            schema.after_upgrade(connection)
        connection.execute(f"PRAGMA user_version = {schema.format}")
