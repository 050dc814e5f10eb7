"""The options of a choice item, as other tools and people write them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from emoeval.imports.text import folded
from emoeval.kinds import Item
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Option, Order, are_letters

_LETTERED = re.compile(r"^[ \t]*+\(?([A-Z])[).:][ \t]++(.+)", re.MULTILINE)
_LONGEST_TAG = 60


def named_option(name: str, options: Sequence[str]) -> str | None:
    """The option that has this text, or else this letter."""
    names = _by_text_and_letter(tuple(options))
    return names.get(folded(name)) or names.get(folded(name).strip("(.)"))


@lru_cache  # most tables have one list of options for all their rows
def _by_text_and_letter(options: tuple[str, ...]) -> dict[str, str]:
    letters = "" if are_letters([option] for option in options) else ascii_uppercase.lower()
    by_letter = dict(zip(letters, options, strict=False))
    return by_letter | {folded(option): option for option in options}


def lettered_lists(prompt: str) -> list[list[str]]:
    """Each list in a prompt that is lettered from A."""
    lists: list[list[str]] = []
    for letter, text in _LETTERED.findall(prompt):
        if letter == "A":
            lists.append([])
        if lists and ascii_uppercase.index(letter) == len(lists[-1]):
            lists[-1].append(text.strip())
    return [each for each in lists if len(each) > 1]


def arrangement(options: Sequence[Option], shown: Sequence[str]) -> tuple[int, ...] | None:
    """The index in `options` of each option shown. None unless the two are the same options."""
    places = {
        folded(name): index
        for index, option in enumerate(options)
        for name in (*option.aliases, option.label)
    }
    indexes = tuple(places.get(folded(name), -1) for name in shown)
    return indexes if sorted(indexes) == list(range(len(options))) else None


def shown_order(item: Item, lists: Sequence[Sequence[str]]) -> Order:
    """The order in which a prompt showed the item's options; empty if that is the item's own.

    `lists` are the prompt's lists of options. The last that fits counts, as examples come first.
    """
    order, is_shuffled = [], False
    for options in item.options.values():
        own = tuple(range(len(options)))
        fitting = [indexes for shown in lists if (indexes := arrangement(options, shown))]
        order.append(fitting[-1] if fitting else own)
        is_shuffled |= order[-1] != own
    return tuple(order) if is_shuffled else ()


def choice_item(
    item_id: str,
    question: str,
    options: Sequence[str],
    targets: Iterable[str | None],
    details: Mapping[str, Any],
) -> Item | None:
    """The choice item that a log's sample amounts to, or None if it makes no valid item."""
    tags = {
        name: str(value)
        for name, value in details.items()
        if isinstance(value, str | int) and 0 < len(str(value)) <= _LONGEST_TAG
    }
    try:
        choices = [Option(label=option) for option in options]
        part = Part.model_validate({"options": choices, "reference": list(targets)})
        return ChoiceItem(id=item_id, question=question.strip(), parts=(part,), tags=tags)
    except ValueError:
        return None
