"""The Python functions that score a single reply, with no run and no pandas."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

from emoeval.errors import EmoevalError, cause
from emoeval.kinds import Pack
from emoeval.records import Protocol, Reader
from emoeval.scoring.score import Score
from emoeval.sources.catalogue import pack_folder
from emoeval.store.pack_files import pack_stamp, read_pack
from emoeval.store.workspace import Workspace

# A reply may rate and then revise. This protocol scores a lone reply's revision, if it is readable.
_LAST_PASS = Protocol(pass_rule="best")


def score(
    reply: str,
    reference: Mapping[str, float] | str | Sequence[str],
    *,
    options: Sequence[str] = (),
    reader: Reader = "tolerant",
) -> Score:
    """Score a reply against your own reference.

    Ratings from 0 to 10 are scored by EQ-Bench v2's distance. A choice among `options` scores 100
    or 0. If the reference is a list of options, each of them is right.
    """
    fields: dict[str, object]
    if hasattr(reference, "items"):  # a dict, or a row of a DataFrame
        ratings = [{"label": label, "reference": value} for label, value in reference.items()]
        metric, fields = "eq-bench-v2", {"ratings": ratings}
    elif isinstance(options, str) or len(options) < 2:
        raise EmoevalError(
            "The reference cannot be used: give ratings as a dict, such as {'Joy': 7}, "
            "or the right option together with a list of two or more `options`."
        )
    else:
        offered = [{"label": option} for option in options]
        right = [reference] if isinstance(reference, str) else reference
        metric, fields = "accuracy", {"parts": [{"options": offered, "reference": right}]}
    try:
        pack = Pack(name="own", metric=metric, protocol=_LAST_PASS, items=({"id": "1", **fields},))
    except ValueError as error:
        raise EmoevalError(f"The reference cannot be used: {cause(error)}.") from error
    return pack.score_reply(pack.items[0], reply, reader)


def score_item(reply: str, pack: str, item: str, *, reader: Reader = "tolerant") -> Score:
    """Score a reply to an item of an installed pack."""
    workspace = Workspace()
    opened = _cached_pack(workspace, pack, pack_stamp(workspace.home.joinpath("packs", pack)))
    return opened.score_reply(opened.item(str(item)), reply, reader)


@lru_cache(maxsize=8)
def _cached_pack(workspace: Workspace, name: str, stamp: Hashable) -> Pack:
    """`stamp` is only part of the cache's key, so that an edited pack is read again."""
    return read_pack(pack_folder(workspace, name))
