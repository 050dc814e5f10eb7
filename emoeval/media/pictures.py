"""A still, or a video's frames, as models take them: JPEG. Encoding afresh drops the metadata."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emoeval.media.contents import media_kind
from emoeval.media.decoding import BadMedia, opened, opened_picture, tracks

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 512
_MOST_DECODED = 1500  # frames; in a longer clip it is quicker to seek
_WHITE_8, _WHITE_16 = 2**8 - 1, 2**16 - 1


def pictures(path: Path, count: int) -> tuple[bytes, ...]:
    """The still itself, or the middle frame of each of `count` equal stretches of a video."""
    return (_still(path),) if media_kind(path) == "image" else _frames(path, count)


def _still(path: Path) -> bytes:
    from PIL import ImageOps

    with opened_picture(path) as picture:
        return _jpeg(ImageOps.exif_transpose(picture))


def _frames(path: Path, count: int) -> tuple[bytes, ...]:
    with opened(path) as clip:
        # A browser's recording states neither its length nor its number of frames.
        packets = clip.demux(tracks(clip)[0])
        stamps: list[Any] = [
            packet.pts for packet in packets if packet.size and not packet.is_discard
        ]
    wanted = sorted({int((n + 0.5) * len(stamps) / count) for n in range(count)})
    with opened(path) as clip:
        if len(stamps) > _MOST_DECODED and None not in stamps:
            frames = _sought(clip, map(sorted(stamps).__getitem__, wanted))
        else:
            decoded = zip(range(wanted[-1] + 1), clip.decode(tracks(clip)[0]), strict=False)
            frames = (frame for index, frame in decoded if index in wanted)
        # Phones film sideways.
        found = tuple(_jpeg(each.to_image().rotate(each.rotation, expand=True)) for each in frames)
    if not found:
        raise BadMedia(path, "has no frame that can be decoded")
    return found


def _sought(clip: Any, stamps: Iterable[int]) -> Iterator[Any]:
    track = tracks(clip)[0]
    for stamp in stamps:
        clip.seek(stamp, stream=track)
        yield from islice((frame for frame in clip.decode(track) if frame.pts >= stamp), 1)


def _jpeg(picture: "Image") -> bytes:
    from PIL import Image

    if picture.mode.startswith(("I", "F")):
        picture = _in_8_bits(picture)
    picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    encoded = BytesIO()
    page.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()


def _in_8_bits(grey: "Image") -> "Image":
    """Scale deep greys down. Pillow's own conversion would make every level above 255 white."""
    import numpy as np
    from PIL import Image

    levels = np.nan_to_num(np.asarray(grey, np.float32), posinf=0).clip(min=0)
    brightest = float(levels.max())
    # Modes of 32 bits do not say what white is, so it is the first usual value that fits.
    usual = (_WHITE_16,) if grey.mode.startswith("I;16") else (1, _WHITE_8, _WHITE_16, brightest)
    white = next(each for each in usual if brightest <= each)
    scaled = (levels / white * _WHITE_8).round()
    scaled[levels == grey.info.get("transparency", -1)] = _WHITE_8
    return Image.fromarray(scaled.astype(np.uint8))
