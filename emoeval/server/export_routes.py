"""The route that sends an export as a download."""

import json
from urllib.parse import quote

from fastapi import HTTPException, Request
from fastapi.responses import Response

from emoeval.errors import EmoevalError
from emoeval.exports.files import EXPORTS, exact_selection, warnings_about
from emoeval.pages.view import View
from emoeval.server.access import library_of, without_paths
from emoeval.server.responses import refusal

# They travel in a header, which must stay short.
WARNINGS_SENT, LONGEST_WARNING = 3, 300


def export(name: str, request: Request) -> Response:
    if name not in EXPORTS:
        raise HTTPException(404)
    library = library_of(request)
    try:
        selection = exact_selection(library, View.parse(request.url.query), name)
        content = EXPORTS[name](selection)
    except EmoevalError as error:
        return refusal(request, error)
    warnings = [
        without_paths(library, each)[:LONGEST_WARNING] for each in warnings_about(selection, name)
    ]
    if len(warnings) > WARNINGS_SENT:
        warnings[WARNINGS_SENT:] = [f"And {len(warnings) - WARNINGS_SENT:,} more."]
    saved_as = quote(f"{selection.pack.name}-{name}")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{saved_as}",
        "Emoeval-Warnings": json.dumps(warnings),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)
