"""Scores broken down by tag. A slice is the items that share one value of a tag."""

import pandas as pd

from emoeval.analysis.metrics import values_by_group
from emoeval.analysis.results import Results, cached_on_results
from emoeval.errors import unknown

FEW_ITEMS = 10  # a score on fewer items is marked as unreliable
SMALLEST_SLICE = 5
MOST_CLUSTERS_SLICED = 30


@cached_on_results
def tag_table(results: Results) -> pd.DataFrame:
    """A row for each item, and a column for each tag."""
    items = results.pack.items
    return pd.DataFrame([item.tags for item in items], index=[item.id for item in items])


@cached_on_results
def slicing_tags(results: Results) -> pd.DataFrame:
    """`tag_table` without the cluster tag if that has many values, as a dialogue's id does."""
    tags, cluster = tag_table(results), results.pack.cluster
    has_many = cluster in tags and tags[cluster].nunique() > MOST_CLUSTERS_SLICED
    return tags.drop(columns=cluster) if has_many else tags


@cached_on_results
def breakdown(results: Results, tag: str) -> pd.DataFrame:
    """A row for each run and value of the tag that has a score: run, value, score, items, few."""
    tags = tag_table(results)
    if tag not in tags:
        raise unknown(f"{results.pack.name} tag", tag, tags.columns)
    grouped = results.item_scores.groupby(tags[tag].rename("value"))
    scores = grouped.mean()
    if results.query.metric and len(scores):
        groups = scores.index.get_indexer(tags[tag])
        by_run = {run: values_by_group(results, run, groups) for run in results.runs}
        scores = pd.DataFrame(by_run, scores.index, scores.columns)
    cells = pd.DataFrame({"score": scores.stack(), "items": grouped.count().stack()})
    cells = cells[(cells["items"] > 0) & cells["score"].notna()]
    cells = cells.rename_axis(["value", "run"]).reset_index()
    return cells.assign(few=cells["items"] < FEW_ITEMS)
