"""Which options a run picks, beside the right ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import cast

import numpy as np
import pandas as pd

from emoeval.analysis.codebook import distinct
from emoeval.analysis.disagreement import chance_of_differing
from emoeval.analysis.filters import Filter, Scope
from emoeval.analysis.mistakes import items_where
from emoeval.analysis.results import Results, Table, cached_on_results
from emoeval.kinds import Pack
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.kinds.item import Reading

MOST_CLASSES = 16
NO_ANSWER = "(unreadable)"

disagreement = chance_of_differing


def _items(results: Results) -> Sequence[ChoiceItem]:
    return cast(Sequence[ChoiceItem], results.pack.items)


@cached_on_results
def _label_numbers(results: Results) -> tuple[np.ndarray, np.ndarray]:
    """Label ids indexed by [item, part, option], and reference ids indexed by [item, part]."""
    numbers: dict[str, int] = {}
    shape = len(results.pack.items), results.codebook.width
    # The place past the last option stands for no pick.
    labels, references = np.full((*shape, len(ascii_uppercase) + 1), -1), np.full(shape, -1)
    for row, item in enumerate(_items(results)):
        for column, part in enumerate(item.parts):
            own = [numbers.setdefault(label, len(numbers)) for label in part.labels]
            labels[row, column, : len(own)] = own
            references[row, column] = numbers[part.reference[0]]
    return labels, references


def _classes(results: Results, table: Table) -> list[np.ndarray]:
    """Each row's right class and picked class. Where references tie, the one picked is right."""
    labels, references = _label_numbers(results)
    places = np.nan_to_num(table.reading, nan=-1).astype(int)
    picked = labels[table.item[:, np.newaxis], np.arange(places.shape[1]), places]
    right = np.where((table.score > 0)[:, np.newaxis], picked, references[table.item])
    return np.split(distinct(*np.concatenate([right, picked]).T), 2)


def metrics(results: Results, run_id: str) -> dict[str, float]:
    """Precision, recall and F1 are weighted by support. Several parts make one class."""
    table = results.table_of(run_id)
    table = table.only(~np.isnan(table.counted))
    if not len(table.item):
        return {}
    samples = np.bincount(table.item)
    items = np.count_nonzero(samples)
    weights = 1 / samples[table.item]  # the samples of an item count as one
    reference, picked = _classes(results, table)
    classes = max(reference.max(), picked.max()) + 1
    hits = np.bincount(reference, weights * (picked == reference), classes)
    support, picks = (np.bincount(of, weights, classes)[hits > 0] for of in (reference, picked))
    hits = hits[hits > 0]
    accuracy = float(hits.sum() / items)
    return {
        "accuracy": accuracy,
        "precision": float((support * hits / picks).sum() / items),
        "recall": accuracy,  # weighted by support, the two are one figure
        "f1": float((support * 2 * hits / (support + picks)).sum() / items),
    }


def against_votes(pack: Pack, item: ChoiceItem, reading: Reading) -> Iterator[Sequence[float]]:
    for name, votes in item.votes.items():
        for place, vote in enumerate(votes if len(votes) > 1 else ()):
            # A tie goes to the option seen first.
            [(others, _)] = Counter(votes[:place] + votes[place + 1 :]).most_common(1)
            yield 100 * (reading[name] == others), 100 * (vote == others)


@cached_on_results
def picks(results: Results, run_id: str) -> pd.DataFrame:
    """Each pick beside its reference. Options that differ by item go by their letters."""
    labels: dict[str, set[str]] = defaultdict(set)
    for part in (part for item in _items(results) for part in item.parts):
        labels[part.name].update(part.labels)
    given = []
    for row in results.rows_of(run_id):
        item = cast(ChoiceItem, results.pack.by_id[row.item])
        for part in item.parts if row.problem != "failed" else ():
            shown = ascii_uppercase if len(labels[part.name]) > MOST_CLASSES else part.labels
            names = dict(zip(part.labels, shown, strict=False))
            pick = names[row.parsed[part.name]] if row.parsed else NO_ANSWER
            given.append(
                (item.id, part.name, pick if row.score else names[part.reference[0]], pick)
            )
    return pd.DataFrame(given, columns=["item", "part", "reference", "picked"])


def _picked(scope: Scope, run: str, part: str, reference: str, picked: str) -> list[str]:
    return items_where(picks(scope.results, run), part=part, reference=reference, picked=picked)


FILTERS = {"picked": Filter("{0} picked {3} where the reference is {2}", _picked)}
