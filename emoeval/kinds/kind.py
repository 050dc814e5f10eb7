"""`Kind`: the behaviour of a whole pack that depends on its type of item, such as choice or open.

Code outside a kind's folder calls these methods, and never checks which kind it has.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from emoeval.errors import Advice, EmoevalError, advised
from emoeval.formatting import figure
from emoeval.kinds.item import Item, Reading
from emoeval.records import Judge, PackHeader, Protocol, Run
from emoeval.scoring.score import Problem

Guesses = Iterator[list[Reading]]  # a baseline's answers: for each item, one for each sample

# The settings, of a run or of a query, that only some kinds take, and how an error names each.
OPTIONAL_SETTINGS = {
    "partner": "partner",
    "revise": "revision",
    "shuffle": "shuffling",
    "guided": "guiding",
    "reasoning": "request for reasoning",
    "reader": "reader",
    "pass_rule": "rule for passes",
    "read_by": "second reader",
}


class Baseline(NamedTuple):
    """A way to answer without reading the items. A score means little until it beats these."""

    model: str
    note: str
    guess: Callable[[PackHeader, Sequence[Any]], Guesses]


class Kind:
    """Each kind's folder subclasses this, and overrides whatever differs for the kind."""

    name: str  # the name of the kind's folder
    item: type[Item]
    scoring_rules: tuple[str, ...]  # what a pack's `metric` may be; a new pack takes the first
    asks_for: str  # as in "this pack asks for ratings"
    score_name: str  # what the mean score is called, such as "Accuracy"
    score_digits = 1  # decimal places in one answer's score
    caveat = ""  # a warning to show beside every score
    baselines: ClassVar[Mapping[str, Baseline]] = {}  # by run id
    settings: tuple[str, ...] = ()  # the `OPTIONAL_SETTINGS` that the kind takes
    reads_replies = True  # a reply is scored as it stands, with no help from another model
    takes_probabilities = False  # a model may answer with a probability for each option
    problems_to_reread: tuple[Problem, ...] = ()  # a second model may read replies with these
    vote_rule = ""  # how a classroom's votes become one answer; empty if people cannot play

    @property
    def can_be_played(self) -> bool:
        return bool(self.vote_rule)

    def takes(self, setting: str) -> bool:
        return setting in self.settings or setting not in OPTIONAL_SETTINGS

    def refuse_settings(self, pack: PackHeader, given: Iterable[str]) -> None:
        """Raise if any of the settings named in `given` means nothing for this kind."""
        refused = " or ".join(OPTIONAL_SETTINGS[name] for name in given if not self.takes(name))
        if refused:
            raise EmoevalError(f"{pack.name} asks for {self.asks_for}, so it takes no {refused}.")

    def check_run_settings(self, pack: PackHeader, given: Sequence[str]) -> None:
        """Raise if a new run lacks a needed setting, or is `given` a setting that is refused."""
        self.refuse_settings(pack, given)

    def signature_fields(self, judge: str, partner: str) -> dict[str, str]:
        """Extra fields for the signature, which is the string that cites how a score was made."""
        return {}

    def scoring_judge(self, judge: Judge | None) -> Judge | None:
        """Return `judge` if a judge's marks are this kind's scores, and otherwise None."""
        return None

    def partner_of(self, run: Run) -> str:
        """Who played the other person in a run. Only runs with the same partner are compared."""
        return ""

    def about_run(self, run: Run) -> str:
        """The note to show beside a finished run's score."""
        return self.caveat

    def next_step(self, pack: PackHeader, run: Run) -> str:
        """What the command line advises once a run has answers."""
        return ""

    def nothing_to_mark(self, pack: PackHeader) -> str | Advice:
        """The error for a judge that was given no answer to mark."""
        return advised(
            "None of these answers states its reasoning, so there is nothing to mark.",
            command=f"Ask for it with `emoeval run {pack.name} --model MODEL --reasoning`.",
            page="Start a run with “Ask for reasoning” ticked, under More settings.",
        )

    def methods_sentences(self, protocol: Protocol) -> list[str]:
        """Sentences for an exported methods paragraph, on settings that only this kind takes."""
        return []

    def score_in_words(self, score: float) -> str:
        return f"scores {figure(score, 0)}"

    def reasons_in_thinking(self, thinking: str) -> str | None:
        """The reasons in a reply of just `thinking` and an answer. None shows the whole reply."""
        return None if thinking else ""

    # A kind's `analysis` and `views` import pandas and the upper layers, so they load on first use.

    @cached_property
    def analysis(self) -> ModuleType:
        return import_module(f"emoeval.kinds.{self.name}.analysis")

    @cached_property
    def views(self) -> ModuleType:
        return import_module(f"emoeval.kinds.{self.name}.views")

    def template(self, name: str) -> str:
        return f"kinds/{self.name}/{name}.html"
