"""How loud and how high a voice is, at even steps through a clip."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoeval.media.contents import MOST_SILENCE_ADDED, UNNOTICED_GAP, clip_span
from emoeval.media.decoding import BadMedia
from emoeval.media.for_models import SAMPLE_RATE, samples

STEPS = 160
LOWEST_PITCH, HIGHEST_PITCH = 65, 650  # Hz
QUIETEST = -45  # dB below the loudest step
_WINDOW = 400  # samples, so 25 ms
_MOST_APERIODIC = 0.25  # YIN's threshold: above it, a sound has no pitch
_QUIETEST_PITCHED = -30  # dB; a quieter step is given no pitch


class Prosody(NamedTuple):
    """Each array has a value for each of `STEPS` equal parts of the clip."""

    peaks: NDArray[Any]  # from 0 to 1
    loudness: NDArray[Any]  # dB below the loudest step
    pitch: NDArray[Any]  # Hz, or NaN where there is no voice
    seconds: float


def prosody(path: Path) -> Prosody:
    levels = np.frombuffer(b"".join(samples(path)), np.int16)
    if len(levels) < STEPS:
        raise BadMedia(path, "has no sound that can be decoded")
    # A video may go on after its sound. Silence is added, so that the steps match the player's bar.
    start, end = clip_span(path)
    seconds_after_sound = end - start - len(levels) / SAMPLE_RATE
    if UNNOTICED_GAP < seconds_after_sound <= MOST_SILENCE_ADDED:
        levels = np.pad(levels, (0, round(seconds_after_sound * SAMPLE_RATE)))
    steps = np.array_split(levels, STEPS)
    peaks = np.array([np.abs(step.astype(float)).max() for step in steps])
    power = np.array([np.square(step.astype(float)).mean() for step in steps]) + 1e-9
    loudness = (10 * np.log10(power / max(power.max(), 1))).clip(QUIETEST)
    span = _WINDOW + SAMPLE_RATE // LOWEST_PITCH
    starts = ((np.arange(STEPS) + 0.5) * len(levels) / STEPS - span / 2).clip(0).astype(int)
    pitch = np.array([_pitch(levels[start : start + span].astype(float)) for start in starts])
    pitch[loudness < _QUIETEST_PITCHED] = np.nan
    return Prosody(peaks / (peaks.max() or 1), loudness, pitch, len(levels) / SAMPLE_RATE)


def _pitch(sound: NDArray[Any]) -> float:
    """YIN (de Cheveigné and Kawahara 2002): the first lag at which the sound repeats itself."""
    if len(sound) <= _WINDOW + SAMPLE_RATE // HIGHEST_PITCH:
        return np.nan
    shifted = np.lib.stride_tricks.sliding_window_view(sound, _WINDOW)
    differences = np.square(shifted - shifted[0]).sum(axis=1) + 1e-9
    aperiodic = differences * np.arange(len(differences)) / differences.cumsum()
    is_dip = (aperiodic[:-1] < _MOST_APERIODIC) & (aperiodic[:-1] <= aperiodic[1:])
    is_dip[: SAMPLE_RATE // HIGHEST_PITCH] = False
    return float(SAMPLE_RATE / is_dip.argmax()) if is_dip.any() else np.nan
