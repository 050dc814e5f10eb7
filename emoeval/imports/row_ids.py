"""The ids of a table that has none. A row keeps its id by its content, wherever it moves."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count, product

from emoeval.kinds import Item, Pack
from emoeval.store.subjects import scene_digest

_ROW = re.compile(r"row-\d+")

# A likeness is what an old and a new row must share to be one item. The surest come first.
_LIKENESSES: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: item.model_dump_json(exclude={"id"}),
    lambda item: (item.digest, item.source_id, repr(item.reference), item.expected),
)
# Two people may say the same words. Where several rows share one of these likenesses, a row
# keeps its id only if both of its neighbours are unchanged.
_LOOSE_LIKENESSES: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: (scene_digest(item), item.source_id, repr(item.tags)),
    lambda item: item.digest,
    scene_digest,
    lambda item: item.media.file if item.media else item.scene or item.question,
)
# The neighbours that must match too, in the order tried: both, above, below, and neither.
_NEIGHBOURS = ((-1, 1), (-1,), (1,), ())


def row_id(number: int) -> str:
    return f"row-{number}"  # a bare number would be taken for a frame's index


def is_row_id(item_id: str) -> bool:
    return bool(_ROW.fullmatch(item_id))


def with_kept_ids(items: Sequence[Item], editions: Iterator[Pack]) -> list[Item]:
    """The items, each with the id that it had in an earlier edition (version) of the pack.

    The editions come newest first. A new row gets an id that no edition has used.
    """
    kept: dict[int, str] = {}  # the id for each place in `items`
    used: set[str] = set()
    for edition in editions:
        # An id that a newer edition has belongs to that edition's item.
        _hand_down_ids(items, edition.items, set(edition.by_id) - used, kept)
        used |= set(edition.by_id)
        if len(kept) == len(items):
            break
    if not kept:  # no row is an old row, so this is a new benchmark and keeps its numbering
        return list(items)
    numbers = count(len(items) + 1)
    for place, item in enumerate(items):
        if place not in kept:
            stem = item.media.file[:8] if item.media else "row"
            new_id = item.id
            while new_id in used:
                new_id = f"{stem}-{next(numbers)}"
            kept[place] = new_id
            used.add(new_id)
    return [
        item if item.id == kept[place] else item.model_copy(update={"id": kept[place]})
        for place, item in enumerate(items)
    ]


def _hand_down_ids(
    new: Sequence[Item], old: Sequence[Item], free: set[str], kept: dict[int, str]
) -> None:
    """Give each new row that has no id in `kept` the id of its old row, if that id is `free`."""
    new_scenes, old_scenes = (dict(enumerate(map(scene_digest, items))) for items in (new, old))
    for likeness, distances in product((*_LIKENESSES, *_LOOSE_LIKENESSES), _NEIGHBOURS):
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for place, item in enumerate(old):
            if item.id in free:
                around = (old_scenes.get(place + distance) for distance in distances)
                waiting[likeness(item), *around].append(item.id)
        if not waiting:
            return
        uses = Counter[Hashable]()
        if likeness in _LOOSE_LIKENESSES and len(distances) < 2:
            uses = Counter(map(likeness, new)) | Counter(map(likeness, old))
        for place, item in enumerate(new):
            if place not in kept and uses[likeness(item)] < 2:
                around = (new_scenes.get(place + distance) for distance in distances)
                if alike := waiting.get((likeness(item), *around)):
                    kept[place] = alike.popleft()
                    free.remove(kept[place])
