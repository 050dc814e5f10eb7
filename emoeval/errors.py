"""`EmoevalError`, whose message users see, and the functions that word such messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from pydantic import ValidationError

# Plain wordings for pydantic's types of error, whose own messages speak of Python's types.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "too_short": "has too few entries; it needs {min_length}",
    "too_long": "has too many entries; it may have {max_length}",
    "string_too_short": "is empty",
    "string_pattern_mismatch": "is not of the right form",
    "string_type": "should be text",
    **dict.fromkeys(("tuple_type", "list_type", "is_instance_of"), "should be a list"),
    **dict.fromkeys(("dict_type", "model_type"), "should be an object with named fields"),
}


@dataclass(frozen=True)
class Advice:
    """A message in two wordings: one names a command's flags, and one names a page's controls."""

    command: str
    page: str

    def __str__(self) -> str:
        return self.command


def advised(problem: str, *, command: str, page: str) -> Advice:
    """A problem, followed by what to do about it on the command line or on a page."""
    return Advice(command=f"{problem} {command}", page=f"{problem} {page}")


def framed(before: str, message: str | Advice, after: str = "") -> str | Advice:
    """`before + message + after`. If the message is an `Advice`, so is the result."""
    if isinstance(message, str):
        return before + message + after
    return Advice(command=before + message.command + after, page=before + message.page + after)


def advice_in(error: BaseException) -> Advice | None:
    """The `Advice` that an error was raised with, if any."""
    if error.args and isinstance(error.args[0], Advice):
        return error.args[0]
    return None


def for_page(message: object) -> str:
    """The text that a page shows for an error, an `Advice` or a plain sentence."""
    if isinstance(message, BaseException):
        message = advice_in(message) or message
    return message.page if isinstance(message, Advice) else str(message)


class EmoevalError(Exception):
    """A problem that the user can fix. The message says what, where and how.

    Where the remedy names a flag or a command, raise it with `advised(...)` in place of a string.
    """


class NewerFormat(ValueError):
    """A later release wrote the file. The file is not damaged, and must be left as it is."""

    def __init__(self, found: int, known: int) -> None:
        super().__init__(f"format {found} needs a newer emoeval; this one reads format {known}")


def unknown(what: str, name: str, known: Iterable[str]) -> EmoevalError:
    """An error for a name that does not exist, which suggests the nearest known names."""
    wanted = name[:100].casefold()
    names = {candidate.casefold(): candidate for candidate in known}
    containing = sorted((folded for folded in names if wanted in folded), key=len)
    nearest = dict.fromkeys(containing + get_close_matches(wanted, names, cutoff=0))
    offer = ", ".join(names[folded] for folded in list(nearest)[:3])
    return EmoevalError(f"There is no {what} {name!r}." + (f" Nearest: {offer}." if offer else ""))


def cause(error: ValueError) -> str:
    """Why a record failed validation, on one line and without pydantic's jargon."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    context = first.get("ctx", {})
    if first["type"] == "value_error":  # raised by one of our validators, in plain words
        return str(context["error"])
    place = _field_path(first["loc"])
    if template := _FAULTS.get(first["type"]):
        return f"{place or 'it'} {template.format(**context)}"
    # A record is one line of its file, so the parser's own "line 1" would mislead.
    message = first["msg"].replace("line 1 column", "column")
    if message.startswith("Input "):
        return f"{place or 'it'} {message.removeprefix('Input ').partition(', unable')[0]}"
    return f"{place}: {message}" if place else message


def _field_path(steps: Sequence[int | str]) -> str:
    """A field's path in words: ("parts", 0, "options") becomes "“options” of part 1"."""
    names: list[str] = []
    for before, step in pairwise(("entry", *steps)):
        if isinstance(step, str):
            names.append(f"“{step}”")
        elif isinstance(before, str):
            names[-1:] = [f"{before.removesuffix('s')} {step + 1}"]
        else:
            names.append(f"entry {step + 1}")
    return " of ".join(reversed(names))
