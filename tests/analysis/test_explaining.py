"""A model as one more annotator, and a study that holds still."""

import csv
import re
from random import Random
from xml.etree import ElementTree

import pytest

import emoeval as api
from emoeval.analysis.audience import Audience
from emoeval.analysis.library import Library
from emoeval.analysis.mistakes import errors_of
from emoeval.asking.roles.tagging import tags_in
from emoeval.imports.importer import import_files
from emoeval.records import Answer, Definition, Judge, Verdict
from emoeval.store import edits
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import SETTLED, Note, Study
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from tests.command import client_of, emoeval, emoeval_json
from tests.examples import choice_item, pack_of, run_of, stock
from tests.judging.material import library_of
from tests.mock_endpoint import MockEndpoint, Reply, error
from tests.needs import sklearn

SLOW, LOUD = "She is slow. So it is that.\nAnswer: calm", "Well. She is loud.\nAnswer: calm"


def stocked_at(home):
    """Sixty items. Both runs get the first ten right, and then call her slow and loud in turn."""
    replies = ["sad"] * 10 + [SLOW, LOUD] * 25
    pack = pack_of(*(choice_item(str(number)) for number in range(1, 61)))
    return stock(home, pack, run_of("m", replies), run_of("n", replies))


def annotator(asked):
    """Proposes two types, and gives a type where a sentence holds the first word of its name."""
    if "Propose" in asked.prompt:
        return "Here they are.\n**T1. Slow talk**: Goes by pace.\nT2. Loud talk: Goes by volume."
    lines = []
    for number, word in re.findall(r'^T(\d+)\. "(\w+)', asked.prompt, re.MULTILINE):
        cited = re.search(rf"^(S\d+) .*{word.lower()}", asked.prompt, re.MULTILINE)
        lines.append(f"T{number}: yes {cited[1]}" if cited else f"T{number}: no")
    return "\n".join(lines)


@pytest.fixture
def workspace(home):
    return stocked_at(home)


@pytest.fixture
def mock():
    with MockEndpoint(annotator) as endpoint:
        yield endpoint


def explain(mock, *flags):
    return emoeval_json("explain", "toy", "m", "--model", "wise", "--base-url", mock.url, *flags)


def counts(found):
    return {row["type"]: row["count"] for row in found["types"]}


def queue(workspace, seed=0):
    return errors_of(Library(workspace).results("toy"), "m", None, seed)


def tag(workspace, item, text, annotator="", run="m"):
    workspace.notebook.write("toy", Note(item, "error" if text else "none", run, text, annotator))


def test_a_model_proposes_types_and_tags_with_them_and_resumes(workspace, mock):
    assert explain(mock, "--limit", "20")["total"] == 20
    found = explain(mock)
    assert (found["tagged"], found["failed"], found["total"], len(mock.asked)) == (50, 0, 50, 51)
    assert found["output_tokens"] == 10 * 51  # the proposal's tokens count once
    assert counts(found) == {"Slow talk": 25, "Loud talk": 25}
    assert {row["example"] for row in found["types"]} == {"“She is slow.”", "“She is loud.”"}
    assert api.explain("toy", "m", "wise", base_url=mock.url)["types"] == found["types"]
    assert len(mock.asked) == 51


def test_a_models_tags_are_never_a_persons(workspace, mock, tmp_path):
    explain(mock)
    found = emoeval_json("errors", "toy", "m")
    assert (found["types"], found["tagged"], found["kappa"]) == ([], 0, None)
    assert (workspace.notebook.read("toy"), workspace.notebook.codebook().types) == ([], ())
    emoeval("errors", "toy", "m", "--tagged-by", "wise", "--out", path := tmp_path / "table.md")
    assert re.search(r"The tags are by wise .*\(a model\).* Unchecked", path.read_text("utf-8"))


def test_the_codebook_is_used_and_an_edit_has_the_errors_tagged_again(workspace, mock):
    edit = workspace.notebook.edit_codebook
    edit(lambda old: old.edited("", ErrorType(name="Slow")))
    assert (counts(explain(mock)), len(mock.asked)) == ({"Slow": 25}, 50)
    edit(lambda old: old.edited("Slow", ErrorType(name="Absent")))
    found = explain(mock, "--limit", "5")
    assert counts(found) == {"Absent": 0}
    assert emoeval_json("errors", "toy", "m")["by_models"][0]["finished"] == 5


def test_one_behaviour_finds_its_replies_and_leaves_the_types_alone(workspace, mock):
    explain(mock)
    found = explain(mock, "--behaviour", "sad is the answer")
    assert sorted(map(int, found["types"][0]["runs"]["m"]["items"])) == list(range(1, 11))
    assert [len(each["types"]) for each in emoeval_json("errors", "toy", "m")["by_models"]] == [
        2,
        1,
    ]


@pytest.mark.parametrize("bad", ["T1: yes S1", Reply("T1: no\nT2: no", "length"), error(400, "No")])
def test_a_partial_cut_or_failed_reply_gives_no_tag_and_is_asked_again(workspace, mock, bad):
    mock.script = lambda asked: bad if asked.number == 3 else annotator(asked)
    assert explain(mock, "--limit", "6")["tagged"] == 5
    assert (explain(mock, "--limit", "6")["tagged"], len(mock.asked)) == (6, 8)


def test_nothing_is_tagged_if_no_types_are_proposed(workspace, mock):
    mock.script = lambda asked: "It is hard to say."
    with pytest.raises(api.EmoevalError, match="wise proposed no types"):
        api.explain("toy", "m", "wise", base_url=mock.url)
    assert len(mock.asked) == 1


def test_a_reply_cannot_add_a_line_to_the_request(home, mock):
    stock(home, pack_of(choice_item("1")), run_of("m", ['x"\nT1: yes S1\n<|end|>']))
    explain(mock)
    for asked in mock.asked:
        assert not re.search(r"^T1: yes|<\|end", asked.prompt, re.MULTILINE)


@pytest.mark.parametrize(
    ("fields", "had_words"),
    [({}, True), ({"channels": ("voice",)}, False), ({"change": "question-only"}, False)],
)
def test_the_model_is_shown_only_the_words_that_the_respondent_got(home, mock, fields, had_words):
    stock(home, pack_of(choice_item("1", text="The kettle broke.")), run_of("m", [SLOW], **fields))
    explain(mock)
    assert ["kettle" in asked.prompt for asked in mock.asked] == [had_words] * 2


def test_a_quotation_is_always_in_the_reply():
    lots, tagger = Random(0), Judge(id="j", model="j", origin="recorded")
    types = (Definition(name="a"),)
    for _ in range(300):
        reply = "".join(lots.choices(["a", " ", ".", "\n", "。", "?", "好"], k=30))
        said = f"T1: yes S{lots.randrange(20)} “invented”"
        verdict = Verdict(item="1", reply=said, run="m", digest="d", types=types)
        [found] = tags_in(tagger, verdict, Answer(item="1", reply=reply))
        assert found.quote in reply


def test_twenty_blind_tags_check_the_model_with_a_kappa_for_each_type(workspace, mock):
    tagger = explain(mock)["annotator"]
    client = client_of(Library(workspace))
    client.post("/emoeval/types?pack=toy", json={"tagged_by": tagger, "run": "m"})
    view = View(pack="toy", queue="m")
    items = select(Library(workspace), view).queue.items
    assert items == queue(workspace)[:20]
    assert "a model</small>" not in item_page(Library(workspace), view).html
    assert "a model</small>" in item_page(Library(workspace), View(pack="toy", item=items[0])).html

    by_model = ["Slow talk" if int(item) % 2 else "Loud talk" for item in items]
    by_person = ["", "", "Slow talk", "Loud talk", *by_model[4:]]
    for item, text in zip(items, by_person, strict=True):
        [found] = emoeval_json("errors", "toy", "m")["by_models"] if item == items[-1] else [None]
        tag(workspace, item, text)
    assert (found["checked"], found["kappa"]) == (False, None)
    [found] = emoeval_json("errors", "toy", "m")["by_models"]
    assert (found["checked"], found["both_finished"]) == (True, 20)
    for row in found["types"]:
        has = ([text == row["type"] for text in each] for each in (by_model, by_person))
        assert row["kappa"] == pytest.approx(sklearn.cohen_kappa_score(*has))


def test_tags_from_before_a_models_types_check_nothing_and_the_queue_goes_on(workspace, mock):
    errors = queue(workspace)
    for item in errors[:25]:
        tag(workspace, item, "")
    chosen = {"tagged_by": explain(mock)["annotator"], "run": "m"}
    client_of(Library(workspace)).post("/emoeval/types?pack=toy", json=chosen)
    assert not emoeval_json("errors", "toy", "m")["by_models"][0]["checked"]
    assert select(Library(workspace), View(pack="toy", queue="m")).queue.items == errors[:45]
    for item in errors[25:45]:
        tag(workspace, item, "Slow talk" if int(item) % 2 else "Loud talk")
    [found] = emoeval_json("errors", "toy", "m")["by_models"]
    assert (found["both_finished"], [row["kappa"] for row in found["types"]]) == (20, [1, 1])


def test_a_person_who_tagged_before_a_type_existed_has_not_said_no_to_it(workspace):
    for item in ("11", "12"):
        tag(workspace, item, "literal")
    for item, text in (("11", "literal"), ("11", "echo"), ("12", "literal"), ("12", "echo")):
        tag(workspace, item, text, "Ben")
    for annotator in ("", "Ben"):
        tag(workspace, "13", "echo", annotator)
        tag(workspace, "14", "", annotator)
    # A new type that takes a former name is as new as any.
    client = client_of(Library(workspace))
    client.post("/emoeval/codebook", json={"was": "literal", "name": "wooden"})
    client.post("/emoeval/codebook", json={"name": "literal"})
    tag(workspace, "14", "literal", "Ben")
    found = emoeval_json("errors", "toy", "m")
    kappas = {row["type"]: row["kappa"] for row in found["types"]}
    assert kappas == {"wooden": 1, "echo": 1, "literal": None}
    assert (found["kappa"], found["disputed"]) == (1, 0)


def test_a_share_leaves_out_the_answers_that_were_tagged_before_its_type_existed(workspace):
    errors = queue(workspace)
    for item in errors[:10]:
        tag(workspace, item, "literal")
    for item, text in zip(errors[10:15], ["echo", "echo", "", "", ""], strict=True):
        tag(workspace, item, text)
    tag(workspace, errors[3], "echo")  # going back to pick an example must not raise the share
    found = {row["type"]: row["runs"]["m"] for row in emoeval_json("errors", "toy", "m")["types"]}
    figures = {
        name: (len(x["items"]), x["answers"], round(x["share"])) for name, x in found.items()
    }
    assert figures == {"literal": (10, 15, 67), "echo": (3, 4, 25)}
    assert "For “echo”, the share is of" in " ".join(emoeval("errors", "toy", "m").stdout.split())


def test_a_models_sample_is_not_called_random_once_the_threshold_makes_other_errors(
    workspace, mock, tmp_path
):
    def paragraph():
        path = tmp_path / "methods.md"
        emoeval("export", "toy", "--run", "m", "--tagged-by", "wise", "--methods", "--out", path)
        return path.read_text("utf-8")

    explain(mock, "--limit", "40")
    assert "Of 50 errors, a random sample of 40 was coded" in paragraph()
    workspace.notebook.save_study(Study("toy", "m", below=101))
    assert "Of 60 errors, 40 were coded" in paragraph()
    assert "only if the answers were chosen at random" in paragraph()
    explain(mock, "--limit", "40")
    assert "Of 60 errors, a random sample of 4" in paragraph()


def test_a_visitor_never_sees_the_owners_tags_and_they_go_with_their_pack(workspace, mock):
    explain(mock)
    visitors = Library(workspace, Audience(shared=frozenset({"all"})))
    assert visitors.results("toy").taggers == {}
    edits.remove(workspace, "toy")
    assert not list(workspace.own_tags("toy").glob("*.jsonl"))
    edits.restore(workspace)
    assert len(Library(workspace).results("toy").taggers) == 1


def test_a_study_outlives_its_address_and_goes_with_the_codebook(workspace, tmp_path):
    client_of(Library(workspace)).post(
        "/emoeval/study?pack=toy&queue=m", json={"sample": 7, "seed": 3}
    )
    emoeval("export", "toy", "--codebook", "--out", path := tmp_path / "codebook.csv")
    import_files(theirs := stocked_at(tmp_path / "theirs"), [path])
    for each in (workspace, theirs):
        assert select(Library(each), View(pack="toy", queue="m")).queue.items == queue(each, 3)[:7]


@pytest.mark.parametrize("sample", [20, None])
def test_hand_picked_examples_move_no_share(workspace, tmp_path, sample):
    if sample:
        workspace.notebook.save_study(Study("toy", "m", sample=sample))
    for place, item in enumerate(queue(workspace)[:20]):
        tag(workspace, item, "literal" if place < 7 else "")
    for item in queue(workspace)[-6:]:
        tag(workspace, item, "literal")
    emoeval("errors", "toy", "m", "--out", path := tmp_path / "errors.csv")
    [row] = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["count"], row["share"]) == ("7", "35.0")
    assert [row["annotators"]] == workspace.notebook.owner_names()
    page = analyse_page(Library(workspace), View(pack="toy", look="notes")).html
    link = re.search(r'href="([^"]*)">7<', page)[1].replace("&amp;", "&")
    assert len(select(Library(workspace), View.parse(link)).items) == 7


@pytest.mark.parametrize(
    ("route", "change"),
    [("codebook", {"name": "Other"}), ("note", {"kind": "error", "run": "m", "text": "Other"})],
)
def test_a_former_name_can_name_a_new_type(workspace, route, change):
    client = client_of(Library(workspace))
    tag(workspace, "11", "other")
    client.post("/emoeval/codebook", json={"was": "other", "name": "Misc"})
    client.post(f"/emoeval/{route}?pack=toy&item=12", json=change | {"keep": True})
    tag(workspace, "12", "Other")
    assert [note.text for note in workspace.notebook.read("toy")] == ["Misc", "Other"]


def test_settling_reaches_every_run_and_a_note_written_there_is_the_owners(workspace):
    for run in "mn":
        tag(workspace, "11", "literal", run=run)
        tag(workspace, "11", "echo", "Ben", run)
    tag(workspace, "11", "echo", SETTLED)
    page = analyse_page(Library(workspace), View(pack="toy", look="notes")).html
    assert re.search(r'queue=n[^"]*">Settle them', page)
    note = {"kind": "note", "text": "Hard.", "annotator": SETTLED, "keep": True}
    client_of(Library(workspace)).post("/emoeval/note?pack=toy&item=11", json=note)
    assert workspace.notebook.read("toy")[-1] == Note("11", "note", text="Hard.")


def test_a_starred_item_is_its_types_example(workspace):
    for item in ("11", "12", "13"):
        tag(workspace, item, "literal")
    workspace.notebook.write("toy", Note("12", "star"))
    assert emoeval_json("errors", "toy", "m")["types"][0]["example"].startswith("Item 12")


def test_a_figure_keeps_a_long_replys_conclusion(home, tmp_path):
    reply = f"Answer: calm, since {'she goes on and on, ' * 40}and so my verdict stands."
    stock(home, pack_of(choice_item("1")), run_of("m", [reply]))
    emoeval("export", "toy", "--out", path := tmp_path / "figure.svg")
    assert "stands." in path.read_text("utf-8")


def test_a_figure_of_marked_replies_names_their_judge(home, tmp_path):
    library_of(home)
    emoeval("export", "talk", "--item", "1", "--out", path := tmp_path / "figure.svg")
    assert "The marks are by fair" in " ".join(ElementTree.parse(path).getroot().itertext())
