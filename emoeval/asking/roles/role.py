"""A role is a model with a duty, such as answering items, marking answers or playing a partner.

Every role asks its model through the one loop over turns, `Role.take_turns`.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, aclosing
from dataclasses import dataclass
from typing import Any, NamedTuple

from emoeval.asking.channels import in_usual_order
from emoeval.asking.faults import Failed
from emoeval.asking.models import BeforeSend, open_model
from emoeval.asking.progress import Progress, Wording
from emoeval.asking.request import Model, Request
from emoeval.asking.settings import Settings
from emoeval.errors import Advice
from emoeval.kinds import Pack
from emoeval.kinds.item import BrokenTurn
from emoeval.records import Answer, Judge, Run
from emoeval.scoring.score import Passes

Errand = Callable[[], Awaitable[Answer]]  # asks for one answer or verdict, stores it and returns it


@dataclass(frozen=True, repr=False)  # a repr would show the keys
class Access:
    """What is needed to reach a role's model. Unlike its settings, this is never stored."""

    key: str | None = None  # None means the environment's key for the endpoint, if there is one
    partner_key: str | None = None
    function: Model | None = None  # the model itself, if it is a Python function
    before_send: BeforeSend | None = None


class Role:
    model: Model  # set by `connect`

    def __init__(self, settings: Settings, partner: "Role | None" = None) -> None:
        """`partner` plays the other person, if the items are conversations ("talks")."""
        self.settings, self.partner = settings, partner

    def connect(self, access: Access) -> None:
        """Open the model, and the partner's. This blocks while weights are loaded."""
        self.model = access.function or open_model(self.settings, access.key, access.before_send)
        if self.partner:
            self.partner.connect(access)

    async def close(self) -> None:
        await self.model.close()
        del self.model  # the app keeps ended jobs, which must not keep a model's weights in memory
        if self.partner:
            await self.partner.close()

    async def ask(self, request: Request) -> Answer:
        """The answer after all of its turns. A failed request gives an answer with an `error`."""
        try:
            answers = [answer async for answer in self.take_turns(request, stream=False)]
        except Failed as error:
            return request.answer(None, error=str(error))
        return answers[-1]

    async def take_turns(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        """Yield drafts of the answer, and then the whole answer with the costs of all its turns.

        After each reply, the request's item decides what is said to the model next, if anything.
        """
        turns: list[Answer] = []  # every reply so far, from the model and from its partner

        async def ask_partner(prompt: str) -> Answer:
            assert self.partner
            to_partner = Request(self.partner.settings, request.item, request.sample, prompt)
            turns.append(await self.partner.ask(to_partner))
            return turns[-1]

        so_far: Answer | None = None
        this_turn = request
        while True:
            # A talk is shown an exchange at a time, so its replies are not streamed.
            async with aclosing(self.model.ask(this_turn, stream and not self.partner)) as drafts:
                async for latest in drafts:
                    if latest.seconds is None:  # only a finished reply has `seconds`
                        yield latest
            turns.append(latest)
            if not request.given_item:  # a bare prompt, such as a judge's, has one turn
                yield latest
                return
            try:
                so_far, message = await request.given_item.follow_up(so_far, latest, ask_partner)
            except (Failed, BrokenTurn) as error:  # the talk so far is kept, and has no score
                talk = so_far.talk if so_far else ()
                yield request.answer(None, error=str(error), talk=talk, **_total_costs(turns))
                return
            if message is None:
                break
            if so_far.talk:
                yield request.answer(latest.reply, talk=so_far.talk)
            this_turn = this_turn.continued(latest.reply or "", message)

        totals = _total_costs(turns)
        # The answer counts as cut if any of its turns was cut.
        totals["cut_at"] = next((turn.cut_at for turn in turns if turn.cut_at), None)
        totals["channels"] = in_usual_order({each for turn in turns for each in turn.channels})
        yield so_far.model_copy(update=totals)


def _total_costs(turns: Sequence[Answer]) -> dict[str, Any]:
    """The turns' total seconds and tokens. A cost that no turn states is left out."""
    totals = {}
    for name in ("seconds", "input_tokens", "output_tokens"):
        costs = [getattr(turn, name) for turn in turns if getattr(turn, name) is not None]
        if costs:
            totals[name] = round(sum(costs), 3)
    return totals


class Workload(NamedTuple):
    waiting: Sequence[Errand]  # the work that is left
    kept: Sequence[Answer]  # the replies that earlier jobs stored, and that still count
    notice: str = ""  # what to tell the user before the first request is sent


class LeadRole(Role, ABC):
    """The role that a `Job` is started for. It says what is to be asked, and stores the replies."""

    pack: Pack
    header: Run | Judge  # of the file that the replies go to
    wording: Wording
    preparation: Answer | None = None  # a reply that `prepare` needed; the job counts its tokens

    @abstractmethod
    def open(self) -> AbstractContextManager[Workload]:
        """Lock the file that the replies go to, and work out what is still to be asked."""

    async def prepare(self) -> None:
        """Ask whatever must be known before the errands begin. Raise to stop the job."""

    @abstractmethod
    def score(self, reply: Answer) -> Passes:
        """The score of one finished reply, for the running score in the job's progress."""

    def remarks(self, ended: Progress) -> Iterator[str | Advice]:
        """What to tell the user when the job has ended."""
        return iter(())
