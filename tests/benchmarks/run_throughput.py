"""How near a run comes to the ideal throughput, against a mock with a fixed latency.

    uv run python -m tests.benchmarks.run_throughput [--requests N] [--inspect PATH]

PATH is the `inspect` command of a separate environment that has inspect-ai and openai.
Throughput is taken at the server, from the first request to the last reply. The whole command's
time, with its start-up and its last writes, is given beside it.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from emoeval import resources
from emoeval.kinds.item import PromptSettings
from emoeval.store.pack_files import read_pack
from emoeval.store.workspace import Workspace
from tests.mock_endpoint import Asked, MockEndpoint

LATENCY = 0.2
CONCURRENCY = 32
TARGET = 0.9
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import includes

@task
def dialogues():
    return Task(dataset=json_dataset("samples.json"), scorer=includes())
"""


def prepare(folder: Path, requests: int) -> None:
    """The same prompts for both tools: the starter dialogues, over and over."""
    starter = read_pack(resources.PACKS / "starter-dialogues")
    first = starter.items[0]
    items = tuple(
        starter.items[n % len(starter.items)].model_copy(
            update={"id": str(n), "ratings": first.ratings}
        )
        for n in range(requests)
    )
    pack = starter.model_copy(update={"name": "bench", "items": items})
    Workspace(folder).install(pack, [], {})
    samples = [{"input": item.ask(pack, PromptSettings()), "target": "9"} for item in items]
    (folder / "samples.json").write_text(json.dumps(samples))
    (folder / "task.py").write_text(INSPECT_TASK)


def measure(tool: str, command: str, program: list[str], folder: Path, requests: int) -> float:
    arrivals = []

    def slowly(asked: Asked) -> str:
        arrivals.append(time.perf_counter())
        time.sleep(LATENCY)
        return "Sympathetic: 1\nWorried: 3\nExcited: 9\nResentful: 1"

    with MockEndpoint(slowly) as mock:
        variables = {"EMOEVAL_HOME": str(folder), "OPENAI_API_KEY": "none", "MOCK_API_KEY": "none"}
        arguments = [*program, *command.format(url=mock.url, concurrency=CONCURRENCY).split()]
        started = time.perf_counter()
        ended = subprocess.run(
            arguments, cwd=folder, env=os.environ | variables, capture_output=True, text=True
        )
        whole = time.perf_counter() - started
    if ended.returncode or len(arrivals) != requests:
        sys.exit(f"{tool} made {len(arrivals)} requests.\n{ended.stdout}{ended.stderr}")
    rate = requests / (max(arrivals) + LATENCY - min(arrivals))
    share = rate / (CONCURRENCY / LATENCY)
    print(f"{tool:<10} {rate:6.1f} requests/s  {share:6.1%} of ideal  {whole:5.1f} s in all")
    return share


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--inspect", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        prepare(folder, given.requests)
        ours = "run bench --model mock --base-url {url} --concurrency {concurrency}"
        share = measure("emoeval", ours, [sys.executable, "-m", "emoeval"], folder, given.requests)
        if given.inspect:
            theirs = (
                "eval task.py --model openai-api/mock/mock --model-base-url {url} "
                "--max-connections {concurrency} --display none"
            )
            measure("Inspect AI", theirs, [str(given.inspect.absolute())], folder, given.requests)
    if share < TARGET:
        sys.exit(f"emoeval is below its target of {TARGET:.0%}.")


if __name__ == "__main__":
    main()
