"""The figures of models side by side: their scores on each benchmark, and a scatter of two."""

import pandas as pd

from emoeval.analysis.all_packs import AllPacks, representative_runs
from emoeval.analysis.fitted_line import FURTHEST, fitted_line, measures, usual_pair
from emoeval.analysis.metrics import metrics_of, with_reported_metric
from emoeval.analysis.models_by_packs import ModelsByPacks
from emoeval.formatting import counted, figure, listed, short_name, signed
from emoeval.web.charts.chart_types import Axis, scatter
from emoeval.web.charts.style import ACCENT
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.view import View


def table_figure(found: ModelsByPacks) -> Figure:
    about = "Each row is over the items that its models share. A score opens its worst items."
    if len(found.models) == 2:
        first, second = map(short_name, found.models)
        about += (
            f" The difference is {first} minus {second}, bold where p is under 0.05 before any "
            f"correction. “Got worse” is where {first} beats {second}."
        )
    drawn = found.table(on_page=True)
    about = " ".join([about, *drawn.remarks])
    return Figure(f"{found.title} on each benchmark", about, table=drawn)


def axes(all_packs: AllPacks, view: View) -> tuple[dict[str, str], str, str]:
    """The title of each measure that can be plotted, and the two to plot, as x and y."""
    table, packs = measures(all_packs), all_packs.results
    titles = {name: packs[name].pack.shown_name if name in packs else name for name in table}
    for name in titles.keys() & packs.keys():
        pack = packs[name].pack
        if metric := with_reported_metric(packs[name].query, pack).metric:
            titles[name] += f" ({metrics_of(pack)[metric].title})"
    x, y = usual_pair(table, [name for name in table if name not in packs])
    asked = view.profile
    across = asked.x if asked.x in titles else x
    up = asked.y if asked.y in titles else y
    return titles, across, up


def plot(all_packs: AllPacks, view: View) -> Figure:
    """A dot for each model, at its scores on two measures, with the least-squares line."""
    titles, x, y = axes(all_packs, view)
    line = fitted_line(measures(all_packs), x, y)
    points, furthest = line.points, line.points.head(FURTHEST)
    pack = next((name for name in (y, x) if name in all_packs.results), "eq-bench")
    by_model = representative_runs(all_packs.results[pack]) if pack in all_packs.results else {}
    # A dot opens its model's worst items on a benchmark that is plotted.
    runs = [(by_model[model].id,) if model in by_model else None for model in points["model"]]
    findings = [
        Finding(f"Over {counted(len(points), 'model')}, r is {figure(line.r, 2)}.", firm=True)
    ]
    for is_below, named in furthest.groupby(furthest["above"] < 0):
        names = [f"{short_name(row.model)} ({signed(row.above)})" for row in named.itertuples()]
        side = "below" if is_below else "above"
        findings.append(Finding(f"Furthest {side} the line: {listed(names)}."))
    drawn = pd.DataFrame(
        {
            "model": points["model"],
            "across": points["x"],
            "up": points["y"],
            "group": "Models",
            "text": furthest["model"].map(short_name).reindex(points.index, fill_value=""),
            "link": [View(pack=pack, runs=run, sort="worst").link() for run in runs],
        }
    )
    ends = [points["x"].min(), points["x"].max()]
    fitted = [line.slope * end + line.intercept for end in ends]
    heights = [min(points["y"].min(), *fitted), max(points["y"].max(), *fitted)]
    chart = scatter(
        drawn,
        Axis("across", titles[x], ends),
        Axis("up", titles[y], heights),
        {"Models": (ACCENT, "circle")},
        (ends[0], fitted[0], ends[1], fitted[1]),
    )
    about = "Every model that has both, with the least-squares line."
    if view.query.filters or view.query.rescores:
        about += " These are each benchmark’s own scores, on all its items."
    if {x, y} - set(all_packs.results):
        about += " The outside figures are from IBM’s BenchBench and the Open LLM Leaderboard; "
        about += "a quantised model has the figure of its original."
    return Figure(f"{titles[y]} against {titles[x]}", about, findings, chart)
