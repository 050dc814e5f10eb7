"""An item's ratings, and how far a reply is from them."""

from collections.abc import Hashable, Mapping, Sequence
from math import ceil, floor
from statistics import median
from typing import Any, NamedTuple

from pydantic import Field

from emoeval.kinds.intensity import prompt
from emoeval.kinds.intensity.reading import read_passes
from emoeval.kinds.item import Asking, Item, Reading, ValidLines
from emoeval.records import Answer, Name, PackHeader, Reader, Record
from emoeval.scoring.distance import as_counted, penalty
from emoeval.scoring.score import Passes, Score


class Rating(Record):
    label: Name
    reference: float
    votes: tuple[float, ...] = ()
    deviation: float | None = None  # of people's ratings, where only that is published


class Gap(NamedTuple):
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
    def fingerprint_fields(self) -> tuple[Any, ...]:
        return list(self.reference.items()), []  # removing [] would change cited fingerprints

    @property
    def reference(self) -> dict[str, float]:
        return {rating.label: rating.reference for rating in self.ratings}

    @property
    def votes(self) -> dict[str, tuple[float, ...]]:
        return {rating.label: rating.votes for rating in self.ratings}

    @property
    def giveaways(self) -> list[str]:
        return [max(self.ratings, key=lambda rating: rating.reference).label]

    def stratum(self, pack: PackHeader) -> Hashable:
        return tuple(pack.nearest_point(rating.reference) for rating in self.ratings[:2])

    def check_scale(self, low: float, high: float) -> None:
        for label, value in self.reference.items():
            if not low <= value <= high:
                raise ValueError(f"the reference for {label} is {value:g}, outside {low} to {high}")

    def ask(self, pack: PackHeader, asking: Asking) -> str:
        return prompt.prompt(pack, self, asking)

    def template(self, pack: PackHeader, asking: Asking) -> str:
        return prompt.template(pack, asking)

    def placeholders(self, pack: PackHeader, asking: Asking) -> dict[str, str]:
        return super().placeholders(pack, asking) | prompt.placeholders(pack, self, asking)

    def only(self, name: str) -> Item:
        return self.model_copy(update={"ratings": (self.ratings[self.names.index(name)],)})

    @property
    def is_on_a_plane(self) -> bool:
        return len(self.ratings) == 2 and all(rating.deviation for rating in self.ratings)

    def reply_for(self, numbers: Mapping[str, float]) -> tuple[str, dict[str, float]]:
        return self.as_reply({name: round(rating, 4) for name, rating in numbers.items()}), {}

    def valid_lines(self, pack: PackHeader, asking: Asking) -> ValidLines:
        return [{self.as_reply({name: point}): () for point in pack.points} for name in self.names]

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        passes = read_passes(pack, self, answer, reader)
        for name, found in passes.items():
            if found.parsed:
                lost = sum([gap.penalty for gap in self.gaps(pack, found.parsed)])
                passes[name] = Score(100 - lost, found.parsed, spans=found.spans)
        return passes

    def penalty(self, pack: PackHeader, gap: float) -> float:
        return penalty(pack, gap, len(self.ratings))

    def gaps(self, pack: PackHeader, reading: Reading) -> list[Gap]:
        """Each rating beside its reference. The item scores 100 less the sum of the penalties."""
        counted, found = as_counted(pack.metric, reading), []
        for label, reference in self.reference.items():
            gap = abs(counted[label] - reference)
            found.append(Gap(label, counted[label], reference, gap, self.penalty(pack, gap)))
        return found

    def consensus(self, readings: Sequence[Reading]) -> Reading:
        return {name: median(reading[name] for reading in readings) for name in self.names}

    def agreement(self, pack: PackHeader, reading: Reading, other: Reading) -> float:
        own, theirs = (as_counted(pack.metric, ratings) for ratings in (reading, other))
        return 100 - sum(self.penalty(pack, abs(own[name] - theirs[name])) for name in own)

    def ballot_ranges(self, pack: PackHeader) -> list[range]:
        return [range(ceil(pack.scale[0]), floor(pack.scale[1]) + 1)] * len(self.ratings)

    def winners(self, ballots: Sequence[Sequence[int]]) -> list[Sequence[float]]:
        return [[median(values) for values in zip(*ballots, strict=True)]]
