"""JSON and JSON Lines, as one list of records with their places."""

import json
import re
from typing import Any

from emoeval.imports import limits

Records = list[tuple[str, Any]]

# After a code fence or a comment it is still meant as JSON, and should be refused as such.
_OPENING = re.compile(r'\s*+(?:(?:```|//).*+\s*+)*+(?:\{|\[\s*+[{\[\]"])')
_SPACE = re.compile(r"\s*+")
# A reply cut off in mid-emoji leaves half a surrogate pair, which UTF-8 cannot store.
_HALF_PAIR = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def looks_like_json(text: str) -> bool:
    return bool(_OPENING.match(text))


def parse_records(text: str) -> Records:
    """The members of a lone array, or else each value in the text."""
    # Each takes some hundred bytes once it is parsed, so they are counted first.
    limits.check_count(
        "JSON objects and lists", text.count("{") + text.count("["), limits.JSON_VALUES
    )
    text = _HALF_PAIR.sub(lambda found: r"\ufffd" if found[1] else found[0], text)
    decoder = json.JSONDecoder()
    records: Records = []
    line, start, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"not valid JSON at line {error.lineno}, column {error.colno} "
                f"({error.msg.removesuffix(' at')})"
            ) from error
        except RecursionError as error:
            raise ValueError(f"the JSON at line {line} is nested too deeply") from error
        records.append((f"line {line}", value))
        limits.check_count("rows", len(records), limits.ROWS)
    if len(records) == 1 and isinstance(records[0][1], list):
        return numbered(records[0][1])
    return records


def numbered(values: list[Any]) -> Records:
    limits.check_count("rows", len(values), limits.ROWS)
    return [(f"record {number}", value) for number, value in enumerate(values, start=1)]
