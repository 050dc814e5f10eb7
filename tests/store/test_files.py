from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.records import Media
from emoeval.store.pack_files import read_pack
from emoeval.store.pack_media import Links, PackMedia, write_links
from emoeval.store.run_files import read_run, write_run
from tests.examples import BASE, pack_of, rated_item, run_of, stock

PACK = pack_of(rated_item("1"), rated_item("2"), rated_item("3"))


@pytest.fixture
def workspace(home):
    return stock(home, PACK, run_of("sound", [BASE] * 3), run_of("hurt", [BASE] * 3))


def replace_line(path, number, line):
    lines = path.read_bytes().split(b"\n")
    lines[number - 1] = line
    path.write_bytes(b"\n".join(lines))


@given(st.lists(st.text() | st.sampled_from(["a\r\nb", "\u2028", "\x85"]), max_size=3))
def test_any_reply_comes_back_as_it_was_written(tmp_path_factory, replies):
    run = run_of("m", replies)
    assert read_run(write_run(tmp_path_factory.mktemp("runs"), run), PACK) == (run, [])


def test_files_saved_on_windows_read_the_same(workspace):
    def read():
        results = Library(workspace).results("toy")
        runs = [dict(run, answers=list(run.answers)) for run in results.runs.values()]
        return results.pack, runs, results.damage

    before = read()
    for path in workspace.home.rglob("*.json*"):
        path.write_bytes(BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
    assert read() == (*before[:2], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"item": "2", "rep', "Invalid JSON"),
        (b'{"item": "2", "reply": "\xff"}', "Invalid JSON"),
        (b'{"item": "2"}', "“reply” is missing"),
        (b'{"item": "9", "reply": ""}', "toy has no item '9'"),
        (b'{"item": "2", "reply": "", "order": [[0, 0]]}', "order"),
    ],
)
def test_a_damaged_line_is_named_and_the_rest_still_opens(workspace, line, cause):
    path = workspace.own_runs("toy") / "hurt.jsonl"
    replace_line(path, 3, line)
    results = Library(workspace).results("toy")
    [message] = results.damage
    assert message.startswith(f"{path}, line 3: {cause}")
    assert [len(results.runs[name].answers) for name in ("hurt", "sound")] == [2, 3]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (b"\x00\x01", "not valid JSON"),
        (b"\xff\xfe{\x00", "save it again as UTF-8"),
        (b"[]", "format"),
        pytest.param(b"[" * 3000, "not valid JSON", id="deep"),
        (rb'{"format": 1, "model": "m", "origin": "human", "note": "\ud83d"}', "not valid JSON"),
        (b'{"format": 3, "new": true}', "needs a newer emoeval"),
        (b'{"format": 1, "model": "m", "origin": "dreamt"}', "origin"),
    ],
)
def test_a_run_with_a_damaged_header_is_named_and_the_others_still_open(workspace, header, cause):
    replace_line(workspace.own_runs("toy") / "hurt.jsonl", 1, header)
    results = Library(workspace).results("toy")
    assert results.respondents == ["sound"]
    assert "hurt.jsonl, line 1: " in results.damage[0]
    assert cause in results.damage[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "2", "ratings": [{"label": "A", "reference": 11}]}', "outside 0 to 10"),
        (b'{"id": "2", "ratings": [{"label": "A", "reference": NaN}]}', "finite"),
        (b'{"id": "1", "ratings": [{"label": "A", "reference": 1}]}', "used twice"),
        (b'{"id": "2"}', "“ratings” is missing"),
    ],
)
def test_a_bad_reference_raises_with_its_line(workspace, line, cause):
    folder = workspace.pack_folders()["toy"]
    replace_line(folder / "items.jsonl", 2, line)
    with pytest.raises(EmoevalError, match=f"items.jsonl, line 2: .*{cause}"):
        read_pack(folder)


@pytest.mark.parametrize("file", ["../a.wav", "/a.wav", "C:\\a.wav", "b\\..\\..\\a.wav"])
def test_media_cannot_leave_its_pack(file):
    with pytest.raises(ValueError, match="outside"):
        Media(kind="audio", file=file)


def test_a_run_that_grows_is_seen_without_a_restart(workspace):
    library = Library(workspace)
    assert library.results("toy").item_scores.loc["1", "hurt"] == 100
    with (workspace.own_runs("toy") / "hurt.jsonl").open("a") as file:
        file.write('{"item": "1", "reply": "?"}\n')
    assert library.results("toy").item_scores.loc["1", "hurt"] == 0


def test_reinstalling_a_pack_keeps_the_users_runs(workspace):
    workspace.install(PACK, [run_of("published", [BASE])], {})
    assert Library(workspace).results("toy").respondents == ["hurt", "sound", "published"]


def test_an_install_that_fails_leaves_the_pack_as_it_was(workspace):
    with pytest.raises(EmoevalError, match="No such file"):
        workspace.install(pack_of(rated_item("9")), [], {"a.wav": workspace.home / "missing"})
    assert Library(workspace).pack("toy") == PACK


def test_a_linked_folder_that_cannot_be_looked_at_counts_as_lost(workspace):
    folder = workspace.pack_folders()["toy"]
    write_links(folder, Links(folder="/" + "x" * 300, files={}))
    assert "no longer there" in PackMedia(folder, PACK).lost
