"""Talks with a simulated person, after SAGE (Zhang et al. 2025). The score is their last mood."""

from emoeval.kinds.conversation.item import ConversationItem
from emoeval.kinds.kind import Kind

KIND = Kind(
    name="conversation",
    item=ConversationItem,
    scoring_rules=("last-mood",),
    asks_for="a talk",
    score_name="The partner’s last mood",
    needs_partner=True,
    caveat="The score is a simulator’s opinion, and clears no model for care.",
)
