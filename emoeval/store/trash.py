"""The trash keeps what was removed or replaced, so that it can be restored.

Each *change*, such as one removal, has a folder there: a small workspace with a `Receipt`.
"""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

from emoeval.errors import EmoevalError
from emoeval.formatting import counted, listed
from emoeval.records import Record, leaves_folder
from emoeval.store.disk import flush
from emoeval.store.lines import header_json, read_record

TRASH = "trash"
RECEIPT = "receipt.json"
DAYS_KEPT = 30


def _checked_path(path: str) -> str:
    if leaves_folder(path):
        raise ValueError(f"{path!r} is outside the workspace")
    return path


_Paths = tuple[Annotated[str, AfterValidator(_checked_path)], ...]


class Receipt(Record):
    """What one change took from the workspace. Paths are relative to the workspace."""

    id: str = Field(pattern=r"^\w+$")
    time: AwareDatetime
    removed: _Paths = ()
    replaced: _Paths = ()
    added: _Paths = ()  # new runs that came with a pack's new edition; a restore removes them
    restored: str = Field("", pattern=r"^\w*$")  # the id of the change that this change undid

    @property
    def taken(self) -> tuple[str, ...]:
        return *self.removed, *self.replaced

    @property
    def packs(self) -> list[str]:
        return [PurePosixPath(path).name for path in self.taken if path.startswith("packs/")]

    @property
    def runs(self) -> list[tuple[str, str]]:
        """The pack and the id of each run that was taken."""
        paths = (PurePosixPath(path) for path in self.taken if path.startswith("runs/"))
        return [(path.parent.name, path.stem) for path in paths]

    @property
    def expires(self) -> datetime:
        return self.time + timedelta(days=DAYS_KEPT)

    @property
    def contents(self) -> str:
        """What was taken, as in "the pack moods, with 2 runs"."""
        if not self.packs:
            return listed([f"the run {run} of {pack}" for pack, run in self.runs])
        noun = "packs" if len(self.packs) > 1 else "pack"
        packs = f"the {noun} {listed(self.packs)}"
        return f"{packs}, with {counted(len(self.runs), 'run')}" if self.runs else packs


def write_receipt(folder: Path, receipt: Receipt) -> None:
    (folder / RECEIPT).write_bytes(header_json(receipt, set(), indent=2).encode())
    flush(folder / RECEIPT)


def read_receipt(folder: Path) -> Receipt:
    return read_record(folder / RECEIPT, Receipt)


def receipts(home: Path) -> list[Receipt]:
    """The receipts in the trash, the newest first. An unreadable receipt is skipped."""
    found = []
    for folder in (home / TRASH).glob("*/"):
        with suppress(EmoevalError):
            if (receipt := read_receipt(folder)).id == folder.name:
                found.append(receipt)
    return sorted(found, key=lambda receipt: receipt.time, reverse=True)


def restorable(home: Path) -> list[Receipt]:
    return [receipt for receipt in receipts(home) if receipt.expires > datetime.now(UTC)]


def replaced_editions(home: Path, pack: str) -> list[Path]:
    """The folders of a pack's earlier editions, the newest first.

    The list stops where a pack of this name was removed, since that was an unrelated pack.
    """
    name = f"packs/{pack}"
    since_made = takewhile(lambda receipt: name not in receipt.removed, receipts(home))
    return [home / TRASH / each.id / name for each in since_made if name in each.replaced]


def empty_expired(home: Path) -> None:
    for receipt in receipts(home):
        if receipt.expires <= datetime.now(UTC):
            shutil.rmtree(home / TRASH / receipt.id, ignore_errors=True)
