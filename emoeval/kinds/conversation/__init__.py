"""Conversations ("talks") with a partner, which is a second model that plays a troubled person.

The score is the partner's last mood. The method is that of SAGE (Zhang et al. 2025).
"""

import shlex
from collections.abc import Sequence

from emoeval.errors import EmoevalError, advised
from emoeval.kinds.conversation.item import ConversationItem
from emoeval.kinds.kind import Kind
from emoeval.records import PackHeader, Run


class ConversationKind(Kind):
    name = "conversation"
    item = ConversationItem
    scoring_rules = ("last-mood",)
    asks_for = "a talk"
    score_name = "The partner’s last mood"
    caveat = "The score is a simulator’s opinion, and clears no model for care."
    settings = ("partner",)
    reads_replies = False

    def check_run_settings(self, pack: PackHeader, given: Sequence[str]) -> None:
        if "partner" not in given:
            problem = f"{pack.name} needs a model to play the other person:"
            page = "name it as Partner, under More settings."
            raise EmoevalError(advised(problem, command="--partner.", page=page))
        super().check_run_settings(pack, given)

    def signature_fields(self, judge: str, partner: str) -> dict[str, str]:
        return {"partner": partner or "none"}

    def partner_of(self, run: Run) -> str:
        return run.partner

    def about_run(self, run: Run) -> str:
        return f"The partner is {run.partner}. {self.caveat}"

    def next_step(self, pack: PackHeader, run: Run) -> str:
        command = ["emoeval", "leaderboard", pack.name, "--partner", run.partner]
        return f"{self.caveat} Runs with this partner: {shlex.join(command)}"


KIND = ConversationKind()
