"""Items that ask for several named things to be rated on a scale."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from emoeval.records import Answer, Item, Pack, Reader
from emoeval.scoring import german_reader
from emoeval.scoring.distance import as_counted, penalty
from emoeval.scoring.prompts import Asking, ValidLines, ask_for_ratings, without_revision
from emoeval.scoring.ratings_reader import find_passes, read_strict, read_tolerant
from emoeval.scoring.replies import answer_text, unread
from emoeval.scoring.score import Passes, Score, Span

# The strict reader takes any integer, as its publisher's does. Past this, floats stop being exact.
_LARGEST_RATING = 2**53


def ask(pack: Pack, item: Item, asking: Asking) -> str:
    if item.prompt and not asking.revise:
        prompt = without_revision(item, pack.headings)
    elif any(f"{heading}:" in item.prompt for heading in pack.headings.all_revised):
        prompt = item.prompt
    else:
        prompt = ask_for_ratings(pack, item, asking.revise).lstrip()
    if asking.reasoning:
        return f"{prompt.rstrip()}\n\nBefore that form, weigh the evidence in a few sentences."
    return prompt


def valid_lines(pack: Pack, item: Item, asking: Asking) -> ValidLines:
    scale = range(pack.scale[0], pack.scale[1] + 1)
    return [{write({rating.label: value}): () for value in scale} for rating in item.ratings]


def score(pack: Pack, item: Item, answer: Answer, reader: Reader) -> Passes:
    reply = answer_text(item, answer, reader)
    if reader == "strict" and pack.strict_rules == "German":
        passes = german_reader.find_passes(reply)
    else:
        passes = find_passes(reply, pack.headings, reader)
    return {name: _score_pass(pack, item, answer, reader, span) for name, span in passes.items()}


def _score_pass(pack: Pack, item: Item, answer: Answer, reader: Reader, span: Span) -> Score:
    reply = answer_text(item, answer, reader)
    labels = tuple([rating.label for rating in item.ratings])
    if reader == "tolerant":
        found = read_tolerant(reply, span, labels, pack.scale[1])
    elif pack.strict_rules == "German":
        found = german_reader.read_strict(reply, span)
    else:
        found = read_strict(reply, span)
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

    low, high = pack.scale if reader == "tolerant" else (0, _LARGEST_RATING)
    for label, rating in ratings.items():
        if not low <= rating <= high:
            reason = f"{label} is rated {rating:g}, outside {pack.scale[0]} to {pack.scale[1]}"
            return Score(problem="out_of_range", reason=reason, spans=spans)
    if pack.metric == "eq-bench-v1" and not any(ratings.values()):
        reason = "every rating is 0, which version 1 cannot rescale"
        return Score(problem="out_of_range", reason=reason, spans=spans)

    counted, among = as_counted(pack.metric, ratings), len(labels)
    lost = sum([penalty(pack, abs(counted[r.label] - r.reference), among) for r in item.ratings])
    return Score(100 - lost, ratings, spans=spans)


def write(parsed: Mapping[str, Any]) -> str:
    return "\n".join(f"{label}: {rating:g}" for label, rating in parsed.items())


def consensus(readings: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    return {label: median(reading[label] for reading in readings) for label in readings[0]}


def agreement(pack: Pack, reading: Mapping[str, Any], other: Mapping[str, Any]) -> float:
    own, theirs = (as_counted(pack.metric, ratings) for ratings in (reading, other))
    return 100 - sum(penalty(pack, abs(own[label] - theirs[label]), len(own)) for label in own)
