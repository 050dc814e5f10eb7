"""Items that ask for an option in each of one or more parts, and the baselines for such items."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from random import Random

from emoeval.kinds.choice.item import ChoiceItem
from emoeval.kinds.kind import Baseline, Guesses, Kind
from emoeval.records import PackHeader
from emoeval.scoring.score import UNREAD


def _every_option(pack: PackHeader, items: Sequence[ChoiceItem]) -> Guesses:
    shuffler = Random(0)
    for item in items:
        picks = list(product(*item.ballot_ranges(pack)))
        shuffler.shuffle(picks)
        yield [item.decode(pick) for pick in picks]


def _majority(pack: PackHeader, items: Sequence[ChoiceItem]) -> Guesses:
    right = Counter(label for item in items for part in item.parts for label in part.reference)
    offered = Counter(label for item in items for part in item.parts for label in part.labels)
    right_places = Counter(
        part.labels.index(part.reference[0]) for item in items for part in item.parts
    )
    for item in items:
        guess = {}
        for part in item.parts:
            # Pick by label only if most items offer these labels. A rare label's count would give
            # its items' answers away, so otherwise pick the position that is most often right.
            if all(2 * offered[label] > len(items) for label in part.labels):
                guess[part.name] = max(part.labels, key=right.__getitem__)
            else:
                place = max(range(len(part.labels)), key=right_places.__getitem__)
                guess[part.name] = part.labels[place]
        yield [guess]


BASELINES = {
    "baseline-random": Baseline(
        "Random choice",
        "Tries every option once, so its mean is what guessing earns.",
        _every_option,
    ),
    "baseline-majority": Baseline(
        "Majority answer",
        "Always picks the option, or failing that the position, that is most often right.",
        _majority,
    ),
}


class ChoiceKind(Kind):
    name = "choice"
    item = ChoiceItem
    scoring_rules = ("accuracy",)
    asks_for = "a choice"
    score_name = "Accuracy"
    score_digits = 0
    baselines = BASELINES
    settings = ("shuffle", "guided", "reasoning", "reader", "read_by")
    takes_probabilities = True
    problems_to_reread = UNREAD
    vote_rule = "plurality"

    def score_in_words(self, score: float) -> str:
        return "right" if score else "wrong"

    def reasons_in_thinking(self, thinking: str) -> str:
        return thinking


KIND = ChoiceKind()
