"""Items, media, answers, notes and charts in one HTML file that needs no network or script."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from emoeval import resources
from emoeval.analysis.extract import Extract
from emoeval.errors import EmoevalError
from emoeval.formatting import counted
from emoeval.kinds import Item
from emoeval.media.copies import playable, without_metadata
from emoeval.media.decoding import BadMedia
from emoeval.media.previews import data_url, embedded_previews
from emoeval.web.charts.badges import SHAPES, badge_colour, badge_shape
from emoeval.web.charts.vega import as_svg
from emoeval.web.pages.explore import item_parts
from emoeval.web.pages.figures.notes import error_figures
from emoeval.web.pages.figures.two_runs import compared
from emoeval.web.pages.leaderboard import board_for_display, scores
from emoeval.web.pages.page import Figure
from emoeval.web.pages.render import render
from emoeval.web.pages.selection import Selection
from emoeval.web.pages.view import View

MOST_MEDIA_BYTES = 40_000_000
STYLESHEETS = ("base", "explore", "clips", "answers", "coding", "tables", "marks", "report")


def _embedded(selection: Selection, items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    """Each item's template values, with its clip as a data URL until the size limit is reached."""
    library, bytes_left = selection.library, MOST_MEDIA_BYTES
    media = library.media(selection.pack.name)
    cache = library.workspace.cache
    for item in items:
        parts = item_parts(selection, item)
        if item.media and (path := media.of(item)):
            try:
                if path.stat().st_size <= bytes_left:
                    # Reports get shared, so a clip's metadata is removed even for its owner.
                    path = without_metadata(playable(path, cache), cache)
                url = ""
                if (size := path.stat().st_size) <= bytes_left:
                    url = data_url(path.read_bytes(), path.name)
                    bytes_left -= size
            except BadMedia:
                url = ""
            except OSError as error:
                raise EmoevalError(
                    media.lost or f"The clip of item {item.id} cannot be read: {error.strerror}."
                ) from error
            parts |= {"media_url": url, "previews": embedded_previews(path, item.media.kind)}
        yield parts


def _with_tagged_runs(selection: Selection, items: Sequence[Item]) -> Selection:
    """Add each run that is tagged on these items, since a tag means nothing without its answer."""
    ids = {item.id for item in items}
    tagged = [n.run for n in selection.notes if n.item in ids and n.run in selection.results.runs]
    runs = tuple(dict.fromkeys((*selection.named_runs, *tagged, *selection.badges)))
    return replace(selection, shown_runs=runs)


def _style(badges: Iterable[int]) -> str:
    """The app's stylesheets, which style eight runs' badges, and a rule for each further run."""
    sheets = *(resources.STATIC / f"{name}.css" for name in STYLESHEETS), *resources.KIND_STYLES
    style = "".join(path.read_text("utf-8") for path in sheets)
    return style + "".join(
        f".badge-{badge} {{ --run: var(--{badge_colour(badge)}); "
        f"--shape: var(--{badge_shape(badge)}); }}\n"
        for badge in badges
        if badge >= len(SHAPES)
    )


def as_html(extract: Extract) -> str:
    selection = Selection.of(extract, View())
    items = selection.report_items
    selection = _with_tagged_runs(selection, items)
    figures = _score_figures(selection) if selection.pack.has_scores else []
    figures += error_figures(selection)
    for taxonomy in selection.by_models(selection.shown_runs):
        table = taxonomy.table()
        figures.append(Figure("Tagged by a model", " ".join(table.remarks), table=table))
    return _page(selection, items, figures)


def _score_figures(selection: Selection) -> list[Figure]:
    board, among = board_for_display(selection), selection.among
    shown = board["run"].isin(selection.badges) | (board["origin"] == "baseline")
    covered = "the whole pack" if among is None else counted(len(among), "item")
    figures = [scores(selection, board[shown], f"These runs on {covered}")] if shown.any() else []
    if len(selection.runs) > 1:
        first, second, *_ = selection.badges
        with suppress(EmoevalError):  # the two runs may have no item in common
            figures += compared(selection, first, second, selection.badges)
    return figures


def items_as_html(extract: Extract, items: Sequence[Item]) -> str:
    """A report of just these items, with no charts."""
    return _page(Selection.of(extract, View()), items, [])


def _page(selection: Selection, items: Sequence[Item], figures: Sequence[Figure]) -> str:
    embedded = list(_embedded(selection, items))
    charts = [figure.chart for figure in figures if figure.chart]
    try:
        pictures = iter(as_svg(charts) if charts else ())
    except EmoevalError as error:
        selection.faults.append(error)
        figures = [replace(each, chart=None) for each in figures if each.table or each.findings]
    return render(
        "report.html",
        selection=selection,
        pack=selection.pack,
        figures=[
            (figure, figure.chart and data_url(next(pictures).encode(), "chart.svg"))
            for figure in figures
        ],
        items=embedded,
        most_megabytes=MOST_MEDIA_BYTES // 10**6,
        style=_style(selection.badges.values()),
    )
