import math

import pytest
from scipy import stats

from emoeval.analysis import mistakes
from emoeval.analysis.all_packs import AllPacks, wrote_the_items
from emoeval.analysis.four_metrics import consistency, human_alignment, metric_rows
from emoeval.analysis.library import Library
from emoeval.analysis.profile import Profile, profiles_summary
from emoeval.kinds import Pack
from emoeval.kinds.choice.item import Part
from emoeval.kinds.intensity.item import Rating
from emoeval.records import MODEL_VOTERS, Answer, Option
from emoeval.skills import DIMENSIONS, LEVELS, skill_tags
from emoeval.store.workspace import Workspace
from tests.command import emoeval, emoeval_json
from tests.examples import OPTIONS, choice_item, pack_of, run_of, stock


@pytest.fixture
def packs(home):
    skills = ["false beliefs"] * 4 + ["etiquette"] * 2
    pack = pack_of(
        *(choice_item(str(n), tags=skill_tags(s)) for n, s in enumerate(skills, start=1))
    )
    runs = [
        run_of("whole", ["sad", "calm", "sad", "sad", "calm", "calm"]),
        run_of("part", ["sad", "sad"]),
        run_of("lucky", ["sad"], model="whole"),
    ]
    return AllPacks(Library(stock(home, pack, *runs)))


def area(packs, name, model):
    return next(each for each in Profile(packs, model).areas if each.name == name)


def test_scores_are_measured_above_chance_by_a_models_fullest_run(packs):
    mind = area(packs, "theory of mind", "whole").mean
    assert (mind.score, mind.items) == (pytest.approx(100 * (75 - 25) / 75), 4)
    assert Profile(packs, "whole").weakest_link is None  # a handful shows nothing


def test_a_models_scores_are_the_same_beside_any_other_model(packs):
    alone, together = (
        profiles_summary(packs, models)["dimensions"]["theory of mind"]
        for models in (["whole"], ["part", "whole"])
    )
    assert together["scores"]["whole"] == alone["scores"]["whole"]
    assert (together["scores"]["part"]["items"], together["shared"]) == (2, {"toy": 2})


def test_a_gap_is_no_zero_and_comes_with_the_run_that_fills_it(packs):
    assert area(packs, "social norms", "whole").mean
    assert area(packs, "social norms", "part").mean is None
    lines = [
        " ".join(line.split()) for line in emoeval("profile", "--model=part").stdout.split("\n")
    ]
    assert "social norms gap to fill it: emoeval run toy --model part" in lines


def answer_pack(home, name, skill, items, right, model="m"):
    """Install a pack of one skill, on which a model gets its first `right` items right."""
    pack = pack_of(
        *(choice_item(str(n + 1), tags=skill_tags(skill)) for n in range(items)), name=name
    )
    replies = ["sad"] * right + ["calm"] * (items - right)
    return AllPacks(Library(stock(home, pack, run_of("m", replies, model=model))))


def test_a_level_is_the_plain_mean_of_its_packs_and_names_them(home):
    answer_pack(home, "large", "text", 100, 70)
    answer_pack(home, "small", "text", 20, 8)
    answer_pack(home, "handful", "text", 3, 3)
    level = emoeval_json("profile", "--model", "m")["levels"]["recognition"]
    found, packs = level["scores"]["m"], level["by_pack"]["m"]
    assert (found["score"], found["packs"]) == (pytest.approx((60 + 20) / 2), ["large", "small"])
    assert packs["handful"]["left_out"] == "under 10 items"
    counts = (70, 100), (8, 20)
    arms = [k / n - stats.binomtest(k, n).proportion_ci(method="wilson").low for k, n in counts]
    assert found["low"] == pytest.approx(40 - 100 * math.hypot(*arms) / 2 / 0.75)


def test_packs_with_the_same_items_count_once_in_a_mean(home):
    answer_pack(home, "mustard", "complex states", 100, 70)
    answer_pack(home, "mustard-video", "complex states", 20, 20)
    level = emoeval_json("profile", "--model", "m")["levels"]["empathetic understanding"]
    found, video = level["scores"]["m"], level["by_pack"]["m"]["mustard-video"]
    assert (found["score"], found["items"]) == (pytest.approx(60), 100)
    assert video["left_out"] == "it repeats items of mustard"


def test_a_starter_pack_counts_only_until_a_real_benchmark_does(home):
    model = "HuggingFaceTB/SmolLM3-3B"

    def counted(packs):
        return [x.results.pack.name for x in area(packs, "theory of mind", model).counted]

    assert counted(AllPacks(Library(Workspace(home)))) == ["starter-situations"]
    assert counted(answer_pack(home, "real", "false beliefs", 20, 10, model)) == ["real"]


def test_moods_and_a_models_own_items_are_shown_and_never_pooled():
    packs = AllPacks(Library(Workspace()))
    moods = area(packs, "emotional reasoning", "Stock phrase")
    [talks] = moods.scores
    assert (moods.mean, talks.left_out) == (None, "the score is a simulator’s mood")
    for own in Profile(packs, "Claude").areas:
        assert own.mean is None
        assert {each.left_out for each in own.scores} == {
            "it, or a version of it, wrote these items"
        }


@pytest.mark.parametrize(
    ("model", "wrote"),
    [("GPT-4", True), ("openai/gpt-4-0613", True), ("GPT-4o", False), ("gpt-4.1", False)],
)
def test_gpt_4_wrote_eq_bench_and_its_successors_did_not(model, wrote):
    pack = pack_of(choice_item(), name="eq-bench")
    assert wrote_the_items(run_of("m", [], model=model), pack) == wrote


@pytest.mark.parametrize(("right", "expected"), [(12, "empathetic understanding"), (30, None)])
def test_a_weakest_link_is_named_only_where_its_interval_is_clear_of_the_rest(
    home, right, expected
):
    answer_pack(home, "faces", "face", 40, 36)
    answer_pack(home, "causes", "cause", 40, right)
    assert emoeval_json("profile", "--model", "m")["weakest"] == {"m": expected}


def test_no_weakest_link_is_named_where_another_level_has_as_hard_a_pack(home):
    answer_pack(home, "faces", "face", 100, 100)
    answer_pack(home, "voices", "voice", 100, 40)
    packs = answer_pack(home, "causes", "cause", 100, 40)
    recognition, understanding = (each.mean for each in Profile(packs, "m").areas[:2])
    assert understanding.high < recognition.low
    assert Profile(packs, "m").weakest_link is None


def test_consistency_spans_samples_option_orders_and_rewordings(home):
    items = [
        choice_item("1"),
        choice_item("2", group="g"),
        choice_item("3", "blue", ("still", "cross", "blue", "scared"), group="g"),
        choice_item("4"),
        choice_item("5", group="h"),
        choice_item("6", options=OPTIONS[::-1], group="h"),
    ]
    answers = [
        Answer(item="1", sample=0, reply="C"),
        Answer(item="1", sample=1, reply="A", order=[[2, 0, 1, 3]]),
        Answer(item="1", sample=2, reply="A"),
        *(Answer(item=item, reply=reply) for item, reply in zip("23456", "BBBCB", strict=True)),
    ]
    results = Library(stock(home, pack_of(*items), run_of("m", answers))).results("toy")
    assert consistency(results, "m")[:2] == (pytest.approx((100 / 3 + 200) / 3), 3)


def voted(voters, **asked):
    metric = "mean-gap" if "ratings" in asked else "accuracy"
    return Pack(
        name="toy", items=[{"id": "1", **asked}], voters=voters, metric=metric, scale=(1, 5)
    )


VOTED_PART = Part(options=[Option(label=x) for x in "xy"], reference=["x"], votes=list("xxxy"))


@pytest.mark.parametrize(
    ("pack", "reply", "expected"),
    [
        (voted("people", parts=[VOTED_PART]), "x", (100, 75)),
        (
            voted("people", ratings=[Rating(label="Fair", reference=2, votes=[1, 3])]),
            "Fair: 2",
            (75, 50),
        ),
        (voted(MODEL_VOTERS, parts=[VOTED_PART]), "x", (None, None)),
    ],
)
def test_alignment_stands_a_run_in_for_each_person_and_never_for_a_model(
    home, pack, reply, expected
):
    found = human_alignment(Library(stock(home, pack, run_of("m", [reply]))).results("toy"), "m")
    assert (found.value, found.people) == expected


def test_a_metric_without_data_is_missing_and_says_what_it_takes(packs):
    [(_, _, found)] = metric_rows(packs, ["part"])
    assert [each.value for each in found.values()] == [100, None, None, None]
    assert "--samples 3 --shuffle" in found["consistency"].note
    assert "--reasoning" in found["interpretability"].note


def test_a_conflict_goes_to_the_channel_that_a_run_was_given():
    table = mistakes.conflicts(Library(Workspace()).results("starter-clips"))
    counts = table.groupby(["run", "follows"]).size()
    assert counts["claude-face-only"].to_dict() == {"face or voice": 21}
    assert counts["claude-words-only"].idxmax() == "words"


def test_the_starter_packs_alone_fill_the_profile():
    found = emoeval_json("profile")
    assert (tuple(found["levels"]), tuple(found["dimensions"])) == (LEVELS, DIMENSIONS)
    for each in (*found["levels"].values(), *found["dimensions"].values()):
        assert each["items"] >= sum(each["shared"].values()) >= 10
        assert each["runs"] >= len(each["scores"]) == 3
