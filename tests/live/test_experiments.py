"""The user's own prompt, name and subset."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoeval.asking.recording import stored_run
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import in_proportion
from emoeval.errors import EmoevalError
from emoeval.kinds.item import PromptSettings
from emoeval.kinds.templates import fill
from emoeval.records import Run
from emoeval.store.pack_files import read_pack
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace
from tests.command import emoeval, emoeval_json
from tests.examples import OPTIONS, choice_item, pack_of, stock
from tests.mock_endpoint import MockEndpoint

REFERENCES = ["calm"] * 60 + ["angry"] * 30 + ["sad"] * 10
# As the first release made them.
RELEASED_IDS = [
    ("starter-clips", "gpt-4.1-mini", {}, "gpt-4.1-mini-fd572b"),
    (
        "starter-clips",
        "m",
        {"base_url": "http://localhost:8000/v1", "channels": ["face"], "frames": 2},
        "m-c7a929",
    ),
    ("starter-dialogues", "org/m", {"revise": True, "samples": 3}, "org-m-44abb7"),
    ("starter-voices", "local:org/m", {"guided": True, "channels": ["words"]}, "org-m-12e5c3"),
    ("starter-situations", "m", {"shuffle": True, "reasoning": True, "max_tokens": 99}, "m-f1ac87"),
]


@pytest.fixture
def mock(home):
    items = [
        choice_item(str(n), x, text=f"Scene {n} {{question}}", tags={"half": str(n % 2)})
        for n, x in enumerate(REFERENCES)
    ]
    stock(home, pack_of(*items))
    with MockEndpoint(lambda asked: "calm") as mock:
        mock.run = lambda *more: emoeval("run", "--model", "base", "--base-url", mock.url, *more)
        yield mock


def scenes(mock):
    return [int(each.body["messages"][-1]["content"].split()[1]) for each in mock.asked]


def models():
    rows = emoeval_json("leaderboard", "toy")["rows"]
    return {r["run"]: (r["model"], r["variant"]) for r in rows if r["origin"] != "baseline"}


@given(st.lists(st.sampled_from(OPTIONS), min_size=1, max_size=60))
def test_every_subset_has_the_references_proportions(references):
    items = [choice_item(str(n), x) for n, x in enumerate(references)]
    ordered = in_proportion(pack_of(*items), items)
    assert len({item.id for item in ordered}) == len(references)
    for size in range(1, len(references) + 1):
        taken = Counter(item.right_labels[0] for item in ordered[:size])
        for label, count in Counter(references).items():
            assert abs(taken[label] - size * count / len(references)) < 1.5


def test_extending_a_subset_asks_only_for_the_rest_and_runs_share_it(mock):
    mock.run("toy", "--subset", 10, "--name", "one")
    first = scenes(mock)
    assert Counter(REFERENCES[n] for n in first) == {"calm": 6, "angry": 3, "sad": 1}
    mock.run("toy", "--subset", 10, "--name", "two", "--system", "Be kind.")
    assert sorted(scenes(mock)[10:]) == sorted(first)
    assert mock.asked[-1].body["messages"][0] == {"role": "system", "content": "Be kind."}
    mock.run("toy", "--subset", 30)
    assert len({*first, *scenes(mock)[20:]}) == len(mock.asked) - 10 == 30
    assert emoeval_json("compare", "toy", "one", "two")["items"] == 10


def test_a_filter_chooses_the_items(mock):
    mock.run("toy", "--filter", "tag:half:1", "--subset", 10)
    assert [n % 2 for n in scenes(mock)] == [1] * 10
    assert "No item of toy matches" in mock.run("toy", "--filter", "tag:half:2").stderr


def test_a_name_stands_alone_and_changes_no_id(mock):
    mock.run("toy", "--shuffle", "--limit", 1)
    [(run, (_, variant))] = models().items()
    assert variant == "shuffled"
    mock.run("toy", "--shuffle", "--limit", 2, "--name", "Tuned")
    assert (models(), len(mock.asked)) == ({run: ("Tuned", "")}, 2)
    assert "is called Tuned" in mock.run("toy", "--shuffle", "--name", "Other").stderr
    assert "already called Tuned" in mock.run("toy", "--name", "Tuned", "--reasoning").stderr


def test_a_prompt_is_the_same_however_it_was_saved_and_an_items_braces_stay_text(mock, tmp_path):
    template = 'Read {text}\n{labels}\nSay {"mood": ...} or {{other}}'
    for saved in (template.encode(), f"\ufeff{template}\n".replace("\n", "\r\n").encode()):
        (tmp_path / "p.txt").write_bytes(saved)
        mock.run("toy", "--limit", 1, "--prompt", tmp_path / "p.txt")
    [asked] = mock.asked
    assert asked.body["messages"][0]["content"] == (
        'Read Scene 0 {question}\ncalm, angry, sad, afraid\nSay {"mood": ...} or {other}'
    )


@pytest.mark.parametrize(
    ("template", "said"),
    [
        *(
            (f"{{text}} {{{name}}}", f"cannot use {{{name}}}")
            for name in ("reference", "tags", "item.parts", "text.__class__", "source_id")
        ),
        ("How does she feel? {options}", "never shows an item’s words"),
        (" \n", "the prompt is empty"),
    ],
)
def test_a_prompt_that_cannot_ask_the_pack_is_refused_before_any_request(
    mock, tmp_path, template, said
):
    (tmp_path / "p.txt").write_text(template)
    assert said in mock.run("toy", "--prompt", tmp_path / "p.txt").stderr
    assert not mock.asked


def test_our_template_gives_our_prompt():
    for folder in Workspace().pack_folders().values():
        pack = read_pack(folder)
        for item in (item for item in pack.items if not item.prompt):
            filled = fill(
                item.template(pack, PromptSettings()), item.placeholders(pack, PromptSettings())
            )
            assert filled == item.ask(pack, PromptSettings())
            assert "{" not in filled


def test_one_command_runs_several_packs_and_checks_them_all_first(mock):
    assert "no shuffling" in mock.run("toy", "starter-dialogues", "--shuffle").stderr
    assert not mock.asked
    arguments = "toy", "starter-dialogues", "--limit", 2, "--model", "m", "--base-url", mock.url
    ended = emoeval_json("run", *arguments)
    assert [(each["pack"], each["answered"]) for each in ended] == [
        ("toy", 2),
        ("starter-dialogues", 2),
    ]


@pytest.mark.parametrize(("pack", "model", "options", "released"), RELEASED_IDS)
def test_a_released_command_line_still_names_its_released_run(pack, model, options, released):
    workspace, settings = Workspace(), Settings.of(model, **options)
    opened = read_pack(workspace.pack_folders()[pack])
    cap = {"max_tokens": settings.max_tokens or 2048}
    header = Run(id=released, model=settings.name, origin="recorded", settings=cap)
    workspace.own_runs(pack).mkdir(parents=True)
    write_run(workspace.own_runs(pack), header)
    assert stored_run(workspace, opened, settings).id == released


def test_rare_references_get_their_joint_share_of_a_small_subset():
    rare = [choice_item(f"r{n}", f"a{n}", [f"a{n}", "b"]) for n in range(100)]
    pack = pack_of(*rare, *(choice_item(str(n), OPTIONS[n % 2]) for n in range(100)))
    assert sum(item.id[0] == "r" for item in in_proportion(pack, pack.items)[:30]) == 15


def test_a_template_cannot_multiply_an_item_without_end():
    with pytest.raises(EmoevalError, match="over 20 times"):
        fill("{text}" * 21, {"text": "x"})
