"""Whether an endpoint really passes on the pictures and the sound. Some drop them in silence.

One item is sent whole, and then with less. If the count of tokens does not fall, what was left
out had never arrived. The replies are cut short and thrown away.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from emoeval.errors import EmoevalError
from emoeval.live.faults import ChannelRefused, Failed, Rejected
from emoeval.live.request import Model, Request
from emoeval.media.video import whole_video
from emoeval.records import Channel

_NOT_CHECKED = "Whether its {} arrived was not checked: {}."
_REPLY_TOKENS = 16


async def check_arrival(
    model: Model, requests: Sequence[Request], wanted: Sequence[Channel]
) -> str:
    """Raise if a channel is lost. Otherwise, what the run's note should add."""
    unchecked, cause = {*wanted} - {"words"}, "no item that was tried has it"
    try:
        # A reasoning model may refuse so short a reply.
        for cap, request in product((_REPLY_TOKENS, None), requests):
            if unchecked.intersection(request.channels):
                settings = request.settings.model_copy(update={"max_tokens": cap} if cap else {})
                try:
                    await _check(model, replace(request, settings=settings))
                    unchecked -= {*request.channels}
                except Failed as error:
                    cause = str(error).rstrip(".")
                    if isinstance(error, _Uncounted):
                        break
    finally:
        await model.close()
    return _NOT_CHECKED.format(" and ".join(sorted(unchecked)), cause) if unchecked else ""


class _Uncounted(Failed):
    pass


async def _check(model: Model, whole: Request) -> None:
    try:
        counted = await _tokens(model, whole)
    except ChannelRefused as refusal:
        raise await _narrowed(model, whole, refusal) from None

    async def arrives(less: Request) -> bool:
        try:
            return await _tokens(model, less) < counted
        except (Rejected, ChannelRefused):  # a model that insists on its sound has noticed it
            return True

    name, frames = whole.settings.name, whole.frames
    if "voice" in whole.channels and not await arrives(_without_voice(whole)):
        raise _lost(name, "voice", counted)
    if "face" in whole.channels and not await arrives(replace(whole, frames=frames[1:], video=b"")):
        if len(frames) < 2 or not await arrives(_without_face(whole)):
            raise _lost(name, "face", counted)
        raise EmoevalError(
            f"Not all {len(frames)} frames reach {name}: it counted as many tokens with one fewer. "
            "Lower --frames, or give the server a longer context. Ollama’s usual one holds five "
            "attachments."
        )


def _lost(model: str, channel: str, counted: int) -> EmoevalError:
    return EmoevalError(
        f"The {channel} channel does not reach {model}: its endpoint counted {counted} tokens with "
        "it, and no fewer without. Leave it out."
    )


async def _narrowed(model: Model, whole: Request, refusal: ChannelRefused) -> ChannelRefused:
    """Where the server does not say which channel it refuses, try it without each."""
    if "face or voice" in str(refusal):
        for channel, without in (("voice", _without_voice), ("face", _without_face)):
            with suppress(EmoevalError):
                await _tokens(model, without(whole))
                return ChannelRefused(str(refusal).replace("face or voice", channel, 1))
    return refusal


def _without_voice(request: Request) -> Request:
    silent = whole_video(request.clip, sound=False) if request.video and request.clip else b""
    return replace(request, sound=b"", video=silent)


def _without_face(request: Request) -> Request:
    return replace(request, frames=(), video=b"")


async def _tokens(model: Model, request: Request) -> int:
    answers = [each async for each in model.ask(request, stream=False)]
    if not answers[-1].input_tokens:
        raise _Uncounted("the endpoint counts no tokens")
    return answers[-1].input_tokens
