"""A job's options are the same everywhere, and it says what went wrong and how to go on."""

import inspect
import json
import pydoc
import time
from collections import Counter
from threading import Event

import pytest

import emoeval as api
from emoeval.analysis.query import OPTIONS
from emoeval.asking.job import REPORT_SECONDS
from emoeval.asking.options import RunOptions
from emoeval.asking.progress import Wording
from emoeval.asking.roles.judging import Judging
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError
from emoeval.scoring.score import Score
from emoeval.store.lines import logs_in
from emoeval.store.run_appender import RunAppender
from emoeval.store.workspace import Workspace
from tests.command import emoeval, emoeval_json
from tests.examples import run_of
from tests.jobs import run_pack, run_role
from tests.mock_endpoint import Reply


@pytest.fixture
def command(mock, waits):
    return "run", "waits", "--model", "big-70b", "--base-url", mock.url


def serve_as(mock, name):
    mock.script = lambda asked: Reply("sad", served_as=name)
    mock.asked.clear()


def served_models():
    [path] = logs_in(Workspace().own_runs("waits"))
    return Counter(json.loads(line)["served_model"] for line in path.read_text().splitlines()[1:])


def test_every_option_is_a_flag_and_a_keyword_with_its_help():
    flags, manual = emoeval("run", "--help").stdout, pydoc.render_doc(api.run)
    for name, field in RunOptions.model_fields.items():
        assert "--" + name.replace("_", "-") in flags
        assert name in inspect.signature(api.run).parameters
        assert name == "name" or field.description in manual


def test_a_filter_is_the_querys_own_option(mock, waits):
    described = OPTIONS["filters"]["help"]
    assert described in pydoc.render_doc(api.run)
    assert described in " ".join(emoeval("probe", "--help").stdout.split())
    assert api.run("waits", "m", base_url=mock.url, filters="tag:mood:secret-tag")["total"] == 40
    with pytest.raises(EmoevalError, match="No item of waits matches"):
        api.run("waits", "m", base_url=mock.url, filters=["tag:mood:other"])


def test_a_new_role_needs_only_its_prompt_and_how_its_verdicts_are_read(
    workspace, waits, mock, tmp_path
):
    class Spelling(Judging):
        wording = Wording("checking", done="checked", unreadable="unreadable", score="score")

        def prompt(self, run, answer):
            return f"Is this spelt right? {answer.reply}"

        def read(self, verdict):
            return Score(100) if verdict.reply == "yes" else Score(problem="unmarked")

    def check():
        settings = Settings.of("m", base_url=mock.url)
        return run_role(Spelling(tmp_path, waits, settings, [(run, each) for each in run.answers]))

    run = run_of("r", ["sad", "sadd", "calm"])
    mock.script = lambda asked: "Hm." if "sadd" in asked.prompt else "yes"
    assert check().summary == "2/3 checked, 1 unreadable, 0 failed, score 100.00"
    mock.script = lambda asked: "yes"
    assert (check().usable, len(mock.asked)) == (3, 4)


def test_a_misspelt_keyword_is_refused_before_anything_is_asked(mock, waits):
    with pytest.raises(TypeError, match="subest"):
        api.run("waits", "m", base_url=mock.url, subest=3)
    assert not mock.asked


def test_replies_that_the_server_ended_are_counted_and_the_advice_mends_them(mock, command):
    ended_early = Reply("Well, let me", "length", output_tokens=128)
    mock.script = lambda asked: ended_early if asked.number % 2 else "sad"
    done = emoeval(*command)
    assert "40/40 answered, 20 ended by the server" in done.stdout
    assert "set --max-tokens well above 128" in done.stderr
    assert emoeval_json(*command)["truncated"] == 20

    serve_as(mock, "big-70b")
    ended = emoeval_json(*command, "--max-tokens", "4000")
    assert (len(mock.asked), ended["truncated"], ended["score"]) == (20, 0, 100)


def test_a_run_that_the_wrong_model_answered_can_be_made_afresh(mock, command):
    serve_as(mock, "tiny-1b")
    emoeval(*command)
    serve_as(mock, "big-70b")
    assert "--no-resume" in emoeval(*command).stderr
    assert not mock.asked
    assert "in the trash" in emoeval(*command, "--no-resume").stderr
    assert served_models() == {"big-70b": 40}


@pytest.mark.parametrize(("first", "then"), [("tiny-1b", "big-70b"), ("big-70b", "tiny-1b")])
def test_a_resumed_run_takes_no_answers_from_another_model(mock, command, first, then):
    serve_as(mock, first)
    emoeval(*command, "--limit", "10")
    serve_as(mock, then)
    done = emoeval(*command)
    assert done.returncode == 1
    assert f"came from {first}, but the endpoint now answers as {then}" in done.stderr
    assert "--no-resume" in done.stderr
    assert served_models() == {first: 10}


@pytest.mark.parametrize(("first", "then"), [("big-70b", "big-70b-Q4_K_M.gguf"), ("a-1b", "b-2b")])
def test_another_packing_or_a_routers_next_choice_resumes_the_run(mock, command, first, then):
    serve_as(mock, first)
    emoeval(*command, "--limit", "10")
    serve_as(mock, then)
    assert (emoeval_json(*command)["answered"], len(mock.asked)) == (40, 30)


def test_a_cancelled_job_opens_no_model(workspace, waits, monkeypatch):
    monkeypatch.setattr("emoeval.asking.roles.role.open_model", lambda *_: pytest.fail("opened"))
    (cancel := Event()).set()
    assert run_pack(workspace, waits, Settings.of("m"), cancel=cancel).done == 0


def test_a_reply_that_cannot_be_stored_after_a_cancel_is_reported(
    workspace, waits, mock, monkeypatch
):
    cancel = Event()

    def answers_after_the_cancel(asked):
        cancel.set()
        time.sleep(2 * REPORT_SECONDS)
        return "sad"

    def full_disk(self, *answers):
        raise EmoevalError("The disk is full.")

    mock.script = answers_after_the_cancel
    monkeypatch.setattr(RunAppender, "append", full_disk)
    with pytest.raises(EmoevalError, match="full"):
        run_pack(workspace, waits, Settings.of("m", base_url=mock.url), cancel=cancel)
