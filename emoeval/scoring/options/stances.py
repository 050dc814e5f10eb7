"""Say how firmly each mention of an option chooses it."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from emoeval.scoring.options import wording
from emoeval.scoring.options.mentions import Mention

# How far before a mention its wording is read. This keeps the reader's time linear.
REACH = 240
# A line that ends in a colon or a heading leads on to the next.
_SENTENCE_BREAK = re.compile(r"(?<!\d)[.!?](?![\d])|(?<=[^\s:*])[ *]*+\n")


class Stance(IntEnum):
    PASSING = 0  # "the surprise party", "not sad", an entry in a list of the options
    STATED = 1  # "she sounds sad", "this fits (C)"
    CONCLUDED = 2  # "Therefore she is sad."
    OPENING = 3  # "C, since…"
    ANNOUNCED = 4  # "Answer: C", "C is the best", or "C" with nothing else in its sentence


class Candidate(NamedTuple):
    mention: Mention
    stance: Stance


def lead(text: str, start: int) -> str:
    """The sentence so far."""
    return _SENTENCE_BREAK.split(text[max(0, start - REACH) : start])[-1]


def is_withdrawn(before: str) -> bool:
    """Whether what follows these words is negated, supposed, or an answer to something else."""
    clause = wording.CLAUSE_BREAK.split(before)[-1]
    return bool(wording.NEGATES.search(clause) or wording.SIDE_ANSWER.search(clause))


def stance_of(text: str, mention: Mention) -> Stance:
    before, after = lead(text, mention.start), text[mention.end : mention.end + REACH]
    is_question = re.match(r"[^.!?,\n]*+\?", after)
    if wording.DENIED.match(after) or (is_question and not mention.unmistakable):
        return Stance.PASSING
    rest = after.strip(" *.!\n")
    starts_sentence = wording.STARTS_SENTENCE.match(before.rpartition("\n")[2])
    if starts_sentence and not rest:
        return Stance.ANNOUNCED
    is_whole = mention.unmistakable or wording.ENDS_PHRASE.match(after)
    if is_whole and (cue := wording.ANNOUNCES.search(before)):
        if is_withdrawn(before[: cue.start()]):
            return Stance.PASSING
        # "If I must choose, the answer is B" chooses, but yields to a plain answer.
        return Stance.CONCLUDED if wording.SUPPOSES.search(before) else Stance.ANNOUNCED
    if is_withdrawn(before):
        return Stance.PASSING
    if wording.PRAISED.match(after) or (starts_sentence and wording.ENDS_SENTENCE.match(after)):
        return Stance.ANNOUNCED
    is_first = len(text[: mention.start].lstrip()) <= len(before)
    is_set_off = starts_sentence or before.rstrip(" *").endswith(":")
    is_subject = not mention.unmistakable or wording.BEFORE_LETTER.search(before)
    if is_first and is_set_off and (wording.PAUSES.match(after) or not is_subject):
        return Stance.OPENING
    is_stated = wording.STATES.search(before) or wording.NEEDS_NO_VERB.match(text, mention.start)
    if is_question or not is_whole or not (mention.unmistakable or is_stated):
        return Stance.PASSING
    if wording.CONCLUDES.search(before) or (mention.unmistakable and not rest):
        return Stance.CONCLUDED
    # A tentative remark, or one in an essay that breaks off, is only a step towards an answer.
    is_tentative = wording.HEDGES.search(before) and _SENTENCE_BREAK.search(after.rstrip(" *.!\n"))
    breaks_off = not is_first and text.rstrip()[-1] not in ".!?*"
    return Stance.PASSING if is_tentative or breaks_off or mention.option is None else Stance.STATED


def _listed(text: str, mentions: Sequence[Mention]) -> set[Mention]:
    """Mentions that open lines in the options' own order: a list of them, and no choice."""

    def opens_line(mention: Mention) -> bool:
        before = text[max(0, mention.start - REACH) : mention.start].rpartition("\n")[2]
        return mention.option is not None and bool(wording.STARTS_SENTENCE.match(before))

    def fills_line(mention: Mention) -> bool:
        return not text[mention.end : mention.end + REACH].partition("\n")[0].strip(" *.!")

    listed = set()
    for first, second in pairwise(filter(opens_line, mentions)):
        adjacent = text.count("\n", first.end, second.start) == 1
        in_order = (first.option or 0) < (second.option or 0)
        if in_order and (adjacent or fills_line(first) == fills_line(second)):
            listed |= {first, second}
    return listed


def find_candidates(text: str, mentions: Sequence[Mention]) -> list[Candidate]:
    weighed = [Candidate(mention, stance_of(text, mention)) for mention in mentions]
    listed = _listed(text, mentions)
    return [each for each in weighed if each.stance and each.mention not in listed]
