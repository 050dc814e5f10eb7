"""Write a clip's video and audio tracks into a new file, in sync, and without its metadata."""

import heapq
import wave
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import av
import numpy as np
from av import AudioFrame, VideoFrame
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from emoeval.media.contents import UNNOTICED_GAP, clip_span
from emoeval.media.decoding import BadMedia, OpenClip, codec_name, opened, seconds
from emoeval.media.frames import as_shown, is_stored_as_shown
from emoeval.media.mixing import mono, pieces

_PIXELS = "yuv420p"
_TICKS_A_SECOND = 90_000  # a tick is the unit of the time stamps that are written
_TICK = Fraction(1, _TICKS_A_SECOND)
_FRAME_RATE = 25  # for a clip that states no rate
_LONGEST_STEP = 0.25  # seconds; a last frame that is shown for longer is written twice
_SAMPLE_RATE = 48_000
# Without "a53cc", captions inside the frames would be carried over.
_H264_OPTIONS = {"preset": "veryfast", "a53cc": "0"}
# The number of threads changes the bytes that x264 writes, so the number is fixed.
_FAITHFUL_H264_OPTIONS = _H264_OPTIONS | {"crf": "18", "threads": "4"}
# The containers that are written, each with the codec of its sound.
_SOUND_CODECS = {
    "mp4": "aac",
    "webm": "libopus",
    "ogg": "libopus",
    "mp3": "mp3",
    "wav": "pcm_s16le",
    "flac": "flac",
}
# The containers and codecs whose packets can be copied, each with its FFmpeg bitstream filter.
# H.264 keeps only its picture data, since a camcorder writes its date and position beside that.
_COPIED_PICTURES = {
    ("mp4", "h264"): "filter_units=pass_types=1-5|7-8",
    ("webm", "vp8"): "null",
    ("webm", "vp9"): "null",
}

# Adds one of the clip's tracks to the output, and returns the packets to write there.
_AddTrack = Callable[[OpenClip, OutputContainer], Iterator[Any]]


def write_bare_clip(source: Path, target: Path) -> None:
    """A copy with no metadata: in the clip's own kind of container, or else in an MP4."""
    with opened(source) as clip:
        container = "webm" if source.suffix.lower() == ".webm" else clip.format
    if container in _SOUND_CODECS:
        with suppress(BadMedia):  # the picture cannot be copied
            _rewrite(source, target, container, _add_copied_picture, _add_sound)
            return
    write_for_browsers(source, target)


def write_for_browsers(source: Path, target: Path) -> None:
    """H.264 and AAC in an MP4, which every browser plays."""
    _write_mp4(source, target, _add_sound)


def write_with_sound(source: Path, target: Path, wav: bytes) -> None:
    """The clip's picture in an MP4, with this 16-bit mono sound. Empty bytes give no sound."""

    def add_wav(clip: OpenClip, output: OutputContainer) -> Iterator[Any]:
        with wave.open(BytesIO(wav)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            encoder = output.add_stream("aac", file.getframerate(), layout="mono")
        return _encoded_sound(iter([samples[None].astype(np.float32) / 2**15]), encoder)

    _write_mp4(source, target, add_wav if wav else None)


def _write_mp4(source: Path, target: Path, add_sound: _AddTrack | None) -> None:
    """Copy the video track if that is possible, and otherwise encode it at high quality."""
    try:
        _rewrite(source, target, "mp4", _add_copied_picture, add_sound)
    except BadMedia:
        add_picture = partial(_add_encoded_picture, options=_FAITHFUL_H264_OPTIONS)
        _rewrite(source, target, "mp4", add_picture, add_sound)


def write_for_models(source: Path, target: Path, with_sound: bool) -> None:
    """An MP4 with mono sound, since a server that mixes stereo itself could cancel a voice."""
    add_sound = partial(_add_sound, keep_stereo=False) if with_sound else None
    _rewrite(source, target, "mp4", _add_encoded_picture, add_sound)


def _rewrite(
    source: Path, target: Path, container: str, add_picture: _AddTrack, add_sound: _AddTrack | None
) -> None:
    # Without "bitexact", FFmpeg writes its version, and identifiers that it draws at random.
    # Only an MP4 reads "movflags", and only a WAV "rf64".
    options = {"fflags": "+bitexact", "movflags": "faststart", "rf64": "auto"}
    with (
        opened(source) as clip,
        av.open(str(target), "w", container, container_options=options) as output,
    ):
        packets_by_track = []
        if clip.video:
            packets_by_track.append(add_picture(clip, output))
        if add_sound and clip.audio:
            packets_by_track.append(add_sound(clip, output))
        for packet in heapq.merge(*packets_by_track, key=lambda each: seconds(each.dts or 0, each)):
            output.mux(packet)


def _first_frame(path: Path) -> Any:
    with opened(path) as clip:
        for frame in clip.frames(clip.video):
            return frame
        raise ValueError("no frame can be decoded")


def _add_sound(clip: OpenClip, output: OutputContainer, keep_stereo: bool = True) -> Iterator[Any]:
    """Any sound but stereo is mixed into one channel."""
    if not clip.audio.codec_context:
        raise ValueError("FFmpeg does not know the codec of the sound")
    container = output.format.name
    rate = clip.audio.sample_rate if container in ("wav", "flac") else _SAMPLE_RATE
    if keep_stereo and clip.audio.layout.nb_channels == 2:
        layout, sound = "stereo", (piece.channels for piece in pieces(clip.path, rate, "stereo"))
    else:
        layout, sound = "mono", (levels[None] for levels in mono(clip.path, rate))
    encoder = output.add_stream(_SOUND_CODECS[container], rate, layout=layout)
    return _encoded_sound(sound, encoder)


def _encoded_sound(sound: Iterator[Any], encoder: Any) -> Iterator[Any]:
    """Each piece of `sound` has a row of levels for each channel."""
    rate, written = encoder.sample_rate, 0
    for channels in sound:
        frame = AudioFrame.from_ndarray(np.ascontiguousarray(channels), "fltp", encoder.layout.name)
        frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
        frame.pts = written
        written += frame.samples
        yield from encoder.encode(frame)
    yield from encoder.encode()


def _add_copied_picture(clip: OpenClip, output: OutputContainer) -> Iterator[Any]:
    """Copying is far quicker than encoding. Raises BadMedia if the track must be encoded."""
    track, first = clip.video, _first_frame(clip.path)
    description = _COPIED_PICTURES.get((output.format.name, codec_name(track)))
    is_plain = first.format.name == _PIXELS and is_stored_as_shown(first, track)
    if not (description and is_plain and clip.format in ("matroska", "mov")):
        raise BadMedia(clip.path, "has a picture that must be encoded again")
    copy = output.add_stream_from_template(track, opaque=True)
    if output.format.name == "webm":  # VP8 and VP9 need no header, and a header could hold anything
        copy.codec_context.extradata = None
    return _copied_packets(clip, BitStreamFilterContext(description, track, copy), copy)


def _copied_packets(clip: OpenClip, unit_filter: Any, copy: Any) -> Iterator[Any]:
    start = round(clip_span(clip.path).start / seconds(1, clip.video))
    for packet in clip.container.demux(clip.video):
        # An editor may trim a clip by only marking the frames that are cut.
        if packet.is_discard or list(packet.iter_sidedata()):
            raise BadMedia(clip.path, "holds more than its player shows")
        for bare in unit_filter.filter(packet if packet.size else None):
            bare.pts = None if bare.pts is None else bare.pts - start
            bare.dts = None if bare.dts is None else bare.dts - start
            bare.time_base, bare.stream = clip.video.time_base, copy
            yield bare


def _add_encoded_picture(
    clip: OpenClip, output: OutputContainer, options: dict[str, str] = _H264_OPTIONS
) -> Iterator[Any]:
    # Only a decoded frame tells whether the clip was filmed sideways.
    first = _upright(_first_frame(clip.path), clip.video)
    encoder = output.add_stream("h264", clip.video.guessed_rate or _FRAME_RATE, options)
    codec = encoder.codec_context
    # H.264 takes no odd size.
    codec.width, codec.height = first.width + first.width % 2, first.height + first.height % 2
    codec.pix_fmt, codec.time_base = _PIXELS, _TICK
    if first.format.name.startswith("yuv"):
        codec.colorspace, codec.color_range = first.colorspace, first.color_range
    return _encoded_picture(clip, encoder)


def _encoded_picture(clip: OpenClip, encoder: Any) -> Iterator[Any]:
    seconds_shown = 0.0
    for ticks, frame in _frames_with_ticks(clip):
        seconds_shown = seconds(frame.duration or 0, clip.video)
        picture = _upright(frame, clip.video)
        picture.pts, picture.time_base = ticks, _TICK
        picture.pict_type = av.video.frame.PictureType.NONE
        yield from encoder.encode(picture)
    # The encoder forgets how long the last frame is held, so that frame is repeated at the end.
    if seconds_shown > _LONGEST_STEP:
        picture.pts = ticks + round((seconds_shown - 1 / _FRAME_RATE) * _TICKS_A_SECOND)
        yield from encoder.encode(picture)
    yield from encoder.encode()


def _frames_with_ticks(clip: OpenClip) -> Iterator[tuple[int, Any]]:
    """Each frame with its time in ticks from the clip's start. The times always increase."""
    start = clip_span(clip.path).start
    ticks, step = 0, _TICKS_A_SECOND // _FRAME_RATE
    for number, frame in enumerate(clip.frames(clip.video)):
        stamp = clip.stamp(frame)
        time = start if stamp is None else seconds(stamp, frame)
        if number == 0 and (clip.is_timed_by_decoding or time - start <= UNNOTICED_GAP):
            start = time
        stated = round((time - start) * _TICKS_A_SECOND)
        if number > 0 and stated > ticks:
            step = stated - ticks
        ticks = stated if number == 0 else ticks + step
        yield ticks, frame


def _upright(frame: VideoFrame, track: Any) -> VideoFrame:
    if is_stored_as_shown(frame, track):
        return frame
    turned: VideoFrame = VideoFrame.from_image(as_shown(frame, track))
    return turned
