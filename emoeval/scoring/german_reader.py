"""The strict reader of EQ-Bench's German set, by its publisher's rules, faults included."""

import re

from emoeval.records import Pass
from emoeval.scoring.ratings_reader import FoundRating
from emoeval.scoring.score import Span

# A heading is known by its first word, and runs to the next colon.
_FIRST = re.compile(r"erste[^:]{,300}+:", re.IGNORECASE)
_REVISED = re.compile(r"überarbeitete[^:]{,300}+:", re.IGNORECASE)
# A label is every letter and space before its colon, even those on earlier lines.
_RATING = re.compile(r"([a-zA-ZäöüßÄÖÜ\s]++)(?::\s*+\**+(\d++(?:,\d++)?+))?")


def find_passes(reply: str) -> dict[Pass, Span]:
    if not (revised := _REVISED.search(reply)):
        return {"first": (0, len(reply))}
    first = _FIRST.search(reply, 0, revised.start())
    start = first.end() if first else 0
    return {"first": (start, revised.start()), "revised": (revised.end(), len(reply))}


def read_strict(reply: str, span: Span) -> dict[str, FoundRating]:
    """Every `Wort: 7` or `Wort: 7,5`, asked for or not. A repeated word keeps its last value."""
    return {
        match[1].strip(): FoundRating(
            float(match[2].replace(",", ".")), (match.end() - len(match[0].lstrip()), match.end())
        )
        for match in _RATING.finditer(reply, *span)
        if match[2]
    }
