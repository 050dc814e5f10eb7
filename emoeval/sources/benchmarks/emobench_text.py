"""EmoBench, a different work from EmoBench-M: what someone feels and why, and what to do."""

from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Order
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, SourceFile, published_run

TASKS = {"understanding": "data/EU.jsonl", "application": "data/EA.jsonl"}
# The authors' twelve runs, which are from an earlier commit and an earlier edition of the items.
RESULTS = "data/E[AU]/Results/*/*.csv"
SAMPLES = 5

# For each part of an item, the prefix of its columns in a file of results.
COLUMNS = {"answer": "", "emotion": "Emo ", "cause": "Cause "}
# The names that other packs have for the same models.
MODELS = {
    "gpt-4": "GPT-4",
    "Qwen-7B-Chat": "Qwen/Qwen-7B-Chat",
    "Qwen-14B-Chat": "Qwen/Qwen-14B-Chat",
    "Yi-6B-Chat": "01-ai/Yi-6B-Chat",
}
NOTE = (
    "Published by EmoBench, in its own prompt; a feeling and its cause were asked apart. Answers "
    "to items whose options or key have changed since are left out."
)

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
    return Part.of(map(str.strip, row[f"{prefix}choices"]), row[f"{prefix}label"].strip(), **fields)


def _item(task: str, row: dict[str, Any]) -> Item:
    words = QUESTIONS[row["language"]]
    if task == "understanding":
        category, question = row["finegrained_category"].replace("_", " "), words["feel"]
        parts = [
            _part(row, f"{name}_", name=name, question=words[name]) for name in ("emotion", "cause")
        ]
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
    """Whether both languages list the options alike. False if options mix, as in "joy & guilt"."""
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


def _options(row: dict[str, str], name: str) -> list[str]:
    return [label.strip() for label in literal_eval(row[f"{COLUMNS[name]}Choices"])]


def _order(item: Item, row: dict[str, str]) -> Order | None:
    """The order in which the row shows the item's options. None if options or key differ."""
    order = []
    for name, labels in zip(item.names, item.option_labels, strict=True):
        shown = _options(row, name)
        key = shown[int(row[f"{COLUMNS[name]}Label"])]
        if sorted(shown) != sorted(labels) or key != item.reference[name]:
            return None
        order.append(tuple(map(labels.index, shown)))
    return tuple(order)


def _answers(file: SourceFile, items: Sequence[Item]) -> Iterator[Answer]:
    """One file's answers. Its rows have no ids, so each row's item must be found.

    In the task "understanding" the row's position tells the item; in "application" its options do.
    """
    task = "understanding" if "EU" in file.name.parts else "application"
    language = file.name.stem[-2:]
    in_file = [item for item in items if item.id.startswith(task) and item.id.endswith(language)]
    by_options = {frozenset(item.option_labels[0]): item for item in in_file}
    for place, row in enumerate(file.rows()):
        if task == "understanding":
            item: Item | None = in_file[place]
        else:
            item = by_options.get(frozenset(_options(row, "answer")))
        if not item or (order := _order(item, row)) is None:
            continue
        if all(list(indexes) == sorted(indexes) for indexes in order):
            order = ()
        for sample in range(SAMPLES):
            replies = {name: row[f"{COLUMNS[name]}Res {sample + 1}"] for name in item.names}
            reply = replies.pop("answer", None)
            yield Answer(item=item.id, sample=sample, order=order, reply=reply, replies=replies)


def _build(files: Downloads) -> Contents:
    items: list[Item] = []
    for task, path in TASKS.items():
        items += _items(task, files.one(path).json_lines())
    answers: dict[str, list[Answer]] = defaultdict(list)
    for file in files.matching(RESULTS):
        model = file.name.parent.name
        answers[MODELS.get(model, model)] += _answers(file, items)
    return Contents(items, [published_run(model, NOTE, answers[model]) for model in answers])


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
        cluster="scenario",
        spoilers=("category", "feeling"),
        edition=2,
    ),
    items=800,
    published_runs=12,
    published_models=(12, "01-ai/Yi-6B-Chat"),
    build=_build,
    # An item's two languages, and the other questions about its scene.
    cluster_keys=lambda item: [item.id.rpartition("-")[0], item.text],
)
