"""Two runs, item by item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emoeval.analysis.intervals import right_or_wrong, t_interval
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import ALPHA, paired_tests
from emoeval.errors import EmoevalError

# Under the distance metric, one rating off by 3 costs about this much.
CLEAR_LEAD = 10
FAILING = 50
OUTCOMES = ("first wins", "second wins", "both fail", "level")


@dataclass(frozen=True)
class Comparison:
    difference: float
    low: float
    high: float
    p_value: float
    test: str
    pairs: pd.DataFrame  # item, first, second, outcome; the widest gaps first

    @property
    def real(self) -> bool:
        return self.p_value < ALPHA

    def items(self, outcome: str) -> list[str]:
        return list(self.pairs["item"][self.pairs["outcome"] == outcome])


@cached_on_results
def compare(results: Results, first: str, second: str) -> Comparison:
    """First less second, over the items that both have a score for."""
    scores = results.item_scores
    both = pd.DataFrame({"first": scores[first], "second": scores[second]}).dropna()
    if both.empty:
        raise EmoevalError(f"{first} and {second} have no scored item in common.")
    choices = results.pack.kind.right_or_wrong
    lead = both["first"] - both["second"]
    outcome = np.select(
        [both.max(axis="columns") < FAILING, lead >= CLEAR_LEAD, lead <= -CLEAR_LEAD],
        ["both fail", "first wins", "second wins"],
        "level",
    )
    pairs = both.assign(outcome=outcome).loc[lead.abs().sort_values(ascending=False).index]
    return Comparison(
        lead.mean(),
        *t_interval(lead.to_numpy()),
        paired_tests(both, choices).p_value[0, 1],
        "McNemar's exact test" if choices and right_or_wrong(both.to_numpy()) else "paired t-test",
        pairs.rename_axis("item").reset_index(),
    )
