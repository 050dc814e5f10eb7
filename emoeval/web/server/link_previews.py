"""Middleware that replaces Gradio's Open Graph tags, so a shared link previews its own view."""

import os
import re

from anyio.to_thread import run_sync
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emoeval.web.pages.link_card import link_text
from emoeval.web.pages.render import ROOT, render
from emoeval.web.pages.view import View
from emoeval.web.server.access import library_of

_GRADIOS_TAGS = re.compile(rb'<meta\s+(?:property="og:|name="twitter:)[^>]*>')


class LinkPreviews:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) != ("GET", "/"):
            return await self._app(scope, receive, send)
        request, messages = Request(scope), list[Message]()

        async def collect(message: Message) -> None:
            messages.append(message)

        # Ask for the page uncompressed, so that it can be edited.
        scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        await self._app(scope, receive, collect)
        start, *pieces = messages
        page = _GRADIOS_TAGS.sub(b"", b"".join(each.get("body", b"") for each in pieces))
        tags = await run_sync(_preview_tags, request)
        page = page.replace(b"<head>", b"<head>" + tags.encode(), 1)
        MutableHeaders(scope=start)["content-length"] = str(len(page))
        await send(start)
        return await send({"type": "http.response.body", "body": page})


def _preview_tags(request: Request) -> str:
    view = View.parse(request.url.query)
    title, description = link_text(library_of(request), view)
    space = os.environ.get("SPACE_HOST", "").partition(",")[0]
    origin = f"https://{space}/" if space else str(request.base_url)
    # The links are made from the view, so that no token in the address is passed on.
    return render(
        "link_preview.html",
        title=title,
        description=description,
        url=origin + view.link(),
        picture=f"{origin}{ROOT}/card.png{view.link(said='')}",
    )
