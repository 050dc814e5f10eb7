"""Decide which one option a reply chooses, from the stances of its mentions.

A mention names an option, and its stance is how firmly. The last of the firmest is the answer,
unless weak mentions disagree, the reply takes its answer back, or it was cut off before deciding.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from emoeval.records import are_letters
from emoeval.scoring.options import wording
from emoeval.scoring.options.mentions import Mention, Names, find_mentions
from emoeval.scoring.options.naming import CODES
from emoeval.scoring.options.stances import REACH, Candidate, Stance, find_candidates
from emoeval.scoring.options.wording import unify_markup
from emoeval.scoring.score import Span

# Short replies such as "Answer: B" recur across items and runs, so their readings are cached.
SHORT_REPLY = 120
# A reply this short that has no full stop is more likely terse than cut off.
TERSE_REPLY = 60


class Chosen(NamedTuple):
    label: str
    span: Span


def read_exact_option(reply: str, names: Names) -> Chosen | None:
    """The strict reader: the whole reply must be an option's name or its letter."""
    text = reply.strip().lower()
    lettered = zip(names, ascii_lowercase, strict=False)
    labels = [own[0] for own in names if text in map(str.lower, own)]
    labels += [own[0] for own, letter in lettered if text == letter and not are_letters(names)]
    span = len(reply) - len(reply.lstrip()), len(reply.rstrip())
    return Chosen(labels[0], span) if labels else None


def read_option(
    reply: str, names: Names, question: str = "", is_cut: bool = False
) -> Chosen | None:
    """The tolerant reader. `is_cut` says that a cap on tokens stopped the reply.

    The `question` tells whom the item is about, so that another person's feeling is not read.
    """
    read = _read_cached if len(reply) <= SHORT_REPLY else _read_uncached
    return read(reply, names, question, is_cut)


def _read_uncached(reply: str, names: Names, question: str, is_cut: bool) -> Chosen | None:
    if exact := read_exact_option(reply, names):
        return exact
    # A code such as "neu" counts only as the whole reply.
    if not is_cut and (word := CODES.get(reply.strip().lower())):
        chosen = _decide(word, names)
        return chosen._replace(span=(0, len(reply))) if chosen else None
    return _decide(unify_markup(reply), names, question, is_cut)


_read_cached = lru_cache(maxsize=2**14)(_read_uncached)


def read_part(reply: str, names: Names, part: str, parts: Sequence[str]) -> Chosen | None:
    """The option for one of an item's several `parts`, read from a line such as "cause: B"."""
    text = unify_markup(reply)
    any_part = "|".join(
        re.escape(unify_markup(name)) for name in sorted(parts, key=len, reverse=True)
    )
    heading = re.compile(rf"(?<![^\W_])({any_part})(?:[ *]label)?[ *]*+[:=][\s*]*+", re.IGNORECASE)
    for found in reversed(list(heading.finditer(text))):
        is_this_part = found[1].casefold() == unify_markup(part).casefold()
        before = text[max(0, found.start() - REACH) : found.start()]
        if is_this_part and not wording.SIDE_ANSWER.search(before):
            line = text[found.end() : found.end() + REACH].partition("\n")[0]
            return _decide(heading.split(line)[0], names, offset=found.end())
    return None


def _decide(
    text: str, names: Names, question: str = "", is_cut: bool = False, offset: int = 0
) -> Chosen | None:
    candidates = find_candidates(text, find_mentions(text, names), question)
    answer = _answering_mention(text, candidates, is_cut)
    if not answer or answer.option is None:
        return None
    return Chosen(names[answer.option][0], (offset + answer.start, offset + answer.end))


def breaks_off(text: str) -> bool:
    """Whether the reply stops in the middle of a sentence."""
    return not wording.FINISHED.search(text.rstrip()[-TERSE_REPLY:])


def stops_while_thinking(reply: str) -> bool:
    """Whether the reply has second thoughts, such as "Wait, no", and then breaks off."""
    text = unify_markup(reply)
    return breaks_off(text) and bool(wording.RECONSIDERS.search(text))


def _answering_mention(text: str, candidates: Sequence[Candidate], is_cut: bool) -> Mention | None:
    standing = _still_standing(text, candidates)
    if not standing or wording.TAKES_BACK.search(text, candidates[-1].mention.end):
        return None
    firmest = max(each.stance for each in standing)
    rivals = [each for each in standing if each.stance == firmest]
    last = rivals[-1]
    if firmest <= Stance.FAVOURED and any(each.option != last.option for each in rivals):
        return None
    # In "It may also be joy", the reply adds one more option to those that it has named.
    is_addition = firmest == Stance.STATED and wording.ADDS.search(last.before)
    if is_addition and any(each.option != last.option for each in candidates):
        return None
    ends_on_answer = last.is_last and last.fills_line
    if is_cut or (breaks_off(text) and not ends_on_answer):
        start = _end_of_thinking(text)
        agreeing = [x for x in standing if x.option == last.option and x.mention.start >= start]
        if not any(_decided_before_cut(text, each, candidates, is_cut) for each in agreeing):
            return None
    return last.mention


def _still_standing(text: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that choose an option, unless the reply later changes its mind.

    Whatever follows a "Question:" that the model made up for itself is left out too.
    """
    standing: list[Candidate] = []
    for candidate in (each for each in candidates if each.stance):
        if standing:
            between = standing[-1].mention.end, candidate.mention.start
            is_answered = any(each.stance >= Stance.OPENING for each in standing)
            if is_answered and wording.NEXT_QUESTION.search(text, *between):
                break
            if candidate.stance >= Stance.CONCLUDED and wording.RECONSIDERS.search(text, *between):
                standing.clear()
        standing.append(candidate)
    return standing


def _end_of_thinking(text: str) -> int:
    """The first offset at which an answer counts: near the end, if the reply says "Wait, …"."""
    thoughts = [found.end() for found in wording.RECONSIDERS.finditer(text)]
    return max(thoughts[-1], len(text) - REACH) if thoughts else 0


def _decided_before_cut(
    text: str, candidate: Candidate, candidates: Sequence[Candidate], is_cut: bool
) -> bool:
    """Whether an unfinished reply had decided on this candidate, and lost only its explanation."""
    if wording.SUPPOSES.search(candidate.before):
        return False
    has_but = wording.GOES_ON_WITH_BUT.match(candidate.after)
    is_guess = candidate.is_hedged and not wording.CONCLUDES.search(candidate.before)
    if not candidate.is_first and (has_but or is_guess or _may_be_heading(candidate, is_cut)):
        return False
    if candidate.stance >= Stance.OPENING:
        return True
    if candidate.mention.unmistakable:
        others = (each.mention for each in candidates if each.option != candidate.option)
        moves_on = any(each.unmistakable and each.start > candidate.mention.end for each in others)
        if candidate.is_first:
            return not (moves_on and candidate.opens_sentence)
        return candidate.stance > Stance.STATED and not moves_on
    # The mention is an ordinary word, such as "sad", which reasoning uses all the time.
    if is_cut or has_but:
        return False
    if candidate.is_first:
        is_one_sentence = not wording.SENTENCE_BREAK.search(candidate.after)
        return is_one_sentence or bool(wording.SAYS_OUTRIGHT.match(candidate.before.lstrip()))
    is_terse = len(text.strip()) <= TERSE_REPLY
    return candidate.is_last and (candidate.stance == Stance.CONCLUDED or is_terse)


def _may_be_heading(candidate: Candidate, is_cut: bool) -> bool:
    """Whether the mention may only be the start of a list of the options, as in "A. sad: …"."""
    is_chosen = wording.CHOOSES.search(candidate.before) or wording.PRAISED.match(candidate.after)
    if is_chosen or not candidate.opens_sentence:
        return False
    if candidate.is_last:
        return is_cut
    return candidate.option == 0 or not candidate.mention.is_letter
