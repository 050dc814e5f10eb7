"""Rename a run, remove a run or a pack, and bring back what was taken."""

from contextlib import suppress
from pathlib import Path

from emoeval.errors import EmoevalError, unknown
from emoeval.records import Run, slug
from emoeval.store.changes import change
from emoeval.store.lines import log_bytes, numbered_lines
from emoeval.store.run_files import read_run_header
from emoeval.store.trash import DAYS_KEPT, Receipt, restorable
from emoeval.store.workspace import Workspace

LONGEST_NAME = 200
# The setting in which a renamed run keeps the name that its model was asked by.
RENAMED_FROM = "renamed_from"


def rename_run(workspace: Workspace, pack: str, run: str, name: str) -> Run:
    """Gives its new header. Its file, and so its id, stays."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or name != name.encode(errors="replace").decode():
        raise EmoevalError(f"A run’s name needs 1 to {LONGEST_NAME} characters of text.")
    with change(workspace.home) as made:
        path = _own_run(workspace, pack, run, "renamed")
        draft = made.amend(path)
        old = read_run_header(path)
        settings = {RENAMED_FROM: old.model} | old.settings
        if settings[RENAMED_FROM] == name:
            del settings[RENAMED_FROM]
        header = old.model_copy(update={"model": name, "settings": settings})
        answers = [line + b"\n" for _, line in numbered_lines(path)][1:]
        draft.write_bytes(b"".join([log_bytes(header, ()), *answers]))
    return header


def remove(workspace: Workspace, pack: str, run: str | None = None) -> Receipt:
    """One run; or else the pack, with its runs and verdicts. Notes wait for either's return."""
    with change(workspace.home) as made:
        if run is not None:
            made.remove(_own_run(workspace, pack, run, "removed"))
        elif workspace.owns(_pack_folder(workspace, pack)):
            made.remove(_pack_folder(workspace, pack))
            for folder in (workspace.own_runs(pack), workspace.own_verdicts(pack)):
                made.remove(*sorted(folder.rglob("[!.]*.jsonl")))
        else:
            raise EmoevalError(f"{pack} comes with emoeval, so it cannot be removed.")
    assert made.receipt
    return made.receipt


def restore(workspace: Workspace, change_id: str | None = None) -> tuple[Receipt, Receipt]:
    """Gives the change that was undone, and this one, which keeps whatever had to make way."""
    with change(workspace.home) as made:
        undone = _chosen(restorable(workspace.home), change_id)
        for pack, run in undone.runs:
            if pack not in undone.packs and not workspace.pack_folder(pack):
                raise EmoevalError(f"The run {run} needs its pack. Restore {pack} first.")
        made.restore(undone)
    if not made.receipt:
        raise EmoevalError(f"The files of {undone.contents} have been deleted from the trash.")
    return undone, made.receipt


def _chosen(kept: list[Receipt], change_id: str | None) -> Receipt:
    for receipt in kept:
        # Without an id, each call goes one further back, and never undoes the last call.
        if receipt.id == change_id or not (change_id or receipt.restored):
            return receipt
    if change_id:
        raise EmoevalError("That is not in the trash. It may have been restored already.")
    raise EmoevalError(f"There is no removal or replacement to undo in the last {DAYS_KEPT} days.")


def _pack_folder(workspace: Workspace, pack: str) -> Path:
    if folder := workspace.pack_folder(pack):
        return folder
    raise unknown("installed pack", pack, workspace.pack_folders())


def _own_run(workspace: Workspace, pack: str, name: str, action: str) -> Path:
    """By its id, which finds even a damaged file, or else as the only run of that model."""
    _pack_folder(workspace, pack)
    files = {slug(path.stem): path for path in reversed(workspace.run_files(pack))}
    ids = [name] if name in files else [run for run in files if _model(files[run]) == name]
    if not ids:
        raise unknown(f"{pack} run", name, files)
    if len(ids) > 1:
        raise EmoevalError(f"{name} has {len(ids)} runs. Name one of them: {', '.join(ids)}.")
    if files[ids[0]].parent != workspace.own_runs(pack):
        raise EmoevalError(f"{name} comes with {pack}. Only your own runs can be {action}.")
    return files[ids[0]]


def _model(path: Path) -> str | None:
    with suppress(EmoevalError):
        return read_run_header(path).model
    return None
