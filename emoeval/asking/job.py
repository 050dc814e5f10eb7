"""A job is work for a model. Its role, such as marking, says what to ask and where replies go.

The job itself is the same for every role: it sends several requests at a time, reports progress,
and stops when it is cancelled. Each reply is stored as it arrives, so the same job again resumes.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import fmean
from threading import Event

from emoeval.asking.keys import named_key
from emoeval.asking.options import CONCURRENCY, JobOptions, RunOptions
from emoeval.asking.progress import Progress
from emoeval.asking.request import Model
from emoeval.asking.roles.role import Access, Errand, LeadRole, Workload
from emoeval.asking.served_names import as_served
from emoeval.errors import Advice, EmoevalError, advised
from emoeval.formatting import counted, listed
from emoeval.records import Answer, Judge, Pass, Run
from emoeval.scoring.protocol import choose_pass, counted_score, in_pass
from emoeval.scoring.score import Passes

REPORT_SECONDS = 0.25
CANCEL_SECONDS = 30  # how long a job that is stopping waits for the replies on their way
# A job stops after this many failures in a row, plus one for each request that may be in flight.
MOST_FAILURES = 10

Reporter = Callable[[Progress], object]


class Job:
    def __init__(
        self,
        role: LeadRole,
        options: JobOptions,
        key: str | None = None,
        function: Model | None = None,
    ) -> None:
        """`key` was typed into the app. `function` is the model, if that is a Python function."""
        self.role = role
        self.cancelled = Event()
        partner_key_env = options.partner_key_env if isinstance(options, RunOptions) else None
        key = key or named_key(options.key_env)
        self._access = Access(key, named_key(partner_key_env), function)
        self._workers = options.concurrency or CONCURRENCY
        if role.settings.local or (function and not options.concurrency):
            self._workers = 1

    def run(self, report: Reporter = lambda progress: None) -> Progress:
        """Work until all is done or `cancelled` is set. A fault such as a wrong key raises."""
        with self.role.open() as workload:
            tally = Tally(self.role, workload, report)
            tally.report()
            if workload.waiting and not self.cancelled.is_set():
                # Loading weights blocks, so it is done outside the event loop, where Ctrl-C works.
                self.role.connect(self._access)
                asyncio.run(self._prepare_and_ask(deque(workload.waiting), tally))
        ended = tally.progress()
        return replace(ended, remarks=(*ended.remarks, *self.role.remarks(ended)))

    async def _prepare_and_ask(self, waiting: deque[Errand], tally: "Tally") -> None:
        preparing = asyncio.create_task(self.role.prepare())
        try:
            await self._watch([preparing], tally)
            if not self.cancelled.is_set():
                await self._ask_all(waiting, tally)
        finally:
            preparing.cancel()
            await self.role.close()

    async def _ask_all(self, waiting: deque[Errand], tally: "Tally") -> None:
        most_failures = MOST_FAILURES + self._workers
        if self._access.function and not self.role.partner:
            # A Python function's failures cost nothing, so they never stop the job.
            most_failures = len(waiting)

        async def work() -> None:
            while waiting and not self.cancelled.is_set():
                if tally.failed_in_a_row >= most_failures:
                    stopped = f"Stopped after {tally.failed_in_a_row} failures in a row."
                    raise EmoevalError(f"{stopped} {tally.counts.error}")
                errand = waiting.popleft()
                tally.add(await errand())

        workers = [asyncio.create_task(work()) for _ in range(self._workers)]
        try:
            await self._watch(workers, tally)
        finally:
            # However the job ends, start no new request, but wait for the replies on their way.
            waiting.clear()
            await asyncio.wait(workers, timeout=CANCEL_SECONDS)
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        for worker in workers:
            if not worker.cancelled():
                worker.result()  # raises if a reply that came after a cancel could not be stored

    async def _watch(self, tasks: Iterable[asyncio.Task[None]], tally: "Tally") -> None:
        """Report progress until the tasks end, a task raises, or the job is cancelled."""
        busy = set(tasks)
        while busy and not self.cancelled.is_set():
            ended, busy = await asyncio.wait(
                busy, timeout=REPORT_SECONDS, return_when=asyncio.FIRST_EXCEPTION
            )
            tally.report()
            for task in ended:
                task.result()


class Tally:
    """Counts a job's replies as they arrive."""

    def __init__(self, role: LeadRole, workload: Workload, report: Reporter) -> None:
        self._role, self._reporter = role, report
        total = len(workload.kept) + len(workload.waiting)
        self.counts = Progress(role.header, role.wording, total, notice=workload.notice)
        self.failed_in_a_row = 0
        self._scored: list[tuple[str, Passes]] = []  # each reply's item, and its score
        self._highest_cap = self._longest_truncated = 0  # in tokens
        self._unchecked_channels: set[str] = set()
        self._served_models: set[str] = set()
        for reply in workload.kept:
            self.add(reply)
        self.counts.resumed = self.counts.done

    def add(self, reply: Answer) -> None:
        counts = self.counts
        _add_tokens(counts, reply)
        if reply.error:
            counts.failed += 1
            counts.error = reply.error
            self.failed_in_a_row += 1
            return
        self.failed_in_a_row = 0
        self._unchecked_channels.update(reply.unchecked)
        self._served_models.add(reply.served_model)
        if reply.cut_at:
            counts.cut += 1
            self._highest_cap = max(self._highest_cap, reply.cut_at)
            return
        passes = self._role.score(reply)
        self._scored.append((reply.item, passes))
        counts.done += 1
        if passes["first"].score is None:
            counts.unreadable += 1
        if reply.finish_reason == "length" and not self._role.settings.in_process:
            counts.truncated += 1
            self._longest_truncated = max(self._longest_truncated, reply.output_tokens or 0)

    def report(self) -> None:
        self._reporter(self.progress())

    def progress(self) -> Progress:
        """A copy of the counts, with the score so far and the remarks."""
        scored_pass = choose_pass(self._role.pack.protocol.pass_rule, self._scores_in)
        _, scores = self._scores_in(scored_pass)
        score = fmean(scores) if scores else None
        header = as_served(self._role.header, sorted(self._served_models))
        now = replace(self.counts, header=header, score=score, remarks=tuple(self._remarks(header)))
        if self._role.preparation:
            _add_tokens(now, self._role.preparation)
        return now

    def _remarks(self, header: Run | Judge) -> Iterator[str | Advice]:
        if self._unchecked_channels:
            channels = " and the ".join(sorted(self._unchecked_channels))
            yield f"Whether the {channels} reached the model could not be checked."
        if self.counts.cut:
            replies = counted(self.counts.cut, "reply", "replies")
            yield (
                f"The cap of {self._highest_cap:,} tokens cut {replies} short, and a cut reply has "
                "no score. Raise or remove the cap to ask only for what was cut."
            )
        if self.counts.truncated:
            replies = counted(self.counts.truncated, "reply", "replies")
            cap = f"well above {self._longest_truncated:,}" if self._longest_truncated else "high"
            yield advised(
                f"The server ended {replies} at its own limit on tokens, and a reply that ends "
                "before its answer counts as unreadable.",
                command=f"To ask for just these again, set --max-tokens {cap}.",
                page=f"To ask for just these again, set “Token cap” {cap}, under More settings.",
            )
        if header.served:
            served = listed(header.served)
            yield f"{header.asked_as} was asked for, but the endpoint answered as {served}."

    def _scores_in(self, which: Pass) -> tuple[int, list[float]]:
        """The number of replies whose first or revised pass is readable, and each item's mean."""
        by_item, readable = defaultdict(list), 0
        for item, passes in self._scored:
            found = in_pass(passes, which)
            if not found.problem:
                readable += 1
            if (value := counted_score(found, self._role.pack.protocol)) is not None:
                by_item[item].append(value)
        return readable, [fmean(values) for values in by_item.values()]


def _add_tokens(counts: Progress, reply: Answer) -> None:
    counts.input_tokens += reply.input_tokens or 0
    counts.output_tokens += reply.output_tokens or 0
