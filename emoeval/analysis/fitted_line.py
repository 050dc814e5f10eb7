"""Fit one measure of the models on another, such as their eq-bench score on their MMLU score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from emoeval.analysis.all_packs import AllPacks, representative_runs
from emoeval.analysis.leaderboard import leaderboard, standings
from emoeval.analysis.results import Results, cached_on_results
from emoeval.errors import EmoevalError, unknown

FURTHEST = 4  # how many of the models furthest from the line are named


@cached_on_results
def _scores_of_complete_runs(results: Results) -> dict[str, float]:
    """The score of each model that answered every item."""
    board = (leaderboard(results) if results.query.metric else standings(results)).set_index("run")
    scores = board["score"][board["answered"] == len(results.pack.items)].dropna()
    runs = representative_runs(results).items()
    return {model: scores[run.id] for model, run in runs if run.id in scores}


def measures(packs: AllPacks, as_reported: bool = True) -> pd.DataFrame:
    """A row for each model. A column for each pack, and for each outside figure such as MMLU.

    With `as_reported`, a pack is measured by the metric that its field reports.
    """
    columns: dict[str, dict[str, float]] = {}
    for name, results in packs.results.items():
        measured = packs.by_reported_metric(results) if as_reported else results
        columns[name] = _scores_of_complete_runs(measured)
        columns |= results.pack.other_scores
    return pd.DataFrame({name: column for name, column in columns.items() if len(column) > 2})


class Line(NamedTuple):
    """The least-squares line of one measure on another."""

    points: pd.DataFrame  # model, x, y, and how far `above` the line; the furthest first
    r: float
    slope: float
    intercept: float


def fitted_line(table: pd.DataFrame, x: str, y: str) -> Line:
    """`x` and `y` name two columns of `measures`, in upper or lower case."""
    columns = {name.casefold(): name for name in table}
    if lacking := [name for name in (x, y) if name.casefold() not in columns]:
        raise unknown("column with three models or more called", lacking[0], table.columns)
    points = pd.DataFrame({"x": table[columns[x.casefold()]], "y": table[columns[y.casefold()]]})
    points = points.dropna().rename_axis("model").reset_index()
    if len(points) < 3 or points[["x", "y"]].nunique().min() < 2:
        raise EmoevalError(f"It takes three models that have both {x} and {y}, and differ in them.")
    slope, intercept = np.polyfit(points["x"], points["y"], 1)
    points["above"] = points["y"] - (slope * points["x"] + intercept)
    points = points.sort_values("above", key=abs, ascending=False, ignore_index=True)
    return Line(points, points["x"].corr(points["y"]), slope, intercept)


def usual_pair(table: pd.DataFrame, outside: Sequence[str]) -> tuple[str, str]:
    """The default x and y: the two columns of `measures` that most models have.

    y is always a pack. x is the first of the `outside` figures, if three models have both.
    """
    present = table.notna().astype(int)
    shared = (present.T @ present).to_dict()
    pairs = [(x, y) for x in table for y in table if x != y and y not in outside]
    counts = {(x, y): shared[x][y] for x, y in pairs if shared[x][y] > 2}
    return max(counts, key=lambda pair: (pair[0] in outside[:1], counts[pair]), default=("", ""))
