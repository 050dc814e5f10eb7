"""MUStARD: is the last line of a sitcom exchange sarcastic?"""

import re
from collections.abc import Iterator
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Channel, Media, Option, Run, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

OPTIONS = (
    Option(label="sarcastic"),
    Option(label="not sarcastic", aliases=("non-sarcastic",)),
)
SHOWS = {
    "BBT": "The Big Bang Theory",
    "FRIENDS": "Friends",
    "GOLDENGIRLS": "The Golden Girls",
    "SARCASMOHOLICS": "Sarcasmaholics Anonymous",
}
# For each file of answers: the model, and the run's variant.
RUNS = {
    "claude/io/output_io_mustard.csv": ("Claude 3.5 Sonnet", ""),
    "claude/cot/output_cot_mustard.csv": ("Claude 3.5 Sonnet", "with reasoning"),
    "llama/output_io_mustard.csv": ("Llama-3-8B-Instruct", "last line only"),
    "qwen/output_cot_mustard.csv": ("Qwen2-7B-Instruct", "last line only, with reasoning"),
}


def _item(item_id: str, row: dict[str, Any]) -> Item:
    speakers = [name.title() for name in (*row["context_speakers"], row["speaker"])]
    lines = (*row["context"], row["utterance"])
    turns = (Turn(speaker=name, text=line) for name, line in zip(speakers, lines, strict=True))
    reference = OPTIONS[0 if row["sarcasm"] else 1].label
    tags = {
        "language": "English",
        "show": SHOWS[row["show"]],
        "speaker": speakers[-1],
        "reference": reference,
        "feeling": "contradictory" if row["sarcasm"] else "plain",
    }
    return ChoiceItem(
        id=item_id,
        turns=tuple(turns),
        question=f"Is {speakers[-1]}’s last line sarcastic?",
        subject=speakers[-1],
        parts=(Part.of(OPTIONS, reference),),
        tags=skill_tags("complex states") | tags,
    )


def _build_text(files: Downloads) -> Contents:
    items = [_item(*entry) for entry in files.one("sarcasm_data.json").json().items()]
    note = "Published in qiuchili/llm_sarcasm_detection, which states no licence."
    runs = []
    for name, (model, variant) in RUNS.items():
        # The rows have no ids and some lines repeat, so rows are matched by position.
        joined = zip(items, files.one(name).rows(), strict=True)
        answers = (Answer(item=item.id, reply=row["llm_output"]) for item, row in joined)
        runs.append(published_run(model, note, answers, variant))
    return Contents(items, runs)


MUSTARD = Source(
    Pack(
        name="mustard",
        title="MUStARD",
        description="Sarcasm in sitcoms. Text only, though the labels were made from video.",
        licence="MIT; none stated for the answers",
        credit="Castro et al. 2019",
        url="https://github.com/soujanyaporia/MUStARD",
        labelled_by="its authors' annotators",
        metric="accuracy",
        reported_metric="f1",
        cluster="speaker",
        # Two of the shows are sarcastic almost throughout, and the speaker gives the show away.
        spoilers=("show", "speaker", "reference", "feeling"),
    ),
    items=690,
    published_runs=len(RUNS),
    published_models=(3, "Claude 3.5 Sonnet"),
    build=_build_text,
)

# 112 of the lines as clips, with Gemini's answers by each channel and by all of them.

# The source calls the model that is given one channel an "expert".
EXPERTS: dict[str, Channel] = {"Video": "face", "Audio": "voice", "Text": "words"}
GEMINI_NOTE = (
    "Published in consciousness-lab/ctm-ai, whose files name no model: it was likely Gemini 2.5 "
    "Flash-Lite, in April 2026. The run on all channels had another prompt than the runs on one, "
    "so the gap between them is no clean ablation."
)
# Gemini was asked for a yes or a no.
OPTIONS_OR_YES_AND_NO = (
    Option(label="sarcastic", aliases=("yes",)),
    Option(label="not sarcastic", aliases=("non-sarcastic", "no")),
)


def _with_clip(item: Item) -> Item:
    # The question leaves out the speaker's name, which would hint at the answer.
    return item.model_copy(
        update={
            "media": Media(kind="video", file=f"{item.id}.mp4"),
            "question": "Is the speaker of the last line being sarcastic?",
            "parts": (Part.of(OPTIONS_OR_YES_AND_NO, item.tags["reference"]),),
        }
    )


def _first_round(debate: str) -> dict[Channel, str]:
    """Each channel's own reply. In later rounds, the channels have seen each other's replies."""
    first_round = debate.partition("=== Round 2 ===")[0]
    _, *pieces = re.split(r"^\[(Video|Audio|Text) Expert\]:", first_round, flags=re.MULTILINE)
    replies = zip(pieces[::2], pieces[1::2], strict=True)
    return {EXPERTS[expert]: reply.strip() for expert, reply in replies}


def _geminis_runs(files: Downloads, ids: list[str]) -> Iterator[Run]:
    def rows(name: str) -> dict[str, Any]:
        return {key: row for line in files.one(name).json_lines() for key, row in line.items()}

    by_all = rows("unified_mustard_gemini_full.jsonl")
    debates = rows("debate_mustard_gemini_full.jsonl")
    answers = [Answer(item=each, reply=by_all[each]["answer"][0]) for each in ids]
    whole = published_run("Gemini", GEMINI_NOTE, answers)
    yield whole.model_copy(update={"channels": tuple(EXPERTS.values())})
    replies = {each: _first_round(debates[each]["debate_history"]) for each in ids}
    for channel in EXPERTS.values():
        answers = [Answer(item=each, reply=replies[each][channel]) for each in ids]
        yield published_run("Gemini", GEMINI_NOTE, answers, f"{channel} only", channel)


def _build_video(files: Downloads) -> Contents:
    media = {file.name.name: file.path for file in files.matching("*.mp4")}
    text = _build_text(files)
    items = [_with_clip(item) for item in text.items if f"{item.id}.mp4" in media]
    ids = [item.id for item in items]
    runs = list(_geminis_runs(files, ids))
    for run in text.runs:
        answers = tuple(answer for answer in run.answers if f"{answer.item}.mp4" in media)
        runs.append(run.model_copy(update={"answers": answers}))
    return Contents(items, runs, media)


MUSTARD_VIDEO = Source(
    Pack(
        name="mustard-video",
        title="MUStARD on video",
        description="Sarcasm in 112 of MUStARD’s clips, all from Friends. A clip holds the last "
        "line alone. Some have subtitles or a watermark, seen so far only on sarcastic ones.",
        licence="None stated for the clips, which are TV footage; MIT for the labels; Apache-2.0 "
        "for Gemini’s answers, and none stated for the others",
        credit="Castro et al. 2019",
        url="https://github.com/katiesun138/cmpt-419",
        labelled_by="its authors' annotators",
        metric="accuracy",
        reported_metric="f1",
        cluster="speaker",
        spoilers=("speaker", "reference", "feeling"),
        featured=("Gemini", "claude", "Claude-3.5-Sonnet-with-reasoning"),
    ),
    items=112,
    published_runs=1 + len(EXPERTS) + len(RUNS),
    published_models=(4, "Gemini"),
    build=_build_video,
)
