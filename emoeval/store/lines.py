"""Read and write the JSON files of a workspace. Each starts with a record that has a `format`.

A *log* is the file of a run or of a judge: a header line, and then one record a line.
"""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic_core import from_json

from emoeval.errors import EmoevalError, NewerFormat, cause
from emoeval.records import Judge, Record, Run, slug

FORMAT = 2
LINES_NAMED = 3  # how many of a file's damaged lines get a message of their own

_Header = TypeVar("_Header", bound=Record)
_Parsed = TypeVar("_Parsed")


@contextmanager
def opened_file(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise EmoevalError(f"{path}: {error.strerror}.") from error


def file_content(path: Path) -> bytes:
    with opened_file(path) as file:
        return file.read()


def _lines_with_offsets(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The number, the offset and the bytes of each line that is not blank."""
    start = len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0
    for number, line in enumerate(content[start:].splitlines(keepends=True), start=1):
        if not line.isspace():
            yield number, start, line.rstrip(b"\r\n")
        start += len(line)


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. They stay bytes, so a bad character spoils only one line."""
    return ((number, line) for number, _, line in _lines_with_offsets(file_content(path)))


def _versioned_fields(text: bytes) -> dict[str, Any]:
    """The fields of a JSON object, less its `format`. A newer format raises NewerFormat."""
    try:
        header = from_json(text.decode())
    except UnicodeDecodeError as error:
        raise ValueError("not UTF-8 text; save it again as UTF-8") from error
    except ValueError as error:
        raise ValueError(f"not valid JSON ({error})") from error
    version = header.pop("format", None) if isinstance(header, dict) else None
    if not isinstance(version, int):
        raise ValueError('the header has no "format" number')
    if version > FORMAT:
        raise NewerFormat(version, FORMAT)
    return dict(header)


def read_record(path: Path, record: type[_Header], **fields: Any) -> _Header:
    """Read a file that holds one versioned record. `fields` override the file's."""
    content = file_content(path).removeprefix(BOM_UTF8)
    try:
        return record.model_validate(_versioned_fields(content) | fields)
    except ValueError as error:
        raise EmoevalError(f"{path}: {cause(error)}.") from error


def header_json(record: Record, without: set[str], indent: int | None = None) -> str:
    """The record as JSON, with the `format` and without the fields named in `without`."""
    # Defaults are written too, so that a file keeps its meaning if a default changes.
    fields = record.model_dump(mode="json", exclude=without)
    text = json.dumps({"format": FORMAT} | fields, ensure_ascii=False, indent=indent)
    from_json(text.encode())  # raises now for anything that could not be read back
    return text + "\n"


def record_line(record: Record) -> str:
    return record.model_dump_json(exclude_defaults=True) + "\n"


def logs_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.jsonl"))


def parse_log_header(
    path: Path, line: bytes, header_type: type[_Header], number: int = 1
) -> _Header:
    """The header takes its id from the file's name. `number` is the line's, for an error."""
    try:
        return header_type.model_validate(_versioned_fields(line) | {"id": slug(path.stem)})
    except ValueError as error:
        raise EmoevalError(f"{path}, line {number}: {cause(error)}.") from error


def parse_log(
    path: Path,
    content: bytes,
    header_type: type[_Header],
    parse_line: Callable[[_Header, int, bytes], _Parsed],
) -> tuple[_Header, list[_Parsed], list[str]]:
    """The header, what `parse_line` made of each line, and a message for each damaged line.

    `parse_line` gets the header, a line's offset and its bytes. It raises ValueError for damage.
    """
    lines = _lines_with_offsets(content)
    number, _, first = next(lines, (1, 0, b"{}"))
    header = parse_log_header(path, first, header_type, number)
    records, damage = [], []
    for number, start, line in lines:
        try:
            records.append(parse_line(header, start, line))
        except ValueError as error:
            damage.append(f"{path}, line {number}: {cause(error)}.")
    if len(damage) > LINES_NAMED + 1:
        damage[LINES_NAMED:] = [f"{path}: {len(damage) - LINES_NAMED} more damaged lines."]
    return header, records, damage


def log_bytes(header: Run | Judge, records: Iterable[Record]) -> bytes:
    without = {"id", "answers", "verdicts"}
    # Version 0.2.0 refuses a field that it does not know, so `change` is written only if set.
    if isinstance(header, Run) and not header.change:
        without.add("change")
    return "".join([header_json(header, without), *map(record_line, records)]).encode()


def write_log(folder: Path, header: Run | Judge, records: Iterable[Record]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{slug(header.id)}.jsonl"
    path.write_bytes(log_bytes(header, records))
    return path
