"""Add packs and runs to the workspace, from the user's tables or from the public benchmarks."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from emoeval.errors import EmoevalError
from emoeval.imports.layout import TableLayout
from emoeval.sources.catalogue import Listing, list_packs
from emoeval.sources.install import LockedOut
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from emoeval.imports.report import Report

TableOrPath: TypeAlias = "pd.DataFrame | str | PathLike[str]"
Columns: TypeAlias = Mapping[str, str | Sequence[str]]
LabelNames: TypeAlias = Sequence[str] | str | PathLike[str]  # a list, or a file of lines


def add_pack(
    name: str,
    table: TableOrPath,
    *,
    columns: Columns | None = None,
    rate: Sequence[str] = (),
    scale: tuple[float, float] | None = None,
    kind: str | None = None,
    relabel: Mapping[str, str] | None = None,
    names: LabelNames | None = None,
    header: bool = True,
) -> dict[str, Any]:
    """Make a pack of a DataFrame, a file, a folder or "hf:OWNER/NAME", as `emoeval import` does.

    `columns` maps our column names to the table's, as in `{"reference": "Emotion"}`.
    `relabel` renames or merges labels, and drops the items of a label that is renamed to "".
    `names` gives words for labels that are numbers. With `header=False`, columns are numbered.
    """
    layout = TableLayout.of(columns, rate, scale, kind).with_labels(relabel, names)
    return _import_table(table, name, None, layout._replace(holds="items", has_header=header))


def add_run(
    pack: str,
    table: TableOrPath,
    model: str | None = None,
    *,
    columns: Columns | None = None,
    relabel: Mapping[str, str] | None = None,
    names: LabelNames | None = None,
    header: bool = True,
) -> dict[str, Any]:
    """Import answers: `item` (or a source id), and `reply` or a column for each label."""
    layout = TableLayout.of(columns).with_labels(relabel, names)
    return _import_table(table, pack, model, layout._replace(holds="answers", has_header=header))


def _import_table(
    table: TableOrPath, pack: str, model: str | None, layout: TableLayout
) -> dict[str, Any]:
    import pandas as pd

    if not isinstance(table, str | PathLike | pd.DataFrame):
        raise EmoevalError(
            f"A table is a DataFrame or a path, not a {type(table).__name__}. "
            "Save a dataset with its to_parquet(), which keeps its classes and clips."
        )
    report = import_sources([table], pack, model, layout)
    print(*report.sentences(), sep="\n", file=sys.stderr)
    return report.summary()


def import_sources(
    sources: Sequence[TableOrPath], pack: str | None, model: str | None, layout: TableLayout
) -> "Report":
    """Import any files that `emoeval import` takes. A source may also be "hf:OWNER/NAME"."""
    from emoeval.hub.dataset_files import fetched
    from emoeval.imports.importer import import_files

    local_sources, layout = fetched(Workspace(), sources, layout)
    return import_files(Workspace(), local_sources, pack, model, layout=layout)


def get_packs(
    names: Sequence[str], progress: Callable[[str], AbstractContextManager[Callable[[int], None]]]
) -> tuple[list[Listing], dict[str, EmoevalError]]:
    """Install public packs. Returns the installed packs, and the error for each of the others.

    `progress(name)` is entered for each pack, and gives a function that counts downloaded bytes.
    """
    from emoeval.analysis.library import Library
    from emoeval.analysis.overview import install_and_score

    workspace = Workspace()
    errors: dict[str, EmoevalError] = {}
    for place, name in enumerate(names):
        try:
            with progress(name) as count_bytes:
                install_and_score(Library(workspace), name, count_bytes)
        except LockedOut as error:  # more requests would only prolong the lock-out
            errors |= dict.fromkeys(names[place:], error)
            break
        except EmoevalError as error:
            errors[name] = error
    installed = set(names) - errors.keys()
    return [each for each in list_packs(workspace)[0] if each.pack.name in installed], errors
