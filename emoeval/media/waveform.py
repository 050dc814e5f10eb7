"""The outline of a sound, to play it over."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from emoeval.errors import EmoevalError
from emoeval.media.decoding import cached_by_file
from emoeval.media.sound import samples

BARS = 120
_STRETCH = 64  # samples, of which only the loudest is kept, so that a long sound fits in memory


def waveform(path: Path) -> tuple[int, ...]:
    """Each bar's height from 1 to 100, or nothing where the sound cannot be decoded."""
    return _outline(path) if path.is_file() else ()


@cached_by_file
def _outline(path: Path) -> tuple[int, ...]:
    pieces = []
    with suppress(EmoevalError):  # a damaged sound plays as far as it decodes
        for piece in samples(path):
            levels = np.abs(np.frombuffer(piece, np.int16).astype(np.int32))
            pieces.append(np.maximum.reduceat(levels, np.arange(0, len(levels), _STRETCH)))
    if not pieces:
        return ()
    peaks = np.concatenate(pieces)
    bars = np.maximum.reduceat(peaks, np.arange(BARS) * len(peaks) // BARS).tolist()
    loudest = max(bars) or 1
    return tuple(max(1, round(100 * bar / loudest)) for bar in bars)
