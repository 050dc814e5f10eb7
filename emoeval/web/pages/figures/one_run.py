"""Figures of where one run goes wrong. Each kind of item builds more from the parts here."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from emoeval.analysis import mistakes
from emoeval.analysis.classes import class_items, per_class
from emoeval.analysis.findings import findings_of, why_no_findings
from emoeval.analysis.findings.pattern import ErrorPattern
from emoeval.analysis.metrics import metric_values, metrics_of
from emoeval.analysis.query import token
from emoeval.formatting import Cell, TextTable, counted, figure, listed, signed
from emoeval.web.charts.chart_types import count_bars
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection

REVISION_EFFECTS = {"helped": "Better", "kept": "The same", "hurt": "Worse"}
OUTCOMES = ("found", "missed", "added")
CLASS_METRICS = ("uar", "micro_f1", "macro_f1")


def one_run(selection: Selection) -> Iterator[Figure]:
    kinds_figures = getattr(selection.pack.kind.views, "FIGURES", ())
    for draw in (_patterns, *kinds_figures, _problems, _revision):
        yield from draw(selection, selection.focus.id)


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
    table = mistakes.count_by(rows, *columns)
    table["link"] = [link(*group) for group in table[list(columns)].itertuples(index=False)]
    if table["rows"].equals(table["count"]):
        return ItemCounts(table.drop(columns="rows"), "count", "")
    remark = f" Each number counts items, and an item may have several {noun}."
    if len(columns) > 1:
        remark += f" The shade counts {noun}."
    return ItemCounts(table.rename(columns={"rows": noun}), noun, remark)


def pattern_findings(
    selection: Selection, patterns: Sequence[ErrorPattern], *runs: str
) -> list[Finding]:
    """A finding for each pattern in one run's errors, or in where two runs differ."""
    return [
        Finding(
            f"{pattern.claim}.",
            selection.explore_link(
                token("finding", pattern.key, *runs), runs=runs, sort="worst", alone=len(runs) > 1
            ),
            f"See the {counted(len(pattern.items), 'item')}",
            bars=pattern.bars,
        )
        for pattern in patterns
    ]


def _patterns(selection: Selection, run: str) -> Iterator[Figure]:
    findings = pattern_findings(selection, findings_of(selection.results, run), run)
    about = "" if findings else why_no_findings(selection.results, run)
    yield Figure("What it gets wrong most", about, findings)


def _problems(selection: Selection, run: str) -> Iterator[Figure]:
    problems = mistakes.problems(selection.results, run)
    if problems.empty:
        return
    link = partial(selection.worst_link, run, "problem")
    table, _, remark = item_counts(problems, "replies", ["problem"], link)
    table["name"] = table.pop("problem").str.replace("_", " ")
    chart = count_bars(table.sort_values("count", ascending=False), "Items")
    yield Figure("Replies with no score, by cause", remark.strip(), chart=chart)


def _revision(selection: Selection, run: str) -> Iterator[Figure]:
    """Whether the run's revised answers scored better than its first answers."""
    changes = mistakes.revisions(selection.results, run)
    if changes.empty:
        return
    link = partial(selection.worst_link, run, "revision")
    table, _, remark = item_counts(changes, "replies", ["effect"], link)
    # Every effect gets a bar and a link, even an effect that no reply had.
    table = table.set_index("effect").drop(columns="link").reindex(REVISION_EFFECTS, fill_value=0)
    table.insert(0, "name", [*REVISION_EFFECTS.values()])
    table["link"] = table.index.map(link)
    about = f"The {counted(len(changes), 'reply', 'replies')} that can be read before and after."
    finding = Finding(f"Revising moved its mean score by {signed(changes['change'].mean())}.")
    yield Figure("What revision changed", about + remark, [finding], count_bars(table, "Items"))


def class_table(selection: Selection, run: str, filter_name: str) -> Iterator[Figure]:
    """The run's precision, recall and F1 for each class, such as "anger".

    `filter_name` is the kind's filter that takes a run, one of the `OUTCOMES` and a class.
    """
    classes, values = per_class(selection.results, run), metric_values(selection.results, run)
    if classes.empty:
        return
    terms = selection.pack.kind.analysis.class_terms(selection.results, run)

    def cell(name: str, outcome: str) -> Cell:
        count = len(class_items(terms, name, outcome))
        link = selection.worst_link(run, filter_name, outcome, name)
        return Cell(f"{count:,}", link if count else "")

    headings = "Class", *map(str.title, OUTCOMES), "Precision", "Recall", "F1"
    rows = [
        [
            name,
            *(cell(name, outcome) for outcome in OUTCOMES),
            *(figure(100 * share) for share in shares),
        ]
        for name, _, *shares in classes.itertuples()
    ]
    metrics = metrics_of(selection.pack)
    measured = [name for name in CLASS_METRICS if name in values]
    overall = [f"{metrics[name].title} is {figure(100 * values[name])}" for name in measured]
    about = f"{listed(overall)}. “Added” counts the items where it was given and is wrong."
    yield Figure("Class by class", about, table=TextTable(headings, rows))
