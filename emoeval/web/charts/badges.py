"""A run's badge is a colour and a shape, so that colour is never the only signal.

A badge is a number. Badges 0 to 7 pair each of the eight colours with its own shape, and higher
numbers pair the same colours and shapes in other ways.
"""

from collections.abc import Sequence
from zlib import crc32

SHAPES = (
    *("circle", "square", "diamond", "triangle-up"),
    *("cross", "triangle-down", "triangle-right", "triangle-left"),
)
X_SHAPE = "M-1,-.7L-.7,-1L0,-.3L.7,-1L1,-.7L.3,0L1,.7L.7,1L0,.3L-.7,1L-1,.7L-.3,0Z"  # an SVG path


def badges(models: Sequence[str]) -> list[int]:
    """A badge for each model, chosen by a hash of its name so that it is the same on every page.

    If another model has that badge already, the model gets the next free one.
    """
    count = len(SHAPES)
    taken: dict[int, int] = {}
    for place in sorted(range(len(models)), key=models.__getitem__):
        first = crc32(models[place].encode()) % count
        choices = (count * lap + (first + n) % count for lap in range(count) for n in range(count))
        taken[place] = next((badge for badge in choices if badge not in taken.values()), first)
    return [taken[place] for place in range(len(models))]


def badge_colour(badge: int) -> str:
    return f"run-{badge % len(SHAPES)}"


def badge_shape(badge: int) -> str:
    lap, colour = divmod(badge, len(SHAPES))
    return SHAPES[(colour + lap) % len(SHAPES)]
