"""A video's frames as a player shows them: at their times, upright and in proportion."""

import struct
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import ImageOps
from PIL.Image import Image

from emoeval.media.contents import TimeSpan
from emoeval.media.decoding import BadMedia, opened, seconds

_MOST_DECODED = 1500  # frames; in a longer clip it is quicker to seek
_ROUNDING = 0.002  # seconds; WebM and FLV state times in whole milliseconds
_MOST_STRETCH = 10  # a pixel that is said to be wider or taller than this is a fault of the file


def frames_across(path: Path, count: int, span: TimeSpan | None = None) -> Iterator[Image]:
    """The frame in the middle of each of `count` equal parts of the video, or of `span`."""
    with opened(path) as clip:
        track = clip.video
        timings = [
            (clip.stamp(packet), packet.duration or 0)
            for packet in clip.container.demux(track)
            if packet.size and not packet.is_discard
        ]
        stamps = sorted({stamp for stamp, _ in timings if stamp is not None})
        if not timings:
            raise BadMedia(path, "has no frame that can be decoded")
        is_timed = len(stamps) == len(timings)  # every frame has a time of its own
        if is_timed:
            times = [seconds(stamp, track) for stamp in stamps]
            last_step = stamps[-1] - stamps[-2] if len(stamps) > 1 else 0
            end = seconds(stamps[-1] + (max(timings)[1] or last_step), track)
            wanted = _frame_numbers(times, span or TimeSpan(times[0], end), count)
        else:
            wanted = _frame_numbers(range(len(timings)), TimeSpan(0, len(timings)), count)
    # Frames are found by their stamps where those can be trusted, and otherwise by counting.
    by_stamp = is_timed and not clip.is_timed_by_decoding
    if by_stamp:
        wanted = [stamps[index] for index in wanted]
        if len(stamps) > _MOST_DECODED:
            with suppress(BadMedia):  # the whole video is then decoded instead
                yield from _frames_by_seeking(path, wanted)
                return
    with opened(path) as clip:
        frames = clip.frames(clip.video)
        placed = ((frame.pts, frame) for frame in frames) if by_stamp else enumerate(frames)
        yield from (as_shown(frame, clip.video) for frame in _frames_at(placed, wanted))


def _frame_numbers(times: Sequence[float], span: TimeSpan, count: int) -> list[int]:
    """The indexes in `times` of the wanted frames. A frame that is held long may be repeated."""
    stretch = (span.end - span.start) / count
    moments = (span.start + (number + 0.5) * stretch + _ROUNDING for number in range(count))
    shown = [max(bisect_right(times, moment) - 1, 0) for moment in moments]
    repeats = Counter(shown)
    if len(repeats) == len(times) and max(repeats.values()) - min(repeats.values()) <= 1:
        return list(repeats)  # a clip of few frames gives each frame once
    return shown


def _frames_at(placed: Iterable[tuple[int | None, Any]], wanted: Sequence[int]) -> Iterator[Any]:
    """The frame at each wanted stamp or index. A frame that was lost is replaced by the next."""
    waiting, frame = deque(wanted), None
    for place, frame in placed:
        while waiting and place is not None and place >= waiting[0]:
            waiting.popleft()
            yield frame
    if frame is not None:
        yield from [frame] * len(waiting)


def _frames_by_seeking(path: Path, stamps: Iterable[int]) -> list[Image]:
    """The frames with these stamps. Raises BadMedia if a seek lands late, or a frame is lost."""
    found = []
    with opened(path) as clip:
        for stamp in stamps:
            clip.container.seek(stamp, stream=clip.video)
            frame = next(
                (each for each in clip.frames(clip.video) if (each.pts or 0) >= stamp), None
            )
            if frame is None or frame.pts != stamp:
                raise BadMedia(path, "has a frame that seeking cannot reach")
            found.append(as_shown(frame, clip.video))
    return found


def as_shown(frame: Any, track: Any) -> Image:
    """The frame stretched, mirrored and rotated as the file says that it should be."""
    picture: Image = frame.to_image()
    if (shape := _pixel_shape(track)) != 1:
        picture = picture.resize((max(round(picture.width * shape), 1), picture.height))
    if _is_mirrored(frame):
        picture = ImageOps.flip(picture)
    return picture.rotate(frame.rotation, expand=True)  # phones film sideways


def is_stored_as_shown(frame: Any, track: Any) -> bool:
    return _pixel_shape(track) == 1 and not frame.rotation and not _is_mirrored(frame)


def _pixel_shape(track: Any) -> float:
    """A pixel's width over its height. DVDs and camcorders have pixels that are not square."""
    shape = float(track.sample_aspect_ratio or 1)
    return shape if 1 / _MOST_STRETCH <= shape <= _MOST_STRETCH else 1


def _is_mirrored(frame: Any) -> bool:
    """Whether the display matrix mirrors. FFmpeg's `rotation` then assumes a vertical flip."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return bool(a * d < b * c)  # a negative determinant
