"""What the searches for findings share: their input, their output and their two tests.

A *cluster* is a group of items that are not independent, such as one speaker's clips.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from emoeval.analysis.metrics import cluster_numbers
from emoeval.analysis.mistakes import first_answers, is_error
from emoeval.analysis.results import Results, Row
from emoeval.formatting import counted
from emoeval.kinds import Item
from emoeval.records import Answer

Flags = NDArray[np.bool_]
FEWEST_ITEMS = 5


class Bars(NamedTuple):
    """A finding's small chart."""

    title: str
    values: Mapping[str, float]
    form: str = "{:,.0f}"  # how each value is written


class ErrorPattern(NamedTuple):
    key: str  # names the pattern in a link
    claim: str  # one sentence, without its full stop
    items: list[str]
    weight: float  # the share of the errors that the pattern accounts for
    p_value: float  # corrected for all the patterns that the same search tried
    bars: Bars

    @property
    def summary(self) -> dict[str, Any]:
        return {"text": f"{self.claim}.", "items": self.items}


@dataclass(frozen=True)
class Evidence:
    """Some items, and which of them are `wrong`. Every array has one entry for each item."""

    results: Results
    places: NDArray[Any]  # each item's index in the pack
    wrong: Flags

    @cached_property
    def items(self) -> list[Item]:
        return [self.results.pack.items[place] for place in self.places]

    @cached_property
    def clusters(self) -> NDArray[Any]:
        return np.asarray(cluster_numbers(self.results)[self.places])

    @cached_property
    def errors(self) -> int:
        return int(self.wrong.sum())

    def ids(self, chosen: NDArray[Any]) -> list[str]:
        """The ids of the items that these flags or positions pick, each once, in pack order."""
        return [self.results.numbering.ids[place] for place in np.unique(self.places[chosen])]


@dataclass(frozen=True)
class RunEvidence(Evidence):
    """One run's first answer to each item, and whether that answer is an error."""

    run: str
    rows: Sequence[Row]
    below: float | None  # the score under which an answer is an error, if not the usual score

    @classmethod
    def of(cls, results: Results, run: str, below: float | None = None) -> "RunEvidence":
        table = first_answers(results, run)
        wrong = is_error(results, table, below)
        return cls(results, table.item, wrong, run, results.rows(table), below)

    @cached_property
    def answers(self) -> list[Answer]:
        """The replies themselves, which have to be read from the run's file."""
        wanted = {(row.item, row.sample) for row in self.rows}
        stored = self.results.runs[self.run].answers
        by_item = {each.item: each for each in stored if (each.item, each.sample) in wanted}
        return [by_item[row.item] for row in self.rows]

    def of_its_errors(self, count: int) -> str:
        return f"{count:,} of its {counted(self.errors, 'error')}"

    def more_errors_inside(
        self, inside: Flags, key: str, where: str, name: str, tried: int = 1
    ) -> list[ErrorPattern]:
        """The pattern, if any, that the run errs more often on the items `inside` than the rest.

        `where` ends "the 40 items …", `name` labels their bar, and `tried` multiplies the p-value.
        """
        size, errors = int(inside.sum()), int(self.wrong[inside].sum())
        if min(size, len(inside) - size) < FEWEST_ITEMS or not errors:
            return []
        rate, usual = errors / size, float(self.wrong[~inside].mean())
        excess = errors - size * usual  # the errors beyond what the rate on the rest would give
        claim = (
            f"It is wrong on {errors:,} of the {size:,} items {where} ({rate:.0%}), against "
            f"{usual:.0%} of the rest, or about {counted(round(excess), 'error')} more"
        )
        p_value = tried * p_commoner_inside(self.wrong, inside, self.clusters)
        bars = Bars("Wrong", {name: rate, "The rest": usual}, "{:.0%}")
        items = self.ids(inside & self.wrong)
        return [ErrorPattern(key, claim, items, excess / self.errors, p_value, bars)]


def p_positive_sum(values: NDArray[Any], clusters: NDArray[Any], lost_freedom: float = 0) -> float:
    """The one-sided p-value that the values add up to more than zero: a t-test on cluster sums.

    `lost_freedom` is the degrees of freedom that were used up in making the values.
    """
    sums = np.bincount(clusters, values)[np.bincount(clusters) > 0]
    freedom = len(sums) - 1 - lost_freedom
    if freedom < 1 or sums.sum() <= 1e-9:
        return 1.0
    with np.errstate(divide="ignore"):
        t = sums.mean() / (sums.std(ddof=1 + lost_freedom) / np.sqrt(len(sums)))
    # A few equal values have no spread, so the t-test gives 0. A sign test sets the lower limit.
    least = 0.5 ** min(int(np.count_nonzero(values)), 1000)
    return max(float(scipy.special.stdtr(freedom, -t)), least)


def p_commoner_inside(outcome: Flags, inside: Flags, clusters: NDArray[Any]) -> float:
    """The one-sided p-value that the outcome is commoner `inside` than outside.

    Fisher's exact test is sound for small counts, and the t-test for clusters. Both must agree.
    """
    if not inside.any() or inside.all():
        return 1.0
    covariances = (inside - inside.mean()) * (outcome - outcome.mean())
    # If `inside` holds whole clusters, such as all male speakers, the test loses one degree of
    # freedom. If it holds the same share of every cluster, as an emotion may, the test loses none.
    shares = np.bincount(clusters, inside)[clusters] / np.bincount(clusters)[clusters]
    by_cluster = p_positive_sum(
        covariances, clusters, lost_freedom=float(shares.var() / inside.var())
    )
    # Fisher's test: the hypergeometric chance of at least this many outcomes inside.
    total, size, hits = len(outcome), int(inside.sum()), int(outcome.sum())
    more = np.arange((outcome & inside).sum(), min(size, hits) + 1)
    ways = _log_binomial(hits, more) + _log_binomial(total - hits, size - more)
    return max(by_cluster, float(np.exp(ways - _log_binomial(total, size)).sum()))


def _log_binomial(among: int, chosen: Any) -> Any:
    """Written out because `scipy.stats` would take a second to import."""
    return -np.log(among + 1) - scipy.special.betaln(among - chosen + 1, chosen + 1)
