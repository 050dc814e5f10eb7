"""Record classifiers on the packs of clips, which nobody has published answers for.

Each is a logistic regression on frozen features. Every actor is left out in turn, so a clip is
always answered by a classifier that has never met its actor. Nothing is tuned.

On the packs of video, the classifiers that listen also answer with the sound changed. They are
still trained on unchanged clips. A run that is stored already is not written again.

    emoeval get java-sed ravdess
    python data/scripts/record_classifiers.py java-sed ravdess starter-clips starter-voices

Needs torch, transformers, av and scikit-learn.
"""

import sys
import wave
from collections.abc import Callable
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from emoeval import resources
from emoeval.asking.channels import channels_of
from emoeval.asking.item_changes import AGAIN, OTHER_VOICE, other_voices
from emoeval.kinds import Item, Pack
from emoeval.media import sound_effects
from emoeval.records import Answer, Channel, Run, change_phrase, slug
from emoeval.store.pack_files import MEDIA, read_pack
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace

Vector = NDArray[Any]

FACE_MODEL = "facebook/dinov2-small"
VOICE_MODEL = "openai/whisper-tiny"
RATE = 16_000
WHISPER_SAMPLES_PER_STATE = 320
WINDOW, HOP = 640, 160
LOWEST_PITCH, HIGHEST_PITCH = 70, 600
PROBED_PACKS = ("java-sed", "starter-clips")
CHANGES = (AGAIN, "silence", "muffled", OTHER_VOICE)
WAV_HEADER_BYTES = 44
HALF_SCALE = 2**14  # the mix of two channels may pass full scale, and must not clip in a WAV


class Heard(NamedTuple):
    """A clip, and the change to its sound."""

    path: Path
    change: str = ""
    other: Path | None = None  # the clip whose voice is dubbed in


@cache
def pretrained(loader: str, name: str) -> Any:
    return getattr(transformers, loader).from_pretrained(name)


def decoded_sound(path: Path) -> Vector:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(str(path)) as clip:
        frames = [out for frame in clip.decode(audio=0) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def as_wav(path: Path) -> bytes:
    with wave.open(encoded := BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((decoded_sound(path) * HALF_SCALE).round().astype("<i2").tobytes())
    return encoded.getvalue()


def sound(clip: Heard) -> Vector:
    """The product's own effects, on the sound as the classifiers were trained on it."""
    if not clip.change:
        return decoded_sound(clip.path)
    if clip.other:
        wav = sound_effects.dubbed(as_wav(clip.path), as_wav(clip.other))
    elif clip.change == "muffled":
        wav = sound_effects.muffled(as_wav(clip.path))
    else:
        wav = sound_effects.silenced(as_wav(clip.path))
    return np.frombuffer(wav[WAV_HEADER_BYTES:], "<i2").astype(np.float32) / HALF_SCALE


def face_features(clip: Heard) -> Vector:
    return features_of_frames(clip.path)


@cache
def features_of_frames(path: Path) -> Vector:
    """DINOv2's summary of the frames one and two thirds of the way through."""
    with av.open(str(path)) as clip:
        frames = list(clip.decode(video=0))
    images = [frames[len(frames) * third // 3].to_image() for third in (1, 2)]
    pixels = pretrained("BitImageProcessorPil", FACE_MODEL)(images, return_tensors="pt")
    return np.asarray(pretrained("AutoModel", FACE_MODEL)(**pixels).pooler_output.mean(0))


@cache
def voice_features(clip: Heard) -> Vector:
    """The mean of Whisper's encoder states over the clip, without the padding."""
    samples = sound(clip)
    extractor = pretrained("AutoFeatureExtractor", VOICE_MODEL)
    spectrogram = extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features
    states = pretrained("AutoModel", VOICE_MODEL).encoder(spectrogram).last_hidden_state[0]
    return np.asarray(states[: len(samples) // WHISPER_SAMPLES_PER_STATE].mean(0))


@cache
def prosody_features(clip: Heard) -> Vector:
    """Statistics of pitch, by autocorrelation, and of energy, while the actor is sounding."""
    windows = np.lib.stride_tricks.sliding_window_view(sound(clip), WINDOW)[::HOP]
    decibels = 10 * np.log10((windows**2).mean(1) + 1e-10)
    sounding = decibels > decibels.max() - 30
    energy = contour_statistics(decibels[sounding])
    if not windows.any():  # silence has no pitch
        return np.concatenate([np.full_like(energy, np.nan), energy])
    power = np.abs(np.fft.rfft(windows[sounding], 2 * WINDOW)) ** 2
    correlation = np.fft.irfft(power)
    shortest = RATE // HIGHEST_PITCH
    lags = correlation[:, shortest : RATE // LOWEST_PITCH] / correlation[:, :1]
    voiced = lags.max(1) >= min(0.5, np.median(lags.max(1)))
    semitones = 12 * np.log2(RATE / (lags[voiced].argmax(1) + shortest))
    return np.concatenate([contour_statistics(semitones), energy])


def contour_statistics(contour: Vector) -> Vector:
    slope = np.polyfit(np.linspace(0, 1, len(contour)), contour, 1)[0]
    movement = np.median(np.abs(np.diff(contour)))
    return np.array([*np.percentile(contour, [10, 50, 90]), contour.std(), slope, movement])


class Classifier(NamedTuple):
    model: str
    variant: str
    channels: tuple[Channel, ...]
    described: str
    features: tuple[Callable[[Heard], Vector], ...]


FACE = f"{FACE_MODEL} features of two frames"
VOICE = f"{VOICE_MODEL} encoder features"
CLASSIFIERS = (
    Classifier("Face classifier", "DINOv2", ("face",), FACE, (face_features,)),
    Classifier("Voice classifier", "Whisper encoder", ("voice",), VOICE, (voice_features,)),
    Classifier(
        "Face and voice classifier",
        "DINOv2, Whisper encoder",
        ("face", "voice"),
        f"{FACE} and {VOICE}",
        (face_features, voice_features),
    ),
    Classifier(
        "Pitch and energy classifier",
        "",
        ("voice",),
        "twelve statistics of pitch and energy",
        (prosody_features,),
    ),
)


def actor_of(item: Item) -> str:
    return item.tags.get("actor") or item.tags["character"]


def features_of(
    classifier: Classifier, pack: Pack, items: list[Item], folder: Path, change: str = ""
) -> Vector:
    def path_of(item: Item) -> Path:
        assert item.media
        return folder / MEDIA / item.media.file

    clips = [Heard(path_of(item), "" if change == AGAIN else change) for item in items]
    if change == OTHER_VOICE:
        others = [other_voices(pack)[item.id] for item in items]
        # Another actor's voice would be one that the classifier was trained on.
        assert list(map(actor_of, others)) == list(map(actor_of, items))
        pairs = zip(clips, others, strict=True)
        clips = [clip._replace(other=path_of(other)) for clip, other in pairs]
    return np.array([np.concatenate([find(x) for find in classifier.features]) for x in clips])


def answers_of(items: list[Item], trained_on: Vector, asked: Vector) -> list[Answer]:
    """Each item's answer, from a classifier that was trained on the other actors."""
    labels = np.array([item.right_labels[0] for item in items])
    actors = np.array(list(map(actor_of, items)))
    chances = np.zeros((len(items), len(set(labels))))
    for actor in set(actors):
        fitted = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=2000))
        fitted.fit(trained_on[actors != actor], labels[actors != actor])
        chances[actors == actor] = fitted.predict_proba(asked[actors == actor])
    answers = []
    for item, row in zip(items, chances, strict=True):
        chance = dict(zip(sorted(set(labels)), row, strict=True))
        likeliest = sorted(item.option_labels[0], key=chance.__getitem__, reverse=True)
        rounded = {label: round(chance[label], 2) for label in likeliest}
        answers.append(Answer(item=item.id, reply=likeliest[0], probabilities=rounded))
    return answers


def header(classifier: Classifier, change: str) -> Run:
    note = f"Logistic regression on {classifier.described}, trained on the other actors."
    if change == "silence" and prosody_features in classifier.features:
        note += " Silence has no pitch, so the mean pitch of the training clips stood in."
    return Run(
        id=slug(f"{classifier.model.lower()} {change}"),
        model=classifier.model,
        variant=", ".join(filter(None, (classifier.variant, change and change_phrase(change)))),
        origin="recorded",
        channels=classifier.channels,
        change=change,
        note=note,
    )


def record(classifier: Classifier, pack: Pack, folder: Path) -> None:
    items = [item for item in pack.items if set(classifier.channels) <= set(channels_of([item]))]
    is_probed = pack.name in PROBED_PACKS and "voice" in classifier.channels
    for change in ("", *CHANGES) if is_probed else ("",):
        run = header(classifier, change)
        if items and not (resources.RUNS / pack.name / f"{run.id}.jsonl").exists():
            trained_on = features_of(classifier, pack, items, folder)
            asked = features_of(classifier, pack, items, folder, change)
            answers = answers_of(items, trained_on, asked)
            if change == OTHER_VOICE:
                voices = other_voices(pack)
                answers = [x.model_copy(update={"voice_of": voices[x.item].id}) for x in answers]
            run = run.model_copy(update={"answers": tuple(answers)})
            print(write_run(resources.RUNS / pack.name, run), flush=True)


def main(names: list[str]) -> None:
    torch.set_grad_enabled(False)
    for name in names:
        folder = Workspace().pack_folders()[name]
        pack = read_pack(folder)
        for classifier in CLASSIFIERS:
            record(classifier, pack, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
