"""What a Python function is given when it is the model."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from emoeval.media.pictures import pictures
from emoeval.media.sound import SAMPLE_RATE, samples

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image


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

    def audio(self, rate: int = SAMPLE_RATE) -> "NDArray[np.float32]":
        """The sound in mono, from -1 to 1. Empty where there is none."""
        import numpy as np

        pieces = samples(self.media, rate) if self.media and "voice" in self.channels else ()
        return (np.frombuffer(b"".join(pieces), np.int16) / 2**15).astype(np.float32)

    def frames(self, count: int = 4) -> "list[Image]":
        """A video's frames, evenly spaced, or the one picture; at most 512 pixels on a side."""
        from PIL import Image

        found = pictures(self.media, count) if self.media and "face" in self.channels else ()
        return [Image.open(BytesIO(each)) for each in found]
