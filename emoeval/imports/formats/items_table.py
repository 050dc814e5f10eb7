"""Make a pack of the user's own benchmark, which is a table with a row for each item."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from pathlib import PureWindowsPath
from typing import Any

from emoeval.errors import Advice, advised
from emoeval.imports import limits
from emoeval.imports.formats.item_cells import RowReader, row_reader
from emoeval.imports.found import FoundPack, ImportContext
from emoeval.imports.layout import TableLayout
from emoeval.imports.media import MediaFinder, damage_remarks
from emoeval.imports.own_packs import chosen_pack_name, new_pack, readable_pack
from emoeval.imports.row_ids import is_row_id, row_id, with_kept_ids
from emoeval.imports.tables.columns import DISPLACED, FileRow, FileTable, MediaCell
from emoeval.imports.tables.labels import with_named_labels
from emoeval.imports.tables.sources import SHOWN_FIELDS
from emoeval.imports.text import words
from emoeval.kinds import Item, Pack
from emoeval.kinds.pack import kind_of
from emoeval.records import Media, Turn
from emoeval.store.subjects import scene_digest
from emoeval.store.trash import replaced_editions

_TEXTS = ("title", "text", "question", "subject", "group")
_TURN = re.compile(r"([^:：]{1,40})[:：](?!\d)\s*(.*)")
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")


def shows_something(table: FileTable) -> bool:
    """Whether the table has anything to show a model, and not only ids and references."""
    return not set(SHOWN_FIELDS).isdisjoint(table.columns)


def has_items(table: FileTable, layout: TableLayout) -> bool:
    """Whether the table has items, and says how to mark a reply.

    Items that are only ids and references can still score answers, if the user says so.
    """
    columns = set(table.columns)
    has_key = table.columns_of_list("reference") or {"votes", "expected", "rubric"} & columns
    is_answer_key = layout.gives_references and {"item", "source id"} & columns
    return bool(
        (shows_something(table) or is_answer_key) and (has_key or layout.rate or layout.kind)
    )


def pack_from_table(table: FileTable, title: str, context: ImportContext) -> FoundPack:
    """The pack of the table's rows, which is named after `title` unless the user named it."""
    remarks: list[str | Advice] = []
    table = with_named_labels(table, context.layout, remarks)
    with table.file.at():
        limits.check_count("items", table.row_count, limits.ITEMS)
        reader = row_reader(table, context.layout)
        tags = _tag_columns(table, reader)
    ids_are_meant = table.has_template_columns or {"id", "item"} & {*context.layout.columns}
    uses_own_ids = "item" in table.columns and bool(ids_are_meant or not _ids_give_answers(table))
    finder = MediaFinder(context.files)
    fields_by_id = _fields_by_id(table, finder, tags, uses_own_ids)
    workspace, name = context.workspace, chosen_pack_name(context.pack, title)
    old = context.installed or readable_pack(workspace.pack_folders().get(name))

    def read_items(reader: RowReader) -> list[Item]:
        items = _row_items(table, reader, fields_by_id.values())
        if uses_own_ids:
            return items
        in_trash = map(readable_pack, replaced_editions(workspace.home, name))
        return with_kept_ids(items, filter(None, chain([old], in_trash)))

    items = read_items(reader)
    if old and workspace.run_files(name) and kind_of(items[0]) == old.kind:
        # Stored answers count only while the items ask the same, so keep the old pack's wording.
        as_before = _reader_as_before(reader, items, old, table, context.layout) or reader
        if reader.question and len(questions := {item.question for item in old.items}) == 1:
            as_before = as_before._replace(question=questions.pop())
        if as_before != reader:
            reader, items = as_before, read_items(as_before)
    pack = new_pack(context.pack, title, items, **reader.header | dict(context.layout.header))
    if random := pack.kind.baselines.get("baseline-random"):
        guesses = len(items) * sum(map(len, random.guess(pack, items[:1])))
        with table.file.at():
            limits.check_count("random guesses over all items", guesses, limits.OPTIONS)
    remarks += [*reader.remarks, *damage_remarks(finder.by_cell)]
    if list(pack.by_id) != list(fields_by_id) and any(map(is_row_id, fields_by_id)):
        remarks.append("Each row has kept the id that it had, so an id no longer gives its place.")
    if not shows_something(table):
        remarks.append("It has no text or clips, so it can only score answers made elsewhere.")
    elif reader.question and "question" not in table.columns:
        problem = f"A model is asked “{reader.question}” To ask something else,"
        command = 'add --column "question=…".'
        remarks.append(advised(problem, command=command, page="type it under “Question”."))
    return FoundPack(pack, finder.by_pack_name, remarks=remarks)


def _row_items(
    table: FileTable, reader: RowReader, shared_fields: Iterable[dict[str, Any]]
) -> list[Item]:
    """An item for each row. The limits are checked as they are made, before memory runs out."""
    items, option_lists = [], set()
    options = labels = 0
    for row, fields in zip(table.rows, shared_fields, strict=True):
        with row.origin.file.at(row.origin.place):
            item = reader.item(row, **fields | {"question": fields["question"] or reader.question})
            labels += len(item.rated_labels)
            for offered in item.option_labels:
                options += len(offered)
                labels += 0 if offered in option_lists else len(offered)
                option_lists.add(offered)
            limits.check_count("options over all items", options, limits.OPTIONS)
            limits.check_count("ratings or different options", labels, limits.LABELS)
        items.append(item)
    return items


def _tag_columns(table: FileTable, reader: RowReader) -> list[str]:
    """The columns that have no other use, and so become the items' tags."""
    used = {"item", "source id", "dialogue", "media", *_TEXTS, *reader.columns}
    tags = [name for name in table.columns if name not in used]
    limits.check_count("tag columns", len(tags), limits.TAG_COLUMNS)
    filled = sum(bool(cell) for name in tags for cell in table.columns[name].cells)
    limits.check_count("tags over all items", filled, limits.TAGS)
    return tags


def _fields_by_id(
    table: FileTable, finder: MediaFinder, tags: list[str], uses_own_ids: bool
) -> dict[str, dict[str, Any]]:
    """For each row, by its id, the fields that items of every kind have."""
    fields_by_id: dict[str, dict[str, Any]] = {}
    must_show = shows_something(table)
    for row in table.rows:
        with row.origin.file.at(row.origin.place):
            fields = _shared_fields(row, finder, tags, must_show)
            if "item" in table.columns and not uses_own_ids:
                fields["source_id"] = row.get("item")
            item_id = _own_id(row) if uses_own_ids else _new_id(row, fields["media"], fields_by_id)
            if item_id in fields_by_id:
                file, place, _ = table.origins[list(fields_by_id).index(item_id)]
                where = place if file is row.origin.file else f"{file.name}, {place}"
                raise ValueError(f"the id {item_id!r} is already used at {where}")
            fields_by_id[item_id] = fields | {"id": item_id}
    return fields_by_id


def _reader_as_before(
    reader: RowReader, items: Sequence[Item], old: Pack, table: FileTable, layout: TableLayout
) -> RowReader | None:
    """A row reader that keeps the old options or scale, if only deleting rows narrowed them.

    Without this, deleting the only sad row would drop the option "sad" from every item.
    """
    scenes = {item.id: scene_digest(item) for item in items}
    staying = [item for item in old.items if scenes.get(item.id) == scene_digest(item)]
    if not staying or layout.relabel:
        return None
    if reader.infers_scale:
        (low, high), (old_low, old_high) = reader.header["scale"], old.scale
        references = {item.id: item.reference for item in items}
        is_narrower = old_low <= low and high <= old_high and (low, high) != old.scale
        if is_narrower and any(item.reference == references[item.id] for item in staying):
            remark = f"Its scale stays {old_low} to {old_high}. To narrow it, use --scale."
            return row_reader(table, layout._replace(scale=old.scale))._replace(remarks=[remark])
    lists = {labels for item in old.items for labels in item.option_labels}
    if reader.inferred_options and len(lists) == 1:
        before, now = list(lists.pop()), set(reader.inferred_options)
        was_relabelled = any(label not in now for item in staying for label in item.right_labels)
        if now < set(before) and not was_relabelled:
            remark = (
                f"Its options stay {', '.join(before)}, so that its runs still count. "
                f'To drop those that no row has, add --column "options={" | ".join(sorted(now))}".'
            )
            wider = row_reader(table.with_column("reference", classes=before), layout)
            return wider._replace(remarks=[remark])
    return None


def _ids_give_answers(table: FileTable) -> bool:
    """Whether a dataset's ids name its references or its clips, and so must be hidden."""

    def gives_away(row: FileRow) -> bool:
        named = words(row.get("item"))
        stem = words(PureWindowsPath(row.get("media")).stem)
        return any(each.strip() and each in named for each in (stem, words(row.get("reference"))))

    worded = [row for row in table.rows if not row.get("item").isdecimal()]
    return 2 * sum(map(gives_away, worded)) > table.row_count


def _own_id(row: FileRow) -> str:
    if not row.get("item"):
        raise ValueError("it has no id")
    return _WHOLE_NUMBER.sub(r"\1", row.get("item"))


def _new_id(row: FileRow, media: Media | None, taken: Container[str]) -> str:
    """A hash of the row's clip, or else its number. `with_kept_ids` may replace this id later."""
    if not media:
        return row_id(row.origin.number)
    digest = media.file[:8]
    return f"{digest}-{row.origin.number}" if digest in taken else digest


def _shared_fields(
    row: FileRow, finder: MediaFinder, tags: list[str], must_show: bool
) -> dict[str, Any]:
    """The fields that items of every kind have, but for the id."""
    file, place, _ = row.origin
    media, cell = None, row.get("media")
    if isinstance(embedded := row.raw("media"), MediaCell):
        media = finder.add([embedded.path], cell or f"the clip in {file.name}, {place}")
    elif cell:
        media = finder.add(finder.paths_named(file, cell), cell)
    elif must_show and not any(map(row.get, SHOWN_FIELDS)):
        raise ValueError("it shows nothing; fill in text, dialogue, question or media")
    clip = PureWindowsPath(cell)
    filled = [tag for tag in tags if row.get(tag) and not isinstance(row.raw(tag), MediaCell)]
    return {column: row.get(column) for column in _TEXTS} | {
        "source_id": row.get("source id") or (clip.name if clip.anchor else cell),
        "turns": _dialogue_turns(row.get("dialogue")),
        "media": media,
        "tags": {tag.removeprefix(DISPLACED): row.get(tag) for tag in filled},
    }


def _dialogue_turns(dialogue: str) -> tuple[Turn, ...]:
    """A turn for each line. A line that names no speaker continues the turn before it."""
    turns: list[tuple[str, list[str]]] = []
    for line in filter(None, map(str.strip, dialogue.splitlines())):
        if spoken := _TURN.fullmatch(line):
            turns.append((spoken[1].strip(), [spoken[2]]))
        elif turns:
            turns[-1][1].append(line)
        else:
            raise ValueError(f"the dialogue opens with {line[:40]!r}, not with “Speaker: words”")
    return tuple(Turn(speaker=name, text="\n".join(lines).strip()) for name, lines in turns)
