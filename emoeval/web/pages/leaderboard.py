"""One benchmark's page: who leads, and a table of the runs with their intervals."""

import math
from dataclasses import replace

import pandas as pd

from emoeval.analysis.audience import is_owners_run
from emoeval.analysis.leaderboard import (
    how_tested,
    leaderboard,
    rank_moves,
    too_few_to_rank,
)
from emoeval.analysis.leaderboard_columns import about_columns, metric_columns
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import leading, metrics_of
from emoeval.analysis.mistakes import items_where, problems
from emoeval.analysis.overview import caution_on, usual_shared_run, voters_score
from emoeval.analysis.query import Query
from emoeval.analysis.shared_items import shared_sets
from emoeval.analysis.slices import tag_table
from emoeval.web.pages.descent import benchmark_page
from emoeval.web.pages.figures.standings import (
    beaten_blind,
    board_for_display,
    heat_map,
    moved,
    scores,
    ties,
)
from emoeval.web.pages.page import Page
from emoeval.web.pages.selection import Selection, select
from emoeval.web.pages.view import View

SETS_OFFERED = 3
LEADERS = 10
MOST_FOREMOST = 100  # a study may have thousands of raters, each with a run
FEWEST_FOLDED = 4  # a link in place of fewer rows would save nothing


def leaderboard_page(library: Library, view: View) -> Page:
    selection = select(library, view.changed(tab="leaderboard"))
    if not selection.pack.has_scores:
        return benchmark_page("unscored.html", selection)
    if not view.query.shared and (shared := usual_shared_run(selection.results)):
        on_shared = select(library, selection.view.changed(shared=shared))
        selection = replace(on_shared, notices=selection.notices)
    results, view = selection.results, selection.view
    if not results.runs:
        return benchmark_page("no_runs.html", selection)
    query, board = results.query, board_for_display(selection)
    board = _in_page_order(selection, board)
    unshared = select(library, view.changed(shared="all")).results if query.shared else results
    foremost = _foremost(selection, board)
    shown = board if view.show in ("all", "chart") else foremost
    tags = [tag for tag, values in tag_table(results).items() if values.nunique() > 1]
    figures = [scores(selection, board)] if view.show == "chart" else []
    if view.by in tag_table(results):
        figures = [heat_map(selection, shown, view.by)]
    findings, moves = ties(selection, board), _moves(selection, board)
    if not query.metric:
        findings += beaten_blind(selection)
    if moves is not None:
        findings.append(moved(selection, moves))
    people = voters_score(results)
    ends = _ends(shown, people)
    columns = metric_columns(results, board)
    titles = {column.heading for column in columns}
    return benchmark_page(
        "leaderboard.html",
        selection,
        rows=shown.to_dict("records"),
        every_run=len(board),
        folds=len(foremost) < len(board),
        ends=ends,
        ticks=_ticks(*ends),
        people=people,
        is_tested=not too_few_to_rank(results),
        cut_items={
            run: len(set(items_where(problems(results, run), problem="capped")))
            for run in results.capped
        },
        findings=findings,
        figures=figures,
        tags=tags,
        moves=moves or {},
        unshared_items=len(unshared.pack.items),
        sets=shared_sets(unshared)[:SETS_OFFERED],
        columns=columns[1:],
        meanings=[
            each.meaning for each in metrics_of(results.pack).values() if each.title in titles
        ],
        cautions={run: caution_on(results, results.runs[run]) for run in shown["run"]},
        remarks=[how_tested(results), *about_columns(columns, board)],
    )


def _in_page_order(selection: Selection, board: pd.DataFrame) -> pd.DataFrame:
    """Without the runs on changed items, and with the unranked runs last."""
    board = board[~board["run"].isin(selection.results.changed)]
    board = board.sort_values("ranked", ascending=False, kind="stable", ignore_index=True)
    return board.assign(place=board.index)


def _foremost(selection: Selection, board: pd.DataFrame) -> pd.DataFrame:
    """The rows of the leaders, the baselines, people, and the user's own runs."""
    own = [
        path.stem
        for path in selection.library.run_files(selection.pack.name)
        if is_owners_run(path)
    ]
    kept = (board["origin"] != "baseline").cumsum() <= LEADERS
    kept |= board["origin"].isin(["baseline", "human"]) | board["run"].isin(own)
    kept &= (kept.cumsum() <= MOST_FOREMOST) | (board["origin"] == "baseline")
    return board[kept] if (~kept).sum() >= FEWEST_FOLDED else board


def _ends(board: pd.DataFrame, people: float | None) -> tuple[float, float]:
    """The ends of a scale that spans every mark in the table, with a little room."""
    figures = pd.Series([*board["score"], *board["low"], *board["high"], people], dtype=float)
    return (figures.min() - 2, figures.max() + 2) if figures.notna().any() else (0, 100)


def _ticks(low: float, high: float) -> range:
    step = next((step for step in (2, 5, 10, 20, 50) if high - low <= 6 * step), 100)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)


def _moves(
    selection: Selection, board: pd.DataFrame
) -> dict[str, tuple[int | None, int | None]] | None:
    """How ranks differ from those by the pack's own scoring. None if that is the scoring in use."""
    query, pack = selection.results.query, selection.pack
    own = leading(Query(pack.name, judge=query.judge, partner=query.partner), pack)
    usual = selection.library.results(own)
    if (
        query.metric == usual.query.metric
        and selection.results.protocol == usual.protocol
        and not query.read_by
    ):
        return None
    if selection.among is not None:
        usual = usual.narrowed(replace(usual.query, filters=query.filters_for()), selection.among)
    return rank_moves(leaderboard(usual), board)
