"""An item where any number of labels may apply. A reply scores the F1 of the set it gives."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from emoeval.kinds.item import Item, PromptSettings, Reading
from emoeval.records import INTERNED, Answer, Option, PackHeader, Reader, lettered, refuse_repeats
from emoeval.scoring.options.naming import by_option
from emoeval.scoring.options.sets import read_exact_set, read_set
from emoeval.scoring.replies import is_cut_short, unread
from emoeval.scoring.score import Passes, Score

NAME = "labels"  # the only key of a reading
MOST_LABELS = 52  # a set is stored as one bit a label in a float, which holds 52 safely
THRESHOLD = 0.5  # the probability from which a label counts as given


def set_f1(said: Collection[str], right: Collection[str]) -> float:
    """The F1 of two sets, out of 100. Two empty sets agree."""
    sizes = len(said) + len(right)
    return 200 * len(set(said) & set(right)) / sizes if sizes else 100.0


class LabelsItem(Item):
    offered: Annotated[tuple[Option, ...], Field(min_length=2, max_length=MOST_LABELS), INTERNED]
    present: tuple[str, ...] = ()  # the right labels

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.offered)

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        refuse_repeats("option", map(str.lower, self.labels))
        refuse_repeats("reference", self.present)
        if unknown := [label for label in self.present if label not in self.labels]:
            raise ValueError(f"{unknown[0]!r} is not one of the options {', '.join(self.labels)}")
        return self

    @property
    def names(self) -> list[str]:
        return [NAME]

    @property
    def options(self) -> dict[str, tuple[Option, ...]]:
        return {NAME: self.offered}

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        """What a model is shown, for a hash."""
        return NAME, self.labels

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        """What affects a score, for a hash."""
        return [(option.label, option.aliases) for option in self.offered], sorted(self.present)

    @property
    def reference(self) -> dict[str, list[str]]:
        return self._reading(self.present)

    @property
    def right_labels(self) -> list[str]:
        return sorted(self.present)

    def given_and_right_labels(self, name: str, reading: Reading) -> tuple[set[str], set[str]]:
        return set(reading[NAME]), set(self.present)

    def _reading(self, said: Collection[str]) -> dict[str, list[str]]:
        return {NAME: [label for label in self.labels if label in said]}

    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        task = "Choose every option that applies, or none."
        if asking.reasoning:
            task += " Weigh the evidence in a few sentences. Then end in exactly this form:"
        else:
            task += " Reply in exactly this form:"
        return "{text}\n\n{question}\n\n{options}\n\n" + task + "\n\n{form}"

    def placeholders(self, pack: PackHeader, asking: PromptSettings) -> dict[str, str]:
        shown = self.shown_options(asking.order)[NAME]
        labels = [option.label for option in shown]
        return super().placeholders(pack, asking) | {
            "options": lettered(shown) if len(shown) <= len(ascii_uppercase) else "\n".join(labels),
            "labels": ", ".join(labels),
            "form": "Answer: <the options, with commas between them>",
        }

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        shown = self.shown_options(answer.order)[NAME]
        names = tuple(option.names for option in shown)
        text = self.text_of(answer, reader)
        if reader == "strict":
            chosen = read_exact_set(text, names)
        else:
            chosen = read_set(text, names, is_cut_short(answer, text))
        if chosen is None:
            return {"first": unread(answer, reader, "it gives no clear list of the options")}
        said = {each.label for each in chosen}
        spans = tuple(sorted(each.span for each in chosen))
        return {"first": Score(set_f1(said, self.present), self._reading(said), spans=spans)}

    def reply_from_numbers(self, numbers: Mapping[str, float]) -> tuple[str, dict[str, float]]:
        found = by_option(numbers, self.offered)
        likely = [label for label, probability in found.items() if probability >= THRESHOLD]
        return self.as_reply(self._reading(likely)), found

    def reply_for_empty_cell(self) -> str:
        return self.as_reply(self._reading([]))

    @staticmethod
    def as_reply(reading: Reading) -> str:
        return ", ".join(reading[NAME]) or "none"

    def encode(self, reading: Reading) -> list[float]:
        return [sum(1 << self.labels.index(label) for label in reading[NAME])]

    def decode(self, numbers: Sequence[float]) -> dict[str, list[str]]:
        bits = int(numbers[0])
        return {NAME: [label for place, label in enumerate(self.labels) if bits >> place & 1]}

    def agreement(self, pack: PackHeader, reading: Reading, other: Reading) -> float:
        return set_f1(reading[NAME], other[NAME])
