"""The table in a JSON or JSON Lines file: an object for each row."""

import json
from typing import Any

from emoeval.imports.files import File
from emoeval.imports.json_records import Records, numbered
from emoeval.imports.tables.grid import FileRow, FileTable, column_names, header_likeness, headings


def json_table(file: File) -> FileTable:
    records, shared = _unwrapped(file)
    rows, written, sets = [], dict[str, str](), set()
    for place, record in records:
        if not isinstance(record, dict):
            raise file.fault("a row must be a JSON object, with a key for each column", place)
        values = dict(zip(columns := column_names(record), record.values(), strict=True))
        written |= headings(columns, record)
        sets |= {name for name, value in values.items() if isinstance(value, list)}
        cells = shared | {name: as_cell(value) for name, value in values.items()}
        rows.append(FileRow(place, cells))
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    return FileTable("", columns, rows, written, sets=sets)


def _unwrapped(file: File) -> tuple[Records, dict[str, str | None]]:
    """Rows may be wrapped in an object, which may name their model."""
    lists = [value for value in file.first.values() if isinstance(value, list)]
    wrapped = [
        rows for rows in lists if rows and isinstance(rows[0], dict) and header_likeness(rows[0])
    ]
    if len(file.records) > 1 or len(wrapped) != 1:
        return file.records, {}
    return numbered(wrapped[0]), {k: as_cell(v) for k, v in file.first.items() if k == "model"}


def as_cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str | int | float) for each in value):
        return "".join(f"{each}\n" for each in value)
    return json.dumps(value, ensure_ascii=False)
