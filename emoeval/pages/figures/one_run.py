"""Figures of where one run goes wrong."""

from collections.abc import Iterator

import pandas as pd

from emoeval.analysis import mistakes
from emoeval.analysis.filters import scored_by, token
from emoeval.analysis.four_metrics import four_metrics
from emoeval.analysis.slices import SMALLEST_SLICE, weak_slices
from emoeval.charts.planes import Axis, grid
from emoeval.charts.rows import counts, intervals
from emoeval.charts.style import ACCENT
from emoeval.pages.figures.figure import Figure, Finding
from emoeval.pages.figures.item_counts import item_counts
from emoeval.pages.figures.standings import dressed_board, scores
from emoeval.pages.selection import Selection
from emoeval.words import chance, counted, figure, listed, signed

SLICES_SHOWN = 3
LABELS_EACH_WAY = 7
EFFECTS = {"helped": "Better", "kept": "The same", "hurt": "Worse"}


def one_run(selection: Selection) -> Iterator[Figure]:
    for draw in (
        _slices,
        _problems,
        _bias,
        _calibration,
        _confusions,
        _revision,
        _channels,
        _metrics,
    ):
        yield from draw(selection, selection.focus.id)


def _link(selection: Selection, run: str, name: str, *arguments: object) -> str:
    return selection.opening(token(name, *arguments), runs=[run], sort="worst")


def _slices(selection: Selection, run: str) -> Iterator[Figure]:
    slices = weak_slices(selection.results, run)
    weak = slices[slices["score"] < slices["rest"]]
    findings, scored = [], scored_by(selection.results, run)
    if not slices["real"].any():
        findings.append(Finding("No slice is weaker than the rest by more than chance would give."))
    for row in weak.head(max(SLICES_SHOWN, slices["real"].sum())).itertuples():
        peers = f" Other runs average {figure(row.peers)} there." if pd.notna(row.peers) else ""
        text = (
            f"Where {row.tag} is “{row.value}” it scores {figure(row.score)} on {row.items} items, "
            f"against {figure(row.rest)} elsewhere. That "
            f"{'is a real weakness' if row.real else 'could be chance'} ({chance(row.corrected)})."
        )
        tagged = token("tag", row.tag, row.value)
        link = selection.opening(tagged, *scored, runs=[run], sort="worst")
        findings.append(Finding(text + peers, link, firm=row.real))
    if slices.empty:
        findings = [Finding(f"No tag splits its items into groups of {SMALLEST_SLICE} or more.")]
    about = f"{counted(len(slices), 'slice')} tried, and each p-value corrected for that."
    yield Figure("Weakest slices", about, findings)


def _problems(selection: Selection, run: str) -> Iterator[Figure]:
    title = "Replies with no score, by cause"
    table, _, remark = item_counts(mistakes.problems(selection.results, run), "replies", "problem")
    if table.empty:
        yield Figure(title, findings=[Finding("Every reply could be read.")])
        return
    table = table.sort_values("count", ascending=False)
    links = [_link(selection, run, "problem", run, problem) for problem in table["problem"]]
    table = table.assign(name=table.pop("problem").str.replace("_", " "), link=links)
    about = f"Under the {selection.results.protocol.reader} reader.{remark}"
    yield Figure(title, about, chart=counts(table, "Items"))


def _bias(selection: Selection, run: str) -> Iterator[Figure]:
    bias = mistakes.label_bias(selection.results, run)
    if bias.empty:
        return
    # By the end of the interval nearer to zero, so that three stray items do not top the list.
    over = bias[bias["bias"] > 0].nlargest(LABELS_EACH_WAY, "low")
    under = bias[bias["bias"] < 0].nsmallest(LABELS_EACH_WAY, "high")
    table = pd.concat([over, under]).sort_values("bias", ascending=False)
    table = table.rename(columns={"label": "name"}).assign(
        colour=ACCENT,
        shape="circle",
        hollow=(table["low"] <= 0) & (table["high"] >= 0),
        link=[_link(selection, run, "rating", run, label) for label in table["label"]],
    )
    error = mistakes.ratings(selection.results, run)["error"].mean()
    text = f"Its ratings are {signed(error, 2)} from the reference on average."
    for verb, labels in (("over", over[over["low"] > 0]), ("under", under[under["high"] < 0])):
        if len(labels):
            text += f" It most clearly {verb}-rates {listed(list(labels['label'][:3]))}."
    yield Figure(
        "What it over-rates and under-rates",
        f"The clearest {len(table)} of {len(bias)} labels with {mistakes.LEAST_LABEL_ITEMS} items "
        "or more. The intervals are not corrected for that; a hollow mark’s includes zero.",
        [Finding(text)],
        intervals(table, "bias", "Rating less reference", [0], (-1, 1)),
    )


def _calibration(selection: Selection, run: str) -> Iterator[Figure]:
    ratings = mistakes.ratings(selection.results, run)
    table, weight, remark = item_counts(ratings, "ratings", "reference", "rating")
    if table.empty:
        return
    cells = zip(table["reference"], table["rating"], strict=True)
    table = table.assign(
        text=table["count"],
        outlined=table["reference"] == table["rating"],
        link=[_link(selection, run, "rated", run, *cell) for cell in cells],
    )
    scale = list(range(selection.pack.scale[0], selection.pack.scale[1] + 1))
    across, down = Axis("reference", "Reference", scale), Axis("rating", "Its rating", scale[::-1])
    about = f"Outlined cells agree; those above are over-rated.{remark}"
    chart = grid(table, across, down, weight)
    yield Figure("Ratings against references", about, chart=chart)


def _confusions(selection: Selection, run: str) -> Iterator[Figure]:
    parts = mistakes.picks(selection.results, run).groupby("part", sort=False)
    for part, picks in parts:
        table, weight, remark = item_counts(picks, "replies", "reference", "picked")
        cells = zip(table["reference"], table["picked"], strict=True)
        table = table.assign(
            text=table["count"],
            outlined=table["reference"] == table["picked"],
            link=[_link(selection, run, "picked", run, part, *cell) for cell in cells],
        )
        said = {*table["reference"], *table["picked"]}
        options = sorted(said - {mistakes.NO_ANSWER})
        across = Axis("picked", "It picked", [*options, *said & {mistakes.NO_ANSWER}])
        findings = [
            Finding(
                f"Most often it mistakes “{row['reference']}” for “{row['picked']}”, "
                f"on {counted(row['count'], 'item')}.",
                row["link"],
            )
            for row in table[~table["outlined"]].nlargest(1, weight).to_dict("records")
        ]
        yield Figure(
            "Confusion matrix" + (f": {part}" if len(parts) > 1 else ""),
            f"Outlined cells are right.{remark}",
            findings,
            grid(table, across, Axis("reference", "Reference", options), weight),
        )


def _revision(selection: Selection, run: str) -> Iterator[Figure]:
    changes = mistakes.revisions(selection.results, run)
    if changes.empty:
        return
    table, _, remark = item_counts(changes, "replies", "effect")
    table = table.set_index("effect").reindex([*EFFECTS], fill_value=0)
    table.insert(0, "name", [*EFFECTS.values()])
    table["link"] = [_link(selection, run, "revision", run, effect) for effect in EFFECTS]
    about = f"The {counted(len(changes), 'reply', 'replies')} whose two passes can both be read."
    yield Figure(
        "What revision changed",
        about + remark,
        [Finding(f"Revising moved its mean score by {signed(changes['change'].mean())}.")],
        counts(table, "Items"),
    )


def _channels(selection: Selection, run: str) -> Iterator[Figure]:
    """The same model on other channels, or failing that every run that names its channels."""
    runs = [each for each in selection.results.runs.values() if each.channels]
    kin = [each for each in runs if each.model == selection.focus.model]
    for group in (kin, runs):
        given = {each.id: " + ".join(each.channels) for each in group}
        if len(set(given.values())) > 1:
            board = dressed_board(selection)
            board = board[board["run"].isin(given) | (board["run"] == "baseline-random")]
            names = (board["run"].map(given) + ": " + board["name"]).fillna(board["name"])
            whose = "its model" if group is kin else "each run"
            yield scores(board.assign(name=names), f"Score by the channels {whose} was given")
            return


def _metrics(selection: Selection, run: str) -> Iterator[Figure]:
    findings = []
    for name, found in four_metrics(selection.library, selection.results, run).items():
        value = (
            f"{figure(found.value)} on {counted(found.items, 'item')}" if found.items else "missing"
        )
        findings.append(Finding(f"{name.capitalize()}: {value}. {found.note}"))
    yield Figure("Four metrics", "Each out of 100.", findings)
