"""Commands that list, add, rename, remove and restore the workspace's packs and runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emoeval.api.adding import get_packs, import_sources
from emoeval.cli.options import AsJson, PackName, RunName, grouped_flags
from emoeval.cli.output import print_json, print_table, say, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import TextTable
from emoeval.imports.layout import TableLayout
from emoeval.sources.catalogue import SOURCES, Listing, is_outdated, list_packs
from emoeval.sources.install import download_size, public_packs
from emoeval.store import edits
from emoeval.store.run_names import refuse_ambiguous
from emoeval.store.trash import DAYS_KEPT, Receipt, restorable
from emoeval.store.workspace import Workspace


def _listing_json(listing: Listing) -> dict[str, object]:
    return {
        "name": listing.pack.name,
        "kind": listing.pack.kind.name,
        "items": listing.items,
        "runs": listing.runs,
        "installed": listing.installed,
        "outdated": is_outdated(listing.pack),
        "licence": listing.pack.licence,
        "credit": listing.pack.credit,
    }


def packs(as_json: AsJson = False) -> None:
    """List the packs that are installed, and those that `get` can add."""
    listings, damage = list_packs(Workspace())
    tell(*damage)
    if as_json:
        print_json([_listing_json(listing) for listing in listings])
        return
    headings = "Pack", "Kind", "Items", "Runs", "Installed", "Licence"
    rows = [
        (pack.name, pack.kind.name, items, runs, "yes" if installed else "no", pack.licence)
        for pack, items, runs, installed in listings
    ]
    print_table(TextTable(headings, rows, text_columns=(0, 1, 4, 5)))
    if outdated := " ".join(each.pack.name for each in listings if is_outdated(each.pack)):
        tell(f"To update these, and keep your runs and notes, run: emoeval get {outdated}")


def get(
    names: Annotated[list[str], Argument(metavar="PACK...", help="Public packs, or `all`.")],
    as_json: AsJson = False,
) -> None:
    """Download and install public packs. Your own runs on them are kept."""
    names = public_packs(names)
    installed, errors = get_packs(names, _download_bar)
    if as_json and installed:
        print_json([_listing_json(listing) for listing in installed])
    elif not as_json:
        for listing in installed:
            say(f"Installed {listing.pack.name}: {listing.items} items, {listing.runs} runs.")
    if errors:
        lines = list(dict.fromkeys(map(str, errors.values())))
        if len(names) > 1:
            lines.append(f"To try again: emoeval get {' '.join(errors)}")
        raise EmoevalError("\n".join(lines))


@contextmanager
def _download_bar(name: str) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn

    pack = SOURCES[name].pack
    tell(f"{pack.title}, by {pack.credit}. Licence: {pack.licence}.")
    next_step = SpinnerColumn(finished_text="Scoring its answers…")
    columns = (name, BarColumn(), DownloadColumn(), next_step)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task("", total=download_size(name)))


@dataclass(frozen=True)
class TableFlags:
    """The flags of `import` that say how to read a table."""

    column: Annotated[
        list[str] | None,
        Option(metavar="FIELD=SOURCE", help="Our column, and the file's or a {pattern} of them."),
    ] = None
    rate: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column of references to rate.")
    ] = None
    scale: Annotated[str | None, Option(metavar="LOW,HIGH", help="The scale of ratings.")] = None
    kind: Annotated[str | None, Option(metavar="K", help="choice, labels, intensity or open.")] = (
        None
    )
    relabel: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="Rename or merge a label. An empty NEW drops its items."),
    ] = None
    names: Annotated[
        Path | None, Option(metavar="FILE", help="The names of the labels 0, 1, 2…, one a line.")
    ] = None
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data, and columns are 1, 2….")
    ] = False
    table: Annotated[
        str, Option(metavar="NAME", help="Among several tables, the file that has the items.")
    ] = ""
    answers: Annotated[
        bool, Option("--answers", help="The tables hold answers, though they look like items.")
    ] = False
    annotator: Annotated[
        str, Option(metavar="NAME", help="Whose notes they are, if the file does not say.")
    ] = ""

    def layout(self) -> TableLayout:
        columns = defaultdict(list)
        usage = "--column takes FIELD=SOURCE, as in text=Utterance"
        for field, source in _pairs(self.column, usage):
            columns[field].append(source)
        new_names = dict(_pairs(self.relabel, "--relabel takes OLD=NEW, as in exc=hap"))
        layout = TableLayout.of(columns, self.rate, self.scale, self.kind)
        return layout.with_labels(new_names, self.names)._replace(
            has_header=not self.no_header,
            table=self.table,
            holds="answers" if self.answers else "",
            annotator=self.annotator.strip(),
        )


@grouped_flags
def import_(
    files: Annotated[
        list[str],
        Argument(metavar="FILE...", help="Tables, logs, media, zips, folders, or hf:OWNER/NAME."),
    ],
    pack: Annotated[
        str | None, Option(help="The pack that was answered, or a name for your own items.")
    ] = None,
    model: Annotated[str | None, Option(help="The model that answered.")] = None,
    *,
    tables: TableFlags,
    as_json: AsJson = False,
) -> None:
    """Import answers, notes or your own items. The format is recognised from the content."""
    report = import_sources(files, pack, model, tables.layout())
    if as_json:
        replaced = _receipt_json(report.receipt) if report.receipt else None
        print_json(report.summary() | {"replaced": replaced})
        return
    say(*report.sentences())
    if report.receipt:
        say(_how_to_undo(report.receipt))


def _pairs(given: list[str] | None, usage: str) -> list[tuple[str, str]]:
    """Split each `A=B` into A and B. `usage` starts the error for a value with no "="."""
    pairs = []
    for text in given or ():
        left, equals, right = text.partition("=")
        if not equals:
            raise EmoevalError(f"{usage}, not {text!r}.")
        pairs.append((left, right))
    return pairs


def template(folder: Annotated[Path, Argument(help="Where to write them.")]) -> None:
    """Write two spreadsheets to start your own benchmark from."""
    from emoeval.imports.template import write_templates

    choices, ratings = write_templates(folder)
    say(f"Fill in {choices} (pick an option) or {ratings} (rate emotions).")
    say(f"Put any clips in {folder / 'media'}. Then run: emoeval import FILE --pack NAME")


def _receipt_json(receipt: Receipt) -> dict[str, object]:
    runs = [{"pack": pack, "run": run} for pack, run in receipt.runs]
    when = {"time": receipt.time, "kept_until": receipt.expires}
    return {"id": receipt.id, "packs": receipt.packs, "runs": runs, **when}


def _how_to_undo(receipt: Receipt) -> str:
    command = f"emoeval restore {receipt.id}" if receipt.restored else "emoeval restore"
    return f"The trash keeps {receipt.contents} for {DAYS_KEPT} days. To undo this: {command}"


def rename(
    pack: PackName,
    run: RunName,
    name: Annotated[str, Argument(metavar="NAME", help="What to call its model.")],
    as_json: AsJson = False,
) -> None:
    """Rename one of your runs. Its id stays, and so do its notes, verdicts and links."""
    refuse_ambiguous(Workspace(), pack, [run])
    header = edits.rename_run(Workspace(), pack, run, name)
    if as_json:
        print_json({"pack": pack, "run": header.id, "model": header.model})
    else:
        say(f"The run {header.id} is now called {header.label}.")


def remove(
    pack: PackName,
    run: Annotated[str | None, Argument(metavar="[RUN]", help="Leave out for the pack.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove one of your runs, or a pack with all its runs. `restore` brings it back."""
    refuse_ambiguous(Workspace(), pack, [run] if run else [])
    receipt = edits.remove(Workspace(), pack, run)
    if as_json:
        print_json(_receipt_json(receipt))
    else:
        say(f"Removed. {_how_to_undo(receipt)}")


def restore(
    change: Annotated[
        str | None, Argument(metavar="[ID]", help="From --list. Default: the last change.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="Only list what can be restored.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back what the last removal or replacement took. Each call goes one further back."""
    if listing:
        _list_trash(as_json)
        return
    undone, made = edits.restore(Workspace(), change)
    if as_json:
        print_json(
            _receipt_json(undone) | {"displaced": _receipt_json(made) if made.taken else None}
        )
    else:
        say(f"Restored {undone.contents}.")
        if made.taken:
            say(f"What was in its place is now in the trash. {_how_to_undo(made)}")


def _list_trash(as_json: bool) -> None:
    in_trash = restorable(Workspace().home)
    if as_json:
        print_json([_receipt_json(receipt) for receipt in in_trash])
    elif in_trash:
        rows = ((r.id, f"{r.time.astimezone():%Y-%m-%d %H:%M}", r.contents) for r in in_trash)
        print_table(TextTable(("Id", "Taken", "What"), list(rows), text_columns=(0, 1, 2)))
    else:
        say("The trash is empty.")
