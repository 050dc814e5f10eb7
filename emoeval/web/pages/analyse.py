"""The pages of Results on one run, two runs, a pack's faults, its probes, and the user's notes.

They share their pickers with the leaderboard, through `benchmark_page` and `descent.html`.
"""

from typing import Any, NamedTuple

from emoeval.analysis.browse import ranking
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import offered_metrics
from emoeval.analysis.query import KEYS, NO_CLUSTER, Query
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.errors import EmoevalError, for_page
from emoeval.formatting import short_name
from emoeval.sources.catalogue import installed_packs
from emoeval.web.pages.figures.notes import note_figures
from emoeval.web.pages.figures.one_run import one_run
from emoeval.web.pages.figures.probes import probe_figures
from emoeval.web.pages.figures.the_pack import the_pack
from emoeval.web.pages.figures.two_runs import two_runs
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.selection import Selection, select, tag_filters
from emoeval.web.pages.view import View

_FIGURES_OF_LOOK = {"run": one_run, "pair": two_runs, "pack": the_pack, "probe": probe_figures}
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


def analyse_page(library: Library, view: View) -> Page:
    selection = select(library, view.changed(tab="analyse"))
    look = selection.view.analyse.look or ("pair" if selection.view.analyse.versus else "run")
    if look == "notes":
        return _notes_page(selection)
    if not selection.pack.has_scores:
        return benchmark_page("unscored.html", selection)
    if not selection.results.runs:
        return benchmark_page("no_runs.html", selection)
    try:
        figures = list(_FIGURES_OF_LOOK[look](selection))
    except EmoevalError as error:
        selection.notices.append(for_page(error))
        figures = []
    if look == "probe":
        return benchmark_page("probes.html", selection, figures=figures)
    board = selection.board.set_index("run", drop=False)
    runs = {"run": [selection.focus.id], "pair": [selection.focus.id, selection.rival.id]}
    return benchmark_page(
        "analyse.html",
        selection,
        view=selection.view.changed(look=look, run=selection.focus.id),
        standings=board.loc[runs.get(look, [])].to_dict("records"),
        ranked=board["rank"].count(),
        figures=figures,
    )


def _notes_page(selection: Selection) -> Page:
    can_edit = selection.may_write and not selection.notes_fault
    return benchmark_page(
        "notes.html",
        selection,
        figures=list(note_figures(selection)),
        tagged=Taxonomy.of_tagged_runs(selection).runs,
        can_edit=can_edit,
        edits=can_edit and selection.library.workspace.notebook.codebook_edits(),
    )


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
    filters = tag_filters(selection.whole)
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
