"""A model gets the clip that a person would see and hear, and so do the previews."""

from io import BytesIO
from itertools import count

import av
import numpy as np
import pytest
from av.stream import Disposition
from PIL import Image

from emoeval.media import frames
from emoeval.media.contents import check_whole
from emoeval.media.conversion import write_for_browsers
from emoeval.media.copies import without_metadata
from emoeval.media.decoding import BadMedia
from emoeval.media.for_models import whole_video
from emoeval.media.previews import PREVIEWS
from emoeval.media.prosody import prosody
from tests.media.material import (
    colours_of,
    evenly,
    heard,
    pitch_of,
    seen,
    strength,
    tone,
    with_content,
    write,
)

VOICE, SILENCE = tone(), np.zeros(48_000)
RED_THEN_GREEN = evenly("r" * 30, rate=30) + evenly("g" * 6, rate=2, start=1) + [(3.9, "g")]


def forms(path):
    """The clip itself, the copy that others get, and the video that a model is sent whole."""
    whole = path.with_name("whole.mp4")
    whole.write_bytes(whole_video(path, sound=True))
    return path, without_metadata(path, path.parent), whole


@pytest.mark.parametrize(
    ("layout", "channels"),
    [
        pytest.param("stereo", [VOICE, VOICE], id="alike"),
        pytest.param("stereo", [VOICE, -VOICE], id="opposite phase"),
        pytest.param("stereo", [0.8 * VOICE, -VOICE], id="opposite and unequal"),
        pytest.param(
            "stereo", [VOICE, np.r_[VOICE[:24_000], -VOICE[24_000:]]], id="opposite later"
        ),
        pytest.param("stereo", [SILENCE, VOICE], id="one silent"),
        pytest.param("quad", [VOICE, -VOICE, -VOICE, VOICE], id="two opposite pairs"),
        *(
            pytest.param("5.1", np.roll([VOICE, *[SILENCE] * 5], place, 0), id=f"5.1, {place}")
            for place in range(6)
        ),
        pytest.param("7.1", [*[SILENCE] * 7, VOICE], id="7.1"),
    ],
)
def test_a_voice_in_any_channels_is_heard_at_its_strength(tmp_path, layout, channels):
    path = write(tmp_path / "a.mkv", "h264", "pcm_s16le", sounds=[(0, channels)], layout=layout)
    for form in forms(path):
        levels = heard(form)[:16_000]
        assert [strength(half) for half in np.split(levels, 2)] == pytest.approx([1, 1], abs=0.05)
        assert pitch_of(levels) == 440
    assert np.nanmedian(prosody(path).pitch) == pytest.approx(440, rel=0.02)


def test_a_long_sound_is_as_loud_as_its_loudest_channel_even_if_it_starts_silent(tmp_path):
    late = np.r_[np.zeros(31 * 16_000), tone(rate=16_000)]
    sounds = [(0, [0 * late, late])]
    path = write(tmp_path / "a.wav", None, "pcm_s16le", sounds=sounds, layout="stereo", rate=16_000)
    assert strength(heard(path)[-16_000:]) == pytest.approx(1, abs=0.05)


def test_two_speakers_on_two_channels_are_both_heard(tmp_path):
    channels = [3 * VOICE, 0.3 * tone(pitch=700)]
    path = write(tmp_path / "a.wav", None, "pcm_s16le", sounds=[(0, channels)], layout="stereo")
    spectrum = np.abs(np.fft.rfft(heard(path)))
    assert spectrum[440] / spectrum[700] == pytest.approx(10, rel=0.02)
    assert np.delete(spectrum, [440, 700]).max() < spectrum[700] / 100  # nothing is clipped


def test_sound_that_needs_no_change_is_sent_sample_for_sample(tmp_path):
    levels = np.random.default_rng(0).integers(-(2**15), 2**15, 16_001) / 2**15
    path = write(tmp_path / "a.wav", None, "pcm_s16le", sounds=[(0, [levels])], rate=16_000)
    assert np.array_equal(heard(path), levels)


def test_the_sound_track_marked_as_default_is_the_one_heard(tmp_path):
    with av.open(str(path := tmp_path / "a.mkv"), "w") as clip:
        voices = {pitch: clip.add_stream("flac", 48_000, layout="mono") for pitch in (300, 700)}
        voices[700].disposition = Disposition.default.value
        for pitch, track in voices.items():
            frame = av.AudioFrame.from_ndarray(tone(pitch=pitch).astype("f4")[None], "flt", "mono")
            frame.sample_rate, frame.pts = 48_000, 0
            clip.mux(track.encode(frame) + track.encode())
    assert [pitch_of(heard(form)) for form in forms(path)] == [700] * 3


@pytest.mark.parametrize(
    ("suffix", "codec", "second"),
    [
        ("mp3", "mp3", {}),
        ("mp3", "mp3", {"rate": 22_050}),
        ("mp3", "mp3", {"layout": "stereo"}),
        ("aac", "aac", {"rate": 32_000}),
        ("opus", "libopus", {}),
    ],
)
def test_files_that_were_joined_are_heard_whole(tmp_path, suffix, codec, second):
    channels = [tone(2, second.get("rate", 48_000), 700)] * (2 if "layout" in second else 1)
    parts = (
        write(tmp_path / f"1.{suffix}", None, codec, sounds=[(0, [tone(2)])]),
        write(tmp_path / f"2.{suffix}", None, codec, sounds=[(0, channels)], **second),
    )
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(p.read_bytes() for p in parts))
    check_whole(path)
    for form in forms(path):
        levels = heard(form)
        assert len(levels) / 16_000 == pytest.approx(4, abs=0.15)
        assert [pitch_of(levels[8_000:]), pitch_of(levels[40_000:])] == [440, 700]
    assert prosody(path).seconds == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize(
    ("name", "audio", "starts", "loud"),
    [
        ("late.mp4", "aac", [2], [0, 0, 1]),
        ("late.mkv", "aac", [2], [0, 0, 1]),
        ("late.mkv", "pcm_u8", [1], [0, 1, 0]),
        ("broken-off.mkv", "pcm_s16le", [0, 2], [1, 0, 1]),
    ],
)
def test_sound_keeps_its_place_beside_the_picture(tmp_path, name, audio, starts, loud):
    sounds = [(start, [VOICE]) for start in starts]
    path = write(tmp_path / name, "h264", audio, evenly("r" * 30), sounds)
    write_for_browsers(path, played := tmp_path / "played.mp4")
    for form in (*forms(path), played):
        thirds = np.array_split(prosody(form).loudness, 3)
        assert [np.median(third) > -3 for third in thirds] == loud
        assert len(heard(form)) / 16_000 == pytest.approx(starts[-1] + 1, abs=0.1)


@pytest.mark.parametrize("video", ["h264", "mpeg4"])
def test_a_picture_that_starts_late_keeps_its_place_beside_the_sound(tmp_path, video):
    late = evenly("r" * 10 + "g" * 10, start=2)
    for form in forms(write(tmp_path / "a.mkv", video, "aac", late, [(0, [tone(4)])])):
        with av.open(str(form)) as clip:
            assert next(clip.decode(video=0)).time == pytest.approx(2, abs=0.05)
        assert colours_of(seen(form)) == "rrgg"
        assert strip_colours(form) == "r" * 9 + "g" * 3


def test_a_clip_whose_clock_starts_late_gets_no_silence(tmp_path):
    path = write(
        tmp_path / "a.mkv", "h264", "flac", evenly("r" * 6 + "g" * 6, 12, start=50), [(50, [VOICE])]
    )
    for form in forms(path):
        assert prosody(form).seconds == pytest.approx(1, abs=0.05)
        assert strip_colours(form) == "r" * 6 + "g" * 6


def strip_colours(path):
    strip = Image.open(BytesIO(PREVIEWS["strip.jpg"](path)))
    return colours_of(strip.crop((left, 0, left + 128, 128)) for left in range(0, strip.width, 128))


@pytest.mark.parametrize("most_decoded", [1500, 1], ids=["decoded", "sought"])
@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "h264"), ("a.webm", "libvpx"), ("a.flv", "h264")]
)
def test_frames_are_spread_over_time_at_an_uneven_rate(
    tmp_path, monkeypatch, name, codec, most_decoded
):
    monkeypatch.setattr(frames, "_MOST_DECODED", most_decoded)
    for form in forms(write(tmp_path / name, codec, frames=RED_THEN_GREEN)):
        assert colours_of(seen(form)) == "rggg"
        assert strip_colours(form) == "r" * 3 + "g" * 9


def test_an_avi_that_dropped_frames_is_spread_over_time(tmp_path):
    dropped = evenly("r" * 10) + evenly("ggg", rate=1, start=1) + [(3.9, "g")]
    for form in forms(write(tmp_path / "a.avi", "mpeg4", frames=dropped)):
        assert colours_of(seen(form)) == "rggg"


def test_a_last_frame_that_is_held_counts_for_its_time(tmp_path):
    def held(packet):
        packet.duration = 3000 if packet.pts == 1000 else packet.duration
        return packet

    for form in forms(
        write(tmp_path / "a.mp4", "mpeg4", frames=evenly("r" * 10 + "g"), change=held)
    ):
        assert colours_of(seen(form)) == "rggg"


@pytest.mark.parametrize("colours", ["r", "rg", "rgb"])
def test_a_clip_of_few_frames_gives_each_once(tmp_path, colours):
    assert colours_of(seen(write(tmp_path / "a.mp4", "h264", frames=evenly(colours)))) == colours


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "h264"), ("a.mov", "mjpeg"), ("a.mkv", "h264"), ("a.avi", "mpeg4")],
)
def test_pixels_that_are_not_square_are_shown_in_proportion(tmp_path, name, codec):
    for form in forms(write(tmp_path / name, codec, shape=2)):
        assert seen(form)[0].size == (128, 48)


def test_proportions_that_only_a_webm_header_states_are_kept(tmp_path):
    def with_room(clip):
        clip.streams[0].metadata["title"] = "12345"

    content = write(path := tmp_path / "a.webm", "libvpx", prepare=with_room).read_bytes()
    # The track's name makes way for DisplayWidth and DisplayHeight.
    name, video = b"\x53\x6e\x8512345", content.index(b"\xb0\x81\x40\xba\x81\x30")
    stated = bytes([content[video - 1] + len(name)]) + b"\x54\xb0\x81\x80\x54\xba\x81\x30"
    path.write_bytes((content[: video - 1] + stated + content[video:]).replace(name, b""))
    assert [seen(form)[0].size for form in forms(path)] == [(128, 48)] * 3


@pytest.mark.parametrize(
    ("turn", "size", "corner"),
    [
        ((90,), (48, 64), (4, 60)),
        ((-90,), (48, 64), (44, 4)),
        ((180,), (64, 48), (60, 44)),
        ((0, True), (64, 48), (60, 4)),
        ((0, False, True), (64, 48), (4, 44)),
        ((90, True), (48, 64), (44, 60)),
    ],
)
def test_a_turned_or_mirrored_video_is_shown_as_its_player_shows_it(tmp_path, turn, size, corner):
    for form in forms(write(tmp_path / "a.mov", "h264", turn=turn)):
        picture = seen(form)[0]
        assert picture.size == size
        assert min(picture.getpixel(corner)) > 230


def spoiling(kind, numbers):
    counted = count()

    def change(packet):
        if packet.stream.type == kind and next(counted) in numbers:
            return with_content(packet, b"\0\0\0\1\x21" + b"\x01" * 40)
        return packet

    return change


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "h264"), ("a.avi", "mjpeg")])
@pytest.mark.parametrize("bad", [4, 12, 19])
def test_one_bad_frame_does_not_lose_a_video(tmp_path, name, codec, bad):
    made = {"frames": evenly("r" * 10 + "g" * 10), "encoding": {"g": "2", "bf": "0"}}
    path = write(tmp_path / name, codec, **made, change=spoiling("video", [bad]))
    with av.open(str(path)) as clip, pytest.raises(av.FFmpegError):
        list(clip.decode())
    check_whole(path)
    assert [colours_of(seen(form)) for form in forms(path)] == ["rrgg"] * 3


@pytest.mark.parametrize("bad", [0, 20])
def test_one_bad_frame_does_not_lose_a_sound(tmp_path, bad):
    path = write(tmp_path / "a.m4a", None, "aac", change=spoiling("audio", [bad]))
    check_whole(path)
    assert [strength(heard(form)) for form in forms(path)] == pytest.approx([1] * 3, abs=0.1)


@pytest.mark.parametrize(("kind", "use"), [("video", seen), ("audio", heard)])
def test_a_clip_with_many_bad_frames_is_reported(tmp_path, kind, use):
    made = {"frames": evenly("r" * 40), "change": spoiling(kind, range(20, 35))}
    path = write(tmp_path / "a.mov", "mjpeg", "aac", **made)
    for attempt in (use, lambda path: whole_video(path, sound=True)):
        with pytest.raises(BadMedia, match=r"a\.mov is damaged"):
            attempt(path)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "mp3"), ("a.flac", "flac")])
def test_a_sound_with_a_large_hole_is_reported(tmp_path, name, codec):
    content = write(path := tmp_path / name, None, codec, sounds=[(0, [tone(4)])]).read_bytes()
    third = len(content) // 3
    path.write_bytes(content[:third] + bytes(third) + content[2 * third :])
    for attempt in (heard, lambda path: heard(without_metadata(path, tmp_path))):
        with pytest.raises(BadMedia, match="is damaged"):
            attempt(path)
