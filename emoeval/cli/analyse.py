"""Commands that question a difference, question a pack, and take the results away."""

from pathlib import Path
from typing import Annotated

from typer import Option

from emoeval.cli.inspect import open_results
from emoeval.cli.options import AsJson, OnlyRuns, PackName, ProtocolFlags, RunName, with_protocol
from emoeval.cli.output import figure, print_json, print_table, say, signed, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import chance, counted, dispute
from emoeval.pages.view import View
from emoeval.store.disk import replacing
from emoeval.store.workspace import Workspace

SUSPECTS_SHOWN = 15


@with_protocol
def compare(
    protocol: ProtocolFlags,
    pack: PackName,
    first: RunName,
    second: RunName,
    as_json: AsJson = False,
) -> None:
    """Test whether two runs really differ: first less second, item by item."""
    from emoeval.analysis.compare import OUTCOMES
    from emoeval.analysis.compare import compare as compare_runs

    results = open_results(pack, **protocol)
    found = compare_runs(results, results.run(first).id, results.run(second).id)
    outcomes = {outcome: found.items(outcome) for outcome in OUTCOMES}
    if as_json:
        figures = {key: getattr(found, key) for key in ("difference", "low", "high", "p_value")}
        more = {"test": found.test, "outcomes": outcomes, "signature": results.signature}
        print_json(figures | {"items": len(found.pairs)} | more)
        return
    say(
        f"{first} less {second}: {signed(found.difference, 2)} "
        f"(95% interval {signed(found.low, 2)} to {signed(found.high, 2)})\n"
        f"{chance(found.p_value)} by {found.test} on {counted(len(found.pairs), 'item')}: "
        f"{'the difference is real' if found.real else 'they cannot be told apart'}.\n"
    )
    rows = ((name, len(items), ", ".join(items[:8])) for name, items in outcomes.items())
    print_table(("Outcome", ">Items", "Widest gaps"), rows)
    say(f"\n{results.signature}")


@with_protocol
def audit(
    protocol: ProtocolFlags,
    pack: PackName,
    as_json: AsJson = False,
) -> None:
    """Check the pack itself: blind baselines, near-duplicate runs and suspect references."""
    from emoeval.analysis import audit as checks

    results = open_results(pack, **protocol)
    baselines, duplicates = checks.blind_baselines(results), checks.near_duplicates(results)
    suspects, panel = checks.suspect_references(results), checks.panel(results)
    if as_json:
        tables = {
            "evidence": suspects,
            "baselines": baselines,
            "duplicates": duplicates,
            "items": checks.item_statistics(results),
        }
        found = {"suspect": list(suspects["item"]), "panel": panel, "signature": results.signature}
        print_json(found | {name: table.to_dict("records") for name, table in tables.items()})
        return
    print_table(
        ("Blind baseline", ">Score", ">Runs it beats"),
        ((row.model, figure(row.score, 2), row.beats) for row in baselines.itertuples()),
    )
    say(f"\n{counted(len(duplicates), 'pair')} of near-duplicate runs")
    for row in duplicates.itertuples():
        say(f"  {row.same:.0%} alike: {row.first} and {row.second}")
    say(f"\n{counted(len(suspects), 'suspect reference')}, by the {len(panel)} strongest runs")
    for row in suspects.head(SUSPECTS_SHOWN).itertuples():
        key = results.pack.by_id[row.item].reference
        say(f"  item {row.item}: they say {dispute(row.consensus, key)}")
    say(f"\n{results.signature}")


@with_protocol
def export(
    protocol: ProtocolFlags,
    pack: PackName,
    out: Annotated[
        Path,
        Option(help="Scores as .csv or .jsonl, the leaderboard as .md or .tex, a report as .html."),
    ],
    run: OnlyRuns = None,
    item: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this item; may be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None,
        Option("--filter", metavar="F", help="A filter as in a link, such as `starred`."),
    ] = None,
    notes: Annotated[bool, Option("--notes", help="Your notes, as .csv or .jsonl.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write scores, the leaderboard, a report or your notes to a file."""
    from emoeval.analysis.filters import token
    from emoeval.analysis.library import Library
    from emoeval.exports.files import EXPORTS, exact_selection, warnings_about

    names = {Path(name).suffix: name for name in EXPORTS if name.startswith("notes") == notes}
    if out.suffix.lower() not in names:
        raise EmoevalError(f"{out}: the name must end in one of {', '.join(names)}.")
    library = Library(Workspace())
    name, chosen = names[out.suffix.lower()], library.pack(pack)
    items = [token("item", chosen.item(each).id) for each in item or ()]
    view = View(
        pack=pack,
        runs=tuple(run) if run else None,
        sort="" if out.suffix.lower() == ".html" else "order",
        filters=(*items, *(only or ())),
        **protocol,
    )
    selection = exact_selection(library, view, name)
    content = EXPORTS[name](selection).encode()
    tell(*warnings_about(selection, name))
    with replacing(out) as draft:
        draft.write_bytes(content)
    if as_json:
        print_json({"out": str(out), "bytes": len(content)})
    else:
        from rich.filesize import decimal

        tell(f"Wrote {out} ({decimal(len(content))}).")
