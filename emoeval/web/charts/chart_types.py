"""The four types of chart: a heat map, a scatter, points with intervals, and bars of counts.

Each draws a table with a row for each mark. The table's column `link` is the address that a click
on the mark opens.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from emoeval.web.charts.style import (
    ACCENT,
    INK,
    MUTED,
    SURFACE,
    Chart,
    layered,
    load_altair,
    paint,
    safe_name,
    tooltip,
)

MOST_DOTS = 1500  # more dots would overlap, and would make the page megabytes long
FEW_ROWS = 12  # up to this many rows of points or bars get more room each
NAME_SHARE = 0.4  # a name that would take more of the chart's width is cut short
NAME_WIDTH = {"expr": f"WIDTH * {NAME_SHARE}"}
# Sizes in pixels.
HEAT_MAP_HEIGHT, SCATTER_HEIGHT = 330, 380
LOWEST_CELL, HIGHEST_CELL, NARROWEST_CELL = 22, 48, 24
ROW_HEIGHT, ROOMY_ROW_HEIGHT = 22, 34
LETTER_WIDTH, LONGEST_LABEL, AXIS_MARGIN = 7, 160, 30


class Axis(NamedTuple):
    column: str
    title: str | None
    domain: Sequence[Any]  # a heat map's labels in order, or the two ends of a scatter's scale


def _widest(labels: Sequence[Any]) -> int:
    """About how many pixels wide the longest label is."""
    return LETTER_WIDTH * max((len(str(each)) for each in labels), default=0)


def heat_map(table: pd.DataFrame, across: Axis, down: Axis, shade: str) -> Chart:
    """Cells that are coloured by the column `shade`, and labelled by `text` or else by `count`.

    A cell gets a border where the optional column `outlined` is true.
    """
    alt = load_altair()
    if "text" not in table:
        table = table.assign(text=table["count"])

    def labels(channel: Any, axis: Axis, **look: Any) -> Any:
        title = axis.title and safe_name(axis.title)
        return channel(
            f"{axis.column}_key:N",
            scale={"domain": [*map(safe_name, axis.domain)]},
            axis=alt.Axis(title=title, labelColor=paint(INK), **look),
        )

    def chart_width(cell_width: int) -> int:
        """How wide the chart must be for its cells to be this wide."""
        cells = AXIS_MARGIN + len(across.domain) * cell_width
        return min(cells + _widest(down.domain), round(cells / (1 - NAME_SHARE)))

    # The top labels slant wherever the chart is too narrow for them to stand side by side.
    is_narrow = f"WIDTH < {chart_width(_widest(across.domain) + 4)}"
    slant = {
        "labelAngle": {"expr": f"{is_narrow} ? 45 : 0"},
        "labelAlign": {"expr": f"{is_narrow} ? 'right' : 'center'"},
    }
    cells = alt.Chart().encode(
        x=labels(alt.X, across, orient="top", labelLimit=LONGEST_LABEL, **slant),
        y=labels(alt.Y, down, labelLimit=NAME_WIDTH),
        tooltip=tooltip(table),
    )
    # The lowest tenth of the cells share one colour, so that a few outliers do not fill the scale.
    ends = [table[shade].quantile(0.1), table[shade].max()]
    colours = [paint("wash"), paint("heat")]
    ramp = alt.Scale(domain=ends, range=colours, clamp=True, interpolate="lab")
    fills = cells.mark_rect(cursor="pointer", stroke=paint(SURFACE), strokeWidth=2)
    layers = [
        fills.encode(color=alt.Color(f"{shade}:Q", scale=ramp, legend=None)),
        cells.transform_filter("datum.outlined").mark_rect(filled=False, stroke=paint(INK)),
        cells.mark_text(color=paint(INK), cursor="pointer", fontSize=11.5).encode(text="text:N"),
    ]
    rows = len(down.domain)
    height = rows * min(max(HEAT_MAP_HEIGHT // rows, LOWEST_CELL), HIGHEST_CELL)
    least_width = chart_width(max(_widest(table["text"]) + 4, NARROWEST_CELL))
    return layered(table, layers, height, [across.column, down.column], least_width)


def sample_of_dots(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """At most `MOST_DOTS` of the rows, and a sentence for the caption if some were left out."""
    if len(table) <= MOST_DOTS:
        return table, ""
    return table.sample(MOST_DOTS, random_state=0), f" The dots are a sample of {MOST_DOTS:,}."


def scatter(
    table: pd.DataFrame,
    across: Axis,
    up: Axis,
    groups: Mapping[str, tuple[str, str]],
    guide: tuple[float, float, float, float],
    joined_by: str = "",
) -> Chart:
    """Dots on two scales, with a dashed `guide` line from (x1, y1) to (x2, y2).

    `groups` gives a colour and a shape for each value of the column `group`. The optional columns
    `text` and `count` label and size the dots. A line joins the dots with equal `joined_by`.
    """
    alt = load_altair()
    x, y = (
        channel(
            f"{axis.column}:Q",
            scale=alt.Scale(domain=axis.domain, nice=False, zero=False, padding=10),
            axis=alt.Axis(title=axis.title and safe_name(axis.title), tickCount=5, titleLimit=330),
        )
        for channel, axis in ((alt.X, across), (alt.Y, up))
    )
    x1, y1, x2, y2 = guide
    layers = [_dashed_line(alt.XDatum(x1), alt.YDatum(y1), alt.X2Datum(x2), alt.Y2Datum(y2))]
    if joined_by:
        lines = alt.Chart().mark_line(color=paint(MUTED), strokeWidth=1, opacity=0.5, aria=False)
        layers.append(lines.encode(x, y, detail=f"{joined_by}:N"))

    names = [*map(safe_name, groups)]
    colours = {"domain": names, "range": [paint(colour) for colour, _ in groups.values()]}
    shapes = {"domain": names, "range": [shape for _, shape in groups.values()]}
    legend = alt.Legend(title=None, columns=2, labelLimit=NAME_WIDTH) if len(names) > 1 else None
    colour = alt.Color("group_key:N", scale=colours, legend=legend)
    shape = alt.Shape("group_key:N", scale=shapes, legend=legend)
    dots = alt.Chart().mark_point(filled=True, opacity=0.8, size=55, cursor="pointer")
    if "count" in table:
        dots = dots.encode(size=alt.Size("count:Q", scale={"range": [20, 500]}, legend=None))
    layers.append(dots.encode(x, y, colour, shape, tooltip=tooltip(table)))

    if "text" in table:
        # A label stands left of a dot that is above the guide, and so keeps clear of a rising line.
        slope = (y2 - y1) / ((x2 - x1) or 1)
        is_above = f"datum.{up.column} > {y1} + {slope} * (datum.{across.column} - {x1})"
        align, dx = {"expr": f"{is_above} ? 'right' : 'left'"}, {"expr": f"{is_above} ? -8 : 8"}
        labels = alt.Chart().mark_text(align=align, dx=dx, color=paint(INK), aria=False)
        layers.append(labels.encode(x, y, text="text:N"))
    return layered(table, layers, SCATTER_HEIGHT, ["group"])


def intervals(
    table: pd.DataFrame, value: str, title: str, guides: Sequence[float], span: Sequence[float]
) -> Chart:
    """For each row, a point at the column `value` on a line from `low` to `high`.

    The table also needs `name`, `colour`, `shape` and `hollow`. A dashed line stands at each of
    the `guides`, and the axis covers at least `span`.
    """
    alt = load_altair()
    ends = pd.concat([table[value], table["low"], table["high"], pd.Series(span)])
    scale = alt.Scale(domain=[ends.min(), ends.max()], nice=False, padding=8)
    low = alt.X("low:Q", axis=alt.Axis(title=title, orient="top", tickCount=5), scale=scale)
    lines = alt.Chart().mark_rule(strokeWidth=2, opacity=0.45)
    points = alt.Chart().mark_point(size=70, opacity=1, strokeWidth=1.5)
    hollow = {"test": "datum.hollow", "value": paint(SURFACE)}
    return _named_rows(
        table,
        lines.encode(low, _row_names(), alt.X2("high:Q"), alt.Color("paint:N", scale=None)),
        *(_dashed_line(alt.XDatum(guide)) for guide in guides),
        points.encode(
            alt.X(f"{value}:Q", title=title),
            _row_names(),
            alt.Shape("shape:N", scale=None),
            alt.Stroke("paint:N", scale=None),
            alt.Fill("paint:N", scale=None, condition=hollow),
        ),
    )


def count_bars(table: pd.DataFrame, title: str) -> Chart:
    """A bar for each row. The table needs the columns `name` and `count`."""
    alt = load_altair()
    most = int(table["count"].max())
    scale = alt.Scale(domain=[0, most * 1.12], nice=False)
    # Few ticks are asked for, so each is a whole number. With tickMinStep, Vega still ticks 0.5.
    axis = alt.Axis(title=title, tickCount=min(max(most, 1), 5), format="d")
    rows = alt.Chart().encode(alt.X("count:Q", axis=axis, scale=scale), _row_names())
    return _named_rows(
        table,
        rows.mark_bar(color=paint(ACCENT), height=14, cornerRadiusEnd=3),
        rows.mark_text(align="left", dx=5, color=paint(INK)).encode(text="count:Q"),
    )


def _dashed_line(*ends: Any) -> Any:
    # Vega draws a mark for each row of the table, so this layer keeps just one row.
    one_row = load_altair().Chart().transform_sample(1)
    return one_row.mark_rule(color=paint(MUTED), strokeDash=[2, 3]).encode(*ends)


def _row_names() -> Any:
    axis = {"title": None, "labelColor": paint(INK), "labelLimit": NAME_WIDTH, "labelFontSize": 12}
    return load_altair().Y("name_key:N", sort=None, axis=axis)


def _named_rows(table: pd.DataFrame, *layers: Any) -> Chart:
    """Join the layers, and cover each row with a transparent bar that takes its clicks."""
    alt = load_altair()
    hover = alt.selection_point("hover", on="pointerover", clear="pointerout", empty=False)
    opacity = alt.OpacityValue(0.001, condition={"param": "hover", "empty": False, "value": 0.07})
    covers = alt.Chart(params=[hover.param]).mark_bar(color=paint(INK), cursor="pointer")
    covers = covers.encode(y=_row_names(), opacity=opacity, tooltip=tooltip(table))
    height = len(table) * (ROOMY_ROW_HEIGHT if len(table) <= FEW_ROWS else ROW_HEIGHT)
    return layered(table, [*layers, covers], height, ["name"])
