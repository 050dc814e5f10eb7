import os
import re
import subprocess
from codecs import BOM_UTF8

import pytest

from tests.command import COMMAND, emoeval, emoeval_json
from tests.examples import BASE, REFERENCE, pack_of, rated_item, run_of, stock


@pytest.fixture(autouse=True)
def workspace(home):
    pack = pack_of(rated_item("1", tags={"age": "teen"}), rated_item("12"), licence="MIT")
    return stock(home, pack, run_of("m", [BASE], model="[bold]org/m\x1b[2J"))


def test_packs_lists_what_is_installed_and_what_can_be():
    packs = {pack["name"]: pack for pack in emoeval_json("packs")}
    keys = ("kind", "items", "runs", "installed", "licence")
    assert [packs["toy"][key] for key in keys] == ["intensity", 2, 1, True, "MIT"]
    assert [packs["eq-bench"][key] for key in keys] == ["intensity", 171, 87, False, "MIT"]


def test_show_lists_items_and_gives_one_with_its_answers():
    assert emoeval_json("show", "toy")[0] == {
        "id": "1",
        "source_id": "1",
        "media": None,
        "tags": {"age": "teen"},
    }
    best = emoeval_json("show", "toy", "1")["answers"][0]
    keys = ("run", "origin", "reply", "score", "problem")
    assert [best[key] for key in keys] == ["m", "imported", BASE, 100, None]


@pytest.mark.parametrize(
    ("reply", "flags", "expected"),
    [
        (BOM_UTF8 + BASE.lower().encode(), [], [REFERENCE, 100, None]),
        (BASE.lower().encode(), ["--reader", "strict"], [None, None, "unreadable"]),
        (b"", [], [None, None, "empty"]),
    ],
)
def test_score_reads_standard_input(reply, flags, expected):
    found = emoeval_json("score", "toy", "1", *flags, stdin=reply)
    assert [found["parsed"], found["score"], found["problem"]] == expected


def test_leaderboard_keeps_the_score_of_an_incomplete_run_but_does_not_rank_it():
    board = emoeval_json("leaderboard", "toy", "--unreadable", "drop")
    [row] = [row for row in board["rows"] if row["run"] == "m"]
    keys = ("score", "low", "high", "answered", "readable", "ranked")
    assert [row[key] for key in keys] == [100, None, None, 1, 1, False]
    assert "unreadable:drop" in board["signature"]


@pytest.mark.parametrize("command", [["leaderboard", "toy"], ["show", "toy", "1"]])
def test_a_models_name_stays_text_in_the_terminal(command):
    assert "[bold]org/m[2J" in emoeval(*command).stdout


@pytest.mark.parametrize(
    ("encoding", "printed"), [("utf-8", "At −5 °C: 寒い"), ("cp1252", r"C: \u5bd2\u3044")]
)
def test_an_items_words_are_printed_as_written(home, encoding, printed):
    stock(home, pack_of(rated_item("1").model_copy(update={"question": "At −5 °C: 寒い"})))
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    shown = subprocess.check_output([*COMMAND, "show", "toy"], env=environment)
    assert printed in shown.decode(encoding)


def test_a_negative_score_has_a_minus_that_scripts_can_read():
    reply = re.sub(r"\d+", "10", BASE)
    assert float(emoeval("score", "toy", "1", stdin=reply.encode()).stdout.split()[0]) < 0


def test_a_damaged_run_is_reported_while_the_rest_is_printed(workspace):
    (workspace.own_runs("toy") / "torn.jsonl").write_text('{"format": 1, "mo')
    done = emoeval("leaderboard", "toy")
    assert "torn.jsonl, line 1" in done.stderr
    assert "100.00" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["show", "starter-dialogs"], b"", "Nearest: starter-dialogues"),
        (["show", "toy", "122"], b"", "Nearest: 12"),
        (["get", "eqbench"], b"", "Nearest: eq-bench"),
        (["leaderboard", "mustard"], b"", "emoeval get mustard"),
        (["score", "toy", "1"], BASE.encode("utf-16"), "again as UTF-8"),
    ],
)
def test_a_users_fault_gets_one_message(arguments, stdin, message):
    done = emoeval(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert message in line
