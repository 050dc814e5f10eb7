"""Encode still pictures with Pillow. Nothing that is written here keeps the source's metadata."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from emoeval.media.decoding import opened_picture

LONGEST_SIDE = 512  # pixels
_WHITE_8, _WHITE_16 = 2**8 - 1, 2**16 - 1
_PICTURE_OPTIONS: dict[str | None, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True, "method": 0},
}


def still_as_jpeg(path: Path) -> bytes:
    with opened_picture(path) as picture:
        return as_jpeg(ImageOps.exif_transpose(picture))


def as_jpeg(picture: Image.Image) -> bytes:
    """At most `LONGEST_SIDE` on a side, with white behind any transparent part."""
    if picture.mode.startswith(("I", "F")):
        picture = _in_8_bits(picture)
    picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    encoded = BytesIO()
    page.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()


def _in_8_bits(grey: Image.Image) -> Image.Image:
    """Scale 16 or 32 bits of grey to 8. Pillow would make every level above 255 white."""
    levels = np.nan_to_num(np.asarray(grey, np.float32), posinf=0).clip(min=0)
    brightest = float(levels.max())
    # A 32-bit picture does not say which level is white, so take the lowest usual level that fits.
    white: float = _WHITE_16
    if not grey.mode.startswith("I;16"):
        white = next(usual for usual in (1, _WHITE_8, _WHITE_16, brightest) if brightest <= usual)
    scaled = (levels / white * _WHITE_8).round()
    scaled[levels == grey.info.get("transparency", -1)] = _WHITE_8
    return Image.fromarray(scaled.astype(np.uint8))


def write_bare_picture(source: Path, target: Path) -> None:
    """Save a copy in the same format, with only the upright pixels and any animation's timing."""
    with opened_picture(source) as picture:
        # An MPO is a JPEG with further pictures, such as a depth map, which nobody sees.
        file_format = "JPEG" if picture.format == "MPO" else picture.format
        can_move = file_format in ("GIF", "PNG", "WEBP")
        shown = ImageSequence.Iterator(picture) if can_move else [picture]
        frames = [ImageOps.exif_transpose(frame) for frame in shown]
        options: dict[str, Any] = dict(_PICTURE_OPTIONS.get(file_format, {}))
        if len(frames) > 1:
            durations = [frame.info.get("duration", 0) for frame in frames]
            options |= {"save_all": True, "append_images": frames[1:], "duration": durations}
            if "loop" in frames[0].info:
                options["loop"] = frames[0].info["loop"]
            if file_format == "GIF" and frames[-1].has_transparency_data:
                options["disposal"] = 2  # clears each frame, which would show through the next
        for frame in frames:
            frame.info = {key: value for key, value in frame.info.items() if key == "transparency"}
        frames[0].save(target, file_format, **options)
