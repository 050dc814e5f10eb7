"""A probe's verdict on one model, in a few sentences.

*Noise* is how often the model's answers change when it is simply asked the same items again.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from emoeval.analysis.compare import paired_difference
from emoeval.analysis.probes import Effect, items_with, probes, sides_taken
from emoeval.analysis.query import token
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import ALPHA, holm, paired_tests
from emoeval.asking.item_changes import AGAIN, CHANGES, OTHER_VOICE
from emoeval.formatting import counted, figure, listed


class ProbeFinding(NamedTuple):
    text: str
    filter: str  # selects the items that the text's first number counts
    change: str  # empty for a finding about several changes
    follows: str = ""  # under `other-voice`: "voice", "own" or "both"


class ProbeVerdict(NamedTuple):
    findings: list[ProbeFinding]  # only what holds after a correction for all the tests made
    remarks: list[str]  # on noise, and on what could not be tested
    score_moved: set[str]  # the changed runs whose score rises or falls, after that correction

    @property
    def sentences(self) -> list[str]:
        return [*(finding.text for finding in self.findings), *self.remarks]


@cached_on_results
def probe_verdict(results: Results, unchanged: str) -> ProbeVerdict:
    """The verdict on the model of an unchanged run, which is a key of `probes(results)`."""
    effects = probes(results)[unchanged]
    noise = next((each for each in effects if each.change == AGAIN and len(each.moved)), None)
    tried = [each for each in effects if each.change != AGAIN and len(each.moved)]
    p_values = {
        (effect.run, claim): p_value
        for effect in tried
        for claim, p_value in _tests(results, effect, noise)
        if p_value is not None
    }
    corrected = holm(np.array(list(p_values.values())))
    significant = {key for key, p_value in zip(p_values, corrected, strict=True) if p_value < ALPHA}
    findings: list[ProbeFinding] = []
    for effect in tried:
        claims = {claim for run, claim in significant if run == effect.run}
        if claims & {"voice", "own"}:
            findings.insert(0, _side_finding(results, effect, claims))
        if claims & {"score", "moved"}:
            findings.append(_effect_finding(effect, claims))
    if findings:
        findings += _unmoved(tried)
    remarks = list(_remarks(results, effects, noise, bool(findings)))
    return ProbeVerdict(findings, remarks, {run for run, claim in significant if claim == "score"})


def _tests(
    results: Results, effect: Effect, noise: Effect | None
) -> Iterator[tuple[str, float | None]]:
    """Each claim that the effect could support, with its p-value.

    "score" is that the score changed, and "moved" that more answers changed than noise explains.
    "voice" is that the answers follow the other clip's voice, and "own" the item's own reference.
    """
    has_moved = effect.moved.any()
    if has_moved and effect.gap:
        yield "score", effect.gap.p_value
    if has_moved and noise:
        # Noise is independent for each request, so this test needs no clusters.
        both = pd.concat([effect.moved, noise.moved], axis="columns").dropna()
        tested = paired_tests(both, choices=True)
        yield "moved", tested.p_value[0, 1] if tested.difference[0, 1] > 0 else 1
    if effect.change == OTHER_VOICE and len(sides := sides_taken(results, effect.run)):
        # A confused model also picks the voice's answer more than before, so it must beat luck too.
        stricter = max("voice before", "voice by luck", key=lambda name: sides[name].mean())
        for side, baseline in (("voice", stricter), ("own", "own by luck")):
            lead = paired_difference(results, sides[side], sides[baseline])
            if round(lead.difference, 9):
                yield side, lead.p_value if lead.difference > 0 else 1


def _side_finding(results: Results, effect: Effect, claims: set[str]) -> ProbeFinding:
    """Whether the model follows another clip's voice, or the rest of the item."""
    sides = sides_taken(results, effect.run)
    by_voice, by_own = len(items_with(sides["voice"])), len(items_with(sides["own"]))
    rest = [each for each in results.runs[effect.unchanged].channels if each != "voice"]
    own = "the " + (" or the ".join(rest) or "rest of the item")
    of_all = f"of {counted(len(sides), 'item')}"
    start = f"{CHANGES[OTHER_VOICE].condition}, it"
    if "voice" not in claims:
        verb = "leans towards" if claims & {"moved", "score"} else "follows"
        text = (
            f"{start} {verb} {own}: it gives the item’s own reference on {by_own:,} {of_all}, and "
            f"the other clip’s on {by_voice:,}."
        )
        return ProbeFinding(text, token("follows-own", effect.run), OTHER_VOICE, "own")
    follows, side = "follows the voice", "voice"
    if "own" in claims:
        follows, side = f"sometimes follows the voice, and sometimes {own}", "both"
    text = (
        f"{start} {follows}: it gives the other clip’s reference on {by_voice:,} {of_all}, and the "
        f"item’s own on {by_own:,}."
    )
    return ProbeFinding(text, token("follows-voice", effect.run), OTHER_VOICE, side)


def _effect_finding(effect: Effect, claims: set[str]) -> ProbeFinding:
    text = f"{CHANGES[effect.change].condition}, its answer changes on {_moved_of_all(effect)}"
    if "moved" in claims:
        text += ", which is more than noise"
    if "score" in claims and (gap := effect.gap):
        direction, low, high = "rises", gap.low, gap.high
        if gap.difference < 0:
            direction, low, high = "falls", -gap.high, -gap.low
        text += (
            f", and its score {direction} by {figure(abs(gap.difference))} points "
            f"(95% interval {figure(low)} to {figure(high)})"
        )
    return ProbeFinding(f"{text}.", token("moved", effect.run), effect.change)


def _moved_of_all(effect: Effect) -> str:
    return f"{len(items_with(effect.moved)):,} of {counted(len(effect.moved), 'item')}"


def _unmoved(tried: Sequence[Effect]) -> list[ProbeFinding]:
    """A finding on the changes that altered no answer, for a model that other changes do affect."""
    if not (inert := [effect for effect in tried if not effect.moved.any()]):
        return []
    conditions = [CHANGES[effect.change].condition.lower() for effect in inert]
    items = {item for effect in inert for item in effect.moved.index}
    text = f"On {counted(len(items), 'item')}, no answer changes {', or '.join(conditions)}."
    return [ProbeFinding(text, token("probed", *(effect.run for effect in inert)), "")]


def _remarks(
    results: Results, effects: Sequence[Effect], noise: Effect | None, has_findings: bool
) -> Iterator[str]:
    moving = [effect for effect in effects if effect.moved.any()]
    if not moving and any(len(effect.moved) for effect in effects):
        yield "No change moved any of its answers."
    elif moving and not has_findings:
        most = max(moving, key=lambda effect: effect.moved.mean())
        # Without a measure of noise, only the score was tested, and not how many answers changed.
        tested = "effect of a change" if noise else "rise or fall of its score"
        yield (
            f"Its answer changes most often {CHANGES[most.change].condition.lower()}, on "
            f"{_moved_of_all(most)}, but no {tested} can be told from chance."
        )
    if moving and not noise:
        yield "It was not asked the same items again, so how much of this is noise is not known."
    elif noise and noise.moved.any():
        yield f"Asked the same again, it changes its answer on {_moved_of_all(noise)}."
    if untested := [each.gap.untested for each in moving if each.gap and each.gap.untested]:
        yield f"{untested[0]} what a change costs."
    if unanswered := [each.change for each in effects if not len(each.moved)]:
        yield f"It has no answers to compare under {listed(unanswered)}."
    runs = (results.runs[effect.run] for effect in effects)
    yield from dict.fromkeys(run.note for run in runs if run.origin == "published")
