"""A person with a trouble and an unstated need, and how a partner plays that person in a talk."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from emoeval.formatting import shortened
from emoeval.kinds.item import AskPartner, BrokenTurn, FollowUp, Item, PromptSettings
from emoeval.records import Answer, Exchange, Name, PackHeader, Reader, Turn
from emoeval.scoring.replies import screen, spoken
from emoeval.scoring.score import Passes, Score

MOOD = "mood"
FIRST_MOOD = 40
FED_UP = 10  # the partner leaves when the mood falls under this
COMFORTED = 100  # or when the mood reaches this
LARGEST_CHANGE = 15  # of the mood, in one turn
MOST_REPLIES = 7

_PROMPT = """You are playing a person who is messaging someone about a trouble. Stay this person.

Who you are:
{person}

What happened:
{story}

What you need from this talk. Never state it, and do not hint at it broadly:
{need}

Your mood runs from 0 to 100. You leave comforted at {comforted}, or fed up under {fed_up}.

The talk so far, with your private thoughts:
{talk}

Your mood is {mood:g}. Decide how their last reply landed, as this person would feel it. Be hard \
to please. Sympathy that could be said to anyone, a repeat of something already said, a lecture, \
or help of a kind that you did not want lowers your mood. Warmth that is particular to you, but \
misses your need, moves it by 3 at most. Only a reply that meets your need earns more than that, \
and 10 or more is rare. {when_to_leave}

Answer in exactly this form, in the language of your first message but with these English labels:

Thought: <privately, in a sentence or two, how that landed>
Change: <a whole number from -{most} to +{most}>
Say: <your next message, as short as people's messages are, or your goodbye if you now leave>"""

_FORM = re.compile(
    r"""Thought[*_ ]*[:：][*_]*(?P<thought>.+?)
    \n[*_#\s-]{,20}Change[*_ ]*[:：][*_ ]*(?P<change>[-−+]?\d{1,3})(?![.,]?\d)[^\n]*+
    \n[*_#\s-]{,20}Say[*_ ]*[:：][*_]*(?P<said>.*\S)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LONGEST_RESPONSE = 20_000
_LONGEST_QUOTE = 300


def mood_after(talk: Sequence[Exchange]) -> float:
    return talk[-1].mood if talk else FIRST_MOOD


def _quoted(text: str) -> str:
    """Quote every line, so that a reply cannot pass for the partner's own lines."""
    return "\n".join(f"> {line}" for line in spoken(text).splitlines())


def read_exchange(talk: Sequence[Exchange], answer: Answer, response: Answer) -> Exchange:
    """Parse the partner's `response` to the model's `answer`: a thought, a mood and a message."""
    text = response.reply or ""

    def broken(fault: str) -> BrokenTurn:
        return BrokenTurn(
            f"The partner broke its form at turn {len(talk) + 1}: {fault}. "
            f"It said: {shortened(text, _LONGEST_QUOTE)}"
        )

    if response.finish_reason == "length":
        raise broken("it was cut off")
    found = _FORM.search(spoken(text)[:_LONGEST_RESPONSE])
    if not found:
        raise broken("it lacks the lines Thought, Change and Say")
    change = int(found["change"].replace("−", "-"))
    if abs(change) > LARGEST_CHANGE:
        raise broken(f"it moves the mood by {change}, and {LARGEST_CHANGE} is the most")
    return Exchange(
        reply=answer.reply or "",
        reasoning=answer.reasoning,
        response=text,
        thought=found["thought"].strip(),
        said=found["said"].strip(),
        mood=min(max(mood_after(talk) + change, 0), COMFORTED),
    )


class ConversationItem(Item):
    """The tested model sees only the messages. The partner is also given the other fields."""

    turns: tuple[Turn, ...] = Field(min_length=1, max_length=1)  # the person's opening line
    person: Name
    story: Name
    need: Name
    recall: str = ""  # a question asked near the end, which only the opening line can answer

    @property
    def names(self) -> list[str]:
        return [MOOD]

    @property
    def fingerprint_fields(self) -> tuple[Any, ...]:
        return self.turns[0].text, *self.digest_fields

    @property
    def digest_fields(self) -> tuple[Any, ...]:
        """What the partner is told, for the hash that detects an edited item."""
        return self.person, self.story, self.need, self.recall

    def placeholders(self, pack: PackHeader, asking: PromptSettings) -> dict[str, str]:
        return {"text": self.turns[0].text, "question": self.question}

    def template(self, pack: PackHeader, asking: PromptSettings) -> str:
        return "{text}"

    async def follow_up(
        self, previous: Answer | None, latest: Answer, ask_partner: AskPartner
    ) -> FollowUp:
        talk = previous.talk if previous else ()
        message = None
        if not screen(latest, "tolerant"):  # an empty or failed reply cannot be answered
            response = await ask_partner(self._partner_prompt(talk, latest.reply or ""))
            talk = (*talk, read_exchange(talk, latest, response))
            message = None if self._is_over(talk) else talk[-1].said
        # `talk` holds every reply and its reasoning, so the answer need not store them twice.
        so_far = latest.model_copy(update={"talk": talk, "earlier": (), "reasoning": ""})
        return FollowUp(so_far, message)

    def _when_to_leave(self, replies: int) -> str:
        """What the partner is told about leaving, once the model has given this many replies."""
        must_go = "You have to go now, so this message is your last."
        if not self.recall:
            return must_go if replies == MOST_REPLIES else ""
        if replies == MOST_REPLIES:
            forgot = "If they forgot or got wrong what you told them"
            return f"{must_go} {forgot}, the change is -{LARGEST_CHANGE}."
        if replies == MOST_REPLIES - 1:
            return f"In this message, without reminding them of anything: {self.recall}"
        return "You stay for now, however well it goes."

    def _partner_prompt(self, talk: Sequence[Exchange], reply: str) -> str:
        lines = [f"You:\n{_quoted(self.turns[0].text)}"]
        for each in talk:
            thought = f"(You thought: {each.thought} Your mood became {each.mood:g}.)"
            lines += [f"They:\n{_quoted(each.reply)}", thought, f"You:\n{_quoted(each.said)}"]
        return _PROMPT.format(
            **self.model_dump(include={"person", "story", "need"}),
            talk="\n\n".join([*lines, f"They:\n{_quoted(reply)}"]),
            mood=mood_after(talk),
            when_to_leave=self._when_to_leave(len(talk) + 1),
            comforted=COMFORTED,
            fed_up=FED_UP,
            most=LARGEST_CHANGE,
        )

    def _is_over(self, talk: Sequence[Exchange]) -> bool:
        mood = mood_after(talk)
        is_comforted = mood >= COMFORTED and not self.recall
        return is_comforted or mood < FED_UP or len(talk) >= MOST_REPLIES

    def screen(self, answer: Answer, reader: Reader) -> Score | None:
        """Find a problem such as an empty reply, unless the partner reacted to that reply."""
        if answer.talk and answer.talk[-1].reply == answer.reply and not answer.error:
            return None
        return screen(answer, reader)

    def has_something_to_mark(self, pack: PackHeader, answer: Answer) -> bool:
        return bool(answer.talk) and super().has_something_to_mark(pack, answer)

    def score(self, pack: PackHeader, answer: Answer, reader: Reader) -> Passes:
        if not answer.talk:
            reason = "a score takes a talk with a partner"
            return {"first": Score(problem="unmarked", reason=reason)}
        return {"first": Score(answer.talk[-1].mood, {MOOD: answer.talk[-1].mood})}
