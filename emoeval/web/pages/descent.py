"""What the pages of Results about one pack share: the pickers that `descent.html` draws.

These pages descend from all benchmarks to one benchmark, one model and two models.
"""

from typing import Any, NamedTuple

from emoeval.analysis.browse import ranking
from emoeval.analysis.metrics import offered_metrics
from emoeval.analysis.query import KEYS, NO_CLUSTER, Query
from emoeval.formatting import short_name
from emoeval.sources.catalogue import installed_packs
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.selection import Selection

# For each setting of how replies are scored: its label, and the words for each of its values.
PROTOCOL_WORDS = {
    "reader": (
        "Read a reply",
        {
            "tolerant": "as a person would",
            "strict": "only in the exact format",
            "tolerant-unless-published": "as its publisher did, or else as a person would",
        },
    ),
    "unreadable": (
        "A reply that cannot be read",
        {
            "zero": "counts as 0",
            "drop": "is left out",
            "drop-empty": "counts as 0, but an empty one is left out",
        },
    ),
    "pass_rule": (
        "Where a model revises its answer",
        {
            "first": "score the first answer",
            "revised": "score the revised answer",
            "best": "score whichever is better overall",
        },
    ),
}


class ScoringChoice(NamedTuple):
    label: str
    key: str  # the key of the address that it sets
    options: dict[str, str]  # the words for each value
    chosen: str


def _scoring_choices(selection: Selection) -> list[ScoringChoice]:
    """Each way in which this pack's scoring can be changed."""
    results, pack = selection.results, selection.pack
    metrics = {name: metric.title for name, metric in offered_metrics(results).items()}
    metrics = {pack.metric: pack.kind.score_name} | metrics
    choices = [ScoringChoice("Measure", "metric", metrics, results.query.metric or pack.metric)]
    for setting, (label, options) in PROTOCOL_WORDS.items():
        is_ignored = setting == "unreadable" and selection.metric.skips_unreadable
        if pack.kind.takes(setting) and not is_ignored:
            chosen = getattr(results.protocol, setting)
            choices.append(ScoringChoice(label, KEYS.get(setting, setting), options, chosen))
    judges = filter(pack.kind.scoring_judge, results.judges.values())
    names = {judge.id: short_name(selection.judge_name(judge)) for judge in judges}
    choices.append(ScoringChoice("Whose marks count", "judge", names, results.query.judge))
    tags = Query().cluster_in(pack), results.cluster
    clusters = {tag: f"each {tag}" for tag in tags if tag}
    clusters[NO_CLUSTER] = "each item"
    label = "Count as one piece of evidence"
    choices.append(ScoringChoice(label, "cluster", clusters, results.cluster or NO_CLUSTER))
    return [choice for choice in choices if len(choice.options) > 1]


def benchmark_page(template: str, selection: Selection, **values: Any) -> Page:
    """Draw a page about one pack, adding the choices for each of its pickers."""
    filters = selection.tag_filters
    if any(note.kind == "star" for note in selection.notes):
        filters = {"your notes": {"starred": "starred"}} | filters
    return drawn_page(
        template,
        selection,
        packs={pack.name: pack.shown_name for pack in installed_packs(selection.library)},
        run_names={run_id: selection.name(run_id) for run_id in ranking(selection.results)},
        filters=filters,
        scoring=_scoring_choices(selection),
        **values,
    )
