"""Lend an Ear: how a supporter talks to someone in trouble, rated by experts and by judges."""

import re
from statistics import median

from emoeval.kinds import Item, Pack
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Answer, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

EXPERTS = ("expert1", "expert2", "expert3")  # the order of every rating's votes
NOTE = "Published by Kumar et al. as ratings, which we set out as replies."
JUDGES = {"gpt": "GPT-4o", "claude": "Claude 3.7 Sonnet", "gemini": "Gemini 2.5 Pro"}
SCALES = {
    "validating_emotions": "Validating emotions",
    "encouraging_elaboration": "Encouraging elaboration",
    "demonstrating_understanding": "Demonstrating understanding",
    "advice_giving": "Advice giving",
    "self_oriented": "Self-oriented",
    "dismissing_emotions": "Dismissing emotions",
}

# One rater's ratings, by chat and then by label.
ChatRatings = dict[str, dict[str, float]]


def _ratings_by(files: Downloads, rater: str) -> ChatRatings:
    # The ids stay strings: they have 20 digits, which a float would round.
    return {
        row["conversation_id"]: {label: float(row[column]) for column, label in SCALES.items()}
        for row in files.one(f"{rater}_ratings.csv").rows()
    }


def _item(row: dict[str, str], experts: list[ChatRatings]) -> Item:
    chat = row["conversation_id"]
    # A message may run over several lines.
    _, *pieces = re.split(r"(?m)^(Seeker|Supporter):", row["full_conversation"])
    messages = zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True)
    ratings = []
    for label in SCALES.values():
        votes = tuple(expert[chat][label] for expert in experts)
        ratings.append(Rating(label=label, reference=median(votes), votes=votes))
    return IntensityItem(
        id=chat,
        turns=tuple(Turn(speaker=speaker, text=text) for speaker, text in messages if text),
        question="How much of each do the supporter’s messages show?",
        subject="Supporter",
        ratings=tuple(ratings),
        tags=skill_tags("support strategy") | {"language": "English"},
    )


def _build(files: Downloads) -> Contents:
    experts = [_ratings_by(files, expert) for expert in EXPERTS]
    chats = files.one("sample_lend_an_ear_conversations.csv").rows()
    items = [_item(row, experts) for row in chats]
    runs = []
    for judge, model in JUDGES.items():
        ratings = _ratings_by(files, judge)
        answers = (Answer(item=item.id, reply=item.as_reply(ratings[item.id])) for item in items)
        runs.append(published_run(model, NOTE, answers))
    return Contents(items, runs)


LEND_AN_EAR = Source(
    Pack(
        name="lend-an-ear",
        title="Lend an Ear",
        description="Chats in which one side seeks support. Rate the supporter on six scales.",
        licence="MIT",
        credit="Kumar et al. 2025",
        url="https://github.com/aakriti1kumar/"
        "replication-data-and-code-when-LLMs-reliable-empathic-communication",
        labelled_by="the median of three experts",
        voters="experts",
        metric="mean-gap",
        scale=(1, 5),
    ),
    items=50,
    published_runs=len(JUDGES),
    published_models=(3, "Gemini 2.5 Pro"),
    build=_build,
)
