"""Turn labels as datasets store them, such as class numbers, into names in a `reference` column."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import multimode

from pydantic_core import from_json

from emoeval.errors import Advice, advised
from emoeval.formatting import counted, listed
from emoeval.imports.layout import TableLayout
from emoeval.imports.options import named_option
from emoeval.imports.tables.columns import FileRow, FileTable
from emoeval.imports.tables.sources import SHOWN_FIELDS, ZERO_OR_ONE
from emoeval.imports.text import folded, tidied, whole_number

LIST_SEPARATORS = "\n|;,"
_CLASS_NUMBERS = re.compile(r"\d++(?:[,;|\s]++\d++)*+")  # such as "7" or "15,17"
# A list as pandas saves it in a CSV file: ['sad', 'calm'], or ['sad' 'calm'] from NumPy.
_PRINTED_MEMBER = r"""'[^']*+'|"[^"]*+"|-?\d[\d.]*+"""
PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_PRINTED_MEMBER})[,\s]*+)*+\]")
_CHOICES = '{"choices"'  # how Label Studio opens a cell with several labels
_RATER = re.compile(r"(?:annotator|rater|worker)(?: ?id)?")
_NUMBERS_CELL = r"^[\[\d\s,;|.\]-]+$"
# What a cell of references holds, by the kind that the user asked for. Otherwise it is one label.
_REFERENCE_FORMS = {"labels": "list", "intensity": "number", "open": "text"}
_WITHHELD = "-1"  # the class number in a split whose labels are not published


def split_list(cell: str | None, separators: str = LIST_SEPARATORS) -> list[str]:
    """The members of a list in one cell, such as "sad | calm" or "['sad', 'calm']"."""
    cell = cell or ""
    if cell.startswith(_CHOICES):
        with suppress(ValueError, TypeError):
            return [tidied(choice) for choice in from_json(cell)["choices"]]
    if PRINTED_LIST.fullmatch(cell.strip()):
        return [tidied(member[0].strip("'\"")) for member in re.finditer(_PRINTED_MEMBER, cell)]
    # Only the first separator that occurs counts, so that "a, b | c" has two members.
    separator = next((each for each in separators if each in cell.strip()), "\n")
    return [tidied(member) for member in cell.split(separator) if member.strip()]


def class_numbers(cell: str) -> list[str]:
    """The numbers in a cell such as "7", "15,17" or "[15, 17]". Empty for any other cell."""
    cell = whole_number(cell.strip().removeprefix("[").removesuffix("]").strip())
    return re.findall(r"\d+", cell) if _CLASS_NUMBERS.fullmatch(cell) else []


def alias_for(old_label: str) -> str:
    """The alias for a renamed label. 3 becomes "class 3", since any reply may hold a bare 3."""
    return f"class {old_label}" if old_label.isdecimal() else old_label


def with_named_labels(
    table: FileTable, layout: TableLayout, remarks: list[str | Advice]
) -> FileTable:
    """The table with its labels named as the user wants. Each step adds to `remarks`."""
    form = _REFERENCE_FORMS.get(layout.kind)
    if layout.rate or layout.scale or form in ("number", "text"):
        if layout.relabel or layout.names:
            remarks.append("Its references are no labels, so none is renamed.")
        return table
    table = _from_label_columns(table, remarks)
    has_lists = (
        form == "list"
        or table.mostly_matches("reference", rf"^{PRINTED_LIST.pattern}$")
        or any(cell.startswith(_CHOICES) for cell in table.texts("reference"))
    )
    if has_lists and "reference" in table.columns:
        table = table.with_column("reference", is_list=True)
    table = _from_class_numbers(table, layout.names)
    if not (has_lists or table.column("reference").is_list):
        table = _with_raters_as_votes(table, remarks)
        table = _without_unlabelled(table, remarks)
    return _relabelled(table, layout.relabel, remarks) if layout.relabel else table


def _from_label_columns(table: FileTable, remarks: list[str | Advice]) -> FileTable:
    """The table with one list of references, where it has a 0 or 1 for each label."""
    names = table.columns_of_list("reference")
    if len(names) < 2 or table.columns_of_list("option") or table.columns_of_list("label"):
        return table
    if not all(table.mostly_matches(name, ZERO_OR_ONE) for name in names):
        return table
    labels, cells = [table.columns[name].heading for name in names], []
    for row in table.rows:
        present = []
        for label, name in zip(labels, names, strict=True):
            if not re.match(ZERO_OR_ONE, flag := whole_number(row.get(name))):
                problem = f"its {label} is {flag!r}, not 0 or 1; if the columns are ratings, say so"
                raise row.fault(advised(problem, command="with --rate", page="in the list"))
            if flag.startswith("1"):
                present.append(label)
        cells.append("\n".join(present))
    remarks.append("Each of its columns of 0 and 1 is taken for a label.")
    table = table.without_columns(*names)
    return table.with_column("reference", cells=cells, classes=labels, is_list=True)


def _from_class_numbers(table: FileTable, users_names: Sequence[str]) -> FileTable:
    """The table with names for its class numbers: the user's, or those in its `label_text`."""
    stem = table.column("reference").heading.removesuffix("s")
    beside = table.column_named(f"{stem} text") or table.column_named(f"{stem} name")
    if not (users_names or beside) or not table.mostly_matches("reference", _NUMBERS_CELL):
        return table
    names = {str(number): name for number, name in enumerate(users_names)}
    cells = []
    for row in table.rows:
        cell = row.get("reference")
        numbers = class_numbers(cell)
        if beside and not users_names:
            texts = split_list(row.get(beside)) if len(numbers) > 1 else [row.get(beside)]
            for number, text in zip(numbers, filter(None, texts), strict=False):
                if folded(earlier := names.setdefault(number, text)) != folded(text):
                    raise row.fault(f"it calls {number} {text!r}, and another row {earlier!r}")
        is_blank = whole_number(cell) in ("", "[]", _WITHHELD)
        if not is_blank and not (numbers and names.keys() >= set(numbers)):
            raise row.fault(f"its label {cell!r} is none of the {len(names)} numbers with a name")
        cells.append("\n".join(names[number] for number in numbers))
    table = table.without_columns(beside).with_column(
        "reference",
        cells=cells,
        classes=[names[number] for number in sorted(names, key=int)],
        is_list=table.columns["reference"].is_list or any("\n" in cell for cell in cells),
    )
    return replace(table, aliases={folded(name): [alias_for(n)] for n, name in names.items()})


def _with_raters_as_votes(table: FileTable, remarks: list[str | Advice]) -> FileTable:
    """The table with a row for each item, where it has a row for each item and annotator."""
    rater = next(filter(_RATER.fullmatch, table.columns), None)
    rows_by_id = defaultdict(list)
    for row in table.rows:
        rows_by_id[row.get("item")].append(row)
    if not rater or "" in rows_by_id or len(rows_by_id) == table.row_count:
        return table
    merged = table.only_rows([rows[0].position for rows in rows_by_id.values()])
    votes = []
    for position, rows in enumerate(rows_by_id.values()):
        for name, column in merged.columns.items():
            differing = [row for row in rows if row.get(name) != rows[0].get(name)]
            if differing and name in SHOWN_FIELDS:
                raise differing[0].fault(f"its id is already used at {rows[0].origin.place}")
            if differing or name == "reference":
                column.cells[position] = ""
        by_rater = {folded(row.get(rater)): row.get("reference") for row in rows}
        votes.append("\n".join(by_rater.values()))
    remarks.append(f"The rows that share an id are taken for the votes of each {rater}.")
    return merged.without_columns(rater).with_column("votes", cells=votes, is_list=True)


def _without_unlabelled(table: FileTable, remarks: list[str | Advice]) -> FileTable:
    """The table without the rows whose class is withheld, as in a competition's test split."""
    kept = [row.position for row in table.rows if row.get("reference") or row.get("votes")]
    if not table.column("reference").classes or not 0 < len(kept) < table.row_count:
        return table
    remarks.append(f"Left out, for want of a label: {counted(table.row_count - len(kept), 'row')}.")
    return table.only_rows(kept)


def _relabelled(
    table: FileTable, relabel: Mapping[str, str], remarks: list[str | Advice]
) -> FileTable:
    """The table with labels renamed, and without the rows whose label was renamed to nothing."""
    # The user may rename a class by its number, though the table now has the class's name.
    by_alias = {alias: label for label, aliases in table.aliases.items() for alias in aliases}
    pairs = ((whole_number(old), new) for old, new in relabel.items())
    relabel = {by_alias.get(alias_for(old), old): new for old, new in pairs}
    new_names = {folded(old): new for old, new in relabel.items()}
    references = table.columns_of_list("reference")
    names = [*references, *table.columns_of_list("option"), *table.columns.keys() & {"votes"}]
    seen: set[str] = set()

    def new_labels(row: FileRow, name: str) -> list[str]:
        is_list = name in ("option", "votes") or table.column(name).is_list
        old = split_list(row.raw(name), LIST_SEPARATORS if is_list else "\n|")
        # A letter means a place in the row's options as they were before any was dropped.
        offered = split_list(row.raw("option"))
        old = [named_option(label, offered) or label for label in old]
        keys = [folded(whole_number(label)) for label in old]
        seen.update(keys)
        return [new_names.get(key, label) for key, label in zip(keys, old, strict=True)]

    kept = []
    for row in table.rows:
        right = [label for name in references for label in new_labels(row, name)]
        if all(right or multimode(new_labels(row, "votes"))):
            kept.append(row.position)
    if not kept:
        raise table.file.fault("the label of every row is dropped", table.place)
    relabelled = table
    for name in names:
        cells = ["\n".join(filter(None, new_labels(row, name))) for row in table.rows]
        relabelled = relabelled.with_column(name, cells=cells)
    if dropped_rows := table.row_count - len(kept):
        dropped = listed([old for old, new in relabel.items() if not new and folded(old) in seen])
        remarks.append(f"Left out, for the label {dropped}: {counted(dropped_rows, 'row')}.")
    if classes := table.column("reference").classes:
        seen.update(map(folded, classes))
        new_classes = dict.fromkeys(new_names.get(folded(name), name) for name in classes)
        relabelled = relabelled.with_column("reference", classes=[*filter(None, new_classes)])
    if unused := [old for old in relabel if folded(old) not in seen]:
        remarks.append(f"No row has the label {listed(unused)}.")
    # An old name stays an alias, so that a reply with the old name is still understood.
    aliases: dict[str, list[str]] = defaultdict(list)
    for label, others in table.aliases.items():
        aliases[folded(new_names.get(label, label))] += others
    for old, new in relabel.items():
        aliases[folded(new)].append(alias_for(old))
    return replace(relabelled.only_rows(kept), aliases=aliases)
