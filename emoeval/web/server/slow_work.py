"""Run slow work, such as an export, so that it does not delay other visitors' pages.

Python runs one thread at a time, the one that holds the GIL, and has no thread priorities. A page
releases the GIL at each file that it checks, and beside a busy thread waits 5 ms to get it back.
So in a crowd, slow work pauses whenever a page is being drawn.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import TypeVar

Result = TypeVar("Result")

CROWD_PAGES, CROWD_SECONDS = 10, 2  # so many pages within so many seconds mean a crowd
LONGEST_PAUSE, SHORTEST_RUN = 0.2, 0.04  # seconds
_USUAL_SWITCH_INTERVAL, _SHORT_SWITCH_INTERVAL = sys.getswitchinterval(), 0.0005

# Only the event loop changes these three, so they need no lock.
_latest_page_times = deque([float("-inf")], maxlen=CROWD_PAGES)
_pages_under_way = 0
_no_page_under_way = Event()


@contextmanager
def pausing_slow_work() -> Iterator[None]:
    """Mark the block as the drawing of a page. Use it on the event loop only."""
    global _pages_under_way
    _latest_page_times.append(monotonic())
    _no_page_under_way.clear()
    _pages_under_way += 1
    try:
        yield
    finally:
        _pages_under_way -= 1
        if not _pages_under_way:
            _no_page_under_way.set()


def at_low_priority(work: Callable[..., Result], *arguments: object) -> Result:
    """Call `work` in this thread. In a crowd, each function that it calls first waits for pages.

    A pause that reaches `LONGEST_PAUSE` is followed by `SHORTEST_RUN` with no pause. The work
    therefore ends even if pages never stop coming, or if a page needs a lock that the work holds.
    """
    no_pause_before = 0.0

    def pause_for_pages(*trace_event: object) -> None:
        nonlocal no_pause_before
        may_pause = _pages_under_way and monotonic() > no_pause_before
        if may_pause and not _no_page_under_way.wait(LONGEST_PAUSE):
            no_pause_before = monotonic() + SHORTEST_RUN

    earlier_trace = sys.gettrace()
    # Tracing halves the work's speed, so a user who is alone is spared it.
    if monotonic() - _latest_page_times[0] < CROWD_SECONDS:
        sys.settrace(pause_for_pages)
    # Clips and votes pause nothing, so hand them the GIL sooner than Python would.
    sys.setswitchinterval(_SHORT_SWITCH_INTERVAL)
    try:
        return work(*arguments)
    finally:
        sys.settrace(earlier_trace)
        sys.setswitchinterval(_USUAL_SWITCH_INTERVAL)
