"""Step 2 of an import: find the pack and the item that each answer and note belongs to."""

from collections.abc import Sequence

from emoeval.errors import Advice, EmoevalError, framed
from emoeval.formatting import listed
from emoeval.imports.found import EMPTY_FILE, Found, ImportContext
from emoeval.imports.match.packs import AvailablePacks
from emoeval.imports.match.runs import MatchedRun, match_run
from emoeval.imports.media import is_media
from emoeval.imports.report import Report, Skipped


def match_contents(
    contents: Sequence[Found], packs: AvailablePacks, context: ImportContext, report: Report
) -> list[MatchedRun]:
    """The files' runs. New or changed packs are added to `packs`, and skips to `report`."""
    # Tables of items and logs may make or change packs. Answers are matched after both.
    for found in contents:
        with found.file.at():
            for table in found.packs:
                packs.add_table(table, context.is_previewed)
                report.remarks += [framed(f"{found.file.name}: ", each) for each in table.remarks]
    for found in contents:
        with found.file.at():
            _assign_packs(found, packs)
    runs = []
    for found in contents:
        with found.file.at():
            matched = list(filter(None, (match_run(found, run, packs) for run in found.runs)))
        skipped = [Skipped(found.file.name, *each) for each in found.skipped.items()]
        # A file that the user named must give something, but a Batch's file of errors may be empty.
        must_give = not (context.is_optional(found.file) or EMPTY_FILE in found.skipped)
        if must_give and skipped and not (matched or found.packs or found.notes):
            raise EmoevalError(skipped[0].message)
        runs += matched
        report.skipped += skipped
        report.remarks += [f"{found.file.name}: {remark}." for remark in found.remarks]

    has_notes = any(found.notes or found.types or found.studies for found in contents)
    if not (runs or packs.drafts or has_notes):
        if report.skipped:
            # Prefer a reason with advice, such as a table's fault, to a skipped README.
            advising = [each for each in report.skipped if isinstance(each.reason, Advice)]
            raise EmoevalError((advising or report.skipped)[0].message)
        among = f" among {listed([file.name for file in context.files])}" if context.files else ""
        raise EmoevalError(f"There is no table or log to import{among}.")
    used = {path for found in contents for pack in found.packs for path in pack.media.values()}
    if unused := [f.path.name for f in context.files if is_media(f.path) and f.path not in used]:
        report.skipped.append(Skipped("", "no item names this media", unused))
    return runs


def _assign_packs(found: Found, packs: AvailablePacks) -> None:
    """Set the pack of each of a file's runs. Notes and runs on an unusable pack are skipped."""
    for pack in dict(found.notes):
        if objection := packs.objection_to(pack):
            found.skip(f"it has notes on the pack {pack}, {objection}")
    found.notes = [(pack, note) for pack, note in found.notes if not packs.objection_to(pack)]
    for run in found.runs:
        if run.pack and (objection := packs.objection_to(run.pack)):
            for entry in run.entries:
                found.skip(f"it answers the pack {run.pack}, {objection}", entry.place)
            run.entries.clear()
        elif run.entries:
            run.pack = packs.pack_for(run)
    found.runs = [run for run in found.runs if run.entries]
