"""Cells as people and spreadsheets write them are read right, or refused with the cause."""

import pytest

import emoeval
from tests.command import emoeval as command
from tests.command import emoeval_json
from tests.imports import field


def test_a_full_stop_after_a_label_makes_no_new_class(save):
    emoeval_json("import", save("mine.csv", "text,label\nGo,sad.\nHm,sad\nOh,calm\n"))
    items = emoeval.items("mine")
    assert list(items["reference"]) == ["sad", "sad", "calm"]
    assert items["options"][0] == "calm | sad"


def test_a_class_number_in_full_width_digits_is_that_class(save):
    items = save("mine.csv", "id,text,label,label_text\na,Go,0,calm\nb,Hm,1,sad\n")
    emoeval_json("import", items, save("m.csv", "id,prediction\na,0\nb,\uff11\n"), "--pack", "mine")
    assert emoeval.leaderboard("mine").set_index("run")["score"]["m"] == 100


@pytest.mark.parametrize("cell", ["(2.5)", "2.5-"])
@pytest.mark.parametrize("is_predicted", [True, False])
def test_an_accountants_negative_is_never_taken_for_a_class_or_prose(save, cell, is_predicted):
    right, said = ("-2.5", cell) if is_predicted else (cell, "-2.5")
    items = save("mine.csv", f"id,text,label\na,Go,{right}\nb,Hm,1.5\n")
    answers = save("m.csv", f"id,prediction\na,{said}\nb,1\n")
    done = command("import", items, answers, "--pack", "mine")
    assert done.returncode == 1
    assert f"{cell!r} may be a negative number; if so, write it as -2.5" in done.stderr


def test_folders_are_not_taken_for_classes_where_the_named_table_is_empty(tmp_path):
    field.iemocap(tmp_path)
    (tmp_path / "IEMOCAP" / "iemocap.csv").write_text("")
    done = command("import", tmp_path / "IEMOCAP", "--column", "media=wav_file")
    assert done.returncode == 1
    assert "iemocap.csv: it is empty" in done.stderr


@pytest.mark.parametrize(
    "text", ["id,val,val_hat\na,1,4\nb,7,7\n", "id,val,output_tokens\na,4,9\nb,7,9\n"]
)
def test_a_mark_such_as_hat_picks_the_predictions_only_beside_a_ratings_name(save, text):
    emoeval.add_pack("mine", save("t.csv", "id,text,val\na,Go,1\nb,Yay,7\n"), rate=["val"])
    emoeval_json("import", save("m.csv", text), "--pack", "mine")
    assert list(emoeval.results("mine").query("model == 'm'")["score"]) == [50, 100]


@pytest.fixture
def valence(save):
    items = save("t.csv", "id,text,valence\na,Go,1.04\nb,Yay,7\n")
    emoeval.add_pack("mine", items, rate=["valence"])


@pytest.mark.parametrize(
    "text",
    [
        "id,valence,wav2vec\na,1.04,4\nb,7,7\n",
        "id,valence,llm\na,1.0,valence: 4\nb,7,valence: 7\n",  # rounded references
        "id,valence,valence_model\na,2,4\nb,6,7\n",  # references of another edition
    ],
)
def test_references_are_never_taken_for_the_predictions_beside_them(save, valence, text):
    done = command("import", save("m.csv", text), "--pack", "mine")
    assert done.returncode == 1
    assert "m.csv: valence may hold the references of mine" in done.stderr
    assert "as in pred_valence" in done.stderr


def test_references_are_recognised_though_the_pack_has_corrected_one(save):
    def table(name, header, row):
        return save(name, "\n".join([header, *map(row.format, range(10))]))

    items = table("t.csv", "id,text,valence", "a{0},Go {0},{0}")
    emoeval.add_pack("mine", items, rate=["valence"])
    for header, is_refused in ("id,valence,wav2vec", True), ("id,valence_true,valence", False):
        answers = table("m.csv", header, "a{0},{0},4")
        answers.write_text(answers.read_text().replace("a0,0", "a0,3"))
        done = command("import", answers, "--pack", "mine")
        assert ("may hold the references" in done.stderr) == is_refused
    assert list(emoeval.results("mine").query("model == 'm'")["reply"]) == ["valence: 4.0"] * 10


def test_references_in_columns_of_0_and_1_are_not_taken_for_predictions_either(save):
    emoeval.add_pack("mine", save("t.csv", "id,text,anger,joy\n1,Go,1,0\n2,Yay,0,1\n"))
    answers = save("m.csv", "id,anger,joy,bert\n1,1,0,joy\n2,0,1,joy\n")
    assert "may hold the references" in command("import", answers, "--pack", "mine").stderr


def test_predictions_are_read_beside_references_of_another_name(save, valence):
    answers = save("m.csv", "id,valence_true,valence\na,1.04,4.04\nb,7,7\n")
    emoeval_json("import", answers, "--pack", "mine")
    assert list(emoeval.results("mine").query("model == 'm'")["score"]) == pytest.approx([50, 100])


@pytest.mark.parametrize("flags", [[], ["--table", "stimuli.csv"]])
@pytest.mark.parametrize(
    ("items", "fault"),
    [("id,text,Feeling\n1,Go,anger\n", "columns id, text and Feeling"), ("id,text\n", "no rows")],
)
def test_a_folder_whose_items_lack_a_column_names_that_table(save, flags, items, fault):
    save("study/results/m.csv", "id,reply\n1,anger\n")
    done = command("import", save("study/stimuli.csv", items).parent, "--pack", "mine", *flags)
    assert done.stderr.startswith("study/stimuli.csv: the answers need a table of items, but it")
    assert fault in done.stderr
