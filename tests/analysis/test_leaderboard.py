from random import Random

import pytest
from scipy import stats

from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.records import Answer
from tests.examples import BASE, OPTIONS, choice_item, pack_of, rated_item, run_of, stock
from tests.needs import sklearn

NEAR, FAR = BASE.replace("7", "8"), BASE.replace("7", "2")
NEAR_SCORE, FAR_SCORE = 98.707, 62.649


def standing(home, replies, items=None, **protocol):
    items = items or [rated_item(str(n)) for n in range(1, len(replies) + 1)]
    library = Library(stock(home, pack_of(*items), run_of("m", replies)))
    return leaderboard(library.results(Query("toy", **protocol))).set_index("run").loc["m"]


def revising(first, revised):
    return f"First pass scores:\n{first}\nRevised scores:\n{revised}"


@pytest.mark.parametrize(
    ("readable", "unreadable", "score", "ranked"),
    [(5, "drop", 100, True), (4, "drop", 100, False), (3, "zero", 50, True)],
)
def test_unreadable_replies_are_dropped_or_count_as_zero(home, readable, unreadable, score, ranked):
    row = standing(home, [BASE] * readable + ["no"] * (6 - readable), unreadable=unreadable)
    assert (row.score, row.ranked, row.answered, row.readable) == (score, ranked, 6, readable)


def test_emobench_ms_rule_drops_only_an_empty_reply(home):
    row = standing(home, [BASE] * 4 + ["no", ""], unreadable="drop-empty")
    assert (row.score, row.ranked) == (80, True)


def test_a_failed_request_is_left_out_and_the_run_is_not_ranked(home):
    row = standing(home, [BASE, Answer(item="2", reply=None, error="503")], unreadable="zero")
    assert (row.score, row.ranked, row.answered) == (100, False, 1)
    assert "1 of 2" in row.caveat


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([revising(FAR, BASE), revising(BASE, NEAR)], ("revised", (100 + NEAR_SCORE) / 2)),
        ([revising(BASE, FAR), revising(NEAR, BASE)], ("first", (100 + NEAR_SCORE) / 2)),
        ([revising(FAR, BASE)] * 19 + [revising(FAR, "?")], ("revised", 100)),
        ([revising(FAR, BASE)] * 18 + [revising(FAR, "?")] * 2, ("first", FAR_SCORE)),
        ([FAR, FAR], ("first", FAR_SCORE)),
    ],
)
def test_the_best_pass_is_chosen_for_the_whole_run(home, replies, expected):
    row = standing(home, replies, pass_rule="best", unreadable="drop")
    assert (row["pass"], row.score) == (expected[0], pytest.approx(expected[1], abs=1e-3))


def test_a_run_that_never_revised_has_no_revised_score(home):
    row = standing(home, [BASE, BASE], pass_rule="revised", unreadable="zero")
    assert row.score != row.score
    assert row.caveat == "no revised pass"


def test_repeated_samples_of_an_item_count_as_one_item(home):
    repeats = [Answer(item="1", sample=n, reply="sad") for n in range(9)]
    items = [choice_item("1"), choice_item("2")]
    assert standing(home, [*repeats, Answer(item="2", reply="calm")], items).score == 50


def test_a_distance_interval_is_students(home):
    row = standing(home, [NEAR, FAR, FAR, FAR, FAR, FAR])
    expected = stats.ttest_1samp([NEAR_SCORE] + [FAR_SCORE] * 5, 0).confidence_interval()
    assert (row.low, row.high) == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize("seed", range(4))
def test_choice_figures_match_scipy_and_scikit_learn(home, seed):
    chance = Random(seed)
    references = chance.choices(OPTIONS, k=40)
    replies = chance.choices([*OPTIONS[:3], "?"], k=40)
    row = standing(home, replies, [choice_item(str(n), r) for n, r in enumerate(references, 1)])
    precision, recall, f1, _ = sklearn.precision_recall_fscore_support(
        references, replies, average="weighted", zero_division=0
    )
    accuracy = sklearn.accuracy_score(references, replies)
    assert {
        name: row.metrics[name] for name in ("accuracy", "precision", "recall", "f1")
    } == pytest.approx({"accuracy": accuracy, "precision": precision, "recall": recall, "f1": f1})
    wilson = stats.binomtest(round(40 * accuracy), 40).proportion_ci(method="wilson")
    assert (row.low / 100, row.high / 100) == pytest.approx(wilson)


def test_the_majority_baseline_learns_nothing_from_options_written_for_one_item(home):
    items = [choice_item(str(n), f"{n}-{n % 2}", (f"{n}-0", f"{n}-1")) for n in range(10)]
    board = leaderboard(Library(stock(home, pack_of(*items))).results("toy")).set_index("run")
    assert board.score.to_dict() == {"baseline-majority": 50, "baseline-random": 50}


def test_a_baseline_is_scored_on_each_items_own_options_and_reference(home):
    chance, labels = Random(0), ("sad", "glad", "calm")
    items = [
        choice_item(str(n), chance.choice(labels), chance.sample(labels, 3)) for n in range(60)
    ]
    results = Library(stock(home, pack_of(*items))).results("toy")
    rows = list(results.rows(results.table_of("baseline-random")))
    for row, answer in zip(rows, results.runs["baseline-random"].answers, strict=True):
        is_right = answer.reply == results.pack.item(row.item).reference["answer"]
        assert (row.parsed, row.score) == ({"answer": answer.reply}, 100 * is_right)
    assert len(rows) == 180


def test_the_signature_changes_with_the_protocol_and_with_a_reference(home):
    library = Library(stock(home, pack_of(rated_item())))
    signatures = {
        library.results("toy").signature,
        library.results(Query("toy", reader="strict")).signature,
    }
    stock(home, pack_of(rated_item(reference={"Proud": 1})))
    assert len(signatures | {library.results("toy").signature}) == 3


def test_every_figure_weighs_an_item_once_however_often_it_was_sampled(home):
    replies = [Answer(item="1", sample=n, reply=reply) for n, reply in enumerate(["sad", "?", "?"])]
    pack = pack_of(choice_item("1"), choice_item("2"))
    run = run_of("m", [*replies, Answer(item="2", reply="sad")], samples=2)
    row = leaderboard(Library(stock(home, pack, run)).results("toy")).set_index("run").loc["m"]
    assert (row.score, row.metrics["accuracy"]) == pytest.approx((200 / 3, 2 / 3))
    assert (row.answered, row.readable, row.ranked) == (2, 1, False)
