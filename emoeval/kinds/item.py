"""`Item`: one question of a pack. Each kind subclasses it, to prompt and to score in its own way.

A "reading" is a parsed reply, such as {"Joy": 7, "Fear": 2} or {"emotion": "sad"}. Its keys are the
item's `names`.
"""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from hashlib import sha256
from statistics import mode
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from emoeval.formatting import reading_in_words
from emoeval.kinds.templates import fill
from emoeval.records import (
    Answer,
    Criterion,
    Media,
    Name,
    Option,
    Order,
    PackHeader,
    Reader,
    Record,
    Survey,
    Turn,
    refuse_repeats,
)
from emoeval.scoring.replies import answer_text, screen
from emoeval.scoring.score import Passes, Score

Reading = Mapping[str, Any]  # each value is a number, an option or a list of options
# For each line of a reply, each text that it may be, with other ways to write it: {"sad": ("A",)}.
ValidLines = list[dict[str, tuple[str, ...]]]
# Sends one prompt to the model that plays the other person.
AskPartner = Callable[[str], Awaitable[Answer]]


class PromptSettings(NamedTuple):
    """The settings that change an item's prompt."""

    revise: bool = False
    reasoning: bool = False
    order: Order = ()


class Rubric(NamedTuple):
    criteria: tuple[Criterion, ...]
    scale: tuple[int, int]


REASONING_RUBRIC = Rubric(
    (
        Criterion(
            name="Evidence",
            question="Does the reasoning cite particular things that were said, shown or done?",
        ),
        Criterion(
            name="Support",
            question="Does the reasoning lead to the answer that was given, right or wrong?",
        ),
    ),
    (1, 5),
)
# About two short sentences. A reply with fewer letters beside its answer has no reasoning to mark.
LEAST_REASONING_LETTERS = 80


class FollowUp(NamedTuple):
    """The state of an item of several turns, after one turn."""

    answer: Answer  # the answer so far, as it would be stored
    message: str | None  # what is said to the model next, or None if the item is over


class Forecast(NamedTuple):
    """How well an answer's probabilities match the reference."""

    confidence: float  # the highest probability
    right: bool  # whether the likeliest option is a right one
    error: float  # the Brier score


class BrokenTurn(Exception):
    """The next message to the model could not be made. The item fails, and gets no score."""


class Item(Record):
    id: Name
    source_id: str = ""  # the publisher's id or file name, which may give the answer away
    title: str = ""
    text: str = ""
    turns: tuple[Turn, ...] = ()  # a dialogue, or the words spoken in the media
    media: Media | None = None
    question: str = ""
    subject: str = ""  # the speaker whom the question is about
    expected: str = ""  # what a good reply says or does; only a judge sees it
    tags: dict[str, str] = {}
    surveys: tuple[Survey, ...] = ()
    group: str = ""  # rewordings of one item have the same group
    prompt: str = ""  # the publisher's own wording, where there is one

    # Every kind defines these.

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """The keys of a reading, in order."""

    @property
    @abstractmethod
    def fingerprint_fields(self) -> tuple[Any, ...]:
        """This kind's fields that affect a score. They are hashed into `Pack.fingerprint`."""

    @abstractmethod
    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        """Our prompt, with a placeholder for whatever differs between items."""

    @abstractmethod
    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        """Score a reply in which `screen` found no problem: its first answer, and any revision."""

    # These are defaults, which a kind may override.

    def placeholders(self, pack: PackHeader, asking: PromptSettings) -> dict[str, str]:
        """The values for a prompt's placeholders. Never the reference, a tag or a file name."""
        return {"text": self.scene, "question": self.question}

    def ask(self, pack: PackHeader, asking: PromptSettings) -> str:
        """The prompt to send, where the user has given no template of their own."""
        if self._keeps_publishers_prompt(asking):
            return self.prompt
        return self.our_prompt(pack, asking)

    def _keeps_publishers_prompt(self, asking: PromptSettings) -> bool:
        """A publisher's prompt is fixed text, so it cannot shuffle options or ask for reasoning."""
        return bool(self.prompt) and not asking.order and not asking.reasoning

    @property
    def reference(self) -> dict[str, Any]:
        """The right answer, to be shown."""
        return {}

    @property
    def reference_in_words(self) -> str:
        return reading_in_words(self.reference) or self.expected

    @property
    def rated_labels(self) -> Sequence[str]:
        """The things that the item asks about by name, such as the feelings to rate."""
        return ()

    @property
    def options(self) -> Mapping[str, tuple[Option, ...]]:
        """Each list to choose from, by its name."""
        return {}

    @property
    def later_turns(self) -> tuple[str, ...]:
        """What is said after each reply of a role-play."""
        return ()

    @property
    def votes(self) -> Mapping[str, tuple[Any, ...]]:
        """The votes behind the reference, by name."""
        return {}

    @property
    def right_labels(self) -> Sequence[str]:
        """The right options or labels. An item of ratings gives its highest-rated label."""
        return ()

    def given_and_right_labels(self, name: str, reading: Reading) -> tuple[set[str], set[str]]:
        """For one list of `options`: the labels that a reading chose, and the right labels."""
        return set(), set()

    def stratum(self, pack: PackHeader) -> Hashable:
        """A key that groups items by their answer. A subset keeps each group's share."""
        return tuple(self.right_labels)

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        """This kind's fields that a model is shown. They are hashed into `digest`."""
        return [], []  # no ratings and no options; saved hashes include both empty lists

    def check_scale(self, low: float, high: float) -> None:
        """Raise if the reference does not fit the pack's scale."""

    def encode(self, reading: Reading) -> list[float]:
        """A reading as one number for each name. A set of options becomes a number's bits."""
        return [reading[name] for name in self.names]

    def decode(self, numbers: Sequence[float]) -> dict[str, Any]:
        """Undo `encode`, ignoring any numbers past the last name."""
        return dict(zip(self.names, numbers, strict=False))

    @staticmethod
    def as_reply(reading: Reading) -> str:
        """Format a reading as a reply, such that parsing the reply gives the same reading."""
        return "\n".join(f"{name}: {value:g}" for name, value in reading.items())

    def only(self, name: str) -> "Item":
        """A copy of the item that asks only for `name`, which is one of its `names`."""
        raise ValueError("its parts cannot be asked alone")

    def normalise_function_output(self, returned: Any) -> Any:
        """Normalise what a Python function answered. For one rating, 7 becomes {"Joy": 7}."""
        return returned

    def reply_from_numbers(self, numbers: Mapping[str, float]) -> tuple[str, dict[str, float]]:
        """Turn a model's ratings or probabilities into a reply, and the probabilities to store."""
        raise ValueError("it gave numbers, where the item asks for words")

    def grade_probabilities(self, answer: Answer) -> Forecast | None:
        """None unless the answer has probabilities whose calibration can be measured."""
        return None

    def reply_for_empty_cell(self) -> str:
        """The reply to store for an empty cell in a table of predictions."""
        return ""

    def valid_lines(self, pack: PackHeader, asking: PromptSettings) -> ValidLines:
        """What each line of a reply may be. With `--guided`, a local model can say only these."""
        return []

    def screen(self, answer: Answer, reader: Reader) -> Score | None:
        """The problem with an answer that has nothing to score, such as an empty reply."""
        return screen(answer, reader)

    async def follow_up(
        self, previous: Answer | None, latest: Answer, ask_partner: AskPartner
    ) -> FollowUp:
        """Decide what is said to the model after `latest`, its answer to the latest turn.

        `previous` is the answer that this method returned one turn ago, or None at the first turn.
        """
        turns_left = self.later_turns[len(latest.earlier) :]
        if not turns_left or screen(latest, "tolerant"):
            return FollowUp(latest, None)
        return FollowUp(latest, turns_left[0])

    def marking_rubric(self, pack: PackHeader) -> Rubric:
        """What a judge marks by. Unless a kind says otherwise, the judge marks stated reasoning."""
        return REASONING_RUBRIC

    def what_is_marked(self, answer: Answer) -> str:
        """The words that complete "Mark … against a rubric" in the judge's prompt."""
        return "the reasoning in a reply"

    def texts_to_mark(self, answer: Answer) -> list[str]:
        """What the judge is shown of an answer: one text for each turn."""
        texts = answer.reasoning, answer.reply, *answer.replies.values()
        return ["\n\n".join(filter(None, texts)).strip()]

    def has_something_to_mark(self, pack: PackHeader, answer: Answer) -> bool:
        """Whether the answer is long enough once the item's labels and headings are removed."""
        text = self.texts_to_mark(answer)[0].casefold()
        if len(text) < LEAST_REASONING_LETTERS:
            return False
        given = [*self.names, *(label for labels in self.option_labels for label in labels)]
        given += [pack.headings.first, pack.headings.critique, pack.headings.revised]
        for words in sorted(given, key=len, reverse=True):
            text = text.replace(words.casefold(), "")
        return sum(map(str.isalpha, text)) >= LEAST_REASONING_LETTERS

    def consensus(self, readings: Sequence[Reading]) -> Reading:
        """The reading that best stands for several readings. By default, the most common."""
        return self.decode(mode(tuple(self.encode(reading)) for reading in readings))

    def agreement(self, pack: PackHeader, reading: Reading, other: Reading) -> float:
        """What `reading` would score if `other` were the reference."""
        return 100.0 if reading == other else 0.0

    def ballot_ranges(self, pack: PackHeader) -> list[range]:
        """The allowed values of each number in a ballot, which is a person's encoded answer."""
        return []

    def winners(self, ballots: Sequence[Sequence[int]]) -> list[Sequence[float]]:
        """The encoded answer that wins a classroom's vote. A tie gives several."""
        return [mode(ballots)]

    # The rest is the same for every kind.

    @model_validator(mode="before")
    @classmethod
    def _without_other_kinds_fields(cls, given: Any) -> Any:
        """A file may list every kind's fields, with an empty list for those of other kinds."""
        if not isinstance(given, dict) or [] not in given.values():
            return given
        return {
            name: value for name, value in given.items() if value != [] or name in cls.model_fields
        }

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        refuse_repeats("label" if self.rated_labels else "name", map(str.lower, self.names))
        return self

    @property
    def scene(self) -> str:
        dialogue = "\n".join(f"{turn.speaker}: {turn.text}" for turn in self.turns)
        return "\n\n".join(filter(None, (self.text, dialogue)))

    @property
    def family(self) -> str:
        """A key that is equal for rewordings of one item, and for items about the same clip."""
        return self.group or (self.media.file if self.media else self.id)

    def asked_apart(self, answer: Answer) -> dict[str, tuple["Item", Answer]]:
        """Split an answer whose parts were asked one by one into an item and an answer for each."""
        orders = dict(zip(self.options, answer.order, strict=False))
        parts = {}
        for name in self.names:
            order = (orders[name],) if orders else ()
            own: dict[str, Any] = {"reply": answer.replies.get(name), "replies": {}, "order": order}
            parts[name] = self.only(name), answer.model_copy(update=own)
        return parts

    def our_prompt(self, pack: PackHeader, asking: PromptSettings) -> str:
        return fill(self.template(pack, asking), self.placeholders(pack, asking))

    @property
    def option_labels(self) -> list[tuple[str, ...]]:
        return [tuple(option.label for option in each) for each in self.options.values()]

    @property
    def digest(self) -> str:
        """A hash of what a model is shown. Editing the reference or the tags leaves it the same."""
        texts = self.text, self.question, self.prompt, self.later_turns
        turns = [(turn.speaker, turn.text) for turn in self.turns]
        file = self.media.file if self.media else None
        shown = (*texts, file, turns, *self.digest_fields)
        return sha256(ascii(shown).encode()).hexdigest()[:8]

    def shown_options(self, order: Order) -> Mapping[str, tuple[Option, ...]]:
        """The options in the order that the respondent saw them."""
        if not order:
            return self.options
        return {
            name: tuple(options[index] for index in indexes)
            for (name, options), indexes in zip(self.options.items(), order, strict=True)
        }

    def text_of(self, answer: Answer, reader: Reader) -> str:
        """The part of a reply that may hold its answer."""
        return answer_text(answer, reader, lambda: self.scene + self.prompt)

    def accepts(self, pack: PackHeader, ballot: Sequence[int]) -> bool:
        """Whether the ballot is a valid answer to this item."""
        ranges = self.ballot_ranges(pack)
        if len(ballot) != len(ranges):
            return False
        return all(number in allowed for number, allowed in zip(ballot, ranges, strict=True))

    def check_answer(self, answer: Answer) -> None:
        if answer.order:
            expected = [list(range(len(each))) for each in self.options.values()]
            if [sorted(indexes) for indexes in answer.order] != expected:
                raise ValueError("order does not list each option once")
        for name in answer.replies:
            if name not in self.names:
                raise ValueError(f"it has a reply for {name!r}, which the item does not ask")
            self.only(name)  # raises where a kind's parts cannot be asked alone
        if len(answer.earlier) > len(self.later_turns):
            raise ValueError("it has more replies than the item has turns")
