"""Read a table with a row for each answer, which `emoeval export` or any other tool wrote."""

import re
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from emoeval.errors import cause
from emoeval.imports import limits
from emoeval.imports.formats.notes_table import names_in_cell
from emoeval.imports.formats.predictions import Predictions
from emoeval.imports.found import Entry, Found, FoundRun
from emoeval.imports.tables.columns import ABSENT, EXPORTED, FileRow
from emoeval.records import Channel, slug
from emoeval.store.notes import UNNAMED, Note

# The columns that hold JSON, each with an example for the error message.
_JSON_COLUMNS = {
    "order": "[[2, 0, 1]]",
    "earlier": '["First reply", "Next reply"]',
    "talk": '[{"reply": "…", "said": "…", "mood": 45}]',
    "replies": '{"emotion": "B", "cause": "A"}',
}
# The columns that fill the field of the same name in an `Answer`.
_FIELD_COLUMNS = (
    *("sample", "finish reason", "error", "warning", "seconds", "input tokens", "output tokens"),
    *("served model", "cut at", "reasoning", "unchecked", "asked", *_JSON_COLUMNS),
)
_NO_FIELDS: dict[str, Any] = {}  # shared, since an empty dict for each row adds up
# Rows that agree in these columns are one run.
_RUN_COLUMNS = ("pack", "model", "run", "variant", "channels", "partner")


def read_answers(predictions: Predictions, fallback_model: str, found: Found) -> None:
    """Add the runs in the table of `predictions` to `found`. This empties the table."""
    table = predictions.table
    names_models = any(table.texts("model"))
    run_columns = [name for name in _RUN_COLUMNS if name in table.columns]
    field_columns = [name for name in _FIELD_COLUMNS if name in table.columns]
    runs: dict[tuple[str, ...], FoundRun] = {}
    for row in table.consume_rows():
        if reason := _reason_to_skip(row, names_models, predictions):
            found.skip(reason, row.origin.place)
            if row.get("origin") == "baseline":
                found.notes += [(row.get("pack"), tag) for tag in _error_tags(row)]
            continue
        try:
            key = tuple(map(row.get, run_columns))
            if key not in runs:
                runs[key] = _row_run(row, fallback_model)
                limits.check_count("runs", len(runs), limits.RUNS)
            runs[key].entries.append(_row_entry(row, predictions, field_columns))
        except ValueError as error:
            raise row.fault(cause(error)) from error
    found.runs += runs.values()
    found.remarks += predictions.remarks


def _reason_to_skip(row: FileRow, names_models: bool, predictions: Predictions) -> str:
    if not (row.get("item") or row.get("source id")):
        return "it names no item"
    if not predictions.number_columns and row.raw("reply") is row.raw("scores") is ABSENT:
        return "it has no reply cell"
    if names_models and not row.get("model"):
        return "it names no model, though other rows do"
    if row.get("origin") == "baseline":
        return "baselines are worked out from the pack"
    return ""


def _row_run(row: FileRow, fallback_model: str) -> FoundRun:
    """The run that this row belongs to, as yet without answers."""
    exported = EXPORTED.issubset(row.columns)
    model, run, variant = row.get("model"), row.get("run"), row.get("variant")
    if not variant and not (exported and "variant" in row.columns):
        variant = run.removeprefix(slug(model)).strip("-")  # "cot", for the run gpt-4-cot
    return FoundRun(
        model=model,
        fallback_model=fallback_model,
        variant=variant,
        id=run if exported else "",
        pack=row.get("pack"),
        settings={"partner": row.get("partner")} if row.get("partner") and row.get("talk") else {},
        channels=TypeAdapter(tuple[Channel, ...]).validate_python(_channels(row.get("channels"))),
        # In an export of version 0.2.0, which has no `unchecked`, a column `change` is a tag.
        change=row.get("change") if exported and "unchecked" in row.columns else "",
    )


def _row_entry(row: FileRow, predictions: Predictions, field_columns: list[str]) -> Entry:
    reply, numbers, likeliest = predictions.of(row)
    fields = {name.replace(" ", "_"): _field(row, name) for name in field_columns if row.get(name)}
    if not reply:
        # A spreadsheet has no null, so the column `problem` says if an empty reply never came.
        problem = row.get("problem")
        if problem == "failed":
            fields.setdefault("error", "no reason was given")
        if problem == "unreadable" or "error" in fields or "replies" in fields:
            reply = None
    return Entry(
        row.origin.place,
        row.get("item") or row.get("source id"),
        reply,
        fields or _NO_FIELDS,
        source_id=row.get("source id"),
        item_text=f"{row.get('text')} {row.get('dialogue')}".strip() or row.get("question"),
        tags=_error_tags(row),
        numbers=numbers,
        likeliest=likeliest,
    )


def _field(row: FileRow, name: str) -> Any:
    """The value of an answer's field, from the row's filled cell of the same name."""
    cell = row.get(name)
    if name in _JSON_COLUMNS:
        try:
            return from_json(cell)
        except ValueError as error:
            example = _JSON_COLUMNS[name]
            raise ValueError(
                f"the {name} cell {cell[:40]!r} is not of the form {example}"
            ) from error
    if name == "unchecked":
        return _channels(cell)
    if name == "asked":  # our hash of the item; another tool's `asked` column is ignored
        return cell[1:] if re.fullmatch("#[0-9a-f]{8}", cell) else ""
    return row.raw(name) if name == "reasoning" else cell


def _channels(cell: str) -> list[str]:
    return re.findall(r"\w+", cell.lower())


def _error_tags(row: FileRow) -> tuple[Note, ...]:
    """The tags in an export's `error types` cell, which does not say who gave them."""
    if not (cell := row.get("error types")):
        return ()
    item, run = row.get("item"), row.get("run")
    return tuple(Note(item, "error", run, text, UNNAMED) for text in names_in_cell(cell))
