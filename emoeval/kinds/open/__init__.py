"""Items that ask for free text, which a judge marks against a rubric. They have no baselines."""

from emoeval.errors import Advice
from emoeval.kinds.kind import Kind
from emoeval.kinds.open.item import OpenItem
from emoeval.records import UNSCORED, Judge, PackHeader, Run


class OpenKind(Kind):
    name = "open"
    item = OpenItem
    scoring_rules = ("rubric", UNSCORED)
    asks_for = "free replies"
    score_name = "The judge’s mean mark"
    reads_replies = False

    def signature_fields(self, judge: str, partner: str) -> dict[str, str]:
        return {"judge": judge or "none"}

    def scoring_judge(self, judge: Judge | None) -> Judge | None:
        return judge

    def next_step(self, pack: PackHeader, run: Run) -> str:
        if not pack.has_scores:
            return f"To tag the replies: emoeval explain {pack.name} {run.id} --model MODEL"
        return f"To score the replies: emoeval judge {pack.name} --model JUDGE"

    def nothing_to_mark(self, pack: PackHeader) -> str | Advice:
        if not pack.has_scores:
            return f"{pack.name} has no rubric, and its replies get no marks."
        return f"There is no reply to mark. Ask a model {pack.name} first."


KIND = OpenKind()
