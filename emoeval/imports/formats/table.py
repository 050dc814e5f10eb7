"""Decide from its columns whether each table holds notes, items or answers, and read it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from emoeval.errors import Advice, EmoevalError, advised, framed
from emoeval.formatting import listed
from emoeval.imports.files import File
from emoeval.imports.formats.answers_table import read_answers
from emoeval.imports.formats.items_table import has_items, pack_from_table, shows_something
from emoeval.imports.formats.notes_table import read_error_types, read_notes
from emoeval.imports.formats.predictions import PROBABILITY_PREFIX, Predictions, has_answers
from emoeval.imports.found import Found, ImportContext
from emoeval.imports.layout import TableLayout
from emoeval.imports.match.items import Matcher
from emoeval.imports.media import is_media
from emoeval.imports.row_ids import row_id
from emoeval.imports.tables import read_tables
from emoeval.imports.tables.columns import CODEBOOK, NOTES, FileTable, MediaCell, table_of
from emoeval.imports.tables.sources import (
    ANSWER_FIELDS,
    PREDICTION,
    answer_sources,
    item_sources,
    lacking_columns,
)
from emoeval.imports.text import decimal_number
from emoeval.kinds import Pack
from emoeval.sources.catalogue import SOURCES

COLUMNS_NEEDED = advised(
    "a table of answers needs the columns item and reply, and a table of items needs reference, "
    "and text or media; say which is which",
    command="with --column (and add --no-header if the first row is data)",
    page="in the list of columns",
)
_PICK_A_TABLE = Advice(
    command="pick the items with --table, and name their columns with --column",
    page="pick the items under “Table”, and say what their columns are",
)
_SPLIT = re.compile(r"(?<![a-z])(train|test|validation|valid|val|dev)(?![a-z])")
_SHARD = re.compile(rf"(?:{_SPLIT.pattern}|.*-\d+-of-\d+|\d+).*")


@dataclass(eq=False)
class _GivenTable:
    """A table with the columns that its file gives it."""

    table: FileTable
    found: Found  # the contents of the table's file, to which the table's contents are added
    name: str  # for the table's pack or its model, unless the user gives a name
    skip_reason: str | Advice = ""

    def skip(self, reason: str | Advice) -> None:
        self.found.skip(reason, self.table.place)
        self.skip_reason = reason


def read_any_table(file: File, context: ImportContext) -> Found | None:
    """The file's tables as they are. `interpret_tables` says what they hold, once all are read."""
    if file.is_json and not file.first and context.is_optional(file):
        return None  # a folder's JSON file of something else, such as a list of settings
    tables = read_tables(file, context.layout.has_header or not context.is_picked(file))
    return Found(file, tables=tables) if any(table.columns for table in tables) else None


def interpret_tables(contents: Sequence[Found], context: ImportContext) -> None:
    """Read each table as notes, items or answers. Answers come last, as they need their pack."""
    tables = _take_tables(contents)
    filled = [given for given in tables if given.table.origins]
    if not filled:
        return
    _check_named_columns([given.table for given in filled], context)
    is_lone_table = len(filled) == 1 and not filled[0].table.has_template_columns
    if is_lone_table and context.model and context.installed:
        context = context._replace(layout=context.layout._replace(holds="answers"))
    item_tables = _item_tables(filled, context)
    _read_item_tables(item_tables, context)
    for given in filled:
        if given not in item_tables:
            made = [each.pack for found in contents for each in found.packs]
            made = [pack for pack in made if context.pack in (None, pack.name)]
            with given.table.file.at(given.table.place):
                _read_answer_table(given, context, made[0] if len(made) == 1 else context.installed)
    has_pack = any(_shows_its_pack(found) for found in contents)
    if not (has_pack or context.installed or context.pack in SOURCES):
        _refuse_for_want_of_items(tables, contents, context)


def _take_tables(contents: Sequence[Found]) -> list[_GivenTable]:
    """Take out the tables that may hold items or answers. Notes and codebooks are read at once."""
    tables = []
    for found in contents:
        has_several_sheets = sum(bool(table.columns) for table in found.tables) > 1
        for table in found.tables:
            given = _GivenTable(
                table, found, table.sheet if has_several_sheets else found.file.stem
            )
            if NOTES.issubset(table.columns):
                read_notes(table, found)
            elif CODEBOOK.issubset(table.columns):
                read_error_types(table, found)
            elif not table.columns:
                given.skip("no header")
            else:
                tables.append(given)
                if not table.origins:
                    given.skip("it has no rows below its header")
        found.tables.clear()  # so that the cells are freed once they have been read
    return tables


def _check_named_columns(tables: Sequence[FileTable], context: ImportContext) -> None:
    """Raise unless each column that the user named is in some table."""
    first = next((table for table in tables if context.is_picked(table.file)), tables[0])
    with first.file.at(first.place):
        lacking = [lacking_columns(table, context.layout) for table in tables]
        for name, problem in lacking_columns(first, context.layout).items():
            if all(name in each for each in lacking):
                raise ValueError(problem)


def _shows_its_pack(found: Found) -> bool:
    """Whether the file makes a pack, or shows which pack it is for."""
    runs_show = any(run.pack or run.has_prompts or run.build_pack for run in found.runs)
    return bool(found.packs or found.notes or runs_show)


def _refuse_for_want_of_items(
    tables: Sequence[_GivenTable], contents: Sequence[Found], context: ImportContext
) -> None:
    """Where the import has no pack, raise with the fault of the table that should have made one."""
    skipped = [given for given in tables if given.skip_reason]
    required = [given for given in skipped if not context.is_optional(given.table.file)]
    if len(skipped) > 1 and not required:
        names = listed([given.table.file.name for given in skipped])
        problem = f"No table is plainly the items, among {names}; "
        raise EmoevalError(framed(problem, _PICK_A_TABLE, "."))
    if skipped and any(found.runs for found in contents):
        given = (required or skipped)[0]
        reason = framed("the answers need a table of items, but ", given.skip_reason)
        raise given.table.file.fault(reason, given.table.place)


def _item_tables(
    tables: Sequence[_GivenTable], context: ImportContext
) -> dict[_GivenTable, FileTable]:
    """The tables that hold items, each with its columns under our names."""
    layout, candidates = context.layout, {}
    for given in tables:
        with given.table.file.at(given.table.place):
            is_answers = layout.holds != "items" and has_answers(_as_answers(given.table, layout))
            if not is_answers and (items := _as_items(given.table, layout)):
                candidates[given] = items
    # A table of predictions may look like items, but has no text or media to show a model.
    showing = {given: items for given, items in candidates.items() if shows_something(items)}
    if not layout.table:
        return showing or candidates
    return {given: x for given, x in candidates.items() if context.is_picked(x.file)} | showing


def _read_item_tables(tables: dict[_GivenTable, FileTable], context: ImportContext) -> None:
    """Make a pack of each table that the user means as items, or one pack of a dataset's shards."""
    is_only_one = len(tables) == 1 and not context.installed
    shards = {given: items for given, items in tables.items() if _is_shard(items.file)}
    for given, items in tables.items():
        if given in shards:
            continue
        if context.is_picked(items.file) and (is_only_one or _is_meant(given.table, context)):
            given.found.packs.append(pack_from_table(items, given.name, context))
            _refuse_if_maybe_answers(given.table, given.found.packs[-1].pack, context)
        elif context.layout.table:
            given.skip(f"the items are in {context.layout.table}")
        else:
            given.skip(framed("it is one of several tables; ", _PICK_A_TABLE))
    if shards:
        whole = _joined_shards(list(shards.values()))
        first = next(iter(shards))
        first.found.packs.append(pack_from_table(whole, _dataset_name(whole.file), context))


def _as_answers(table: FileTable, layout: TableLayout, pack: Pack | None = None) -> FileTable:
    """The table under our names for a table of answers, with a column of ids if one can be had."""
    table = table.renamed(answer_sources(table, layout))
    if table.has_ids:
        return table
    if pack and len(names := _columns_of_ids(table, pack)) == 1:
        return table.renamed({"item": names[0]})
    if {"text", "reply"} <= table.columns.keys():
        # Number the rows. The matcher finds a numbered row's item by the row's text.
        return table.with_column("item", cells=[row_id(row.number) for row in table.origins])
    return table


def _columns_of_ids(table: FileTable, pack: Pack) -> list[str]:
    """The columns that mostly hold the pack's ids. Numbers, which fit by chance, are ignored."""
    matcher, enough = Matcher(pack), min(table.row_count, len(pack.items)) / 2

    def is_id(cell: str) -> bool:
        return math.isnan(decimal_number(cell)) and matcher.by_id(cell) is not None

    return [name for name in table.columns if sum(map(is_id, table.texts(name))) > enough]


def _as_items(table: FileTable, layout: TableLayout) -> FileTable | None:
    """The table under our names for a table of items, or None if it cannot be one."""
    if layout.holds == "answers" or lacking_columns(table, layout).keys() - {*ANSWER_FIELDS}:
        return None
    table = table.renamed(item_sources(table, layout))
    if table.file.stem == "metadata" and "media" in table.columns and not has_items(table, layout):
        folders = [Path(cell).parent.name for cell in table.texts("media")]
        table = table.with_column("reference", cells=folders) if all(folders) else table
    return table if has_items(table, layout) else None


def _is_meant(table: FileTable, context: ImportContext) -> bool:
    """Whether to make a pack of the table. A stray table in a folder of others is left out."""
    suffixes = [file.path.suffix for file in context.files]
    is_alone = suffixes.count(table.file.path.suffix) == 1
    return table.file.chosen or is_alone or context.layout.is_given or table.has_template_columns


def _refuse_if_maybe_answers(table: FileTable, made: Pack, context: ImportContext) -> None:
    """Raise if the pack `made` of a table with a 0 or 1 for each label would replace another.

    Shared tasks ask for predictions in a copy of their table of items, so the two look alike.
    """
    layout, installed = context.layout, context.installed
    if not installed or layout.gives_references or layout.holds:
        return
    has_label_columns = "reference 1" in item_sources(table, layout)
    if has_label_columns and made.fingerprint != installed.fingerprint:
        problem = f"it may be a model's answers to {installed.name}, or new items for it;"
        command = "add --answers, or --kind labels"
        page = "tick “These are a model’s answers”, or choose “Several labels”"
        raise table.file.fault(advised(problem, command=command, page=page), table.place)


def _read_answer_table(given: _GivenTable, context: ImportContext, pack: Pack | None) -> None:
    """Read the table's answers to `pack`. With no pack, references beside the answers make one."""
    layout = context.layout
    table = _as_answers(given.table, layout, pack)
    names_its_pack = "pack" in table.columns or given.table.has_template_columns
    if not (pack or names_its_pack) and has_answers(table):
        pack = _pack_beside_answers(given, context)
    predictions = Predictions(table, layout, pack)
    if layout.holds == "items" or not predictions.are_there:
        headings = listed([column.heading for column in given.table.columns.values()])
        advice = framed(f"it has the columns {headings}; ", COLUMNS_NEEDED)
        if not pack and not shows_something(table):
            advice = framed("", advice, "; if it has predictions, name their pack")
        given.skip(next(iter(lacking_columns(given.table, layout).values()), advice))
    elif predictions.ambiguity:
        given.skip(predictions.ambiguity)
    else:
        read_answers(predictions, given.name, given.found)


def _pack_beside_answers(given: _GivenTable, context: ImportContext) -> Pack | None:
    """The pack of a file of results that has each item's reference beside its prediction."""
    sources = answer_sources(given.table, context.layout)
    columns = dict(context.layout.columns)
    if "source id" in sources and not any(is_media(file.path) for file in context.files):
        columns["source id"] = sources["source id"]  # results often travel without their clips
    if not (items := _as_items(given.table, context.layout._replace(columns=columns))):
        return None
    predicted = [x for x in items.columns if PREDICTION.fullmatch(x) or PROBABILITY_PREFIX.match(x)]
    items = items.without_columns(*predicted, *ANSWER_FIELDS)
    given.found.packs.append(pack_from_table(items, given.name, context))
    return given.found.packs[-1].pack


def _is_shard(file: File) -> bool:
    """Whether the file is one of a dataset's shards or splits, which together make one pack."""
    is_parquet_shard = file.path.suffix == ".parquet" and _SHARD.fullmatch(file.stem)
    return bool(is_parquet_shard) or (file.stem == "metadata" and not file.chosen)


def _joined_shards(shards: Sequence[FileTable]) -> FileTable:
    """One table with the rows of all shards. Their files' names give it the column `split`."""
    whole = shards[0]
    if any(shard.columns.keys() != whole.columns.keys() for shard in shards):
        raise whole.file.fault("the tables beside it have other columns; import each set apart")
    for name in whole.columns:
        cells = [cell for shard in shards for cell in shard.columns[name].cells]
        whole = whole.with_column(name, cells=cells)
    origins = [origin for shard in shards for origin in shard.origins]
    if len(shards) > 1 and "split" not in whole.columns:
        whole = whole.with_column("split", cells=[_split_of(origin.file) for origin in origins])
    renumbered = [origin._replace(number=n) for n, origin in enumerate(origins, start=1)]
    return replace(whole, origins=renumbered)


def _split_of(shard: File) -> str:
    """The split in a shard's path below its dataset's folder: "test" for data/test-0.parquet."""
    splits = _SPLIT.findall(shard.name.lower().split("/", 1)[-1])
    return str(splits[-1]) if splits else ""


def _dataset_name(file: File) -> str:
    if file.chosen:
        return re.sub(r"-\d+-of-\d+.*", "", file.stem)
    return Path(file.name.partition("/")[0]).stem


def read_class_folders(context: ImportContext) -> Found | None:
    """The pack of media that has no table but a folder for each class, as in an `audiofolder`."""
    clips = [file for file in context.files if is_media(file.path) and not file.chosen]
    classes = {file.path.parent.name for file in clips}
    if len(classes) < 2 or any(_SPLIT.fullmatch(name.lower()) for name in classes):
        return None
    rows = []
    for clip in clips:
        inside = clip.name.partition("/")[2]
        split = "".join(filter(_SPLIT.fullmatch, Path(inside.lower()).parts[:-2]))
        rows.append((inside, [MediaCell(inside, clip.path), clip.path.parent.name, split]))
    folder = File(clips[0].path.parent, clips[0].name.partition("/")[0])
    table = table_of(folder, ["media", "reference", "split"], rows)
    return Found(folder, packs=[pack_from_table(table, _dataset_name(clips[0]), context)])
