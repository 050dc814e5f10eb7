"""The commands that give a model a job: `run`, `judge`, `read` and `explain`."""

from collections.abc import Callable, Sequence
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from emoeval.analysis.query import Query
from emoeval.api.asking import (
    answering_job,
    explaining_job,
    explanation,
    judge_standing,
    judging_job,
    progress_bar,
    write_requests,
)
from emoeval.api.reading import library_at
from emoeval.asking.marking import EXPERTS_PACK
from emoeval.asking.options import ExplainOptions, JudgeOptions, RunOptions, with_option_keywords
from emoeval.cli.options import AsJson, PackName, RunName, query_flags
from emoeval.cli.output import hyphened, print_json, print_table, say, tell, tell_damage
from emoeval.errors import EmoevalError
from emoeval.formatting import figure
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.analysis.results import Results
    from emoeval.asking.job import Job
    from emoeval.asking.progress import Progress

ModelName = Annotated[str, Option(help="Its name at the endpoint, or local:<repo id>.")]
BatchFile = Annotated[
    Path | None, Option(help="Write the requests for a Batch API here, and ask nothing.")
]
_INTERRUPTED = 130  # the usual exit status after Ctrl-C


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
    """Replace the command's parameter `options` with a flag for each field of its class."""
    return with_option_keywords(command, _as_flag)


@with_option_flags
@query_flags(only=["filters"])
def run(
    packs: Annotated[list[str], Argument(metavar="PACK...", help="See `emoeval packs`.")],
    model: ModelName,
    options: RunOptions,
    batch_file: BatchFile = None,
    as_json: AsJson = False,
    **query: Any,
) -> None:
    """Ask a model the items of one or more packs. The same command again resumes.

    A service gets its own key, such as OPENAI_API_KEY or HF_TOKEN. Any other endpoint gets a key
    only by --key-env, or if OPENAI_BASE_URL names it.
    """
    queries = {pack: Query.of(pack, **query) for pack in packs}
    if batch_file:
        if len(queries) > 1:
            raise EmoevalError("A Batch file holds one pack. Write one for each.")
        write_batch_file(queries[packs[0]], model, options, batch_file, as_json)
        return
    # All jobs are made before any runs, so that a bad option is found before money is spent.
    jobs = {pack: answering_job(each, model, options) for pack, each in queries.items()}
    ended = {pack: _follow_run(job) for pack, job in jobs.items()}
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


def _follow_run(job: "Job") -> "Progress":
    """Run the job that answers one pack, and say what to do next."""
    ended, pack = follow(job), job.role.pack
    if ended.done and (advice := pack.kind.next_step(pack, job.role.settings.header(pack))):
        tell(advice)
    if ended.done and pack.name == EXPERTS_PACK:
        tell_agreement(library_at(Workspace()).results(pack.name), [ended.run])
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
    query: Query, model: str, options: RunOptions, path: Path, as_json: bool
) -> None:
    requests, remarks = write_requests(query, model, options, path)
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
    from emoeval.asking.roles.judging import Marking

    _tell_damage_of(pack)
    job = judging_job(Marking, pack, model, options)
    ended = follow(job, lacking="marks")
    sentence, kappa = judge_standing(job)
    tell(hyphened(sentence))
    counts = {"marked": ended.usable, "unreadable": ended.unreadable}
    _conclude(ended, as_json, judge=ended.run, **counts, kappa=kappa)


@with_option_flags
def read(pack: PackName, model: ModelName, options: JudgeOptions, as_json: AsJson = False) -> None:
    """Have a model say what the unreadable replies chose. The same command resumes.

    Its readings count only with --read-by. The key is found as for `emoeval run`.
    """
    from emoeval.asking.roles.judging import SecondReading

    _tell_damage_of(pack)
    ended = follow(judging_job(SecondReading, pack, model, options))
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
    _tell_damage_of(pack)
    job = explaining_job(pack, run, model, options)
    ended = follow(job, lacking="tags")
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


def _tell_damage_of(pack: str) -> None:
    """Name each of the pack's files that cannot be read."""
    tell_damage(library_at(Workspace()).results(pack).damage)


def follow(job: "Job", lacking: str = "") -> "Progress":
    """Run the job under a progress bar, and then say what is left to do.

    `lacking` is what an answer still lacks if its verdict failed or was unreadable, as in "marks".
    """
    try:
        with progress_bar(_summary_with_tokens) as report:
            ended = job.run(report)
    except KeyboardInterrupt:
        tell("Stopped. The answers so far are kept, and the same command resumes.")
        raise Exit(_INTERRUPTED) from None
    tell(*map(str, ended.remarks))
    if lacking and (left := ended.total - ended.usable):
        tell(f"{left} have no {lacking}, and the same command asks again. {ended.error}".strip())
    elif ended.failed:
        tell(f"{ended.failed} failed, and the same command asks them again. {ended.error}")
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
