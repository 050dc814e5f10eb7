"""EmoBench-M's table of levels, for the runs here and for those that its authors published.

That benchmark has three levels, each of several scenarios. A scenario is imported as one pack.
"""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any

import pandas as pd

from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.errors import EmoevalError
from emoeval.formatting import Cell, TextTable, figure, listed
from emoeval.imports.emobench_m import LEVELS, SCENARIOS, Scenario

AVERAGES = (*LEVELS, "Overall")
# From EmoBench-M's README (Hu et al. 2025), in the order of AVERAGES.
PUBLISHED = {
    "Humans": (62.0, 84.4, 72.7, 73.0),
    "Gemini-2.0-Flash": (61.4, 53.4, 72.0, 62.3),
    "Qwen2-Audio-7B-Instruct": (59.9, 43.3, 55.7, 53.0),
    "Emotion-LLaMA": (36.9, 30.7, 54.1, 40.6),
    "Random": (23.1, 19.8, 33.3, 25.4),
}
ABOUT = (
    "A level is the plain mean of its scenarios, and is missing unless all have a score. "
    "The published rows are its authors’ own figures, for reference: they had other judges "
    "and read replies in other ways, so they are not ranked with the runs here."
)


def installed_scenarios(library: Library) -> list[Scenario]:
    folders = library.pack_folders()
    return [scenario for scenario in SCENARIOS if scenario.pack in folders]


def level_averages(library: Library) -> pd.DataFrame:
    """A row for each model here, best first; then the published rows, which take no rank.

    Beside the AVERAGES, `scenarios` has the scores that count, and `lacking` why the rest do not.
    """
    absent = {scenario.pack: "not imported" for scenario in SCENARIOS}
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for scenario in installed_scenarios(library):
        try:
            results = library.results(scenario.pack)
        except EmoevalError:
            absent[scenario.pack] = "damaged"
            continue
        absent[scenario.pack] = "no run"
        board = standings(results)
        # Of two runs with one label, prefer a whole one. The score plays no part.
        for row in board.sort_values(["ranked", "run"], ascending=[False, True]).itertuples():
            if row.origin != "baseline":
                found[results.runs[row.run].label].setdefault(scenario.pack, row)
    rows = [_averaged(model, each, absent) for model, each in sorted(found.items())]
    rows.sort(key=lambda row: math.inf if row["lacking"] else -row["Overall"])
    rows += [
        {"model": model, "published": True, **dict(zip(AVERAGES, averages, strict=True))}
        | {"scenarios": {}, "lacking": {}}
        for model, averages in PUBLISHED.items()
    ]
    table = pd.DataFrame(rows)
    ranks = table["Overall"][~table["published"]].round(9).rank(method="min", ascending=False)
    return table.assign(rank=ranks).astype({"rank": "Int64"})


def _averaged(model: str, rows: dict[str, Any], absent: dict[str, str]) -> dict[str, Any]:
    """`rows` are the model's standings by pack. `absent` says why a pack may have no such row."""
    scores = {pack: row.score for pack, row in rows.items() if row.ranked}
    levels = {
        level: fmean(scores.get(scenario.pack, math.nan) for scenario in scenarios)
        for level, scenarios in LEVELS.items()
    }
    lacking = {
        pack: rows[pack].caveat if pack in rows else why
        for pack, why in absent.items()
        if pack not in scores
    }
    averages = levels | {"Overall": fmean(levels.values())}
    return {"model": model, "published": False, **averages, "scenarios": scores, "lacking": lacking}


def levels_table(library: Library) -> TextTable:
    """The level averages for people to read. A level links to the model's weakest scenario."""
    rows, remarks = [], [ABOUT]
    for row in level_averages(library).to_dict("records"):
        cells = [Cell(f"{row['model']} (published)" if row["published"] else row["model"])]
        for level in AVERAGES:
            packs = [each.pack for each in LEVELS.get(level, ()) if each.pack in row["scenarios"]]
            weakest = min(packs, key=row["scenarios"].get, default="")
            cells.append(
                Cell(figure(row[level]), weakest and Query(weakest).link(tab="leaderboard"))
            )
        rows.append(cells)
        if row["lacking"]:
            remarks.append(f"{row['model']} lacks {_lacking_in_words(row['lacking'])}.")
    headings = ["Model", *(level.partition(" emotion")[0] for level in AVERAGES)]
    return TextTable(headings, rows, remarks=remarks, caption="EmoBench-M by level")


def _lacking_in_words(lacking: dict[str, str]) -> str:
    titles = defaultdict(list)
    for scenario in SCENARIOS:
        if why := lacking.get(scenario.pack):
            titles[why].append(scenario.title)
    return "; ".join(f"{listed(names)} ({why})" for why, names in titles.items())
