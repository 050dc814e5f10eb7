"""`Query`: what is measured. Every page, command, function and export takes one.

This module loads no pandas, because the commands read their options from it as they start.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote, unquote, urlencode

from emoeval.errors import Advice, EmoevalError
from emoeval.formatting import counted
from emoeval.kinds import Pack
from emoeval.records import PassRule, Protocol, ReaderRule, Unreadable
from emoeval.scoring.protocol import TOLERANT_VERSION
from emoeval.version import __version__

RESAMPLES = 2000
# A filter with this prefix is computed on only the items that the earlier filters leave.
THEN = "then:"
ANY_RUN = "*"  # as `shared`: pick the run whose shared items have the most answers
NO_CLUSTER = "none"  # as `cluster`: treat the items as independent
PROTOCOL_SETTINGS = ("reader", "unreadable", "pass_rule")
# The settings whose key in a link, or whose flag, differs from their name in Python.
KEYS = {"pass_rule": "pass", "filters": "filter", "search": "q", "models": "model"}


class BadSetting(EmoevalError):
    """A setting of a query that does not apply to its pack."""

    def __init__(self, message: str | Advice, setting: str, filters: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.setting = setting
        self.filters = filters  # the filters at fault, where the setting is "filters"


def _option(description: str, takes: Any = str, metavar: str | None = None) -> Any:
    """A field that the commands offer as a flag, and the Python functions as a keyword."""
    metadata = {"help": description, "takes": takes, "metavar": metavar}
    return field(default=() if takes == list[str] else "", metadata=metadata)


@dataclass(frozen=True)
class Query:
    """An empty setting means the pack's default. `Library.settle` checks the other settings."""

    pack: str = ""
    filters: tuple[str, ...] = _option("As in a link, such as `tag:sex:female`.", list[str], "F")
    reader: str = _option("How replies are read. Default: tolerant, unless published.", ReaderRule)
    unreadable: str = _option("What an unreadable reply counts. Default: the pack's.", Unreadable)
    pass_rule: str = _option("Which pass is scored. Default: the pack's.", PassRule)
    judge: str = _option("Whose marks score open answers. Default: who has marked most.")
    read_by: str = _option("Whose readings of unreadable replies count.", metavar="WHO")
    partner: str = _option("Whose talks count. Default: the partner of most.")
    metric: str = _option("Such as uar, macro_f1, ece, pearson or ccc.", metavar="M")
    cluster: str = _option("The tag to resample, or `none`. Default: the pack's.", metavar="TAG")
    # Names a run. Only its items are kept, less the few that other runs lack. True is `ANY_RUN`.
    shared: str = _option("Keep to the items that the runs share.")

    def __post_init__(self) -> None:
        if not isinstance(self.shared, str):
            object.__setattr__(self, "shared", ANY_RUN if self.shared else "")

    @classmethod
    def of(cls, pack: str, **options: Any) -> Self:
        """From a command's or a function's options, where None means that one was not given."""
        given = {name: value for name, value in options.items() if value}
        filters = given.pop("filters", ())
        return cls(pack, (filters,) if isinstance(filters, str) else tuple(filters), **given)

    def cluster_in(self, pack: Pack) -> str:
        """The tag whose values are resampled. Empty if no two of the pack's items share a value."""
        if self.cluster == NO_CLUSTER:
            return ""
        tag = self.cluster or pack.cluster
        values = [value for item in pack.items if (value := item.tags.get(tag))]
        return tag if len(set(values)) < len(values) else ""

    @property
    def rescores(self) -> bool:
        """Whether the query, once settled, scores replies differently from its pack's default."""
        return bool(self.reader or self.unreadable or self.pass_rule or self.read_by)

    def protocol(self, pack: Pack) -> Protocol:
        return pack.protocol.changed(**{name: getattr(self, name) for name in PROTOCOL_SETTINGS})

    def settings_but(self, *used: str) -> list[str]:
        """The link keys of the settings that have a value, other than those in `used`."""
        return [
            KEYS.get(name, name) for name in OPTIONS if getattr(self, name) and name not in used
        ]

    def without(self, fault: BadSetting) -> Self:
        """The query without the setting, or the filters, that raised this error."""
        if fault.setting == "filters":
            kept = (text for text in self.filters if text not in fault.filters)
            return replace(self, filters=tuple(kept))
        cleared: dict[str, Any] = {fault.setting: ""}
        return replace(self, **cleared)

    def filters_for(self, *narrowing: str) -> tuple[str, ...]:
        """The filters that select this query's items, followed by the filters in `narrowing`."""
        filters, sharing = self.filters, [token("common", self.shared)] if self.shared else []
        for step in (sharing, narrowing):
            if step and filters:
                filters += (THEN + step[0], *step[1:])
            else:
                filters += tuple(step)
        return filters

    def link(self, **keys: Any) -> str:
        """The address of this query in the app, with a page's own keys, such as `tab`."""
        return address({"tab": "explore"} | vars(self) | keys)

    def signature(self, pack: Pack, measured: Pack | None = None) -> str:
        """All that a score depends on, for a paper to cite.

        `measured` is the pack with only the query's items, if the query leaves any out.
        """
        protocol = self.protocol(pack)
        parts: dict[str, object] = {
            "pack": f"{pack.name}@{pack.fingerprint}",
            "metric": self.metric or pack.metric,
        }
        parts |= pack.kind.signature_fields(self.judge, self.partner)
        parts["reader"] = protocol.reader
        parts["read-by"] = self.read_by
        parts["unreadable"] = protocol.unreadable
        parts["pass"] = protocol.pass_rule
        if protocol.reader != "strict":
            parts["reader-version"] = TOLERANT_VERSION
        parts["emoeval"] = __version__
        parts["filter"] = ",".join(map(_escaped_for_signature, self.filters))
        if measured:
            parts["items"] = f"{len(measured.items)}@{measured.fingerprint}"
        parts["cluster"] = self.cluster_in(measured or pack)
        if self.metric or parts["cluster"]:
            parts["resamples"] = RESAMPLES
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value)

    def items_sentence(self, pack: Pack, measured: Pack, filters_in_words: str) -> str:
        """What a methods paragraph or a table says of the choice of items, if any was made."""
        conditions = []
        if self.filters:
            conditions.append(f"match the filter “{filters_in_words}”")
        if self.shared:
            conditions.append("the runs share")
        if not conditions:
            return ""
        return (
            f"Of the pack’s {counted(len(pack.items), 'item')}, we kept the "
            f"{len(measured.items):,} that {' and that '.join(conditions)}."
        )


OPTIONS = {each.name: each.metadata for each in fields(Query) if each.metadata}
# The options that only matter where runs are ranked or compared.
RANKING_OPTIONS = ("metric", "cluster")


def token(name: str, *arguments: object) -> str:
    """A filter as it is written in a link, such as `tag:age:teen`."""
    escaped = (str(each).replace("%", "%25").replace(":", "%3A") for each in arguments)
    return ":".join((name, *escaped))


def parse_token(text: str) -> tuple[str, list[str]]:
    """A filter's name and its arguments."""
    name, *arguments = text.removeprefix(THEN).split(":")
    return name, [unquote(argument) for argument in arguments]


def _escaped_for_signature(text: str) -> str:
    """A filter with the characters escaped that would end a signature's field or its line."""
    return re.sub(r"[|,`]|[^\S ]", lambda found: quote(found[0]), text)


def address(keys: Mapping[str, Any]) -> str:
    """A link, relative to the app. A key with no value is left out."""
    endings = []
    for name, value in keys.items():
        if name == "runs" and value is not None:  # an empty list of runs is not the usual runs
            endings.append(link_ending(name, ",".join(value)))
        elif value:
            values = [value] if isinstance(value, str) else value
            endings += (link_ending(KEYS.get(name, name), each) for each in values)
    return "?" + "".join(endings).removeprefix("&")


@lru_cache(maxsize=4096)
def link_ending(key: str, value: str) -> str:
    """The text "&key=value". For a chart's many marks, appending is quicker than a new link."""
    return "&" + urlencode({key: value}, safe=",:")
