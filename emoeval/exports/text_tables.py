"""Rows of text as a table, and that table in Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class TextTable(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first is the headings
    alignment: str  # "l" or "r" for each column
    remarks: Sequence[str]
    signatures: Sequence[str]
    caption: str = ""


def _as_text(cell: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(cell.split()))


def as_markdown(table: TextTable) -> str:
    head, *rows = ([_as_text(cell) for cell in row] for row in table.rows)
    rule = ["---:" if side == "r" else ":---" for side in table.alignment]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))
    below = [*map(_as_text, table.remarks), *(f"`{each}`" for each in table.signatures)]
    return lines + "".join(f"\n{line}\n" for line in below)
