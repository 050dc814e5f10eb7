"""The changes that a probe makes to an item, such as muffling its sound or dropping its context.

Random choices are seeded, so every model gets the same changed item.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, cast

from emoeval.asking.channels import CHANNELS, channels_held, channels_of
from emoeval.errors import EmoevalError, unknown
from emoeval.kinds import Item, Pack
from emoeval.media.given_clips import Alteration, GivenClip
from emoeval.records import Channel

AGAIN, OTHER_VOICE, SHUFFLED = "again", "other-voice", "shuffled"
_SPEAKER_TAGS = ("actor", "speaker", "character")


class ItemChange(NamedTuple):
    title: str
    condition: str  # begins a sentence, as in "With the sound muffled, its score falls"
    fits: Callable[[Pack, Item], bool] = lambda pack, item: True  # whether the item allows it
    needs: Channel | None = None  # the change means nothing to a model without this channel
    keeps: tuple[Channel, ...] = CHANNELS  # the channels that the model is still given
    reword: Callable[[Item], Item] = lambda item: item
    alteration: Alteration | None = None  # what is done to the sound

    @property
    def withholds(self) -> bool:
        """Whether the change takes a channel away."""
        return self.keeps != CHANNELS

    def kept_of(self, channels: Sequence[Channel]) -> tuple[Channel, ...]:
        return tuple(channel for channel in channels if channel in self.keeps)

    def applies(self, pack: Pack, item: Item, channels: Sequence[Channel] = CHANNELS) -> bool:
        """Whether the change means something for this item, to a model that has these channels."""
        given = tuple(channel for channel in channels_of([item]) if channel in channels)
        if not given or (self.needs and self.needs not in given):
            return False
        if self.withholds and self.kept_of(given) == given:
            return False
        # Open replies and talks have no parsed answer to compare, so no change applies to them.
        return pack.kind.reads_replies and self.fits(pack, item)


def _has_another_voice(pack: Pack, item: Item) -> bool:
    return item.id in other_voices(pack)


def _has_context(pack: Pack, item: Item) -> bool:
    return len(item.turns) > 1 or bool(item.turns and item.text)


def _last_line(item: Item) -> Item:
    # The publisher's prompt is dropped too, because it may quote the earlier lines.
    return item.model_copy(update={"text": "", "turns": item.turns[-1:], "prompt": ""})


def _is_more_than_a_question(pack: Pack, item: Item) -> bool:
    return bool(item.scene or item.media)


def _has_options_to_move(pack: Pack, item: Item) -> bool:
    """An item with its publisher's prompt is left out: shuffling would reword that prompt too."""
    return bool(item.options) and not item.prompt


def _only(channel: Channel) -> ItemChange:
    title, condition = f"{channel.title()} only", f"With only the {channel}"
    return ItemChange(title, condition, needs=channel, keeps=(channel,))


UNCHANGED = ItemChange("Unchanged", "Unchanged")
CHANGES = {
    AGAIN: ItemChange("Asked again", "Asked again"),
    "face-only": _only("face"),
    "voice-only": _only("voice"),
    "words-only": _only("words"),
    "silence": ItemChange(
        "Silence", "With silence for the sound", needs="voice", alteration="silenced"
    ),
    "muffled": ItemChange("Muffled", "With the sound muffled", needs="voice", alteration="muffled"),
    OTHER_VOICE: ItemChange(
        "Other voice", "With another clip’s voice", _has_another_voice, "voice", alteration="dubbed"
    ),
    "last-line": ItemChange(
        "Last line", "With only the last line", _has_context, "words", reword=_last_line
    ),
    "question-only": ItemChange(
        "Question only", "With only the question", _is_more_than_a_question, keeps=()
    ),
    SHUFFLED: ItemChange("Shuffled", "With the options in another order", _has_options_to_move),
    # emoeval never makes this change. It only describes runs that a benchmark has published.
    "masked": ItemChange("Sound masked", "With the sound masked", lambda pack, item: False),
}


def change_named(name: str) -> ItemChange:
    """An empty name stands for no change."""
    if name and name not in CHANGES:
        raise unknown("change", name, CHANGES)
    return CHANGES.get(name, UNCHANGED)


def changes_for(
    pack: Pack, items: Sequence[Item], channels: Sequence[Channel] = CHANNELS
) -> list[str]:
    """The changes that mean something for any of these items, to a model with these channels."""
    return [
        name
        for name, change in CHANGES.items()
        if any(change.applies(pack, item, channels) for item in items)
    ]


def given_clip(
    pack: Pack, item: Item, media: Mapping[str, Path], change: str, channels: Sequence[Channel] = ()
) -> GivenClip | None:
    """The item's clip under a change, or None if a model then gets no clip.

    Empty `channels` mean all. `pack` and `media` must be unfiltered: a dub uses another item.
    """
    item_change = change_named(change)
    if not item.media:
        return None
    path = media[item.media.file]
    held = channels_held(item, path, item_change.kept_of(channels or CHANNELS))
    if set(held) <= {"words"}:
        return None
    if "voice" not in held or not item_change.alteration:
        return GivenClip(path, "face" in held, "voice" in held)
    other = None
    if item_change.alteration == "dubbed":
        if not (voice_item := other_voices(pack).get(item.id)) or not voice_item.media:
            raise EmoevalError("No other clip has a voice that fits this item.")
        other = media[voice_item.media.file]
    return GivenClip(path, "face" in held, True, item_change.alteration, other)


def other_voices(pack: Pack) -> dict[str, Item]:
    """For each video, by its item's id, the item whose sound replaces the video's own."""
    # The result is cached on the pack with its items, since a filtered copy inherits the cache.
    items, voices = vars(pack).get("_other_voices", (None, {}))
    if items is not pack.items:
        voices = _draw_other_voices(pack)
        vars(pack)["_other_voices"] = pack.items, voices
    return cast(dict[str, Item], voices)


def _draw_other_voices(pack: Pack) -> dict[str, Item]:
    """Draw for each video a similar clip that has another reference.

    Every other reference is equally likely, so the new voice tells nothing of the old one.
    """
    # The items that have a voice, by what they have in common and then by their reference.
    groups: dict[Hashable, dict[frozenset[str], list[Item]]] = defaultdict(dict)
    voiced = [item for item in pack.items if item.right_labels and "voice" in channels_of([item])]
    for item in sorted(voiced, key=lambda item: item.id):
        for key in _match_keys(item):
            groups[key].setdefault(frozenset(item.right_labels), []).append(item)
    voices = {}
    for item in voiced:
        if "face" not in channels_of([item]):
            continue
        for key in _match_keys(item):
            by_reference = groups[key].items()
            others = [alike for right, alike in by_reference if right.isdisjoint(item.right_labels)]
            if others:
                random = Random(f"other voice {item.id}")
                voices[item.id] = random.choice(random.choice(others))
                break
    return voices


def _match_keys(item: Item) -> list[Hashable]:
    """What another clip should share with this item's, from the closest match to the loosest."""
    asked = *item.names, *map(frozenset, item.option_labels)
    speaker = next((item.tags[tag] for tag in _SPEAKER_TAGS if tag in item.tags), item.subject)
    sentence = item.turns[-1].text if item.turns else item.tags.get("sentence", "")
    return [(asked, speaker, sentence), (asked, speaker), (asked,)]
