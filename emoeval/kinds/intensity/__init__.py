"""Items that ask for several named things to be rated on a scale, and their baselines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from random import Random
from statistics import median

from emoeval.kinds.intensity.item import IntensityItem
from emoeval.kinds.kind import Baseline, Guesses, Kind
from emoeval.records import PackHeader, Protocol
from emoeval.scoring.distance import penalty


def _random_ratings(pack: PackHeader, items: Sequence[IntensityItem]) -> Guesses:
    scale = pack.points
    shuffler = Random(0)
    for item in items:
        columns = [shuffler.sample(scale, len(scale)) for _ in item.ratings]
        yield [item.decode(row) for row in zip(*columns, strict=True)]


def _best_constant(pack: PackHeader, items: Sequence[IntensityItem]) -> Guesses:
    counts = Counter(
        (rating.reference, len(item.ratings)) for item in items for rating in item.ratings
    )

    def total_penalty(constant: float) -> float:
        return sum(
            count * penalty(pack, abs(constant - reference), ratings_in_item)
            for (reference, ratings_in_item), count in counts.items()
        )

    # EQ-Bench v1 rescales a reply's ratings to a fixed sum, so all constants but 0 score alike.
    best = 1 if pack.metric == "eq-bench-v1" else min(pack.points, key=total_penalty)
    for item in items:
        yield [{rating.label: best for rating in item.ratings}]


def _word_prior(pack: PackHeader, items: Sequence[IntensityItem]) -> Guesses:
    references = defaultdict(list)
    for item in items:
        for rating in item.ratings:
            references[rating.label].append(rating.reference)
    overall = median(value for values in references.values() for value in values)

    @cache
    def prior(label: str, own_reference: float) -> float:
        others = list(references[label])
        # Leave out the item's own reference, so that the guess does not peek. But if every item
        # has the label, that would only tilt each guess away from its reference, so keep it.
        if len(others) < len(items) or len(items) == 1:
            others.remove(own_reference)
        return median(others) if others else overall

    for item in items:
        yield [{label: prior(label, reference) for label, reference in item.reference.items()}]


BASELINES = {
    "baseline-random": Baseline(
        "Random ratings",
        "Tries every rating once for each label, so its mean is what guessing earns.",
        _random_ratings,
    ),
    "baseline-constant": Baseline(
        "Best constant",
        "Gives everything the one rating that scores best on this pack.",
        _best_constant,
    ),
    "baseline-word-prior": Baseline(
        "Emotion-word prior",
        "Never reads the dialogue: gives each word the rating that it usually has in this pack.",
        _word_prior,
    ),
}


class IntensityKind(Kind):
    name = "intensity"
    item = IntensityItem
    scoring_rules = ("eq-bench-v2", "eq-bench-v1", "mean-gap")
    asks_for = "ratings"
    score_name = "Closeness to the answer key"
    baselines = BASELINES
    settings = ("revise", "guided", "reasoning", "reader", "pass_rule")
    vote_rule = "median"

    def methods_sentences(self, protocol: Protocol) -> list[str]:
        return [f"The {protocol.pass_rule} pass was scored."]


KIND = IntensityKind()
