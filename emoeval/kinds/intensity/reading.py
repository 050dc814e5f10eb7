"""Read the ratings in each pass of a reply, or say why they cannot be scored."""

from emoeval.kinds.item import Item
from emoeval.records import Answer, PackHeader, Reader
from emoeval.scoring import german_reader
from emoeval.scoring.ratings_reader import find_passes, read_strict, read_tolerant
from emoeval.scoring.replies import unread
from emoeval.scoring.score import Passes, Score, Span

# The strict reader takes any integer, as its publisher's does. Past this, floats stop being exact.
_LARGEST_RATING = 2**53


def read_passes(pack: PackHeader, item: Item, answer: Answer, reader: Reader) -> Passes:
    """Each has its ratings or its problem, and as yet no score."""
    reply = item.text_of(answer, reader)
    if reader == "strict" and pack.strict_rules == "German":
        passes = german_reader.find_passes(reply)
    else:
        passes = find_passes(reply, pack.headings, reader)
    labels = tuple(item.names)
    return {name: _read(pack, labels, answer, reply, reader, at) for name, at in passes.items()}


def _read(
    pack: PackHeader,
    labels: tuple[str, ...],
    answer: Answer,
    reply: str,
    reader: Reader,
    span: Span,
) -> Score:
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
    return Score(parsed=ratings, spans=spans)
