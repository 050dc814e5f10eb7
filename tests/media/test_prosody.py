import av
import numpy as np
import pytest

from emoeval.media.previews import embedded_previews
from emoeval.media.prosody import prosody


def write_fading(path, codec, length=96_000):
    """A tone that drops to a quarter of its strength half way."""
    tone = np.sin(np.arange(length) / 40) * np.repeat([32_000, 8_000], length // 2)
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
def test_peaks_loudness_and_pitch_are_those_of_the_tone(tmp_path, name, codec):
    peaks, loudness, pitch, _ = prosody(write_fading(tmp_path / name, codec))
    assert peaks[20:60].mean() == pytest.approx(4 * peaks[100:140].mean(), rel=0.1)
    assert loudness[20:60].mean() - loudness[100:140].mean() == pytest.approx(12, abs=1)
    assert np.nanmedian(pitch) == pytest.approx(48_000 / (2 * np.pi * 40), rel=0.02)


def test_a_damaged_or_missing_sound_has_no_preview(tmp_path):
    (path := tmp_path / "a.wav").write_bytes(b"no sound")
    assert embedded_previews(path, "audio") == embedded_previews(tmp_path / "lost", "audio") == {}
