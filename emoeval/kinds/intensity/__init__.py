"""Items that ask for several named things to be rated on a scale."""

from emoeval.kinds.intensity.baselines import BASELINES
from emoeval.kinds.intensity.item import IntensityItem
from emoeval.kinds.kind import Kind

KIND = Kind(
    name="intensity",
    item=IntensityItem,
    scoring_rules=("eq-bench-v2", "eq-bench-v1", "mean-gap"),
    asks_for="ratings",
    score_name="Closeness to the reference",
    baselines=BASELINES,
    has_passes=True,
    can_be_guided=True,
    vote_rule="median",
)
