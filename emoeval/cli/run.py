"""The command that asks a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from emoeval.cli.inspect import open_results
from emoeval.cli.options import AsJson, BaseUrl, Concurrency, MaxTokens, ModelName, PackName
from emoeval.cli.output import figure, print_json, say, tell
from emoeval.cli.recording import conclude, progress_bar
from emoeval.judging.marking import EXPERTS_PACK
from emoeval.sources.catalogue import pack_folder
from emoeval.store.pack_files import read_pack
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.live.progress import Progress


def run(
    pack: PackName,
    model: ModelName,
    base_url: BaseUrl = None,
    channels: Annotated[
        str | None, Option(help="Any of face,voice,words. Default: all that the pack has.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Ask only the first items.")] = None,
    concurrency: Concurrency = 8,
    revise: Annotated[bool, Option("--revise", help="Ask to critique and rate again.")] = False,
    reasoning: Annotated[bool, Option("--reasoning", help="Ask for reasons first.")] = False,
    samples: Annotated[int, Option(help="Answers to each item.")] = 1,
    shuffle: Annotated[bool, Option("--shuffle", help="Shuffle each sample's options.")] = False,
    guided: Annotated[
        bool, Option("--guided", help="Let a local model give only valid answers.")
    ] = False,
    temperature: Annotated[
        float | None, Option(help="Default: 0, or 1 for samples that are not shuffled.")
    ] = None,
    max_tokens: MaxTokens = None,
    frames: Annotated[int | None, Option(help="Frames of each video. Default: 4.")] = None,
    batch_file: Annotated[
        Path | None, Option(help="Write the requests for a Batch API here, and ask nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ask a model a pack's items. The same command again resumes.

    The key comes from OPENAI_API_KEY or HF_TOKEN.
    """
    from emoeval.live.batch import over_limits, write_batch
    from emoeval.live.runner import run_pack
    from emoeval.live.settings import Settings

    workspace = Workspace()
    opened = read_pack(pack_folder(workspace, pack))
    settings = Settings.of(
        model,
        base_url=base_url,
        channels=None if channels is None else [c.strip().lower() for c in channels.split(",")],
        revise=revise,
        reasoning=reasoning,
        samples=samples,
        shuffle=shuffle,
        guided=guided,
        temperature=temperature,
        max_tokens=max_tokens,
        frames=frames,
    )
    if batch_file:
        requests = write_batch(workspace, opened, settings, batch_file, limit)
        if caveat := over_limits(batch_file, requests):
            tell(caveat)
        if as_json:
            print_json({"file": str(batch_file), "requests": requests})
        else:
            say(f"Wrote {requests} requests to {batch_file}.")
        return
    with progress_bar(_figures) as report:
        ended = run_pack(
            workspace, opened, settings, limit=limit, concurrency=concurrency, report=report
        )
    if opened.kind.needs_judge and ended.done:
        tell(f"To score the replies: emoeval judge {opened.name} --model JUDGE")
    if opened.name == EXPERTS_PACK and ended.done:
        from emoeval.cli.experts import tell_agreement

        tell_agreement(open_results(opened.name), [ended.run])
    if unasked := min(limit or len(opened.items), len(opened.items)) - ended.total // samples:
        tell(f"Left out {unasked} of the items, for having none of these channels.")
    if ended.warning:
        tell(ended.warning)
    if ended.failed:
        tell(f"{ended.failed} failed, and the same command asks them again. {ended.error}")
    conclude(ended, _figures, as_json, run=ended.run, answered=ended.done)


def _figures(progress: "Progress") -> str:
    return (
        f"{progress.done}/{progress.total} answered, {progress.failed} failed, "
        f"score {figure(progress.score, 2)}"
    )
