"""What a file holds, whatever its name says: a .webm may have a picture, a sound or both."""

from pathlib import Path
from typing import Literal, NamedTuple

from emoeval.media.decoding import BadMedia, cached_by_file, is_picture, opened, tracks

MediaKind = Literal["video", "audio", "image"]


class MediaContents(NamedTuple):
    kind: MediaKind
    has_sound: bool


@cached_by_file
def contents(path: Path) -> MediaContents:
    if is_picture(path):
        return MediaContents("image", has_sound=False)
    filled: set[str] = set()  # a recorder may open a track and write nothing to it
    with opened(path) as clip:
        declared = tracks(clip)
        for packet in clip.demux(declared) if declared else ():
            if packet.size:
                filled.add(packet.stream.type)
            if len(filled) == len(declared):
                break
    if not filled:
        raise BadMedia(path, "is empty, with no picture or sound")
    return MediaContents("video" if "video" in filled else "audio", has_sound="audio" in filled)


def media_kind(path: Path) -> MediaKind:
    return contents(path).kind
