"""The pages with `tab=analyse`: one run, two runs, the pack's faults, its probes, and notes."""

from emoeval.analysis.library import Library
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.errors import EmoevalError, for_page
from emoeval.web.pages.descent import benchmark_page
from emoeval.web.pages.figures.notes import note_figures
from emoeval.web.pages.figures.one_run import one_run
from emoeval.web.pages.figures.probes import probe_figures
from emoeval.web.pages.figures.the_pack import the_pack
from emoeval.web.pages.figures.two_runs import two_runs
from emoeval.web.pages.page import Page
from emoeval.web.pages.selection import Selection, select
from emoeval.web.pages.view import View

_FIGURES_OF_LOOK = {"run": one_run, "pair": two_runs, "pack": the_pack, "probe": probe_figures}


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
