"""Lay out a pack's leaderboard, and the table of models by packs, as tables of text.

In both, the best score is bold, and a dagger marks each score that no test can tell from the best.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from emoeval.analysis.classes import per_class
from emoeval.analysis.compare import compare
from emoeval.analysis.extract import Extract
from emoeval.analysis.judge_agreement import judged_by
from emoeval.analysis.leaderboard import how_tested, note_on, ranked_board, too_few_to_rank
from emoeval.analysis.leaderboard_columns import MetricColumn, about_columns, metric_columns
from emoeval.analysis.metrics import Metric, checked_metric, metric_of
from emoeval.analysis.models_by_packs import ModelsByPacks, PackRow
from emoeval.analysis.results import Results, short_names
from emoeval.analysis.rounds import comparable
from emoeval.analysis.significance import ALPHA, holm, least_p, mean_tests_of
from emoeval.formatting import Cell, TextTable, counted, figure, interval_figures, listed, span
from emoeval.records import Run

DAGGER = "†"
_MOST_LABEL_COLUMNS = 3
_LEVEL = f"at the {ALPHA:.0%} level, with Holm’s correction"


def leaderboard_table(
    results: Results,
    board: pd.DataFrame,
    columns: Sequence[MetricColumn],
    before: Mapping[str, Sequence[str]],
    after: Mapping[str, Sequence[str]],
) -> TextTable:
    """The layout of a leaderboard, for the terminal and for a paper.

    `before` and `after` are columns of text, by heading, to put left and right of the numbers.
    """
    rows = board.to_dict("records")
    ties = {row["run"]: row["tied_with"] for row in rows if row["rank"]}

    def best_in(column: MetricColumn) -> list[str]:
        return _best({run: column.values.get(run, np.nan) for run in ties}, column.metric)

    def cells(column: MetricColumn, with_dagger: Sequence[str] = ()) -> list[Cell]:
        best, marks = best_in(column), dict.fromkeys(with_dagger, DAGGER)
        return [
            Cell(figure(column.values.get(run), 2), bold=run in best, mark=marks.get(run, ""))
            for run in board["run"]
        ]

    first, *others = columns
    leaders, is_tested = best_in(first), not too_few_to_rank(results)
    rivals = {run for leader in leaders for run in ties[leader]}.difference(leaders)
    tied = [run for run in ties if is_tested and run in rivals]
    table: dict[str, Sequence[Cell | str]] = {
        "Rank": [str(row["rank"] or "") for row in rows],
        **before,
        first.heading: cells(first, tied),
        "95% interval": [interval_figures(row["low"], row["high"]) for row in rows],
        **{column.heading: cells(column) for column in others},
    }
    if is_tested:
        table["Plausible ranks"] = [
            span(row["best_rank"], row["worst_rank"]) if row["rank"] else "" for row in rows
        ]
    if any(row["readable"] < row["answered"] for row in rows):
        table["Readable"] = [f"{row['readable']}/{row['answered']}" for row in rows]
    table |= after
    return TextTable(
        list(table),
        list(zip(*table.values(), strict=True)),
        text_columns=[list(table).index(heading) for heading in (*before, *after)],
        signatures=[results.signature],
        caption=_caption(results, has_best=bool(leaders), has_ties=bool(tied)),
    )


def _best(scores: Mapping[str, float], metric: Metric) -> list[str]:
    """The names that share the best score. Empty unless there are two scores to compare."""
    found = {name: comparable(score) for name, score in scores.items() if not np.isnan(score)}
    if len(found) < 2:
        return []
    best = (min if metric.lower_is_better else max)(found.values())
    return [name for name, score in found.items() if score == best]


def _caption(results: Results, has_best: bool, has_ties: bool) -> str:
    pack = results.pack
    sentences = [f"{pack.shown_name}, over {counted(len(pack.items), 'item')}."]
    if has_best:
        sentences.append("Bold is the best of the ranked runs shown.")
    test = "a paired bootstrap" if results.is_resampled else mean_tests_of(pack).test_name
    if too_few := too_few_to_rank(results):
        sentences.append(too_few)
    elif has_ties:
        sentences.append(f"{DAGGER} marks those that {test} cannot tell from the best, {_LEVEL}.")
    elif has_best:
        sentences.append(f"By {test}, each of the others differs from the best, {_LEVEL}.")
    return " ".join([*sentences, how_tested(results)])


def paper_leaderboard(extract: Extract, shorten_names: bool = False) -> TextTable:
    """The leaderboard of the extract's runs, with every remark that a paper's reader needs."""
    results, pack = extract.results, extract.pack
    board = ranked_board(results)
    board = board[board["run"].isin(extract.named_runs or list(results.runs))]
    runs = [results.runs[run_id] for run_id in board["run"]]
    names = [extract.name(run.id) if shorten_names else run.label for run in runs]
    before, after = {"Model": names}, {}
    if _has_clips(results):
        before["Channels"] = list(map(_channels, runs))
    if len(set(board["origin"]) - {"baseline"}) > 1:
        after["Origin"] = list(board["origin"])

    by_label = _label_columns(results)
    metrics = [checked_metric(pack, name) for name in extract.picks.also]
    if not metrics:
        mean_score = [] if by_label else [""]  # "" is the mean score, which yields to label columns
        usual = getattr(pack.kind.analysis, "printed_metrics", lambda _: ())(results)
        metrics = [*mean_score, *usual]
    first, *others = metric_columns(results, board, metrics)
    columns = [first, *by_label, *others]

    remarks = [
        f"{name}: {note_on(row)}."
        for name, row in zip(names, board.to_dict("records"), strict=True)
        if row["caveat"] or row["remark"]
    ]
    if labels := [column.heading for column in by_label]:
        remarks.append(f"{first.heading} is the mean of its values for {listed(labels)}.")
    remarks += about_columns(columns, board)
    if judge := pack.kind.scoring_judge(results.judge):
        remarks.append(" ".join(judged_by(extract.library, judge, remedy=False).split()))
    remarks += filter(None, [results.about_partner, extract.about_items])
    if damage := results.damage:
        remarks.append(f"Damaged or outdated run files: {counted(len(damage), 'place')} left out.")
    return leaderboard_table(results, board, columns, before, after)._replace(remarks=remarks)


def _label_columns(results: Results) -> list[MetricColumn]:
    """The ranking metric for each of two or three rated labels, such as arousal and valence."""
    name = results.query.metric
    if not name or not hasattr(results.pack.kind.analysis, "per_label"):
        return []
    tables = {run: per_class(results, run) for run in results.runs}
    by_label = pd.DataFrame({run: table[name] for run, table in tables.items() if name in table}).T
    if not 2 <= len(by_label.columns) <= _MOST_LABEL_COLUMNS:
        return []
    return [
        MetricColumn(str(label), metric_of(results), (100 * values).to_dict(), is_times_100=True)
        for label, values in by_label.items()
    ]


def _has_clips(results: Results) -> bool:
    """Only a pack with clips says whether each model was given the face, voice or words."""
    return any(item.media for item in results.pack.items)


def _channels(run: Run) -> str:
    if run.origin == "baseline":
        return "none"
    return ", ".join(run.channels) or "not stated"


def _tied_models(row: PackRow, best: Sequence[str]) -> list[str] | None:
    """The models that cannot be told from the best. None if there is too little to test."""
    others = [model for model in row.runs if best and model not in best]
    found = [compare(row.results, row.runs[best[0]], row.runs[model]) for model in others]
    # Holm's correction multiplies the smallest p-value by the number of comparisons.
    if any(each.p_value is None or len(found) * least_p(each.units) >= ALPHA for each in found):
        return None
    corrected = holm(np.array([each.p_value for each in found], dtype=float))
    return [model for model, p_value in zip(others, corrected, strict=True) if p_value >= ALPHA]


def packs_table(found: ModelsByPacks) -> TextTable:
    table, names = found.table(), short_names({model: model for model in found.models})
    first_model = list(table.headings).index(names[found.models[0]]) if found.models else 0
    rows, remarks = [], list(table.remarks)
    for row, cells in zip(found.rows, table.cells, strict=True):
        results = row.results
        scores = {model: score for model, score in row.scores.items() if score is not None}
        best = _best(scores, metric_of(results))
        tied = _tied_models(row, best)
        cells = [cell._replace(bold=False) for cell in cells]
        for place, model in enumerate(found.models, first_model):
            mark = DAGGER if model in (tied or ()) else ""
            cells[place] = cells[place]._replace(bold=model in best, mark=mark)
        unit = results.cluster or "item"
        if tied is None:
            unit += ": too few to test"
        rows.append([*cells, Cell(unit if best else "")])
        if _has_clips(results) and row.runs:
            had = (f"{names[m]} ({_channels(results.runs[run])})" for m, run in row.runs.items())
            remarks.append(f"Channels on {results.pack.shown_name}: {'; '.join(had)}.")
    return table._replace(
        headings=[*table.headings, "Unit of test"],
        rows=rows,
        text_columns=(*table.text_columns, len(table.headings)),
        remarks=remarks,
        caption=f"{table.caption} Bold is the best in its row, and {DAGGER} marks those that a "
        f"paired test cannot tell from it, {_LEVEL}. The last column names the units that the "
        "test takes as independent.",
    )
