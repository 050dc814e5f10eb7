"""The table in JSON, Parquet or a DataFrame, whose cells have types and may hold media."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from io import BytesIO
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any

from emoeval.imports import limits
from emoeval.imports.files import File, Records, numbered
from emoeval.imports.media import KINDS, is_media
from emoeval.imports.tables.columns import (
    ABSENT,
    FileCell,
    FileTable,
    MediaCell,
    column_names,
    header_score,
    table_of,
)

_ROWS_AT_ONCE = 16
_BUFFER_BYTES = 2**20


def json_table(file: File) -> FileTable:
    """The table whose rows are the file's JSON objects. Objects may differ in their keys."""
    rows, headings, list_columns = [], dict[str, str](), set()
    names_for = cache(column_names)
    for place, record in _row_records(file):
        if not isinstance(record, dict):
            raise file.fault("a row must be a JSON object, with a key for each column", place)
        cells = {}
        for name, (key, value) in zip(names_for(tuple(record)), record.items(), strict=True):
            headings.setdefault(name, key)
            cells[name] = _as_cell(value)
            if isinstance(value, list):
                list_columns.add(name)
        rows.append((place, [cells.get(name, ABSENT) for name in headings]))
        limits.check_table(len(rows), len(headings))
    return _with_lists(table_of(file, list(headings.values()), rows), list_columns)


def _row_records(file: File) -> Records:
    """The file's records, or the list inside its one object, as in {"model": …, "answers": […]}."""
    lists = [value for value in file.first.values() if value and isinstance(value, list)]
    inner = [rows for rows in lists if isinstance(rows[0], dict) and header_score(rows[0])]
    if len(inner) != 1 or len(list(islice(file.records(), 2))) > 1:
        return file.records()
    model = {"model": file.first["model"]} if "model" in file.first else {}
    return numbered([model | row if isinstance(row, dict) else row for row in inner[0]])


def _with_lists(table: FileTable, list_columns: set[str]) -> FileTable:
    for name in list_columns & table.columns.keys():
        table = table.with_column(name, is_list=True)
    return table


def _as_cell(value: Any) -> FileCell:
    """A JSON value as a cell's text. A simple list has a member on each line."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str | int | float) for each in value):
        return "".join(f"{each}\n" for each in value)
    return json.dumps(value, ensure_ascii=False)


def parquet_table(file: File, sample: int | None) -> FileTable:
    """The file's table, or its first `sample` rows. Cells may hold clips, so batches are small."""
    import pyarrow.parquet  # slow to import

    def records() -> Iterator[list[Any]]:
        for batch in opened.iter_batches(_ROWS_AT_ONCE, columns=header, use_threads=False):
            yield from (list(row.values()) for row in batch.to_pylist())

    try:
        with file.path.open("rb") as stream:
            opened = pyarrow.parquet.ParquetFile(
                stream, buffer_size=_BUFFER_BYTES, pre_buffer=False
            )
            schema = opened.schema_arrow
            header = [name for name in schema.names if not name.startswith("__index_level_")]
            return typed_table(file, header, islice(records(), sample), _class_labels(schema))
    except pyarrow.ArrowException as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise file.fault(f"the Parquet file is damaged ({reason}); get it again") from error


def _class_labels(schema: Any) -> dict[str, list[str]]:
    """The names of each `ClassLabel` column, which `datasets` keeps beside the schema."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {})
    classes = {}
    for heading, feature in features.get("features", {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
            classes[heading] = inner["names"]
    return classes


def typed_table(
    file: File,
    header: Sequence[str],
    records: Iterable[Sequence[Any]],
    classes: Mapping[str, Sequence[str]],
) -> FileTable:
    """The table of these records. By heading, `classes` has the labels that 0, 1, 2… mean."""
    names, list_columns = column_names(header), set()
    if len(set(names)) < len(names):
        raise file.fault("two of its columns have one name; rename one")

    def cell(number: int, index: int, value: Any) -> FileCell:
        value = _as_json_value(value)
        media_name, content = _embedded_media(value)
        if content:
            return _media_cell(file.scratch / f"{number}-{index}", media_name, content)
        if isinstance(value, list):
            list_columns.add(names[index])
        if header[index] in classes:
            value = _class_names(value, classes[header[index]])
        return media_name or _as_cell(value)

    def rows() -> Iterator[tuple[str, list[FileCell]]]:
        for number, values in enumerate(records, start=1):
            with file.at(place := f"row {number}"):
                cells = [cell(number, index, value) for index, value in enumerate(values)]
            yield place, cells

    table = table_of(file, header, rows())
    for name, heading in zip(names, header, strict=True):
        if name and heading in classes:
            table = table.with_column(name, classes=classes[heading])
    return _with_lists(table, list_columns)


def _as_json_value(value: Any) -> Any:
    """A cell as JSON would hold it, or as bytes. A frame's 3.0 becomes 3, and NaN becomes None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return int(value) if value.is_integer() else value
    if isinstance(value, list | tuple | set):
        return [*map(_as_json_value, sorted(value) if isinstance(value, set) else value)]
    if hasattr(value, "save") and hasattr(value, "mode"):  # a picture
        from PIL import ImageOps

        # Saving drops the tag that says which way is up.
        ImageOps.exif_transpose(value).save(saved := BytesIO(), "PNG")
        return saved.getvalue()
    is_plain = isinstance(value, str | int | bytes | dict | None)
    return value if is_plain else str(value)


def _class_names(value: Any, names: Sequence[str]) -> Any:
    """The name of a class number, or the names of a list of class numbers."""
    if isinstance(value, list):
        return [_class_names(each, names) for each in value]
    if not isinstance(value, int):
        return value
    if value >= len(names):
        raise ValueError(f"the class {value} is none of the {len(names)} that its column names")
    # A split whose labels are withheld has -1.
    return names[value] if value >= 0 else None


def _embedded_media(value: Any) -> tuple[str, bytes]:
    """The name and the content of a clip or picture, in the forms that `datasets` writes."""
    if isinstance(value, bytes):
        return "", value
    if not isinstance(value, dict) or not ("bytes" in value or "sampling_rate" in value):
        return "", b""
    if value.get("array") is None:
        return value.get("path") or "", value.get("bytes") or b""
    from emoeval.media.arrays import array_as_wav  # numpy is slow to load

    return value.get("path") or "", array_as_wav(value["array"], value.get("sampling_rate"))


def _media_cell(stem: Path, name: str, content: bytes) -> MediaCell:
    """Write embedded media to `stem` with the right suffix, and return a cell for that file."""
    import filetype

    named = PureWindowsPath(name)
    suffix = named.suffix.lower() if is_media(named) else f".{filetype.guess_extension(content)}"
    if suffix not in KINDS:
        raise ValueError(f"its embedded media is none of {', '.join(KINDS)}")
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(suffix).write_bytes(content)
    return MediaCell(name, stem.with_suffix(suffix))


def frame_table(file: File) -> FileTable:
    """A DataFrame's table. A named index is a column, and categories keep their order."""
    index = file.frame.index
    frame = file.frame.reset_index(drop=not any(index.names) or index.name in file.frame)
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    header = list(map(str, frame.columns))
    table = typed_table(file, header, cells, {})
    for name, dtype in zip(column_names(header), frame.dtypes, strict=True):
        if name and hasattr(dtype, "categories"):
            table = table.with_column(name, classes=list(map(str, dtype.categories)))
    return table
