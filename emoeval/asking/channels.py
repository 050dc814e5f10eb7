"""The channels of an item, which a model may be given or denied: its face, voice and words."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import get_args

from emoeval.errors import EmoevalError
from emoeval.kinds import Item
from emoeval.media.contents import contents
from emoeval.records import Channel

CHANNELS: tuple[Channel, ...] = get_args(Channel)
_CHANNELS_OF_MEDIA = {"video": ("face", "voice"), "audio": ("voice",), "image": ("face",)}


def in_usual_order(channels: Container[str]) -> tuple[Channel, ...]:
    return tuple(channel for channel in CHANNELS if channel in channels)


def channels_of(items: Iterable[Item]) -> tuple[Channel, ...]:
    """Every channel that any of the items has, going by the kind of its media."""
    found: set[str] = set()
    for item in items:
        found.update(_CHANNELS_OF_MEDIA[item.media.kind] if item.media else ())
        if item.text or item.turns or not item.media:
            found.add("words")
    return in_usual_order(found)


def channels_held(item: Item, clip: Path | None, wanted: Sequence[Channel]) -> tuple[Channel, ...]:
    """The wanted channels that the item really has: a video may be silent, or be sound alone."""
    named = [channel for channel in channels_of([item]) if channel in wanted]
    if set(named) <= {"words"}:
        return tuple(named)
    if not clip:
        raise EmoevalError("This item's clip is missing.")
    found = contents(clip)
    held = {"face": found.kind != "audio", "voice": found.has_sound, "words": True}
    return tuple(channel for channel in named if held[channel])


def missing_channels(
    whose: str, missing: Sequence[Channel], offered: Sequence[Channel]
) -> EmoevalError:
    """The error for wanted channels that a pack or an item, named by `whose`, does not have."""
    only = f", only {' and '.join(offered)}" if offered else ""
    return EmoevalError(f"{whose} has no {' or '.join(missing)} to give{only}.")
