"""A drawn page, and its figures. A figure is one titled block: a chart, a table or sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from emoeval.analysis.findings.pattern import Bars
from emoeval.formatting import TextTable
from emoeval.web.charts.style import Chart
from emoeval.web.pages.render import render
from emoeval.web.pages.selection import Selection


class Finding(NamedTuple):
    """A sentence in a figure, which may end in a link whose words are `action`."""

    text: str
    link: str = ""
    action: str = "See the items"
    firm: bool = False  # highlighted, because a significance test supports it
    bars: Bars | None = None


@dataclass(frozen=True)
class Figure:
    title: str
    about: str = ""  # the caption
    findings: Sequence[Finding] = ()
    chart: Chart | None = None
    table: TextTable | None = None
    views: Mapping[str, str] | None = None  # by label, a link to each variant; "" for this one


class Page(NamedTuple):
    html: str
    selection: Selection | None  # None if the page is not about a single pack
    figures: Sequence[Figure]  # in the order in which the page shows them


def drawn_page(template: str, selection: Selection | None = None, **values: Any) -> Page:
    """Render a template. With a selection, it also gets that selection's `view` and `pack`."""
    if selection:
        values = {"selection": selection, "view": selection.view, "pack": selection.pack} | values
    return Page(render(template, **values), selection, values.get("figures", ()))
