"""Audit a pack: strong baselines, doubtful references, and runs that copy each other."""

from statistics import fmean

import numpy as np
import pandas as pd

from emoeval.analysis.leaderboard import standings
from emoeval.analysis.results import Results, Row, cached_on_results
from emoeval.analysis.scored_runs import distinct

LEAST_RUNS_TO_DISCRIMINATE = 5
# Two runs are near duplicates if they answer alike on this share of the items that either misses.
DUPLICATE_SHARE = 0.8
LEAST_MISSES = 10
PANEL_SIZES = (3, 10)  # the fewest and the most runs that count as the strongest
# A reference is suspect if the strongest runs would score `LEAST_AGREEMENT` against their own
# consensus, and that is `LEAST_EXCESS` points more than they score against the reference.
LEAST_AGREEMENT = 75
LEAST_EXCESS = 30


def _ranked(results: Results) -> pd.DataFrame:
    board = standings(results)
    return board[board["rank"].notna()]


@cached_on_results
def blind_baselines(results: Results) -> pd.DataFrame:
    """Each baseline's score, and how many ranked runs it beats."""
    board, scores = standings(results), _ranked(results)["score"]
    blind = board.loc[board["origin"] == "baseline", ["run", "model", "score"]]
    return blind.assign(beats=[int((scores < score).sum()) for score in blind["score"]])


@cached_on_results
def item_statistics(results: Results) -> pd.DataFrame:
    """Each item's mean score over the ranked runs, and its discrimination.

    Discrimination is the correlation of the runs' scores on the item with their means on the rest.
    """
    scores = results.item_scores[list(_ranked(results)["run"])]
    rest = (scores.sum() - scores) / (scores.count() - 1)
    own, others = (each.sub(each.mean(axis="columns"), axis="index") for each in (scores, rest))
    spread = np.sqrt((own**2).sum(axis="columns") * (others**2).sum(axis="columns"))
    defined = (spread > 1e-9) & (scores.count(axis="columns") >= LEAST_RUNS_TO_DISCRIMINATE)
    discrimination = (own * others).sum(axis="columns") / spread.where(defined)
    table = pd.DataFrame({"mean": scores.mean(axis="columns"), "discrimination": discrimination})
    return table.rename_axis("item").reset_index()


@cached_on_results
def _reading_codes(results: Results) -> pd.DataFrame:
    """A row for each item and a column for each run. Equal answers have equal numbers."""
    table = results.table
    table = table.only(table.has(None) & (table.sample == 0))
    codes = np.full(results.item_scores.shape, np.nan)
    codes[table.item, table.run] = distinct(*table.reading.T)
    return pd.DataFrame(codes, results.numbering.ids, list(results.runs))


@cached_on_results
def shared_misses(results: Results, first: str, second: str) -> list[str]:
    """The items on which two runs give the same answer, and either falls short."""
    codes = _reading_codes(results)
    missed = (results.item_scores[[first, second]] < 100).any(axis="columns")
    return list(codes.index[(codes[first] == codes[second]) & missed])


@cached_on_results
def near_duplicates(results: Results) -> pd.DataFrame:
    """Pairs of runs that make the same misses. Agreeing on a right answer shows nothing."""
    runs = results.respondents
    codes = _reading_codes(results)[runs].to_numpy().T
    read, missed = ~np.isnan(codes), (results.item_scores[runs] < 100).to_numpy().T
    pairs = []
    for place, run in enumerate(runs):
        # Compare the run with all later runs at once, on the items where its reply was read.
        own, later = (place, read[place]), (slice(place + 1, None), read[place])
        either_missed = read[later] & (missed[own] | missed[later])
        totals = either_missed.sum(axis=1)
        same = (either_missed & (codes[own] == codes[later])).sum(axis=1)
        for other in np.flatnonzero((totals >= LEAST_MISSES) & (same >= DUPLICATE_SHARE * totals)):
            pairs.append((run, runs[place + 1 + other], same[other] / totals[other], totals[other]))
    table = pd.DataFrame(pairs, columns=["first", "second", "same", "items"])
    return table.sort_values("same", ascending=False, ignore_index=True)


@cached_on_results
def strongest_runs(results: Results) -> list[str]:
    """The strongest runs: the better half, within `PANEL_SIZES`, of those that beat chance."""
    chance = standings(results).set_index("run")["score"].get("baseline-random", 0)
    ranked = _ranked(results)
    fewest, most = PANEL_SIZES
    size = min(max(fewest, len(ranked) // 2), most)
    return list(ranked["run"][ranked["score"] > chance][:size])


@cached_on_results
def suspect_references(results: Results) -> pd.DataFrame:
    """Items where the strongest runs agree with each other, not the reference; worst first."""
    pack, strongest = results.pack, strongest_runs(results)
    found = []
    by_item: dict[str, list[Row]] = {item: [] for item in pack.by_id}
    if pack.kind.reads_replies:  # replies that earn the same marks from a judge may still differ
        first_samples = results.among(strongest) & (results.table.sample == 0)
        for row in results.rows(results.table.only(first_samples)):
            by_item[row.item].append(row)
    for item, rows in by_item.items():
        readings = [row.parsed for row in rows if row.parsed]
        if len(readings) < max(2, len(strongest) / 2):
            continue
        consensus = pack.by_id[item].consensus(readings)
        agreement = fmean(pack.by_id[item].agreement(pack, each, consensus) for each in readings)
        score = fmean(row.score for row in rows if row.score is not None)
        if agreement >= LEAST_AGREEMENT and agreement - score >= LEAST_EXCESS:
            found.append((item, consensus, agreement, score, agreement - score))
    table = pd.DataFrame(found, columns=["item", "consensus", "agreement", "score", "excess"])
    return table.sort_values("excess", ascending=False, kind="stable", ignore_index=True)
