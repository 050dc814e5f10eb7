"""The outcome of scoring one reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from emoeval.records import Pass, PassRule, Verdict

Problem = Literal[
    "empty", "truncated", "refused", "unreadable", "out_of_range", "failed", "unmarked", "capped"
]
# These are no fault of the model's, so they never count against it.
UNANSWERED: tuple[Problem, ...] = ("failed", "capped")
MISSING: tuple[Problem, ...] = (*UNANSWERED, "unmarked")
# Our reader found no answer in these replies, though a person might.
UNREAD: tuple[Problem, ...] = ("unreadable", "truncated", "refused")
Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Score:
    """A score up to 100, or the problem that kept the reply from having one."""

    score: float | None = None
    parsed: Mapping[str, Any] | None = None  # label to rating, or part to option
    problem: Problem | None = None
    reason: str = ""  # the problem, in the reader's words
    spans: tuple[Span, ...] = ()  # the places in the reply that were read
    verdict: Verdict | None = None  # where a judge marked or read the reply

    def summary(self) -> dict[str, Any]:
        """The score as the JSON of `emoeval score`, and the HTTP endpoint, give it."""
        return {key: getattr(self, key) for key in ("parsed", "score", "problem", "reason")}


# Always holds "first"; holds "revised" where the reply has a revision.
Passes = dict[Pass, Score]


def lone_pass(passes: Passes, rule: PassRule) -> Pass:
    """The pass for a reply with no run. Picking the better would be peeking, so take the last."""
    revised = passes.get("revised")
    return "revised" if rule != "first" and revised and not revised.problem else "first"
