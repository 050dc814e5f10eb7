"""Metrics that are not a mean over items, such as F1, and the bootstrap of any metric.

Each metric is a function of totals to which every answer adds. For example, F1 needs each class's
totals of hits, references and picks. So a resample only has to weight the items differently.

The bootstrap resamples "units": clusters if the results have any, and otherwise items. A cluster is
the items that share a value of a tag, such as one actor's clips.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from emoeval.analysis.query import NO_CLUSTER, RESAMPLES, BadSetting, Query
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import (
    UPPER_TAIL,
    least_p,
    mean_tests_of,
    percentile_interval,
    t_interval,
)
from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import counted
from emoeval.kinds import Pack

_BATCH = 100  # how many resamples are computed at once, which bounds their memory
# The clusters that a sentence can count by name, as in "10 actors".
_NOUNS = re.compile(
    "actor|conversation|dialogue|participant|person|scenario|session|situation|speaker|story|video"
)
_ODD_PLURALS = {"person": "people", "story": "stories"}

Numbers = NDArray[Any]


class Terms(NamedTuple):
    """What a run's answers add to the totals. Row n adds `values[n]` to the group `group[n]`."""

    item: Numbers  # the place of the item that the row comes from
    group: Numbers  # an index into `names`
    values: Numbers  # a column for each total, such as hits, references and picks
    names: Sequence[Any]  # of the groups, which are classes, labels or bins

    def totals(self) -> Numbers:
        """Indexed by [value, group]."""
        return np.array([np.bincount(self.group, each, len(self.names)) for each in self.values.T])


class Metric(NamedTuple):
    title: str
    terms: Callable[[Results, str], Terms | None]  # None where the run has no such figure
    of_totals: Callable[..., Numbers]  # takes each value's totals, with the groups on the last axis
    lower_is_better: bool = False
    least: float = 0  # `least` and `most` are the metric's range, to which intervals are clipped
    most: float = 1
    skips_unreadable: bool = False  # the metric always leaves out unreadable replies
    of_probabilities: bool = False  # it measures the probabilities given, and not the items' scores
    meaning: str = ""  # a sentence for a reader who has never met the metric

    def value(self, totals: Numbers) -> Numbers:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.of_totals(*totals)


class Column(NamedTuple):
    """A metric that a leaderboard shows beside the score."""

    heading: str
    factor: int = 100  # 1 for a figure that is in points of the pack's scale


def mean_terms(items: Numbers, values: Numbers, weights: Numbers) -> Terms:
    """The terms of a weighted mean of values, which `weighted_mean` then computes."""
    return Terms(items, np.zeros_like(items), np.column_stack([values * weights, weights]), ["all"])


def weighted_mean(total: Numbers, weight: Numbers) -> Numbers:
    return np.asarray((total / weight)[..., 0])


def _score_terms(results: Results, scores: pd.Series) -> Terms:
    scores = scores.dropna()
    items = results.item_scores.index.get_indexer(scores.index)
    return mean_terms(items, scores.to_numpy(float) / 100, np.ones(len(items)))


MEAN_SCORE = Metric(
    "Score",
    lambda results, run_id: _score_terms(results, results.item_scores[run_id]),
    weighted_mean,
    least=-math.inf,
)


def metrics_of(pack: Pack) -> dict[str, Metric]:
    """The metrics that the pack's kind has, beside the mean score."""
    return dict(getattr(pack.kind.analysis, "METRICS", {}))


def metric_of(results: Results) -> Metric:
    """The metric that the results' query ranks and compares by."""
    return metrics_of(results.pack).get(results.query.metric, MEAN_SCORE)


@cached_on_results
def offered_metrics(results: Results) -> dict[str, Metric]:
    """The metrics that can be computed for at least one run."""
    return {
        name: metric
        for name, metric in metrics_of(results.pack).items()
        if any(name in metric_values(results, run) for run in results.runs)
    }


def checked_metric(pack: Pack, name: str) -> str:
    """The key of a metric that a user named; empty for the pack's own, which is the mean score."""
    metric = name.lower().replace("-", "_")
    if metric in ("", pack.metric.replace("-", "_")):
        return ""
    if metric not in metrics_of(pack):
        offered = ", ".join([pack.metric, *metrics_of(pack)])
        raise BadSetting(f"{pack.name} has no metric {metric!r}. It has {offered}.", "metric")
    return metric


def with_reported_metric(query: Query, pack: Pack) -> Query:
    """The query, with its metric defaulting to the one that papers on this pack report."""
    if query.metric:
        return query
    try:
        return replace(query, metric=checked_metric(pack, pack.reported_metric))
    except BadSetting as fault:
        raise EmoevalError(f"{fault} Correct “reported_metric” in its pack.json.") from fault


def checked_cluster(results: Results, name: str) -> str:
    """The tag that a user named, ignoring case and underscores: "speaker id" for Speaker_ID."""
    if name.lower() in ("", NO_CLUSTER):
        return name.lower()
    tags = sorted({tag for item in results.pack.items for tag in item.tags})
    for tag in tags:
        if tag.lower().replace("_", " ") == name.lower().replace("_", " "):
            return tag
    raise BadSetting(str(unknown(f"{results.pack.name} tag", name, tags)), "cluster")


@cached_on_results
def metric_values(results: Results, run_id: str) -> dict[str, float]:
    """Each metric that can be computed for the run, on its usual scale."""
    metrics = metrics_of(results.pack)
    # Several metrics share one function for their terms, which is called only once.
    terms = {make: make(results, run_id) for make in {each.terms for each in metrics.values()}}
    values = {
        name: float(metric.value(found.totals()))
        for name, metric in metrics.items()
        if (found := terms[metric.terms]) is not None and len(found.item)
    }
    return {name: value for name, value in values.items() if math.isfinite(value)}


def values_by_group(results: Results, run_id: str, groups: Numbers) -> Numbers:
    """The query's metric times 100, on each group of items.

    `groups` numbers each item's group from 0, and has -1 for an item that is left out.
    """
    metric, count = metric_of(results), max(int(groups.max()) + 1, 1)
    terms = metric.terms(results, run_id)
    if terms is None or not len(terms.item):
        return np.full(count, np.nan)
    totals = _by_unit(terms, groups, count).toarray().reshape(count, terms.values.shape[1], -1)
    return 100 * metric.value(totals.swapaxes(0, 1))


class Resampled(NamedTuple):
    """A metric times 100, with a row for each run."""

    values: Numbers  # on the items as they are
    draws: Numbers  # the same resamples for every run, so that differences are paired
    units: list[int]  # for each run, how many items or clusters it has answers in


def resampled(results: Results, runs: Sequence[str], among: Numbers | None = None) -> Resampled:
    """Bootstrap the query's metric. `among` marks the items that take part; by default all do."""
    metric = metric_of(results)
    terms = [metric.terms(results, run) for run in runs]
    return _bootstrap(metric, terms, cluster_numbers(results, among))


def resampled_means(results: Results, groups: Sequence[pd.Series]) -> Resampled:
    """Bootstrap the mean of each group of numbers, which are indexed by item id."""
    terms = [_score_terms(results, group) for group in groups]
    among = np.zeros(len(results.pack.items), bool)
    for each in terms:
        among[each.item] = True
    return _bootstrap(MEAN_SCORE, terms, cluster_numbers(results, among))


def group_intervals(results: Results, groups: Sequence[pd.Series]) -> list[tuple[float, float]]:
    """The interval of each group's mean, for numbers that have no bounds, such as differences."""
    if not results.cluster:
        return [t_interval(group.to_numpy()) for group in groups]
    found = resampled_means(results, groups)
    return list(map(percentile_interval, found.values, found.draws))


def mean_interval(
    results: Results, scores: pd.Series, draws: Numbers | None = None
) -> tuple[float, float]:
    """The interval of the mean of some items' scores. `draws` reuses an earlier bootstrap."""
    scores = scores.dropna()
    if results.cluster and len(scores):
        draws = resampled_means(results, [scores]).draws[0] if draws is None else draws
        low, high = percentile_interval(scores.mean(), draws.clip(min(0, scores.min()), 100))
        # If all clusters score alike, as in a perfect run, the bootstrap's interval has no width.
        if not math.isclose(low, high, abs_tol=1e-6):
            return low, high
    return mean_tests_of(results.pack).interval(scores.to_numpy())


def least_p_of_pairs(results: Results, metric: Metric, scores: pd.DataFrame) -> Numbers:
    """The lowest p-value allowed for each pair of runs, as a bootstrap overrates a few clusters.

    This is the chance that all the clusters in which the two runs differ would favour one run.
    """
    if metric.of_probabilities:
        return np.zeros((len(scores.columns), len(scores.columns)))
    clusters = cluster_numbers(results)[results.item_scores.index.get_indexer(scores.index)]
    means = scores.groupby(clusters).mean().to_numpy().T
    differing = np.array([(abs(means - own) > 1e-9).sum(axis=1) for own in means])
    return np.asarray(np.minimum(least_p(differing), 1))


def units_in_words(results: Results, count: int) -> str:
    """What the results resample, such as "10 actors" or "240 items"."""
    if not results.cluster:
        return counted(count, "item")
    noun = re.sub(r"^spkr?$", "speaker", re.sub(r" ?id$", "", results.cluster))
    if _NOUNS.fullmatch(noun):
        return counted(count, noun, _ODD_PLURALS.get(noun, f"{noun}s"))
    return f"{counted(count, 'value')} of “{results.cluster}”"


def too_few(results: Results, count: int) -> str:
    """The start of a sentence, such as "5 actors are too few to test"."""
    return f"{units_in_words(results, count)} {'is' if count == 1 else 'are'} too few to test"


def _bootstrap(metric: Metric, terms_by_run: Sequence[Terms | None], units: Numbers) -> Resampled:
    """`units` numbers each item's unit from 0, and has -1 for an item that is left out."""
    count, runs = int(units.max()) + 1, len(terms_by_run)
    present = {place: x for place, x in enumerate(terms_by_run) if x is not None and len(x.item)}
    if not present:
        return Resampled(np.full(runs, np.nan), np.full((runs, RESAMPLES), np.nan), [0] * runs)
    matrices = [_by_unit(terms, units, count) for terms in present.values()]
    # One matrix product for all runs is many times quicker than a product for each.
    side_by_side = scipy.sparse.hstack(matrices, format="csr")
    ends = np.cumsum([matrix.shape[1] for matrix in matrices])

    def values_for(weights: Numbers) -> Numbers:
        """Each run's metric, for each row of weights on the units."""
        found = np.full((runs, len(weights)), np.nan)
        parts = np.split(weights @ side_by_side, ends[:-1], axis=1)
        for (place, terms), part in zip(present.items(), parts, strict=True):
            totals = part.reshape(len(weights), -1, len(terms.names))
            found[place] = 100 * metric.value(totals.swapaxes(0, 1))
        return found

    rng, batches = np.random.default_rng(0), []
    for _ in range(RESAMPLES // _BATCH):
        drawn = rng.integers(count, size=(_BATCH, count))
        times_drawn = np.array([np.bincount(row, minlength=count) for row in drawn], float)
        batches.append(values_for(times_drawn))
    values, draws = values_for(np.ones((1, count))), np.hstack(batches)
    units_by_run = [0] * runs
    for place, matrix in zip(present, matrices, strict=True):
        units_by_run[place] = int(np.count_nonzero(np.diff(matrix.indptr)))  # its non-empty rows
    widening = np.array([[_widening(each)] for each in units_by_run])
    return Resampled(values[:, 0], values + widening * (draws - values), units_by_run)


def _widening(units: int) -> float:
    """The factor by which to widen a bootstrap of few clusters, as Student's t would."""
    if units < 2:
        return math.nan
    t_over_z = scipy.special.stdtrit(units - 1, UPPER_TAIL) / scipy.special.ndtri(UPPER_TAIL)
    return float(math.sqrt(units / (units - 1)) * t_over_z)


def cluster_numbers(results: Results, among: Numbers | None = None) -> Numbers:
    """Each item's cluster, or -1 if left out. An item without the tag is its own cluster."""
    keys = [item.tags.get(results.cluster) or (item.id,) for item in results.pack.items]
    chosen = pd.Series(keys, dtype=object)
    return np.asarray(pd.factorize(chosen if among is None else chosen.where(among))[0])


def _by_unit(terms: Terms, units: Numbers, count: int) -> Any:
    """The terms summed by unit: a sparse matrix with a column for each value and group."""
    inside, groups = units[terms.item] >= 0, len(terms.names)
    width = terms.values.shape[1]
    rows = np.repeat(units[terms.item][inside], width)
    columns = terms.group[inside, np.newaxis] + groups * np.arange(width)
    cells = terms.values[inside].ravel(), (rows, columns.ravel())
    return scipy.sparse.csr_array(cells, shape=(count, width * groups))
