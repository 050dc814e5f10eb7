"""Every option of a job, declared once.

A field is a flag of the commands, a keyword in Python and a control of the app's form. Its
`description` is the help for the flag and the keyword, and its `title` labels the control. Filters
are not here: they belong to the `Query`, as they do for every other command.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Self, TypeVar

from pydantic import Field, ValidationError, field_validator

from emoeval.asking.channels import CHANNELS, in_usual_order
from emoeval.asking.services import Effort
from emoeval.errors import EmoevalError, cause, unknown
from emoeval.records import LONGEST_NAME, Channel, Record

CONCURRENCY = 8
FRAMES = 4

_Returned = TypeVar("_Returned")


class ModelOptions(Record):
    """Where a model is asked, and how much it may think and write."""

    base_url: str = Field(
        "",
        repr=False,
        description="Default: OPENAI_BASE_URL, else the service that the name points to.",
    )
    reasoning_effort: Effort | None = Field(
        None, title="Reasoning effort", description="For a model that reasons. Default: its own."
    )
    max_tokens: int | None = Field(
        None, ge=1, title="Token cap", description="Default: no cap, or 512 if local."
    )

    @classmethod
    def checked(cls, **options: Any) -> Self:
        """The options, validated. An option that is None takes its default."""
        given = {name: value for name, value in options.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise EmoevalError(f"That setting cannot be used. {cause(error)}.") from None


class ItemOptions(ModelOptions):
    """How an item is put to the model that answers it."""

    channels: tuple[Channel, ...] = Field(
        (), description="Any of face,voice,words. Default: all that the model takes."
    )
    reasoning: bool = Field(False, title="Ask for reasoning", description="Ask for reasons first.")
    revise: bool = Field(
        False, title="Critique and revise", description="Ask to critique and rate again."
    )
    samples: int = Field(
        1, ge=1, le=1000, title="Answers to each item", description="Answers to each item."
    )
    shuffle: bool = Field(
        False, title="Shuffle the options", description="Shuffle each sample's options."
    )
    guided: bool = Field(
        False, title="Guided answer", description="Let a local model give only valid answers."
    )
    temperature: float | None = Field(
        None,
        ge=0,
        le=2,
        title="Temperature",
        description="Default: 0, or 1 for samples that are not shuffled.",
    )
    frames: int = Field(FRAMES, ge=1, le=64, title="Frames", description="Frames of each video.")
    video: bool = Field(
        False, title="Send video whole", description="Send each video whole, not frames."
    )
    prompt: str = Field(
        "", title="Your prompt", description="A template with {text}, {question} and {options}."
    )
    system: str = Field("", title="System message", description="A system message.")
    partner: str = Field(
        "", title="Partner", description="The model that plays the person in a talk."
    )
    partner_url: str = Field(
        "",
        repr=False,
        description="Default: the base URL, else the service that the partner's name points to.",
    )

    @field_validator("channels", mode="before")
    @classmethod
    def _parsed_channels(cls, given: Any) -> tuple[Channel, ...]:
        if isinstance(given, str):
            given = [name.strip().lower() for name in given.split(",")]
        for channel in given:
            if channel not in CHANNELS:
                raise unknown("channel", channel, CHANNELS)
        return in_usual_order(given)

    @field_validator("prompt", "system")
    @classmethod
    def _with_plain_newlines(cls, text: str) -> str:
        """The text is hashed into the run's id, which must not depend on how a file was saved."""
        return "\n".join(text.removeprefix("\ufeff").splitlines()).strip()


class JobOptions(ModelOptions):
    """What every job takes, whatever the model's role."""

    key_env: str | None = Field(None, description="Send the key in this variable to the endpoint.")
    concurrency: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Requests at a time",
        description=f"Requests at a time. Default: {CONCURRENCY}, or 1 for a function.",
    )
    limit: int | None = Field(
        None, ge=1, title="How many answers", description="Do only the first so many."
    )


class JudgeOptions(JobOptions):
    """The options of a model that marks or reads the answers of runs."""

    runs: tuple[str, ...] = Field((), description="Only this run; may be repeated.")


class ExplainOptions(JudgeOptions):
    """The options of a model that tags errors."""

    limit: int | None = Field(
        None, ge=1, title="How many answers", description="Tag so many of each run. Default: 100."
    )
    runs: tuple[str, ...] = Field((), description="Another run to tag alike; may be repeated.")
    behaviour: str = Field(
        "",
        max_length=1000,
        title="Or look for one behaviour",
        description="Find the replies that show this, in plain words, in place of types of error.",
    )
    propose: bool = Field(
        False,
        title="Let it propose types, although I have a codebook",
        description="Let the model propose types, although you have a codebook.",
    )


class RunOptions(ItemOptions, JobOptions):
    """The options of a model that answers a pack's items."""

    subset: int | None = Field(
        None,
        ge=1,
        title="How many items",
        description="Ask so many, in proportion to the references.",
    )
    name: str = Field(
        "", max_length=LONGEST_NAME, title="Name the run", description="What to call the run."
    )
    resume: bool | None = Field(
        None,
        description="Keep the run's stored answers, or else ask afresh and move them to the "
        "trash. Default: keep them, unless the model is a function.",
    )
    partner_key_env: str | None = Field(
        None, description="The variable with the key for a partner at another endpoint."
    )


class ProbeOptions(RunOptions):
    """The options of a model that answers items both as they are and changed."""

    changes: tuple[str, ...] | str = Field(
        (), description="Such as voice-only or muffled. Default: all that mean something here."
    )

    @property
    def change_names(self) -> tuple[str, ...]:
        return (self.changes,) if isinstance(self.changes, str) else self.changes


def with_option_keywords(
    function: Callable[..., _Returned], adapt: Callable[[Parameter, str], Parameter] | None = None
) -> Callable[..., _Returned]:
    """Replace the function's parameter `options` with a keyword for each field of its class.

    `adapt` is given each keyword with its help, and returns the parameter to use in its place.
    Without `adapt`, the help is added to the function's docstring.
    """
    own = dict(signature(function).parameters)
    option_class: type[ModelOptions] = own.pop("options").annotation
    fields = {name: field for name, field in option_class.model_fields.items() if name not in own}
    keywords, help_lines = [], []
    for name, field in fields.items():
        keyword = Parameter(
            name, Parameter.KEYWORD_ONLY, default=field.default, annotation=field.annotation
        )
        if adapt:
            keyword = adapt(keyword, field.description or "")
        else:
            help_lines.append(f"\n    {name}: {field.description}")
        keywords.append(keyword)

    @wraps(function)
    def with_keywords(*arguments: Any, **given: Any) -> _Returned:
        chosen = {name: given.pop(name) for name in fields if name in given}
        return function(*arguments, **given, options=option_class.checked(**chosen))

    whole = signature(function).replace(parameters=[*own.values(), *keywords])
    with_keywords.__signature__ = whole  # type: ignore[attr-defined]
    with_keywords.__doc__ = "".join([function.__doc__ or "", *help_lines])
    return with_keywords
