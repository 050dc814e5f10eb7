"""A study from its import to its export, through the command, Python and the app, at two sizes.

    uv run python -m tests.benchmarks.workflow [--items 2000] [--face command|python|app]

Each face does every step in order, in a workspace of its own, and then again with ten times the
items. A time is by the clock. A command's includes its start-up, and the app's is that of its HTTP
requests. The items and predictions are synthetic, and the model is a mock that answers at once.
"""

import csv
import os
import re
import sys
from argparse import ArgumentParser
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import httpx

import emoeval
from tests import command
from tests.mock_endpoint import MockEndpoint

FEELINGS = ("angry", "calm", "excited", "fearful", "happy", "sad")
WORDS = ("so", "well", "you", "never", "again", "today", "really", "why", "sorry", "late")
MODELS = ("alpha", "beta", "gamma")
SOME_ITEMS = "tag:topic:work"
MOST_GROWTH = 12  # of a step's time, with ten times the items


def write_study(folder, items):
    """Numbered labels, speakers and ratings, as the field's datasets have, and three models."""
    chance = Random(items)
    labels = [chance.randrange(len(FEELINGS)) for _ in range(items)]
    valences = [round(chance.uniform(-3, 3), 2) for _ in range(items)]
    texts = [" ".join(chance.choices(WORDS, k=14)) for _ in range(items)]
    speakers = [f"speaker {number % 40}" for number in range(items)]
    topics = chance.choices(("work", "home", "school"), k=items)

    def write(name, **columns):
        with (folder / name).open("w", newline="") as file:
            rows = zip(range(items), *columns.values(), strict=True)
            csv.writer(file).writerows([["id", *columns], *rows])

    (folder / "names.txt").write_text("\n".join(FEELINGS))
    write("lines.csv", text=texts, label=labels, speaker=speakers, topic=topics)
    write("moods.csv", text=texts, valence=valences, speaker=speakers)
    write("rater.csv", valence_pred=[round(x / 2 + chance.uniform(-1, 1), 2) for x in valences])
    for model in MODELS:
        guesses = (label if chance.random() < 0.6 else chance.randrange(6) for label in labels)
        write(f"{model}.csv", prediction=[FEELINGS[guess] for guess in guesses])


def mock_reply(asked):
    if "Propose three to six types" in asked.prompt:
        return "T1. Too grim: It chose a sad feeling.\nT2. Too glad: It chose a glad feeling."
    return "T1: yes S1\nT2: no" if "The types:" in asked.prompt else "Answer: A"


@contextmanager
def command_steps(folder, url, asked):
    def step(*words):
        done = command.emoeval(*words, home=folder / "home", process=True)
        assert done.returncode == 0, done.stderr

    def import_study():
        tables = [folder / f"{name}.csv" for name in ("lines", *MODELS)]
        names = ("--names", folder / "names.txt", "--relabel", "excited=happy")
        step("import", *tables, "--pack", "lines", *names)

    def score_ratings():
        tables = (folder / "moods.csv", folder / "rater.csv")
        step("import", *tables, "--pack", "moods", "--rate", "valence", "--scale=-3,3")
        step("leaderboard", "moods", "--classes")

    model = ("--model", "mock", "--base-url", url)
    yield {
        "import": import_study,
        "leaderboard": lambda: step("leaderboard", "lines", "--metric", "uar"),
        "filtered": lambda: step("leaderboard", "lines", "--filter", SOME_ITEMS),
        "compare": lambda: step("compare", "lines", "alpha", "beta"),
        "findings": lambda: step("errors", "lines", "alpha"),
        "explain": lambda: step("explain", "lines", "alpha", *model, "--limit", asked),
        "probe": lambda: step("probe", "lines", *model, "--subset", asked),
        "methods": lambda: step("export", "lines", "--methods", "--out", folder / "methods.tex"),
        "ratings": score_ratings,
    }


@contextmanager
def python_steps(folder, url, asked):
    def import_study():
        labels = {"names": FEELINGS, "relabel": {"excited": "happy"}}
        emoeval.add_pack("lines", folder / "lines.csv", **labels)
        for model in MODELS:
            emoeval.add_run("lines", folder / f"{model}.csv", model=model)

    def score_ratings():
        emoeval.add_pack("moods", folder / "moods.csv", rate=["valence"], scale=(-3, 3))
        emoeval.add_run("moods", folder / "rater.csv", model="rater")
        emoeval.leaderboard("moods", classes=True)

    os.environ["EMOEVAL_HOME"] = str(folder / "home")
    with redirect_stderr(StringIO()):
        yield {
            "import": import_study,
            "leaderboard": lambda: emoeval.leaderboard("lines", metric="uar"),
            "filtered": lambda: emoeval.leaderboard("lines", filters=[SOME_ITEMS]),
            "compare": lambda: emoeval.compare("lines", "alpha", "beta"),
            "explain": lambda: emoeval.explain("lines", "alpha", "mock", base_url=url, limit=asked),
            "probe": lambda: emoeval.probe("lines", "mock", base_url=url, subset=asked),
            "ratings": score_ratings,
        }


@contextmanager
def app_steps(folder, url, asked):
    def fetch(method, path, **options):
        response = client.request(method, path, **options)
        assert response.is_success, response.text
        assert 'class="error' not in response.text, response.text
        return response.text

    def page(name, **keys):
        fetch("GET", f"page/{name}", params={"tab": name, "pack": "lines"} | keys)

    def import_tables(tables, **layout):
        dropped = [f"drop/{name}.csv" for name in tables]
        for name in dropped:
            fetch("PUT", f"data/drops/{name}", content=(folder / Path(name).name).read_bytes())
        request = {"dropped": dropped} | layout
        preview = fetch("POST", "data/import", json=request)
        consent = re.search(r'data-consent="([^"]*)"', preview)[1]
        fetch("POST", "data/import", json=request | {"consent": consent})

    def score_ratings():
        import_tables(["moods", "rater"], pack="moods", rate=["valence"], scale="-3,3")
        page("leaderboard", pack="moods")

    def job(task, **options):
        form = {"task": task, "address": "pack=lines", "pack": "lines", "runs": "alpha"}
        model = {"base_url": url, "models": ["mock"], "channels": ["words"], "options": options}
        fetch("POST", "jobs", json=form | model)
        while 'data-state="running"' in (jobs := fetch("GET", "jobs")):
            sleep(0.1)
        assert ("See its tags" if task == "explain" else "See the verdict") in jobs, jobs

    labels = {"names": FEELINGS, "relabel": {"excited": "happy"}}
    with (
        command.serving(folder / "home", output=sys.stderr) as app,
        httpx.Client(base_url=f"{app.url}/emoeval/", trust_env=False, timeout=None) as client,
    ):
        yield {
            "import": lambda: import_tables(["lines", *MODELS], pack="lines", **labels),
            "leaderboard": lambda: page("leaderboard", metric="uar"),
            "filtered": lambda: page("leaderboard", filter=SOME_ITEMS),
            "compare": lambda: page("analyse", look="pair", run="alpha", versus="beta"),
            "findings": lambda: page("analyse", look="run", run="alpha"),
            "explain": lambda: job("explain", limit=str(asked)),
            "probe": lambda: job("probe", subset=str(asked)),
            "methods": lambda: fetch("GET", "export/methods.tex", params={"pack": "lines"}),
            "ratings": score_ratings,
        }


FACES = {"command": command_steps, "python": python_steps, "app": app_steps}


def seconds_by_step(face, items):
    """The model is asked about one item in twenty."""
    seconds = {}
    with TemporaryDirectory() as temporary, MockEndpoint(mock_reply) as endpoint:
        write_study(Path(temporary), items)
        with FACES[face](Path(temporary), endpoint.url, items // 20) as steps:
            for name, step in steps.items():
                started = perf_counter()
                step()
                seconds[name] = perf_counter() - started
    return seconds


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=2_000)
    parser.add_argument("--face", action="append", choices=FACES)
    given = parser.parse_args()
    too_slow = []
    for face in given.face or FACES:
        if face == "python":
            seconds_by_step(face, 200)  # so that neither size pays for loading the modules
        usual, large = (seconds_by_step(face, given.items * times) for times in (1, 10))
        for name in usual:
            growth = large[name] / usual[name]
            print(f"{face:8} {name:12} {usual[name]:6.2f} s {large[name]:6.2f} s {growth:5.1f}×")
            if growth > MOST_GROWTH:
                too_slow.append(f"{name} ({face})")
    if too_slow:
        sys.exit(f"These grow faster than their input: {', '.join(too_slow)}.")
