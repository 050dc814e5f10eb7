"""Visitors to a public app that has every pack, each of whom clicks once a second.

EMOEVAL_MIRROR=… uv run python -m tests.benchmarks.visitors [OTHER_CHECKOUT]

The crowd comes twice. At first every click is on the next item. The second time, 3% of the clicks
are on a view of all packs: the overview, one model's page, or two models side by side.
"""

import json
import os
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html import unescape
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median, quantiles
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil

from tests.command import COMMAND, serving

SHARE_ON_ALL_PACKS = 0.03
WARM_UP_SECONDS = 4  # otherwise the first crowd would be slower, and flatter the ratio
MOST_SLOWDOWN, MOST_MB = 2, 500
NEXT = re.compile(r'rel="next" href="(.*?)"')
CLIP = re.compile(r'<video src="(.*?)[#"]')


def connect(app):
    """The plainest client, since it shares the machine with the server."""
    return closing(HTTPConnection(app.url.removeprefix("http://")))


def fetch(connection, path):
    connection.request("GET", path)
    response = connection.getresponse()
    content = response.read()
    assert response.status == 200, (path, response.status)
    return content


class Site:
    """The addresses that visitors open. They come from the files, and so suit any release."""

    def __init__(self, checkout, home):
        # Version 0.2.0 has no `web` package, and its overview is the profile page.
        self.overview = "results" if (checkout / "emoeval" / "web").exists() else "profile"
        self.item_ids = {
            path.parent.name: [json.loads(line)["id"] for line in path.read_bytes().splitlines()]
            for path in sorted(home.glob("packs/*/items.jsonl"))
        }
        self.models = []  # once for each run, so that well-known models are opened most
        shipped = checkout.glob("data/runs/*/*.jsonl")
        for path in sorted([*home.glob("packs/*/runs/*.jsonl"), *shipped]):
            with path.open("rb") as run:
                self.models.append(json.loads(run.readline())["model"])

    def any_item(self, chance):
        pack = chance.choice(list(self.item_ids))
        return "?" + urlencode({"pack": pack, "item": chance.choice(self.item_ids[pack])})

    def view_of_all_packs(self, models):
        page = "profile" if models else self.overview
        return f"/emoeval/page/{page}?" + urlencode({"tab": page, "model": models}, doseq=True)


def open_every_pack(app, site):
    with connect(app) as connection:
        for pack in site.item_ids:
            for page in ("explore", "items", "findings", "leaderboard"):
                fetch(connection, f"/emoeval/page/{page}?pack={pack}")
        for count in range(3):
            fetch(connection, site.view_of_all_packs(site.models[:count]))
        fetch(connection, "/emoeval/vega.js")


def visit(app, site, chance, start, clicks):
    """The milliseconds that each item took, and those that each view of all packs took.

    `clicks` says of each click whether it is on all packs. An item is timed from when it was due,
    so that a slow answer cannot hide the next.
    """
    items, views = [], []
    address, due = site.any_item(chance), start + chance.random()
    with connect(app) as connection:
        for is_on_all_packs in clicks:
            time.sleep(max(0, due - time.monotonic()))
            if is_on_all_packs:
                models = chance.sample(site.models, chance.randrange(3))
                fetch(connection, site.view_of_all_packs(models))
                views.append(1000 * (time.monotonic() - due))
                due = time.monotonic()  # the wait for this view is no part of the next item's time
            else:
                page = fetch(connection, f"/emoeval/page/explore{address}").decode()
                for clip in CLIP.findall(page):
                    fetch(connection, f"/{clip}")
                items.append(1000 * (time.monotonic() - due))
                link = NEXT.search(page)
                address = unescape(link[1]) if link else site.any_item(chance)
            due += 1
    return items, views


def crowd(app, site, visitors, seconds, share):
    """Print the figures of one crowd, and return an item's p95. Each crowd opens other items."""
    clicks = [number < share * visitors * seconds for number in range(visitors * seconds)]
    Random(0).shuffle(clicks)
    process, start = psutil.Process(app.pid), time.monotonic() + 1
    cpu_before = sum(process.cpu_times()[:2])

    def one_visit(number):
        chance = Random(f"{seconds} {share} {number}")
        return visit(app, site, chance, start, clicks[number::visitors])

    with ThreadPoolExecutor(visitors) as pool:
        visits = list(pool.map(one_visit, range(visitors)))
    items = [each for own, _ in visits for each in own]
    views = [each for _, own in visits for each in own]
    p95, cpu = quantiles(items, n=20)[-1], sum(process.cpu_times()[:2]) - cpu_before
    report = f"  {len(items)} items: median {median(items):.0f} ms, p95 {p95:.0f} ms"
    if views:
        report += f"; {len(views)} views of all packs: median {median(views):.0f} ms"
    print(f"{report}; {cpu:.1f} s of the app's CPU", flush=True)
    return p95


def meets_targets(checkout, home, given):
    print(checkout, flush=True)
    variables = {"PYTHONPATH": str(checkout), "EMOEVAL_HOME": str(home)}
    if not (home / "packs").exists():
        get = [*COMMAND, "get", *(given.pack or ["all"])]
        subprocess.run(get, cwd=checkout, env=os.environ | variables, check=True, stdout=DEVNULL)
    site = Site(checkout, home)
    with serving(home, cwd=checkout, options=["--public"], output=DEVNULL, **variables) as app:
        open_every_pack(app, site)
        print("  To warm up, then without views of all packs, and then with them:")
        crowd(app, site, given.visitors, WARM_UP_SECONDS, 0)
        alone = crowd(app, site, given.visitors, given.seconds, 0)
        beside_views = crowd(app, site, given.visitors, given.seconds, SHARE_ON_ALL_PACKS)
        megabytes = psutil.Process(app.pid).memory_info().rss / 1e6
    slowdown = beside_views / alone
    print(f"  p95 is {slowdown:.1f} times as long; {len(site.item_ids)} packs, {megabytes:.0f} MB")
    return slowdown < MOST_SLOWDOWN and megabytes < MOST_MB


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="A checkout to measure first.")
    parser.add_argument("--visitors", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60, help="How long each crowd stays.")
    parser.add_argument("--pack", action="append", help="Get only this pack, for a trial.")
    parser.add_argument("--home", type=Path, help="This checkout's workspace, to use again.")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        if given.other:
            meets_targets(given.other.resolve(), Path(folder, "other"), given)
        home = (given.home or Path(folder, "home")).resolve()
        is_met = meets_targets(Path(__file__).parents[2], home, given)
    sys.exit(0 if is_met else "A target was missed.")
