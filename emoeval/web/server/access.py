"""Access checks for the handlers of requests.

`gate.py` has put a `Library` on each request: the owner's, or the one that holds only what
visitors may see. Handlers get that library from the functions here.
"""

import os
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from markupsafe import escape

from emoeval import resources
from emoeval.analysis.audience import VISITORS, Audience, is_owners_pack
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError, for_page
from emoeval.web.pages.render import ROOT, render

NO_STORE = {"Cache-Control": "no-store"}
WIPED_DISK = (
    "This Space’s disk is wiped at each restart, so nothing can be saved here. Attach storage "
    "at /data, or work on your own computer and publish again."
)


class OwnersOnly(EmoevalError):
    def __init__(self, message: str = "Only the owner of this app can do that.") -> None:
        super().__init__(message)


class Libraries:
    """One workspace, as its owner sees it and as visitors do. A private app has no visitors."""

    def __init__(self, owners: Library, visitors: Audience | None = VISITORS) -> None:
        self.owners = owners
        self._visitors: Library | None = None
        # The inode of each shared pack's folder. A new inode means that another pack has the name.
        self._shared_inodes: dict[str, int | None] = {}
        if visitors:
            self.show_visitors(visitors)

    @property
    def visitors(self) -> Library | None:
        """The visitors' library. A shared pack is hidden again once its folder is replaced."""
        for pack, inode in self._shared_inodes.items():
            if self._visitors and self._inode(pack) != inode:
                self.show_visitors(self._visitors.audience.hiding(pack))
        return self._visitors

    def show_visitors(self, audience: Audience) -> None:
        named = {name.partition("/")[0] for name in audience.shared}
        folders = self.owners.pack_folders()
        own = [pack for pack in named & folders.keys() if is_owners_pack(folders[pack])]
        self._shared_inodes = {pack: self._inode(pack) for pack in own}
        self._visitors = self.owners.seen_by(audience)

    def _inode(self, pack: str) -> int | None:
        try:
            return (self.owners.workspace.home / "packs" / pack).stat().st_ino
        except OSError:
            return None


def without_paths(library: Library, text: object) -> str:
    """The text, with the owner's folders cut from its paths if the reader is a visitor."""
    text = for_page(text)
    if not library.audience.is_owner:
        for folder in (library.workspace.home, resources.PACKS.parent):
            path = f"{folder}{os.sep}"
            text = text.replace(path, "").replace(escape(path), "")
    return text


def library_of(request: Any) -> Library:
    """The library as this requester may see it. The request may be Starlette's or Gradio's."""
    library: Library = request.state.library
    return library


def refuse_visitors(request: Request) -> None:
    if not library_of(request).audience.is_owner:
        raise OwnersOnly


def owners_library(request: Request) -> Library:
    """The library, for a handler that changes the workspace. Raises for a visitor."""
    refuse_visitors(request)
    library = library_of(request)
    if not library.audience.may_write:
        raise OwnersOnly(WIPED_DISK)
    return library


def libraries_of(request: Request) -> Libraries:
    """Both libraries, for a handler that shows or changes what is shared. Raises for a visitor."""
    refuse_visitors(request)
    libraries: Libraries = request.state.libraries
    return libraries


def visitors_key(request: Any, typed: str | None) -> str:
    """The API key that a visitor typed. Raises if the key crossed a network unencrypted."""
    if typed and not request.state.is_secure:
        raise EmoevalError("This app is not served by HTTPS, so it takes no key.")
    return typed or ""


def html_router() -> APIRouter:
    """A router under `/emoeval`. A string that one of its routes returns is sent as HTML."""
    return APIRouter(
        prefix=f"/{ROOT}", include_in_schema=False, default_response_class=HTMLResponse
    )


def html_response(request: Request, html: str, status: int = 200) -> HTMLResponse:
    """An uncached HTML response, without the owner's folders if it goes to a visitor."""
    return HTMLResponse(without_paths(library_of(request), html), status, NO_STORE)


def refusal_page(request: Request, error: EmoevalError) -> HTMLResponse:
    """The response to any `EmoevalError` that a route raises."""
    status = 403 if isinstance(error, OwnersOnly) else 400
    return html_response(request, render("error.html", message=error), status)
