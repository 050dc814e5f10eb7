"""An item that asks for ratings. A reply loses points by its distance from the reference."""

import re
from collections.abc import Hashable, Mapping, Sequence
from math import ceil, floor
from numbers import Real
from statistics import median
from typing import Any, NamedTuple

from pydantic import Field

from emoeval.formatting import listed
from emoeval.kinds.item import Item, PromptSettings, Reading, ValidLines
from emoeval.records import Answer, Headings, Name, Option, PackHeader, Reader, Record
from emoeval.scoring.distance import as_counted, penalty
from emoeval.scoring.options.naming import option_named
from emoeval.scoring.ratings_reader import read_passes
from emoeval.scoring.score import Passes, Score

_ASK_FOR_REASONS = "\n\nBefore that form, weigh the evidence in a few sentences."


class Rating(Record):
    label: Name
    reference: float
    votes: tuple[float, ...] = ()
    deviation: float | None = None  # the votes' standard deviation, where only that is published


class Gap(NamedTuple):
    """One of a reply's ratings, beside its reference."""

    label: str
    rating: float
    reference: float
    gap: float
    penalty: float  # in points


class IntensityItem(Item):
    ratings: tuple[Rating, ...] = Field(min_length=1)

    @property
    def names(self) -> list[str]:
        return [rating.label for rating in self.ratings]

    @property
    def rated_labels(self) -> list[str]:
        return self.names

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        """What a model is shown, for a hash. The empty list must stay, to match saved hashes."""
        return self.names, []

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        """What affects a score, for a hash. The empty list must stay, to match cited hashes."""
        return list(self.reference.items()), []

    @property
    def reference(self) -> dict[str, float]:
        return {rating.label: rating.reference for rating in self.ratings}

    @property
    def votes(self) -> dict[str, tuple[float, ...]]:
        return {rating.label: rating.votes for rating in self.ratings}

    @property
    def right_labels(self) -> list[str]:
        """The label with the highest reference rating."""
        return [max(self.ratings, key=lambda rating: rating.reference).label]

    def stratum(self, pack: PackHeader) -> Hashable:
        """The first two references, rounded. A subset keeps the share of each such pair."""
        return tuple(pack.nearest_point(rating.reference) for rating in self.ratings[:2])

    def check_scale(self, low: float, high: float) -> None:
        for label, value in self.reference.items():
            if not low <= value <= high:
                raise ValueError(f"the reference for {label} is {value:g}, outside {low} to {high}")

    def ask(self, pack: PackHeader, asking: PromptSettings) -> str:
        """The publisher's prompt, unless a revision is wanted and that prompt asks for none."""
        if self.prompt and not asking.revise:
            text = self._prompt_without_revision(pack.headings)
        elif any(f"{heading}:" in self.prompt for heading in pack.headings.all_revised):
            text = self.prompt
        else:
            text = self.our_prompt(pack, asking._replace(reasoning=False))
        return text.rstrip() + _ASK_FOR_REASONS if asking.reasoning else text

    def _prompt_without_revision(self, headings: Headings) -> str:
        """The publisher's prompt, without the critique and the second pass that it asks for."""
        first, critique = map(re.escape, (headings.first, headings.critique))
        revised = f"(?:{'|'.join(map(re.escape, headings.all_revised))})"
        form = re.search(
            rf"^{first}:\n(?P<ratings>(?:.+\n)+\n*){critique}:.*\n+{revised}:\n(?:.+\n?)+\n*",
            self.prompt,
            re.MULTILINE,
        )
        if not form:
            return self.prompt
        # Also remove the instruction to write a critique, from its sentence to the end of its line.
        # The dialogue may use that word too, so only the text after the question is searched.
        story, question, task = self.prompt[: form.start()].rpartition(self.question or "\0")
        stem = re.escape(headings.critique[:5])
        task = re.sub(rf"(?<=\.) [^.\n]*{stem}.*", "", task, flags=re.IGNORECASE)
        return story + question + task + form["ratings"] + self.prompt[form.end() :]

    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        least, most = ("lowest", "highest") if pack.scale[0] < 0 else ("not at all", "extremely")
        task = f"Rate {{labels}} with a number from {{low}} ({least}) to {{high}} ({most})."
        if asking.revise:
            task += " Then check your ratings against the evidence, and rate again."
        text = "{text}\n\n{question}\n\n" + task + " Reply in exactly this form:\n\n{form}"
        return text + _ASK_FOR_REASONS if asking.reasoning else text

    def placeholders(self, pack: PackHeader, asking: PromptSettings) -> dict[str, str]:
        form = "\n".join(f"{name}: <rating>" for name in self.names)
        if asking.revise:
            form = (
                f"{pack.headings.first}:\n{form}\n\n"
                f"{pack.headings.critique}: <a few sentences>\n\n"
                f"{pack.headings.revised}:\n{form}"
            )
        low, high = (f"{end:g}" for end in pack.scale)
        own = {"labels": ", ".join(self.names), "low": low, "high": high, "form": form}
        return super().placeholders(pack, asking) | own

    def only(self, name: str) -> Item:
        return self.model_copy(update={"ratings": (self.ratings[self.names.index(name)],)})

    @property
    def is_on_a_plane(self) -> bool:
        """Whether the ratings are plotted as one point, as valence and arousal are."""
        return len(self.ratings) == 2 and all(rating.deviation for rating in self.ratings)

    def normalise_function_output(self, returned: Any) -> Any:
        while isinstance(returned, list | tuple) and len(returned) == 1:  # a batch of one
            returned = returned[0]
        if isinstance(returned, Real):
            return {self.names[0]: returned}
        if isinstance(returned, Mapping) and returned:
            given, asked = list(map(str, returned)), [Option(label=name) for name in self.names]
            if not any(option_named(name, asked) for name in given):
                raise ValueError(f"it rates {listed(given)}, and not {listed(self.names)}")
        return returned

    def reply_from_numbers(self, numbers: Mapping[str, float]) -> tuple[str, dict[str, float]]:
        """Write each rating with a decimal point: a whole number off the scale is unreadable."""
        lines = []
        for name, rating in numbers.items():
            whole, _, decimals = f"{rating:z.6f}".partition(".")
            lines.append(f"{name}: {whole}.{decimals.rstrip('0') or 0}")
        return "\n".join(lines), {}

    def valid_lines(self, pack: PackHeader, asking: PromptSettings) -> ValidLines:
        return [{self.as_reply({name: point}): () for point in pack.points} for name in self.names]

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        passes = read_passes(pack, self.text_of(answer, reader), tuple(self.names), answer, reader)
        for name, found in passes.items():
            if found.parsed:
                lost = sum([gap.penalty for gap in self.gaps(pack, found.parsed)])
                passes[name] = Score(100 - lost, found.parsed, spans=found.spans)
        return passes

    def penalty(self, pack: PackHeader, gap: float) -> float:
        return penalty(pack, gap, len(self.ratings))

    def gaps(self, pack: PackHeader, reading: Reading) -> list[Gap]:
        """Each rating beside its reference. The item scores 100 minus the sum of the penalties."""
        counted, found = as_counted(pack.metric, reading), []
        for label, reference in self.reference.items():
            gap = abs(counted[label] - reference)
            found.append(Gap(label, counted[label], reference, gap, self.penalty(pack, gap)))
        return found

    def consensus(self, readings: Sequence[Reading]) -> Reading:
        return {name: median(reading[name] for reading in readings) for name in self.names}

    def agreement(self, pack: PackHeader, reading: Reading, other: Reading) -> float:
        said, reference = as_counted(pack.metric, reading), as_counted(pack.metric, other)
        return 100 - sum(self.penalty(pack, abs(said[name] - reference[name])) for name in said)

    def ballot_ranges(self, pack: PackHeader) -> list[range]:
        return [range(ceil(pack.scale[0]), floor(pack.scale[1]) + 1)] * len(self.ratings)

    def winners(self, ballots: Sequence[Sequence[int]]) -> list[Sequence[float]]:
        return [[median(values) for values in zip(*ballots, strict=True)]]
