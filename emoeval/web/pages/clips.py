"""The addresses of an item's clip and of its previews, such as a poster or a waveform."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from emoeval.analysis.cards import Card
from emoeval.kinds import Item, Pack
from emoeval.media.previews import BESIDE
from emoeval.web.pages.render import ROOT

MOST_FRAMES_MARKED = 64


def preview_url(pack: Pack, item: Item, name: str) -> str:
    if not item.media:
        return ""
    return f"{ROOT}/preview/{name}/{quote(pack.name)}/{quote(item.media.file)}"


def media_parts(pack: Pack, item: Item) -> dict[str, Any]:
    """The values that the macro `scene` needs to show the item's clip."""
    if not item.media:
        return {"media_url": None, "previews": {}}
    return {
        "media_url": f"{ROOT}/media/{quote(pack.name)}/{quote(item.media.file)}",
        "previews": {name: preview_url(pack, item, name) for name in BESIDE[item.media.kind]},
    }


def frames_sent(cards: Sequence[Card]) -> dict[float, list[Card]]:
    """For each moment of the clip, from 0 to 1, the cards whose models were sent that frame."""
    sent: dict[float, list[Card]] = {}
    for card in cards:
        count = card.run.settings.get("frames")
        saw_face = card.samples and "face" in (card.answer.channels or card.run.channels)
        if saw_face and isinstance(count, int) and 0 < count <= MOST_FRAMES_MARKED:
            for place in range(count):
                sent.setdefault(round((place + 0.5) / count, 4), []).append(card)
    return sent
