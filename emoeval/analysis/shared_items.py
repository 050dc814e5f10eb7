"""The items that some runs share. Runs that lack items can still be compared on those."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoeval.analysis.query import ANY_RUN
from emoeval.analysis.results import Results, cached_on_results

NEARLY_ALL = 0.9  # as a share of the items

Mask = NDArray[np.bool_]  # for each item, whether it belongs


def shared_items(among: Mask, masks: Mapping[str, Mask], least: float) -> tuple[Mask, list[str]]:
    """The items of `among` that these runs all have, and the runs that took part.

    Runs join in order. A run that would leave fewer than `least` items is skipped. So with
    `least=1`, if GPT-4 has items 1 to 50 and Claude 51 to 100, GPT-4 keeps its 50 items.
    """
    joined = []
    for name, own in masks.items():
        if (among & own).sum() >= least:
            among = among & own
            joined.append(name)
    return among, joined


def scored_items(results: Results, *runs: str, least: int = 0) -> tuple[Mask, list[str]]:
    """`shared_items`, where a run has an item if it has a score for that item."""
    masks = {run: results.item_scores[run].notna().to_numpy() for run in runs}
    return shared_items(np.ones(len(results.pack.items), bool), masks, least)


@cached_on_results
def _answered(results: Results) -> Mask:
    """A row for each item and a column for each respondent: whether the run has every sample.

    A reply that was cut short by a cap on tokens counts as answered. Otherwise a run could be
    ranked on just the items that it answers briefly.
    """
    found = np.zeros((len(results.pack.items), len(results.respondents)), bool)
    for place, run in enumerate(results.respondents):
        table = results.table_of(run)
        samples = np.bincount(table.item[~table.has("failed")], minlength=len(found))
        found[:, place] = samples >= results.runs[run].samples
    return found


def common_items(results: Results, run: str) -> Mask:
    """A run's items, minus those that other runs lack, so long as `NEARLY_ALL` are left."""
    answered, runs = _answered(results), results.respondents
    own = answered[:, runs.index(run)]
    overlaps, least = answered[own].sum(axis=0), NEARLY_ALL * own.sum()
    # Only a run that lacks a few of these items can take any away.
    close = np.flatnonzero((overlaps >= least) & (overlaps < own.sum()))
    closest_first = sorted(close, key=lambda place: -overlaps[place])
    return shared_items(own, {runs[place]: answered[:, place] for place in closest_first}, least)[0]


class SharedSet(NamedTuple):
    run: str  # the set is this run's `common_items`
    items: int  # how many
    runs: int  # how many runs answered all of these items


@cached_on_results
def shared_sets(results: Results) -> list[SharedSet]:
    """The sets of items on which more runs could be ranked than on the whole pack.

    The set that holds the most answers comes first.
    """
    answered, found = _answered(results), {}
    complete_runs = answered.all(axis=0).sum()
    for run, own in zip(results.respondents, answered.T, strict=True):
        if own.any() and not own.all():
            items = common_items(results, run)
            runs = answered[items].all(axis=0).sum()
            if runs > max(complete_runs, 1):
                found[items.tobytes()] = SharedSet(run, int(items.sum()), int(runs))
    return sorted(found.values(), key=lambda each: (-each.runs * each.items, each.run))


def run_to_share_with(results: Results, name: str) -> str:
    """The id of the named run. `ANY_RUN` means the run of the best of `shared_sets`, if any."""
    if name == ANY_RUN:
        return next((each.run for each in shared_sets(results)), "")
    return results.run(name).id
