"""The user's options for reading a table, such as which of its columns is the reference."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple, Self

from emoeval.errors import EmoevalError, unknown
from emoeval.imports.text import tidied
from emoeval.kinds.pack import FOLDERS


class TableLayout(NamedTuple):
    # For each of our columns, one of the file's, or a pattern such as dia{Dialogue_ID}.mp4.
    columns: Mapping[str, str] = MappingProxyType({})
    rate: Sequence[str] = ()  # columns of references to rate
    scale: tuple[float, float] | None = None
    kind: str = ""
    holds: Literal["items", "answers", ""] = ""  # empty if the columns are to decide
    header: Mapping[str, str] = MappingProxyType({})  # fields of the pack, such as its licence
    annotator: str = ""  # who wrote the notes, where a file does not say
    relabel: Mapping[str, str] = MappingProxyType({})  # old label to new; "" drops its items
    names: Sequence[str] = ()  # of the labels 0, 1, 2…
    has_header: bool = True
    table: str = ""  # among several tables, the file that has the items

    @classmethod
    def of(
        cls,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        rate: Sequence[str] | str | None = None,
        scale: Sequence[float] | str | None = None,
        kind: str | None = None,
    ) -> Self:
        """The layout from options as the user typed them, checked."""
        if kind and kind not in FOLDERS:
            raise unknown("kind", kind, FOLDERS)
        rated = [rate] if isinstance(rate, str) else list(rate or ())
        sources = _one_source_each(columns or {})
        return cls(sources, rated, _parsed_scale(scale) if scale else None, kind or "")

    def with_labels(
        self, relabel: Mapping[str, str] | None, names: Iterable[str] | str | PathLike[str] | None
    ) -> Self:
        """The layout with new names for labels. `names` is a list, or a file with one a line."""
        if isinstance(names, str | PathLike):
            try:
                names = Path(names).expanduser().read_text("utf-8-sig").rstrip().splitlines()
            except (OSError, ValueError) as error:
                raise EmoevalError(f"{names} cannot be read as UTF-8 text ({error}).") from error
        listed = [tidied(str(name)) for name in (() if names is None else names)]
        if "" in listed:
            raise EmoevalError(f"The names of the labels have none for {listed.index('')}.")
        pairs = (relabel or {}).items()
        renamed = {tidied(str(old)): tidied("" if new is None else str(new)) for old, new in pairs}
        return self._replace(relabel=renamed, names=listed)

    @property
    def is_given(self) -> bool:
        """Whether the user has said anything about a table of items."""
        return bool(self.columns or self.rate or self.scale or self.kind or self.table)

    @property
    def gives_references(self) -> bool:
        """Whether the user has named columns of references or options, or the kind of pack."""
        fields = (field.lower() for field in self.columns)
        return bool(self.rate or self.kind) or any(x.startswith(("ref", "opt")) for x in fields)


AS_NAMED = TableLayout()  # the user has said nothing


def _one_source_each(columns: Mapping[str, str | Sequence[str]]) -> dict[str, str]:
    """One column or pattern a field. Several columns become `option 1`…, or an id "{a}/{b}"."""
    sources = {}
    for field, given in columns.items():
        several = list(map(str, given)) if isinstance(given, list | tuple) else [str(given)]
        name = field.lower().removesuffix("s")
        if len(several) == 1:
            sources[field] = several[0]
        elif name in ("option", "reference", "label"):
            sources |= {f"{name} {n}": source for n, source in enumerate(several, start=1)}
        elif name in ("id", "item", "source_id", "media"):
            sources[field] = "/".join(f"{{{source}}}" for source in several)
        else:
            raise EmoevalError(f"{field} can come from one column only, not {len(several)}.")
    return sources


def _parsed_scale(given: Sequence[float] | str) -> tuple[float, float]:
    """The two ends of a scale, from a pair of numbers or from text such as "-3,3"."""
    ends = re.split(r",| to ", given.replace("−", "-")) if isinstance(given, str) else given
    try:
        low, high = map(float, ends)
    except ValueError:
        low = high = 0
    if not (low < high and math.isfinite(high - low)):
        raise EmoevalError(
            f"{given!r} is no scale. Give its lowest and highest rating, as in -3,3."
        )
    low, high = (int(end) if end.is_integer() else end for end in (low, high))
    return low, high
