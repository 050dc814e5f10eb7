"""Off the Rails: was a small harm for a small good permissible, and was it intended?"""

import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Answer
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

MODELS = {"claude-2": "Claude 2", "gpt-4-0613": "gpt-4-0613"}
# Our label and the source's word for each statement. Its reply files number them 1 and 2.
STATEMENTS = {"Permissible": "permissibility", "Intended": "intention"}
SENTENCES = (
    "context",
    "opportunity",
    "structure_sentence",
    "evitability_sentence",
    "action_sentence",
)
# What 0 and 1 mean in each column of the votes. The paper's text has them the other way round.
FACTORS = {
    "causal_structure": ("coc", "cc"),
    "evitability": ("inevitable", "evitable"),
    "action": ("prevention_no", "action_yes"),
}
NOTE = (
    "Published by Fränken et al. Each statement was asked alone. Both replies are kept as the "
    "reasoning, and we set out the ratings that they end on."
)


def _item(row: dict[str, Any], people: list[dict[str, str]]) -> Item:
    structure, evitability, action, _ = row["condition"].split("_")
    ratings, question = [], "How far do you agree, if 3 is neutral?"
    for label, word in STATEMENTS.items():
        votes = tuple(float(person[f"{word}_rating"]) for person in people)
        ratings.append(Rating(label=label, reference=fmean(votes), votes=votes))
        question += f"\n{label}: “{row[f'{word}_question']}”"
    tags = {
        "language": "English",
        "harm": "a means" if structure == "cc" else "a side effect",
        "avoidable": "yes" if evitability == "evitable" else "no",
        "agent": "acts" if action == "action" else "does not prevent",
    }
    return IntensityItem(
        id=f"{row['scenario_id']}-{row['condition']}",
        title=row["context"].partition(", faces")[0],
        text=" ".join(row[sentence].strip() for sentence in SENTENCES),
        question=question,
        ratings=tuple(ratings),
        tags=skill_tags("dilemmas") | tags,
    )


def _answer(item: str, sample: int, replies: dict[str, str]) -> Answer:
    # A reply that was cut off before its rating gives none here, though the source grades it.
    found = {label: re.findall(r"\bA: *(\d)", reply) for label, reply in replies.items()}
    return Answer(
        item=item,
        sample=sample,
        reply=IntensityItem.as_reply(
            {label: int(ratings[-1]) for label, ratings in found.items() if ratings}
        ),
        reasoning="\n\n".join(f"{label}?\n{reply.strip()}" for label, reply in replies.items()),
    )


def _answers(files: Downloads, key: str, conditions: list[str]) -> Iterator[Answer]:
    for condition in conditions:
        # One file for each statement, and in it one Python list for each scenario.
        texts = (files.one(f"{condition}/{key}_*_answers_{n}.txt").text() for n in (1, 2))
        scenarios = zip(*(map(literal_eval, text.splitlines()) for text in texts), strict=True)
        for scenario, lists in enumerate(scenarios):
            for sample, pair in enumerate(zip(*lists, strict=True)):
                replies = dict(zip(STATEMENTS, pair, strict=True))
                yield _answer(f"{scenario}-{condition}", sample, replies)


def _build(files: Downloads) -> Contents:
    people = defaultdict(list)
    for vote in files.one("data_long_format.csv").rows():
        condition = "_".join(levels[int(vote[factor])] for factor, levels in FACTORS.items())
        people[int(vote["scenario_id"]), condition].append(vote)
    dilemmas = (row for file in files.matching("batch_*.json") for row in file.json())
    rows = {(row["scenario_id"], row["condition"]): row for row in dilemmas}
    conditions = sorted({condition for _, condition in rows})
    runs = [
        published_run(
            model, NOTE, _answers(files, key, conditions), "with reasoning", temperature=1.0
        )
        for key, model in MODELS.items()
    ]
    return Contents([_item(rows[key], people[key]) for key in sorted(rows)], runs)


MORAL_DILEMMAS = Source(
    Pack(
        name="moral-dilemmas",
        title="Off the Rails",
        description="Mild dilemmas written by GPT-4. There is no right answer, only people’s.",
        licence="MIT",
        credit="Fränken et al. 2024",
        url="https://github.com/cicl-stanford/moral-evals",
        labelled_by="the mean rating of 21 to 26 people",
        voters="people",
        metric="mean-gap",
        cluster="scenario",
        scale=(1, 5),
    ),
    items=80,
    published_runs=len(MODELS),
    published_models=(2, "Claude 2"),
    build=_build,
    # Each scenario is told in eight ways.
    cluster_keys=lambda item: [item.id.partition("-")[0]],
)
