"""The files of one import: found in folders, taken out of zips, and parsed as JSON."""

import json
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from lzma import LZMAError
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from emoeval.errors import Advice, EmoevalError, advice_in, cause, framed
from emoeval.formatting import storable
from emoeval.imports import limits
from emoeval.records import leaves_folder
from emoeval.store.disk import is_full

# Inspect compresses with zstd, which the standard library reads from Python 3.14.
if sys.version_info >= (3, 14):
    from zipfile import BadZipFile, ZipFile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError
    from backports.zstd.zipfile import BadZipFile, ZipFile

_ZIP_SIGNATURE = b"PK\x03\x04"
_ENCRYPTED = 0x1
# In a folder or a zip, only files with these endings are opened.
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".eval", ".parquet")
WORKBOOK = "xl/workbook.xml"  # a zip that holds this file is a workbook
INSPECT_HEADERS = ("header.json", "_journal/start.json")  # a zip with either is a log of Inspect's
# Systems and spreadsheets leave files with these prefixes beside a user's files.
_HIDDEN = (".", "~$", "__MACOSX")

Records = Iterator[tuple[str, Any]]  # JSON values, each with its place in the file

# JSON behind a code fence or a comment matches too, so that the error speaks of bad JSON.
_JSON_OPENING = re.compile(r'\s*+(?:(?:```|//).*+\s*+)*+(?:\{|\[\s*+[{\[\]"])')
_JSON_LINES = re.compile(r"\s*+\{.*\}[ \t]*+\n\s*+\{")  # a line that is a whole object, and more
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*+")
# A reply cut off in mid-emoji leaves half a surrogate pair, which UTF-8 cannot store.
_HALF_PAIR = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


@dataclass
class File:
    """A file to import, or a DataFrame that stands in for one."""

    path: Path
    name: str  # the name that messages use
    chosen: bool = True  # named by the user, not just found in a folder or a zip
    unpacked: bool = False  # from a zip, and so gone after the import
    scratch: Path = Path()  # where to write the media that the file embeds
    frame: Any = None  # the DataFrame, whose cells may name media anywhere on the disk

    @property
    def stem(self) -> str:
        """The file's stem as valid Unicode, to name a pack or a model by."""
        return storable(self.path.stem)

    def fault(self, reason: str | Advice, place: str = "") -> EmoevalError:
        """An error that names this file, and the place in it."""
        where = f"{self.name}, {place}" if place else self.name
        return EmoevalError(framed(f"{where}: ", reason, "."))

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Turn any ValueError or OSError in the block into an error with this file and place."""
        try:
            yield
        except ValueError as error:
            raise self.fault(advice_in(error) or cause(error), place) from error
        except OSError as error:
            if is_full(error):
                raise  # a full disk is no fault of the file's
            raise self.fault(error.strerror or str(error), place) from error

    def _starts_with(self, signature: bytes) -> bool:
        if self.frame is not None:
            return False
        with self.path.open("rb") as stream:
            return stream.read(len(signature)) == signature

    @cached_property
    def is_parquet(self) -> bool:
        return self._starts_with(b"PAR1")

    @cached_property
    def members(self) -> frozenset[str]:
        """The names of the files in this zip. Empty if the file is no zip."""
        if not self._starts_with(_ZIP_SIGNATURE):
            return frozenset()
        with open_zip(self.path) as archive:
            return frozenset(archive.namelist())

    @property
    def is_text(self) -> bool:
        return self.frame is None and not (self.is_parquet or self.members)

    @cached_property
    def opening(self) -> str:
        """The first megabyte of a text file. Raises unless the whole file is UTF-8."""
        if not self.is_text:
            return ""
        limits.check_bytes("it", self.path.stat().st_size, limits.FILE_BYTES)
        with self.path.open("rb") as stream:
            for number, line in enumerate(stream, start=1):
                try:
                    line.decode()
                except UnicodeDecodeError as error:
                    remedy = "save it again as UTF-8 (in Excel, as “CSV UTF-8” or .xlsx)"
                    raise self.fault(f"not UTF-8 text; {remedy}", f"line {number}") from error
        with self.open_text() as text:
            return text.read(limits.MEGABYTE)

    def open_text(self, newline: str | None = None) -> TextIO:
        return self.path.open(encoding="utf-8-sig", newline=newline)

    @property
    def is_json(self) -> bool:
        return bool(_JSON_OPENING.match(self.opening))

    def records(self) -> Records:
        """The members of the file's one JSON array, or else each JSON value in the file."""
        if _JSON_LINES.match(self.opening):  # parsed a line at a time, to save memory
            with self.open_text() as text:
                filled = ((n, line) for n, line in enumerate(text, start=1) if line.strip())
                for count, (number, line) in enumerate(filled, start=1):
                    limits.check_count("rows", count, limits.ROWS)
                    yield from parse_json(line.rstrip(), number)
        elif len(self._values) == 1 and isinstance(self._values[0][1], list):
            yield from numbered(self._values[0][1])
        else:
            yield from self._values

    @cached_property
    def _values(self) -> list[tuple[str, Any]]:
        """Each JSON value in the file, all parsed at once."""
        if not self.is_json:
            return []
        if self.opening.lstrip().startswith("["):
            limits.check_bytes("it", self.path.stat().st_size, limits.JSON_BYTES)
        with self.open_text() as text:
            values = list(islice(parse_json(text.read()), limits.ROWS + 1))
        limits.check_count("rows", len(values), limits.ROWS)
        return values

    @cached_property
    def first(self) -> dict[str, Any]:
        """The file's first JSON object, by which a format recognises its own files."""
        _, first = next(self.records(), ("", None))
        return first if isinstance(first, dict) else {}

    def clear_cache(self) -> None:
        """Free the text and the JSON that were read."""
        for name in ("opening", "_values", "first"):
            vars(self).pop(name, None)


def gather(sources: Iterable[Any], scratch: Path) -> list[File]:
    """The files in the sources, which are paths or DataFrames. Zips are unpacked in `scratch`."""
    files: dict[Path, File] = {}
    for number, source in enumerate(sources):
        if not isinstance(source, str | PathLike):
            path = Path(f"table {number}").absolute()
            files[path] = File(path, "the table", frame=source)
            continue
        path = Path(source).expanduser()
        file = File(path.absolute(), path.absolute().name)
        with file.at():
            if not path.exists() and re.fullmatch(r"[\w-]+/[\w-]+", str(source)):
                raise ValueError(f"no such file or folder; for a Hub dataset, write hf:{source}")
            if path.is_dir():
                inside = _files_in(file.path, file.name)
            elif path.exists() and not path.is_file():
                raise ValueError("not a regular file; save it to one first")
            elif file.members and file.members.isdisjoint((WORKBOOK, *INSPECT_HEADERS)):
                folder = scratch / str(number) / path.stem.strip(".")
                _unpack(path, folder)
                inside = _files_in(folder, file.name, unpacked=True)
            else:
                inside = [file]
        # A file that is both named and found in a folder counts as named.
        files |= {each.path: each for each in inside if each.chosen or each.path not in files}
    for number, file in enumerate(files.values()):
        file.scratch = scratch / "embedded" / str(number)
    return list(files.values())


def _files_in(folder: Path, name: str, unpacked: bool = False) -> list[File]:
    """The files under a folder, but for hidden files and links that lead out of the folder."""
    paths = list(islice(folder.rglob("*"), limits.FILES + 1))
    limits.check_count("files", len(paths), limits.FILES)
    root = folder.resolve()
    return [
        File(path, f"{name}/{path.relative_to(folder).as_posix()}", chosen=False, unpacked=unpacked)
        for path in sorted(paths)
        if path.is_file()
        and path.resolve().is_relative_to(root)
        and not any(part.startswith(_HIDDEN) for part in path.relative_to(folder).parts)
    ]


@contextmanager
def open_zip(path: Path, limit: int | None = None) -> Iterator[ZipFile]:
    """Open a zip that unpacks to at most `limit` bytes. Workbooks and Inspect's logs are zips."""
    limit = limit or max(limits.ARCHIVE_BYTES, limits.GROWTH * path.stat().st_size)
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
            limits.check_count("files", len(members), limits.FILES)
            limits.check_bytes("unpacked, it", sum(each.file_size for each in members), limit)
            if any(each.flag_bits & _ENCRYPTED for each in members):
                raise ValueError("it needs a password; zip it again without one")
            yield archive
    except (BadZipFile, EOFError, NotImplementedError, LZMAError, ZstdError, zlib.error) as error:
        raise ValueError(f"the archive is damaged or cut short ({error}); copy it again") from error


def _unpack(path: Path, folder: Path) -> None:
    with open_zip(path) as archive:
        for member in archive.infolist():
            if leaves_folder(member.filename) or stat.S_ISLNK(member.external_attr >> 16):
                raise ValueError(
                    f"{member.filename!r} is a link or leads outside the archive; "
                    "zip the files themselves"
                )
        folder.mkdir(parents=True)
        archive.extractall(folder)


def parse_json(text: str, first_line: int = 1) -> Records:
    """Each JSON value in the text, which starts at `first_line` of its file."""
    # A parsed object or list takes some hundred bytes, so they are counted before parsing.
    containers = text.count("{") + text.count("[")
    limits.check_count("JSON objects and lists", containers, limits.JSON_VALUES)
    text = _HALF_PAIR.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    line, start, end = first_line, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"not valid JSON at line {first_line + error.lineno - 1}, column {error.colno} "
                f"({error.msg.removesuffix(' at')})"
            ) from error
        except RecursionError as error:
            raise ValueError(f"the JSON at line {line} is nested too deeply") from error
        yield f"line {line}", value


def numbered(values: list[Any]) -> Records:
    """The members of a JSON array, each with its place."""
    limits.check_count("rows", len(values), limits.ROWS)
    return ((f"record {number}", value) for number, value in enumerate(values, start=1))
