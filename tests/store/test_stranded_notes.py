"""Format 2 moved notes after their files. These are the states that a kill in between left."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from emoeval.analysis.extract import Picks
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.exports.files import exported
from emoeval.store.edits import restore
from emoeval.store.notes import Note
from emoeval.store.trash import Receipt, write_receipt
from emoeval.store.workspace import Workspace
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.view import View

TAG = Note("2", "error", "test-run", "Literal", "Ben", "calm", 1.5)
RUN = "runs/choices/test-run.jsonl"
OWNERS = pytest.mark.parametrize("paths", [("packs/choices", RUN), (RUN,)], ids=["pack", "run"])


@pytest.fixture
def workspace(home):
    shutil.copytree(Path(__file__).with_name("format_2"), home)
    return Workspace(home)


def trash(home, paths):
    folder = home / "trash" / "aaaa"
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).rename(folder / path)
    write_receipt(folder, Receipt(id="aaaa", time=datetime.now(UTC), removed=paths))
    return folder


def test_the_notes_of_a_killed_restore_are_kept_apart_and_exported(workspace, home):
    with closing(sqlite3.connect(home / "notes.sqlite")) as database, database:
        database.execute("UPDATE notes SET pack = 'bbbb/choices' WHERE pack = 'choices'")
    assert workspace.notebook.read("choices") == []
    page = analyse_page(Library(workspace), View(pack="choices", look="notes")).html
    assert "The earlier answer of test-run to item 2, by Ben: Literal" in page
    assert (
        "Literal"
        in exported(Library(workspace), Query("choices"), Picks(), "notes.csv")[0].decode()
    )


@OWNERS
def test_the_notes_of_a_killed_removal_join_it_in_the_trash(workspace, home, paths):
    trash(home, paths)
    assert workspace.notebook.read_all("choices") == []
    restore(workspace, "aaaa")
    assert workspace.notebook.read("choices") == [TAG]


@OWNERS
def test_notes_stay_with_a_namesake_that_already_showed_them(workspace, home, paths):
    shutil.copytree(trash(home, paths), home, dirs_exist_ok=True)
    assert workspace.notebook.read("choices") == [TAG]
