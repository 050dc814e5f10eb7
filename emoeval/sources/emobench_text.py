"""EmoBench, a different work from EmoBench-M: what someone feels and why, and what to do."""

from collections.abc import Iterator
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Option
from emoeval.skills import skill_tags
from emoeval.sources import emobench_text_runs as runs
from emoeval.sources.source import Contents, Files, Source

REPOSITORY = "Sahandfer/EmoBench/3b4f84312541f8469e909965e1fff3691ef85c62"
UNDERSTANDING, APPLICATION = "data/EU.jsonl", "data/EA.jsonl"

LANGUAGES = {"en": "English", "zh": "Chinese"}
# The files hold no questions, so these are ours.
QUESTIONS = {
    "en": {
        "feel": "What does {} feel in the end, and why?",
        "emotion": "The feeling",
        "cause": "Its cause",
        "Action": "What is the most effective thing for {} to do?",
        "Response": "What is the most effective thing for {} to say?",
    },
    "zh": {
        "feel": "{}最终有什么感受？为什么？",
        "emotion": "感受",
        "cause": "原因",
        "Action": "{}怎么做最有效？",
        "Response": "{}怎么回应最有效？",
    },
}
SKILLS = {
    "emotion transition": "change over time",
    "mixture of emotions": "complex states",
    "unexpected outcome": "cause",
    "persona": "cause",
    "sentimental value": "cause",
    "cultural value": "culture",
    "visual cues": "text",
    "vocal cues": "text",
    "false belief": "false beliefs",
    "faux pas": "violations",
    "strange story": "intentions",
    "personal others": "support strategy",
    "social others": "support strategy",
    "personal self": "social strategy",
    "social self": "social strategy",
}


def _part(row: dict[str, Any], prefix: str = "", **fields: Any) -> Part:
    options = tuple(Option(label=label.strip()) for label in row[f"{prefix}choices"])
    return Part(options=options, reference=(row[f"{prefix}label"].strip(),), **fields)


def _item(task: str, row: dict[str, Any]) -> Item:
    words = QUESTIONS[row["language"]]
    if task == "understanding":
        category, question = row["finegrained_category"].replace("_", " "), words["feel"]
        parts = [_part(row, f"{n}_", name=n, question=words[n]) for n in ("emotion", "cause")]
    else:
        category, question = row["category"].lower().replace("-", " "), words[row["question type"]]
        parts = [_part(row)]
    tags = {"language": LANGUAGES[row["language"]], "task": task, "category": category}
    if category == "mixture of emotions":
        tags["feeling"] = "mixed"
    return ChoiceItem(
        id=f"{task}-{row['qid']}-{row['language']}",
        text=row["scenario"],
        question=question.format("the narrator" if row["subject"] == "I" else row["subject"]),
        parts=tuple(parts),
        tags=skill_tags(SKILLS[category]) | tags,
    )


def _options_correspond(english: Item, chinese: Item) -> bool:
    """Many translations reorder their options, and those of a mixture were paired up afresh."""
    layouts = [
        (list(map(len, item.option_labels)), item.encode(item.reference))
        for item in (english, chinese)
    ]
    is_mixture = any(" & " in label for labels in english.option_labels for label in labels)
    return not is_mixture and layouts[0] == layouts[1]


def _items(task: str, rows: list[dict[str, Any]]) -> Iterator[Item]:
    items = {(row["qid"], row["language"]): _item(task, row) for row in rows}
    for number in dict.fromkeys(row["qid"] for row in rows):
        pair = [items[number, language] for language in LANGUAGES]
        group = f"{task}-{number}" if _options_correspond(*pair) else ""
        yield from (item.model_copy(update={"group": group}) for item in pair)


def _build(files: Files) -> Contents:
    tasks = {"understanding": UNDERSTANDING, "application": APPLICATION}
    items = [i for t, f in tasks.items() for i in _items(t, files.one(f).json_lines())]
    return Contents(items, runs.published_runs(files, items))


EMOBENCH_TEXT = Source(
    Pack(
        name="emobench-text",
        title="EmoBench (text)",
        description="Short scenes in English and Chinese: a feeling and its cause, or what to do.",
        licence="MIT",
        credit="Sabour et al. 2024",
        url="https://github.com/Sahandfer/EmoBench",
        labelled_by="its authors and their annotators",
        metric="accuracy",
        spoilers=("category", "feeling"),
        edition=2,
    ),
    items=800,
    published_runs=runs.RUNS,
    files=(f"{REPOSITORY}/{UNDERSTANDING}", f"{REPOSITORY}/{APPLICATION}", runs.FILES),
    build=_build,
)
