"""How one run goes wrong. Each table has an `item` column, so any figure leads to its items."""

from string import ascii_uppercase

import numpy as np
import pandas as pd

from emoeval.analysis.intervals import t_interval
from emoeval.analysis.metrics import classes
from emoeval.analysis.results import Results, remembered
from emoeval.scoring.distance import gaps

LEAST_LABEL_ITEMS = 3
MOST_CLASSES = 16
NO_ANSWER = "(unreadable)"


@remembered
def ratings(results: Results, run_id: str) -> pd.DataFrame:
    """Each rating given: its error, and the whole numbers nearest to it and to its reference."""
    pack = results.pack
    low, high = pack.scale
    given = [
        (
            *(row.item, gap.label, gap.rating - gap.reference),
            *(round(gap.reference), round(min(max(gap.rating, low), high))),
        )
        for row in results.rows_of(run_id)
        if row.parsed and pack.kind == "intensity"
        for gap in gaps(pack, pack.by_id[row.item], row.parsed)
    ]
    return pd.DataFrame(given, columns=["item", "label", "error", "reference", "rating"])


@remembered
def label_bias(results: Results, run_id: str) -> pd.DataFrame:
    """How far each label is over-rated, on average over its items; the most over-rated first."""
    errors = ratings(results, run_id).groupby(["label", "item"])["error"].mean()
    values, labels = errors.to_numpy(), errors.groupby("label").indices
    rows = [
        (label, len(places), values[places].mean(), *t_interval(values[places]))
        for label, places in labels.items()
        if len(places) >= LEAST_LABEL_ITEMS
    ]
    bias = pd.DataFrame(rows, columns=["label", "items", "bias", "low", "high"])
    return bias.sort_values("bias", ascending=False, ignore_index=True)


@remembered
def picks(results: Results, run_id: str) -> pd.DataFrame:
    """Each pick beside its reference. Options that differ by item go by their letters."""
    pack = results.pack
    labels: dict[str, set[str]] = {}
    for part in (part for item in pack.items for part in item.parts):
        labels.setdefault(part.name, set()).update(part.labels)
    given = []
    table = results.table_of(run_id)
    table = table.only(~table.has("failed") & bool(labels))
    for row, reference in zip(results.rows(table), classes(results, table).tolist(), strict=True):
        item = pack.by_id[row.item]
        references = results.codebook.decode(results.codebook.places[row.item], reference) or {}
        for part in item.parts:
            lettered = len(labels[part.name]) > MOST_CLASSES
            names = dict(
                zip(part.labels, ascii_uppercase if lettered else part.labels, strict=False)
            )
            pick = names[row.parsed[part.name]] if row.parsed else NO_ANSWER
            given.append((item.id, part.name, names[references[part.name]], pick))
    return pd.DataFrame(given, columns=["item", "part", "reference", "picked"])


@remembered
def problems(results: Results, run_id: str) -> pd.DataFrame:
    found = [(row.item, row.problem) for row in results.rows_of(run_id) if row.problem]
    return pd.DataFrame(found, columns=["item", "problem"])


@remembered
def revisions(results: Results, run_id: str) -> pd.DataFrame:
    """What revising did to each reply whose passes can both be read."""
    lines = results.scored[run_id].lines
    items = np.array(results.codebook.ids, dtype=object)[lines["item"]]
    gains = lines["revised"]["score"] - lines["first"]["score"]
    changes = pd.DataFrame({"item": items, "change": gains}).dropna(ignore_index=True)
    change = changes["change"].to_numpy(dtype=float).round(9)
    return changes.assign(effect=np.select([change > 0, change < 0], ["helped", "hurt"], "kept"))


def count_by(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """For each group, the `count` of its items, which is what its link opens, and its `rows`."""
    return table.groupby(list(columns))["item"].agg(count="nunique", rows="size").reset_index()
