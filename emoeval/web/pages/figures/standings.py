"""The figures and sentences of a leaderboard, which are about all of a pack's runs."""

from collections import Counter

import pandas as pd

from emoeval.analysis.audit import blind_baselines
from emoeval.analysis.browse import tag_counts
from emoeval.analysis.filters import scored_by
from emoeval.analysis.leaderboard import note_on, too_few_to_rank
from emoeval.analysis.query import link_ending, token
from emoeval.analysis.slices import FEW_ITEMS, breakdown
from emoeval.formatting import counted, figure, listed
from emoeval.records import Run
from emoeval.web.charts.badges import badge_colour, badge_shape
from emoeval.web.charts.chart_types import Axis, heat_map, intervals
from emoeval.web.charts.style import INK, MUTED
from emoeval.web.pages.figures.figure import Figure, Finding
from emoeval.web.pages.selection import Selection

MOST_COLUMNS = 20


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


def leader_finding(selection: Selection, board: pd.DataFrame) -> list[Finding]:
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


def baseline_finding(selection: Selection) -> list[Finding]:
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


def moves_finding(selection: Selection, moves: dict[str, tuple[int | None, int | None]]) -> Finding:
    """`moves` has the old and the new rank of each run whose rank changed with the scoring."""
    text = f"Against the benchmark’s own scoring, {counted(len(moves), 'rank')} moved."
    steps = [(abs(old - new), run, old, new) for run, (old, new) in moves.items() if old and new]
    if steps:
        _, run, old, new = max(steps)
        text += f" {selection.name(run)} moved furthest, from {old} to {new}."
    return Finding(text)


def scores_by_tag(selection: Selection, board: pd.DataFrame, tag: str) -> Figure:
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
