"""Figures of what a model's answers rest on: the face, the voice or the words.

A probe asks a model each item as it is and with a change, such as without its sound.
"""

from collections.abc import Iterator

import pandas as pd

from emoeval.analysis import mistakes
from emoeval.analysis.people import surveyed
from emoeval.analysis.probe_verdict import probe_verdict
from emoeval.analysis.probes import Effect, items_with, probes
from emoeval.analysis.query import token
from emoeval.asking.item_changes import AGAIN, CHANGES
from emoeval.formatting import counted, figure, listed
from emoeval.web.charts.chart_types import Axis, heat_map, intervals
from emoeval.web.charts.style import ACCENT, MUTED
from emoeval.web.pages.change_grid import SHOW_CHANGES
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection


def probe_figures(selection: Selection) -> Iterator[Figure]:
    """A figure for each probed model: the address's run first, then those with most findings."""
    results, named = selection.results, selection.view.analyse.run
    found = probes(results)
    gaps = [effect.gap for effects in found.values() for effect in effects if effect.gap]
    # Every model's chart has the same axis, so that the charts can be compared by eye.
    ends = pd.Series([-5, 5, *(end for gap in gaps for end in (gap.low, gap.high, gap.difference))])

    def precedence(run: str) -> tuple[bool, int]:
        return run != named, -len(probe_verdict(results, run).findings)

    for run in sorted(found, key=precedence):
        yield _probed_model(selection, run, (ends.min(), ends.max()))
    if any(item.surveys for item in results.pack.items):
        yield _people_by_channel(selection)
    if len(mistakes.conflicts(results)):
        yield _conflicts(selection)


def _probed_model(selection: Selection, run: str, span: tuple[float, float]) -> Figure:
    verdict = probe_verdict(selection.results, run)
    findings = [
        Finding(each.text, _link_to_grids(selection, run, each.filter), firm=bool(each.follows))
        for each in verdict.findings
    ]
    findings += map(Finding, verdict.remarks)
    rows = [
        _effect_row(selection, effect) for effect in probes(selection.results)[run] if effect.gap
    ]
    measure = selection.metric.title if selection.results.query.metric else "Score"
    axis = f"{measure}: points lost or gained"
    chart = intervals(pd.DataFrame(rows), "difference", axis, [0], span) if rows else None
    return Figure(selection.name(run), findings=findings, chart=chart)


def _link_to_grids(selection: Selection, run: str, items_filter: str) -> str:
    """A link to the filter's items in Explore, which shows the answers under each change."""
    return selection.explore_link(items_filter, runs=[run], show=SHOW_CHANGES)


def _effect_row(selection: Selection, effect: Effect) -> dict[str, object]:
    """One change's row of the chart. It links to the items whose answer changed, or to all."""
    assert effect.gap
    if moved := items_with(effect.moved):
        items_filter, opens = "moved", f"{counted(len(moved), 'item')} whose answer changed"
    else:
        items_filter, opens = "probed", counted(len(effect.moved), "item")
    return {
        "name": f"{CHANGES[effect.change].title}: {figure(effect.moved.mean(), 0)}% flip",
        "difference": effect.gap.difference,
        "low": effect.gap.low,
        "high": effect.gap.high,
        "colour": MUTED if effect.change == AGAIN else ACCENT,
        "shape": "circle",
        "hollow": effect.run not in probe_verdict(selection.results, effect.unchanged).score_moved,
        "link": _link_to_grids(selection, effect.unchanged, token(items_filter, effect.run)),
        "opens": opens,
    }


def _people_by_channel(selection: Selection) -> Figure:
    results = selection.results
    table = surveyed(results)
    several = table["channels"].map(len) > 1
    link = selection.explore_link("surveyed", show=SHOW_CHANGES)
    asked = counted(sum(bool(item.surveys) for item in results.pack.items), "item")
    drawn = table[["score", "low", "high", "clips"]].assign(
        name=table["channels"].map(" + ".join),
        colour=several.map({True: ACCENT, False: MUTED}),
        shape=several.map({True: "diamond", False: "circle"}),
        hollow=False,
        link=link,
        opens=f"{asked} about them",
    )
    shares = [f"{figure(row.score)}% by {listed(row.channels)}" for row in table.itertuples()]
    return Figure(
        "People, by channel",
        f"{results.pack.survey_question}. That is not the models’ question, so do not set the "
        "two side by side.",
        [Finding(f"The acted feeling got {'; '.join(shares)}.", link, f"See the {asked}")],
        intervals(drawn, "score", "Share of votes for the acted feeling, %", [], (0, 100)),
    )


def _conflicts(selection: Selection) -> Figure:
    results = selection.results
    table = mistakes.count_by(mistakes.conflicts(results), "run", "follows").drop(columns="rows")
    runs = sorted(table["run"].unique(), key=lambda run: results.runs[run].channels)
    names = {r: f"{' + '.join(results.runs[r].channels)}: {selection.name(r)}" for r in runs}
    table["link"] = [selection.worst_link(x.run, "follows", x.follows) for x in table.itertuples()]
    table["run"] = table["run"].map(names)
    across = Axis("follows", "It followed", mistakes.FOLLOWS)
    down = Axis("run", None, [*names.values()])
    return Figure(
        "Which channel wins a conflict",
        "Answers where the words say one thing and the delivery another. Only a run that was "
        "given both had a choice.",
        chart=heat_map(table, across, down, "count"),
    )
