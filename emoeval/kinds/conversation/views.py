"""What the app draws for talks: the person's mood turn by turn, and how a run's talks end."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from emoeval.analysis.cards import Card
from emoeval.analysis.results import Row
from emoeval.exports.drawing import MUTED, Sheet, styled
from emoeval.exports.examples import LONGEST_REASONS, LONGEST_TEXT, draw_answer
from emoeval.formatting import shortened
from emoeval.kinds import Item, Pack
from emoeval.kinds.conversation import analysis
from emoeval.kinds.conversation.item import FIRST_MOOD, mood_after
from emoeval.records import Exchange
from emoeval.store.notes import Note
from emoeval.web.charts.chart_types import count_bars
from emoeval.web.pages.figures.one_run import item_counts
from emoeval.web.pages.page import Figure
from emoeval.web.pages.selection import Selection


class MoodStep(NamedTuple):
    card: Card
    turn: int  # from 1
    exchange: Exchange
    change: float  # in the person's mood, since the turn before


class Moods(NamedTuple):
    talks: list[list[MoodStep]]
    turns: int  # of the longest talk
    worst: MoodStep | None  # the steepest drop, which is shown first
    first: float = FIRST_MOOD


def spread(pack: Pack, item: Item, cards: Sequence[Card], crowd: Sequence[Row]) -> Moods:
    talks = [
        [
            MoodStep(card, place + 1, each, each.mood - mood_after(card.answer.talk[:place]))
            for place, each in enumerate(card.answer.talk)
        ]
        for card in cards
        if card.samples and card.answer.talk
    ]
    steps = [step for talk in talks for step in talk]
    worst = min(steps, key=lambda step: step.change, default=None)
    return Moods(talks, max(map(len, talks), default=1), worst)


def _endings(selection: Selection, run: str) -> Iterator[Figure]:
    endings = analysis.endings(selection.results, run)
    if not endings.empty:
        link = partial(selection.worst_link, run, "ending")
        table, _, remark = item_counts(endings, "talks", ["ending"], link)
        table["name"] = table.pop("ending")
        yield Figure("How its talks end", remark.strip(), chart=count_bars(table, "People"))


def draw_example(panel: Sheet, name: str, card: Card, tags: Sequence[Note]) -> None:
    """Draw a talk in a figure of examples: its tagged turns, or else its first turn."""
    if not card.samples or card.score.problem:
        draw_answer(panel, name, card, tags)
        return
    talk = card.answer.talk
    moods = ", ".join(f"{each.mood:g}" for each in talk)
    panel.text((f"{name}: ", styled(bold=True)), (f"mood by turn {moods}", styled(MUTED)), above=3)
    quotes = {tag.turn: tag.quote for tag in tags if 0 < tag.turn <= len(talk)} or {1: ""}
    for turn, quote in sorted(quotes.items()):
        passage = shortened(quote or talk[turn - 1].reply, LONGEST_REASONS)
        panel.text((f"Turn {turn}: ", styled(MUTED)), (f"“{passage}”", styled()), above=1)
    for quote in dict.fromkeys(tag.quote for tag in tags if tag.quote and not tag.turn):
        panel.text((f"“…{shortened(quote, LONGEST_TEXT)}”", styled()), above=1)


FIGURES = (_endings,)
