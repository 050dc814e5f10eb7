"""Which labels a run finds, misses and adds."""

from typing import cast

import numpy as np
import pandas as pd

from emoeval.analysis import classes
from emoeval.analysis.browse import chance_of_differing
from emoeval.analysis.filters import Filter, rows_matching
from emoeval.analysis.metrics import Column, Metric, Numbers, Terms
from emoeval.analysis.results import Results, cached_on_results
from emoeval.kinds.labels.item import NAME, LabelsItem

disagreement = chance_of_differing


@cached_on_results
def outcomes(results: Results, run_id: str) -> pd.DataFrame:
    """A row for each label that an answer found, missed or added. Unreadable answers miss all."""
    found = []
    for row in results.rows_of(run_id):
        if row.counted is not None:
            given = row.parsed[NAME] if row.parsed else []
            present = cast(LabelsItem, results.pack.by_id[row.item]).present
            found += [
                (row.item, label, "found" if label in given else "missed") for label in present
            ]
            found += [(row.item, label, "added") for label in given if label not in present]
    return pd.DataFrame(found, columns=["item", "label", "outcome"])


def class_terms(results: Results, run_id: str) -> Terms:
    """Each answer's true positives, support and predictions, by label. F1 comes from their sums."""
    table, rows = results.table_of(run_id), outcomes(results, run_id)
    items = rows["item"].map(results.numbering.places).to_numpy(int)
    samples = np.bincount(table.item[~np.isnan(table.counted)])[items]
    counts = [rows["outcome"] == "found", rows["outcome"] != "added", rows["outcome"] != "missed"]
    names = _offered_labels(results)
    groups = pd.Index(names).get_indexer(pd.Index(rows["label"]))
    return Terms(items, groups, np.column_stack(counts) / samples[:, np.newaxis], names)


@cached_on_results
def _offered_labels(results: Results) -> list[str]:
    return sorted({label for item in results.pack.items for label in item.option_labels[0]})


def _macro_f1(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    """The mean over every label that is offered, so that all runs have the same divisor.

    A label that is neither present nor given counts as 0, as in scikit-learn.
    """
    return np.asarray(np.nan_to_num(2 * hits / (support + picks)).mean(axis=-1))


METRICS = {
    "micro_f1": Metric("Micro-F1", class_terms, classes.micro_f1),
    "macro_f1": Metric("Macro-F1", class_terms, _macro_f1),
}
COLUMNS = {name: Column(metric.title) for name, metric in METRICS.items()}
FILTERS = {"label": Filter("{0} {1} {2}", rows_matching(outcomes, "outcome", "label"))}
