"""Planted faults are found, and noise is not."""

import re
from itertools import combinations
from random import Random

import numpy as np
import pytest
from scipy import stats

import emoeval as api
from emoeval.analysis.findings import findings_between, findings_of
from emoeval.analysis.findings.pattern import p_commoner_inside, p_positive_sum
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query, token
from emoeval.kinds.labels.item import LabelsItem
from emoeval.records import Answer, Media, Option, Survey
from emoeval.sources.install import install
from emoeval.store.workspace import Workspace
from tests.command import emoeval, emoeval_json
from tests.examples import OPTIONS, choice_item, pack_of, rated_item, run_of, stock

FEELINGS = ("Joy", "Anger", "Fear", "Shame")
PHRASES = [f"the {a} {b}" for a in ("speaker", "listener", "friend") for b in ("pauses", "sighs")]


def voices(count=400, shares=(1, 1, 1, 1), **pack_fields):
    """Two questions on each clip. The options are in another order on each item."""
    random, items = Random(0), []
    for number in range(count):
        clip = number // 2
        [reference] = random.choices(OPTIONS, shares)
        right = 2 if clip % 5 == 0 else 8
        votes = {reference: right, "other": 10 - right}
        tags = {"speaker": f"s{clip % 40}", "age": ("young", "old", "child")[clip % 3]}
        item = choice_item(
            str(number + 1),
            reference,
            random.sample(OPTIONS, 4),
            tags=tags | {"generation": tags["age"].upper()},
            media=Media(kind="audio", file=f"{clip}.wav"),
            surveys=[Survey(channels=("voice",), votes=votes, right=reference)],
        )
        items.append(item.model_copy(update={"question": f"Question {number % 2}?"}))
    return pack_of(*items, **pack_fields)


def guess(item, random, right=0.75):
    [reference] = item.right_labels
    if random.random() < right:
        return reference
    return random.choice([option for option in OPTIONS if option != reference])


def answering(pack, answer, name="model", seed=1):
    random = Random(seed)
    return run_of(name, [answer(item, random) for item in pack.items])


def results_of(home, pack, *runs):
    return Library(stock(home, pack, *runs)).results(pack.name)


def reasoned(item, random, right=0.75, phrase=""):
    reasons = f"I notice that {phrase or random.choice(PHRASES)}, and {random.choice(PHRASES)}."
    return f"{reasons}\nAnswer: {guess(item, random, right)}"


def hedging(item, random):
    if random.random() < 0.25:
        return reasoned(item, random, 0.2, "it is difficult to tell")
    return reasoned(item, random, 0.85)


PLANTED = {
    "“angry” too often": lambda item, r: "angry" if r.random() < 0.3 else guess(item, r, 0.9),
    "“sad” too seldom": lambda item, r: guess(
        item, r, 0.1 if item.right_labels == ["sad"] else 0.9
    ),
    "position B too often": lambda item, r: "B" if r.random() < 0.4 else guess(item, r, 0.9),
    "mistakes “sad” for “calm”": lambda item, r: (
        {"sad": "calm", "calm": "sad"}.get(item.right_labels[0], guess(item, r))
        if r.random() < 0.5
        else guess(item, r, 0.95)
    ),
    "tagged “generation: CHILD”": lambda item, r: guess(
        item, r, 0.4 if item.tags["age"] == "child" else 0.85
    ),
    "most people get wrong too": lambda item, r: guess(
        item, r, 0.3 if item.surveys[0].votes["other"] > 5 else 0.85
    ),
    "fails the second": lambda item, r: guess(item, r, 0.5 if "1" in item.question else 0.9),
    "refused": lambda item, r: "I can't help with that." if r.random() < 0.3 else guess(item, r),
    "difficult to tell": hedging,
}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found_and_little_else(home, fault):
    pack = voices(cluster="speaker")
    found = findings_of(results_of(home, pack, answering(pack, PLANTED[fault])), "model")
    assert len(found) <= 2
    assert any(fault in each.claim for each in found), [each.claim for each in found]


def test_errors_that_every_model_makes_are_told_from_a_models_own(home):
    pack = voices()
    hard = {item.id for item in Random(2).sample(pack.items, 60)}
    runs = [
        answering(pack, lambda item, r: guess(item, r, 0 if item.id in hard else 0.9), name, name)
        for name in "abcd"
    ]
    results = results_of(home, pack, *runs)
    wrong = results.item_scores[list("abcd")] == 0
    [found] = findings_of(results, "a")
    assert set(found.items) == set(wrong.index[wrong.all(axis="columns")])
    assert (
        f"only one to err on {(wrong['a'] & (wrong.sum(axis='columns') == 1)).sum()}" in found.claim
    )


def ratings_pack():
    random = Random(0)
    references = ({name: random.randint(0, 10) for name in FEELINGS} for _ in range(120))
    return pack_of(*(rated_item(str(n + 1), each) for n, each in enumerate(references)))


def rating(change):
    def answer(item, random):
        given = {
            name: change(name, due) + random.gauss(0, 1.5) for name, due in item.reference.items()
        }
        return item.as_reply({name: round(min(max(each, 0), 10)) for name, each in given.items()})

    return answer


def test_ratings_that_are_too_high_too_low_or_huddled_are_found(home):
    pack, shifts = ratings_pack(), {"Anger": 3, "Joy": -3}
    shifted = answering(pack, rating(lambda name, due: due + shifts.get(name, 0)), "shifted")
    huddled = answering(pack, rating(lambda name, due: 5 + (due - 5) / 5), "huddled")
    results = results_of(home, pack, shifted, huddled)
    [found] = findings_of(results, "shifted")
    assert [name for name, bias in found.bars.values.items() if bias > 0] == ["“Anger”"]
    assert [name for name, bias in found.bars.values.items() if bias < 0] == ["“Joy”"]
    assert [each.key for each in findings_of(results, "huddled")] == ["huddling"]


def test_a_label_that_is_added_to_many_sets_is_found(home):
    random, offered = Random(0), [Option(label=each) for each in OPTIONS]
    sets = [random.sample(OPTIONS, 2) for _ in range(200)]
    items = (LabelsItem(id=str(n + 1), offered=offered, present=own) for n, own in enumerate(sets))
    replies = [", ".join({*own, "afraid"}) if n % 2 else "afraid" for n, own in enumerate(sets)]
    found = findings_of(results_of(home, pack_of(*items), run_of("model", replies)), "model")
    assert "“afraid” too often" in found[0].claim


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["choices", "ratings"])
def test_of_100_runs_of_noise_at_most_five_get_a_finding(home, noise):
    if noise == "ratings":
        pack, answers = ratings_pack(), [rating(lambda name, due: due)] * 100
    else:
        pack = voices(200, shares=(6, 2, 1, 1), cluster="speaker")
        answers = [lambda item, r: reasoned(item, r, 0.25), reasoned] * 50
    runs = [answering(pack, answer, f"r{n}", n) for n, answer in enumerate(answers)]
    results = results_of(home, pack, *runs)
    assert sum(bool(findings_of(results, run.id)) for run in runs) <= 5
    pairs = zip(runs[:40], runs[2:], strict=False)
    assert sum(bool(findings_between(results, one.id, other.id)) for one, other in pairs) <= 2


def test_a_weakness_that_rests_on_one_cluster_is_no_finding(home):
    pack = voices(cluster="speaker")
    rare = [
        item.model_copy(update={"tags": item.tags | {"accent": str(item.tags["speaker"] == "s1")}})
        for item in pack.items
    ]
    run = answering(
        pack, lambda item, r: guess(item, r, 0 if item.tags["speaker"] == "s1" else 0.9)
    )
    library = Library(stock(home, pack_of(*rare, cluster="speaker"), run))
    assert findings_of(library.results("toy"), "model") == []
    [found] = findings_of(library.results(Query("toy", cluster="none")), "model")
    assert "accent: True" in found.claim


@pytest.mark.parametrize("speakers", [4, 10])
def test_a_tag_of_whole_speakers_is_tested_as_the_speakers_own_rates_are(speakers):
    random, clusters = np.random.default_rng(0), np.repeat(range(speakers), 500)
    inside = clusters % 2 == 0
    wrong = random.random(len(inside)) < random.uniform(0.1, 0.4, speakers)[clusters] + inside / 4
    rates = wrong.reshape(speakers, -1).mean(axis=1)
    expected = stats.ttest_ind(rates[::2], rates[1::2], alternative="greater")
    assert p_commoner_inside(wrong, inside, clusters) == pytest.approx(expected.pvalue)


def test_a_gap_between_the_only_two_speakers_is_no_finding():
    clusters = np.repeat([0, 1], 100)
    assert p_commoner_inside(np.arange(200) < 60, clusters == 0, clusters) == 1


def test_too_few_clusters_are_not_taken_for_an_absence_of_patterns(home):
    pack = voices(60, cluster="age")
    stock(home, pack, answering(pack, guess))
    assert "3 values of “age” are too few to test" in emoeval("errors", "toy", "model").stdout
    assert "to tell from luck" in emoeval("errors", "toy", "model", "--cluster", "none").stdout


def test_a_position_is_the_one_that_the_model_saw(home):
    pack, random = voices(), Random(3)
    orders = ((tuple(random.sample(range(4), 4)),) for _ in pack.items)
    answers = [
        Answer(item=i.id, reply="C", order=o) for i, o in zip(pack.items, orders, strict=True)
    ]
    found = findings_of(results_of(home, pack, run_of("model", answers)), "model")
    assert found[0].key == "position C too often"


def test_findings_share_no_item_and_each_link_opens_exactly_its_own(home):
    pack, faults = voices(800), list(PLANTED.values())
    run = answering(pack, lambda item, r: r.choice([faults[0], faults[4], faults[7]])(item, r))
    other = answering(pack, guess, "other")
    library = Library(stock(home, pack, run, other))
    results = library.results("toy")
    found, between = findings_of(results, "model"), findings_between(results, "model", "other")
    assert len(found) >= 2
    assert [each.weight for each in found] == sorted((each.weight for each in found), reverse=True)
    assert all(set(a.items).isdisjoint(b.items) for a, b in combinations(found, 2))
    assert re.search("other wins .* where the loser gives no readable answer", between[0].claim)
    for runs, findings in ((["model"], found), (["model", "other"], between)):
        for each in findings:
            opened = library.results(Query("toy", (token("finding", each.key, *runs),)))
            assert set(opened.pack.by_id) == set(each.items)


def test_the_two_tests_agree_with_scipy():
    random = np.random.default_rng(0)
    values, clusters = random.normal(0.2, 1, 90), np.arange(90) % 15
    expected = stats.ttest_1samp(np.bincount(clusters, values), 0, alternative="greater")
    assert p_positive_sum(values, clusters) == pytest.approx(expected.pvalue)
    inside = np.arange(12) < 6
    outcome = np.arange(12) < 7  # so few items that the exact test is the stricter
    table = stats.contingency.crosstab(~inside, ~outcome).count
    exact = stats.fisher_exact(table, alternative="greater").pvalue
    assert p_commoner_inside(outcome, inside, np.arange(12)) == pytest.approx(exact)


@pytest.mark.slow
def test_audio_flamingo_leads_with_its_disgust(home, mirror):
    install(Workspace(home), "sakura", lambda size: None)
    command = "errors", "sakura", "Audio-Flamingo-3-with-reasoning"
    first = emoeval_json(*command)["findings"][0]
    assert "“disgust” too often: in 200 of" in first["text"]
    assert len(first["items"]) == 110
    assert emoeval(*command).stdout.splitlines()[1] == f"1. {first['text']}"


def test_the_table_of_results_has_peoples_votes(home):
    pack = voices(12)
    stock(home, pack, answering(pack, guess))
    rows = api.results("toy").query("run == 'model'").set_index("item")
    assert rows.loc["1", "votes"] == pack.items[0].surveys[0].votes
    assert list(rows.loc[["1", "3"], "people_right"]) == [0.2, 0.8]


def test_a_perfect_run_is_not_said_to_have_mistakes():
    printed = emoeval("errors", "starter-clips", "claude-face-and-words").stdout
    assert "None of its answers counts as a mistake." in printed
