"""Work that could stall the app: a crowd of exports, a large Analyse page, and a long clip.

EMOEVAL_MIRROR=… uv run python -m tests.benchmarks.heavy [exports] [analyse] [clip]
"""

import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from multiprocessing import Process
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil

from tests.command import COMMAND, serving

EXPORTS, MOST_SLOWDOWN, EXPORTS_MB = 50, 10, 600
FEW, MANY, MOST_GROWTH, PAGE_BYTES = 5_000, 50_000, 12, 1_000_000
MINUTES, RATE, CLIP_MB = 60, 16_000, 500


def get(url, path):
    connection = HTTPConnection(url.removeprefix("http://"))
    started = time.monotonic()
    connection.request("GET", f"/emoeval/{path}")
    response = connection.getresponse()
    size = len(response.read())
    return response.status, 1000 * (time.monotonic() - started), size


def exports(home):
    from emoeval.sources.install import install
    from emoeval.store.workspace import Workspace

    install(Workspace(home), "eq-bench", lambda size: None)
    # More addresses than are asked for, so that each page is drawn.
    pages = cycle(
        f"page/explore?pack=eq-bench&item={item}&sort={sort}"
        for sort in ("order", "hardest", "easiest", "disagreement")
        for item in range(1, 172)
    )
    with serving(home, options=["--public"]) as app, ThreadPoolExecutor(EXPORTS) as pool:
        get(app.url, next(pages))
        idle = [get(app.url, next(pages))[1] for _ in range(50)]
        asked = [
            pool.submit(get, app.url, "export/scores.csv?pack=eq-bench") for _ in range(EXPORTS)
        ]
        busy, megabytes = [], 0
        while not all(each.done() for each in asked):
            busy.append(get(app.url, next(pages))[1])
            megabytes = max(megabytes, psutil.Process(app.pid).memory_info().rss / 1e6)
            time.sleep(0.1)
    before, during = (quantiles(times, n=20)[-1] for times in (idle, busy))
    statuses = dict(Counter(each.result()[0] for each in asked))
    print(f"exports {statuses}: p95 {during:.0f} ms, and {before:.0f} idle; {megabytes:.0f} MB")
    return during < MOST_SLOWDOWN * before and megabytes < EXPORTS_MB


def analyse(home):
    from tests.benchmarks.scale import build

    found = []
    for items in (FEW, MANY):
        build(folder := home / str(items), "choice", items, 1)
        with serving(folder) as app:
            get(app.url, "page/analyse?pack=starter-clips")  # loads the code
            get(app.url, "page/explore?pack=toy")  # scores the run
            status, milliseconds, size = get(app.url, "page/analyse?pack=toy")
        print(f"Analyse, {items:,} items: {milliseconds:.0f} ms, {size / 1e3:.0f} kB")
        found.append((milliseconds, status == 200 and size < PAGE_BYTES))
    (few, _), (many, is_small) = found
    return many < MOST_GROWTH * few and is_small


def write_long_clip(folder):
    import wave

    import numpy as np

    second = (8000 * np.sin(np.arange(RATE) * 2 * np.pi * 200 / RATE)).astype("<i2").tobytes()
    with wave.open(str(folder / "long.wav"), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(60 * MINUTES):
            sound.writeframes(second)
    (folder / "long.csv").write_text("media,options,reference\nlong.wav,calm|sad,sad\n")


def clip(home):
    """A report draws the waveform too."""
    writer = Process(target=write_long_clip, args=[home])
    writer.start()
    writer.join()
    environment, report = os.environ | {"EMOEVAL_HOME": str(home / "home")}, home / "report.html"
    subprocess.run([*COMMAND, "import", home / "long.csv"], env=environment, check=True)
    started = time.monotonic()
    process = subprocess.Popen([*COMMAND, "export", "long", "--out", report], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    megabytes, seconds = usage.ru_maxrss / 1000, time.monotonic() - started
    print(f"a report of {MINUTES} minutes of sound: {megabytes:.0f} MB, in {seconds:.0f} s")
    return status == 0 and megabytes < CLIP_MB


def meets_target(name):
    with TemporaryDirectory() as folder:
        return {"exports": exports, "analyse": analyse, "clip": clip}[name](Path(folder))


if __name__ == "__main__":
    # The clip goes first, since a child's peak memory starts from its parent's.
    met = [meets_target(name) for name in sys.argv[1:] or ("clip", "exports", "analyse")]
    sys.exit(0 if all(met) else "A target was missed.")
