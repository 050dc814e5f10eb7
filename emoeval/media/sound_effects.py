"""Silence, muffle or replace a sound. Each function takes and gives a 16-bit mono WAV.

pydub needs no ffmpeg program here, since it is only ever given plain samples.
"""

import warnings
from io import BytesIO

import numpy as np

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # on import, pydub warns that it has found no ffmpeg program
    from pydub import AudioSegment

CUTOFF = 400  # Hz; a voice's pitch is mostly below this, and what tells words apart is above
# pydub's own filter falls by 6 dB an octave, which leaves words audible. This one falls by 60.
_FILTER_ORDER = 10
_RINGING_SECONDS = 0.1
_FADE_MILLISECONDS = 20  # so that a cut does not click
_LOUDEST = 2**15 - 1


def silenced(wav: bytes) -> bytes:
    sound = AudioSegment(wav)
    return _as_wav(_with_samples(sound, bytes(len(sound.raw_data))))


def muffled(wav: bytes) -> bytes:
    """The sound without its high frequencies, as loud as before, short of clipping."""
    sound = AudioSegment(wav)
    levels = np.frombuffer(sound.raw_data, "<i2")
    # The padding stops the end of the sound ringing into its start. A power of two is quickest.
    size = 1 << (len(levels) + int(_RINGING_SECONDS * sound.frame_rate)).bit_length()
    frequencies = np.fft.rfftfreq(size, 1 / sound.frame_rate)
    butterworth = 1 / np.sqrt(1 + (frequencies / CUTOFF) ** (2 * _FILTER_ORDER))
    low = np.fft.irfft(np.fft.rfft(levels, size) * butterworth, size)[: len(levels)]
    if not sound.rms:
        return wav
    # Round to 16 bits at full volume, which adds least noise. Then turn down to the old loudness.
    loudest = (low / np.abs(low).max() * _LOUDEST).round().astype("<i2")
    filtered = _with_samples(sound, loudest.tobytes())
    return _as_wav(filtered.apply_gain(min(sound.dBFS - filtered.dBFS, 0)))


def dubbed(wav: bytes, other_wav: bytes) -> bytes:
    """The other sound, cut or padded to the length of the first.

    The other sound keeps its own loudness, since loudness is part of how a feeling sounds.
    """
    sound, other = AudioSegment(wav), AudioSegment(other_wav)
    if len(other) > len(sound) > _FADE_MILLISECONDS:
        other = other[: len(sound)].fade_out(_FADE_MILLISECONDS)
    padded = other + _with_samples(sound, bytes(len(sound.raw_data)))
    return _as_wav(padded.get_sample_slice(0, int(sound.frame_count())))


def _with_samples(like: AudioSegment, samples: bytes) -> AudioSegment:
    return AudioSegment(samples, sample_width=2, frame_rate=like.frame_rate, channels=1)


def _as_wav(segment: AudioSegment) -> bytes:
    segment.export(encoded := BytesIO(), "wav")
    return encoded.getvalue()
