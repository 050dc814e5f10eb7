import subprocess
import sys

import pytest

import emoeval
from tests.examples import BASE, OPTIONS, REFERENCE, pack_of, rated_item, run_of, stock


def test_a_reply_is_scored_against_a_reference_of_ones_own():
    assert emoeval.score(BASE, REFERENCE).score == 100
    assert emoeval.score("Answer: C", "sad", options=OPTIONS).parsed == {"answer": "sad"}
    assert emoeval.score(BASE.lower(), REFERENCE, reader="strict").problem == "unreadable"


def test_a_lone_reply_is_scored_on_its_last_readable_pass():
    first = f"First pass scores:\n{BASE}\nRevised scores:\n"
    assert emoeval.score(first + BASE.replace("7", "2"), REFERENCE).parsed["Relieved"] == 2
    assert emoeval.score(first + "unchanged", REFERENCE).score == 100


@pytest.mark.parametrize(
    ("reference", "options"),
    [
        *((reference, {}) for reference in ({"Proud": 11}, {}, [7, 2], None, 3, "sad")),
        *((reference, {"options": OPTIONS}) for reference in ("glad", [], ["sad", "glad"], 3)),
    ],
)
def test_a_bad_reference_raises(reference, options):
    with pytest.raises(emoeval.EmoevalError, match="reference cannot be used"):
        emoeval.score(BASE, reference, **options)


def test_any_option_in_a_list_of_references_is_right():
    scores = [emoeval.score(reply, ["sad", "calm"], options=OPTIONS).score for reply in OPTIONS]
    assert scores == [100, 0, 100, 0]


def test_installed_packs_are_scored_and_ranked(home):
    stock(home, pack_of(rated_item()), run_of("m", [BASE]))
    assert emoeval.score_item(BASE, "toy", "1").score == 100
    board = emoeval.leaderboard("toy", reader="strict")
    assert board.loc[0, ["run", "score"]].tolist() == ["m", 100]
    assert "reader:strict" in board.attrs["signature"]


def test_scoring_loads_neither_gradio_nor_pandas():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "emoeval",
        "score",
        "starter-dialogues",
        "1",
    ]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "emoeval.kinds.pack" in loaded
    assert not loaded & {"gradio", "pandas", "numpy", "httpx", "openai"}
