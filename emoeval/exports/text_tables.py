"""Rows of text as a table in Markdown or LaTeX."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "–": "--"}
)


class TextTable(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first is the headings
    alignment: str  # "l" or "r" for each column
    remarks: Sequence[str]
    signatures: Sequence[str]


def _as_text(cell: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(cell.split()))


def as_markdown(table: TextTable) -> str:
    head, *rows = ([_as_text(cell) for cell in row] for row in table.rows)
    rule = ["---:" if side == "r" else ":---" for side in table.alignment]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))
    below = [*map(_as_text, table.remarks), *(f"`{each}`" for each in table.signatures)]
    return lines + "".join(f"\n{line}\n" for line in below)


def as_latex(table: TextTable) -> str:
    head, *rows = (
        " & ".join(" ".join(cell.split()).translate(_LATEX) for cell in row) + r" \\"
        for row in table.rows
    )
    signature = "; ".join(table.signatures).translate(_LATEX)
    signature = signature.replace(r"\textbar{}", r"\textbar\allowbreak{}")
    lines = (
        r"% Needs \usepackage{booktabs,longtable}.",
        rf"\begin{{longtable}}{{{table.alignment}}}",
        rf"\caption{{Scored as \texttt{{{signature}}}}} \\",
        *(r"\toprule", head, r"\midrule", r"\endhead", *rows, r"\bottomrule", r"\end{longtable}"),
        *(line.translate(_LATEX) for line in table.remarks),
    )
    return "\n".join(lines) + "\n"
