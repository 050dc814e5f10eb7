"""The table in a Parquet file, read a few rows at a time, since its cells may hold clips."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from emoeval.imports.files import File
from emoeval.imports.tables.grid import FileTable
from emoeval.imports.tables.typed_rows import typed_table

_ROWS_AT_ONCE = 16
_BUFFER = 2**20


def parquet_table(file: File, most: int | None = None) -> FileTable:
    import pyarrow.parquet  # slow to import

    def records() -> Iterator[list[Any]]:
        for batch in opened.iter_batches(_ROWS_AT_ONCE, columns=header, use_threads=False):
            yield from (list(row.values()) for row in batch.to_pylist())

    try:
        with file.path.open("rb") as stream:
            opened = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER, pre_buffer=False)
            schema = opened.schema_arrow
            header = [name for name in schema.names if not name.startswith("__index_level_")]
            return typed_table(file, header, islice(records(), most), _classes(schema.metadata))
    except pyarrow.ArrowException as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise file.fault(f"the Parquet file is damaged ({reason}); get it again") from error


def _classes(metadata: dict[bytes, bytes] | None) -> dict[str, list[str]]:
    """The names of each `ClassLabel` column, which `datasets` keeps beside the schema."""
    features = json.loads((metadata or {}).get(b"huggingface", "{}")).get("info", {})
    found = {}
    for heading, feature in features.get("features", {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
            found[heading] = inner["names"]
    return found
