"""Items, media, answers, notes and charts in one HTML file that needs no network or script."""

from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from emoeval import resources
from emoeval.charts.pictures import as_svg
from emoeval.errors import EmoevalError
from emoeval.media.playable import playable
from emoeval.pages.explore import item_parts
from emoeval.pages.figures.notes import error_types
from emoeval.pages.figures.standings import dressed_board, scores
from emoeval.pages.figures.two_runs import two_runs
from emoeval.pages.render import render
from emoeval.pages.selection import MOST_RUNS, Selection
from emoeval.records import Item

STYLESHEETS = ("base", "explore", "answers", "tables", "marks", "report")


def _data_url(content: bytes, kind: str | None) -> str:
    return f"data:{kind or 'application/octet-stream'};base64,{b64encode(content).decode()}"


def _embedded(selection: Selection, item: Item, media: Mapping[str, Path]) -> dict[str, Any]:
    parts = item_parts(selection, item, media)
    if item.media:
        path = playable(media[item.media.file], selection.library.workspace.cache)
        content = path.read_bytes() if path.is_file() else b""
        parts["media_url"] = _data_url(content, guess_type(path)[0])
    return parts


def _with_tagged_runs(selection: Selection) -> Selection:
    """An error tag means nothing without the answer that it is on."""
    items = {item.id for item in selection.report_items}
    tagged = [n.run for n in selection.notes if n.item in items and n.run in selection.results.runs]
    runs = tuple(dict.fromkeys((*selection.named_runs, *tagged, *selection.badges)))
    return replace(selection, view=replace(selection.view, runs=runs[:MOST_RUNS]))


def as_html(selection: Selection) -> str:
    selection = _with_tagged_runs(selection)
    board = dressed_board(selection)
    shown = board["run"].isin(selection.badges) | (board["origin"] == "baseline")
    figures = [scores(board[shown], "These runs on the whole pack")]
    if len(selection.runs) > 1:
        with suppress(EmoevalError):  # they may have no item in common
            figures += two_runs(selection)
    figures += error_types(selection)
    pictures = iter(as_svg([figure.chart for figure in figures if figure.chart]))
    media = selection.library.media(selection.pack.name)
    return render(
        "report.html",
        selection=selection,
        pack=selection.pack,
        figures=[
            (figure, figure.chart and _data_url(next(pictures).encode(), "image/svg+xml"))
            for figure in figures
        ],
        items=[_embedded(selection, item, media) for item in selection.report_items],
        style="".join(
            (resources.STATIC / f"{name}.css").read_text("utf-8") for name in STYLESHEETS
        ),
    )
