"""How far a judge agrees with experts, and with another judge.

A judge's model is measured by its run on `EXPERTS_PACK`, whose items three experts have rated.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from emoeval.analysis.all_packs import run_command
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, cached_on_results
from emoeval.asking.marking import EXPERTS_PACK, marks_of
from emoeval.errors import EmoevalError
from emoeval.formatting import counted, figure, short_name
from emoeval.records import Judge, Run


def weighted_kappa(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Cohen's quadratic-weighted kappa: 1 is full agreement and 0 is chance.

    None with fewer than two pairs, or where both raters only ever give one and the same mark.
    """
    if len(pairs) < 2:
        return None
    first, second = np.array(pairs, dtype=float).T
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - ((first - second) ** 2).mean() / by_chance) if by_chance else None


class Agreement(NamedTuple):
    """Two raters on one scale."""

    name: str
    kappa: float | None
    pairs: int
    experts: float | None = None  # the experts' mean kappa with each other


class ExpertAgreement(NamedTuple):
    """A judge's agreement with experts. If that is not known, `command` would measure it."""

    run: str = ""
    scales: tuple[Agreement, ...] = ()
    command: str = ""

    @property
    def kappa(self) -> float | None:
        return _mean([scale.kappa for scale in self.scales])

    @property
    def summary(self) -> str:
        if not self.scales:
            return "It has not been measured against experts."
        among_experts = _mean([scale.experts for scale in self.scales])
        chats = counted(min(scale.pairs for scale in self.scales), "support chat")
        return (
            f"On {chats}, its mean kappa with experts is {figure(self.kappa, 2)}; "
            f"theirs with each other is {figure(among_experts, 2)}. "
            "It is held to their median, which is the easier test."
        )


def _mean(kappas: list[float | None]) -> float | None:
    known = [each for each in kappas if each is not None]
    return fmean(known) if known else None


@cached_on_results
def with_experts(results: Results, run_id: str) -> tuple[Agreement, ...]:
    """For each scale of `EXPERTS_PACK`, a run's agreement with the experts' median rating."""
    pairs, votes = defaultdict(list), defaultdict(list)
    for row in results.rows_of(run_id):
        if row.sample == 0 and row.parsed:
            item = results.pack.by_id[row.item]
            for name, reference in item.reference.items():
                pairs[name].append((row.parsed[name], reference))
                votes[name].append(item.votes[name])
    return tuple(
        Agreement(label, weighted_kappa(given), len(given), _among_experts(votes[label]))
        for label, given in pairs.items()
    )


def _among_experts(votes: list[tuple[float, ...]]) -> float | None:
    experts = zip(*votes, strict=False)
    return _mean([weighted_kappa(list(zip(*two, strict=True))) for two in combinations(experts, 2)])


def expert_agreement(library: Library, judge: Judge) -> ExpertAgreement:
    """The judge's agreement, taken from its model's fullest run on the experts' pack."""
    command = run_command(EXPERTS_PACK, judge)
    try:
        results = library.results(EXPERTS_PACK)
    except EmoevalError:
        return ExpertAgreement(command=f"emoeval get {EXPERTS_PACK} && {command}")
    runs = [run for run in results.respondents if _is_measured_by(judge, results.runs[run])]
    measures = [ExpertAgreement(run, with_experts(results, run)) for run in runs]
    return max(
        (each for each in measures if each.kappa is not None),
        key=lambda each: each.scales[0].pairs,
        default=ExpertAgreement(command=command),
    )


def _is_measured_by(judge: Judge, run: Run) -> bool:
    """Whether the run is of the judge's model, at the same reasoning effort.

    "google/gemma-4" is the same model as "gemma-4", but not the same as "someone/gemma-4".
    """
    names = judge.stands_for, run.stands_for
    # A paper's "Gemini 2.5 Pro" is an endpoint's "google/gemini-2.5-pro".
    models = {short_name(name).casefold().replace(" ", "-") for name in names}
    owners = {name.partition("/")[0].casefold() for name in names if short_name(name) != name}
    efforts = judge.settings.get("reasoning_effort"), run.settings.get("reasoning_effort")
    return len(models) == 1 and len(owners) < 2 and efforts[0] == efforts[1]


def judged_by(library: Library, judge: Judge, remedy: bool = True) -> str:
    """What to say beside a judge's marks. `remedy` adds the command to measure the judge."""
    if judge.origin == "human":
        return f"The marks are a person’s ({judge.label})."
    found = expert_agreement(library, judge)
    advice = f" To measure it: {found.command}" if remedy and found.command else ""
    return f"The judge is {judge.label}. {found.summary}{advice}"


class TwoScores(NamedTuple):
    run: str
    item: str
    first: float
    second: float


class JudgeComparison(NamedTuple):
    """Two judges, over the answers that both have marked."""

    overall: Agreement
    criteria: list[Agreement]  # the most marked first
    answers: list[TwoScores]  # the two judges' scores, the widest gap first


@cached_on_results
def compare_judges(results: Results, first: str, second: str) -> JudgeComparison:
    judges = (results.judges[first], results.judges[second])
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    answers = []
    for run in results.respondents:
        for answer in results.runs[run].answers:
            one, other = (marks_of(results.pack, judge, run, answer) for judge in judges)
            if one.parsed and other.parsed:
                answers.append(TwoScores(run, answer.item, one.score or 0, other.score or 0))
                for name, mark in one.parsed.items():
                    pairs[name].append((mark, other.parsed[name]))
    pooled = [pair for given in pairs.values() for pair in given]
    criteria = [Agreement(name, weighted_kappa(given), len(given)) for name, given in pairs.items()]
    return JudgeComparison(
        Agreement("All marks", weighted_kappa(pooled), len(pooled)),
        sorted(criteria, key=lambda each: -each.pairs),
        sorted(answers, key=lambda each: -abs(each.first - each.second)),
    )
