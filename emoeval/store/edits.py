"""Rename a run, remove a run or a pack, and restore from the trash."""

from pathlib import Path

from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import storable
from emoeval.records import LONGEST_NAME, RENAMED_FROM, Run
from emoeval.store.changes import Change, change
from emoeval.store.disk import runs_with_locks
from emoeval.store.editions import amend_run
from emoeval.store.lines import logs_in
from emoeval.store.run_files import read_run_header, readable_header
from emoeval.store.run_names import without_first
from emoeval.store.trash import DAYS_KEPT, Receipt, restorable
from emoeval.store.workspace import Workspace


def rename_run(workspace: Workspace, pack: str, run: str, name: str) -> Run:
    """Returns the run's new header. The run keeps its file, and so its id."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or name != storable(name):
        raise EmoevalError(f"A run’s name needs 1 to {LONGEST_NAME} characters of text.")
    with change(workspace.home) as prepared:
        path = _own_run(workspace, pack, run, "renamed")
        old = read_run_header(path)
        settings = {key: value for key, value in old.settings.items() if key != RENAMED_FROM}
        if old.asked_as != name:
            settings[RENAMED_FROM] = old.asked_as
        header = old.model_copy(update={"model": name, "settings": settings})
        refuse_namesake(workspace, pack, header)
        amend_run(prepared, path, header)
    return header


def refuse_namesake(workspace: Workspace, pack: str, run: Run) -> None:
    """Raise if another run on the pack has this run's label."""
    for other in map(readable_header, workspace.run_files(pack)):
        if other and other.id != run.id and other.label == run.label:
            raise EmoevalError(
                f"The run {other.id} is already called {run.label}. Give another name."
            )


def remove(workspace: Workspace, pack: str, run: str | None = None) -> Receipt:
    """Remove one run, or a pack with its runs and verdicts. Their notes go with them."""
    with change(workspace.home) as prepared:
        if run is not None:
            prepared.remove(_own_run(workspace, pack, run, "removed"))
        elif workspace.owns(_installed_pack(workspace, pack)):
            _remove_pack(prepared, pack)
        else:
            raise EmoevalError(f"{pack} comes with emoeval, so it cannot be removed.")
    assert prepared.receipt
    return prepared.receipt


def restore(workspace: Workspace, change_id: str | None = None) -> tuple[Receipt, Receipt]:
    """Undo a removal or replacement, by default the newest. Returns the old and new receipts."""
    with change(workspace.home) as prepared:
        undone = _change_to_undo(restorable(workspace.home), change_id)
        for pack, run in undone.runs:
            if pack not in undone.packs and not workspace.pack_folder(pack):
                raise EmoevalError(f"The run {run} needs its pack. Restore {pack} first.")
        # A pack or run that has since taken the name is unrelated, so it goes to the trash.
        for path in undone.removed:
            folder, _, name = path.partition("/")
            if folder == "packs":
                _remove_pack(prepared, name)
            else:
                prepared.remove(prepared.home / path)
        prepared.restore(undone)
    if not prepared.receipt:
        raise EmoevalError(f"The files of {undone.contents} have been deleted from the trash.")
    return undone, prepared.receipt


def _remove_pack(prepared: Change, pack: str) -> None:
    prepared.remove(prepared.home / "packs" / pack)
    for folder in Workspace(prepared.home).own_folders(pack):
        prepared.remove(*logs_in(folder))
        for path in runs_with_locks(folder):
            prepared.hold(path)  # raises if the run is being recorded


def _change_to_undo(in_trash: list[Receipt], change_id: str | None) -> Receipt:
    """The receipt with this id, or with no id the newest that is not itself of a restore."""
    for receipt in in_trash:
        if receipt.id == change_id or (not change_id and not receipt.restored):
            return receipt
    if change_id:
        raise EmoevalError("That is not in the trash. It may have been restored already.")
    raise EmoevalError(f"There is no removal or replacement to undo in the last {DAYS_KEPT} days.")


def _installed_pack(workspace: Workspace, pack: str) -> Path:
    if folder := workspace.pack_folder(pack):
        return folder
    raise unknown("installed pack", pack, workspace.pack_folders())


def _own_run(workspace: Workspace, pack: str, name: str, action: str) -> Path:
    """The file of the user's run that has this id, or else of the only run of this model.

    An id finds even a damaged file. `action` is for the message, as in "renamed".
    """
    _installed_pack(workspace, pack)
    files = workspace.runs_by_id(pack)
    name = without_first(name, files)
    ids = [name]
    if name not in files:
        ids = [run.id for run in map(readable_header, files.values()) if run and run.model == name]
    if not ids:
        raise unknown(f"{pack} run", name, files)
    if len(ids) > 1:
        raise EmoevalError(f"{name} has {len(ids)} runs. Name one of them: {', '.join(ids)}.")
    if files[ids[0]].parent != workspace.own_runs(pack):
        raise EmoevalError(f"{name} comes with {pack}. Only your own runs can be {action}.")
    return files[ids[0]]
