"""What to show of a pack: which runs come first, and which items, in what order."""

from collections import Counter
from collections.abc import Callable, Set
from hashlib import sha256
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from emoeval.analysis.audit import strongest_runs, suspect_references
from emoeval.analysis.leaderboard import is_incomplete, standings
from emoeval.analysis.metrics import Numbers
from emoeval.analysis.model_dates import KNOWN_FAMILIES, family_of
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.scored_runs import distinct
from emoeval.analysis.shared_items import NEARLY_ALL
from emoeval.analysis.slices import FEW_ITEMS
from emoeval.kinds import Item, Pack
from emoeval.scoring.score import MISSING

USUAL_RUNS = 4
CLEAR_MAJORITY = 0.65  # a reference that this share agrees with counts as fully confirmed
TRUST_IN_MODELS = 0.8  # where no people voted, the strongest models confirm a reference this much


@cached_on_results
def mean_scores(results: Results) -> pd.Series:
    """Each item's mean score over the runs of models and people."""
    return results.item_scores[results.respondents].mean(axis="columns")


@cached_on_results
def _disagreement(results: Results) -> pd.Series:
    """For each item, how much the runs' answers differ from one another."""
    table, ids = results.table, results.numbering.ids
    read = results.among(results.respondents) & table.has(None)
    measure = getattr(results.pack.kind.analysis, "disagreement", standard_deviation)
    spread = measure(table.item[read], table.reading[read])
    # Rounded, so that items which tie stay in the pack's order.
    return pd.Series(spread.round(9)).reindex(range(len(ids)), fill_value=0).set_axis(ids)


def _share_of_votes(pack: Pack, item: Item) -> float:
    """How far the votes on an item agree with its reference, from 0 to 1. NaN without votes."""
    shares = [s.votes.get(s.right, 0) / max(sum(s.votes.values()), 1) for s in item.surveys]
    ballots = zip(*item.votes.values(), strict=False)
    if readings := [dict(zip(item.votes, ballot, strict=True)) for ballot in ballots]:
        shares.append(fmean(item.agreement(pack, each, item.reference) for each in readings) / 100)
    return min(shares, default=np.nan)


def _teaching_value(results: Results) -> pd.Series:
    """How instructive each item is. The best have a reliable reference, and divide the models."""
    pack, table = results.pack, results.table
    scores = results.item_scores.clip(lower=0) / 100
    usual = [run for run in usual_runs(results) if run in results.respondents]

    votes = pd.Series({item.id: _share_of_votes(pack, item) for item in pack.items})
    strongest = scores[strongest_runs(results) or usual].mean(axis="columns")
    by_votes, by_models = ((each / CLEAR_MAJORITY).clip(0, 1) ** 3 for each in (votes, strongest))
    reliability = by_votes.fillna(TRUST_IN_MODELS * by_models)
    spread = sum(scores[runs].std(axis="columns", ddof=0) for runs in (usual, results.respondents))
    is_readable = results.among(usual) & table.has(None) & (table.sample == 0)
    readable_answers = np.bincount(table.item[is_readable], minlength=len(scores))
    value = (reliability * spread * readable_answers**3).fillna(0).round(9)

    # Demote an item for each better item with the same reference, so that the first items vary.
    by_reference = value.groupby(np.array([" ".join(item.right_labels) for item in pack.items]))
    return value / by_reference.rank(method="first", ascending=False) ** 2


def _run_scores(results: Results, run_id: str | None) -> pd.Series:
    if run_id is None:
        return mean_scores(results)
    # An unreadable reply is one of a run's failures, even where the protocol drops it.
    table, ids = results.table_of(run_id), results.numbering.ids
    table = table.only(~table.has(*MISSING))
    means = pd.Series(table.score).fillna(0).groupby(table.item).mean()
    return means.reindex(range(len(ids))).set_axis(ids)


def _most_suspect_first(results: Results, _: str | None) -> pd.Series:
    excess = suspect_references(results).set_index("item")["excess"]
    return -excess.reindex(list(results.pack.by_id)).astype(float)


def _shuffled(results: Results, _: str | None) -> pd.Series:
    """An order that looks random, and is the same each time."""
    return pd.Series({item: sha256(item.encode()).hexdigest() for item in results.pack.by_id})


class Sort(NamedTuple):
    label: str
    # Takes the results and the id of the run on the first card. Items with low values sort first.
    key: Callable[[Results, str | None], pd.Series]


FIRST_SORT = "telling"
SORTS = {
    "telling": Sort("Most telling", lambda results, _: -_teaching_value(results)),
    "disagreement": Sort("Most disagreement", lambda results, _: -_disagreement(results)),
    "hardest": Sort("Hardest", lambda results, _: mean_scores(results)),
    "easiest": Sort("Easiest", lambda results, _: -mean_scores(results)),
    "worst": Sort("Worst for the first model", _run_scores),
    "order": Sort("Original order", lambda results, _: pd.Series(0, list(results.pack.by_id))),
    "suspect": Sort("Most doubtful answer key", _most_suspect_first),
    "shuffled": Sort("Shuffled", _shuffled),
}


@cached_on_results
def _sorted_items(results: Results, sort: str, run_id: str | None) -> list[Item]:
    order = SORTS[sort].key(results, run_id).sort_values(kind="stable").index
    return [results.pack.by_id[item_id] for item_id in order]


@cached_on_results
def _searchable(results: Results, with_spoilers: bool) -> dict[str, str]:
    """Each item's text to search. Spoilers are the tags and ids that give away its answer."""
    hidden = () if with_spoilers else results.pack.spoilers
    return {
        item.id: " ".join(
            (
                *(item.id, item.title, item.text, item.question),
                *(f"{turn.speaker} {turn.text}" for turn in item.turns),
                *item.rated_labels,
                item.source_id if with_spoilers else "",
                *(value for tag, value in item.tags.items() if tag not in hidden),
            )
        )
        .casefold()
        .replace("’", "'")
        for item in results.pack.items
    }


def find_items(
    results: Results,
    sort: str,
    run_id: str | None = None,
    search: str = "",
    among: Set[str] | None = None,
    with_spoilers: bool = True,
) -> list[Item]:
    """The items, in the order of `sort`, that are in `among` and have every word of `search`."""
    items = _sorted_items(results, sort, run_id if sort == "worst" else None)
    if among is not None:
        items = [item for item in items if item.id in among]
    if words := search.casefold().replace("’", "'").split():
        texts = _searchable(results, with_spoilers)
        items = [item for item in items if all(word in texts[item.id] for word in words)]
        items.sort(key=lambda item: item.id != search.strip())  # an exact id comes first
    return items


def tag_counts(pack: Pack) -> Counter[tuple[str, str]]:
    return Counter(tag for item in pack.items for tag in item.tags.items())


def _means(items: Numbers, values: Numbers) -> Numbers:
    return np.bincount(items, values) / np.maximum(np.bincount(items), 1)


def chance_of_differing(items: Numbers, readings: Numbers) -> Numbers:
    """For each item, the chance that two random readings differ."""
    same = distinct(items, *readings.T)
    return _means(items, 1 - np.bincount(same)[same] / np.bincount(items)[items])


def standard_deviation(items: Numbers, readings: Numbers) -> Numbers:
    """For each item, the standard deviation of each rating, averaged."""
    squares = (_means(items, (given - _means(items, given)[items]) ** 2) for given in readings.T)
    return np.asarray(np.nanmean(np.sqrt(list(squares)), axis=0))


@cached_on_results
def ranking(results: Results) -> list[str]:
    """The ids of all runs, from the best score to the worst."""
    return list(standings(results)["run"])


def _is_constant(results: Results, run: str) -> bool:
    """Whether the run gives one and the same answer to every item."""
    table = results.table_of(run)
    readings = np.nan_to_num(table.reading[table.has(None)])
    if not results.pack.kind.reads_replies or len(readings) < FEW_ITEMS:
        return False
    return bool((readings == readings[0]).all())


@cached_on_results
def usual_runs(results: Results) -> tuple[str, ...]:
    """The runs to show by default: the pack's featured runs, if it has any.

    Otherwise take the best model of each well-known family, then models that are evenly spaced from
    best to worst, and then a baseline, until there are `USUAL_RUNS`.
    """
    varied = [run for run in results.respondents if not _is_constant(results, run)]
    if featured := tuple(run for run in results.pack.featured if run in varied):
        return featured
    board = standings(results)
    answering = board[board["run"].isin(varied) & (board["answered"] > 0)]
    nearly_all = answering["answered"] >= NEARLY_ALL * len(results.pack.items)
    incomplete = np.array([is_incomplete(results, run) for run in answering["run"]], bool)
    complete = answering[answering["ranked"] | (nearly_all & incomplete)]
    models = list((complete if len(complete) >= USUAL_RUNS - 1 else answering)["run"])
    if len(models) > USUAL_RUNS:
        step = (len(models) - 1) / (USUAL_RUNS - 1)
        spaced = [models[round(place * step)] for place in range(USUAL_RUNS)]
        best = {family_of(results.runs[run]): run for run in reversed(models)}
        well_known = [best[family] for family in KNOWN_FAMILIES if family in best]
        chosen = list(dict.fromkeys(well_known + spaced))[:USUAL_RUNS]
        return tuple(sorted(chosen, key=models.index))
    baselines = [run for run in ranking(results) if results.runs[run].origin == "baseline"]
    return (*models, *baselines[:1])[:USUAL_RUNS]
