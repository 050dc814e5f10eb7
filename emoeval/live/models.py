"""The one way in to a model, wherever it runs. The slow imports wait until one is needed."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from importlib.util import find_spec

from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.live.addresses import checked_url
from emoeval.live.channels import channels_of
from emoeval.live.partnered import Partnered
from emoeval.live.request import Model, Request
from emoeval.live.role_play import play
from emoeval.live.settings import Settings
from emoeval.records import Answer


def can_run_locally() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def need_local_extra(purpose: str) -> None:
    if not can_run_locally():
        raise EmoevalError(
            f"{purpose} needs the `local` extra. In emoeval's folder, run "
            "`uv sync --extra local` or `pip install '.[local]'`."
        )


def open_model(settings: Settings, key: str | None, own: Model | None = None) -> Model:
    """`own` stands for the model itself, where that is a function."""
    model = own or _opened(settings, key)
    if not settings.partner:
        return model
    # A key that was typed is for one endpoint.
    is_there_too = settings.partner_url == settings.base_url
    return Partnered(model, _opened(settings.for_partner, key if is_there_too else None))


def _opened(settings: Settings, key: str | None) -> Model:
    if settings.is_function:
        raise EmoevalError("A function is run from Python, with `emoeval.run(pack, function)`.")
    if not settings.local:
        from emoeval.live.endpoint import Endpoint

        return Endpoint(settings.base_url, key)
    need_local_extra("Running a model in this process")
    from emoeval.live.classifier import Classifier, classes_of
    from emoeval.live.local import LocalModel

    classes = classes_of(settings.name)
    return Classifier(classes) if classes else LocalModel(settings.name)


def fitted(pack: Pack, settings: Settings) -> tuple[Settings, str]:
    """The settings with the channels that the model takes, and what its run's note should add."""
    if not settings.local or not can_run_locally():
        return settings.fitted(channels_of(pack.items))
    from emoeval.live.classifier import classes_of

    if not (classes := classes_of(settings.name)):
        return settings, ""
    if settings.channels not in ((), (classes.channel,)):
        raise EmoevalError(
            f"{settings.name} is a classifier, and takes only the {classes.channel}."
        )
    return settings.model_copy(update={"channels": (classes.channel,)}), classes.remark(pack.items)


async def list_models(base_url: str, key: str | None = None) -> list[str]:
    """The models that an endpoint offers. With None, the key comes from the environment."""
    from emoeval.live.endpoint import Endpoint

    endpoint = Endpoint(checked_url(base_url), key)
    try:
        return await endpoint.models()
    finally:
        await endpoint.close()


async def stream_answer(request: Request, key: str | None = None) -> AsyncGenerator[Answer]:
    """The answer as it grows. The last is final: it has either `seconds` or an `error`."""
    try:
        model = await asyncio.to_thread(open_model, request.settings, key)
        try:
            async with aclosing(play(model, request, stream=True)) as answers:
                async for answer in answers:
                    yield answer
        finally:
            await model.close()
    except EmoevalError as error:
        yield request.answer(None, error=str(error))
