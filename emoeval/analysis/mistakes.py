"""Which of a run's answers are errors, and tables of how they go wrong.

Each table has an `item` column, so that any figure can link to its items.
"""

from collections import Counter, defaultdict
from hashlib import sha256
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.scored_runs import Table
from emoeval.records import Pass
from emoeval.scoring.score import MISSING, UNANSWERED

FOLLOWS = ("face or voice", "words", "neither")
GRADED_THRESHOLD = 70  # an answer that can get partial credit is an error under this score
FEW_OPTIONS = 16  # as many as a confusion matrix can name
FEWEST_OFFERS = 20  # an option that this many items offer was not written for one item


@cached_on_results
def problems(results: Results, run_id: str) -> pd.DataFrame:
    """A row for each answer that has no score, with the reason."""
    found = [(row.item, row.problem) for row in results.rows_of(run_id) if row.problem]
    return pd.DataFrame(found, columns=["item", "problem"])


@cached_on_results
def revisions(results: Results, run_id: str) -> pd.DataFrame:
    """For each reply that gives a first and a revised answer, how revising changed its score."""
    first, revised = (results.table_in_pass(run_id, which) for which in get_args(Pass))
    items = np.array(results.numbering.ids, dtype=object)[first.item]
    gains = revised.score - first.score
    changes = pd.DataFrame({"item": items, "change": gains}).dropna(ignore_index=True)
    change = changes["change"].to_numpy(dtype=float).round(9)
    return changes.assign(effect=np.select([change > 0, change < 0], ["helped", "hurt"], "kept"))


@cached_on_results
def conflicts(results: Results) -> pd.DataFrame:
    """Whether each answer follows the words or the delivery, on items where the two conflict.

    On such an item, the tag `words` names an option other than the reference.
    """
    found = []
    for item in results.pack.items:
        words = item.tags.get("words", "")
        offered = any(words in labels for labels in item.option_labels)
        if offered and results.pack.score_reply(item, words).score == 0:
            for row in results.rows_on(item.id, with_changed=True):
                if row.parsed and row.sample == 0 and not results.runs[row.run].change:
                    follows = "words" if words in row.parsed.values() else "neither"
                    found.append((item.id, row.run, "face or voice" if row.score else follows))
    return pd.DataFrame(found, columns=["item", "run", "follows"])


@cached_on_results
def shared_options(results: Results) -> dict[str, list[frozenset[str]]]:
    """For each part of the items, the sets of option labels that items share, the commonest first.

    If a part has only `FEW_OPTIONS` in all, every option is shared. Otherwise an option is shared
    if `FEWEST_OFFERS` items offer it, or over a tenth of the items. Options that are offered
    together are in one set, so a pack may have one set of emotions and another of yes and no.
    """
    lists = defaultdict(list)
    for item in results.pack.items:
        for part, labels in zip(item.options, item.option_labels, strict=True):
            lists[part].append(labels)
    shared = {}
    for part, own in lists.items():
        offers = Counter(label for labels in own for label in labels)
        least = 1 if len(offers) <= FEW_OPTIONS else min(FEWEST_OFFERS, len(own) // 10 + 1)
        set_of = {label: frozenset([label]) for label, n in offers.most_common() if n >= least}
        for labels in own:
            if len(sets := {set_of[label] for label in labels if label in set_of}) > 1:
                joined = frozenset[str]().union(*sets)
                set_of.update(dict.fromkeys(joined, joined))
        shared[part] = list(dict.fromkeys(set_of.values()))
    return shared


def items_where(table: pd.DataFrame, **wanted: str) -> list[str]:
    """The items of the rows in which each named column has the wanted value."""
    for column, value in wanted.items():
        table = table[table[column].astype(str) == value]
    return list(table["item"])


def count_by(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """For each group, `count` is how many items it has, and `rows` how many rows of the table."""
    return table.groupby(list(columns))["item"].agg(count="nunique", rows="size").reset_index()


def usual_threshold(results: Results) -> float:
    """The score under which an answer is an error, unless the user sets another."""
    return 100 if results.pack.items[0].options else GRADED_THRESHOLD


def first_answers(results: Results, run: str) -> Table:
    """A row for each item that the run answered. Of several samples, the first is kept."""
    table = results.table_of(run)
    left_out = MISSING if results.pack.has_scores else UNANSWERED
    table = table.only(~table.has(*left_out))
    table = table.only(np.lexsort((table.sample, table.item)))
    return table.only(np.unique(table.item, return_index=True)[1])


def is_error(results: Results, table: Table, below: float | None = None) -> NDArray[np.bool_]:
    """Which rows score under the threshold, or have no score."""
    threshold = usual_threshold(results) if below is None else below
    return np.isnan(table.score) | (table.score.round(9) < threshold)


@cached_on_results
def errors_of(results: Results, run: str, below: float | None = None, seed: int = 0) -> list[str]:
    """The items that a run got wrong, shuffled so that any start of the list is a fair sample.

    In a pack with no scores, any answer may be at fault, so all are listed.
    """
    table = first_answers(results, run)
    ids = (results.numbering.ids[place] for place in table.item[is_error(results, table, below)])
    return sorted(ids, key=lambda item: sha256(f"{seed} {item}".encode()).digest())
