"""Work that could stall the app: a crowd of exports, large pages, long clips and huge files.

EMOEVAL_MIRROR=… uv run python -m tests.benchmarks.heavy [NAME…]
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
OVERVIEW_MS, OVERVIEW_MB = 2000, 500
PROFILE_MS, QUICK_SECONDS = 1000, 5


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


def profile(home):
    environment = os.environ | {"EMOEVAL_HOME": str(home)}
    subprocess.run([*COMMAND, "get", "all"], env=environment, check=True, capture_output=True)
    with serving(home) as app:
        status, milliseconds, _ = get(app.url, "page/results?tab=results")
        megabytes = psutil.Process(app.pid).memory_info().rss / 1e6
    print(f"The first overview of every pack: {milliseconds:.0f} ms, and then {megabytes:.0f} MB")
    has_quick_overview = status == 200 and milliseconds < OVERVIEW_MS and megabytes < OVERVIEW_MB
    for when in ("first", "after a restart"):
        with serving(home) as app:
            status, milliseconds, _ = get(app.url, "page/profile?tab=profile")
        print(f"Profile with every pack, {when}: {milliseconds:.0f} ms")
    return has_quick_overview and status == 200 and milliseconds < PROFILE_MS


def matroska(home):
    import av
    import numpy as np

    from emoeval.media.conversion import write_for_browsers

    noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    with av.open(str(source := home / "minute.mkv"), "w") as video:
        stream = video.add_stream("h264", 25, {"preset": "ultrafast"}, width=640, height=480)
        for step in range(60 * 25):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(noise, step, axis=1))))
        video.mux(stream.encode())
    started = time.monotonic()
    write_for_browsers(source, home / "minute.mp4")
    print(f"a minute of H.264 in Matroska: {(seconds := time.monotonic() - started):.2f} s")
    return seconds < QUICK_SECONDS


def refusals(home):
    files = {
        "array.json": ("[", '{"text": "abcdefghijkl"},', 10_000_000, "{}]"),
        "cell.csv": ("text,options,reference\n", "a", 100_000_000, ",a|b,a\n"),
    }
    met, environment = [], os.environ | {"EMOEVAL_HOME": str(home / "home")}
    for name, (head, piece, times, tail) in files.items():
        (home / name).write_text(head + piece * times + tail)
        started = time.monotonic()
        done = subprocess.run([*COMMAND, "import", home / name], env=environment)
        print(f"{name}: exit {done.returncode} in {(seconds := time.monotonic() - started):.1f} s")
        met.append(done.returncode == 1 and seconds < QUICK_SECONDS)
    return all(met)


# The clip goes first, since a child's peak memory starts from its parent's.
MEASURES = {each.__name__: each for each in (clip, exports, analyse, profile, matroska, refusals)}


def meets_target(name):
    with TemporaryDirectory() as folder:
        return MEASURES[name](Path(folder))


if __name__ == "__main__":
    met = [meets_target(name) for name in sys.argv[1:] or MEASURES]
    sys.exit(0 if all(met) else "A target was missed.")
