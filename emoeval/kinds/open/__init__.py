"""Items that ask for free text. They have no baselines: the floor is the rubric's lowest mark."""

from emoeval.kinds.kind import Kind
from emoeval.kinds.open.item import OpenItem

KIND = Kind(
    name="open",
    item=OpenItem,
    scoring_rules=("rubric",),
    asks_for="free replies",
    score_name="The judge’s mean mark",
    needs_judge=True,
)
