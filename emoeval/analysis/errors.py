"""Which of a run's answers count as errors, and the order in which to code them."""

from hashlib import sha256

import numpy as np

from emoeval.analysis.results import Results, cached_on_results
from emoeval.scoring.score import MISSING

GRADED_THRESHOLD = 70


def usual_threshold(results: Results) -> float:
    """Anything short of right, where there are options to pick."""
    return 100 if results.pack.items[0].options else GRADED_THRESHOLD


@cached_on_results
def errors_of(results: Results, run: str, below: float | None = None, seed: int = 0) -> list[str]:
    """Shuffled, so that any start of the list is a fair sample. An unreadable reply is an error.

    Of several samples the first counts, since that is the one that is shown and tagged.
    """
    table = results.table_of(run)
    table = table.only(~table.has(*MISSING))
    table = table.only(np.lexsort((table.sample, table.item)))
    table = table.only(np.unique(table.item, return_index=True)[1])
    threshold = usual_threshold(results) if below is None else below
    wrong = np.isnan(table.score) | (table.score.round(9) < threshold)
    ids = (results.numbering.ids[place] for place in table.item[wrong])
    return sorted(ids, key=lambda item: sha256(f"{seed} {item}".encode()).digest())
