"""Figures of what a run over-rates and under-rates."""

from collections.abc import Iterator

import pandas as pd

from emoeval.charts.planes import Axis, grid
from emoeval.charts.rows import intervals
from emoeval.charts.style import ACCENT
from emoeval.formatting import listed, signed
from emoeval.kinds.intensity import analysis
from emoeval.pages.figures.figure import Figure, Finding
from emoeval.pages.figures.item_counts import item_counts
from emoeval.pages.scales import scales
from emoeval.pages.selection import Selection

LABELS_EACH_WAY = 7
COLUMNS = {"pearson": "r", "ccc": "CCC"}

spread = scales


def _bias(selection: Selection, run: str) -> Iterator[Figure]:
    bias = analysis.label_bias(selection.results, run)
    if bias.empty:
        return
    # By the end of the interval nearer to zero, so that three stray items do not top the list.
    over = bias[bias["bias"] > 0].nlargest(LABELS_EACH_WAY, "low")
    under = bias[bias["bias"] < 0].nsmallest(LABELS_EACH_WAY, "high")
    table = pd.concat([over, under]).sort_values("bias", ascending=False)
    table = table.rename(columns={"label": "name"}).assign(
        colour=ACCENT,
        shape="circle",
        hollow=(table["low"] <= 0) & (table["high"] >= 0),
        link=[selection.worst_where(run, "rating", run, label) for label in table["label"]],
    )
    error = analysis.ratings(selection.results, run)["error"].mean()
    text = f"Its ratings are {signed(error, 2)} from the reference on average."
    for verb, labels in (("over", over[over["low"] > 0]), ("under", under[under["high"] < 0])):
        if len(labels):
            text += f" It most clearly {verb}-rates {listed(list(labels['label'][:3]))}."
    yield Figure(
        "What it over-rates and under-rates",
        f"The clearest {len(table)} of {len(bias)} labels with {analysis.LEAST_LABEL_ITEMS} items "
        "or more. The intervals are not corrected for that; a hollow mark’s includes zero.",
        [Finding(text)],
        intervals(table, "bias", "Rating less reference", [0], (-1, 1)),
    )


def _calibration(selection: Selection, run: str) -> Iterator[Figure]:
    ratings = analysis.ratings(selection.results, run)
    table, weight, remark = item_counts(ratings, "ratings", "reference", "rating")
    if table.empty:
        return
    cells = zip(table["reference"], table["rating"], strict=True)
    table = table.assign(
        text=table["count"],
        outlined=table["reference"] == table["rating"],
        link=[selection.worst_where(run, "rated", run, *cell) for cell in cells],
    )
    scale = list(selection.pack.points)
    across, down = Axis("reference", "Reference", scale), Axis("rating", "Its rating", scale[::-1])
    about = f"Outlined cells agree; those above are over-rated.{remark}"
    chart = grid(table, across, down, weight)
    yield Figure("Ratings against references", about, chart=chart)


FIGURES = (_bias, _calibration)
