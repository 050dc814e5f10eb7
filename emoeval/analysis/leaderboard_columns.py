"""What a leaderboard shows beside its scores: other metrics, classes, and a breakdown by tag.

The page, the command and the exported table all take their columns of metrics from here.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from emoeval.analysis.classes import per_class
from emoeval.analysis.leaderboard import ranked_board, standings
from emoeval.analysis.metrics import MEAN_SCORE, Column, Metric, metric_of, metrics_of
from emoeval.analysis.overlap import bertscore_by_run
from emoeval.analysis.results import Results
from emoeval.analysis.slices import breakdown
from emoeval.formatting import listed

_DISTANCE = MEAN_SCORE._replace(lower_is_better=True, skips_unreadable=True)


class MetricColumn(NamedTuple):
    heading: str
    metric: Metric
    values: Mapping[str, float]  # by run id
    is_times_100: bool = False


def metric_columns(
    results: Results, board: pd.DataFrame, names: Iterable[str] | None = None
) -> list[MetricColumn]:
    """A column for the metric that ranks the board, and then one for each other named metric.

    The empty name is the mean score. The default is the mean score, and each of the kind's
    `COLUMNS` that some run has a value for.
    """
    kind, ranked_by = results.pack.kind, results.query.metric
    offered: dict[str, Column] = getattr(kind.analysis, "COLUMNS", {})
    by_run = dict(zip(board["run"], board["metrics"], strict=True))
    if names is None:
        names = ["", *(name for name in offered if any(name in own for own in by_run.values()))]

    def column(name: str) -> MetricColumn:
        if not name:
            return MetricColumn(kind.score_name, MEAN_SCORE, _scores_by_run(standings(results)))
        metric = metrics_of(results.pack).get(name, MEAN_SCORE)
        heading, factor = offered.get(name, Column(metric.title))
        values = {run: own[name] for run, own in by_run.items() if name in own}
        if factor == 1:  # a distance on the pack's scale, such as the mean gap
            return MetricColumn(heading, _DISTANCE, values)
        return MetricColumn(heading, metric, {run: 100 * x for run, x in values.items()}, True)

    metric = metric_of(results)
    first = MetricColumn(metric.title, metric, _scores_by_run(board), bool(ranked_by))
    return [first, *(column(name) for name in dict.fromkeys(names) if name != ranked_by)]


def _scores_by_run(board: pd.DataFrame) -> dict[str, float]:
    return dict(zip(board["run"], board["score"], strict=True))


def about_columns(columns: Sequence[MetricColumn], board: pd.DataFrame) -> list[str]:
    """Sentences on the columns' scale and direction, and on how they treat unreadable replies."""
    sentences = []
    if scaled := [column.heading for column in columns if column.is_times_100]:
        sentences.append(f"Shown times 100, as scores are: {listed(scaled)}.")
    if lower := [column.heading for column in columns if column.metric.lower_is_better]:
        sentences.append(f"Lower is better for {listed(lower)}.")
    skipping = [column.heading for column in columns if column.metric.skips_unreadable]
    if skipping and (board["readable"] < board["answered"]).any():
        sentences.append(f"Unreadable replies are always left out of {listed(skipping)}.")
    return sentences


def full_leaderboard(
    results: Results, by: str | None = None, classes: bool = False, bertscore: bool = False
) -> pd.DataFrame:
    """The ranked leaderboard with the extras that `emoeval.leaderboard` offers."""
    board = ranked_board(results).copy()
    board["metrics"] = board["metrics"].map(dict)  # copies, so that a caller cannot spoil the cache
    board.attrs["signature"] = results.signature
    if classes:
        board["classes"] = [per_class(results, run).to_dict("index") for run in board["run"]]
    if bertscore:
        means, model = bertscore_by_run(results)
        board.attrs["signature"] += f"|bertscore:{model}"
        for run, metrics in zip(board["run"], board["metrics"], strict=True):
            if run in means:
                metrics["bertscore"] = means[run]
    if by:
        cells: dict[str, dict[str, Any]] = {run: {} for run in board["run"]}
        for cell in breakdown(results, by).to_dict("records"):
            cells[cell.pop("run")][cell.pop("value")] = cell
        board["by"] = list(cells.values())
    return board


def leaderboard_summary(results: Results, board: pd.DataFrame) -> dict[str, Any]:
    """A `full_leaderboard` as the command's JSON and the HTTP endpoint give it."""
    return {
        "signature": board.attrs["signature"],
        "reported_metric": results.pack.reported_metric or None,
        "rows": board.to_dict("records"),
    }
