"""Atomic writes, file locks, and stamps that tell when a file has changed."""

import errno
import os
import time
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from emoeval.errors import EmoevalError

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TICK_SECONDS = 0.05  # longer than the resolution of a file system's timestamps


def is_full(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in _FULL


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn an OSError inside the block into a one-line error that names the place."""
    try:
        yield
    except OSError as error:
        advice = "Make room there" if is_full(error) else "Mend that"
        raise EmoevalError(
            f"Could not write {place}: {error.strerror or error}. {advice}, and try again."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which replaces the file when the block ends."""
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout
            yield path
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.part")
        try:
            yield draft
            flush(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        flush(target.parent)


def file_lock(path: Path, wait: bool = True) -> AbstractContextManager[object]:
    """A lock that ends with its process. Without `wait`, a lock in use raises TimeoutError."""
    from filelock import FileLock  # slow to import, and only writers need it

    return FileLock(path, blocking=wait)


def lock_of(path: Path) -> Path:
    return path.with_name(f".{path.stem}.lock")


def runs_with_locks(folder: Path) -> list[Path]:
    """The paths of the runs that have a lock file, even if they have no answer and no file yet."""
    return [folder / f"{lock.stem[1:]}.jsonl" for lock in folder.glob(".*.lock")]


@contextmanager
def holding(path: Path, wait: bool = False) -> Iterator[None]:
    """Be the only writer of a run's file during the block."""
    with ExitStack() as lock:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock.enter_context(file_lock(lock_of(path), wait))
            except TimeoutError:
                raise EmoevalError(
                    f"The run {path.stem} is already being recorded. Wait for it, or stop it first."
                ) from None
        yield


def flush(*paths: Path) -> None:
    """Wait until these files, and the names in these folders, have reached the disk."""
    for path in paths:
        if path.is_file() or os.name == "posix":  # Windows cannot open a folder
            handle = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)


def file_stamp(path: Path | os.DirEntry[str]) -> Hashable:
    """A value that changes when the file does."""
    with suppress(OSError):  # reading the file will say what is wrong
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return None


def is_just_written(path: Path) -> bool:
    """Whether the file is so new that another write might not change its `file_stamp`."""
    with suppress(OSError):
        return abs(time.time() - path.stat().st_mtime) < _TICK_SECONDS
    return False


def folder_stamp(folder: Path) -> Hashable:
    """A value that changes when any file in the folder does."""
    with suppress(OSError, ValueError):
        return tuple([(entry.name, file_stamp(entry)) for entry in os.scandir(folder)])
    return None
