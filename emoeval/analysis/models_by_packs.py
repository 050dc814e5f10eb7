"""The table of `emoeval table`: a row for each pack, and a column for each of a few models."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from emoeval.analysis.all_packs import AllPacks, metric_title, representative_runs, wrote_the_items
from emoeval.analysis.compare import Comparison, compare
from emoeval.analysis.filters import scored_by
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.metrics import MEAN_SCORE, metric_of, values_by_group
from emoeval.analysis.query import Query, token
from emoeval.analysis.results import Results, short_names
from emoeval.analysis.shared_items import scored_items
from emoeval.errors import unknown
from emoeval.formatting import Cell, TextTable, counted, figure, p_figure, signed
from emoeval.store.run_names import FIRST


class PackRow(NamedTuple):
    results: Results
    runs: dict[str, str]  # run ids by model, for the models that have a score on this pack
    items: int  # how many items those runs share
    scores: dict[str, float | None]  # by model
    comparison: Comparison | None  # where there are exactly two models
    left_out: list[str]  # the runs that were asked for, but fail `Results.stands_for_a_model`

    @property
    def remarks(self) -> list[str]:
        """The footnotes of this row, such as which run a model's name stands for."""
        results, pack = self.results, self.results.pack.shown_name
        board = standings(results).set_index("run")
        remarks = [f"{pack}: {results.about_partner}"] if results.query.partner else []
        for model, run_id in self.runs.items():
            run = results.runs[run_id]
            has_several = sum(other.model == model for other in results.runs.values()) > 1
            if run.label != model and (run.served or has_several):
                remarks.append(f"On {pack}, {model} is {run.label}.")
            if remark := board["remark"][run_id]:
                remarks.append(f"{model} on {pack}: {remark}.")
            if wrote_the_items(run, results.pack):
                remarks.append(f"{model}, or a version of it, wrote the items of {pack}.")
        for run_id in self.left_out:
            label, caveat = results.runs[run_id].label, board["caveat"][run_id]
            remarks.append(f"On {pack}, {label} is left out: {caveat}.")
        return remarks

    def summary(self) -> dict[str, Any]:
        """The row as `emoeval table --json` prints it."""
        pack, found = self.results.pack.name, self.comparison
        row = {"pack": pack, "items": self.items, "scores": self.scores, "runs": self.runs}
        if len(self.scores) == 2:
            row["difference"] = found.difference if found else None
            row["p_value"] = found.p_value if found else None
        return row

    def _items_link(self, runs: Sequence[str], *filters: str) -> str:
        query = self.results.query
        return query.link(runs=runs, sort="worst", shared="", filters=query.filters_for(*filters))

    def cells(self) -> list[Cell | str]:
        """The pack, its items and each score; then, for two models, how they differ."""
        query, runs = self.results.query, tuple(self.runs.values())
        cells: list[Cell | str] = [
            Cell(self.results.pack.shown_name, query.link(tab="leaderboard")),
            f"{self.items:,}",
        ]
        for model, score in self.scores.items():
            link = ""
            if model in self.runs:
                own_first = tuple(dict.fromkeys((self.runs[model], *runs)))
                link = self._items_link(own_first, *scored_by(self.results, *runs))
            cells.append(Cell(figure(score), link, opens=self.items))
        if not (found := self.comparison):
            return [*cells, "", "", ""]
        pair = query.link(tab="analyse", look="pair", run=runs[0], versus=runs[1])
        worse = len(found.items("first wins"))
        link = self._items_link(runs[::-1], token("beats", *runs)) if worse else ""
        return [
            *cells,
            Cell(signed(found.difference), pair, bold=found.significant),
            p_figure(found.p_value),
            Cell(counted(worse, "item"), link),
        ]


class ModelsByPacks(NamedTuple):
    models: list[str]
    rows: list[PackRow]
    title: str  # of the metric, or "Score" where the rows differ in theirs

    def table(self, on_page: bool = False) -> TextTable:
        names = short_names({name: name for name in self.models}).values()
        headings = ["Benchmark" if on_page else "Pack", "Items", *names]
        if len(self.models) == 2:
            headings += ["Difference", "p", "Got worse"] if on_page else ["Difference", "p"]
        lines = [row.cells()[: len(headings)] for row in self.rows]
        text_columns = [0]
        if any(row.results.query.metric for row in self.rows):
            headings.insert(1, "Measure" if on_page else "Metric")
            text_columns.append(1)
            for line, row in zip(lines, self.rows, strict=True):
                line.insert(1, metric_title(row.results))
        return TextTable(
            headings,
            lines,
            text_columns,
            remarks=[remark for row in self.rows for remark in row.remarks],
            signatures=[row.results.signature for row in self.rows],
            caption=f"{self.title} on each pack, over the items that the models share.",
        )


def _run_ids_by_name(results: Results, asked: Sequence[str]) -> dict[str, str]:
    """The run that each name means in this pack. `asked` are the names that the user gave.

    A model's name means its representative run. A run's id or label means that very run.
    """
    runs = [results.runs[run] for run in results.respondents]
    ids = {run.asked_as: run.id for run in runs if not run.served}
    ids |= {name: run.id for run in runs for name in (run.label, run.id, run.id + FIRST)}
    for model, run in representative_runs(results).items():
        # If a model's runs `gpt` and `gpt-2` are both asked for, `gpt` means the first run, even
        # though `gpt-2` may be the representative.
        if model not in ids or run.id not in asked:
            ids[model] = run.id
    return ids


def models_by_packs(
    packs: AllPacks, names: Sequence[str], query: Query, as_reported: bool = True
) -> ModelsByPacks:
    """`query` names no pack, and is put to each pack in turn.

    Unless the query names a metric, each pack has the metric that its field reports. JSON and
    Python turn off `as_reported`, and get mean scores.
    """
    chosen = packs.narrowed(query).results
    if as_reported and not query.metric:
        chosen = {pack: packs.by_reported_metric(results) for pack, results in chosen.items()}
    ids = {pack: _run_ids_by_name(each, names) for pack, each in (packs.results | chosen).items()}
    models = list(dict.fromkeys(names)) or packs.chosen([])
    for model in models:
        if not any(model in by_name for by_name in ids.values()):
            raise unknown("model", model, packs.models)
    rows = []
    for pack, results in chosen.items():
        if runs := {model: ids[pack][model] for model in models if model in ids[pack]}:
            rows.append(_row(results, runs, models))
    rows = [row for row in rows if row.runs or row.left_out]
    titles = {metric_of(row.results).title for row in rows}
    return ModelsByPacks(models, rows, titles.pop() if len(titles) == 1 else MEAN_SCORE.title)


def _row(results: Results, runs: dict[str, str], models: list[str]) -> PackRow:
    """Score the models' `runs` on the items that those runs share."""
    left_out = [run for run in runs.values() if not results.stands_for_a_model(run)]
    usable = (run for run in runs.values() if run not in left_out)
    shared, sharing = scored_items(results, *usable, least=1)
    scores: dict[str, float | None] = dict.fromkeys(models)
    for model, run in runs.items():
        if run in sharing:
            score = float(values_by_group(results, run, np.where(shared, 0, -1))[0])
            scores[model] = None if math.isnan(score) else score
    runs = {model: run for model, run in runs.items() if scores[model] is not None}
    tested = compare(results, *runs.values()) if len(runs) == len(models) == 2 else None
    return PackRow(results, runs, int(shared.sum()) if runs else 0, scores, tested, left_out)
