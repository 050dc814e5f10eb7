"""OASIS: how pleasant and how arousing a photograph is, by people and by five models of 2026."""

from collections import defaultdict
from collections.abc import Iterator

from emoeval.kinds import Item, Pack
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Answer, Media, Protocol, Run
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, published_run

LABELS = ("Valence", "Arousal")
QUESTION = (
    "What feeling does this picture evoke? Valence runs from very negative to very positive, and "
    "arousal from very calm to very exciting."
)
NOTE = "Published in DCPMA/OASIS-LLM in April 2026. Each of the two ratings was asked alone."


def _item(picture: SourceFile, norms: dict[str, str]) -> Item:
    ratings = (
        Rating(
            label=label,
            reference=round(float(norms[f"{label}_mean"]), 4),
            deviation=round(float(norms[f"{label}_SD"]), 4),
        )
        for label in LABELS
    )
    return IntensityItem(
        id=picture.opaque_id,
        source_id=picture.name.name,
        media=Media(kind="image", file=f"{picture.opaque_id}.jpg"),
        question=QUESTION,
        ratings=tuple(ratings),
        tags=skill_tags("picture") | {"language": "English", "category": norms["Category"].lower()},
    )


def _answer(item: Item, sample: int, trials: list[dict[str, str]]) -> Answer:
    """A trial is one request, which asked for one of the two ratings."""
    done = [trial for trial in trials if trial["status"] == "done"]
    replies = {trial["dimension"].title(): trial["raw_response"] for trial in done}
    error = "" if len(replies) == len(LABELS) else "it failed at the source"
    return Answer(item=item.id, sample=sample, reply=None, replies=replies, error=error)


def _runs(file: SourceFile, items: dict[str, Item]) -> Iterator[Run]:
    """`items` is keyed by each picture's title. The file also has trials of other pictures."""
    trials: dict[str, dict[tuple[str, int], list[dict[str, str]]]] = {}
    for row in file.rows():
        title, sample = row["image_id"].strip(), int(row["sample_idx"])
        if title in items:
            trials.setdefault(row["model"], defaultdict(list))[title, sample].append(row)
    for model, by_answer in trials.items():
        in_order = sorted(by_answer.items())
        answers = (_answer(items[title], sample, rows) for (title, sample), rows in in_order)
        yield published_run(model, NOTE, answers, channel="face")


def _build(files: Downloads) -> Contents:
    norms = {row["Theme"].strip(): row for row in files.one("OASIS.csv").rows()}
    pictures = sorted(files.matching("*.jpg"), key=lambda file: file.opaque_id)
    items = {each.name.stem: _item(each, norms[each.name.stem]) for each in pictures}
    media = {f"{each.opaque_id}.jpg": each.path for each in pictures}
    return Contents(list(items.values()), list(_runs(files.one("trials.csv"), items)), media)


OASIS = Source(
    Pack(
        name="oasis",
        title="OASIS",
        description="34 of its 900 photographs. Rate the feeling that each evokes.",
        licence="CC BY-NC-SA 4.0; MIT for the answers",
        credit="Kurdi, Lozano and Banaji 2017",
        url="https://github.com/DCPMA/OASIS-LLM",
        labelled_by="the mean of about 100 people",
        metric="mean-gap",
        scale=(1, 7),
        # Some replies lost their rating at the source, which is no fault of the model's.
        protocol=Protocol(unreadable="drop"),
        featured=("claude-sonnet-4.6", "gpt-5.4", "gemma-4-31b-it", "claude"),
    ),
    items=34,
    published_runs=5,
    published_models=(5, "gpt-5.4"),
    build=_build,
)
