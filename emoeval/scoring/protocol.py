"""From a run's replies to the scores that count."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from emoeval.records import Pass, Protocol, Run
from emoeval.scoring.score import MISSING, Passes, Score

# EQ-Bench's rules. Dropping unreadable replies flatters a run that has many, so it is not ranked.
LEAST_READABLE_SHARE = 0.8333
LEAST_REVISED_SHARE = 0.95
# Raise this with any change to what the tolerant reader makes of a reply.
TOLERANT_VERSION = 2

_NO_REVISION = Score(problem="unreadable", reason="it has no revised pass")


def protocol_for(run: Run, protocol: Protocol) -> Protocol:
    """A baseline's rule and people's votes have no wording to misread, and nothing to revise."""
    return Protocol() if run.origin in ("baseline", "human") else protocol


def in_pass(passes: Passes, which: Pass) -> Score:
    first = passes["first"]
    return passes.get(which) or (first if first.problem else _NO_REVISION)


def counted(score: Score, protocol: Protocol) -> float | None:
    """What an answer adds to its run's mean."""
    if not score.problem or score.problem in MISSING or protocol.unreadable == "drop":
        return score.score
    return None if (protocol.unreadable, score.problem) == ("drop-empty", "empty") else 0.0


class PassTotals(NamedTuple):
    """One pass of a whole run."""

    readable: int
    counted: Sequence[float]


def better_pass(first: PassTotals, revised: PassTotals) -> Pass:
    if not revised.readable or revised.readable < LEAST_REVISED_SHARE * first.readable:
        return "first"
    if not first.readable or fmean(revised.counted) >= fmean(first.counted):
        return "revised"
    return "first"


def choose_pass(answers: Sequence[Passes], protocol: Protocol) -> Pass:
    """The pass that counts. It is chosen for a whole run, never item by item."""

    def tally(which: Pass) -> PassTotals:
        scores = [in_pass(passes, which) for passes in answers]
        values = [value for score in scores if (value := counted(score, protocol)) is not None]
        return PassTotals(sum(not score.problem for score in scores), values)

    rule = protocol.pass_rule
    return better_pass(tally("first"), tally("revised")) if rule == "best" else rule
