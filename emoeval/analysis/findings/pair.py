"""Findings about where two runs differ.

Only the items that either run wins are searched. An item counts as `wrong` if the first run loses.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from emoeval.analysis.compare import compare
from emoeval.analysis.findings.items import slices_of
from emoeval.analysis.findings.options import quoted_option
from emoeval.analysis.findings.pattern import (
    FEWEST_ITEMS,
    Bars,
    ErrorPattern,
    Evidence,
    Flags,
    RunEvidence,
    p_commoner_inside,
)
from emoeval.analysis.results import Results, run_names


def _by_losing_answer(evidence: Evidence, first: str, second: str) -> dict[str, Flags]:
    """The items, grouped by the option that the loser gave wrongly and by the one it missed."""
    rows = {
        run: {row.item: row for row in RunEvidence.of(evidence.results, run).rows}
        for run in (first, second)
    }
    groups = defaultdict(list)
    for index, item in enumerate(evidence.items):
        losing = rows[first if evidence.wrong[index] else second].get(item.id)
        if not losing or not losing.parsed:
            groups["the loser gives no readable answer"].append(index)
            continue
        for part in item.options:
            given, right = item.given_and_right_labels(part, losing.parsed)
            for label in sorted(given - right):
                groups[f"the loser answers {quoted_option(label)}"].append(index)
            for label in sorted(right - given):
                groups[f"the loser misses {quoted_option(label)}"].append(index)
    everything = np.arange(len(evidence.items))
    return {
        name: np.isin(everything, indexes)
        for name, indexes in groups.items()
        if len(indexes) >= FEWEST_ITEMS
    }


def where_runs_differ(results: Results, first: str, second: str) -> Iterator[ErrorPattern]:
    """The groups of items that one run loses, out of proportion to what it loses elsewhere."""
    pairs = compare(results, first, second).pairs
    pairs = pairs[pairs["outcome"].isin(["first wins", "second wins"])]
    places = pairs["item"].map(results.numbering.places).to_numpy(int)
    evidence = Evidence(results, places, (pairs["outcome"] == "second wins").to_numpy(bool))
    groups = _by_losing_answer(evidence, first, second)
    groups |= {
        f"the item is tagged “{name}”": inside for name, inside in slices_of(evidence).items()
    }
    names = run_names(results)
    for loser, winner, lost in ((first, second, evidence.wrong), (second, first, ~evidence.wrong)):
        for where, inside in groups.items():
            losses, wins = int(lost[inside].sum()), int((~lost[inside]).sum())
            if losses <= wins or inside.all():
                continue
            claim = (
                f"Ties aside, {names[winner]} wins {losses:,} of the {losses + wins:,} items "
                f"where {where}, and {lost[~inside].mean():.0%} of the rest"
            )
            yield ErrorPattern(
                f"{names[winner]} wins where {where}",
                claim,
                evidence.ids(inside & lost),
                (losses - wins) / len(lost),
                2 * len(groups) * p_commoner_inside(lost, inside, evidence.clusters),
                Bars("Wins there", {names[winner]: losses, names[loser]: wins}),
            )
