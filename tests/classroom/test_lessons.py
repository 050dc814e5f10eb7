"""What the lessons tell a class is true of the data that ships."""

import re
import shutil
from itertools import combinations
from statistics import fmean

import pytest
from markupsafe import escape

from emoeval.analysis.library import Library
from emoeval.analysis.people import surveyed
from emoeval.analysis.probes import sides_taken
from emoeval.asking.item_changes import other_voices
from emoeval.classroom.lessons import lessons
from emoeval.formatting import figure, short_name
from emoeval.scoring.distance import penalty
from emoeval.sources.install import install
from emoeval.store.workspace import Workspace
from tests.classroom.room import Room
from tests.command import client_of

SMOL, FLAN, PRIOR = "SmolLM2-360M-Instruct", "flan-t5-base-guided", "baseline-word-prior"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(Workspace(tmp_path_factory.mktemp("lessons")))


def said(results, run, item):
    [(_, passes)] = results.answers(run, item)
    return list(passes["first"].parsed.values())


def assert_quotes(talk, *values, digits=0):
    quoted = re.findall(r"−?\d+(?:\.\d+)?", talk.point)
    assert {figure(value, digits) for value in values} <= set(quoted)


@pytest.mark.parametrize("name", ["distance", "mixed-signals", "whose-reference"])
def test_a_lesson_runs_to_its_end_and_makes_each_point_at_its_reveal(library, name):
    lesson = lessons()[name]
    room = Room(client_of(library), lesson=name)
    for place, step in enumerate(lesson.steps):
        room.advance()
        assert step.point not in room.screen()
        room.vote(1, [1] * len(library.pack(lesson.pack).item(step.item).reference), place)
        room.advance()
        assert step.point in room.screen()
        for run in map(library.results(lesson.pack).run, lesson.runs):
            assert library.results(lesson.pack).answers(run.id, step.item)
            assert escape(short_name(run.model)) in room.screen()
    room.advance()
    assert lesson.closing.point in room.screen()
    for run in map(library.results(lesson.pack).run, lesson.runs):
        assert escape(short_name(run.label)) in room.screen()


def test_the_distance_lessons_figures(library):
    results = library.results("starter-dialogues")
    scores, pack = results.item_scores, results.pack
    curve, zeros, tens, constant, prior = lessons()["distance"].steps
    assert_quotes(curve, *(penalty(pack, gap, 4) for gap in (1, 2, 3, 4)), digits=1)
    for step, run in ((zeros, FLAN), (tens, SMOL), (constant, "baseline-constant")):
        [rating] = set(said(results, run, step.item))
        assert_quotes(step, rating, scores[run][step.item])
    assert list(pack.item(zeros.item).reference.values()).count(0) == 2
    assert pack.protocol.unreadable == "zero"
    assert (
        scores.loc[constant.item, [SMOL, FLAN]].max() < scores["baseline-constant"][constant.item]
    )
    assert_quotes(prior, scores[PRIOR][prior.item], scores[PRIOR].mean(), len(pack.items))


def test_the_mixed_signals_lessons_answers(library):
    results, lesson = library.results("starter-clips"), lessons()["mixed-signals"]
    # From the face, the words, the pitch, and a transcript.
    assert [[said(results, run, step.item)[0] for run in lesson.runs] for step in lesson.steps] == [
        ["angry", "angry", "angry", "angry"],
        ["sad", "happy", "sad", "happy"],
        ["fearful", "happy", "fearful", "happy"],
        ["angry", "angry", "angry", "happy"],
        ["happy", "angry", "surprised", "sad"],
        ["surprised", "angry", "happy", "angry"],
    ]
    items = results.pack.items
    assert all(item.reference["emotion"] == item.tags["face"] for item in items)
    assert_quotes(lesson.closing, len(items), *results.item_scores[list(lesson.runs[:2])].mean())


def test_the_reference_lessons_figures(library):
    results = library.results("starter-dialogues")
    pack = results.pack
    opinion, itself, passes, custom = lessons()["whose-reference"].steps
    assert_quotes(opinion, *filter(None, pack.item(opinion.item).reference.values()))
    assert_quotes(itself, results.item_scores["claude"][itself.item])
    ratings = pack.item(passes.item).ratings
    assert_quotes(passes, *(vote for rating in ratings for vote in rating.votes if vote))
    votes = [rating.votes for item in pack.items for rating in item.ratings]
    apart = fmean(abs(a - b) for three in votes for a, b in combinations(three, 2))
    assert_quotes(passes, apart, digits=3)
    assert pack.item(custom.item).tags["culture"] == "Japan"
    assert_quotes(custom, len({item.tags["culture"] for item in pack.items}))


@pytest.mark.slow
def test_the_dubbed_lesson_plays_dubbed_clips_and_says_which_the_class_believed(stocked, home):
    shutil.copytree(stocked.home / "packs" / "java-sed", home / "packs" / "java-sed")
    library, lesson = Library(Workspace(home)), lessons()["face-or-voice"]
    results, client = library.results("java-sed"), client_of(library)
    pack, ballots = results.pack, []
    for step in lesson.steps:
        face, voice, both = (said(results, run, step.item)[0] for run in lesson.runs)
        item = pack.item(step.item)
        assert [face, voice] == item.right_labels + other_voices(pack)[item.id].right_labels
        assert (
            f"acting {face}, and the voice {voice}. The classifier that has both says {both}"
            in step.point
        )
        ballots.append([item.encode({"emotion": each}) for each in (face, voice, voice, voice)])
    sides = sides_taken(results, lesson.runs[2])
    assert_quotes(lesson.closing, len(sides), *sides[["voice", "own"]].sum() / 100)

    room = Room(client, lesson="face-or-voice")
    room.play(*ballots)
    dubbed = client.get(f"/emoeval/changed/java-sed?item={lesson.steps[0].item}&change=other-voice")
    assert client.get(f"{room.path}/media/0").content == dubbed.raise_for_status().content
    assert "believed the voice more than the face" in room.screen()
    assert "<td>25%</td><td>75%</td><td>0%</td>" in room.screen()
    room.teacher("POST", "/keep")
    assert library.results("java-sed").changed[f"class-{room.code}"].change == "other-voice"

    room = Room(client, lesson="face-or-voice")
    room.advance()
    room.vote(0, pack.item(lesson.steps[0].item).encode({"emotion": "neutral"}))
    room.advance()
    assert "angry <small>The voice</small>" in room.screen()
    taken = re.findall("<b>(face|voice|neither)</b>", room.seat(0).text)
    assert taken == ["neither", "neither", "face", "voice", "voice"]  # you, the class, the runs
    room.advance(finish=True)
    for page in (room.screen(), room.seat(0).text):
        assert "sided with neither the face nor the voice" in page


def test_the_real_voices_lessons_figures(mirror, home):
    install(workspace := Workspace(home), "sakura", lambda size: None)
    library, lesson = Library(workspace), lessons()["real-voices"]
    results = library.results("sakura")
    heard = [
        [said(results, run, step.item)[0] for run in lesson.runs] for step in lesson.steps[::5]
    ]
    assert heard == [["angry"] * 3, ["happy"] * 3]
    meant = ("anger", "neutral", "fear", "anger", "fear", "happy")
    for step, feeling in zip(lesson.steps, meant, strict=True):
        votes = results.pack.item(step.item).surveys[0].votes
        assert_quotes(step, votes[feeling], sum(votes.values()))
    assert_quotes(lesson.closing, *surveyed(results)["score"])
    room = Room(client_of(library), lesson="real-voices")
    room.advance()
    assert "By voice" not in room.screen()
    room.advance()
    assert "By voice" in room.screen()
