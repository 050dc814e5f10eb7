"""Ask a model a whole pack. The same settings again ask only for what is missing or failed."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.live.arrival import check_arrival
from emoeval.live.channels import channels_of
from emoeval.live.faults import Failed
from emoeval.live.models import fitted, open_model
from emoeval.live.progress import Progress, Tally
from emoeval.live.request import Model, Request, build_request, planned
from emoeval.live.role_play import play
from emoeval.live.settings import Settings
from emoeval.live.subsets import EVERY_ITEM, Wanted
from emoeval.records import RENAMED_FROM, Answer, Run
from emoeval.store.edits import refuse_namesake, rename_run
from emoeval.store.pack_media import PackMedia
from emoeval.store.run_appender import RunAppender, appending
from emoeval.store.run_files import read_run, read_run_header
from emoeval.store.workspace import Workspace

CONCURRENCY = 8
REPORT_SECONDS = 0.25
# An endpoint that fails this often in a row, beyond what is in flight, is down.
PATIENCE = 10
TRIAL_ITEMS = 2
CANCEL_SECONDS = 30  # how long answers that are on their way are waited for

Job = Callable[[Model], Awaitable[Answer]]


def run_pack(
    workspace: Workspace,
    pack: Pack,
    settings: Settings,
    wanted: Wanted = EVERY_ITEM,
    **controls: Any,
) -> Progress:
    """A fault such as a wrong key raises. `controls` are those of `record`."""
    folder, remark = workspace.own_runs(pack.name), ""
    if settings.local or not (folder / f"{settings.header(pack).id}.jsonl").exists():
        settings, remark = fitted(pack, settings)  # a run that was begun goes on as it was
    run, media = settings.header(pack), media_for(workspace, pack, settings)
    plan = {(item.id, sample): item for item, sample in planned(pack, media, settings, wanted)}
    if not settings.in_process and run.channels != ("words",):
        path = folder / f"{run.id}.jsonl"
        had = (
            {(a.item, a.sample) for a in read_run(path, pack)[0].answers if not a.error}
            if path.exists()
            else set()
        )
        waiting = {item.id: item for place, item in plan.items() if item.media and place not in had}
        if trials := _trials(pack, media, settings, [*waiting.values()]):
            wanted_channels = [c for c in channels_of(waiting.values()) if c in run.channels]
            model = open_model(settings, controls.get("key"))
            remark = (
                f"{remark} {asyncio.run(check_arrival(model, trials, wanted_channels))}".strip()
            )
    run = run.model_copy(update={"note": f"{run.note} {remark}".strip()})
    _give_name(workspace, pack, settings, run)
    with appending(folder, run, pack) as appender:
        earlier = {(a.item, a.sample): a for a in appender.earlier if (a.item, a.sample) in plan}
        tally = Tally(pack, run.id, len(plan), (a for a in earlier.values() if not a.error))
        tally.remark = remark
        # Those that failed before go last, so that they cannot hold up the rest again.
        places = [place for place in plan if place not in earlier]
        places += [place for place, answer in earlier.items() if answer.error]
        jobs = [partial(_answer, pack, media, settings, plan[place], place[1]) for place in places]
        return record(jobs, settings, appender, tally, **controls)


def _trials(pack: Pack, media: PackMedia, settings: Settings, items: list[Item]) -> list[Request]:
    """A few requests with each kind of media, those with the most channels first."""
    requests = []
    for kind in ("video", "audio", "image"):
        for item in [each for each in items if each.media and each.media.kind == kind][
            :TRIAL_ITEMS
        ]:
            with suppress(EmoevalError):  # the run reports a damaged clip
                requests.append(build_request(pack, item, media.of(item), settings))
    return sorted(requests, key=lambda request: -len(request.channels))


def _give_name(workspace: Workspace, pack: Pack, settings: Settings, run: Run) -> None:
    """A name stands for one run. One that had no name of the user's takes it."""
    path = workspace.own_runs(pack.name) / f"{run.id}.jsonl"
    if not path.exists() and (settings.run_name or settings.is_function):
        refuse_namesake(workspace, pack.name, run)
    elif settings.run_name and (old := read_run_header(path)).model != run.model:
        if RENAMED_FROM in old.settings:
            raise EmoevalError(
                f"The run with these settings is called {old.model}. Use that name to add to it, "
                "or rename it first."
            )
        rename_run(workspace, pack.name, run.id, run.model)


def record(
    jobs: Sequence[Job],
    settings: Settings,
    appender: RunAppender,
    tally: Tally,
    key: str | None = None,
    concurrency: int = CONCURRENCY,
    report: Callable[[Progress], object] = lambda progress: None,
    cancel: Event | None = None,
    model: Model | None = None,
) -> Progress:
    """Do several jobs at a time, saving each result, until all are done or `cancel` is set."""
    report(tally.progress())
    if jobs:
        workers = 1 if settings.local else max(1, concurrency)
        # A function that fails costs nothing, and may well manage the next item.
        patience = (
            len(jobs) if settings.is_function and not settings.partner else PATIENCE + workers
        )
        model = open_model(settings, key, model)
        recording = _Recording(model, deque(jobs), appender, tally, workers, patience)
        asyncio.run(recording.finish(report, cancel or Event()))
    return tally.progress()


def media_for(workspace: Workspace, pack: Pack, settings: Settings) -> PackMedia:
    media = PackMedia(workspace.pack_folders()[pack.name], pack)
    if media.lost and settings.channels != ("words",):
        raise EmoevalError(media.lost)
    return media


@dataclass(frozen=True)
class _Recording:
    model: Model
    waiting: deque[Job]
    appender: RunAppender
    tally: Tally
    workers: int
    patience: int

    async def finish(self, report: Callable[[Progress], object], cancel: Event) -> None:
        workers = [asyncio.create_task(self._work(cancel)) for _ in range(self.workers)]
        busy = set(workers)
        try:
            while busy and not cancel.is_set():
                ended, busy = await asyncio.wait(
                    busy, timeout=REPORT_SECONDS, return_when=asyncio.FIRST_EXCEPTION
                )
                report(self.tally.progress())
                for worker in ended:
                    worker.result()
        finally:
            self.waiting.clear()
            await asyncio.wait(workers, timeout=CANCEL_SECONDS)
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            await self.model.close()

    async def _work(self, cancel: Event) -> None:
        while self.waiting and not cancel.is_set():
            if (failures := self.tally.failed_in_a_row) >= self.patience:
                raise EmoevalError(
                    f"Stopped after {failures} failures in a row. {self.tally.error}"
                )
            answer = await self.waiting.popleft()(self.model)
            self.appender.append(answer)
            self.tally.add(answer)


async def _answer(
    pack: Pack, media: PackMedia, settings: Settings, item: Item, sample: int, model: Model
) -> Answer:
    clip = media.of(item)
    build = partial(build_request, pack, item, clip, settings, sample=sample)
    try:
        request = await asyncio.to_thread(build) if clip else build()
    except EmoevalError as error:  # one damaged clip must not stop the others
        return Answer(item=item.id, sample=sample, reply=None, error=str(error))
    return (await ask(model, request)).model_copy(update={"asked": item.digest})


async def ask(model: Model, request: Request) -> Answer:
    try:
        return [answer async for answer in play(model, request, stream=False)][-1]
    except Failed as error:
        return request.answer(None, error=str(error))
