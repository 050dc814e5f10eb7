"""The routes and middleware that we add to Gradio's server. Our routes skip Gradio's queue."""

from typing import Any

from starlette.middleware import Middleware

from emoeval.asking.allowance import NO_ALLOWANCE, Allowance
from emoeval.errors import EmoevalError
from emoeval.web.server.access import Libraries, refusal_page
from emoeval.web.server.data_routes import data_router
from emoeval.web.server.file_routes import file_routes
from emoeval.web.server.gate import Gate
from emoeval.web.server.job_routes import job_routes
from emoeval.web.server.link_previews import LinkPreviews
from emoeval.web.server.note_routes import note_router
from emoeval.web.server.page_routes import page_routes
from emoeval.web.server.room_routes import room_routes


def server_options(
    libraries: Libraries,
    host: str,
    owner_key: str,
    on_space: bool,
    allowance: Allowance = NO_ALLOWANCE,
) -> dict[str, Any]:
    """Options for Gradio's FastAPI app. `host` is the address that the server listens on."""
    return {
        "routes": [
            *page_routes(),
            *file_routes(),
            *note_router.routes,
            *data_router.routes,
            *job_routes(allowance),
            *room_routes(libraries.owners.workspace, host),
        ],
        "middleware": [Middleware(Gate, libraries, owner_key, on_space), Middleware(LinkPreviews)],
        "exception_handlers": {EmoevalError: refusal_page},
    }
