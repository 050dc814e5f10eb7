"""Whether an endpoint really passes on the pictures and the sound. Some drop them in silence.

One item is sent with all its media, and then with a channel left out. If the server's count of
input tokens does not fall, although it counts tokens for other media, that channel never arrived.
If the server counts no tokens for any media, its model is asked the colours of two pictures.
"""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import product

from emoeval.asking.faults import ChannelRefused, Failed, Rejected
from emoeval.asking.request import Model, Request, last_answer
from emoeval.errors import EmoevalError, advised
from emoeval.media.for_models import SAMPLE_RATE
from emoeval.records import Answer, Channel
from emoeval.scoring.replies import is_cut, spoken

_REPLY_TOKENS = 16
_PLAIN_PICTURE = (512, 512)
_COLOURS = ("green", "blue")
_WHICH_COLOUR = "What colour is the picture? Answer in one word."
# The fewest tokens that any known server counts for a picture, and for a second of sound.
_PICTURE_TOKENS, _TOKENS_A_SECOND = 56, 5
_PATCH_PIXELS = 32 * 32  # a small picture may cost less: one token for each patch of this size
_LETTERS_A_TOKEN = 6  # a high guess, so that the tokens of a text are never overestimated


class _Uncounted(Failed):
    """The endpoint gives no count of tokens."""


async def unchecked_channels(
    model: Model, requests: Sequence[Request], wanted: Set[Channel]
) -> set[Channel]:
    """The wanted channels whose arrival cannot be known. Raises if a channel is lost."""
    untried, arrived = set(wanted), set[Channel]()
    # Round one caps replies at a few tokens. A reasoning model may refuse, so round two does not.
    for is_short, request in product((True, False), requests):
        if untried.intersection(request.channels):
            try:
                arrived |= await _channels_that_arrive(
                    model, _short(request) if is_short else request
                )
                untried -= set(request.channels)
            except _Uncounted:
                break
            except Failed:
                continue
    return set(wanted) - arrived


async def _channels_that_arrive(model: Model, whole: Request) -> set[Channel]:
    """Which of the request's face and voice are shown to arrive. Raises if either is lost."""
    try:
        tokens = await _input_tokens(model, whole)
    except ChannelRefused as refusal:
        raise await _narrowed_refusal(model, whole, refusal) from None

    async def costs_less(reduced: Request) -> bool:
        try:
            return await _input_tokens(model, reduced) < tokens
        except (Rejected, ChannelRefused):  # the server noticed that the media was missing
            return True

    name, frames, arrived = whole.settings.name, whole.frames, set[Channel]()
    if "voice" in whole.channels and await costs_less(_without_voice(whole)):
        arrived.add("voice")
    if "face" in whole.channels:
        if await costs_less(replace(whole, frames=frames[1:], video=b"")):
            arrived.add("face")
        elif len(frames) > 1 and await costs_less(_without_face(whole)):
            or_else = (
                "or give the server a longer context. Ollama’s usual one holds five attachments."
            )
            raise EmoevalError(
                advised(
                    f"Not all {len(frames)} frames reach {name}: it counted as many tokens with "
                    "one fewer.",
                    command=f"Lower --frames, {or_else}",
                    page=f"Lower “Frames”, {or_else}",
                )
            )
    uncounted = set(whole.channels) - arrived - {"words"}
    if not uncounted:
        return arrived
    counts_pictures = "face" in arrived or await _counts_a_large_picture(model, whole, tokens)
    if counts_pictures and frames:
        uncounted.discard("face")  # a picture may be too small to cost a token
    if uncounted and (arrived or counts_pictures):
        raise EmoevalError(
            f"The {' and '.join(sorted(uncounted))} channel does not reach {name}: its endpoint "
            f"counted {tokens} tokens with it, and no fewer without. Leave it out."
        )
    if frames and "face" in uncounted and await _is_blind(model, whole):
        raise EmoevalError(
            f"The face channel does not reach {name}: its endpoint counts no tokens for a "
            "picture, and the model cannot tell the colour of one. Leave it out."
        )
    return arrived


def _plain_picture(colour: str) -> bytes:
    from PIL import Image

    Image.new("RGB", _PLAIN_PICTURE, colour).save(picture := BytesIO(), "JPEG")
    return picture.getvalue()


async def _counts_a_large_picture(model: Model, whole: Request, tokens: int) -> bool:
    """Whether the server counts more than `tokens` once the request has one large picture."""
    with_picture = replace(whole, frames=(_plain_picture("grey"),))
    try:
        return await _input_tokens(model, with_picture) > tokens
    except EmoevalError:  # the model need not take pictures at all
        return False


async def _is_blind(model: Model, whole: Request) -> bool:
    """Whether the model gives two pictures one colour, although it can repeat a colour in text."""
    settings = whole.settings.model_copy(update={"system": "", "temperature": 0})

    async def reply_to(prompt: str, *frames: bytes) -> str:
        answer = await last_answer(model, Request(settings, whole.item, 0, prompt, frames=frames))
        return "" if is_cut(answer) else spoken(answer.reply or "").lower()

    first, second = [await reply_to(_WHICH_COLOUR, _plain_picture(each)) for each in _COLOURS]
    if first != second or not first:
        return False
    for colour in _COLOURS:
        reply = await reply_to(f"The picture is {colour}. {_WHICH_COLOUR}")
        if [each for each in _COLOURS if each in reply] != [colour]:
            return False
    return True


async def _narrowed_refusal(
    model: Model, whole: Request, refusal: ChannelRefused
) -> ChannelRefused:
    """Find out which of several channels the server refuses, by leaving out each in turn."""
    if len(refusal.channels) > 1:
        for channel, without in (("voice", _without_voice), ("face", _without_face)):
            with suppress(EmoevalError):
                await _input_tokens(model, without(whole))
                return ChannelRefused(whole.settings.name, [channel], refusal.detail)
    return refusal


def arrival_warning(request: Request, input_tokens: int | None) -> str:
    """A warning, if the endpoint counted fewer tokens than the request's media could cost."""
    if not input_tokens or not (request.frames or request.sound):
        return ""
    seconds = len(request.sound) / (2 * SAMPLE_RATE)
    media = sum(map(_least_tokens, request.frames)) + _TOKENS_A_SECOND * seconds
    if input_tokens >= len(request.prompt) // _LETTERS_A_TOKEN + media:
        return ""
    return (
        f"The endpoint counted only {input_tokens} tokens in the request, so it may have "
        f"ignored the {'pictures' if request.frames else 'sound'} and read the text alone."
    )


def _least_tokens(frame: bytes) -> int:
    from PIL import Image

    width, height = Image.open(BytesIO(frame)).size
    return min(_PICTURE_TOKENS, width * height // _PATCH_PIXELS)


async def with_arrival_settled(
    model: Model, request: Request, answer: Answer, unchecked: Set[Channel]
) -> Answer:
    """The answer to store: a failure if its media was dropped, else marked with `unchecked`.

    `unchecked` comes from `unchecked_channels`. A router may later turn to a provider that drops
    media, so an answer with an `arrival_warning` is tested by counting the tokens of its text.
    """
    media = set(answer.channels) - {"words"}
    if answer.warning and media - unchecked:
        try:
            text_alone = await _input_tokens(model, _short(_without_voice(_without_face(request))))
        except (Failed, ChannelRefused):
            unchecked = media
        else:
            if text_alone >= (answer.input_tokens or 0):
                cause = "The endpoint ignored the media: it counts as many tokens without them."
                return request.answer(None, error=cause)
    marked = tuple(channel for channel in answer.channels if channel in unchecked)
    return answer.model_copy(update={"warning": "", "unchecked": marked})


def _short(request: Request) -> Request:
    """The request with a low cap on tokens, since only the count of its input matters."""
    settings = request.settings.model_copy(update={"max_tokens": _REPLY_TOKENS})
    return replace(request, settings=settings)


def _without_voice(request: Request) -> Request:
    silent = request.clip.mp4(with_sound=False) if request.video and request.clip else b""
    return replace(request, sound=b"", video=silent)


def _without_face(request: Request) -> Request:
    return replace(request, frames=(), video=b"")


async def _input_tokens(model: Model, request: Request) -> int:
    answer = await last_answer(model, request)
    if answer.input_tokens:
        return answer.input_tokens
    if answer.finish_reason == "content_filter":
        raise Failed("The provider withheld its reply.")  # so that another item is tried
    raise _Uncounted
