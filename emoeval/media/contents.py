"""What a media file holds, whatever its name says: its kind, its length, and if it is whole."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from emoeval.media.decoding import (
    BadMedia,
    OpenClip,
    cached_by_file,
    file_start,
    is_picture,
    opened,
    opened_picture,
    seconds,
)

MediaKind = Literal["video", "audio", "image"]

UNNOTICED_GAP = 0.1  # seconds; encoders leave tracks this far apart, and nobody notices
MOST_SILENCE_ADDED = 15 * 60  # seconds; a longer pause in a sound means that its times are wrong
# A whole clip may end a little before the length that it states.
_SLACK_SECONDS, _SLACK_SHARE = 0.2, 0.02
# A WAV written to a pipe cannot know its size, and states a size of about 2 or 4 GB.
_UNKNOWN_RIFF_SIZE = 0x7FFF0000
# An MP3's optional first frame says how many frames follow. Joined MP3s exceed that count.
_MP3_FRAME_COUNT = re.compile(rb"(?:Xing|Info)\0\0\0[\x01\x03\x07\x0b\x0f](.{4})", re.DOTALL)


class MediaContents(NamedTuple):
    kind: MediaKind
    has_sound: bool


class TimeSpan(NamedTuple):
    start: float  # seconds
    end: float


@cached_by_file
def contents(path: Path) -> MediaContents:
    if is_picture(path):
        return MediaContents("image", has_sound=False)
    # A recorder may open a track and write nothing to it, so only tracks with a packet count.
    filled: set[str] = set()
    with opened(path) as clip:
        for packet in clip.container.demux(clip.tracks) if clip.tracks else ():
            if packet.size:
                filled.add(packet.stream.type)
            if len(filled) == len(clip.tracks):
                break
    if not filled:
        raise BadMedia(path, "is empty, with no picture or sound")
    return MediaContents("video" if "video" in filled else "audio", has_sound="audio" in filled)


def media_kind(path: Path) -> MediaKind:
    return contents(path).kind


@cached_by_file
def clip_span(path: Path) -> TimeSpan:
    """From the earliest start of the picture or the sound, to the latest end of either.

    The packets are read, because a browser's recording states neither its start nor its length.
    """
    start, end = float("inf"), float("-inf")
    with opened(path) as clip:
        for packet in clip.container.demux(clip.tracks):
            stamp = clip.stamp(packet)
            if stamp is not None and not packet.is_discard:
                start = min(start, seconds(stamp, packet))
                end = max(end, seconds(stamp + (packet.duration or 0), packet))
    return TimeSpan(start, end) if start <= end else TimeSpan(0, 0)


def stated_seconds(clip: OpenClip) -> float:
    """The length that the file states, or 0 where FFmpeg would only guess the length."""
    if clip.format in ("mov", "matroska", "flac"):
        return clip.duration
    if clip.format == "mp3" and (stated := _MP3_FRAME_COUNT.search(clip.path.read_bytes())):
        rate: int = clip.audio.sample_rate or 1
        samples_a_frame = 1152 if rate >= 32_000 else 576
        return int.from_bytes(stated[1]) * samples_a_frame / rate
    return 0


@cached_by_file
def check_whole(path: Path) -> None:
    """Raise BadMedia for a file that is empty, cut short or no media at all.

    The file is read to its end, but only a clip's start is decoded.
    """
    if media_kind(path) == "image":
        with opened_picture(path) as picture:
            picture.load()
        return
    with opened(path) as clip:
        if _lacks_bytes(path) or _ends_early(clip):
            raise BadMedia(path, "is cut short")
    with opened(path) as clip:
        next(clip.frames(*clip.tracks), None)  # raises if every frame fails to decode


def _lacks_bytes(path: Path) -> bool:
    """Whether a WAV or an AVI is smaller than it states. FFmpeg would not report that."""
    start = file_start(path, 8)
    stated = int.from_bytes(start[4:], "little")
    return start.startswith(b"RIFF") and path.stat().st_size < stated < _UNKNOWN_RIFF_SIZE


def _ends_early(clip: OpenClip) -> bool:
    """Whether the clip's packets end well before the length that it states."""
    if not (stated := stated_seconds(clip)):
        return False
    end = 0.0
    for packet in clip.container.demux():
        if packet.is_corrupt:  # the file ends inside the packet
            return True
        if packet.pts is not None:
            end = max(end, seconds(packet.pts + (packet.duration or 0), packet))
    return stated - end > max(_SLACK_SECONDS, _SLACK_SHARE * stated)
