"""How a run's ratings depart from the references."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from emoeval.analysis.filters import Filter, rows_matching
from emoeval.analysis.findings.pattern import (
    FEWEST_ITEMS,
    Bars,
    ErrorPattern,
    RunEvidence,
    p_positive_sum,
)
from emoeval.analysis.metrics import (
    Column,
    Metric,
    Numbers,
    Terms,
    group_intervals,
    mean_terms,
    weighted_mean,
)
from emoeval.analysis.results import Results, Row, cached_on_results
from emoeval.analysis.significance import ALPHA
from emoeval.formatting import counted, figure, listed, signed
from emoeval.kinds import Pack
from emoeval.kinds.intensity.item import IntensityItem
from emoeval.kinds.item import Reading
from emoeval.scoring.distance import V1_TOTAL

LEAST_LABEL_ITEMS = 3
MOST_LABELS_NAMED = 4
HUDDLED = 0.7  # ratings huddle if their spread is under this share of the references' spread
SENTIMENT_SCALE = (-3, 3)  # CMU-MOSI's and CMU-MOSEI's


@cached_on_results
def _references(results: Results) -> np.ndarray:
    """Indexed by [item, rating]."""
    encode = results.numbering.encode
    return np.array([encode(item, item.reference) for item in results.pack.items])


def _as_counted(results: Results, ratings: np.ndarray) -> np.ndarray:
    """EQ-Bench v1 rescales an answer's ratings to a fixed total, as `distance.as_counted` does."""
    if results.pack.metric != "eq-bench-v1":
        return ratings
    totals = np.nansum(ratings, axis=1, keepdims=True)
    return np.asarray(np.divide(ratings * V1_TOTAL, totals, out=ratings.copy(), where=totals != 0))


def _gaps(results: Results, run_id: str) -> np.ndarray:
    """Each rating's distance from its reference, by [answer, rating]."""
    table = results.table_of(run_id)
    return np.asarray(abs(_as_counted(results, table.reading) - _references(results)[table.item]))


def other_metrics(results: Results, run_id: str) -> dict[str, float]:
    gaps = _gaps(results, run_id)
    gaps = gaps[~np.isnan(gaps)]
    return {"mean_gap": float(gaps.mean())} if len(gaps) else {}


@cached_on_results
def _label_groups(results: Results) -> tuple[np.ndarray, list[str]]:
    """Each rating's group, by [item, rating], and the groups' names.

    Where every item has the same labels, each label is a group. Otherwise all make one group.
    """
    items = results.pack.items
    names = list(items[0].names)
    if any(set(item.names) != set(names) for item in items):
        return np.zeros((len(items), results.numbering.width), int), ["all"]
    return np.array([list(map(names.index, item.names)) for item in items]), names


def _moments(results: Results, run_id: str) -> Terms:
    """1, x, y, x², y² and xy for each item's mean rating x and its reference y, to be summed."""
    table, (groups, names) = results.table_of(run_id), _label_groups(results)
    means = pd.DataFrame(_as_counted(results, table.reading)).groupby(table.item).mean()
    rating = np.asarray(means.reindex(range(len(results.pack.items))))  # by [item, rating]
    items, places = np.nonzero(~np.isnan(rating))
    middle = sum(results.pack.scale) / 2  # taken off, so that large squares do not cancel
    x, y = rating[items, places] - middle, _references(results)[items, places] - middle
    values = np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y])
    return Terms(items, groups[items, places], values, names)


def _spreads(count: Numbers, *sums: Numbers) -> tuple[Numbers, ...]:
    """From the sums of `_moments`: both variances, the covariance, and the gap between means."""
    x, y, xx, yy, xy = (total / count for total in sums)
    variances = (np.where(each > 1e-10, each, 0) for each in (xx - x * x, yy - y * y))
    return *variances, xy - x * y, x - y


def _pearson(*totals: Numbers) -> Numbers:
    x_variance, y_variance, covariance, _ = _spreads(*totals)
    product = x_variance * y_variance
    return np.asarray(np.where(product > 0, covariance / np.sqrt(product), np.nan).mean(-1))


def _ccc(*totals: Numbers) -> Numbers:
    """Lin's concordance correlation. Unlike Pearson's, it falls if means or spreads differ."""
    x_variance, y_variance, covariance, gap = _spreads(*totals)
    concordance = 2 * covariance / (x_variance + y_variance + gap**2)
    return np.asarray(np.where(y_variance > 0, concordance, np.nan).mean(-1))


def _is_sentiment(results: Results) -> bool:
    return results.numbering.width == 1 and results.pack.scale == SENTIMENT_SCALE


def printed_metrics(results: Results) -> tuple[str, ...]:
    """The extra metrics of an exported leaderboard: those that papers on sentiment print."""
    return ("mean_gap", "pearson", "acc_2", "acc_7") if _is_sentiment(results) else ()


def _sentiment_terms(metric: str, results: Results, run_id: str) -> Terms | None:
    """The terms of an accuracy, for one rating from -3 to 3. An unreadable reply is a miss.

    The rules are those of `metricsTop.py` in the MMSA toolkit (github.com/thuiar/MMSA).
    """
    if not _is_sentiment(results):
        return None
    table = results.table_of(run_id)
    table = table.only(~np.isnan(table.counted))
    if metric == "acc_2":  # Acc-2 leaves out the items whose reference is 0
        table = table.only(_references(results)[table.item, 0] != 0)
    rating, reference = table.reading[:, 0], _references(results)[table.item, 0]
    is_right = {
        "acc_2": (rating > 0) == (reference > 0),
        "acc_2_with_zero": (rating >= 0) == (reference >= 0),
        "acc_7": rating.clip(*SENTIMENT_SCALE).round() == reference.round(),
    }[metric]
    return mean_terms(table.item, is_right & table.has(None), table.weights)


METRICS = {
    "pearson": Metric("Pearson’s r", _moments, _pearson, least=-1, skips_unreadable=True),
    "ccc": Metric("CCC", _moments, _ccc, least=-1, skips_unreadable=True),
    "acc_2": Metric("Acc-2", partial(_sentiment_terms, "acc_2"), weighted_mean),
    "acc_2_with_zero": Metric(
        "Acc-2 with zero", partial(_sentiment_terms, "acc_2_with_zero"), weighted_mean
    ),
    "acc_7": Metric("Acc-7", partial(_sentiment_terms, "acc_7"), weighted_mean),
}
COLUMNS = {
    "mean_gap": Column("Mean gap", factor=1),
    "pearson": Column("r"),
    "ccc": Column("CCC"),
    "acc_2": Column("Acc-2"),
    "acc_7": Column("Acc-7"),
}


def per_label(results: Results, run_id: str) -> pd.DataFrame:
    """Each label's correlations and mean gap. Labels that differ by item are pooled as "all"."""
    terms, (groups, names) = _moments(results, run_id), _label_groups(results)
    totals = terms.totals()[..., np.newaxis]  # so that no label is averaged with another
    table = pd.DataFrame({name: METRICS[name].value(totals) for name in ("pearson", "ccc")}, names)
    labels = groups[results.table_of(run_id).item].ravel()
    gaps = pd.Series(_gaps(results, run_id).ravel()).groupby(labels).mean()
    return table.assign(mean_gap=gaps.reindex(range(len(names))).to_numpy())


def against_votes(pack: Pack, item: IntensityItem, reading: Reading) -> Iterator[Sequence[float]]:
    """For each voter, score the reading and that voter against the other voters' mean."""
    for name, votes in item.votes.items():
        if len(votes) < 2:
            continue
        for vote in votes:
            mean = (sum(votes) - vote) / (len(votes) - 1)
            gaps = abs(reading[name] - mean), abs(vote - mean)
            yield [100 - len(item.ratings) * item.penalty(pack, gap) for gap in gaps]


@cached_on_results
def ratings(results: Results, run_id: str) -> pd.DataFrame:
    """A row for each rating that the run gave. `rating` and `reference` are rounded."""
    pack = results.pack
    rows = [
        (row.item, row.sample, gap.label, gap.rating, gap.reference)
        for row in results.rows_of(run_id)
        if row.parsed
        for gap in cast(IntensityItem, pack.by_id[row.item]).gaps(pack, row.parsed)
    ]
    table = pd.DataFrame(
        rows, columns=["item", "sample", "label", "exact_rating", "exact_reference"]
    )
    return table.assign(
        error=table["exact_rating"] - table["exact_reference"],
        reference=[pack.nearest_point(each) for each in table["exact_reference"]],
        rating=[pack.nearest_point(each) for each in table["exact_rating"]],
    )


@cached_on_results
def label_bias(results: Results, run_id: str) -> pd.DataFrame:
    """How far each label is over-rated, on average over its items; the most over-rated first."""
    errors = ratings(results, run_id).groupby(["label", "item"])["error"].mean()
    labels = {
        label: own.droplevel("label")
        for label, own in errors.groupby("label")
        if len(own) >= LEAST_LABEL_ITEMS
    }
    intervals = group_intervals(results, list(labels.values()))
    rows = [
        (label, len(own), own.mean(), *interval)
        for (label, own), interval in zip(labels.items(), intervals, strict=True)
    ]
    bias = pd.DataFrame(rows, columns=["label", "items", "bias", "low", "high"]).dropna()
    return bias.sort_values("bias", ascending=False, ignore_index=True)


def _ratings_in(evidence: RunEvidence) -> pd.DataFrame:
    """The `ratings` of the answers in `evidence.rows`. The column `row` indexes that list."""
    answers = pd.DataFrame(evidence.rows, columns=Row._fields)[["item", "sample"]]
    answers = answers.assign(row=answers.index, cluster=evidence.clusters)
    return answers.merge(ratings(evidence.results, evidence.run))


def _clear_gap(evidence: RunEvidence) -> float:
    """A rating is clearly off if it is this far from its reference: a tenth of the scale."""
    low, high = evidence.results.pack.scale
    return (high - low) / 10


def _rated_too_high_or_low(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """Find the labels rated clearly too high or low. They share items, so make one finding."""
    table, clear = _ratings_in(evidence), _clear_gap(evidence)
    labels = [
        (f"“{name}”", own) for name, own in table.groupby("label") if len(own) >= FEWEST_ITEMS
    ]
    if table["label"].nunique() > len(labels):  # many feelings, each asked about a few times
        labels.append(("feelings in general", table))
    biases, p_values = {}, []
    off = pd.Series(0.0, table.index)  # how far each rating errs in its label's usual direction
    for label, own in labels:
        bias = own["error"].mean()
        along = own["error"] * np.sign(bias)
        p_value = 2 * len(labels) * p_positive_sum(along.to_numpy(), own["cluster"].to_numpy())
        if abs(bias) >= clear and p_value < ALPHA:
            biases[label] = bias
            off[own.index] = along
            p_values.append(p_value)
    if not biases:
        return
    shown = dict(sorted(biases.items(), key=lambda each: -abs(each[1]))[:MOST_LABELS_NAMED])
    ways = []
    for way, sign in (("high", 1), ("low", -1)):
        if named := [f"{name} ({signed(bias)})" for name, bias in shown.items() if bias * sign > 0]:
            ways.append(f"{listed(named)} too {way}")
    others = len(biases) - len(shown)
    more = f", and {counted(others, 'other label')} clearly off" if others else ""
    items = evidence.ids(table["row"][off >= clear].to_numpy())
    claim = (
        f"On average it rates {', and '.join(ways)}{more}, and {len(items):,} of its "
        f"{len(evidence.rows):,} answers are off that way by {clear:g} or more"
    )
    bars = Bars("Too high (+) or too low (−), on average", shown, "{:+.1f}")
    weight = off.sum() / table["error"].abs().sum()
    yield ErrorPattern("too high or low", claim, items, weight, min(p_values), bars)


def _huddling(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """The run's ratings stay much closer to their mean than the references do to theirs."""
    table = _ratings_in(evidence)
    if table.empty:
        return
    given, references = table["exact_rating"], table["exact_reference"]
    spread, true_spread = abs(given - given.mean()), abs(references - references.mean())
    if spread.mean() > HUDDLED * true_spread.mean() or not true_spread.any():
        return
    lost = true_spread - spread
    inward = table["error"] * np.sign(given.mean() - references)  # the error towards the mean
    items = evidence.ids(table["row"][(inward >= _clear_gap(evidence)) & (lost > 0)].to_numpy())
    claim = (
        f"Its ratings huddle around {figure(given.mean())}, straying {figure(spread.mean())} on "
        f"average where the references stray {figure(true_spread.mean())}, which flattens "
        f"{len(items):,} of its {len(evidence.rows):,} answers"
    )
    spreads = {"Its ratings": spread.mean(), "The references": true_spread.mean()}
    yield ErrorPattern(
        "huddling",
        claim,
        items,
        lost.sum() / table["error"].abs().sum(),
        p_positive_sum(lost.to_numpy(), table["cluster"].to_numpy()),
        Bars("Distance from their mean", spreads, "{:.1f}"),
    )


SEARCHES = (_rated_too_high_or_low, _huddling)
FILTERS = {
    "label": Filter(
        "asks about {0}",
        lambda scope, label: (item.id for item in scope.results.pack.items if label in item.names),
    ),
    "rating": Filter("{0} rated {1}", rows_matching(ratings, "label")),
    "rated": Filter(
        "{0} said {2} where the reference is {1}", rows_matching(ratings, "reference", "rating")
    ),
}
