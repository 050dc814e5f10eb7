"""A clip as a model is given it: with only some of its tracks, or with its sound altered."""

import shutil
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, Literal, TypeVar, cast

from emoeval.media.contents import contents
from emoeval.media.copies import made_once, playable
from emoeval.media.decoding import BadMedia
from emoeval.media.for_models import SAMPLE_RATE, pictures, samples, sound, whole_video
from emoeval.store.disk import file_stamp

Alteration = Literal["silenced", "muffled", "dubbed"]

_WAV_HEADER_BYTES = 44

# One clip may be sent many times, so what was decoded is cached. The oldest entry is dropped first.
_MOST_BYTES_CACHED = 32_000_000
_cache: dict[Hashable, tuple[Any, int]] = {}  # each value with its size
_cache_lock = Lock()
# Threads that want the same value take the same one of these locks, and so decode it once.
_decoding_locks = [Lock() for _ in range(64)]

_Decoded = TypeVar("_Decoded", bytes, tuple[bytes, ...])


def _decoded_once(decode: Callable[..., _Decoded], path: Path, *arguments: Hashable) -> _Decoded:
    """`decode(path, *arguments)`, from the cache if it is there."""
    key = decode, path, file_stamp(path), arguments
    with _decoding_locks[hash(key) % len(_decoding_locks)]:
        if cached := _cache.get(key):
            return cast(_Decoded, cached[0])
        value = decode(path, *arguments)
        size = len(value) if isinstance(value, bytes) else sum(map(len, value))
        with _cache_lock:
            if size <= _MOST_BYTES_CACHED:
                _cache[key] = value, size
            while sum(each for _, each in _cache.values()) > _MOST_BYTES_CACHED:
                del _cache[next(iter(_cache))]
        return value


@dataclass(frozen=True)
class GivenClip:
    # A file's name may tell the answer, so no name is printed.
    path: Path = field(repr=False)
    has_face: bool = True  # False withholds the picture
    has_voice: bool = True  # False withholds the sound
    alteration: Alteration | None = None
    other: Path | None = field(default=None, repr=False)  # the clip whose sound is dubbed in

    def frames(self, count: int) -> tuple[bytes, ...]:
        """JPEG pictures; none if the face is withheld."""
        return _decoded_once(pictures, self.path, count) if self.has_face else ()

    def wav(self) -> bytes:
        """The sound, with the alteration made."""
        own = _decoded_once(sound, self.path)
        if not self.alteration:
            return own
        from emoeval.media import sound_effects  # pydub and numpy would slow the app's start

        if self.other:
            return sound_effects.dubbed(own, _decoded_once(sound, self.other))
        if self.alteration == "muffled":
            return sound_effects.muffled(own)
        return sound_effects.silenced(own)

    def samples(self, rate: int) -> bytes:
        """The sound as 16-bit samples."""
        if rate == SAMPLE_RATE:
            with suppress(BadMedia):  # `wav` refuses a long sound, which is then decoded below
                return self.wav()[_WAV_HEADER_BYTES:]
        if not self.alteration:
            return b"".join(samples(self.path, rate))
        with TemporaryDirectory() as folder:
            (altered := Path(folder, "sound.wav")).write_bytes(self.wav())
            return b"".join(samples(altered, rate))

    def mp4(self, with_sound: bool) -> bytes:
        if not (with_sound and self.alteration):
            return _decoded_once(whole_video, self.path, with_sound)
        with TemporaryDirectory() as folder:
            self.write(altered := Path(folder, "clip.mp4"))
            return whole_video(altered, with_sound)

    @property
    def is_as_stored(self) -> bool:
        """Whether nothing is withheld or altered, so that the stored file will do."""
        stored = contents(self.path)
        loses_face = stored.kind != "audio" and not self.has_face
        loses_voice = stored.has_sound and not self.has_voice
        return not (self.alteration or loses_face or loses_voice)

    @property
    def suffix(self) -> str:
        """The suffix of the file that `write` makes, unless the clip is as stored."""
        return ".mp4" if self.has_face else ".wav"

    def write(self, target: Path) -> None:
        from emoeval.media.conversion import write_with_sound  # PyAV would slow the app's start

        if self.is_as_stored:
            shutil.copyfile(self.path, target)
        elif self.has_face:
            write_with_sound(self.path, target, self.wav() if self.has_voice else b"")
        else:
            target.write_bytes(self.wav())

    def playable(self, cache: Path) -> Path:
        """A file that browsers play. An altered clip is written once, in the cache."""
        if self.is_as_stored:
            return playable(self.path, cache)
        other = self.other and (self.other.absolute(), file_stamp(self.other))
        recipe = self.has_face, self.has_voice, self.alteration, other
        folder = cache / "altered"
        return made_once(self.path, folder, self.suffix, lambda _, new: self.write(new), *recipe)
