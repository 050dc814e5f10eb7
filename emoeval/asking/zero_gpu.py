"""ZeroGPU lends a Space a GPU for one call at a time, in a fork of the app's process."""

import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module

from emoeval.asking.faults import Failed
from emoeval.asking.request import Request
from emoeval.errors import EmoevalError
from emoeval.records import Answer

USUAL_MODEL = "HuggingFaceTB/SmolLM3-3B"
SECONDS = 40  # the most that one answer may take out of a visitor's daily share

_gpu_function: Callable[[Request], Answer] | None = None  # set by `prepare`
_failed_to_load: set[str] = set()


def is_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def prepare(models: Iterable[str]) -> None:
    """Register the GPU function and load the lent models. Call this before the app is launched.

    ZeroGPU stops a Space that launches with no such function. Forks reuse the loaded weights.
    """
    global _gpu_function
    _gpu_function = import_module("spaces").GPU(duration=SECONDS)(_answer)  # before torch loads
    for name in models:
        try:
            import_module("emoeval.asking.local").load(name)
        except (EmoevalError, ImportError) as error:
            _failed_to_load.add(name)
            print(f"{name} cannot be lent: {error}", file=sys.stderr, flush=True)


def _answer(request: Request) -> Answer:
    from emoeval.asking.local import LocalModel

    return LocalModel(request.settings.name).answer(request, lambda draft: False)


def answer_on_the_gpu(request: Request) -> Answer:
    assert _gpu_function
    if request.settings.name in _failed_to_load:  # another try would spend the visitor's share
        raise Failed(f"{request.settings.name} did not load. The Space’s log says why.")
    try:
        return _gpu_function(request)
    except Exception as error:  # such as a used-up share, in a class of the `spaces` package
        raise Failed(f"The GPU gave no answer: {error}") from error
