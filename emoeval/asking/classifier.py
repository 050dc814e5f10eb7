"""A classifier of sounds, pictures or texts from the Hugging Face Hub. Needs the `local` extra."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from functools import lru_cache
from threading import Lock
from time import perf_counter
from typing import Any, NamedTuple

import transformers

from emoeval.asking.faults import Failed
from emoeval.asking.local import loading
from emoeval.asking.question import frame_images, sound_array
from emoeval.asking.request import Model, Request
from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.kinds import Item
from emoeval.kinds.pack import kind_of
from emoeval.records import Answer, Channel
from emoeval.scoring.options.naming import option_named

_TASKS = {"voice": "audio", "face": "image", "words": "text"}  # as in "audio-classification"
_pipeline_lock = Lock()


class Classes(NamedTuple):
    """A classifier's name, the one channel that it takes, and the labels that it can give."""

    name: str
    channel: Channel
    labels: list[str]

    def check_fits(self, item: Item) -> None:
        if not kind_of(item).takes_probabilities or len(item.names) > 1:
            raise EmoevalError(f"{self.name} is a classifier, so it needs one list of options.")

    def remark(self, items: Sequence[Item]) -> str:
        """Name the labels and the options that are left unmatched. Raises if no label matches."""
        self.check_fits(items[0])
        option_lists = {options for item in items for options in item.options.values()}
        matches = {
            label: {option_named(label, options) for options in option_lists} - {None}
            for label in self.labels
        }
        matched = set().union(*matches.values())
        offered = list(dict.fromkeys(option for item in items for option in item.option_labels[0]))
        unmatched = [option for option in offered if option not in matched]
        if not matched:
            raise EmoevalError(
                f"None of {self.name}’s labels ({listed(self.labels)}) is one of the options "
                f"({listed(offered)}). Give the options aliases, or map them in a Python function."
            )
        remarks = []
        if unused := [label for label, options in matches.items() if not options]:
            remarks.append(f"No option matches its {listed(unused)}.")
        if unmatched:
            remarks.append(f"It has no label for {listed(unmatched)}.")
        return " ".join(remarks)


@lru_cache(maxsize=8)
def classes_of(name: str) -> Classes | None:
    """A model's classes, from its configuration alone. None for a model that writes text."""
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    architecture = "".join(config.architectures or ())
    if not architecture.endswith("Classification") or "Token" in architecture:
        return None
    channel: Channel = "face" if "ImageClassification" in architecture else "words"
    if type(config) in transformers.MODEL_FOR_AUDIO_CLASSIFICATION_MAPPING:
        channel = "voice"
    return Classes(name, channel, list(config.id2label.values()))


@lru_cache(maxsize=2)
def _pipeline(name: str, channel: Channel) -> Any:
    with loading(name):
        task = f"{_TASKS[channel]}-classification"
        return transformers.pipeline(task, model=name, trust_remote_code=False)


class Classifier(Model):
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._pipeline = _pipeline(classes.name, classes.channel)

    async def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        name, channel, _ = self._classes
        if not request.given_item or channel not in request.channels:
            raise EmoevalError(f"{name} is a classifier, and takes only an item’s {channel}.")
        self._classes.check_fits(request.given_item)
        yield await asyncio.to_thread(self._answer, request, request.given_item)

    def _answer(self, request: Request, item: Item) -> Answer:
        started = perf_counter()
        try:
            with _pipeline_lock:
                found = self._classify(request, item)
            means = dict.fromkeys(self._classes.labels, 0.0)
            for ranked in found:
                for each in ranked:
                    means[each["label"]] += each["score"] / len(found)
            rounded = {label: round(mean, 6) for label, mean in means.items()}
            reply, probabilities = item.reply_from_numbers(rounded)
        except (EmoevalError, RuntimeError, ValueError) as error:
            raise Failed(f"The model failed: {str(error).splitlines()[0]}") from error
        details = {"seconds": round(perf_counter() - started, 3), "probabilities": probabilities}
        return request.answer(reply, channels=(self._classes.channel,), **details)

    def _classify(self, request: Request, item: Item) -> list[Any]:
        """The scores of every label: one list for a sound or a text, or one for each frame."""
        every_label = {"top_k": len(self._classes.labels)}
        if self._classes.channel == "face":
            frames = frame_images(request.clip, request.settings.frames)
            return list(self._pipeline(frames, **every_label))
        if self._classes.channel == "voice":
            rate = self._pipeline.feature_extractor.sampling_rate
            return [self._pipeline(sound_array(request.clip, rate), **every_label)]
        # In a dialogue, the question is about the last line.
        words = item.turns[-1].text if item.turns else item.text or item.question
        text = request.prompt if request.settings.prompt else words
        return list(self._pipeline([text], truncation=True, **every_label))
