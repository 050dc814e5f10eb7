"""How people answered an item: in a survey if it has one, or else in its annotators' votes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from emoeval.analysis.results import Results
from emoeval.analysis.significance import t_interval
from emoeval.kinds import Item, Pack
from emoeval.records import MODEL_VOTERS, Channel, Survey


def _nearest_survey(item: Item, channels: Sequence[Channel]) -> Survey | None:
    """The survey whose people were given the channels closest to a run's, such as voice only."""
    # A run that was given neither face nor voice is matched with the survey that had both.
    given = {*channels} - {"words"} or {"face", "voice"}
    surveys = [survey for survey in item.surveys if any(survey.votes.values())]
    return min(surveys, key=lambda survey: len(given ^ {*survey.channels}), default=None)


def peoples_votes(pack: Pack, item: Item, channels: Sequence[Channel]) -> dict[str, Any]:
    """How many people gave each answer. An item with several parts has counts for each part."""
    if survey := _nearest_survey(item, channels):
        return dict(survey.votes)
    if pack.voters == MODEL_VOTERS:
        return {}
    counts = {name: dict(Counter(votes)) for name, votes in item.votes.items() if votes}
    return next(iter(counts.values()), {}) if len(item.names) == 1 else counts


def share_right(pack: Pack, item: Item, channels: Sequence[Channel]) -> float:
    """The share of people who chose the item's reference, or NaN if nobody chose among options."""
    if survey := _nearest_survey(item, channels):
        return survey.votes.get(survey.right, 0) / sum(survey.votes.values())
    votes = [vote for name in item.options for vote in item.votes.get(name, ())]
    if not votes or pack.voters == MODEL_VOTERS:
        return math.nan
    return sum(vote in item.right_labels for vote in votes) / len(votes)


def surveyed(results: Results) -> pd.DataFrame:
    """People's share of right votes on a clip, averaged for each set of channels they had."""
    shares = defaultdict(list)
    for surveys in {item.family: item.surveys for item in results.pack.items}.values():
        for survey in filter(lambda each: any(each.votes.values()), surveys):
            right = survey.votes.get(survey.right, 0)
            shares[survey.channels].append(100 * right / sum(survey.votes.values()))
    rows = [(key, fmean(own), *t_interval(np.array(own)), len(own)) for key, own in shares.items()]
    return pd.DataFrame(rows, columns=["channels", "score", "low", "high", "clips"])
