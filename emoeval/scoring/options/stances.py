"""Give each mention of an option its stance: how firmly the reply chooses that option there."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise, zip_longest

from emoeval.scoring.options import wording
from emoeval.scoring.options.mentions import Mention

# How many characters are read on each side of a mention. This keeps the reader's time linear.
REACH = 240


class Stance(IntEnum):
    """From the weakest to the firmest, each with examples."""

    PASSING = 0  # "the surprise party", "not sad", "her brother is angry"
    STATED = 1  # "She sounds sad.", "This fits (C)."
    FAVOURED = 2  # "If so, the answer is C.", or an entry of a list: "C. sad: this is the best."
    CONCLUDED = 3  # "Therefore she is sad."
    OPENING = 4  # "C, since…"
    PREFERRED = 5  # "C is the best.", "I choose C."
    ANNOUNCED = 6  # "Answer: C", "So C is the best.", or "C" as the last sentence


class Candidate:
    """A mention, and the words around it."""

    stance = Stance.PASSING  # until `find_candidates` sets it

    def __init__(self, text: str, mention: Mention, following: Mention | None = None) -> None:
        self.mention = mention
        self.option = mention.option
        near = text[max(0, mention.start - REACH) : mention.start]
        self.before = wording.SENTENCE_BREAK.split(near)[-1]  # the sentence so far
        self.words = text[mention.start : mention.end]
        self.after = text[mention.end : mention.end + REACH]
        self.line_before = self.before.rpartition("\n")[2]
        self.is_first = not text[: mention.start - len(self.before)].strip()  # first sentence
        self.is_last = not self.after.strip(" *.!\n")  # no word follows
        self.opens_sentence = bool(wording.STARTS_SENTENCE.match(self.line_before))
        self.opens_line = self.opens_sentence and near.removesuffix(self.line_before)[-1:] in "\n"
        rest_of_line = self.after.partition("\n")[0]
        self.fills_line = self.opens_line and not rest_of_line.strip(" *.!")
        if following and following.unmistakable and following.option != mention.option:
            rest_of_line = rest_of_line[: following.start - mention.end]
        self.comment = rest_of_line  # what is said of this option, before the next is named

    @property
    def is_label(self) -> bool:
        """Whether the mention is a letter used as in "(c) Ask her", not "Option C asks her"."""
        is_named = wording.NAMES_OPTION.search(self.line_before)
        return self.mention.is_letter and self.mention.unmistakable and not is_named

    @property
    def closes_on_a_thing(self) -> bool:
        """Whether a finished reply closes by naming a thing, as in "It is played on a lute."

        Such a name counts as stated with no verb before it. A letter or a feeling does not.
        """
        is_thing = not (self.mention.is_letter or self.mention.is_everyday_word)
        if self.is_first and self.is_last:
            return is_thing
        is_conclusion = self.is_first or self.is_last or wording.CONCLUDES.search(self.before)
        return bool(is_thing and is_conclusion and wording.ENDS_REPLY.match(self.after))

    @property
    def is_hedged(self) -> bool:
        return bool(wording.HEDGES.search(last_clause(self.line_before)))


def last_clause(before: str) -> str:
    return wording.CLAUSE_BREAK.split(before)[-1]


def is_withdrawn(before: str) -> bool:
    """Whether what follows these words is negated, supposed, or an answer to something else."""
    clause = last_clause(before)
    return bool(wording.NEGATES.search(clause) or wording.SIDE_ANSWER.search(clause))


def stance_of(candidate: Candidate, question: str) -> Stance:
    """How firmly the words around a mention choose its option. The first rule that fits decides."""
    mention, before, after = candidate.mention, candidate.before, candidate.after
    if wording.DENIED.match(after) or (wording.ASKS.match(after) and not mention.unmistakable):
        return Stance.PASSING
    follows_lead_in = ":" in before and wording.SURVEYS.search(before)  # "Let's weigh each: A"
    if follows_lead_in and (candidate.opens_line or not candidate.is_last):
        return Stance.PASSING
    if candidate.opens_sentence and candidate.is_last:
        return Stance.ANNOUNCED
    # "Surprise" in "a surprise party" is not a complete phrase.
    is_complete = mention.unmistakable or wording.ENDS_PHRASE.match(after)
    cue = wording.CHOOSES.search(before) if is_complete else None
    if (cue and cue["negated"]) or is_withdrawn(before[: cue.start()] if cue else before):
        return Stance.PASSING
    if cue:
        return _as_chosen(before, Stance.PREFERRED)
    if praise := wording.PRAISED.match(after):
        is_sole = wording.SINGLES_OUT.search(praise[0])
        return _as_chosen(before, Stance.PREFERRED if is_sole else Stance.FAVOURED)
    by_position = Stance.OPENING if candidate.is_first else Stance.FAVOURED
    if judgement := _judgement(candidate):
        return Stance.PASSING if judgement["against"] else _as_chosen(before, by_position)
    if candidate.opens_sentence and wording.ENDS_SENTENCE.match(after):
        return Stance.PREFERRED if candidate.fills_line else by_position
    is_heading = candidate.opens_sentence or before.rstrip(" *").endswith(":")
    if candidate.is_first and is_heading and (candidate.is_label or wording.PAUSES.match(after)):
        return Stance.OPENING
    if not (is_complete or candidate.closes_on_a_thing) or not _is_stated(candidate, question):
        return Stance.PASSING
    if wording.CONCLUDES.search(before) or (mention.unmistakable and candidate.is_last):
        return Stance.CONCLUDED
    return Stance.PASSING if mention.option is None else Stance.STATED


def _judgement(candidate: Candidate) -> re.Match[str] | None:
    """A judgement later in the option's line, as in "(c) Ask her. This is not the best step"."""
    judgement = wording.JUDGES.search(candidate.comment) if candidate.mention.unmistakable else None
    if not judgement:
        return None
    *earlier, clause = wording.CHANGES_SUBJECT.split(candidate.comment[: judgement.start()])
    return judgement if not earlier or wording.POINTS_BACK.search(clause) else None


def _as_chosen(before: str, otherwise: Stance) -> Stance:
    """The stance of a chosen option: weaker after "if", and firmest after "answer" or "so"."""
    if wording.SUPPOSES.search(before):
        return Stance.FAVOURED
    is_final = wording.ANNOUNCES.search(before) or wording.CONCLUDES.search(before)
    return Stance.ANNOUNCED if is_final else otherwise


def _is_stated(candidate: Candidate, question: str) -> bool:
    """Whether the reply says that the option is true of the person whom `question` is about."""
    mention, before, after = candidate.mention, candidate.before, candidate.after
    if wording.ASKS.match(after) or (wording.SUPPOSES.search(before) and not candidate.is_last):
        return False
    if candidate.is_label and len(candidate.words) == 1 and not candidate.opens_sentence:
        # In "the area (A) is 3", the letter is a symbol.
        return bool(wording.LEADS_TO_LABEL.search(before) or wording.ENDS_CLAIM.match(after))
    if mention.unmistakable:
        # An option that opens its sentence is only being discussed, unless the reply says it fits.
        is_subject = wording.STARTS_SENTENCE.match(before) and not candidate.is_label
        if candidate.is_first and not mention.is_letter and wording.SAYS_IS.search(candidate.words):
            return True  # the option is a claim, and the reply opens by making it
        return not is_subject or bool(wording.FITS.match(after))
    if mention.is_letter and not wording.ENDS_CLAIM.match(after):
        return False
    if not (candidate.closes_on_a_thing or wording.STATES.search(before)):
        return False
    if wording.CONTRASTS.match(after):
        return False
    other = wording.SOMEBODY_ELSE.search(before)
    if other and not (other["who"] and other["who"].casefold() in question.casefold()):
        return False
    # A hedged guess does not count if the reply goes on after it, unless it opens the reply.
    goes_on = wording.SENTENCE_BREAK.search(after.rstrip(" *.!\n"))
    return candidate.is_first or not (goes_on and candidate.is_hedged)


def _list_entries(text: str, candidates: Sequence[Candidate]) -> set[Candidate]:
    """The mentions that only head the entries of a list, as in "A. sad: … B. calm: …"."""

    def heads_entry(candidate: Candidate) -> bool:
        mention = candidate.mention
        runs_on = candidate.before.rstrip(" *").endswith(",") and candidate.after.startswith(".")
        is_list_letter = mention.is_letter and (candidate.opens_sentence or runs_on)
        return (candidate.opens_line or is_list_letter) and mention.option is not None

    listed = set()
    for first, second in pairwise(filter(heads_entry, candidates)):
        step = (second.option or 0) - (first.option or 0)
        if step <= 0 or wording.CHOOSES.search(second.before):
            continue
        adjacent = text.count("\n", first.mention.end, second.mention.start) == 1
        may_be_answer = first.is_first or wording.CHOOSES.search(first.before)
        are_letters = first.mention.is_letter and second.mention.is_letter
        is_next_letter = step == 1 and are_letters and not may_be_answer
        if adjacent or is_next_letter or first.fills_line == second.fills_line:
            listed |= {first, second}
    return listed


def find_candidates(text: str, mentions: Sequence[Mention], question: str) -> list[Candidate]:
    """Every mention with its stance. An entry of a list counts only if the reply praises it."""
    candidates = [Candidate(text, *pair) for pair in zip_longest(mentions, mentions[1:])]
    listed = _list_entries(text, candidates)
    for candidate in candidates:
        candidate.stance = stance_of(candidate, question)
        if candidate.stance and candidate in listed:
            if _judgement(candidate) or wording.PRAISED.match(candidate.after):
                candidate.stance = Stance.FAVOURED
            else:
                fits = wording.FITS.match(candidate.comment)
                candidate.stance = Stance.STATED if fits else Stance.PASSING
    return candidates
