"""What the app draws for choice items: who picked each option, and a run's confusions."""

from collections.abc import Iterator, Sequence
from functools import partial

from emoeval.analysis.cards import Card
from emoeval.analysis.compare import right_and_wrong
from emoeval.analysis.metrics import metric_values
from emoeval.analysis.query import token
from emoeval.analysis.results import Row
from emoeval.formatting import Cell, TextTable, figure
from emoeval.kinds import Pack
from emoeval.kinds.choice import analysis
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.web.charts.chart_types import Axis, heat_map, scatter
from emoeval.web.charts.style import ACCENT
from emoeval.web.pages.figures.one_run import class_table, item_counts
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection
from emoeval.web.pages.spreads import OptionLine, option_lines


def spread(
    pack: Pack, item: ChoiceItem, cards: Sequence[Card], crowd: Sequence[Row]
) -> list[list[OptionLine]]:
    return [
        option_lines(part.name, part.labels, part.reference, part.votes, cards, crowd)
        for part in item.parts
    ]


def _confusion_matrices(selection: Selection, run: str) -> Iterator[Figure]:
    every_pick = analysis.picks(selection.results, run)
    show = "gallery" if selection.has_clips else ""
    for (lettered, part), picks in every_pick.groupby(["lettered", "part"]):
        link = partial(selection.worst_link, run, "picked", part, show=show)
        table, shade, remark = item_counts(picks, "replies", ["reference", "picked"], link)
        table["outlined"] = table["reference"] == table["picked"]
        if as_shares := selection.view.analyse.cells == "shares":
            share = 100 * table[shade] / table.groupby("reference")[shade].transform("sum")
            table = table.assign(share=share, text=share.map("{:.0f}%".format))
        views = {
            "Counts": selection.view.link(cells="") if as_shares else "",
            "Shares of a row": "" if as_shares else selection.view.link(cells="shares"),
        }
        labels = {*table["reference"], *table["picked"]}
        options = sorted(labels - {analysis.NO_ANSWER})
        across = Axis("picked", "It picked", [*options, *labels & {analysis.NO_ANSWER}])
        down = Axis("reference", "Answer key", options)
        title = "Confusion matrix, by letter" if lettered else "Confusion matrix"
        yield Figure(
            f"{title}: {part}" if every_pick["part"].nunique() > 1 else title,
            "Outlined cells are right." + ("" if as_shares else remark),
            chart=heat_map(table, across, down, "share" if as_shares else shade),
            views=views,
        )


def _calibration(selection: Selection, run: str) -> Iterator[Figure]:
    """For a run that gives probabilities, how often it is right at each level of confidence."""
    values = metric_values(selection.results, run)
    if "ece" not in values:
        return
    bins = analysis.reliability(selection.results, run)
    edges = [(low, low + analysis.BIN_POINTS) for low in bins.pop("low")]
    links = [selection.worst_link(run, "confidence", *each) for each in edges]
    gap = ((bins["confidence"] - bins["right"]) * bins["count"]).sum() / bins["count"].sum()
    text = (
        f"It is {figure(abs(gap))} points {'more' if gap > 0 else 'less'} sure than it is right. "
        f"Its calibration error is {figure(values['ece'], 3)}, and its Brier score "
        f"{figure(values['brier'], 3)}."
    )
    chart = scatter(
        bins.assign(group="Answers", link=links),
        Axis("confidence", "Its probability for its answer, %", [0, 100]),
        Axis("right", "How often it was right, %", [0, 100]),
        {"Answers": (ACCENT, "circle")},
        (0, 0, 100, 100),
    )
    about = "Ten bins, larger where they hold more items. Below the dashed line, it is too sure."
    yield Figure("Is it right as often as it says?", about, [Finding(text)], chart)


def item_by_item(selection: Selection, first: str, second: str) -> Figure:
    """A two-by-two table of the items that each of two runs gets right and wrong."""
    one, other = selection.name(first), selection.name(second)

    def cell(*outcomes: str) -> Cell:
        count = len(right_and_wrong(selection.results, first, second, *outcomes))
        runs = (second, first) if outcomes == ("right", "wrong") else (first, second)
        items_filter = token("pair", first, second, *outcomes)
        link = selection.explore_link(items_filter, runs=runs, sort="worst", alone=True)
        return Cell(f"{count:,}", link if count else "", bold=outcomes[0] != outcomes[1])

    sides = ("right", "wrong")
    table = TextTable(
        ["", *(f"{other} is {column}" for column in sides)],
        [[f"{one} is {row}", *(cell(row, column) for column in sides)] for row in sides],
    )
    about = "The bold counts are where they differ. Each count opens its items."
    if any(selection.results.runs[run].samples > 1 for run in (first, second)):
        about += " A run is right where half of its samples or more are."
    return Figure("Who got each item right", about, table=table)


FIGURES = (_confusion_matrices, partial(class_table, filter_name="class"), _calibration)
