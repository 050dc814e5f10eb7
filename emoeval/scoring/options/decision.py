"""Decide which option a reply chooses."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from emoeval.scoring.options import wording
from emoeval.scoring.options.markup import plain
from emoeval.scoring.options.mentions import Names, find_mentions
from emoeval.scoring.options.stances import REACH, Stance, find_candidates, lead
from emoeval.scoring.score import Span

# A reply that names options more often than this is looping, and only its two ends are weighed.
MOST_MENTIONS = 400
# Replies such as "Answer: B" recur across items and runs, so their readings are kept.
SHORT_REPLY = 120


class Chosen(NamedTuple):
    label: str
    span: Span


def read_strict(reply: str, names: Names) -> Chosen | None:
    """The whole reply is an option or its letter."""
    said = reply.strip().lower()
    labels = [own[0] for own in names if said in map(str.lower, own)]
    labels += [
        own[0] for own, letter in zip(names, ascii_lowercase, strict=False) if said == letter
    ]
    span = len(reply) - len(reply.lstrip()), len(reply.rstrip())
    return Chosen(labels[0], span) if labels else None


def read_tolerant(reply: str, names: Names) -> Chosen | None:
    return (_read_once if len(reply) <= SHORT_REPLY else _read)(reply, names)


def _read(reply: str, names: Names) -> Chosen | None:
    return read_strict(reply, names) or _decide(plain(reply), names)


_read_once = lru_cache(maxsize=2**14)(_read)


def read_part(reply: str, names: Names, part: str, parts: Sequence[str]) -> Chosen | None:
    """Each of several parts is answered after its name, up to the line's end or the next part."""
    text = plain(reply)
    any_part = "|".join(re.escape(plain(name)) for name in sorted(parts, key=len, reverse=True))
    heading = re.compile(rf"(?<![^\W_])({any_part})(?:[ *]label)?[ *]*+[:=][\s*]*+", re.IGNORECASE)
    for found in reversed(list(heading.finditer(text))):
        is_ours = found[1].casefold() == plain(part).casefold()
        if is_ours and not wording.SIDE_ANSWER.search(lead(text, found.start())):
            line = text[found.end() : found.end() + REACH].partition("\n")[0]
            return _decide(heading.split(line)[0], names, offset=found.end())
    return None


def _decide(text: str, names: Names, offset: int = 0) -> Chosen | None:
    """The last of the firmest candidates. Those that are merely stated must all agree."""
    mentions = find_mentions(text, names)
    del mentions[MOST_MENTIONS // 2 : -MOST_MENTIONS // 2]
    if not (candidates := find_candidates(text, mentions)):
        return None
    firmest = max(each.stance for each in candidates)
    rivals = [each.mention for each in candidates if each.stance == firmest]
    option, start, end, _ = rivals[-1]
    disputed = firmest == Stance.STATED and any(each.option != option for each in rivals)
    if option is None or disputed or wording.TAKES_BACK.search(text, mentions[-1].end):
        return None
    return Chosen(names[option][0], (offset + start, offset + end))
