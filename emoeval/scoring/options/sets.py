"""Read which of the options a reply lists, where it may name any number of them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from emoeval.scoring.options import wording
from emoeval.scoring.options.decision import Chosen, breaks_off, stops_while_thinking
from emoeval.scoring.options.mentions import Mention, Names, single_mentions
from emoeval.scoring.options.stances import REACH, Candidate, is_withdrawn, stance_of
from emoeval.scoring.options.wording import unify_markup


def read_exact_set(reply: str, names: Names) -> list[Chosen] | None:
    """The strict reader: the whole reply must be options with commas between them, or "none"."""
    labels = {name.lower(): own[0] for own in names for name in own}
    chosen = []
    for piece in re.finditer(r"[^,|\s](?:[^,|\n]*[^,|\s])?", reply):
        if piece[0].lower() not in labels:
            return [] if reply.strip().lower() == "none" else None
        chosen.append(Chosen(labels[piece[0].lower()], piece.span()))
    return chosen or None


def read_set(reply: str, names: Names, is_cut: bool = False) -> list[Chosen] | None:
    """The tolerant reader: the options after the last "Answer:", or else all that are stated.

    An empty list means that the reply chose none, and None that the reply cannot be read.
    """
    if not is_cut and (exact := read_exact_set(reply, names)) is not None:
        return exact
    text = unify_markup(reply)
    start = max((cue.end() for cue in wording.OPENS_ANSWER.finditer(text)), default=0)
    if wording.NONE_APPLIES.match(text, start):
        return []
    mentions = [each for each in single_mentions(text, names) if each.start >= start]
    chosen = [each for each in _lists(text, mentions) if _is_chosen(text, each)]
    end = None
    if start and chosen:  # the sentences that follow an "Answer:" only explain it
        end = wording.ENDS_LIST.search(text, chosen[0][-1].end)
        chosen = [each for each in chosen if not end or each[0].start <= end.start()]
    # A list that was cut off may lack some of its members.
    if (is_cut and not end) or stops_while_thinking(reply[start:]):
        return None
    found = []
    for members in chosen:
        if any(wording.EITHER.search(text, a.end, b.start) for a, b in pairwise(members)):
            return None
        for member in members:
            if member.option is None:
                return None
            found.append(Chosen(names[member.option][0], (member.start, member.end)))
    return found or None


def _lists(text: str, mentions: list[Mention]) -> Iterator[list[Mention]]:
    """Group the options that are listed together, as in "anger, fear and sadness"."""
    members: list[Mention] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        members.append(mention)
        if not (following and wording.LISTS.fullmatch(text, mention.end, following.start)):
            yield members
            members = []


def _is_chosen(text: str, members: list[Mention]) -> bool:
    """Whether the reply says that these options, which are listed together, apply."""
    whole = members[0]._replace(end=members[-1].end)
    candidate = Candidate(text, whole)
    before, after = candidate.before, candidate.after
    near = text[max(0, whole.start - 16) : whole.start]
    if wording.AFFIRMED.match(after) or wording.TICKED.search(near):
        return True
    if wording.UNTICKED.search(near):
        return False
    if wording.DENIED.match(after) or wording.ABSENT.match(after) or is_withdrawn(before):
        return False
    if wording.ABSENT_HEADING.search(text, max(0, whole.start - REACH), whole.start):
        return False
    is_entry = wording.BEFORE_ENTRY.search(before) and wording.AFTER_ENTRY.match(after)
    is_in_passing = breaks_off(text) and not candidate.is_first
    return bool(is_entry or (stance_of(candidate, question="") and not is_in_passing))
