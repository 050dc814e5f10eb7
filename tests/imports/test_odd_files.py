"""What fuzzing found, and a seeded sample of that fuzzing."""

import io
import json
import shutil
import zipfile
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from emoeval.errors import EmoevalError
from emoeval.imports.importer import import_files
from tests.emobench_m.material import record, result_rows

PACK = "starter-dialogues"
DEEP = "[" * 3000
LAST_SAMPLE = 2**31 - 1
LM_EVAL = {"doc_id": 0, "doc": {"choices": ["a", "b"]}, "target": "a", "resps": [["a"]]}
BODY = {"model": "m", "choices": [{"message": {"content": "a"}}] * 2}


def inspect_log(**header):
    sample = {"id": 1, "input": "Well?", "choices": ["a", "b"], "target": "A"}
    return {"eval": {"task": "t", "model": "m"} | header, "samples": [sample]}


def batch_line(sample):
    response = {"status_code": 200, "body": BODY}
    return {"custom_id": f"emoeval1:{PACK}::::{sample}:1", "response": response}


def damaged_zip(compression):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression) as archive:
        archive.writestr("t.csv", "item,reply\n" + "1,a\n" * 99)
    return content.getvalue()[:44] + b"\xff" * 8 + content.getvalue()[52:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"item,reply,order\n1,a,{DEEP}", "line 2: the order cell .* is not of the form"),
        (f"item,reply,earlier\n1,a,{DEEP}", "line 2: the earlier cell"),
        ('item,reply,earlier\n1,a,"[""\\ud83d""]"', "line 2: the earlier cell"),
        (f"item,reply,sample\n1,a,{LAST_SAMPLE}\n1,b,{LAST_SAMPLE}", "“sample” should be"),
        (damaged_zip(zipfile.ZIP_LZMA), "the archive is damaged"),
        (damaged_zip(zipfile.ZIP_DEFLATED), "the archive is damaged"),
    ],
    ids=range(6),
)
def test_an_odd_file_is_refused_by_name(workspace, save, content, message):
    with pytest.raises(EmoevalError, match=f"^odd.*{message}"):
        import_files(workspace, [save("odd", content)], PACK)


@pytest.mark.parametrize("depth", [220, 300])
def test_settings_too_deep_to_store_are_refused_by_name(workspace, save, snapshot, depth):
    log = inspect_log(model_generate_config={"a": json.loads("[" * depth + "]" * depth)})
    with pytest.raises(EmoevalError, match=r"log\.json: it cannot be stored"):
        import_files(workspace, [save("log.json", json.dumps(log))])
    assert snapshot() == {}


@pytest.mark.parametrize("prompt", [DEEP, '[{"content": "\\ud83d"}]'], ids=range(2))
def test_a_prompt_that_only_looks_like_messages_stays_text(workspace, save, stored_pack, prompt):
    line = LM_EVAL | {"arguments": {"first": {"arg_0": prompt}}}
    import_files(workspace, [save("samples_t.jsonl", json.dumps(line))], model="m")
    assert stored_pack("t").items[0].question == prompt


def test_a_sample_past_the_last_is_refused_and_not_stored(workspace, save, snapshot):
    with pytest.raises(EmoevalError, match=r"b\.jsonl, line 1: “sample” should be less than"):
        import_files(workspace, [save("b.jsonl", json.dumps(batch_line(LAST_SAMPLE)))])
    assert snapshot() == {}


def test_a_file_named_in_another_encoding_still_names_its_pack(workspace, save, stored_pack):
    import_files(workspace, [save("caf\udce9.csv", "id,text,options,reference\n1,Hi,a|b,a")])
    assert stored_pack("caf").title == "caf?"


SOUND = [
    [inspect_log()],
    [batch_line(0)],
    [LM_EVAL | {"arguments": {"first": {"arg_0": "Well?"}}}],
    [record("MOSI", 0)],
    result_rows("MOSI", ["positive"]),
    [{"pack": PACK, "item": 1, "model": "m", "reply": "a", "sample": 0, "order": None}],
    [{"id": 1, "dialogue": "A: Hi", "options": ["a", "b"], "reference": "a", "media": ""}],
]
ODD = [None, True, -1, 10**400, float("nan"), "", "\0", "\ud83d", "..", "x" * 300, DEEP, [[]], {}]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(SOUND), st.sampled_from(ODD), st.data())
def test_any_odd_value_is_refused_or_reads_back(workspace, save, stored_pack, sound, odd, data):
    def imported(records):
        report = import_files(workspace, [save("MOSI.jsonl", json.dumps(records[0]))])
        return stored_pack(report.pack).items

    shutil.rmtree(workspace.home, ignore_errors=True)
    assert imported(sound)  # or a refusal below would show nothing
    shutil.rmtree(workspace.home)
    holder, key = data.draw(st.sampled_from(list(places(records := deepcopy(sound)))))
    holder[key] = odd
    try:
        assert imported(records)
    except EmoevalError as error:
        refusal = str(error)
    else:
        return
    assert "MOSI.jsonl" in refusal or "There is no pack" in refusal
    assert not list(workspace.home.glob("packs/*")) + list(workspace.home.glob("runs/*/*"))
