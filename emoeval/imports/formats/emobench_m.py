"""Read EmoBench-M's two formats, which make the same kind of pack.

Its download has each scenario's items in `benchmark_json/<set>.json`, with clips in `dataset/`.
A result file holds the references beside the answers, and so can make a pack too.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from emoeval.errors import cause
from emoeval.formatting import listed
from emoeval.imports.emobench_m import EMOTION_AND_INTENT, LAUGHTER, SCENARIOS, Scenario
from emoeval.imports.files import File, Records, numbered
from emoeval.imports.formats.item_cells import MOST_OPTIONS
from emoeval.imports.found import Entry, ForeignRecord, Found, FoundPack, FoundRun, ImportContext
from emoeval.imports.media import KINDS, damage_remarks
from emoeval.imports.tables.spreadsheets import delimited_table
from emoeval.imports.text import folded, tidied, words
from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.kinds.open.item import OpenItem
from emoeval.records import Criterion, Media, Protocol, Turn, leaves_folder
from emoeval.skills import skill_tags
from emoeval.store.pack_media import Links

# Checking every clip takes minutes, so only tiny files, such as Git LFS pointers, are checked.
_LEAST_CLIP_BYTES = 1000
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_DESCRIPTION = "The references of an EmoBench-M result file, which has neither clips nor prompts."
_QUESTION = "Which label fits the clip?"  # in a pack that is made of a result file
_CLIP_KEYS = ("video", "modal_path")  # in a result file
_RECORDS_TRIED = 100  # to find out which keys a result file has
_NAME_DIGITS, _FOLDER_DIGITS = 8, 4
# The one part of most items, and the two parts of MC-EIU's.
ANSWER, PAIR = ("answer",), ("emotion", "intent")

# A label is one or two short words. A reference may name its labels, as in "emotion: sad".
_LABEL = re.compile(r"[^\W_]{1,20}(?:[ -][^\W_]{1,20})?")
_LABEL_NAME = re.compile(r"\b(?:predict(?:ed)? )?\w++(?: label)?['\"]? ?:")
# For each part, the words that open its list of labels in a prompt.
_LIST_OPENINGS = {"answer": "answer|labels|one of", "emotion": "emotion", "intent": "intent"}
_LIST_BREAK = re.compile(r",(?: (?:and|or) )?| or ")
_SAYS = re.compile(r"The\sperson\sin\s(?:the\s)?video\ssays:", re.IGNORECASE)
_TASK = re.compile(r"\b(?:Determine|Analy[sz]e)\b")
_TRANSCRIPT = "Given video clip:"
_LAUGHTER_RUBRIC = (
    Criterion(
        name="Logic",
        question="Measured against the reference, is the explanation clear, is its chain of cause "
        "and effect sound, and does it fit the context?",
    ),
    Criterion(
        name="Seen and heard",
        question="Measured against the reference, does it reflect how the words, the picture and "
        "the sound work together to set off the laughter?",
    ),
)
_laughter_item = partial(OpenItem, rubric=_LAUGHTER_RUBRIC)


class _Utterance(ForeignRecord):
    value: str | bool


class _Record(ForeignRecord):
    video: str
    conversations: tuple[_Utterance, _Utterance]


class _ListedClip(NamedTuple):
    """An item as a scenario's file in the download lists it."""

    place: str
    video: PureWindowsPath
    prompt: str
    reference: tuple[str, ...]  # a label for each part, or the one reference text


def read_emobench_m_items(file: File, context: ImportContext) -> Found | None:
    if not {"video", "conversations"} <= file.first.keys():
        return None
    # EmoBench-M's first release has longer names, such as MOSI_test_500.json.
    named = [s for s in SCENARIOS if words(file.path.stem).startswith(words(s.file))]
    if not named:
        files = ", ".join(scenario.file for scenario in SCENARIOS)
        return Found(file).skip(f"it is named after no scenario of EmoBench-M ({files})")
    scenario, found = named[0], Found(file)
    if not (rows := _listed_clips(found, scenario)):
        return found
    references = [sorted(set(each)) for each in zip(*(r.reference for r in rows), strict=True)]
    items = []
    for row in rows:
        with file.at(row.place):
            items.append(_scenario_item(scenario, row, references))
    pack = _scored_pack(
        items,
        name=scenario.pack,
        title=f"EmoBench-M: {scenario.title}",
        description=f"EmoBench-M’s sample of {scenario.title}. The skill tags are emoeval’s.",
        licence=f"Apache-2.0; the clips keep the terms of {scenario.title}",
        labelled_by=f"The makers of {scenario.title}",
    )
    links, remarks = _clip_links(found, scenario, rows)
    clips = {name: file.path.parent.parent / path for name, path in links.files.items()}
    linked = links if clips and not file.unpacked else None
    found.packs.append(FoundPack(pack, clips, linked, remarks))
    return found


def _part_names(scenario: Scenario) -> tuple[str, ...]:
    """The names of the choices that each item asks for. Laughter is explained, and has none."""
    return {LAUGHTER: (), EMOTION_AND_INTENT: PAIR}.get(scenario, ANSWER)


def _listed_clips(found: Found, scenario: Scenario) -> list[_ListedClip]:
    rows: dict[str, _ListedClip] = {}
    parts = _part_names(scenario)
    for place, value in found.file.records():
        try:
            record = _Record.model_validate(value)
            prompt, reference = (tidied(str(message.value)) for message in record.conversations)
            if not (reference and record.video.strip()):
                raise ValueError(f"it has no {'clip' if reference else 'reference'}")
            labels = reference_labels(reference, parts) if parts else (reference,)
            video = PureWindowsPath(record.video.strip())
            row = _ListedClip(place, video, prompt.replace("<video>", "").strip(), labels)
            if rows.setdefault(_clip_id(str(row.video)), row) is not row:
                raise ValueError("an earlier record has the same clip")
        except ValueError as error:
            found.skip(cause(error), place)
    return list(rows.values())


def _clip_media(row: _ListedClip) -> Media:
    suffix = row.video.suffix.lower() if row.video.suffix.lower() in KINDS else ".mp4"
    return Media(kind=KINDS[suffix], file=_clip_id(str(row.video)) + suffix)


def _scenario_item(scenario: Scenario, row: _ListedClip, references: list[list[str]]) -> Item:
    """`references` holds, for each part, every label that is a reference in the file."""
    spoken, context = _spoken_words(row.prompt)
    # The file's references join the prompt's labels, so that no item is lost to a mismatch.
    names = _part_names(scenario)
    options = [_listed_labels(row.prompt, name) + references[n] for n, name in enumerate(names)]
    parts = tuple(map(_choice_part, names, options, row.reference))
    language = "Chinese" if _CHINESE.search(row.prompt) else scenario.language
    make_item: Callable[..., Item] = partial(ChoiceItem, parts=parts)
    if not parts:
        make_item = partial(_laughter_item, expected=row.reference[0])
    return make_item(
        id=_clip_id(str(row.video)),
        source_id=row.video.as_posix(),
        text=context,
        turns=(Turn(speaker="Speaker", text=spoken),) if spoken else (),
        media=_clip_media(row),
        question=scenario.question,
        tags=skill_tags(scenario.skill) | {"language": language},
        prompt=row.prompt,
    )


def _clip_links(
    found: Found, scenario: Scenario, rows: list[_ListedClip]
) -> tuple[Links, list[str]]:
    """Where the clips are in the download, and remarks on any that are damaged.

    An item whose clip is missing is kept: results still match it, and its words can be asked.
    """
    root, stem = found.file.path.parent.parent.resolve(), found.file.path.stem
    usual = Path("dataset", scenario.folder or scenario.file)
    folders = (usual, Path("dataset", stem), Path("dataset_500", stem))
    folder = next((each for each in folders if (root / each).is_dir()), usual)
    named = {_clip_media(row).file: (folder / row.video.as_posix()).as_posix() for row in rows}
    everything, files, tiny = Links(folder=root, files=named), {}, {}
    for row, name in zip(rows, named, strict=True):
        path = everything.path(name)
        if leaves_folder(str(row.video)) or not path:
            fault = "leads outside the download"
        elif path.suffix.lower() not in KINDS:
            fault = f"is none of {listed(list(KINDS))}"
        elif not path.is_file():
            fault = f"is missing from {folder.as_posix()}"
        else:
            files[name] = named[name]
            if path.stat().st_size < _LEAST_CLIP_BYTES:
                tiny[row.video.as_posix()] = path
            continue
        reason = f"its clip {fault}, so the item is kept without one"
        found.skip(reason, f"{row.place} ({row.video.as_posix()})")
    return Links(folder=root, files=files), damage_remarks(tiny)


# For each kind of result file, by its parts: the keys of its references and of its predictions.
_RESULT_KEYS = {
    ANSWER: (["expected_value"], ["predicted_value"]),
    PAIR: (["expected_emotion", "expected_intent"], ["predicted_emotion", "predicted_intent"]),
    (): (["reference"], ["prediction"]),
}


class _ResultRow(NamedTuple):
    clip: str
    references: tuple[str, ...]
    predictions: tuple[str, ...]


def read_emobench_m_results(file: File, context: ImportContext) -> Found | None:
    first_records = (record for _, record in islice(_result_records(file), _RECORDS_TRIED))
    keys = {key for record in first_records if isinstance(record, dict) for key in record}
    parts = next((x for x, needed in _RESULT_KEYS.items() if keys >= {*chain(*needed)}), None)
    if parts is None or keys.isdisjoint(_CLIP_KEYS):
        return None
    run = FoundRun(fallback_model=file.stem, task=file.stem)
    found, rows = Found(file, [run]), []
    for place, record in _result_records(file):
        try:
            row = _result_row(record, parts)
        except ValueError as error:
            found.skip(str(error), place)
            continue
        rows.append(row)
        reply = row.predictions[0]
        if parts == PAIR:
            pairs = zip(PAIR, row.predictions, strict=True)
            reply = "\n".join(f"{part}: {label}" for part, label in pairs if label.strip())
        run.entries.append(Entry(place, row.clip, reply, find_item=partial(_item_answered, row)))
    instruction = _field_text(file.first, "instruction")
    run.build_pack = partial(_pack_of_references, rows, parts, instruction)
    return found


def _result_records(file: File) -> Records:
    """The file's JSON records. A CSV file of video, prediction and expected gets JSON's keys."""
    if file.is_json:
        examples = file.first.get("examples")
        yield from numbered(examples) if isinstance(examples, list) else file.records()
    elif "expected" in file.opening[:100].lower():
        table = delimited_table(file)
        if table.columns.keys() == {"video", "prediction", "expected"}:
            keys = ("video", "reference", "prediction")
            if all(map(_LABEL.fullmatch, table.texts("expected"))):
                keys = ("video", "expected_value", "predicted_value")
            for row in table.rows:
                cells = map(row.raw, ("video", "expected", "prediction"))
                yield row.origin.place, dict(zip(keys, cells, strict=True))


def _field_text(record: dict[str, Any], key: str) -> str:
    """A field as text. A script may write the label "true" as JSON's true, and nothing as NaN."""
    value = record.get(key)
    is_nan = isinstance(value, float) and math.isnan(value)
    return "" if value is None or is_nan else str(value)


def _result_row(record: Any, parts: tuple[str, ...]) -> _ResultRow:
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    clip = next(filter(None, (tidied(_field_text(record, key)) for key in _CLIP_KEYS)), "")
    if not clip:
        raise ValueError(f"it has no {' or '.join(_CLIP_KEYS)}")
    reference_keys, prediction_keys = _RESULT_KEYS[parts]
    for key in reference_keys:
        if not _field_text(record, key).strip():
            raise ValueError(f"it has no {key}")
    references = (tidied(_field_text(record, key)) for key in reference_keys)
    return _ResultRow(
        clip,
        tuple(map(_as_label, references) if parts else references),
        tuple(_field_text(record, key) for key in prediction_keys),
    )


def _item_references(item: Item) -> tuple[str, ...]:
    return tuple(item.reference.values()) or (item.expected,)


def _item_answered(row: _ResultRow, pack: Pack) -> Item:
    """The item of the row's clip. Scenarios share clip names, so the reference must agree too."""
    item = item_of_clip(pack, row.clip)
    if [*map(folded, _item_references(item))] != [*map(folded, row.references)]:
        raise ValueError(f"{pack.name} has another reference for that clip")
    return item


def _pack_of_references(
    rows: list[_ResultRow], parts: tuple[str, ...], instruction: str, name: str, old: Pack | None
) -> Pack | None:
    """A pack of the rows' references and `old`'s. None if `old` is a pack of something else."""
    references = {_clip_id(row.clip): row.references for row in reversed(rows)}
    if old:
        # The download's items have clips and words. Items made of references have neither.
        shows_something = any(item.media or item.scene for item in old.items)
        alike = tuple(old.items[0].options) == parts
        if shows_something or not alike:
            return None
        shared = [item for item in old.items if item.id in references]
        if not any(_item_references(item) == references[item.id] for item in shared):
            return None
        references |= {item.id: _item_references(item) for item in old.items}
    labels = []
    for n, part in enumerate(parts):
        offered = old.items[0].option_labels[n] if old else _listed_labels(instruction, part)
        right = sorted({each[n] for each in references.values()})
        predicted = (_as_label(row.predictions[n]) for row in rows)
        labels.append(_labels_offered([*offered, *right], predicted))
    items: list[Item] = []
    for item_id, each in references.items():
        if choices := tuple(map(_choice_part, parts, labels, each)):
            items.append(ChoiceItem(id=item_id, question=_QUESTION, parts=choices))
        else:
            items.append(_laughter_item(id=item_id, question=LAUGHTER.question, expected=each[0]))
    return _scored_pack(items, name=name, title=name, description=_DESCRIPTION)


def _labels_offered(labels: list[str], predictions: Iterable[str]) -> list[str]:
    """The labels, and then other predicted labels, which then score as wrong, not unreadable."""
    labels = list(dict.fromkeys(labels))
    others = Counter(each for each in predictions if each not in labels and _LABEL.fullmatch(each))
    labels += [label for label, _ in others.most_common(max(0, MOST_OPTIONS - len(labels)))]
    return labels if len(labels) > 1 else [*labels, "something else"]


def _clip_id(path: str) -> str:
    """An item's id: a hash of its clip's name, and then a hash of its folder and name.

    The path itself may give the label away. Some sets repeat a name in several folders, and some
    result files keep only the name, so both hashes are needed.
    """
    parts = PureWindowsPath(folded(path)).parts
    name, whole = (sha256("/".join(parts[-n:]).encode()).hexdigest() for n in (1, 2))
    return name[:_NAME_DIGITS] + whole[:_FOLDER_DIGITS]


def item_of_clip(pack: Pack, path: str) -> Item:
    """The item with this clip's folder and name, or the only item with this clip's name."""
    wanted = _clip_id(path)
    if item := pack.by_id.get(wanted) or pack.by_id.get(path):
        return item
    name = wanted[:_NAME_DIGITS]
    namesakes = [item for item in pack.items if item.id.startswith(name)]
    if len(namesakes) > 1:
        raise ValueError(f"several clips of {pack.name} have that name; give its folder too")
    if not namesakes:
        raise ValueError(f"{pack.name} has no item with that clip")
    return namesakes[0]


def _as_label(text: str) -> str:
    return folded(text).rstrip(".")


def _listed_labels(prompt: str, part: str) -> list[str]:
    """The labels in the prompt's last list, as in "Choose one emotion: sad, fear, or calm"."""
    lists = re.findall(rf"(?:{_LIST_OPENINGS[part]}):([^.:{{]++)", folded(prompt))
    for text in reversed(lists):
        labels = [label.strip(" '\"[]") for label in _LIST_BREAK.split(text)]
        if len(labels) > 1 and all(map(_LABEL.fullmatch, labels)):
            return labels
    return []


def reference_labels(reference: str, parts: tuple[str, ...]) -> tuple[str, ...]:
    """A label for each part, from "sad", "sad, wishing", or "emotion: sad, intent: wishing"."""
    text = folded(reference)
    pieces = re.split(r"[,;._]", _LABEL_NAME.sub(",", text))
    labels = tuple(filter(None, (piece.strip(" '\"{}") for piece in pieces)))
    if 0 <= text.find("intent") < text.find("emotion"):
        labels = labels[::-1]
    if len(labels) != len(parts) or not all(map(_LABEL.fullmatch, labels)):
        wanted = "an emotion and an intent" if parts == PAIR else "one label"
        raise ValueError(f"its reference {reference[:60]!r} is not {wanted}")
    return labels


def _spoken_words(prompt: str) -> tuple[str, str]:
    """What the prompt's speaker says, and the context that it gives. One of the two is empty."""
    if _TRANSCRIPT in prompt:
        return "", prompt.partition(_TRANSCRIPT)[2].strip()
    tasks = list(_TASK.finditer(prompt))
    if not tasks:
        return "", prompt  # all of it counts as context, so a run without words never sees it
    given = prompt[: tasks[-1].start()].strip()
    says = _SAYS.match(given)
    return (given[says.end() :].strip(), "") if says else ("", given)


def _choice_part(name: str, labels: Sequence[str], reference: str) -> Part:
    options = dict.fromkeys(labels)
    if not 1 < len(options) <= MOST_OPTIONS:
        raise ValueError(f"a choice needs 2 to {MOST_OPTIONS} labels, and there are {len(options)}")
    return Part.of(options, reference, name=name)


def _scored_pack(items: Sequence[Item], **header: Any) -> Pack:
    """A pack of these items that is scored as EmoBench-M scores them."""
    if items[0].expected:
        header |= {"metric": "rubric", "scale": (1, 5), "reference_texts": True}
    return Pack(
        **{"metric": "accuracy"} | header,
        credit="EmoBench-M, Hu et al. 2025 (arXiv 2502.04424)",
        url="https://github.com/Emo-gml/EmoBench-M",
        protocol=Protocol(unreadable="drop-empty"),
        # In the source's order, the labels may come in blocks.
        items=tuple(sorted(items, key=lambda item: item.id)),
    )
