"""A Python function as a model."""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from traceback import extract_tb
from typing import Any

from emoeval.asking.faults import Failed
from emoeval.asking.question import Question
from emoeval.asking.request import Model, Request
from emoeval.formatting import storable
from emoeval.kinds import Item
from emoeval.records import Answer
from emoeval.scoring.options.naming import class_scores

Function = Callable[[Question], Any]
_LONGEST_ERROR = 500


class FunctionModel(Model):
    def __init__(self, function: Function, concurrency: int = 1) -> None:
        self._function = function
        self._threads = ThreadPoolExecutor(concurrency)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        yield await asyncio.get_running_loop().run_in_executor(self._threads, self._ask, request)

    def _ask(self, request: Request) -> Answer:
        assert request.given_item
        with TemporaryDirectory() as folder:
            question = _question_for(request, Path(folder))
            started = perf_counter()
            try:
                returned = self._function(question)
            except Exception as error:
                place = extract_tb(error.__traceback__)[-1]
                cause = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
                raise Failed(storable(f"{cause} (in {place.name}, line {place.lineno})")) from error
        seconds = round(perf_counter() - started, 3)
        try:
            reply, probabilities = as_reply(request.given_item, returned)
        except (TypeError, ValueError) as error:
            raise Failed(
                storable(f"What the function returned cannot be used: {error}.")
            ) from error
        used = question.channels_used()
        return request.answer(
            storable(reply), probabilities=probabilities, seconds=seconds, channels=used
        )


def _question_for(request: Request, scratch: Path) -> Question:
    """What the function is given. `scratch` is a folder for a changed or renamed clip."""
    item, clip = request.given_item, request.clip
    assert item
    file = None
    if clip and item.media:
        file, name = clip.path, Path(item.media.file).name
        if not clip.is_as_stored:
            file = (scratch / name).with_suffix(clip.suffix)
        elif file.name != name:  # the original file's name may give the answer away
            file = scratch / name
    shown = item.shown_options(request.order)
    parts = {name: [option.label for option in options] for name, options in shown.items()}
    options = [*item.rated_labels, *(label for labels in parts.values() for label in labels)]
    messages = request.messages(request.prompt)
    text = item.scene
    if not text and not item.media:
        text = item.question  # the question is then all that the item says
    return Question(request.prompt, text, options, file, parts, messages, request.channels, clip)


def as_reply(item: Item, returned: Any) -> tuple[str, dict[str, float]]:
    """The reply, and any probabilities, that a function's return value amounts to.

    Text is a reply as it stands. Numbers are ratings or probabilities, as the item asks.
    """
    if isinstance(returned, str):
        return returned, {}
    if hasattr(returned, "tolist") and not hasattr(returned, "items"):  # an array or a tensor
        returned = returned.tolist()
    scores = class_scores(returned)
    returned = item.normalise_function_output(scores or returned)
    if hasattr(returned, "items"):
        given = {str(name): value for name, value in returned.items()}
        if given and all(isinstance(value, str) for value in given.values()):
            return "\n".join(f"{name}: {value}" for name, value in given.items()), {}
        numbers = {name: float(value) for name, value in given.items()}
        if not numbers or not all(map(math.isfinite, numbers.values())):
            raise ValueError(f"{numbers} lacks a number")
        reply, probabilities = item.reply_from_numbers(numbers)
        if scores and not reply:  # a pipeline omits only unlikely classes, so its best one wins
            reply = max(probabilities, key=probabilities.__getitem__)
        return reply, probabilities
    if isinstance(returned, list | tuple | set) and all(isinstance(x, str) for x in returned):
        return ", ".join(sorted(returned) if isinstance(returned, set) else returned) or "none", {}
    raise TypeError(f"its type is {type(returned).__name__}, not text or a dict of numbers")
