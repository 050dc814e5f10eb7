"""A note or tag never attaches to another item or another answer."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import emoeval
from emoeval.analysis.extract import Picks
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.exports.files import exported
from emoeval.imports.importer import import_files
from emoeval.records import Answer
from emoeval.store.changes import change
from emoeval.store.edits import remove, restore
from emoeval.store.notes import Note
from emoeval.store.run_appender import appending
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.view import View
from tests.examples import choice_item, pack_of, run_of, stock

PACK = pack_of(choice_item("1", text="Hi"), choice_item("2", text="Ho"))
NOTE, TAG = Note("1", "note", text="Listen again"), Note("1", "error", "m", "literal")


@pytest.fixture
def toy(home):
    workspace = stock(home, PACK, run_of("m", ["calm", "sad"]))
    for note in (NOTE, TAG):
        workspace.notebook.write("toy", note)
    return workspace


def append(workspace, *answers, run="m", pack=PACK):
    with appending(workspace.own_runs(pack.name), run_of(run, []), pack) as appender:
        appender.append(*answers)


def test_an_id_that_comes_to_name_other_content_brings_no_notes_with_it(toy):
    toy.install(pack_of(choice_item("1", text="Else")), [], {})
    assert toy.notebook.read("toy") == []
    toy.notebook.write("toy", later := Note("1", "note", text="On the new one"), replaces=[""])
    assert toy.notebook.read("toy") == [later]
    _, displaced = restore(toy)
    assert toy.notebook.read("toy") == [NOTE, TAG]
    restore(toy, displaced.id)
    assert toy.notebook.read("toy") == [later]


def test_notes_that_are_kept_apart_can_still_be_read(toy):
    toy.install(pack_of(choice_item("1", text="Else")), [], {})
    page = analyse_page(Library(toy), View(pack="toy", look="notes")).html
    assert "The earlier item 1: Listen again" in page
    assert "The earlier answer of m to item 1: literal" in page


def test_a_corrected_reference_keeps_the_notes_and_tags(toy):
    toy.install(pack_of(choice_item("1", "calm", text="Hi", tags={"by": "Ada"})), [], {})
    assert toy.notebook.read("toy") == [NOTE, TAG]


def test_other_spacing_or_options_keep_the_notes(toy):
    toy.install(pack_of(choice_item("1", options=("sad", "glad"), text="Hi\xa0")), [], {})
    assert toy.notebook.read("toy") == [NOTE]


def test_items_that_differ_only_in_their_options_do_not_exchange_notes(home):
    one, other = ("sad", "calm"), ("sad", "angry")
    toy = stock(home, pack_of(choice_item("1", options=one), choice_item("2", options=other)))
    toy.notebook.write("toy", NOTE)
    toy.install(pack_of(choice_item("1", options=other)), [], {})
    assert toy.notebook.read("toy") == []


@pytest.mark.parametrize(
    ("later", "stays"),
    [
        (Answer(item="1", reply="sad"), False),
        (Answer(item="1", reply="calm", finish_reason="stop"), False),
        (Answer(item="1", reply="sad", sample=1), True),
        (Answer(item="2", reply="calm"), True),
    ],
)
def test_a_tag_does_not_pass_to_a_reply_that_takes_its_place(toy, later, stays):
    append(toy, later)
    assert toy.notebook.read("toy") == ([NOTE, TAG] if stays else [NOTE])


def test_a_run_that_is_replaced_loses_its_tags_until_it_is_restored(toy):
    with change(toy.home) as made:
        write_run(made.staging / "runs" / "toy", run_of("m", ["angry"]))
    assert toy.notebook.read("toy") == [NOTE]
    restore(toy)
    assert toy.notebook.read("toy") == [NOTE, TAG]


def test_a_run_that_is_asked_afresh_has_no_tags_even_if_it_says_the_same(toy):
    with change(toy.home) as made:
        made.remove(toy.own_runs("toy") / "m.jsonl")
    append(toy, Answer(item="1", reply="calm"))
    assert toy.notebook.read("toy") == [NOTE]
    restore(toy)
    assert toy.notebook.read("toy") == [NOTE, TAG]


def test_a_tag_that_came_before_its_run_is_tied_to_the_first_reply(toy):
    toy.notebook.write("toy", early := Note("1", "error", "n", "literal"))
    append(toy, Answer(item="1", reply="calm"), run="n")
    append(toy, Answer(item="1", reply="sad"), run="n")
    assert toy.notebook.read("toy") == [NOTE, TAG]
    append(toy, Answer(item="1", reply="calm"), run="n")
    assert toy.notebook.read("toy") == [NOTE, TAG, early]


def test_notes_that_come_with_a_new_edition_are_on_its_items(toy, tmp_path):
    (items := tmp_path / "toy.csv").write_text("id,text,options,reference\n1,Else,a|b,a")
    (notes := tmp_path / "notes.csv").write_text("pack,item,kind,run,text\ntoy,1,note,,New")
    import_files(toy, [items, notes], "toy")
    assert toy.notebook.read("toy") == [Note("1", "note", text="New")]
    restore(toy)
    assert toy.notebook.read("toy") == [NOTE, TAG]


def test_damaged_notes_hold_up_neither_an_import_nor_a_run(toy):
    toy.notebook.path.write_text("not a database")
    toy.install(pack_of(*PACK.items, choice_item("3")), [], {})
    append(toy, Answer(item="3", reply="sad"))
    assert len(Library(toy).results("toy").run("m").answers) == 3


@pytest.mark.parametrize(
    ("kept", "run", "item"),
    [("first_release/home", "test-imported", "3"), ("format_2", "test-run", "2")],
)
class TestKeptWorkspaces:
    @pytest.fixture
    def workspace(self, home, kept):
        shutil.copytree(Path(__file__).parent / kept, home)
        return Workspace(home)

    @pytest.fixture
    def stored(self, workspace):
        with closing(sqlite3.connect(workspace.notebook.path)) as database:
            query = "SELECT item, kind, run, text FROM notes WHERE pack = 'choices' ORDER BY rowid"
            return database.execute(query).fetchall()

    def shown(self, workspace):
        return [note[:4] for note in workspace.notebook.read("choices")]

    def test_their_notes_are_tied_before_the_first_replacement(self, workspace, stored, run, item):
        others = (choice_item(each, text="Else") for each in "123")
        workspace.install(pack_of(*others, name="choices"), [], {})
        assert self.shown(workspace) == []
        restore(workspace)
        assert self.shown(workspace) == stored != []

    def test_their_tags_are_tied_before_a_reply_is_replaced(self, workspace, stored, run, item):
        pack = Library(workspace).pack("choices")
        append(workspace, Answer(item=item, reply="Another"), run=run, pack=pack)
        assert self.shown(workspace) == stored[:-1]

    def test_their_notes_go_and_return_with_their_pack(self, workspace, stored, run, item):
        remove(workspace, "choices")
        assert workspace.notebook.read_all("choices") == []
        restore(workspace)
        assert self.shown(workspace) == stored


def exported_notes(workspace):
    path = workspace.home / "notes.csv"
    path.write_bytes(exported(Library(workspace), Query("toy"), Picks(), "notes.csv")[0])
    return path


@pytest.mark.parametrize(
    ("text", "reply", "arrived"), [("Hi", "calm", 2), ("Hi", "sad", 1), ("Else", "calm", 0)]
)
def test_a_co_authors_notes_show_only_on_what_they_saw(toy, tmp_path, text, reply, arrived):
    theirs = stock(tmp_path / "theirs", pack_of(choice_item("1", text=text)), run_of("m", [reply]))
    for _ in ("once", "again"):
        import_files(theirs, [exported_notes(toy)])
        assert len(theirs.notebook.read("toy")) == arrived
        assert len(theirs.notebook.waiting("toy")) == 2 - arrived


def test_a_co_authors_notes_find_a_row_that_has_another_number_here(home, tmp_path):
    mine = stock(home, pack_of(choice_item("row-2", text="Ho")))
    mine.notebook.write("toy", Note("row-2", "star"))
    rows = choice_item("row-1", text="Ho"), choice_item("row-2", text="Hum")
    import_files(theirs := stock(tmp_path / "theirs", pack_of(*rows)), [exported_notes(mine)])
    assert [note.item for note in theirs.notebook.read("toy")] == ["row-1"]


def test_a_function_that_is_run_again_sends_its_tags_to_the_trash_with_its_run(toy):
    run = emoeval.run("toy", lambda question: "calm", name="mine")["run"]
    toy.notebook.write("toy", tag := Note("2", "error", run, "literal"))
    emoeval.run("toy", lambda question: "calm", name="mine", resume=True)
    assert toy.notebook.read("toy") == [NOTE, TAG, tag]
    emoeval.run("toy", lambda question: "calm", name="mine")
    assert toy.notebook.read_all("toy") == [NOTE, TAG]
    restore(toy)
    assert toy.notebook.read("toy") == [NOTE, TAG, tag]
