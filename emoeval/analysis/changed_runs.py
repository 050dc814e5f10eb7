"""Pair each changed run with its unchanged run.

A *changed* run was asked altered items, such as clips with no sound, to see what a model relies on.
"""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from emoeval.asking.item_changes import CHANGES
from emoeval.asking.settings import FUNCTION_NOTE
from emoeval.records import RENAMED_FROM, Run

# Only a run that is given the face has these settings.
_FACE_SETTINGS = ("frames", "video")
# The phrases of a variant in which a changed run may differ from its unchanged run. Imported and
# published runs have no settings, so their variants are all that tells two experiments apart.
_PHRASE_OF_A_CHANGE = re.compile(
    r"changed: \S+|with transcript|whole video|\d+ frames?|run \d+"
    r"|(face|voice|words|question)( and (voice|words))*( only)?|"
)


class Changed(NamedTuple):
    change: str  # a name in `CHANGES`
    unchanged: str  # the id of the run to compare with; empty if that run is gone


def changed_runs(runs: Sequence[Run]) -> dict[str, Changed]:
    """The changed runs by id. A run on one channel may count as changed without naming a change.

    "Gemini (voice only)" has the change `voice-only` if another run of Gemini, asked alike, has
    more channels and at least as many answers. Otherwise it is an ordinary run.
    """
    alike: dict[Hashable, list[Run]] = {}
    for run in runs:
        if not run.change:
            alike.setdefault(_experiment(run), []).append(run)
    found = {}
    for run in runs:
        if not run.change and len(run.channels) != 1:
            continue
        could_be_unchanged = _has_channels_for if run.change else _is_fuller_than
        others = [
            other
            for other in alike.get(_experiment(run), ())
            if could_be_unchanged(other, run) and _has_frames_of(run, other)
        ]
        if run.change or others:
            best = max(others, key=lambda other: _closeness(run, other), default=None)
            change = run.change or f"{run.channels[0]}-only"
            found[run.id] = Changed(change, best.id if best else "")
    return found


def _experiment(run: Run) -> Hashable:
    """A key that is equal for runs that differ only in their change and their channels."""
    ignored = (*_FACE_SETTINGS, RENAMED_FROM, "max_tokens")
    settings = sorted(
        f"{name}={run.settings[name]}" for name in run.settings if name not in ignored
    )
    phrases = (each for each in run.variant.split(", ") if not _PHRASE_OF_A_CHANGE.fullmatch(each))
    return run.asked_as, run.origin, run.served, tuple(settings), frozenset(phrases)


def _has_frames_of(run: Run, other: Run) -> bool:
    """Whether the other run was shown the face in the same way, if this run was shown it."""
    own = (name for name in _FACE_SETTINGS if name in run.settings)
    return all(other.settings.get(name) == run.settings[name] for name in own)


def _is_fuller_than(other: Run, run: Run) -> bool:
    return set(other.channels) > set(run.channels) and len(other.answers) >= len(run.answers)


def _has_channels_for(other: Run, changed: Run) -> bool:
    """Whether the change, made to the other run's channels, leaves the changed run's channels."""
    change = CHANGES.get(changed.change)
    if not change:
        return False
    # Any channels fit a Python function, whose run lists only the channels that it chose to read.
    if changed.note == FUNCTION_NOTE or not change.keeps:
        return True
    return change.kept_of(other.channels) == changed.channels


def _closeness(run: Run, other: Run) -> tuple[bool, int, int, str]:
    """A sort key: prefer a run under the same name, then with more channels, then more answers."""
    return other.model == run.model, len(other.channels), len(other.answers), other.id
