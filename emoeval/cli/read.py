"""The command that has a model read the replies that our reader could not."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from emoeval.cli.inspect import open_results
from emoeval.cli.options import (
    AsJson,
    BaseUrl,
    Concurrency,
    MaxTokens,
    ModelName,
    OnlyRuns,
    PackName,
)
from emoeval.cli.output import tell
from emoeval.cli.recording import conclude, progress_bar
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.live.progress import Progress


def read(
    pack: PackName,
    model: ModelName,
    base_url: BaseUrl = None,
    run: OnlyRuns = None,
    limit: Annotated[int | None, Option(min=1, help="Read only the first replies.")] = None,
    concurrency: Concurrency = 8,
    max_tokens: MaxTokens = None,
    as_json: AsJson = False,
) -> None:
    """Have a model say what the unreadable replies chose. The same command resumes.

    Its readings count only with --read-by. The key comes from OPENAI_API_KEY or HF_TOKEN.
    """
    from emoeval.live.judge import reading, record_verdicts
    from emoeval.live.settings import Settings

    settings = Settings.of(model, base_url=base_url, max_tokens=max_tokens)
    results = open_results(pack)
    runs = {each.id: each for each in map(results.run, run or results.respondents)}
    task = reading(Workspace(), results.pack, list(runs.values()))
    with progress_bar(_figures) as report:
        ended = record_verdicts(task, settings, limit=limit, concurrency=concurrency, report=report)
    if ended.failed:
        tell(f"{ended.failed} failed, and the same command asks again. {ended.error}")
    if read := ended.done - ended.unreadable:
        tell(f"To count these readings: emoeval leaderboard {pack} --read-by {ended.run}")
    conclude(ended, _figures, as_json, read_by=ended.run, read=read, unreadable=ended.unreadable)


def _figures(progress: "Progress") -> str:
    return (
        f"{progress.done - progress.unreadable}/{progress.total} read, "
        f"{progress.unreadable} with no choice found, {progress.failed} failed"
    )
