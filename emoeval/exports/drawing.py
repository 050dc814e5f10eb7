"""Draw wrapped text and pictures in SVG. Lengths are in points."""

import re
from dataclasses import dataclass, field
from html import escape
from unicodedata import east_asian_width

from emoeval.exports.fonts import RULER_SIZE, usual_face, with_symbols_named

FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
INK, MUTED, RIGHT, WRONG = "#1f1e1c", "#66625b", "#0b6f68", "#a8400f"
SIZE, LEADING = 7.5, 1.27
# A line may break after each match: a Chinese character with any punctuation, a word of up to 24
# letters, or a space.
_UNBREAKABLE = re.compile(r"[\u2e80-\uffef][，。、；：？！）”]? ?|[^ \u2e80-\uffef]{1,24} ?| ")

StyledText = tuple[str, str]  # text, and its SVG attributes from `styled`


def styled(colour: str = INK, bold: bool = False, italic: bool = False) -> str:
    attributes = f'fill="{colour}"'
    if bold:
        attributes += ' font-weight="bold"'
    if italic:
        attributes += ' font-style="italic"'
    return attributes


def _width(text: str, style: str) -> float:
    """About how wide the text is, in ems."""
    wide = sum(east_asian_width(each) in "WF" for each in text)
    ems = wide + usual_face().getlength(re.sub(r"[^ -~]", "n", text)) / RULER_SIZE - 0.55 * wide
    return float(ems * (1.12 if "bold" in style else 1.04))


@dataclass
class Sheet:
    """A drawing of fixed width, which grows downwards as things are added."""

    width: float
    height: float = 0
    parts: list[str] = field(default_factory=list)

    def text(self, *spans: StyledText, size: float = SIZE, above: float = 2) -> None:
        """Add a wrapped paragraph, with a gap of `above` over it."""
        self.height += above
        line: list[StyledText] = []
        used = 0.0
        for text, style in spans:
            printable = "".join(each if each.isprintable() else " " for each in text)
            printable = with_symbols_named(printable)
            for piece in _UNBREAKABLE.findall(re.sub(" +", " ", printable)):
                if line and used + size * _width(piece.rstrip(), style) > self.width:
                    self._line(line, size)
                    line, used = [], 0
                used += size * _width(piece, style)
                if line and line[-1][1] == style:
                    piece = line.pop()[0] + piece
                line.append((piece, style))
        self._line(line, size)

    def _line(self, spans: list[StyledText], size: float) -> None:
        self.height += size * LEADING
        inner = "".join(f"<tspan {style}>{escape(text)}</tspan>" for text, style in spans)
        self.parts.append(
            f'<text y="{self.height - size / 4:.1f}" font-size="{size}">{inner}</text>'
        )

    def pictures(self, urls: list[str], height: float, crop: bool = False) -> None:
        """Add pictures side by side, across the whole width."""
        step, fit = (self.width + 1) / len(urls), "xMidYMid slice" if crop else "xMinYMid meet"
        self.parts += (
            f'<image x="{place * step:.1f}" y="{self.height + 3:.1f}" width="{step - 1:.1f}" '
            f'height="{height:.1f}" preserveAspectRatio="{fit}" href="{url}"/>'
            for place, url in enumerate(urls)
        )
        self.height += height + 4

    def place(self, other: "Sheet", left: float, top: float) -> None:
        self.parts.append(
            f'<g transform="translate({left:.1f} {top:.1f})">{"".join(other.parts)}</g>'
        )
        self.height = max(self.height, top + other.height)

    def as_svg(self, unit: str = "") -> str:
        """Pass the unit "pt" for a file, or most programs will take its size to be in pixels."""
        width, height = self.width, round(self.height + 2)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}{unit}" height="{height}{unit}"'
            f' font-family="{FONT}" viewBox="0 0 {width} {height}" xml:space="preserve">'
            f'<rect width="{width}" height="{height}" fill="white"/>{"".join(self.parts)}</svg>'
        )
