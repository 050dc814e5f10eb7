import pickle
import wave
from io import BytesIO

import numpy as np
import pytest

import emoeval
from emoeval.analysis.library import Library
from emoeval.asking.item_changes import changes_for, given_clip, other_voices
from emoeval.asking.request import build_request
from emoeval.asking.settings import Settings
from emoeval.media.contents import contents
from emoeval.media.for_models import sound
from emoeval.records import Turn
from emoeval.store.workspace import Workspace
from tests.live.material import choice_item, choice_pack
from tests.probing.material import FEELINGS, HUM, RATE, TONES, loudest_frequency


@pytest.fixture
def library():
    return Library(Workspace())


def levels_of(wav):
    with wave.open(BytesIO(wav)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float)


def request_for(library, item, change, **options):
    pack, media = library.pack("acted"), library.media("acted")
    settings = Settings.of("m", **options).under(change)
    return build_request(pack, item, media.of(item), settings, pack_media=media)


@pytest.mark.parametrize("place", range(3))
def test_each_altered_sound_is_what_its_name_says_and_the_rest_stays(acted, library, place):
    item = acted.items[place]
    plain = request_for(library, item, "")
    altered = [request_for(library, item, name) for name in ("silence", "muffled", "other-voice")]
    own = levels_of(plain.sound)
    silence, muffled, dubbed = (levels_of(request.sound) for request in altered)
    assert {(each.prompt, each.frames, len(each.sound)) for each in altered} == {
        (plain.prompt, plain.frames, len(plain.sound))
    }
    assert not silence.any()
    power = np.abs(np.fft.rfft(muffled * np.hanning(len(muffled)))) ** 2
    frequencies = np.fft.rfftfreq(len(own), 1 / RATE)
    assert power[frequencies > 600].sum() < 1e-4 * power.sum()
    assert loudest_frequency(muffled) == pytest.approx(HUM, abs=5)
    assert muffled.std() == pytest.approx(own.std(), rel=0.01)
    [feeling] = other_voices(acted)[item.id].right_labels
    assert loudest_frequency(dubbed) == pytest.approx(TONES[FEELINGS.index(feeling)], abs=5)


@pytest.mark.parametrize(
    ("change", "held"),
    [
        ("face-only", ("video", False)),
        ("voice-only", ("audio", True)),
        ("muffled", ("video", True)),
    ],
)
def test_the_file_that_is_played_is_the_file_that_a_function_gets(acted, library, change, held):
    item, got = acted.items[0], []

    def reads_the_file(question):
        copy = pickle.loads(pickle.dumps(question))
        got.append((copy.media.stem, copy.media.read_bytes()))
        return "sad"

    emoeval.probe("acted", reads_the_file, changes=change, limit=1)
    clip = given_clip(acted, item, library.media("acted"), change)
    played = clip.playable(library.workspace.cache)
    assert contents(played) == held
    assert got[1] == (item.id, played.read_bytes())
    if change == "muffled":
        assert loudest_frequency(levels_of(sound(played))) == pytest.approx(HUM, abs=5)


def test_a_video_that_goes_whole_carries_the_altered_sound(acted, library, tmp_path):
    settings = Settings.of("qwen3-omni-flash").under("silence")
    item = acted.items[0]
    request = build_request(acted, item, library.media("acted").of(item), settings)
    (tmp_path / "sent.mp4").write_bytes(request.video)
    assert not levels_of(sound(tmp_path / "sent.mp4")).any()


def test_only_the_question_leaves_no_clip_and_no_words(acted, library):
    item = acted.items[0].model_copy(update={"text": "A secret scene."})
    request = request_for(library, item, "question-only")
    assert (request.channels, request.frames, request.sound, request.clip) == ((), (), b"", None)
    assert request.prompt.startswith("What does the actor feel?")


def test_the_last_line_comes_without_its_context():
    turns = (Turn(speaker="Ana", text="Earlier."), Turn(speaker="Bo", text="Last."))
    item = choice_item("1").model_copy(update={"text": "A scene.", "turns": turns})
    request = build_request(
        choice_pack("p", [item]), item, None, Settings.of("m").under("last-line")
    )
    assert request.prompt.startswith("Bo: Last.\n\nWhat does")


@pytest.mark.parametrize(
    ("pack", "channels", "offered"),
    [
        ("starter-dialogues", ["words"], "again last-line question-only"),
        ("starter-voices", ["voice"], "again silence muffled question-only shuffled"),
        ("starter-clips", ["face", "words"], "again face-only words-only question-only shuffled"),
        ("starter-talks", ["words"], ""),
    ],
)
def test_a_change_is_offered_only_where_it_means_something(library, pack, channels, offered):
    opened = library.pack(pack)
    assert changes_for(opened, opened.items, channels) == offered.split()


@pytest.mark.slow
def test_each_javanese_clip_gets_the_same_actor_and_sentence_with_another_feeling(stocked):
    pack = Library(stocked).pack("java-sed")
    pairs = [(item, other_voices(pack)[item.id]) for item in pack.items]
    for item, other in pairs:
        differing = {tag for tag in item.tags if item.tags[tag] != other.tags[tag]}
        assert differing == {"emotion"}
    assert len({(item.tags["emotion"], other.tags["emotion"]) for item, other in pairs}) == 30
    backwards = pack.model_copy(update={"items": pack.items[::-1]})
    assert other_voices(backwards) == other_voices(pack)
