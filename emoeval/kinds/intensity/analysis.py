"""How a run's ratings depart from the references."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import pandas as pd

from emoeval.analysis.disagreement import standard_deviation
from emoeval.analysis.filters import Filter
from emoeval.analysis.intervals import t_interval
from emoeval.analysis.mistakes import items_where
from emoeval.analysis.results import Results, cached_on_results
from emoeval.kinds import Pack
from emoeval.kinds.intensity.item import IntensityItem
from emoeval.kinds.item import Reading
from emoeval.scoring.distance import V1_TOTAL

LEAST_LABEL_ITEMS = 3

disagreement = standard_deviation


@cached_on_results
def _references(results: Results) -> np.ndarray:
    encode = results.codebook.encode
    return np.array([encode(item, item.reference) for item in results.pack.items])


def metrics(results: Results, run_id: str) -> dict[str, float]:
    table = results.table_of(run_id)
    ratings = table.reading
    if results.pack.metric == "eq-bench-v1":
        totals = np.nansum(ratings, axis=1, keepdims=True)
        ratings = np.divide(ratings * V1_TOTAL, totals, out=ratings.copy(), where=totals != 0)
    gaps = np.abs(ratings - _references(results)[table.item])
    gaps = gaps[~np.isnan(gaps)]
    return {"mean_gap": float(gaps.mean())} if len(gaps) else {}


def against_votes(pack: Pack, item: IntensityItem, reading: Reading) -> Iterator[Sequence[float]]:
    for name, votes in item.votes.items():
        for vote in votes if len(votes) > 1 else ():
            mean = (sum(votes) - vote) / (len(votes) - 1)
            gaps = abs(reading[name] - mean), abs(vote - mean)
            yield [100 - len(item.ratings) * item.penalty(pack, gap) for gap in gaps]


@cached_on_results
def ratings(results: Results, run_id: str) -> pd.DataFrame:
    """Each rating given: its error, and the whole numbers nearest to it and to its reference."""
    pack = results.pack
    low, high = pack.scale
    given = [
        (
            *(row.item, gap.label, gap.rating - gap.reference),
            *(round(gap.reference), round(min(max(gap.rating, low), high))),
        )
        for row in results.rows_of(run_id)
        if row.parsed
        for gap in cast(IntensityItem, pack.by_id[row.item]).gaps(pack, row.parsed)
    ]
    return pd.DataFrame(given, columns=["item", "label", "error", "reference", "rating"])


@cached_on_results
def label_bias(results: Results, run_id: str) -> pd.DataFrame:
    """How far each label is over-rated, on average over its items; the most over-rated first."""
    errors = ratings(results, run_id).groupby(["label", "item"])["error"].mean()
    values, labels = errors.to_numpy(), errors.groupby("label").indices
    rows = [
        (label, len(places), values[places].mean(), *t_interval(values[places]))
        for label, places in labels.items()
        if len(places) >= LEAST_LABEL_ITEMS
    ]
    bias = pd.DataFrame(rows, columns=["label", "items", "bias", "low", "high"])
    return bias.sort_values("bias", ascending=False, ignore_index=True)


FILTERS = {
    "label": Filter(
        "asks about {0}",
        lambda scope, label: (item.id for item in scope.results.pack.items if label in item.names),
    ),
    "rating": Filter(
        "{0} rated {1}",
        lambda scope, run, label: items_where(ratings(scope.results, run), label=label),
    ),
    "rated": Filter(
        "{0} said {2} where the reference is {1}",
        lambda scope, run, reference, rating: items_where(
            ratings(scope.results, run), reference=reference, rating=rating
        ),
    ),
}
