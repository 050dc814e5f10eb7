"""The route that sends an export as a download."""

from urllib.parse import quote

from fastapi import HTTPException, Request
from fastapi.responses import Response

from emoeval.exports.files import EXPORTS
from emoeval.pages.selection import select
from emoeval.pages.view import View
from emoeval.ui.access import library_of


def export(name: str, request: Request) -> Response:
    if name not in EXPORTS:
        raise HTTPException(404)
    selection = select(library_of(request), View.parse(request.url.query))
    saved_as = quote(f"{selection.pack.name}-{name}")
    return Response(
        EXPORTS[name](selection),
        media_type="application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{saved_as}"},
    )
