"""Metrics over classes, each as scikit-learn defines it.

For each class, `support` counts the items whose reference it is, `picks` the answers that give it,
and `hits` the answers that give it rightly.
"""

import numpy as np
import pandas as pd

from emoeval.analysis.metrics import Numbers, Terms
from emoeval.analysis.results import Results, cached_on_results


def _mean(ratios: Numbers) -> Numbers:
    """The mean over the classes for which the ratio exists."""
    return np.asarray(np.nansum(ratios, axis=-1) / np.isfinite(ratios).sum(axis=-1))


def _weighted(ratios: Numbers, support: Numbers) -> Numbers:
    return np.asarray(np.nansum(ratios * support, axis=-1) / support.sum(axis=-1))


def uar(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return _mean(hits / support)


def macro_f1(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return _mean(2 * hits / (support + picks))


def micro_f1(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return np.asarray(2 * hits.sum(axis=-1) / (support + picks).sum(axis=-1))


def weighted_f1(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return _weighted(2 * hits / (support + picks), support)


def weighted_precision(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return _weighted(hits / picks, support)


def accuracy(hits: Numbers, support: Numbers, picks: Numbers) -> Numbers:
    return _weighted(hits / support, support)


@cached_on_results
def per_class(results: Results, run_id: str) -> pd.DataFrame:
    """Each class's items, precision, recall and F1, the largest first. Empty without classes.

    A kind whose labels are not classes may give figures of its own, with `per_label`.
    """
    analysis = results.pack.kind.analysis
    if hasattr(analysis, "per_label"):
        return analysis.per_label(results, run_id)
    terms = analysis.class_terms(results, run_id) if hasattr(analysis, "class_terms") else None
    columns = ["hits", "items", "picks"]
    totals = pd.DataFrame(terms and terms.totals().T, terms and terms.names, columns, float)
    hits, items, picks = (totals[column] for column in columns)
    table = totals[["items"]].round(9)
    table = table.assign(precision=hits / picks, recall=hits / items, f1=2 * hits / (items + picks))
    table = table.dropna(subset="f1").sort_index()
    return table.sort_values("items", ascending=False, kind="stable").rename_axis("class")


def class_items(terms: Terms, name: str, outcome: str) -> np.ndarray:
    """The items on which a class was "found", "missed", or "added" where it is wrong."""
    inside = terms.group == terms.names.index(name)
    hits, support, picked = (np.bincount(terms.item[inside], v) for v in terms.values[inside].T)
    amount = {"found": hits, "missed": support - hits, "added": picked - hits}[outcome]
    return np.flatnonzero(amount > 1e-9)
