"""A page's HTML, with the selection and the figures that it was drawn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from emoeval.web.pages.figures.figure import Figure
from emoeval.web.pages.render import render
from emoeval.web.pages.selection import Selection


class Page(NamedTuple):
    html: str
    selection: Selection | None  # None for a page that is about no one pack
    figures: Sequence[Figure]  # in the order in which the page shows them


def drawn_page(template: str, selection: Selection | None = None, **values: Any) -> Page:
    """Render a template. With a selection, it also gets that selection's `view` and `pack`."""
    if selection:
        values = {"selection": selection, "view": selection.view, "pack": selection.pack} | values
    return Page(render(template, **values), selection, values.get("figures", ()))
