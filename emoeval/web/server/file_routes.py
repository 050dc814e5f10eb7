"""The routes that send files: clips and their previews, exports, link cards, and the scripts."""

import json
import re
from collections.abc import Callable
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import quote

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from emoeval import resources
from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.library import Library
from emoeval.analysis.models_by_packs import models_by_packs
from emoeval.asking.item_changes import given_clip
from emoeval.errors import EmoevalError
from emoeval.exports.examples import as_pdf
from emoeval.exports.files import EXPORTS, TABLE_EXPORTS, exported
from emoeval.formatting import shortened
from emoeval.media.copies import playable
from emoeval.media.previews import PREVIEWS, preview
from emoeval.sources.catalogue import SOURCES
from emoeval.web.charts.vega import as_svg, titled, vega_bundle
from emoeval.web.pages.link_card import link_picture
from emoeval.web.pages.profile import across_packs
from emoeval.web.pages.render import ROOT, render
from emoeval.web.pages.selection import export_query_and_picks
from emoeval.web.pages.view import View
from emoeval.web.server.access import html_router, library_of, without_paths
from emoeval.web.server.page_routes import PAGES
from emoeval.web.server.slow_work import at_low_priority

CHUNK = 2**20  # bytes; most clips fit in one chunk, and each chunk costs a switch of threads
# Checking that a clip plays in a browser loads PyAV. These packs' clips need no check.
KNOWN_TO_PLAY = {*SOURCES, "starter-clips", "starter-voices"}
MOST_WAITING = 4  # exports, besides the export that is being made
RETRY_SECONDS = 15
LONGEST_HEADING = 200
# An export's warnings travel in a header, which must stay short.
WARNINGS_SENT, LONGEST_WARNING = 3, 300


class _RevalidatedFiles(StaticFiles):
    """Static files that a browser must revalidate, so that it never mixes two versions."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def clip_response(library: Library, pack: str, file: str) -> FileResponse:
    try:
        path = library.media(pack)[file]
    except (EmoevalError, KeyError) as error:
        raise HTTPException(404) from error
    if not path.is_file():
        raise HTTPException(404)
    if pack not in KNOWN_TO_PLAY:
        path = playable(path, library.workspace.cache)
    return _media_response(path)


def changed_clip_response(library: Library, pack: str, item: str, change: str) -> FileResponse:
    """An item's clip after a probe's change, such as `muffled`, as a model is given it."""
    try:
        opened = library.pack(pack)
        clip = given_clip(opened, opened.item(item), library.media(pack), change)
        if not clip:
            raise HTTPException(404)
        return _media_response(clip.playable(library.workspace.cache))
    except EmoevalError as error:
        raise HTTPException(404) from error


def _media_response(path: Path) -> FileResponse:
    # The sandbox keeps a pack's stray HTML or SVG file from running as part of the app.
    headers = {"Content-Security-Policy": "sandbox", "Cache-Control": "private"}
    response = FileResponse(path, headers=headers, stat_result=path.stat())
    response.chunk_size = CHUNK
    return response


def _preview_response(library: Library, pack: str, file: str, name: str) -> Response:
    try:
        content = preview(library.media(pack)[file], name, library.workspace.cache)
    except (EmoevalError, LookupError, OSError):
        return Response(status_code=204)  # no fault: a silent video has no waveform, for example
    return Response(
        content, media_type=guess_type(name)[0], headers={"Cache-Control": "private, max-age=60"}
    )


class ExportQueue:
    """Makes one export at a time, since each takes seconds and much memory. A few may wait."""

    def __init__(self) -> None:
        self._worker = CapacityLimiter(1)
        self._admitted = 0

    async def do(self, work: Callable[..., Response], *arguments: object) -> Response:
        if self._admitted > MOST_WAITING:
            message = f"Other exports are being made. Try again in {RETRY_SECONDS} seconds."
            headers = {"Retry-After": str(RETRY_SECONDS)}
            return HTMLResponse(render("error.html", message=message), 503, headers)
        self._admitted += 1
        try:
            return await run_sync(at_low_priority, work, *arguments, limiter=self._worker)
        finally:
            self._admitted -= 1


def _export(library: Library, view: View, name: str) -> Response:
    if name in TABLE_EXPORTS:
        found = models_by_packs(AllPacks(library), view.profile.models, across_packs(view))
        return _attachment(TABLE_EXPORTS[name](found), f"emoeval-{name}", [])
    query, picks = export_query_and_picks(library, view)
    content, warnings = exported(library, query, picks, name)
    warnings = [without_paths(library, each)[:LONGEST_WARNING] for each in warnings]
    if len(warnings) > WARNINGS_SENT:
        warnings[WARNINGS_SENT:] = [f"And {len(warnings) - WARNINGS_SENT:,} more."]
    return _attachment(content, f"{query.pack}-{name}", warnings)


def _chart_as_pdf(
    library: Library, view: View, page_name: str, number: int, heading: str
) -> Response:
    """A page's chart as a PDF. It is made again here, since a browser's copy is untrusted."""
    page = PAGES[page_name](library, view)
    charts = [(figure.title, figure.chart) for figure in page.figures if figure.chart]
    if not 0 <= number < len(charts):
        raise EmoevalError("That chart is no longer on this page. Reload it.")
    title, chart = charts[number]
    name = re.sub(r"\W+", "-", title.lower())
    lines = [shortened(heading, LONGEST_HEADING)]
    if page.selection:
        lines += [page.selection.pack.kind.caveat, page.selection.results.signature]
    return _attachment(as_pdf(*as_svg([titled(chart, title, lines)])), f"{name}.pdf", [])


def _attachment(content: str | bytes, name: str, warnings: list[str]) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
        "Emoeval-Warnings": json.dumps(warnings),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)


def _link_card(library: Library, view: View) -> Response:
    # Private, since a proxy must not hand the owner's picture to a visitor.
    headers = {"Cache-Control": "private, max-age=3600"}
    return Response(link_picture(library, view), media_type="image/png", headers=headers)


def file_routes() -> list[BaseRoute]:
    router, exports, cards = html_router(), ExportQueue(), ExportQueue()
    # Each kind of preview has a worker, so that a list of thumbnails cannot hold up a waveform.
    decoders = {name: CapacityLimiter(1) for name in PREVIEWS}
    converter = CapacityLimiter(1)

    @router.get("/media/{pack}/{file:path}")
    def clip(pack: str, file: str, request: Request) -> FileResponse:
        return clip_response(library_of(request), pack, file)

    @router.get("/changed/{pack}")
    async def changed_clip(pack: str, request: Request, item: str, change: str = "") -> Response:
        library = library_of(request)
        return await run_sync(changed_clip_response, library, pack, item, change, limiter=converter)

    @router.get("/preview/{name}/{pack}/{file:path}")
    async def clip_preview(name: str, pack: str, file: str, request: Request) -> Response:
        if name not in PREVIEWS:
            raise HTTPException(404)
        library = library_of(request)
        return await run_sync(_preview_response, library, pack, file, name, limiter=decoders[name])

    @router.get("/vega.js")
    def vega(request: Request) -> Response:
        bundle = vega_bundle(library_of(request).workspace.cache)
        headers = {"Cache-Control": "max-age=86400"}
        return Response(bundle, media_type="text/javascript", headers=headers)

    @router.get("/export/{name}")
    async def export(name: str, request: Request) -> Response:
        if name not in (*EXPORTS, *TABLE_EXPORTS):
            raise HTTPException(404)
        return await exports.do(_export, library_of(request), View.parse(request.url.query), name)

    @router.get("/chart/{name}/{number}")
    async def chart(name: str, number: int, request: Request, heading: str = "") -> Response:
        if name not in PAGES:
            raise HTTPException(404)
        view = View.parse(request.url.query)
        return await exports.do(_chart_as_pdf, library_of(request), view, name, number, heading)

    @router.get("/card.png")
    async def card(request: Request) -> Response:
        return await cards.do(_link_card, library_of(request), View.parse(request.url.query))

    return [*router.routes, Mount(f"/{ROOT}/static", _RevalidatedFiles(directory=resources.STATIC))]
