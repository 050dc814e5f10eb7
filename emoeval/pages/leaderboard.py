"""The Leaderboard page."""

import pandas as pd

from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.ranks import rank_moves
from emoeval.analysis.slices import tag_table
from emoeval.pages.figures.standings import (
    beaten_blind,
    board_for_display,
    heat_map,
    moved,
    scores,
    ties,
)
from emoeval.pages.render import render
from emoeval.pages.selection import Selection, select
from emoeval.pages.view import View


def leaderboard_page(library: Library, view: View) -> str:
    selection = select(library, view)
    results, pack, view = selection.results, selection.pack, selection.view
    if not results.runs:
        return render("no_runs.html", selection=selection)
    board = board_for_display(selection)
    by = view.by if view.by in tag_table(results) and not view.metric else ""
    moves, findings = None, ties(selection, board) + beaten_blind(selection) * (not view.metric)
    if results.protocol != pack.protocol or view.metric:
        usual = selection.library.results(pack.name, next(iter(results.judges), None))
        moves = rank_moves(standings(usual), board)
        findings.append(moved(selection, moves))
    return render(
        "leaderboard.html",
        selection=selection,
        view=view,
        pack=pack,
        rows=board.to_dict("records"),
        names=dict(zip(board["run"], board["name"], strict=True)),
        findings=findings,
        drawn=heat_map(selection, board, by) if by else scores(selection, board),
        moves=moves or None,
        columns=_columns(selection, board),
    )


def _columns(selection: Selection, board: pd.DataFrame) -> dict[str, str]:
    """The headings of the metrics that stand beside the score, where any run has them."""
    titles = getattr(selection.pack.kind.views, "COLUMNS", {})
    had = set().union(*board["metrics"]) - {selection.view.metric}
    return {name: title for name, title in titles.items() if name in had}
