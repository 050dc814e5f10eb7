"""Serve one of a pack's clips."""

from fastapi import HTTPException
from fastapi.responses import FileResponse

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.media.playable import playable
from emoeval.sources.catalogue import SOURCES

CHUNK = 2**20  # most clips in one read, since each read changes threads
# Looking into a clip loads PyAV, and these are known to play. No user's pack may take their names.
KNOWN_TO_PLAY = {*SOURCES, "starter-clips", "starter-voices"}


def clip_response(library: Library, pack: str, file: str) -> FileResponse:
    try:
        path = library.media(pack)[file]
    except (EmoevalError, KeyError) as error:
        raise HTTPException(404) from error
    if not path.is_file():
        raise HTTPException(404)
    if pack not in KNOWN_TO_PLAY:
        path = playable(path, library.workspace.cache)
    # The sandbox keeps a pack's stray HTML or SVG file from running as part of the app.
    headers = {"Content-Security-Policy": "sandbox"}
    response = FileResponse(path, headers=headers, stat_result=path.stat())
    response.chunk_size = CHUNK
    return response
