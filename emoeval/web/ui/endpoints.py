"""The named endpoints, for `gradio_client`. They give what the commands' `--json` gives."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import gradio as gr
from pydantic_core import to_json

from emoeval.analysis.leaderboard_columns import full_leaderboard, leaderboard_summary
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.errors import EmoevalError
from emoeval.web.server.access import library_of, without_paths


@contextmanager
def _library_reporting_errors(request: gr.Request) -> Iterator[Library]:
    """The requester's library. An error in the block reaches the client with its message."""
    library = library_of(request)
    try:
        yield library
    except EmoevalError as error:
        message = escape(without_paths(library, error), quote=False)
        raise gr.Error(message, print_exception=False) from error


def _score(
    request: gr.Request, pack: str, item: str, reply: str, reader: str = "tolerant"
) -> dict[str, Any]:
    """Score a reply to one item. Returns parsed, score, problem and reason."""
    with _library_reporting_errors(request) as library:
        opened = library.pack(str(pack))
        found = opened.score_reply(opened.item(str(item)), str(reply), reader)
    return found.summary()


def _leaderboard(
    request: gr.Request, pack: str, reader: str = "", unreadable: str = "", pass_rule: str = ""
) -> dict[str, Any]:
    """A pack's runs, best first. A setting that is left empty takes the pack's default."""
    with _library_reporting_errors(request) as library:
        protocol = {"reader": reader, "unreadable": unreadable, "pass_rule": pass_rule}
        results = library.results(Query.of(str(pack), **protocol))
    summary = leaderboard_summary(results, full_leaderboard(results))
    return dict(json.loads(to_json(summary, inf_nan_mode="null")))


def add_named_endpoints() -> None:
    for name, endpoint in (("score", _score), ("leaderboard", _leaderboard)):
        gr.api(endpoint, api_name=name, concurrency_limit=4)  # type: ignore[attr-defined]
