"""One benchmark's page: who leads, and a table of the runs with their intervals."""

import math
from dataclasses import replace

import pandas as pd

from emoeval.analysis.audience import is_owners_run
from emoeval.analysis.leaderboard import leaderboard, rank_moves, too_few_to_rank
from emoeval.analysis.leaderboard_columns import about_columns, metric_columns
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import leading, metrics_of
from emoeval.analysis.mistakes import items_where, problems
from emoeval.analysis.overview import caution_on, usual_shared_run, voters_score
from emoeval.analysis.query import Query
from emoeval.analysis.shared_items import shared_sets
from emoeval.analysis.slices import tag_table
from emoeval.web.pages.descent import benchmark_page
from emoeval.web.pages.figures import standings
from emoeval.web.pages.page import Page
from emoeval.web.pages.selection import Selection, select
from emoeval.web.pages.view import View

SETS_OFFERED = 3  # of the sets of items that several runs share
LEADERS = 10
LONGEST_SHORT_TABLE = 100  # a study may have thousands of raters, each with a run
FEWEST_FOLDED = 4  # the short table is used only if it hides at least this many rows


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
    query, board = results.query, _in_page_order(selection)
    unshared = select(library, view.changed(shared="all")).results if query.shared else results
    short_table = _short_table(selection, board)
    shown = board if view.show in ("all", "chart") else short_table
    tags = [tag for tag, values in tag_table(results).items() if values.nunique() > 1]
    figures = []
    if view.by in tag_table(results):
        figures.append(standings.scores_by_tag(selection, shown, view.by))
    elif view.show == "chart":
        figures.append(standings.scores(selection, board, "Scores, best first"))
    findings, moves = standings.leader_finding(selection, board), _rank_moves(selection, board)
    if not query.metric:
        findings += standings.baseline_finding(selection)
    if moves is not None:
        findings.append(standings.moves_finding(selection, moves))
    people = voters_score(results)
    ends = _scale_ends(shown, people)
    columns = metric_columns(results, board)
    titles = {column.heading for column in columns}
    return benchmark_page(
        "leaderboard.html",
        selection,
        rows=shown.to_dict("records"),
        every_run=len(board),
        folds=len(short_table) < len(board),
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
        remarks=about_columns(columns, board),
    )


def _in_page_order(selection: Selection) -> pd.DataFrame:
    """The leaderboard with its unranked runs last, and without probes' runs on changed items."""
    board = standings.board_for_display(selection)
    board = board[~board["run"].isin(selection.results.changed)]
    board = board.sort_values("ranked", ascending=False, kind="stable", ignore_index=True)
    return board.assign(place=board.index)


def _short_table(selection: Selection, board: pd.DataFrame) -> pd.DataFrame:
    """The rows that show before "Show all": leaders, baselines, people and the user's runs."""
    files = selection.library.run_files(selection.pack.name)
    own = [path.stem for path in files if is_owners_run(path)]
    kept = (board["origin"] != "baseline").cumsum() <= LEADERS
    kept |= board["origin"].isin(["baseline", "human"]) | board["run"].isin(own)
    kept &= (kept.cumsum() <= LONGEST_SHORT_TABLE) | (board["origin"] == "baseline")
    return board[kept] if (~kept).sum() >= FEWEST_FOLDED else board


def _scale_ends(board: pd.DataFrame, people: float | None) -> tuple[float, float]:
    """The ends of a scale that spans every mark in the table, with a little room."""
    figures = pd.Series([*board["score"], *board["low"], *board["high"], people], dtype=float)
    return (figures.min() - 2, figures.max() + 2) if figures.notna().any() else (0, 100)


def _ticks(low: float, high: float) -> range:
    step = next((step for step in (2, 5, 10, 20, 50) if high - low <= 6 * step), 100)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)


def _rank_moves(
    selection: Selection, board: pd.DataFrame
) -> dict[str, tuple[int | None, int | None]] | None:
    """Each moved run's rank by the pack's own scoring, and its rank now.

    None if the pack's own scoring is in use.
    """
    query, pack = selection.results.query, selection.pack
    own = leading(Query(pack.name, judge=query.judge, partner=query.partner), pack)
    usual = selection.library.results(own)
    is_same = query.metric == usual.query.metric and selection.results.protocol == usual.protocol
    if is_same and not query.read_by:
        return None
    if selection.among is not None:
        usual = usual.narrowed(replace(usual.query, filters=query.filters_for()), selection.among)
    return rank_moves(leaderboard(usual), board)
