"""Open a model by its settings, and find which channels it takes. Slow imports are deferred."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from emoeval.asking.channels import channels_of
from emoeval.asking.request import Model
from emoeval.asking.services import checked_url
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Channel

if TYPE_CHECKING:
    from emoeval.asking.classifier import Classes

BeforeSend = Callable[[], object]  # called before each request, to count it or to forbid it


def can_run_locally() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def need_local_extra(purpose: str) -> None:
    if not can_run_locally():
        raise EmoevalError(
            f"{purpose} needs the `local` extra. In emoeval's folder, run "
            "`uv sync --extra local` or `pip install '.[local]'`."
        )


def open_model(settings: Settings, key: str | None, before_send: BeforeSend | None) -> Model:
    if settings.is_function:
        raise EmoevalError("A function is run from Python, with `emoeval.run(pack, function)`.")
    if not settings.local:
        from emoeval.asking.endpoint import Endpoint

        return Endpoint(settings.base_url, key, before_send)
    need_local_extra("Running a model in this process")
    from emoeval.asking.classifier import Classifier, classes_of
    from emoeval.asking.local import LocalModel

    classes = classes_of(settings.name)
    return Classifier(classes) if classes else LocalModel(settings.name)


def _classifier_classes(settings: Settings) -> "Classes | None":
    """None unless the model is a classifier that runs in this process."""
    if not settings.local or not can_run_locally():
        return None
    from emoeval.asking.classifier import classes_of

    return classes_of(settings.name)


def fitted_to_model(pack: Pack, settings: Settings) -> tuple[Settings, str]:
    """The settings with only the channels that the model takes, and a remark for the run's note."""
    if not (classes := _classifier_classes(settings)):
        return settings.fitted(channels_of(pack.items))
    if settings.channels not in ((), (classes.channel,)):
        raise EmoevalError(
            f"{settings.name} is a classifier, and takes only the {classes.channel}."
        )
    return settings.model_copy(update={"channels": (classes.channel,)}), classes.remark(pack.items)


def channel_needed(settings: Settings) -> Channel | None:
    """The channel without which the model cannot be asked at all, if there is such a channel."""
    classes = _classifier_classes(settings)
    return classes.channel if classes else settings.service.needs


async def list_models(base_url: str, key: str | None = None) -> list[str]:
    """The models that an endpoint offers. A `key` of None means the environment's."""
    from emoeval.asking.endpoint import Endpoint

    endpoint = Endpoint(checked_url(base_url), key)
    try:
        return await endpoint.models()
    finally:
        await endpoint.close()
