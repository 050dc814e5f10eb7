"""An item with a rubric. A reply has no score until a judge gives a mark for each criterion."""

from typing import Any

from emoeval.kinds.item import Item, PromptSettings, Rubric
from emoeval.records import Answer, Criterion, Name, PackHeader, Reader
from emoeval.scoring.replies import spoken
from emoeval.scoring.score import Passes, Score


class OpenItem(Item):
    rubric: tuple[Criterion, ...] = ()  # empty only in a pack with no scores
    follow_ups: tuple[Name, ...] = ()

    @property
    def names(self) -> list[str]:
        return [criterion.name for criterion in self.rubric]

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        """What affects a score, for a hash. The empty lists must stay, to match cited hashes."""
        return [], [], *((each.name, each.question, self.expected) for each in self.rubric)

    @property
    def later_turns(self) -> tuple[str, ...]:
        return self.follow_ups

    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        return "{text}\n\n{question}"

    def marking_rubric(self, pack: PackHeader) -> Rubric:
        return Rubric(self.rubric, (int(pack.scale[0]), int(pack.scale[1])))

    def what_is_marked(self, answer: Answer) -> str:
        return "the replies in a role-play, taken together," if answer.earlier else "a reply"

    def texts_to_mark(self, answer: Answer) -> list[str]:
        """The replies without any thinking, since a judge marks only what was said aloud."""
        return [spoken(reply or "") for reply in (*answer.earlier, answer.reply)]

    def has_something_to_mark(self, pack: PackHeader, answer: Answer) -> bool:
        return pack.has_scores

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        played, turns = len(answer.earlier) + 1, len(self.follow_ups) + 1
        if played < turns:
            reason = f"it stops after {played} of {turns} turns"
            return {"first": Score(problem="truncated", reason=reason)}
        return {"first": Score(problem="unmarked", reason="no judge has marked it")}
