"""A `View` is the app's address, parsed. The address is the only state that a page has."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self
from urllib.parse import parse_qs

from emoeval.analysis.query import KEYS, Query, address

_NO_QUERY = Query()


@dataclass(frozen=True)
class AnalyseView:
    look: str = ""  # which page: one of `selection.LOOKS`
    run: str = ""
    versus: str = ""
    cells: str = ""  # "shares" shows a confusion matrix as shares, not counts


@dataclass(frozen=True)
class ProfileView:
    models: tuple[str, ...] = ()
    x: str = ""  # with `y`, the two columns of the table to plot
    y: str = ""


@dataclass(frozen=True)
class CodingView:
    queue: str = ""  # the run whose errors are being tagged
    sample: str = ""
    seed: str = ""
    below: str = ""
    annotator: str = ""


@dataclass(frozen=True)
class JudgeView:
    after: str = ""  # the hash of the last answer that the user skipped
    redo: str = ""  # the hash of an answer to mark again


@dataclass(frozen=True)
class ExportView:
    columns: str = ""
    also: tuple[str, ...] = ()
    tagged_by: str = ""


@dataclass(frozen=True)
class PlayView:
    round: str = ""  # the seed that draws the items
    drawn: tuple[str, ...] = ()  # the ids of the round's items, in order
    said: str = ""  # the player's answers so far, with commas between
    beat: str = ""  # a friend's score


@dataclass(init=False, unsafe_hash=True)
class View:
    """A query, the keys that several pages use, and a group of keys for each page.

    A view is made from flat keys, as an address has them, and read by group. For example,
    `View(pack="meld", look="pair").analyse.look` is "pair". docs/app.md describes each key.
    """

    tab: str = "explore"
    item: str = ""
    runs: tuple[str, ...] | None = None  # None leaves the choice to the page
    sort: str = ""
    search: str = ""
    query: Query = _NO_QUERY
    blind: str = ""
    by: str = ""
    analyse: AnalyseView = AnalyseView()
    show: str = ""
    profile: ProfileView = ProfileView()
    coding: CodingView = CodingView()
    judging: JudgeView = JudgeView()
    export: ExportView = ExportView()
    play: PlayView = PlayView()

    def __init__(self, **keys: Any) -> None:
        if unknown := keys.keys() - _DEFAULTS.keys():
            raise TypeError(f"An address has no key {min(unknown)!r}.")
        self._keys = _DEFAULTS | keys
        for field in fields(self):
            if names := _keys_in(field.default):
                group: Any = type(field.default)
                setattr(self, field.name, group(**{name: self._keys[name] for name in names}))
            else:
                setattr(self, field.name, self._keys[field.name])

    @classmethod
    def parse(cls, link: str) -> Self:
        given = parse_qs(link.removeprefix("?"), keep_blank_values=True)
        keys: dict[str, Any] = {}
        for name, default in _DEFAULTS.items():
            if values := given.get(KEYS.get(name, name)):
                if name == "runs":
                    values = ",".join(values).split(",")
                keys[name] = values[0] if isinstance(default, str) else tuple(filter(None, values))
        return cls(**keys)

    @property
    def pack(self) -> str:
        return self.query.pack

    def changed(self, **keys: Any) -> Self:
        return type(self)(**self._keys | keys)

    def link(self, **changes: Any) -> str:
        """The address of this view with some changes, relative to the app."""
        return address(self._keys | changes)

    def unfiltered(self) -> Self:
        return self.changed(item="", search="", filters=())


def _keys_in(default: object) -> Mapping[str, Any]:
    """The keys in a group, with their defaults. Empty for a plain field, such as `tab`."""
    return getattr(default, "__dict__", {})


# Every key of an address, in the order in which a link has them.
_DEFAULTS: dict[str, Any] = {"tab": "explore", "pack": ""}
for _field in fields(View):
    _DEFAULTS |= _keys_in(_field.default) or {_field.name: _field.default}
