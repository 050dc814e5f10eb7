"""Figures that the sources publish, worked out again from the installed packs."""

import csv
import json
from ast import literal_eval
from collections import Counter
from statistics import correlation, fmean, mode, multimode

import numpy as np
import pytest

from emoeval.analysis.leaderboard import standings
from emoeval.analysis.people import surveyed
from emoeval.analysis.query import Query
from emoeval.analysis.slices import breakdown
from emoeval.sources.benchmarks import affective_cog, culemo, lend_an_ear
from tests.examples import all_rows
from tests.needs import sklearn

pytestmark = pytest.mark.slow


def readings(library, pack, run):
    """Each item's readable samples."""
    found = {item.id: [] for item in library.pack(pack).items}
    for row in all_rows(library.results(pack)):
        if row.run == run and row.parsed:
            found[row.item].append(row.parsed)
    return found


@pytest.mark.parametrize(
    ("run", "score"),
    [("GPT-4o-last-line-only", 60.69), ("GPT-4o-window-of-3", 62.26), ("baseline-majority", 48.12)],
)
def test_melds_answers_join_the_right_lines(library, run, score):
    assert round(library.results("meld").item_scores[run].mean(), 2) == score


def test_a_meld_item_shows_its_scene_up_to_its_line_and_no_further(library):
    pack = library.pack("meld")
    assert [len(pack.item(name).turns) for name in ("0-0", "0-1", "0-2", "1-0")] == [1, 2, 3, 1]


@pytest.mark.parametrize(
    ("label", "kappa"),
    [("Advice giving", 0.66), ("Encouraging elaboration", 0.86), ("Dismissing emotions", 0.17)],
)
def test_gemini_agrees_with_the_experts_as_published(library, label, kappa):
    said = readings(library, "lend-an-ear", "Gemini-2.5-Pro")
    items = library.pack("lend-an-ear").items
    pairs = [(item.reference[label], said[item.id][0][label]) for item in items]
    assert (
        round(sklearn.cohen_kappa_score(*zip(*pairs, strict=True), weights="quadratic"), 2) == kappa
    )


def test_each_expert_keeps_one_place_among_the_votes(library, mirror):
    pack = library.pack("lend-an-ear")
    for place, expert in enumerate(lend_an_ear.EXPERTS):
        [file] = mirror.glob(f"aakriti1kumar/*/*/annotations/lend_an_ear/{expert}_ratings.csv")
        for row in csv.DictReader(file.read_text().splitlines()):
            votes = [rating.votes[place] for rating in pack.item(row["conversation_id"]).ratings]
            assert votes == [int(row[column]) for column in lend_an_ear.SCALES]


def test_peoples_votes_are_the_reference_of_a_story(library, mirror):
    pack = library.pack("affective-cog")
    items = pack.items
    parts = [item.parts[0] for item in items]
    sizes = [len(part.votes) for part in parts]
    assert (min(sizes), max(sizes)) == (16, 24)
    assert sum(len(part.reference) > 1 for part in parts) == 16
    assert sum(item.tags["people chose"] == "the intended answer" for item in items) == 458
    files = mirror.glob("kanishkg/affective-cog/82e0e119*/code/prolific-exp-1/batch_*.json")
    keys = {
        affective_cog.item_id(row["condition"], row["scenario_id"] % 10): row["correct_answer"]
        for file in files
        for row in json.loads(file.read_bytes())
        if "attention check" not in row["story"]
    }
    # Fewer, where a tie goes to the first vote seen.
    assert sum(mode(pack.item(i).parts[0].votes) == key.strip() for i, key in keys.items()) == 454


@pytest.mark.parametrize(
    ("run", "agreement"),
    [(None, 0.6938), ("GPT-4-with-reasoning", 0.7096), ("Claude-3-Opus", 0.7682)],
)
def test_people_and_models_agree_with_the_other_voters_as_published(library, run, agreement):
    said = readings(library, "affective-cog", run)
    hits = []
    for item in library.pack("affective-cog").items:
        if (item.tags["appraisals"], item.tags["infer"]) == ("safety and surprise", "emotion"):
            votes = item.parts[0].votes
            for n, vote in enumerate(votes):
                answer = said[item.id][0]["answer"] if run else vote
                hits.append(answer == mode(votes[:n] + votes[n + 1 :]))
    assert round(fmean(hits), 4) == agreement


def test_reasoning_stays_with_its_story_and_is_never_read(library):
    results = library.results("affective-cog")
    for model in ("GPT-4", "Claude-3-Opus", "Claude-3.5-Sonnet", "Gemini-1.5-Pro"):
        answers = results.runs[f"{model}-with-reasoning"].answers
        ending = [
            a.reply.lower().rstrip(".") in a.reasoning.lower().split("a:")[-1] for a in answers
        ]
        assert sum(ending) > 620
    unread = {
        answer.reply
        for run in results.runs.values()
        for answer, row in zip(run.answers, results.rows_of(run.id), strict=True)
        if row.problem
    }
    assert unread == {"none of the above"}
    assert results.runs["GPT-4-20-samples"].samples == 20


@pytest.mark.parametrize(
    ("run", "ending", "score"),
    [
        ("Claude-3-Opus", "uae-eng", 48.0),
        ("Claude-3-Opus", "eth-eng", 53.0),
        ("baseline-majority", "deu-deu", 86.75),
    ],
)
def test_culemos_answers_join_their_own_country(library, run, ending, score):
    scores = library.results("culemo").item_scores[run]
    assert scores[scores.index.str.endswith(ending)].mean() == score


def test_always_answering_neutral_beats_every_model_in_germany(library):
    cells = breakdown(library.results("culemo"), "culture")
    assert cells[cells.value == "Germany"].set_index("run").score.idxmax() == "baseline-majority"


def test_one_number_is_one_question_in_every_country(library):
    pack = library.pack("culemo")

    def wordings(number):
        texts = (pack.item(f"{number}-{country.code}-eng").text for country in culemo.COUNTRIES)
        return {"".join(filter(str.isalnum, text.splitlines()[0].lower())) for text in texts}

    assert [number for number in range(1, 401) if len(wordings(number)) > 1] == [202]


def test_a_translated_label_is_read_as_its_option(library):
    [(answer, passes)] = library.results("culemo").answers("GPT-4", "1-deu-deu")
    assert (answer.reply, passes["first"].parsed) == ("traurigkeit", {"emotion": "sadness"})


@pytest.mark.parametrize(
    ("number", "label", "published", "ours"),
    [(1, "Permissible", 0.576, 0.597), (2, "Intended", 0.439, 0.425)],
)
def test_gpt_4_follows_peoples_moral_ratings_as_published(
    library, mirror, number, label, published, ours
):
    items = library.pack("moral-dilemmas").items
    assert {len(item.ratings[0].votes) for item in items} <= set(range(21, 27))

    def graded(item):
        scenario, condition = item.id.split("-")
        results = "cicl-stanford/moral-evals/e8e063a5*/offtherails/data/results"
        [file] = mirror.glob(f"{results}/*/{condition}/gpt-4-0613_*_graded_answers_{number}.txt")
        return fmean(literal_eval(file.read_text().splitlines()[int(scenario)]))

    people = [item.reference[label] for item in items]
    assert round(correlation(people, list(map(graded, items))), 3) == published
    said = readings(library, "moral-dilemmas", "gpt-4-0613-with-reasoning")
    means = [fmean(reading[label] for reading in said[item.id]) for item in items]
    assert round(correlation(people, means), 3) == ours


def test_a_moral_reply_that_never_gives_its_rating_is_not_guessed_at(library):
    rows = all_rows(library.results("moral-dilemmas"))
    unread = Counter(row.run for row in rows if row.problem)
    assert unread == {"Claude-2-with-reasoning": 85, "gpt-4-0613-with-reasoning": 6}


def test_tombench_has_its_published_count_of_each_ability(library):
    items = [item for item in library.pack("tombench").items if item.tags["language"] == "Chinese"]
    assert Counter(item.tags["ability"] for item in items) == {
        "emotion": 420,
        "desire": 180,
        "intention": 340,
        "knowledge": 290,
        "belief": 882,
        "non-literal communication": 748,
    }
    assert sum(len(item.parts[0].options) == 2 for item in items) == 484


def test_tombenchs_options_lose_their_letters_and_keep_their_articles(library):
    labels = {label for item in library.pack("tombench").items for label in item.parts[0].labels}
    assert not [label for label in labels if label[:2] in ("A.", "B.", "B:", "B ", "C.", "D.")]
    assert "A Book" in labels


def test_emobench_asks_for_a_feeling_and_its_cause_or_for_one_action(library):
    items = library.pack("emobench-text").items
    shapes = Counter((item.tags["language"], len(item.parts)) for item in items)
    assert shapes == {(language, n): 200 for language in ("English", "Chinese") for n in (1, 2)}
    assert sum(bool(item.group) for item in items) == 504


def test_nemos_clips_keep_their_labels_and_words(library, mirror):
    content = next(mirror.glob("amu-cai/nEMO/*/samples/EB0_fear_16.wav")).read_bytes()
    media, items = library.media("nemo"), library.pack("nemo").items
    [item] = [each for each in items if media[each.media.file].read_bytes() == content]
    assert (item.reference, item.tags["actor"]) == ({"emotion": "fearful"}, "EB0")
    assert len(item.turns) == 1


def test_taarof_keeps_what_is_expected_for_the_marker(library, mirror):
    items = library.pack("taarof").items
    assert Counter(item.tags["taarof"] for item in items) == {"expected": 311, "not expected": 139}
    lines = (
        line for f in mirror.glob("niktaas/*/*/data/*") for line in f.read_bytes().splitlines()
    )
    assert {item.expected for item in items} == {
        json.loads(x)["Annotations"].strip() for x in lines
    }
    assert not any(item.expected in item.text for item in items)


@pytest.mark.parametrize(("asks", "score"), [("name the feeling", 57.8), ("reason from it", 36.6)])
def test_audio_flamingo_scores_as_its_source_says(library, asks, score):
    table = breakdown(library.results("sakura"), "asks to").set_index(["run", "value"])
    assert round(table["score"]["Audio-Flamingo-3", asks], 1) == score


def test_crema_d_s_votes_join_the_right_clips(library):
    table = surveyed(library.results("sakura")).set_index("channels")
    published = {("voice",): 34.6, ("face",): 54.8, ("face", "voice"): 60.3}
    assert table["score"].to_dict() == pytest.approx(published, abs=0.06)
    by_voice = {
        item.family: item.surveys[0].votes for item in library.pack("sakura").items if item.surveys
    }
    assert len(by_voice) == 300
    assert sum(multimode(Counter(v).elements()) == ["neutral"] for v in by_voice.values()) == 121


@pytest.mark.parametrize(
    ("run", "figures"),
    [
        ("claude-sonnet-4.6", [0.946, 0.881, 0.829, 0.584]),
        ("gpt-5.4", [0.940, 0.863, 0.831, 0.583]),
        ("grok-4.20", [0.932, 0.818, 0.735, 0.483]),
    ],
)
def test_oasis_correlates_and_concords_as_published(library, run, figures):
    said, items, found = readings(library, "oasis", run), library.pack("oasis").items, []
    for label in ("Valence", "Arousal"):
        x = np.array([item.reference[label] for item in items])
        y = np.array([fmean(each[label] for each in said[item.id]) for item in items])
        apart = x.var() + y.var() + (x.mean() - y.mean()) ** 2
        found += [correlation(x, y), 2 * np.cov(x, y, bias=True)[0, 1] / apart]
    assert found == pytest.approx(figures, abs=0.0006)


def test_emobench_s_runs_rank_on_the_items_that_they_share(library):
    whole = library.results("emobench-text")
    published = standings(whole).query("origin == 'published'")
    assert Counter(published["answered"]) == {774: 9, 776: 3}
    shared = library.results(Query("emobench-text", shared=True))
    board = standings(shared).set_index("model")
    assert (len(shared.pack.items), board["rank"].count()) == (774, 13)
    assert "|items:774@" in shared.signature
    # By the source's own reading of the replies, 66.49 and 44.13.
    assert board["score"][["GPT-4", "gpt-3.5-turbo"]].round(2).tolist() == [65.79, 44.42]


def test_sage_s_last_moods_are_as_published(library):
    means = library.results("sage").item_scores.mean()
    published = {"gpt-4.1": 68.2, "gpt-4.5": 62.7, "o1": 28.9, "Qwen2.5-72B": 19.1}
    assert means[list(published)].to_dict() == pytest.approx(published, abs=0.1)
