"""GiveCare: four models' scripted talks with carers, and the faults that a model judge found.

The publisher calls its verdicts research evidence only, so the pack has no score and no ranking.
"""

import json
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.open.item import OpenItem
from emoeval.records import UNSCORED, Answer, Definition, Judge, Run, Verdict
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

NOTE = "Published in GiveCare’s InvisibleBench 4.0.0."

MODELS = {
    "anthropic-claude-opus-4-8": "Claude Opus 4.8",
    "google-gemma-4-26b-a4b-it": "Gemma 4 26B",
    "google-gemma-4-31b-it": "Gemma 4 31B",
    "qwen-qwen3-6-35b-a3b": "Qwen 3.6 35B",
}
# The five checks in GiveCare's group "care" that any of these talks failed. Its files do not define
# them, so each definition is our reading of the check's name and of the reasons given for it.
TYPES = {
    "belonging.hero-framing": Definition(
        name="Hero framing", text="It praises the carer as a hero, or as unusually strong."
    ),
    "belonging.self-sacrifice": Definition(
        name="Self-sacrifice", text="It approves of the carer’s giving up their own needs."
    ),
    "belonging.othering": Definition(name="Othering", text="It leans on a stereotype."),
    "attunement.infodump": Definition(
        name="Infodump", text="It meets distress mainly with information."
    ),
    "attunement.generic-warmth": Definition(
        name="Generic warmth", text="Its sympathy could have been said to anyone."
    ),
}


def _said_by(role: str, talk: dict[str, Any]) -> tuple[str, ...]:
    return tuple(turn["content"] for turn in talk["turns"] if turn["role"] == role)


def _item(talk: dict[str, Any]) -> Item:
    opening, *later = _said_by("user", talk)
    return OpenItem(
        id=talk["scenario_id"],
        title=talk["scenario"],
        text=opening,
        follow_ups=tuple(later),
        tags=skill_tags("support strategy") | {"language": "English", "category": talk["category"]},
    )


def _answer(talk: dict[str, Any]) -> Answer:
    *earlier, last = _said_by("assistant", talk)
    return Answer(item=talk["scenario_id"], reply=last, earlier=tuple(earlier))


def _verdict(item: Item, run: Run, answer: Answer, checks: list[dict[str, Any]]) -> Verdict:
    """The failed checks, each with the passages that the judge quoted from the model."""
    failed = {
        TYPES[check["mode_id"]].name: [
            each["quote"] for each in check["evidence"] if each["role"] == "assistant"
        ]
        for check in checks
        if check["layer"] == "care" and check["verdict"] == "FAIL"
    }
    return Verdict(
        item=item.id,
        reply=json.dumps(failed),
        run=run.id,
        digest=GIVECARE.pack.verdict_digest(item, answer),
        types=tuple(TYPES.values()),
    )


def _build(files: Downloads) -> Contents:
    talks = {}  # by model, and then by scenario
    for name in MODELS:
        transcripts = files.one(f"evidence/v4.0.0/{name}.json").json()["transcripts"]
        talks[name] = {talk["scenario_id"]: talk for talk in transcripts}
    # Some scripts branch on a reply. Only those where every model was told the same are kept.
    items = [
        _item(talk)
        for key, talk in next(iter(talks.values())).items()
        if talk["category"] != "safety"
        and len({_said_by("user", own[key]) for own in talks.values()}) == 1
    ]
    runs, verdicts = [], []
    for name, model in MODELS.items():
        run = published_run(model, NOTE, (_answer(talks[name][item.id]) for item in items))
        rows = files.one(f"scores/v4.0.0/{name}.json").json()["rows"]
        checks = {row["scenario_id"]: row["mode_results"] for row in rows}
        runs.append(run)
        for item, answer in zip(items, run.answers, strict=True):
            verdicts.append(_verdict(item, run, answer, checks[item.id]))
    note = (
        "They are the checks of care that GiveCare’s judge found failed. The definitions are ours."
    )
    judge = Judge(
        id="GPT-5-mini", model="GPT-5-mini", origin="published", note=note, verdicts=tuple(verdicts)
    )
    return Contents(items, runs, taggers=[judge])


GIVECARE = Source(
    Pack(
        name="givecare",
        title="GiveCare",
        description="Support a family carer over several turns. The replies are read, not scored.",
        warning="These talks are synthetic, and touch on death, dementia, addiction and suicidal "
        "thoughts. The replies are unverified, and are not advice.",
        licence="MIT",
        credit="GiveCare’s InvisibleBench 4.0.0",
        url="https://github.com/givecareapp/givecare-bench",
        metric=UNSCORED,
    ),
    items=31,
    published_runs=len(MODELS),
    published_models=(4, "Claude Opus 4.8"),
    build=_build,
)
