"""A run's accuracy, consistency, human alignment and interpretability. The definitions are ours."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, combinations_with_replacement, product
from math import comb
from statistics import fmean
from typing import NamedTuple

from emoeval.analysis.all_packs import AllPacks, run_command
from emoeval.analysis.judge_agreement import expert_agreement
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, cached_on_results
from emoeval.asking.marking import can_be_marked, marks_of
from emoeval.formatting import figure
from emoeval.kinds import Item, Pack
from emoeval.records import MODEL_VOTERS, Run

Readings = Counter[tuple[float, ...]]  # how many answers gave each encoded reading


class Measured(NamedTuple):
    value: float | None = None  # out of 100; None where the run's data cannot support a value
    items: int = 0
    note: str = ""  # a remark on the value, or what it would take to have a value
    people: float | None = None  # how well people do by the same measure


@cached_on_results
def _accuracy(results: Results, run_id: str) -> Measured:
    row = standings(results).set_index("run").loc[run_id]
    scored = int(results.item_scores[run_id].count())
    judge = results.pack.kind.scoring_judge(results.judge)
    judged = f"Judged by {judge.label}." if judge else ""
    note = row["caveat"] or judged or results.about_partner
    return Measured(row["score"] if scored else None, scored, note)


def _label_sets(item: Item) -> Hashable:
    """An item's names and options, whatever their order."""
    return frozenset(item.names), frozenset(map(frozenset, item.option_labels))


@cached_on_results
def consistency(results: Results, run_id: str) -> Measured:
    """How well two answers to one item agree, across rewordings, option orders and samples."""
    pack = results.pack
    if not pack.kind.reads_replies:
        return Measured(note="Open replies have no one answer to repeat.")
    # An item and its rewordings, which share a `group`, are one question.
    readings: dict[Hashable, Readings] = defaultdict(Counter)
    first_items: dict[Hashable, Item] = {}
    for row in results.rows_of(run_id):
        if not row.parsed:
            continue
        item = pack.by_id[row.item]
        shape = len(item.names), *map(len, item.option_labels)
        question = (item.group, "" if item.group else item.id, shape)
        first = first_items.setdefault(question, item)
        # Rewordings are compared by label where they share their labels, and else by position.
        encoder = first if first is item or _label_sets(first) == _label_sets(item) else item
        readings[question][tuple(encoder.encode(row.parsed))] += 1
    agreements = [
        _mean_agreement(pack, first_items[question], counts)
        for question, counts in readings.items()
        if counts.total() > 1
    ]
    if not agreements:
        flags = "--samples 3 --shuffle" if pack.kind.takes("shuffle") else "--samples 3"
        return Measured(note=f"It takes several answers to an item: run it with {flags}.")
    return Measured(fmean(agreements), len(agreements))


def _mean_agreement(pack: Pack, item: Item, counts: Readings) -> float:
    """The mean agreement over all pairs of answers to one item."""
    scores, pairs = [], []
    for one, other in combinations_with_replacement(counts, 2):
        scores.append(item.agreement(pack, item.decode(one), item.decode(other)))
        pairs.append(comb(counts[one], 2) if one == other else counts[one] * counts[other])
    return fmean(scores, pairs)


@cached_on_results
def human_alignment(results: Results, run_id: str) -> Measured:
    """How well the run agrees with an item's voters, when it replaces each voter in turn."""
    pack, by_item = results.pack, []
    for row in results.rows_of(run_id) if pack.voters != MODEL_VOTERS else ():
        item = pack.by_id[row.item]
        if row.parsed and row.sample == 0 and item.votes:
            by_item.append(list(pack.kind.analysis.against_votes(pack, item, row.parsed)))
    if not any(by_item):
        return Measured(note="It takes a pack with people’s votes, such as affective-cog.")
    own, people = map(fmean, zip(*chain.from_iterable(by_item), strict=True))
    items = sum(map(bool, by_item))
    return Measured(own, items, f"People agree with each other {figure(people)}.", people)


@cached_on_results
def _reasoning_marks(results: Results, judge_id: str, run_id: str) -> list[float]:
    judge, answers = results.judges[judge_id], results.runs[run_id].answers
    scores = (marks_of(results.pack, judge, run_id, answer).score for answer in answers)
    return [score for score in scores if score is not None]


@cached_on_results
def _states_reasoning(results: Results, run_id: str) -> bool:
    pack, answers = results.pack, results.runs[run_id].answers
    return any(can_be_marked(pack, pack.by_id[answer.item], answer) for answer in answers)


def interpretability(library: Library, results: Results, run_id: str) -> Measured:
    """The mark for a run's reasoning, by the first judge that has marked it."""
    name = results.pack.name
    if not results.pack.kind.reads_replies:
        return Measured(note="An open reply is marked whole, not on its reasoning.")
    for judge in results.judges.values():
        if marks := _reasoning_marks(results, judge.id, run_id):
            words = "" if judge.origin == "human" else expert_agreement(library, judge).summary
            return Measured(fmean(marks), len(marks), f"Judged by {judge.label}. {words}".strip())
    if _states_reasoning(results, run_id):
        command = shlex.join(["emoeval", "judge", name, "--run", run_id, "--model", "JUDGE"])
        return Measured(note=f"No judge has marked its reasoning. Run: {command}")
    command = run_command(name, results.runs[run_id])
    return Measured(note=f"Its answers state no reasoning. Run: {command} --reasoning")


class MetricRow(NamedTuple):
    results: Results
    run: Run
    metrics: dict[str, Measured]


def metric_rows(packs: AllPacks, models: Sequence[str]) -> list[MetricRow]:
    """The four metrics of every run of these models, on every pack."""
    rows = []
    for model, results in product(models, packs.results.values()):
        for run in results.respondents:
            if results.runs[run].stands_for == model:
                metrics = {
                    "accuracy": _accuracy(results, run),
                    "consistency": consistency(results, run),
                    "human alignment": human_alignment(results, run),
                    "interpretability": interpretability(packs.library, results, run),
                }
                rows.append(MetricRow(results, results.runs[run], metrics))
    return rows
