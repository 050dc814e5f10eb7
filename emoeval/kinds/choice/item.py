"""A multiple-choice item. It has one or more parts, and a right reply gets every part right."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from statistics import multimode
from string import ascii_uppercase
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from emoeval.kinds.item import Forecast, Item, PromptSettings, Reading, ValidLines
from emoeval.records import (
    INTERNED,
    Answer,
    Name,
    Option,
    PackHeader,
    Reader,
    Record,
    are_letters,
    lettered,
    refuse_repeats,
)
from emoeval.scoring.options.decision import Chosen, read_exact_option, read_option, read_part
from emoeval.scoring.options.naming import by_option
from emoeval.scoring.replies import is_cut_short, unread
from emoeval.scoring.score import Passes, Score


class Part(Record):
    """One question of an item, with its options."""

    name: Name = "answer"
    question: str = ""  # only where the item's own question does not cover it
    options: Annotated[tuple[Option, ...], Field(min_length=2, max_length=26), INTERNED]
    # The right options. There are several only where people's votes tie.
    reference: tuple[str, ...] = Field(min_length=1)
    votes: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: Iterable[str | Option], reference: str, **fields: Any) -> Self:
        """A part with one right answer. An option without aliases may be given as its label."""
        offered = (Option(label=each) if isinstance(each, str) else each for each in options)
        return cls(options=tuple(offered), reference=(reference,), **fields)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.options)

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        refuse_repeats("option", (label.lower() for label in self.labels))
        for label in (*self.reference, *self.votes):
            if label not in self.labels:
                raise ValueError(f"{label!r} is not one of the options {', '.join(self.labels)}")
        return self


class ChoiceItem(Item):
    parts: tuple[Part, ...] = Field(min_length=1)

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def options(self) -> dict[str, tuple[Option, ...]]:
        return {part.name: part.options for part in self.parts}

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        """What a model is shown, for a hash. The empty list must stay, to match saved hashes."""
        return [], [(part.question, part.labels) for part in self.parts]

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        """What affects a score, for a hash. The empty list must stay, to match cited hashes."""
        return [], [
            ([(option.label, option.aliases) for option in part.options], part.reference)
            for part in self.parts
        ]

    @property
    def reference(self) -> dict[str, str]:
        return {part.name: " or ".join(part.reference) for part in self.parts}

    @property
    def votes(self) -> dict[str, tuple[str, ...]]:
        return {part.name: part.votes for part in self.parts}

    @property
    def right_labels(self) -> list[str]:
        return [label for part in self.parts for label in part.reference]

    def given_and_right_labels(self, name: str, reading: Reading) -> tuple[set[str], set[str]]:
        pick, accepted = reading[name], self.parts[self.names.index(name)].reference
        return {pick}, {pick if pick in accepted else accepted[0]}

    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        if asking.reasoning:
            task = "Weigh the evidence in a few sentences. Then end in exactly this form:\n\n{form}"
        elif len(self.parts) > 1:
            task = "Choose one option from each list. Reply in exactly this form:\n\n{form}"
        else:
            task = "Choose one option. Reply with its words or its letter, and nothing else."
            if are_letters(option.names for option in self.parts[0].options):
                task = "Choose one option. Reply with that option, and nothing else."
        return "{text}\n\n{question}\n\n{options}\n\n" + task

    def placeholders(self, pack: PackHeader, asking: PromptSettings) -> dict[str, str]:
        shown = self.shown_options(asking.order)
        lists, labels, form = [], [], []
        for part in self.parts:
            if len(self.parts) == 1:
                heading, name = part.question, "Answer"
            elif part.question:
                heading, name = f"{part.question} ({part.name})", part.name
            else:
                heading, name = f"Options for {part.name}:", part.name
            lists.append(f"{heading}\n{lettered(shown[part.name])}".lstrip())
            labels.append(", ".join(option.label for option in shown[part.name]))
            form.append(f"{name}: <option>")
        own = {"options": "\n\n".join(lists), "labels": "; ".join(labels), "form": "\n".join(form)}
        return super().placeholders(pack, asking) | own

    def valid_lines(self, pack: PackHeader, asking: PromptSettings) -> ValidLines:
        """For each part, the lines that choose an option. Our prompt also allows its letter."""
        uses_our_prompt = not self._keeps_publishers_prompt(asking)
        lines: ValidLines = []
        for name, options in self.shown_options(asking.order).items():
            lead = f"{name}: " if len(self.parts) > 1 else ""
            has_letters = uses_our_prompt and not are_letters(option.names for option in options)
            lines.append(
                {
                    lead + option.label: (lead + letter,) if has_letters else ()
                    for option, letter in zip(options, ascii_uppercase, strict=False)
                }
            )
        return lines

    def only(self, name: str) -> Item:
        return self.model_copy(update={"parts": (self.parts[self.names.index(name)],)})

    def reply_from_numbers(self, numbers: Mapping[str, float]) -> tuple[str, dict[str, float]]:
        if len(self.parts) > 1:
            raise ValueError("probabilities need an item with one list of options")
        probabilities = by_option(numbers, self.parts[0].options)
        offered = [label for label in self.parts[0].labels if label in probabilities]
        likeliest = max(offered, key=probabilities.__getitem__)
        if len(offered) < len(self.parts[0].labels):
            # An option has no probability, and so could be the likeliest. Pick no option if an
            # unmatched label, or the probability that was given to no label, beats every option.
            likeliest = max([likeliest, *probabilities], key=probabilities.__getitem__)
            left_over = 1 - sum(probabilities.values())
            if left_over > probabilities[likeliest]:
                return "", probabilities
        return likeliest if probabilities[likeliest] else "", probabilities

    def grade_probabilities(self, answer: Answer) -> Forecast | None:
        """The top probability, whether its option is right, and the Brier score."""
        if not answer.probabilities or len(self.parts) > 1:
            return None
        [part] = self.parts
        given = [answer.probabilities.get(label, 0) for label in part.labels]
        # Drop the probability of each label that this item does not offer, and scale up the rest.
        total = max(1 - sum(answer.probabilities.values()), 0) + sum(given)
        chances = [each / (total or 1) for each in given]
        right = max(map(part.labels.index, part.reference), key=chances.__getitem__)
        error = sum((chance - (place == right)) ** 2 for place, chance in enumerate(chances))
        if len(chances) == 2:
            error /= 2  # to match scikit-learn's `brier_score_loss`
        return Forecast(max(chances), chances.index(max(chances)) == right, error)

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        picks = self._read(answer, reader)
        spans = tuple(sorted(pick.span for pick in picks.values()))
        if missing := [part.name for part in self.parts if part.name not in picks]:
            reason = "no single option is chosen"
            if reader == "strict":
                reason = "it is not just an option or its letter"
            if len(self.parts) > 1:
                reason += f" for {' and '.join(missing)}"
            return {"first": unread(answer, reader, reason, spans)}
        right = all(picks[part.name].label in part.reference for part in self.parts)
        parsed = {name: pick.label for name, pick in picks.items()}
        return {"first": Score(100.0 if right else 0.0, parsed, spans=spans)}

    def _read(self, answer: Answer, reader: Reader) -> dict[str, Chosen]:
        reply = self.text_of(answer, reader)
        if picks := self._read_exact(reply):
            return picks
        for part, options in self.shown_options(answer.order).items():
            names = tuple([option.names for option in options])
            if len(self.parts) > 1:
                pick = read_part(reply, names, part, self.names)
            elif reader == "strict":
                pick = read_exact_option(reply, names)
            else:
                question = f"{self.subject} {self.question} {self.parts[0].question}"
                pick = read_option(reply, names, question, is_cut_short(answer, reply))
            if pick:
                picks[part] = pick
        return picks

    def _read_exact(self, reply: str) -> dict[str, Chosen]:
        """A fast path for a reply in the exact form of `as_reply`, as baselines' replies are."""
        lines = reply.split("\n")
        if len(lines) != len(self.parts):
            return {}
        picks, start = {}, 0
        for part, line in zip(self.parts, lines, strict=True):
            lead = f"{part.name}: " if len(lines) > 1 else ""
            label = line[len(lead) :]
            if not line.startswith(lead) or label not in part.labels:
                return {}
            picks[part.name] = Chosen(label, (start + len(lead), start + len(line)))
            start += len(line) + 1
        return picks

    @staticmethod
    def as_reply(reading: Reading) -> str:
        if len(reading) == 1:
            return str(*reading.values())
        return "\n".join(f"{part}: {label}" for part, label in reading.items())

    def encode(self, reading: Reading) -> list[float]:
        return [part.labels.index(reading[part.name]) for part in self.parts]

    def decode(self, numbers: Sequence[float]) -> dict[str, str]:
        places = zip(self.parts, numbers, strict=False)
        return {part.name: part.labels[int(place)] for part, place in places}

    def ballot_ranges(self, pack: PackHeader) -> list[range]:
        return [range(len(part.options)) for part in self.parts]

    def winners(self, ballots: Sequence[Sequence[int]]) -> list[Sequence[float]]:
        most_picked = [sorted(multimode(picks)) for picks in zip(*ballots, strict=True)]
        return list(product(*most_picked))
