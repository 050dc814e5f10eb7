"""The jobs that the owner starts in the app. They belong to the server, and outlive any page."""

import traceback
from dataclasses import dataclass, replace
from itertools import count
from threading import Lock, Thread

from emoeval.analysis.library import Library
from emoeval.asking.job import Job
from emoeval.asking.progress import Progress
from emoeval.errors import EmoevalError, for_page
from emoeval.web.pages.render import render
from emoeval.web.server.form import Form
from emoeval.web.server.tasks import TASKS, JobOrder, Outcome, checked_order, task_named

MOST_ENDED_JOBS = 5  # older ended jobs are dropped from the list


@dataclass
class ServerJob:
    """A job, and all that a page shows of it."""

    job: Job
    order: JobOrder
    progress: Progress | None = None
    outcome: Outcome | None = None
    fault: str = ""  # why the job stopped, if the user did not stop it
    has_ended: bool = False

    @property
    def state(self) -> str:
        if self.has_ended:
            return "ended"
        return "stopping" if self.job.cancelled.is_set() else "running"

    def is_same_work_as(self, other: "ServerJob") -> bool:
        """Whether both jobs have the same role, and write to the same run or judge."""
        mine, theirs = self.job.role, other.job.role
        same_file = (mine.pack.name, mine.header.id) == (theirs.pack.name, theirs.header.id)
        return same_file and type(mine) is type(theirs)

    def run(self) -> None:
        def keep_progress(progress: Progress) -> None:
            self.progress = progress

        try:
            self.progress = self.job.run(keep_progress)
            if self.progress.usable:
                self.outcome = TASKS[self.order.form.task].outcome(self.order, self.progress)
        except EmoevalError as error:
            self.fault = for_page(error)
        except BaseException as error:  # a job must never be left looking as if it were running
            traceback.print_exc()
            self.fault = f"emoeval itself failed ({type(error).__name__}). Its terminal says more."
        self.has_ended = True


class JobList:
    """The server's jobs, by number. Starting the same work again replaces its ended job."""

    def __init__(self) -> None:
        self._jobs: dict[int, ServerJob] = {}
        self._numbers = count(1)
        self._lock = Lock()

    def start(self, library: Library, form: Form, afresh: bool) -> int:
        """Start the form's job and return its number. Raises if the same work is under way."""
        make_role = task_named(form.task).role
        if not make_role:
            raise EmoevalError("The answers to one item are not saved, so that is no job.")
        order = checked_order(library, form, afresh)
        new = ServerJob(Job(make_role(order), order.options, form.typed_key), order)
        with self._lock:
            for number, old in list(self._jobs.items()):
                if old.is_same_work_as(new):
                    if not old.has_ended:
                        raise EmoevalError("That job is under way already.")
                    del self._jobs[number]
            ended = [number for number, old in self._jobs.items() if old.has_ended]
            for number in ended[:-MOST_ENDED_JOBS]:
                del self._jobs[number]
            new_number = next(self._numbers)
            self._jobs[new_number] = new
        # Quitting the app need not wait for this thread, since each reply is stored as it arrives.
        Thread(target=new.run, daemon=True).start()
        return new_number

    def resume(self, number: int) -> int:
        """Start a job for what an ended job left out, with the settings and key that it had."""
        if not (ended := self._jobs.get(number)):
            raise EmoevalError("That job is no longer listed. Press “Ask the rest” beside its run.")
        # A job that starts afresh drops the old answers only once it has a new answer. If it got
        # none, the next job must start afresh too.
        has_answers = bool(ended.progress and (ended.progress.done or ended.progress.cut))
        afresh = not ended.order.options.resume and not has_answers
        return self.start(ended.order.library, ended.order.form, afresh)

    def cancel(self, number: int) -> None:
        if listed := self._jobs.get(number):
            listed.job.cancelled.set()

    def dismiss(self, number: int) -> None:
        with self._lock:
            if number in self._jobs and self._jobs[number].has_ended:
                del self._jobs[number]

    def as_html(self) -> str:
        with self._lock:
            newest_first = list(reversed(self._jobs.items()))
        # Each job is copied, so that it cannot change state while it is being drawn.
        return render("jobs.html", jobs=[(number, replace(job)) for number, job in newest_first])
