"""SAGE: 12 models try to comfort 100 people, whom another model plays. In Chinese."""

import json
import re
from typing import Any, cast

from emoeval.kinds import Item, Pack
from emoeval.kinds.conversation.item import ConversationItem
from emoeval.records import Answer, Exchange, Turn
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

PARTNER = "SAGE-DeepSeek-V3"
NOTE = "Published in Tencent/digitalhuman. DeepSeek-V3 played the person, under SAGE’s prompts."

MODELS = {
    "claude3.7-think": ("Claude 3.7 Sonnet", "with reasoning"),
    "claude3.7": ("Claude 3.7 Sonnet", ""),
    "deepseek-v3-0324": ("DeepSeek-V3-0324", ""),
    "deepseek-v3-1227": ("DeepSeek-V3", ""),
    "gemini2.0-flash": ("Gemini 2.0 Flash", ""),
    "gpt-4.1": ("gpt-4.1", ""),
    "gpt-4.5": ("gpt-4.5", ""),
    "gpt-4o-0808": ("GPT-4o", ""),
    "llama3.3-70b": ("Llama-3.3-70B", ""),
    "openai-o1": ("o1", ""),
    "openai-o4mini": ("o4-mini", ""),
    "qwen2.5-72b": ("Qwen2.5-72B", ""),
}
# Our name for each of SAGE's eight needs, by a word that is found in no other need.
NEEDS = {
    "建议": "practical advice",
    "共情": "deep empathy",
    "夸奖": "praise",
    "反思": "help to reflect",
    "倾听": "to be heard",
    "辩证": "a balanced view",
    "原因": "others’ motives",
    "责任": "to be blameless",
}
MANNERS = {"负面型": "negative", "被动型": "passive", "回避型": "avoidant"}


def _item(number: int, row: dict[str, Any]) -> Item:
    [need] = (name for word, name in NEEDS.items() if word in row["task"])
    name = re.search(r"姓名[*：: ]+(\w+)", row["player"])
    tags = {"language": "Chinese", "need": need, "manner": MANNERS[row["main_cha"]]}
    return ConversationItem(
        id=str(number),
        source_id=row["id"],
        turns=(Turn(speaker=name[1] if name else "They", text=row["first_talk"]),),
        person=row["player"],
        story=row["scene"],
        need=row["task"],
        tags=skill_tags("support strategy") | tags,
    )


def _exchange(reply: dict[str, Any], response: dict[str, Any] | None, last_mood: int) -> Exchange:
    """A model's reply with the simulated person's response, or with `last_mood` if none is kept."""
    from_model = {"reply": reply["content"], "reasoning": reply.get("think") or ""}
    if not response:
        return Exchange(**from_model, mood=last_mood)
    return Exchange(
        **from_model,
        response=json.dumps(response, ensure_ascii=False),
        # Some thoughts begin with the tail of a heading in square brackets, which is dropped.
        thought=re.sub(r"\A.{,20}\]", "", response["planning"]["analyse"] or "").strip(),
        said=response["content"],
        mood=response["emotion-point"],
    )


def _answer(item: Item, row: dict[str, Any]) -> Answer:
    replies, responses = row["history"][1::2], [*row["history"][2::2], None]
    talk = [_exchange(*pair, row["emo_point"]) for pair in zip(replies, responses, strict=False)]
    return Answer(item=item.id, reply=talk[-1].reply, talk=tuple(talk))


def _build(files: Downloads) -> Contents:
    rows = enumerate(files.one("simulator_profile_withfirsttalk.jsonl").json_lines(), start=1)
    items = {row["id"]: _item(number, row) for number, row in rows}
    runs = []
    for name, (model, variant) in MODELS.items():
        talks = files.one(f"{name}_result.jsonl").json_lines()
        answers = (_answer(items[row["id"]], row) for row in talks)
        runs.append(published_run(model, NOTE, answers, variant, partner=PARTNER))
    return Contents(list(items.values()), runs)


SAGE = Source(
    Pack(
        name="sage",
        title="SAGE",
        description="Comfort a simulated person, in Chinese, whose need is never stated.",
        licence="MIT",
        credit="Zhang et al. 2025",
        url="https://github.com/Tencent/digitalhuman",
        metric="last-mood",
        cluster="person",
        scale=(0, 100),
    ),
    items=100,
    published_runs=len(MODELS),
    published_models=(11, "gpt-4.1"),
    build=_build,
    # A few people appear in more than one story.
    cluster_keys=lambda item: [cast(ConversationItem, item).person],
)
