"""With no option set, a figure claims no more than its data hold."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.stats

import emoeval
from emoeval.analysis.compare import paired_difference
from emoeval.analysis.extract import Picks, nearest_extract
from emoeval.analysis.leaderboard import ranked_board, too_few_to_rank
from emoeval.analysis.leaderboard_columns import metric_columns
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.records import Answer
from tests.command import emoeval as command
from tests.command import emoeval_json
from tests.examples import OPTIONS, choice_item, pack_of, rated_item, run_of, stock
from tests.needs import sklearn


def spoken(
    home,
    speakers,
    runs,
    each=12,
):
    """A pack whose item n is by speaker n // each. A run is a rule for which items it has right."""
    numbers = range(speakers * each)
    items = [choice_item(str(n + 1), tags={"speaker": str(n // each)}) for n in numbers]
    made = [
        run_of(name, ["sad" if rule(n) else "calm" for n in numbers]) for name, rule in runs.items()
    ]
    return Library(stock(home, pack_of(*items, cluster="speaker"), *made))


def row_of(run, pack="toy", **options):
    return emoeval.leaderboard(pack, **options).set_index("run").loc[run]


def test_a_lead_that_two_speakers_make_is_no_lead_unless_items_are_called_independent(home):
    spoken(home, 10, {"a": lambda n: n < 24 or n % 2, "b": lambda n: n % 2})
    usual, by_item = (
        emoeval.compare("toy", "a", "b"),
        emoeval.compare("toy", "a", "b", cluster="none"),
    )
    assert usual == emoeval.compare("toy", "a", "b", cluster="speaker")
    assert usual["low"] < 0
    assert usual["p_value"] > 0.05
    assert by_item["p_value"] == pytest.approx(scipy.stats.binomtest(12, 12).pvalue)
    assert "|cluster:speaker|" in usual["signature"]
    assert "cluster" not in by_item["signature"]
    assert (row_of("a").tied_with, row_of("a", cluster="none").tied_with) == (["b"], [])
    said = command("compare", "toy", "a", "b").stdout
    assert "a cannot be told apart from b" in said
    assert "is +10.00 (95% interval -" in said
    assert "resampling 10 speakers over 120 items" in said
    assert "b is behind a" in command("compare", "toy", "b", "a", "--cluster", "none").stdout


@pytest.mark.parametrize(("speakers", "said"), [(5, "5 speakers are"), (1, "1 speaker is")])
def test_too_few_clusters_are_said_to_be_too_few(home, speakers, said):
    spoken(home, speakers, {"perfect": lambda n: True, "poor": lambda n: n % 4 == 0})
    assert emoeval_json("compare", "toy", "perfect", "poor")["p_value"] is None
    for arguments in (["compare", "toy", "perfect", "poor"], ["leaderboard", "toy"]):
        text = command(*arguments).stdout
        assert f"{said} too few to test" in text
        assert "told apart" not in text
    assert "+75.0" in command("table", "--model", "perfect", "--model", "poor").stdout


def test_clusters_that_suffice_for_one_test_may_be_too_few_to_rank_many_runs(home, tmp_path):
    runs = {"a": lambda n: True, "b": lambda n: n % 2, "c": lambda n: False}
    results = spoken(home, 6, runs).results("toy")
    assert emoeval.compare("toy", "a", "c")["p_value"] == 2 / 2**6
    assert too_few_to_rank(results) == "6 speakers are too few to test the order of 3 runs."
    command("table", "--model", *runs, "--out", tmp_path / "table.md")
    [row] = [x for x in (tmp_path / "table.md").read_text("utf-8").splitlines() if "**" in x]
    assert "too few to test" in row
    assert "†" not in row


def test_a_perfect_run_is_not_certain_and_no_interval_leaves_the_scale(home):
    spoken(home, 3, {"perfect": lambda n: True, "uneven": lambda n: n < 12})
    wilson = scipy.stats.binomtest(36, 36).proportion_ci(method="wilson")
    assert row_of("perfect").low == pytest.approx(100 * wilson.low)
    assert (row_of("uneven").low, row_of("uneven").high) == (0, 100)
    assert emoeval.compare("toy", "perfect", "uneven")["high"] == 100


def test_items_that_share_no_cluster_keep_the_exact_test(home):
    spoken(home, 8, {"a": lambda n: True, "b": lambda n: False}, each=1)
    assert emoeval.compare("toy", "a", "b")["test"] == "McNemar's exact test"


def test_the_clustered_test_has_its_size_where_treating_items_as_independent_does_not():
    """Two runs are equally good, but each has luck of its own with each of ten speakers."""
    dice, speakers = np.random.default_rng(0), np.repeat(range(10), range(8, 28, 2))
    items = [choice_item(str(n), tags={"who": str(who)}) for n, who in enumerate(speakers)]
    pack, rejected = pack_of(*items), {"who": [], "": []}
    for _ in range(200):
        luck = dice.uniform(0.1, 0.9, (10, 2))[speakers]
        scores = pd.DataFrame(100.0 * (dice.random(luck.shape) < luck), list(pack.by_id))
        for cluster, outcomes in rejected.items():
            results = SimpleNamespace(pack=pack, cluster=cluster, item_scores=scores)
            outcomes.append(paired_difference(results, scores[0], scores[1]).significant)
    assert 0.02 <= np.mean(rejected["who"]) <= 0.08
    assert np.mean(rejected[""]) > 0.2


@pytest.mark.parametrize("metric", ["accuracy", "uar", "f1"])
def test_a_lead_on_four_of_fifty_clusters_is_no_surer_than_the_exact_test_allows(home, metric):
    spoken(home, 50, {"a": lambda n: True, "b": lambda n: n >= 8}, each=2)
    found = emoeval.compare("toy", "a", "b", metric=metric)
    assert found["p_value"] == scipy.stats.binomtest(4, 4).pvalue
    assert row_of("a", metric=metric).tied_with == ["b"]


def test_runs_with_the_same_answers_can_differ_in_calibration(home):
    spoken(home, 10, {})
    for name, sad in (("sure", 0.9), ("unsure", 0.6)):
        chances = pd.DataFrame({"item": range(1, 121), "p_sad": sad, "p_calm": 1 - sad})
        emoeval.add_run("toy", chances, name)
    assert emoeval.compare("toy", "sure", "unsure", metric="brier")["p_value"] == 2 / 2**10


def test_an_interval_holds_its_own_estimate(home):
    items = [choice_item(str(n), OPTIONS[n % len(OPTIONS)]) for n in range(40)]
    stock(home, pack_of(*items))
    row = row_of("baseline-random", metric="macro_f1")
    assert row.low < row.score <= row.high


def test_a_run_with_three_readable_replies_is_not_ranked_and_ties_nobody(stocked):
    query = Query("eq-bench", unreadable="zero", pass_rule="revised", metric="pearson")
    results = Library(stocked).results(query)
    board = ranked_board(results).set_index("run")
    [sparse] = board.index[board["readable"] == 3]
    assert not board["ranked"][sparse]
    assert board["worst_rank"].iloc[0] == 3
    assert "|unreadable:drop|" in results.signature


@pytest.fixture
def sentiment(home):
    """References from -3 to 3 in two splits, and a regressor that overshoots the scale."""
    dice = np.random.default_rng(0)
    right = dice.integers(-9, 10, 120) / 3
    said = (right + dice.normal(0, 1.5, 120)).round(3)
    said[:3] = 4, -12, 0
    items = [
        rated_item(str(n + 1), {"sentiment": float(x)}, tags={"split": "test" if n < 80 else "dev"})
        for n, x in enumerate(right)
    ]
    stock(home, pack_of(*items, metric="mean-gap", scale=(-3, 3)))
    return right, said


def add_predictions(name, replies):
    ids = [str(n + 1) for n in range(len(replies))]
    emoeval.add_run("toy", pd.DataFrame({"item": ids, "reply": replies}), name)


def test_a_regressor_is_scored_on_its_split_as_the_field_scores_it(sentiment, tmp_path):
    right, said = (each[:80] for each in sentiment)
    add_predictions("m", said)
    assert not row_of("m").ranked
    row, polar = row_of("m", filters=["tag:split:test"]), right != 0
    expected = {
        "pearson": scipy.stats.pearsonr(said, right)[0],
        "mean_gap": sklearn.mean_absolute_error(right, said),
        "acc_2": sklearn.accuracy_score(right[polar] > 0, said[polar] > 0),
        "acc_2_with_zero": sklearn.accuracy_score(right >= 0, said >= 0),
        "acc_7": sklearn.accuracy_score(right.round(), said.clip(-3, 3).round()),
    }
    assert {name: row.metrics[name] for name in expected} == pytest.approx(expected)
    assert (row["rank"], row.readable) == (1, 80)
    assert row.score == pytest.approx(100 - 100 * expected["mean_gap"] / 6)
    printed = command("leaderboard", "toy", "--filter", "tag:split:test").stdout
    command("export", "toy", "--filter", "tag:split:test", "--out", tmp_path / "leaderboard.md")
    figures = {f"{100 * expected[name]:.2f}" for name in ("pearson", "acc_2", "acc_7")}
    for table in (printed, (tmp_path / "leaderboard.md").read_text("utf-8")):
        [line] = [line.split() for line in table.splitlines() if " m " in line]
        assert {f"{expected['mean_gap']:.2f}", *figures} < set(line)


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("sentiment: 3.4", 3.4),
        ("-3.25", -3.25),
        ('{"sentiment": 4.0}', 4),
        ("sentiment: 70", None),
        ("Out of a hundred, I would say\nsentiment: 70.5", None),
        (f"sentiment: {'9' * 400}.0", None),
    ],
)
def test_only_bare_decimals_may_overshoot_the_scale(reply, read):
    item = rated_item("1", {"sentiment": 3})
    found = pack_of(item, metric="mean-gap", scale=(-3, 3)).score_reply(item, reply)
    assert found.problem == ("out_of_range" if read is None else None)
    assert found.parsed == (read and {"sentiment": read})


def test_a_correlation_says_that_it_drops_unreadable_replies_and_ranks_no_run_that_gains(sentiment):
    right, _ = sentiment
    replies = [f"sentiment: {x:.2f}" if n % 10 else "Hmm." for n, x in enumerate(right)]
    add_predictions("shy", replies)
    assert row_of("shy").ranked
    assert row_of("shy").metrics["acc_7"] == pytest.approx(0.9)
    board = emoeval.leaderboard("toy", metric="pearson", unreadable="zero")
    assert "|unreadable:drop|" in board.attrs["signature"]
    assert "10% of its replies are unreadable" in board.set_index("run")["caveat"]["shy"]
    assert "always left out of Mean gap, r and CCC" in command("leaderboard", "toy").stdout


def test_each_dimension_has_its_own_figures_and_one_overshoot_costs_no_other(home):
    dice, labels = np.random.default_rng(0), ["arousal", "valence"]
    right = dice.uniform(1, 7, (50, 2)).round(1)
    said = (right + dice.normal(0.5, 1, right.shape)).round(3)
    assert said.max() > 7
    items = [rated_item(str(n), dict(zip(labels, x, strict=True))) for n, x in enumerate(right)]
    answers = [
        Answer(item=item.id, reply=item.reply_from_numbers(dict(zip(labels, x, strict=True)))[0])
        for item, x in zip(items, said, strict=True)
    ]
    stock(home, pack_of(*items, metric="mean-gap", scale=(1, 7)), run_of("m", answers))
    rows = emoeval_json("leaderboard", "toy", "--classes")["rows"]
    [classes] = [row["classes"] for row in rows if row["run"] == "m"]
    for label, x, y in zip(labels, said.T, right.T, strict=True):
        r = scipy.stats.pearsonr(x, y)[0]
        ccc = 2 * r * x.std() * y.std() / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)
        gap = sklearn.mean_absolute_error(y, x)
        assert classes[label] == pytest.approx({"pearson": r, "ccc": ccc, "mean_gap": gap})
        assert f"{100 * ccc:.1f}" in command("leaderboard", "toy", "--classes").stdout


def test_tables_lead_with_the_reported_metric_and_the_json_keeps_the_mean_score(home, tmp_path):
    right = ["sad"] * 16 + ["calm"] * 4
    picks = {"lazy": ["sad"] * 20, "even": ["calm"] * 5 + right[5:]}
    items = [choice_item(str(n), each) for n, each in enumerate(right, start=1)]
    runs = [run_of(*each) for each in picks.items()]
    library = Library(stock(home, pack_of(*items, reported_metric="uar"), *runs))
    uar = 100 * sklearn.balanced_accuracy_score(right, picks["even"])

    found = emoeval_json("leaderboard", "toy")
    assert (found["rows"][0]["score"], found["reported_metric"]) == (80, "uar")
    assert emoeval_json("compare", "toy", "even", "lazy")["difference"] == -5
    command("export", "toy", "--out", tmp_path / "leaderboard.md")
    for text in (
        command("leaderboard", "toy").stdout,
        (tmp_path / "leaderboard.md").read_text("utf-8"),
    ):
        assert text.index(f"{uar:.2f}") < text.index("lazy")
        assert "metric:uar" in text
    assert "difference in UAR" in command("compare", "toy", "even", "lazy").stdout
    assert "metric:accuracy" in command("leaderboard", "toy", "--metric", "accuracy").stdout
    results = library.results(Query("toy", metric="uar"))
    beside = {each.heading: each.values for each in metric_columns(results, ranked_board(results))}
    assert beside["Accuracy"]["even"] == 75
    assert beside["Macro-F1"]["even"] == pytest.approx(
        100 * sklearn.f1_score(right, picks["even"], average="macro")
    )


def test_a_reported_metric_that_does_not_exist_is_blamed_on_the_packs_file(home):
    stock(home, pack_of(choice_item(), reported_metric="bleu"))
    said = command("leaderboard", "toy").stderr
    assert "no metric 'bleu'" in said
    assert "pack.json" in said


@pytest.mark.parametrize(("asked", "leads"), [("", "uar"), ("accuracy", ""), ("f1", "f1")])
def test_a_page_leads_with_the_reported_metric_and_its_links_keep_any_other(home, asked, leads):
    library = Library(stock(home, pack_of(choice_item(), reported_metric="uar")))
    extract = nearest_extract(library, Query("toy", metric=asked), Picks(), narrow_results=True)
    assert (extract.results.query.metric, extract.query.metric) == (leads, asked)
