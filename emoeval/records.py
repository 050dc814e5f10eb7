"""What emoeval stores: packs of items, and runs of answers. Scores are derived, never stored."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from emoeval.errors import EmoevalError, cause, unknown

Kind = Literal["intensity", "choice", "open"]
Metric = Literal["eq-bench-v2", "eq-bench-v1", "mean-gap", "accuracy", "rubric"]
Origin = Literal["published", "imported", "recorded", "human", "baseline"]
Channel = Literal["face", "voice", "words"]
Reader = Literal["strict", "tolerant"]
Unreadable = Literal["drop", "drop-empty", "zero"]
Pass = Literal["first", "revised"]
PassRule = Literal["first", "revised", "best"]
_KINDS: dict[Metric, Kind] = {"accuracy": "choice", "rubric": "open"}
MODEL_VOTERS = "model passes"  # as a pack's `voters`; any other voters are people

Name = Annotated[str, Field(min_length=1)]
# For each part of a choice item, the indexes of its options in the order shown.
Order = tuple[tuple[int, ...], ...]


def slug(name: str) -> str:
    """A name made safe for a file and a link."""
    return re.sub(r"[^\w.]+", "-", name).strip("-.") or "unnamed"


def leaves_folder(name: str) -> bool:
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    return bool(path.anchor) or ".." in path.parts


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {what} {name!r} is given {count} times")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Turn(Record):
    speaker: str
    text: str


class Media(Record):
    kind: Literal["video", "audio", "image"]
    file: Name  # inside the pack's media folder

    @field_validator("file")
    @classmethod
    def _stays_in_pack(cls, file: str) -> str:
        if leaves_folder(file):
            raise ValueError(f"{file!r} is outside the pack's media folder")
        return file


class Rating(Record):
    """One thing to rate in an intensity item."""

    label: Name
    reference: float
    votes: tuple[float, ...] = ()


class Option(Record):
    label: Name
    aliases: tuple[Name, ...] = ()


class Part(Record):
    """One choice to make in a choice item."""

    name: Name = "answer"
    question: str = ""  # only where the item's own question does not cover it
    options: tuple[Option, ...] = Field(min_length=2, max_length=26)
    reference: tuple[str, ...] = Field(min_length=1)  # several where votes tie; any one counts
    votes: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.options)

    @model_validator(mode="after")
    def _names_its_options(self) -> Self:
        _refuse_repeats("option", (label.lower() for label in self.labels))
        for label in (*self.reference, *self.votes):
            if label not in self.labels:
                raise ValueError(f"{label!r} is not one of the options {', '.join(self.labels)}")
        return self


class Criterion(Record):
    """One thing to mark in a reply to an open item, on the pack's scale."""

    name: Name
    question: Name


class Item(Record):
    id: Name
    title: str = ""
    text: str = ""
    turns: tuple[Turn, ...] = ()  # a dialogue, or the words spoken in the media
    media: Media | None = None
    question: str = ""
    subject: str = ""  # the speaker whom the question is about
    ratings: tuple[Rating, ...] = ()
    parts: tuple[Part, ...] = ()
    rubric: tuple[Criterion, ...] = ()
    expected: str = ""  # what a good open reply says or does; only a marker sees it
    follow_ups: tuple[Name, ...] = ()  # what is said after each reply of a role-play
    tags: dict[str, str] = {}
    group: str = ""  # joins rewordings of one item
    prompt: str = ""  # the publisher's own wording, where there is one

    @model_validator(mode="after")
    def _asks_one_kind_of_question(self) -> Self:
        if bool(self.ratings) + bool(self.parts) + bool(self.rubric) != 1:
            raise ValueError("an item needs either ratings or parts, or else a rubric")
        if self.follow_ups and not self.rubric:
            raise ValueError("only an item with a rubric can have follow-ups")
        _refuse_repeats("criterion", (criterion.name.lower() for criterion in self.rubric))
        _refuse_repeats("label", (rating.label.lower() for rating in self.ratings))
        _refuse_repeats("part", (part.name.lower() for part in self.parts))
        return self

    @property
    def kind(self) -> Kind:
        return "intensity" if self.ratings else "choice" if self.parts else "open"

    @property
    def digest(self) -> str:
        """Changes with what a respondent is shown, but not with the reference or the tags."""
        shown = (
            *(
                self.text,
                self.question,
                self.prompt,
                self.follow_ups,
                self.media and self.media.file,
            ),
            [(turn.speaker, turn.text) for turn in self.turns],
            [rating.label for rating in self.ratings],
            [(part.question, part.labels) for part in self.parts],
        )
        return sha256(ascii(shown).encode()).hexdigest()[:8]

    @property
    def reference(self) -> dict[str, Any]:
        ratings = {rating.label: rating.reference for rating in self.ratings}
        return ratings or {part.name: " or ".join(part.reference) for part in self.parts}

    def check(self, answer: "Answer") -> None:
        """Raise if the answer cannot be one to this item."""
        if answer.order:
            expected = [list(range(len(part.options))) for part in self.parts]
            if [sorted(indexes) for indexes in answer.order] != expected:
                raise ValueError("order does not list each option once")
        if len(answer.earlier) > len(self.follow_ups):
            raise ValueError("it has more replies than the item has turns")


class Protocol(Record):
    """How replies become a score."""

    reader: Reader = "tolerant"
    unreadable: Unreadable = "zero"
    pass_rule: PassRule = "first"
    # Whose second readings count. It is the user's choice each time, so no pack stores it.
    read_by: str = Field("", exclude=True)

    def changed(self, **settings: str | None) -> Self:
        """This protocol with the settings that are given."""
        if not (given := {name: value for name, value in settings.items() if value}):
            return self
        try:
            return self.model_validate(dict(self) | given)
        except ValueError as error:
            raise EmoevalError(f"That is not a protocol. {cause(error)}.") from error


class Headings(Record):
    """The headings of a reply that revises itself."""

    first: Name = "First pass scores"
    critique: Name = "Critique"
    revised: Name = "Revised scores"
    also_revised: tuple[Name, ...] = ()  # where the prompts word that heading in several ways

    @property
    def all_revised(self) -> tuple[str, ...]:
        return (self.revised, *self.also_revised)


class Pack(Record):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    title: str = ""
    description: str = ""
    licence: str = ""
    credit: str = ""
    url: str = Field("", pattern=r"^(https?://.*)?$")
    labelled_by: str = ""
    voters: str = ""  # who cast the items' votes, in the plural: "people", "model passes"
    synthetic: bool = False  # the media was generated, and must say so where shown
    canary: str = ""
    metric: Metric
    scale: tuple[int, int] = (0, 10)
    headings: Headings = Headings()
    strict_rules: Literal["English", "German"] = "English"  # which of EQ-Bench's two readers
    protocol: Protocol = Protocol()
    reference_texts: bool = False  # each `expected` is a model reply, not a description of one
    spoilers: tuple[str, ...] = ()  # tags that give the answer away
    featured: tuple[str, ...] = ()  # the runs to show first
    items: tuple[Item, ...] = ()

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.metric, "intensity")

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the pack that a score depends on."""
        references = [
            (
                item.id,
                [(rating.label, rating.reference) for rating in item.ratings],
                [([(o.label, o.aliases) for o in p.options], p.reference) for p in item.parts],
                *([(c.name, c.question, item.expected) for c in item.rubric]),
            )
            for item in self.items
        ]
        headings = (self.headings.first, self.headings.critique, *self.headings.all_revised)
        return sha256(ascii((self.scale, headings, references)).encode()).hexdigest()[:6]

    def item(self, item_id: str) -> Item:
        if item_id not in self.by_id:
            raise unknown(f"{self.name} item", item_id, self.by_id)
        return self.by_id[item_id]

    def check(self, item: Item) -> None:
        """Raise if the item cannot be scored as this pack scores."""
        if item.kind != self.kind:
            raise ValueError(f"item {item.id} is of the kind {item.kind}, not {self.kind}")
        low, high = self.scale
        for rating in item.ratings:
            if not low <= rating.reference <= high:
                raise ValueError(
                    f"the reference for {rating.label} is {rating.reference:g}, "
                    f"outside {low} to {high}"
                )

    @model_validator(mode="after")
    def _holds_sound_items(self) -> Self:
        if self.scale[0] >= self.scale[1]:
            raise ValueError("the scale must run from a lower number to a higher one")
        _refuse_repeats("item id", (item.id for item in self.items))
        for item in self.items:
            self.check(item)
        return self


class Answer(Record):
    # People write these by hand and by script, with ids as numbers and fields of their own.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    item: Name
    # None when the request failed, or when a publisher discarded a reply it could not read.
    reply: str | None
    earlier: tuple[str, ...] = ()  # in a role-play, the replies before the last
    sample: int = Field(0, ge=0, lt=2**31)
    asked: str = ""  # the item's digest at the time, where it is known
    order: Order = ()
    finish_reason: str = ""
    reasoning: str = ""
    error: str = ""  # why the request failed
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    channels: tuple[Channel, ...] = ()  # those of the run's that this item had to give
    # What was sent, where the endpoint refused the run's own.
    parameters: dict[str, Any] = Field(default_factory=dict)
    warning: str = ""  # a reason to doubt that the model got what was sent


class Run(Record):
    id: Name
    model: Name
    variant: str = ""  # tells apart runs of one model
    origin: Origin
    channels: tuple[Channel, ...] = ()
    note: str = ""  # who made the run, and how
    samples: int = Field(1, ge=1)  # how many answers each item is meant to have
    settings: dict[str, Any] = {}
    # Those of a `Results` stay in their file until they are asked for.
    answers: Annotated[Sequence[Answer], AfterValidator(tuple)] = ()

    @property
    def label(self) -> str:
        return f"{self.model} ({self.variant})" if self.variant else self.model


class Verdict(Answer):
    """A raw marking of the answer that `run`, `item` and `sample` name. `reply` is the judge's."""

    run: Name
    digest: Name  # of what was marked


class Judge(Record):
    """A model or a person, with its verdicts on one pack's answers."""

    id: Name
    model: Name
    variant: str = ""  # tells apart judges of one model
    origin: Origin
    note: str = ""
    settings: dict[str, Any] = {}
    verdicts: tuple[Verdict, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.model} ({self.variant})" if self.variant else self.model

    @cached_property
    def by_answer(self) -> dict[tuple[str, str, int], Verdict]:
        """A later verdict replaces an earlier one."""
        return {(each.run, each.item, each.sample): each for each in self.verdicts}
