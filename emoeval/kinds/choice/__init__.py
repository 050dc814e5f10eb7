"""Items that ask for an option to be picked in each of one or more parts."""

from emoeval.kinds.choice.baselines import BASELINES
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.kinds.kind import Kind

KIND = Kind(
    name="choice",
    item=ChoiceItem,
    scoring_rules=("accuracy",),
    asks_for="a choice",
    score_name="Accuracy",
    baselines=BASELINES,
    right_or_wrong=True,
    can_be_shuffled=True,
    can_be_guided=True,
    takes_probabilities=True,
    can_be_read_again=True,
    vote_rule="plurality",
)
