"""A round of Play: a few random items, and how a player's score compares with the runs'."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

import pandas as pd

from emoeval.analysis.results import Results, cached_on_results
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.scoring.score import Score

LENGTH = 5


@cached_on_results
def _well_answered(results: Results) -> list[str]:
    """The ids of the items that most runs answered. Some runs cover only a sample of a pack."""
    counts = results.item_scores[results.respondents].count(axis="columns")
    # Lower the bar if need be, so that there are items enough for four different rounds.
    least = min(counts.nlargest(4 * LENGTH).min(), 0.9 * counts.max())
    return list(counts.index[counts >= least])


def draw(results: Results, seed: str) -> list[Item]:
    """A round's items. No two are rewordings or share a clip, which would give answers away."""
    ids = _well_answered(results)
    items = (results.pack.by_id[each] for each in Random(seed).sample(ids, len(ids)))
    drawn: dict[str, Item] = {}
    for item in items:
        drawn.setdefault(item.family, item)
        if len(drawn) == LENGTH:
            break
    return list(drawn.values())


def score_guess(pack: Pack, item: Item, guess: str) -> Score:
    """A guess is an answer encoded as whole numbers, such as "7_0_3_5" for four ratings."""
    with suppress(ValueError):
        if item.accepts(pack, ballot := [int(each) for each in guess.split("_")]):
            return pack.score_reply(item, item.as_reply(item.decode(ballot)))
    raise EmoevalError("The answers in this link do not fit its round.")


def rivals(results: Results, items: Sequence[Item]) -> "pd.Series[float]":
    """The mean of each run that has a score on every one of these items, best first."""
    scores = results.item_scores.loc[[item.id for item in items]].dropna(axis="columns")
    scores = scores[list(filter(results.stands_for_a_model, scores.columns))]
    return scores.mean().sort_values(ascending=False, kind="stable")


def comparable(score: float) -> float:
    """A score rounded for comparing, since equal means can differ in their last bits."""
    return round(score, 6)


def tally(own: float, others: Sequence[float]) -> dict[str, int]:
    """How many rivals there are, how many `own` beats, and how many it equals."""
    leads = [comparable(own) - comparable(other) for other in others]
    return {
        "rivals": len(leads),
        "beaten": sum(lead > 0 for lead in leads),
        "level": leads.count(0),
    }
