"""Merge imported notes into the workspace's, with none lost and none doubled."""

from collections.abc import Sequence

from emoeval.formatting import listed
from emoeval.imports.available_packs import AvailablePacks
from emoeval.imports.formats.notes_table import UNNAMED
from emoeval.imports.report import ImportedNotes, Report
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import OWNER, Note, Notebook, fuller


def new_notes(
    notebook: Notebook,
    available: AvailablePacks,
    found: Sequence[tuple[str, Note]],
    types: Sequence[ErrorType],
    annotator: str,
    report: Report,
) -> list[tuple[str, Note]]:
    """Those to write. `annotator` is whose they are where the file does not say."""
    if not found and not types:
        return []
    old, owners = notebook.codebook(), notebook.owner_names()
    report.types = len(set(old.including(types).types) - set(old.types)) if types else None
    used = (ErrorType(name=note.text) for _, note in found if note.kind == "error")
    codebook, new = old.including([*types, *used]), []
    for pack in dict.fromkeys(pack for pack, _ in found):
        matcher, told = available.matcher(pack), ImportedNotes(pack)
        stored = {note.identity: note for note in notebook.read(pack)}
        anyones, changed = {identity[:-1] for identity in stored}, {}
        for note in (note for own, note in found if own == pack):
            name = note.annotator.strip() or annotator
            item = matcher.by_id(note.item)
            merged = note._replace(
                item=item.id if item else note.item,
                text=codebook.name_of(note.text) if note.kind == "error" else note.text,
                annotator=OWNER if name in owners else name,
            )
            merged = _merged(stored.get(merged.identity), merged)
            is_known = note.annotator == UNNAMED and merged.identity[:-1] in anyones
            if is_known or merged == stored.get(merged.identity):
                told.present += 1
            else:
                stored[merged.identity] = changed[merged.identity] = merged
        told.added = len(changed)
        told.annotators = sorted({note.annotator or "you" for note in changed.values()})
        report.notes.append(told)
        if lost := sorted({note.item for note in changed.values()} - matcher.pack.by_id.keys()):
            report.remarks.append(f"{pack} has no item {listed(lost)}. Their notes are kept.")
        new += [(pack, note) for note in changed.values()]
    return new


def _merged(old: Note | None, new: Note) -> Note:
    """Two versions of one written note are both kept, unless one holds the other."""
    if old and old.kind == "note" and new.text not in old.text:
        return old._replace(text=new.text if old.text in new.text else f"{old.text}\n{new.text}")
    return fuller(old, new)
