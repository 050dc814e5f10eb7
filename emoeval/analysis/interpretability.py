"""A judge's mark for a run's reasoning: does it cite the evidence, and support the answer?"""

import shlex
from dataclasses import dataclass
from statistics import fmean

from emoeval.analysis.judge_agreement import ExpertAgreement, expert_agreement
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, cached_on_results
from emoeval.judging.marking import can_be_marked, marks_of
from emoeval.records import Judge


@dataclass(frozen=True)
class Interpretability:
    mark: float | None = None  # 0 to 100
    count: int = 0  # the answers behind it
    judge: Judge | None = None
    expert_agreement: ExpertAgreement | None = None  # the judge against experts; None for a person
    missing: str = ""  # why there is no mark
    command: str = ""  # what would give it one


def interpretability(library: Library, results: Results, run_id: str) -> Interpretability:
    """By the pack's judge, or failing that by the next that has marked this run."""
    pack, run = results.pack, results.runs[run_id]
    if pack.kind.needs_judge:
        return Interpretability(missing="An open reply is marked whole, not on its reasoning.")
    for judge in results.judges.values():
        if marks := _marks(results, judge.id, run_id):
            agreement = None if judge.origin == "human" else expert_agreement(library, judge)
            return Interpretability(fmean(marks), len(marks), judge, agreement)
    if _reasons(results, run_id):
        return Interpretability(
            missing="No judge has marked its reasoning.",
            command=shlex.join(
                ["emoeval", "judge", pack.name, "--run", run_id, "--model", "JUDGE"]
            ),
        )
    return Interpretability(
        missing="Its answers state no reasoning.",
        command=shlex.join(["emoeval", "run", pack.name, "--model", run.asked_as, "--reasoning"]),
    )


@cached_on_results
def _marks(results: Results, judge_id: str, run_id: str) -> list[float]:
    judge, answers = results.judges[judge_id], results.runs[run_id].answers
    scores = (marks_of(results.pack, judge, run_id, answer).score for answer in answers)
    return [score for score in scores if score is not None]


@cached_on_results
def _reasons(results: Results, run_id: str) -> bool:
    pack, answers = results.pack, results.runs[run_id].answers
    return any(can_be_marked(pack, pack.by_id[answer.item], answer) for answer in answers)
