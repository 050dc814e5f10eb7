"""Items that ask for an option to be picked in each of one or more parts."""

from collections.abc import Mapping, Sequence
from statistics import mode
from string import ascii_uppercase
from typing import Any

from emoeval.records import Answer, Item, Option, Order, Pack, Reader
from emoeval.scoring.options.decision import Chosen, read_part, read_strict, read_tolerant
from emoeval.scoring.prompts import Asking, ValidLines, ask_for_options
from emoeval.scoring.replies import answer_text, unread
from emoeval.scoring.score import Passes, Score


def shown_options(item: Item, order: Order) -> list[tuple[Option, ...]]:
    """Each part's options, in the order that the respondent saw them."""
    if not order:
        return [part.options for part in item.parts]
    return [
        tuple(part.options[index] for index in indexes)
        for part, indexes in zip(item.parts, order, strict=True)
    ]


def _in_publishers_words(item: Item, asking: Asking) -> bool:
    """A publisher's prompt has its own order of options and its own form of reply."""
    return bool(item.prompt) and not asking.order and not asking.reasoning


def ask(pack: Pack, item: Item, asking: Asking) -> str:
    if _in_publishers_words(item, asking):
        return item.prompt
    return ask_for_options(item, shown_options(item, asking.order), asking.reasoning)


def valid_lines(pack: Pack, item: Item, asking: Asking) -> ValidLines:
    lettered = not _in_publishers_words(item, asking)
    lines: ValidLines = []
    for part, options in zip(item.parts, shown_options(item, asking.order), strict=True):
        lead = f"{part.name}: " if len(item.parts) > 1 else ""
        pairs = zip(options, ascii_uppercase, strict=False)
        lines.append({lead + o.label: (lead + letter,) if lettered else () for o, letter in pairs})
    return lines


def score(pack: Pack, item: Item, answer: Answer, reader: Reader) -> Passes:
    picks = _read(item, answer, reader)
    spans = tuple(sorted(pick.span for pick in picks.values()))
    if missing := [part.name for part in item.parts if part.name not in picks]:
        reason = "no single option is chosen"
        if reader == "strict":
            reason = "it is not just an option or its letter"
        if len(item.parts) > 1:
            reason += f" for {' and '.join(missing)}"
        return {"first": unread(answer, reader, reason, spans)}
    right = all(picks[part.name].label in part.reference for part in item.parts)
    parsed = {name: pick.label for name, pick in picks.items()}
    return {"first": Score(100.0 * right, parsed, spans=spans)}


def _read(item: Item, answer: Answer, reader: Reader) -> dict[str, Chosen]:
    reply = answer_text(item, answer, reader)
    if picks := _read_plain(item, reply):
        return picks
    for part, options in zip(item.parts, shown_options(item, answer.order), strict=True):
        names = tuple([(option.label, *option.aliases) for option in options])
        if len(item.parts) > 1:
            pick = read_part(reply, names, part.name, [each.name for each in item.parts])
        else:
            pick = (read_strict if reader == "strict" else read_tolerant)(reply, names)
        if pick:
            picks[part.name] = pick
    return picks


def _read_plain(item: Item, reply: str) -> dict[str, Chosen]:
    """A reply as `write` gives it. Baselines have thousands, so they skip the reader."""
    lines = reply.split("\n")
    if len(lines) != len(item.parts):
        return {}
    picks, start = {}, 0
    for part, line in zip(item.parts, lines, strict=True):
        lead = f"{part.name}: " if len(lines) > 1 else ""
        label = line[len(lead) :]
        if not line.startswith(lead) or label not in part.labels:
            return {}
        picks[part.name] = Chosen(label, (start + len(lead), start + len(line)))
        start += len(line) + 1
    return picks


def write(parsed: Mapping[str, Any]) -> str:
    if len(parsed) == 1:
        return str(*parsed.values())
    return "\n".join(f"{part}: {label}" for part, label in parsed.items())


def consensus(readings: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    return dict(mode(tuple(reading.items()) for reading in readings))


def agreement(pack: Pack, reading: Mapping[str, Any], other: Mapping[str, Any]) -> float:
    return 100.0 * (reading == other)
