"""Real small models. CI installs the `local` extra, so there these tests may not skip."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import time
from dataclasses import replace
from math import log
from types import SimpleNamespace

import pytest

import emoeval as api
from emoeval import EmoevalError
from emoeval.analysis.library import Library
from emoeval.asking import zero_gpu
from emoeval.asking.allowance import Allowance
from emoeval.asking.faults import Failed
from emoeval.asking.guided import choose_lines
from emoeval.asking.models import can_run_locally
from emoeval.asking.request import build_request
from emoeval.asking.roles.answering import stream_answer
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import Wanted
from emoeval.records import Turn
from emoeval.store.run_files import read_run
from emoeval.store.workspace import Workspace
from tests.command import emoeval
from tests.examples import choice_item, open_item, open_pack, pack_of, stock
from tests.jobs import run_pack
from tests.live.material import lines_of, streamed

pytestmark = pytest.mark.slow

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
needs_extra = pytest.mark.skipif(
    not can_run_locally() and not os.environ.get("CI"), reason="the `local` extra is not installed"
)


def guided_lines(valid_lines, replies, temperature=0):
    """For a model whose tokens are letters, and which gives each reply with its probability."""

    def likelihood(tokens):
        begun = (p for reply, p in replies.items() if reply.startswith("".join(tokens)))
        return log(sum(begun) or 1e-9)

    wordings = [dict.fromkeys(lines, ()) for lines in valid_lines]
    return [line for line, _ in choose_lines(wordings, tuple, likelihood, temperature)]


@pytest.mark.parametrize(
    ("valid_lines", "replies", "chosen"),
    [
        ([["afraid", "sad"]], {"A": 0.7, "Afraid": 0.1, "sad": 0.2}, ["sad"]),
        ([["calm", "sad"]], {"calm": 0.4, "sad": 0.3, " Sad": 0.3}, ["sad"]),
        ([["a: 1", "a: 10", "a: 5"]], {"a: 1": 0.3, "a: 10": 0.3, "a: 5": 0.4}, ["a: 5"]),
        (
            [["a: 1", "a: 2"], ["b: 1", "b: 2"]],
            {"a: 1\nb: 1": 0.4, "a: 2\nb: 1": 0.25, "a: 2\nb: 2": 0.35},
            ["a: 2", "b: 2"],
        ),
    ],
)
def test_guiding_picks_the_likeliest_valid_line_after_those_before(valid_lines, replies, chosen):
    assert guided_lines(valid_lines, replies) == chosen


def test_guiding_at_a_temperature_draws_in_proportion():
    draws = [guided_lines([["x", "y"]], {"x": 0.3, "y": 0.1}, temperature=1) for _ in range(2000)]
    assert draws.count(["x"]) == pytest.approx(1500, abs=120)


@needs_extra
def test_likelihoods_from_the_cached_prompt_are_those_of_a_whole_pass(waits):
    import torch

    from emoeval.asking.local import ReplyLikelihood, load

    weights = load(SMOL)
    inputs = weights.inputs(build_request(waits, waits.items[0], None, Settings.of("m")))
    likelihood = ReplyLikelihood(weights.model, inputs)
    for reply in ("She is sad", "I think calm", "She is"):
        tokens = weights.tokenizer.encode(reply, add_special_tokens=False)
        row = torch.cat([inputs["input_ids"], inputs["input_ids"].new_tensor([tokens])], dim=1)
        scores = weights.model(row).logits[0, -len(tokens) - 1 : -1].log_softmax(-1)
        whole = scores[range(len(tokens)), tokens].sum().item()
        assert likelihood(tuple(tokens)) == pytest.approx(whole, abs=0.01)


def test_without_the_extra_the_error_says_how_to_get_it(waits, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    request = build_request(waits, waits.items[0], None, Settings.of(f"local:{SMOL}"))
    assert "--extra local" in streamed(request)[-1].error


@needs_extra
def test_a_local_reply_streams_up_to_its_cap(dialogues):
    settings = Settings.of(f"local:{SMOL}", max_tokens=4)
    *drafts, final = streamed(build_request(dialogues, dialogues.items[0], None, settings))
    assert (final.error, final.finish_reason, final.output_tokens) == ("", "length", 4)
    assert final.cut_at == 4
    assert len({draft.reply for draft in drafts}) == 4
    assert all(final.reply.startswith(draft.reply) for draft in drafts)


@needs_extra
def test_a_local_model_that_is_left_mid_reply_answers_the_next_question(waits):
    def request(**options):
        return build_request(waits, waits.items[0], None, Settings.of(f"local:{SMOL}", **options))

    async def leave():
        answers = stream_answer(request(reasoning=True))
        await anext(answers)
        await answers.aclose()

    asyncio.run(leave())
    assert streamed(request(max_tokens=1))[-1].output_tokens == 1


@needs_extra
def test_guided_ratings_are_all_readable_and_the_run_says_so(workspace, dialogues):
    ended = run_pack(workspace, dialogues, Settings.of(f"local:{SMOL}", guided=True), Wanted(2))
    run, _ = read_run(workspace.own_runs(dialogues.name) / f"{ended.run}.jsonl", dialogues)
    assert (run.label, run.settings["guided"]) == (f"{SMOL} (guided)", True)
    scores = [dialogues.score(dialogues.item(a.item), a, "strict") for a in run.answers]
    assert [passes["first"].problem for passes in scores] == [None, None]


@needs_extra
@pytest.mark.parametrize(("feeling", "shuffle"), [("angry", False), ("afraid", True)])
def test_a_guided_choice_follows_a_model_that_answers_by_letter(waits, feeling, shuffle):
    turns = (Turn(speaker="Ana", text=f"I am {feeling}. I feel so {feeling}!"),)
    item = waits.items[0].model_copy(update={"turns": turns})
    settings = Settings.of("local:google/flan-t5-small", guided=True, shuffle=shuffle)
    assert streamed(build_request(waits, item, None, settings))[-1].reply == feeling


@needs_extra
def test_a_vision_model_is_shown_the_picture(workspace, clips, files):
    model = "local:HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
    settings = Settings.of(model, channels=["face"], max_tokens=3)
    prompt = "What colour is the picture? Answer in one word."
    request = build_request(
        clips, clips.items[2], files["image"], settings.model_copy(update={"prompt": prompt})
    )
    assert "red" in streamed(request)[-1].reply.lower()
    assert (
        streamed(replace(request, valid_lines=[{"blue": (), "red": (), "dark green": ()}]))[
            -1
        ].reply
        == "red"
    )


@needs_extra
def test_a_channel_that_a_local_model_cannot_take_stops_the_run(workspace, clips):
    with pytest.raises(
        EmoevalError, match="cannot take the face or voice channel here, only words"
    ):
        run_pack(workspace, clips, Settings.of(f"local:{SMOL}"))


@needs_extra
def test_a_folder_without_a_model_is_explained(workspace, waits, tmp_path):
    with pytest.raises(EmoevalError, match="Cannot load the model"):
        run_pack(workspace, waits, Settings.of(f"local:{tmp_path}"))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The URL of `transformers serve`, a server that we did not write."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    printed = tmp_path_factory.mktemp("served") / "log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMOL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with (
        printed.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            if server.returncode is not None:
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"it needs transformers[serving]: {printed.read_text()[-300:]}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@needs_extra
def test_a_real_server_gives_the_reply_that_the_same_model_gives_here(workspace, waits, served):
    settings = Settings.of(SMOL, base_url=served, max_tokens=5)
    ended = run_pack(workspace, waits, settings, Wanted(2), concurrency=1)
    assert (ended.done + ended.cut, ended.failed) == (2, 0)
    there, here = (
        streamed(build_request(waits, waits.items[0], None, each))[-1]
        for each in (settings, Settings.of(f"local:{SMOL}", max_tokens=5))
    )
    recorded = lines_of(workspace, "waits")[0]
    assert recorded.reply == there.reply == here.reply != ""
    assert recorded.input_tokens == there.input_tokens == here.input_tokens


@needs_extra
def test_a_real_server_refuses_a_wrong_model_name(workspace, waits, served):
    with pytest.raises(EmoevalError, match="has no model 'other'"):
        run_pack(workspace, waits, Settings.of("other", base_url=served))


@needs_extra
def test_a_real_server_that_drops_the_frames_is_found_out(workspace, clips, served):
    settings = Settings.of(SMOL, base_url=served, channels=["face"], max_tokens=1)
    with pytest.raises(EmoevalError, match="The face channel does not reach"):
        run_pack(workspace, clips, settings, Wanted(1))


@needs_extra
def test_a_local_model_is_given_the_whole_role_play_so_far():
    from emoeval.asking.local import load

    pack = open_pack(open_item(follow_ups=["And my rent?"]))
    request = build_request(pack, pack.items[0], None, Settings.of(f"local:{SMOL}"))
    weights = load(SMOL)
    given = weights.inputs(request.continued("Oh no.", *pack.items[0].later_turns))["input_ids"][0]
    assert "Oh no.<|im_end|>\n<|im_start|>user\nAnd my rent?" in weights.tokenizer.decode(given)


@needs_extra
def test_a_text_classifier_from_the_hub_answers_with_its_probabilities(home):
    texts = {"positive": "What a wonderful day!", "negative": "I hate this awful rain."}
    items = [choice_item(x, x, [*texts, "neutral"], text=text) for x, text in texts.items()]
    stock(home, pack_of(*items))
    name = "local:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    done = emoeval("run", "toy", "--model", name)
    assert ("score 100.00" in done.stdout, "It has no label for neutral." in done.stderr) == (
        True,
        True,
    )
    assert api.results("toy").query("origin == 'recorded'")["p_positive"].round().tolist() == [1, 0]
    refusal = emoeval("run", "starter-voices", "--model", name).stderr
    assert "labels (NEGATIVE and POSITIVE) is one of the options" in refusal


@needs_extra
@pytest.mark.parametrize(
    ("channel", "pack"), [("voice", "starter-voices"), ("face", "starter-clips")]
)
def test_a_classifier_of_clips_is_given_its_one_channel(tmp_path, channel, pack):
    """The models are untrained, so only the way in and out is checked."""
    import transformers as tf

    tiny = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    tiny |= {"intermediate_size": 16, "id2label": dict(enumerate(["hap", "sadness", "bored"]))}
    if channel == "voice":
        config = tf.Wav2Vec2Config(conv_dim=[8] * 7, **tiny)
        parts = tf.Wav2Vec2ForSequenceClassification(config), tf.Wav2Vec2FeatureExtractor()
    else:
        config = tf.ViTConfig(patch_size=56, **tiny)
        parts = tf.ViTForImageClassification(config), tf.ViTImageProcessorPil()
    for part in parts:
        part.save_pretrained(tmp_path / "tiny")
    assert api.run(pack, f"local:{tmp_path / 'tiny'}", "mine", limit=2)["answered"] == 2
    run = Library(Workspace()).results(pack).run("mine")
    assert (run.channels, "No option matches its bored." in run.note) == ((channel,), True)
    assert list(run.answers[0].probabilities) == ["happy", "sad", "bored"]
    assert sum(run.answers[0].probabilities.values()) == pytest.approx(1, abs=1e-4)

    api.run(pack, f"local:{tmp_path / 'tiny'}", "mine", limit=1)
    assert len(Library(Workspace()).results(pack).run("mine").answers) == 2
    type(parts[0])(config).save_pretrained(tmp_path / "tiny")  # as if it were trained further
    api.run(pack, f"local:{tmp_path / 'tiny'}", "mine", limit=1)
    assert len(Library(Workspace()).results(pack).run("mine").answers) == 1


@needs_extra
def test_on_zero_gpu_a_lent_model_answers_inside_the_gpu_function(monkeypatch, workspace, waits):
    """The stand-in passes everything through pickle, as the real one does. No GPU is used."""
    calls = []

    def gpu(duration):
        def wrap(function):
            def call(*given):
                calls.append(duration)
                return pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(given)))))

            return call

        return wrap

    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=gpu))
    zero_gpu.prepare([SMOL, missing := str(workspace.home / "no-model")])
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    assert Allowance.of().lent_in_process == (zero_gpu.USUAL_MODEL,)
    settings = Settings.of(f"local:{SMOL}", max_tokens=2)
    assert (run_pack(workspace, waits, settings, Wanted(1)).cut, len(calls)) == (1, 1)
    request = build_request(waits, waits.items[0], None, Settings.of(f"local:{missing}"))
    with pytest.raises(Failed, match="did not load"):
        zero_gpu.answer_on_the_gpu(request)
    assert len(calls) == 1
