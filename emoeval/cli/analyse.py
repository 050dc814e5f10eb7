"""The commands that rank runs, test a difference, check a pack, and profile models."""

import shutil
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from emoeval.analysis.query import RANKING_OPTIONS, Query
from emoeval.cli.asking import tell_agreement
from emoeval.cli.options import AsJson, PackName, RunName, open_all_packs, open_results, query_flags
from emoeval.cli.output import hyphened, print_json, print_table, say, tell
from emoeval.formatting import (
    TextTable,
    counted,
    difference_from_key,
    figure,
    interval_figures,
    short_name,
)

if TYPE_CHECKING:
    import pandas as pd

    from emoeval.analysis.profile import AboveChance, Profile
    from emoeval.analysis.results import Results

SUSPECTS_SHOWN, GAPS_SHOWN = 15, 8
ROOMY_TERMINAL = 140  # columns; a narrower terminal gets the other metrics as a second table
CLASS_HEADINGS = {
    "items": "Items",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "pearson": "r",
    "ccc": "CCC",
    "mean_gap": "Mean gap",
}


@query_flags()
def leaderboard(
    pack: PackName,
    by: Annotated[str | None, Option(metavar="TAG", help="Break the scores down by a tag.")] = None,
    classes: Annotated[
        bool, Option("--classes", help="Add each class's F1, or each rated label's CCC.")
    ] = False,
    bertscore: Annotated[
        bool, Option("--bertscore", help="Add BERTScore, where the references are texts.")
    ] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Rank a pack's runs, scored from their raw replies."""
    from emoeval.analysis.leaderboard_columns import full_leaderboard, leaderboard_summary
    from emoeval.analysis.shared_items import shared_sets

    results = open_results(pack, as_reported=not as_json, **options)
    board = full_leaderboard(results, by, classes, bertscore)
    if as_json:
        print_json(leaderboard_summary(results, board))
        return
    remarks = _print_tables(results, board)
    if classes:
        for run, own in board.set_index("run")["classes"][results.respondents].items():
            say()
            print_table(_class_table(results.runs[str(run)].label, own))
    if results.query.shared:
        remarks.append(f"Ranked on the {len(results.pack.items)} items that these runs share.")
    elif sets := shared_sets(results):
        tell(
            f"--shared would rank {sets[0].runs} runs on the {sets[0].items} items that they share."
        )
    say("", *filter(None, remarks), board.attrs["signature"])
    tell_agreement(results, results.respondents)


def _print_tables(results: "Results", board: "pd.DataFrame") -> list[str]:
    """Print the leaderboard and any breakdown by tag. Returns the remarks to print under them."""
    from emoeval.analysis.leaderboard import how_tested, note_on, too_few_to_rank
    from emoeval.analysis.leaderboard_columns import about_columns, metric_columns
    from emoeval.analysis.slices import FEW_ITEMS
    from emoeval.exports.board import leaderboard_table

    columns, rows = metric_columns(results, board), board.to_dict("records")
    names = [results.runs[run].label for run in board["run"]]
    remarks = [too_few_to_rank(results), how_tested(results), *about_columns(columns, board)]
    second_table: list[tuple[str, list[str]]] = []  # each column's heading and cells
    if sys.stdout.isatty() and shutil.get_terminal_size().columns < ROOMY_TERMINAL:
        for column in columns[1:]:
            cells = [figure(column.values.get(run), 2) for run in board["run"]]
            second_table.append((column.heading, cells))
        del columns[1:]
    for value in sorted({value for row in rows for value in row.get("by", ())}):
        second_table.append((value, [_slice_score(row["by"].get(value)) for row in rows]))
    if any(cell["few"] for row in rows for cell in row.get("by", {}).values()):
        remarks.append(f"A score in brackets rests on fewer than {FEW_ITEMS} items.")

    before = {"Model": names, "Date": list(board["date"])}
    after = {"Note": [note_on(row, unranked="") for row in rows]}
    print_table(leaderboard_table(results, board, columns, before, after))
    if second_table:
        headings, figures = zip(*second_table, strict=True)
        say()
        print_table(TextTable(["Model", *headings], list(zip(names, *figures, strict=True))))
    return remarks


def _slice_score(cell: Mapping[str, Any] | None) -> str:
    score = figure(cell["score"] if cell else None, 0)
    return f"({score})" if cell and cell["few"] else score


def _class_table(label: str, classes: Mapping[str, Mapping[str, float]]) -> TextTable:
    def shown(key: str, value: float) -> str:
        if key == "items":
            return f"{value:g}"
        return figure(value, 2) if key == "mean_gap" else figure(100 * value)

    keys = next(iter(classes.values()), {})
    rows = [[name, *(shown(key, own[key]) for key in keys)] for name, own in classes.items()]
    return TextTable((label, *(CLASS_HEADINGS[key] for key in keys)), rows)


@query_flags()
def compare(
    pack: PackName, first: RunName, second: RunName, as_json: AsJson = False, **options: Any
) -> None:
    """Test the difference between two runs: the first minus the second, item by item."""
    from emoeval.api.reports import comparison_with_findings

    results = open_results(pack, [first, second], as_reported=not as_json, **options)
    found = comparison_with_findings(results, first, second)
    if as_json:
        print_json(found)
        return
    say(hyphened(found["summary"]), "")
    rows = [
        (name, len(ids), ", ".join(ids[:GAPS_SHOWN])) for name, ids in found["outcomes"].items()
    ]
    print_table(TextTable(("Outcome", "Items", "Widest gaps"), rows, text_columns=(0, 2)))
    say("", *(each["text"] for each in found["findings"]), found["signature"])


@query_flags("shared", *RANKING_OPTIONS)
def audit(pack: PackName, as_json: AsJson = False, **options: Any) -> None:
    """Check the pack itself: baselines, shortcuts, near-duplicate runs and suspect references."""
    from emoeval.analysis.audit import FEWEST_ON_PANEL, PANEL_TOO_SMALL
    from emoeval.api.reports import audit_summary

    results = open_results(pack, **options)
    found = audit_summary(results)
    if as_json:
        print_json(found)
        return
    rows = [(row["model"], figure(row["score"], 2), row["beats"]) for row in found["baselines"]]
    print_table(TextTable(("Blind baseline", "Score", "Runs it beats"), rows))
    for shortcut in found["shortcuts"]:
        say("", f"A shortcut: {shortcut['text']}")
    say("", f"{counted(len(found['duplicates']), 'pair')} of near-duplicate runs")
    for row in found["duplicates"]:
        say(f"  {row['same']:.0%} alike: {row['first']} and {row['second']}")
    suspects = counted(len(found["suspect"]), "suspect reference")
    if len(found["panel"]) < FEWEST_ON_PANEL:
        say("", PANEL_TOO_SMALL)
    else:
        say("", f"{suspects}, by the {len(found['panel'])} strongest runs")
    for row in found["evidence"][:SUSPECTS_SHOWN]:
        reference = results.pack.item(row["item"]).reference
        say(f"  item {row['item']}: they say {difference_from_key(row['consensus'], reference)}")
    say("", results.signature)


@query_flags("shared", *RANKING_OPTIONS)
def profile(
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="May be repeated. Default: the three most widely run."),
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Show each model's scores by area of skill, such as recognition or theory of mind."""
    from emoeval.analysis.emobench_m import levels_table
    from emoeval.analysis.profile import Profile
    from emoeval.api.reports import profile_report

    report = profile_report(open_all_packs(), model or [], Query.of("", **options))
    if as_json:
        print_json(report.summary())
        return
    for name in report.models:
        _print_profile(Profile(report.packs, name))
    say("Scores are above chance: random answers score 0, and the reference 100.")
    say("Each mean is of one model's own packs. To compare models, use `emoeval table`.")
    if report.has_emobench_m:
        table = levels_table(report.packs.library)
        say("", table.caption)
        print_table(table)
        say("", *table.remarks)


def _print_profile(profile: "Profile") -> None:
    def figures(measured: "AboveChance") -> list[str]:
        score, low, high, items = measured
        return [figure(score), interval_figures(low, high), f"{items:,}"]

    rows = []
    for area in profile.areas:
        if area.mean:
            rows.append([area.name, *figures(area.mean), ""])
        else:
            command = profile.command_to_fill(area)
            rows.append([area.name, "gap", "", "", command and f"to fill it: {command}"])
        for each in area.scores:
            note = each.left_out and f"not counted: {each.left_out}"
            rows.append([f"  {each.results.pack.name}", *figures(each.measured), note])
    headings = short_name(profile.model), "Score", "95% interval", "Items", "Note"
    print_table(TextTable(headings, rows, text_columns=(0, 4)))
    weakest = hyphened(profile.weakest_link_in_words)
    say("", *filter(None, [weakest, *profile.doubts]), "")
