"""Accuracy, consistency, human alignment and interpretability. The definitions are ours."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import combinations_with_replacement
from statistics import fmean
from typing import NamedTuple

from emoeval.analysis.interpretability import interpretability
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, Row, cached_on_results
from emoeval.formatting import figure
from emoeval.kinds import Item, Pack
from emoeval.records import MODEL_VOTERS


class Measured(NamedTuple):
    value: float | None = None  # out of 100; None where the run's data cannot support it
    items: int = 0
    note: str = ""  # what stands beside the value, or what it would take to have one
    people: float | None = None


def _readable(results: Results, run_id: str) -> list[Row]:
    return [row for row in results.rows_of(run_id) if row.parsed]


def _accuracy(results: Results, run_id: str) -> Measured:
    row = standings(results).set_index("run").loc[run_id]
    scored = int(results.item_scores[run_id].count())
    judged = f"Judged by {results.judge.label}." if results.judge else ""
    note = row["caveat"] or judged * (results.pack.kind.needs_judge)
    return Measured(row["score"] if scored else None, scored, note)


def _wording(item: Item) -> Hashable:
    return frozenset(item.names), frozenset(map(frozenset, item.option_labels))


@cached_on_results
def consistency(results: Results, run_id: str) -> Measured:
    """How well two answers to one item agree, across rewordings, option orders and samples."""
    pack = results.pack
    if pack.kind.needs_judge:
        return Measured(note="Open replies have no one answer to repeat.")
    groups: dict[Hashable, Counter[tuple[float, ...]]] = defaultdict(Counter)
    firsts: dict[Hashable, Item] = {}
    for row in _readable(results, run_id):
        item = pack.by_id[row.item]
        shape = len(item.names), *map(len, item.option_labels)
        key = (item.group, "" if item.group else item.id, shape)
        first = firsts.setdefault(key, item)
        # Rewordings are compared by label where they share their labels, and else by position.
        terms = first if first is item or _wording(first) == _wording(item) else item
        groups[key][tuple(terms.encode(row.parsed or {}))] += 1
    agreements = [
        _mean_agreement(pack, firsts[key], said) for key, said in groups.items() if said.total() > 1
    ]
    if not agreements:
        flags = "--samples 3" + " --shuffle" * pack.kind.can_be_shuffled
        return Measured(note=f"It takes several answers to an item: run it with {flags}.")
    return Measured(fmean(agreements), len(agreements))


def _mean_agreement(pack: Pack, item: Item, said: Counter[tuple[float, ...]]) -> float:
    scores, pairs = [], []
    for one, other in combinations_with_replacement(said, 2):
        scores.append(item.agreement(pack, item.decode(one), item.decode(other)))
        pairs.append(said[one] * (said[one] - 1) / 2 if one == other else said[one] * said[other])
    return fmean(scores, pairs)


@cached_on_results
def human_alignment(results: Results, run_id: str) -> Measured:
    """Each person is left out in turn, and the run stands in for them."""
    pack = results.pack
    rows = (row for row in _readable(results, run_id) if row.sample == 0)
    pairs = {
        row.item: list(pack.kind.analysis.against_votes(pack, pack.by_id[row.item], row.parsed))
        for row in rows
        if pack.voters != MODEL_VOTERS and pack.by_id[row.item].votes
    }
    if not any(pairs.values()):
        return Measured(note="It takes a pack with people’s votes, such as affective-cog.")
    own, people = map(fmean, zip(*(p for each in pairs.values() for p in each), strict=True))
    items = sum(map(bool, pairs.values()))
    return Measured(own, items, f"People agree with each other {figure(people)}.", people)


def _interpretability(library: Library, results: Results, run_id: str) -> Measured:
    found = interpretability(library, results, run_id)
    if not found.judge:
        return Measured(note=found.missing + f" Run: {found.command}" * bool(found.command))
    agreement = found.expert_agreement.words if found.expert_agreement else ""
    return Measured(found.mark, found.count, f"Judged by {found.judge.label}. {agreement}".strip())


def four_metrics(library: Library, results: Results, run_id: str) -> dict[str, Measured]:
    return {
        "accuracy": _accuracy(results, run_id),
        "consistency": consistency(results, run_id),
        "human alignment": human_alignment(results, run_id),
        "interpretability": _interpretability(library, results, run_id),
    }
