"""Logs of models that were asked through a chat API, by lm-evaluation-harness or in a batch."""

import json

import pytest

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.imports.importer import import_files

ASKED = "Mo missed the bus. How does he feel?\nA. cross\nB. proud\nAnswer:"
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": ASKED}]
PARTS = [{"type": "image_url", "image_url": {"url": "data:,"}}, {"type": "text", "text": ASKED}]


def test_a_log_that_lm_eval_wrote_from_a_chat_api_scores_as_it_reports(workspace, samples):
    report = import_files(workspace, [samples / "lm-eval/chat-api"])
    assert (report.pack, report.runs[0].model, report.skipped) == ("tiny", "plain", [])
    assert Library(workspace).results("tiny").item_scores["plain"].tolist() == [0, 100]


@pytest.mark.parametrize(
    "logged",
    [
        ASKED,
        json.dumps(CHAT),
        [json.dumps(CHAT)],
        [json.dumps([{"role": "user", "content": PARTS}, {"role": "assistant", "content": None}])],
        CHAT,
        CHAT[1:],
    ],
)
def test_a_prompt_is_read_in_each_form_in_which_it_is_logged(workspace, save, stored_pack, logged):
    sample = {
        "doc_id": 0,
        "doc": {"question": "Mo missed the bus. How does he feel?"},
        "target": "A",
        "arguments": {"gen_args_0": {"arg_0": logged, "arg_1": {}}},
        "resps": [["A"]],
    }
    assert import_files(workspace, [save("m/samples_bus.jsonl", json.dumps(sample))]).answers == 1
    [item] = stored_pack("bus").items
    assert (item.question, item.parts[0].labels) == (sample["doc"]["question"], ("cross", "proud"))


def batch(save, *outcomes):
    lines = (
        json.dumps({"custom_id": f"emoeval1:starter-dialogues::::0:{item}"} | outcome)
        for item, outcome in enumerate(outcomes, start=1)
    )
    return save("output.jsonl", "\n".join(lines))


def responded(status, body=None):
    return {"response": {"status_code": status, "body": body}, "error": None}


@pytest.mark.parametrize(
    ("failed", "why"),
    [
        (responded(400) | {"error": "Too long."}, "Too long."),
        (responded(400) | {"error": {"error": {"message": "Too long.", "code": 400}}}, "Too long."),
        (responded(400) | {"error": {"object": "error", "message": "Too long."}}, "Too long."),
        ({"response": None, "error": {"code": "batch_expired"}}, "batch_expired"),
        (responded(500, {"error": "Overloaded.", "model": None}), "Overloaded."),
        (responded(200, {"error": {"message": "Overloaded."}}), "Overloaded."),
        (responded(200, {"model": "m", "choices": None}), "the response has no choices"),
        (responded(503), "status 503"),
        ({}, "no response"),
    ],
)
def test_a_failed_request_in_a_batch_fails_alone(workspace, save, stored_run, failed, why):
    answered = responded(200, {"model": "m", "choices": [{"message": {"content": "Hm."}}]})
    import_files(workspace, [batch(save, failed, answered)])
    answers = stored_run("starter-dialogues", "m").answers
    assert {a.item: (a.reply, a.error) for a in answers} == {"1": (None, why), "2": ("Hm.", "")}


def test_a_batch_of_embeddings_is_refused(workspace, save):
    with pytest.raises(EmoevalError, match=r"line 1: .*only chat completions"):
        import_files(workspace, [batch(save, responded(200, {"model": "m", "data": []}))])
