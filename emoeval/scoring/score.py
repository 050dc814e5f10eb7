"""The outcome of scoring one reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from emoeval.records import Pass, PassRule, Verdict

Problem = Literal[
    "empty", "truncated", "refused", "unreadable", "out_of_range", "failed", "unmarked", "capped"
]
# These problems never count against a model. "capped" is a reply that our own token limit cut
# short, and "unmarked" is an open reply that no judge has marked.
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
    reason: str = ""  # the problem, explained for the user
    spans: tuple[Span, ...] = ()  # the places in the reply that were read
    verdict: Verdict | None = None  # where a judge marked or read the reply

    def summary(self) -> dict[str, Any]:
        """The fields that `emoeval score` and the HTTP endpoint give as JSON."""
        return {key: getattr(self, key) for key in ("parsed", "score", "problem", "reason")}


# A reply's "first" answer, and its "revised" answer if it gives one. Each is called a pass.
Passes = dict[Pass, Score]


def lone_pass(passes: Passes, rule: PassRule) -> Pass:
    """For a reply outside any run: its readable revision, unless the rule is "first"."""
    # "best" does not compare the two scores here, since that would use the answer key.
    revised = passes.get("revised")
    return "revised" if rule != "first" and revised and not revised.problem else "first"
