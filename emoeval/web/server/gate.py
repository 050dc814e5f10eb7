"""The middleware that every request passes. It tells the owner from the visitors.

The gate puts the requester's `Library` on the request. For a visitor it also enforces the list of
allowed routes, the limits on size and rate, and that uploads and sessions are the visitor's own.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from time import monotonic
from typing import Any
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emoeval.asking.services import LOOPBACK
from emoeval.web.pages.render import ROOT, render
from emoeval.web.server.access import Libraries, OwnersOnly

OWNER_PATH = f"/{ROOT}/owner"
_OWNER_COOKIE, _VISITOR_COOKIE = "emoeval-owner", "emoeval-visitor"
_UPLOAD, _FILE = "/gradio_api/upload", "/gradio_api/file="
_JOIN = re.compile("/join(?=/|$)", re.IGNORECASE)
# Visitors may use only these routes, since some of Gradio's other routes fetch URLs or write files.
_OPEN_TO_VISITORS = re.compile(
    rf"/(|config|theme\.css|favicon\.ico|manifest\.json|robots\.txt|logout|join"
    rf"|(assets|static|svelte|pwa_icon|login|join|{ROOT})/.*"
    r"|gradio_api/(info|openapi\.json|startup-events|app_id|upload|upload_progress|cancel|reset"
    r"|file=.*|(heartbeat|queue|run|call)/.*))/?"
)

LARGEST_TEXT = 200_000  # bytes in any request but an upload
LARGEST_UPLOAD = 20_000_000  # bytes
UPLOAD_SPACE = 1_000_000_000  # bytes in all visitors' uploads together
SESSIONS_REMEMBERED = 20_000
LONGEST_SESSION_NAME = 100
MINUTE = 60
# The requests of each kind that one IP address may make. A class of 100 may share an address.
MOST_PER_MINUTE = {"uploads": 100, "exports": 100, "jobs": 1_000, "requests": 20_000}
_REQUEST_KINDS = re.compile(
    r"(?P<uploads>/gradio_api/upload/?$)|(?P<exports>/emoeval/(export/|chart/|card))"
    r"|(?P<jobs>/gradio_api/(queue/join|call/(v2/)?[^/]+/?$))|(?P<files>/(assets|static|emoeval/static)/)"
)


def _check_length(length: int, largest: int) -> None:
    if length > largest:
        limit = f"{largest / 1e6:g} MB" if largest >= 1e6 else f"{largest / 1e3:g} kB"
        raise HTTPException(413, f"That is more than the limit of {limit}.")


class RateLimiter:
    """Counts requests by address and kind, afresh each minute, and refuses those over a limit."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[str, str]]()
        self._minute_ends = 0.0

    def count(self, address: str, path: str) -> None:
        found = _REQUEST_KINDS.match(path)
        kind = str(found.lastgroup) if found else "requests"
        if kind == "files":  # not counted, since opening the app fetches hundreds of them
            return
        if (now := monotonic()) >= self._minute_ends:
            self._counts, self._minute_ends = Counter(), now + MINUTE
        self._counts[address, kind] += 1
        if self._counts[address, kind] > MOST_PER_MINUTE[kind]:
            wait = int(self._minute_ends - now) + 1
            message = f"Too many {kind} from your address. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})


class Ownership:
    """Which visitor each upload and each Gradio session belongs to."""

    def __init__(self) -> None:
        self._files: dict[str, set[str]] = {}  # by path, the visitors who uploaded it
        self._sessions: dict[str, str] = {}  # by session, its visitor

    def check_upload_space(self) -> None:
        # Forget the old uploads that Gradio has deleted.
        self._files = {path: who for path, who in self._files.items() if Path(path).is_file()}
        if sum(map(os.path.getsize, self._files)) >= UPLOAD_SPACE:
            raise HTTPException(507, "There is no room for more uploads. Try again in an hour.")

    def add_files(self, visitor: str, paths: Iterable[str]) -> None:
        for path in paths:
            self._files.setdefault(path, set()).add(visitor)

    def check_files(self, visitor: str, paths: Iterable[str]) -> None:
        if any(visitor not in self._files.get(path, ()) for path in paths):
            raise HTTPException(403, "That file is not an upload of yours. Uploads need cookies.")

    def claim_sessions(self, visitor: str, sessions: Iterable[str]) -> None:
        """Record these sessions as the visitor's. Raises if one belongs to another visitor.

        A client without cookies has no `visitor` id, so only a random name guards its session.
        """
        for session in sessions:
            self.check_session(visitor, session)
            if visitor:
                self._sessions[session[:LONGEST_SESSION_NAME]] = visitor
        while len(self._sessions) > SESSIONS_REMEMBERED:
            del self._sessions[next(iter(self._sessions))]

    def check_session(self, visitor: str, session: str) -> None:
        if self._sessions.get(session[:LONGEST_SESSION_NAME], visitor) != visitor:
            raise HTTPException(403, "That belongs to another visitor.")


class Gate:
    """ASGI middleware. With no `owner_key` the app is private, and every request is the owner's."""

    def __init__(
        self, app: ASGIApp, libraries: Libraries, owner_key: str = "", on_space: bool = False
    ) -> None:
        self._app, self._owner_key, self._on_space = app, owner_key, on_space
        self._libraries = libraries
        self._rate_limiter, self._ownership = RateLimiter(), Ownership()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        # A secure request came by HTTPS, or crossed no network.
        request.state.is_secure = self._is_https(request) or _is_from_this_machine(request)
        try:
            if self._owner_key and scope["path"] == OWNER_PATH:
                await self._sign_in_owner(request)(scope, receive, send)
            elif (typed := _JOIN.match(scope["path"])) and typed[0] != "/join":
                # A phone's keyboard may have made it /Join.
                await RedirectResponse("/join" + quote(scope["path"][5:]))(scope, receive, send)
            elif self._is_owner(request):
                _refuse_other_sites(request)
                request.state.library = self._libraries.owners
                request.state.libraries = self._libraries
                await self._app(scope, receive, send)
            else:
                request.state.library = self._libraries.visitors
                await self._serve_visitor(request, send)
        except HTTPException as refusal:
            await _refusal_response(request, refusal)(scope, receive, send)
        except ClientDisconnect:
            pass

    def _is_owner_key(self, given: str) -> bool:
        return compare_digest(given.encode(), self._owner_key.encode())

    def _is_https(self, request: Request) -> bool:
        """A Space always has HTTPS. Elsewhere a trusted proxy's X-Forwarded-Proto counts too."""
        return self._on_space or request.url.scheme == "https"

    def _is_owner(self, request: Request) -> bool:
        if self._owner_key:
            cookie = request.cookies.get(_OWNER_COOKIE, "")
            return request.state.is_secure and self._is_owner_key(cookie)
        # Against DNS rebinding, in which a hostile site points its own name at this machine.
        if request.url.hostname not in LOOPBACK:
            raise HTTPException(403, "To open emoeval by this address, start it with --public.")
        return True

    def _sign_in_owner(self, request: Request) -> Response:
        """Answer the owner's link: check its key, set the owner's cookie, and open the app."""
        if not request.state.is_secure:
            raise HTTPException(
                403, "The owner’s link works only on the computer that runs emoeval, or by HTTPS."
            )
        if not self._is_owner_key(request.query_params.get("key", "")):
            raise HTTPException(403, "That is not the owner’s link. Each launch prints a new one.")
        response = RedirectResponse("../")
        response.set_cookie(
            _OWNER_COOKIE, self._owner_key, httponly=True, secure=self._is_https(request)
        )
        return response

    def _client_address(self, request: Request) -> str:
        """The client's IP address. A Space's proxy appends it to any that the client wrote."""
        if self._on_space and (forwarded := request.headers.get("x-forwarded-for")):
            return forwarded.rpartition(",")[2].strip()
        return request.client.host if request.client else ""

    async def _serve_visitor(self, request: Request, send: Send) -> None:
        """Check a visitor's request, and pass it on. A new visitor gets an id in a cookie."""
        path = request.scope["path"]
        if not _OPEN_TO_VISITORS.fullmatch(path):
            mistyped = "There is no such page here. To join a class, go to /join."
            raise HTTPException(403, str(OwnersOnly()) if path.count("/") > 1 else mistyped)
        self._rate_limiter.count(self._client_address(request), path)
        given_id = request.cookies.get(_VISITOR_COOKIE, "")[:64]
        visitor = given_id or token_urlsafe(16)
        uploading = path.rstrip("/") == _UPLOAD
        unread: list[Message] = []
        if uploading:
            if "transfer-encoding" in request.headers:
                raise HTTPException(411, "An upload must state its length.")
            _check_length(int(request.headers.get("content-length", 0)), LARGEST_UPLOAD)
            self._ownership.check_upload_space()
        else:
            unread.append({"type": "http.request", "body": await _limited_body(request)})
            if path.startswith("/gradio_api/"):
                self._check_ownership(request, given_id, unread[0]["body"])

        async def receive_again() -> Message:
            """Hand the app the body that the gate has already read."""
            return unread.pop() if unread else await request.receive()

        async def send_and_track(message: Message) -> None:
            """Set the cookie, and record the paths that Gradio lists in answer to an upload."""
            if message["type"] == "http.response.start" and not given_id:
                MutableHeaders(scope=message).append("set-cookie", self._cookie(visitor))
            elif uploading and message.get("body", b"").startswith(b"["):
                self._ownership.add_files(visitor, json.loads(message["body"]))
            await send(message)

        await self._app(request.scope, receive_again, send_and_track)

    def _check_ownership(self, request: Request, visitor: str, body: bytes) -> None:
        """Refuse a request to Gradio that names another visitor's upload or session."""
        path = request.scope["path"]
        files = [path.removeprefix(_FILE)] if path.startswith(_FILE) else []
        sessions = request.query_params.getlist("session_hash")

        def collect(fields: dict[str, Any]) -> None:
            # Gradio would copy, or download, whatever a "path" names before any handler ran.
            if "path" in fields:
                files.append(str(fields["path"]))
            if fields.get("session_hash"):
                sessions.append(str(fields["session_hash"]))

        with suppress(ValueError):  # Gradio refuses what is not JSON
            json.loads(body or b"0", object_hook=collect)
        self._ownership.check_files(visitor, files)
        self._ownership.claim_sessions(visitor, sessions)
        self._ownership.check_session(visitor, path.rpartition("/")[2])

    def _cookie(self, visitor: str) -> str:
        # A Space shows the app in a frame on another site, where a Lax cookie would not be sent.
        sharing = "None; Secure; Partitioned" if self._on_space else "Lax"
        return f"{_VISITOR_COOKIE}={visitor}; Path=/; HttpOnly; SameSite={sharing}"


def _refuse_other_sites(request: Request) -> None:
    """Against CSRF: any site in the owner's browser could post here, and spend the owner's key."""
    is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign and request.method not in ("GET", "HEAD"):
        raise HTTPException(403, "A page of another site cannot act as this app’s owner.")


def _is_from_this_machine(request: Request) -> bool:
    """Both the client and the URL's host must be local, since a local proxy may be the client."""
    listening, _ = request.scope.get("server") or ("", 0)
    here = (*LOOPBACK, listening)
    return bool(request.client and request.client.host in here and request.url.hostname in here)


async def _limited_body(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        _check_length(len(body), LARGEST_TEXT)
    return bytes(body)


def _refusal_response(request: Request, refusal: HTTPException) -> Response:
    status, headers = refusal.status_code, refusal.headers
    if request.scope["path"].startswith("/gradio_api/"):
        return JSONResponse({"error": refusal.detail, "detail": refusal.detail}, status, headers)
    return HTMLResponse(render("error.html", message=refusal.detail), status, headers)
