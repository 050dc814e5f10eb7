"""Items that ask for every label that applies, such as several feelings, and their baselines."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from emoeval.kinds.kind import Baseline, Guesses, Kind
from emoeval.kinds.labels.item import MOST_LABELS, NAME, LabelsItem, set_f1
from emoeval.records import PackHeader

RANDOM_SETS = 8


def _random_sets(pack: PackHeader, items: Sequence[LabelsItem]) -> Guesses:
    shuffler = Random(0)
    for item in items:
        yield [item.decode([shuffler.getrandbits(len(item.labels))]) for _ in range(RANDOM_SETS)]


def _commonest(pack: PackHeader, items: Sequence[LabelsItem]) -> Guesses:
    counts = Counter(label for item in items for label in item.present)
    ranked = [label for label, count in counts.most_common() if count > 1]
    references = Counter(item.present for item in items)

    def total_score(said: list[str]) -> float:
        return sum(count * set_f1(said, right) for right, count in references.items())

    candidates = (ranked[:size] for size in range(min(len(ranked), MOST_LABELS) + 1))
    best = max(candidates, key=total_score)
    for item in items:
        yield [{NAME: [label for label in item.labels if label in best]}]


BASELINES = {
    "baseline-random": Baseline(
        "Random labels", f"Tosses a coin for each label, {RANDOM_SETS} times over.", _random_sets
    ),
    "baseline-majority": Baseline(
        "Commonest labels",
        "Always gives the labels that are most often right, as many as score best.",
        _commonest,
    ),
}


class LabelsKind(Kind):
    name = "labels"
    item = LabelsItem
    scoring_rules = ("set-f1",)
    asks_for = "a set of labels"
    score_name = "Mean set F1"
    baselines = BASELINES
    settings = ("shuffle", "reasoning", "reader")
    takes_probabilities = True


KIND = LabelsKind()
