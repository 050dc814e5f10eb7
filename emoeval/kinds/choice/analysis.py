"""Which options a run picks, and whether it is right as often as its probabilities say.

A class is an answer that many items offer, such as "sad".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from string import ascii_uppercase
from typing import cast

import numpy as np
import pandas as pd

from emoeval.analysis import classes
from emoeval.analysis.browse import chance_of_differing
from emoeval.analysis.classes import class_items
from emoeval.analysis.filters import Filter, Scope, rows_matching
from emoeval.analysis.metrics import Column, Metric, Numbers, Terms
from emoeval.analysis.mistakes import FEW_OPTIONS, shared_options
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.scored_runs import Table, distinct
from emoeval.analysis.significance import ExactTests
from emoeval.kinds import Pack
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.kinds.item import Forecast, Reading
from emoeval.scoring.score import UNANSWERED

BINS = 10  # of confidence, for calibration
BIN_POINTS = 100 // BINS
NO_ANSWER = "(unreadable)"

disagreement = chance_of_differing
mean_tests = ExactTests()


def _items(results: Results) -> Sequence[ChoiceItem]:
    return cast(Sequence[ChoiceItem], results.pack.items)


@cached_on_results
def _label_numbers(results: Results) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Label ids indexed by [item, part, option]; reference ids by [item, part]; and the labels."""
    numbers: dict[str, int] = {}
    shape = len(results.pack.items), results.numbering.width
    # The spare last column stays -1, so that an unreadable reply (index -1) picks no label.
    labels, references = np.full((*shape, len(ascii_uppercase) + 1), -1), np.full(shape, -1)
    for row, item in enumerate(_items(results)):
        for column, part in enumerate(item.parts):
            own = [numbers.setdefault(label, len(numbers)) for label in part.labels]
            labels[row, column, : len(own)] = own
            references[row, column] = numbers[part.reference[0]]
    return labels, references, list(numbers)


@lru_cache(maxsize=1)  # a leaderboard asks twice in a row; all runs' terms would fill the memory
def _all_terms(results: Results, run_id: str) -> Terms:
    """What each answer adds to each class's right picks, its references and all its picks.

    If an item has several parts, their labels together make one class, such as "sad, a loss".
    If an item has several right options and the run picks one, that option is the reference.
    """
    table = results.table_of(run_id)
    table = table.only(~np.isnan(table.counted))
    labels, references, names = _label_numbers(results)
    places = np.nan_to_num(table.reading, nan=-1).astype(int)
    picked = labels[table.item[:, np.newaxis], np.arange(places.shape[1]), places]
    hit, read = table.score > 0, table.has(None)
    right = np.where(hit[:, np.newaxis], picked, references[table.item])
    # A row for each answer's right class, and then a row for each readable answer's picked class.
    both = np.concatenate([right, picked[read]])
    groups = distinct(*both.T)
    values, weights = np.zeros((len(both), 3)), table.weights
    values[: len(right), 0] = weights * hit
    values[: len(right), 1] = weights
    values[len(right) :, 2] = weights[read]
    firsts = both[np.unique(groups, return_index=True)[1]].tolist()
    named = [", ".join(names[label] for label in each if label >= 0) for each in firsts]
    return Terms(np.concatenate([table.item, table.item[read]]), groups, values, named)


@cached_on_results
def _has_classes(results: Results) -> bool:
    """Whether the items share their options. Options written for one item make no classes."""
    labels = _label_numbers(results)[0].swapaxes(0, 1)
    return all(len(np.unique(part[part >= 0])) <= len(ascii_uppercase) for part in labels)


def class_terms(results: Results, run_id: str) -> Terms | None:
    return _all_terms(results, run_id) if _has_classes(results) else None


def _forecast_rows(results: Results, run_id: str) -> Table:
    """The run's readable answers, if they all have probabilities. Otherwise no answers."""
    table = results.table_of(run_id)
    read = table.has(None)
    is_forecast = results.numbering.width == 1 and np.isfinite(table.forecast[read]).all()
    return table.only(read & is_forecast)


def _bins(table: Table) -> Numbers:
    """Each answer's bin of confidence, from 0."""
    return np.searchsorted(np.arange(1, BINS) / BINS, table.forecast[:, 0].round(9))


def _bin_terms(results: Results, run_id: str) -> Terms | None:
    table = _forecast_rows(results, run_id)
    if not len(table.item):
        return None
    values = np.column_stack([table.forecast, np.ones(len(table.item))])
    return Terms(table.item, _bins(table), values * table.weights[:, np.newaxis], range(BINS))


def _ece(confidence: Numbers, right: Numbers, error: Numbers, answers: Numbers) -> Numbers:
    """Expected calibration error. Each argument holds a total for each bin."""
    return np.asarray(np.abs(confidence - right).sum(axis=-1) / answers.sum(axis=-1))


def _brier(confidence: Numbers, right: Numbers, error: Numbers, answers: Numbers) -> Numbers:
    return np.asarray(error.sum(axis=-1) / answers.sum(axis=-1))


def reliability(results: Results, run_id: str) -> pd.DataFrame:
    """For each bin that has answers: its lower edge, its confidence and accuracy, and its items."""
    rows = _forecast_rows(results, run_id)
    forecasts = pd.DataFrame(rows.forecast, columns=Forecast._fields)
    bins = forecasts.assign(item=rows.item, bin=_bins(rows)).groupby("bin")
    table = 100 * bins[["confidence", "right"]].mean()
    return table.assign(count=bins["item"].nunique(), low=table.index * BIN_POINTS)


def _items_in_bin(scope: Scope, run: str, low: str, high: str) -> list[str]:
    rows, ids = _forecast_rows(scope.results, run), scope.results.numbering.ids
    return [ids[item] for item in rows.item[_bins(rows) * BIN_POINTS == int(low)]]


_forecast_metric = partial(
    Metric, lower_is_better=True, skips_unreadable=True, of_probabilities=True
)
METRICS = {
    "uar": Metric(
        "UAR",
        class_terms,
        classes.uar,
        meaning="UAR is the accuracy on each answer in the key, averaged so that a rare answer "
        "counts as much as a common one.",
    ),
    "macro_f1": Metric(
        "Macro-F1",
        class_terms,
        classes.macro_f1,
        meaning="Macro-F1 falls when a model misses an answer or gives it wrongly, and counts "
        "rare and common answers alike.",
    ),
    "f1": Metric(
        "Weighted F1",
        class_terms,
        classes.weighted_f1,
        meaning="Weighted F1 falls when a model misses an answer or gives it wrongly, and "
        "counts common answers most.",
    ),
    "ece": _forecast_metric("Calibration error", _bin_terms, _ece),
    "brier": _forecast_metric("Brier score", _bin_terms, _brier, most=2),
}
COLUMNS = {"uar": Column("UAR"), "macro_f1": Column("Macro-F1"), "f1": Column("Weighted F1")}


def other_metrics(results: Results, run_id: str) -> dict[str, float]:
    """Precision, recall and F1, with each class weighted by its items. That recall is accuracy."""
    terms = _all_terms(results, run_id)
    weighted = {
        "accuracy": classes.accuracy,
        "precision": classes.weighted_precision,
        "recall": classes.accuracy,
        "f1": classes.weighted_f1,
    }
    with np.errstate(invalid="ignore"):
        totals = terms.totals()
        return {
            name: float(metric(*totals)) for name, metric in weighted.items() if len(terms.item)
        }


def against_votes(pack: Pack, item: ChoiceItem, reading: Reading) -> Iterator[Sequence[float]]:
    """For each voter, score the reading and that voter against the other voters' majority."""
    for name, votes in item.votes.items():
        if len(votes) < 2:
            continue
        for place, vote in enumerate(votes):
            # A tie goes to the option seen first.
            [(others, _)] = Counter(votes[:place] + votes[place + 1 :]).most_common(1)
            yield [100 if pick == others else 0 for pick in (reading[name], vote)]


def _named_options(sets: Sequence[frozenset[str]]) -> set[str]:
    """The options that a confusion matrix names: whole sets, up to `FEW_OPTIONS` in all."""
    named: set[str] = set()
    for labels in sets:
        if len(named) + len(labels) <= FEW_OPTIONS:
            named |= labels
    return named


@cached_on_results
def picks(results: Results, run_id: str) -> pd.DataFrame:
    """Each answer's reference and pick, for a confusion matrix. Rare options become letters."""
    named = {part: _named_options(sets) for part, sets in shared_options(results).items()}
    given = []
    for row in results.rows_of(run_id):
        if row.problem in UNANSWERED:
            continue
        item = cast(ChoiceItem, results.pack.by_id[row.item])
        for part in item.parts:
            lettered = not named[part.name].issuperset(part.labels)
            shown = ascii_uppercase if lettered else part.labels
            names = dict(zip(part.labels, shown, strict=False))
            pick = names[row.parsed[part.name]] if row.parsed else NO_ANSWER
            reference = pick if row.score else names[part.reference[0]]
            given.append((item.id, part.name, lettered, reference, pick))
    return pd.DataFrame(given, columns=["item", "part", "lettered", "reference", "picked"])


def _items_of_class(scope: Scope, run: str, outcome: str, name: str) -> list[str]:
    terms, ids = _all_terms(scope.results, run), scope.results.numbering.ids
    return [ids[item] for item in class_items(terms, name, outcome)]


FILTERS = {
    "picked": Filter(
        "{0} picked {3} where the reference is {2}",
        rows_matching(picks, "part", "reference", "picked"),
    ),
    "class": Filter("{0} {1} {2}", _items_of_class),
    "confidence": Filter("{0} was sure from {1}% to {2}%", _items_in_bin),
}
