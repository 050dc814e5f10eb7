"""How a run's talks went and ended."""

from statistics import fmean

import pandas as pd

from emoeval.analysis.filters import Filter, rows_matching
from emoeval.analysis.metrics import Column
from emoeval.analysis.results import Results, cached_on_results
from emoeval.kinds.conversation.item import COMFORTED, FED_UP


def _ending_at(mood: float) -> str:
    if mood < FED_UP:
        return "fed up"
    return "out of time" if mood < COMFORTED else "comforted"


@cached_on_results
def endings(results: Results, run_id: str) -> pd.DataFrame:
    """How each talk ended. A talk's score is the partner's last mood."""
    rows = [
        (row.item, _ending_at(row.score))
        for row in results.rows_of(run_id)
        if row.score is not None
    ]
    return pd.DataFrame(rows, columns=["item", "ending"])


def other_metrics(results: Results, run_id: str) -> dict[str, float]:
    if (ended := endings(results, run_id)["ending"]).empty:
        return {}
    return {"comforted": fmean(ended == "comforted"), "fed_up": fmean(ended == "fed up")}


COLUMNS = {"comforted": Column("Share comforted"), "fed_up": Column("Share fed up")}
FILTERS = {"ending": Filter("with {0}, they leave {1}", rows_matching(endings, "ending"))}
