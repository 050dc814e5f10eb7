"""`format_2` is a workspace in that format, of scripted test material. Never write it again."""

import shutil
from pathlib import Path

import pytest

from emoeval.analysis.library import Library
from emoeval.store.notes import Note
from emoeval.store.workspace import Workspace
from tests.command import emoeval_json


@pytest.fixture(autouse=True)
def workspace(home):
    shutil.copytree(Path(__file__).with_name("format_2"), home)
    return Workspace(home)


@pytest.mark.parametrize(
    ("pack", "run", "score"),
    [("choices", "test-run", 50), ("ratings", "test-apart", 100), ("people", "test-talker", 45)],
)
def test_its_runs_keep_their_scores(workspace, pack, run, score):
    results = Library(workspace).results(pack)
    assert (results.item_scores[run].mean(), results.damage) == (score, [])


def test_its_notes_and_codebook_are_whole(workspace):
    notebook = workspace.notebook
    assert notebook.read("choices") == [
        Note("2", "error", "test-run", "Literal", "Ben", "calm", 1.5)
    ]
    assert notebook.read("people") == [Note("1", "error", "test-talker", "Curt", turn=1)]
    assert notebook.codebook().find("literal").definition == "Reads only the words."
    assert notebook.owner_names()[0] == "Ada"


def test_its_trash_can_be_restored(workspace, monkeypatch):
    monkeypatch.setattr("emoeval.store.trash.DAYS_KEPT", 100_000)
    emoeval_json("restore")
    assert Library(workspace).results("choices").item_scores["test-removed"].mean() == 100
