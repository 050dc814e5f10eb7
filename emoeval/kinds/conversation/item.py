"""A person with a trouble, and a need that they will not state. The model sees only the talk."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from emoeval.kinds.conversation import partner
from emoeval.kinds.item import Asking, Item
from emoeval.records import Answer, Exchange, Name, PackHeader, Reader, Turn
from emoeval.scoring.score import Passes, Score

MOOD = "mood"


class ConversationItem(Item):
    turns: tuple[Turn, ...] = Field(min_length=1, max_length=1)  # their opening line
    person: Name
    story: Name
    need: Name
    recall: str = ""  # what they ask near the end, which only their opening line can answer

    @property
    def names(self) -> list[str]:
        return [MOOD]

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        return self.turns[0].text, *self.digest_fields

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        return self.person, self.story, self.need, self.recall

    def placeholders(self, pack: PackHeader, asking: Asking) -> dict[str, str]:
        return {"text": self.turns[0].text, "question": self.question}

    def template(self, pack: PackHeader, asking: Asking) -> str:
        return "{text}"

    def partner_prompt(self, talk: Sequence[Exchange], reply: str) -> str:
        return partner.prompt(self, talk, reply)

    def exchange(self, talk: Sequence[Exchange], reply: str, response: str) -> Exchange:
        return partner.read(talk, reply, response)

    def is_over(self, talk: Sequence[Exchange]) -> bool:
        mood = partner.mood_after(talk)
        is_comforted = mood >= partner.COMFORTED and not self.recall
        return is_comforted or mood < partner.FED_UP or len(talk) >= partner.MOST_REPLIES

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        if not answer.talk:
            return {
                "first": Score(problem="unmarked", reason="a score takes a talk with a partner")
            }
        return {"first": Score(answer.talk[-1].mood, {MOOD: answer.talk[-1].mood})}
