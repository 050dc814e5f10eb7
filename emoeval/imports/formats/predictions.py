"""What a row of a table of answers predicts: a reply, class numbers, probabilities or ratings."""

import math
import re
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from emoeval.formatting import listed
from emoeval.imports.layout import TableLayout
from emoeval.imports.match.items import Matcher
from emoeval.imports.tables.columns import ABSENT, EXPORTED, FileRow, FileTable, column_names
from emoeval.imports.tables.labels import PRINTED_LIST, alias_for, class_numbers, split_list
from emoeval.imports.tables.sources import ANSWER_FIELDS, ITEM_FIELDS
from emoeval.imports.text import decimal_number, folded, refuse_accounting_negative, words
from emoeval.kinds import Pack
from emoeval.scoring.options.naming import class_scores, option_named

PROBABILITY_PREFIX = re.compile(r"p(?:rob|robability)?[ _]", re.IGNORECASE)
# The words that mark pred_valence or valence_pred as the prediction beside a reference, valence.
_MARKS = "pred|preds|predicted|prediction|hat|est|estimate|output"
_MARK = re.compile(rf"^(?:{_MARKS})[ _]|[ _](?:{_MARKS})$", re.IGNORECASE)
# A regressor's one number, as pandas saves an array or a tensor: [1.5], or tensor([1.5]).
_WRAPPED_NUMBER = re.compile(r"(?:tensor\()?\[*+([\d\s.eE+-]++)\]*+\)?")
# How a classifier's printed output starts: as a list of dicts, or as a dict with scores.
_CLASSIFIER_OUTPUT = re.compile(r"""\[[\[\s]*+\{|\{.*["']scores["']""")
_LONGEST_OUTPUT = 10_000  # no classifier's output is longer, so a longer reply is not parsed
_ROUNDING = 0.01  # as a share of the scale, how far a copied reference may be from the pack's
_MOSTLY = 0.9  # the share of ratings that must agree, as the pack may have corrected a few


def _probability_columns(table: FileTable) -> dict[str, str]:
    """The option of each column such as p_sad. Empty if there is just one, such as p_correct."""
    options = {}
    for name, column in table.columns.items():
        if PROBABILITY_PREFIX.match(name) and name != "p value":
            # The heading has the option's own spelling, unless the user renamed another column.
            spelled = column.heading if column_names([column.heading]) == [name] else name
            options[name] = PROBABILITY_PREFIX.sub("", spelled, count=1).strip()
    return options if len(options) > 1 else {}


def has_answers(table: FileTable) -> bool:
    """Whether the table names items and gives answers to them, whatever their pack."""
    names = table.columns.keys()
    # Beside a reference, p_ columns are more likely the tags of items.
    has_probabilities = bool(_probability_columns(table)) and "reference" not in names
    has_predictions = "reply" in names or has_probabilities or {"label", "scores"} <= names
    return table.has_ids and has_predictions


class Predictions:
    """Reads the rows of one table of answers, in the terms of the pack that they answer."""

    def __init__(self, table: FileTable, layout: TableLayout, pack: Pack | None) -> None:
        items = pack.items if pack else ()
        offered = (option for item in items for each in item.options.values() for option in each)
        self._options = list({(x.label, x.aliases): x for x in offered}.values())
        self._rated = {folded(label): label for item in items for label in item.rated_labels}
        self._reply_for_nothing = items[0].reply_for_empty_cell() if items else ""
        self._relabel = {folded(old): new for old, new in layout.relabel.items() if new}
        self._by_alias = {alias: x.label for x in self._options for alias in x.aliases}
        self._by_alias |= {alias_for(str(n)): name for n, name in enumerate(layout.names)}
        self._is_exported = EXPORTED.issubset(table.columns)
        self._label = lru_cache(self._label_meant)
        self.table = table
        self.remarks: list[str] = []
        self.ambiguity = ""  # why the table cannot be read, though it seems to have predictions
        # For each column of probabilities or ratings, the label as its heading gives it.
        self.number_columns = _probability_columns(table)
        if table.has_ids and not has_answers(table) and not self.number_columns:
            if pack:
                self._take_columns_named_as_labels(pack, layout)
            if table.file.chosen and not self.number_columns and (pack or layout.holds):
                self._take_only_other_column(layout)

    @property
    def are_there(self) -> bool:
        return has_answers(self.table) or (self.table.has_ids and bool(self.number_columns))

    def _take_columns_named_as_labels(self, pack: Pack, layout: TableLayout) -> None:
        """Take the columns that are named as the pack's ratings or options for the predictions."""

        def is_label(heading: str) -> bool:
            label = self._relabel.get(folded(heading), heading)
            return folded(label) in self._rated or bool(option_named(label, self._options))

        headings = {name: column.heading for name, column in self.table.columns.items()}
        marked = {name: _MARK.sub("", x) for name, x in headings.items() if _MARK.search(x)}
        has_marks = any(map(is_label, marked.values()))  # output_tokens marks no label
        labels = {name: x for name, x in (marked if has_marks else headings).items() if is_label(x)}
        if len(labels) < (1 if len(self._rated) == 1 else 2):
            return
        self.number_columns = labels
        covered = {option_named(self._label(label), self._options) for label in labels.values()}
        if lacking := [each.label for each in self._options if each.label not in covered]:
            self.remarks.append(f"it has no column for {listed(list(dict.fromkeys(lacking)))}")
        if not has_marks and self._may_be_references(Matcher(pack), layout):
            names = list(labels.values())
            self.ambiguity = (
                f"{listed(names)} may hold the references of {pack.name}, and not predictions; "
                f"rename each column of predictions as in pred_{names[0]}"
            )

    def _may_be_references(self, matcher: Matcher, layout: TableLayout) -> bool:
        """Whether a column such as `valence` may be the reference, with the prediction elsewhere.

        True if `valence` repeats the pack's references, or if a column such as `valence_model`
        is there and differs from the references.
        """
        others = self._other_columns(layout)
        for name, label in self.number_columns.items():
            for other in others:
                is_rival = words(name) in words(other)
                if is_rival and not self._repeats_references(matcher, other, label):
                    return True
        if self.table.file.chosen and not others:
            return False  # the user gave this file, and nothing else in it can be the prediction
        columns = self.number_columns.items()
        return all(self._repeats_references(matcher, name, label) for name, label in columns)

    def _repeats_references(self, matcher: Matcher, name: str, label: str) -> bool:
        """Whether a column has the pack's references for `label`: every 0 or 1, or most ratings."""
        low, high = matcher.pack.scale
        label = self._label(label)
        option, agreements = option_named(label, self._options), []
        for row in self.table.rows:
            item = matcher.by_id(row.get("item")) or matcher.by_id(row.get("source id"))
            if not item or not row.get(name):
                continue
            number = decimal_number(row.get(name))
            if option:
                agreements.append(number == (option in item.right_labels))
            else:
                reference = item.reference.get(self._rated.get(folded(label), ""), math.nan)
                agreements.append(abs(number - reference) <= _ROUNDING * (high - low))
        # A label is mostly absent, so even a poor classifier agrees on most rows of 0 and 1.
        needed = 1 if option else _MOSTLY
        return bool(agreements) and sum(agreements) >= needed * len(agreements)

    def _other_columns(self, layout: TableLayout) -> list[str]:
        """The columns that are not ours, not in `number_columns`, and not in a user's pattern."""
        used = {*ITEM_FIELDS, *ANSWER_FIELDS} - {"label", "reference"} | {*self.number_columns}
        patterns = folded(" ".join(layout.columns.values()))
        return [
            name
            for name, column in self.table.columns.items()
            if name not in used and f"{{{folded(column.heading)}}}" not in patterns
        ]

    def _take_only_other_column(self, layout: TableLayout) -> None:
        """Take a column for the replies if the table has no other, beside its ids."""
        if len(others := self._other_columns(layout)) == 1:
            heading = self.table.columns[others[0]].heading
            self.remarks.append(f"its column {heading} is taken for the replies")
            self.table = self.table.renamed({"reply": others[0]})

    def of(self, row: FileRow) -> tuple[str | None, dict[str, float], str]:
        """The row's `reply`, `numbers` and `likeliest`, as an `Entry` has them."""
        reply = row.raw("reply")
        # Where several labels may apply, a label's cell must be filled, unless there is a reply.
        may_be_blank = reply is not ABSENT or not self._reply_for_nothing
        cells = {label: row.raw(name) or "" for name, label in self.number_columns.items()}
        numbers = self._numbers(cells, may_be_blank)
        if self._is_exported:
            return reply, numbers, ""
        if (reply or "scores" in row.columns) and (scores := _classifier_scores(row)):
            numbers = self._numbers({label: str(score) for label, score in scores.items()})
            return "", numbers, max(numbers, key=numbers.__getitem__)
        if reply and len(self._rated) == 1:
            refuse_accounting_negative(row.get("reply"))
            wrapped = _WRAPPED_NUMBER.fullmatch(reply)
            if not math.isnan(rating := decimal_number(wrapped[1] if wrapped else reply)):
                return "", dict.fromkeys(self._rated.values(), rating), ""
        if reply is not ABSENT and not (numbers or row.get("error") or row.get("finish reason")):
            reply = self._in_words(reply)
        return reply, numbers, ""

    def _in_words(self, reply: str | None) -> str | None:
        """A reply with its class numbers named and its labels renamed. Prose stays as it is."""
        cell = (reply or "").strip()
        if cell in ("", "[]"):
            return self._reply_for_nothing or reply
        if not self._options:
            return reply
        if self.table.columns["reply"].is_list or PRINTED_LIST.fullmatch(cell):
            labels = split_list(cell)
        else:
            labels = class_numbers(cell) or [cell]
        named = list(map(self._label, labels))
        return reply if named == [cell] else ", ".join(named)

    def _label_meant(self, given: str) -> str:
        """The pack's label for a class number, or for a label that the user has renamed."""
        label = self._by_alias.get(alias_for(folded(given)), given) if given.isdecimal() else given
        if not self._relabel:
            return label
        return self._relabel.get(folded(given)) or self._relabel.get(folded(label), label)

    def _numbers(self, cells: Mapping[str, str], may_be_blank: bool = False) -> dict[str, float]:
        """The rating or the probability in each label's cell."""
        numbers: dict[str, float] = {}
        for name, cell in cells.items():
            number = decimal_number(cell)
            if not 0 <= number <= 1:
                if may_be_blank and cell.strip().lower() in ("", "nan"):
                    continue
                number = self._percentage_or_rating(name, cell.strip())
            label = self._label(name)
            numbers[label] = numbers.get(label, 0) + number  # labels may have been merged
        return numbers

    def _percentage_or_rating(self, name: str, cell: str) -> float:
        """The number in a cell that is no plain probability. Raises ValueError if it has none."""
        number = decimal_number(cell[:-1]) / 100 if cell.endswith("%") else decimal_number(cell)
        if folded(name) not in self._rated and not 0 <= number <= 1:
            raise ValueError(f"the probability of {name} is {cell!r}, not a number from 0 to 1")
        if math.isnan(number):
            raise ValueError(f"its {name} is {cell!r}, not a number")
        return number


def _classifier_scores(row: FileRow) -> dict[str, object] | None:
    """Each class's score, from the columns `labels` and `scores` or from a list in the reply."""
    if row.get("scores") and row.raw("reply") is ABSENT:
        scores = re.findall(r"[\d.eE+-]+", row.get("scores"))
        return class_scores({"labels": split_list(row.raw("label")), "scores": scores})
    if _CLASSIFIER_OUTPUT.match(reply := row.get("reply")[:_LONGEST_OUTPUT]):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return class_scores(literal_eval(reply))
    return None
