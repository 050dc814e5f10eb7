"""Write and parse the `custom_id` of an OpenAI Batch request.

A Batch's output has no prompts, so the id must say what was asked. Its fields are separated by
colons, in the order of `_FIELDS`:

    emoeval3:java-sed:0e446e:face+voice:face:9c1f03ab:2.0.1+1.0:512:0:0118cc7a

A probe alters each item, and its id names the alteration after the settings: `0e446e+silence`.
"""

import re

from pydantic import NonNegativeInt

from emoeval.errors import NewerFormat
from emoeval.records import Channel, Name, Order, Record

FORMAT = 3
_FORMER_CAP = 2048  # the usual cap on tokens in formats 1 and 2, whose ids do not state it
# The item comes last, because only its id may hold a colon.
_FIELDS = {
    1: ("pack", "settings", "channels", "order", "sample", "item"),
    2: ("pack", "settings", "channels", "given", "digest", "order", "sample", "item"),
    3: ("pack", "settings", "channels", "given", "digest", "order", "cap", "sample", "item"),
}
_PREFIX = re.compile(r"emoeval([0-9]{1,9}):")


class BatchId(Record):
    pack: Name
    item: Name
    sample: NonNegativeInt = 0
    order: Order = ()  # in which the options were shown
    channels: tuple[Channel, ...] = ()  # the channels that the run uses
    given: tuple[Channel, ...] = ()  # the channels sent, if the item lacks some of the run's
    digest: str = ""  # a hash of the item's wording when the request was written
    settings: str = ""  # a hash of the settings, which keeps two experiments apart
    change: str = ""  # how a probe altered the item, such as "silence"
    cap: NonNegativeInt | None = None  # the request's cap on tokens, if it had a cap


def encode(asked: BatchId) -> str:
    written = asked.model_dump() | {
        "channels": "+".join(asked.channels),
        "given": "+".join(asked.given),
        "order": "+".join(".".join(map(str, indexes)) for indexes in asked.order),
        "cap": asked.cap or "",
        "settings": f"{asked.settings}+{asked.change}" if asked.change else asked.settings,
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
        settings, _, change = written["settings"].partition("+")
        parsed = {
            "channels": _split_at_plus(written["channels"]),
            "given": _split_at_plus(written.get("given", "")),
            "order": [indexes.split(".") for indexes in _split_at_plus(written["order"])],
            "cap": written.get("cap") or None,
            "settings": settings,
            "change": change,
        }
        return BatchId.model_validate(written | parsed)
    except (KeyError, ValueError):
        return None


def cut_at(custom_id: str, output_tokens: int | None) -> int | None:
    """For a reply that ran out of tokens: the cap that emoeval put on its request, if any."""
    if not (asked := decode(custom_id)):
        return None
    if custom_id.startswith(("emoeval1:", "emoeval2:")):
        return output_tokens or _FORMER_CAP
    return asked.cap


def _split_at_plus(written: str) -> list[str]:
    return [member for member in written.split("+") if member]
