"""A clip or a picture in the forms that models take: JPEG, mono WAV and MP4.

None of these forms holds the file's metadata. The modules that need PyAV, Pillow or numpy are
imported late, since they would slow the start of every command.
"""

import wave
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from emoeval.media.contents import TimeSpan, media_kind
from emoeval.media.decoding import BadMedia, opened

SAMPLE_RATE = 16_000  # the rate that speech models work at
MOST_MINUTES_SENT = 15
MOST_MEGABYTES = 50


def pictures(path: Path, count: int, span: TimeSpan | None = None) -> tuple[bytes, ...]:
    """As JPEG: a still picture, or `count` frames evenly spaced over a video or its `span`."""
    from emoeval.media.frames import frames_across
    from emoeval.media.pictures import as_jpeg, still_as_jpeg

    if media_kind(path) == "image":
        return (still_as_jpeg(path),)
    found = tuple(map(as_jpeg, frames_across(path, count, span)))
    if not found:
        raise BadMedia(path, "has no frame that can be decoded")
    return found


def samples(path: Path, rate: int = SAMPLE_RATE) -> Iterator[bytes]:
    """The sound in mono, piece by piece, as 16-bit samples."""
    from emoeval.media.mixing import mono

    for levels in mono(path, rate):
        yield (levels * 2**15).round().clip(max=2**15 - 1).astype("<i2").tobytes()


def _check_duration(path: Path, seconds: float) -> None:
    if seconds > 60 * MOST_MINUTES_SENT:
        fault = f"is longer than the {MOST_MINUTES_SENT} minutes that a request may hold"
        raise BadMedia(path, fault, "Trim it, or send only its frames")


def sound(path: Path) -> bytes:
    """The whole sound as a 16-bit mono WAV."""
    whole = bytearray()
    for piece in samples(path):
        whole += piece
        _check_duration(path, len(whole) / (2 * SAMPLE_RATE))
    if not whole:
        raise BadMedia(path, "has no sound that can be decoded")
    encoded = BytesIO()
    with wave.open(encoded, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(whole)
    return encoded.getvalue()


def whole_video(path: Path, sound: bool) -> bytes:
    """The video as an MP4, with or without its sound."""
    from emoeval.media.conversion import write_for_models

    with opened(path) as clip:
        _check_duration(path, clip.duration)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "clip.mp4")
        write_for_models(path, copy, with_sound=sound)
        if copy.stat().st_size > MOST_MEGABYTES * 10**6:
            fault = f"is more than the {MOST_MEGABYTES} MB that a request may hold"
            raise BadMedia(path, fault, "Trim it, or send its frames")
        return copy.read_bytes()
