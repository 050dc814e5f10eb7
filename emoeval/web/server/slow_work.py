"""Run slow work, such as an export, so that it does not delay other visitors' pages.

Python runs one thread at a time, the one that holds the GIL, and has no thread priorities. A page
releases the GIL at each file that it checks, and beside a busy thread waits 5 ms to get it back.
So slow work pauses while a page is being served.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import TypeVar

Result = TypeVar("Result")

LONGEST_PAUSE = 0.2  # seconds
_USUAL_SWITCH_INTERVAL, _SHORT_SWITCH_INTERVAL = sys.getswitchinterval(), 0.0005

_pages_under_way = 0  # only the event loop changes the count, so it needs no lock
_no_page_under_way = Event()
_no_page_under_way.set()


@contextmanager
def pausing_slow_work() -> Iterator[None]:
    """Pause all slow work until the block ends. Use it on the event loop only."""
    global _pages_under_way
    _pages_under_way += 1
    _no_page_under_way.clear()
    try:
        yield
    finally:
        _pages_under_way -= 1
        if not _pages_under_way:
            _no_page_under_way.set()


def at_low_priority(work: Callable[..., Result], *arguments: object) -> Result:
    """Call `work` in this thread. At each of its function calls, it waits for any page under way.

    A pause that reaches `LONGEST_PAUSE` is followed by as long a time without pauses. The work
    therefore ends even if pages never stop coming, or if a page needs a lock that the work holds.
    """
    no_pause_before = 0.0

    def pause_for_pages(*trace_event: object) -> None:
        nonlocal no_pause_before
        may_pause = _pages_under_way and monotonic() > no_pause_before
        if may_pause and not _no_page_under_way.wait(LONGEST_PAUSE):
            no_pause_before = monotonic() + LONGEST_PAUSE

    debuggers_trace = sys.gettrace()
    sys.settrace(pause_for_pages)
    # Clips, votes and requests that are still being read pause nothing, and need the GIL soon too.
    sys.setswitchinterval(_SHORT_SWITCH_INTERVAL)
    try:
        return work(*arguments)
    finally:
        sys.settrace(debuggers_trace)
        sys.setswitchinterval(_USUAL_SWITCH_INTERVAL)
