"""Small packs and clips whose right answers and contents are known."""

import asyncio
import sys
from pathlib import Path

import av
import numpy as np

from emoeval.asking.roles.answering import stream_answer
from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Media, Option, Turn

EMOEVAL = (sys.executable, "-m", "emoeval")
FEELINGS = ("calm", "angry", "sad", "afraid")


def choice_item(item_id: str, media: Media | None = None) -> Item:
    options = tuple(Option(label=label) for label in FEELINGS)
    return ChoiceItem(
        id=item_id,
        title="Secret title",
        turns=(Turn(speaker="Ana", text=f"I have waited {item_id} days."),),
        media=media,
        question="What does the speaker feel?",
        parts=(Part(name="emotion", options=options, reference=("sad",)),),
        tags={"mood": "secret-tag"},
    )


def choice_pack(name: str, items: list[Item]) -> Pack:
    return Pack(name=name, metric="accuracy", items=tuple(items))


def write_clip(path: Path, video: str = "", audio: str = "", **options: str) -> Path:
    """One second, in the codecs named: twenty frames that brighten by 10, and a 440 Hz tone."""
    with av.open(str(path), "w", options=options) as clip:
        clip.metadata["title"] = "secret-metadata"
        pictures = video and clip.add_stream(video, rate=20, width=640, height=480)
        sound = audio and clip.add_stream(audio, rate=48_000, layout="mono")
        if pictures:
            for index in range(20):
                grey = np.full((480, 640, 3), 10 * index, np.uint8)
                clip.mux(pictures.encode(av.VideoFrame.from_ndarray(grey)))
            clip.mux(pictures.encode())
        if sound:
            tone = 10_000 * np.sin(2 * np.pi * 440 * np.arange(48_000) / 48_000)
            frame = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], layout="mono")
            frame.sample_rate, frame.pts = 48_000, 0
            clip.mux(sound.encode(frame) + sound.encode())
    return path


def streamed(request, key=None, before_send=None) -> list[Answer]:
    async def collect():
        return [answer async for answer in stream_answer(request, key, before_send)]

    return asyncio.run(collect())


def lines_of(workspace, pack: str) -> list[Answer]:
    """Every line of a pack's only run, the replaced ones too."""
    (path,) = workspace.own_runs(pack).glob("*.jsonl")
    return [Answer.model_validate_json(line) for line in path.read_bytes().splitlines()[1:]]
