"""A workspace's items and results, as DataFrames and in a notebook.

The `typed_` functions turn the names and options that a user typed into checked objects.
"""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from html import escape
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any, TypeVar, cast
from warnings import warn

from emoeval.analysis.query import OPTIONS, RANKING_OPTIONS, Query
from emoeval.errors import EmoevalError
from emoeval.store.run_names import refuse_ambiguous
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from emoeval.analysis.extract import Extract, Picks
    from emoeval.analysis.library import Library
    from emoeval.analysis.results import Results

MOST_SHOWN = 20
_FIT_HEIGHT = "this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'"

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(function: Function, keywords: Sequence[Parameter]) -> Function:
    """Declare `keywords` in place of the function's `**options`. Others raise a TypeError."""
    *own, _ = signature(function).parameters.values()
    declared = signature(function).replace(parameters=[*own, *keywords])

    @wraps(function)
    def checked(*arguments: Any, **given: Any) -> Any:
        declared.bind(*arguments, **given)
        return function(*arguments, **given)

    checked.__signature__ = declared  # type: ignore[attr-defined]
    return cast(Function, checked)


def query_keywords(*left_out: str, only: Iterable[str] = OPTIONS) -> Callable[[Function], Function]:
    """Give a function a keyword, and a line of its docstring, for each option of a `Query`."""
    names = [name for name in only if name not in left_out]
    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in names]

    def decorate(function: Function) -> Function:
        described = "\n".join(f"    {name}: {OPTIONS[name]['help']}" for name in names)
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n{described}"
        return with_keywords(function, keywords)

    return decorate


@lru_cache(maxsize=1)
def library_at(workspace: Workspace) -> "Library":
    """The workspace's library, cached between calls. A library rereads any file that changes."""
    from emoeval.analysis.library import Library

    return Library(workspace)


def typed_query(pack: str, runs: Sequence[str] = (), items_of: str = "", **options: Any) -> Query:
    """The checked query. For conversations, the partner defaults to the model that `runs` met."""
    options["shared"] = items_of or options.get("shared")
    query, library = Query.of(pack, **options), library_at(Workspace())
    if query.shared:
        runs = [*runs, query.shared]
    refuse_ambiguous(library.workspace, pack, runs)
    return library.with_partner_of(query, runs)


def typed_extract(pack: str, picks: "Picks", **options: Any) -> "Extract":
    from emoeval.exports.files import exact_extract

    query = typed_query(pack, picks.runs or (), **options)
    return exact_extract(library_at(Workspace()), query, picks)


def _results(pack: str, runs: Sequence[str] = (), **options: Any) -> "Results":
    """The results, with a Python warning for each part of a file that could not be read."""
    found = library_at(Workspace()).results(typed_query(pack, runs, **options))
    for message in found.damage:
        warn(message, stacklevel=4)
    return found


def items(pack: str) -> "pd.DataFrame":
    """A row for each item: `item`, `source_id`, `text`, `media`, `reference`, and its tags.

    `media` is a path with the methods `audio()` and `frames()`, which load the clip for a model.
    """
    from emoeval.exports.answers import item_frame

    library = library_at(Workspace())
    return item_frame(library.pack(pack), library.media(pack))


@query_keywords(*RANKING_OPTIONS)
def results(pack: str, **options: Any) -> "pd.DataFrame":
    """A row for each run, item and sample, with the columns of `items`.

    `predicted` is the answer, written as `reference` is. The leaderboard averages `counted`.
    """
    from emoeval.exports.answers import result_frame

    with _garbage_collection_paused():
        found = _results(pack, **options)
        frame = result_frame(found).merge(items(pack))
        frame.attrs["signature"] = found.signature
    return frame


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """A large table has no cycles to collect, and the search for them would add 30% to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@query_keywords()
def leaderboard(
    pack: str,
    *,
    by: str | None = None,
    classes: bool = False,
    bertscore: bool = False,
    **options: Any,
) -> "pd.DataFrame":
    """An installed pack's runs, best first. The signature is in `attrs["signature"]`.

    `by` adds the scores for each value of a tag, `classes` each class's precision, recall and F1,
    and `bertscore` that metric.
    """
    from emoeval.analysis.leaderboard_columns import full_leaderboard

    return full_leaderboard(_results(pack, **options), by, classes, bertscore)


@query_keywords()
def compare(pack: str, a: str, b: str, **options: Any) -> dict[str, Any]:
    """Test `a` minus `b` on the items that both have: `difference`, `low`, `high` and `p_value`.

    `outcomes["first wins"]` lists the items that got worse from `a` to `b`.
    """
    from emoeval.api.reports import comparison_with_findings

    return comparison_with_findings(_results(pack, [a, b], **options), a, b)


@query_keywords("shared")
def table(models: Sequence[str] = (), **options: Any) -> "pd.DataFrame":
    """A row for each pack and a column for each model. Two models' differences are tested."""
    import pandas as pd

    from emoeval.analysis.all_packs import AllPacks
    from emoeval.analysis.models_by_packs import models_by_packs

    names = [models] if isinstance(models, str) else models
    packs = AllPacks(library_at(Workspace()))
    found = models_by_packs(packs, names, Query.of("", **options), as_reported=False)
    rows = (row.summary() for row in found.rows)
    return pd.DataFrame(
        {"pack": row.pop("pack"), "items": row.pop("items"), **row.pop("scores"), **row}
        for row in rows
    )


@dataclass(frozen=True)
class Shown:
    """A page that needs no network. A notebook shows it inline."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's keep apart.
        style = "width: 100%; height: 760px; border: 0"
        page = escape(self.html)
        return f'<iframe srcdoc="{page}" style="{style}" onload="{_FIT_HEIGHT}"></iframe>'


@query_keywords("filters", "shared", *RANKING_OPTIONS)
def show(
    pack: str, item: str | Sequence[str], *, runs: Sequence[str] = (), **options: Any
) -> Shown:
    """An item, or the first 20 of several, with its clip and the answers of `runs`."""
    from emoeval.analysis.extract import Picks
    from emoeval.exports.report import items_as_html

    ids = (str(item),) if isinstance(item, str | int) else tuple(map(str, item))
    if not ids:
        raise EmoevalError("There is no item to show.")
    named = (runs,) if isinstance(runs, str) else tuple(runs)
    extract = typed_extract(pack, Picks(named or None, ids), **options)
    return Shown(items_as_html(extract, [extract.pack.item(each) for each in ids[:MOST_SHOWN]]))
