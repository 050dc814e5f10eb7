"""Step 3 of an import: compare what the files hold with the workspace, and report the changes.

A `Change` is the import's transaction: the workspace is untouched until it ends. Runs are written
to its staging folder in this step, because an imported note needs the reply that it is about.
"""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.imports.found import Found, ImportContext
from emoeval.imports.match.packs import AvailablePacks, PackDraft
from emoeval.imports.match.runs import MatchedRun
from emoeval.imports.plan.notes import plan_notes, remark_on_notes_kept_apart
from emoeval.imports.plan.runs import RunMerger, with_failures_joined
from emoeval.imports.report import ImportedPack, NewEdition, Report, Status
from emoeval.kinds import Pack
from emoeval.store.changes import Change
from emoeval.store.editions import tie_answers
from emoeval.store.notes import Additions
from emoeval.store.pack_files import MEDIA, pack_bytes
from emoeval.store.pack_media import read_links
from emoeval.store.workspace import Workspace


def plan_packs(
    change: Change, packs: AvailablePacks, context: ImportContext, report: Report
) -> list[PackDraft]:
    """Report on each drafted pack, and return the drafts that have to be written."""
    changed, remarks, workspace = [], [], context.workspace
    for name, draft in packs.drafts.items():
        pack = draft.found.pack
        if _is_stored_already(workspace, draft):
            report.packs.append(ImportedPack(name, len(pack.items), "unchanged"))
            continue
        changed.append(draft)
        status: Status = "updated" if draft.old else "added"
        report.packs.append(ImportedPack(name, len(pack.items), status))
        tie_answers(change, pack, inferred=not draft.replaces)
        if draft.replaces:
            edition = _new_edition(draft.old, pack, runs=len(workspace.run_files(name)))
            report.replacements.append(edition)
            if not context.is_previewed:  # a preview lists the edition's changes itself
                remarks += edition.remarks()
        elif not draft.is_installed and (left := list(workspace.runs_by_id(name))):
            remarks.append(
                f"An earlier {name} left these runs: {listed(left)}. "
                "Remove any that answered other questions."
            )
    report.remarks = [*remarks, *report.remarks]
    return changed


def plan_runs_and_notes(
    change: Change,
    contents: Sequence[Found],
    runs: list[MatchedRun],
    packs: AvailablePacks,
    annotator: str,
    report: Report,
) -> None:
    workspace = Workspace(change.home)
    notes = [note for found in contents for note in found.notes]
    names = dict.fromkeys([*packs.drafts, *(run.pack for run in runs), *dict(notes)])
    mergers = {name: RunMerger(change, packs.matcher(name).pack, report) for name in names}
    stored_ids = {}  # by pack and the file's own id for a run
    for run in with_failures_joined(runs):
        stored_ids[run.pack, run.header.id] = mergers[run.pack].add(run)
        notes += [(run.pack, tag._replace(run=run.header.id)) for tag in run.tags]
    subjects = {name: merger.draft_files() for name, merger in mergers.items()}

    # A tag follows its run, if the run is stored under another id than the file gave it.
    notes = [(pack, n._replace(run=stored_ids.get((pack, n.run), n.run))) for pack, n in notes]
    for name in (each.name for each in report.packs if each.status == "updated"):
        remark_on_notes_kept_apart(workspace, name, subjects[name], report)
    types = [each for found in contents for each in found.types]
    studies = [each for found in contents for each in found.studies]
    imported = Additions(notes, types, {name: subjects[name] for name, _ in notes}, studies)
    change.additions = plan_notes(workspace, packs, imported, annotator, report)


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
    headers = [pack.model_dump(exclude={"items"}) for pack in (old, new)]
    if headers[0] != headers[1] or len(old.items) != len(new.items):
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
    editions = sha256()
    for pack in filter(None, (old, new)):
        for content in pack_bytes(pack).values():
            editions.update(content)
    return NewEdition(
        pack=new.name,
        items=len(before),
        runs=runs,
        gone=[item_id for item_id in before if item_id not in new.by_id],
        reworded=reworded,
        edited=edited,
        added=len(new.items) - len(staying),
        clips_gone=len(old_clips - new_clips),
        editions=editions.hexdigest(),
    )
