"""The leaderboard as Markdown or LaTeX, with its signature."""

import re

from emoeval.analysis.judge_agreement import judged_by
from emoeval.analysis.ranks import ranked_board
from emoeval.formatting import counted, figure, span
from emoeval.pages.selection import Selection

HEADINGS = ("Rank", "Model", "Score", "95% interval", "Plausible ranks", "Readable", "Note")
ALIGNMENT = "rlrrrrl"

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "–": "--"}
)


def _cells(selection: Selection) -> list[list[str]]:
    return [
        [
            str(row["rank"] or ""),
            " ".join(selection.results.runs[row["run"]].label.split()),
            figure(row["score"], 2),
            f"{figure(row['low'])} to {figure(row['high'])}",
            span(row["best_rank"], row["worst_rank"]) if row["rank"] else "",
            f"{row['readable']}/{row['answered']}",
            f"not ranked: {row['caveat']}" if row["caveat"] else row["origin"],
        ]
        for row in ranked_board(selection.results).to_dict("records")
        if row["run"] in (selection.named_runs or selection.results.runs)
    ]


def _remarks(selection: Selection) -> list[str]:
    judge = selection.results.judge if selection.pack.kind.needs_judge else None
    remarks = [" ".join(judged_by(selection.library, judge).split())] if judge else []
    if damage := selection.results.damage:
        remarks.append(f"Damaged or outdated run files: {counted(len(damage), 'place')} left out.")
    return remarks


def _as_text(cell: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell)


def as_markdown(selection: Selection) -> str:
    rows = [[_as_text(c) for c in row] for row in _cells(selection)]
    rule = ["---:" if side == "r" else ":---" for side in ALIGNMENT]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (HEADINGS, rule, *rows))
    remarks = "".join(f"\n{_as_text(line)}\n" for line in _remarks(selection))
    return f"{table}{remarks}\n`{selection.results.signature}`\n"


def as_latex(selection: Selection) -> str:
    head, *rows = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in (HEADINGS, *_cells(selection))
    )
    signature = selection.results.signature.translate(_LATEX)
    signature = signature.replace(r"\textbar{}", r"\textbar\allowbreak{}")
    lines = (
        r"% Needs \usepackage{booktabs,longtable}.",
        rf"\begin{{longtable}}{{{ALIGNMENT}}}",
        rf"\caption{{Scored as \texttt{{{signature}}}}} \\",
        *(r"\toprule", head, r"\midrule", r"\endhead", *rows, r"\bottomrule", r"\end{longtable}"),
        *(line.translate(_LATEX) for line in _remarks(selection)),
    )
    return "\n".join(lines) + "\n"
