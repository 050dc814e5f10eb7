"""MELD: the emotion of each line in scenes from Friends. The test split, as text."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Option, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, published_run

OPTIONS = (
    Option(label="neutral"),
    Option(label="joy", aliases=("joyful", "happy", "happiness")),
    Option(label="sadness", aliases=("sad",)),
    Option(label="anger", aliases=("angry",)),
    Option(label="fear", aliases=("fearful", "afraid")),
    Option(label="disgust", aliases=("disgusted",)),
    Option(label="surprise", aliases=("surprised",)),
)
# For each file of answers: the run's variant, and what the model saw.
RUNS = {
    "MELD_gpt4o_results_window_0.csv": ("last line only", "It saw no other line."),
    "MELD_gpt4o_results_window_3.csv": ("window of 3", "Its window probably held later lines."),
}


def _id(row: dict[str, str]) -> str:
    return f"{row['Dialogue_ID']}-{row['Utterance_ID']}"


def _items(file: SourceFile) -> Iterator[Item]:
    for dialogue, scene in groupby(file.rows(), itemgetter("Dialogue_ID")):
        turns: tuple[Turn, ...] = ()
        for row in scene:
            speaker, emotion = row["Speaker"], row["Emotion"]
            turns += (Turn(speaker=speaker, text=row["Utterance"]),)
            yield ChoiceItem(
                id=_id(row),
                source_id=f"dia{dialogue}_utt{row['Utterance_ID']}.mp4",
                turns=turns,
                question=f"Which emotion does {speaker}’s last line show?",
                subject=speaker,
                parts=(Part.of(OPTIONS, emotion, name="emotion"),),
                tags=skill_tags("text")
                | {"language": "English", "emotion": emotion, "dialogue": dialogue},
            )


def _build(files: Downloads) -> Contents:
    runs = []
    for name, (variant, context) in RUNS.items():
        note = f"Published in Huyoyo1/Emotion, which states no licence. {context}"
        rows = files.one(name).rows()
        answers = (Answer(item=_id(row), reply=row["Predicted_Emotion"]) for row in rows)
        runs.append(published_run("GPT-4o", note, answers, variant))
    return Contents(list(_items(files.one("test_sent_emo.csv"))), runs)


MELD = Source(
    Pack(
        name="meld",
        title="MELD",
        description="Lines from Friends. Text only, though the labels were made from video.",
        licence="GPL-3.0; none stated for the answers",
        credit="Poria et al. 2019",
        url="https://github.com/declare-lab/MELD",
        labelled_by="its authors' annotators",
        metric="accuracy",
        reported_metric="f1",
        cluster="dialogue",
        edition=2,
        spoilers=("emotion",),
    ),
    items=2610,
    published_runs=len(RUNS),
    published_models=(1, "GPT-4o"),
    build=_build,
)
