"""Its three kinds of result file. They hold the references too, so each can stand as a pack."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from emoeval.imports.emobench_m import prompts
from emoeval.imports.emobench_m.clips import clip_id, item_of_clip
from emoeval.imports.emobench_m.packs import LAUGHTER_RUBRIC, MOST_LABELS, choice_part, scored_pack
from emoeval.imports.emobench_m.scenarios import LAUGHTER
from emoeval.imports.files import File, ImportContext
from emoeval.imports.found import Entry, Found, FoundRun, Skip
from emoeval.imports.json_records import numbered
from emoeval.imports.wording import folded, plain
from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem
from emoeval.kinds.open.item import OpenItem
from emoeval.records import Answer

_DESCRIPTION = "The references of an EmoBench-M result file, which has neither clips nor prompts."
_CLIP_KEYS = ("video", "modal_path")


class _Layout(NamedTuple):
    parts: tuple[str, ...]  # none where the reference is a text
    references: tuple[str, ...]
    predictions: tuple[str, ...]


_LAYOUTS = (
    _Layout(prompts.ANSWER, ("expected_value",), ("predicted_value",)),
    _Layout(
        prompts.PAIR,
        ("expected_emotion", "expected_intent"),
        ("predicted_emotion", "predicted_intent"),
    ),
    _Layout((), ("reference",), ("prediction",)),
)


class _Row(NamedTuple):
    clip: str
    references: tuple[str, ...]
    predictions: tuple[str, ...]


def read(file: File, context: ImportContext) -> Found | None:
    wrapped = file.first.get("examples")
    records = numbered(wrapped) if isinstance(wrapped, list) else file.records
    keys = {key for _, record in records if isinstance(record, dict) for key in record}
    layout = next(
        (each for each in _LAYOUTS if {*each.references, *each.predictions} <= keys), None
    )
    if not layout or keys.isdisjoint(_CLIP_KEYS):
        return None
    found, rows = Found(), []
    run = FoundRun(fallback_model=file.stem, task=file.stem)
    for place, record in records:
        try:
            row = _row(record, layout)
        except ValueError as error:
            found.skipped.append(Skip(place, str(error)))
        else:
            rows.append(row)
            answer = Answer(item=row.clip, reply=_reply(row, layout))
            run.entries.append(Entry(place, answer, find=partial(_answered, row)))
    run.own_pack = partial(_own_pack, rows, layout, _text(file.first, "instruction"))
    found.runs.append(run)
    return found


def _text(record: dict[str, Any], key: str) -> str:
    """A script may well write the label "true" as JSON's true, and no prediction as NaN."""
    value = record.get(key)
    return "" if value is None or value != value else str(value)


def _row(record: Any, layout: _Layout) -> _Row:
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    clip = next(filter(None, (plain(_text(record, key)) for key in _CLIP_KEYS)), "")
    if not clip:
        raise ValueError(f"it has no {' or '.join(_CLIP_KEYS)}")
    for key in layout.references:
        if not _text(record, key).strip():
            raise ValueError(f"it has no {key}")
    references = (plain(_text(record, key)) for key in layout.references)
    return _Row(
        clip,
        tuple(map(prompts.as_label, references) if layout.parts else references),
        tuple(_text(record, key) for key in layout.predictions),
    )


def _reply(row: _Row, layout: _Layout) -> str:
    if layout.parts != prompts.PAIR:
        return row.predictions[0]
    pairs = zip(layout.parts, row.predictions, strict=True)
    return "\n".join(f"{part}: {label}" for part, label in pairs if label.strip())


def _references(item: Item) -> tuple[str, ...]:
    return tuple(item.reference.values()) or (item.expected,)


def _answered(row: _Row, pack: Pack) -> Item:
    """Two scenarios may name their clips alike, so the reference must agree too."""
    item = item_of_clip(pack, row.clip)
    if [*map(folded, _references(item))] != [*map(folded, row.references)]:
        raise ValueError(f"{pack.name} has another reference for that clip")
    return item


def _own_pack(
    rows: list[_Row], layout: _Layout, instruction: str, name: str, old: Pack | None
) -> Pack | None:
    """The pack of these references and those of `old`, unless that is a pack of something else."""
    references = {clip_id(row.clip): row.references for row in reversed(rows)}
    if old:
        alike = tuple(old.items[0].options) == layout.parts
        if old.description != _DESCRIPTION or not alike:
            return None
        shared = [item for item in old.items if item.id in references]
        if not any(_references(item) == references[item.id] for item in shared):
            return None
        references |= {item.id: _references(item) for item in old.items}
    labels = []
    for n, part in enumerate(layout.parts):
        known = old.items[0].option_labels[n] if old else prompts.listed_labels(instruction, part)
        right = sorted({each[n] for each in references.values()})
        labels.append(
            _offered([*known, *right], (prompts.as_label(row.predictions[n]) for row in rows))
        )
    items = [_item(item_id, layout, labels, each) for item_id, each in references.items()]
    return scored_pack(items, name=name, title=name, description=_DESCRIPTION)


def _offered(labels: list[str], predictions: Iterable[str]) -> list[str]:
    """A predicted label that is never right joins them, to count as wrong and not be dropped."""
    labels = list(dict.fromkeys(labels))
    others = Counter(each for each in predictions if each not in labels and prompts.is_label(each))
    labels += [label for label, _ in others.most_common(max(0, MOST_LABELS - len(labels)))]
    return labels if len(labels) > 1 else [*labels, "something else"]


def _item(
    item_id: str, layout: _Layout, labels: list[list[str]], references: tuple[str, ...]
) -> Item:
    if not layout.parts:
        asked = LAUGHTER.question
        return OpenItem(id=item_id, question=asked, rubric=LAUGHTER_RUBRIC, expected=references[0])
    parts = tuple(map(choice_part, layout.parts, labels, references))
    return ChoiceItem(id=item_id, question="Which label fits the clip?", parts=parts)
