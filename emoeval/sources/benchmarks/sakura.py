"""SAKURA's emotion track: name the feeling in a real voice, and then reason from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import multimode
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Channel, Media, Survey, change_phrase
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, opaque_id, published_run

MASKED_RUN = "qwen2.5/emotion/mask_p100_emotion_REAS.jsonl"

# SAKURA asks two questions of a clip, "single" and "multi". Each has our tag and a skill here.
HOPS = {"single": ("name the feeling", "voice"), "multi": ("reason from it", "social simulation")}
FLAMINGO, QWEN = "Audio Flamingo 3", "Qwen2.5-Omni"
RUNS = {
    "af3/emotion/baseline_emotion_NO_REAS.jsonl": (FLAMINGO, ""),
    "af3/emotion/baseline_emotion_REAS.jsonl": (FLAMINGO, "with reasoning"),
    "qwen2.5/emotion/baseline_emotion_No_REAS.jsonl": (QWEN, ""),
    "qwen2.5/emotion/baseline_emotion_REAS.jsonl": (QWEN, "with reasoning"),
}
NOTE = (
    "Published in lovenya/Measuring-Faithfulness-of-CoT-Reasoning-LALMs, which states no licence."
)
NO_AUDIO = (
    " In about 147 replies it says that it was given no audio, which may be that source's set-up."
)
MASKED = " All the sound was masked; that source does not say with what."
# CREMA-D's letters for its feelings, and by a row id's first digit, what its raters were shown.
FEELINGS = {"A": "anger", "D": "disgust", "F": "fear", "H": "happy", "N": "neutral", "S": "sad"}
SHOWN: dict[str, tuple[Channel, ...]] = {"1": ("voice",), "2": ("face",), "3": ("face", "voice")}


def _letters(*texts: str) -> str:
    """The texts' letters alone, since SAKURA and the answers' source punctuate differently."""
    return re.sub(r"[^a-z]", "", re.sub(r"\([a-d]\)", "", "".join(texts).lower()))


def _surveys(file: SourceFile) -> dict[str, list[Survey]]:
    """For each of CREMA-D's clips, how its raters voted by voice, by face and by both."""
    surveys = defaultdict(list)
    for row in file.rows():
        votes = {feeling: int(row[letter]) for letter, feeling in FEELINGS.items()}
        acted = FEELINGS[row["fileName"].split("_")[2][0]]
        surveys[row["fileName"]].append(
            Survey(channels=SHOWN[row[""][0]], votes=votes, right=acted)
        )
    return surveys


def _face_against_voice(surveys: list[Survey]) -> str:
    """Whether any feeling got the most votes both from viewers and from listeners."""
    most_voted = {each.channels: multimode(Counter(each.votes).elements()) for each in surveys}
    return "agree" if set(most_voted["face",]) & set(most_voted["voice",]) else "differ"


def _items(files: Downloads, clips: dict[str, SourceFile]) -> Iterator[tuple[str, Item]]:
    """Each item, with the id that the published answers give it.

    Those ids do not say which clip is meant, so a clip is found by the text of its two questions.
    """
    clip_names = {}
    for path, row in files.one("metadata.json").json().items():
        asked = [row[f"{hop}_{field}"] for hop in HOPS for field in ("instruction", "answer")]
        clip_names[_letters(*asked)] = path.rpartition("/")[2]
    pairs: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in files.one("sakura_emotion_test_standardized.jsonl").json_lines():
        pairs[row["audio_path"]][row["hop_type"]] = row
    surveys = _surveys(files.one("tabulatedVotes.csv"))
    for rows in pairs.values():
        asked = []
        for hop in HOPS:
            asked += [rows[hop]["question"], *rows[hop]["choices"], rows[hop]["answer"]]
        clip = clips[clip_names[_letters(*asked)]]
        for hop in HOPS:
            yield rows[hop]["id"], _item(rows[hop], rows["single"]["answer"], clip, surveys)


def _item(
    row: dict[str, Any], feeling: str, clip: SourceFile, surveys: dict[str, list[Survey]]
) -> Item:
    name, (asks, skill) = clip.name.name, HOPS[row["hop_type"]]
    labels = [" ".join(choice.split()) for choice in row["choices"]]
    is_crema_d = name[0].isdigit()
    tags = {
        "language": "English",
        "asks to": asks,
        "emotion": feeling,
        "corpus": "CREMA-D" if is_crema_d else "MELD",
        # CREMA-D's file names start with the actor. MELD's give only the dialogue.
        "speaker": name.partition("_")[0].replace("dia", "in scene "),
    }
    if is_crema_d:
        tags["votes by face and voice"] = _face_against_voice(surveys[clip.name.stem])
    return ChoiceItem(
        id=f"{opaque_id(name)}-{row['hop_type']}",
        source_id=f"{name}#{row['hop_type']}",
        media=Media(kind="audio", file=f"{opaque_id(name)}.wav"),
        question=" ".join(row["question"].split()).replace(" ?", "?"),
        parts=(Part.of(labels, labels[row["answer_key"]]),),
        tags=skill_tags(skill) | tags,
        surveys=tuple(surveys.get(clip.name.stem, ())),
    )


def _build(files: Downloads) -> Contents:
    clips = {file.name.name: file for file in files.matching("*.wav")}
    items = dict(_items(files, clips))

    def answers_in(name: str) -> Iterator[Answer]:
        for row in files.one(name).json_lines():
            yield Answer(item=items[row["id"]].id, reply=row["raw_model_outputs"][0])

    runs = []
    for name, (model, variant) in RUNS.items():
        note = NOTE + NO_AUDIO if model == QWEN and not variant else NOTE
        runs.append(published_run(model, note, answers_in(name), variant, channel="voice"))
    variant = f"with reasoning, {change_phrase('masked')}"
    masked = published_run(QWEN, NOTE + MASKED, answers_in(MASKED_RUN), variant, channel="voice")
    runs.append(masked.model_copy(update={"change": "masked"}))
    ordered = sorted(items.values(), key=lambda item: (item.family, item.id.endswith("multi")))
    media = {f"{opaque_id(name)}.wav": file.path for name, file in clips.items()}
    return Contents(ordered, runs, media)


SAKURA = Source(
    Pack(
        name="sakura",
        title="SAKURA",
        description="500 real voices, 300 from CREMA-D and 200 from MELD, with two questions each.",
        licence="None stated; CREMA-D is ODbL, and MELD’s sound is from a TV series",
        credit="Yang et al. 2025; Cao et al. 2014; Poria et al. 2019",
        url="https://github.com/b08202033/SAKURA",
        labelled_by="what each actor was asked to perform, or MELD’s annotators",
        survey_question="CREMA-D’s raters chose among six feelings, neutral among them",
        metric="accuracy",
        spoilers=("emotion",),
        cluster="speaker",
        edition=2,
        featured=(
            "Audio-Flamingo-3-with-reasoning",
            "Qwen2.5-Omni-with-reasoning",
            "Audio-Flamingo-3",
            "Qwen2.5-Omni",
        ),
    ),
    items=1000,
    published_runs=len(RUNS) + 1,
    published_models=(2, "Audio Flamingo 3"),
    build=_build,
)
