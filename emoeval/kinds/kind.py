"""What a kind declares about itself. Callers ask these traits, and never the name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from emoeval.kinds.item import Item, Reading
from emoeval.records import PackHeader

Guesses = Iterator[list[Reading]]  # for each item in turn, one reading for each of its samples


class Baseline(NamedTuple):
    """A run that never looks at an item. A model's score means little until it beats them."""

    model: str
    note: str
    guess: Callable[[PackHeader, Sequence[Any]], Guesses]


@dataclass(frozen=True)
class Kind:
    name: str  # the name of its folder
    item: type[Item]
    scoring_rules: tuple[str, ...]  # what a pack's `metric` may be; a new pack takes the first
    asks_for: str  # as in "this pack asks for ratings"
    score_name: str
    baselines: Mapping[str, Baseline] = field(default_factory=dict)  # by run id
    needs_judge: bool = False  # a reply has no score until it is marked
    needs_partner: bool = False  # an answer is a whole talk with another model
    right_or_wrong: bool = False  # a reply scores 100 or 0
    has_passes: bool = False  # a reply may revise itself
    can_be_shuffled: bool = False
    can_be_guided: bool = False  # its items have `valid_lines`
    takes_probabilities: bool = False
    can_be_read_again: bool = False  # a person or a model can say what an unreadable reply chose
    vote_rule: str = ""  # how votes make a class's answer; without one it cannot be played
    caveat: str = ""  # said wherever a score is shown

    @property
    def reads_replies(self) -> bool:
        """Whether one reply can be scored as it stands."""
        return not (self.needs_judge or self.needs_partner)

    @property
    def can_be_played(self) -> bool:
        return bool(self.vote_rule)

    @cached_property
    def analysis(self) -> ModuleType:
        """Loaded late, as `views` is, because it needs pandas and the layers above the store."""
        return import_module(f"emoeval.kinds.{self.name}.analysis")

    @cached_property
    def views(self) -> ModuleType:
        return import_module(f"emoeval.kinds.{self.name}.views")

    def template(self, name: str) -> str:
        return f"kinds/{self.name}/{name}.html"
