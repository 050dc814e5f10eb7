"""Record Claude's runs on public packs, through folders of requests in place of an endpoint.

    python data/scripts/record_claude.py write FOLDER PACK...
    python data/scripts/record_claude.py collect FOLDER PACK...
    python data/scripts/record_claude.py explain FOLDER PACK...

`write` makes a folder for each context, with `requests.txt` and any pictures as PNG. They are the
product's own requests, under numbers that say nothing of the item. Whoever answers sees one folder
and nothing else, and writes `replies.txt` in the same form. `collect` stores them unchanged.

`explain` records Claude as the annotator of a run's errors, and is run three times: to write the
request for types, to store the types and write the requests for tags, and to store the tags.
"""

import re
import sys
from hashlib import sha256
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from emoeval import resources
from emoeval.analysis.explaining import tagging_role
from emoeval.analysis.library import Library
from emoeval.asking.options import ExplainOptions
from emoeval.asking.request import build_request
from emoeval.asking.roles.tagging import PROPOSAL, proposed_types
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import Wanted
from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Channel, Judge, Run, Verdict, slug
from emoeval.store.lines import write_log
from emoeval.store.pack_files import read_pack
from emoeval.store.pack_media import PackMedia
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace

RECORDED = "2026-12"
FRAMES = 3
HEADING = re.compile(r"^=== (\d+) ===\n", re.MULTILINE)


class ClaudePlan(NamedTuple):
    contexts: int  # how many separate contexts share the pack's items
    subset: int | None = None
    channels: tuple[Channel, ...] = ("words",)
    variant: str = ""  # tells apart the runs on one pack
    recorded: str = RECORDED


PLANS = {
    "java-sed": [ClaudePlan(8, channels=("face",))],
    "oasis": [ClaudePlan(1, channels=("face",))],
    "eq-bench": [ClaudePlan(2)],
    "emobench-text": [ClaudePlan(4)],
    "tombench": [ClaudePlan(1, subset=100)],
    "mustard": [ClaudePlan(1, subset=100)],
    "mustard-video": [
        ClaudePlan(2, channels=("face", "words"), recorded="2027-01"),
        ClaudePlan(2, channels=("face",), variant="face only", recorded="2027-01"),
        ClaudePlan(2, variant="words only", recorded="2027-01"),
    ],
    "affective-cog": [ClaudePlan(1, subset=64)],
    "moral-dilemmas": [ClaudePlan(1, subset=40)],
}
EXPLAINED_RUNS = {"sakura": "Audio-Flamingo-3-with-reasoning", "java-sed": "claude"}
ERRORS_IN_A_CONTEXT = 50


def settings_for(plan: ClaudePlan) -> Settings:
    return Settings(model="Claude", reasoning=True, channels=plan.channels, frames=FRAMES)


def contexts(pack: Pack, plan: ClaudePlan) -> list[list[Item]]:
    """The items of each context: shuffled, and with an item and its translation kept apart."""
    items = Wanted(subset=plan.subset).of(pack, lambda item: True)
    items.sort(key=lambda item: (item.tags.get("language"), sha256(item.id.encode()).digest()))
    size = ceil(len(items) / plan.contexts)
    return [items[start : start + size] for start in range(0, len(items), size)]


def write(root: Path, pack: Pack, media: PackMedia, plan: ClaudePlan) -> None:
    for context, items in enumerate(contexts(pack, plan)):
        folder = folder_of(root, pack, plan, context)
        folder.mkdir(parents=True)
        text = ""
        for number, item in enumerate(items, start=1):
            request = build_request(pack, item, media.of(item), settings_for(plan))
            names = [f"{number}-{n}.png" for n in range(1, len(request.frames) + 1)]
            for name, frame in zip(names, request.frames, strict=True):
                Image.open(BytesIO(frame)).save(folder / name)
            attached = f"[{', '.join(names)}]\n" if names else ""
            text += f"=== {number} ===\n{attached}{request.prompt}\n\n"
        (folder / "requests.txt").write_text(text, "utf-8")
        print(folder, len(items))


def folder_of(root: Path, pack: Pack, plan: ClaudePlan, context: int) -> Path:
    """A context's folder. Its name is a hash, so that it does not even tell the pack."""
    return root / sha256(f"{pack.name} {context}{plan.variant}".encode()).hexdigest()[:6]


def numbered_replies(written: str) -> dict[int, str]:
    """Where a number is answered twice, the first answer stands."""
    _, *pieces = HEADING.split(written)
    replies: dict[int, str] = {}
    for number, reply in zip(pieces[::2], pieces[1::2], strict=True):
        replies.setdefault(int(number), reply.strip())
    return replies


def collect(root: Path, pack: Pack, media: PackMedia, plan: ClaudePlan) -> None:
    answers = []
    groups = contexts(pack, plan)
    for context, items in enumerate(groups):
        written = (folder_of(root, pack, plan, context) / "replies.txt").read_text("utf-8")
        replies = numbered_replies(written)
        answers += [
            Answer(item=item.id, reply=replies[number], asked=item.digest)
            for number, item in enumerate(items, start=1)
        ]
    note = (
        f"Recorded blind in {plan.recorded}, from emoeval's own requests; its version was not "
        f"stated. Up to {len(groups[0])} items were asked in one chat. "
        "It was asked to keep its reasons "
        "short, and not to quote the item. Public items may have been in its training data."
    )
    if plan.subset:
        note += f" These are the {plan.subset} items of a seeded subset."
    settings = {"reasoning": True, "recorded": plan.recorded}
    has_video = any(item.media and item.media.kind == "video" for item in pack.items)
    if has_video and "face" in plan.channels:
        settings["frames"] = FRAMES
    run = Run(
        id=slug(f"claude {plan.variant}"),
        model="Claude",
        variant=plan.variant,
        origin="recorded",
        channels=plan.channels,
        note=note,
        settings=settings,
        answers=tuple(answers),
    )
    print(write_run(resources.RUNS / pack.name, run))


def replies_to(root: Path, context: str, prompts: list[str]) -> list[str]:
    """The replies to one context's prompts. If there are none yet, the requests are written."""
    folder = root / sha256(context.encode()).hexdigest()[:6]
    requests = "".join(f"=== {n} ===\n{prompt}\n\n" for n, prompt in enumerate(prompts, start=1))
    if not (folder / "replies.txt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "requests.txt").write_text(requests, "utf-8")
        print("To be answered:", folder, len(prompts))
        return []
    if (folder / "requests.txt").read_text("utf-8") != requests:
        sys.exit(f"{folder} holds other requests than emoeval now sends.")
    replies = numbered_replies((folder / "replies.txt").read_text("utf-8"))
    return [replies[number] for number in range(1, len(prompts) + 1)]


def explain(root: Path, name: str) -> None:
    run_id, options = EXPLAINED_RUNS[name], ExplainOptions(propose=True)
    role = tagging_role(Library(Workspace()), name, [run_id], Settings(model="Claude"), options)
    errors = role.answers
    if not (proposed := replies_to(root, f"{name} types", [role.proposal_prompt])):
        return
    verdicts = [Verdict(item=PROPOSAL, reply=proposed[0], run=run_id, digest=PROPOSAL)]
    role.types = proposed_types(verdicts[0])
    for start in range(0, len(errors), ERRORS_IN_A_CONTEXT):
        some = errors[start : start + ERRORS_IN_A_CONTEXT]
        replies = replies_to(root, f"{name} tags {start}", [role.prompt(*each) for each in some])
        for (run, answer), reply in zip(some, replies, strict=False):
            verdicts.append(role.verdict(run, answer, Answer(item=answer.item, reply=reply)))
    if len(verdicts) > len(errors):
        note = (
            "Recorded blind in 2027-01, from emoeval's own requests; its version was not stated. "
            f"Up to {ERRORS_IN_A_CONTEXT} errors were tagged in one chat."
        )
        tagger = Judge(id="claude", model="Claude", origin="recorded", note=note)
        print(write_log(resources.VERDICTS / name / "tags", tagger, verdicts))


if __name__ == "__main__":
    action, root, *names = sys.argv[1:]
    for name in names:
        if action == "explain":
            explain(Path(root), name)
            continue
        folder = Workspace().pack_folders()[name]
        pack = read_pack(folder)
        step = {"write": write, "collect": collect}[action]
        for each in PLANS[name]:
            step(Path(root), pack, PackMedia(folder, pack), each)
