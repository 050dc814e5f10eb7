"""What the app draws for items with several labels: who gave each, and what a run misses."""

from collections.abc import Sequence
from functools import partial

from emoeval.analysis.cards import Card
from emoeval.analysis.results import Row
from emoeval.kinds import Pack
from emoeval.kinds.labels.item import NAME, LabelsItem
from emoeval.web.pages.figures.one_run import class_table
from emoeval.web.pages.spreads import OptionLine, option_lines

MOST_LINES = 10


def spread(
    pack: Pack, item: LabelsItem, cards: Sequence[Card], crowd: Sequence[Row]
) -> list[OptionLine]:
    """A line for each label. A long list keeps only the labels that are right or were given."""
    lines = option_lines(NAME, item.labels, item.present, (), cards, crowd)
    if len(lines) <= MOST_LINES:
        return lines
    return [line for line in lines if line.right or line.cards or line.crowd]


FIGURES = (partial(class_table, filter_name="label"),)
