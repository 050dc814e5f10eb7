"""Tell whether a file is whole. It is read to its end, but only a clip's start is decoded."""

from pathlib import Path
from typing import TYPE_CHECKING

from emoeval.media.contents import media_kind
from emoeval.media.decoding import (
    BadMedia,
    cached_by_file,
    file_start,
    opened,
    opened_picture,
    tracks,
)

if TYPE_CHECKING:
    from av.container import InputContainer

# A whole clip may end a little before the length that it states.
SLACK_SECONDS, SLACK_SHARE = 0.2, 0.02
# The containers that state their length, as FFmpeg first names them. For others it guesses.
_STATE_LENGTH = ("mov", "matroska", "flac")
# A WAV written to a pipe cannot know its size, and states one of about 2 or 4 GB.
_UNKNOWN_RIFF_SIZE = 0x7FFF0000


@cached_by_file
def check_whole(path: Path) -> None:
    """Raise BadMedia for a file that is empty, cut short or no media at all."""
    if media_kind(path) == "image":
        with opened_picture(path) as picture:
            picture.load()
        return
    with opened(path) as clip:
        if _lacks_bytes(path) or _ends_early(clip):
            raise BadMedia(path, "is cut short")
    with opened(path) as clip:
        next(clip.decode(tracks(clip)), None)


def _lacks_bytes(path: Path) -> bool:
    """WAV and AVI state their size. FFmpeg hides a shortfall there by stating a shorter length."""
    start = file_start(path, 8)
    stated = int.from_bytes(start[4:], "little")
    return start.startswith(b"RIFF") and path.stat().st_size < stated < _UNKNOWN_RIFF_SIZE


def _ends_early(clip: "InputContainer") -> bool:
    from av import time_base

    container = clip.format.name.partition(",")[0]
    # An MP3 states its length only in an optional header, which makes its start later than 0.
    if container not in _STATE_LENGTH and not (container == "mp3" and clip.start_time):
        return False
    end = 0.0
    for packet in clip.demux():
        if packet.is_corrupt:  # the file ends inside it
            return True
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
    stated = (clip.duration or 0) / time_base
    return stated - end > max(SLACK_SECONDS, SLACK_SHARE * stated)
