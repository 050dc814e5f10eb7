import re
import stat
import zipfile

import pytest

from emoeval.errors import EmoevalError
from emoeval.imports import limits
from emoeval.imports.importer import import_files
from emoeval.imports.template import write_templates
from emoeval.records import Turn
from emoeval.store.run_files import read_run

HEADER = "id,text,media,options,reference\n"
CLIPS = HEADER + "1,,angry/01.wav,angry|sad,angry\n2,,sad\\02.WAV,angry|sad,B\n"


@pytest.fixture
def clips(workspace, stored_pack):
    def clips():
        names = [item.media.file for item in stored_pack("clips").items]
        assert all(re.fullmatch(r"[\da-f]{16}\.wav", name) for name in names)
        return [(workspace.home / "packs/clips/media" / name).read_bytes() for name in names]

    return clips


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_the_templates_import_as_they_are(workspace, tmp_path, stored_pack):
    import_files(workspace, write_templates(tmp_path / "start"))
    item = stored_pack("my-choices").item("2")
    assert item.turns[1] == Turn(speaker="Teo", text="Good for Sam.")
    assert item.parts[0].labels == ("grateful", "resentful", "amused")
    assert (item.parts[0].reference, item.tags) == (("resentful",), {"setting": "work"})
    ratings = stored_pack("my-ratings").item("1").ratings
    assert [(r.label, r.reference) for r in ratings[:2]] == [("Relieved", 9), ("Sheepish", 4)]
    with pytest.raises(EmoevalError, match="is there already"):
        write_templates(tmp_path / "start")


@pytest.mark.parametrize(
    "content",
    [
        "ID;Text;Label1;Reference1;Label2;Reference2\n1,0;Hi;Proud;7,5;Sad;0\n",
        "item,text,labels,references\n1,Hi,Proud | Sad,7.5 | 0\n",
        '[{"id": 1, "text": "Hi", "labels": ["Proud", "Sad"], "reference": [7.5, 0]}]',
    ],
)
def test_a_list_may_be_one_cell_or_numbered_columns(workspace, save, stored_pack, content):
    import_files(workspace, [save("My Items.txt", content)])
    ratings = stored_pack("my-items").item("1").ratings
    assert [(r.label, r.reference) for r in ratings] == [("Proud", 7.5), ("Sad", 0)]


def test_a_tag_that_names_the_reference_is_a_spoiler(workspace, save, stored_pack):
    rows = "id,text,options,reference,emotion,city\n1,Hi,glad|sad,Glad,glad,Oslo\n"
    import_files(workspace, [save("mine.csv", rows)])
    assert stored_pack("mine").spoilers == ("emotion",)


@pytest.mark.parametrize("way", ["beside", "media folder", "dropped", "zip", "all in a zip"])
def test_media_is_found_and_loses_its_telling_name(workspace, save, clips, tmp_path, way):
    media = {"angry/01.wav": b"one", "sad/02.WAV": b"two"}
    paths = [save("table/clips.csv", CLIPS)]
    if way == "dropped":
        paths += [save(f"{n}/{name[-6:]}", media[name]) for n, name in enumerate(media)]
    elif way == "zip":
        paths.append(zipped(tmp_path / "media.zip", media))
    elif way == "all in a zip":
        paths = [zipped(tmp_path / "all.zip", media | {"clips.csv": CLIPS, "__MACOSX/._x": "x"})]
    else:
        for name, content in media.items():
            save(f"table/{'media/' * (way != 'beside')}{name}", content)
    assert import_files(workspace, paths).skipped == []
    assert clips() == [b"one", b"two"]


def test_a_dropped_file_is_not_taken_for_two_clips_of_the_same_name(workspace, save):
    table = save("0/clips.csv", CLIPS.replace("02.WAV", "01.wav"))
    with pytest.raises(EmoevalError, match=r"line 3: several media files are named '01\.wav'"):
        import_files(workspace, [table, save("1/01.wav", b"one")])


@pytest.mark.parametrize("cell", ["../private.wav", "..\\private.wav", "{}", "link.wav"])
def test_media_cannot_come_from_outside_the_folder(workspace, save, cell):
    private = save("private.wav", b"private")
    table = save("table/clips.csv", f"{HEADER}1,,{cell.format(private)},a|b,a\n")
    (table.parent / "link.wav").symlink_to(private)
    with pytest.raises(EmoevalError, match=r"line 2: the media .* outside the table's folder"):
        import_files(workspace, [table.parent])


def test_a_zip_cannot_lead_outside_itself(workspace, tmp_path):
    link = zipfile.ZipInfo("link.wav")
    link.external_attr = stat.S_IFLNK << 16
    for member in ("../out.wav", link):
        with pytest.raises(EmoevalError, match="is a link or leads outside the archive"):
            import_files(workspace, [zipped(tmp_path / "bad.zip", {member: "../x"})])


def test_a_zip_that_would_unpack_past_the_limit_is_refused(workspace, tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("a.wav", "a")
        archive.getinfo("a.wav").file_size = limits.ARCHIVE_BYTES + 1
    with pytest.raises(EmoevalError, match="unpacked, it is 4,097 MB, over the limit of 4,096 MB"):
        import_files(workspace, [tmp_path / "big.zip"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,Hi,,a|b,a\n1,Ho,,a|b,a", "line 3: the id '1' is already used at line 2"),
        (HEADER + "1,Hi,,glad|sad,mad", "line 2: the reference 'mad' is neither one of the"),
        (HEADER + "1,Hi,,glad|sad,", "line 2: it has no reference"),
        (HEADER + "1,Hi,,glad,glad", "line 2: it needs at least two options"),
        (HEADER + "1,,,a|b,a", "line 2: it shows nothing"),
        (HEADER + "1,,gone.mp4,a|b,a", "line 2: the media 'gone.mp4' is not beside the table"),
        (HEADER + "1,,page.html,a|b,a", "line 2: the media 'page.html' is none of .mp4"),
        ("id,text,label,reference\n1,Hi,Sad,11", "line 2: the reference for Sad is '11', not a"),
        ("id,text,label,reference\n1,Hi,Sad,NaN", "line 2: the reference for Sad is 'NaN'"),
    ],
)
def test_a_bad_item_stops_the_import(workspace, save, content, message):
    with pytest.raises(EmoevalError, match=re.escape(f"mine.csv, {message}")):
        import_files(workspace, [save("mine.csv", content)])


@pytest.mark.parametrize("name", ["eq-bench", "Starter-Dialogues", "../up", ".hidden"])
def test_a_pack_cannot_take_a_public_name_or_a_path(workspace, save, name):
    with pytest.raises(EmoevalError, match=r"one of emoeval's packs|cannot be a pack's name"):
        import_files(workspace, [save("mine.csv", HEADER + "1,Hi,,a|b,a")], name)
    assert not list(workspace.home.glob("*/"))


def test_an_edited_pack_keeps_its_runs_and_says_what_changed(workspace, save, stored_pack):
    items = save("mine.csv", HEADER + "1,Hi,,a|b,a\n2,Ho,,a|b,a\n")
    import_files(workspace, [save("m.csv", "item,reply\n1,a\n2,b\n"), items])
    assert import_files(workspace, [items]).packs[0].status == "unchanged"
    report = import_files(workspace, [save("mine.csv", HEADER + "1,Hi,,a|b,b\n2,Ho,,b|a,a\n")])
    assert stored_pack("mine").item("1").parts[0].reference == ("b",)
    run, _ = read_run(workspace.run_files("mine")[0], stored_pack("mine"))
    assert [(answer.item, answer.reply) for answer in run.answers] == [("1", "a")]
    assert report.remarks[0].endswith("something else, so their answers are kept but left out: 2.")
    with pytest.raises(EmoevalError, match="the pack mine has runs, and none of these items"):
        import_files(workspace, [save("other/mine.csv", HEADER + "1,Else,,x|y,x\n")])
