"""Find the passes and the ratings in a reply. Every pattern here runs in linear time."""

import re
from functools import lru_cache
from typing import NamedTuple

from emoeval.records import Headings, Pass, Reader
from emoeval.scoring.score import Span


class FoundRating(NamedTuple):
    rating: float | None  # None where the reply hedges, as in "6-7"
    span: Span


# EQ-Bench's reader: word, colon, white space, integer. Colons are far fewer than words, so they
# are found first, and each word is read backwards from there.
_STRICT_RATING = re.compile(r":\s++(\d++)")
_WORD = re.compile(r"\w++")

_MARKUP = r"[ \t*_`\"'“”]*+"
_NUMBER = r"(?:\d++(?:[.,]\d++)?+(?:e-\d{1,3}+)?+|\.\d++)"  # Python writes 0.00002 as 2e-05
_TOLERANT_RATING = re.compile(
    rf"""
    {_MARKUP} (?: \( [^()\n]{{,40}}+ \) {_MARKUP} (?=[:：=]) )?+   # an aside, such as the scale
    (?: ,?+ \s*+ {_MARKUP} (?:score|rating|intensity) {_MARKUP} )?+
    (?: (?P<colon>[:：=]) | (?: [-–—]++ >?+ (?=\s) | [|(→] ) )?+
    (?: [ \t*_`"'“”<\[(]*+ | \s*+ (?= {_NUMBER} [ \t\r]*+ $ ) )   # or alone on the next line
    (?P<number> [-−–+]?+ {_NUMBER} )
    (?: [ \t(]*+ (?: / | out[ ]of ) [ \t]*+ (?P<top> \d++ ) )?+
    (?P<hedge>
        (?: [-–—~e] | [ \t]*+ (?: -> | → ) [ \t]*+ ) {_NUMBER}
        | [ \t]++ (?:to|or) [ \t]++ (?: [a-z]++ [ \t]++ )?+ [-−+]?+ {_NUMBER}
        | [ \t]++ [-–—] [ \t]++ {_NUMBER} (?! [ \t]++ [^\W\d] )   # not "7 - 2 lines show it"
    )?+
    (?P<prose> (?= [ \t]++ [^\W\d] ) )?
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Where only one thing is rated, it need not be named. A reply may have lost its first characters.
_LONE_RATING = re.compile(
    rf"""
    (?: \b(?:rating|score|answer)["*]*+ [ ]?[:=] | \A (?:[a-z]{{,6}}+ "[ ]?:|:)?+ ) [\s*"]{{,9}}+
    (?P<number> [-−–+]?+ {_NUMBER} ) (?= [*".]*+ [ ]*+ (?: ,\s*+" | [}}\n] | \Z ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CONFIDENCES = re.compile(r"confidence\w{,8}[\"*]{,2}:[ *]{,3}[{\n]", re.IGNORECASE)
_LINE_OPENING = re.compile(r"^[\W\d_]*+\Z", re.MULTILINE)


# Each item's labels need a pattern, which is slow to compile. The cache must hold a whole pack's.
@lru_cache(maxsize=2**15)
def _tolerant(labels: tuple[str, ...]) -> re.Pattern[str]:
    # One group a label, longest first, so that "Deeply hurt" is not taken for "Hurt".
    by_length = sorted(enumerate(labels), key=lambda pair: -len(pair[1]))
    names = "|".join(f"(?P<label{index}>{re.escape(label)})" for index, label in by_length)
    return re.compile(rf"(?<![^\W\d_])(?:{names})(?![^\W_])", re.IGNORECASE)


@lru_cache(maxsize=64)
def _heading(reader: Reader, *wordings: str) -> re.Pattern[str]:
    exact = f"(?:{'|'.join(map(re.escape, wordings))})"
    if reader == "strict":
        return re.compile(f"{exact}:")
    loose = "|".join(re.escape(words.removesuffix("s")) for words in wordings).replace(
        r"\ ", "[ _-]"
    )
    return re.compile(
        rf"{exact}:|(?:^[#*_> \t]*+|\")(?i:(?:{loose})s?)[*_ \t\r\"]*+(?::|$)", re.MULTILINE
    )


def find_passes(reply: str, headings: Headings, reader: Reader) -> dict[Pass, Span]:
    """Where each pass lies in the reply."""
    start = 0
    revised = _heading(reader, *headings.all_revised).search(reply, start)
    end = revised.start() if revised else len(reply)
    if first := _heading(reader, headings.first).search(reply, start, end):
        start = first.end()
    if reader == "tolerant" and first:
        critique = _heading(reader, headings.critique).search(reply, start, end)
        end = critique.start() if critique else end
    passes: dict[Pass, Span] = {"first": (start, end)}
    if revised:
        # A model that loops starts on its first pass again, which is no part of its revision.
        again = _heading(reader, headings.first).search(reply, revised.end())
        end = again.start() if again and reader == "tolerant" else len(reply)
        passes["revised"] = (revised.end(), end)
    return passes


def read_strict(reply: str, span: Span) -> dict[str, FoundRating]:
    """Every `Word: 7`, asked for or not. A repeated word keeps its last value."""
    found, start = {}, span[0]
    for rating in _STRICT_RATING.finditer(reply, *span):
        colon, end = rating.span()
        if word := _WORD.match(reply[start:colon][::-1]):
            opening = colon - word.end()
            found[reply[opening:colon]] = FoundRating(float(rating[1]), (opening, end))
        start = end if word else colon
    return found


def _value(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-").replace("–", "-"))


def read_tolerant(
    reply: str, span: Span, labels: tuple[str, ...], top: float
) -> dict[str, FoundRating]:
    """The last rating given to each label. One set out as an answer outranks one in passing."""
    found: dict[str, FoundRating] = {}
    firmness: dict[str, tuple[bool, ...]] = {}
    confidences = _CONFIDENCES.search(reply, *span)
    aside = confidences.start() if confidences else span[1]
    for name in _tolerant(labels).finditer(reply, *span):
        match = _TOLERANT_RATING.match(reply, name.end(), span[1])
        if not match:
            continue
        label = labels[int((name.lastgroup or "").removeprefix("label"))]
        opens_line = _LINE_OPENING.search(reply, max(0, name.start() - 12), name.start())
        firm = (
            name.start() < aside,
            bool(match["colon"]),
            bool(opens_line),
            match["prose"] is None,
        )
        if firm >= firmness.get(label, ()):
            hedged = match["hedge"] or (match["top"] and float(match["top"]) != top)
            rating = None if hedged else _value(match["number"])
            found[label] = FoundRating(rating, (name.start(), match.end()))
            firmness[label] = firm
    is_named = any(colon for _, colon, *_ in firmness.values())
    if len(labels) == 1 and not is_named:
        for lone in _LONE_RATING.finditer(reply, *span):
            found[labels[0]] = FoundRating(_value(lone["number"]), lone.span("number"))
    return found
