"""Figures that look for faults in the benchmark itself, such as doubtful answer keys."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from emoeval.analysis import audit
from emoeval.analysis.browse import tag_counts
from emoeval.analysis.query import link_ending, token
from emoeval.formatting import counted, difference_from_key, figure
from emoeval.web.charts.chart_types import Axis, count_bars, sample_of_dots, scatter
from emoeval.web.charts.style import ACCENT, INK
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection

FINDINGS_SHOWN = 8
BAND = 20  # the width of a bar of mean scores, in points
RUNS_TO_OPEN = 4


def the_pack(selection: Selection) -> Iterator[Figure]:
    figures = [draw(selection) for draw in (_discrimination, _baselines, _duplicates)]
    if any(item.reference for item in selection.pack.items):
        figures.insert(0, _suspects(selection))
    return (each for each in figures if each.findings or each.chart)


def _suspects(selection: Selection) -> Figure:
    strongest = audit.strongest_runs(selection.results)
    suspects = audit.suspect_references(selection.results)
    link = selection.explore_link(
        "suspect", runs=strongest[:RUNS_TO_OPEN], sort="suspect", alone=True
    )
    findings = [Finding(f"{counted(len(suspects), 'reference')} to look at again.", link)]
    for row in suspects.head(FINDINGS_SHOWN).itertuples():
        key = selection.pack.by_id[row.item].reference
        text = f"Item {row.item}: they say {difference_from_key(row.consensus, key)}."
        findings.append(Finding(text, link + link_ending("item", row.item), "Open"))
    if len(strongest) < audit.FEWEST_ON_PANEL:
        findings = [Finding(audit.PANEL_TOO_SMALL)]
    elif suspects.empty:
        findings = [Finding("None: where the strongest runs miss, they miss in different ways.")]
    about = (
        "Where the strongest runs agree with each other against the key, "
        "most suspect first. Suspect is not wrong: models share their blind spots."
    )
    return Figure("Suspect references", about, findings)


def _discrimination(selection: Selection) -> Figure:
    """A dot for each item: how hard it is, and how well it tells strong runs from weak ones."""
    table = audit.item_statistics(selection.results).dropna(subset="mean")
    placed = table.dropna()
    if placed.empty:
        return _difficulty(selection, table)
    suspects = audit.suspect_references(selection.results)["item"]
    dots, sampled = sample_of_dots(placed)
    dots = dots.assign(
        group=np.where(dots["item"].isin(suspects), "Suspect reference", "Other items"),
        link=[selection.explore_link(token("item", item)) for item in dots["item"]],
    )
    low = min(0, placed["mean"].min())
    chart = scatter(
        dots,
        Axis("mean", "Mean score (harder to the left)", [low, 100]),
        Axis("discrimination", "Discrimination", [min(-0.2, placed["discrimination"].min()), 1]),
        {"Other items": (ACCENT, "circle"), "Suspect reference": (INK, "diamond")},
        (low, 0, 100, 0),
    )
    about = "Discrimination is how well an item’s scores correlate with the same runs’ on the rest."
    about += sampled
    if len(placed) < len(table):
        about += f" {counted(len(table) - len(placed), 'item')} with no spread cannot be placed."
    backward = int((placed["discrimination"] < 0).sum())
    text = f"On {counted(backward, 'item')}, stronger runs do worse than weaker ones."
    findings = [Finding(text, selection.explore_link(token("backward")) if backward else "")]
    return Figure("Item difficulty and discrimination", about, findings, chart)


def _difficulty(selection: Selection, table: pd.DataFrame) -> Figure:
    """Bars of the items' mean scores, for a pack with too few runs to measure discrimination."""
    about = f"Discrimination takes {audit.LEAST_RUNS_TO_DISCRIMINATE} or more whole runs."
    if table.empty:
        return Figure("Item difficulty", about, [Finding("This pack has no whole run yet.")])
    sizes = (table["mean"] // BAND * BAND).astype(int).value_counts().sort_index()
    bands = pd.DataFrame(
        {
            "name": "100" if low == 100 else f"{figure(low, 0)} to under {figure(low + BAND, 0)}",
            "count": count,
            "link": selection.explore_link(token("mean", low, low + BAND)),
        }
        for low, count in sizes.items()
    )
    chart = count_bars(bands, "Items")
    return Figure("Item difficulty", f"By the mean score of the whole runs. {about}", chart=chart)


def _baselines(selection: Selection) -> Figure:
    findings = [
        Finding(
            f"{row.model} scores {figure(row.score)}, which beats {counted(row.beats, 'run')}.",
            selection.worst_link(row.run),
            "See its answers",
        )
        for row in audit.blind_baselines(selection.results).itertuples()
    ]
    sizes = tag_counts(selection.pack)
    for rule in audit.shortcuts(selection.results):
        items = counted(sizes[rule.tag, rule.value], "item")
        findings.append(Finding(rule.text, selection.explore_link(rule.filter), f"See the {items}"))
    about = "None of these reads, sees or hears an item."
    return Figure("What blind baselines score", about, findings)


def _duplicates(selection: Selection) -> Figure:
    pairs = audit.near_duplicates(selection.results)
    findings = [
        Finding(
            f"{selection.name(row.first)} and {selection.name(row.second)}: {row.same:.0%} alike, "
            f"on {round(row.same * row.items):,} of {counted(row.items, 'item')}.",
            selection.explore_link(
                token("same-miss", row.first, row.second), runs=[row.first, row.second], alone=True
            ),
        )
        for row in pairs.head(FINDINGS_SHOWN).itertuples()
    ]
    about = (
        f"{counted(len(pairs), 'pair')} of runs give exactly the same answer on "
        f"{audit.DUPLICATE_SHARE:.0%} or more of the items where either falls short."
    )
    return Figure("Near-duplicate runs", about, findings)
