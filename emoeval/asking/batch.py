"""The request file that OpenAI's Batch API and vLLM's `run-batch` read."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from emoeval.asking.channels import channels_of
from emoeval.asking.planning import RunPlan, changed_plans, media_for, run_plan
from emoeval.asking.request import build_request
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import EVERY_ITEM, Wanted
from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.store.batch_ids import BatchId, encode
from emoeval.store.disk import replacing
from emoeval.store.pack_media import PackMedia
from emoeval.store.workspace import Workspace

# What OpenAI takes in one file. vLLM has no limit.
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


def write_batch(
    workspace: Workspace,
    pack: Pack,
    settings: Settings,
    path: Path,
    wanted: Wanted = EVERY_ITEM,
    changes: Sequence[str] | None = None,
) -> tuple[int, list[str]]:
    """Write a run's requests to `path`. Returns their number, and remarks for the user.

    With `changes`, such as "muffled", the altered items are written too. [] means all that apply.
    """
    settings, channels_remark = settings.fitted(channels_of(pack.items))
    if settings.in_process:
        raise EmoevalError("A Batch file is for a server. Name the model without `local:`.")
    if settings.needs_its_temperature and not _is_sent_a_temperature(settings):
        raise EmoevalError(f"{settings.name} takes only its own temperature. Leave yours out.")
    media = media_for(workspace, pack, settings)
    plan = run_plan(pack, media, settings, wanted)
    if settings.partner or any(item.later_turns for item in plan.items):
        raise EmoevalError(
            f"{pack.name} has role-plays, where each turn waits for the last reply. A Batch file "
            "cannot hold those: run the model at an endpoint instead."
        )
    plans = [plan]
    if changes is not None:
        plans += changed_plans(pack, media, plan, changes)
    with replacing(path) as draft, draft.open("wb") as file:
        for each in plans:
            file.writelines(_lines(pack, media, each))
    requests = sum(len(each.samples) for each in plans)
    remarks = [channels_remark, over_limits(path, requests)]
    return requests, [remark for remark in remarks if remark]


def _is_sent_a_temperature(settings: Settings) -> bool:
    """False if a reasoning model might refuse the temperature, since a batch cannot retry."""
    if settings.reasoning_effort == "none":
        return True
    if settings.service.fixed_temperature:
        return False
    return not settings.reasoning_effort or settings.needs_its_temperature


def over_limits(path: Path, requests: int) -> str:
    """Advice, if OpenAI would refuse the file."""
    if requests <= MOST_REQUESTS and path.stat().st_size <= MOST_BYTES:
        return ""
    return (
        f"OpenAI takes at most {MOST_REQUESTS:,} requests and {MOST_BYTES / 1e6:g} MB in a file. "
        "Split this one between lines, and import the outputs together."
    )


def _lines(pack: Pack, media: PackMedia, plan: RunPlan) -> Iterator[bytes]:
    settings = plan.settings
    run, unchanged = settings.header(pack), settings.under("").header(pack)
    for item, sample in plan.samples:
        request = build_request(pack, item, media.of(item), settings, sample, media)
        body = request.body()
        # Some models refuse `max_tokens`. OpenAI and vLLM take the newer name for every model.
        if "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if not _is_sent_a_temperature(settings):
            del body["temperature"]
        asked = BatchId(
            pack=pack.name,
            item=item.id,
            sample=sample,
            order=request.order,
            channels=run.channels,
            given=() if request.channels == run.channels else request.channels,
            digest=item.digest,
            cap=settings.max_tokens,
            settings=unchanged.id.rpartition("-")[2],
            change=settings.change,
        )
        line = {"custom_id": encode(asked), "method": "POST", "url": "/v1/chat/completions"}
        yield json.dumps(line | {"body": body}).encode() + b"\n"
