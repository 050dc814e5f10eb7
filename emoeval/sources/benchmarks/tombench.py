"""ToMBench: theory of mind in everyday stories, each in Chinese and in English."""

import re
from collections.abc import Iterator
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import slug
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile

LETTERS = "ABCD"
ABILITY, ANSWER = "能力\nABILITY", "答案\nANSWER"
# Each language's name, and its keys for the story, the question and the options.
LANGUAGES = {
    "en": ("English", "STORY", "QUESTION", "OPTION-"),
    "zh": ("Chinese", "故事", "问题", "选项"),
}
# An item's skill: by its specific ability if that is named here, or else by its broad ability.
SKILLS = {
    "belief": "false beliefs",
    "knowledge": "false beliefs",
    "desire": "intentions",
    "intention": "intentions",
    "non-literal communication": "intentions",
    "discrepant desires": "differing decisions",
    "discrepant emotions": "differing decisions",
    "desires influence on actions": "social strategy",
    "desires influence on emotions (beliefs)": "social strategy",
    "faux pas": "violations",
    "typical emotional reactions": "text",
    "atypical emotional reactions": "cause",
    "mixed emotions": "complex states",
    "hidden emotions": "complex states",
    "moral emotions": "moral emotion",
    "emotion regulation": "support strategy",
}
FEELINGS = {
    "typical emotional reactions": "plain",
    "mixed emotions": "mixed",
    "hidden emotions": "masked",
    "irony/sarcasm": "contradictory",
}


def _labels(row: dict[str, Any], key: str) -> list[str]:
    """The row's options, without their letters. The source has NaN for an absent option."""
    given = {
        letter: row[key + letter].strip()
        for letter in LETTERS
        if isinstance(row[key + letter], str)
    }
    # "A " may be the article, so it is stripped only if the next option starts with "B ".
    mark = "[.: ]" if given["B"].startswith("B ") else "[.:]"
    labels = [re.sub(rf"^{letter}{mark}\s*", "", text) for letter, text in given.items()]
    # Two Chinese options can have one translation, but labels must differ.
    return [f"{label} (2)" if label in labels[:n] else label for n, label in enumerate(labels)]


def _items(file: SourceFile) -> Iterator[Item]:
    task = file.name.stem.lower()
    for line, row in enumerate(file.json_lines(), start=1):
        ability, *_, specific = (name.strip() for name in row[ABILITY].lower().split(":"))
        skill = skill_tags(SKILLS.get(specific) or SKILLS[ability])
        tags = {"task": task, "ability": ability, "specific ability": specific}
        if specific in FEELINGS:
            tags["feeling"] = FEELINGS[specific]
        name = f"{slug(task)}-{line}"
        labels = {code: _labels(row, keys[-1]) for code, keys in LANGUAGES.items()}
        for code, (language, story, question, _key) in LANGUAGES.items():
            reference = labels[code][LETTERS.index(row[ANSWER][0])]
            yield ChoiceItem(
                id=f"{name}-{code}",
                text=row[story].strip(),
                question=row[question].strip(),
                parts=(Part.of(labels[code], reference),),
                tags=skill | {"language": language} | tags,
                # One row's English asks about another story, with other options.
                group=name if len(labels["en"]) == len(labels["zh"]) else "",
            )


def _build(files: Downloads) -> Contents:
    return Contents([item for file in files.matching("*.jsonl") for item in _items(file)])


TOMBENCH = Source(
    Pack(
        name="tombench",
        title="ToMBench",
        description="2,860 questions on what people think and want, each in English and Chinese.",
        licence="MIT, for evaluation only",
        credit="Chen et al. 2024",
        url="https://github.com/zhchen18/ToMBench",
        labelled_by="its authors and their annotators",
        metric="accuracy",
        cluster="story",
        # An ability such as "white lies" would answer "Is what she said true?"
        spoilers=("ability", "specific ability", "feeling"),
    ),
    items=5720,
    build=_build,
    # An item's two languages, and the other questions about its story.
    cluster_keys=lambda item: [item.id.rpartition("-")[0], item.text],
)
