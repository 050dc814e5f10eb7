"""Do quick work on the event loop, and slow work in a thread.

Threads that take turns at the interpreter make a crowd's quick pages ten times as slow. But reading
a pack takes seconds, and must not stop the loop. So work stays on it while it keeps proving quick,
and leaves as soon as it finds something slow to do.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from time import monotonic, thread_time
from typing import TypeVar

from fastapi.concurrency import run_in_threadpool

from emoeval.haste import TooSlow, in_haste

Value = TypeVar("Value")
QUICK_SECONDS = 0.05
TRUSTED_SECONDS = 3
MOST_KINDS = 2000

_quick_until: dict[Hashable, float] = {}


async def promptly(kind: Hashable, work: Callable[[], Value]) -> Value:
    """Work of one `kind` should cost about the same each time, and be safe to start again."""

    def timed() -> Value:
        started = thread_time()
        value = work()
        quick = thread_time() - started < QUICK_SECONDS
        _quick_until[kind] = monotonic() + TRUSTED_SECONDS if quick else 0
        return value

    if len(_quick_until) > MOST_KINDS:
        _quick_until.clear()
    if monotonic() < _quick_until.pop(kind, 0):
        with suppress(TooSlow), in_haste():
            return timed()
    return await run_in_threadpool(timed)
