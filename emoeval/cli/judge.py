"""The command that has a model mark answers."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from emoeval.cli.options import (
    AsJson,
    BaseUrl,
    Concurrency,
    MaxTokens,
    ModelName,
    OnlyRuns,
    PackName,
)
from emoeval.cli.output import figure, hyphened, tell
from emoeval.cli.recording import conclude, progress_bar
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.live.progress import Progress


def judge(
    pack: PackName,
    model: ModelName,
    base_url: BaseUrl = None,
    run: OnlyRuns = None,
    limit: Annotated[int | None, Option(min=1, help="Mark only the first answers.")] = None,
    concurrency: Concurrency = 8,
    max_tokens: MaxTokens = None,
    as_json: AsJson = False,
) -> None:
    """Have a model mark open answers, or the reasoning in others. The same command resumes.

    The key comes from OPENAI_API_KEY or HF_TOKEN.
    """
    from emoeval.analysis.library import Library
    from emoeval.analysis.trust import judged_by, measure
    from emoeval.live.judge import marking, record_verdicts
    from emoeval.live.settings import Settings

    settings = Settings.of(model, base_url=base_url, max_tokens=max_tokens)
    library = Library(Workspace())
    results = library.results(pack)
    tell(*(f"Left out {message}" for message in results.damage))
    runs = {each.id: each for each in map(results.run, run or results.respondents)}
    task = marking(library.workspace, results.pack, list(runs.values()))
    with progress_bar(_figures) as report:
        ended = record_verdicts(task, settings, limit=limit, concurrency=concurrency, report=report)
    marked = ended.done - ended.unreadable
    if ended.failed or ended.unreadable:
        why = ended.error or "If verdicts are cut off, raise --max-tokens."
        tell(f"{ended.total - marked} have no marks, and the same command asks again. {why}")
    tell(hyphened(judged_by(library, settings.judge())))
    kappa = measure(library, settings.judge()).kappa
    conclude(
        ended,
        _figures,
        as_json,
        judge=ended.run,
        marked=marked,
        unreadable=ended.unreadable,
        kappa=kappa,
    )


def _figures(progress: "Progress") -> str:
    return (
        f"{progress.done - progress.unreadable}/{progress.total} marked, "
        f"{progress.unreadable} unreadable, {progress.failed} failed, "
        f"mean score {figure(progress.score, 2)}"
    )
