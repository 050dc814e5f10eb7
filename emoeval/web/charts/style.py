"""What every chart shares: its colours, fonts and tooltip, and how it becomes Vega-Lite.

A chart has two parameters, `theme` (its colours) and `WIDTH`. The browser sets both to suit the
page, and changes nothing else in the chart.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from emoeval import resources

Chart = dict[str, Any]  # a Vega-Lite specification

# Colours are named after the variables in base.css.
INK, MUTED, RULE, ACCENT, SURFACE = "ink", "muted", "rule", "accent", "surface"
USUAL_WIDTH = 560
# These columns of a chart's table say how to draw a mark. The other columns are its tooltip.
DRAWING_COLUMNS = ("colour", "shape", "hollow", "text", "outlined", "link")


def paint(colour: str) -> dict[str, str]:
    """A colour that follows the page's light or dark theme."""
    return {"expr": f"theme['{colour}']"}


_CONFIG = {
    "background": "transparent",
    "font": "system-ui, sans-serif",
    "view": {"stroke": None},
    "rule": {"aria": False},  # rules draw intervals, which a screen reader hears in the dot's label
    "axis": {
        "labelColor": paint(MUTED),
        "labelFontSize": 11.5,
        "titleColor": paint(MUTED),
        "titleFontWeight": "normal",
        "titleFontSize": 12,
        "gridColor": paint(RULE),
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
    },
    "legend": {"labelColor": paint(MUTED), "titleColor": paint(MUTED), "orient": "top"},
}


@cache
def load_altair() -> Any:
    """Import Altair only when a chart is drawn, because the import takes most of a second."""
    import altair

    # Validating each piece as it is built takes longer than all else together. The tests validate.
    altair.utils.schemapi.disable_debug_mode()
    altair.data_transformers.disable_max_rows()
    return altair


def tooltip(table: pd.DataFrame) -> list[dict[str, str]]:
    columns = _data_columns(table)
    return [{"field": name, "type": "nominal", "title": name.capitalize()} for name in columns]


def _data_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in DRAWING_COLUMNS]


def safe_name(name: object) -> str:
    """The name with a space after it, which does not show in a label.

    Vega uses names as keys of JavaScript objects, where a model called `constructor` would clash.
    """
    return f"{name} "


@cache
def _light_theme() -> dict[str, str]:
    """The colours in the first rule of base.css, by name."""
    light = (resources.STATIC / "base.css").read_text("utf-8").partition("}")[0]
    return dict(re.findall(r"--([\w-]+): (#\w+);", light))


def layered(
    table: pd.DataFrame, layers: list[Any], height: int, names: Sequence[str], least_width: int = 0
) -> Chart:
    """Join Altair layers into one chart of the table.

    Each column in `names` gets a copy in the form of `safe_name`: `model` gets `model_key`.
    On a screen that is narrower than `least_width` pixels, the chart scrolls.
    """
    chart = load_altair().LayerChart(data=table.round(2), height=height)
    chart.layer = layers  # set afterwards, because the constructor would copy every layer
    fields = {f"{column}_key": f"datum.{column} + ' '" for column in names}
    if "colour" in table:
        fields["paint"] = "theme[datum.colour]"
    # What a screen reader says of a mark. Vega's own description would name the fields above.
    columns = _data_columns(table)
    fields["spoken"] = " + '; ' + ".join(f"'{name}: ' + datum.{name}" for name in columns)
    drawn = chart.to_dict(validate=False)
    return dict(
        drawn,
        params=[
            *drawn.get("params", ()),
            {"name": "theme", "value": _light_theme()},
            {"name": "WIDTH", "value": USUAL_WIDTH},
        ],
        transform=[{"calculate": formula, "as": name} for name, formula in fields.items()],
        encoding={"description": {"field": "spoken"}},
        usermeta={"columns": columns, "least_width": least_width},
        autosize={"type": "fit-x", "contains": "padding"},
        config=_CONFIG,
    )
