"""The controls above Explore's page, which choose its models, its filters and its order."""

from emoeval.analysis.browse import SORTS, ranking
from emoeval.analysis.extract import MOST_RUNS
from emoeval.web.pages.render import render
from emoeval.web.pages.selection import Selection

SORT_LABELS = {key: sort.label for key, sort in SORTS.items()}


def explore_controls(selection: Selection) -> str:
    other_runs = (run for run in ranking(selection.results) if run not in selection.badges)
    offered = selection.offered_filters()
    return render(
        "controls.html",
        selection=selection,
        other_runs={run: selection.name(run) for run in other_runs},
        is_full=len(selection.badges) >= MOST_RUNS,
        filters={text: words for text, words in offered.items() if text not in selection.filters},
        sorts=SORT_LABELS,
    )
