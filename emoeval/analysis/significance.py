"""95% intervals, and whether a difference is more than chance. Tests check each against SciPy."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy  # not `scipy.special`, so that the slow import waits until a figure needs it
from numpy.typing import NDArray

from emoeval.kinds import Pack

ALPHA = 0.05  # a p-value under this is significant
UPPER_TAIL = 0.975

Scores = NDArray[np.float64]


def t_interval(values: Scores) -> tuple[float, float]:
    if len(values) < 2:
        return math.nan, math.nan
    t = scipy.special.stdtrit(len(values) - 1, UPPER_TAIL)
    half = t * values.std(ddof=1) / math.sqrt(len(values))
    return values.mean() - half, values.mean() + half


def wilson_interval(scores: Scores) -> tuple[float, float]:
    n, share, z = len(scores), scores.mean() / 100, scipy.special.ndtri(UPPER_TAIL)
    centre = share + z**2 / (2 * n)
    half = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = (100 * (centre + side) / (1 + z**2 / n) for side in (-half, half))
    return max(low, 0), min(high, 100)


def percentile_interval(estimate: float, draws: Scores) -> tuple[float, float]:
    """The middle 95% of the draws, widened if need be to reach the estimate.

    A metric that is not a mean can be highest on the original items, so that nearly every resample
    falls below it. The macro-F1 of random choices on balanced classes is an example.
    """
    draws = draws[np.isfinite(draws)]
    if not len(draws):
        return math.nan, math.nan
    low, high = np.quantile(draws, [1 - UPPER_TAIL, UPPER_TAIL])
    return min(low, estimate), max(high, estimate)


class Pairs(NamedTuple):
    """Two matrices of runs by runs: the row's run minus the column's, on the items both have."""

    difference: Scores
    p_value: Scores


def paired_tests(item_scores: pd.DataFrame, choices: bool) -> Pairs:
    """Test every pair of runs, which are the columns, by the paired t-test.

    With `choices`, a pair whose scores are all 0 or 100 gets McNemar's exact test instead.
    """
    # Each matrix product sums, for every pair at once, over the items that both runs have.
    present = item_scores.notna().to_numpy(dtype=float)
    scores = item_scores.fillna(0).to_numpy()
    shared = present.T @ present
    sums, squares = scores.T @ present, (scores**2).T @ present
    with np.errstate(divide="ignore", invalid="ignore"):
        # Rounded, or floating-point error would make equal runs differ.
        difference = np.round((sums - sums.T) / shared, 10)
        squared_deviations = squares + squares.T - 2 * scores.T @ scores - shared * difference**2
        error = np.sqrt(np.maximum(squared_deviations, 0) / (shared - 1) / shared)
        p_value = 2 * scipy.special.stdtr(shared - 1, -np.abs(difference / error))
    p_value[(difference == 0) & (shared > 1)] = 1
    if choices:
        right = (scores == 100).astype(float)
        partial = ((scores != 0) & (scores != 100)).T @ present
        wins = right.T @ (present - right)
        disputed = (wins + wins.T).astype(int)
        exact = np.minimum(1, 2 * scipy.special.bdtr(np.minimum(wins, wins.T), disputed, 0.5))
        p_value = np.where((partial + partial.T == 0) & (shared > 0), exact, p_value)
    return Pairs(difference, p_value)


def least_p(units: Any) -> Any:
    """The chance that this many clusters would all favour one run, if neither run were better."""
    return 2.0 ** (1 - np.minimum(units, 1000))


def bootstrap_p(estimates: Any, differences: Scores, units: Any) -> Scores:
    """The two-sided p-value for each row of resampled differences between two runs.

    The p-value is NaN where the units are so few that no difference could be significant.
    """
    drawn = np.isfinite(differences)
    count = drawn.sum(axis=-1)
    differences = np.where(drawn, differences, np.nan).round(9)
    side = np.sign(np.round(estimates, 9))[..., np.newaxis]
    crossing = (side * differences <= 0).sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(differences, axis=-1) / count
        spread = np.sqrt(np.nansum((differences - mean[..., np.newaxis]) ** 2, axis=-1) / count)
        # Where no draw crosses zero, a normal approximation gives the p-value. Counting draws
        # cannot give a p-value small enough to survive a correction for a hundred comparisons.
        tail = np.minimum(scipy.special.ndtr(-np.abs(mean / spread)), 1 / count)
        p_value = 2 * np.where(crossing, crossing / count, tail)
    floor = least_p(units)
    return np.where(floor < ALPHA, np.clip(np.nan_to_num(p_value, nan=1), floor, 1), np.nan)


def holm(p_values: Scores) -> Scores:
    """Holm's correction for multiple comparisons. A missing p-value counts as 1."""
    p_values = np.nan_to_num(p_values, nan=1)
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


class StudentTests:
    """The interval and the test of a mean score, where an item may score any value up to 100."""

    interval_name = "Student’s"
    test_name = "the paired t-test"
    about_averaged_samples = ""
    is_exact = False

    def interval(self, scores: Scores) -> tuple[float, float]:
        low, high = t_interval(scores)
        return low, min(high, 100)

    def pairs(self, item_scores: pd.DataFrame) -> Pairs:
        return paired_tests(item_scores, choices=self.is_exact)

    def test_used_on(self, item_scores: pd.DataFrame) -> str:
        is_right_or_wrong = self.is_exact and np.isin(item_scores, (0, 100)).all()
        return "McNemar's exact test" if is_right_or_wrong else "paired t-test"


class ExactTests(StudentTests):
    """The interval and the test of a mean score, where each answer is right or wrong."""

    interval_name = "Wilson’s"
    test_name = "McNemar’s exact test"
    is_exact = True
    about_averaged_samples = (
        "For averaged samples, Student’s interval and the paired t-test stood in."
    )

    def interval(self, scores: Scores) -> tuple[float, float]:
        return wilson_interval(scores) if len(scores) else super().interval(scores)


def mean_tests_of(pack: Pack) -> StudentTests:
    return getattr(pack.kind.analysis, "mean_tests", StudentTests())
