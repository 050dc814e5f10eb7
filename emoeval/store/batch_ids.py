"""A Batch request's `custom_id`. The output has no prompts, so the id must say what was asked.

emoeval2:java-sed:0e446e:face+voice:face:9c1f03ab:2.0.1+1.0:0:0118cc7a
format   pack     settings channels given digest order     sample, item
"""

import re

from pydantic import NonNegativeInt

from emoeval.errors import NewerFormat
from emoeval.records import Channel, Name, Order, Record

FORMAT = 2
# The item comes last, because only its id may hold a colon.
_FIELDS = {
    1: ("pack", "settings", "channels", "order", "sample", "item"),
    2: ("pack", "settings", "channels", "given", "digest", "order", "sample", "item"),
}
_PREFIX = re.compile(r"emoeval([0-9]{1,9}):")


class BatchId(Record):
    pack: Name
    item: Name
    sample: NonNegativeInt = 0
    order: Order = ()
    channels: tuple[Channel, ...] = ()  # the run's
    given: tuple[Channel, ...] = ()  # the item's, where it has only some of the run's
    digest: str = ""  # the item's, when the request was written
    settings: str = ""  # their hash, which keeps two experiments apart


def encode(asked: BatchId) -> str:
    written = asked.model_dump() | {
        "channels": "+".join(asked.channels),
        "given": "+".join(asked.given),
        "order": "+".join(".".join(map(str, indexes)) for indexes in asked.order),
    }
    return ":".join((f"emoeval{FORMAT}", *(str(written[name]) for name in _FIELDS[FORMAT])))


def decode(custom_id: str) -> BatchId | None:
    """None for an id that emoeval did not write."""
    if not (prefix := _PREFIX.match(custom_id)):
        return None
    if int(prefix[1]) > FORMAT:
        raise NewerFormat(int(prefix[1]), FORMAT)
    try:
        names = _FIELDS[int(prefix[1])]
        written = dict(zip(names, custom_id.split(":", len(names))[1:], strict=True))
        lists = {name: _members(written.get(name, "")) for name in ("channels", "given")}
        order = [indexes.split(".") for indexes in _members(written["order"])]
        return BatchId.model_validate({**written, **lists, "order": order})
    except (KeyError, ValueError):
        return None


def _members(written: str) -> list[str]:
    return list(filter(None, written.split("+")))
