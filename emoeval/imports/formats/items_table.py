"""The user's own benchmark: one or more tables with a row for each item."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from emoeval.imports.files import File, ImportContext
from emoeval.imports.formats.item_cells import RowReader, list_columns, row_reader
from emoeval.imports.found import FoundPack
from emoeval.imports.layout import Layout
from emoeval.imports.media import MediaFinder, damage_remarks
from emoeval.imports.own_packs import new_pack
from emoeval.imports.tables.columns import DISPLACED, is_our_own, renamed
from emoeval.imports.tables.grid import FileRow, FileTable
from emoeval.imports.wording import words
from emoeval.kinds import Item
from emoeval.records import Media, Turn

_TEXTS = ("title", "text", "question", "subject", "group")
_SHOWN = ("text", "dialogue", "question", "media")
_TURN = re.compile(r"([^:：]{1,40})[:：](?!\d)\s*(.*)")
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")


def has_items(table: FileTable, layout: Layout) -> bool:
    keyed = list_columns(table, "reference") or {"votes", "expected", "rubric"} & {*table.columns}
    shows = {"item", *_SHOWN} & {*table.columns}
    return bool(shows and (keyed or layout.rate or layout.kind))


def read_items(
    tables: Sequence[tuple[File, FileTable]], name: str, context: ImportContext
) -> FoundPack:
    first, whole = tables[0][0], tables[0][1]._replace(rows=[r for _, t in tables for r in t.rows])
    with first.at():
        reader = row_reader(whole, context.layout)
    if (
        not is_our_own(whole)
        and not {"id", "item"} & {*context.layout.columns}
        and _ids_tell(whole)
    ):
        tables = [(file, renamed(table, {"source id": "item"})) for file, table in tables]
    used = {"item", "source id", "dialogue", "media", *_TEXTS, *reader.columns}
    tags = [column for column in whole.columns if column not in used]
    finder, items, places = MediaFinder(context.files), list[Item](), dict[str, str]()
    for file, table in tables:
        for row in table.rows:
            place = f"{file.name}, {row.place}" if len(tables) > 1 else row.place
            with file.at(row.place):
                media = _media(finder, file, row, place)
                item_id = _id(table, row, media, places)
                if places.setdefault(item_id, place) != place:
                    raise ValueError(f"the id {item_id!r} is already used at {places[item_id]}")
                items.append(_item(reader, row, item_id, media, tags))
    header = reader.header | dict(context.layout.header)
    pack = new_pack(context.pack, name, items, **header)
    remarks = [*reader.remarks, *damage_remarks(finder.as_named)]
    return FoundPack(pack, finder.found, remarks=remarks)


def _ids_tell(table: FileTable) -> bool:
    """Whether a dataset's ids name its references or its clips, and so must be hidden."""

    def tells(row: FileRow) -> bool:
        named = words(row.get("item"))
        stem = words(PureWindowsPath(row.get("media")).stem)
        return any(each.strip() and each in named for each in (stem, words(row.get("reference"))))

    worded = [row for row in table.rows if not row.get("item").isdecimal()]
    return 2 * sum(map(tells, worded)) > len(table.rows)


def _media(finder: MediaFinder, file: File, row: FileRow, place: str) -> Media | None:
    if embedded := row.embedded.get("media"):
        return finder.find(file, row.get("media") or f"the clip in {place}", embedded)
    return finder.find(file, row.get("media")) if row.get("media") else None


def _id(table: FileTable, row: FileRow, media: Media | None, taken: dict[str, str]) -> str:
    """Where the table has none, it is the clip's digest, or else the row's number."""
    if "item" in table.columns:
        if not row.get("item"):
            raise ValueError("it has no id")
        return _WHOLE_NUMBER.sub(r"\1", row.get("item"))
    if not media:
        return f"row-{len(taken) + 1}"  # a bare number would be taken for a frame's index
    return media.file[:8] + f"-{len(taken) + 1}" * (media.file[:8] in taken)


def _item(
    reader: RowReader, row: FileRow, item_id: str, media: Media | None, tags: list[str]
) -> Item:
    if not media and not any(map(row.get, _SHOWN)):
        raise ValueError("it shows nothing; fill in text, dialogue, question or media")
    fields: dict[str, Any] = {column: row.get(column) for column in _TEXTS}
    fields["question"] = fields["question"] or reader.question
    clip = PureWindowsPath(row.get("media"))
    return reader.item(
        row,
        id=item_id,
        source_id=row.get("source id") or (clip.name if clip.anchor else row.get("media")),
        turns=_turns(row.get("dialogue")),
        media=media,
        tags={
            tag.removeprefix(DISPLACED): row.get(tag)
            for tag in tags
            if row.get(tag) and tag not in row.embedded
        },
        **fields,
    )


def _turns(dialogue: str) -> tuple[Turn, ...]:
    """One turn a line. A line that names no speaker goes on with the turn before it."""
    turns: list[tuple[str, list[str]]] = []
    for line in filter(None, map(str.strip, dialogue.splitlines())):
        if spoken := _TURN.fullmatch(line):
            turns.append((spoken[1].strip(), [spoken[2]]))
        elif turns:
            turns[-1][1].append(line)
        else:
            raise ValueError(f"the dialogue opens with {line[:40]!r}, not with “Speaker: words”")
    return tuple(Turn(speaker=name, text="\n".join(lines).strip()) for name, lines in turns)
