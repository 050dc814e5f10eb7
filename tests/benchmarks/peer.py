"""emoeval beside Inspect AI and bare Gradio, in one run, on the same items and replies.

    EMOEVAL_MIRROR=… uv run python -m tests.benchmarks.peer [ROW…] [--inspect PATH]

PATH is the `inspect` command of a separate environment. Without it, uv makes one.
"""

import json
import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from compileall import compile_dir
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from rich.console import Console
from rich.table import Table

import emoeval
from emoeval.formatting import reading_in_words
from emoeval.kinds.item import PromptSettings
from emoeval.sources.install import install
from emoeval.store.pack_files import MEDIA, read_pack
from emoeval.store.run_files import read_run
from emoeval.store.workspace import Workspace
from tests.benchmarks.next_item import OUR_STEP, RUNS, STEPS, WINDOW, open_pack, time_steps
from tests.browser.chromium import chromium
from tests.command import COMMAND, serving

TEXT, VIDEO = "eq-bench", "java-sed"
LAUNCHES, PROCESSES = 3, 5
INSPECT_SIDE = Path(__file__).with_name("inspect_side.py")
TRANSCRIPT = "#transcript-contents"
THEIR_STEP = {
    "act": "document.querySelector(`[aria-label='Next sample']`).click()",
    "shown": rf"document.querySelector('{TRANSCRIPT}')?.textContent.match(/Sample \d+\./)?.[0]",
}
BARE_APP = """
import sys, gradio
with gradio.Blocks(analytics_enabled=False) as app:
    for name in "ABCDEF":
        gradio.Tab(name)
app.launch(server_port=int(sys.argv[2]), quiet=True, ssr_mode=False)
"""
PAINTED = """async (selector) => {
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(selector)?.checkVisibility());
  await new Promise((done) => setTimeout(done));
}"""


class Row(NamedTuple):
    """Two times, and the most that ours may be as a share of theirs."""

    what: str
    ours: float
    theirs: float
    unit: str
    beside: str
    most: float | None

    @property
    def missed(self):
        return self.most is not None and self.ours > self.most * self.theirs


def seconds(*command, stdin=b"", **environment):
    started = perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(f"{command} failed.\n{done.stdout.decode()}{done.stderr.decode()}")
    return perf_counter() - started


class Bench:
    """A folder with our workspace, and with the same items and replies as Inspect's logs."""

    def __init__(self, folder, inspect):
        self.folder, self.given_inspect = folder, inspect
        self.workspace = Workspace(folder / "home")
        for pack in (TEXT, VIDEO):
            install(self.workspace, pack, lambda size: None)

    @cached_property
    def inspect(self):
        command = self.given_inspect
        if not command:
            environment = self.folder / "inspect"
            seconds("uv", "venv", "--python", sys.executable, environment)
            seconds("uv", "pip", "install", "--compile", "--python", environment, "inspect-ai")
            command = environment / "bin" / "inspect"
        version = subprocess.check_output([command, "--version"], text=True)
        print(f"Inspect AI {version.strip()}")
        return command.absolute()

    def samples(self, name, run_files):
        folder = self.workspace.pack_folders()[name]
        pack = read_pack(folder)
        answers = [answer for path in run_files for answer in read_run(path, pack)[0].answers]
        for number, answer in enumerate(answers, 1):
            item = pack.item(answer.item)
            yield {
                "prompt": f"Sample {number}. {item.ask(pack, PromptSettings())}",
                "reply": answer.reply or "",
                "target": reading_in_words(item.reference),
                "video": item.media and str(folder / MEDIA / item.media.file),
            }

    def logs(self, **samples):
        sources = [self.folder / f"{name}.json" for name in samples]
        for source, rows in zip(sources, samples.values(), strict=True):
            source.write_text(json.dumps(rows))
        seconds(self.inspect.with_name("python"), INSPECT_SIDE, "--write", *sources)
        for source in sources:
            source.unlink()  # or Inspect View would take it for a log
        return [source.with_suffix(".eval") for source in sources]


def next_item(bench):
    """Inspect View shows one reply to an item. We show six, and then one."""
    first_runs = {
        kind: list(bench.samples(pack, bench.workspace.run_files(pack)[:1]))[: STEPS + 1]
        for kind, pack in (("text", TEXT), ("video", VIDEO))
    }
    logs = bench.logs(**first_runs)
    viewer = [bench.inspect.with_name("python"), INSPECT_SIDE]
    with (
        serving(bench.workspace.home) as app,
        serving(bench.folder, command=viewer, cwd=bench.folder, output=subprocess.DEVNULL) as view,
        chromium() as browser,
    ):
        page = browser.new_page(viewport=WINDOW)
        for pack, log in zip((TEXT, VIDEO), logs, strict=True):
            ours = []
            for runs in (RUNS, 1):
                open_pack(page, app.url, bench.workspace, pack, runs)
                ours.append(median(time_steps(page, OUR_STEP)))
            page.goto(f"{view.url}/#/logs/{log.name}/samples/sample/1/1/transcript")
            page.locator(TRANSCRIPT, has_text="Sample 1.").wait_for()
            theirs = median(time_steps(page, THEIR_STEP))
            yield Row(f"Next item, {log.stem}", ours[0], theirs, "ms", "Inspect View", 1 / 3)
            yield Row("  with one run", ours[1], theirs, "ms", "Inspect View", 1 / 2)


def launch(bench):
    """Each launch is a first one: an empty workspace, and a browser that has cached nothing."""

    def until_painted(selector, command):
        page = browser.new_page(viewport=WINDOW)
        with TemporaryDirectory(ignore_cleanup_errors=True) as home:
            started = perf_counter()
            with serving(home, command=command, output=subprocess.DEVNULL) as app:
                page.goto(app.url, wait_until="commit")
                page.evaluate(PAINTED, selector)
                taken = perf_counter() - started
                page.close()
        return taken

    apps = {"[data-item-id]": COMMAND, "[role=tab]": [sys.executable, "-c", BARE_APP]}
    with chromium() as browser:
        times = [[until_painted(*app) for app in apps.items()] for _ in range(LAUNCHES)]
    ours, theirs = map(median, zip(*times, strict=True))
    yield Row("Launch to the first item", ours, theirs, "s", "six empty tabs", 1.2)


def rescoring(bench):
    """Start-up is the same command's time on one run, and is taken off its time on many.

    Inspect would take minutes over every run, so it gets every eighth. Its scorer only looks for
    the target in the reply, which is less work than ours.
    """
    every = sorted((bench.workspace.pack_folders()[TEXT] / "runs").glob("*.jsonl"))
    runs = {"one": every[:1], "some": every[::8], "every": every}
    samples = {name: list(bench.samples(TEXT, paths)) for name, paths in runs.items()}

    def afresh(name):
        shutil.rmtree(Workspace(bench.folder / name).cache, ignore_errors=True)
        home = str(bench.folder / name)
        return seconds(*COMMAND, "leaderboard", TEXT, "--json", EMOEVAL_HOME=home)

    def per_reply(times, many):
        return 1e6 * (times[many] - times["one"]) / (len(samples[many]) - len(samples["one"]))

    for name, paths in runs.items():
        copy = bench.folder / name / "packs" / TEXT
        shutil.copytree(bench.workspace.pack_folders()[TEXT], copy)
        for path in set(every) - set(paths):
            (copy / "runs" / path.name).unlink()
    rounds = [{name: afresh(name) for name in runs} for _ in range(PROCESSES)]
    ours = {name: median(times[name] for times in rounds) for name in runs}
    options = ["--scorer", "includes", "--action", "overwrite", "--overwrite", "--display", "none"]
    logs = bench.logs(one=samples["one"], some=samples["some"])
    theirs = {log.stem: seconds(bench.inspect, "score", log, *options) for log in logs}
    each = per_reply(ours, "every"), per_reply(theirs, "some")
    yield Row("Rescoring a reply", *each, "µs", "inspect score", 1 / 50)
    whole = f"  {len(samples['some']):,} replies, with start-up"
    yield Row(whole, ours["some"], theirs["some"], "s", "inspect score", None)


def score(bench):
    item = read_pack(bench.workspace.pack_folders()[TEXT]).items[0]
    reply, home = reading_in_words(item.reference).encode(), str(bench.workspace.home)
    times = [
        (
            seconds(*COMMAND, "score", TEXT, item.id, stdin=reply, EMOEVAL_HOME=home),
            seconds(sys.executable, "-c", "import gradio"),
        )
        for _ in range(PROCESSES)
    ]
    ours, theirs = map(median, zip(*times, strict=True))
    yield Row("emoeval score", ours, theirs, "s", "import gradio", 1 / 8)


MEASURES = {"next": next_item, "launch": launch, "rescoring": rescoring, "score": score}
ROWS = [*MEASURES, "scale"]


def scales():
    """In a process of its own, since a child's peak memory starts from its parent's."""
    command = [sys.executable, "-m", "tests.benchmarks.scale", "--kind", "choice"]
    met = subprocess.run(command).returncode == 0
    print(f"Ten times a full study: {'met' if met else 'missed'}")
    return met


def print_table(rows):
    table = Table("", "emoeval", "Beside", "", "Ratio", "Target", "", box=None)
    for row in rows:
        ours, theirs = (f"{time:,.{2 * (row.unit == 's')}f} {row.unit}" for time in row[1:3])
        verdict = (share(row.most), "missed" if row.missed else "met") if row.most else ()
        table.add_row(row.what, ours, theirs, row.beside, share(row.ours / row.theirs), *verdict)
    Console(width=120).print(table)


def share(ratio):
    return f"{ratio:.2f}" if ratio > 0.5 else f"1/{1 / ratio:.1f}".removesuffix(".0")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"Any of {', '.join(ROWS)}.")
    parser.add_argument("--inspect", type=Path)
    given = parser.parse_args()
    wanted = given.rows or ROWS
    if unknown := set(wanted) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()!r}")
    compile_dir(
        Path(emoeval.__file__).parent, quiet=1
    )  # as an installer does, and did for the rest
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.inspect)
        rows = [row for name in MEASURES if name in wanted for row in MEASURES[name](bench)]
    print_table(rows)
    return ("scale" not in wanted or scales()) and not any(row.missed for row in rows)


if __name__ == "__main__":
    sys.exit(0 if main() else "A target was missed.")
