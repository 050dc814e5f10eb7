"""Score a pack that is asked for, once however many ask, and with no page's worker held up."""

import asyncio

from emoeval.analysis.library import Library
from emoeval.pages.selection import select
from emoeval.pages.view import View


class Openings:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._under_way: dict[str, asyncio.Task[object]] = {}

    async def wait(self, pack: str, seconds: float | None) -> bool:
        """Whether it has finished. The page that follows tells of any fault."""
        if pack not in self._under_way:
            task = asyncio.create_task(asyncio.to_thread(select, self._library, View(pack=pack)))
            task.add_done_callback(lambda _: self._under_way.pop(pack))
            self._under_way[pack] = task
        done, _ = await asyncio.wait([self._under_way[pack]], timeout=seconds)
        return bool(done)
