"""Items and answers as tables: the DataFrames of the Python functions, and the exported scores.

A study may have millions of answers, so each run's table is built a column at a time.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from emoeval.analysis.coding import standing_tags
from emoeval.analysis.extract import Extract
from emoeval.analysis.people import peoples_votes, share_right
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import PROBLEMS, ScoredRun, Table, distinct
from emoeval.asking.question import MediaPath
from emoeval.asking.served_names import served_name
from emoeval.exports.tables import ByHeading, as_json, as_json_lines, csv_cells, csv_of_blocks
from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Channel, Exchange, Order, Run
from emoeval.store.notes import Note

Encode = Callable[[Sequence[Any]], list[Any]]  # turns values into the cells of a file

SCORE_COLUMNS = (
    *("pack", "item", "model", "run", "origin", "sample", "reply", "order", "finish_reason"),
    *("error", "pass", "parsed", "score", "counted", "problem", "error_types", "signature"),
    *("earlier", "verdict", "variant", "channels", "warning", "asked", "reference", "source_id"),
    *("replies", "cut_at", "served_model", "unchecked", "change"),
)
RESULT_COLUMNS = (
    *("run", "model", "origin", "item", "sample", "reply", "parsed", "predicted", "score"),
    *("counted", "problem", "votes", "people_right"),
)
# Our own columns, and others that an import reads. A tag with such a name gets the prefix "tag_".
_RESERVED = {
    *(*SCORE_COLUMNS, *RESULT_COLUMNS, "text", "media", "question", "options", "reasoning"),
    *("seconds", "input_tokens", "output_tokens", "partner", "talk"),
}


class _ExportedFields(BaseModel):
    """The fields of an `Answer` that a table shows. Parsing only these takes half the time."""

    model_config = Answer.model_config

    reply: str | None
    replies: dict[str, str] | None = None
    earlier: tuple[str, ...] = ()
    talk: tuple[Exchange, ...] = ()
    order: Order = ()
    finish_reason: str = ""
    probabilities: dict[str, float] | None = None
    error: str = ""
    warning: str = ""
    served_model: str = ""


_parse_answers = TypeAdapter(list[_ExportedFields]).validate_json


class _RunRows(NamedTuple):
    """One run's answers to a list of items, in the order of that list."""

    scored: ScoredRun
    table: Table
    answers: list[_ExportedFields]
    item_index: list[int]  # for each answer, the index of its item in the list
    readings: list[dict[str, Any] | None]  # what the replies were read as, without repeats
    reading_index: list[int]  # for each answer, the index of its reading in `readings`


def _rows_by_run(
    results: Results, runs: Iterable[str], items: Sequence[Item]
) -> Iterator[_RunRows]:
    numbering = results.numbering
    index_of_place = np.full(len(numbering.ids), -1)
    index_of_place[[numbering.places[item.id] for item in items]] = range(len(items))
    # Items with the same names and options get one number, so each reading is decoded only once.
    forms = pd.Series([(*item.names, *item.option_labels) for item in items]).factorize()[0]
    for run_id in runs:
        table = results.table_of(run_id)
        indexes = index_of_place[table.item]
        rows = np.flatnonzero(indexes >= 0)
        rows = rows[np.argsort(indexes[rows], kind="stable")]
        scored, table, indexes = results.scored[run_id].only(rows), table.only(rows), indexes[rows]
        answers = _parse_answers(b"[%b]" % b",".join(scored.answers.lines()))
        reading_index = distinct(forms[indexes], *table.reading.T)
        examples = table.only(np.unique(reading_index, return_index=True)[1])
        readings = list(map(numbering.decode, examples.item.tolist(), examples.reading.tolist()))
        yield _RunRows(scored, table, answers, indexes.tolist(), readings, reading_index.tolist())


def _take(values: Sequence[Any], indexes: Iterable[int]) -> list[Any]:
    return [values[index] for index in indexes]


def _nan_as_none(numbers: NDArray[np.float64]) -> list[float | None]:
    return [None if math.isnan(number) else number for number in numbers.tolist()]


def _number_cells(numbers: Sequence[float | None]) -> list[str]:
    """Like `csv_cells`, for numbers. Writing them as one JSON list is six times quicker."""
    return to_json(numbers).decode().strip("[]").replace("null", "").split(",")


def _probability_columns(answers: Sequence[_ExportedFields], encode: Encode = list) -> ByHeading:
    given = [answer.probabilities or {} for answer in answers]
    labels = dict.fromkeys(chain.from_iterable(given))
    return {f"p_{label}": encode([each.get(label) for each in given]) for label in labels}


def _as_one_cell(reading: Mapping[str, Any] | None) -> Any:
    """A reading as one cell: an option or a rating as itself, and several options as "a | b".

    A reading of several things, such as {"Joy": 7, "Fear": 0}, stays a dict.
    """
    if not reading:
        return None
    values = {k: " | ".join(v) if isinstance(v, list) else v for k, v in reading.items()}
    return values if len(values) > 1 else next(iter(values.values()))


def _reference(item: Item) -> Any:
    reference = item.reference
    return _as_one_cell(reference) if reference else item.expected


def _tag_columns(pack: Pack, items: Sequence[Item]) -> ByHeading:
    """A column for each of the pack's tags, with the values of these items."""
    columns = {}
    for tag in dict.fromkeys(tag for item in pack.items for tag in item.tags):
        name = tag.lower().replace(" ", "_")
        heading = f"tag_{tag}" if name in _RESERVED or name.startswith("p_") else tag
        columns[heading] = [item.tags.get(tag) for item in items]
    return columns


def item_frame(pack: Pack, media: Mapping[str, Path]) -> pd.DataFrame:
    items = pack.items
    paths = [item.media and MediaPath.of(item, str(media[item.media.file])) for item in items]
    options = (dict(zip(x.options, map(list, x.option_labels), strict=True)) for x in items)
    columns = {
        "item": [item.id for item in items],
        "source_id": [item.source_id or item.id for item in items],
        "text": [item.scene for item in items],
        "question": [item.question for item in items],
        "media": pd.Series(paths, dtype=object),  # or pandas would turn them into plain strings
        "options": list(map(_as_one_cell, options)),
        "reference": list(map(_reference, items)),
    }
    return pd.DataFrame(columns | _tag_columns(pack, items))


def result_frame(results: Results) -> pd.DataFrame:
    """A row for each answer: the `RESULT_COLUMNS`, and then its probabilities."""
    pack = results.pack

    @cache
    def by_people(channels: tuple[Channel, ...]) -> tuple[list[Any], list[float]]:
        votes = [peoples_votes(pack, item, channels) or None for item in pack.items]
        return votes, [share_right(pack, item, channels) for item in pack.items]

    columns: ByHeading = {name: [] for name in RESULT_COLUMNS}
    probabilities = [pd.DataFrame()]
    for rows in _rows_by_run(results, results.runs, pack.items):
        run, count = rows.scored.run, len(rows.answers)
        votes, shares = by_people(run.channels)
        readings = _take(rows.readings, rows.reading_index)
        columns["run"] += [run.id] * count
        columns["model"] += [run.model] * count
        columns["origin"] += [run.origin] * count
        columns["item"] += _take(results.numbering.ids, rows.item_index)
        columns["sample"] += rows.table.sample.tolist()
        columns["reply"] += [answer.replies or answer.reply for answer in rows.answers]
        columns["parsed"] += [reading and reading.copy() for reading in readings]
        columns["predicted"] += _take(list(map(_as_one_cell, rows.readings)), rows.reading_index)
        columns["score"] += rows.table.score.tolist()
        columns["counted"] += rows.table.counted.tolist()
        columns["problem"] += _take(PROBLEMS, rows.table.problem.tolist())
        columns["votes"] += _take(votes, rows.item_index)
        columns["people_right"] += _take(shares, rows.item_index)
        probabilities.append(pd.DataFrame(_probability_columns(rows.answers), range(count)))
    dtype = None if columns["run"] else object  # pandas would take empty columns for floats
    types = {"item": str, "score": float, "counted": float}
    frame = pd.DataFrame(columns, dtype=dtype).astype(types)
    return frame.join(pd.concat(probabilities, ignore_index=True))


class ScoreExport(NamedTuple):
    """The file of scores, which has a row for each answer of these runs to these items."""

    results: Results
    runs: Sequence[str]
    items: Sequence[Item]
    notes: Sequence[Note] = ()

    @classmethod
    def of(cls, extract: Extract) -> "ScoreExport":
        """The extract's items, for the runs that were named, or else for all runs."""
        runs = extract.named_runs or list(extract.results.runs)
        return cls(extract.results, runs, extract.items, extract.notes)

    def as_csv(self) -> bytes:
        by_run = self._columns_by_run(csv_cells)
        blocks = (cells | _probability_columns(answers, _number_cells) for cells, answers in by_run)
        return csv_of_blocks(SCORE_COLUMNS, blocks)

    def as_json_lines(self) -> str:
        def rows() -> Iterator[dict[str, Any]]:
            for columns, answers in self._columns_by_run(list):
                for answer, *values in zip(answers, *columns.values(), strict=True):
                    probabilities = (answer.probabilities or {}).items()
                    row = dict(zip(columns, values, strict=True))
                    yield row | {f"p_{label}": share for label, share in probabilities}

        return as_json_lines(rows())

    def _columns_by_run(self, encode: Encode) -> Iterator[tuple[ByHeading, list[_ExportedFields]]]:
        """For each run: every column except the probabilities, and the run's answers."""
        results, items = self.results, self.items
        by_item = {
            "item": [item.id for item in items],
            # The "#" stops a spreadsheet from reading the hash as a number.
            "asked": [f"#{item.digest}" for item in items],
            "reference": list(map(_reference, items)),
            "source_id": [item.source_id or item.id for item in items],
        } | _tag_columns(results.whole_pack, items)
        # A value that many rows share is encoded only once.
        by_item = {name: encode(values) for name, values in by_item.items()}
        error_types: dict[str, dict[str, list[str]]] = defaultdict(dict)  # by run and item
        for tag in standing_tags(self.notes):
            if tag.kind == "error":
                error_types[tag.run].setdefault(tag.item, []).append(tag.text)

        for rows in _rows_by_run(results, self.runs, items):
            run, count = rows.scored.run, len(rows.answers)
            columns: ByHeading = dict.fromkeys(SCORE_COLUMNS, encode([None]) * count)
            columns |= {
                name: encode([x]) * count for name, x in _cells_same_for_run(results, run).items()
            }
            columns |= {name: _take(cells, rows.item_index) for name, cells in by_item.items()}
            columns |= {name: encode(x) for name, x in _answer_columns(results, rows).items()}
            columns["parsed"] = _take(encode(rows.readings), rows.reading_index)
            errors = error_types[run.id]
            columns["error_types"] = encode([errors.get(items[n].id) for n in rows.item_index])
            yield columns, rows.answers


def _cells_same_for_run(results: Results, run: Run) -> dict[str, str]:
    return {
        "pack": results.pack.name,
        "model": run.model,
        "run": run.id,
        "origin": run.origin,
        "pass": results.scored_pass[run.id],
        "signature": results.signature,
        "variant": run.shown_variant,
        "channels": "+".join(run.channels),
        "change": results.changed[run.id].change if run.id in results.changed else "",
    }


def _answer_columns(results: Results, rows: _RunRows) -> ByHeading:
    """The columns that differ from answer to answer."""
    scored, run, table, answers = rows.scored, rows.scored.run, rows.table, rows.answers
    columns: ByHeading = {
        "sample": table.sample.tolist(),
        "reply": [answer.reply for answer in answers],
        "order": [answer.order or None for answer in answers],
        "finish_reason": [answer.finish_reason for answer in answers],
        "error": [answer.error for answer in answers],
        "score": _nan_as_none(table.score),
        "counted": _nan_as_none(table.counted),
        "problem": _take(PROBLEMS, table.problem.tolist()),
        # As JSON text, because an importer joins a list of strings into one cell.
        "earlier": [as_json(answer.earlier) if answer.earlier else None for answer in answers],
        "warning": [answer.warning for answer in answers],
        "replies": [answer.replies or None for answer in answers],
        "served_model": [x.served_model and served_name(x.served_model) for x in answers],
        "unchecked": [""] * len(answers),
    }
    # The columns below need `run.answers`, which is slow to parse, so skip those that are blank.
    if scored.unchecked or table.has("capped", "failed").any():
        columns["cut_at"] = list(map(run.cap_that_cut, run.answers))
        columns["unchecked"] = ["+".join(run.unchecked_in(answer)) for answer in run.answers]
    if results.judge or results.read_by:
        verdicts = (results.verdict_behind(run, answer) for answer in run.answers)
        columns["verdict"] = [verdict and verdict.reply for verdict in verdicts]
    if partner := results.query.partner:
        columns["partner"] = [partner] * len(answers)
        columns["talk"] = [[turn.model_dump() for turn in answer.talk] for answer in answers]
    return columns
