"""A run is scored, named and ranked as what it really is. The replies are scripted."""

import json
from html import unescape

import pytest

import emoeval
from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.audience import VISITORS
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.rounds import rivals
from emoeval.analysis.shared_items import shared_sets
from emoeval.asking.served_names import same_model
from emoeval.errors import EmoevalError
from emoeval.records import RENAMED_FROM, Answer, Protocol, slug
from emoeval.store.lines import write_log
from emoeval.store.pack_files import HEADER
from emoeval.store.workspace import Workspace
from emoeval.web.charts.vega import as_svg
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.leaderboard import board_for_display, leaderboard_page, scores
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from tests import command
from tests.command import client_of
from tests.examples import (
    BASE,
    choice_item,
    judge_of,
    open_item,
    open_pack,
    pack_of,
    rated_item,
    run_of,
    stock,
)
from tests.mock_endpoint import MockEndpoint, Reply

HOST = "gpu7.lab.example:8000"
ASKED = {"base_url": f"http://{HOST}/v1", "max_tokens": 2048}
EQ_BENCH_RULES = Protocol(reader="strict", unreadable="drop", pass_rule="best")
THOUGHT = f"{BASE}\n<think>Or is it Relieved: 0</think>"


def choices(count=4):
    return pack_of(*(choice_item(str(n)) for n in range(1, count + 1)))


def recorded(name, replies, each=None, **fields):
    """`each` holds the fields of every answer that is given as text."""
    answers = [
        reply if isinstance(reply, Answer) else Answer(item=str(n), reply=reply, **each or {})
        for n, reply in enumerate(replies, start=1)
    ]
    return run_of(name, answers, **{"origin": "recorded", "settings": ASKED} | fields)


def cut(item, reply="Let me think", **fields):
    return Answer(item=str(item), reply=reply, finish_reason="length", **fields)


def rows(*options, pack="toy"):
    return {row["run"]: row for row in command.emoeval_json("leaderboard", pack, *options)["rows"]}


def exported(name, pack="toy", **view):
    library = Library(Workspace())
    return client_of(library).get(f"/emoeval/export/{name}{View(pack=pack, **view).link()}").text


def every_table():
    """The leaderboard as the page, the command and the Markdown export give it."""
    page = unescape(leaderboard_page(Library(Workspace()), View(pack="toy")).html)
    printed = " ".join(command.emoeval("leaderboard", "toy").stdout.split())
    return page, printed, exported("leaderboard.md")


def card(run, item):
    view = View(pack="toy", item=item, runs=(run,))
    return unescape(item_page(Library(Workspace()), view).html)


# A cap of ours


@pytest.mark.parametrize(
    ("answer", "header", "problem"),
    [
        (cut(1, cut_at=64), {"origin": "imported"}, "capped"),
        (cut(1, "sad", cut_at=64), {}, "capped"),
        (cut(1), {}, "capped"),
        (cut(1, output_tokens=3), {}, "capped"),
        (cut(1, parameters={"max_completion_tokens": 2048}), {}, "capped"),
        (cut(1, parameters={"temperature": 0}), {}, "truncated"),
        (cut(1, served_model="m"), {}, "truncated"),
        (cut(1), {"settings": {"base_url": ASKED["base_url"]}}, "truncated"),
        (cut(1, output_tokens=9), {"settings": {"base_url": "", "max_tokens": 512}}, "truncated"),
        (cut(1), {"origin": "published"}, "truncated"),
    ],
)
def test_only_a_cut_by_our_own_cap_is_not_held_against_the_model(home, answer, header, problem):
    stock(home, choices(2), recorded("m", [answer, "sad"], **header))
    assert emoeval.results("toy").query("run == 'm'")["problem"].iloc[0] == problem
    row = rows()["m"]
    expected = (100, None, 1, 1) if problem == "capped" else (50, 1, 2, 0)
    assert (row["score"], row["rank"], row["answered"], row["capped"]) == expected


@pytest.fixture
def with_cut_runs(home):
    """Two runs that are right wherever they are brief, and one that answers everything."""
    brief = [recorded(name, ["sad", "sad", cut(3), cut(4)]) for name in ("brief", "terse")]
    return stock(home, choices(), *brief, recorded("whole", ["calm", "sad", "sad", "sad"]))


def test_a_cut_is_reported_everywhere_with_what_to_do(with_cut_runs):
    for table in every_table():
        assert "a cap of 2,048 tokens cut 2 of its 4 replies short; raise the cap" in table
    assert "a cap of 2,048 tokens cut it short; raise the cap" in card("brief", "3")
    assert "It is left out of the model’s score" in card("brief", "3")
    assert "cut short 2 replies of brief" in exported("methods.md", runs=("brief",))


def test_the_replies_that_fit_under_a_cap_earn_no_rank_and_no_comparison(with_cut_runs):
    library = Library(with_cut_runs)
    assert shared_sets(library.results("toy")) == []
    for options in ((), ("--shared",), ("--items-of", "brief"), ("--metric", "uar")):
        assert [run for run, row in rows(*options).items() if row["rank"]] == ["whole"]
    with pytest.raises(EmoevalError, match=r"brief cannot be compared yet.*raise the cap"):
        emoeval.compare("toy", "whole", "brief")
    done = command.emoeval("table", "--model", "brief", "whole", "--json")
    assert json.loads(done.stdout)["rows"][0]["scores"] == {"brief": None, "whole": 75}
    assert "brief is left out: a cap" in command.emoeval("table", "--model", "brief").stderr
    assert "brief" not in AllPacks(library).models
    assert "brief" not in rivals(library.results("toy"), choices().items[:2])


def test_a_run_is_ranked_once_its_cut_replies_are_asked_again(home):
    stock(home, choices(2), recorded("m", ["sad", cut(2), Answer(item="2", reply="calm")]))
    assert (rows()["m"]["score"], rows()["m"]["rank"]) == (50, 1)


# Which reader


@pytest.fixture
def as_eq_bench(home):
    pack = pack_of(rated_item("1"), rated_item("2"), protocol=EQ_BENCH_RULES)
    replies = [THOUGHT, BASE.replace("7", "7.9")]
    runs = (run_of(origin, replies, origin=origin) for origin in ("published", "recorded"))
    return stock(home, pack, *runs, run_of("imported", replies))


@pytest.mark.parametrize(
    ("options", "strictly_read", "signed"),
    [
        ((), {"published"}, "reader:tolerant-unless-published|"),
        (("--reader", "strict"), {"published", "recorded", "imported"}, "reader:strict|"),
        (("--reader", "tolerant"), set(), "reader:tolerant|"),
    ],
)
def test_only_published_runs_keep_the_publishers_reader(
    as_eq_bench, options, strictly_read, signed
):
    board = command.emoeval_json("leaderboard", "toy", *options)
    found = {row["run"]: row["score"] for row in board["rows"] if row["origin"] != "baseline"}
    # Strictly, Relieved is 0 and then 7. To a person it is 7 and then 7.9.
    assert found == {
        run: pytest.approx(73.83 if run in strictly_read else 99.42, abs=0.01) for run in found
    }
    assert signed in board["signature"]
    assert ("reader-version" in board["signature"]) == ("strict" not in options)


def test_a_packs_file_names_its_publishers_reader_as_a_release_wrote_it(as_eq_bench):
    header = json.loads((as_eq_bench.home / "packs" / "toy" / HEADER).read_text())
    assert header["protocol"] == {"reader": "strict", "unreadable": "drop", "pass_rule": "best"}


@pytest.mark.parametrize(
    ("runs", "said"),
    [
        (("recorded",), "in any clear form;"),
        (("published",), "by rule, only in the form asked for;"),
        (None, "in any clear form (in published runs, only in the form asked for"),
    ],
)
def test_the_methods_say_how_the_runs_that_they_name_were_read(as_eq_bench, runs, said):
    assert said in exported("methods.md", runs=runs)


@pytest.mark.parametrize(("rule", "reply"), [("drop", "No idea."), ("drop-empty", "")])
def test_skipping_its_hardest_items_does_not_rank_a_run_above_itself(home, rule, reply):
    protocol = EQ_BENCH_RULES.changed(unreadable=rule)
    pack = pack_of(*(rated_item(str(n)) for n in range(1, 21)), protocol=protocol)
    skipping = [BASE] * 17 + [reply] * 3
    runs = (
        run_of("honest", [BASE] * 17 + [BASE.replace("7", "0")] * 3),
        run_of("skipping", skipping),
        run_of("published", skipping, origin="published"),
    )
    stock(home, pack, *runs)
    usual = rows()
    assert (usual["skipping"]["score"], usual["skipping"]["rank"]) == (100, None)
    assert usual["published"]["ranked"]
    assert rows("--reader", "strict")["skipping"]["ranked"]
    zeroed = rows("--unreadable", "zero")
    assert zeroed["honest"]["rank"] < zeroed["skipping"]["rank"]


# Which model answered


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06"),
        ("gpt-4", "gpt-4-0613"),
        ("gpt-4.1", "openai/gpt-4.1"),
        ("mistral-large-latest", "mistral-large-2411"),
        ("gemini-2.5-flash", "models/gemini-2.5-flash-preview-05-20"),
        ("gemini-1.5-pro", "gemini-1.5-pro-002"),
        ("claude-3.5-sonnet", "us.anthropic.claude-3-5-sonnet-20241022-v2:0"),
        ("claude-3-5-sonnet-latest", "claude-3-5-sonnet@20240620"),
        ("Qwen/Qwen3-8B:nebius", "qwen/qwen3-8b"),
        ("Qwen/Qwen3-8B", "Qwen_Qwen3-8B-UD-Q4_K_XL.gguf"),
        ("qwen2.5:7b", "Qwen/Qwen2.5-7B-Instruct-GPTQ-Int4"),
        ("llama3.1:8b", "/srv/models/Meta-Llama-3.1-8B-Instruct.Q8_0.gguf"),
        ("gemma-3-4b", "C:\\models\\gemma-3-4b-it\\model.gguf"),
        ("gemma-3-4b", "hub/models--google--gemma-3-4b-it/snapshots/" + "0a" * 20),
        ("llama3", "llama3:latest"),
        ("通义", "通义-AWQ"),
    ],
)
def test_a_snapshot_a_provider_a_file_or_a_quantisation_is_the_same_model(asked, served):
    assert same_model(served, asked)


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("big-70b", "tiny-1b"),
        ("gpt-4.1", "gpt-4.1-mini"),
        ("gpt-4.1", "gpt-4.1-mini-2025-04-14"),
        ("gpt-4", "gpt-4.1"),
        ("gpt-4", "gpt-4o"),
        ("gpt-4", "gpt-4-turbo"),
        ("gpt-4-0613", "gpt-4-0314"),
        ("o1", "o1-preview-2024-09-12"),
        ("gpt-5", "gpt-5-chat-latest"),
        ("Llama-3.1-8B-Instruct", "Llama-3.1-8B"),
        ("llama3:70b", "llama3:latest"),
        ("gemini-2.5-flash", "gemini-2.5-flash-lite"),
        ("llama3:70b", "llama3:8b"),
        ("phi3:medium", "phi3:mini"),
        ("llama-70b", "deepseek-r1-distill-llama-70b"),
        ("qwen2.5-7b", "qwen2.5-vl-7b"),
        ("gpt-4o", "ft:gpt-4o:lab::a1"),
        ("big-70b", "/srv/big-70b/tiny-1b.gguf"),
        ("checkpoint-1000", "checkpoint-2000"),
        ("deepseek-chat", "deepseek-reasoner"),
    ],
)
def test_another_size_version_or_tuning_is_another_model(asked, served):
    assert not same_model(served, asked)


def served_by(name, model, **fields):
    return recorded("r", ["sad"] * 4, {"served_model": name}, model=model, **fields)


@pytest.mark.parametrize("served", ["gpt-4.1-2025-04-14", "model.gguf", "default", ""])
def test_a_served_name_that_is_no_other_models_changes_nothing(home, served):
    stock(home, choices(), served_by(served, "gpt-4.1"))
    row = rows()["r"]
    assert (row["model"], row["variant"], row["served"], row["rank"]) == ("gpt-4.1", "", [], 1)


def test_a_run_is_ranked_dated_and_profiled_as_the_model_that_answered(home):
    workspace = stock(home, choices(), served_by("/srv/ada/gpt-4o-mini", "gpt-4.1"))
    row = rows()["r"]
    assert (row["model"], row["date"], row["rank"]) == ("gpt-4o-mini", "2024-07", 1)
    for text in (*every_table(), card("r", "1"), exported("methods.md", runs=("r",))):
        assert "gpt-4o-mini (asked as gpt-4.1)" in text
        assert "/srv/ada" not in text
    models = AllPacks(Library(workspace)).models
    assert "gpt-4o-mini" in models
    assert "gpt-4.1" not in models
    with pytest.raises(EmoevalError):
        emoeval.table(["gpt-4.1"])
    assert emoeval.compare("toy", "gpt-4.1", "baseline-random")["first"].startswith("gpt-4o-mini")


@pytest.mark.parametrize(
    "fields", [{"settings": ASKED | {RENAMED_FROM: "big"}}, {"origin": "imported"}]
)
def test_a_name_that_the_user_gave_does_not_hide_the_served_one(home, fields):
    workspace = stock(home, choices(), served_by("tiny-1b", "big-70b", **fields))
    assert all("big-70b (answered by tiny-1b)" in table for table in every_table())
    assert "big-70b" not in AllPacks(Library(workspace)).models


def test_a_run_that_several_models_answered_says_so_and_is_not_ranked(home):
    names = "big-70b", "big-70b-2025-01-01", "tiny-1b", "org/tiny-1b-awq"
    answers = [Answer(item=str(n), reply="sad", served_model=x) for n, x in enumerate(names, 1)]
    workspace = stock(home, choices(), recorded("big-70b", answers))
    row = rows()["big-70b"]
    assert (row["rank"], row["caveat"], row["date"]) == (None, "2 models answered it", "")
    assert "This answer is by tiny-1b." in card("big-70b", "3")
    assert not any("big-70b" in model for model in AllPacks(Library(workspace)).models)


# Media that could not be checked


@pytest.mark.parametrize(
    ("answer", "header", "unchecked"),
    [
        ({"unchecked": ["voice"], "served_model": "m"}, {}, ["voice"]),
        ({"served_model": "m"}, {}, []),
        ({}, {}, ["face", "voice"]),
        ({"input_tokens": 900}, {}, []),
        ({"input_tokens": 60, "warning": "Few tokens.", "channels": ["face"]}, {}, ["face"]),
        ({}, {"settings": {"base_url": ""}}, []),
        ({}, {"channels": ["words"]}, []),
        ({}, {"origin": "imported"}, []),
    ],
)
def test_a_run_whose_media_went_unchecked_is_ranked_and_says_so(home, answer, header, unchecked):
    header = {"channels": ["face", "voice", "words"]} | header
    stock(home, choices(), recorded("m", ["sad"] * 4, answer, **header))
    assert (rows()["m"]["unchecked"], rows()["m"]["rank"]) == (unchecked, 1)
    for text in (*every_table(), card("m", "1")):
        assert ("arrived could not be checked" in text) == bool(unchecked)
    assert ("could not check" in exported("methods.md", runs=("m",))) == bool(unchecked)


@pytest.mark.parametrize(
    ("header", "variant"),
    [
        ({"variant": "shuffled"}, "with transcript, shuffled"),
        ({"variant": "with transcript"}, "with transcript"),
        ({"variant": "voice only", "channels": ["voice"]}, "voice only"),
        ({"settings": {"base_url": ""}}, ""),
    ],
)
def test_a_released_run_that_read_what_it_heard_says_so(home, header, variant):
    pack = pack_of(choice_item(text="I am fine.", media={"kind": "audio", "file": "a.wav"}))
    header = {"channels": ["voice", "words"], "settings": ASKED | {"temperature": 0}} | header
    stock(home, pack, recorded("m", ["sad"], **header))
    assert rows()["m"]["variant"] == variant


# Addresses

FOR_A_PAPER = ("leaderboard.md", "leaderboard.tex", "methods.md", "methods.tex", "examples.svg")


def at(host, name, model="m", variant=""):
    variant, settings = f"{variant}at {host}", {"base_url": f"http://{host}/v1"}
    fields = {"variant": variant, "settings": settings, "note": f"Asked at http://{host}/v1."}
    return recorded(name, ["sad"] * 4, model=model, **fields)


def test_nothing_for_a_paper_prints_an_address_and_endpoints_are_still_told_apart(home):
    lone = at(HOST, "c", "other", "shuffled, ")
    stock(home, choices(), at(HOST, "a"), at("10.1.2.3:9000", "b"), lone)
    variants = {run: row["variant"] for run, row in rows().items() if row["origin"] == "recorded"}
    assert variants == {"a": "endpoint 2", "b": "endpoint 1", "c": "shuffled"}
    texts = [exported(name, runs=("a", "b", "c")) for name in FOR_A_PAPER]
    for ending in ("md", "tex", "csv"):
        command.emoeval("table", "--model", "m", "other", "--out", home / f"table.{ending}")
        texts.append((home / f"table.{ending}").read_text())
    selection = select(Library(Workspace()), View(pack="toy"))
    texts += as_svg([scores(selection, board_for_display(selection), "Scores").chart])
    assert "endpoint 2" in texts[-1]
    for text in (*texts, exported("report.html", runs=("a", "b", "c"))):
        assert "gpu7" not in text
        assert "10.1.2.3" not in text


@pytest.mark.parametrize(
    ("variant", "shown"),
    [
        (f"shuffled, at {HOST}", "shuffled"),
        (f"at {HOST}, run 2", "run 2"),
        ("at localhost, run 2", "run 2"),
        (f"shuffled, via http://{HOST}/v1", "shuffled"),
    ],
)
def test_an_imported_run_shows_no_address_though_it_has_no_base_url(home, variant, shown):
    """Version 0.2.0 put the address in the `variant` column of the scores that it exported."""
    workspace = stock(home, choices(), run_of(slug(f"m {variant}"), ["sad"] * 4, variant=variant))
    for library in (Library(workspace), Library(workspace, VISITORS.sharing("all"))):
        results = library.results("toy")
        assert [results.runs[run].shown_variant for run in results.respondents] == [shown]


def test_a_variant_that_only_looks_like_an_address_is_kept(home):
    stock(home, choices(), at(HOST, "a", variant="at night, "), run_of("b", [], variant="at noon"))
    assert (rows()["a"]["variant"], rows()["b"]["variant"]) == ("at night", "at noon")


def test_a_judge_is_named_by_the_model_that_answered_and_without_its_address(home):
    pack, run = open_pack(open_item()), run_of("m", ["I am sorry."])
    fields = {"variant": f"at {HOST}", "settings": ASKED}
    judge = judge_of("big-70b", pack, [(run, ["Warmth: 4\nFit: 4"])], **fields)
    verdicts = [each.model_copy(update={"served_model": "tiny-1b"}) for each in judge.verdicts]
    workspace = stock(home, pack, run)
    write_log(workspace.own_verdicts("talk"), judge, verdicts)
    for name in ("leaderboard.md", "methods.md", "report.html"):
        assert "tiny-1b (asked as big-70b)" in exported(name, "talk")
        assert "gpu7" not in exported(name, "talk")


# From end to end


def test_a_live_score_is_the_leaderboards_score(as_eq_bench):
    replies = [Reply(THOUGHT, served_as="tiny-1b"), Reply(BASE[:9], "length", served_as="tiny-1b")]
    with MockEndpoint(lambda asked: replies["scene 2" in asked.prompt]) as endpoint:
        options = "--model", "big-70b", "--base-url", endpoint.url, "--max-tokens", 64
        live = json.loads(command.emoeval("run", "toy", *options, "--json").stdout)
    row = rows()[live["run"]]
    assert live["score"] == row["score"] == 100
    assert (row["model"], row["capped"], row["rank"]) == ("tiny-1b", 1, None)


def test_a_run_stays_what_it_is_for_a_visitor_and_after_an_export_is_imported(home, tmp_path):
    served = served_by("/srv/tiny-1b/model.gguf", "big-70b")
    released = recorded("old", ["sad", "sad", "sad", cut(4)], channels=["voice"])
    workspace = stock(home, choices(), served, released)
    (tmp_path / "scores.csv").write_text(exported("scores.csv"))
    other = stock(tmp_path / "other", choices())
    assert command.emoeval("import", tmp_path / "scores.csv", home=other.home).returncode == 0
    for library in (Library(workspace, VISITORS.sharing("all")), Library(other)):
        board = standings(library.results("toy")).set_index("run")
        assert (board["model"]["r"], board["variant"]["r"]) == ("tiny-1b", "asked as big-70b")
        assert (board["capped"]["old"], board["unchecked"]["old"]) == (1, ["voice"])


def test_a_name_that_two_imports_share_is_refused_and_each_can_be_named(home):
    again = run_of("m-2", ["sad"] * 4, model="m", variant="run 2")
    stock(home, choices(), run_of("m", ["calm"] * 3), again)
    with pytest.raises(EmoevalError, match="m@1, m-2"):
        emoeval.compare("toy", "m", "baseline-majority")
    assert emoeval.compare("toy", "m@1", "m-2")["difference"] == -100
    assert emoeval.table(["m", "m-2"])["difference"][0] == -100
