"""Small pictures of a clip: a poster, a thumbnail, a strip of frames, and its sound drawn."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from mimetypes import guess_type
from pathlib import Path

import numpy as np

from emoeval.errors import EmoevalError
from emoeval.media.pictures import pictures
from emoeval.media.prosody import HIGHEST_PITCH, LOWEST_PITCH, QUIETEST, STEPS, prosody
from emoeval.store.cache import cached

STRIP_FRAMES = 12
_STRIP_SIDE, _THUMBNAIL_SIDE = 128, 96


def _squares(path: Path, count: int, side: int) -> bytes:
    from PIL import Image, ImageOps

    frames = pictures(path, count)
    strip = Image.new("RGB", (side * len(frames), side))
    for place, frame in enumerate(frames):
        strip.paste(ImageOps.fit(Image.open(BytesIO(frame)), (side, side)), (place * side, 0))
    strip.save(encoded := BytesIO(), "JPEG", quality=80)
    return encoded.getvalue()


def _sound(path: Path) -> bytes:
    """An image takes no colours from its page, so these suit a light and a dark one."""
    peaks, loudness, pitch = prosody(path)
    places = np.arange(STEPS) + 0.5
    bars = "".join(
        f"M{x} {50 - half:.1f}v{2 * half:.1f}"
        for x, half in zip(places, 0.5 + 47 * peaks, strict=True)
    )
    levels = 4 + 94 * loudness / QUIETEST
    line = " ".join(f"{x},{y:.0f}" for x, y in zip(places, levels, strict=True))
    heights = 100 * np.log(HIGHEST_PITCH / pitch) / np.log(HIGHEST_PITCH / LOWEST_PITCH)
    dots = "".join(f"M{x} {y:.1f}h0" for x, y in zip(places, heights, strict=True) if y == y)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {STEPS} 100" fill="none" '
        f'preserveAspectRatio="none"><path d="{bars}" stroke="#8a8a8a80" stroke-width="0.7"/>'
        f'<polyline points="{line}" stroke="#d98c00" vector-effect="non-scaling-stroke"/>'
        f'<path d="{dots}" stroke="#14a092" stroke-width="3.5" stroke-linecap="round" '
        'vector-effect="non-scaling-stroke"/></svg>'
    ).encode()


PREVIEWS: dict[str, Callable[[Path], bytes]] = {
    "poster.jpg": lambda path: pictures(path, 1)[0],  # a clip often starts on black
    "thumbnail.jpg": lambda path: _squares(path, 1, _THUMBNAIL_SIDE),
    "strip.jpg": lambda path: _squares(path, STRIP_FRAMES, _STRIP_SIDE),
    "sound.svg": _sound,
}
# Those that are shown with a clip of each kind.
BESIDE = {"video": ("poster.jpg", "strip.jpg", "sound.svg"), "audio": ("sound.svg",), "image": ()}


def preview(path: Path, name: str, cache: Path) -> bytes:
    status = path.stat()
    file = cache / "previews" / f"{sha256(bytes(path)).hexdigest()[:16]}-{name}"
    return cached(
        file, lambda: PREVIEWS[name](path), ascii((status.st_mtime_ns, status.st_size)).encode()
    )


def data_url(content: bytes, name: str) -> str:
    kind = guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{b64encode(content).decode()}"


def embedded_previews(path: Path, kind: str) -> dict[str, str]:
    """For a page that cannot fetch them. One that cannot be made, as of no sound, is left out."""
    found = {}
    for name in BESIDE[kind]:
        with suppress(EmoevalError):
            found[name] = data_url(PREVIEWS[name](path), name)
    return found
