"""Turn what the owner chooses to share into an `Audience`, and say what visitors then see."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from emoeval.analysis.audience import EVERYTHING, VISITORS, Audience, is_owners_pack, is_owners_run
from emoeval.analysis.library import Library
from emoeval.analysis.privacy import public_header
from emoeval.errors import EmoevalError
from emoeval.formatting import counted
from emoeval.kinds import Pack
from emoeval.records import Run, slug
from emoeval.store.run_files import read_run_header
from emoeval.store.run_names import refuse_ambiguous

# The whole text must match, so that a condition such as "for research only" is not open.
_OPEN_LICENCE = re.compile(
    r"(MIT|CC0|CC BY( SA)?|Apache|BSD( [23] Clause)?|[AL]?GPL|MPL|ODbL|ODC By|public domain)"
    r"( v?\d(\.\d)?)?( licen[cs]e)?",
    re.IGNORECASE,
)


def audience_of(library: Library, names: Iterable[str]) -> Audience:
    """Visitors, with these of the owner's packs and runs shared."""
    return VISITORS.sharing(*(typed_name(library, name) for name in names))


def typed_name(library: Library, name: str) -> str:
    """Check a PACK, PACK/RUN or `all` that the user typed. A model's name becomes its run's id."""
    pack, slash, run = name.partition("/")
    if name == EVERYTHING:
        return name
    if not slash:
        return library.pack(pack).name
    if not run:
        raise EmoevalError(f"Name a run as PACK/RUN. `emoeval leaderboard {pack}` lists them.")
    found = library.run(pack, run)
    if found.origin == "baseline":
        raise EmoevalError(f"{run} is a baseline, which every emoeval computes for itself.")
    refuse_ambiguous(library.workspace, pack, [run])
    return f"{pack}/{found.id}"


def with_sharing_switched(
    owners: Library, audience: Audience, name: str, is_shared: bool
) -> Audience:
    """The audience once the owner has shared or hidden one PACK or PACK/RUN in Your work."""
    if EVERYTHING in audience.shared:  # list each pack and run, so that one can be hidden
        for pack in owners.pack_folders():
            runs = (f"{pack}/{slug(path.stem)}" for path in owners.run_files(pack))
            audience = audience.sharing(pack, f"{pack}/", *runs)
    if is_shared:
        # The pack is named too, so that it stays shown when its last shared run is hidden.
        audience = audience.sharing(name, name.partition("/")[0] + "/")
    else:
        audience = audience.hiding(name)
    # A switch never shares everything, even the switch of a pack that is called "all".
    return replace(audience, shared=audience.shared - {EVERYTHING})


def about_shared(owners: Library, pack: str, run_id: str) -> str:
    """In words, what visitors see once this pack, or this run with its pack, is shared."""
    shown = []
    if run_id:
        shown.append(_about_run(pack, owners.run(pack, run_id)))
    opened = owners.pack(pack)
    if is_owners_pack(owners.pack_folders()[pack]):
        shown.append(_about_pack(opened))
    return "; and ".join(shown) or f"your verdicts on the runs of {pack}"


def tag_columns(pack: Pack) -> list[str]:
    return list(dict.fromkeys(tag for item in pack.items for tag in item.tags))


def own_prompts(run: Run) -> dict[str, str]:
    """The prompt and the system message that others can read in this run's settings."""
    settings = public_header(run).settings
    return {name: settings[name] for name in ("prompt", "system") if settings.get(name)}


def licence_objection(pack: Pack) -> str:
    """A sentence on why the pack may not be free to redistribute. Empty for an open licence."""
    if _OPEN_LICENCE.fullmatch(pack.licence.replace("-", " ").strip()):
        return ""
    if not pack.licence:
        return f"{pack.name} states no licence"
    return f"{pack.name} is under “{pack.licence}”, which is not known to be an open licence"


def what_visitors_see(owners: Library, visitors: Library) -> list[str]:
    """The lines that a public app prints as it starts: what is shared, and how much is hidden."""
    shown, hidden_packs, hidden_runs = [], 0, 0
    for name, folder in owners.pack_folders().items():
        own_runs = [path for path in owners.run_files(name) if is_owners_run(path)]
        if not visitors.has_pack(name):
            hidden_packs += 1
            hidden_runs += len(own_runs)
            continue
        shared_runs = [path for path in visitors.run_files(name) if is_owners_run(path)]
        hidden_runs += len(own_runs) - len(shared_runs)
        with suppress(EmoevalError):  # what is damaged cannot be shown
            if is_owners_pack(folder):
                shown.append(_about_pack(owners.pack(name)))
        for path in shared_runs:
            with suppress(EmoevalError):
                shown.append(_about_run(name, read_run_header(path)))

    usual = "Visitors see the starter and public packs, with the runs that came with them"
    lines = [f"{usual}, and:", *(f"  {each}" for each in shown)] if shown else [f"{usual}."]
    counts = {"pack": hidden_packs, "run": hidden_runs}
    if hidden := " and ".join(counted(n, noun) for noun, n in counts.items() if n):
        how = "Use --share, or the switches in Your work."
        lines.append(f"Hidden from them: {hidden} of yours. {how}")
    return lines


def _about_pack(pack: Pack) -> str:
    about = f"your pack {pack.name}, with {counted(len(pack.items), 'item')}"
    if tags := tag_columns(pack):
        about += f" and the tag columns {', '.join(tags)}"
    return about


def _about_run(pack: str, run: Run) -> str:
    about = f"your run {pack}/{run.id}, with its verdicts"
    if own_prompts(run):
        about += " and your own prompt"
    return about
