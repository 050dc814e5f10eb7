"""Open a workspace's packs and results, reading again only the files that have changed."""

import os
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, TypeVar, cast

from emoeval import resources
from emoeval.analysis.codebook import Codebook
from emoeval.analysis.judges import in_precedence, named
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import ScoredRun, scored_baselines, scored_file
from emoeval.errors import EmoevalError
from emoeval.haste import take_time
from emoeval.kinds import Pack
from emoeval.records import Judge, Protocol, Reader
from emoeval.sources.catalogue import pack_folder
from emoeval.store.lines import logs_in
from emoeval.store.pack_files import HEADER, ITEMS, read_pack
from emoeval.store.pack_media import LINKS, PackMedia
from emoeval.store.verdict_files import read_judge
from emoeval.store.workspace import Workspace

Value = TypeVar("Value")
VISITORS_LAG_SECONDS = 1


def _stamp(path: Path | os.DirEntry[str]) -> Hashable:
    try:
        status = path.stat()
    except OSError:
        return None  # reading it will say what is wrong
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _stamps(folder: Path) -> Hashable:
    """Every page asks for these, and a glob takes several times as long."""
    try:
        return tuple([(entry.name, _stamp(entry)) for entry in os.scandir(folder)])
    except OSError:
        return None


class Library:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.public = False  # a visitor is looking: keep the notes back, and change nothing
        self._kept: dict[Hashable, tuple[Hashable, Any]] = {}
        self._locks: dict[Hashable, Lock] = {}
        self._looks: dict[Hashable, tuple[float, Any]] = {}

    def for_visitors(self) -> "Library":
        """The same packs and results, read only once for both."""
        shared = copy(self)
        shared.public = True
        return shared

    def discreet(self, message: str) -> str:
        """A visitor is told a file's name, and not where the owner keeps it."""
        for folder in (self.workspace.home, resources.PACKS.parent) if self.public else ():
            message = message.replace(f"{folder}{os.sep}", "")
        return message

    def pack(self, name: str) -> Pack:
        return self._open(name)[0]

    def media(self, name: str) -> PackMedia:
        pack, folder, stamp = self._open(name)
        stamp = stamp, self._look((name, "links"), lambda: _stamp(folder / LINKS))
        return self._keep((name, "media"), stamp, lambda: PackMedia(folder, pack))

    def results(
        self, name: str, judge: str | None = None, **protocol_settings: str | None
    ) -> Results:
        """A pack's runs and baselines, under its own protocol but for the settings given."""
        pack, _, stamp = self._open(name)
        protocol = pack.protocol.changed(**protocol_settings)
        return self._keep(
            (name, protocol, judge or None),
            (stamp, self._look((name, "runs"), lambda: self._run_stamps(name))),
            lambda: self._results(pack, stamp, protocol, judge),
        )

    def _run_stamps(self, name: str) -> Hashable:
        folders = (*self.workspace.run_folders(name), *self.workspace.verdict_folders(name))
        return tuple(map(_stamps, (*folders, self.workspace.own_readings(name))))

    def _open(self, name: str) -> tuple[Pack, Path, Hashable]:
        def look() -> tuple[Path, Hashable]:
            folder = pack_folder(self.workspace, name)
            return folder, (folder, _stamp(folder / HEADER), _stamp(folder / ITEMS))

        folder, stamp = self._look((name, "pack"), look)
        return self._keep((name,), stamp, lambda: read_pack(folder)), folder, stamp

    def _results(
        self, pack: Pack, stamp: Hashable, protocol: Protocol, judge: str | None
    ) -> Results:
        codebook = self._keep((pack.name, "codebook"), stamp, lambda: Codebook(pack))
        runs, damage = self._runs(codebook, protocol.reader)
        judges = self._judges(self.workspace.verdict_files(pack.name), damage)
        readers = self._judges(logs_in(self.workspace.own_readings(pack.name)), damage)
        if protocol.read_by:
            chosen = named(f"second reader of {pack.name} named", readers, protocol.read_by)
            protocol = protocol.changed(read_by=chosen.id)
        judges = in_precedence(pack, judges, [each.run for each in runs], judge)
        return Results(codebook, protocol, runs, damage, judges, readers)

    def _runs(self, codebook: Codebook, reader: Reader) -> tuple[list[ScoredRun], list[str]]:
        name = codebook.pack.name
        cache = self.workspace.cache / "scores" / name
        load = partial(scored_baselines, codebook, cache)
        baselines = self._keep((name, "baselines"), codebook, load)
        runs, damage = [], list[str]()
        taken = {each.run.id for each in baselines}
        for path in self.workspace.run_files(name):
            score = partial(scored_file, codebook, path, reader, cache)
            try:
                each = self._keep((name, path, reader), (codebook, _stamp(path)), score)
                if each.run.id in taken:
                    raise EmoevalError(f"{path}: another run has this name. Rename the file.")
            except EmoevalError as error:
                damage.append(str(error))
                continue
            taken.add(each.run.id)
            runs.append(each)
            damage += each.damage
        return runs + baselines, damage

    def _judges(self, files: Sequence[Path], damage: list[str]) -> list[Judge]:
        """What could not be read is added to `damage`."""
        judges = []
        for path in files:
            try:
                judge, lines = self._keep((path,), _stamp(path), partial(read_judge, path))
            except EmoevalError as error:
                damage.append(str(error))
                continue
            judges.append(judge)
            damage += lines
        return judges

    def _look(self, key: Hashable, look: Callable[[], Value]) -> Value:
        """A crowd shares one look at the disk a second. The owner sees a change at once."""
        if not self.public:
            return look()
        expires, value = self._looks.get(key, (0.0, None))
        if monotonic() >= expires:
            value = look()
            self._looks[key] = (monotonic() + VISITORS_LAG_SECONDS, value)
        return cast(Value, value)

    def _keep(self, key: tuple[Any, ...], stamp: Hashable, load: Callable[[], Value]) -> Value:
        # Without the lock: a visitor's stamp may still match while the owner's newer one loads.
        if (kept := self._kept.get(key)) and kept[0] == stamp:
            return cast(Value, kept[1])
        take_time()
        # One lock a key: thirty browsers opening a pack cause one read, and hold up nothing else.
        with self._locks.setdefault(key, Lock()):
            if key not in self._kept or self._kept[key][0] != stamp:
                try:
                    self._kept[key] = (stamp, load())
                except EmoevalError:
                    self._locks.pop(key, None)  # a link may name any judge, so none may linger
                    raise
            return cast(Value, self._kept[key][1])
