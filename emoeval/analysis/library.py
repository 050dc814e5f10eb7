"""Open a workspace's packs and results, reading again only the files that have changed."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

from emoeval.analysis.judges import in_precedence, named
from emoeval.analysis.numbering import Numbering
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import CODES, ScoredRun, scored_baselines, scored_file
from emoeval.errors import EmoevalError, unknown
from emoeval.kinds import Pack
from emoeval.records import Judge, Protocol, Reader, Run
from emoeval.sources.catalogue import pack_folder
from emoeval.store.codebook import Codebook
from emoeval.store.disk import file_stamp
from emoeval.store.lines import logs_in
from emoeval.store.notes import Note
from emoeval.store.pack_files import HEADER, ITEMS, read_pack
from emoeval.store.pack_media import LINKS, PackMedia
from emoeval.store.verdict_files import read_judge
from emoeval.store.workspace import Workspace

Value = TypeVar("Value")


def _talks(run: ScoredRun) -> int:
    return int((run.lines["first"]["problem"] != CODES["failed"]).sum())


def _partner(pack: Pack, runs: Sequence[ScoredRun], wanted: str) -> str:
    """Runs with different partners never meet. The usual one had the most talks."""
    talks = Counter[str]()
    for each in sorted(runs, key=lambda each: each.run.id not in pack.featured):  # these win a tie
        talks[each.run.partner] += _talks(each)
    if wanted and wanted not in talks:
        raise unknown(f"{pack.name} partner", wanted, talks)
    return wanted or talks.most_common(1)[0][0]


class Library:
    public = False  # a visitor is looking, so pages leave out what only the owner may use

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._loaded: dict[Hashable, tuple[Hashable, Any]] = {}
        self._scored: set[str] = set()
        self._locks: dict[Hashable, Lock] = {}

    def notes(self, pack: str) -> list[Note]:
        return self.workspace.notebook.read(pack)

    def codebook(self) -> Codebook:
        return self.workspace.notebook.codebook()

    def pack(self, name: str) -> Pack:
        return self._open(name)[0]

    def media(self, name: str) -> PackMedia:
        pack, folder, stamp = self._open(name)
        stamp = stamp, file_stamp(folder / LINKS)
        return self._cached((name, "media"), stamp, lambda: PackMedia(folder, pack))

    def is_open(self, name: str) -> bool:
        """Whether it has been read, and depends on no folder outside the workspace. Never waits."""
        _, media = self._loaded.get((name, "media"), (None, None))
        return media is not None and not media.is_linked and name in self._scored

    def progress(self, name: str) -> tuple[int, int]:
        """How many of a pack's runs have been scored, and how many it has."""
        files = self.workspace.run_files(name)
        reader = self.pack(name).protocol.reader
        return sum((name, path, reader) in self._loaded for path in files), len(files)

    def results(
        self, name: str, judge: str | None = None, **protocol_settings: str | None
    ) -> Results:
        """A pack's runs and baselines, under its own protocol but for the settings given."""
        pack, _, stamp = self._open(name)
        protocol = pack.protocol.changed(**protocol_settings)
        return self._cached(
            (name, protocol, judge or None),
            (stamp, self.workspace.stamp(name)),
            lambda: self._results(pack, stamp, protocol, judge),
        )

    def results_with(self, runs: Sequence[str], name: str, **settings: str | None) -> Results:
        """As `results`. Runs that are named need not have their partner named too."""
        results = self.results(name, **settings)
        if not settings.get("partner") and (partner := results.partner_for(runs)):
            return self.results(name, **settings | {"partner": partner})
        return results

    def _open(self, name: str) -> tuple[Pack, Path, Hashable]:
        folder = pack_folder(self.workspace, name)
        stamp = folder, file_stamp(folder / HEADER), file_stamp(folder / ITEMS)
        return self._cached((name,), stamp, lambda: read_pack(folder)), folder, stamp

    def _results(
        self, pack: Pack, stamp: Hashable, protocol: Protocol, judge: str | None
    ) -> Results:
        numbering = self._cached((pack.name, "numbering"), stamp, lambda: Numbering(pack))
        runs, damage = self._runs(numbering, protocol.reader)
        others: list[Run] = []
        if pack.kind.needs_partner and runs:
            partner = _partner(pack, runs, protocol.partner)
            protocol = protocol.model_copy(update={"partner": partner})
            others = [each.run for each in runs if each.run.partner != partner and _talks(each)]
            runs = [each for each in runs if each.run.partner == partner]
        judges = self._judges(self.workspace.verdict_files(pack.name), damage)
        readers = self._judges(logs_in(self.workspace.own_readings(pack.name)), damage)
        if protocol.read_by:
            chosen = named(f"second reader of {pack.name} named", readers, protocol.read_by)
            protocol = protocol.changed(read_by=chosen.id)
        judges = in_precedence(pack, judges, [each.run for each in runs], judge)
        self._scored.add(pack.name)
        return Results(numbering, protocol, runs, damage, judges, readers, others)

    def _runs(self, numbering: Numbering, reader: Reader) -> tuple[list[ScoredRun], list[str]]:
        name = numbering.pack.name
        cache = self.workspace.cache / "scores" / name
        load = partial(scored_baselines, numbering, cache)
        baselines = self._cached((name, "baselines"), numbering, load)
        runs, damage = [], list[str]()
        taken = {each.run.id for each in baselines}
        for path in self.workspace.run_files(name):
            score = partial(scored_file, numbering, path, reader, cache)
            try:
                each = self._cached((name, path, reader), (numbering, file_stamp(path)), score)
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
                judge, lines = self._cached((path,), file_stamp(path), partial(read_judge, path))
            except EmoevalError as error:
                damage.append(str(error))
                continue
            judges.append(judge)
            damage += lines
        return judges

    def _cached(self, key: Hashable, stamp: Hashable, load: Callable[[], Value]) -> Value:
        # One lock a key: thirty browsers opening a pack cause one read, and hold up nothing else.
        with self._locks.setdefault(key, Lock()):
            if key not in self._loaded or self._loaded[key][0] != stamp:
                try:
                    self._loaded[key] = (stamp, load())
                except EmoevalError:
                    self._locks.pop(key, None)  # a link may name any judge, so they would pile up
                    raise
            return cast(Value, self._loaded[key][1])
