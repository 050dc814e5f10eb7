"""Parse and validate the form in which the user asks a model or starts a job.

The form is plain HTML (`job_form.html`). The browser sends all of its fields with each press, and
no response writes to a field, so a slow server can neither lose nor change what the user typed.
"""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from emoeval.analysis.audience import Audience
from emoeval.asking.options import ModelOptions
from emoeval.asking.services import LOCAL, checked_url, own_url, public_url
from emoeval.asking.settings import MAX_TOKENS
from emoeval.errors import EmoevalError, cause
from emoeval.records import Channel

_Options = TypeVar("_Options", bound=ModelOptions)


def shown_own_url() -> str:
    """OPENAI_BASE_URL without its password or query, since the form may be on a projector."""
    try:
        return public_url(checked_url(own_url()))
    except EmoevalError:
        return ""


class Form(BaseModel):
    task: str = ""  # a name in `TASKS`
    address: str = ""  # the address of the page behind the form
    pack: str = ""
    runs: str = ""  # the ids of the runs to explain, with commas between them
    provider: str = ""
    base_url: str = Field("", repr=False)
    key: str = Field("", repr=False)
    models: list[str] = []
    channels: list[str] = []
    options: dict[str, str] = {}  # as typed, by their names in `asking/options.py`
    # The user's own item.
    scene: str = ""
    question: str = ""
    answers: str = ""
    line: str = ""  # replaces the last line of the item that the page shows

    @property
    def typed_key(self) -> str | None:
        """The API key. None if none was typed, and the key then comes from the environment."""
        return self.key.strip() or None

    def url_for(self, audience: Audience) -> str:
        """The base URL. The owner gets back the password and query that the form hides."""
        url = checked_url(self.base_url)
        return own_url() if audience.is_owner and url == shown_own_url() else url

    def model_names(self) -> list[str]:
        """The models that are named, each once, as `emoeval run` would be given them."""
        names = [self._with_provider_prefix(name.strip()) for name in self.models if name.strip()]
        if not names:
            raise EmoevalError("Name a model first.")
        return list(dict.fromkeys(names))

    def _with_provider_prefix(self, model: str) -> str:
        """The model's name, with the prefix of in-process models if that is the provider."""
        return LOCAL + model.removeprefix(LOCAL) if self.provider == "local" else model

    def checked_options(
        self,
        option_class: type[_Options],
        shown: Collection[str],
        audience: Audience,
        offered: Sequence[Channel],
    ) -> _Options:
        """Validate the fields that the task has `shown`, and ignore the others.

        `offered` are the channels that the items have, such as face, voice and words.
        """
        options = {
            name: _checked_option(option_class.model_fields[name], typed.strip())
            for name, typed in self.options.items()
            if name in shown and name in option_class.model_fields and typed.strip()
        }
        if "channels" in shown:
            channels = [channel for channel in offered if channel in self.channels]
            if not channels:
                raise EmoevalError(f"Under More settings, give the model {' or '.join(offered)}.")
            options["channels"] = channels if len(channels) < len(offered) else None
        if "partner" in options:
            options["partner"] = self._with_provider_prefix(options["partner"])
        if not all(name.startswith(LOCAL) for name in self.model_names()):
            options["base_url"] = self.url_for(audience)
            if not audience.is_owner:
                options.setdefault("max_tokens", MAX_TOKENS)
        return option_class.checked(**options)


def _checked_option(field: FieldInfo, typed: str) -> Any:
    """Convert and validate one typed value. An error names the field by its label."""
    constrained_type: Any = Annotated[field.annotation, field]
    try:
        return TypeAdapter(constrained_type).validate_python(typed)
    except ValidationError as error:
        raise EmoevalError(f"“{field.title}”{cause(error).removeprefix('it')}.") from None
