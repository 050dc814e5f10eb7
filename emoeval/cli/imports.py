"""Commands that bring in other tools' answers and the user's own items."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emoeval.cli.edits import how_to_undo, summary
from emoeval.cli.options import AsJson
from emoeval.cli.output import print_json, say
from emoeval.store.workspace import Workspace


def import_(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Tables, logs, media, zips or folders.")
    ],
    pack: Annotated[
        str | None, Option(help="The pack that was answered, or a name for your own items.")
    ] = None,
    model: Annotated[str | None, Option(help="The model that answered.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import answers, or your own items. The format is recognised from the content."""
    from emoeval.imports.importer import import_files

    report = import_files(Workspace(), files, pack, model)
    if as_json:
        print_json(
            {"pack": report.pack, "runs": [each.run for each in report.runs]}
            | {"answers": report.answers, "skipped": report.skipped, "remarks": report.remarks}
            | {"packs": report.packs, "by_run": report.runs}
            | {"replaced": report.receipt and summary(report.receipt)}
        )
        return
    say("\n".join(report.sentences()))
    if report.receipt:
        say(how_to_undo(report.receipt))


def template(folder: Annotated[Path, Argument(help="Where to write them.")]) -> None:
    """Write two spreadsheets to start your own benchmark from."""
    from emoeval.imports.template import write_templates

    choices, ratings = write_templates(folder)
    say(f"Fill in {choices} (pick an option) or {ratings} (rate emotions).")
    say(f"Put any clips in {folder / 'media'}. Then run: emoeval import FILE --pack NAME")
