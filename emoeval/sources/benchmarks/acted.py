"""Three packs in which actors perform emotions. Clips are renamed, as their names hold labels."""

from collections.abc import Callable, Sequence
from functools import partial

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Media, Option, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile

_ALIASES = {
    "happy": ("happiness",),
    "sad": ("sadness",),
    "angry": ("anger",),
    "fearful": ("fear", "afraid"),
    "disgusted": ("disgust",),
    "surprised": ("surprise",),
}
_acted_pack = partial(
    Pack,
    labelled_by="what each actor was asked to perform",
    metric="accuracy",
    cluster="actor",
    spoilers=("emotion",),
    edition=2,
)


def _item(
    clip: SourceFile, emotion: str, offered: Sequence[str], tags: dict[str, str], words: str = ""
) -> Item:
    options = [Option(label=label, aliases=_ALIASES.get(label, ())) for label in offered]
    suffix = clip.name.suffix
    return ChoiceItem(
        id=clip.opaque_id,
        source_id=clip.name.name,
        media=Media(kind="audio" if suffix == ".wav" else "video", file=clip.opaque_id + suffix),
        turns=(Turn(speaker="Actor", text=words),) if words else (),
        question="Which emotion is the actor performing?",
        parts=(Part.of(options, emotion, name="emotion"),),
        tags=tags | {"emotion": emotion},
    )


def _contents(clips: list[SourceFile], item_of: Callable[[SourceFile], Item]) -> Contents:
    # In the order of the file names, the labels would repeat in a cycle that could be guessed.
    clips = sorted(clips, key=lambda clip: clip.opaque_id)
    media = {clip.opaque_id + clip.name.suffix: clip.path for clip in clips}
    return Contents([item_of(clip) for clip in clips], media=media)


# RAVDESS: actors speak and sing two plain sentences with eight emotions. A subset, audio only.

SPOKEN_EMOTIONS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgusted", "surprised")
SUNG_EMOTIONS = SPOKEN_EMOTIONS[:6]
STATEMENTS = {"01": "Kids are talking by the door.", "02": "Dogs are sitting by the door."}


def _ravdess_item(clip: SourceFile) -> Item:
    _, delivery, emotion, intensity, statement, _, actor = clip.name.stem.split("-")
    sung = delivery == "02"
    tags = skill_tags("voice") | {
        "language": "English",
        "actor": actor,
        "sex": "male" if int(actor) % 2 else "female",
        "delivery": "song" if sung else "speech",
        "intensity": "strong" if intensity == "02" else "normal",
    }
    offered = SUNG_EMOTIONS if sung else SPOKEN_EMOTIONS
    return _item(clip, offered[int(emotion) - 1], offered, tags, STATEMENTS[statement])


RAVDESS = Source(
    _acted_pack(
        name="ravdess",
        title="RAVDESS",
        description="A subset of 80 spoken and 36 sung clips. The words carry no emotion.",
        licence="CC BY-NC-SA 4.0",
        credit="Livingstone and Russo 2018",
        url="https://github.com/ZenvilleErasmus/RAVDESS-emotions-speech-audio-only",
        spoilers=("emotion", "intensity"),  # a neutral clip is never strong
    ),
    items=116,
    build=lambda files: _contents(files.matching("*.wav"), _ravdess_item),
)

# nEMO: nine actors say Polish sentences with six emotions. A subset, with transcripts.

# The source's words, and the words that the other acted packs use for the same emotions.
NEMO_EMOTIONS = {
    "neutral": "neutral",
    "happiness": "happy",
    "sadness": "sad",
    "anger": "angry",
    "fear": "fearful",
    "surprised": "surprised",
}


def _build_nemo(files: Downloads) -> Contents:
    rows = {row["file_id"]: row for row in files.one("data.tsv").rows("\t")}

    def item_of(clip: SourceFile) -> Item:
        row = rows[clip.name.name]
        tags = skill_tags("voice") | {"language": "Polish", "culture": "Poland"}
        tags |= {"actor": row["speaker_id"].strip(), "sex": row["gender"]}
        offered = tuple(NEMO_EMOTIONS.values())
        return _item(clip, NEMO_EMOTIONS[row["emotion"]], offered, tags, row["raw_text"])

    return _contents(files.matching("*.wav"), item_of)


NEMO = Source(
    _acted_pack(
        name="nemo",
        title="nEMO",
        description="A subset of 106 of its 4,481 clips: nine actors, six emotions, in Polish.",
        licence="CC BY-NC-SA 4.0",
        credit="Christop 2024",
        url="https://github.com/amu-cai/nEMO",
    ),
    items=106,
    build=_build_nemo,
)

# Java-SED: ten actors say four Javanese sentences with six emotions, on video.

# In the order of the codes in the file names, which is not RAVDESS's.
JAVA_SED_EMOTIONS = ("neutral", "sad", "happy", "surprised", "fearful", "angry")


def _java_sed_item(clip: SourceFile) -> Item:
    actor, sentence, emotion = clip.name.stem.split("_")[0].split("-")
    tags = skill_tags("fusion") | {"language": "Javanese", "culture": "Indonesia"}
    tags |= {"actor": actor, "sentence": sentence}
    return _item(clip, JAVA_SED_EMOTIONS[int(emotion) - 1], JAVA_SED_EMOTIONS, tags)


JAVA_SED = Source(
    _acted_pack(
        name="java-sed",
        title="Java-SED",
        description="Videos of ten actors performing six emotions in Javanese.",
        licence="MIT",
        credit="Arifin, Priambodo et al. 2022",
        url="https://github.com/2black0/video-emotion-recognition-javanese",
        featured=("claude", "face-and-voice-classifier", "face-classifier", "voice-classifier"),
    ),
    items=240,
    build=lambda files: _contents(files.matching("*.mp4"), _java_sed_item),
)
