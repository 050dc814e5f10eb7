"""Who picked each option of an item, and what a run mistakes for what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from emoeval.analysis.results import Row
from emoeval.charts.planes import Axis, grid
from emoeval.formatting import counted
from emoeval.kinds import Pack
from emoeval.kinds.choice import analysis
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.pages.cards import Card
from emoeval.pages.figures.figure import Figure, Finding
from emoeval.pages.figures.item_counts import item_counts
from emoeval.pages.selection import Selection

COLUMNS = {"f1": "F1"}


class OptionLine(NamedTuple):
    label: str
    right: bool
    votes: int
    cards: list[Card]
    crowd: int


def spread(
    pack: Pack, item: ChoiceItem, cards: Sequence[Card], crowd: Sequence[Row]
) -> list[list[OptionLine]]:
    return [
        [
            OptionLine(
                label,
                label in part.reference,
                part.votes.count(label),
                [card for card in cards if (card.score.parsed or {}).get(part.name) == label],
                sum(row.parsed[part.name] == label for row in crowd if row.parsed),
            )
            for label in part.labels
        ]
        for part in item.parts
    ]


def _confusions(selection: Selection, run: str) -> Iterator[Figure]:
    parts = analysis.picks(selection.results, run).groupby("part", sort=False)
    for part, picks in parts:
        table, weight, remark = item_counts(picks, "replies", "reference", "picked")
        cells = zip(table["reference"], table["picked"], strict=True)
        table = table.assign(
            text=table["count"],
            outlined=table["reference"] == table["picked"],
            link=[selection.worst_where(run, "picked", run, part, *cell) for cell in cells],
        )
        said = {*table["reference"], *table["picked"]}
        options = sorted(said - {analysis.NO_ANSWER})
        across = Axis("picked", "It picked", [*options, *said & {analysis.NO_ANSWER}])
        findings = [
            Finding(
                f"Most often it mistakes “{row['reference']}” for “{row['picked']}”, "
                f"on {counted(row['count'], 'item')}.",
                row["link"],
            )
            for row in table[~table["outlined"]].nlargest(1, weight).to_dict("records")
        ]
        yield Figure(
            "Confusion matrix" + (f": {part}" if len(parts) > 1 else ""),
            f"Outlined cells are right.{remark}",
            findings,
            grid(table, across, Axis("reference", "Reference", options), weight),
        )


FIGURES = (_confusions,)
