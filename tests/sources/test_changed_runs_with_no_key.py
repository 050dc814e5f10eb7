"""The check values of the packs whose stored runs make a probe."""

import json
from collections import Counter

import pytest

from emoeval.analysis.audit import reading_codes, shortcuts
from emoeval.analysis.probe_verdict import probe_verdict
from emoeval.analysis.probes import probe_row, probes
from emoeval.media.contents import contents
from emoeval.web.pages.figures.probes import probe_figures
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from tests.command import emoeval

pytestmark = pytest.mark.slow
BY_CHANNEL = ["Gemini-face-only", "Gemini-voice-only", "Gemini-words-only"]


def test_mustards_clips_score_as_their_sources_say(library):
    results = library.results("mustard-video")
    right = (results.item_scores == 100).sum()
    runs = ["Gemini", *BY_CHANNEL, "Claude-3.5-Sonnet-with-reasoning", "baseline-majority"]
    assert list(right[runs]) == [59, 69, 69, 71, 88, 64]
    said = Counter(row.parsed["answer"] for row in results.rows_of("Gemini"))
    assert said["sarcastic"] == 101
    assert (reading_codes(results)[BY_CHANNEL].nunique(axis="columns") > 1).sum() == 82


def test_mustards_clips_are_from_friends_and_each_has_a_picture_and_a_sound(library):
    items = library.pack("mustard-video").items
    assert Counter(item.tags["reference"] for item in items)["sarcastic"] == 48
    assert {item.tags["show"] for item in items} == {"Friends"}
    assert set(map(contents, library.media("mustard-video").values())) == {("video", True)}
    assert not [item for item in items if item.subject in item.question]


def test_geminis_runs_by_channel_are_a_probe_that_admits_to_another_prompt(library):
    results = library.results("mustard-video")
    assert [effect.run for effect in probes(results)["Gemini"]] == BY_CHANNEL
    assert "no clean ablation" in probe_verdict(results, "Gemini").remarks[-1]


def test_a_point_is_filled_only_if_the_verdict_says_that_the_score_moved(library):
    def filled(pack):
        first, *_ = probe_figures(select(library, View(tab="analyse", pack=pack)))
        return json.dumps(first.chart).count('"hollow": false')

    # Gemini's gain from the words alone passes its own test, but not the correction.
    shown = select(library, View(tab="analyse", pack="mustard-video")).results
    assert probes(shown)["Gemini"][-1].gap.significant
    assert (filled("mustard-video"), filled("java-sed")) == (0, 3)


def test_the_audit_finds_that_chandler_is_sarcastic_and_passes_over_the_label_itself(library):
    [found] = shortcuts(library.results("mustard-video"))
    assert (found.filter, found.answer) == ("tag:speaker:Chandler", "sarcastic")
    assert found.score == pytest.approx(100 * 88 / 112)
    assert found.text in emoeval("audit", "mustard-video", home=library.workspace.home).stdout
    assert shortcuts(library.results("java-sed")) == []


def test_qwen_with_its_sound_masked_is_set_beside_its_own_run_with_reasoning(library):
    results = library.results("sakura")
    [effect] = probes(results)["Qwen2.5-Omni-with-reasoning"]
    assert (effect.change, effect.items, effect.gap.significant) == ("masked", 1000, True)
    replies = [answer.reply for answer in results.runs[effect.run].answers]
    assert sum("tone" in reply or "pitch" in reply for reply in replies) > 100


def test_sakura_tags_the_clips_that_viewers_and_listeners_read_differently(library):
    pack, tag = library.pack("sakura"), "votes by face and voice"
    assert Counter(item.tags.get(tag) for item in pack.items) == {
        None: 400,
        "agree": 304,
        "differ": 296,
    }
    # All nine listeners heard no feeling, and all ten viewers saw a happy face.
    assert pack.item("5cb68060-single").tags[tag] == "differ"


def test_the_voice_classifier_follows_the_voice_on_dubbed_javanese_clips(library):
    results = library.results("java-sed")
    rows = {each.change: probe_row(results, each) for each in probes(results)["voice-classifier"]}
    assert list(rows) == ["again", "silence", "muffled", "other-voice"]
    assert rows["silence"]["score"] < 25
    assert probe_verdict(results, "voice-classifier").findings[0].follows == "voice"
