"""How far ratings are from a reference, in points out of 100.

EQ-Bench's metrics are from Paech 2023 (arXiv:2312.06281) and its version 2 release.
"""

import math
from collections.abc import Mapping

from emoeval.records import PackHeader

# Version 2 forgives small gaps along an S-curve, and charges large ones in full.
CURVE_HEIGHT = 6.5
CURVE_STEEPNESS = 1.2
CURVE_MIDPOINT = 4
CURVE_END = 5
# Chosen by the publisher so that random ratings score about zero.
PENALTY_WEIGHT = 0.7477

# Version 1 compares shares: the reference sums to this, and a reply is rescaled to match.
V1_TOTAL = 10

POINTS_PER_UNIT = 10


def penalty(pack: PackHeader, gap: float, among: int) -> float:
    """The points lost for a rating that is `gap` off, `among` so many in its item."""
    if pack.metric == "mean-gap":
        low, high = pack.scale
        return 100 * gap / (high - low) / among
    if pack.metric == "eq-bench-v1":
        return POINTS_PER_UNIT * gap
    if 0 < gap <= CURVE_END:
        gap = CURVE_HEIGHT / (1 + math.exp(-CURVE_STEEPNESS * (gap - CURVE_MIDPOINT)))
    return POINTS_PER_UNIT * PENALTY_WEIGHT * gap


def as_counted(metric: str, ratings: Mapping[str, float]) -> Mapping[str, float]:
    if metric != "eq-bench-v1" or not (total := sum(ratings.values())):
        return ratings
    return {label: rating * V1_TOTAL / total for label, rating in ratings.items()}
