"""What the owner, or a visitor, may see of a workspace. The Hub is sent what a visitor would see.

Visitors see the starter and public packs, with the runs and verdicts that came with them. Of the
owner's own work they see only what is shared, in copies that `privacy.py` has redacted.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from emoeval import resources
from emoeval.analysis.privacy import public_answer, public_header, public_pack
from emoeval.asking.served_names import same_model, served_name
from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.media.copies import without_metadata
from emoeval.records import RENAMED_FROM, Answer, Judge, Run, slug
from emoeval.sources.catalogue import SOURCES
from emoeval.store.disk import file_stamp
from emoeval.store.pack_files import HEADER, read_header, read_pack
from emoeval.store.pack_media import PackMedia
from emoeval.store.run_files import read_run, read_run_header
from emoeval.store.workspace import Workspace

EVERYTHING = "all"


@dataclass(frozen=True)
class Audience:
    """The owner, or the visitors together with what has been shared with them."""

    is_owner: bool = False
    # False for the owner too on a Space whose disk is wiped, where any work would be lost.
    may_write: bool = False
    # What is shared. Each name has one of four forms:
    #   PACK      the pack, and the owner's verdicts on the runs that came with it
    #   PACK/     the pack alone
    #   PACK/RUN  the run, its pack, and the verdicts on its answers
    #   all       every pack, run and verdict
    shared: frozenset[str] = frozenset()

    def sharing(self, *names: str) -> "Audience":
        return replace(self, shared=self.shared.union(names))

    def hiding(self, name: str) -> "Audience":
        """The audience without this PACK or PACK/RUN. Hiding a pack hides its runs too."""
        kept = (each for each in self.shared if name not in (each, each.partition("/")[0]))
        return replace(self, shared=frozenset(kept))

    def sees_pack(self, folder: Path) -> bool:
        if self.is_owner or EVERYTHING in self.shared or not is_owners_pack(folder):
            return True
        return any(name.partition("/")[0] == folder.name for name in self.shared)

    def run_files(self, workspace: Workspace, pack: str) -> list[Path]:
        return [
            path
            for path in workspace.run_files(pack)
            if self.is_owner or not is_owners_run(path) or self.shares_run(pack, path)
        ]

    def shares_run(self, pack: str, path: Path) -> bool:
        """Whether the run in this file is shared by name, or came with a shared pack."""
        names = {EVERYTHING, f"{pack}/{slug(path.stem)}"}
        if not is_owners_run(path):
            names.add(pack)
        return not self.shared.isdisjoint(names)

    def public_ids(self, workspace: Workspace, pack: str) -> dict[str, str]:
        """Map each shared run's own id to its public id. Only verdicts on these runs are shared."""
        ids: dict[str, str] = {}
        for path in workspace.run_files(pack):
            if self.shares_run(pack, path):
                with suppress(EmoevalError):  # a damaged run is not shown
                    ids.setdefault(*_own_and_public_id(path, file_stamp(path)))
        return ids

    def read_pack(self, folder: Path) -> Pack:
        pack = read_pack(folder)
        return public_pack(pack) if self.gets_a_copy_of(folder) else pack

    def gets_a_copy_of(self, pack_folder: Path) -> bool:
        """Whether this audience gets the pack without source ids, and clips without metadata."""
        return not self.is_owner and is_owners_pack(pack_folder)

    def media(self, workspace: Workspace, folder: Path, pack: Pack) -> PackMedia:
        if self.gets_a_copy_of(folder):
            return _SharedMedia(folder, pack, workspace.cache)
        return PackMedia(folder, pack)


OWNER = Audience(is_owner=True, may_write=True)
VISITORS = Audience()


def is_owners_pack(folder: Path) -> bool:
    """False for a pack that ships with emoeval, and for a public one."""
    if folder.parent == resources.PACKS:
        return False
    return folder.name not in SOURCES or not _is_public_pack(folder, file_stamp(folder / HEADER))


@lru_cache(maxsize=256)
def _is_public_pack(folder: Path, stamp: Hashable) -> bool:
    """False for a user's pack that has a public pack's name. `stamp` only keys the cache."""
    try:
        return read_header(folder).url == SOURCES[folder.name].pack.url
    except EmoevalError:
        return False


def is_owners_run(path: Path) -> bool:
    """False for a run that ships with emoeval, and for one that was installed with its pack."""
    is_installed = path.parent.name == "runs" and (path.parent.parent / HEADER).exists()
    return not is_installed and not path.is_relative_to(resources.RUNS)


@lru_cache(maxsize=1024)
def _own_and_public_id(run_file: Path, stamp: Hashable) -> tuple[str, str]:
    """`stamp` only keys the cache, so that a changed file is read again."""
    header = read_run_header(run_file)
    return header.id, public_header(header).id if is_owners_run(run_file) else header.id


def shared_run(path: Path, pack: Pack) -> tuple[Run, list[str]]:
    """Read a run without private details. Also returns a message for each damaged line."""
    run, damage = read_run(path, pack)
    answers = tuple(shared_answer(run, answer) for answer in run.answers)
    return public_header(run).model_copy(update={"answers": answers}), damage


def shared_answer(run: Run, answer: Answer) -> Answer:
    """An answer without private details, and with the facts that depend on private settings.

    If the owner renamed the run, the new name also replaces the name that the server reported.
    """
    served = served_name(answer.served_model)
    if served and RENAMED_FROM in run.settings and same_model(served, run.asked_as):
        served = run.model
    return public_answer(run.completed(answer).model_copy(update={"served_model": served}))


def shared_judge(judge: Judge, public_ids: Mapping[str, str]) -> Judge:
    """A judge without private details, and with only its verdicts on the runs in `public_ids`."""
    verdicts = tuple(
        public_answer(verdict.model_copy(update={"run": public_ids[verdict.run]}))
        for verdict in judge.by_answer.values()
        if verdict.run in public_ids
    )
    return Judge(**public_header(judge).model_dump(exclude={"verdicts"}), verdicts=verdicts)


class _SharedMedia(PackMedia):
    """A pack's clips as copies without metadata. A copy is made when it is first asked for."""

    def __init__(self, folder: Path, pack: Pack, cache: Path) -> None:
        super().__init__(folder, pack)
        self._cache = cache

    @property
    def lost(self) -> str:
        return "This pack’s clips are unavailable." if super().lost else ""

    def __getitem__(self, name: str) -> Path:
        path = super().__getitem__(name)
        try:
            return without_metadata(path, self._cache)
        except EmoevalError as error:  # the error's message names the owner's file and folder
            raise EmoevalError(self.lost or f"The clip {name} is missing or damaged.") from error
