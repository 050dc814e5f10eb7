"""The commands that give a model a job: `run`, `judge`, `read` and `explain`."""

from collections.abc import Callable, Sequence
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from emoeval.api.asking import (
    answering_job,
    explaining_job,
    explanation,
    judging_job,
    progress_bar,
    wanted_items,
)
from emoeval.api.reading import library_at
from emoeval.asking.marking import EXPERTS_PACK
from emoeval.asking.options import (
    ExplainOptions,
    JudgeOptions,
    ProbeOptions,
    RunOptions,
    with_option_keywords,
)
from emoeval.cli.options import AsJson, PackName, RunName
from emoeval.cli.output import hyphened, print_json, print_table, say, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import figure
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.analysis.library import Library
    from emoeval.analysis.results import Results
    from emoeval.asking.job import Job
    from emoeval.asking.progress import Progress

ModelName = Annotated[str, Option(help="Its name at the endpoint, or local:<repo id>.")]
_INTERRUPTED = 130


def _prompt_in(file: str) -> str:
    try:
        text = Path(file).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise EmoevalError(f"{file}: not UTF-8 text; save it again as UTF-8.") from error
    if not text.strip():
        raise EmoevalError(f"{file}: the prompt is empty.")
    return text


# The options whose flag differs from their keyword in Python, and how it differs.
_UNUSUAL_FLAGS: dict[str, dict[str, Any]] = {
    "channels": {"type": str},
    "filters": {"type": list[str], "flag": "--filter", "metavar": "F"},
    "changes": {"type": list[str], "flag": "--change", "metavar": "C"},
    "runs": {"type": list[str], "flag": "--run", "metavar": "RUN"},
    "prompt": {"parser": _prompt_in, "metavar": "PATH"},
    "resume": {"flag": "--resume/--no-resume"},
    "partner": {"metavar": "MODEL"},
    "key_env": {"metavar": "NAME"},
    "partner_key_env": {"metavar": "NAME"},
}


def _as_flag(keyword: Parameter, help_text: str) -> Parameter:
    unusual = dict(_UNUSUAL_FLAGS.get(keyword.name, {}))
    value_type = unusual.pop("type", keyword.annotation)
    flag = unusual.pop("flag", "--" + keyword.name.replace("_", "-"))
    annotation = Annotated[value_type, Option(flag, help=help_text, **unusual)]  # type: ignore[valid-type]
    default = None if keyword.default in ("", ()) else keyword.default
    return keyword.replace(annotation=annotation, default=default)


def with_option_flags(command: Callable[..., None]) -> Callable[..., None]:
    return with_option_keywords(command, _as_flag)


@with_option_flags
def run(
    packs: Annotated[list[str], Argument(metavar="PACK...", help="See `emoeval packs`.")],
    model: ModelName,
    options: RunOptions,
    batch_file: Annotated[
        Path | None, Option(help="Write the requests for a Batch API here, and ask nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ask a model the items of one or more packs. The same command again resumes.

    A service gets its own key, such as OPENAI_API_KEY or HF_TOKEN. Any other endpoint gets a key
    only by --key-env, or if OPENAI_BASE_URL names it.
    """
    if batch_file:
        write_batch_file(packs, model, options, batch_file, as_json)
        return
    # Every job is made first, so that a fault in the last is found before the first is paid for.
    jobs = {pack: answering_job(pack, model, options) for pack in dict.fromkeys(packs)}
    ended = {pack: _answer(job) for pack, job in jobs.items()}
    if len(packs) == 1:
        only = ended[packs[0]]
        _conclude(only, as_json, run=only.run, answered=only.done)
    elif as_json:
        print_json(
            [end.outcome(pack=pack, run=end.run, answered=end.done) for pack, end in ended.items()]
        )
    else:
        say("\n".join(f"{pack}, {end.run}: {end.summary}" for pack, end in ended.items()))
    if not all(end.done or end.cut for end in ended.values()):
        raise Exit(1)


def _answer(job: "Job") -> "Progress":
    ended, pack = follow(job), job.role.pack
    if ended.done and (advice := pack.kind.next_step(pack, job.role.settings.header(pack))):
        tell(advice)
    if ended.done and pack.name == EXPERTS_PACK:
        tell_agreement(library_at(Workspace()).results(pack.name), [ended.run])
    if ended.failed:
        tell(f"{ended.failed} failed, and the same command asks them again. {ended.error}")
    return ended


def tell_agreement(results: "Results", run_ids: Sequence[str]) -> None:
    """On the pack that measures judges, say how far each run agrees with the experts."""
    from emoeval.analysis.judge_agreement import with_experts

    if results.pack.name != EXPERTS_PACK:
        return
    for run_id in run_ids:
        if scales := with_experts(results, run_id):
            tell(f"\n{results.runs[run_id].label}: kappa with the experts (theirs with each other)")
            for scale in scales:
                kappas = f"{figure(scale.kappa, 2):>5} ({figure(scale.experts, 2)})"
                tell(f"  {hyphened(kappas)}  {scale.name}")


def write_batch_file(
    packs: list[str], model: str, options: RunOptions, path: Path, as_json: bool
) -> None:
    from emoeval.asking.batch import write_batch
    from emoeval.asking.settings import Settings

    if len(set(packs)) > 1:
        raise EmoevalError("A Batch file holds one pack. Write one for each.")
    pack, wanted = wanted_items(packs[0], options)
    settings = Settings.chosen(model, options)
    changes = options.change_names if isinstance(options, ProbeOptions) else None
    requests, remarks = write_batch(Workspace(), pack, settings, path, wanted, changes)
    tell(*remarks)
    if as_json:
        print_json({"file": str(path), "requests": requests})
    else:
        say(f"Wrote {requests} requests to {path}.")


@with_option_flags
def judge(pack: PackName, model: ModelName, options: JudgeOptions, as_json: AsJson = False) -> None:
    """Have a model mark open answers, or the reasoning in others. The same command resumes.

    The key is found as for `emoeval run`.
    """
    from emoeval.analysis.judge_agreement import expert_agreement, judged_by
    from emoeval.asking.roles.judging import Marking

    library = _library_telling_damage(pack)
    job = judging_job(Marking, pack, model, options)
    ended, header = follow(job), job.role.settings.judge()
    if unmarked := ended.total - ended.usable:
        tell(f"{unmarked} have no marks, and the same command asks again. {ended.error}".strip())
    tell(hyphened(judged_by(library, header)))
    kappa = expert_agreement(library, header).kappa
    _conclude(
        ended,
        as_json,
        judge=ended.run,
        marked=ended.usable,
        unreadable=ended.unreadable,
        kappa=kappa,
    )


@with_option_flags
def read(pack: PackName, model: ModelName, options: JudgeOptions, as_json: AsJson = False) -> None:
    """Have a model say what the unreadable replies chose. The same command resumes.

    Its readings count only with --read-by. The key is found as for `emoeval run`.
    """
    from emoeval.asking.roles.judging import SecondReading

    _library_telling_damage(pack)
    ended = follow(judging_job(SecondReading, pack, model, options))
    if ended.failed:
        tell(f"{ended.failed} failed, and the same command asks again. {ended.error}")
    if ended.usable:
        tell(f"To count these readings: emoeval leaderboard {pack} --read-by {ended.run}")
    _conclude(ended, as_json, read_by=ended.run, read=ended.usable, unreadable=ended.unreadable)


@with_option_flags
def explain(
    pack: PackName, run: RunName, model: ModelName, options: ExplainOptions, as_json: AsJson = False
) -> None:
    """Have a model tag a sample of a run's errors with their types. The same command resumes.

    The types are your codebook's. With no codebook, the model proposes some. The key is found as
    for `emoeval run`.
    """
    _library_telling_damage(pack)
    job = explaining_job(pack, run, model, options)
    ended = follow(job)
    if untagged := ended.total - ended.usable:
        tell(f"{untagged} have no tags, and the same command asks again. {ended.error}".strip())
    outcome, taxonomy = explanation(job, ended)
    if as_json:
        print_json(outcome)
    else:
        say(f"{ended.run}: {_summary_with_tokens(ended)}\n")
    if not taxonomy:
        raise Exit(1)
    if not as_json:
        print_table(drawn := taxonomy.table())
        say("\n".join(("", *drawn.remarks)))


def _library_telling_damage(pack: str) -> "Library":
    """The library, after a word on each of the pack's files that cannot be read."""
    library = library_at(Workspace())
    tell(*(f"Left out {message}" for message in library.results(pack).damage))
    return library


def follow(job: "Job") -> "Progress":
    """Run the job under a progress bar, and pass on its remarks."""
    try:
        with progress_bar(_summary_with_tokens) as report:
            ended = job.run(report)
    except KeyboardInterrupt:
        tell("Stopped. The answers so far are kept, and the same command resumes.")
        raise Exit(_INTERRUPTED) from None
    tell(*map(str, ended.remarks))
    return ended


def _summary_with_tokens(now: "Progress") -> str:
    return f"{now.summary}, tokens {now.input_tokens:,} in and {now.output_tokens:,} out"


def _conclude(ended: "Progress", as_json: bool, **own_fields: object) -> None:
    """Print the outcome, and exit with 1 if no reply came. `own_fields` begin the JSON."""
    if as_json:
        print_json(ended.outcome(**own_fields))
    else:
        say(f"{ended.run}: {_summary_with_tokens(ended)}")
    if not (ended.done or ended.cut):
        raise Exit(1)
