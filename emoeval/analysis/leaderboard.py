"""Each run's score and interval, whether the run may be ranked, and how sure its rank is.

Three tables build on each other: `standings` is quick, `leaderboard` adds intervals and metrics,
and `ranked_board` adds the tests between runs.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from emoeval.analysis.metrics import (
    Resampled,
    least_p_of_pairs,
    mean_interval,
    metric_of,
    metric_values,
    resampled,
    too_few,
    units_in_words,
)
from emoeval.analysis.model_dates import date_of
from emoeval.analysis.query import RESAMPLES
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import (
    ALPHA,
    Pairs,
    bootstrap_p,
    holm,
    least_p,
    mean_tests_of,
    percentile_interval,
)
from emoeval.asking.channels import channels_of
from emoeval.formatting import counted, listed
from emoeval.records import Channel, Run
from emoeval.scoring.protocol import LEAST_READABLE_SHARE, LEAST_READABLE_SHARE_IF_NEW
from emoeval.scoring.score import MISSING, UNANSWERED

_COLUMNS = (
    *("run", "model", "variant", "origin", "score", "answered", "readable", "pass", "ranked"),
    *("caveat", "capped", "unchecked", "served", "remark"),
)


@cached_on_results
def standings(results: Results) -> pd.DataFrame:
    """One row a run, best first. Baselines are listed among the rest, but get no rank."""
    rows = [_standing(results, run) for run in results.runs.values()]
    board = pd.DataFrame(rows, columns=_COLUMNS).astype({"score": float, "ranked": bool})
    return _sorted_and_ranked(board, lower_is_better=False)


def _sorted_and_ranked(board: pd.DataFrame, lower_is_better: bool) -> pd.DataFrame:
    board = board.sort_values(
        ["score", "run"], ascending=[lower_is_better, True], ignore_index=True
    )
    scores = board["score"][board["ranked"] & (board["origin"] != "baseline")].round(9)
    board["rank"] = scores.rank(method="min", ascending=lower_is_better)
    return board.astype({"rank": "Int64"})


@cached_on_results
def bootstrap(results: Results) -> Resampled:
    """The resampled metric of every run, in the order of `results.runs`."""
    return resampled(results, list(results.runs))


@cached_on_results
def leaderboard(results: Results) -> pd.DataFrame:
    """The standings by the query's metric, with the intervals and metrics that are slow to get."""
    results.pack.refuse_if_unscored()
    board, kind = standings(results).copy(), results.pack.kind
    if results.query.metric:
        found, metric = bootstrap(results), metric_of(results)
        board["score"] = board["run"].map(dict(zip(results.runs, found.values, strict=True)))
        lacking = board["ranked"] & board["score"].isna()
        board.loc[lacking, ["ranked", "caveat"]] = False, f"{metric.title} cannot be computed"
        board = _sorted_and_ranked(board, metric.lower_is_better)
    intervals = {run: _interval(results, run, place) for place, run in enumerate(results.runs)}
    bounds = [intervals[run] for run in board["run"]]
    after_score = _COLUMNS.index("score") + 1
    board.insert(after_score, "low", [low for low, _ in bounds])
    board.insert(after_score + 1, "high", [high for _, high in bounds])
    others: Any = getattr(kind.analysis, "other_metrics", lambda *_: {})
    metrics = [others(results, run) | metric_values(results, run) for run in board["run"]]
    board.insert(len(board.columns) - 1, "metrics", metrics)
    return board.assign(date=[date_of(results.runs[run]) for run in board["run"]])


def _interval(results: Results, run_id: str, place: int) -> tuple[float, float]:
    """The 95% interval of a run's score. `place` is the run's index in `results.runs`."""
    if not results.query.metric:
        resamples = bootstrap(results).draws[place] if results.cluster else None
        return mean_interval(results, results.item_scores[run_id], resamples)
    found, metric = bootstrap(results), metric_of(results)
    draws = found.draws[place].clip(100 * metric.least, 100 * metric.most)
    return percentile_interval(found.values[place], draws)


def _standing(results: Results, run: Run) -> dict[str, Any]:
    table, scores = results.table_of(run.id), results.item_scores[run.id].dropna().to_numpy()
    answered = len(np.unique(table.item[~table.has(*UNANSWERED)]))
    unreadable = len(np.unique(table.item[~table.has(None, *MISSING)]))
    caveat = _why_not_comparable(results, run) or _why_incomplete(results, run)
    caveat = caveat or _why_unscored(results, run)
    unchecked, cap = results.scored[run.id].unchecked, results.capped.get(run.id)
    remark = f"whether its {listed(unchecked)} arrived could not be checked" if unchecked else ""
    return {
        "run": run.id,
        "model": run.model,
        "variant": run.shown_variant,
        "origin": run.origin,
        "score": scores.mean() if len(scores) else math.nan,
        "answered": answered,  # how many items
        "readable": answered - unreadable,  # how many items have no unreadable reply
        "pass": results.scored_pass[run.id],
        "ranked": not caveat,
        "caveat": caveat,  # why the run is not ranked
        "capped": cap.cut if cap else 0,  # how many replies a cap on tokens cut short
        "unchecked": unchecked,
        "served": list(run.served),  # the models that answered; empty if only the model asked did
        "remark": remark,  # a doubt that does not cost the run its rank
    }


def is_incomplete(results: Results, run_id: str) -> bool:
    """Whether the run is unranked because it lacks answers."""
    run = results.runs[run_id]
    return not _why_not_comparable(results, run) and bool(_why_incomplete(results, run))


def note_on(row: Mapping[Any, Any], unranked: str = "not ranked: ") -> str:
    """What a table says beside a row of the standings."""
    note = unranked + row["caveat"] if row["caveat"] else row["origin"]
    return f"{note}; {row['remark']}" if row["remark"] else note


def _why_not_comparable(results: Results, run: Run) -> str:
    """Why the run cannot be ranked, however many items it answered. Empty if nothing stops it."""
    if changed := results.changed.get(run.id):
        return f"its items were changed ({changed.change})"
    if len(run.served) > 1:
        return f"{len(run.served)} models answered it"
    return results.capped[run.id].in_words if run.id in results.capped else ""


def _why_incomplete(results: Results, run: Run) -> str:
    """A phrase on the answers that the run lacks. Empty if it has them all."""
    items, table = results.pack.items, results.table_of(run.id)
    answers_by_item = np.bincount(table.item[~table.has(*UNANSWERED)])
    # The `min` is for a file that claims more samples than NumPy's integers can hold.
    present = int(answers_by_item.clip(max=min(run.samples, len(table.item))).sum())
    if not (missing := len(items) * run.samples - present):
        return ""
    unaskable = _items_without(results, run.channels)
    if unaskable < len(items) and missing == unaskable * run.samples:
        return f"incomplete: {unaskable} items have none of its channels"
    failed = f" ({count} failed)" if (count := table.has("failed").sum()) else ""
    return f"incomplete: {missing} of {len(items) * run.samples} answers are missing{failed}"


@cached_on_results
def _items_without(results: Results, channels: tuple[Channel, ...]) -> int:
    """How many items have none of these channels."""
    return sum(set(channels).isdisjoint(channels_of([item])) for item in results.pack.items)


def _why_unscored(results: Results, run: Run) -> str:
    """Why too few of the run's answers have a score for it to be ranked. Empty if enough do."""
    table = results.table_of(run.id)
    if unmarked := table.has("unmarked").sum():
        if not results.judge:
            return "no judge has marked it"
        return f"no readable verdict on {unmarked} of {len(table.item)} answers"
    if run.id in results.unrevised:
        return "no revised pass"
    share = np.mean(~np.isnan(table.counted[~table.has("failed")]))
    if share < LEAST_READABLE_SHARE:
        return f"only {share:.0%} of its replies are readable"
    # A higher share must be readable, unless the run is scored by its publisher's rules.
    protocol = results.protocol
    drops_by_default = protocol.unreadable == results.pack.protocol.unreadable != "zero"
    by_publishers_rule = run.origin == "published" or protocol.reader == "strict"
    if by_publishers_rule or share >= LEAST_READABLE_SHARE_IF_NEW:
        return ""
    flattered = f"{1 - share:.0%} of its replies are unreadable and left out, which may flatter it"
    if metric_of(results).skips_unreadable:
        return flattered
    return f"{flattered}; count them as 0 to rank it" if drops_by_default else ""


@cached_on_results
def ranked_board(results: Results) -> pd.DataFrame:
    """The leaderboard, with each run's plausible ranks and the runs it cannot be told from.

    A run is tested against every other, with Holm's correction, so its range holds its true rank
    at least 95% of the time.
    """
    board = leaderboard(results)
    ranked = board["run"][board["rank"].notna()]
    runs = ranked.to_numpy()
    difference, p_value = _pairs(results, list(runs))
    is_other = ~np.eye(len(runs), dtype=bool)
    differs = np.zeros_like(is_other)
    for place, others in enumerate(is_other):
        differs[place, others] = holm(p_value[place, others]) < ALPHA
    differs &= differs.T  # so that if A is tied with B, then B is tied with A
    behind, ahead = ((differs & side).sum(axis=1) for side in (difference < 0, difference > 0))
    tied = {run: runs[row].tolist() for run, row in zip(runs, is_other & ~differs, strict=True)}
    return board.assign(
        best_rank=pd.Series(1 + behind, ranked.index, "Int64"),
        worst_rank=pd.Series(len(runs) - ahead, ranked.index, "Int64"),
        tied_with=[tied.get(run, []) for run in board["run"]],
    )


def _pairs(results: Results, runs: list[str]) -> Pairs:
    """Every run against every other. A positive difference favours the row's run."""
    if not results.is_resampled or not runs:
        return mean_tests_of(results.pack).pairs(results.item_scores[runs])
    found, places = bootstrap(results), results.item_scores.columns.get_indexer(pd.Index(runs))
    values, draws = found.values[places], found.draws[places]
    metric = metric_of(results)
    sign = -1 if metric.lower_is_better else 1
    units, difference = np.array(found.units)[places], values[:, np.newaxis] - values
    p_values = np.ones_like(difference)
    for place in range(1, len(runs)):
        p_values[place, :place] = p_values[:place, place] = bootstrap_p(
            difference[place, :place],
            draws[place] - draws[:place],
            np.minimum(units[place], units[:place]),
        )
    floors = least_p_of_pairs(results, metric, results.item_scores[runs])
    return Pairs(sign * difference, np.maximum(p_values, floors))


def too_few_to_rank(results: Results) -> str:
    """A sentence, if the clusters are so few that no two ranked runs could be told apart."""
    runs = leaderboard(results)["rank"].count()
    if runs < 2 or not results.is_resampled:
        return ""
    units = max(bootstrap(results).units)
    if (runs - 1) * least_p(units) < ALPHA:  # Holm's correction of the smallest p-value
        return ""
    return f"{too_few(results, units)} the order of {counted(runs, 'run')}."


def how_tested(results: Results) -> str:
    """A sentence on where the intervals and tests come from."""
    if not results.is_resampled or not results.runs:
        name = mean_tests_of(results.pack).interval_name
        return f"95% intervals are {name}, and treat items as independent."
    units = units_in_words(results, max(bootstrap(results).units))
    return f"95% intervals and tests are from {RESAMPLES:,} bootstrap resamples of {units}."


def rank_moves(
    before: pd.DataFrame, after: pd.DataFrame
) -> dict[str, tuple[int | None, int | None]]:
    """The old and new rank of each run whose rank differs. None stands for not ranked."""
    old, new = (board.set_index("run")["rank"].to_dict() for board in (before, after))
    return {run: (old.get(run), rank) for run, rank in new.items() if old.get(run) != rank}
