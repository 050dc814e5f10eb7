"""The records that emoeval stores. Scores are derived from these, and are never stored.

A pack is a benchmark's items. A run is one model's answers to a pack. A verdict is what a judge,
which is a model or a person, said of one answer. `kinds/` defines the items themselves.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PureWindowsPath
from string import ascii_letters, ascii_uppercase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_serializer, field_validator

from emoeval.errors import EmoevalError, cause
from emoeval.formatting import listed, short_name

Origin = Literal["published", "imported", "recorded", "human", "baseline"]
Channel = Literal["face", "voice", "words"]
Reader = Literal["strict", "tolerant"]
ReaderRule = Literal["tolerant-unless-published", "strict", "tolerant"]
Unreadable = Literal["drop", "drop-empty", "zero"]
Pass = Literal["first", "revised"]
PassRule = Literal["first", "revised", "best"]
RENAMED_FROM = "renamed_from"  # the key in a run's `settings` that holds its original name
LONGEST_NAME = 200  # characters in a run's name
UNSCORED = "none"  # as a pack's `metric`: its replies are there to be read, and get no score
MODEL_VOTERS = "model passes"  # a pack's `voters`, if a model cast its votes and not people

Name = Annotated[str, Field(min_length=1)]
# For each of an item's lists of options, their indexes in the order shown.
Order = tuple[tuple[int, ...], ...]


def slug(name: str) -> str:
    """A name made safe for a file and a link."""
    return re.sub(r"[^\w.]+", "-", name).strip("-.") or "unnamed"


def change_phrase(change: str) -> str:
    """The words in the label of a probe's run, such as "changed: muffled"."""
    return f"changed: {change}"


def leaves_folder(name: str) -> bool:
    """Whether a path is absolute or has "..", and so could point outside its folder."""
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    return bool(path.anchor) or ".." in path.parts


def refuse_repeats(what: str, names: Iterable[str]) -> None:
    names = list(names)
    if len(set(names)) == len(names):  # quicker than counting, and this runs for every item
        return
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


class Option(Record):
    label: Name
    aliases: tuple[Name, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.label, *self.aliases


_RECENT_LISTS: dict[tuple[Any, ...], tuple[Option, ...]] = {}
_MOST_RECENT_LISTS = 1000


def _interned(options: tuple[Option, ...]) -> tuple[Option, ...]:
    """Reuse an equal list of options. A copy in each item would take most of a pack's memory."""
    if len(_RECENT_LISTS) > _MOST_RECENT_LISTS:
        _RECENT_LISTS.clear()
    return _RECENT_LISTS.setdefault(tuple([(x.label, x.aliases) for x in options]), options)


INTERNED = AfterValidator(_interned)  # the annotation for a field that holds options


def are_letters(names: Iterable[Iterable[str]]) -> bool:
    """Whether each option's names include a single letter. "B" is then a name, not a position."""
    return all(any(len(name) == 1 and name in ascii_letters for name in own) for own in names)


def lettered(options: Sequence[Option]) -> str:
    """The options as lines such as "A. sad". Options that are letters themselves get no prefix."""
    if are_letters(option.names for option in options):
        return "\n".join(option.label for option in options)
    return "\n".join(f"{ascii_uppercase[n]}. {option.label}" for n, option in enumerate(options))


class Survey(Record):
    """How people who were given some channels answered the pack's `survey_question`."""

    channels: tuple[Channel, ...]
    votes: dict[str, int]
    right: str


class Criterion(Record):
    """One thing to mark in a reply to an open item, on the pack's scale."""

    name: Name
    question: Name


class Protocol(Record):
    """How replies become a score."""

    reader: ReaderRule = "tolerant"
    unreadable: Unreadable = "zero"
    pass_rule: PassRule = "first"

    def changed(self, **settings: str | None) -> Self:
        """A validated copy with these settings. An empty setting keeps its present value."""
        if not (given := {name: value for name, value in settings.items() if value}):
            return self
        try:
            return self.model_validate(dict(self) | given)
        except ValueError as error:
            raise EmoevalError(f"That is not a protocol. {cause(error)}.") from error


class Headings(Record):
    """The headings in a reply that gives ratings, then a critique, then revised ratings."""

    first: Name = "First pass scores"
    critique: Name = "Critique"
    revised: Name = "Revised scores"
    also_revised: tuple[Name, ...] = ()  # where the prompts word that heading in several ways

    @property
    def all_revised(self) -> tuple[str, ...]:
        return (self.revised, *self.also_revised)


class PackHeader(Record):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    title: str = ""
    description: str = ""
    licence: str = ""
    credit: str = ""
    url: str = Field("", pattern=r"^(https?://.*)?$")
    labelled_by: str = ""
    voters: str = ""  # who cast the items' votes, in the plural: "people", "model passes"
    survey_question: str = ""  # another question about the same clips, which people answered
    synthetic: bool = False  # the media was generated, and must say so where shown
    canary: str = ""  # a marker by which the pack can be kept out of training data
    warning: str = ""  # what a reader should know before an item is shown
    metric: str  # the scoring rule, which also decides the kind of the pack's items
    scale: tuple[int | float, int | float] = (0, 10)
    headings: Headings = Headings()
    strict_rules: Literal["English", "German"] = "English"  # which of EQ-Bench's two readers
    protocol: Protocol = Protocol()
    reference_texts: bool = False  # an item's `expected` is an ideal reply, not a description
    spoilers: tuple[str, ...] = ()  # tags that give the answer away
    featured: tuple[str, ...] = ()  # the runs to show first
    cluster: str = ""  # the tag whose items are not independent, such as an actor
    reported_metric: str = ""  # what the field reports, such as f1; pages and tables lead with it
    edition: int = 1  # of a public pack; a later edition is offered as an update
    # Published scores on other benchmarks, such as MMLU: by benchmark, and then by model.
    other_scores: dict[str, dict[str, float]] = {}

    @field_validator("protocol")
    @classmethod
    def _strict_only_for_published_runs(cls, stored: Protocol) -> Protocol:
        """In pack.json, "strict" applies only to published runs. Others are read tolerantly."""
        if stored.reader == "strict":
            return stored.changed(reader="tolerant-unless-published")
        return stored

    @field_serializer("protocol")
    def _with_the_publishers_reader(self, protocol: Protocol) -> Protocol:
        """Undo the validator above, so that pack.json says "strict" again."""
        return protocol if protocol.reader == "tolerant" else protocol.changed(reader="strict")

    @property
    def shown_name(self) -> str:
        return self.title or self.name

    @property
    def has_scores(self) -> bool:
        return self.metric != UNSCORED

    @cached_property
    def points(self) -> Sequence[float]:
        """The scale's whole numbers, or its tenths where those would be too few or too many."""
        low, high = self.scale
        if isinstance(span := high - low, int) and 3 <= span <= 20:
            return range(int(low), int(high) + 1)
        return [round(low + span * tenth / 10, 9) for tenth in range(11)]

    def nearest_point(self, rating: float) -> float:
        low, high = self.scale
        if isinstance(self.points, range):
            return round(min(max(rating, low), high))
        return min(self.points, key=lambda point: abs(point - rating))


class Exchange(Record):
    """One reply in a conversation, and the response of the partner: a model playing a person."""

    reply: str
    reasoning: str = ""
    response: str = ""  # the partner's raw text, from which the fields below were parsed
    thought: str = ""
    said: str = ""
    mood: float = Field(ge=0, le=100)


class Answer(Record):
    # People write answers by hand and by script, with ids as numbers and fields of their own.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    item: Name
    # None when the request failed, or when a publisher discarded a reply it could not read.
    reply: str | None
    # Where each part of the item was asked alone, the reply to each part, in place of `reply`.
    replies: dict[str, str] = Field(default_factory=dict)
    earlier: tuple[str, ...] = ()  # in a role-play, the replies before the last
    talk: tuple[Exchange, ...] = ()  # with a partner; `reply` is then the last reply
    sample: int = Field(0, ge=0, lt=2**31)
    asked: str = ""  # a hash of the item as it was when asked (its `digest`), if that is known
    order: Order = ()
    finish_reason: str = ""
    reasoning: str = ""
    # Each option's probability by its label, as the model gave it.
    probabilities: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    error: str = ""  # why the request failed
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    channels: tuple[Channel, ...] = ()  # the run's channels that this item has
    # The parameters that were sent instead, where the endpoint refused the run's own.
    parameters: dict[str, Any] = Field(default_factory=dict)
    warning: str = ""  # a reason to doubt that the model got what was sent
    served_model: str = ""  # the name under which the endpoint answered
    cut_at: int | None = None  # the cap on tokens that emoeval sent, if that cut the reply short
    unchecked: tuple[Channel, ...] = ()  # the channels whose arrival could not be checked
    voice_of: str = ""  # the id of the item whose sound replaced this item's own


class Respondent(Record):
    """The header fields that a `Run` and a `Judge` have in common."""

    id: Name
    model: Name
    variant: str = ""  # tells apart the runs of one model
    origin: Origin
    note: str = ""  # who made the run, and how
    settings: dict[str, Any] = {}
    # The next two are never stored. They are set if the endpoint answered with another model.
    served: tuple[str, ...] = Field((), exclude=True)  # every model that answered
    asked_for: str = Field("", exclude=True)  # the stored `model`, if `served` has replaced it

    @property
    def label(self) -> str:
        return f"{self.model} ({self.shown_variant})" if self.shown_variant else self.model

    @property
    def shown_variant(self) -> str:
        """The text in brackets in `label`. Renaming a run hides its stored `variant`."""
        phrases = []
        if self.asked_for:
            phrases.append(f"asked as {short_name(self.asked_for)}")
        elif self.served:
            phrases.append(f"answered by {listed(self.served)}")
        if self.variant and RENAMED_FROM not in self.settings and self.variant not in phrases:
            phrases.append(self.variant)
        return ", ".join(phrases)

    @property
    def asked_as(self) -> str:
        """The name under which the model was asked, whatever the run is called now."""
        return str(self.settings.get(RENAMED_FROM, self.asked_for or self.model))

    @property
    def stands_for(self) -> str:
        """The model's name in tables that span packs. A mix of models goes by its whole label."""
        return self.label if self.served and not self.asked_for else self.model


class Run(Respondent):
    channels: tuple[Channel, ...] = ()
    change: str = ""  # the name of what was done to each item, if the run is part of a probe
    samples: int = Field(1, ge=1)  # how many answers each item is meant to have
    # In a `Results`, the answers stay in their file until they are asked for.
    answers: Annotated[Sequence[Answer], AfterValidator(tuple)] = ()

    @property
    def shown_variant(self) -> str:
        """The text in brackets in `label`. A probe's change is shown even if the run is renamed."""
        phrases = [super().shown_variant]
        if self.change and RENAMED_FROM in self.settings:
            phrases.append(change_phrase(self.change))
        return ", ".join(filter(None, phrases))

    @property
    def partner(self) -> str:
        return str(self.settings.get("partner", "unstated"))

    def cap_that_cut(self, answer: Answer) -> int | None:
        """The cap on tokens that emoeval sent, if that cap cut the reply short."""
        if answer.cut_at is not None:
            return answer.cut_at
        # Version 0.2.0 stored neither `cut_at` nor `served_model`, and always sent a cap.
        if self.origin != "recorded" or answer.finish_reason != "length" or answer.served_model:
            return None
        sent = answer.parameters or self.settings
        cap = sent.get("max_tokens", sent.get("max_completion_tokens"))
        if not isinstance(cap, int):
            return None
        # A local model with fewer tokens than the cap ran out of context instead. An endpoint's
        # count of tokens is not used in this way, since it may leave out the reasoning.
        in_process = self.settings.get("base_url") == ""
        return None if in_process and (answer.output_tokens or cap) < cap else cap

    def completed(self, answer: Answer) -> Answer:
        """The answer with `cut_at` and `unchecked` filled in, for use without its run's header."""
        found = {"cut_at": self.cap_that_cut(answer), "unchecked": self.unchecked_in(answer)}
        return answer.model_copy(update=found)

    def unchecked_in(self, answer: Answer) -> tuple[Channel, ...]:
        """The channels that were sent for this answer, and are not known to have arrived."""
        # Version 0.2.0 stored no `unchecked`. Its media counts as unchecked if the endpoint gave no
        # count of tokens, or a count so low that it drew a `warning`.
        is_from_0_2 = self.origin == "recorded" and not answer.served_model
        uncounted = is_from_0_2 and self.settings.get("base_url") and not answer.input_tokens
        if answer.unchecked or answer.error or not (uncounted or answer.warning):
            return answer.unchecked
        return tuple(channel for channel in answer.channels or self.channels if channel != "words")


class Definition(Record):
    """A type of error, as it was described to a model that tags errors."""

    name: Name
    text: str = ""


class Verdict(Answer):
    """A judge's raw `reply` about one answer, which `run`, `item` and `sample` identify."""

    run: Name
    digest: Name  # a hash of the item and the answer, to tell if either has changed since
    types: tuple[Definition, ...] = ()  # where the verdict tags the answer, the types on offer


class Judge(Respondent):
    """A model or a person, with its verdicts on one pack's answers."""

    verdicts: tuple[Verdict, ...] = ()

    @cached_property
    def by_answer(self) -> dict[tuple[str, str, int], Verdict]:
        """The verdicts by run, item and sample. A later verdict replaces an earlier one."""
        return {(each.run, each.item, each.sample): each for each in self.verdicts}
