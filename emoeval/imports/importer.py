"""Import files into a workspace, in four steps: read, match, plan and write.

1. `read` recognises each file's format, and finds the runs, packs and notes in the file.
2. `match` finds the pack and the item that each answer belongs to.
3. `plan` compares all that with the workspace, and reports what would change.
4. A `Change`, which is the workspace's transaction, stores all of it or nothing.
"""

import shutil
from collections.abc import Callable, Iterable
from typing import Any

from emoeval.errors import EmoevalError, cause
from emoeval.formatting import listed
from emoeval.imports.files import gather
from emoeval.imports.found import ImportContext
from emoeval.imports.layout import AS_NAMED, TableLayout
from emoeval.imports.match import match_contents
from emoeval.imports.match.packs import AvailablePacks, PackDraft
from emoeval.imports.own_packs import readable_pack, write_task
from emoeval.imports.plan import plan_packs, plan_runs_and_notes
from emoeval.imports.read import read_contents
from emoeval.imports.report import Report
from emoeval.store.changes import Change, change
from emoeval.store.pack_files import MEDIA, write_pack
from emoeval.store.pack_media import write_links
from emoeval.store.workspace import Workspace


def import_files(
    workspace: Workspace,
    sources: Iterable[Any],
    pack: str | None = None,
    model: str | None = None,
    approve: Callable[[Report], bool] | None = None,
    layout: TableLayout = AS_NAMED,
) -> Report:
    """Import all of the paths and DataFrames, or raise an EmoevalError and change nothing.

    With `approve`, the user sees the report first, and nothing changes unless they agree to it.
    """
    pack = (pack or "").strip() or None
    model = (model or "").strip()
    with change(workspace.home) as staged:
        files = gather(sources, staged.staging / "unpacked")
        installed = readable_pack(workspace.pack_folders().get(pack or ""))
        context = ImportContext(files, workspace, layout, pack, installed, model, bool(approve))
        contents = read_contents(context)
        packs, report = AvailablePacks(context), Report()
        runs = match_contents(contents, packs, context, report)
        try:
            drafts = plan_packs(staged, packs, context, report)
            plan_runs_and_notes(staged, contents, runs, packs, layout.annotator, report)
            if approve and not approve(report):
                staged.abandon()
                return report
            for draft in drafts:
                _write_draft(staged, draft)
        except ValueError as error:  # JSON cannot hold some text, such as a non-Unicode path
            names = listed([found.file.name for found in contents])
            raise EmoevalError(f"{names}: it cannot be stored ({cause(error)}).") from error
    report.done = True
    report.receipt = staged.receipt
    return report


def _write_draft(staged: Change, draft: PackDraft) -> None:
    """Write the pack into the staging folder, with the old pack's runs and its clips in use."""
    pack, media, links, _ = draft.found
    old = staged.home / "packs" / pack.name
    new = staged.staged(old) if draft.replaces else staged.amend(old)
    clips = {} if links else dict(media)
    # Keep the clips that an earlier import brought, or they would go with the old pack.
    for name in {item.media.file for item in pack.items if item.media} - set(media):
        if (old / MEDIA / name).is_file():
            clips[name] = old / MEDIA / name
    write_pack(new, pack, clips)
    if links:
        write_links(new, links)
    if draft.task:
        write_task(new, draft.task)
    if (old / "runs").is_dir():
        shutil.copytree(old / "runs", new / "runs")
