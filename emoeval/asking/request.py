"""A request: exactly what one model is sent for one item, and how that is built."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

from emoeval.asking.channels import CHANNELS, channels_held, channels_of, missing_channels
from emoeval.asking.item_changes import SHUFFLED, change_named, given_clip
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import PromptSettings, ValidLines
from emoeval.kinds.templates import fill
from emoeval.media.contents import media_kind
from emoeval.media.decoding import BadMedia
from emoeval.media.given_clips import GivenClip
from emoeval.records import Answer, Channel, Order
from emoeval.scoring.replies import spoken

# What the prompt says of its attachments, by the kind of media and the channel.
_ATTACHED = {
    ("video", "face"): "The pictures are frames of one video, in order.",
    ("whole video", "face"): "Watch the video.",
    ("whole video", "voice"): "Listen to its sound.",
    ("video", "voice"): "The recording is the video's sound.",
    ("audio", "voice"): "Listen to the recording.",
    ("image", "face"): "Look at the picture.",
}


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


@dataclass(frozen=True)
class Request:
    settings: Settings
    item: str  # the item's id
    sample: int
    prompt: str
    order: Order = ()  # of the options, if they are shuffled
    channels: tuple[Channel, ...] = ()
    frames: tuple[bytes, ...] = field(default=(), repr=False)  # JPEG
    sound: bytes = field(default=b"", repr=False)  # WAV
    video: bytes = field(default=b"", repr=False)  # MP4, in place of frames
    valid_lines: ValidLines = field(default_factory=list)  # what a guided reply chooses among
    earlier: tuple[str, ...] = ()  # the model's replies in earlier turns
    follow_ups: tuple[str, ...] = ()  # what was said to the model after each earlier reply
    # The item and its clip, without withheld channels. None in a request to a judge or a partner.
    given_item: Item | None = field(default=None, repr=False)
    clip: GivenClip | None = field(default=None, repr=False)

    def continued(self, reply: str, follow_up: str) -> "Request":
        """The request for the next turn, in which `follow_up` answers the model's `reply`."""
        return replace(
            self, earlier=(*self.earlier, reply), follow_ups=(*self.follow_ups, follow_up)
        )

    def messages(self, content: Any) -> list[dict[str, Any]]:
        """The whole chat, where `content` is the prompt with its attachments."""
        messages = [{"role": "user", "content": content}]
        if self.settings.system:
            messages.insert(0, {"role": "system", "content": self.settings.system})
        # A model is sent what it said in earlier turns, but not what it thought.
        for reply, follow_up in zip(self.earlier, self.follow_ups, strict=False):
            messages += [
                {"role": "assistant", "content": spoken(reply)},
                {"role": "user", "content": follow_up},
            ]
        return messages

    def body(self, encode: Callable[[bytes], str] = _base64) -> dict[str, Any]:
        """The body of a chat completion."""
        parts: list[dict[str, Any]] = [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encode(frame)}"}}
            for frame in self.frames
        ]
        prefix = self.settings.service.data_prefix
        if self.video:
            url = (prefix or "data:video/mp4;base64,") + encode(self.video)
            parts.append({"type": "video_url", "video_url": {"url": url}})
        if self.sound:
            audio = {"data": prefix + encode(self.sound), "format": "wav"}
            parts.append({"type": "input_audio", "input_audio": audio})
        # Some text-only servers take nothing but a string.
        content = [*parts, {"type": "text", "text": self.prompt}] if parts else self.prompt
        parameters = self.settings.model_dump(
            include={"temperature", "reasoning_effort", "max_tokens"}, exclude_none=True
        )
        return {"model": self.settings.name, "messages": self.messages(content), **parameters}

    def shown(self) -> dict[str, Any]:
        """The body, with each picture and sound replaced by its size."""
        return self.body(lambda content: f"<{len(content):,} bytes>")

    def answer(self, reply: str | None, **fields: Any) -> Answer:
        """An answer to this request. `fields` are any further fields of the `Answer`."""
        asked = {"sample": self.sample, "order": self.order, "channels": self.channels}
        return Answer(item=self.item, reply=reply, earlier=self.earlier, **asked | fields)


class Model(ABC):
    """An endpoint, a model in this process, or a Python function."""

    @abstractmethod
    def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        """Yield drafts if `stream`, then the whole answer, which has `seconds`. A fault raises."""

    async def close(self) -> None:  # noqa: B027
        """Release any connection or thread. Loaded weights stay cached for the next job."""


async def last_answer(model: Model, request: Request) -> Answer:
    """The model's whole answer to one turn, without any drafts."""
    return [answer async for answer in model.ask(request, stream=False)][-1]


def build_request(
    pack: Pack,
    item: Item,
    media_file: Path | None,
    settings: Settings,
    sample: int = 0,
    pack_media: Mapping[str, Path] | None = None,
) -> Request:
    """The first request for an item. The item may be the user's own, and not in the pack.

    `pack_media` is needed if the item is to get another clip's voice.
    """
    request = _text_request(pack, item, media_file, settings, sample)
    if not (item.media and media_file):
        return request
    media = pack_media or {item.media.file: media_file}
    clip = given_clip(pack, item, media, settings.change, settings.channels)
    if not clip or settings.is_function:  # a function decodes only what it wants
        return replace(request, clip=clip)
    with _naming_the_item(pack, item):
        return _with_attachments(replace(request, clip=clip), clip)


def prompt_for(pack: Pack, item: Item, media_file: Path | None, settings: Settings) -> str:
    """The prompt that `build_request` gives, without the cost of decoding the clip."""
    return _text_request(pack, item, media_file, settings, sample=0).prompt


def _text_request(
    pack: Pack, item: Item, media_file: Path | None, settings: Settings, sample: int
) -> Request:
    channels = _channels_to_give(pack, item, media_file, settings)
    asking = _prompt_settings(item, settings, sample)
    given = as_given(item, channels, settings.change)
    attached = ""
    if media_file and (media_channels := [each for each in channels if each != "words"]):
        is_whole = _goes_whole(media_file, channels, settings)
        kind = "whole video" if is_whole else media_kind(media_file)
        attached = " ".join(_ATTACHED[kind, channel] for channel in media_channels)
    if settings.prompt:
        prompt = fill(settings.prompt, given.placeholders(pack, asking) | {"attached": attached})
    else:
        prompt = "\n\n".join(filter(None, (attached, given.ask(pack, asking))))
    if not prompt.strip():
        raise EmoevalError("The prompt is empty.")
    request = Request(settings, item.id, sample, prompt, asking.order, channels, given_item=given)
    if settings.guided:
        return replace(request, valid_lines=given.valid_lines(pack, asking))
    return request


def _with_attachments(request: Request, clip: GivenClip) -> Request:
    settings, has_voice = request.settings, "voice" in request.channels
    if _goes_whole(clip.path, request.channels, settings):
        if settings.service.one_attachment:
            return replace(request, video=clip.mp4(with_sound=has_voice))
        # Most servers take no sound from a video, so they are sent the sound separately.
        request = replace(request, video=clip.mp4(with_sound=False))
    elif "face" in request.channels:
        request = replace(request, frames=clip.frames(settings.frames))
    return replace(request, sound=clip.wav()) if has_voice else request


def _goes_whole(clip: Path, channels: Sequence[Channel], settings: Settings) -> bool:
    """Whether the clip is sent as one video, and not as frames."""
    return settings.video and "face" in channels and media_kind(clip) == "video"


def our_template(pack: Pack, item: Item, settings: Settings) -> str:
    """Our prompt with its placeholders, for the user to edit."""
    template = item.template(pack, _prompt_settings(item, settings, 0))
    return "{attached}\n\n" + template if item.media else template


def _channels_to_give(
    pack: Pack, item: Item, media_file: Path | None, settings: Settings
) -> tuple[Channel, ...]:
    """The chosen channels that this item has. Raises if it has none of them."""
    settings.check(pack)
    with _naming_the_item(pack, item):
        if held := channels_held(item, media_file, settings.channels or CHANNELS):
            return change_named(settings.change).kept_of(held)
        wanted = settings.channels or channels_of([item])
        raise missing_channels("This item", wanted, channels_held(item, media_file, CHANNELS))


@contextmanager
def _naming_the_item(pack: Pack, item: Item) -> Iterator[None]:
    """Report a bad clip by its item, since the name of the stored file would mean nothing."""
    try:
        yield
    except BadMedia as error:
        if pack.by_id.get(item.id) != item:  # the user's own clip, whose name they know
            raise
        raise EmoevalError(f"The clip of item {item.id} {error.fault}. {error.remedy}.") from error


def as_given(item: Item, channels: Sequence[Channel], change: str) -> Item:
    """The item after a probe's `change`, and without its words if `channels` lacks "words"."""
    item = change_named(change).reword(item)
    if "words" in channels or not (item.text or item.turns):
        return item
    # The publisher's prompt is dropped too, because it may quote the words.
    return item.model_copy(update={"text": "", "turns": (), "prompt": ""})


def _prompt_settings(item: Item, settings: Settings, sample: int) -> PromptSettings:
    order: Order = ()
    if settings.shuffle:
        # Seeded, so that every model and every resumed run sees the same orders.
        shuffler = Random(f"{item.id} {sample}")
        sizes = map(len, item.options.values())
        order = tuple(tuple(shuffler.sample(range(size), size)) for size in sizes)
    elif settings.change == SHUFFLED:
        shuffler = Random(f"{SHUFFLED} {item.id} {sample}")
        order = tuple(_all_moved(len(options), shuffler) for options in item.options.values())
    return PromptSettings(settings.revise, settings.reasoning, order)


def _all_moved(size: int, shuffler: Random) -> tuple[int, ...]:
    """An order in which no option keeps its place, so that a bias for one place always shows."""
    while True:
        order = tuple(shuffler.sample(range(size), size))
        if all(place != index for place, index in enumerate(order)):
            return order
