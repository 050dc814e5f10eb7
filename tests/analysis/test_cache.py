import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import emoeval
from emoeval.analysis.library import Library
from emoeval.analysis.overview import cached_summary
from emoeval.analysis.query import Query
from emoeval.errors import EmoevalError
from emoeval.kinds.pack import FOLDERS
from emoeval.records import Answer, Media
from emoeval.store.cache import sources_of
from emoeval.store.notes import Note
from emoeval.store.pack_media import Links, write_links
from emoeval.store.run_files import read_run, write_run
from tests.examples import BASE, all_rows, choice_item, pack_of, rated_item, run_of, stock
from tests.needs import need_package

PACK = pack_of(choice_item("1"), choice_item("2"))
OPTIONS = len(PACK.items[0].parts[0].options)


@pytest.fixture
def workspace(home):
    """Opened once, so that its scores are on disk."""
    workspace = stock(home, PACK, run_of("m", ["sad", "I'd say calm."]))
    assert scores(workspace) == [100, 0]
    return workspace


def scores(workspace, **protocol):
    return [row.score for row in Library(workspace).results(Query("toy", **protocol)).rows_of("m")]


def kept_files(workspace):
    return [path for path in (workspace.cache / "scores").rglob("*") if path.is_file()]


def test_a_second_opening_scores_nothing_and_gives_the_same(home):
    revising = f"First pass scores:\n{BASE}\nRevised scores:\n{BASE.replace('7', '6.5')}"
    pack = pack_of(rated_item("1"), rated_item("2", {"Calm": 3}), rated_item("3"))
    workspace = stock(home, pack, run_of("m", [revising, "Calm: 4", "No.", "to no item"]))
    first = Library(workspace).results(Query("toy", pass_rule="revised"))
    for path in kept_files(workspace):
        os.utime(path, ns=(0, 0))
    again = Library(workspace).results(Query("toy", pass_rule="revised"))
    assert {path.stat().st_mtime_ns for path in kept_files(workspace)} == {0}
    assert (all_rows(again), again.damage) == (all_rows(first), first.damage)
    assert again.rows_of("m")[0].parsed["Relieved"] == 6.5
    assert "has no item '4'" in again.damage[0]


def test_an_edit_that_keeps_the_size_and_the_date_is_scored_again(workspace):
    [path] = workspace.run_files("toy")
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"calm.", b"sad. "))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scores(workspace) == [100, 100]


def test_another_reference_or_reader_is_scored_again(workspace):
    assert scores(workspace, reader="strict") == [100, None]
    workspace.install(pack_of(choice_item("1", "calm"), choice_item("2", "calm")), [], {})
    assert scores(workspace) == [0, 100]


@pytest.mark.slow
def test_an_edit_to_the_scoring_code_is_scored_again(workspace, tmp_path):
    code = shutil.copytree(Path(emoeval.__file__).parent, tmp_path / "emoeval")
    choice = code / "kinds" / "choice" / "item.py"
    choice.write_text(choice.read_text("utf-8").replace("100.0 if right", "50.0 if right"), "utf-8")
    script = "import emoeval; print(emoeval.leaderboard('toy').set_index('run')['score']['m'])"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert float(done.stdout) == 25


def test_the_key_of_a_cache_covers_exactly_the_code_that_its_maker_imports():
    need_package("grimp")
    graph = import_module("grimp").build_graph("emoeval", cache_dir=None)
    for name in ("analysis.scored_runs", "media.previews", *(f"kinds.{x}" for x in FOLDERS)):
        module = f"emoeval.{name}"
        assert set(sources_of(module)) == {module, *graph.find_upstream_modules(module)}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"Y@", b"I@")),  # 100.0 to 50.0
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["deleted", "emptied", "cut", "altered", "unwritable"],
)
def test_a_spoilt_cache_only_costs_time(workspace, spoil):
    expected = all_rows(Library(workspace).results("toy"))
    for path in kept_files(workspace):
        spoil(path)
    results = Library(workspace).results("toy")
    assert (all_rows(results), results.damage) == (expected, [])
    assert results.answers("baseline-majority", "1")[0][0].reply == "sad"


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r", b"\n \n"])
def test_replies_are_found_again_however_the_file_was_saved(home, ending):
    run = run_of("m", ["é, ü", "calm", Answer(item="1", reply="sad")])
    workspace = stock(home, PACK, run)
    [path] = workspace.run_files("toy")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", ending))
    answers = Library(workspace).results("toy").runs["m"].answers
    assert tuple(answers) == read_run(path, PACK)[0].answers == (run.answers[2], run.answers[1])
    assert (answers[-1], answers[:1]) == (run.answers[1], (run.answers[2],))


def test_edited_links_are_followed_without_a_restart(home, tmp_path):
    pack = pack_of(choice_item("1", media=Media(kind="audio", file="a.wav")))
    library, folder = Library(stock(home, pack)), tmp_path.resolve()
    for name in ("here.wav", "elsewhere.wav"):
        write_links(home / "packs" / "toy", Links(folder=folder, files={"a.wav": name}))
        assert library.media("toy")["a.wav"] == folder / name


def test_a_reply_is_never_shown_under_the_score_of_another(workspace):
    results = Library(workspace).results("toy")
    write_run(workspace.own_runs("toy"), run_of("m", ["mad", "I'd say calm."]))
    with pytest.raises(EmoevalError, match="changed while it was being read"):
        results.answers("m", "1")


def test_score_item_follows_an_edit_to_its_pack(workspace):
    assert emoeval.score_item("sad", "toy", "1").score == 100
    workspace.install(pack_of(choice_item("1", "calm")), [], {})
    assert emoeval.score_item("sad", "toy", "1").score == 0


def test_kept_notes_follow_the_notebook_and_the_pack(workspace, monkeypatch):
    monkeypatch.setattr("emoeval.analysis.library.is_just_written", lambda path: False)
    library = Library(workspace)
    assert library.notes("toy") == []
    workspace.notebook.write("toy", Note("1", "star"))
    assert [note.item for note in library.notes("toy")] == ["1"]
    workspace.install(pack_of(choice_item("1", text="Another scene.")), [], {})
    assert library.notes("toy") == []


def test_a_reply_that_recurs_is_scored_by_all_that_its_own_answer_says(home):
    answers = {
        "plain": Answer(item="1", reply="A"),
        "timed": Answer(item="1", reply="A", seconds=2, sample=1),
        "shuffled": Answer(item="1", reply="A", order=(tuple(range(OPTIONS))[::-1],)),
        "other-item": Answer(item="2", reply="A"),
        "capped": Answer(item="1", reply="A", cut_at=1),
        "failed": Answer(item="1", reply="A", error="timed out"),
        "thinking": Answer(item="1", reply="Hmm"),
        "cut": Answer(item="1", reply="Hmm", finish_reason="length"),
    }
    pack = pack_of(choice_item("1"), choice_item("2", "calm"))
    runs = [run_of(name, [answer]) for name, answer in answers.items()]
    results = Library(stock(home, pack, *runs)).results("toy")
    for run in runs:
        alone = pack.score_in(run, run.answers[0], "tolerant")["first"]
        [row] = results.rows_of(run.id)
        assert (row.score, row.parsed, row.problem) == (alone.score, alone.parsed, alone.problem)


def test_one_request_checks_the_runs_once_and_the_next_sees_their_changes(workspace):
    library = Library(workspace)
    request = library.for_one_request()
    before = request.results("toy")
    write_run(workspace.own_runs("toy"), run_of("new", ["sad"]))
    assert request.results("toy") is before
    assert "new" in library.for_one_request().results("toy").runs


def test_a_run_that_arrives_during_a_request_is_in_the_next_summary(workspace):
    request = Library(workspace).for_one_request()
    request.results("toy")
    write_run(workspace.own_runs("toy"), run_of("new", ["sad"]))
    cached_summary(request, "toy")
    assert cached_summary(Library(workspace), "toy").respondents == 2
