"""Copies of a media file, for browsers and for other people. Each is made once, in the cache.

The code that writes the copies is imported late, since PyAV and Pillow would slow the app's start.
"""

from collections.abc import Callable
from hashlib import sha256
from mimetypes import guess_type
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.media.contents import media_kind
from emoeval.media.decoding import cached_by_file, codec_name, opened
from emoeval.store.disk import file_lock, file_stamp, replacing, writing

# Raise this when a copy is made differently, so that older copies are not served.
REVISION = 4
# For each container, the codecs that the main browsers all play.
_PLAYABLE_CODECS = {
    "mov": {"h264", "vp9", "av1", "aac", "mp3", "opus", "flac"},
    "matroska": {"vp8", "vp9", "av1", "opus", "vorbis"},
    "ogg": {"opus", "vorbis", "flac"},
    "wav": {"pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le"},
    "mp3": {"mp3"},
    "flac": {"flac"},
}
_PLAYABLE_PIXELS = ("yuv420p", "yuvj420p")
_MOV_SUFFIXES = (".mp4", ".m4v", ".m4a", ".mov")


def playable(path: Path, cache: Path) -> Path:
    """The file itself if browsers play it, or else a converted copy.

    A file that cannot be converted is returned as it is, and the page says that it did not load.
    The result may hold metadata, so pass it through `without_metadata` before sharing it.
    """
    from emoeval.media.conversion import write_for_browsers

    try:
        if _browsers_play(path):
            return path
        return made_once(path, cache / "playable", ".mp4", write_for_browsers)
    except EmoevalError:
        return path


def without_metadata(path: Path, cache: Path) -> Path:
    """A copy that holds only what is seen and heard, and has the same bytes each time.

    The copy keeps the suffix, since items name their files, but a clip's container may change.
    A file that cannot be cleaned raises BadMedia. The original is never returned.
    """
    from emoeval.media.conversion import write_bare_clip
    from emoeval.media.pictures import write_bare_picture

    write = write_bare_picture if media_kind(path) == "image" else write_bare_clip
    return made_once(path, cache / "without-metadata", path.suffix, write)


@cached_by_file
def _browsers_play(path: Path) -> bool:
    if (guess_type(path)[0] or "").startswith("image/"):
        return True
    with opened(path) as clip:
        # `without_metadata` turns an AVI into an MP4 named .avi, which would be served as an AVI.
        if clip.format == "mov" and path.suffix.lower() not in _MOV_SUFFIXES:
            return False
        for track in clip.tracks:
            if codec_name(track) not in _PLAYABLE_CODECS.get(clip.format, ()):
                return False
            if track.type == "video" and track.codec_context.pix_fmt not in _PLAYABLE_PIXELS:
                return False
    return True


def made_once(
    source: Path, folder: Path, suffix: str, make: Callable[[Path, Path], None], *recipe: object
) -> Path:
    """A file in `folder` that `make(source, target)` writes, unless it is there from before.

    The file is written again if the source changes, or any of the values in `recipe`.
    """
    version = (source.absolute(), file_stamp(source), REVISION, *recipe)
    name = sha256(ascii(version).encode()).hexdigest()[:16]
    copy = folder / f"{name}{suffix}"
    if copy.exists():
        return copy
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # A browser asks for several ranges at once. One thread writes, and the other threads wait.
        with file_lock(folder / f"{name}.lock"):
            if not copy.exists():
                with replacing(copy) as draft:
                    make(source, draft)
    return copy
