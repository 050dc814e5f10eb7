"""Sound that a table holds as an array of numbers, written as a WAV file."""

import wave
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_CHANNELS, _HIGHEST_RATE = 64, 768_000
_FULL_SCALE = 2**15  # of 16-bit samples


def array_as_wav(array: Any, rate: Any) -> bytes:
    """Every channel is kept. The channels are the rows or the columns, whichever are fewer."""
    try:
        given = np.asarray(array)
        if given.dtype == object:  # pandas holds a list of lists as an array of arrays
            given = np.array(given.tolist())
    except ValueError as error:
        raise ValueError("the channels of its sound differ in length") from error
    if given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise ValueError("its sound holds a value that is not a number")
    given = np.atleast_2d(given.squeeze())
    if given.ndim > 2 or min(given.shape) > _MOST_CHANNELS:
        raise ValueError(
            f"its sound has the shape {given.shape}; give samples, or channels of them"
        )
    if not str(rate).replace(".", "", 1).isdecimal() or not 1 <= float(rate) <= _HIGHEST_RATE:
        raise ValueError(f"its sampling_rate is {rate!r}; give the samples a second, such as 16000")
    rows_are_channels = len(given) <= given.shape[1] or not given.size
    by_time = given.T if rows_are_channels else given
    levels = _in_16_bits(by_time) if given.size else by_time
    encoded = BytesIO()
    with wave.open(encoded, "wb") as sound:
        sound.setparams((max(by_time.shape[1], 1), 2, int(float(rate)), 0, "NONE", ""))
        sound.writeframes(
            levels.round().clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2").tobytes()
        )
    return encoded.getvalue()


def _in_16_bits(given: NDArray[Any]) -> NDArray[Any]:
    levels: NDArray[np.float64] = given.astype(float)
    peak = float(np.abs(levels).max())
    # Floats usually run from -1 to 1, but a table may also hold whole-number samples as floats.
    if given.dtype.kind == "f" and (peak <= 2 or (levels % 1).any()):
        return levels / max(peak, 1) * (_FULL_SCALE - 1)
    silence, full = _whole_number_scale(given.dtype, levels)
    return (levels - silence) / full * _FULL_SCALE


def _whole_number_scale(kind: np.dtype[Any], levels: NDArray[Any]) -> tuple[float, float]:
    """For integer samples: the value of silence, and how far from that a sample can be."""
    if kind.kind != "f" and kind.itemsize <= 2:
        full = 2.0 ** (8 * kind.itemsize - 1)
        return (full if kind.kind == "u" else 0), full
    # A wide type often holds samples of only 16 or 24 bits, so take the first depth that fits.
    lowest, highest, mean = levels.min(), levels.max(), levels.mean()
    for full in (2.0**7, 2.0**15, 2.0**23, 2.0**31, 2.0**63):
        if lowest >= 0 and highest <= 2 * full and abs(mean - full) < full / 4:
            return full, full  # unsigned
    peak = float(max(-lowest, highest))
    return 0, next((full for full in (2.0**15, 2.0**23, 2.0**31, 2.0**63) if peak <= full), peak)
