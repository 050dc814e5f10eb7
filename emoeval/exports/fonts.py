"""Give each letter of a figure a font that has it, so that none is drawn as an empty box.

vl-convert's own search for a font gives up on a line that mixes scripts or joins its letters.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any
from unicodedata import bidirectional, category, name
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from emoeval.errors import EmoevalError

# The folders in which vl-convert looks, on Linux, macOS and Windows.
FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts", "~/.local/share/fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$SYSTEMROOT/Fonts", "~/AppData/Local/Microsoft/Windows/Fonts"),
)
# Matches a character that the figures' usual font may lack. That font has common Latin, Greek,
# Cyrillic and punctuation, and needs no glyph for invisible joiners and variation selectors.
_UNUSUAL = re.compile("[^\0-žΑ-ώЀ-џ–—‘’“”†•…€−≤≥\u200b-\u200f\ufe00-\ufe0f]")
_NO_CHARACTER = "\uffff"
_SVG = "{http://www.w3.org/2000/svg}"
RULER_SIZE = 100  # the font size at which text is measured


class MissingFont(EmoevalError):
    def __init__(self, letter: str) -> None:
        super().__init__(
            f"No font on the computer that runs emoeval has “{letter}” "
            f"({name(letter, 'unnamed').lower()}). Install a font that has it, such as one of "
            "Noto Sans, or save the figure as SVG, which uses its reader’s fonts."
        )


@cache
def usual_face() -> Any:
    """A face to measure with, whose widths are close to those of the figures' usual font."""
    from PIL import ImageFont

    return ImageFont.load_default(RULER_SIZE)


def _faces(path: Path) -> Iterator[Any]:
    """The faces in a font file. A damaged file or a bitmap font gives none."""
    from PIL import ImageFont

    for index in count():
        try:
            # Other layouts add a dotted circle to a lone accent, which would fool `_has_glyph`.
            yield ImageFont.FreeTypeFont(path, RULER_SIZE, index, "", ImageFont.Layout.BASIC)
        except OSError:
            return


def _preference(family: str) -> tuple[bool, ...]:
    """Sort sans-serif text faces first, and Simplified Chinese before other forms of its script."""
    return "Sans" not in family, "Mono" in family, not family.endswith(" SC")


@cache
def _families(folders: tuple[str, ...]) -> dict[str, Any]:
    """The regular face of each installed family, the most suitable first."""
    found = {}
    for folder in folders:
        for path in sorted(Path(os.path.expandvars(folder)).expanduser().rglob("*.[oOtT][tT]?")):
            for face in _faces(path):
                family, style = face.getname()
                # A last-resort font draws a box for every letter.
                if style in ("Regular", "Book") and family and "LastResort" not in family:
                    found[family] = face
    return {family: found[family] for family in sorted(found, key=_preference)}


@cache
def _has_glyph(face: Any, letter: str) -> bool:
    """Whether the face has a glyph for the letter, as opposed to its box for a missing glyph."""
    return bytes(face.getmask(letter)) != bytes(face.getmask(_NO_CHARACTER))


def _family_with(letter: str) -> str:
    faces = _families(FONT_FOLDERS)
    return next((family for family in faces if _has_glyph(faces[family], letter)), "")


def with_symbols_named(text: str) -> str:
    """The text, with each symbol that no font has, such as a new emoji, as its name in brackets."""

    def drawable(found: re.Match[str]) -> str:
        if category(found[0]).startswith("S") and not _family_with(found[0]):
            return f"[{name(found[0], 'symbol').lower()}]"
        return found[0]

    return _UNUSUAL.sub(drawable, text)


def _segments(text: str) -> list[tuple[str, str]]:
    """Split the text into (font family, letters) pairs. An empty family means the figure's font.

    Spaces and punctuation stay with the letters before them, so that Arabic keeps its order.
    """
    segments: list[tuple[str, str]] = []
    family = ""
    for letter in text:
        is_unusual = bool(_UNUSUAL.match(letter))
        may_keep_font = family and (is_unusual or not letter.isalpha())
        if not (may_keep_font and _has_glyph(_families(FONT_FOLDERS)[family], letter)):
            family = _family_with(letter) if is_unusual else ""
        if is_unusual and not family:
            raise MissingFont(letter)
        earlier = segments.pop()[1] if segments and segments[-1][0] == family else ""
        segments.append((family, earlier + letter))
    if family and bidirectional(segments[-1][1][0]) in ("R", "AL"):
        # Without this mark, the punctuation that ends a line of Arabic stands at the line's start.
        segments[-1] = family, segments[-1][1] + "\N{RIGHT-TO-LEFT MARK}"
    return segments


def _anchor_at_start(label: Element) -> None:
    """Left-align a label in place. Pieces in several fonts join up only if left-aligned."""
    share = {"middle": 0.5, "end": 1}.get(label.get("text-anchor", ""), 0)
    if share and label.text:
        faces, ems = _families(FONT_FOLDERS), 0.0
        for family, letters in _segments(label.text):
            ems += (faces[family] if family else usual_face()).getlength(letters) / RULER_SIZE
        size = float(label.get("font-size", "").removesuffix("px"))
        label.attrib |= {"text-anchor": "start", "x": f"{-share * ems * size:.1f}"}


def _split_by_font(text: Element) -> None:
    """Put each font's letters in a tspan with a `y`, so that vl-convert lays it out alone."""
    _anchor_at_start(text)
    text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    y = float(text.get("y", 0))
    for span in list(text) or [text]:
        y += float(span.attrib.pop("dy", 0))
        segments, span.text = _segments(span.text or ""), None
        for family, letters in segments:
            segment = SubElement(span, f"{_SVG}tspan", y=f"{y:g}")
            segment.text = letters
            if family:  # upright, since few fonts have other scripts in italics
                segment.attrib |= {"font-family": f"'{family}'", "font-style": "normal"}


def with_fonts(svg: str) -> str:
    """The SVG, with a font named for each unusual letter in its text. Raises `MissingFont`."""
    root = fromstring(svg)
    for text in root.iter(f"{_SVG}text"):
        if _UNUSUAL.search("".join(text.itertext())):
            _split_by_font(text)
    return tostring(root, "unicode")
