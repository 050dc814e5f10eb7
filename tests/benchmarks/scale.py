"""A full study of 5,646 items by 20 runs, and ten times that. The replies are synthetic.

uv run python -m tests.benchmarks.scale [--items N] [--kind choice]

Each opening is a new process, which draws the first item and ranks the runs. Times are CPU time,
without the imports, which take the same at any size. The next item is then timed in a browser.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import psutil
import scipy.special  # noqa: F401  (the leaderboard imports it when it is first needed)

from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.library import Library
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from tests.benchmarks import next_item
from tests.browser.chromium import chromium
from tests.command import serving
from tests.examples import choice_item, pack_of, rated_item, run_of

ITEMS, FEW_RUNS, MANY_RUNS = 5646, 20, 200
MOST_GROWTH, MOST_MEGABYTES, MOST_AGAIN = 12, 1500, 0.1
NOISE = 1.1
STEPS = 200
SETTLING_MS = 10_000  # the app prepares charts and other protocols after its first page
FEELINGS = (
    *("Angry", "Anxious", "Ashamed", "Calm", "Envious", "Grateful"),
    *("Guilty", "Hopeful", "Hurt", "Proud", "Relieved", "Sad"),
)
WORDINGS = (
    "{}",
    "Answer: {}",
    "The speaker pauses, and then changes the subject. So the answer is **{}**.",
)


def made_item(kind, number, chance):
    labels = sorted(chance.sample(FEELINGS, 4))
    if kind == "choice":
        return choice_item(str(number), chance.choice(labels), labels)
    return rated_item(str(number), {label: chance.randint(0, 10) for label in labels})


def made_reply(item, chance):
    if item.options:
        return chance.choice(WORDINGS).format(chance.choice(item.parts[0].labels))
    first, revised = (
        "\n".join(f"{rating.label}: {chance.randint(0, 10)}" for rating in item.ratings)
        for _ in range(2)
    )
    critique = "Ada says less than she feels, so the first ratings may be too low."
    return f"First pass scores:\n{first}\n\nCritique: {critique}\n\nRevised scores:\n{revised}"


def build(home, kind, items, runs):
    chance, workspace = Random(0), Workspace(home)
    pack = pack_of(*(made_item(kind, number, chance) for number in range(1, items + 1)))
    workspace.install(pack, [], {})
    for number in range(runs):
        replies = [made_reply(item, chance) for item in pack.items]
        write_run(workspace.own_runs(pack.name), run_of(f"model-{number}", replies))


def timed(work, *arguments):
    started = process_time()
    work(*arguments)
    return process_time() - started


def open_here(home):
    library, view = Library(Workspace(home)), View(pack="toy")
    seconds = timed(item_page, library, view) + timed(leaderboard, library.results("toy"))
    items = select(library, view).items[:STEPS]
    views = [View(pack="toy", item=item.id) for item in items[1:]]
    steps = [timed(item_page, library.for_one_request(), view) for view in views]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, 1000 * median(steps), peak / (2**20 if sys.platform == "darwin" else 2**10)


def opened(home):
    command = [sys.executable, "-m", __spec__.name, "--open", home]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def painted(home):
    """The median time of a step in the browser, and the app's memory."""
    runs = ",".join(f"model-{number}" for number in range(next_item.RUNS))
    with serving(home) as app, chromium() as browser:
        page = browser.new_page(viewport=next_item.WINDOW)
        with page.expect_response("**/page/findings*", timeout=120_000):
            page.goto(f"{app.url}/?pack=toy&runs={runs}")
        page.wait_for_timeout(SETTLING_MS)
        step = median(next_item.time_steps(page, next_item.OUR_STEP))
        return step, psutil.Process(app.pid).memory_info().rss / 1e6


def study(kind, items, runs):
    with TemporaryDirectory() as home:
        build(Path(home), kind, items, runs)
        (first, _, megabytes), (again, drawn, _) = opened(home), opened(home)
        step, served = painted(home)
        megabytes = max(megabytes, served)
    print(
        f"{kind:9} {items * runs:9,} answers: opened in {first:5.1f} s, then {again:4.2f} s; "
        f"{megabytes:4.0f} MB; the next item drawn in {drawn:.1f} ms, painted in {step:.0f}",
        flush=True,
    )
    return first, again, step, megabytes


def meets_targets(kind, items):
    small, _, small_step, _ = study(kind, items, FEW_RUNS)
    first, again, step, megabytes = study(kind, items, MANY_RUNS)
    return (
        first <= MOST_GROWTH * small
        and again <= MOST_AGAIN * first
        and step <= NOISE * small_step
        and megabytes < MOST_MEGABYTES
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=ITEMS)
    parser.add_argument("--kind", choices=("choice", "intensity"))
    parser.add_argument("--open", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.open:
        print(json.dumps(open_here(given.open)))
    else:
        kinds = [given.kind] if given.kind else ["choice", "intensity"]
        met = [meets_targets(kind, given.items) for kind in kinds]
        sys.exit(0 if all(met) else "A target was missed.")
