"""Send packs and runs to the Hugging Face Hub, and take them from it.

A `plan_` function sends nothing: it returns an `Upload`, to be checked and then sent.
"""

from collections.abc import Sequence

from emoeval.analysis.audience import VISITORS, Audience
from emoeval.analysis.library import Library
from emoeval.analysis.sharing import typed_name
from emoeval.errors import EmoevalError
from emoeval.hub.dataset import Pull, dataset_upload
from emoeval.hub.repos import Repo
from emoeval.hub.space import space_upload
from emoeval.hub.upload import Upload
from emoeval.imports.own_packs import is_reserved
from emoeval.store.workspace import Workspace


def plan_space(name: str, packs: Sequence[str], runs: Sequence[str], private: bool) -> Upload:
    return space_upload(Workspace(), Repo(name, "space"), _audience_for(packs, runs), private)


def plan_push(name: str, packs: Sequence[str], runs: Sequence[str], private: bool) -> Upload:
    repo = Repo(name, "dataset")
    if not packs and not runs:
        raise EmoevalError("Name what to send, with --pack PACK or --run PACK/RUN.")
    if reserved := [pack for pack in packs if is_reserved(pack)]:
        raise EmoevalError(
            f"Everyone has {reserved[0]} or can get it. Send your runs on it with --run PACK/RUN."
        )
    return dataset_upload(Workspace(), repo, _audience_for(packs, runs), private)


def pull_dataset(name: str, packs: Sequence[str], revision: str | None, replace: bool) -> Pull:
    pulled = Pull(Workspace(), Repo(name, "dataset"), replace)
    pulled.take(packs, revision)
    return pulled


def _audience_for(packs: Sequence[str], runs: Sequence[str]) -> Audience:
    """The audience that sees only these of the owner's packs and runs. A run is PACK/RUN."""
    library = Library(Workspace())
    names = [library.pack(name).name for name in packs]
    names += [typed_name(library, name if "/" in name else f"{name}/") for name in runs]
    return VISITORS.sharing(*names)
