"""What the app draws for open items: a judge's marks, on scales like those of ratings."""

from collections.abc import Sequence

from emoeval.analysis.cards import Card
from emoeval.analysis.results import Row
from emoeval.kinds import Item, Pack
from emoeval.web.pages.spreads import Scale, scales


def spread(
    pack: Pack, item: Item, cards: Sequence[Card], crowd: Sequence[Row]
) -> Sequence[Scale] | Sequence[Card]:
    """What `plot` in view.html draws: the judge's marks, or with no scores, the answers' tags."""
    return scales(pack, item, cards, crowd) if pack.has_scores else cards
