"""One item's grid of changes, with a column for each change and a row for each model.

A change alters what a model is given, as by taking the sound away, and "" names the unchanged item.
An answer has flipped if it differs from the same model's answer to the unchanged item.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import multimode
from typing import NamedTuple
from urllib.parse import quote, urlencode

from emoeval.analysis.cards import Card, run_card
from emoeval.analysis.results import Results
from emoeval.asking.channels import channels_of
from emoeval.asking.item_changes import (
    CHANGES,
    OTHER_VOICE,
    change_named,
    changes_for,
    other_voices,
)
from emoeval.kinds import Item
from emoeval.records import Survey
from emoeval.scoring.score import MISSING
from emoeval.web.pages.render import ROOT

SHOW_CHANGES = "changes"  # the value of the address's `show` that opens the grid
MOST_ROWS = 12


class GridColumn(NamedTuple):
    change: str
    title: str
    words: str = ""  # the item's words, as a model is given them under this change
    clip_url: str = ""
    clip_kind: str = ""
    other: Item | None = None  # the item whose voice is dubbed in
    can_be_shown: bool = False  # whether emoeval can make this change to the item, and so show it


class GridCell(NamedTuple):
    card: Card
    has_flipped: bool


class VotesCell(NamedTuple):
    most_voted: list[str]
    votes: int  # how many votes each option in `most_voted` got
    voters: int
    has_flipped: bool


def grid_columns(results: Results, item: Item) -> list[GridColumn]:
    """The unchanged item, each change that has answers, and then the others that fit the item.

    A phone shows only the first few columns, so the empty columns come last.
    """
    pack = results.whole_pack
    fitting = ["", *changes_for(pack, [item])]
    runs = (row.run for row in results.rows_on(item.id, with_changed=True))
    answered = {results.changed[run].change for run in runs if run in results.changed}
    answered.update(people_by_change(item))
    return [
        _column(results, item, name) if name in fitting else GridColumn(name, CHANGES[name].title)
        for name in ("", *sorted(CHANGES, key=lambda name: name not in answered))
        if name in fitting or name in answered
    ]


def _column(results: Results, item: Item, name: str) -> GridColumn:
    pack, change = results.whole_pack, change_named(name)
    kept = change.kept_of(channels_of([item]))
    url = kind = ""
    if item.media and set(kept) - {"words"}:
        url = f"{ROOT}/changed/{quote(pack.name)}?{urlencode({'item': item.id, 'change': name})}"
        kind = item.media.kind if "face" in kept else "audio"
    return GridColumn(
        name,
        change.title,
        words=change.reword(item).scene if "words" in kept else "",
        clip_url=url,
        clip_kind=kind,
        other=other_voices(pack)[item.id] if name == OTHER_VOICE else None,
        can_be_shown=True,
    )


def grid_cells(cards: Mapping[str, Card]) -> dict[str, GridCell]:
    """One model's row of cells, from its card for each change."""

    def is_an_answer(card: Card | None) -> bool:
        return bool(card and card.samples and card.score.problem not in MISSING)

    cells, unchanged = {}, cards.get("")
    for change, card in cards.items():
        has_flipped = False
        if unchanged and is_an_answer(unchanged) and is_an_answer(card):
            has_flipped = card.score.parsed != unchanged.score.parsed
        cells[change] = GridCell(card, has_flipped)
    return cells


def stored_rows(results: Results, item: Item) -> Iterator[dict[str, GridCell]]:
    """A row for each model that answered the item both unchanged and changed."""
    answered = {row.run for row in results.rows_on(item.id, with_changed=True)}
    runs_by_model: dict[str, dict[str, str]] = {}
    for run, (change, unchanged) in results.changed.items():
        if run in answered and unchanged in answered:
            runs_by_model.setdefault(unchanged, {"": unchanged})[change] = run
    for runs in list(runs_by_model.values())[:MOST_ROWS]:
        cards = {name: run_card(results, item, results.runs[run], 0) for name, run in runs.items()}
        yield grid_cells(cards)


def people_by_change(item: Item) -> dict[str, VotesCell]:
    """People's most common vote on the whole clip, and on one channel such as "voice-only"."""
    channels = set(channels_of([item])) - {"words"}
    surveys: dict[str, Survey] = {}
    for survey in item.surveys:
        if set(survey.channels) - {"words"} == channels and any(survey.votes.values()):
            surveys[""] = survey
        elif len(survey.channels) == 1 and any(survey.votes.values()):
            surveys[f"{survey.channels[0]}-only"] = survey
    tops = {change: multimode(Counter(each.votes).elements()) for change, each in surveys.items()}
    return {
        change: VotesCell(
            tops[change],
            max(survey.votes.values()),
            sum(survey.votes.values()),
            has_flipped="" in tops and set(tops[change]).isdisjoint(tops[""]),
        )
        for change, survey in surveys.items()
    }
