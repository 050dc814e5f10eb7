"""Record the runs of `starter-talks` a turn at a time, through folders in place of endpoints.

    python data/scripts/record_talks.py FOLDER

Each call plays every talk as far as the replies in FOLDER go, and writes what must be asked next:
a folder for the respondent, and one for the partner of each run. Whoever answers sees one folder
and nothing else, and writes `replies.txt`. Once nothing is left to ask, the runs are written.
"""

import asyncio
import json
import sys
from collections.abc import AsyncGenerator, Callable
from pathlib import Path

from record_claude import RECORDED, numbered_replies

from emoeval import resources
from emoeval.asking.faults import Failed
from emoeval.asking.function import FunctionModel
from emoeval.asking.question import Question
from emoeval.asking.request import Model, Request, build_request
from emoeval.asking.roles.partner import Partner
from emoeval.asking.roles.role import Role
from emoeval.asking.settings import Settings
from emoeval.records import Answer, Run
from emoeval.store.pack_files import read_pack
from emoeval.store.run_files import write_run

PACK = "starter-talks"
STOCK_PHRASE = "I’m so sorry to hear that. That sounds really hard, and your feelings are valid."
NOTE = (
    f"Recorded blind in {RECORDED}, turn by turn, from emoeval’s own requests. Each turn had a "
    "new chat, which held all eight talks. Claude also wrote the people and played them."
)


class Folders:
    """The replies written so far, by request, and the requests that still wait for a reply."""

    def __init__(self, root: Path) -> None:
        self.root, self.known = root, dict[str, str]()
        self.waiting: dict[str, list[str]] = {}
        for file in root.glob("*/replies.txt"):
            requests = json.loads(root.joinpath(f"{file.parent.name}.json").read_text("utf-8"))
            for number, reply in numbered_replies(file.read_text("utf-8")).items():
                self.known.setdefault(requests[number - 1], reply)

    def reply_to(self, who: str, messages: list[dict[str, str]]) -> str:
        chat = (f"[{each['role']}]\n{each['content']}" for each in messages)
        if (request := "\n\n".join(chat)) not in self.known:
            self.waiting.setdefault(who, []).append(request)
            raise Failed("No reply has been written yet.")  # ends this talk until the next call
        return self.known[request]

    def write_waiting(self) -> None:
        for who, requests in self.waiting.items():
            name = f"{who}-{1 + len(list(self.root.glob(f'{who}-*/replies.txt')))}"
            (self.root / name).mkdir(parents=True, exist_ok=True)
            (self.root / f"{name}.json").write_text(json.dumps(requests), "utf-8")
            text = "".join(f"=== {n} ===\n{each}\n\n" for n, each in enumerate(requests, start=1))
            (self.root / name / "requests.txt").write_text(text, "utf-8")
            print(self.root / name, len(requests))


class PartnerInFolders(Model):
    """The partner's model. A function cannot be that, since a partner's request has no item."""

    def __init__(self, folders: Folders, who: str) -> None:
        self._folders, self._who = folders, who

    async def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        reply = self._folders.reply_to(self._who, request.messages(request.prompt))
        yield request.answer(reply, seconds=0)


def record(folders: Folders, model: str, function: Callable[[Question], str], partner: str) -> Run:
    pack, settings = read_pack(resources.PACKS / PACK), Settings.of("python:m", partner="python:p")
    playing = Partner(settings)
    answering = Role(settings, playing)
    answering.model, playing.model = FunctionModel(function), PartnerInFolders(folders, partner)
    answers = [
        asyncio.run(answering.ask(build_request(pack, item, None, settings))).model_copy(
            update={"asked": item.digest, "seconds": None}
        )
        for item in pack.items
    ]
    return Run(
        id=model.lower().replace(" ", "-"),
        model=model,
        origin="recorded",
        channels=("words",),
        note=NOTE,
        settings={"partner": "Claude"} | ({"recorded": RECORDED} if model == "Claude" else {}),
        answers=tuple(answers),
    )


if __name__ == "__main__":
    folders = Folders(Path(sys.argv[1]))
    runs = [
        record(
            folders,
            "Claude",
            lambda asked: folders.reply_to("respondent", asked.messages),
            "partner-a",
        ),
        record(folders, "Stock phrase", lambda question: STOCK_PHRASE, "partner-b"),
    ]
    folders.write_waiting()
    if not folders.waiting:
        for run in runs:
            print(write_run(resources.RUNS / PACK, run))
