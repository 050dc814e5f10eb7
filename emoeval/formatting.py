"""Format numbers, names and tables for people to read."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

MOST_LISTED = 5
# Matches a file's path, such as /a, ~/a, C:\a or a/b/c, but not a Hub name such as owner/model.
_PATH = re.compile(r"[~.]*[\\/]|[A-Za-z]:[\\/]|[^\s/]+/[^\s/]+/")


def storable(text: str) -> str:
    """The text with "?" for each half of a surrogate pair, which JSON allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def figure(value: float | None, digits: int = 1) -> str:
    """A rounded number with a true minus sign, or a dash for None and NaN."""
    if value is None or value != value:
        return "–"
    return f"{value:z.{digits}f}".replace("-", "−")


def signed(value: float, digits: int = 1) -> str:
    return ("+" if round(value, digits) > 0 else "") + figure(value, digits)


def interval_figures(low: float | None, high: float, shown: Callable[[float], str] = figure) -> str:
    """An interval's two ends, or one dash where there is no interval."""
    if low is None or math.isnan(low):
        return figure(None)
    return f"{shown(low)} to {shown(high)}"


def p_figure(p_value: float | None) -> str:
    """A p-value to as many places as matter: "0.42", "0.031" or "< 0.001"."""
    if p_value is None:
        return figure(None)
    if p_value < 0.001:
        return "<\N{NO-BREAK SPACE}0.001"
    return figure(p_value, 3 if p_value < 0.1 else 2)


def p_in_words(p_value: float) -> str:
    """A p-value as a sentence gives it, such as "p = 0.031"."""
    words = "p" if p_value < 0.001 else "p ="
    return f"{words} {p_figure(p_value)}".replace(" ", "\N{NO-BREAK SPACE}")


def span(first: int, last: int) -> str:
    """A range such as "2–5", or one number if both ends are equal."""
    return f"{first}–{last}" if first != last else str(first)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    """Names joined as in "a, b and c". A long list ends as in "e and 12 more"."""
    if len(names) > MOST_LISTED + 1:
        names = [*names[:MOST_LISTED], f"{len(names) - MOST_LISTED:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def reading_in_words(parsed: Mapping[str, Any], labelled: bool = True) -> str:
    """A parsed reply in words, such as "sad" or "Joy 7, Fear 2" ("7, 2" if not `labelled`)."""

    def in_words(label: str, value: Any) -> str:
        if isinstance(value, int | float):
            return f"{label} {value:g}" if labelled else f"{round(value, 2):g}"
        return value if isinstance(value, str) else ", ".join(value) or "none"

    return ", ".join(map(in_words, parsed, parsed.values()))


def shortened(text: str, most: int) -> str:
    """The text on one line, cut to about `most` characters, after a word if it has spaces."""
    if len(text := " ".join(text.split())) <= most:
        return text
    return (text[:most].rpartition(" ")[0] if " " in text[most // 2 : most] else text[:most]) + "…"


def without_folders(label: str) -> str:
    """A label whose model is named by a path, such as /home/ada/big-70b, without the folders."""
    model, bracket, variant = label.partition(" (")
    if _PATH.match(model):
        model = re.split(r"[\\/]", model.rstrip("\\/"))[-1] or model
    return model + bracket + variant


def short_name(label: str) -> str:
    """A model's name without its owner or its folders."""
    label = without_folders(label)
    owner, slash, name = label.partition("/")
    return name if slash and " " not in owner else label


def difference_from_key(parsed: Mapping[str, Any], key: Mapping[str, Any]) -> str:
    """How a parsed reply differs from the answer key. Ratings within a point count as equal."""
    differences = []
    for name, value in parsed.items():
        if abs(value - key[name]) > 1 if isinstance(value, int | float) else value != key[name]:
            right = reading_in_words({name: key[name]}, labelled=False)
            differences.append(f"{reading_in_words({name: value})}, where the key has {right}")
    return "; ".join(differences)


class Cell(NamedTuple):
    """A table's cell. Only a page shows its link."""

    text: str
    link: str = ""
    bold: bool = False
    opens: int = 0  # how many items the link opens, where the text does not say
    mark: str = ""  # in an exported table, a sign after the text that the caption explains


class TextTable(NamedTuple):
    """A table for people to read, whether on a page, in a terminal, in Markdown or in LaTeX."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell | str | int]]
    text_columns: Collection[int] = (0,)  # aligned left; the others are aligned right
    remarks: Sequence[str] = ()
    signatures: Sequence[str] = ()
    caption: str = ""

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [each if isinstance(each, Cell) else Cell(str(each)) for each in row]
            for row in self.rows
        ]
