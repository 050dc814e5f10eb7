"""Figures of the user's own notes."""

from collections.abc import Iterator

import pandas as pd

from emoeval.analysis.filters import token
from emoeval.charts.planes import Axis, grid
from emoeval.charts.rows import counts
from emoeval.formatting import counted
from emoeval.pages.figures.figure import Figure, Finding
from emoeval.pages.figures.item_counts import item_counts
from emoeval.pages.selection import Selection
from emoeval.store.notes import Note, NoteKind

HOW = "In Explore, S stars an item, N writes a note, and 1 to 8 tag that card’s answer."


def _on_items(selection: Selection, kind: NoteKind) -> list[Note]:
    """A note may outlive its item, which no link can then open."""
    return [n for n in selection.notes if n.kind == kind and n.item in selection.pack.by_id]


def error_types(selection: Selection) -> Iterator[Figure]:
    if not (errors := _on_items(selection, "error")):
        return
    tags = pd.DataFrame(errors).rename(columns={"text": "error"})
    runs = tags.groupby("error")["run"].agg(list)
    table, _, remark = item_counts(tags, "tags", "error")
    table = table.sort_values("count", ascending=False, kind="stable")
    types = list(table["error"])
    table = table.rename(columns={"error": "name"}).assign(
        link=[selection.opening(token("error", text), runs=runs[text]) for text in types]
    )
    about = f"{counted(len(tags), 'tag')} on {counted(tags['item'].nunique(), 'item')}.{remark}"
    yield Figure("Error types", about, chart=counts(table, "Items"))

    names = {note.run: selection.name(note.run) for note in errors}
    if len(names) > 1:
        table = item_counts(tags, "tags", "error", "run").table
        cells = zip(table["error"], table["run"], strict=True)
        links = [selection.opening(token("run-error", *cell), runs=[cell[1]]) for cell in cells]
        table = table.rename(columns={"run": "name"})
        table = table.assign(name=table["name"].map(names), text=table["count"], link=links)
        across, down = Axis("name", None, [*names.values()]), Axis("error", None, types)
        yield Figure("Error types by run", chart=grid(table, across, down, "count"))


def notes(selection: Selection) -> Iterator[Figure]:
    yield from error_types(selection)
    stars = len(_on_items(selection, "star"))
    link = selection.opening(token("starred")) if stars else ""
    written = [
        Finding(
            f"Item {note.item}: {note.text}", selection.opening("noted", item=note.item), "Open"
        )
        if note.item in selection.pack.by_id
        else Finding(f"Item {note.item}, which the pack no longer has: {note.text}")
        for note in selection.notes
        if note.kind == "note"
    ]
    yield Figure(
        "Stars and notes", HOW, [Finding(f"{counted(stars, 'item')} starred.", link), *written]
    )
