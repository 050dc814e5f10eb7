"""A class's run, in the same files as any other."""

from dataclasses import replace

from emoeval.analysis.library import Library
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import scored_in_memory
from emoeval.exports.files import content_of
from emoeval.pages.selection import select
from emoeval.pages.view import View
from emoeval.records import Run


def export_run(library: Library, pack_name: str, run: Run, name: str) -> bytes:
    """The export `name` of a run that is in no workspace."""
    selection = select(library, View(pack=pack_name, runs=(), sort="order"))
    numbering, protocol = selection.results.numbering, selection.results.protocol
    results = Results(numbering, protocol, [scored_in_memory(numbering, run, protocol.reader)])
    return content_of(replace(selection, results=results), name)
