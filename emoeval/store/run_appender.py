"""Add to a run's or a judge's file as answers arrive, so that a crash loses no answer."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import from_json

from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Answer, Judge, Run, slug
from emoeval.store.changes import between_changes
from emoeval.store.disk import flush, holding, replacing, writing
from emoeval.store.lines import log_bytes, record_line
from emoeval.store.notes_database import tie_notes
from emoeval.store.pack_files import find_pack
from emoeval.store.run_files import read_judge, read_run


class RunAppender:
    """Adds answers to a run's file. Use `appending`, which holds the run's lock meanwhile."""

    def __init__(self, path: Path, run: Run | Judge, pack: Pack) -> None:
        self._path = path
        self._header = log_bytes(run, ())
        self.earlier: tuple[Answer, ...] = ()  # the answers that the file already has
        if path.exists():
            # Read first, so that a file which is refused is left as it is.
            if isinstance(run, Run):
                self.earlier = tuple(read_run(path, pack)[0].answers)
            else:
                self.earlier = read_judge(path)[0].verdicts
            _end_last_line(path)

    def append(self, *answers: Answer) -> None:
        """Write all of the answers, or none of them if the disk is full."""
        lines = "".join(map(record_line, answers)).encode()
        # The header is written with the first answer, so a wrong API key leaves no empty run.
        if not self._path.exists():
            with replacing(self._path) as draft:
                draft.write_bytes(self._header + lines)
            return
        with writing(self._path):
            size = self._path.stat().st_size
            try:
                with self._path.open("ab") as file:
                    file.write(lines)
            except OSError:
                os.truncate(self._path, size)
                raise


@contextmanager
def appending(folder: Path, run: Run | Judge, pack: Pack) -> Iterator[RunAppender]:
    """Start or resume a run."""
    path = folder / f"{slug(run.id)}.jsonl"
    # A person's marks wait for the lock, since two windows may save at once.
    with holding(path, wait=run.origin == "human"):
        home = _workspace_of(folder, pack)
        if home and not path.exists():
            # Wait for a removal that is under way. A later removal will find the run's lock.
            with between_changes(home):
                if not find_pack(home, pack.name):
                    raise EmoevalError(f"The pack {pack.name} has been removed. Restore it first.")
        elif home and isinstance(run, Run):
            tie_notes(home, [pack.name])  # a resumed run may replace replies that have tags
        with writing(path):
            appender = RunAppender(path, run, pack)
        yield appender
        with writing(path):
            if path.exists():
                flush(path)


def _workspace_of(folder: Path, pack: Pack) -> Path | None:
    """The workspace that a folder of runs or verdicts is in. None for a folder elsewhere."""
    for each in (folder, folder.parent):
        if each.name == pack.name and each.parent.name in ("runs", "verdicts"):
            return each.parent.parent
    return None


def _end_last_line(path: Path) -> None:
    """Make the file end in a newline. A last line that a crash cut short is dropped."""
    with path.open("r+b") as file:
        last = file.read().splitlines(keepends=True)[-1]
        if last.endswith(b"\n"):
            return
        try:
            from_json(last)
        except ValueError:
            file.truncate(file.tell() - len(last))
        else:
            file.write(b"\n")
