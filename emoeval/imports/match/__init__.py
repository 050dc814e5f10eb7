"""Step 2 of an import: find the pack and the item that each answer and note belongs to."""

from dataclasses import dataclass, field

from emoeval.errors import Advice, EmoevalError, framed
from emoeval.formatting import listed
from emoeval.imports.files import File
from emoeval.imports.found import EMPTY_FILE, Contents, Found, ImportContext, Skip
from emoeval.imports.match.packs import AvailablePacks
from emoeval.imports.match.runs import MatchedRun, match_run
from emoeval.imports.media import is_media
from emoeval.imports.report import Skipped
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import Note, Study


@dataclass
class Matched:
    """All that the files hold, under the ids of the packs and items that it belongs to."""

    packs: AvailablePacks
    runs: list[MatchedRun] = field(default_factory=list)
    notes: list[tuple[str, Note]] = field(default_factory=list)  # each with its pack's name
    types: list[ErrorType] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str | Advice] = field(default_factory=list)


def match_contents(contents: Contents, context: ImportContext) -> Matched:
    matched = Matched(AvailablePacks(context))
    # Tables of items and logs may make or change packs, so no answer is matched until they have.
    for file, found in contents:
        with file.at():
            for table in found.packs:
                matched.packs.add_table(table, context.is_previewed)
                matched.remarks += [framed(f"{file.name}: ", remark) for remark in table.remarks]
    for file, found in contents:
        with file.at():
            _assign_packs(found, matched.packs)
    for file, found in contents:
        with file.at():
            _match_file(file, found, matched, context.is_optional(file))

    has_notes = matched.notes or matched.types or matched.studies
    if not (matched.runs or matched.packs.drafts or has_notes):
        if matched.skipped:
            # A table's fault has advice, and says more than the skipping of a README.
            advising = [each for each in matched.skipped if isinstance(each.reason, Advice)]
            raise EmoevalError((advising or matched.skipped)[0].message)
        among = f" among {listed([file.name for file in context.files])}" if context.files else ""
        raise EmoevalError(f"There is no table or log to import{among}.")
    used = {path for _, found in contents for pack in found.packs for path in pack.media.values()}
    if unused := [f.path.name for f in context.files if is_media(f.path) and f.path not in used]:
        matched.skipped.append(Skipped("", "no item names this media", unused))
    return matched


def _assign_packs(found: Found, packs: AvailablePacks) -> None:
    """Set the pack of each of a file's runs, or else skip the run's entries."""
    for run in found.runs:
        if run.pack and (objection := packs.objection_to(run.pack)):
            reason = f"it answers the pack {run.pack}, {objection}"
            found.skipped += [Skip(entry.place, reason) for entry in run.entries]
            run.entries.clear()
        elif run.entries:
            run.pack = packs.pack_for(run)


def _match_file(file: File, found: Found, matched: Matched, is_optional: bool) -> None:
    """Add one file's notes and runs to `matched`, and say what was left out."""
    packs, notes, runs = matched.packs, [], []
    for pack, note in found.notes:
        if objection := packs.objection_to(pack):
            found.skipped.append(Skip("", f"it has notes on the pack {pack}, {objection}"))
        else:
            notes.append((pack, note))
    for run in (run for run in found.runs if run.entries):
        if matched_run := match_run(file, found, run, packs.matcher(run.pack), bool(packs.named)):
            runs.append(matched_run)

    skipped: dict[str | Advice, Skipped] = {}
    for skip in found.skipped:
        group = skipped.setdefault(skip.reason, Skipped(file.name, skip.reason, []))
        if skip.place:
            group.places.append(skip.place)
    # A file that the user named must give something, but a Batch's file of errors may be empty.
    gives_nothing = not (runs or found.packs or notes)
    if not is_optional and gives_nothing and skipped and EMPTY_FILE not in found.skipped:
        raise EmoevalError(skipped[found.skipped[0].reason].message)
    matched.runs += runs
    matched.notes += notes
    matched.types += found.types
    matched.studies += found.studies
    matched.remarks += [f"{file.name}: {remark}." for remark in found.remarks]
    matched.skipped += skipped.values()
