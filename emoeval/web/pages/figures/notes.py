"""Figures of the user's own notes: the taxonomy of errors, stars and remarks."""

from collections.abc import Iterator

import pandas as pd

from emoeval.analysis.coding import standing_tags
from emoeval.analysis.query import token
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.formatting import counted
from emoeval.store.notes import SETTLED, Note
from emoeval.web.charts.chart_types import Axis, count_bars, heat_map
from emoeval.web.pages.figures.one_run import item_counts
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection


def note_figures(selection: Selection) -> Iterator[Figure]:
    yield from error_figures(selection)
    yield _stars_and_notes(selection)
    if stranded := selection.stranded_notes():
        about = "What these were written on has changed or gone. They return if it does."
        yield Figure("Notes kept apart", about, [_stranded_note(note) for note in stranded])


def error_figures(selection: Selection) -> Iterator[Figure]:
    """The figures of error tags. The HTML report draws them too."""
    taxonomy = Taxonomy.of_tagged_runs(selection)
    if taxonomy.runs:
        yield _taxonomy(selection, taxonomy)
    yield from _error_types(selection)


def _taxonomy(selection: Selection, taxonomy: Taxonomy) -> Figure:
    findings = [
        Finding(taxonomy.progress(run), selection.queue_link(run), "Tag them")
        for run in taxonomy.runs
    ]
    if taxonomy.pair:
        disputed = [*taxonomy.unsettled, *taxonomy.pair.disputed]
        link = selection.queue_link(disputed[0][0], annotator=SETTLED) if disputed else ""
        findings.append(Finding(taxonomy.agreed, link, "Settle them"))
    views, chosen = None, selection.picks.annotator
    if len(taxonomy.annotators) > 1 or chosen:
        views = {
            name or "Everyone": "" if name == chosen else selection.view.link(annotator=name)
            for name in ("", *taxonomy.annotators, chosen)
        }
    table = taxonomy.table(selection.explore_link) if taxonomy.rows else None
    about = f"{taxonomy.whose} {taxonomy.about} A starred item becomes its type’s example."
    return Figure("Taxonomy of errors", about, findings, table=table, views=views)


def _error_types(selection: Selection) -> Iterator[Figure]:
    errors = [
        tag
        for tag in standing_tags(selection.notes)
        if tag.kind == "error" and tag.item in selection.pack.by_id
    ]
    if not errors:
        return
    tags = pd.DataFrame(errors).rename(columns={"text": "error"})
    runs = tags.groupby("error")["run"].agg(list)

    def link_to_type(error: str) -> str:
        return selection.explore_link(token("error", error), runs=runs[error])

    def link_to_cell(error: str, run: str) -> str:
        return selection.explore_link(token("run-error", error, run), runs=[run])

    types, _, remark = item_counts(tags, "tags", ["error"], link_to_type)
    types = types.rename(columns={"error": "name"})
    types = types.sort_values("count", ascending=False, kind="stable")
    about = f"{counted(len(tags), 'tag')} on {counted(tags['item'].nunique(), 'item')}.{remark}"
    yield Figure("Error types", about, chart=count_bars(types, "Items"))

    names = {note.run: selection.name(note.run) for note in errors}
    if len(names) > 1:
        cells = item_counts(tags, "tags", ["error", "run"], link_to_cell).table
        cells["name"] = cells.pop("run").map(names)
        across, down = Axis("name", None, [*names.values()]), Axis("error", None, [*types["name"]])
        yield Figure("Error types by run", chart=heat_map(cells, across, down, "count"))


def _stars_and_notes(selection: Selection) -> Figure:
    pack = selection.pack
    stars = {note.item for note in selection.notes if note.kind == "star"} & pack.by_id.keys()
    link = selection.explore_link(token("starred")) if stars else ""
    findings = [Finding(f"{counted(len(stars), 'item')} starred.", link)]
    for note in selection.notes:
        if note.kind == "note" and note.item in pack.by_id:
            text = f"{pack.heading(pack.by_id[note.item])}{_byline(note)}: {note.text}"
            findings.append(Finding(text, selection.explore_link("noted", item=note.item), "Open"))
        elif note.kind == "note":
            findings.append(Finding(f"Item {note.item}, which the pack no longer has: {note.text}"))
    return Figure("Stars and notes", "In Explore, S stars an item and N writes a note.", findings)


def _byline(note: Note) -> str:
    return f", by {note.annotator}" if note.annotator else ""


def _stranded_note(note: Note) -> Finding:
    """A note whose item or answer has changed or gone since the note was written."""
    place = f"The earlier item {note.item}"
    if note.is_tag:
        place = f"The earlier answer of {note.run} to item {note.item}"
    text = note.text or ("none of these" if note.is_tag else "starred")
    return Finding(f"{place}{_byline(note)}: {text}")
