"""EQ-Bench: rate four emotions of a character at the end of a dialogue. It makes three packs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Answer, Headings, Protocol, Run, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, published_run

# The key of a question's reference ratings in each version.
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
        group=f"eq-bench-{version}-{item_id}",  # joins the item to its translation
        prompt=question["prompt"],
    )


def _length(item: Item) -> str:
    if len(item.turns) <= 8:
        return "up to 8 turns"
    return "9 to 15 turns" if len(item.turns) <= 15 else "16 or more"


def _tagged(item: Item, language: str, dialogue: int) -> Item:
    tags = skill_tags("intensity") | {
        "language": language,
        "dialogue": str(dialogue),
        "length": _length(item),
        "last word": "subject" if item.turns[-1].speaker == item.subject else "someone else",
        "strongest emotion": item.right_labels[0].lower(),
        "absent emotions": str([*item.reference.values()].count(0)),
    }
    return item.model_copy(update={"tags": tags})


def _items(file: SourceFile, version: str, language: str) -> list[Item]:
    """Items that cut one dialogue at different turns share a first turn, and get one number."""
    items = [_item(item_id, asked, version) for item_id, asked in file.json().items()]
    openings = list(dict.fromkeys(item.turns[0].text for item in items))
    return [_tagged(item, language, 1 + openings.index(item.turns[0].text)) for item in items]


def run_settings(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The settings to keep from one of EQ-Bench's result files."""
    names = ("inference_engine", "instruction_template", "bitsandbytes_quant", "benchmark_score")
    return {name: metadata[name] for name in names if metadata.get(name)}


def run_answers(
    replies: Mapping[str, str | None], item_ids: Iterable[str], sample: int = 0
) -> tuple[Answer, ...]:
    """EQ-Bench keeps only the replies that it could read, so an absent reply was unreadable."""
    return tuple(Answer(item=item, reply=replies.get(item), sample=sample) for item in item_ids)


def _run(results: dict[str, Any], items: list[Item]) -> Run:
    replies = results["raw_results"]["1"]["raw_inference"]
    note = f"Published by EQ-Bench, with the score {results['benchmark_score']}."
    answers = run_answers(replies, (item.id for item in items))
    return published_run(results["model_path"], note, answers, **run_settings(results))


def _bare_name(model: str) -> str:
    """A model's name without its owner, its punctuation, or the format of its weights."""
    return re.sub(r"-(?:gguf|awq|hf)$|[^a-z\d]", "", model.rpartition("/")[2].lower())


def _other_scores(files: Downloads, models: Sequence[str]) -> dict[str, dict[str, float]]:
    """The models' MMLU scores and Arena ratings, from IBM/benchbench and felipemaiapolo/sloth.

    The two sets of MMLU scores come from different harnesses, so they are kept apart.
    """
    rows = files.one("BLZ_240312.csv").rows()
    collected = {(_bare_name(row["model"]), row["scenario"]): row["score"] for row in rows}
    open_llm = defaultdict(list)
    for row in files.one("open-llm-leaderboard_old.csv").rows():
        open_llm[row["Model"].lower()].append(float(row["MMLU"]))
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for title, scenario in (("MMLU", "mmlu"), ("Arena", "arena_elo")):
        for model in models:
            if (_bare_name(model), scenario) in collected:
                scores[title][model] = float(collected[_bare_name(model), scenario])
    for model in models:
        if tries := open_llm[model.lower()]:
            scores["MMLU (Open LLM Leaderboard)"][model] = round(fmean(tries), 4)
    return dict(scores)


def _build(files: Downloads) -> Contents:
    items = _items(files.one("eq_bench_v2_questions_171.json"), "v2", "English")
    runs = [_run(file.json(), items) for file in files.matching("results/eq-bench/*.json")]
    return Contents(items, runs, other_scores=_other_scores(files, [run.model for run in runs]))


_eq_bench_pack = partial(
    Pack,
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
)

EQ_BENCH = Source(
    _eq_bench_pack(name="eq-bench", title="EQ-Bench v2"),
    items=171,
    published_runs=86,
    published_models=(86, "gpt-4-0125-preview"),
    build=_build,
)

GERMAN_HEADINGS = Headings(
    first="Erste Bewertung",
    critique="Kritik",
    revised="Überarbeitete Bewertung",
    # The prompts do not all translate this heading alike.
    also_revised=(
        "Überarbeitete Bewertungen",
        "Überarbeitete Bewertungsrunde",
        "Überarbeitete Punktzahlen",
        "Revidierte Bewertung",
    ),
)

EQ_BENCH_DE = Source(
    _eq_bench_pack(
        name="eq-bench-de",
        title="EQ-Bench v2 in German",
        headings=GERMAN_HEADINGS,
        strict_rules="German",
    ),
    items=171,
    build=lambda files: Contents(_items(files.one("*_171_de.json"), "v2", "German")),
)

EQ_BENCH_V1 = Source(
    _eq_bench_pack(
        name="eq-bench-v1",
        title="EQ-Bench v1",
        description="Dialogues written by GPT-4. Four ratings are rescaled to sum to 10.",
        metric="eq-bench-v1",
    ),
    items=60,
    build=lambda files: Contents(_items(files.one("*_v1_questions_60.json"), "v1", "English")),
)
