"""The outline of a sound, to play it over."""

import warnings
from functools import lru_cache
from pathlib import Path

from emoeval.haste import take_time

BARS = 120


def waveform(path: Path) -> tuple[int, ...]:
    """Each bar's height from 1 to 100, or nothing where the sound cannot be decoded."""
    return _outline(path, path.stat().st_mtime_ns) if path.is_file() else ()


@lru_cache(maxsize=2048)
def _outline(path: Path, modified: int) -> tuple[int, ...]:
    take_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pydub warns of a missing ffmpeg, which WAV does not need
        from pydub import AudioSegment
        from pydub.exceptions import CouldntDecodeError

    try:
        sound = AudioSegment(data=path.read_bytes())
    except (OSError, CouldntDecodeError):
        return ()
    step = len(sound) / BARS
    peaks = [sound[bar * step : (bar + 1) * step].max for bar in range(BARS)]
    loudest = max(peaks) or 1
    return tuple(max(1, round(100 * peak / loudest)) for peak in peaks)
