"""Ask an item turn by turn: each scripted follow-up comes after the model's own reply."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from emoeval.live.request import Model, Request
from emoeval.records import Answer
from emoeval.scoring.replies import screen

_COSTS = ("seconds", "input_tokens", "output_tokens")


async def play(model: Model, request: Request, stream: bool) -> AsyncGenerator[Answer]:
    """As `Model.ask`. The whole answer has the last reply, and what all the turns cost."""
    turns: list[Answer] = []
    while True:
        async with aclosing(model.ask(request, stream)) as answers:
            async for answer in answers:
                if answer.seconds is None:
                    yield answer
        turns.append(answer)
        # A model that has said nothing cannot be answered.
        if len(turns) > len(request.follow_ups) or screen(answer, "tolerant"):
            break
        request = replace(request, earlier=(*request.earlier, answer.reply or ""))
    yield answer.model_copy(update=total_costs(turns))


def total_costs(turns: Sequence[Answer]) -> dict[str, Any]:
    costs = {name: [getattr(turn, name) for turn in turns] for name in _COSTS}
    return {name: round(sum(each), 3) for name, each in costs.items() if None not in each}
