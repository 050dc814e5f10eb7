"""Which of a pack's items a run asks: the first few, a stratified sample, or the filtered ones.

A stratum is a group of items with the same reference, such as all the sad clips.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack

RARE_SHARE = 0.05  # a stratum with a smaller share of the items is rare


class Wanted(NamedTuple):
    """The items that the user wants asked. The default is every item."""

    limit: int | None = None  # how many to take from the start of the pack
    subset: int | None = None  # how many to take in proportion to the references
    among: Set[str] | None = None  # the ids that a filter leaves

    def of(self, pack: Pack, can_be_asked: Callable[[Item], bool]) -> list[Item]:
        """The wanted items of the pack. An item that cannot be asked does not count."""
        if self.limit and self.subset:
            raise EmoevalError("Ask for the first items or for a subset, not for both.")
        items = [item for item in pack.items if self.among is None or item.id in self.among]
        if not items:
            raise EmoevalError(f"No item of {pack.name} matches the filter.")
        askable = filter(can_be_asked, in_proportion(pack, items) if self.subset else items)
        return list(islice(askable, self.subset or self.limit))


EVERY_ITEM = Wanted()


def in_proportion(pack: Pack, items: Iterable[Item]) -> list[Item]:
    """The items in a fixed, shuffled order, whose first N always have the references' proportions.

    A larger subset therefore holds every smaller subset, and all models get the same items.
    """
    strata = defaultdict(list)
    for item in sorted(items, key=lambda item: _hash_fraction(item.id)):
        strata[item.stratum(pack)].append(item)
    return _interleaved(list(strata.values()))


def _hash_fraction(name: str) -> float:
    """A number from 0 to 1 that looks random, and is always the same for a name."""
    return int.from_bytes(sha256(f"subset {name}".encode()).digest()) / 2**256


def _interleaved(strata: list[list[Item]]) -> list[Item]:
    """Merge the strata, always taking from the stratum that is furthest behind its share."""
    total = sum(map(len, strata))
    common = [each for each in strata if len(each) >= RARE_SHARE * total]
    if not common:  # every stratum is rare, so each is spread evenly from a random start
        places = {
            item.id: (rank + _hash_fraction(f"stratum {each[0].id}")) / len(each)
            for each in strata
            for rank, item in enumerate(each)
        }
        return sorted((item for each in strata for item in each), key=lambda x: places[x.id])
    # A rare stratum would never be furthest behind in a small subset, so rare strata are pooled.
    if rare := [each for each in strata if len(each) < RARE_SHARE * total]:
        common.append(_interleaved(rare))
    taken, ordered = [0] * len(common), []
    for count in range(1, total + 1):
        behind = [count * len(each) - total * taken[place] for place, each in enumerate(common)]
        place = behind.index(max(behind))
        ordered.append(common[place][taken[place]])
        taken[place] += 1
    return ordered
