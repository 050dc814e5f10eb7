"""The classroom's routes. Phones get small pages of their own, and never load Gradio."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import lru_cache
from time import monotonic
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, HttpUrl, StrictInt, UrlConstraints
from starlette.routing import BaseRoute

from emoeval.analysis.class_run import class_run
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError, unknown
from emoeval.exports.class_run import export_run
from emoeval.pages.classroom import progress
from emoeval.pages.render import ROOT, render
from emoeval.pages.room import screen_page, seat_page, voted_polls
from emoeval.pages.view import View
from emoeval.records import Run
from emoeval.server.access import library_of, without_paths
from emoeval.server.join_address import reachable
from emoeval.server.media import clip_response
from emoeval.store.changes import change
from emoeval.store.database import StorageError
from emoeval.store.lessons import lessons
from emoeval.store.rooms import NoSuchRoom, Pulse, Room, Rooms, Vote
from emoeval.store.run_files import write_run

ROOMS = f"/{ROOT}/rooms"
# A phone waits this long for the room to move. Any longer, and a dead connection goes unnoticed.
WAIT_SECONDS = 8
TICK_SECONDS = 0.15
STORAGE_FAULT = "The server could not save or read this. Its disk may be full: tell your teacher."

# The app's address in the teacher's browser, which alone knows it behind a proxy or on a Space.
Browsed = Annotated[HttpUrl, UrlConstraints(max_length=300)]


class Plan(BaseModel):
    """A lesson's name, or else a pack and its items."""

    lesson: str = ""
    pack: str = ""
    items: list[str] = []


class Move(BaseModel):
    step: int
    finish: bool = False


class Student(BaseModel):
    student: str = Field(pattern=r"^[0-9a-f]{32}$")  # drawn by the phone, afresh for each room


class Cast(Student):
    place: int
    ballot: tuple[StrictInt, ...]
    revision: int = Field(0, ge=0, lt=2**31)


class _Refusing(APIRoute):
    """Answers a fault with a sentence that a student can read, and lets nothing be cached."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def respond(request: Request) -> Response:
            try:
                response = await handle(request)
            except StorageError as error:
                logging.getLogger(__name__).error("%s", error)
                raise HTTPException(507, STORAGE_FAULT) from error
            except EmoevalError as error:
                status = 404 if isinstance(error, NoSuchRoom) else 400
                raise HTTPException(status, without_paths(library_of(request), error)) from error
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        return respond


def room_routes(library: Library, listening: str) -> list[BaseRoute]:
    """`listening` is the address that the server is bound to."""
    rooms = Rooms(library.workspace.home / "rooms.sqlite")
    router = APIRouter(include_in_schema=False, route_class=_Refusing)
    _add_students_routes(router, library, rooms)
    _add_teachers_routes(router, library, rooms, listening)
    return router.routes


def _add_students_routes(router: APIRouter, library: Library, rooms: Rooms) -> None:
    @lru_cache(maxsize=256)
    def shared_pulse(code: str, tick: float) -> asyncio.Task[Pulse]:
        """One look a tick, however many wait. The file tells what another server did, too."""
        return asyncio.create_task(run_in_threadpool(rooms.pulse, code))

    @router.get("/join")
    def enter_code(code: str = "") -> Response:
        if not code:
            return HTMLResponse(render("classroom/join.html", code="", fault=""))
        try:
            return RedirectResponse(f"join/{rooms.room(code.replace(' ', '')).code}")
        except NoSuchRoom as error:
            return HTMLResponse(render("classroom/join.html", code=code, fault=error), 404)

    @router.get("/join/{code}")
    async def phone(code: str) -> HTMLResponse:
        return HTMLResponse(render("classroom/shell.html", view="seat", code=code.upper()))

    @router.post(ROOMS + "/{code}/seat")
    def seat(code: str, given: Student) -> HTMLResponse:
        return HTMLResponse(seat_page(library, rooms, *rooms.seat(code, given.student)))

    @router.post(ROOMS + "/{code}/vote")
    def vote(code: str, cast: Cast) -> dict[str, Any]:
        room = rooms.room(code)
        if cast.place not in room.shown:
            raise EmoevalError("Voting on that item has not begun.")
        pack = library.pack(room.pack)
        if not room.item(pack, cast.place).accepts(pack, cast.ballot):
            raise EmoevalError("That is not an answer to this item.")
        given = Vote(cast.ballot, cast.revision)
        return rooms.vote(code, cast.student, cast.place, given)._asdict()

    @router.get(ROOMS + "/{code}/pulse")
    async def pulse(code: str, after: int = -1) -> dict[str, int]:
        """The step and the counts, as soon as the step is past `after`."""
        deadline = monotonic() + WAIT_SECONDS
        found = await run_in_threadpool(rooms.pulse, code)
        while found.step <= after and monotonic() < deadline:
            await asyncio.sleep(TICK_SECONDS - monotonic() % TICK_SECONDS)
            found = await asyncio.shield(shared_pulse(code, monotonic() // TICK_SECONDS))
        return found._asdict()

    @router.get(ROOMS + "/{code}/media/{place}")
    def media(code: str, place: int) -> Response:
        room = rooms.room(code)
        if place not in room.shown:
            raise HTTPException(404)
        if not (clip := room.item(library.pack(room.pack), place).media):
            raise HTTPException(404)
        response = clip_response(library, room.pack, clip.file)
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response


def _add_teachers_routes(router: APIRouter, library: Library, rooms: Rooms, listening: str) -> None:
    def held(code: str, x_room_token: Annotated[str, Header()] = "") -> Room:
        room = rooms.room(code)
        if not room.is_held_by(x_room_token):
            raise HTTPException(403, "Only the browser that opened this room can lead it.")
        return room

    Held = Annotated[Room, Depends(held)]

    def addresses_for(request: Request, browsed: HttpUrl) -> list[str]:
        return reachable(str(browsed), listening, request.client.host if request.client else "")

    def finished_run(room: Room) -> Run:
        if room.phase != "finished":
            raise EmoevalError("The class has a run once the room has finished.")
        if not (polls := voted_polls(library.pack(room.pack), rooms, room)):
            raise EmoevalError("Nobody voted, so the class has no run.")
        return class_run(room.code, polls)

    @router.post(ROOMS)
    def open_room(plan: Plan, request: Request) -> dict[str, str]:
        pack, items = plan.pack, plan.items
        if plan.lesson:
            if not (lesson := lessons().get(plan.lesson)):
                raise unknown("lesson", plan.lesson, lessons())
            pack, items = lesson.pack, [step.item for step in lesson.steps]
        scored = library.results(pack)  # now, so that the first reveal does not wait for it
        code, token = rooms.open(scored.pack, items, plan.lesson, library_of(request).public)
        return {"code": code, "token": token}

    @router.post(ROOMS + "/held")
    def held_rooms(tokens: dict[str, str]) -> dict[str, str]:
        return {room.code: progress(room) for room in rooms.held(tokens)}

    @router.get(f"/{ROOT}/reach")
    def reach(browsed: Browsed, request: Request) -> HTMLResponse:
        addresses = addresses_for(request, browsed)
        return HTMLResponse(render("classroom/reach.html", addresses=addresses))

    @router.get(ROOMS + "/{code}")
    async def projector(code: str) -> HTMLResponse:
        return HTMLResponse(render("classroom/shell.html", view="screen", code=code.upper()))

    @router.get(ROOMS + "/{code}/screen")
    def screen(
        room: Held,
        request: Request,
        browsed: Browsed,
        address: str = "",
        earlier: int | None = None,
    ) -> HTMLResponse:
        addresses = sorted(addresses_for(request, browsed), key=lambda each: each != address)
        facts = {"unreachable": not addresses, "may_keep": not library_of(request).public}
        addresses = addresses or [str(browsed)]
        return HTMLResponse(screen_page(library, rooms, room, addresses, earlier, **facts))

    @router.post(ROOMS + "/{code}/advance")
    def advance(room: Held, move: Move) -> None:
        rooms.advance(room.code, move.step, move.finish)

    @router.delete(ROOMS + "/{code}")
    def delete(room: Held) -> None:
        rooms.delete(room.code)

    @router.get(ROOMS + "/{code}/export/{name}")
    def export(room: Held, name: Literal["scores.csv", "scores.jsonl"]) -> Response:
        text = export_run(library, room.pack, finished_run(room), name)
        return Response(text, media_type="application/octet-stream")

    @router.post(ROOMS + "/{code}/keep")
    def keep(room: Held, request: Request) -> dict[str, str]:
        if library_of(request).public:
            raise HTTPException(403, "Only this app’s owner can keep a run. Export it instead.")
        run = finished_run(room)
        with change(library.workspace.home) as made:
            write_run(made.staging / "runs" / room.pack, run)
        return {"link": View(pack=room.pack, item=run.answers[0].item, runs=(run.id,)).link()}
