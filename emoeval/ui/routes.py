"""Routes beside Gradio's, for pages, media and scripts. They skip its queue, and so are quick."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter, BackgroundTasks, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from emoeval import resources
from emoeval.analysis.library import Library
from emoeval.analysis.ranks import prepare_switches
from emoeval.charts.bundle import vega_bundle
from emoeval.charts.style import load_altair
from emoeval.errors import EmoevalError
from emoeval.pages.analyse import analyse_page
from emoeval.pages.classroom import classroom_page
from emoeval.pages.explore import Attempt, attempt_page, item_page, list_page
from emoeval.pages.findings import findings_page
from emoeval.pages.judge import Marks, judge_page, save_marks
from emoeval.pages.leaderboard import leaderboard_page
from emoeval.pages.play import play_page
from emoeval.pages.profile import profile_page
from emoeval.pages.render import ROOT, render
from emoeval.pages.selection import Page
from emoeval.pages.view import View
from emoeval.store.notes import Note, NoteConflict, NoteKind
from emoeval.ui.access import OwnersOnly, library_of, owners_library
from emoeval.ui.export_routes import export
from emoeval.ui.media import clip_response
from emoeval.ui.own_readings import Reading, save_reading
from emoeval.ui.promptly import promptly

LONGEST_NOTE = 100_000
PAGES: dict[str, Page] = {
    "explore": item_page,
    "items": list_page,
    "findings": findings_page,
    "play": play_page,
    "leaderboard": leaderboard_page,
    "analyse": analyse_page,
    "profile": profile_page,
    "classroom": classroom_page,
    "judge": judge_page,
}
SCORING_PAGES: dict[str, Callable[[Library, View, Attempt], str]] = {
    "explore": item_page,
    "attempt": attempt_page,
}


class NoteChange(BaseModel):
    kind: NoteKind
    run: str = ""
    text: str = Field("", max_length=LONGEST_NOTE)
    keep: bool
    replaces: list[str] | None = None


def _respond(request: Request, page: Callable[[Library, View], str | None]) -> Response:
    library, status = library_of(request), 200
    try:
        html = page(library, View.parse(request.url.query)) or ""
    except NoteConflict as conflict:
        return JSONResponse({"text": conflict.text}, 409)
    except EmoevalError as error:
        html = render("error.html", message=library.discreet(str(error)))
        status = 403 if isinstance(error, OwnersOnly) else 400
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})


def routes(library: Library) -> list[BaseRoute]:
    router = APIRouter(prefix=f"/{ROOT}", include_in_schema=False)
    opened: set[str] = set()

    def prepare(pack: str) -> None:
        with suppress(EmoevalError):  # the page has said what is wrong
            opened.add(library.pack(pack).name)
            prepare_switches(library, pack)
        load_altair()

    @router.get("/page/{name}")
    async def page(name: str, request: Request, afterwards: BackgroundTasks) -> Response:
        if name not in PAGES:
            raise HTTPException(404)
        view = View.parse(request.url.query)
        if view.pack and view.pack not in opened:
            afterwards.add_task(prepare, view.pack)
        kind = (name, replace(view, item=""))
        return await promptly(kind, lambda: _respond(request, PAGES[name]))

    @router.post("/page/{name}")
    def scored_page(name: str, attempt: Attempt, request: Request) -> Response:
        if name not in SCORING_PAGES:
            raise HTTPException(404)
        return _respond(request, lambda seen, view: SCORING_PAGES[name](seen, view, attempt))

    @router.post("/note")
    def note(change: NoteChange, request: Request) -> Response:
        def write(_: Library, view: View) -> None:
            item = owners_library(request).pack(view.pack).item(view.item)
            written = Note(item.id, change.kind, change.run, change.text.strip())
            replaces = change.replaces and [text.strip() for text in change.replaces]
            library.workspace.notebook.write(view.pack, written, change.keep, replaces)

        return _respond(request, write)

    @router.post("/marks")
    def marks(given: Marks, request: Request) -> Response:
        return _respond(request, lambda _, view: save_marks(owners_library(request), view, given))

    @router.post("/reading")
    def reading(given: Reading, request: Request) -> Response:
        return _respond(request, lambda _, view: save_reading(owners_library(request), view, given))

    @router.get("/role.css")
    def role(request: Request) -> Response:
        """Tidies away the controls that would only refuse."""
        visitor = library_of(request).public
        hidden = "#tabs .owners, #tabs.no-asking [data-ask]" if visitor else "#tabs .visitors"
        rule = f"{hidden} {{ display: none !important; }}"
        return Response(rule, media_type="text/css", headers={"Cache-Control": "no-store"})

    @router.get("/media/{pack}/{file:path}")
    async def media(pack: str, file: str) -> FileResponse:
        return await promptly(pack, lambda: clip_response(library, pack, file))

    @router.get("/vega.js")
    def vega() -> Response:
        bundle = vega_bundle(library.workspace.cache)
        headers = {"Cache-Control": "max-age=86400"}
        return Response(bundle, media_type="text/javascript", headers=headers)

    router.get("/export/{name}")(export)
    return [*router.routes, Mount(f"/{ROOT}/static", StaticFiles(directory=resources.STATIC))]
