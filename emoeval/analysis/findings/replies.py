"""Findings about the text of a run's replies: unreadable replies, and recurring phrases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from emoeval.analysis.findings.pattern import FEWEST_ITEMS, Bars, ErrorPattern, RunEvidence
from emoeval.formatting import figure, listed

PROBLEM_WORDS = {"truncated": "cut short", "out_of_range": "off the scale"}
LEAST_UNREAD_SHARE = 0.03
FEWEST_USES = 10
PHRASES_TESTED = 10
PHRASE_LENGTHS = (2, 3, 4)  # in words
# Shorter words are mostly grammar, and a phrase such as "of the" tells a reader nothing.
SHORTEST_TELLING_WORD = 6
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+(?:['’]\w+)?")
_CLAUSE_END = re.compile(r"[^\w '’]")


def without_answers(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """The pattern that many replies are unreadable. It is a plain count, so its p-value is 0."""
    unread = np.array([bool(row.problem) for row in evidence.rows])
    count = int(unread.sum())
    if count < max(FEWEST_ITEMS, LEAST_UNREAD_SHARE * len(unread)):
        return
    causes = Counter(PROBLEM_WORDS.get(p, p) for row in evidence.rows if (p := row.problem))
    named = listed([f"{number:,} {cause}" for cause, number in causes.most_common()])
    claim = f"It gives no readable answer on {count:,} of {len(unread):,} items"
    if set(causes) != {"unreadable"}:
        claim += f" ({named})"
    if scores := [row.score for row in evidence.rows if row.score is not None]:
        claim += f", and scores {figure(sum(scores) / len(scores))} on the rest"
    bars = Bars("Replies", {"readable": len(scores), **causes})
    yield ErrorPattern(
        "no readable answer", claim, evidence.ids(unread), count / evidence.errors, 0, bars
    )


def _phrases(text: str) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]] = set()
    for clause in _CLAUSE_END.split(text.casefold()):
        words = _WORD.findall(clause)
        for length in PHRASE_LENGTHS:
            found.update(zip(*(words[start:] for start in range(length)), strict=False))
    return found


def _is_telling(phrase: tuple[str, ...], answer_words: set[str]) -> bool:
    """Whether a phrase says more than grammar, and does not just repeat an option."""
    if not answer_words.isdisjoint(phrase):
        return False
    if re.match(f"[{_UNSPACED}]", phrase[0]):
        return len(phrase) == max(PHRASE_LENGTHS)
    return any(len(word) >= SHORTEST_TELLING_WORD for word in phrase)


def _uses_of_phrases(evidence: RunEvidence) -> dict[tuple[str, ...], list[int]]:
    """For each common phrase, the indexes of the readable answers that use it.

    A phrase is left out if over a tenth of its uses only echo the item's own text.
    """
    uses_of, echoes = defaultdict(list), Counter[tuple[str, ...]]()
    labels = Counter[str]()
    for index, (item, answer) in enumerate(zip(evidence.items, evidence.answers, strict=True)):
        offered = [*item.rated_labels, *(label for each in item.option_labels for label in each)]
        labels.update(offered)
        if evidence.rows[index].problem:
            continue
        used = _phrases(" ".join(item.texts_to_mark(answer)))
        for phrase in used:
            uses_of[phrase].append(index)
        if used:
            echoes.update(used & _phrases("\n".join([item.scene, item.question, *offered])))
    common = (label for label, uses in labels.items() if uses >= FEWEST_USES)
    answer_words = {label.casefold() for label in common}
    return {
        phrase: indexes
        for phrase, indexes in uses_of.items()
        if len(indexes) >= max(FEWEST_USES, 10 * echoes[phrase])
        and _is_telling(phrase, answer_words)
    }


def in_phrases(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    uses_of, total = _uses_of_phrases(evidence), len(evidence.rows)

    def strength(phrase: tuple[str, ...]) -> tuple[float, int, int, tuple[str, ...]]:
        """How far the phrase's errors stand out, as a rough z-score.

        In a tie, prefer the phrase with longer first and last words, and then the shorter phrase.
        """
        uses = len(uses_of[phrase])
        excess = evidence.wrong[uses_of[phrase]].sum() - uses * evidence.errors / total
        z_score = excess / np.sqrt(uses * (total - uses + 1))
        return z_score, len(phrase[0] + phrase[-1]), -len(phrase), phrase

    for phrase in sorted(uses_of, key=strength, reverse=True)[:PHRASES_TESTED]:
        inside = np.zeros(total, bool)
        inside[uses_of[phrase]] = True
        text = re.sub(rf"(?<=[{_UNSPACED}]) ", "", " ".join(phrase))
        where = f"where its reply says “{text}”"
        yield from evidence.more_errors_inside(
            inside, f"says {text}", where, f"“{text}”", len(uses_of)
        )
