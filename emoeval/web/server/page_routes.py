"""The routes that draw a page for an address, which is the query string of the app's URL.

The event loop answers only from the cache of pages. Drawing and scoring happen in worker threads.
"""

import asyncio
import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from functools import partial

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import HTTPException, Request
from fastapi.responses import Response
from starlette.routing import BaseRoute

from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.library import Library
from emoeval.analysis.overview import overview
from emoeval.asking.marking import EXPERTS_PACK
from emoeval.store.disk import file_stamp
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.benchmarks import benchmarks_page
from emoeval.web.pages.classroom import classroom_page
from emoeval.web.pages.explore import (
    Attempt,
    attempt_page,
    explore_controls,
    findings_page,
    item_page,
    list_page,
    opening_page,
)
from emoeval.web.pages.judge import judge_page, marking_page
from emoeval.web.pages.leaderboard import leaderboard_page
from emoeval.web.pages.page import Page
from emoeval.web.pages.play import play_page
from emoeval.web.pages.profile import overview_page, profile_page
from emoeval.web.pages.render import render
from emoeval.web.pages.selection import first_pack, select
from emoeval.web.pages.view import View
from emoeval.web.server.access import NO_STORE, html_response, html_router, library_of
from emoeval.web.server.slow_work import at_low_priority, pausing_slow_work

PAGES: dict[str, Callable[..., Page]] = {
    "explore": item_page,
    "benchmarks": benchmarks_page,
    "items": list_page,
    "findings": findings_page,
    "play": play_page,
    "results": overview_page,
    "leaderboard": leaderboard_page,
    "analyse": analyse_page,
    "profile": profile_page,
    "classroom": classroom_page,
    "judge": judge_page,
    "mark": marking_page,
}
# The pages that also score a reply which the user has written.
SCORING_PAGES: dict[str, Callable[[Library, View, Attempt], Page]] = {
    "explore": item_page,
    "attempt": attempt_page,
}
CACHED_PAGES = ("explore", "items", "leaderboard", "analyse")
PAGES_OF_EVERY_PACK = ("results", "profile")
MOST_CACHED = 1000  # compressed, an item's page takes about 5 kB
# Drawing holds the GIL, so more threads would only make each page slower.
PAGE_WORKERS = 2
# How long a page waits for scores before it shows their progress instead.
PATIENCE_SECONDS = 1.5
# This header asks for Explore's controls too. The browser omits it when only the item changes.
CONTROLS_HEADER = "emoeval-controls"


class PageCache:
    """A least-recently-used cache of pages. Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._pages: OrderedDict[Hashable, bytes] = OrderedDict()

    def get(self, key: Hashable) -> str | None:
        if key not in self._pages:
            return None
        self._pages.move_to_end(key)
        return zlib.decompress(self._pages[key]).decode()

    async def get_or_draw(self, key: Hashable, draw: Callable[[], Awaitable[str]]) -> str:
        if (html := self.get(key)) is None:
            html = await draw()
            self._pages[key] = zlib.compress(html.encode(), level=1)
            if len(self._pages) > MOST_CACHED:
                self._pages.popitem(last=False)
        return html


class BackgroundScoring:
    """Scores packs in threads that draw no pages. Requests with the same key share one thread."""

    def __init__(self) -> None:
        self._under_way: dict[Hashable, asyncio.Task[object]] = {}

    async def ends_within(
        self, seconds: float | None, key: Hashable, score: Callable[[], object]
    ) -> bool:
        """Whether `score` ended in time. If it failed, the page that is drawn next says why."""
        if key not in self._under_way:
            self._under_way[key] = asyncio.create_task(asyncio.to_thread(score))
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        done, _ = await asyncio.wait([self._under_way[key]], timeout=seconds)
        return bool(done)


def _cache_key(library: Library, request: Request, packs: Iterable[str]) -> Hashable:
    """A key that changes with the audience, the URL, the notes and any file of these packs."""
    workspace = library.workspace
    stamps = [file_stamp(workspace.notebook.path), file_stamp(workspace.home / "packs")]
    stamps += map(library.stamp, packs)
    page = request.url.path, request.url.query, CONTROLS_HEADER in request.headers
    return library.audience, page, hash(tuple(stamps))


def _patience(request: Request) -> float | None:
    """Seconds to wait for scores. None (no limit) unless the client says that it will ask again."""
    return PATIENCE_SECONDS if "emoeval-polls" in request.headers else None


def _draw(library: Library, request: Request, name: str, attempt: Attempt | None = None) -> str:
    view = View.parse(request.url.query)
    page = SCORING_PAGES[name](library, view, attempt) if attempt else PAGES[name](library, view)
    if name == "explore" and page.selection and CONTROLS_HEADER in request.headers:
        return page.html + explore_controls(page.selection)
    return page.html


def page_routes() -> list[BaseRoute]:
    router, cache, scoring = html_router(), PageCache(), BackgroundScoring()
    workers, slow_worker = CapacityLimiter(PAGE_WORKERS), asyncio.Lock()

    async def page_of_one_pack(request: Request, name: str) -> str:
        library, view = library_of(request), View.parse(request.url.query)
        pack = view.pack or first_pack(library, view.show)
        if not library.is_open(pack):
            patience = _patience(request) if name == "explore" else None
            score = partial(select, library, View(pack=pack))
            if not await scoring.ends_within(patience, (library, pack), score):
                return await run_sync(opening_page, library, view, limiter=workers)
        library = library.for_one_request()
        draw = partial(run_sync, _draw, library, request, name, limiter=workers)
        with pausing_slow_work():
            if name not in CACHED_PAGES or not library.is_open(pack):
                return await draw()
            return await cache.get_or_draw(_cache_key(library, request, [pack, EXPERTS_PACK]), draw)

    async def page_of_every_pack(request: Request, name: str) -> str:
        """Drawn at low priority, since it takes as long as dozens of pages of one item."""
        library, view = library_of(request).for_one_request(), View.parse(request.url.query)
        with pausing_slow_work():
            packs = await run_sync(library.pack_folders, limiter=workers)
            key = await run_sync(_cache_key, library, request, packs, limiter=workers)
        if html := cache.get(key):
            return html
        if not all(map(library.has_scored, packs)):
            # The unfiltered overview uses cached summaries, and opens only the packs that changed.
            load = overview if name == "results" and not view.query.filters else AllPacks
            loading = partial(load, library)
            if not await scoring.ends_within(_patience(request), (library.audience, load), loading):
                done = sum(map(library.has_scored, packs))
                return render("opening_all.html", done=done, total=len(packs))
        draw = partial(run_sync, at_low_priority, _draw, library, request, name)
        async with slow_worker:  # another request may draw this same page during the wait
            return await cache.get_or_draw(key, draw)

    @router.get("/page/{name}")
    async def page(name: str, request: Request) -> Response:
        if name not in PAGES:
            raise HTTPException(404)
        get_html = page_of_every_pack if name in PAGES_OF_EVERY_PACK else page_of_one_pack
        return html_response(request, await get_html(request, name))

    @router.post("/page/{name}")
    async def page_with_attempt(name: str, attempt: Attempt, request: Request) -> Response:
        if name not in SCORING_PAGES:
            raise HTTPException(404)
        library = library_of(request).for_one_request()
        html = await run_sync(_draw, library, request, name, attempt, limiter=workers)
        return html_response(request, html)

    @router.get("/role.css")
    def role_styles(request: Request) -> Response:
        """Styles that hide the controls which this requester may not use."""
        rules = render("role.css", audience=library_of(request).audience)
        return Response(rules, media_type="text/css", headers=NO_STORE)

    return router.routes
