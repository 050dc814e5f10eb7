"""Time from a key press to the pixels of the next item, with six runs shown; and the app's memory.

EMOEVAL_MIRROR=… uv run python -m tests.benchmarks.next_item
"""

import sys
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import monotonic

import psutil

from emoeval.analysis.library import Library
from emoeval.sources.install import install
from emoeval.store.workspace import Workspace
from tests.browser.chromium import chromium
from tests.command import serving

PACKS = ("eq-bench", "mustard", "ravdess", "java-sed")
STEPS = 25
RUNS = 6
PAUSE_MS = 300
HELD_SECONDS, REPEAT_MS = 3, 33
TARGET_MB = 350
WINDOW = {"width": 1440, "height": 900}

# For `peer`, which clicks in both tools: what to do, and an expression for the item in view.
OUR_STEP = {
    "act": "document.querySelector('a[rel=next]').click()",
    "shown": "document.querySelector('.item').dataset.itemId",
}
# Ends in the first task after the frame that holds the new item, with its clip's first frame.
TIMED_STEP = """async () => {
  const shown = () => %(shown)s;
  const ready = () => (document.querySelector("video")?.readyState ?? 2) >= 2;
  const before = shown(), started = performance.now();
  %(act)s;
  do await new Promise(requestAnimationFrame); while ((shown() ?? before) === before || !ready());
  await new Promise((done) => setTimeout(done));
  return performance.now() - started;
}"""
# The browser's own timing of a key press runs on to the pixels, in steps of 8 ms and from 16 up.
WATCH_KEYS = """() => {
  window.presses = [];
  const keep = ({ name, duration }) => name === "keydown" && presses.push(duration);
  const observer = new PerformanceObserver((list) => list.getEntries().forEach(keep));
  observer.observe({ type: "event", durationThreshold: 16 });
}"""
WATCH_FRAMES = """() => {
  const seen = (window.seen = new Set());
  const look = () => {
    seen.add(document.querySelector("[data-item-id]").dataset.itemId);
    requestAnimationFrame(look);
  };
  look();
}"""


def time_steps(page, step, pause_ms=PAUSE_MS):
    times = []
    for _ in range(STEPS):
        page.wait_for_timeout(pause_ms)
        times.append(page.evaluate(TIMED_STEP % step))
    return times


def time_presses(page):
    page.evaluate(WATCH_KEYS)
    page.wait_for_timeout(PAUSE_MS)
    for _ in range(STEPS):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(PAUSE_MS)
    return (page.evaluate("presses") + [16] * STEPS)[:STEPS]


def items_a_second(page):
    """With the key held: how many different items reach a frame."""
    page.evaluate(WATCH_FRAMES)
    started = monotonic()
    while monotonic() < started + HELD_SECONDS:
        page.keyboard.down("ArrowRight")
        page.wait_for_timeout(REPEAT_MS)
    page.keyboard.up("ArrowRight")
    return (page.evaluate("seen.size") - 1) / (monotonic() - started)


def open_pack(page, url, workspace, pack, most_runs=RUNS):
    """By way of its leaderboard, as most people come. Returns how many runs are shown."""
    runs = list(Library(workspace).results(pack).runs)[:most_runs]
    page.goto(f"{url}/?tab=leaderboard&pack={pack}&runs={','.join(runs)}")
    page.locator(".ranking").wait_for()
    page.get_by_role("tab", name="Explore").click()
    page.locator("[data-run]").nth(len(runs) - 1).wait_for()
    return len(runs)


def main(home):
    workspace = Workspace(home)
    for pack in PACKS:
        install(workspace, pack, lambda size: None)
    with serving(home) as app, chromium() as browser:
        page = browser.new_page(viewport=WINDOW)
        for pack in PACKS:
            runs = open_pack(page, app.url, workspace, pack)
            times = time_presses(page)
            print(
                f"{pack:9} {runs} runs: median {median(times):.0f} ms, mean {fmean(times):.0f} ms; "
                f"with the key held, {items_a_second(page):.0f} items a second"
            )
        megabytes = psutil.Process(app.pid).memory_info().rss / 1e6
    print(f"memory, with every pack and chart opened: {megabytes:.0f} MB")
    return megabytes < TARGET_MB


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else "A target was missed.")
