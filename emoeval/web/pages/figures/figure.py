"""A figure is one titled block of a page: a chart, a table, some sentences, or several."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from emoeval.analysis.findings.pattern import Bars
from emoeval.analysis.mistakes import count_by
from emoeval.formatting import TextTable
from emoeval.web.charts.style import Chart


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
    views: Mapping[str, str] | None = None  # links to other ways to draw it; "" for this way


class ItemCounts(NamedTuple):
    table: pd.DataFrame  # a row for each group, with its `count` of items and its `link`
    shade: str  # the column that counts the group's rows, by which a heat map is coloured
    remark: str  # for the caption, if some item has several rows in one group


def item_counts(
    rows: pd.DataFrame, noun: str, columns: Sequence[str], link: Callable[..., str]
) -> ItemCounts:
    """Group the rows by some columns, and count the items in each group.

    Each row is one reply, rating or tag on an item, and `noun` is their plural. `link` takes a
    group's value in each column, and gives the address of the group's items.
    """
    table = count_by(rows, *columns)
    table["link"] = [link(*group) for group in table[list(columns)].itertuples(index=False)]
    if table["rows"].equals(table["count"]):
        return ItemCounts(table.drop(columns="rows"), "count", "")
    remark = f" Each number counts items, and an item may have several {noun}."
    if len(columns) > 1:
        remark += f" The shade counts {noun}."
    return ItemCounts(table.rename(columns={"rows": noun}), noun, remark)
