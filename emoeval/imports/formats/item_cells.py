"""What a table's items ask, and how each row's options, ratings or rubric are read."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from statistics import fmean, multimode
from typing import Any, NamedTuple

from emoeval.errors import Advice, advised
from emoeval.formatting import listed
from emoeval.imports.layout import TableLayout
from emoeval.imports.options import named_option
from emoeval.imports.tables.columns import FileRow, FileTable
from emoeval.imports.tables.labels import LIST_SEPARATORS, split_list
from emoeval.imports.text import (
    decimal_number,
    folded,
    refuse_accounting_negative,
    whole_number,
    words,
)
from emoeval.kinds import Item
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.kinds.intensity.item import IntensityItem, Rating
from emoeval.kinds.labels.item import MOST_LABELS, LabelsItem
from emoeval.kinds.open.item import OpenItem
from emoeval.records import Criterion, Option
from emoeval.scoring.options.naming import option_named

EQ_BENCH_SCALE = (0, 10)
RUBRIC_SCALE = (1, 5)
MOST_OPTIONS = 26

# The noun for the question, by a prefix in the references' heading: EmoClass gives "emotion".
_NOUNS = {"emo": "emotion", "senti": "sentiment", "mood": "mood", "intent": "intent"}
_NUMBERS = r"^[-−+]?[\d.,]*\d(?:[eE][-+]?\d+)?$"
_VOTES = r"[|;\n]|\D,|^\["  # a cell with a list, and not a count such as "1,204"
_BARE_HEADINGS = ("", "reference", "label", "labels")
_USUAL_RUBRIC = "Quality: How well does the reply do what a good reply should?"


class RowReader(NamedTuple):
    """How the rows of one table become items."""

    item: Callable[..., Item]  # takes a row, and the fields that every item has
    columns: Sequence[str]  # the columns that `item` reads
    question: str = ""  # for a row that has none
    header: dict[str, Any] = {}  # fields of the pack
    remarks: Sequence[str | Advice] = ()
    inferred_options: Sequence[str] = ()  # the options, where the table gives none
    infers_scale: bool = False


def _list_members(
    row: FileRow, columns: Sequence[str], separators: str = LIST_SEPARATORS
) -> list[str]:
    """A row's list: the cell of each numbered column, or the members of its one cell."""
    if len(columns) > 1 or any(" " in column for column in columns):
        return list(map(row.get, columns))
    return [each for column in columns for each in split_list(row.raw(column), separators)]


def row_reader(table: FileTable, layout: TableLayout) -> RowReader:
    kind = layout.kind or _kind_by_columns(table, layout)
    readers = {
        "intensity": _ratings_reader,
        "open": _open_reader,
        "choice": _choice_reader,
        "labels": _labels_reader,
    }
    if kind not in readers or (layout.rate and readers[kind] is not _ratings_reader):
        raise ValueError(f"these columns cannot make a pack of the kind {kind}")
    return readers[kind](table, layout)


def _kind_by_columns(table: FileTable, layout: TableLayout) -> str:
    references = table.columns_of_list("reference")
    if layout.rate:
        return "intensity"
    if table.columns_of_list("option"):
        return "choice"
    if table.columns_of_list("label") or (layout.scale and references):
        return "intensity"
    if not references and "votes" not in table.columns:
        return "open"
    if table.column("reference").is_list:
        return "labels"
    return "intensity" if _holds_fractions(table) else "choice"


def _holds_fractions(table: FileTable) -> bool:
    """Whether the references are numbers, not all whole, which no classes would be."""
    cells = [whole_number(cell) for cell in table.texts("reference") if cell]
    for cell in cells:
        refuse_accounting_negative(cell)
    if table.column("reference").classes or not table.mostly_matches("reference", _NUMBERS):
        return False
    listing = [cell for cell in cells if "," in cell]
    if listing and all(re.fullmatch(r"\d\d?(?:, ?(?:0|[1-9]\d?))*", cell) for cell in cells):
        problem = f"a reference such as {listing[0]!r} may be several labels or one rating;"
        command = "add --names FILE or --kind labels, or else --kind intensity"
        page = "pick the names of its labels, or choose “Several labels” or “Ratings”"
        raise ValueError(advised(problem, command=command, page=page))
    return any(decimal_number(cell) % 1 > 0 for cell in cells)


class _TableOptions:
    """A table's options: each row's own, or else those among all its references and votes."""

    def __init__(self, table: FileTable, several: bool, votes: list[str]) -> None:
        """`several` says that several options may apply. `votes` is the column of votes, if any."""
        self._option_columns = table.columns_of_list("option") or table.columns_of_list("label")
        self._reference_columns = table.columns_of_list("reference")
        self._has_aliases = table.mostly_matches("aliases", ":")
        self._options_for = lru_cache(partial(_with_aliases, table.aliases))
        # With no options to check against, a comma may be part of a label, so it does not split.
        self._separators = LIST_SEPARATORS if self._option_columns or several else "\n|"
        self.columns = [*self._option_columns, *self._reference_columns, *votes]
        if self._has_aliases:
            self.columns.append("aliases")
        if not (self._reference_columns or votes):
            raise ValueError("it has no column of references")
        self.inferred = [] if self._option_columns else self._infer(table, several, votes)

    def _infer(self, table: FileTable, several: bool, votes: list[str]) -> list[str]:
        """The options of a table that lists none: its declared classes, or the labels in use."""
        used = []
        for row in table.rows:
            used += _list_members(row, self._reference_columns, self._separators)
            used += _list_members(row, votes)
        labels = table.column("reference").classes or _distinct_names([*map(whole_number, used)])
        options = [label for label in labels if not several or folded(label) != "none"]
        most = MOST_LABELS if several else MOST_OPTIONS
        if not 2 <= len(options) <= most:
            problem = (
                f"its references have {len(labels):,} different values ({listed(labels)}), "
                f"and options need 2 to {most}; give the options, or name ratings"
            )
            raise ValueError(advised(problem, command="with --rate", page="in the list of columns"))
        return options

    @property
    def remarks(self) -> list[str | Advice]:
        inferred = ", ".join(self.inferred)
        remark = f"Its options are taken to be {inferred}."
        if inferred and all(len(x) == 1 or x.lstrip("-").isdecimal() for x in self.inferred):
            command = "use --relabel or --names; for ratings, use --rate."
            page = "type their names, or take the column for a rating."
            return [advised(f"{remark} To offer words,", command=command, page=page)]
        return [remark] if inferred else []

    def _option_cells(self, row: FileRow) -> list[str]:
        """The row's options. Empty cells are kept, since a letter names a column."""
        return self.inferred or _list_members(row, self._option_columns)

    def offered(self, row: FileRow) -> tuple[Option, ...]:
        if len(labels := tuple(filter(None, self._option_cells(row)))) < 2:
            raise ValueError("it needs at least two options, one a column or separated by |")
        return self._options_for(labels, row.get("aliases") if self._has_aliases else "")

    def references(self, row: FileRow) -> list[str]:
        """The row's references as it writes them. An option such as "sad, but calm" stays whole."""
        columns = self._reference_columns
        if len(columns) == 1 and named_option(row.get(columns[0]), self._option_cells(row)):
            return [row.get(columns[0])]
        return list(filter(None, _list_members(row, columns, self._separators)))

    def labels_of(self, row: FileRow, names: Sequence[str], what: str) -> tuple[str, ...]:
        """The options with these labels, letters or aliases. An error calls each name `what`."""
        offered, labels = self.offered(row), []
        for name in names:
            label = named_option(name, self._option_cells(row))
            label = label or option_named(whole_number(name.removesuffix(".")), offered)
            if not label:
                options = ", ".join(option.label for option in offered)
                raise ValueError(
                    f"the {what} {name!r} is neither one of the options ({options}) nor its letter"
                )
            labels.append(label)
        return tuple(labels)


def _choice_reader(table: FileTable, layout: TableLayout) -> RowReader:
    has_votes = table.column("votes").is_list or table.mostly_matches("votes", _VOTES)
    votes = ["votes"] if has_votes else []
    options = _TableOptions(table, several=False, votes=votes)

    def item(row: FileRow, **fields: Any) -> Item:
        right = tuple(dict.fromkeys(options.labels_of(row, options.references(row), "reference")))
        voted = options.labels_of(row, _list_members(row, votes), "vote")
        if not right and not voted:
            raise ValueError("it has no reference")
        reference = right or tuple(multimode(voted))
        part = Part(options=options.offered(row), reference=reference, votes=voted)
        return ChoiceItem(parts=(part,), **fields)

    heading = table.column("reference").heading
    nouns = (noun for start, noun in _NOUNS.items() if f" {start}" in words(heading))
    question, remarks = "", options.remarks
    if options.inferred:
        question = f"Which {next(nouns, 'label')} fits best?"
        if any(len(options.references(row)) > 1 for row in table.rows):
            fact = "Where a row has several references, any one counts as right."
            command, page = "import it with --kind labels.", "choose “Several labels”."
            remarks.append(advised(f"{fact} To ask for all of them,", command=command, page=page))
    header = {"voters": "people"} if votes else {}
    return RowReader(item, options.columns, question, header, remarks, options.inferred)


def _labels_reader(table: FileTable, layout: TableLayout) -> RowReader:
    options = _TableOptions(table, several=True, votes=[])

    def item(row: FileRow, **fields: Any) -> Item:
        offered, names = options.offered(row), options.references(row)
        if list(map(folded, names)) == ["none"] and not option_named("none", offered):
            names = []
        present = tuple(dict.fromkeys(options.labels_of(row, names, "reference")))
        return LabelsItem(offered=offered, present=present, **fields)

    question = "Which of these apply?"
    return RowReader(item, options.columns, question, {}, options.remarks, options.inferred)


def _distinct_names(names: Sequence[str]) -> list[str]:
    """Each name once, as first spelled. Words are in alphabetical order, and then numbers."""
    spellings = {folded(name): name for name in reversed(names) if name}
    # "sad." beside "sad" is a slip of the hand, and no class of its own.
    keys = [key for key in spellings if not (key.endswith(".") and key[:-1] in spellings)]
    order = sorted(keys, key=lambda key: (len(key) if key.isdecimal() else 0, key))
    return [spellings[key] for key in order]


def _with_aliases(
    old_names: Mapping[str, Sequence[str]], labels: Sequence[str], cell: str
) -> tuple[Option, ...]:
    """The options, with the aliases in `old_names` and in a cell such as "sad: down | glad: up"."""
    aliases = {}
    for label in map(folded, labels):
        aliases[label] = tuple(x for x in old_names.get(label, ()) if x not in labels)
    for entry in split_list(cell, "\n|;"):
        label, colon, others = entry.partition(":")
        if not colon or folded(label) not in map(folded, labels):
            raise ValueError(f"the aliases {entry!r} do not start with an option and a colon")
        aliases[folded(label)] += tuple(split_list(others, ","))
    return tuple(Option(label=label, aliases=aliases[folded(label)]) for label in labels)


def _ratings_reader(table: FileTable, layout: TableLayout) -> RowReader:
    labels, references = table.columns_of_list("label"), table.columns_of_list("reference")
    # Either each row names its labels, or each of these columns is a label for every row.
    rate = [table.needed_column(source) for source in layout.rate]
    if not (rate or labels):
        rate = references
    headings = (table.columns[name].heading for name in rate)
    rated = ["rating" if folded(heading) in _BARE_HEADINGS else heading for heading in headings]
    named = (column for column in table.columns if re.fullmatch("votes(?: .+)?", column))
    votes = [column for column in named if table.mostly_matches(column, r"[|;\n]|^\[")]

    def pairs(row: FileRow) -> list[tuple[str, str]]:
        """Each label that the row rates, with the cell of its reference."""
        if rate:
            return [(label, row.get(column)) for label, column in zip(rated, rate, strict=True)]
        names, cells = _list_members(row, labels), _list_members(row, references)
        if len(names) == len(references) == 1:
            cells = [row.get(references[0])]  # so that 7,5 is one number
        if len(names) != len(cells) or not any(names):
            raise ValueError("it needs labels to rate, and one reference for each")
        return list(zip(names, cells, strict=True))

    scale, remarks = layout.scale or EQ_BENCH_SCALE, []
    infers_scale = bool(rate) and not layout.scale
    if infers_scale:
        scale = _scale_spanning([cell for name in rate for cell in table.texts(name)])
        remark = (
            f"Its scale is taken to be {scale[0]} to {scale[1]}, as far as its references go. "
            "If it is wider, say so"
        )
        remarks.append(advised(remark, command="with --scale.", page="in the Scale box."))

    def item(row: FileRow, **fields: Any) -> Item:
        ratings, labelled = [], pairs(row)
        for label, cell in labelled:
            if not label:
                if cell:
                    raise ValueError(f"the reference {cell!r} has no label")
                continue
            column = f"votes {folded(label.replace('_', ' '))}"
            if len(labelled) == 1 and column not in votes:
                column = "votes"
            written = split_list(row.raw(column), "\n|;") if column in votes else []
            voted = tuple(_rating(scale, f"a vote for {label}", each) for each in written)
            if voted and not cell:
                reference = fmean(voted)
            else:
                reference = _rating(scale, f"the reference for {label}", cell)
            ratings.append(Rating(label=label, reference=reference, votes=voted))
        return IntensityItem(ratings=tuple(ratings), **fields)

    header: dict[str, Any] = {"voters": "people"} if votes else {}
    if rate or layout.scale:
        header |= {"metric": "mean-gap", "scale": scale}
    columns = [*rate, *votes] if layout.rate else [*labels, *references, *votes]
    question = "How would you rate it?" if rate else ""
    return RowReader(item, columns, question, header, remarks, infers_scale=infers_scale)


def _scale_spanning(cells: Sequence[str]) -> tuple[int, int]:
    """The narrowest scale of whole numbers for these ratings. Around zero, it is symmetric."""
    ratings = [rating for rating in map(decimal_number, cells) if not math.isnan(rating)]
    low = math.floor(min(ratings, default=0))
    high = max(math.ceil(max(ratings, default=0)), low + 1)
    reach = max(-low, high)
    return (-reach, reach) if low < 0 < high else (low, high)


def _rating(scale: tuple[float, float], what: str, cell: str) -> float:
    low, high = scale
    if not low <= (rating := decimal_number(cell)) <= high:
        raise ValueError(f"{what} is {cell!r}, not a number from {low} to {high}")
    return rating


def _open_reader(table: FileTable, layout: TableLayout) -> RowReader:
    scale = layout.scale or RUBRIC_SCALE
    if not all(isinstance(end, int) for end in scale):
        raise ValueError("a judge gives whole marks, so the scale needs whole numbers")

    def item(row: FileRow, **fields: Any) -> Item:
        written = split_list(row.raw("rubric"), "\n|") or [_USUAL_RUBRIC]
        if any(":" not in each for each in written):
            raise ValueError("write each criterion of its rubric as “Name: question”")
        pairs = (map(str.strip, each.split(":", 1)) for each in written)
        return OpenItem(
            rubric=tuple(Criterion(name=name, question=question) for name, question in pairs),
            expected=row.get("expected") or row.get("reference"),
            follow_ups=tuple(split_list(row.raw("follow ups"), "\n|")),
            **fields,
        )

    columns = ["rubric", "expected", "reference", "follow ups"]
    return RowReader(item, columns, header={"scale": scale})
