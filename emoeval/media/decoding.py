"""Open and decode a clip or a picture. A file that cannot be read raises `BadMedia`.

A *track* is a clip's video or audio stream. PyAV and Pillow are slow to import, so they are
imported on first use.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from emoeval.errors import EmoevalError
from emoeval.store.disk import file_stamp

if TYPE_CHECKING:
    from av.container import InputContainer
    from PIL.Image import Image

_FILES_CACHED = 8192
# Playlist formats are left out, since FFmpeg would open the files and addresses that they list.
_CONTAINERS = "mov,matroska,avi,ogg,mpeg,mpegts,flv,asf,wav,mp3,flac,aac,aiff"
# A clip is damaged if its bad frames are more than this number, and more than this share.
_FEW_BAD_FRAMES, _MOST_LOST = 2, 0.05
_PICTURES = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
_LFS_POINTER = b"version https://git-lfs"

_Result = TypeVar("_Result")


class BadMedia(EmoevalError):
    """`fault` and `remedy` do not name the file, so a caller can name its item instead."""

    def __init__(self, path: Path, fault: str, remedy: str = "Replace it with a whole copy"):
        super().__init__(f"{path.name} {fault}. {remedy}.")
        self.fault, self.remedy = fault, remedy


class OpenClip:
    """A clip's container, with the tracks that a player would choose. A track may be None."""

    def __init__(self, path: Path, container: "InputContainer") -> None:
        self.path, self.container = path, container
        self.video, self.audio = _track(container, "video"), _track(container, "audio")
        self.tracks = [track for track in (self.video, self.audio) if track]
        self.format = container.format.name.partition(",")[0]  # MP4 is "mov", WebM "matroska"
        self.duration = (container.duration or 0) / 10**6  # seconds; FFmpeg may only guess it
        # An AVI has only the times to decode frames (dts). FFmpeg's guess at the pts is wrong.
        self.is_timed_by_decoding = self.format == "avi"

    def stamp(self, timed: Any) -> int | None:
        """The time stamp of a packet or a frame."""
        stamp: int | None = timed.dts if self.is_timed_by_decoding else timed.pts
        return stamp

    def frames(self, *tracks: Any) -> Iterator[Any]:
        """Skip bad frames, as a player does. If there were too many, raise BadMedia at the end."""
        from av import FFmpegError

        lost = kept = 0
        for packet in self.container.demux(*tracks):
            try:
                frames = packet.decode()
            except FFmpegError:
                lost += 1
                continue
            for frame in frames:
                kept += 1
                frame.time_base = packet.stream.time_base  # the last frames have no time base
                yield frame
        check_loss(self.path, lost, kept)


@contextmanager
def opened(path: Path) -> Iterator[OpenClip]:
    """The clip, opened for reading. FFmpeg's errors inside the block are raised as BadMedia."""
    import av

    options = {"format_whitelist": _CONTAINERS}
    if path.suffix == ".wav":  # FFmpeg would spend 20 ms looking for other codecs inside it
        options["max_probe_packets"] = "1"
    # Before version 19, PyAV refuses a tag that is not UTF-8 unless it is told otherwise.
    is_strict = int(av.__version__.partition(".")[0]) < 19
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if is_strict else {}
    name = str(path.absolute())
    with _as_bad_media(path), av.open(name, "r", container_options=options, **lenient) as clip:
        yield OpenClip(path, clip)


def check_loss(path: Path, lost: int, kept: int) -> None:
    """Raise BadMedia if too many of a clip's frames were lost."""
    if lost > kept or lost > max(_FEW_BAD_FRAMES, _MOST_LOST * (lost + kept)):
        raise BadMedia(path, "is damaged, and too much of it cannot be decoded")


@contextmanager
def opened_picture(path: Path) -> Iterator["Image"]:
    from PIL import Image

    with _as_bad_media(path), Image.open(path, formats=_PICTURES) as picture:
        yield picture


def is_picture(path: Path) -> bool:
    from PIL import Image, UnidentifiedImageError

    with _as_bad_media(path):
        try:
            Image.open(path, formats=_PICTURES).close()
        except UnidentifiedImageError:
            return False
    return True


def codec_name(track: Any) -> str:
    """Empty for a codec that FFmpeg does not know."""
    return str(track.codec_context.codec.canonical_name) if track.codec_context else ""


def _track(container: "InputContainer", kind: str) -> Any:
    """The default "video" or "audio" track, or else the first, or None. Cover art is left out."""
    from av.stream import Disposition

    found = [
        track
        for track in container.streams
        if track.type == kind and not track.disposition & Disposition.attached_pic
    ]
    marked = [track for track in found if track.disposition & Disposition.default]
    return next(iter(marked or found), None)


def seconds(stamp: int, timed: Any) -> float:
    """A time stamp in seconds. `timed` is the track, packet or frame that gives its unit."""
    unit = timed.time_base
    return float(stamp * unit.numerator / unit.denominator)


def cached_by_file(function: Callable[[Path], _Result]) -> Callable[[Path], _Result]:
    """Cache a function's result for each file, until the file changes."""

    @lru_cache(maxsize=_FILES_CACHED)
    def of_version(path: Path, stamp: Hashable) -> _Result:
        return function(path)

    return lambda path: of_version(path, file_stamp(path))


@contextmanager
def _as_bad_media(path: Path) -> Iterator[None]:
    """Turn the errors of FFmpeg, Pillow and the system into errors that tell what to do."""
    from av import FFmpegError
    from PIL.Image import DecompressionBombError

    if file_start(path, len(_LFS_POINTER)) == _LFS_POINTER:
        fault = "is only a Git LFS pointer, with no picture or sound"
        raise BadMedia(path, fault, "Fetch the real file with “git lfs pull”")
    try:
        yield
    except FileNotFoundError as error:
        raise EmoevalError(f"{path} is missing.") from error
    except PermissionError as error:
        raise BadMedia(path, "may not be read", "Change its permissions") from error
    # Pillow raises a SyntaxError for a damaged PNG.
    except (FFmpegError, OSError, ValueError, SyntaxError, DecompressionBombError) as error:
        remedy = "Use a whole file in a common format, such as MP4, WebM, WAV, MP3, PNG or JPEG"
        raise BadMedia(path, "cannot be decoded", remedy) from error


def file_start(path: Path, length: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(length)
    except OSError:
        return b""
