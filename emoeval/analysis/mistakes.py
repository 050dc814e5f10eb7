"""How one run goes wrong. Each table has an `item` column, so any figure leads to its items."""

import numpy as np
import pandas as pd

from emoeval.analysis.results import Results, cached_on_results


@cached_on_results
def problems(results: Results, run_id: str) -> pd.DataFrame:
    found = [(row.item, row.problem) for row in results.rows_of(run_id) if row.problem]
    return pd.DataFrame(found, columns=["item", "problem"])


@cached_on_results
def revisions(results: Results, run_id: str) -> pd.DataFrame:
    """What revising did to each reply whose passes can both be read."""
    lines = results.scored[run_id].lines
    items = np.array(results.numbering.ids, dtype=object)[lines["item"]]
    gains = lines["revised"]["score"] - lines["first"]["score"]
    changes = pd.DataFrame({"item": items, "change": gains}).dropna(ignore_index=True)
    change = changes["change"].to_numpy(dtype=float).round(9)
    return changes.assign(effect=np.select([change > 0, change < 0], ["helped", "hurt"], "kept"))


def items_where(table: pd.DataFrame, **wanted: str) -> list[str]:
    for column, value in wanted.items():
        table = table[table[column].astype(str) == value]
    return list(table["item"])


def count_by(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """For each group, the `count` of its items, which is what its link opens, and its `rows`."""
    return table.groupby(list(columns))["item"].agg(count="nunique", rows="size").reset_index()
