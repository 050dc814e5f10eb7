"""What a Python function is given when it is the model: a `Question`, with its clip as arrays.

A question notes which of its attributes are read, so a run is labelled with the channels it used.
"""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emoeval.asking.channels import channels_held
from emoeval.kinds import Item
from emoeval.media.for_models import SAMPLE_RATE
from emoeval.media.given_clips import GivenClip
from emoeval.records import Channel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

# Copying or pickling reads these. A copy cannot be watched, so copying uses every channel.
_COPYING = ("__dict__", "__reduce_ex__")
# The channels that a function has used once it reads an attribute of its question.
_CHANNELS_IN = {
    **dict.fromkeys(("prompt", "text", "messages"), ("words",)),
    "audio": ("voice",),
    "frames": ("face",),
    "media": ("face", "voice"),
    **dict.fromkeys(_COPYING, ("face", "voice", "words")),
}


@dataclass(frozen=True)
class Question:
    """One item, with nothing that gives its answer away."""

    prompt: str  # what a language model would be sent
    text: str  # the item's own words: its text and its dialogue
    options: list[str]  # to choose from, or the labels to rate
    media: Path | None
    parts: dict[str, list[str]] = field(default_factory=dict)  # each list of options, by name
    messages: list[dict[str, str]] = field(default_factory=list)  # the whole chat so far
    channels: tuple[str, ...] = ()
    _clip: GivenClip | None = field(default=None, repr=False, compare=False)
    _used: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    if not TYPE_CHECKING:  # or a type checker would accept any misspelt attribute

        def __getattribute__(self, name: str) -> Any:
            # `get` is used because a half-made copy has no attributes yet.
            own = object.__getattribute__(self, "__dict__")
            own.get("_used", set()).update(_CHANNELS_IN.get(name, ()))
            # Writing an altered clip is slow, so it waits until the function wants the file.
            clip, file = own.get("_clip"), own.get("media")
            is_wanted = name in ("media", *_COPYING) and clip and file and file != clip.path
            if is_wanted and file.parent.exists() and not file.exists():
                clip.write(file)
            return object.__getattribute__(self, name)

    def channels_used(self) -> tuple[str, ...]:
        """The question's channels that the function has read so far."""
        return tuple(channel for channel in self.channels if channel in self._used)

    def audio(self, rate: int = SAMPLE_RATE) -> "NDArray[np.float32]":
        """The sound in mono, from -1 to 1. Empty if the question has no sound."""
        return sound_array(self._clip if "voice" in self.channels else None, rate)

    def frames(self, count: int = 4) -> "list[Image]":
        """A video's frames, evenly spaced, or the one picture; at most 512 pixels on a side."""
        return frame_images(self._clip if "face" in self.channels else None, count)


class MediaPath(str):
    """The path of an item's clip, which also loads the clip just as a `Question` does.

    It is a string, so that a table that holds it can still be saved as CSV or Parquet.
    """

    item: Item

    @classmethod
    def of(cls, item: Item, path: str) -> "MediaPath":
        made = cls(path)
        made.item = item
        return made

    def _clip_with(self, channel: Channel) -> GivenClip | None:
        return GivenClip(Path(self)) if channels_held(self.item, Path(self), [channel]) else None

    def audio(self, rate: int = SAMPLE_RATE) -> "NDArray[np.float32]":
        """The sound in mono, from -1 to 1. Empty if the clip has no sound."""
        return sound_array(self._clip_with("voice"), rate)

    def frames(self, count: int = 4) -> "list[Image]":
        """A video's frames, evenly spaced, or the one picture; at most 512 pixels on a side."""
        return frame_images(self._clip_with("face"), count)


def sound_array(clip: GivenClip | None, rate: int) -> "NDArray[np.float32]":
    import numpy as np

    samples = clip.samples(rate) if clip else b""
    return (np.frombuffer(samples, np.int16) / 2**15).astype(np.float32)


def frame_images(clip: GivenClip | None, count: int) -> "list[Image]":
    from PIL import Image

    return [Image.open(BytesIO(jpeg)) for jpeg in clip.frames(count)] if clip else []
