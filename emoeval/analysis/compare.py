"""Compare two runs: whether the difference is more than chance, and which run wins each item."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from emoeval.analysis.metrics import (
    MEAN_SCORE,
    Metric,
    Resampled,
    least_p_of_pairs,
    metric_of,
    resampled,
    resampled_means,
    too_few,
    units_in_words,
)
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.shared_items import scored_items
from emoeval.analysis.significance import (
    ALPHA,
    bootstrap_p,
    mean_tests_of,
    percentile_interval,
    t_interval,
)
from emoeval.errors import EmoevalError
from emoeval.formatting import counted, p_in_words, signed

# A run wins an item if it leads by this many points: about what one rating off by 3 costs.
CLEAR_LEAD = 10
FAILING = 50  # an item's score under this is a failure
OUTCOMES = ("first wins", "second wins", "both fail", "level")


@dataclass(frozen=True)
class Difference:
    """The first run's figure minus the second's, on the items that both have."""

    difference: float
    low: float
    high: float
    p_value: float | None  # None where there are too few clusters or items to test
    test: str  # the name of the test
    scores: tuple[float, float]  # the first run's figure and the second's
    metric: Metric
    units: int  # how many items or clusters were taken as independent
    basis: str  # such as "from resampling 10 actors over 240 items"
    untested: str  # such as "5 actors are too few to test", where there is no p-value

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA

    def in_words(self, first: str, second: str) -> str:
        """Two sentences: which of the named runs is ahead, and by how much."""
        if self.p_value is None:
            verdict = f"{self.untested} {first} against {second}."
        else:
            relation = "cannot be told apart from"
            if self.significant:
                leads = (self.difference > 0) != self.metric.lower_is_better
                relation = "is ahead of" if leads else "is behind"
            verdict = f"{first} {relation} {second} ({p_in_words(self.p_value)})."
        measure = "score" if self.metric is MEAN_SCORE else self.metric.title
        size = signed(self.difference, 2)
        if math.isnan(self.low):
            return f"{verdict} The difference in {measure} is {size}."
        interval = f"95% interval {signed(self.low, 2)} to {signed(self.high, 2)}"
        return f"{verdict} The difference in {measure} is {size} ({interval}), {self.basis}."


@dataclass(frozen=True)
class Comparison(Difference):
    pairs: pd.DataFrame  # item, first, second, outcome; the widest gaps first

    def items(self, outcome: str) -> list[str]:
        return list(self.pairs["item"][self.pairs["outcome"] == outcome])


@cached_on_results
def compare(results: Results, first: str, second: str) -> Comparison:
    """Compare two runs on the items that both have a score for, as first minus second."""
    for run in (first, second):
        if run in results.capped:
            label = results.runs[run].label
            raise EmoevalError(f"{label} cannot be compared yet: {results.capped[run].in_words}.")
    shared, _ = scored_items(results, first, second)
    both = results.item_scores.loc[shared, [first, second]].set_axis(["first", "second"], axis=1)
    if both.empty:
        raise EmoevalError(f"{first} and {second} have no scored item in common.")
    lead = both["first"] - both["second"]
    outcome = np.select(
        [both.max(axis="columns") < FAILING, lead >= CLEAR_LEAD, lead <= -CLEAR_LEAD],
        ["both fail", "first wins", "second wins"],
        "level",
    )
    pairs = both.assign(outcome=outcome).loc[lead.abs().sort_values(ascending=False).index]
    pairs = pairs.rename_axis("item").reset_index()
    if not results.query.metric:
        found = paired_difference(results, both["first"], both["second"])
        return Comparison(**vars(found), pairs=pairs)
    metric, by_metric = metric_of(results), resampled(results, [first, second], shared)
    for run, value in zip((first, second), by_metric.values, strict=True):
        if math.isnan(value):
            label = results.runs[run].label
            raise EmoevalError(f"{label} has no {metric.title} on the items that they share.")
    return Comparison(**vars(_bootstrapped(results, metric, by_metric, both)), pairs=pairs)


def paired_difference(results: Results, first: pd.Series, second: pd.Series) -> Difference:
    """Test two sets of scores, indexed by item id, on the items of `results` that both have."""
    both = pd.DataFrame({"first": first, "second": second}, results.item_scores.index, dtype=float)
    both = both.dropna()
    if both.empty:
        raise EmoevalError("The two runs have no scored item in common.")
    if results.cluster:
        found = resampled_means(results, [both["first"], both["second"]])
        return _bootstrapped(results, MEAN_SCORE, found, both)
    tests, lead = mean_tests_of(results.pack), both["first"] - both["second"]
    p_value, test = float(tests.pairs(both).p_value[0, 1]), tests.test_used_on(both)
    return Difference(
        lead.mean(),
        *t_interval(lead.to_numpy()),
        p_value=None if math.isnan(p_value) else p_value,
        test=test,
        scores=(both["first"].mean(), both["second"].mean()),
        metric=MEAN_SCORE,
        units=len(both),
        basis=f"on {counted(len(both), 'item')} taken as independent, by {test}",
        untested=too_few(results, len(both)) if math.isnan(p_value) else "",
    )


def _bootstrapped(
    results: Results, metric: Metric, found: Resampled, scores: pd.DataFrame
) -> Difference:
    """The difference between the two runs in `found`. `scores` has their scores by item."""
    units, difference = min(found.units), found.values[0] - found.values[1]
    draws = found.draws[0] - found.draws[1]
    floor = least_p_of_pairs(results, metric, scores)[0, 1]
    p_value = float(np.maximum(bootstrap_p(difference, draws, units), floor))
    # No difference can be wider than the metric's range. A mean score has no fixed lower limit.
    least = 100 * metric.least
    if metric is MEAN_SCORE:
        least = min(0, results.item_scores.min().min(), *found.values)
    widest = 100 * metric.most - least
    test, basis = "a paired bootstrap", f"from resampling {units_in_words(results, units)}"
    if results.cluster:
        test += f" over {units_in_words(results, units)}"
        basis += f" over {counted(len(scores), 'item')}"
    return Difference(
        difference,
        *percentile_interval(difference, draws.clip(-widest, widest)),
        p_value=None if math.isnan(p_value) else p_value,
        test=test,
        scores=(found.values[0], found.values[1]),
        metric=metric,
        units=units,
        basis=basis,
        untested=too_few(results, units) if math.isnan(p_value) else "",
    )


def right_and_wrong(
    results: Results, first: str, second: str, first_is: str, second_is: str
) -> list[str]:
    """The items on which the runs are as `first_is` and `second_is` say: "right" or "wrong"."""
    pairs = compare(results, first, second).pairs
    wanted = [first_is == "right", second_is == "right"]
    rights = pairs[["first", "second"]] >= FAILING
    return list(pairs["item"][(rights == wanted).all(axis="columns")])


def comparison_summary(results: Results, first: str, second: str) -> dict[str, Any]:
    """The comparison of two named runs, as `emoeval.compare` and its command give it."""
    one, other = results.run(first), results.run(second)
    found = compare(results, one.id, other.id)
    figures = {key: float(getattr(found, key)) for key in ("difference", "low", "high")}
    return figures | {
        "p_value": found.p_value,
        "first": one.label,
        "second": other.label,
        "items": len(found.pairs),
        "test": found.test,
        "summary": found.in_words(one.label, other.label),
        "outcomes": {outcome: found.items(outcome) for outcome in OUTCOMES},
        "signature": results.signature,
    }
