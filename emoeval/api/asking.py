"""Have a model answer a pack's items, give verdicts on their answers, or tag errors."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emoeval.analysis.query import Query
from emoeval.api.reading import library_at, query_keywords, typed_extract
from emoeval.asking.options import (
    ExplainOptions,
    JudgeOptions,
    ProbeOptions,
    RunOptions,
    with_option_keywords,
)
from emoeval.asking.question import Question
from emoeval.asking.services import FUNCTION
from emoeval.errors import EmoevalError
from emoeval.store.run_names import refuse_ambiguous
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.analysis.taxonomy import Taxonomy
    from emoeval.asking.job import Job
    from emoeval.asking.progress import Progress
    from emoeval.asking.roles.judging import Marking, SecondReading
    from emoeval.asking.subsets import Wanted
    from emoeval.kinds import Pack


@with_option_keywords
@query_keywords(only=["filters"])
def run(
    pack: str,
    model: str | Callable[[Question], Any],
    name: str | None = None,
    *,
    options: RunOptions,
    **query: Any,
) -> dict[str, Any]:
    """Ask a model, named as for `emoeval run`, or a function.

    A function gets a `Question`, and returns a reply, or a dict of probabilities or ratings. Its
    run is known by `name`. An exception fails that item.

    The same call again resumes a named model. A function may have been edited, so it is asked
    afresh and its earlier run goes to the trash. `resume` chooses either way.
    """
    options = options.model_copy(update={"name": name or ""})
    job = answering_job(Query.of(pack, **query), model, options)
    ended = run_in_thread(job)
    if ended.resumed:
        notify(f"{ended.resumed} of these answers were there already. resume=False starts afresh.")
    # If every item failed, resuming might add to a run from before the function was edited.
    if ended.failed and ended.done:
        notify("resume=True asks only the failed items again.")
    if caveat := job.role.pack.kind.caveat:
        notify(caveat)
    return ended.outcome(run=ended.run, answered=ended.done)


@with_option_keywords
def explain(pack: str, run: str, model: str, *, options: ExplainOptions) -> dict[str, Any]:
    """Have a model tag a sample of a run's errors, and count their types.

    The types are the codebook's. With no codebook, the model proposes some. The same call resumes.
    """
    job = explaining_job(pack, run, model, options)
    outcome, _ = explanation(job, run_in_thread(job))
    return outcome


def explaining_job(pack: str, run: str, model: str, options: ExplainOptions) -> "Job":
    """The job in which a model tags the errors of the run, and of any others in the options."""
    from emoeval.analysis.explaining import tagging_role
    from emoeval.asking.job import Job
    from emoeval.asking.settings import Settings

    library, runs = library_at(Workspace()), [run, *options.runs]
    refuse_ambiguous(library.workspace, pack, runs)
    return Job(tagging_role(library, pack, runs, Settings.chosen(model, options), options), options)


def explanation(job: "Job", ended: "Progress") -> tuple[dict[str, Any], "Taxonomy | None"]:
    """The outcome of a job that tagged errors, and the taxonomy if anything was tagged."""
    from emoeval.analysis.extract import Picks
    from emoeval.analysis.model_taxonomy import taxonomy_tagged_by
    from emoeval.asking.roles.tagging import Tagging

    assert isinstance(job.role, Tagging)
    taxonomy, runs = None, tuple(dict.fromkeys(run.id for run, _ in job.role.answers))
    if ended.usable:
        extract = typed_extract(job.role.pack.name, Picks(runs))
        taxonomy = taxonomy_tagged_by(extract, runs, ended.run)
    outcome = ended.outcome(
        annotator=ended.run,
        types=taxonomy.summary()["types"] if taxonomy else [],
        tagged=ended.usable,
        unreadable=ended.unreadable,
    )
    del outcome["score"]
    return outcome, taxonomy


def answering_job(
    query: Query, model: str | Callable[[Question], Any], options: RunOptions
) -> "Job":
    """The job of a run, or with `ProbeOptions` of a probe. Options that do not fit raise here."""
    from emoeval.asking.function import FunctionModel
    from emoeval.asking.job import Job
    from emoeval.asking.roles.answering import Answering
    from emoeval.asking.roles.probing import Probing
    from emoeval.asking.settings import Settings

    function = None
    if callable(model):
        name = options.name or getattr(model, "__name__", "").removeprefix("<lambda>")
        if not name:
            raise EmoevalError('Give the function\'s run a name, as in name="mine".')
        function = FunctionModel(model, options.concurrency or 1)
        # The run's name moves into the model's name, so that the run does not count as renamed.
        model, options = FUNCTION + name, options.model_copy(update={"name": ""})
    settings = Settings.chosen(model, options)
    pack, wanted = _wanted_items(query, options)
    role: Answering
    if isinstance(options, ProbeOptions):
        role = Probing(Workspace(), pack, settings, wanted, options.resume, options.change_names)
    else:
        role = Answering(Workspace(), pack, settings, wanted, options.resume)
    return Job(role, options, function=function)


def write_requests(
    query: Query, model: str, options: RunOptions, path: Path
) -> tuple[int, list[str]]:
    """Write a run's or a probe's requests as a Batch file. Returns their number, and remarks."""
    from emoeval.asking.batch import write_batch
    from emoeval.asking.settings import Settings

    pack, wanted = _wanted_items(query, options)
    changes = options.change_names if isinstance(options, ProbeOptions) else None
    return write_batch(Workspace(), pack, Settings.chosen(model, options), path, wanted, changes)


def _wanted_items(query: Query, options: RunOptions) -> tuple["Pack", "Wanted"]:
    """The pack, and which of its items the query and the options choose."""
    from emoeval.asking.subsets import Wanted
    from emoeval.sources.catalogue import pack_folder
    from emoeval.store.pack_files import read_pack

    among = None
    if query != Query(query.pack):  # an empty query is skipped, since `settle` loads all scores
        among = library_at(Workspace()).settle(query).items
    pack = read_pack(pack_folder(Workspace(), query.pack))
    return pack, Wanted(options.limit, options.subset, among)


def judging_job(
    role: "type[Marking | SecondReading]", pack: str, model: str, options: JudgeOptions
) -> "Job":
    """The job in which a model gives verdicts on the pack's runs, in this role."""
    from emoeval.asking.job import Job
    from emoeval.asking.settings import Settings

    settings = Settings.chosen(model, options)
    library = library_at(Workspace())
    refuse_ambiguous(library.workspace, pack, options.runs)
    results = library.results(library.with_partner_of(Query(pack), options.runs))
    names = options.runs or [*results.respondents, *results.changed]
    runs = {each.id: each for each in map(results.run, names)}
    judging = role(library.workspace, results.pack, settings, list(runs.values()), options.limit)
    return Job(judging, options)


def judge_standing(job: "Job") -> tuple[str, float | None]:
    """How far the job's judge agrees with experts: a sentence, and the kappa if it is measured."""
    from emoeval.analysis.judge_agreement import expert_agreement, judged_by

    library, judge = library_at(Workspace()), job.role.settings.judge()
    return judged_by(library, judge), expert_agreement(library, judge).kappa


def run_in_thread(job: "Job") -> "Progress":
    """Run the job and print how it ended. A thread is used, since a notebook has an event loop."""
    with progress_bar(lambda now: now.summary) as report, ThreadPoolExecutor(1) as thread:
        try:
            ended = thread.submit(job.run, report).result()
        finally:
            job.cancelled.set()  # after an interrupt, the thread must stop asking
    notify(f"{ended.run}: {ended.summary}", *ended.remarks)
    if ended.failed:
        notify(f"The last error: {ended.error}")
    return ended


def notify(*lines: object) -> None:
    print(*lines, sep="\n", file=sys.stderr)


@contextmanager
def progress_bar(describe: Callable[["Progress"], str]) -> Iterator[Callable[["Progress"], None]]:
    """A function to report progress to. It draws a bar at a terminal, and elsewhere prints lines.

    Rich draws in a notebook only with ipywidgets, so a notebook also gets a line for each 10%.
    """
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, force_jupyter=False)
    columns = (bars.BarColumn(12), "{task.description}", bars.TimeRemainingColumn())
    at_terminal = sys.stderr.isatty()
    tenths_printed = {0, 10}  # the start and the end need no line
    with bars.Progress(*columns, console=console, transient=True, disable=not at_terminal) as bar:
        task, notices_printed = bar.add_task(""), {""}

        def report(now: "Progress") -> None:
            if now.notice not in notices_printed:
                notices_printed.add(now.notice)
                notify(now.notice)
            asked = now.done + now.cut + now.failed
            bar.update(task, completed=asked, total=now.total, description=describe(now))
            tenth = 10 * asked // max(now.total, 1)
            if not at_terminal and tenth not in tenths_printed:
                tenths_printed.add(tenth)
                notify(describe(now))

        yield report
