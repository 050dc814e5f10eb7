"""Read the ratings in each pass of a reply, or say why they cannot be scored.

A reply may give ratings and then revise them, which makes two *passes*. The tolerant reader reads
as a person would. The strict readers copy EQ-Bench's English and German rules, faults included.
Every pattern here runs in linear time.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from emoeval.records import Answer, Headings, PackHeader, Pass, Reader
from emoeval.scoring.replies import text_outside, unread
from emoeval.scoring.score import Passes, Score, Span


class FoundRating(NamedTuple):
    rating: float | None  # None where the reply hedges, as in "6-7"
    span: Span
    has_decimals: bool = False


class _Firmness(NamedTuple):
    """How much a rating looks like the final answer. The earlier fields count for more."""

    is_before_confidences: bool  # a block of confidences repeats the labels with other numbers
    has_colon: bool
    opens_line: bool
    ends_phrase: bool


_MARKUP = r"[ \t*_`\"'“”]*+"
_NUMBER = r"(?:\d++(?:[.,]\d++)?+(?:e-\d{1,3}+)?+|\.\d++)"  # Python writes 0.00002 as 2e-05
# What follows a label, such as ": 7", " (0-10): **7**" or " - 7/10".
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
# If an item has only one label, "Rating: 7" or "7" will do. So will JSON that lacks its start.
_LONE_RATING = re.compile(
    rf"""
    (?: \b(?:rating|score|answer)["*]*+ [ ]?[:=] | \A (?:[a-z]{{,6}}+ "[ ]?:|:)?+ ) [\s*"]{{,9}}+
    (?P<number> [-−–+]?+ {_NUMBER} ) (?= [*".]*+ [ ]*+ (?: ,\s*+" | [}}\n] | \Z ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CONFIDENCES = re.compile(r"confidence\w{,8}[\"*]{,2}:[ *]{,3}[{\n]", re.IGNORECASE)
_LINE_OPENING = re.compile(r"^[\W\d_]*+\Z", re.MULTILINE)

# The strict reader takes any integer, as its publisher's does. Past this, floats stop being exact.
_LARGEST_RATING = 2**53

# The English rule: word, colon, white space, integer. Colons are far fewer than words, so the
# colons are found first, and each word is read backwards from its colon.
_STRICT_RATING = re.compile(r":\s++(\d++)")
_WORD = re.compile(r"\w++")

# A German heading is known by its first word, and runs to the next colon.
_GERMAN_FIRST = re.compile(r"erste[^:]{,300}+:", re.IGNORECASE)
_GERMAN_REVISED = re.compile(r"überarbeitete[^:]{,300}+:", re.IGNORECASE)
# A German label is every letter and space before its colon, even those on earlier lines.
_GERMAN_RATING = re.compile(r"([a-zA-ZäöüßÄÖÜ\s]++)(?::\s*+\**+(\d++(?:,\d++)?+))?")


# Each item's labels need a pattern, which is slow to compile. The cache must hold a whole pack's.
@lru_cache(maxsize=2**15)
def _any_label(labels: tuple[str, ...]) -> re.Pattern[str]:
    # One group a label, longest first, so that "Deeply hurt" is not taken for "Hurt".
    by_length = sorted(enumerate(labels), key=lambda pair: -len(pair[1]))
    names = "|".join(f"(?P<label{index}>{re.escape(label)})" for index, label in by_length)
    return re.compile(rf"(?<![^\W\d_])(?:{names})(?![^\W_])", re.IGNORECASE)


def _value(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-").replace("–", "-"))


def tolerant_ratings(
    reply: str, span: Span, labels: tuple[str, ...], top: float
) -> dict[str, FoundRating]:
    """The last rating given to each label. "Joy: 7" beats a later "joy 3" in a sentence."""
    found: dict[str, FoundRating] = {}
    firmest: dict[str, _Firmness] = {}
    confidences = _CONFIDENCES.search(reply, *span)
    confidences_start = confidences.start() if confidences else span[1]
    for name in _any_label(labels).finditer(reply, *span):
        match = _TOLERANT_RATING.match(reply, name.end(), span[1])
        if not match:
            continue
        label = labels[int((name.lastgroup or "").removeprefix("label"))]
        firmness = _Firmness(
            is_before_confidences=name.start() < confidences_start,
            has_colon=bool(match["colon"]),
            opens_line=bool(_LINE_OPENING.search(reply, max(0, name.start() - 12), name.start())),
            ends_phrase=match["prose"] is None,
        )
        if label not in firmest or firmness >= firmest[label]:
            is_on_another_scale = match["top"] and float(match["top"]) != top
            rating = None if match["hedge"] or is_on_another_scale else _value(match["number"])
            found[label] = FoundRating(rating, (name.start(), match.end()), "." in match["number"])
            firmest[label] = firmness
    if len(labels) == 1 and not any(firmness.has_colon for firmness in firmest.values()):
        for lone in _LONE_RATING.finditer(reply, *span):
            number = lone["number"]
            found[labels[0]] = FoundRating(_value(number), lone.span("number"), "." in number)
    return found


def read_passes(
    pack: PackHeader, reply: str, labels: tuple[str, ...], answer: Answer, reader: Reader
) -> Passes:
    """Each pass with its ratings or its problem. The caller works out the scores."""
    is_german = reader == "strict" and pack.strict_rules == "German"
    spans = _german_passes(reply) if is_german else _find_passes(reply, pack.headings, reader)
    passes = {}
    for name, span in spans.items():
        if reader == "tolerant":
            found = tolerant_ratings(reply, span, labels, pack.scale[1])
        elif is_german:
            found = _german_ratings(reply, span)
        else:
            found = strict_ratings(reply, span)
        passes[name] = _checked(labels, answer, reader, found)
        if passes[name].parsed:
            passes[name] = _off_scale(pack, reply, reader, found, passes[name]) or passes[name]
    return passes


def _checked(
    labels: tuple[str, ...], answer: Answer, reader: Reader, found: dict[str, FoundRating]
) -> Score:
    """The ratings of one pass, or its problem if any label is missing or was not asked for."""
    spans = tuple(sorted([place.span for place in found.values()]))
    ratings = {
        label: rating
        for label in labels
        if label in found and (rating := found[label].rating) is not None
    }

    if missing := [label for label in labels if label not in ratings]:
        reason = f"{len(ratings)} of {len(labels)} ratings found"
        if ratings:
            reason += f" (no single rating for {', '.join(missing)})"
        return unread(answer, reader, reason, spans)
    if extra := [label for label in found if label not in labels]:
        return unread(answer, reader, f"it also rates {extra[0][:40]}, which was not asked", spans)
    return Score(parsed=ratings, spans=spans)


def _off_scale(
    pack: PackHeader, reply: str, reader: Reader, found: dict[str, FoundRating], read: Score
) -> Score | None:
    """The problem, if the ratings that were `read` cannot be scored on the pack's scale.

    A regressor may overshoot, so `Valence: 3.4` with no other words counts on a scale that ends
    at 3. A whole number such as `Valence: 70` is taken for an answer on some other scale.
    """
    ratings, spans = read.parsed or {}, read.spans
    low, high = pack.scale if reader == "tolerant" else (0, _LARGEST_RATING)
    for label, rating in ratings.items():
        if low <= rating <= high:
            continue
        may_overshoot = found[label].has_decimals and abs(rating) <= _LARGEST_RATING
        if not may_overshoot or _WORD.search(text_outside(reply, spans)):
            reason = f"{label} is rated {rating:g}, outside {pack.scale[0]} to {pack.scale[1]}"
            return Score(problem="out_of_range", reason=reason, spans=spans)
    if pack.metric == "eq-bench-v1" and not any(ratings.values()):
        reason = "every rating is 0, which version 1 cannot rescale"
        return Score(problem="out_of_range", reason=reason, spans=spans)
    return None


@lru_cache(maxsize=64)
def _heading(reader: Reader, *wordings: str) -> re.Pattern[str]:
    """The tolerant reader also takes a heading in any case or markup, singular or plural."""
    exact = f"(?:{'|'.join(map(re.escape, wordings))})"
    if reader == "strict":
        return re.compile(f"{exact}:")
    singular = "|".join(re.escape(words.removesuffix("s")) for words in wordings)
    loose = singular.replace(r"\ ", "[ _-]")
    return re.compile(
        rf"{exact}:|(?:^[#*_> \t]*+|\")(?i:(?:{loose})s?)[*_ \t\r\"]*+(?::|$)", re.MULTILINE
    )


def _find_passes(reply: str, headings: Headings, reader: Reader) -> dict[Pass, Span]:
    """The span of each pass, found by headings such as "Revised scores:"."""
    revised = _heading(reader, *headings.all_revised).search(reply)
    start, end = 0, revised.start() if revised else len(reply)
    if first := _heading(reader, headings.first).search(reply, start, end):
        start = first.end()
    if reader == "tolerant" and first:
        critique = _heading(reader, headings.critique).search(reply, start, end)
        end = critique.start() if critique else end
    passes: dict[Pass, Span] = {"first": (start, end)}
    if revised:
        # A model may loop, and repeat its first pass after the revision. That is left out.
        again = _heading(reader, headings.first).search(reply, revised.end())
        end = again.start() if again and reader == "tolerant" else len(reply)
        passes["revised"] = (revised.end(), end)
    return passes


def strict_ratings(reply: str, span: Span) -> dict[str, FoundRating]:
    """Every `Word: 7`, asked for or not. A repeated word keeps its last value."""
    found, start = {}, span[0]
    for rating in _STRICT_RATING.finditer(reply, *span):
        colon, end = rating.span()
        if word := _WORD.match(reply[start:colon][::-1]):
            opening = colon - word.end()
            found[reply[opening:colon]] = FoundRating(float(rating[1]), (opening, end))
        start = end if word else colon
    return found


def _german_passes(reply: str) -> dict[Pass, Span]:
    if not (revised := _GERMAN_REVISED.search(reply)):
        return {"first": (0, len(reply))}
    first = _GERMAN_FIRST.search(reply, 0, revised.start())
    start = first.end() if first else 0
    return {"first": (start, revised.start()), "revised": (revised.end(), len(reply))}


def _german_ratings(reply: str, span: Span) -> dict[str, FoundRating]:
    """Every `Wort: 7` or `Wort: 7,5`, asked for or not. A repeated word keeps its last value."""
    found = {}
    for match in _GERMAN_RATING.finditer(reply, *span):
        if match[2]:
            place = match.end() - len(match[0].lstrip()), match.end()
            found[match[1].strip()] = FoundRating(float(match[2].replace(",", ".")), place)
    return found
