"""A whole video as models take it: MP4. Encoding afresh drops the metadata."""

from pathlib import Path
from tempfile import TemporaryDirectory


def whole_video(path: Path, sound: bool) -> bytes:
    from emoeval.media.conversion import convert  # PyAV would slow the app's start

    with TemporaryDirectory() as folder:
        convert(path, copy := Path(folder, "clip.mp4"), sound)
        return copy.read_bytes()
