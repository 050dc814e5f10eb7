"""What the app draws for rated items: the figures of what a run over-rates and under-rates."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from emoeval.formatting import counted, listed, signed
from emoeval.kinds.intensity import analysis
from emoeval.web.charts.chart_types import Axis, heat_map, intervals, scatter
from emoeval.web.charts.style import ACCENT, MUTED
from emoeval.web.pages.figures.one_run import item_counts
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection
from emoeval.web.pages.spreads import scales

LABELS_EACH_WAY = 7
MOST_POINTS = 300

spread = scales


def _over_and_under_rated(selection: Selection, run: str) -> Iterator[Figure]:
    bias = analysis.label_bias(selection.results, run)
    if bias.empty:
        return
    # Ranked by the interval's end nearer to zero, so that three stray items do not top the list.
    over = bias[bias["bias"] > 0].nlargest(LABELS_EACH_WAY, "low")
    under = bias[bias["bias"] < 0].nsmallest(LABELS_EACH_WAY, "high")
    table = pd.concat([over, under]).sort_values("bias", ascending=False)
    table = table.rename(columns={"label": "name"}).assign(
        colour=ACCENT,
        shape="circle",
        hollow=(table["low"] <= 0) & (table["high"] >= 0),
        link=[selection.worst_link(run, "rating", label) for label in table["label"]],
    )
    error = analysis.ratings(selection.results, run)["error"].mean()
    text = f"Its ratings are {signed(error, 2)} from the reference on average."
    for verb, labels in (("over", over[over["low"] > 0]), ("under", under[under["high"] < 0])):
        if len(labels):
            text += f" It most clearly {verb}-rates {listed(list(labels['label'][:3]))}."
    yield Figure(
        "What it over-rates and under-rates",
        f"The clearest {len(table)} of {len(bias)} labels with {analysis.LEAST_LABEL_ITEMS} items "
        "or more, uncorrected. A hollow mark may be zero.",
        [Finding(text)],
        intervals(table, "bias", "Its rating minus the reference", [0], (-1, 1)),
    )


def _against_references(selection: Selection, run: str) -> Iterator[Figure]:
    ratings = analysis.ratings(selection.results, run)
    if ratings.empty:
        return
    link = partial(selection.worst_link, run, "rated")
    table, shade, remark = item_counts(ratings, "ratings", ["reference", "rating"], link)
    table["outlined"] = table["reference"] == table["rating"]
    scale = list(selection.pack.points)
    across, down = Axis("reference", "Reference", scale), Axis("rating", "Its rating", scale[::-1])
    about = f"Outlined cells agree; those above are over-rated.{remark}"
    yield Figure("Ratings against references", about, chart=heat_map(table, across, down, shade))


def _plane(selection: Selection, run: str) -> Iterator[Figure]:
    """A scatter, if every item is rated on the same two labels, such as valence and arousal."""
    pack, labels = selection.pack, tuple(selection.pack.items[0].names)
    if len(labels) != 2 or any(tuple(item.names) != labels for item in pack.items):
        return
    errors = analysis.ratings(selection.results, run).groupby(["item", "label"])["error"].mean()
    rows = []
    for item_id in errors.index.unique("item")[:MOST_POINTS]:
        item, link = pack.by_id[item_id], selection.explore_link(runs=[run], item=item_id)
        reference = [item.reference[label] for label in labels]
        given = [item.reference[label] + errors[item_id, label] for label in labels]
        rows.append((item_id, pack.heading(item), "Reference", *reference, link))
        rows.append((item_id, pack.heading(item), "Its mean rating", *given, link))
    if not rows:
        return
    low, high = pack.scale
    chart = scatter(
        pd.DataFrame(rows, columns=["item", "name", "group", "across", "up", "link"]),
        Axis("across", labels[0], pack.scale),
        Axis("up", labels[1], pack.scale),
        {"Reference": (MUTED, "circle"), "Its mean rating": (ACCENT, "diamond")},
        ((low + high) / 2, low, (low + high) / 2, high),
        joined_by="item",
    )
    about = f"A line joins the two for each of {counted(len(rows) // 2, 'item')}."
    yield Figure(f"{labels[0]} against {labels[1].lower()}", about, chart=chart)


FIGURES = (_plane, _over_and_under_rated, _against_references)
