"""A model answers items: a pack's items in a job, or one item for a page."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import ExitStack, aclosing, contextmanager, suppress
from functools import partial

from emoeval.asking.arrival import unchecked_channels, with_arrival_settled
from emoeval.asking.channels import channels_of
from emoeval.asking.item_changes import OTHER_VOICE, other_voices
from emoeval.asking.models import BeforeSend, fitted_to_model
from emoeval.asking.planning import media_for, run_plan
from emoeval.asking.progress import Progress, Wording
from emoeval.asking.recording import Recording, stored_run
from emoeval.asking.request import Request, build_request
from emoeval.asking.roles.partner import partner_for
from emoeval.asking.roles.role import Access, LeadRole, Role, Workload
from emoeval.asking.served_names import as_served, served_name
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import EVERY_ITEM, Wanted
from emoeval.errors import Advice, EmoevalError, advised, for_page
from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Channel, Run
from emoeval.scoring.score import Passes
from emoeval.store.workspace import Workspace

TRIAL_ITEMS = 2  # of each kind of media, for the check that media reaches the model


class Answering(LeadRole):
    header: Run
    wording = Wording("on", done="answered", score="score")

    def __init__(
        self,
        workspace: Workspace,
        pack: Pack,
        settings: Settings,
        wanted: Wanted = EVERY_ITEM,
        resume: bool | None = None,
    ) -> None:
        """`resume` is on by default, except for a Python function, which may have been edited."""
        self._channels_remark = ""
        # Drop the channels that the model cannot take. A stored run from an endpoint keeps its
        # channels, because other channels would start a new run.
        if settings.local or not stored_run(workspace, pack, settings):
            settings, self._channels_remark = fitted_to_model(pack, settings)
        super().__init__(settings, partner_for(settings))
        if resume is None:
            resume = not settings.is_function
        self.pack, self.media, self._wanted = pack, media_for(workspace, pack, settings), wanted
        run = Recording(workspace, pack, run_plan(pack, self.media, settings, wanted), resume)
        note = f"{run.header.note} {self._channels_remark}".strip()
        self.header = run.header = run.header.model_copy(update={"note": note})
        self.runs = [run]  # the subclass `Probing` adds runs on altered items
        self._waiting_items: list[Item] = []  # set by `open`
        self._unchecked: set[Channel] = set()  # the channels that may not be reaching the model

    @contextmanager
    def open(self) -> Iterator[Workload]:
        kept, waiting = [], []
        with ExitStack() as files:
            for run in self.runs:
                stored = files.enter_context(run.open())
                earlier = {(answer.item, answer.sample): answer for answer in stored}
                for item, sample in run.plan.samples:
                    answer = earlier.get((item.id, sample))
                    if answer and not self._should_ask_again(answer):
                        kept.append(answer)
                    else:
                        is_retry = answer is not None
                        waiting.append((is_retry, item, partial(self._answer, run, item, sample)))
            self.header = self.runs[0].header
            # Retries go last, in case they fail again. Otherwise the order is by item, so that a
            # clip is decoded once for all the runs, and a stopped job leaves comparable runs.
            places = {item.id: place for place, item in enumerate(self.runs[0].plan.items)}
            waiting.sort(key=lambda each: (each[0], places[each[1].id]))
            self._waiting_items = list({item.id: item for _, item, _ in waiting}.values())
            yield Workload([errand for _, _, errand in waiting], kept)

    def _should_ask_again(self, answer: Answer) -> bool:
        """Whether the request failed, or the reply was cut short and may now have more tokens."""
        if answer.error:
            return True
        cap = self.settings.max_tokens
        if answer.cut_at:
            return cap is None or cap > answer.cut_at
        # A server may cut a reply at its own default limit, which a higher `max_tokens` lifts.
        ended_by_server = answer.finish_reason == "length" and not self.settings.in_process
        return ended_by_server and (cap or 0) > (answer.output_tokens or 0)

    async def prepare(self) -> None:
        """Send a few trial requests, and raise if the endpoint drops the pictures or the sound."""
        sent = set(channels_of(self._waiting_items)).intersection(self.header.channels) - {"words"}
        if not sent or self.settings.in_process:
            return
        trials = []
        for kind in ("video", "audio", "image"):
            items = [item for item in self._waiting_items if item.media and item.media.kind == kind]
            for item in items[:TRIAL_ITEMS]:
                clip = self.media.of(item)
                with suppress(EmoevalError):  # the run itself reports a damaged clip
                    trials.append(build_request(self.pack, item, clip, self.settings))
        trials.sort(key=lambda request: -len(request.channels))
        self._unchecked = await unchecked_channels(self.model, trials, sent)

    async def _answer(self, run: Recording, item: Item, sample: int) -> Answer:
        clip = self.media.of(item)
        build = partial(build_request, self.pack, item, clip, run.settings, sample, self.media)
        try:
            request = await asyncio.to_thread(build) if clip else build()
        except EmoevalError as error:  # one damaged clip must not stop the other items
            answer = Answer(item=item.id, sample=sample, reply=None, error=str(error))
        else:
            answer = await self.ask(request)
            _refuse_mixture(run, answer.served_model)
            answer = await with_arrival_settled(self.model, request, answer, self._unchecked)
            about_item = {"asked": item.digest}
            if run.settings.change == OTHER_VOICE:
                about_item["voice_of"] = other_voices(self.pack)[item.id].id
            answer = answer.model_copy(update=about_item)
        run.store(answer)
        return answer

    def score(self, reply: Answer) -> Passes:
        return self.pack.score(self.pack.by_id[reply.item], reply, "tolerant")

    def remarks(self, ended: Progress) -> Iterator[str | Advice]:
        run = self.runs[0]
        if ended.header.served:
            yield _afresh_advice("If that is the wrong model, correct the endpoint.")
        if self._channels_remark:
            yield self._channels_remark
        wanted = self._wanted.of(self.pack, can_be_asked=lambda item: True)
        if left_out := len(wanted) - len(run.plan.items):
            yield f"Left out {left_out} of the items, for having none of these channels."
        if run.replaces_stored_run and not (ended.done or ended.cut):
            yield "Nothing was answered, so the earlier run of this name stays."
        elif run.replaces_stored_run or run.trashed_namesake:
            yield advised(
                "The earlier run of this name is in the trash.",
                command="`emoeval restore` brings it back.",
                page="You can restore it in Your work.",
            )


def _refuse_mixture(run: Recording, served_now: str) -> None:
    """Raise if a resumed run would mix the requested model's answers with another model's.

    A run that already mixes the two, as can happen behind a router, is allowed to go on.
    """

    def is_another_model(name: str) -> bool:
        return bool(as_served(run.header, [name]).served)

    if not served_now or not run.served_before or served_now in run.served_before:
        return
    if is_another_model(served_now) not in map(is_another_model, run.served_before):
        raise EmoevalError(
            _afresh_advice(
                f"This run’s answers came from {served_name(min(run.served_before))}, but the "
                f"endpoint now answers as {served_name(served_now)}, so none was added."
            )
        )


def _afresh_advice(problem: str) -> Advice:
    trash = "The earlier answers then go to the trash."
    return advised(
        problem,
        command=f"For a clean run, add --no-resume (in Python, resume=False). {trash}",
        page=f"For a clean run, press “Start afresh”, under More settings. {trash}",
    )


async def stream_answer(
    request: Request, key: str | None = None, before_send: BeforeSend | None = None
) -> AsyncGenerator[Answer]:
    """Yield drafts of one answer for a page, and then the answer with `seconds` or an `error`.

    `before_send` is called in a worker thread before every HTTP request, retries included, and
    once for a model in this process. An EmoevalError that it raises becomes the answer's error.
    """
    try:
        if before_send and request.settings.in_process:
            await asyncio.to_thread(before_send)
        role = Role(request.settings, partner_for(request.settings))
        await asyncio.to_thread(role.connect, Access(key, before_send=before_send))
        try:
            async with aclosing(role.take_turns(request, stream=True)) as answers:
                async for answer in answers:
                    yield answer
        finally:
            await role.close()
    except EmoevalError as error:
        yield request.answer(None, error=for_page(error))
