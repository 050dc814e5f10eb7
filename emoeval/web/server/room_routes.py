"""The classroom's routes. Phones get small pages of their own, and never load Gradio."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, HttpUrl, StrictInt, UrlConstraints
from starlette.routing import BaseRoute

from emoeval.classroom.class_run import ExportName, export_run, keep_run
from emoeval.classroom.lessons import change_of_lesson, lessons
from emoeval.classroom.room_view import RoomView, take_snapshot, view_of
from emoeval.errors import EmoevalError, unknown
from emoeval.store.database import StorageError
from emoeval.store.rooms import NoSuchRoom, Pulse, Room, Rooms, Vote
from emoeval.store.workspace import Workspace
from emoeval.web.pages.classroom import (
    room_progress,
    saved_copy,
    screen_page,
    seat_page,
    why_not_kept,
)
from emoeval.web.pages.render import ROOT, render
from emoeval.web.pages.view import View
from emoeval.web.server.access import library_of, without_paths
from emoeval.web.server.file_routes import changed_clip_response, clip_response
from emoeval.web.server.join_address import urls_for_phones

ROOMS = f"/{ROOT}/rooms"
# The longest that a phone's poll is held open. A longer wait would hide a dead connection.
WAIT_SECONDS = 8
TICK_SECONDS = 0.15
STORAGE_FAULT = "The server could not save or read this. Its disk may be full: tell your teacher."

# The app's URL as the teacher's browser sees it. Behind a proxy, the server cannot know that URL.
BrowsedUrl = Annotated[HttpUrl, UrlConstraints(max_length=300)]


class NewRoom(BaseModel):
    """A lesson's name, or else a pack and its items."""

    lesson: str = ""
    pack: str = ""
    items: list[str] = []


class RoomMove(BaseModel):
    step: int  # how many moves the room had made when the teacher's screen was drawn
    finish: bool = False  # skip the remaining items


class Student(BaseModel):
    student: str = Field(pattern=r"^[0-9a-f]{32}$")  # a random id, new for each room


class CastVote(Student):
    place: int
    ballot: tuple[StrictInt, ...]
    revision: int = Field(0, ge=0, lt=2**31)


class _RoomRoute(APIRoute):
    """A route that sends an error as JSON that a student may read. Caching is off by default."""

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


def room_routes(workspace: Workspace, host: str) -> list[BaseRoute]:
    """`host` is the address that the server listens on."""
    rooms = Rooms(workspace.home / "rooms.sqlite")
    router = APIRouter(include_in_schema=False, route_class=_RoomRoute)
    _add_students_routes(router, rooms)
    _add_teachers_routes(router, rooms, host)
    return router.routes


def _add_students_routes(router: APIRouter, rooms: Rooms) -> None:
    @lru_cache(maxsize=256)
    def shared_pulse(code: str, tick: float) -> asyncio.Task[Pulse]:
        """The room's state. It is cached by `tick`, so all waiting phones share one read."""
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
    def seat(code: str, given: Student, request: Request) -> HTMLResponse:
        room, votes = rooms.seat(code, given.student)
        return HTMLResponse(seat_page(view_of(library_of(request), rooms, room), votes))

    @router.post(ROOMS + "/{code}/vote")
    def vote(code: str, cast: CastVote, request: Request) -> dict[str, Any]:
        view = view_of(library_of(request), rooms, rooms.room(code))
        if cast.place not in view.room.shown:
            raise EmoevalError("Voting on that item has not begun.")
        if not view.item(cast.place).accepts(view.snapshot.pack, cast.ballot):
            raise EmoevalError("That is not an answer to this item.")
        given = Vote(cast.ballot, cast.revision)
        return rooms.vote(code, cast.student, cast.place, given)._asdict()

    @router.get(ROOMS + "/{code}/pulse")
    async def pulse(code: str, after: int = -1) -> dict[str, int]:
        """Long-poll: answer when the room's count of moves passes `after`, or time is up."""
        deadline = monotonic() + WAIT_SECONDS
        found = await run_in_threadpool(rooms.pulse, code)
        while found.step <= after and monotonic() < deadline:
            await asyncio.sleep(TICK_SECONDS - monotonic() % TICK_SECONDS)
            found = await asyncio.shield(shared_pulse(code, monotonic() // TICK_SECONDS))
        return found._asdict()

    @router.get(ROOMS + "/{code}/media/{place}")
    def media(code: str, place: int, request: Request) -> Response:
        view = view_of(library_of(request), rooms, rooms.room(code))
        if place not in view.room.shown:
            raise HTTPException(404)
        item = view.item(place)
        if not item.media or view.has_lost_clip(item):
            raise HTTPException(404)
        if change := change_of_lesson(view.room.lesson):
            response = changed_clip_response(view.clips_library, view.room.pack, item.id, change)
        else:
            response = clip_response(view.clips_library, view.room.pack, item.media.file)
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response


def _teachers_room(rooms: Rooms, code: str, request: Request) -> Room:
    """The room, if the request carries its teacher's token."""
    room = rooms.room(code)
    if not room.is_teachers_token(request.headers.get("X-Room-Token", "")):
        raise HTTPException(403, "Only the browser that opened this room can lead it.")
    return room


def _teachers_view(rooms: Rooms, code: str, request: Request) -> RoomView:
    return view_of(library_of(request), rooms, _teachers_room(rooms, code, request))


def _check_has_run(view: RoomView) -> None:
    if view.room.phase != "finished":
        raise EmoevalError("The class has a run once the room has finished.")
    if not view.polls:
        raise EmoevalError("Nobody voted, so the class has no run.")


def _add_teachers_routes(router: APIRouter, rooms: Rooms, host: str) -> None:
    def addresses_for(request: Request, browsed: HttpUrl) -> list[str]:
        return urls_for_phones(str(browsed), host, request.client.host if request.client else "")

    @router.post(ROOMS)
    def open_room(asked: NewRoom, request: Request) -> dict[str, str]:
        name, items = asked.pack, asked.items
        if asked.lesson:
            if not (lesson := lessons().get(asked.lesson)):
                raise unknown("lesson", asked.lesson, lessons())
            name, items = lesson.pack, [step.item for step in lesson.steps]
        library = library_of(request)
        snapshot = take_snapshot(library, library.pack(name), items, asked.lesson)
        code, token = rooms.open(snapshot, asked.lesson, by_visitor=not library.audience.is_owner)
        return {"code": code, "token": token}

    @router.post(ROOMS + "/held")
    def held_rooms(tokens: dict[str, str]) -> dict[str, str]:
        """How far each room has got, if it still exists and its token is right."""
        progress = {}
        for code, token in tokens.items():
            with suppress(NoSuchRoom):
                if (room := rooms.room(code)).is_teachers_token(token):
                    progress[room.code] = room_progress(room)
        return progress

    @router.get(f"/{ROOT}/reach")
    def reach_notice(browsed: BrowsedUrl, request: Request) -> HTMLResponse:
        """A warning for the teacher if phones have no way to reach this server."""
        addresses = addresses_for(request, browsed)
        return HTMLResponse(render("classroom/reach.html", addresses=addresses))

    @router.get(ROOMS + "/{code}")
    async def projector(code: str) -> HTMLResponse:
        return HTMLResponse(render("classroom/shell.html", view="screen", code=code.upper()))

    @router.get(ROOMS + "/{code}/screen")
    def screen(
        code: str,
        request: Request,
        browsed: BrowsedUrl,
        address: str = "",
        earlier: int | None = None,
    ) -> HTMLResponse:
        view = _teachers_view(rooms, code, request)
        # The address that the teacher picked, if any, comes first.
        addresses = sorted(addresses_for(request, browsed), key=lambda each: each != address)
        return HTMLResponse(screen_page(view, addresses, str(browsed), earlier))

    @router.post(ROOMS + "/{code}/advance")
    def advance(code: str, move: RoomMove, request: Request) -> None:
        rooms.advance(_teachers_room(rooms, code, request).code, move.step, move.finish)

    @router.delete(ROOMS + "/{code}")
    def delete(code: str, request: Request) -> None:
        rooms.delete(_teachers_room(rooms, code, request).code)

    @router.get(ROOMS + "/{code}/result")
    def copy_for_browser(code: str, request: Request, start: int = 0) -> dict[str, Any]:
        return saved_copy(_teachers_view(rooms, code, request), start)

    @router.get(f"/{ROOT}/saved/{{code}}")
    async def saved_copy_page(code: str) -> HTMLResponse:
        return HTMLResponse(render("classroom/saved.html", code=code.upper()))

    @router.get(ROOMS + "/{code}/export/{name}")
    def export(code: str, name: ExportName, request: Request) -> Response:
        view = _teachers_view(rooms, code, request)
        _check_has_run(view)
        return Response(export_run(view, name), media_type="application/octet-stream")

    @router.post(ROOMS + "/{code}/keep")
    def keep(code: str, request: Request) -> dict[str, str | int]:
        """Store the class's run. Responds with its link, and how many items were left out."""
        view = _teachers_view(rooms, code, request)
        if reason := why_not_kept(view):
            raise HTTPException(403, reason)
        _check_has_run(view)
        run = keep_run(view)
        kept = len({answer.item for answer in run.answers})
        link = View(pack=view.room.pack, item=run.answers[0].item, runs=(run.id,)).link()
        return {"link": link, "kept": kept, "changed": len(view.polls) - kept}
