"""Figures and names as a reader would have them."""

from collections.abc import Mapping, Sequence
from typing import Any

MOST_LISTED = 5


def figure(value: float | None, digits: int = 1) -> str:
    if value is None or value != value:
        return "–"
    return f"{value:z.{digits}f}".replace("-", "−")


def signed(value: float, digits: int = 1) -> str:
    return ("+" if round(value, digits) > 0 else "") + figure(value, digits)


def chance(p_value: float) -> str:
    text = "p < 0.001" if p_value < 0.001 else f"p = {figure(p_value, 3 if p_value < 0.1 else 2)}"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def span(first: int, last: int) -> str:
    return f"{first}–{last}" if first != last else str(first)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    if len(names) > MOST_LISTED + 1:
        names = [*names[:MOST_LISTED], f"{len(names) - MOST_LISTED:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def reading(parsed: Mapping[str, Any], labelled: bool = True) -> str:
    """Each value is a rating, an option or several options."""

    def said(label: str, value: Any) -> str:
        if isinstance(value, int | float):
            return f"{label} {value:g}" if labelled else f"{round(value, 2):g}"
        return value if isinstance(value, str) else ", ".join(value) or "none"

    return ", ".join(map(said, parsed, parsed.values()))


def shortened(text: str, most: int) -> str:
    """On one line, and cut after a word where it has spaces."""
    if len(text := " ".join(text.split())) <= most:
        return text
    return (text[:most].rpartition(" ")[0] if " " in text[most // 2 : most] else text[:most]) + "…"


def short_name(label: str) -> str:
    """A model's name without its owner."""
    owner, slash, name = label.partition("/")
    return name if slash and " " not in owner else label


def dispute(said: Mapping[str, Any], key: Mapping[str, Any]) -> str:
    """Where a reading departs from the key, leaving out ratings that are only a point off."""
    return "; ".join(
        f"{reading({name: value})}, where the key has {reading({name: key[name]}, labelled=False)}"
        for name, value in said.items()
        if (abs(value - key[name]) > 1 if isinstance(value, int | float) else value != key[name])
    )
