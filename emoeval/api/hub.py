"""Plan what to send to the Hugging Face Hub, as a Space or as a dataset."""

from collections.abc import Sequence
from typing import Literal

from emoeval.analysis.audience import VISITORS
from emoeval.analysis.library import Library
from emoeval.analysis.sharing import typed_name
from emoeval.errors import EmoevalError
from emoeval.hub.dataset import dataset_upload
from emoeval.hub.repos import Repo
from emoeval.hub.space import space_upload
from emoeval.hub.upload import Upload
from emoeval.imports.own_packs import is_reserved
from emoeval.store.workspace import Workspace


def plan_upload(
    kind: Literal["space", "dataset"],
    name: str,
    packs: Sequence[str],
    runs: Sequence[str],
    private: bool,
) -> Upload:
    """Nothing is sent until `send` is called on the result. Each run is named as PACK/RUN."""
    repo, library = Repo(name, kind), Library(Workspace())
    if kind == "dataset" and not packs and not runs:
        raise EmoevalError("Name what to send, with --pack PACK or --run PACK/RUN.")
    if kind == "dataset" and (reserved := list(filter(is_reserved, packs))):
        raise EmoevalError(
            f"Everyone has {reserved[0]} or can get it. Send your runs on it with --run PACK/RUN."
        )
    shared = [library.pack(pack).name for pack in packs]
    shared += [typed_name(library, run if "/" in run else f"{run}/") for run in runs]
    plan = dataset_upload if kind == "dataset" else space_upload
    return plan(library.workspace, repo, VISITORS.sharing(*shared), private)
