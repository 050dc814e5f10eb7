"""Convert a clip to what every browser plays: H.264 and AAC in an MP4."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av import VideoFrame
from av.container import InputContainer, OutputContainer

from emoeval.media.decoding import opened, tracks

_PIXELS = "yuv420p"
_TICK = Fraction(1, 90_000)
_FRAME_RATE = 25  # where a clip does not say
_SAMPLE_RATE = 48_000


def convert(source: Path, target: Path, sound: bool = True) -> None:
    """The source's metadata is left behind."""
    with opened(source) as clip, av.open(str(target), "w", "mp4", {"movflags": "faststart"}) as mp4:
        kept = [track for track in tracks(clip) if sound or track.type == "video"]
        copied = {t.type: mp4.add_stream_from_template(t) for t in kept if _can_be_copied(clip, t)}
        writers = {t.type: _writer(mp4, t, source) for t in kept if t.type not in copied}
        clock = _Clock(clip)
        for packet in clip.demux(*kept):
            if packet.stream.type not in copied:
                for frame in packet.decode():
                    mp4.mux(writers[packet.stream.type].encode(_timed(frame, clock)))
            elif packet.size:
                packet.stream = copied[packet.stream.type]
                mp4.mux(packet)
        for writer in writers.values():
            mp4.mux(writer.encode())


def _can_be_copied(clip: InputContainer, track: Any) -> bool:
    """A Matroska file often holds what browsers play, and only needs another box."""
    codec = track.codec_context
    is_playable = codec and (
        codec.name == "aac" or (codec.name == "h264" and codec.pix_fmt == _PIXELS)
    )
    return bool(is_playable and clip.format.name.startswith("matroska"))


def _timed(frame: Any, clock: "_Clock") -> Any:
    if not isinstance(frame, VideoFrame):
        frame.pts = None
        return frame
    ticks, picture = clock.ticks(frame), _upright(frame)
    picture.pts, picture.time_base = ticks, _TICK
    picture.pict_type = av.video.frame.PictureType.NONE
    return picture


def _writer(mp4: OutputContainer, track: Any, source: Path) -> Any:
    if track.type == "audio":
        return mp4.add_stream("aac", _SAMPLE_RATE)
    writer = mp4.add_stream("h264", track.guessed_rate or _FRAME_RATE, {"preset": "veryfast"})
    codec = writer.codec_context
    codec.width, codec.height = _even_size(source)
    codec.pix_fmt, codec.time_base = _PIXELS, _TICK
    return writer


class _Clock:
    """When to show each frame: from 0, and always later than the one before."""

    def __init__(self, clip: InputContainer) -> None:
        # An AVI states only when to decode a frame; FFmpeg's guess at the rest is out of order.
        self._by_decoding = clip.format.name == "avi"
        self._first: int | None = None
        self._last, self._step = -1, round(1 / _TICK / _FRAME_RATE)

    def ticks(self, frame: VideoFrame) -> int:
        stamp, stated = frame.dts if self._by_decoding else frame.pts, 0
        if stamp is not None and frame.time_base:
            self._first = stamp if self._first is None else self._first
            stated = round((stamp - self._first) * frame.time_base / _TICK)
        if stated > self._last >= 0:
            self._step = stated - self._last
        self._last = self._last + self._step if self._last >= 0 else 0
        return self._last


def _even_size(source: Path) -> tuple[int, int]:
    """H.264 takes no odd size. Only a decoded frame tells whether the clip was filmed sideways."""
    with opened(source) as clip:
        for frame in map(_upright, clip.decode(tracks(clip)[0])):
            return frame.width + frame.width % 2, frame.height + frame.height % 2
        raise ValueError("it has no frames")


def _upright(frame: VideoFrame) -> VideoFrame:
    if not frame.rotation:
        return frame
    turned: VideoFrame = VideoFrame.from_image(frame.to_image().rotate(frame.rotation, expand=True))
    return turned
