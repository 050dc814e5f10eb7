"""Every pack that a user can name: those in the workspace, and the public ones still to get."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from emoeval.errors import EmoevalError, unknown
from emoeval.kinds import Pack
from emoeval.sources.affective_cog import AFFECTIVE_COG
from emoeval.sources.culemo import CULEMO
from emoeval.sources.emobench_text import EMOBENCH_TEXT
from emoeval.sources.eq_bench import EQ_BENCH
from emoeval.sources.eq_bench_de import EQ_BENCH_DE
from emoeval.sources.eq_bench_v1 import EQ_BENCH_V1
from emoeval.sources.java_sed import JAVA_SED
from emoeval.sources.lend_an_ear import LEND_AN_EAR
from emoeval.sources.meld import MELD
from emoeval.sources.moral_dilemmas import MORAL_DILEMMAS
from emoeval.sources.mustard import MUSTARD
from emoeval.sources.nemo import NEMO
from emoeval.sources.ravdess import RAVDESS
from emoeval.sources.taarof import TAAROF
from emoeval.sources.tombench import TOMBENCH
from emoeval.store.pack_files import count_items, read_header
from emoeval.store.workspace import Workspace

SOURCES = {
    source.pack.name: source
    for source in (
        EQ_BENCH,
        MUSTARD,
        JAVA_SED,
        RAVDESS,
        EQ_BENCH_DE,
        EQ_BENCH_V1,
        NEMO,
        MELD,
        EMOBENCH_TEXT,
        TOMBENCH,
        AFFECTIVE_COG,
        CULEMO,
        MORAL_DILEMMAS,
        TAAROF,
        LEND_AN_EAR,
    )
}


class Listing(NamedTuple):
    pack: Pack  # without its items
    items: int
    runs: int  # baselines aside
    installed: bool


def list_packs(workspace: Workspace) -> tuple[list[Listing], list[str]]:
    """The packs, installed ones first, and a message for each that is too damaged to list."""
    listings, damage = {}, []
    for name, folder in workspace.pack_folders().items():
        try:
            runs = len(workspace.run_files(name))
            listings[name] = Listing(read_header(folder), count_items(folder), runs, True)
        except EmoevalError as error:
            damage.append(str(error))
    for name, source in SOURCES.items():
        if name not in listings:
            runs = source.published_runs + len(workspace.run_files(name))
            listings[name] = Listing(source.pack, source.items, runs, False)
    return list(listings.values()), damage


def installed_packs(workspace: Workspace) -> list[Pack]:
    """Without their items. `list_packs` says what is wrong with any that is left out."""
    packs = []
    for folder in workspace.pack_folders().values():
        with suppress(EmoevalError):
            packs.append(read_header(folder))
    return packs


def pack_folder(workspace: Workspace, name: str) -> Path:
    if folder := workspace.pack_folder(name):
        return folder
    if name in SOURCES:
        raise EmoevalError(f"{name} is not installed yet. Run: emoeval get {name}")
    raise unknown("pack", name, [*workspace.pack_folders(), *SOURCES])
