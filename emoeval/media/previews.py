"""Small pictures of a clip: a poster, a thumbnail, a strip of frames, and its sound drawn."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from mimetypes import guess_type
from pathlib import Path

import numpy as np

from emoeval.errors import EmoevalError
from emoeval.media.contents import clip_span, media_kind
from emoeval.media.for_models import pictures
from emoeval.media.prosody import HIGHEST_PITCH, LOWEST_PITCH, QUIETEST, STEPS, Prosody, prosody
from emoeval.store.cache import cached, code_digest
from emoeval.store.disk import file_stamp

STRIP_FRAMES = 12
_STRIP_SIDE, _THUMBNAIL_SIDE = 128, 96
_CODE = code_digest(__name__)


def _squares(frames: tuple[bytes, ...], side: int) -> bytes:
    """A JPEG with the frames side by side, each cropped to a square."""
    from PIL import Image, ImageOps

    strip = Image.new("RGB", (side * len(frames), side))
    for place, frame in enumerate(frames):
        strip.paste(ImageOps.fit(Image.open(BytesIO(frame)), (side, side)), (place * side, 0))
    encoded = BytesIO()
    strip.save(encoded, "JPEG", quality=80)
    return encoded.getvalue()


def _strip(path: Path) -> bytes:
    """The frames span the whole clip, like the player's bar, even if the sound runs longer."""
    span = clip_span(path) if media_kind(path) == "video" else None
    return _squares(pictures(path, STRIP_FRAMES, span), _STRIP_SIDE)


def sound_drawn(voice: Prosody, width: float, height: float, pen: float = 1) -> str:
    """SVG paths: bars for the waveform, a line of width `pen` for loudness, and dots for pitch.

    An SVG in an <img> cannot follow the page's theme, so the colours suit both light and dark.
    """

    def path(strokes: Iterable[str], colour: str, thickness: float, more: str) -> str:
        look = f'fill="none" stroke="{colour}" stroke-width="{thickness:.2f}" {more}'
        return f'<path d="{"".join(strokes)}" {look}/>'

    across = ((np.arange(STEPS) + 0.5) * width / STEPS).round(1)
    halves = height * (0.005 + 0.47 * voice.peaks)
    levels = height * (0.04 + 0.94 * voice.loudness / QUIETEST)
    pitches = height * np.log(HIGHEST_PITCH / voice.pitch) / np.log(HIGHEST_PITCH / LOWEST_PITCH)
    bars = (f"M{x} {height / 2 - y:.1f}v{2 * y:.1f}" for x, y in zip(across, halves, strict=True))
    line = (f"{x} {y:.1f} " for x, y in zip(across, levels, strict=True))
    dots = (f"M{x} {y:.1f}h.01" for x, y in zip(across, pitches, strict=True) if not np.isnan(y))
    unstretched = 'stroke-linecap="round" vector-effect="non-scaling-stroke"'
    return (
        path(bars, "#8a8a8a", 0.7 * width / STEPS, 'opacity="0.5"')
        + path(("M", *line), "#d98c00", pen, unstretched)
        + path(dots, "#14a092", 3.5 * pen, unstretched)
    )


def _sound_svg(path: Path) -> bytes:
    frame = (
        f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {STEPS} 100" preserveAspectRatio="none"'
    )
    return f"<svg {frame}>{sound_drawn(prosody(path), STEPS, 100)}</svg>".encode()


PREVIEWS: dict[str, Callable[[Path], bytes]] = {
    "poster.jpg": lambda path: pictures(path, 1)[0],  # the middle frame; the first may be black
    "thumbnail.jpg": lambda path: _squares(pictures(path, 1), _THUMBNAIL_SIDE),
    "strip.jpg": _strip,
    "sound.svg": _sound_svg,
}
# The previews that are shown with a clip of each kind.
BESIDE = {"video": ("poster.jpg", "strip.jpg", "sound.svg"), "audio": ("sound.svg",), "image": ()}


def preview(path: Path, name: str, cache: Path) -> bytes:
    """The picture that `PREVIEWS` has under this name, from the cache if it is there."""
    file = cache / "previews" / f"{sha256(bytes(path)).hexdigest()[:16]}-{name}"
    version = ascii(file_stamp(path))
    return cached(file, lambda: PREVIEWS[name](path), _CODE, version.encode())


def data_url(content: bytes, name: str) -> str:
    kind = guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{b64encode(content).decode()}"


def embedded_previews(path: Path, kind: str) -> dict[str, str]:
    """A clip's previews as data URLs, for a page that cannot fetch them.

    A preview that cannot be made, such as the sound of a silent video, is left out.
    """
    found = {}
    for name in BESIDE[kind]:
        with suppress(EmoevalError):
            found[name] = data_url(PREVIEWS[name](path), name)
    return found
