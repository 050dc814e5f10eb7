"""Decode a clip's sound at a given sample rate, and mix its channels into one."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from av import AudioResampler
from numpy.typing import NDArray

from emoeval.media.contents import MOST_SILENCE_ADDED, UNNOTICED_GAP, clip_span, stated_seconds
from emoeval.media.decoding import check_loss, opened, seconds

Levels = NDArray[np.float32]  # from -1 to 1

_PIECES_A_SECOND = 4
_MEASURING_RATE = 16_000  # a mix's loudness is always measured at this rate
_PIECES_KEPT = 30 * _PIECES_A_SECOND  # a shorter sound is kept in memory, and decoded only once
# The weights in a mix, after ITU-R BS.775. The front centre channel usually holds the speech.
_WEIGHTS, _OTHER_WEIGHT = {"FC": 1.0, "FL": 0.707, "FR": 0.707}, 0.5
_OPPOSED = -0.8  # the correlation below which a channel would cancel the others


class Piece(NamedTuple):
    channels: Levels  # a row for each channel
    names: tuple[str, ...]  # of the channels, such as "FL" for front left


def pieces(path: Path, rate: int, layout: str | None = None) -> Iterator[Piece]:
    """The sound from the clip's start, a quarter of a second at a time.

    The file may change its rate or its channels midway. A `layout` of None follows the file.
    """
    with opened(path) as clip:
        if not clip.audio:
            return
        frames = _with_pauses_filled(clip.frames(clip.audio), clip_span(path).start)
        for _, alike in groupby(frames, _sample_format):
            resampler = AudioResampler("flt", layout, rate, rate // _PIECES_A_SECOND)
            for frame in chain(alike, [None]):  # None drains the resampler
                yield from map(_piece, resampler.resample(frame))
        if clip.format in ("flac", "mp3"):
            _check_unbroken(path)


def _check_unbroken(path: Path) -> None:
    """FFmpeg drops bad frames of FLAC and MP3 silently. The file's stated length reveals them."""
    with opened(path) as clip:
        stated, packets = stated_seconds(clip), clip.container.demux()
        lengths = [seconds(packet.duration, packet) for packet in packets if packet.duration]
    if lengths:
        start, end = clip_span(path)
        missing = max(stated, end - start) - sum(lengths)
        check_loss(path, round(missing / sum(lengths) * len(lengths)), len(lengths))


def _sample_format(frame: Any) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _piece(frame: Any) -> Piece:
    names = tuple(channel.name for channel in frame.layout.channels)
    levels = np.nan_to_num(frame.to_ndarray()).clip(-1, 1)
    return Piece(levels.reshape(-1, len(names)).T, names)


def _with_pauses_filled(frames: Iterator[Any], start: float) -> Iterator[Any]:
    """The frames, with silence where the sound starts after the picture or breaks off."""
    now, added = start, 0.0
    for frame in frames:
        pause = 0 if frame.pts is None else seconds(frame.pts, frame) - now
        if UNNOTICED_GAP < pause <= MOST_SILENCE_ADDED - added:
            yield from _silence(frame, round(pause * frame.sample_rate))
            now, added = now + pause, added + pause
        now += frame.samples / frame.sample_rate
        frame.pts = None
        yield frame


def _silence(like: Any, samples: int) -> Iterator[Any]:
    """Silent frames in the format of the frame `like`, each of at most a second."""
    level = b"\x80" if like.format.name.startswith("u8") else b"\0"
    for done in range(0, samples, like.sample_rate):
        frame = type(like)(like.format.name, like.layout, min(like.sample_rate, samples - done))
        frame.sample_rate = like.sample_rate
        for plane in frame.planes:
            plane.update(level * plane.buffer_size)
        yield frame


def mono(path: Path, rate: int) -> Iterator[Levels]:
    """The sound in mono, as loud as its loudest channel, so silent channels do not weaken it."""
    mixed = _mixed(path, rate)
    most_kept = _PIECES_KEPT if rate == _MEASURING_RATE else 1
    opening = list(islice(mixed, most_kept))
    if not opening or len(opening[0][0]) == 1:  # one channel needs no gain
        gain = 1.0
    elif len(opening) < most_kept:  # the opening is the whole sound
        gain = _gain(opening)
    else:
        gain = _gain(_mixed(path, _MEASURING_RATE))
    for _, mix in chain(opening, mixed):
        yield (mix * gain).clip(-1, 1)


def _mixed(path: Path, rate: int) -> Iterator[tuple[Levels, Levels]]:
    """Each piece's channels, and their weighted mean. A channel in opposite phase is inverted."""
    for names, alike in groupby(pieces(path, rate), lambda piece: piece.names):
        weights = np.array([_WEIGHTS.get(name, _OTHER_WEIGHT) for name in names], np.float32)
        weights /= weights.sum()
        for channels, _ in alike:
            mix = np.zeros_like(channels[0])
            for index, channel in enumerate(channels):
                if _opposes(weights[index] * channel, mix):
                    weights[index] *= -1
                mix += weights[index] * channel
            yield channels, mix


def _opposes(channel: Levels, mix: Levels) -> bool:
    return bool(channel @ mix < _OPPOSED * np.linalg.norm(channel) * np.linalg.norm(mix))


def _gain(mixed: Iterable[tuple[Levels, Levels]]) -> float:
    """The factor that makes the mix as loud as the loudest channel, short of clipping."""
    loudest_energy = mix_energy = peak = 0.0
    for channels, mix in mixed:
        loudest_energy += float(np.square(channels).sum(axis=1).max())
        mix_energy += float(np.square(mix).sum())
        peak = max(peak, float(np.abs(mix).max()))
    if not mix_energy:
        return 1
    return min(float(np.sqrt(loudest_energy / mix_energy)), 1 / peak)
