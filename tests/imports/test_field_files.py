"""The field's datasets go from their own files to a paper's table, in three commands or fewer."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import emoeval
from emoeval.analysis.library import Library
from emoeval.store.workspace import Workspace
from tests.command import emoeval as command
from tests.command import emoeval_json
from tests.imports import field

MODELS = ("alpha", "beta")
TEST_SPLIT = "tag:Split_Set:test1"
DIMENSIONS = ["EmoAct", "EmoVal", "EmoDom"]
OPTIONS = ["choice_1", "choice_2", "choice_3"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (folder := tmp_path / "files").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(params=["commands", "python"])
def bring_in(request):
    """Import the pack `mine` and both runs, by the commands or by the keywords that are given."""

    def bring_in(commands, items, pack_keywords, runs, **run_keywords):
        assert len(commands) <= 2  # the third command writes the table
        if request.param == "commands":
            for line in commands:
                emoeval_json("import", *shlex.split(line), "--pack", "mine")
            return
        emoeval.add_pack("mine", items, **pack_keywords)
        for path in runs:
            emoeval.add_run("mine", path, **run_keywords)

    return bring_in


def pack():
    return Library(Workspace()).pack("mine")


def board(*options):
    return {row["run"]: row for row in emoeval_json("leaderboard", "mine", *options)["rows"]}


def check_table(scores, clusters, *options):
    """The exported table has the means of these scores by item, and SciPy's test of their gap."""
    emoeval_json("table", "--model", *MODELS, "--out", "table.csv", *options)
    row = pd.read_csv("table.csv").set_index("pack").loc["mine"]
    gaps = scores["alpha"] - scores["beta"]
    assert [row["items"], row["alpha"], row["beta"], row["difference"]] == pytest.approx(
        [len(gaps), scores["alpha"].mean(), scores["beta"].mean(), gaps.mean()]
    )
    if clusters is not None:
        by_cluster = pd.Series(gaps).groupby(clusters).agg(["sum", "size"]).to_numpy().T
        resampled = stats.bootstrap(
            tuple(by_cluster),
            lambda sums, sizes, axis: sums.sum(axis) / sizes.sum(axis),
            paired=True,
            method="percentile",
            rng=np.random.default_rng(0),
        ).bootstrap_distribution
        # No test can give less than the chance that all differing clusters favour one model.
        p_value = max(2 * (resampled <= 0).mean(), 2.0 ** (1 - np.count_nonzero(by_cluster[0])))
        assert row["p_value"] == pytest.approx(p_value, abs=0.005)  # both draw at random
    elif set(gaps) <= {-100, 0, 100}:
        test = stats.binomtest(int((gaps > 0).sum()), int((gaps != 0).sum()))
        assert row["p_value"] == pytest.approx(test.pvalue)
    else:
        assert row["p_value"] == pytest.approx(stats.ttest_rel(*scores.values()).pvalue)


def check_choices(truth, *options):
    right, rows = truth.references, board(*options)
    for model, said in truth.predictions.items():
        assert rows[model]["readable"] == len(right)
        assert [
            rows[model]["metrics"][name] for name in ("uar", "macro_f1", "f1")
        ] == pytest.approx(
            [
                metrics.balanced_accuracy_score(right, said),
                metrics.f1_score(right, said, average="macro"),
                metrics.f1_score(right, said, average="weighted"),
            ]
        )
    scores = {model: 100.0 * (said == right) for model, said in truth.predictions.items()}
    check_table(scores, truth.clusters, *options)


def check_sets(truth):
    right, rows, scores = truth.references, board(), {}
    for model, said in truth.predictions.items():
        assert rows[model]["readable"] == len(right)
        assert [rows[model]["metrics"][name] for name in ("micro_f1", "macro_f1")] == pytest.approx(
            [
                metrics.f1_score(right, said, average="micro"),
                metrics.f1_score(right, said, average="macro", zero_division=0),
            ]
        )
        scores[model] = 100 * metrics.f1_score(right.T, said.T, average=None, zero_division=1)
    check_table(scores, None)


def rating_figures(right, said):
    spread = right.var() + said.var() + (right.mean() - said.mean()) ** 2
    r = stats.pearsonr(right, said).statistic
    ccc = 2 * r * right.std() * said.std() / spread
    return {"pearson": r, "ccc": ccc, "mean_gap": metrics.mean_absolute_error(right, said)}


def closeness(truth):
    """Each item's score, on a scale that is six wide."""
    gaps = {model: abs(said - truth.references) for model, said in truth.predictions.items()}
    return {model: 100 - 100 / 6 * x.reshape(len(x), -1).mean(axis=1) for model, x in gaps.items()}


def test_iemocap_merges_and_drops_its_codes_and_reads_words_for_them(here, bring_in):
    truth = field.iemocap(here)
    bring_in(
        ["IEMOCAP --column media=wav_file --relabel exc=hap --relabel xxx=", "alpha.csv beta.csv"],
        "IEMOCAP",
        {"columns": {"media": "wav_file"}, "relabel": {"exc": "hap", "xxx": ""}},
        ["alpha.csv", "beta.csv"],
    )
    assert pack().items[0].option_labels == [("ang", "hap", "neu", "sad")]
    assert (pack().cluster, len({item.tags["speaker"] for item in pack().items})) == ("speaker", 10)
    check_choices(truth)


def test_msp_podcasts_letters_are_scored_on_one_split(here, bring_in):
    truth, _ = field.msp_podcast(here)
    runs = [f"classes/{model}.csv" for model in MODELS]
    commands = ["MSP --column reference=EmoClass", " ".join(runs)]
    bring_in(commands, "MSP", {"columns": {"reference": "EmoClass"}}, runs)
    assert (pack().cluster, pack().items[0].question) == ("spkrid", "Which emotion fits best?")
    check_choices(truth, "--filter", TEST_SPLIT)


def test_msp_podcasts_ratings_are_predicted_in_columns_of_the_same_names(here, bring_in):
    _, truth = field.msp_podcast(here)
    commands = ["MSP --rate EmoAct --rate EmoVal --rate EmoDom", "ratings"]
    bring_in(commands, "MSP", {"rate": DIMENSIONS}, [f"ratings/{model}.csv" for model in MODELS])
    rows = board("--classes", "--filter", TEST_SPLIT)
    for model, said in truth.predictions.items():
        for n, name in enumerate(DIMENSIONS):
            expected = rating_figures(truth.references[:, n], said[:, n])
            assert rows[model]["classes"][name] == pytest.approx(expected)
    check_table(closeness(truth), truth.clusters, "--filter", TEST_SPLIT)
    assert "pearson" not in rows["baseline-word-prior"]["metrics"]  # it reads nothing
    emoeval_json("export", "mine", "--filter", TEST_SPLIT, "--metric", "ccc", "--out", "t.md")
    printed = (here / "t.md").read_text("utf-8")
    each = [f"**{100 * rows['alpha']['classes'][name]['ccc']:.2f}**" for name in DIMENSIONS]
    assert "| EmoAct | EmoVal | EmoDom |" in printed
    assert " | ".join(each) in printed
    assert "resamples of 10 speakers" in printed
    emoeval_json("export", "mine", "--filter", TEST_SPLIT, "--metric", "ccc", "--out", "t.tex")
    assert (here / "t.tex").read_text("utf-8").count("toprule") == 1  # it fits across a page


def test_go_emotions_has_no_header_and_numbers_for_its_labels(here, bring_in):
    truth = field.go_emotions(here)
    flags = "--no-header --names emotions.txt --column text=1 --column reference=2 --column id=3"
    columns = {"text": 1, "reference": 2, "id": 3}
    keywords = {"header": False, "names": "emotions.txt", "columns": columns}
    runs = ["alpha.csv", "beta.jsonl"]
    bring_in([f"test.tsv {flags}", " ".join(runs)], "test.tsv", keywords, runs)
    assert [item.text for item in pack().items[:2]] == ['"Never again.', 'That was a "gift"']
    assert pack().items[0].option_labels == [tuple(field.GO_EMOTIONS)]
    check_sets(truth)


def test_semeval_has_a_column_for_each_label(here, bring_in):
    truth, gold = field.semeval(here), "2018-E-c-En-test-gold.txt"
    bring_in([gold, "alpha.txt beta.txt --answers"], gold, {}, ["alpha.txt", "beta.txt"])
    check_sets(truth)


def test_class_numbers_take_the_names_beside_them(here, bring_in):
    truth = field.label_text(here)
    bring_in(["test.jsonl alpha.csv beta.csv"], "test.jsonl", {}, ["alpha.csv", "beta.csv"])
    assert pack().items[0].option_labels == [("sadness", "joy", "love", "anger")]
    check_choices(truth)


def test_moseis_thirds_are_one_rating_and_not_nineteen_classes(here, bring_in):
    truth, columns = field.mosei(here), {"id": ["video_id", "clip_id"]}
    commands = ["label.csv alpha.csv beta.csv --column id=video_id --column id=clip_id"]
    runs = ["alpha.csv", "beta.csv"]
    bring_in(commands, "label.csv", {"columns": columns}, runs, columns=columns)
    right, rows = truth.references, board()
    for model, said in truth.predictions.items():
        expected = rating_figures(right, said) | {
            "acc_2": metrics.accuracy_score(right[right != 0] > 0, said[right != 0] > 0),
            "acc_7": metrics.accuracy_score(right.round(), said.clip(-3, 3).round()),
        }
        assert {name: rows[model]["metrics"][name] for name in expected} == pytest.approx(expected)
    check_table(closeness(truth), truth.clusters)
    emoeval_json("export", "mine", "--out", "t.tex")
    assert (here / "t.tex").read_text("utf-8").count("toprule") == 1  # it fits across a page


def test_a_project_folder_gives_the_table_that_is_picked_and_its_results(here, bring_in):
    truth, question = field.project(here), "How does she sound?"
    columns = {"media": "clip", "reference": "EmoClass", "question": question}
    pairs = [*columns.items(), *(("options", name) for name in OPTIONS)]
    flags = " ".join(f"--column '{name}={source}'" for name, source in pairs)
    bring_in(
        [f"study --table stimuli.csv {flags}"],
        "study/stimuli.csv",
        {"columns": columns | {"options": OPTIONS}},
        ["study/results"],
    )
    assert {(item.question, item.media.kind) for item in pack().items} == {(question, "audio")}
    check_choices(truth)


# Smaller files, each with one thing that was misread or refused.


def given(here, **files):
    for name, text in files.items():
        (here / ".".join(name.rsplit("_", 1))).write_text(text, "utf-8")


def references():
    return list(emoeval.items("mine")["reference"])


def answered(column="predicted", model="m"):
    return list(emoeval.results("mine").query("model == @model")[column].fillna("-"))


LINES = "id,text,label\n1,Go,angry\n2,Yay,happy\n3,Oh,sad\n"
FLAGS = "id,text,anger,joy\n1,Go,1,0\n2,Yay,0,1\n3,Hm,0,0\n"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (FLAGS, "--kind labels --column options=anger|joy", ["anger", "joy", ""]),
        (FLAGS.replace(",1,0", ",1.00e+00,0.0"), "", ["anger", "joy", ""]),
        ("text,label\nGo,1E+00\nYay,0E+00\n", "--names names.txt", ["down", "up"]),
        ("text,label\nGo,2.5E+00\nYay,-1E+00\n", "", [2.5, -1]),
        (FLAGS, "--relabel anger=joy --relabel joy=anger", ["joy", "anger", ""]),
        ('text\tlabel\n"Go.\tanger\nHm\tcalm\nOh"\twoe\n', "", ["anger", "calm", "woe"]),
        ('text\tlabel\n"Go,\nnow"\t"anger"\n"Hm"\t"calm"\n', "", ["anger", "calm"]),
        (
            'text,label\nGo,"{""choices"":[""anger"",""fear""]}"\nYay,joy',
            "",
            ["anger | fear", "joy"],
        ),
        ("id,annotator,text,label\n1,a,Go,x\n1,b,Go,y\n1,c,Go,y\n2,a,Hm,x", "", ["y", "x"]),
        (
            "id,annotator,text,label\n1,Ada,Go,x\n1,ada,Go,x\n1,b,Go,y\n2,b,Hm,x",
            "",
            ["x or y", "x"],
        ),
        ("text,label\nGo,1.0\nHm,-1\nYay,0\n", "--names names.txt", ["down", "up"]),
        ("text,label\nGo,1\nYay,0\n", "--names names.txt --relabel up=high", ["down", "high"]),
        ("text,label\nGo,1\nYay,0\n", "--names names.txt --relabel 0=high", ["down", "high"]),
        ("text,label\nGo,ang\nHm,neu\n", "--column options=angry|neutral", ["angry", "neutral"]),
        ("text,options,reference\nGo,xx|up|on|in,C\nHm,xx|up|on,A\n", "--relabel xx=", ["on"]),
        ("id,label\n1,x\n2,y\n", "--column reference=label", ["x", "y"]),
    ],
)
def test_references_are_read_as_datasets_write_them(here, text, flags, expected):
    given(here, t_csv=text, names_txt="up\r\ndown\r\n")
    emoeval_json("import", "t.csv", "--pack", "mine", *flags.split())
    assert references() == expected


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        ('text,label\nGo,"1,5"\nHm,2\n', "", "may be several labels or one rating; add --names"),
        ("text,label\nGo,2\nHm,0\n", "--names names.txt", "line 2: its label '2' is none of the 2"),
        ("text,label\nGo,1\n", "--names gone.txt", "gone.txt cannot be read"),
        ("text,label,label_text\nGo,1,up\nHm,1,down\n", "", "line 3: it calls 1 'down'"),
        (FLAGS + "4,Grr,3,0\n", "", "line 5: its anger is '3', not 0 or 1"),
        ("id,text\n1,Go\n", "--kind labels --column options=a|b", "has no column of references"),
        ("text,label\nGo,B\n", "--column options=A|C|D", "the reference 'B' is neither"),
        ("Go,1\nHm,0\n", "", "add --no-header if the first row is data"),
        ("text,options,reference\nGo,x|y|z,x\n", "--relabel x=", "every row is dropped"),
        (LINES, "--relabel sad", "--relabel takes OLD=NEW"),
        (LINES, "--column text=id --column text=label", "text can come from one column only"),
        (LINES, "--table other.csv", "There is no table 'other.csv'"),
    ],
)
def test_an_ambiguous_or_broken_table_says_what_settles_it(here, text, flags, said):
    given(here, t_csv=text, names_txt="up\ndown")
    assert said in command("import", "t.csv", *flags.split()).stderr


def test_predictions_in_a_copy_of_the_table_never_replace_the_references(here):
    given(here, gold_csv=FLAGS, m_csv=FLAGS.replace("Hm,0,0", "Hm,1,0"))
    emoeval_json("import", "gold.csv", "--pack", "mine")
    assert "add --answers, or --kind labels" in command("import", "m.csv", "--pack", "mine").stderr
    emoeval_json("import", "m.csv", "--pack", "mine", "--model", "m")
    assert (references(), answered("score")) == (["anger", "joy", ""], [100, 100, 0])


def test_a_label_with_no_prediction_is_not_taken_to_be_absent_in_silence(here):
    given(here, gold_csv=FLAGS, m_csv="id,anger,joy\n1,,0\n")
    assert "line 2: the probability of anger is ''" in command("import", "gold.csv", "m.csv").stderr
    given(here, gold_csv="id,text,anger,fear,joy\n1,Go,1,0,0\n", m_csv="id,anger,joy\n1,1,0\n")
    assert "it has no column for fear" in command("import", "gold.csv", "m.csv").stdout


def test_a_folder_of_several_tables_asks_which_has_the_items(here):
    field.project(here)
    assert "pick the items with --table" in command("import", "study").stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,p_angry,p_happy,p_sad\n1,,.2,.1\n2,.1,.8,\n3,0,0,0\n", ["-", "happy", "-"]),
        ("id,prob_angry,prob_happy,prob_sad\n1,.2,.1,.7\n", ["sad"]),
        ("id,p_exc,p_sad\n1,.6,.2\n", ["-"]),
        ("id,prediction\n1,\"[[{'label': 'ang', 'score': 0.4}]]\"\n", ["angry"]),
        ('{"id": 1, "labels": ["生气/angry", "难过/sad"], "scores": [1e-3, 0.999]}', ["sad"]),
        ('{"id": 1, "prediction": {"labels": ["sad", "hap"], "scores": [0.1, 0.9]}}', ["happy"]),
    ],
)
def test_an_answer_comes_only_from_probabilities_that_cover_it(here, text, expected):
    given(here, items_csv=LINES, m_csv=text)
    emoeval_json("import", "items.csv", "m.csv", "--pack", "mine")
    assert [each or "-" for each in answered()] == expected


@pytest.mark.parametrize("key", ["filename", "note"])
def test_results_beside_their_references_make_a_pack_that_later_results_join(here, key):
    text = f"{key},sentence,emotion,prediction\na.wav,Go,anger,anger\nb.wav,Oh,sadness,anger\n"
    text = text if key == "filename" else text.replace(".wav", "")
    given(here, m_csv=text, n_csv=text.replace("sadness,anger", "sadness,sad"))
    emoeval_json("import", "m.csv", "n.csv", "--pack", "mine")
    assert (answered("score"), answered("score", "n")) == ([100, 0], [100, 100])
    assert "prediction" not in pack().items[0].tags


def test_rows_keep_their_numbers_when_others_are_dropped(here):
    given(here, t_csv="text,label\nHm,xxx\nGo,ang\nOh,sad\n")
    emoeval.add_pack("mine", "t.csv", relabel={"xxx": ""})
    assert list(pack().by_id) == ["row-2", "row-3"]


def test_a_clip_of_another_video_is_not_taken_for_one_with_its_number(here):
    given(here, t_csv="id,text,label\nv/1,Go,x\nv/2,Oh,y\n", m_csv="id,reply\nw/1,y\nv/2,y\n")
    assert emoeval_json("import", "t.csv", "m.csv")["answers"] == 1


def test_a_pack_with_runs_keeps_its_question_unless_another_is_given(here):
    given(here, t_csv=LINES, m_csv="id,reply\n1,angry\n")
    emoeval_json("import", "t.csv", "m.csv", "--pack", "mine", "--column", "question=Which mood?")
    assert emoeval_json("import", "t.csv", "--pack", "mine")["packs"][0]["status"] == "unchanged"


def test_speakers_and_tags_that_differ_in_case_or_spaces_are_one(here):
    rows = '1,"Ada Lee: Hi\nada  lee: Ho",x,s1,Ada\n2,Bo: Hm,y,s2,ADA \n3,Bo: Oh,y,s1,Bo\n'
    given(here, t_csv="id,dialogue,label,session,Speaker_ID\n" + rows)
    emoeval.add_pack("mine", "t.csv")
    assert [turn.speaker for turn in pack().items[0].turns] == ["Ada Lee"] * 2
    assert [item.tags[pack().cluster] for item in pack().items] == ["Ada", "Ada", "Bo"]


def test_emobench_ms_laughter_csv_is_a_pack_of_explanations_and_a_run(here):
    rows = "1.mp4,He slips.,They laugh because he slips on stage.\n2.mp4,,The pun surprises them.\n"
    given(here, m_csv="video,prediction,expected\n" + rows)
    report = emoeval_json("import", "m.csv", "--pack", "mine")
    assert (report["answers"], pack().reference_texts) == (2, True)
    assert "The pun surprises them." in [item.expected for item in pack().items]


def test_macro_f1_divides_every_runs_labels_by_the_same_count(here):
    gold = "id,text,anger,fear,joy\n1,Go,1,0,0\n2,Yay,0,0,1\n"
    given(here, gold_csv=gold, m_csv="id,reply\n1,anger\n2,joy\n")
    given(here, n_csv='id,reply\n1,"anger, fear"\n2,joy\n')
    emoeval_json("import", "gold.csv", "m.csv", "n.csv", "--pack", "mine")
    assert [board()[run]["metrics"]["macro_f1"] for run in "mn"] == pytest.approx([2 / 3, 2 / 3])


CLIPS = ["Ses01F_impro01_F000", "Ses01F_impro01_M001", "Ses01M_script01_1b_F002"]
UTTERANCES = "id,text,label,session\n{},Go,ang,1\n{},Yay,hap,1\n{},Oh,sad,2\n".format(*CLIPS)


def test_iemocaps_speakers_are_read_from_the_names_of_its_clips(here):
    given(here, t_csv=UTTERANCES)
    emoeval.add_pack("mine", "t.csv")
    assert [item.tags[pack().cluster] for item in pack().items] == ["Ses01F", "Ses01M", "Ses01F"]


@pytest.mark.parametrize(
    "text",
    [
        ",utt_id,pred\n0,{2},ang\n1,{1},hap\n",
        "clip,response\n{2},ang\n{1},hap\n",
        "id,label,y_pred\n{2},sad,ang\n{1},hap,hap\n",
        "name,text,predicted_label\n{2},oh,ang\n{1},yay,hap\n",
        "utterance,ang,hap,sad\n{2},.8,.1,.1\n{1},.1,.8,.1\n",
    ],
)
def test_predictions_find_their_items_whatever_their_columns_are_called(here, text):
    given(here, t_csv=UTTERANCES, m_csv=text.format(*CLIPS))
    emoeval.add_pack("mine", "t.csv")
    emoeval.add_run("mine", "m.csv")
    said = emoeval.results("mine").query("model == 'm'").set_index("item")["predicted"]
    assert said.to_dict() == {CLIPS[2]: "ang", CLIPS[1]: "hap"}


def test_predictions_find_their_items_by_an_id_that_became_a_tag(here):
    given(here, t_csv="utt_id,spk_id,text,label\nu1,a,Go,ang\nu2,a,Yay,hap\nu3,b,Oh,sad\n")
    given(here, m_csv="utt_id,pred\nu3,ang\nu1,ang\n", other_csv="id,pred\nb,sad\n")
    emoeval.add_pack("mine", "t.csv")
    emoeval.add_run("mine", "m.csv")
    said = emoeval.results("mine").query("model == 'm'").set_index("text")["score"]
    assert said.to_dict() == {"Oh": 0, "Go": 100}
    with pytest.raises(emoeval.EmoevalError, match="no item with that id"):
        emoeval.add_run("mine", "other.csv")


def test_references_beside_predictions_of_the_same_name_are_not_taken_for_them(here):
    given(here, t_csv="id,text,val,act\n1,Go,1,7\n2,Yay,7,1\n")
    given(here, m_csv="id,val,act,pred_val,act_pred\n1,1,7,4,4\n2,7,1,7,1\n")
    emoeval.add_pack("mine", "t.csv", rate=["val", "act"])
    emoeval_json("import", "m.csv", "--pack", "mine")
    assert answered("score") == [50, 100]


def test_any_columns_can_be_named_as_the_probabilities(here):
    given(here, t_csv=LINES, m_csv="id,first,second\n1,.9,.1\n2,.2,.8\n")
    emoeval.add_pack("mine", "t.csv")
    emoeval.add_run("mine", "m.csv", columns={"p_angry": "first", "p_sad": "second"})
    assert answered() == ["angry", "sad"]


def test_a_count_of_rows_is_not_taken_for_ids(here):
    given(here, t_csv=LINES, m_csv="index,pred\n0,angry\n1,happy\n2,sad\n")
    emoeval.add_pack("mine", "t.csv")
    assert "say which is which" in command("import", "m.csv", "--pack", "mine").stderr


RATED = "id,text,label\n1,Go,-2.5\n2,Yay,3\n"


@pytest.mark.parametrize(
    ("text", "returned", "expected"),
    [
        (LINES, np.array(["sad"]), "sad"),
        (RATED, np.array([1.5], "float32"), 1.5),
        (RATED, np.array([[4]]), 4),
    ],
)
def test_a_function_may_return_a_batch_of_one_prediction(here, text, returned, expected):
    given(here, t_csv=text)
    emoeval.add_pack("mine", "t.csv")
    emoeval.run("mine", lambda question: returned, name="m")
    assert set(answered()) == {expected}


@pytest.mark.parametrize("returned", [{"valence": 1.5}, [{"label": "positive", "score": 0.9}]])
def test_numbers_for_other_things_than_the_ratings_fail_and_do_not_score_zero(here, returned):
    given(here, t_csv=RATED)
    emoeval.add_pack("mine", "t.csv")
    assert emoeval.run("mine", lambda question: returned, name="m")["failed"] == 2


def test_the_table_says_where_a_model_wrote_the_items(here):
    emoeval_json("table", "--model", "Claude", "--out", "t.md")
    said = "Claude, or a version of it, wrote the items of Starter clips."
    assert said in (here / "t.md").read_text("utf-8")


@pytest.mark.parametrize("cell", ["4", "[4]", "[[4.]]", "tensor(4.)", "tensor([4.0000])"])
def test_a_regressors_number_is_read_as_pandas_saves_it(here, cell):
    given(here, t_csv=RATED, m_csv=f"id,pred\n2,{cell}\n")
    emoeval_json("import", "t.csv", "m.csv", "--pack", "mine")
    assert answered() == [4]
