"""EQ-Bench: rate four emotions of a character at the end of a dialogue."""

from collections.abc import Iterable, Mapping
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Answer, Protocol, Run, Turn, slug
from emoeval.skills import skill_tags
from emoeval.sources import other_abilities
from emoeval.sources.source import Contents, Files, Source, SourceFile

REPOSITORY = "EQ-bench/EQ-Bench/d28c60c514fe6667dc5818114ed10088f91f09f3"
QUESTIONS = "data/eq_bench_v2_questions_171.json"
RESULTS = "results/eq-bench/*.json"

REFERENCES = {"v1": "reference_answer", "v2": "reference_answer_fullscale"}


def _item(item_id: str, question: dict[str, Any], version: str) -> Item:
    _, dialogue, asked, *_ = question["prompt"].strip().split("\n\n")
    lines = (line.split(": ", 1) for line in dialogue.splitlines()[:-1])
    turns = tuple(Turn(speaker=speaker, text=text) for speaker, text in lines)
    asked = asked.splitlines()[0]
    reference = question[REFERENCES[version]]
    named = [turn.speaker for turn in turns if turn.speaker in asked]
    return IntensityItem(
        id=item_id,
        turns=turns,
        question=asked,
        subject=max(named, key=len, default=""),
        ratings=tuple(
            Rating(label=reference[f"emotion{n}"], reference=reference[f"emotion{n}_score"])
            for n in range(1, 5)
        ),
        group=f"eq-bench-{version}-{item_id}",  # with its translation
        prompt=question["prompt"],
    )


def _tagged(item: Item, language: str, dialogue: int) -> Item:
    turns = len(item.turns)
    tags = skill_tags("intensity") | {
        "language": language,
        "dialogue": str(dialogue),
        "length": "up to 8 turns"
        if turns <= 8
        else "9 to 15 turns"
        if turns <= 15
        else "16 or more",
        "last word": "subject" if item.turns[-1].speaker == item.subject else "someone else",
        "strongest emotion": item.giveaways[0].lower(),
        "absent emotions": str([*item.reference.values()].count(0)),
    }
    return item.model_copy(update={"tags": tags})


def read_items(file: SourceFile, version: str, language: str) -> list[Item]:
    """Several items stop one dialogue at different turns, and so share its opening."""
    items = [_item(item_id, asked, version) for item_id, asked in file.json().items()]
    openings = list(dict.fromkeys(item.turns[0].text for item in items))
    return [_tagged(item, language, 1 + openings.index(item.turns[0].text)) for item in items]


def run_settings(metadata: Mapping[str, Any]) -> dict[str, Any]:
    names = ("inference_engine", "instruction_template", "bitsandbytes_quant", "benchmark_score")
    return {name: metadata[name] for name in names if metadata.get(name)}


def run_answers(
    replies: Mapping[str, str | None], item_ids: Iterable[str], sample: int = 0
) -> tuple[Answer, ...]:
    """EQ-Bench keeps only the replies that it could read, so an absent one was unreadable."""
    return tuple(Answer(item=item, reply=replies.get(item), sample=sample) for item in item_ids)


def _run(results: dict[str, Any], items: list[Item]) -> Run:
    replies = results["raw_results"]["1"]["raw_inference"]
    return Run(
        id=slug(results["model_path"]),
        model=results["model_path"],
        origin="published",
        channels=("words",),
        note=f"Published by EQ-Bench, with the score {results['benchmark_score']}.",
        settings=run_settings(results),
        answers=run_answers(replies, (item.id for item in items)),
    )


def _build(files: Files) -> Contents:
    items = read_items(files.one(QUESTIONS), "v2", "English")
    runs = [_run(file.json(), items) for file in files.matching(RESULTS)]
    return Contents(
        items, runs, other_scores=other_abilities.scores(files, [r.model for r in runs])
    )


EQ_BENCH = Source(
    Pack(
        name="eq-bench",
        title="EQ-Bench v2",
        description="Tense dialogues written by GPT-4. Rate four emotions of one speaker.",
        licence="MIT",
        credit="Paech 2023",
        url="https://github.com/EQ-bench/EQ-Bench",
        labelled_by="the benchmark's author",
        metric="eq-bench-v2",
        protocol=Protocol(reader="strict", unreadable="drop", pass_rule="best"),
        spoilers=("strongest emotion", "absent emotions"),
        cluster="dialogue",
        edition=2,
    ),
    items=171,
    published_runs=86,
    files=(f"{REPOSITORY}/{QUESTIONS}", f"{REPOSITORY}/{RESULTS}", *other_abilities.FILES),
    build=_build,
)
