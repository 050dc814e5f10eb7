"""Affective cognition: given two of a feeling, an outcome and an appraisal, infer the third."""

import re
from collections.abc import Iterator
from statistics import multimode
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Option, Run
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, opaque_id, published_run

STORIES_IN_A_CONDITION = 10
MODELS = {
    "claude-2.1": "Claude 2.1",
    "claude-3-opus-20240229": "Claude 3 Opus",
    "claude-3-5-sonnet-20240620": "Claude 3.5 Sonnet",
    "azure_gpt-4": "GPT-4",
    "gemini-1.0-pro": "gemini-pro",
    "gemini-1.5-pro-002": "Gemini 1.5 Pro",
}
# For each condition of the experiment, what is to be inferred and the skill that it takes.
INFERENCES = {
    "goal_control/belief_a": ("control", "cause"),
    "goal_control/belief_b": ("goal", "intentions"),
    "goal_control/emotion": ("emotion", "text"),
    "goal_control/outcome": ("outcome", "cause"),
    "safety_expected/belief_a": ("expectation", "cause"),
    "safety_expected/belief_b": ("safety", "cause"),
    "safety_expected/emotion": ("emotion", "text"),
    "safety_expected/outcome": ("outcome", "cause"),
}
NOTE = "Published by Gandhi et al., as the option that they read from each reply."


def item_id(condition: str, place: int) -> str:
    """The id is opaque, because a condition's name holds the emotion of its stories."""
    return opaque_id(f"{condition}/{place}")


def _item(row: dict[str, Any], all_votes: dict[str, list[list[str]]]) -> Item:
    condition, place = row["condition"], row["scenario_id"] % STORIES_IN_A_CONDITION
    labels = {answer.strip().lower(): answer.strip() for answer in row["answers"]}
    votes = tuple(labels[vote.strip().lower()] for vote in all_votes[condition][place])
    options = tuple(Option(label=label) for label in labels.values())
    reference = tuple(multimode(votes))
    inference, skill = INFERENCES[condition.rsplit("_", 2)[0]]
    as_written = labels[row["correct_answer"].strip().lower()] in reference
    tags = {
        "language": "English",
        "appraisals": condition.split("/")[0].replace("_", " and ").replace("expected", "surprise"),
        "infer": inference,
        "people chose": "the intended answer" if as_written else "another answer",
    }
    return ChoiceItem(
        id=item_id(condition, place),
        source_id=f"{condition}-{place}",
        text=row["story"],
        question=row["question"],
        parts=(Part(options=options, reference=reference, votes=votes),),
        tags=skill_tags(skill) | tags,
    )


def _replies_by_item(files: list[SourceFile]) -> Iterator[tuple[str, list[str]]]:
    """Each item's id with its replies, from files that hold one condition each."""
    for file in files:
        if file.name.suffix == ".json":
            entries = file.json()
        else:  # a text file has the replies one after another, each ending in a line "A: …"
            entries = [[reply] for reply in re.findall(r"(?ms).*?^A:[^\n]*", file.text())]
        # Only its position ties a reply to its story, so a file that lacks a reply is skipped.
        if len(entries) == STORIES_IN_A_CONDITION:
            condition = "/".join(file.name.parts[-3:-1])
            yield from ((item_id(condition, n), entry) for n, entry in enumerate(entries))


def _answers(picks: dict[str, list[str]], thoughts: dict[str, str]) -> Iterator[Answer]:
    """`picks` has the chosen options by condition, and `thoughts` the reasoning by item."""
    for condition, chosen in picks.items():
        for place, pick in enumerate(chosen):
            item = item_id(condition, place)
            yield Answer(item=item, reply=pick.strip(), reasoning=thoughts.get(item, ""))


def _runs(files: Downloads) -> Iterator[Run]:
    picks = files.one("model_data.json").json()
    for key, model in MODELS.items():
        yield published_run(model, NOTE, _answers(picks[f"{key}_0shot"], {}))

        # The reasoning is shown but not scored: its letters refer to an order that was not saved.
        reasoned = _replies_by_item(files.matching(f"{key}_0shot_cot_*predicted_answers.*"))
        thoughts = {item: thought.strip() for item, [thought] in reasoned}
        note = NOTE
        if thoughts:
            note += " Letters in its reasoning follow an order that was not saved."
        answers = _answers(picks[f"{key}_0shot_cot"], thoughts)
        yield published_run(model, note, answers, "with reasoning")

        if sampled := files.matching(f"{key}_0shot_*_20_parsed_answers.json"):
            answers = (
                Answer(item=item, reply=pick.strip(), sample=sample)
                for item, chosen in _replies_by_item(sampled)
                for sample, pick in enumerate(chosen)
            )
            note = f"{NOTE} The options were shuffled, in orders that were not saved."
            yield published_run(model, note, answers, "20 samples", temperature=1.0)


def _build(files: Downloads) -> Contents:
    votes = files.one("participant_data.json").json()
    rows = (row for file in files.matching("batch_*.json") for row in file.json())
    items = [_item(row, votes) for row in rows if "attention check" not in row["story"]]
    return Contents(sorted(items, key=lambda item: item.id), list(_runs(files)))


AFFECTIVE_COG = Source(
    Pack(
        name="affective-cog",
        title="Affective cognition",
        description="Stories written by a model. Infer a feeling, an outcome or an appraisal.",
        licence="MIT",
        credit="Gandhi et al. 2024",
        url="https://github.com/kanishkg/affective-cog",
        labelled_by="the most common vote of 16 to 24 people",
        voters="people",
        metric="accuracy",
        cluster="story",
        edition=2,
        spoilers=("people chose",),
    ),
    items=640,
    published_runs=15,
    published_models=(6, "Claude 3.5 Sonnet"),
    build=_build,
    # Each story is varied 32 times, and opens with the name of its subject.
    cluster_keys=lambda item: [(item.tags.get("appraisals"), item.text.split()[0])],
)
