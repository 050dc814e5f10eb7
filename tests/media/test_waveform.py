import av
import numpy as np
import pytest

from emoeval.media.waveform import BARS, waveform


def write_fading(path, codec, length=96_000):
    """A tone that drops to a quarter of its strength half way."""
    tone = np.sin(np.arange(length) / 10) * np.repeat([32_000, 8_000], length // 2)
    with av.open(str(path), "w") as clip:
        track = clip.add_stream(codec, 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], "s16", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        clip.mux(track.encode(frame) + track.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *(("a.wav", codec) for codec in ("pcm_s16le", "pcm_f32le", "pcm_mulaw")),
        *(("a.mp3", "mp3"), ("a.flac", "flac"), ("a.m4a", "aac")),
        *(("a.opus", "libopus"), ("a.webm", "libopus")),
    ],
)
def test_any_common_sound_has_its_outline(tmp_path, name, codec):
    bars = waveform(write_fading(tmp_path / name, codec))
    assert len(bars) == BARS
    assert (bars[30], bars[90]) == pytest.approx((100, 25), rel=0.2)


def test_a_very_short_sound_has_an_outline_and_a_lost_or_damaged_one_has_none(tmp_path):
    path = write_fading(tmp_path / "a.wav", "pcm_s16le", length=200)
    assert len(waveform(path)) == BARS
    path.write_bytes(b"damaged")
    assert waveform(path) == waveform(tmp_path / "lost.wav") == ()
