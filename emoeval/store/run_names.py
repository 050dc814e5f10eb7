"""Tell a model's first import from its later imports, so that a typed name means one run.

A model's first import has the model's name as its id. Once that model has been imported again,
as `gpt-4-2`, the name `gpt-4` could mean either run, and the first is named as `gpt-4@1`.
"""

import re
from collections.abc import Collection

from emoeval.errors import EmoevalError
from emoeval.records import Run
from emoeval.store.run_files import readable_header
from emoeval.store.workspace import Workspace

FIRST = "@1"


def refuse_ambiguous(workspace: Workspace, pack: str, names: Collection[str]) -> None:
    """Raise if a typed name could mean two runs, unless the other run is named beside it."""
    if not names:
        return
    runs = [run for run in map(readable_header, workspace.runs_by_id(pack).values()) if run]
    for first in runs:
        if first.id != first.model or first.id not in names:
            continue
        repeats = sorted(run.id for run in runs if _is_repeat_of(first, run))
        if not set(repeats) <= set(names):
            raise EmoevalError(
                f"{first.id} has {len(repeats) + 1} runs on {pack}. "
                f"Name one of them: {', '.join([first.id + FIRST, *repeats])}."
            )


def without_first(name: str, ids: Collection[str]) -> str:
    """`gpt-4@1` becomes `gpt-4`, if that is one of the ids. Any other name stays as it is."""
    plain_name = name.removesuffix(FIRST)
    return plain_name if plain_name in ids else name


def import_number(run: Run) -> int:
    """1 for a model's first import, 2 for its second, and so on.

    Stored runs have no field for the number. It ends both the id and the variant, as in `gpt-4-2`
    and "run 2". The id alone would not do, since a model's own name may end in a number.
    """
    number = run.id.rpartition("-")[2]
    is_numbered = run.origin == "imported" and number.isdecimal()
    return int(number) if is_numbered and run.variant.endswith(f"run {number}") else 1


def _is_repeat_of(first: Run, run: Run) -> bool:
    """Whether the run is a later import of the same model, or has the same label."""
    is_later_import = re.fullmatch(rf"{re.escape(first.id)}-\d+", run.id) is not None
    is_alike = is_later_import or run.label == first.label
    return run.id != first.id and run.model == first.model and is_alike
