"""Step 3 of an import: compare what the files hold with the workspace, and report the changes.

Runs are drafted here, in the change's staging folder, because notes are tied to their replies.
The notes are given to the change too. Nothing in the workspace changes until the change ends.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.imports.found import ImportContext
from emoeval.imports.match import Matched
from emoeval.imports.match.packs import PackDraft
from emoeval.imports.plan.notes import plan_notes, remark_on_notes_kept_apart
from emoeval.imports.plan.runs import RunMerger, with_failures_joined
from emoeval.imports.report import ImportedPack, NewEdition, Report, Status
from emoeval.kinds import Pack
from emoeval.store.changes import Change
from emoeval.store.editions import tie_answers
from emoeval.store.notes import Additions
from emoeval.store.pack_files import MEDIA, pack_bytes
from emoeval.store.pack_media import read_links
from emoeval.store.subjects import Subjects
from emoeval.store.workspace import Workspace


def plan_import(
    change: Change, matched: Matched, context: ImportContext
) -> tuple[Report, list[PackDraft]]:
    """The report, and the packs that have to be written."""
    workspace = context.workspace
    report = Report(skipped=matched.skipped)
    changed = _plan_packs(matched.packs.drafts.values(), context, report)
    report.remarks += matched.remarks
    for draft in changed:
        tie_answers(change, draft.found.pack, inferred=not draft.replaces)

    names = [*matched.packs.drafts, *(run.pack for run in matched.runs), *dict(matched.notes)]
    packs = {name: matched.packs.matcher(name).pack for name in names}
    mergers = {name: RunMerger(change, pack, report) for name, pack in packs.items()}
    notes = list(matched.notes)
    stored_ids = {}  # by pack and the file's own id for a run
    for run in with_failures_joined(matched.runs):
        stored_ids[run.pack, run.header.id] = mergers[run.pack].add(run)
        notes += [(run.pack, tag._replace(run=run.header.id)) for tag in run.tags]
    for merger in mergers.values():
        merger.draft_files()

    # A tag follows its run, if the run is stored under another id than the file gave it.
    notes = [(pack, n._replace(run=stored_ids.get((pack, n.run), n.run))) for pack, n in notes]
    subjects = {name: Subjects(pack, mergers[name].files) for name, pack in packs.items()}
    for name in (draft.found.pack.name for draft in changed if draft.old):
        remark_on_notes_kept_apart(workspace, name, subjects[name], report)
    noted = {name: subjects[name] for name, _ in notes}
    found = Additions(notes, matched.types, noted, matched.studies)
    change.additions = plan_notes(workspace, matched.packs, found, context.layout.annotator, report)
    return report, changed


def _plan_packs(
    drafts: Iterable[PackDraft], context: ImportContext, report: Report
) -> list[PackDraft]:
    """Report on each draft, and return the drafts that have to be written."""
    changed, workspace = [], context.workspace
    for draft in drafts:
        pack = draft.found.pack
        if _is_stored_already(workspace, draft):
            report.packs.append(ImportedPack(pack.name, len(pack.items), "unchanged"))
            continue
        changed.append(draft)
        status: Status = "updated" if draft.old else "added"
        report.packs.append(ImportedPack(pack.name, len(pack.items), status))
        if draft.replaces:
            edition = _new_edition(draft.old, pack, runs=len(workspace.run_files(pack.name)))
            report.replacements.append(edition)
            if not context.is_previewed:  # a preview lists the edition's changes itself
                report.remarks += edition.remarks()
        elif not draft.is_installed and (left := list(workspace.runs_by_id(pack.name))):
            report.remarks.append(
                f"An earlier {pack.name} left these runs: {listed(left)}. "
                "Remove any that answered other questions."
            )
    return changed


def _is_stored_already(workspace: Workspace, draft: PackDraft) -> bool:
    pack, media, links, _ = draft.found
    if not draft.old or not _is_same_pack(draft.old, pack):
        return False
    # The same items may come with clips that have moved, or that were missing before.
    folder = workspace.home / "packs" / pack.name
    if not links:
        return all((folder / MEDIA / name).is_file() for name in media)
    with suppress(EmoevalError):
        return read_links(folder) == links
    return False


def _is_same_pack(old: Pack, new: Pack) -> bool:
    """Whether two packs are equal. They are compared item by item, to save memory."""
    if old.model_dump(exclude={"items"}) != new.model_dump(exclude={"items"}):
        return False
    if len(old.items) != len(new.items):
        return False
    return all(a.model_dump() == b.model_dump() for a, b in zip(old.items, new.items, strict=True))


def _new_edition(old: Pack | None, new: Pack, runs: int) -> NewEdition:
    """How `new` differs from `old`, which is None where it is too damaged to read."""
    before = old.by_id if old else {}
    staying = [item for item in new.items if item.id in before]
    reworded, edited = [], []
    for item in staying:
        if item.digest != before[item.id].digest:
            reworded.append(item.id)
        elif item.model_dump() != before[item.id].model_dump():
            edited.append(item.id)
    old_clips = {item.media.file for item in before.values() if item.media}
    new_clips = {item.media.file for item in new.items if item.media}
    files = [content for pack in (old, new) if pack for content in pack_bytes(pack).values()]
    return NewEdition(
        pack=new.name,
        items=len(before),
        runs=runs,
        gone=[item_id for item_id in before if item_id not in new.by_id],
        reworded=reworded,
        edited=edited,
        added=len(new.items) - len(staying),
        clips_gone=len(old_clips - new_clips),
        editions=sha256(b"".join(files)).hexdigest(),
    )
