import csv
import io
import json
import re
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from emoeval.errors import EmoevalError
from emoeval.imports import limits
from emoeval.imports.files import File
from emoeval.imports.importer import import_files
from emoeval.imports.tables import read_tables
from emoeval.store.workspace import Workspace

PACK = "starter-dialogues"
CLEAN = [("1", "Worried: 2\nExcited: 9"), ("2", 'Sad; or "proud", café')]
ONE, TWO = '"Worried: 2\nExcited: 9"', '"Sad; or ""proud"", café"'
CSV = f"item,reply\n1,{ONE}\n2,{TWO}\n"
RECORDS = [{"item": item, "reply": reply} for item, reply in CLEAN]
AS_SAVED = {
    "clean": CSV,
    "byte-order mark": "\ufeff" + CSV,
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "semicolons": f"item;reply\n1;{ONE}\n2;{TWO}\n",
    "tabs": f"item\treply\n1\t{ONE}\n2\t{TWO}",
    "padding": f'"item", "reply"\n1, {ONE}\n2, {TWO}\n',
    "other case and order": f"REPLY ,Notes,Item_ID\n{ONE},x,1\n{TWO},,2\n",
    "title": f"sep=;\nAnswers, by model;\nmodel;m\n\nitem;reply\n1;{ONE}\n2;{TWO}\n",
    "empty rows": f"item,reply,\n\n1,{ONE},\n,,\n  \n2,{TWO},\n,,\n",
    "data frame": f",item,reply\n0,1.0,{ONE}\n1,2.0,{TWO}\n",
    "two files joined": f"item,reply\n1,{ONE}\nitem,reply\n2,{TWO}\n",
    "JSON": json.dumps(RECORDS, indent=2),
    "wrapped JSON": json.dumps({"answers": RECORDS}),
    "JSON Lines": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "JSON numbers": json.dumps([{"Item": float(item), "Reply": reply} for item, reply in CLEAN]),
}
LOOKALIKES = ["NA", "None", "null", "007", "=1+1", "'=1+1", "1.0", "#N/A", " sad ", ""]


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_gives_the_same_answers(workspace, save, replies, form):
    report = import_files(workspace, [save("mine.txt", AS_SAVED[form])], PACK)
    assert (replies("mine"), report.answers, report.skipped) == (CLEAN, 2, [])


def test_a_workbook_is_read_below_its_title_and_a_sheet_names_its_model(workspace, save, replies):
    first = [["Answers"], [], [None, "Item", "Reply"], *([None, int(i), r] for i, r in CLEAN)]
    content = workbook(alpha=first, beta=[["item", "reply"], [3, 7]], notes=[["Ask Jo"]])
    report = import_files(workspace, [save("book.xlsx", content)], PACK)
    assert (replies("alpha"), replies("beta")) == (CLEAN, [("3", "7")])
    assert [each.places for each in report.skipped] == [["sheet notes"]]


@pytest.mark.parametrize("form", ["csv", "xlsx", "json"])
def test_a_reply_that_looks_like_something_else_stays_text(workspace, save, replies, form):
    pairs = [(str(number), reply) for number, reply in enumerate(LOOKALIKES, start=1)]
    rows = [("item", "reply"), *pairs]
    as_json = json.dumps([{"item": item, "reply": reply} for item, reply in pairs])
    content = {"csv": rows, "xlsx": workbook(one=rows), "json": as_json}[form]
    import_files(workspace, [save(f"m.{form}", content)], PACK)
    assert replies("m") == pairs


def test_half_an_emoji_does_not_spoil_a_file(workspace, save, replies):
    line = r'{"item": 1, "reply": "\ud83d\ude00 \\ud83d \ud83d"}'
    import_files(workspace, [save("m.jsonl", line)], PACK)
    assert replies("m") == [("1", "😀 \\ud83d \ufffd")]


def test_an_export_keeps_its_runs_samples_and_missing_replies(workspace, save, stored_run):
    rows = [
        ("item", "model", "run", "sample", "reply", "score", "problem", "origin"),
        (1, "a/b", "a-b", 0, "'- Sad: 1", "'-3.5", "", "recorded"),
        (1, "a/b", "a-b", 1, "", "", "failed", "recorded"),
        (2, "a/b", "a-b", 0, "", "", "unreadable", "recorded"),
        (3, "a/b", "a-b", 0, "", "", "empty", "recorded"),
        (1, "a/b", "a-b-hot", 0, "'- Sad: 1", "", "", "recorded"),
        (1, "Best constant", "baseline-constant", 0, "Sad: 3", 9, "", "baseline"),
    ]
    report = import_files(workspace, [save("export.csv", rows)], PACK)
    answers = stored_run(PACK, "a-b").answers
    assert [(a.item, a.sample, a.reply, bool(a.error)) for a in answers] == [
        ("1", 0, "- Sad: 1", False),
        ("1", 1, None, True),
        ("2", 0, None, False),
        ("3", 0, "", False),
    ]
    assert stored_run(PACK, "a-b-hot").label == "a/b (hot)"
    assert [each.places for each in report.skipped] == [["line 7"]]


def test_what_is_skipped_is_grouped_by_reason_with_its_places(workspace, save):
    text = 'item,model,reply\n1,m,"a\nb"\n98,m,x\n,m,x\n99,m,x\n2,,x\n3,m\n1,m,"a\nb"\n'
    report = import_files(workspace, [save("t.csv", text)], PACK)
    assert report.sentences() == [
        "starter-dialogues, run m: 1 answer added.",
        "Skipped t.csv, line 5: it names no item.",
        "Skipped t.csv, line 7: it names no model, though other rows do.",
        "Skipped t.csv, line 8: it has no reply cell.",
        "Skipped t.csv, line 4 (98) and line 6 (99): starter-dialogues has no item with that id.",
        "Skipped t.csv, line 9: it repeats an earlier answer.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.encode("cp1252"), "t.csv, line 4: not UTF-8 text; save it again as UTF-8"),
        (CSV.encode("utf-16"), "t.csv, line 1: not UTF-8 text"),
        ("item,reply\n1,Sad: 1, Glad: 2\n", "t.csv, line 2: 3 cells stand under 2 column names"),
        ('item,reply\n1,a\n2,"open\n3,c\n', "t.csv, line 3: a quoted cell does not end"),
        ("item,reply,Reply\n1,a,b\n", "t.csv, line 1: 2 columns are named 'reply'"),
        ("item,model\n1,m\n", "t.csv: it has the columns item and model; a table of answers needs"),
        ("item,reply\n", "t.csv: it has no rows below its header"),
        ("item,reply\nx,a\n", "t.csv, line 2 (x): starter-dialogues has no item with that id"),
        ("item,reply,sample\n1,a,first\n", "t.csv, line 2: “sample” should be a valid int"),
        ('{"item": 1, "reply": "a"}\n{"item": 2, "re', "t.csv: not valid JSON at line 2"),
        ('[{"item": 1, "reply": "a"}, 3]', "t.csv, record 2: a row must be a JSON object"),
        ("[" * 100_000, "t.csv: the JSON at line 1 is nested too deeply"),
        ("```json\n" + json.dumps(RECORDS), "t.csv: not valid JSON at line 1, column 1"),
        ("Dear all,\nhello", "t.csv: it is in none of the known formats"),
        (b"PK\x03\x04cut", "t.csv: the archive is damaged or cut short"),
        ("", "t.csv: it is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_table_is_refused_with_its_place_and_cause(workspace, save, content, message):
    with pytest.raises(EmoevalError, match=re.escape(message)):
        import_files(workspace, [save("t.csv", content)], PACK)
    assert not list(workspace.home.glob("*/"))


def test_a_table_does_not_say_its_pack_so_the_likely_ones_are_offered(workspace, save):
    with pytest.raises(EmoevalError, match=r"name it with --pack \(.*starter-dialogues"):
        import_files(workspace, [save("t.csv", CSV)])


def test_a_file_past_a_limit_is_refused(workspace, save):
    with (huge := save("huge.csv", CSV)).open("ab") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(EmoevalError, match="is 257 MB, over the limit of 256 MB"):
        import_files(workspace, [huge], PACK)
    with pytest.raises(EmoevalError, match="more than the limit of 500,000 rows"):
        import_files(workspace, [save("long.json", "[" + "{}," * limits.ROWS + "{}]")], PACK)


quick = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
awkward = st.text(st.sampled_from("\"',;\t\n\r =+-@a1é\u2028") | st.characters(codec="utf-8"))


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@quick
@given(
    texts=st.lists(awkward.map(lambda text: text.replace("\r", "")), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    opening=st.sampled_from(["", "\ufeff", "My answers; run 2, again\n\n"]),
)
def test_any_reply_survives_any_dialect(save, texts, delimiter, quoting, line_end, opening):
    rows = [("Item", "Reply"), *enumerate(texts)]
    text = opening + written(rows, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    [table] = read_tables(File(save("t.csv", text.replace("\n", line_end)), "t.csv"))
    assert [row.raw("reply") for row in table.rows] == texts


@quick
@given(texts=st.lists(awkward, min_size=1, max_size=5))
def test_any_reply_survives_the_guard_against_formulas(save, texts):
    guarded = [re.sub(r"^(?='*[=+\-@\t\r])", "'", text) for text in texts]
    header = ("item", "model", "run", "sample", "reply", "score")
    rows = [header, *((1, "m", "m", n, text, "") for n, text in enumerate(guarded))]
    [table] = read_tables(File(save("t.csv", written(rows)), "t.csv"))
    assert [row.raw("reply") for row in table.rows] == texts


@quick
@given(opening=st.sampled_from(["", "item,reply\n1,", '[{"item": 1, "reply": ']), rest=awkward)
def test_any_text_is_imported_or_refused_by_name(save, tmp_path, opening, rest):
    with TemporaryDirectory(dir=tmp_path) as home:
        try:
            outcome = import_files(Workspace(tmp_path / home), [save("t", opening + rest)], PACK)
        except EmoevalError as error:
            outcome = str(error)
    assert outcome.startswith(("t:", "t,")) if isinstance(outcome, str) else outcome.answers
