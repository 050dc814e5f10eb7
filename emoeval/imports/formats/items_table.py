"""The user's own benchmark: a table with a row for each item."""

import re
from typing import Any

from emoeval.imports.files import File, ImportContext
from emoeval.imports.found import FoundPack
from emoeval.imports.media import MediaFinder, damage_remarks
from emoeval.imports.options import named_option
from emoeval.imports.own_packs import new_pack
from emoeval.imports.tables.grid import FileRow, FileTable
from emoeval.imports.wording import folded
from emoeval.kinds import Item
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.records import Option, Turn

SCALE = (0, 10)

_TEXTS = ("title", "text", "question", "subject", "group")
_LIST_COLUMN = re.compile(r"(option|label|reference)(?: (\d+|[a-z]))?")
_LIST_SEPARATORS = "\n|;,"
_TURN = re.compile(r"([^:：]{1,40})[:：](?!\d)\s*(.*)")
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")


def _columns(table: FileTable, name: str) -> list[str]:
    """The columns of a list: one for all of it, or one for each member."""
    named = [c for c in table.columns if (m := _LIST_COLUMN.fullmatch(c)) and m[1] == name]
    return sorted(named, key=lambda column: (len(column), column))


def has_items(table: FileTable) -> bool:
    offers = _columns(table, "option") or _columns(table, "label")
    return bool("item" in table.columns and offers and _columns(table, "reference"))


def read_items(file: File, table: FileTable, name: str, context: ImportContext) -> FoundPack:
    options, references = _columns(table, "option"), _columns(table, "reference")
    labels = [] if options else _columns(table, "label")
    used = {"item", "dialogue", "media", *_TEXTS, *options, *labels, *references}
    tags = [column for column in table.columns if column not in used]
    finder = MediaFinder(file, context.files)
    items: list[Item] = []
    places: dict[str, str] = {}
    for row in table.rows:
        with file.at(row.place):
            item_id = _WHOLE_NUMBER.sub(r"\1", row.get("item"))
            if not item_id:
                raise ValueError("it has no id")
            if places.setdefault(item_id, row.place) != row.place:
                raise ValueError(f"the id {item_id!r} is already used at {places[item_id]}")
            if not any(map(row.get, ("text", "dialogue", "question", "media"))):
                raise ValueError("it shows nothing; fill in text, dialogue, question or media")
            fields: dict[str, Any] = {column: row.get(column) for column in _TEXTS}
            if options:
                fields["parts"] = [_part(row, options, references)]
            else:
                fields["ratings"] = _ratings(row, labels, references)
            items.append(
                (ChoiceItem if options else IntensityItem)(
                    id=item_id,
                    turns=_turns(row.get("dialogue")),
                    media=finder.find(row.get("media")) if row.get("media") else None,
                    tags={tag: row.get(tag) for tag in tags if row.get(tag)},
                    **fields,
                )
            )
    pack = new_pack(context.pack, name, items)
    return FoundPack(pack, finder.found, remarks=damage_remarks(finder.as_named))


def _members(row: FileRow, columns: list[str]) -> list[str]:
    if len(columns) > 1 or " " in columns[0]:
        return list(map(row.get, columns))
    cell = row.cells.get(columns[0]) or ""
    # The last separator is tried only without the others, so that a member may hold a comma.
    separator = next((each for each in _LIST_SEPARATORS if each in cell.strip()), "\n")
    return [member.strip() for member in row.get(columns[0]).split(separator) if member.strip()]


def _part(row: FileRow, option_columns: list[str], reference_columns: list[str]) -> Part:
    cells = _members(row, option_columns)
    options = list(filter(None, cells))
    if len(options) < 2:
        raise ValueError("it needs at least two options, one a column or separated by |")
    whole = row.get(reference_columns[0])
    is_whole = len(reference_columns) == 1 and named_option(whole, cells)
    references = []
    for name in filter(None, [whole] if is_whole else _members(row, reference_columns)):
        # Empty cells count, so that a letter is that of the column.
        if not (option := named_option(name, cells)):
            raise ValueError(
                f"the reference {name!r} is neither one of the options ({', '.join(options)}) "
                "nor its letter"
            )
        references.append(option)
    if not references:
        raise ValueError("it has no reference")
    choices = tuple(Option(label=option) for option in options)
    return Part(options=choices, reference=tuple(dict.fromkeys(references)))


def _ratings(row: FileRow, label_columns: list[str], reference_columns: list[str]) -> list[Rating]:
    labels, references = _members(row, label_columns), _members(row, reference_columns)
    if len(labels) == len(reference_columns) == 1:
        references = [row.get(reference_columns[0])]  # so that 7,5 is one number
    if len(labels) != len(references) or not any(labels):
        raise ValueError("it needs labels to rate, and one reference for each")
    ratings = []
    for label, reference in zip(labels, references, strict=True):
        if label:
            ratings.append(Rating(label=label, reference=_rating(label, reference)))
        elif reference:
            raise ValueError(f"the reference {reference!r} has no label")
    return ratings


def _rating(label: str, cell: str) -> float:
    low, high = SCALE
    try:
        # On this scale, a comma can only be a decimal one.
        if low <= (rating := float(folded(cell).replace(",", "."))) <= high:
            return rating
    except ValueError:
        pass
    raise ValueError(f"the reference for {label} is {cell!r}, not a number from {low} to {high}")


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
