"""A cache on disk. An entry that is stale, damaged, missing or unwritable only costs time."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import pydantic

from emoeval import resources

_CHECKSUM_SIZE = sha256().digest_size
# Captures the module and the names in `from emoeval.x import a, b`, with or without brackets.
_IMPORT = re.compile(r"^ *from (emoeval[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def _digest_of(*parts: bytes) -> bytes:
    return sha256(b"".join(sha256(part).digest() for part in parts)).digest()


def _source_file(module: str) -> Path | None:
    path = resources.PACKAGE.parent.joinpath(*module.split("."))
    return next(filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py"]), None)


def sources_of(*modules: str) -> dict[str, str]:
    """The source of these modules, and of each emoeval module they import, directly or not."""
    sources: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module in sources or not (file := _source_file(module)):
            continue
        sources[module] = file.read_text("utf-8")
        for origin, names in _IMPORT.findall(sources[module]):
            for name in re.findall(r"\w+", names):
                submodule = f"{origin}.{name}"
                waiting.append(submodule if _source_file(submodule) else origin)
    return sources


def code_digest(*modules: str) -> bytes:
    """A hash of all the code that these modules can run, to pass to `cached`.

    Call this at import time, since an upgrade may replace a running app's files.
    """
    versions = f"{sys.version} {sys.byteorder} {pydantic.VERSION}"
    return _digest_of(ascii([versions, sorted(sources_of(*modules).items())]).encode())


def cached(path: Path, make: Callable[[], bytes], code: bytes, *inputs: bytes) -> bytes:
    """What `make` returns, read from `path` if the same `code` made it from the same `inputs`."""
    key = _digest_of(code, *inputs)
    # The checksum covers the key and the content, so a write that was cut short fails it too.
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(_CHECKSUM_SIZE), file.read()
        if checksum == _digest_of(key, content):
            return content
    content = make()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_digest_of(key, content) + content)
    except OSError:
        with suppress(OSError):  # on a full disk, free the space that the partial file takes
            path.unlink()
    return content
