"""How far ratings are from their references, in points out of 100.

An item scores 100 minus the sum of its ratings' penalties. The two EQ-Bench metrics, with every
constant here, are from Paech 2023 (arXiv:2312.06281) and github.com/EQ-bench/EQ-Bench.
"""

import math
from collections.abc import Mapping

from emoeval.records import PackHeader

POINTS_PER_UNIT = 10  # EQ-Bench scores an item out of 10, and reports a run out of 100

# Version 2 forgives small gaps along an S-curve, and charges gaps past the curve's end in full.
CURVE_HEIGHT = 6.5
CURVE_STEEPNESS = 1.2
CURVE_MIDPOINT = 4
CURVE_END = 5
PENALTY_WEIGHT = 0.7477  # chosen by the publisher, so that random ratings score about zero

V1_TOTAL = 10  # version 1's references sum to this, and a reply is rescaled to match


def eq_bench_v2_penalty(gap: float) -> float:
    """A rating that is off by 1 costs 1.3 points, by 4 costs 24.3, and by 10 costs 74.8."""
    charged = gap
    if 0 < gap <= CURVE_END:
        charged = CURVE_HEIGHT / (1 + math.exp(-CURVE_STEEPNESS * (gap - CURVE_MIDPOINT)))
    return POINTS_PER_UNIT * PENALTY_WEIGHT * charged


def penalty(pack: PackHeader, gap: float, ratings_in_item: int) -> float:
    """The points that one rating loses, under the pack's metric, for being `gap` off."""
    if pack.metric == "mean-gap":  # the gap as a percentage of the scale, averaged over the item
        low, high = pack.scale
        return 100 * gap / (high - low) / ratings_in_item
    if pack.metric == "eq-bench-v1":
        return POINTS_PER_UNIT * gap
    return eq_bench_v2_penalty(gap)


def as_counted(metric: str, ratings: Mapping[str, float]) -> Mapping[str, float]:
    """The ratings that are compared with the references. Only version 1 changes them."""
    total = sum(ratings.values())
    if metric != "eq-bench-v1" or not total:
        return ratings
    return {label: rating * V1_TOTAL / total for label, rating in ratings.items()}
