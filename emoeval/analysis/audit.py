"""Audit a pack: strong baselines, shortcuts, doubtful references, and runs that copy each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from emoeval.analysis.findings.pattern import p_commoner_inside
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.query import token
from emoeval.analysis.results import Results, Row, cached_on_results
from emoeval.analysis.scored_runs import distinct
from emoeval.analysis.significance import ALPHA
from emoeval.formatting import counted, figure
from emoeval.kinds import Pack

LEAST_RUNS_TO_DISCRIMINATE = 5
# Two runs are near duplicates if they answer alike on this share of the items that either misses.
DUPLICATE_SHARE = 0.8
LEAST_MISSES = 10
FEWEST_ON_PANEL, MOST_ON_PANEL = 3, 10  # runs that count as the strongest
PANEL_TOO_SMALL = "Finding suspect references takes three or more whole runs that beat chance."
# A reference is suspect if, with their consensus as the reference, the strongest runs would score
# at least `LEAST_AGREEMENT` on the item, and would gain at least `LEAST_EXCESS` points.
LEAST_AGREEMENT = 75
LEAST_EXCESS = 30
LEAST_GAIN = 5  # the points by which a shortcut beats always giving the most common reference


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
def reading_codes(results: Results) -> pd.DataFrame:
    """A row for each item and a column for each run. Equal answers have equal numbers."""
    table = results.table
    table = table.only(table.has(None) & (table.sample == 0))
    codes = np.full(results.item_scores.shape, np.nan)
    codes[table.item, table.run] = distinct(*table.reading.T)
    return pd.DataFrame(codes, results.numbering.ids, list(results.runs))


@cached_on_results
def shared_misses(results: Results, first: str, second: str) -> list[str]:
    """The items on which two runs give the same answer, and either scores under 100."""
    codes = reading_codes(results)
    missed = (results.item_scores[[first, second]] < 100).any(axis="columns")
    return list(codes.index[(codes[first] == codes[second]) & missed])


@cached_on_results
def near_duplicates(results: Results) -> pd.DataFrame:
    """Pairs of runs that make the same misses. Agreeing on a right answer shows nothing."""
    runs = results.respondents
    codes = reading_codes(results)[runs].to_numpy().T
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
    """The better half of the ranked runs, or from 3 to 10 of them, if they beat random answers."""
    chance = standings(results).set_index("run")["score"].get("baseline-random", 0)
    ranked = _ranked(results)
    size = min(max(FEWEST_ON_PANEL, len(ranked) // 2), MOST_ON_PANEL)
    return list(ranked["run"][ranked["score"] > chance][:size])


@cached_on_results
def suspect_references(results: Results) -> pd.DataFrame:
    """Items where the strongest runs agree with each other, not the reference; worst first."""
    pack, strongest = results.pack, strongest_runs(results)
    found = []
    by_item: dict[str, list[Row]] = {item: [] for item in pack.by_id}
    # Open replies have no answer in them on which runs could agree.
    if pack.kind.reads_replies and len(strongest) >= FEWEST_ON_PANEL:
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


class Shortcut(NamedTuple):
    """A rule that beats a pack from one tag alone, such as "sarcastic if Chandler says it"."""

    tag: str
    value: str
    answer: str  # for the items that have this value of the tag
    otherwise: str  # for all the other items
    score: float
    matches: int  # how many ranked runs the rule beats or ties
    ranked: int

    @property
    def filter(self) -> str:
        return token("tag", self.tag, self.value)

    @property
    def text(self) -> str:
        rule = f"“{self.answer}” if the {self.tag} is {self.value}, and else “{self.otherwise}”"
        sentence = f"Answering {rule}, scores {figure(self.score)}."
        if self.matches:
            sentence += f" That beats or ties {self.matches} of {counted(self.ranked, 'run')}."
        return sentence


class _Rule(NamedTuple):
    right: int  # on how many items
    value: str
    answer: str
    otherwise: str


@cached_on_results
def shortcuts(results: Results) -> list[Shortcut]:
    """For each tag, the best rule on one of its values, if that is significant. Best first."""
    pack = results.pack
    if not all(len(item.right_labels) and len(item.names) == 1 for item in pack.items):
        return []
    references = np.array([item.reference_in_words for item in pack.items])
    overall = Counter(references.tolist())
    # For each tag and each of its values, how often each reference occurs.
    by_tag: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for item, reference in zip(pack.items, references.tolist(), strict=True):
        for tag, value in item.tags.items():
            by_tag[tag][value][reference] += 1
    rules_tried = sum(len(counts) for values in by_tag.values() for counts in values.values())
    least_right = max(overall.values()) + LEAST_GAIN / 100 * len(references)
    ranked = _ranked(results)["score"].round(9)
    found = []
    for tag, values in by_tag.items():
        rule = max(_rules(values, overall), default=None)
        if not rule or rule.right < least_right or _restates_the_reference(pack, tag, values):
            continue
        inside = np.array([item.tags.get(tag) == rule.value for item in pack.items])
        p_value = p_commoner_inside(references == rule.answer, inside, np.arange(len(inside)))
        if p_value * rules_tried < ALPHA:
            guesses = [rule.answer if is_inside else rule.otherwise for is_inside in inside]
            score = fmean(each.score or 0 for each in map(pack.score_reply, pack.items, guesses))
            matches = int((ranked <= round(score, 9)).sum())
            found.append(Shortcut(tag, *rule[1:], score, matches, len(ranked)))
    return sorted(found, key=lambda shortcut: -shortcut.score)


def _rules(values: dict[str, Counter[str]], overall: Counter[str]) -> Iterator[_Rule]:
    """For each value of a tag: the commonest reference of its items, and of all other items."""
    commonest = overall.most_common()
    for value, inside in values.items():
        [(answer, right)] = inside.most_common(1)
        # Only the commonest references can win outside, so the rest are skipped to save time.
        rivals = commonest[: len(inside) + 1]
        right_outside, otherwise = max((count - inside[name], name) for name, count in rivals)
        if answer != otherwise:
            yield _Rule(right + right_outside, value, answer, otherwise)


def _restates_the_reference(pack: Pack, tag: str, values: dict[str, Counter[str]]) -> bool:
    """Whether the pack marks the tag as a spoiler, and the tag is the answer in other words."""
    if tag not in pack.spoilers:
        return False
    labels = {label for item in pack.items for label in item.right_labels}
    return not labels.isdisjoint(values) or all(len(counts) == 1 for counts in values.values())
