"""The leaderboard as a table of text, with its signature."""

from emoeval.analysis.judge_agreement import judged_by
from emoeval.exports.text_tables import TextTable
from emoeval.formatting import counted, figure, span
from emoeval.pages.selection import Selection

HEADINGS = ("Rank", "Model", "Score", "95% interval", "Plausible ranks", "Readable", "Note")
ALIGNMENT = "rlrrrrl"


def _headings(selection: Selection) -> list[str]:
    return [selection.metric.title if each == "Score" else each for each in HEADINGS]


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
        for row in selection.board.to_dict("records")
        if row["run"] in (selection.named_runs or selection.results.runs)
    ]


def _remarks(selection: Selection) -> list[str]:
    judge = selection.results.judge if selection.pack.kind.needs_judge else None
    remarks = [" ".join(judged_by(selection.library, judge).split())] if judge else []
    if whole := selection.results.part_of:
        items = len(selection.pack.items), len(whole.pack.items)
        remarks.append("Ranked on {} shared items, of {}.".format(*items))
    if damage := selection.results.damage:
        remarks.append(f"Damaged or outdated run files: {counted(len(damage), 'place')} left out.")
    return remarks


def board_table(selection: Selection) -> TextTable:
    rows = [_headings(selection), *_cells(selection)]
    signature = selection.statistic.signature(selection.results)
    return TextTable(rows, ALIGNMENT, _remarks(selection), [signature])
