"""The tasks that the app's form offers, such as asking about one item or running a benchmark.

A task with a `role` starts a job, whose replies are saved. A new kind of job is a row of `TASKS`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from emoeval.analysis.explaining import USUAL_SAMPLE, tagging_role
from emoeval.analysis.judge_agreement import ExpertAgreement, with_experts
from emoeval.analysis.library import Library
from emoeval.analysis.probe_verdict import probe_verdict
from emoeval.analysis.probes import probes
from emoeval.analysis.query import Query
from emoeval.asking.channels import channels_of
from emoeval.asking.marking import EXPERTS_PACK
from emoeval.asking.options import ExplainOptions, RunOptions
from emoeval.asking.progress import Progress
from emoeval.asking.roles.answering import Answering
from emoeval.asking.roles.judging import Marking, SecondReading
from emoeval.asking.roles.probing import Probing
from emoeval.asking.roles.role import LeadRole
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import Wanted
from emoeval.errors import EmoevalError, unknown
from emoeval.kinds import Pack
from emoeval.sources.install import install
from emoeval.store.lines import logs_in
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from emoeval.web.server.form import Form

USUAL_TRIAL = 30  # how many items a trial asks, unless the form says otherwise

# The names of the form's fields, in the groups that tasks share.
_THINKING = ("reasoning_effort", "max_tokens")
_PROMPTING = ("channels", "reasoning", "revise", "shuffle", "guided", "video", "prompt", "system")
ANSWERING = (*_THINKING, *_PROMPTING, "temperature", "frames", "partner")
_RUNNING = (*ANSWERING, "subset", "name", "samples", "concurrency", "afresh")
_EXPLAINING = (*_THINKING, "runs", "behaviour", "propose", "limit", "concurrency")
_JUDGING = (*_THINKING, "pack", "limit", "concurrency")


class JobOrder(NamedTuple):
    """A validated form, with all that is needed to start its job."""

    library: Library
    view: View  # the page behind the form
    pack: Pack
    settings: Settings
    options: RunOptions
    form: Form


class Outcome(NamedTuple):
    """What the list of jobs shows under a job that ended with some replies."""

    links: Mapping[str, str]  # addresses, by their text
    finding: str = ""
    judge: str = ""  # the id of the judge that the page about judges should now show


class Task(NamedTuple):
    label: str  # in the list of tasks
    button: str  # the text of the button that starts the task
    about: str  # a hint under the list
    fields: tuple[str, ...]  # the form's fields that it uses, besides the model's
    role: Callable[[JobOrder], LeadRole] | None = None  # None if the answers are not saved
    outcome: Callable[[JobOrder, Progress], Outcome] = lambda order, ended: Outcome({})
    needs_explore: bool = False  # it works on what Explore shows, or shows its answers there
    is_trial: bool = False  # it asks `USUAL_TRIAL` items by default, and not all


def _answering(order: JobOrder, wanted: Wanted | None = None) -> LeadRole:
    wanted = wanted or Wanted(subset=order.options.subset)
    workspace, resume = order.library.workspace, order.options.resume
    return Answering(workspace, order.pack, order.settings, wanted, resume)


def _answering_the_list(order: JobOrder) -> LeadRole:
    """A role that answers only the items that Explore lists, after its search and filters."""
    selection = select(order.library, order.view)
    if selection.faults:
        raise selection.faults[0]
    listed = {item.id for item in selection.items}
    return _answering(order, Wanted(subset=order.options.subset or USUAL_TRIAL, among=listed))


def _run_outcome(order: JobOrder, ended: Progress) -> Outcome:
    """Links to the run, and to its comparison with the run that was recorded before it."""
    view = View(pack=order.pack.name, run=ended.run, tab="analyse")
    links = {"See its results": view.link()}
    runs = select(order.library, view).results.runs
    files = logs_in(order.library.workspace.own_runs(order.pack.name))
    others = [path for path in files if path.stem in runs and path.stem != ended.run]
    if others:
        latest = max(others, key=lambda path: path.stat().st_mtime).stem
        links[f"Compare with {runs[latest].label}"] = view.link(look="pair", versus=latest)
    return Outcome(links, finding=order.pack.kind.about_run(order.settings.header(order.pack)))


def probing(order: JobOrder) -> Probing:
    wanted = Wanted(subset=order.options.subset or USUAL_TRIAL)
    workspace, resume = order.library.workspace, order.options.resume
    return Probing(workspace, order.pack, order.settings, wanted, resume)


def _probe_outcome(order: JobOrder, ended: Progress) -> Outcome:
    results = order.library.results(order.pack.name)
    if ended.run not in probes(results):
        return Outcome({})
    link = View(tab="analyse", pack=order.pack.name, look="probe", run=ended.run).link()
    return Outcome({"See the verdict": link}, probe_verdict(results, ended.run).sentences[0])


def _judging(role: type[Marking | SecondReading], order: JobOrder) -> LeadRole:
    """A role that judges every run of the pack, whichever model was its partner in a talk."""
    library, pack = order.library, order.pack
    usual = library.results(pack.name)
    others = (library.results(Query(pack.name, partner=each)) for each in usual.other_partners)
    runs = [results.runs[run] for results in (usual, *others) for run in results.respondents]
    return role(library.workspace, pack, order.settings, runs, order.options.limit)


def _marking_outcome(order: JobOrder, ended: Progress) -> Outcome:
    view = View(pack=order.pack.name, judge=ended.run)
    marks_are_scores = order.pack.kind.scoring_judge(order.settings.judge())
    links = {
        "See its marks": view.link(tab="leaderboard" if marks_are_scores else "explore"),
        "Check the judge": view.link(tab="judge"),
    }
    return Outcome(links, judge=ended.run)


def _reading_outcome(order: JobOrder, ended: Progress) -> Outcome:
    link = View(tab="leaderboard", pack=order.pack.name).link(read_by=ended.run)
    return Outcome({"See the leaderboard with its readings": link})


def _tagging(order: JobOrder) -> LeadRole:
    library, form = order.library, order.form
    options = form.checked_options(ExplainOptions, _EXPLAINING, library.audience, ())
    return tagging_role(library, order.pack.name, form.runs.split(","), order.settings, options)


def _tagging_outcome(order: JobOrder, ended: Progress) -> Outcome:
    view = View(tab="analyse", pack=order.pack.name, run=order.form.runs.split(",")[0])
    return Outcome({"See its tags": view.link()})


def _answering_the_experts_pack(order: JobOrder) -> LeadRole:
    workspace = order.library.workspace
    if EXPERTS_PACK not in workspace.pack_folders():
        install(workspace, EXPERTS_PACK, lambda size: None)
    return Answering(workspace, order.library.pack(EXPERTS_PACK), order.settings)


def _measuring_outcome(order: JobOrder, ended: Progress) -> Outcome:
    scales = with_experts(order.library.results(EXPERTS_PACK), ended.run)
    link = View(tab="judge", pack=EXPERTS_PACK).link()
    return Outcome({"See each scale": link}, finding=ExpertAgreement(scales=scales).summary)


TASKS = {
    "item": Task(
        "Ask about this item",
        "Ask",
        "The answer appears beside the others, and is not saved.",
        (*ANSWERING, "models", "preview"),
        needs_explore=True,
    ),
    "own": Task(
        "Ask about my own item",
        "Ask",
        "Write a scene, add a clip, or both. Nothing is saved.",
        (*ANSWERING, "models", "preview", "own"),
        needs_explore=True,
    ),
    "changes": Task(
        "Ask about this item with each change",
        "Ask",
        "It is asked once for each column of the grid that suits it. Nothing is saved.",
        ANSWERING,
        needs_explore=True,
    ),
    "edit": Task(
        "Ask about this item with my own line",
        "Ask",
        "Reword the line, record it, or both. The new answer appears beside the old, unsaved.",
        (*ANSWERING, "line"),
        needs_explore=True,
    ),
    "list": Task(
        "Run a model on the items in this list",
        "Run it on the list",
        f"It answers {USUAL_TRIAL} of them, unless you give another number. The run is saved.",
        (*_RUNNING, "preview"),
        _answering_the_list,
        _run_outcome,
        needs_explore=True,
        is_trial=True,
    ),
    "run": Task(
        "Run a model on a benchmark",
        "Start the run",
        "Each answer is saved as it arrives, even if you close this page.",
        (*_RUNNING, "pack", "batch"),
        _answering,
        _run_outcome,
    ),
    "probe": Task(
        "Probe a model on a benchmark",
        "Start the probe",
        f"It answers {USUAL_TRIAL} items, unless you give another number: as they are, and then "
        "under each change that suits them.",
        (*_RUNNING, "pack", "count"),
        probing,
        _probe_outcome,
        is_trial=True,
    ),
    "mark": Task(
        "Have a model mark the answers",
        "Start marking",
        "It marks open replies, or an answer’s reasoning, and is never told whose they are.",
        _JUDGING,
        partial(_judging, Marking),
        _marking_outcome,
    ),
    "read": Task(
        "Have a model read the unreadable replies",
        "Read the unreadable",
        "It says which option each reply chose. That counts only where you ask for it.",
        _JUDGING,
        partial(_judging, SecondReading),
        _reading_outcome,
    ),
    "explain": Task(
        "Have a model explain the mistakes",
        "Start tagging",
        f"It tags {USUAL_SAMPLE} at random, unless you give another number, with the types in "
        "your codebook. If you have none, it proposes some.",
        _EXPLAINING,
        _tagging,
        _tagging_outcome,
    ),
    "measure": Task(
        "Measure a judge against experts",
        "Measure the judge",
        "It rates the 50 support chats of Lend an Ear, which are downloaded if need be.",
        (*_THINKING, "concurrency"),
        _answering_the_experts_pack,
        _measuring_outcome,
    ),
}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def checked_order(library: Library, form: Form, afresh: bool = False) -> JobOrder:
    """Validate the form. A task that has no field for a pack works on the pack of the page.

    With `afresh`, the job asks every item again, rather than resume an earlier run.
    """
    fields, view = task_named(form.task).fields, View.parse(form.address)
    if "pack" in fields and not form.pack:
        raise EmoevalError("Choose a benchmark first.")
    pack = library.pack(form.pack) if "pack" in fields else select(library, view).pack
    options = form.checked_options(RunOptions, fields, library.audience, channels_of(pack.items))
    options = options.model_copy(update={"resume": not afresh})
    return JobOrder(
        library, view, pack, Settings.chosen(form.model_names()[0], options), options, form
    )
