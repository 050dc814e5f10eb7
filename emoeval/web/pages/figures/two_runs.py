"""Figures that compare two runs: the tested difference, where they differ, and each item."""

from collections.abc import Iterator, Mapping

from emoeval.analysis.compare import CLEAR_LEAD, FAILING, compare
from emoeval.analysis.findings import findings_between
from emoeval.analysis.query import link_ending, token
from emoeval.formatting import counted, figure
from emoeval.web.charts.badges import X_SHAPE, badge_colour, badge_shape
from emoeval.web.charts.chart_types import Axis, sample_of_dots, scatter
from emoeval.web.charts.style import INK, MUTED
from emoeval.web.pages.figures.one_run import pattern_findings
from emoeval.web.pages.page import Figure, Finding
from emoeval.web.pages.selection import Selection


def two_runs(selection: Selection) -> Iterator[Figure]:
    first, second = selection.focus.id, selection.rival.id
    return compared(selection, first, second, selection.badges_of([first, second]))


def compared(
    selection: Selection, first: str, second: str, badges: Mapping[str, int]
) -> Iterator[Figure]:
    """Three figures on two runs. The last is a scatter, unless the kind has `item_by_item`."""
    found = compare(selection.results, first, second)
    subject = "They average"
    if selection.results.query.metric:
        subject = f"Their {selection.metric.title} is"
    about = (
        f"On the {counted(len(found.pairs), 'item')} that both have a score for. "
        f"{subject} {figure(found.scores[0], 2)} and {figure(found.scores[1], 2)} there."
    )
    findings = [Finding(found.in_words(selection.name(first), selection.name(second)), firm=True)]
    if item_by_item := getattr(selection.pack.kind.views, "item_by_item", None):
        each_item = item_by_item(selection, first, second)
    else:
        about += (
            f" A win is a lead of {CLEAR_LEAD} points or more, unless both score under {FAILING} "
            "and so fail."
        )
        for outcome, (words, link) in _outcomes(selection, first, second).items():
            count = len(found.items(outcome))
            findings.append(Finding(f"{words} on {counted(count, 'item')}.", link if count else ""))
        each_item = _two_scores(selection, first, second, badges)
    yield Figure("How far apart are they?", about, findings)

    patterns = findings_between(selection.results, first, second)
    about = "" if patterns else "No kind of item sets them apart by more than luck would."
    yield Figure("Where they differ", about, pattern_findings(selection, patterns, first, second))
    yield each_item


def _outcomes(selection: Selection, first: str, second: str) -> dict[str, tuple[str, str]]:
    """The words for each way that an item can turn out, and a link to those items."""

    def link(items_filter: str, *runs: str) -> str:
        return selection.explore_link(items_filter, runs=runs, sort="worst", alone=True)

    def win(winner: str, loser: str) -> tuple[str, str]:
        return f"{selection.name(winner)} wins", link(token("beats", winner, loser), loser, winner)

    return {
        "first wins": win(first, second),
        "second wins": win(second, first),
        "both fail": ("Both fail", link(token("both-fail", first, second), first, second)),
        "level": ("Level", link(token("level", first, second), first, second)),
    }


def _two_scores(selection: Selection, first: str, second: str, badges: Mapping[str, int]) -> Figure:
    """A dot for each item, at the first run's score across and the second run's score up."""
    outcomes = _outcomes(selection, first, second)
    pairs, sampled = sample_of_dots(compare(selection.results, first, second).pairs)
    table = pairs[["item", "first", "second"]].assign(
        group=[outcomes[outcome][0] for outcome in pairs["outcome"]],
        link=[outcomes[x.outcome][1] + link_ending("item", x.item) for x in pairs.itertuples()],
    )
    looks = [(badge_colour(badges[run]), badge_shape(badges[run])) for run in (first, second)]
    looks += [(INK, X_SHAPE), (MUTED, "circle")]
    groups = {words: look for (words, _), look in zip(outcomes.values(), looks, strict=True)}
    low = min(0, table["first"].min(), table["second"].min())
    across = Axis("first", selection.name(first), [low, 100])
    up = Axis("second", selection.name(second), [low, 100])
    chart = scatter(table, across, up, groups, guide=(low, low, 100, 100))
    about = f"Below the dashed line, {selection.name(first)} did better.{sampled}"
    return Figure("Each item’s two scores", about, chart=chart)
