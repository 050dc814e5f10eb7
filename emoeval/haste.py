"""Let slow work refuse to start where nothing may wait for it, such as on the event loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_haste = ContextVar("in_haste", default=False)


class TooSlow(Exception):
    """Nothing was changed, so the caller may start again where there is time."""


@contextmanager
def in_haste() -> Iterator[None]:
    token = _in_haste.set(True)
    try:
        yield
    finally:
        _in_haste.reset(token)


def take_time() -> None:
    """Call this before work that can take seconds."""
    if _in_haste.get():
        raise TooSlow
