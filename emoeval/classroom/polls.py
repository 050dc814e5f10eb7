"""Count and score a class's votes, and score the models' runs (the rivals) on the same items.

A ballot is one student's answer as a tuple of numbers. A reading is the same answer as a dict,
in the form that the item scores.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import NamedTuple

from emoeval.analysis.rounds import comparable
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import Reading
from emoeval.store.rooms import Ballot, Rival, RivalAnswer

# In a dubbed clip, the voice comes from another clip. This tag holds that other clip's reference.
VOICE_TAG = "dubbed voice"


@dataclass(frozen=True)
class Poll:
    """The ballots cast on one item."""

    pack: Pack
    item: Item
    ballots: Sequence[Ballot]

    @cached_property
    def counts(self) -> list[Counter[int]]:
        """For each number on the ballot, how many students gave each value."""
        indexes = range(len(self.item.names))
        return [Counter(ballot[index] for ballot in self.ballots) for index in indexes]

    @cached_property
    def readings(self) -> list[Reading]:
        """The class's answer, or every answer that ties for first."""
        return list(map(self.item.decode, self.item.winners(self.ballots))) if self.ballots else []

    @cached_property
    def score(self) -> float | None:
        """The score of the class's answer, or the mean over tied answers. None with no votes."""
        return fmean(map(self._score, self.readings)) if self.ballots else None

    @cached_property
    def ballot_scores(self) -> dict[Ballot, float]:
        return {ballot: self._score(self.item.decode(ballot)) for ballot in set(self.ballots)}

    @property
    def mean_alone(self) -> float:
        """What a student scored, on average, without the rest of the class."""
        return fmean(self.ballot_scores[ballot] for ballot in self.ballots)

    @property
    def dubbed_voice(self) -> str:
        """The feeling that a dubbed clip's voice acts. Empty for any other item."""
        return self.item.tags.get(VOICE_TAG, "")

    def side_of(self, reading: Reading | None) -> str:
        """Whose feeling an answer to a dubbed clip names: "face", "voice" or "neither"."""
        named = set((reading or {}).values())
        if not named.isdisjoint(self.item.right_labels):
            return "face"
        return "voice" if self.dubbed_voice in named else "neither"

    def agreement(self, samples: Sequence[RivalAnswer]) -> float:
        """What a run's samples would score if the class's answer were the reference."""
        counted = [sample for sample in samples if sample.counted is not None]
        return fmean(
            self.item.agreement(self.pack, sample.parsed, reading) if sample.parsed else 0
            for sample, reading in product(counted, self.readings)
        )

    def _score(self, reading: Reading) -> float:
        return self.pack.score_reply(self.item, self.item.as_reply(reading)).score or 0.0


class ScoredRival(NamedTuple):
    rival: Rival
    score: float

    def against_class(self, polls: Sequence[Poll]) -> float:
        """The rival's score if the class's answers were the reference."""
        return fmean(poll.agreement(self.rival.answers[poll.item.id]) for poll in polls)


def ranked_rivals(rivals: Sequence[Rival], polls: Sequence[Poll]) -> list[ScoredRival]:
    """The rivals that have a score on each of the polls' items, best mean first."""
    asked = [poll.item.id for poll in polls]
    scored = [
        ScoredRival(rival, fmean(rival.item_scores[item_id] for item_id in asked))
        for rival in rivals
        if rival.takes_a_place and all(item_id in rival.item_scores for item_id in asked)
    ]
    return sorted(scored, key=lambda each: -comparable(each.score))


class Sides(NamedTuple):
    """The percentages of answers to dubbed clips that follow the face, the voice or neither."""

    face: float
    voice: float
    neither: float


def sides_of_class(polls: Sequence[Poll]) -> Sides:
    return _percentages(
        poll.side_of(poll.item.decode(ballot)) for poll in polls for ballot in poll.ballots
    )


def sides_of_rival(polls: Sequence[Poll], rival: Rival) -> Sides:
    return _percentages(
        poll.side_of(each.parsed) for poll in polls for each in rival.answers[poll.item.id]
    )


def _percentages(sides: Iterable[str]) -> Sides:
    counts = Counter(sides)
    return Sides(*(100 * counts[side] / counts.total() for side in Sides._fields))
