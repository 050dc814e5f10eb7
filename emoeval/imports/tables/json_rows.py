"""The table in a JSON or JSON Lines file: an object for each row."""

import json
from typing import Any

from emoeval.imports.files import File
from emoeval.imports.json_records import Records, numbered
from emoeval.imports.tables.grid import FileRow, FileTable, column_names, header_likeness


def json_table(file: File) -> FileTable:
    records, shared = _unwrapped(file)
    rows = []
    for place, record in records:
        if not isinstance(record, dict):
            raise file.fault("a row must be a JSON object, with a key for each column", place)
        cells = shared | dict(zip(column_names(record), map(_cell, record.values()), strict=True))
        rows.append(FileRow(place, cells))
    return FileTable("", list(dict.fromkeys(name for row in rows for name in row.cells)), rows)


def _unwrapped(file: File) -> tuple[Records, dict[str, str | None]]:
    """Rows may be wrapped in an object, which may name their model."""
    lists = [value for value in file.first.values() if isinstance(value, list)]
    wrapped = [
        rows for rows in lists if rows and isinstance(rows[0], dict) and header_likeness(rows[0])
    ]
    if len(file.records) > 1 or len(wrapped) != 1:
        return file.records, {}
    return numbered(wrapped[0]), {k: _cell(v) for k, v in file.first.items() if k == "model"}


def _cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str | int | float) for each in value):
        return "".join(f"{each}\n" for each in value)
    return json.dumps(value, ensure_ascii=False)
