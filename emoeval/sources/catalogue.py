"""List the installed packs, and the public packs that can be downloaded."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import NamedTuple, Protocol

from emoeval.errors import EmoevalError, advised, unknown
from emoeval.kinds import Pack
from emoeval.sources import benchmarks
from emoeval.sources.source import Source
from emoeval.store.pack_files import count_items, read_header
from emoeval.store.workspace import Workspace

# The order in which packs are listed. A pack that is not named here comes after these.
_LISTED_FIRST = """
eq-bench mustard java-sed sakura oasis ravdess mustard-video eq-bench-de eq-bench-v1 nemo meld
emobench-text tombench affective-cog culemo moral-dilemmas taarof lend-an-ear sage
"""


def _find_sources() -> dict[str, Source]:
    found = {}
    for module in iter_modules(benchmarks.__path__, f"{benchmarks.__name__}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, Source):
                found[value.pack.name] = value
    return {name: found[name] for name in (*_LISTED_FIRST.split(), *found)}


SOURCES = _find_sources()


class Shelf(Protocol):
    """A `Workspace`, or a `Library`, which is the part of a workspace that one audience sees."""

    def pack_folders(self) -> dict[str, Path]: ...

    def run_files(self, pack: str) -> list[Path]: ...


class Listing(NamedTuple):
    pack: Pack  # without its items
    items: int
    runs: int  # not counting baselines
    installed: bool


def is_outdated(pack: Pack) -> bool:
    """Whether a newer edition of this public pack can be downloaded."""
    return pack.name in SOURCES and pack.edition < SOURCES[pack.name].pack.edition


def with_current_statistics(pack: Pack) -> Pack:
    """Fill in `cluster` and `reported_metric`, if an earlier release installed this public pack.

    A user's own pack that happens to have the same name is left as it is.
    """
    source = SOURCES.get(pack.name)
    return source.with_statistics(pack) if source and source.pack.url == pack.url else pack


def list_packs(shelf: Shelf) -> tuple[list[Listing], list[str]]:
    """The packs, installed ones first, and a message for each that is too damaged to list."""
    listings, damage = {}, []
    for name, folder in shelf.pack_folders().items():
        try:
            runs = len(shelf.run_files(name))
            listings[name] = Listing(read_header(folder), count_items(folder), runs, True)
        except EmoevalError as error:
            damage.append(str(error))
    for name, source in SOURCES.items():
        if name not in listings:
            runs = source.published_runs + len(shelf.run_files(name))
            listings[name] = Listing(source.pack, source.items, runs, False)
    return list(listings.values()), damage


def installed_packs(shelf: Shelf) -> list[Pack]:
    """The packs, without their items. A damaged pack is left out; `list_packs` says why."""
    packs = []
    for folder in shelf.pack_folders().values():
        with suppress(EmoevalError):
            packs.append(read_header(folder))
    return packs


def pack_folder(workspace: Workspace, name: str) -> Path:
    if folder := workspace.pack_folder(name):
        return folder
    raise no_such_pack(name, workspace.pack_folders())


def no_such_pack(name: str, installed: Iterable[str]) -> EmoevalError:
    if name in SOURCES:
        return EmoevalError(
            advised(
                f"{name} is not installed yet.",
                command=f"Run: emoeval get {name}",
                page="Get it in Explore, under All benchmarks.",
            )
        )
    return unknown("pack", name, [*installed, *SOURCES])
