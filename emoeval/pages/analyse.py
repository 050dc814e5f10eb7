"""The Analyse page."""

from dataclasses import replace

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.pages.figures.notes import notes
from emoeval.pages.figures.one_run import one_run
from emoeval.pages.figures.the_pack import the_pack
from emoeval.pages.figures.two_runs import two_runs
from emoeval.pages.render import render
from emoeval.pages.selection import select
from emoeval.pages.view import View

LOOKS = {"run": one_run, "pair": two_runs, "pack": the_pack, "notes": notes}


def analyse_page(library: Library, view: View) -> str:
    selection = select(library, view)
    if not selection.results.runs:
        return render("no_runs.html", selection=selection)
    try:
        figures = list(LOOKS[selection.view.look or "run"](selection))
    except EmoevalError as error:
        selection.notices.append(str(error))
        figures = []
    board = selection.board.set_index("run", drop=False)
    return render(
        "analyse.html",
        selection=selection,
        view=replace(selection.view, run=selection.focus.id),
        pack=selection.pack,
        standings=board.loc[[selection.focus.id, selection.rival.id]].to_dict("records"),
        figures=figures,
    )
