"""Print to the terminal: results to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Iterable
from textwrap import fill
from typing import Any

from pydantic_core import to_json

from emoeval.formatting import TextTable

HEADING_WIDTH = 12
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _printable(text: object) -> str:
    """The text without control characters, with which a file could steer the terminal."""
    return _CONTROL.sub("", str(text))


def hyphened(figures: str) -> str:
    """Write each minus sign as a hyphen, which scripts can parse. Never use on an item's text."""
    return figures.replace("−", "-")


def say(*lines: str) -> None:
    """Print a result, to standard output."""
    print(*map(_printable, lines), sep="\n")


def tell(*messages: str) -> None:
    """Print notices, to standard error."""
    for message in messages:
        print(_printable(message), file=sys.stderr)


def tell_damage(damage: Iterable[str]) -> None:
    """Name each file or line that could not be read."""
    tell(*(f"Left out {message}" for message in damage))


def print_json(value: Any) -> None:
    """Print ASCII, which survives any terminal's encoding, with null for a missing number."""
    print(json.dumps(json.loads(to_json(value, inf_nan_mode="null")), indent=2))


def print_table(table: TextTable) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for place, heading in enumerate(table.headings):
        is_figure = place not in table.text_columns
        if is_figure and sys.stdout.isatty():  # Rich would keep a long heading on one line
            heading = fill(heading, HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
        justify: Any = "right" if is_figure else "left"
        drawn.add_column(
            Text(_printable(heading)), justify=justify, no_wrap=is_figure, overflow="fold"
        )
    for row in table.cells:
        texts = enumerate(cell.text for cell in row)
        cells = [text if place in table.text_columns else hyphened(text) for place, text in texts]
        drawn.add_row(*(Text(_printable(text)) for text in cells))
    Console(width=None if sys.stdout.isatty() else 200).print(drawn)
