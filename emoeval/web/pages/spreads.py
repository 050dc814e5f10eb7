"""An item's spread: where each run's answer falls on a scale, or among the options.

The `cards` are the answers of the runs that the page shows, and each is drawn as its run's badge.
The `crowd` are the answers of all the other runs, which are only counted.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from emoeval.analysis.cards import Card
from emoeval.analysis.results import Row
from emoeval.kinds import Item, Pack
from emoeval.scoring.distance import as_counted


class Mark(NamedTuple):
    card: Card
    rating: float
    level: int  # marks on one spot are stacked, and this is how many lie under this mark


class Scale(NamedTuple):
    label: str
    marks: list[Mark]
    crowd: Counter[float]  # by point of the scale, how many of the other runs are nearest to it
    votes: Counter[float]  # by rating, how many people gave it


def scales(pack: Pack, item: Item, cards: Sequence[Card], crowd: Sequence[Row]) -> list[Scale]:
    """A scale for each of the item's ratings."""
    spot = pack.nearest_point
    shown = [(c, as_counted(pack.metric, c.score.parsed)) for c in cards if c.score.parsed]
    others = [as_counted(pack.metric, row.parsed) for row in crowd if row.parsed]
    found = []
    for name in item.names:
        marks, piles = [], Counter[float]()
        for card, ratings in shown:
            marks.append(Mark(card, ratings[name], piles[spot(ratings[name])]))
            piles[spot(ratings[name])] += 1
        spots = Counter(spot(other[name]) for other in others)
        found.append(Scale(name, marks, spots, Counter(sorted(item.votes.get(name, ())))))
    return found


class OptionLine(NamedTuple):
    label: str
    right: bool
    votes: int  # how many people picked this option
    cards: list[Card]  # the shown answers that picked it
    crowd: int  # how many of the other runs picked it


def option_lines(
    name: str,
    labels: Sequence[str],
    right: Sequence[str],
    votes: Sequence[str],
    cards: Sequence[Card],
    crowd: Sequence[Row],
) -> list[OptionLine]:
    """A line for each label. `name` is the question, whose picks a parsed reply holds."""

    def gives(reading: Mapping[str, Any] | None, label: str) -> bool:
        given = reading[name] if reading else ()
        return label == given if isinstance(given, str) else label in given

    return [
        OptionLine(
            label,
            label in right,
            votes.count(label),
            [card for card in cards if gives(card.score.parsed, label)],
            sum(gives(row.parsed, label) for row in crowd),
        )
        for label in labels
    ]
