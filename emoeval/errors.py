"""The one error that users are meant to see."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise

from pydantic import ValidationError

# For the faults that pydantic words in terms of Python.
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


class EmoevalError(Exception):
    """A fault that the user can mend. The message says what, where and how."""


class NewerFormat(ValueError):
    """Not damage: a later release wrote it, so it must be left as it is."""

    def __init__(self, found: int, known: int) -> None:
        super().__init__(f"format {found} needs a newer emoeval; this one reads format {known}")


def unknown(what: str, name: str, known: Iterable[str]) -> EmoevalError:
    """An error for a name that does not exist, offering the nearest ones that do."""
    wanted = name[:100].casefold()
    names = {candidate.casefold(): candidate for candidate in known}
    containing = sorted((folded for folded in names if wanted in folded), key=len)
    nearest = dict.fromkeys(containing + get_close_matches(wanted, names, cutoff=0))
    offer = ", ".join(names[folded] for folded in list(nearest)[:3])
    return EmoevalError(f"There is no {what} {name!r}." + (f" Nearest: {offer}." if offer else ""))


def cause(error: ValueError) -> str:
    """What is wrong with a record, on one line."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    context = first.get("ctx", {})
    if first["type"] == "value_error":  # one of our own sentences, which names what it is about
        return str(context["error"])
    place = _place(first["loc"])
    if template := _FAULTS.get(first["type"]):
        return f"{place or 'it'} {template.format(**context)}"
    # A record is one line of its file, so the parser's own "line 1" would mislead.
    message = first["msg"].replace("line 1 column", "column")
    if message.startswith("Input "):
        return f"{place or 'it'} {message.removeprefix('Input ').partition(', unable')[0]}"
    return f"{place}: {message}" if place else message


def _place(steps: Sequence[int | str]) -> str:
    """("parts", 0, "options") is "“options” of part 1"."""
    names: list[str] = []
    for before, step in pairwise(("entry", *steps)):
        if isinstance(step, str):
            names.append(f"“{step}”")
        elif isinstance(before, str):
            names[-1:] = [f"{before.removesuffix('s')} {step + 1}"]
        else:
            names.append(f"entry {step + 1}")
    return " of ".join(reversed(names))
