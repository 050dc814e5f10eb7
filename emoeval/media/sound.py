"""A clip's sound as models take it: mono WAV. Encoding afresh drops the metadata."""

import wave
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path

from emoeval.media.decoding import BadMedia, opened

SAMPLE_RATE = 16_000  # what speech models work at


def samples(path: Path, rate: int = SAMPLE_RATE) -> Iterator[bytes]:
    """The sound piece by piece, as 16-bit samples."""
    from av import AudioResampler

    resampler = AudioResampler("s16", "mono", rate)
    with opened(path) as clip:
        for frame in chain(clip.decode(audio=0) if clip.streams.audio else (), [None]):
            yield from (piece.to_ndarray().tobytes() for piece in resampler.resample(frame))


def sound(path: Path) -> bytes:
    if not (whole := b"".join(samples(path))):
        raise BadMedia(path, "has no sound that can be decoded")
    encoded = BytesIO()
    with wave.open(encoded, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(whole)
    return encoded.getvalue()
