"""Which of a pack's items a run asks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

import numpy as np

from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack


class Wanted(NamedTuple):
    limit: int | None = None  # the first so many
    subset: int | None = None  # so many, in proportion to the references
    among: Set[str] | None = None  # the ids that a filter leaves

    def of(self, pack: Pack, can_be_asked: Callable[[Item], bool]) -> list[Item]:
        if self.limit and self.subset:
            raise EmoevalError("Ask for the first items or for a subset, not for both.")
        if any(count is not None and count < 1 for count in (self.limit, self.subset)):
            raise EmoevalError("A limit or a subset needs one item or more.")
        items = [item for item in pack.items if self.among is None or item.id in self.among]
        if not items:
            raise EmoevalError(f"No item of {pack.name} matches the filter.")
        askable = filter(can_be_asked, in_proportion(items) if self.subset else items)
        return list(islice(askable, self.subset or self.limit))


EVERY_ITEM = Wanted()


def in_proportion(items: Iterable[Item]) -> Iterator[Item]:
    """Shuffled, always alike, so that any first stretch has the references' proportions.

    A larger subset therefore holds every smaller one, and all runs share them.
    """
    strata = defaultdict(list)
    for item in sorted(items, key=lambda item: sha256(f"subset {item.id}".encode()).digest()):
        strata[item.stratum].append(item)
    members = list(strata.values())
    sizes = np.array([len(each) for each in members])
    taken = np.zeros_like(sizes)
    for count in range(1, sizes.sum() + 1):
        furthest_behind = int((count * sizes - taken * sizes.sum()).argmax())
        yield members[furthest_behind][taken[furthest_behind]]
        taken[furthest_behind] += 1
