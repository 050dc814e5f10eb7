"""Open a clip or a picture. PyAV and Pillow load on first use, as they would slow the start."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from emoeval.errors import EmoevalError

if TYPE_CHECKING:
    from av.container import InputContainer
    from PIL.Image import Image

FILES_CACHED = 8192
# Not playlists, which would have FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,ogg,mpeg,mpegts,flv,asf,wav,mp3,flac,aac,aiff"
_PICTURES = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
_LFS_POINTER = b"version https://git-lfs"

Fact = TypeVar("Fact")


class BadMedia(EmoevalError):
    """`fault` and `remedy` leave the file unnamed, for callers who know it by a better name."""

    def __init__(self, path: Path, fault: str, remedy: str = "Replace it with a whole copy"):
        super().__init__(f"{path.name} {fault}. {remedy}.")
        self.fault, self.remedy = fault, remedy


@contextmanager
def opened(path: Path) -> Iterator["InputContainer"]:
    import av

    options = {"format_whitelist": _CONTAINERS}
    if path.suffix == ".wav":  # FFmpeg would spend 20 ms looking for other codecs inside it
        options["max_probe_packets"] = "1"
    with (
        _explaining(path),
        av.open(str(path.absolute()), container_options=options, metadata_errors="ignore") as clip,
    ):
        yield clip


@contextmanager
def opened_picture(path: Path) -> Iterator["Image"]:
    from PIL import Image

    with _explaining(path), Image.open(path, formats=_PICTURES) as picture:
        yield picture


def is_picture(path: Path) -> bool:
    from PIL import Image, UnidentifiedImageError

    with _explaining(path):
        try:
            Image.open(path, formats=_PICTURES).close()
        except UnidentifiedImageError:
            return False
    return True


def tracks(clip: "InputContainer") -> list[Any]:
    """Its first picture and its first sound. Cover art is no picture."""
    from av.stream import Disposition

    moving = [
        each for each in clip.streams.video if not each.disposition & Disposition.attached_pic
    ]
    return [*moving[:1], *clip.streams.audio[:1]]


def cached_by_file(find_out: Callable[[Path], Fact]) -> Callable[[Path], Fact]:
    """Decode a file once, until it changes."""

    @lru_cache(maxsize=FILES_CACHED)
    def of_version(path: Path, modified: int, size: int) -> Fact:
        return find_out(path)

    @wraps(find_out)
    def cached(path: Path) -> Fact:
        try:
            status = path.stat()
        except OSError as error:
            raise EmoevalError(f"{path} is missing.") from error
        return of_version(path, status.st_mtime_ns, status.st_size)

    return cached


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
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
