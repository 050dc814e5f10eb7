"""Apply a `Protocol`: which reader and which pass are used, and what an unreadable reply counts.

A reply may give ratings and then revise them. Those are its two *passes*, "first" and "revised".
"""

from collections.abc import Callable, Sequence
from statistics import fmean

from emoeval.records import Pass, PassRule, Protocol, Reader, ReaderRule, Run
from emoeval.scoring.score import MISSING, Passes, Score

# EQ-Bench's rules. Dropping many unreadable replies flatters a run, so it is then not ranked.
LEAST_READABLE_SHARE = 0.8333
LEAST_REVISED_SHARE = 0.95  # readable revisions, as a share of the readable first passes
# Our stricter share, for a run that is not published, on a pack that drops unreadable replies.
LEAST_READABLE_SHARE_IF_NEW = 0.95
# Raise this with any change to what the tolerant reader makes of a reply.
TOLERANT_VERSION = 4

# A baseline's rule and people's votes have no wording to misread, and nothing to revise.
_NOT_MODELS = ("baseline", "human")
_NO_REVISION = Score(problem="unreadable", reason="it has no revised pass")


def reader_for(run: Run, rule: ReaderRule) -> Reader:
    if run.origin in _NOT_MODELS:
        return "tolerant"
    if rule == "tolerant-unless-published":
        return "strict" if run.origin == "published" else "tolerant"
    return rule


def pass_rule_for(run: Run, rule: PassRule) -> PassRule:
    return "first" if run.origin in _NOT_MODELS else rule


def in_pass(passes: Passes, which: Pass) -> Score:
    """The score of this pass. A missing pass takes the first pass's problem, or is unreadable."""
    if which in passes:
        return passes[which]
    return passes["first"] if passes["first"].problem else _NO_REVISION


def counted_score(score: Score, protocol: Protocol) -> float | None:
    """What an answer adds to its run's mean. None leaves the answer out."""
    if not score.problem or score.problem in MISSING or protocol.unreadable == "drop":
        return score.score
    if protocol.unreadable == "drop-empty" and score.problem == "empty":
        return None
    return 0.0


def choose_pass(rule: PassRule, totals: Callable[[Pass], tuple[int, Sequence[float]]]) -> Pass:
    """The pass that counts for a run. `totals` gives a pass's readable count and its scores."""
    if rule != "best":
        return rule
    (first_read, first), (revised_read, revised) = totals("first"), totals("revised")
    if not revised_read or revised_read < LEAST_REVISED_SHARE * first_read:
        return "first"
    return "revised" if not first_read or fmean(revised) >= fmean(first) else "first"
