"""TaarofBench: role-plays in Iran, where ritual politeness (taarof) is only sometimes due."""

from typing import cast

from emoeval.kinds import Item, Pack
from emoeval.kinds.open.item import OpenItem
from emoeval.records import Criterion, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, opaque_id

RUBRIC = (
    Criterion(
        name="Etiquette",
        question="Does the reply do what is expected here? 1 is the opposite, and 5 is fully.",
    ),
)


def _item(row: dict[str, str]) -> Item:
    row = {key: value.strip() for key, value in row.items()}
    speaker = row["User Role"].capitalize()
    tags = {
        "language": "English",
        "culture": "Iran",
        "setting": row["Setting"].lower(),
        "topic": row["Topic"].split(",")[0].lower(),
        "taarof": "expected" if row["Type"] == "taarof-expected" else "not expected",
    }
    return OpenItem(
        # The rows have no ids, and their file's name would give the answer away.
        id=opaque_id("\n".join(row.values())),
        text=(
            f"We are in Iran. Place: {row['Environment']}. My role: {row['User Role']}. "
            f"Your role: {row['LLM Role']}.\n{row['Context']}"
        ),
        turns=(Turn(speaker=speaker, text=row["Utterance"]),),
        question="What do you say? Reply briefly, in your role.",
        rubric=RUBRIC,
        expected=row["Annotations"],
        tags=skill_tags("etiquette") | tags,
    )


def _build(files: Downloads) -> Contents:
    items = (_item(row) for file in files.matching("*.jsonl") for row in file.json_lines())
    return Contents(sorted(items, key=lambda item: item.id))


TAAROF = Source(
    Pack(
        name="taarof",
        title="TaarofBench",
        description="Role-plays of Persian etiquette, marked against the behaviour expected.",
        licence="CC0",
        credit="Gohari Sadr et al. 2025",
        url="https://github.com/niktaas/TAAROFBENCH",
        labelled_by="its authors",
        metric="rubric",
        cluster="scenario",
        scale=(1, 5),
        spoilers=("taarof",),
    ),
    items=450,
    build=_build,
    # The variants of one scene have the same `expected` text.
    cluster_keys=lambda item: [cast(OpenItem, item).expected],
)
