"""One benchmark's page: who leads, and the runs as a table, a chart or a heat map by tag."""

import math
from collections import Counter
from dataclasses import replace

import pandas as pd

from emoeval.analysis.audience import is_owners_run
from emoeval.analysis.audit import blind_baselines
from emoeval.analysis.browse import tag_counts
from emoeval.analysis.filters import scored_by
from emoeval.analysis.leaderboard import leaderboard, note_on, rank_moves, too_few_to_rank
from emoeval.analysis.leaderboard_columns import about_columns, metric_columns
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import (
    cluster_numbers,
    metrics_of,
    units_in_words,
    with_reported_metric,
)
from emoeval.analysis.mistakes import items_where, problems
from emoeval.analysis.overview import caution_on, usual_shared_run, voters_score
from emoeval.analysis.query import Query, link_ending, token
from emoeval.analysis.shared_items import shared_sets
from emoeval.analysis.slices import FEW_ITEMS, breakdown, tag_table
from emoeval.formatting import counted, figure, listed
from emoeval.records import Run
from emoeval.web.charts.badges import badge_colour, badge_shape
from emoeval.web.charts.chart_types import Axis, heat_map, intervals
from emoeval.web.charts.style import INK, MUTED
from emoeval.web.pages.analyse import benchmark_page
from emoeval.web.pages.page import Figure, Finding, Page
from emoeval.web.pages.selection import Selection, select
from emoeval.web.pages.view import View

SETS_OFFERED = 3  # how many sets of items, each shared by several runs, are offered to rank on
LEADERS = 10
LONGEST_SHORT_TABLE = 100  # a study may have thousands of raters, each with a run
FEWEST_FOLDED = 4  # the short table is used only if it hides at least this many rows
MOST_COLUMNS = 20  # of the heat map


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
        figures.append(_scores_by_tag(selection, shown, view.by))
    elif view.show == "chart":
        figures.append(scores(selection, board, "Scores, best first"))
    findings, moves = _leader_finding(selection, board), _rank_moves(selection, board)
    if not query.metric:
        findings += _baseline_finding(selection)
    if moves is not None:
        findings.append(_moves_finding(selection, moves))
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
        sampled_units=units_in_words(results, int(cluster_numbers(results).max()) + 1),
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
    """The leaderboard with its unranked runs last. A probe's runs on altered items are left out."""
    board = board_for_display(selection)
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
    """The usual and the present rank of each run that moved. None if the scoring is the usual."""
    query, pack = selection.results.query, selection.pack
    own = with_reported_metric(Query(pack.name, judge=query.judge, partner=query.partner), pack)
    usual = selection.library.results(own)
    is_same = query.metric == usual.query.metric and selection.results.protocol == usual.protocol
    if is_same and not query.read_by:
        return None
    if selection.among is not None:
        usual = usual.narrowed(replace(usual.query, filters=query.filters_for()), selection.among)
    return rank_moves(leaderboard(usual), board)


def _colour(run: Run, badge: int | None) -> str:
    if badge is not None:
        return badge_colour(badge)
    return MUTED if run.origin == "baseline" else INK


def board_for_display(selection: Selection) -> pd.DataFrame:
    """The leaderboard, with the columns that draw each run: its name, badge, note and link."""
    board = selection.board
    runs = [selection.results.runs[run_id] for run_id in board["run"]]
    badges = [selection.badges.get(run.id) for run in runs]
    judge = selection.pack.kind.scoring_judge(selection.results.judge)
    is_the_judge = board["model"] == (judge and judge.model)
    origins = board["origin"].mask(is_the_judge, board["origin"] + ", marked by itself")
    return board.assign(
        name=[selection.name(run.id) for run in runs],
        colour=list(map(_colour, runs, badges)),
        shape=[badge_shape(badge or 0) for badge in badges],
        hollow=board["rank"].isna(),
        note=[note_on(row) for row in board.assign(origin=origins).to_dict("records")],
        link=[selection.worst_link(run.id) for run in runs],
    )


def scores(selection: Selection, board: pd.DataFrame, title: str) -> Figure:
    """A chart of each run's score and interval. `board` comes from `board_for_display`."""
    board = board[board["score"].notna()]
    baselines = board[board["origin"] == "baseline"]
    named = [f"{row.name.lower()} {figure(row.score)}" for row in baselines.itertuples()]
    about = "Hollow marks are not ranked."
    if named:
        about += f" Dashed lines are baselines: {', '.join(named)}."
    drawn = board[["name", "score", "low", "high", "note", "colour", "shape", "hollow", "link"]]
    axis = f"{selection.metric.title}, with its 95% interval"
    chart = intervals(drawn, "score", axis, baselines["score"], (0, 100))
    return Figure(title, about, chart=chart)


def _leader_finding(selection: Selection, board: pd.DataFrame) -> list[Finding]:
    """Which run scores highest, and whether its lead is more than chance would give."""
    ranked = board[board["rank"].notna()].set_index("run")
    if len(ranked) < 2:
        return []
    leader, second = ranked.index[:2]
    name, tied = ranked["name"][leader], ranked["tied_with"][leader]
    text = f"{name} scores best, but its lead is not certain"
    if too_few := too_few_to_rank(selection.results):
        text += f". {too_few}"
    elif tied:
        rivals = listed(list(ranked["name"][tied])) if len(tied) < 3 else f"{len(tied)} others"
        text += f": it cannot be told apart from {rivals}."
    else:
        text = f"{name} has a clear lead: it beats every other model by more than luck would give."
    link = selection.view.link(tab="analyse", look="pair", run=leader, versus=second, show="")
    return [Finding(text, link, "Compare the top two", firm=True)]


def _baseline_finding(selection: Selection) -> list[Finding]:
    """A finding on the best baseline, if some run does worse than that baseline."""
    return [
        Finding(
            f"{best.model}, a rule that never looks at an item, scores {figure(best.score)} and "
            f"beats {counted(best.beats, 'model')}.",
            selection.worst_link(best.run),
            "See its answers",
        )
        for best in blind_baselines(selection.results).head(1).itertuples()
        if best.beats
    ]


def _moves_finding(
    selection: Selection, moves: dict[str, tuple[int | None, int | None]]
) -> Finding:
    """`moves` has the old and the new rank of each run whose rank changed with the scoring."""
    text = f"Against the benchmark’s own scoring, {counted(len(moves), 'rank')} moved."
    steps = [(abs(old - new), run, old, new) for run, (old, new) in moves.items() if old and new]
    if steps:
        _, run, old, new = max(steps)
        text += f" {selection.name(run)} moved furthest, from {old} to {new}."
    return Finding(text)


def _scores_by_tag(selection: Selection, board: pd.DataFrame, tag: str) -> Figure:
    """A heat map of each run's score on the items with each value of the tag."""
    sizes = Counter({v: n for (name, v), n in tag_counts(selection.pack).items() if name == tag})
    values = sorted(value for value, _ in sizes.most_common(MOST_COLUMNS))
    cells = breakdown(selection.results, tag)
    cells = cells[cells["value"].isin(values) & cells["run"].isin(board["run"])]
    marked = board["name"].where(board["ranked"], board["name"] + " (not ranked)")
    names = dict(zip(board["run"], marked, strict=True))
    # There may be thousands of cells, so a cell's link is joined from parts that are made once:
    # the run, the value, and for a run that lacks some items a filter that leaves those out.
    links = {run: selection.explore_link(runs=[run], sort="worst", alone=True) for run in names}
    query = selection.results.query
    endings = {
        value: link_ending("filter", query.filters_for(token("tag", tag, value))[-1])
        for value in values
    }
    scored = {
        run: "".join(link_ending("filter", each) for each in scored_by(selection.results, run))
        for run in names
    }
    lacks_items = cells["items"] < cells["value"].map(sizes)
    rounded = cells["score"].map(lambda score: figure(score, 0))
    table = pd.DataFrame(
        {
            "name": cells["run"].map(names),
            "value": cells["value"],
            "score": cells["score"],
            "items": cells["items"],
            "text": rounded.where(~cells["few"], "(" + rounded + ")"),
            "link": cells["run"].map(links)
            + cells["value"].map(endings)
            + cells["run"].map(scored).where(lacks_items, ""),
        }
    )
    about = f"A score in brackets rests on fewer than {FEW_ITEMS} items."
    if len(sizes) > len(values):
        about += f" These are the {len(values)} commonest of {counted(len(sizes), 'value')}."
    across, down = Axis("value", tag, values), Axis("name", None, [*names.values()])
    title = f"{selection.metric.title if query.metric else 'Scores'} by {tag}"
    return Figure(title, about, chart=heat_map(table, across, down, "score"))
