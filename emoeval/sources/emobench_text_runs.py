"""The twelve runs that EmoBench's authors published, on an earlier edition of its items."""

from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator, Sequence

from emoeval.kinds import Item
from emoeval.records import Answer, Order, Run
from emoeval.sources.published import GPT_4, published_run
from emoeval.sources.source import Files, SourceFile

REPOSITORY = "Sahandfer/EmoBench/ffa5e58dcdd37a74f2541bbf0ddb5e9104bdaf64"
RESULTS = "data/E[AU]/Results/*/*.csv"
FILES = f"{REPOSITORY}/{RESULTS}"
RUNS, SAMPLES = 12, 5

# The start of each part's column names.
COLUMNS = {"answer": "", "emotion": "Emo ", "cause": "Cause "}
# The names that other packs have for the same models.
MODELS = {
    "gpt-4": GPT_4,
    "Qwen-7B-Chat": "Qwen/Qwen-7B-Chat",
    "Qwen-14B-Chat": "Qwen/Qwen-14B-Chat",
    "Yi-6B-Chat": "01-ai/Yi-6B-Chat",
}
NOTE = (
    "Published by EmoBench, in its own prompt; a feeling and its cause were asked apart. Answers "
    "to items whose options or key have changed since are left out."
)


def _options(row: dict[str, str], name: str) -> list[str]:
    return [label.strip() for label in literal_eval(row[f"{COLUMNS[name]}Choices"])]


def _order(item: Item, row: dict[str, str]) -> Order | None:
    """The order in which the row shows the item's options. None if they or the key differ."""
    order = []
    for name, labels in zip(item.names, item.option_labels, strict=True):
        shown = _options(row, name)
        key = shown[int(row[f"{COLUMNS[name]}Label"])]
        if sorted(shown) != sorted(labels) or key != item.reference[name]:
            return None
        order.append(tuple(map(labels.index, shown)))
    return tuple(order)


def _answers(file: SourceFile, items: Sequence[Item]) -> Iterator[Answer]:
    """The files have no ids. Understanding joins by row, and application by its options."""
    task = "understanding" if "EU" in file.name.parts else "application"
    own = [i for i in items if i.id.startswith(task) and i.id.endswith(file.name.stem[-2:])]
    by_options = {frozenset(item.option_labels[0]): item for item in own}
    for place, row in enumerate(file.rows()):
        item = (
            own[place] if "Emo Label" in row else by_options.get(frozenset(_options(row, "answer")))
        )
        if not item or (order := _order(item, row)) is None:
            continue
        order = order if any(list(each) != sorted(each) for each in order) else ()
        for sample in range(SAMPLES):
            said = {name: row[f"{COLUMNS[name]}Res {sample + 1}"] for name in item.names}
            reply = said.pop("answer", None)
            yield Answer(item=item.id, sample=sample, order=order, reply=reply, replies=said)


def published_runs(files: Files, items: Sequence[Item]) -> list[Run]:
    answers: dict[str, list[Answer]] = defaultdict(list)
    for file in files.matching(RESULTS):
        answers[file.name.parent.name] += _answers(file, items)
    return [published_run(MODELS.get(name, name), "", NOTE, own) for name, own in answers.items()]
