"""Which of a table's columns stand for ours: those that the user names, or else the usual ones.

A *source* is what one of our columns is made from: a heading in the file, or a pattern of headings.
"""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from emoeval.imports.layout import TableLayout
from emoeval.imports.media import is_media
from emoeval.imports.tables.columns import FileTable, MediaCell, column_names

ITEM_FIELDS = (
    *("item", "source id", "title", "text", "dialogue", "question", "subject", "group", "media"),
    *("option", "aliases", "label", "reference", "votes", "expected", "rubric", "follow ups"),
)
SHOWN_FIELDS = ("text", "dialogue", "question", "media")  # what a model is shown of an item
ANSWER_FIELDS = ("reply", "model", "sample", "reasoning", "error", "finish reason", "channels")
ZERO_OR_ONE = r"^[01](?:[.,]0+)?$"
_LIST_FIELD = re.compile(r"(?:option|label|reference) (?:\d+|[a-z])|(?:p|votes) .+")
# What other people's tables call our columns.
_USUAL_TEXTS = ("sentence", "tweet", "transcript", "transcription")
_USUAL_REFERENCES = ("label", "emotion")
PREDICTION = re.compile(r"(?:y )?pred(?:iction|icted)?s?(?: (?:label|class|emotion)s?)?")
_USUAL_FILES = ("file name", "filename", "file", "path")


def _named_by_user(layout: TableLayout) -> dict[str, str]:
    """The source that the user gave for each of our columns."""
    sources = {column_names([name])[0]: source for name, source in layout.columns.items()}
    for name in sources:
        if name not in (*ITEM_FIELDS, *ANSWER_FIELDS) and not _LIST_FIELD.fullmatch(name):
            ours = ", ".join(each.replace(" ", "_") for each in ("id", *ITEM_FIELDS[1:], "reply"))
            raise ValueError(f"{name!r} is none of emoeval's columns, which are {ours}")
    return sources


def lacking_columns(table: FileTable, layout: TableLayout) -> dict[str, str]:
    """For each of our columns whose named source the table lacks, what to tell the user."""
    lacking = {}
    rated = {f"rate {source}": source for source in layout.rate}
    for name, source in (_named_by_user(layout) | rated).items():
        try:
            table.check_source(name, source)
        except ValueError as error:
            lacking[name] = str(error)
    return lacking


def _usable_sources(table: FileTable, layout: TableLayout) -> dict[str, str]:
    """The sources that the user gave and that this table has."""
    lacking = lacking_columns(table, layout)
    return {name: source for name, source in _named_by_user(layout).items() if name not in lacking}


def answer_sources(table: FileTable, layout: TableLayout) -> dict[str, str]:
    """For each of our columns that a table of answers has under another name, its source."""
    sources = _usable_sources(table, layout)
    if table.has_template_columns and not sources and layout.holds != "answers":
        return {}
    unused = _unused_columns(table, sources.values())
    predicted = list(filter(PREDICTION.fullmatch, unused))
    usual = {
        "text": [name for name in unused if name in _USUAL_TEXTS],
        "reply": predicted if len(predicted) == 1 else [x for x in unused if x == "prediction"],
        "source id": [*_USUAL_FILES, *_clip_columns(table, table.columns)],
    }
    for ours, candidates in usual.items():
        present = [name for name in candidates if name in table.columns and name != "item"]
        if present and ours not in (*unused, *sources):
            sources[ours] = table.columns[present[0]].heading
    return sources


def item_sources(table: FileTable, layout: TableLayout) -> dict[str, str]:
    """For each of our columns that a table of items has under another name, its source."""
    sources = _usable_sources(table, layout)
    if table.has_template_columns and not sources:
        return {}
    unused = _unused_columns(table, [*sources.values(), *layout.rate])
    names = {*unused, *sources}
    clips = _clip_columns(table, unused)
    usual = {"media": clips, "source id": clips[1:] if clips else ["file name"]}
    if not clips and names.isdisjoint(("dialogue", "media")) and "question" not in unused:
        usual["text"] = list(_USUAL_TEXTS)
    lacks_references = not (layout.rate or any(name.startswith("reference") for name in names))
    if lacks_references:
        with_classes = [name for name, column in table.columns.items() if column.classes]
        usual["reference"] = [*_USUAL_REFERENCES, *with_classes]
    for ours, candidates in usual.items():
        present = [name for name in candidates if name in unused]
        if present and ours not in names:
            sources[ours] = table.columns[present[0]].heading
    has_other_key = {"reference", "votes", "expected", "rubric"} & {*names, *sources}
    if lacks_references and not has_other_key and layout.kind in ("", "labels"):
        labels = _label_columns(table, unused, sources.get("option", ""))
        if len(labels) > 1:
            sources.pop("option", None)
            for number, name in enumerate(labels, start=1):
                sources[f"reference {number}"] = table.columns[name].heading
    return sources


def _unused_columns(table: FileTable, sources: Iterable[str]) -> list[str]:
    used = {table.column_named(source) for source in sources}
    return [name for name in table.columns if name not in used]


def _label_columns(table: FileTable, unused: list[str], options: str) -> list[str]:
    """The columns that `options` names, or without `options` the columns that hold 0 or 1."""
    if options:
        named = [table.column_named(option) for option in re.split(r"[|,;]", options)]
        return list(filter(None, named)) if all(named) else []
    return [x for x in unused if x not in ITEM_FIELDS and table.mostly_matches(x, ZERO_OR_ONE)]


def _clip_columns(table: FileTable, among: Iterable[str]) -> list[str]:
    """The columns that embed media, and then the columns that name media files."""
    embedding, naming = [], []
    for name in among:
        for cell in table.columns[name].cells:
            if isinstance(cell, MediaCell):
                embedding.append(name)
                break
            if cell and cell.strip():
                if is_media(PureWindowsPath(cell.strip())):
                    naming.append(name)
                break
    return embedding + naming
