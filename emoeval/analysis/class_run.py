"""A class's votes as one run, and where that run stands among the others on the same items."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from emoeval.analysis.results import Results
from emoeval.analysis.rounds import rivals
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import Reading
from emoeval.records import Answer, Run
from emoeval.store.rooms import Ballot


@dataclass(frozen=True)
class Poll:
    """The ballots cast on one item."""

    pack: Pack
    item: Item
    ballots: Sequence[Ballot]

    @cached_property
    def counts(self) -> list[Counter[int]]:
        """For each number of a ballot, how many gave each value."""
        places = range(len(self.item.names))
        return [Counter(ballot[place] for ballot in self.ballots) for place in places]

    @cached_property
    def readings(self) -> list[Reading]:
        """The class's answer, or all those that tie."""
        return list(map(self.item.decode, self.item.winners(self.ballots))) if self.ballots else []

    @cached_property
    def score(self) -> float | None:
        return fmean(map(self._score, self.readings)) if self.ballots else None

    @cached_property
    def ballot_scores(self) -> dict[Ballot, float]:
        return {ballot: self._score(self.item.decode(ballot)) for ballot in set(self.ballots)}

    @property
    def mean_alone(self) -> float:
        """What a student scored, on average, without the rest of the class."""
        return fmean(self.ballot_scores[ballot] for ballot in self.ballots)

    def answer(self, reading: Reading, sample: int = 0) -> Answer:
        reply = self.item.as_reply(reading)
        return Answer(item=self.item.id, reply=reply, sample=sample, asked=self.item.digest)

    def _score(self, reading: Reading) -> float:
        return self.pack.score_reply(self.item, self.item.as_reply(reading)).score or 0.0


def class_run_id(code: str) -> str:
    return f"class-{code}"


def class_run(code: str, polls: Sequence[Poll]) -> Run:
    """A tie is one sample for each tied option, so it scores their mean. No poll may be empty."""
    fewest, most = (pick(len(poll.ballots) for poll in polls) for pick in (min, max))
    rule = polls[0].pack.kind.vote_rule
    voters = fewest if fewest == most else f"{fewest} to {most}"
    return Run(
        id=class_run_id(code),
        model=f"Class {code}",
        origin="human",
        note=f"The {rule} of a class’s blind, anonymous votes: {voters} on each item.",
        answers=tuple(
            poll.answer(reading, sample)
            for poll in polls
            for sample, reading in enumerate(poll.readings)
        ),
    )


class ClassRival(NamedTuple):
    run: Run
    score: float
    against_class: float  # its score if the class's answers were the reference


def standings(results: Results, polls: Sequence[Poll]) -> list[ClassRival]:
    """Best first. A run with no score on one of the items is left out: it would not compare."""
    pack, table, places = results.pack, results.table, results.numbering.places
    asked = np.isin(table.item, [places[poll.item.id] for poll in polls])
    samples = defaultdict(list)
    for row in results.rows(table.only(asked & ~np.isnan(table.counted))):
        samples[row.run, row.item].append(row)

    def against_class(run_id: str, poll: Poll) -> float:
        return fmean(
            poll.item.agreement(pack, row.parsed, reading) if row.parsed else 0
            for row, reading in product(samples[run_id, poll.item.id], poll.readings)
        )

    return [
        ClassRival(
            results.runs[run_id], score, fmean(against_class(run_id, poll) for poll in polls)
        )
        for run_id, score in rivals(results, [poll.item for poll in polls]).items()
    ]
