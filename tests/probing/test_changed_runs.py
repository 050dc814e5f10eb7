"""A changed run is an ordinary stored run, which names its change and takes no rank."""

import json

import pytest

import emoeval as api
from emoeval.analysis.all_packs import representative_runs
from emoeval.analysis.audience import VISITORS
from emoeval.analysis.browse import usual_runs
from emoeval.analysis.library import Library
from emoeval.analysis.probes import probes
from emoeval.store.workspace import Workspace
from tests.command import emoeval, emoeval_json
from tests.mock_endpoint import MockEndpoint
from tests.probing.material import ignores, listens, looks

pytestmark = pytest.mark.usefixtures("acted")
FIGURES = ["change", "items", "score", "difference", "changed"]


@pytest.fixture
def asking():
    with MockEndpoint(lambda asked: "A") as endpoint:
        yield "acted", "--model", "m", "--base-url", endpoint.url


def ranks():
    rows = emoeval_json("leaderboard", "acted")["rows"]
    return {row["variant"]: row["rank"] for row in rows if row["origin"] != "baseline"}


def test_the_command_says_what_it_will_ask_and_then_resumes(asking):
    first = emoeval("probe", *asking, "--subset", 3, "--change", "silence", "--json")
    assert first.stderr.startswith("6 requests to m: 3 items, unchanged and under silence.")
    more = emoeval("probe", *asking, "--subset", 4, "--change", "silence", "--json")
    assert "A few short requests first check that the clips arrive." in first.stderr
    assert more.stderr.startswith("2 requests to m: 4 items")
    [row] = json.loads(more.stdout)["rows"]
    assert (row["change"], row["items"], row["changed"], row["followed"]) == ("silence", 4, 0, None)
    assert emoeval_json("probe", "acted")["rows"] == [row]
    assert "No change moved any of its answers." in emoeval("probe", "acted").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["acted", "--model", "m", "--change", "mufled"], "muffled"),
        (["acted", "--model", "m", "--change", "last-line"], "Choose among again, face-only"),
        (["acted", "--model", "gpt-4o", "--change", "silence"], "means nothing for this model"),
        (["starter-replies", "--model", "m"], "no answer can be said to have changed"),
        (["acted", "--subset", "3"], "Name the model too"),
    ],
)
def test_a_probe_that_cannot_be_made_is_refused_before_anything_is_asked(arguments, message):
    done = emoeval("probe", *arguments)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr


def test_a_run_on_one_channel_is_the_change_once_the_model_has_a_fuller_run(asking):
    by_voice = emoeval_json("run", *asking, "--channels", "voice")["run"]
    assert list(ranks().values()) == [1]
    emoeval_json("run", *asking)
    assert [rank for variant, rank in ranks().items() if "voice only" in variant] == [None]
    assert [row["run"] for row in emoeval_json("probe", "acted")["rows"]] == [by_voice]
    done = emoeval("probe", *asking, "--change", "voice-only")
    assert done.stderr.startswith("0 requests")


def test_runs_that_differ_in_more_than_their_channels_are_not_paired(asking):
    emoeval_json("run", *asking, "--limit", 2, "--channels", "voice", "--reasoning")
    emoeval_json("run", *asking, "--limit", 2, "--channels", "face", "--frames", 1)
    emoeval_json("run", *asking, "--limit", 2)
    assert emoeval_json("probe", "acted")["rows"] == []


def test_changed_runs_take_no_rank_and_stand_for_no_model():
    api.probe("acted", looks, changes=["again", "face-only"])
    assert ranks() == {"face only": 1, "changed: again": None, "changed: face-only": None}
    results = Library(Workspace()).results("acted")
    unchanged = results.run("looks").id
    assert [run.id for run in representative_runs(results).values()] == [unchanged]
    assert not set(usual_runs(results)) & set(results.changed)


def test_an_edited_function_is_never_compared_with_its_earlier_self():
    api.probe("acted", listens, name="mine", changes=["silence", "muffled"], subset=3)
    rows = api.probe("acted", ignores, name="mine", changes="silence", subset=3)
    assert list(rows["changed"]) == [0]
    assert list(api.probe("acted")["change"]) == ["silence"]
    api.run("acted", looks, name="mine", subset=3)
    assert api.probe("acted").empty


def test_a_functions_probe_resumes_when_told_to():
    asked = []
    for subset in (2, 3):
        api.probe(
            "acted",
            lambda q: asked.append(q) or "A",
            "mine",
            changes="again",
            subset=subset,
            resume=True,
        )
    assert len(asked) == 6


def test_a_probe_survives_its_export_and_a_visitors_copy(asking, tmp_path):
    changes = ("--change", "shuffled", "--change", "face-only", "--change", "question-only")
    emoeval_json("probe", *asking, *changes, "--subset", 4, "--name", "Ours", "--reasoning")
    before = api.probe("acted")
    visitors = Library(Workspace(), VISITORS.sharing("all")).results("acted")
    [effects] = probes(visitors).values()
    assert [effect.change for effect in effects] == list(before["change"])
    assert len({run.label for run in visitors.runs.values()}) == len(visitors.runs)
    assert not [run for run in visitors.runs.values() if "127.0.0.1" in run.variant]

    emoeval("export", "acted", "--out", tmp_path / "scores.csv")
    for path in Workspace().run_files("acted"):
        path.unlink()
    emoeval_json("import", tmp_path / "scores.csv")
    assert api.probe("acted")[FIGURES].equals(before[FIGURES])
    assert len(before) == 3


def test_a_probe_goes_in_a_batch_file_and_back(asking, tmp_path):
    requests, output = tmp_path / "requests.jsonl", tmp_path / "output.jsonl"
    written = emoeval_json("probe", *asking, "--subset", 3, "--batch-file", requests)
    assert written["requests"] == 3 * 9
    body = {"model": "m", "choices": [{"message": {"content": "A"}}]}
    response = {"status_code": 200, "body": body}
    ids = (json.loads(line)["custom_id"] for line in requests.read_bytes().splitlines())
    output.write_text("\n".join(json.dumps({"custom_id": x, "response": response}) for x in ids))
    emoeval_json("import", output)
    imported = api.probe("acted")
    live = emoeval_json("probe", *asking, "--subset", 3)["rows"]
    assert imported[FIGURES].to_dict("records") == [{x: row[x] for x in FIGURES} for row in live]
    assert len(live) == 8
