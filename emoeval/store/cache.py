"""Keep what is slow to make. A file that is stale, damaged, gone or unwritable only costs time."""

import ast
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock

import pydantic

from emoeval import resources

_SEAL_SIZE = sha256().digest_size
_PARSING = Lock()  # Python 3.11 can fail when two threads parse at once


def _digest(*parts: bytes) -> bytes:
    return sha256(b"".join(sha256(part).digest() for part in parts)).digest()


# All the code that a cached score depends on, as patterns inside the package.
_SCORING = (
    *("records.py", "errors.py", "scoring/**/*.py", "kinds/**/*.py", "store/lines.py"),
    *("store/run_files.py", "analysis/numbering.py", "analysis/scored_runs.py"),
)


@cache
def scoring_code(package: Path = resources.PACKAGE) -> bytes:
    """A digest of that code, which its comments, docstrings and layout do not change."""
    paths = sorted(path for pattern in _SCORING for path in package.glob(pattern))
    paths = [path for path in paths if path.stem not in ("analysis", "views", "prompt")]
    trees = [ast.parse(path.read_bytes()) for path in paths]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    python = f"{sys.version} {sys.byteorder} {pydantic.VERSION}"
    return _digest(*map(str.encode, (python, *map(ast.dump, trees))))


def cached(path: Path, make: Callable[[], bytes], *made_from: bytes) -> bytes:
    """What `make` returns, from the file if that was made from the same inputs by the same code."""
    with _PARSING:
        key = _digest(scoring_code(), *made_from)
    # The seal covers the key and the content, so a write that was cut or raced fails it too.
    with suppress(OSError), path.open("rb") as file:
        seal, content = file.read(_SEAL_SIZE), file.read()
        if seal == _digest(key, content):
            return content
    content = make()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_digest(key, content) + content)
    except OSError:
        with suppress(OSError):  # a full disk has better uses for the room
            path.unlink()
    return content
