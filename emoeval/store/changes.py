"""Change several packs and runs atomically, and put whatever that takes away in the trash.

1. The new files are written in `.staging`, which is laid out like a workspace.
2. `.staging` is renamed `.pending`. That rename commits the change.
3. The files in `.pending` are moved into place.

If the process is killed, the next reader deletes `.staging`, or finishes step 3.

A change that involves notes is committed by their database instead, just after step 2. A random
token is stored in both `.pending` and the database, and the change counts only if the two match.
"""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from emoeval.store.database import StorageError
from emoeval.store.disk import file_lock, flush, holding, lock_of, writing
from emoeval.store.notebook import Notebook
from emoeval.store.notes import Additions
from emoeval.store.notes_database import tie_notes
from emoeval.store.trash import RECEIPT, TRASH, Receipt, empty_expired, read_receipt, write_receipt

STAGING = ".staging"  # not in the cache, which may be emptied at any time
PENDING = ".pending"
_TOKEN = "awaits-notes"  # the file with the token, which is deleted once the notes have committed
_LOCK = ".lock"


class Change:
    """A change that is being prepared. Use `change`, which commits it.

    A pack, run or judge in `staging` replaces its namesake. Other staged files are discarded.
    """

    def __init__(self, home: Path, locks: ExitStack) -> None:
        self.home = home
        self.staging = home / STAGING
        self.receipt: Receipt | None = None  # set at the end, if anything was taken or restored
        self.additions = Additions()  # to the notes and the codebook
        self._locks = locks
        self._held: set[Path] = set()
        self._removed: list[Path] = []
        self._amended: set[Path] = set()
        self._restored = ""  # the id of the change that this change undoes

    def staged(self, path: Path) -> Path:
        """Where to write the new version of this file or folder of the workspace."""
        draft = self.staging / path.relative_to(self.home)
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft

    def amend(self, path: Path) -> Path:
        """Like `staged`, but the file that is replaced does not go to the trash."""
        self._amended.add(path)
        self.hold(path)
        return self.staged(path)

    def latest(self, path: Path) -> Path:
        """The staged version of the file if this change has amended it, or else the file."""
        return self.staged(path) if path in self._amended and self.staged(path).exists() else path

    def remove(self, *paths: Path) -> None:
        self._removed += [path for path in paths if path.exists() and path not in self._removed]

    def restore(self, receipt: Receipt) -> None:
        """Put back what the receipt's change took, and take away what that change added."""
        self._restored = receipt.id
        self.remove(*(self.home / path for path in receipt.added))

    def abandon(self) -> None:
        """Leave the workspace as it is, whatever has been staged."""
        self.additions = Additions()
        shutil.rmtree(self.staging, ignore_errors=True)

    def hold(self, path: Path) -> None:
        """Lock a run until the change ends. A run that is being recorded raises an error.

        A run that awaits its first answer has a lock, but no file yet.
        """
        if (path.is_file() or lock_of(path).exists()) and path not in self._held:
            self._locks.enter_context(holding(path))
            self._held.add(path)

    def _commit(self) -> None:
        moves = _moves(self.staging, self.home, self._restored)
        adds_notes = self.additions != Additions()
        if not (moves or self._removed or adds_notes):
            return
        self.staging.mkdir(exist_ok=True)
        self.receipt = self._receipt(moves)
        targets = [*self._removed, *(target for _, target in moves)]
        if self.receipt:
            write_receipt(self.staging, self.receipt)
            targets.append(self.home / TRASH / self.receipt.id)
        for source, _ in moves:
            flush(source, *source.rglob("*"))
        # Whatever could stop the moves must raise now, before the change is committed.
        disk = self.staging.stat().st_dev
        for target in targets:
            self.hold(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            if not os.access(target.parent, os.W_OK) or target.parent.stat().st_dev != disk:
                raise OSError(f"{target.parent} is read-only, or on another disk")
        # In `packs/NAME`, `runs/NAME/…` and `verdicts/NAME/…`, the second part names the pack.
        packs = {each.relative_to(self.home).parts[1] for each in targets if each.exists()}
        tie_notes(self.home, packs)
        notebook = Notebook(self.home)
        if adds_notes or (notebook.exists and (self._removed or self._restored)):
            self._commit_with_notes(notebook)
        else:
            _move(self.staging, self.home / PENDING)

    def _commit_with_notes(self, notebook: Notebook) -> None:
        notebook.last_token()  # raises now if a later reader could not check the token
        token = token_hex(8)
        (self.staging / _TOKEN).write_text(token)
        flush(self.staging / _TOKEN, self.staging)
        _move(self.staging, self.home / PENDING)
        try:
            notebook.commit_change(token, self.receipt, self.additions)
        except StorageError:
            (self.home / PENDING).rename(self.staging)
            raise

    def _receipt(self, moves: list[tuple[Path, Path]]) -> Receipt | None:
        """None if the change takes nothing away, and so needs no place in the trash."""

        def names(paths: list[Path]) -> tuple[str, ...]:
            return tuple(path.relative_to(self.home).as_posix() for path in paths)

        replaced = [
            old
            for new, old in moves
            if old.exists()
            and old not in (*self._amended, *self._removed)
            and not _have_same_files(old, new)
        ]
        if not (replaced or self._removed or self._restored):
            return None
        replaced_packs = {path.name for path in replaced if path.is_dir()}
        new_files = (path for _, path in moves if not path.exists())
        added = [path for path in new_files if path.parent.name in replaced_packs]
        return Receipt(
            id=token_hex(4),
            time=datetime.now(UTC),
            removed=names(self._removed),
            replaced=names(replaced),
            added=names(added),
            restored=self._restored,
        )


@contextmanager
def change(home: Path) -> Iterator[Change]:
    """Yield a `Change`, and commit it when the block ends, unless the block raises.

    The workspace is locked meanwhile, so no other change can alter what the block reads.
    """
    with writing(home):
        home.mkdir(parents=True, exist_ok=True)
    with between_changes(home), ExitStack() as locks:
        # This upgrades an older notes file, which reads the trash, so it comes before the emptying.
        tie_notes(home, [])
        empty_expired(home)
        prepared = Change(home, locks)
        prepared.abandon()  # clears what a killed process staged
        try:
            yield prepared
            prepared._commit()
        finally:
            prepared.abandon()
        _move_into_place(home)


@contextmanager
def between_changes(home: Path) -> Iterator[None]:
    """Wait for any change to end, and let no other start during the block."""
    with writing(home), file_lock(home / _LOCK):
        _move_into_place(home)
        yield


def finish_change(home: Path) -> None:
    """Finish, or clear away, the change that a killed process left."""
    if (home / PENDING).is_dir():
        with between_changes(home):
            pass
    if (home / STAGING).is_dir():
        # If another process has the lock, its change is still being written.
        with suppress(OSError), file_lock(home / _LOCK, wait=False):
            shutil.rmtree(home / STAGING)


def _have_same_files(old: Path, new: Path) -> bool:
    def files(root: Path) -> set[Path]:
        return {path.relative_to(root) for path in (root, *root.rglob("*")) if path.is_file()}

    names = files(old)
    if names != files(new):
        return False
    return all(filecmp.cmp(old / name, new / name, shallow=False) for name in names)


def _moves(staging: Path, home: Path, restored: str) -> list[tuple[Path, Path]]:
    """The source and destination of each pack, run or judge that is staged or being restored."""
    folders = (staging, home / TRASH / restored) if restored else (staging,)
    return [
        (source, home / source.relative_to(folder))
        for folder in folders
        for pattern in ("packs/*", "runs/*/*", "verdicts/**/*.jsonl")
        for source in sorted(folder.glob(pattern))
    ]


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    flush(target.parent)


def _move_into_place(home: Path) -> None:
    """Move a change's files out of `.pending`. This may be run again after a crash at any step."""
    pending = home / PENDING
    if not pending.exists():
        return
    if (pending / _TOKEN).exists():
        if (pending / _TOKEN).read_text() != Notebook(home).last_token():
            # The notes never committed. The folder is renamed first, so that a half-deleted
            # folder cannot be taken for a committed change.
            shutil.rmtree(pending.rename(home / STAGING))
            return
        (pending / _TOKEN).unlink()
        flush(home, pending)
    receipt = read_receipt(pending) if (pending / RECEIPT).exists() else None
    if receipt:
        in_trash = home / TRASH / receipt.id
        for name in receipt.taken:
            if (home / name).exists() and not (in_trash / name).exists():
                _move(home / name, in_trash / name)
    for source, target in _moves(pending, home, receipt.restored if receipt else ""):
        if source.is_dir() and target.exists():
            target.rename(pending / f"old-{target.name}")
        _move(source, target)
    if receipt and receipt.restored:
        shutil.rmtree(home / TRASH / receipt.restored, ignore_errors=True)
    if receipt and receipt.taken:
        _move(pending / RECEIPT, in_trash / RECEIPT)
    shutil.rmtree(pending)
