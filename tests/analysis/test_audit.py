import pytest
from scipy import stats

from emoeval.analysis import audit, mistakes
from emoeval.analysis.library import Library
from emoeval.kinds.intensity.analysis import label_bias
from tests.examples import BASE, REFERENCE, choice_item, pack_of, rated_item, run_of, stock


def test_a_reference_is_suspect_only_where_the_strongest_runs_agree_against_it(home):
    keys = ["sad"] * 8 + ["calm", "calm"]
    pack = pack_of(*(choice_item(str(n), key) for n, key in enumerate(keys, start=1)))
    runs = [run_of(other, ["sad"] * 9 + [other]) for other in ("sad", "angry", "afraid")]
    results = Library(stock(home, pack, *runs, run_of("weak", ["afraid"] * 10))).results("toy")
    assert "weak" not in audit.strongest_runs(results)
    [suspect] = audit.suspect_references(results).to_dict("records")
    assert (suspect["item"], suspect["consensus"]) == ("9", {"answer": "sad"})


def test_two_runs_are_too_few_to_make_a_reference_suspect(home):
    pack = pack_of(*(choice_item(str(n), "sad" if n < 10 else "calm") for n in range(1, 11)))
    results = Library(stock(home, pack, *(run_of(x, ["sad"] * 10) for x in "ab"))).results("toy")
    assert audit.strongest_runs(results) == ["a", "b"]
    assert audit.suspect_references(results).empty


def test_the_furthest_rating_key_is_the_most_suspect(home):
    keys = [REFERENCE] * 6 + [REFERENCE | {"Proud": proud} for proud in (2, 6, 9)]
    pack = pack_of(*(rated_item(str(n), key) for n, key in enumerate(keys, start=1)))
    runs = [run_of(str(n), [BASE.replace("7", str(n))] * 9) for n in (6, 7, 8)]
    results = Library(stock(home, pack, *runs)).results("toy")
    assert list(audit.suspect_references(results)["item"]) == ["9", "8"]


def test_runs_are_near_duplicates_by_their_misses_not_their_hits(home):
    misses = {"a": "calm", "twin": "calm", "other": "angry"}
    runs = [run_of(name, ["sad"] * 90 + [miss] * 10) for name, miss in misses.items()]
    pack = pack_of(*(choice_item(str(n)) for n in range(1, 101)))
    pairs = audit.near_duplicates(Library(stock(home, pack, *runs)).results("toy"))
    assert pairs.to_numpy().tolist() == [["a", "twin", 1, 10]]


def test_eq_benchs_audit(stocked):
    results = Library(stocked).results("eq-bench")
    assert list(audit.blind_baselines(results)["beats"]) == [12, 7, 0]
    scores = results.item_scores[results.respondents].drop(columns="allenai-tulu-2-dpo-70b")
    own = scores.loc["1"].dropna()
    expected = stats.pearsonr(own, scores.drop(index="1").mean()[own.index]).statistic
    assert audit.item_statistics(results)["discrimination"][0] == pytest.approx(expected)


def test_a_runs_mistakes_are_counted(home):
    proud = BASE.replace("Proud: 0", "Proud: 3")
    replies = [f"{proud}\nRevised scores:\n{BASE}", proud, proud, "", "Proud: 1"]
    pack = pack_of(*(rated_item(str(n)) for n in range(1, 6)))
    results = Library(stock(home, pack, run_of("m", replies))).results("toy")
    assert label_bias(results, "m").loc[0, ["label", "bias"]].tolist() == ["Proud", 3]
    assert list(mistakes.problems(results, "m")["problem"]) == ["empty", "unreadable"]
    assert list(mistakes.revisions(results, "m")["effect"]) == ["helped"]
