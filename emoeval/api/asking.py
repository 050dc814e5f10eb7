"""Have a model answer a pack's items, give verdicts on their answers, or tag errors."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from emoeval.analysis.query import Query
from emoeval.api.reading import library_at, typed_extract
from emoeval.asking.options import ExplainOptions, JudgeOptions, RunOptions, with_option_keywords
from emoeval.asking.question import Question
from emoeval.asking.services import FUNCTION
from emoeval.errors import EmoevalError
from emoeval.store.run_names import refuse_ambiguous
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.analysis.taxonomy import Taxonomy
    from emoeval.asking.job import Job
    from emoeval.asking.progress import Progress
    from emoeval.asking.request import Model
    from emoeval.asking.roles.judging import Marking, SecondReading
    from emoeval.asking.settings import Settings
    from emoeval.asking.subsets import Wanted
    from emoeval.kinds import Pack


@with_option_keywords
def run(
    pack: str,
    model: str | Callable[[Question], Any],
    name: str | None = None,
    *,
    options: RunOptions,
) -> dict[str, Any]:
    """Ask a model, named as for `emoeval run`, or a function.

    A function gets a `Question`, and returns a reply, or a dict of probabilities or ratings. Its
    run is known by `name`. An exception fails that item.

    The same call again resumes a named model. A function may have been edited, so it is asked
    afresh and its earlier run goes to the trash. `resume` chooses either way.
    """
    job = answering_job(pack, model, options.model_copy(update={"name": name or ""}))
    ended = run_in_thread(job)
    lines = [f"{ended.run}: {ended.summary}", *ended.remarks]
    if ended.resumed:
        lines.append(
            f"{ended.resumed} of these answers were there already. resume=False starts afresh."
        )
    # With no answer at all, the stored run may still be that of the function before its edit.
    if ended.failed and ended.done:
        lines.append("resume=True asks only the failed items again.")
    if ended.failed:
        lines.append(f"The last error: {ended.error}")
    if caveat := job.role.pack.kind.caveat:
        lines.append(caveat)
    print(*lines, sep="\n", file=sys.stderr)
    return ended.outcome(run=ended.run, answered=ended.done)


@with_option_keywords
def explain(pack: str, run: str, model: str, *, options: ExplainOptions) -> dict[str, Any]:
    """Have a model tag a sample of a run's errors, and count their types.

    The types are the codebook's. With no codebook, the model proposes some. The same call resumes.
    """
    job = explaining_job(pack, run, model, options)
    ended = run_in_thread(job)
    print(f"{ended.run}: {ended.summary}", *ended.remarks, sep="\n", file=sys.stderr)
    return explanation(job, ended)[0]


def explaining_job(pack: str, run: str, model: str, options: ExplainOptions) -> "Job":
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


def run_in_thread(job: "Job") -> "Progress":
    """Run the job in a thread, because a notebook's event loop is already running in this one."""
    with progress_bar(lambda now: now.summary) as report, ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(job.run, report).result()
        finally:
            job.cancelled.set()  # after an interrupt, the thread must stop asking


def answering_job(pack: str, model: str | Callable[[Question], Any], options: RunOptions) -> "Job":
    """The job in which a model answers the pack. Options that do not fit the pack raise here."""
    from emoeval.asking.job import Job
    from emoeval.asking.roles.answering import Answering

    opened, settings, wanted, function = job_parts(pack, model, options)
    role = Answering(Workspace(), opened, settings, wanted, options.resume)
    return Job(role, options, function=function)


def job_parts(
    pack: str, model: str | Callable[[Question], Any], options: RunOptions
) -> tuple["Pack", "Settings", "Wanted", "Model | None"]:
    """The pack, the settings, the wanted items, and the model if it is a function."""
    from emoeval.asking.function import FunctionModel
    from emoeval.asking.settings import Settings

    function = None
    if callable(model):
        name = options.name or getattr(model, "__name__", "").removeprefix("<lambda>")
        if not name:
            raise EmoevalError('Give the function\'s run a name, as in name="mine".')
        function = FunctionModel(model, options.concurrency or 1)
        # The name becomes the model's own name, so the run is not a renamed one.
        model, options = FUNCTION + name, options.model_copy(update={"name": ""})
    settings = Settings.chosen(model, options)
    opened, wanted = wanted_items(pack, options)
    return opened, settings, wanted, function


def wanted_items(pack: str, options: RunOptions) -> tuple["Pack", "Wanted"]:
    """The pack, and which of its items the options choose."""
    from emoeval.asking.subsets import Wanted
    from emoeval.sources.catalogue import pack_folder
    from emoeval.store.pack_files import read_pack

    among = None
    if options.filters:  # only filters need the pack's scores, which are slow to load
        among = library_at(Workspace()).settle(Query.of(pack, filters=options.filters)).items
    return read_pack(pack_folder(Workspace(), pack)), Wanted(options.limit, options.subset, among)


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


@contextmanager
def progress_bar(describe: Callable[["Progress"], str]) -> Iterator[Callable[["Progress"], None]]:
    """A function to report progress to. It draws a bar at a terminal, and elsewhere prints lines.

    Rich draws in a notebook only with ipywidgets, so a notebook gets a line for each tenth too.
    """
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, force_jupyter=False)
    columns = (bars.BarColumn(12), "{task.description}", bars.TimeRemainingColumn())
    at_terminal = sys.stderr.isatty()
    tenths_told = {0, 10}  # the start and the end need no line
    with bars.Progress(*columns, console=console, transient=True, disable=not at_terminal) as bar:
        task, notices_told = bar.add_task(""), {""}

        def report(now: "Progress") -> None:
            if now.notice not in notices_told:
                notices_told.add(now.notice)
                print(now.notice, file=sys.stderr)
            asked = now.done + now.cut + now.failed
            bar.update(task, completed=asked, total=now.total, description=describe(now))
            tenth = 10 * asked // max(now.total, 1)
            if not at_terminal and tenth not in tenths_told:
                tenths_told.add(tenth)
                print(describe(now), file=sys.stderr)

        yield report
