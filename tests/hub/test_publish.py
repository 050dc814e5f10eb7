import json

import pytest
from huggingface_hub import constants

from emoeval.analysis.privacy import public_header
from emoeval.analysis.sharing import licence_objection
from emoeval.asking.settings import Settings
from emoeval.records import Answer
from emoeval.store.lines import write_log
from emoeval.store.notes import Note
from emoeval.store.run_files import write_run
from tests.command import free_port
from tests.examples import choice_item, judge_of, open_item, open_pack, pack_of, run_of, stock
from tests.hub.material import CLIP, kitchen
from tests.hub.mock_hub import Refusal
from tests.private_work import CONTENT, PACK, PICTURE, RUN, STARTER_RUN, TRACE, stock_private_work

SPACE = "spaces/ada/demo"


def test_a_space_holds_exactly_what_was_last_named(hub, command, home):
    kitchen(home)
    done = command("publish ada/demo --run kitchen/shown --private")
    files = hub.repos[SPACE].at()
    assert (done.result["url"], done.result["created"]) == (f"{hub.url}/{SPACE}", True)
    assert hub.repos[SPACE].private
    assert files["data/packs/kitchen/media/a.wav"].endswith(CLIP.read_bytes()[44:])  # its samples
    assert [path for path in files if "runs/kitchen" in path] == ["data/runs/kitchen/shown.jsonl"]
    assert not [path for path in files if "pycache" in path or "/scripts/" in path]

    hub.put(SPACE, files | {"packages.txt": b"the owner's own"})
    done = command("publish ada/demo --yes", answer="")
    kept = {path for path in files if "kitchen" not in path}
    assert hub.repos[SPACE].at().keys() == kept | {"packages.txt"}
    assert "remove 4 files" in done.told


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_it_lists_warns_and_sends_nothing_without_a_yes(hub, command, home, answer):
    kitchen(home, licence="CC BY-NC 4.0")
    done = command("publish ada/demo --run kitchen/shown", answer, fails=True)
    for line in ("Create the public Space ada/demo", "kitchen (2 items", "kitchen/shown"):
        assert line in done.told
    assert "Warning: kitchen is under “CC BY-NC 4.0”" in done.told
    assert not hub.writes


@pytest.mark.parametrize("verb", ["publish", "push"])
def test_the_hub_gets_what_a_visitor_would_and_free_text_is_shown_first(hub, command, home, verb):
    stock_private_work(home)
    line = f"{verb} ada/demo --run {PACK}/{RUN}"
    told = command(line, "n\n", fails=True).told
    assert "tag columns: diagnosis" in told
    assert f"system: {CONTENT} system" in told
    assert not hub.writes

    command(line)
    [repo] = hub.repos.values()
    everything = b"".join(path.encode() + content for path, content in repo.at().items())
    assert f"{CONTENT} words".encode() in everything
    assert any(path.endswith(PICTURE) for path in repo.at())
    assert TRACE.encode() not in everything
    assert STARTER_RUN.encode() not in everything
    if verb == "push":
        statuses = {each["status"] for each in command("pull ada/demo").result["contents"]}
        assert statuses == {"unchanged"}


def test_no_key_note_address_or_path_goes_up(hub, command, home):
    pack = open_pack(open_item("1"), open_item("2"))
    url = "https://ada:pa55word@gpu.acme-internal.test:8443/v1?key=pa55word"
    failed = Answer(item="2", reply=None, error=f"Could not reach {url}")
    asked = Settings.of("served", base_url=url).header(pack)
    asked = asked.model_copy(update={"answers": (Answer(item="1", reply="Oh no."), failed)})
    local = Settings.of("local:/home/acme-internal/tuned").header(pack)
    local = local.model_copy(update={"answers": (Answer(item="1", reply="Sorry."),)})
    logged = run_of("logged", ["Hm."], settings={"extra_headers": {"X-Key": "pa55word"}, "seed": 7})
    withheld = run_of("acme-internal-draft", ["No."])
    workspace = stock(home, pack, asked, local, logged, withheld)
    judge = judge_of("j", pack, [(local, ["Warmth: 4\nFit: 4"]), (withheld, ["Warmth: 1"])])
    write_log(
        workspace.own_verdicts("talk"),
        judge.model_copy(update={"settings": {"base_url": url}}),
        judge.verdicts,
    )
    workspace.notebook.write("talk", Note("1", "note", text="acme-internal"))

    command(f"publish ada/demo --run talk/served --run talk/{local.id} --run talk/logged")

    files = hub.repos[SPACE].at()
    everything = b"".join(path.encode() + content for path, content in files.items())
    for secret in (b"acme-internal", b"pa55word", b"hf_ada", bytes(home)):
        assert secret not in everything
    assert json.loads(files["data/runs/talk/logged.jsonl"].splitlines()[0])["settings"] == {
        "seed": 7
    }
    [verdict] = map(json.loads, files["data/verdicts/talk/j.jsonl"].splitlines()[1:])
    assert b"Sorry." in files[f"data/runs/talk/{verdict['run']}.jsonl"]


def test_verdicts_on_a_packs_published_runs_go_up_only_if_the_pack_is_named(hub, command, home):
    pack, published = open_pack(open_item("1")), run_of("published", ["Oh no."])
    workspace = stock(home, pack, run_of("mine", ["Sorry."]))
    workspace.install(pack, [published], {})
    judge = judge_of("j", pack, [(published, ["Warmth: 4\nFit: 4"])])
    write_log(workspace.own_verdicts("talk"), judge, judge.verdicts)
    for named, is_sent in (("--run talk/mine", False), ("--pack talk", True)):
        command(f"publish ada/demo {named}")
        assert ("data/verdicts/talk/j.jsonl" in hub.repos[SPACE].at()) == is_sent


@pytest.mark.parametrize(
    ("field", "here", "sent"),
    [
        ("model", "Qwen/Qwen3-8B", "Qwen/Qwen3-8B"),
        ("model", "accounts/fireworks/models/llama", "accounts/fireworks/models/llama"),
        ("model", "/srv/ada/tuned", "tuned"),
        ("model", "/srv/ada/tuned/", "tuned"),
        ("model", "hf//srv/ada/tuned", "hf/tuned"),
        ("model", "~/models/tuned.gguf", "tuned.gguf"),
        ("model", r"C:\Users\Ada L\tuned", "tuned"),
        ("variant", "shuffled, at 10.0.0.7:8000", "shuffled, at a private endpoint"),
        ("variant", "at Hugging Face", "at Hugging Face"),
        ("note", "Asked at http://[::1]:8000/v1.", "Asked at a private endpoint."),
        ("note", "Asked at https://api.openai.com/v1.", "Asked at https://api.openai.com/v1."),
        ("note", "With sk-abcdefghijklmnop1234.", "With [hidden]."),
    ],
)
def test_a_header_keeps_what_is_public(field, here, sent):
    assert getattr(public_header(run_of("run", [], **{field: here})), field) == sent


@pytest.mark.parametrize(
    ("licence", "is_open"),
    [
        *((each, True) for each in ("MIT", "CC0", "cc-by-4.0", "CC BY-SA 4.0", "Apache-2.0")),
        *((each, False) for each in ("", "CC BY-NC-SA 4.0", "CC BY-ND 4.0", "All rights reserved")),
        ("MIT, for evaluation only", False),
        ("GPL-3.0; none stated for the answers", False),
    ],
)
def test_a_licence_with_conditions_is_not_open(licence, is_open):
    assert (not licence_objection(pack_of(choice_item(), licence=licence))) == is_open


@pytest.mark.parametrize(
    ("line", "token", "message"),
    [
        ("publish ada/demo", None, "not signed in"),
        ("publish ada/demo", "hf_expired", "did not accept your token"),
        ("publish ada/demo", "hf_ada_read", "no rights"),
        ("publish bo/theirs", "hf_ada", "no rights"),
        ("publish bo/demo", "hf_ada", "There is no Space bo/demo"),
        ("publish bo/theirs", "hf_bo", "holds another app"),
        ("publish demo", "hf_ada", "OWNER/NAME"),
        ("publish ada/demo --pack kichen", "hf_ada", "Nearest: kitchen"),
        ("publish ada/demo --run kitchen/shwn", "hf_ada", "Nearest: shown"),
        ("publish ada/demo --run kitchen", "hf_ada", "PACK/RUN"),
        ("push ada/open --pack kitchen", "hf_ada_read", "no rights"),
        ("push ada/open --pack kitchen --private", "hf_ada", "already public"),
        ("push ada/open --pack starter-clips", "hf_ada", "Everyone has starter-clips"),
        ("push ada/open", "hf_ada", "Name what to send"),
        ("pull bo/none", None, "There is no dataset bo/none"),
        ("pull ada/open", None, "holds no emoeval packs or runs"),
        ("pull ada/open --revision old", None, "no such revision"),
    ],
)
def test_a_fault_says_what_to_mend(hub, command, home, line, token, message):
    kitchen(home)
    hub.put("spaces/bo/theirs", {"app.py": b"", "data/theirs.csv": b""})
    hub.put("datasets/ada/open", {"README.md": b""})
    assert message in command(line, fails=True, HF_TOKEN=token).fault
    assert [len(repo.commits) for repo in hub.repos.values()] == [1, 1]


@pytest.mark.parametrize(
    ("step", "status", "message"),
    [
        ("create", 402, "requires a paid plan"),
        ("/large/", 403, "no rights"),
        ("commit", 429, "rate limit"),
        ("commit", 500, "Could not finish"),
    ],
)
def test_a_refusal_is_passed_on_and_the_next_try_works(hub, command, home, step, status, message):
    kitchen(home)
    hub.refusals[step] = Refusal(status, "Its own words")
    fault = command("push ada/data --pack kitchen", fails=True).fault
    assert message in fault
    assert fault.endswith("Its own words")
    hub.refusals.clear()
    command("push ada/data --pack kitchen")
    assert "packs/kitchen/media/a.wav" in hub.repos["datasets/ada/data"].at()


@pytest.mark.parametrize("line", ["publish ada/demo", "pull ada/data"])
def test_a_network_that_is_down_is_named(command, monkeypatch, line):
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert command(line, fails=True).fault.startswith("Could not reach http://127.0.0.1:")


def test_a_missing_clip_or_an_empty_run_is_not_sent(hub, command, home):
    write_run(kitchen(home).own_runs("kitchen"), run_of("empty", []))
    assert "no answers" in command("publish ada/demo --run kitchen/empty", fails=True).fault
    (home / "packs/kitchen/media/a.wav").unlink()
    assert "a.wav" in command("publish ada/demo --pack kitchen", fails=True).fault


def test_an_upload_that_is_cut_short_leaves_only_clips_and_goes_on(hub, command, monkeypatch):
    monkeypatch.setattr("emoeval.hub.upload.CLIPS_IN_A_COMMIT", 20)
    hub.most_commits = 2
    assert "rate limit" in command("publish ada/demo", fails=True).fault
    sent = hub.repos[SPACE].at().keys() - {".gitattributes"}
    assert len(sent) == 20
    assert all("/media/" in path for path in sent)
    hub.most_commits = 1000
    command("publish ada/demo")
    assert hub.repos[SPACE].at().keys() > sent | {"app.py"}


def test_more_files_than_the_hub_takes_are_refused_before_any_is_sent(hub, command, monkeypatch):
    monkeypatch.setattr("emoeval.hub.upload.MOST_IN_A_FOLDER", 40)
    assert "40 in a folder" in command("publish ada/demo", fails=True).fault
    assert not hub.writes


@pytest.mark.parametrize("is_free", [False, True])
def test_a_free_account_gets_zero_gpu_and_what_its_model_needs(hub, command, is_free):
    hub.is_free = is_free
    for _ in ("created", "updated"):
        command("publish ada/demo")
        assert hub.hardware["spaces/ada/demo"] == ("zero-a10g" if is_free else "cpu-basic")
        assert (b"transformers" in hub.repos["spaces/ada/demo"].at()["requirements.txt"]) == is_free
