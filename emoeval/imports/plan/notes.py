"""Merge imported notes into the workspace's, with none lost and none doubled."""

from collections.abc import Iterable, Sequence

from emoeval.errors import EmoevalError, advised
from emoeval.formatting import counted, listed
from emoeval.imports.match.items import Matcher
from emoeval.imports.match.packs import AvailablePacks
from emoeval.imports.report import ImportedNotes, Report
from emoeval.imports.row_ids import is_row_id
from emoeval.kinds import Pack
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import (
    OWNER,
    UNNAMED,
    Additions,
    Note,
    Study,
    annotator_key,
    merged_note,
    shown_note,
    stored_note,
)
from emoeval.store.subjects import Subjects
from emoeval.store.workspace import Workspace


def remark_on_notes_kept_apart(
    workspace: Workspace, pack: str, after: Subjects, report: Report
) -> None:
    """Say how many stored notes stop showing, because the import changes what they are about."""
    try:
        apart_before = {note.identity for note in workspace.notebook.waiting(pack)}
        notes_after = workspace.notebook.read_all(pack, after)
    except EmoevalError:  # damaged notes must not hold up the import of a pack
        return
    apart = [note for note in notes_after if note.about and note.identity not in apart_before]
    if apart:
        problem = (
            f"This import keeps {counted(len(apart), 'note or tag', 'notes and tags')} of {pack} "
            f"apart, on {listed(list(dict.fromkeys(note.item for note in apart)))}, because what "
            "was noted changes or goes. Nothing is deleted:"
        )
        where = "see “Notes kept apart”, under Your notes on the benchmark’s page"
        command = f"{where} of the app, or run: emoeval export {pack} --notes --out notes.csv"
        report.remarks.append(advised(problem, command=command, page=f"{where}."))


def plan_notes(
    workspace: Workspace, packs: AvailablePacks, found: Additions, annotator: str, report: Report
) -> Additions:
    """The found notes and error types that have to be written, which the report then counts."""
    if not (found.notes or found.types or found.studies):
        return Additions()
    old = workspace.notebook.codebook()
    if found.types:
        report.types = len(set(old.including(found.types).types) - set(old.types))
    for each in found.types:
        names_here = {here.name for here in map(old.find, (each.name, *each.formerly)) if here}
        if len(names_here) > 1:
            report.remarks.append(
                f"{listed(sorted(names_here))} are one type in that codebook, and not here."
            )
    used = [ErrorType(name=note.text) for _, note in found.notes if note.kind == "error"]
    codebook = old.including([*found.types, *used])
    for name in dict.fromkeys(each.name for each in used):
        if old.is_former_name(name):
            report.remarks.append(
                f"“{name}” is called “{old.name_of(name)}” here, as are its tags."
            )
    studies = _new_studies(workspace, found.studies, report)
    to_write = []
    for name, subjects in found.subjects.items():
        matcher = packs.matcher(name)
        notes = [
            shown_note(subjects, codebook, _on_its_item(note, matcher, subjects))
            for pack, note in found.notes
            if pack == name
        ]
        changed = _changed_notes(workspace, name, subjects, notes, annotator, report)
        _remark_on_unshown(workspace, matcher.pack, changed, report)
        # A stored note has a hash of its answer. Compute the hash now, while the run is staged.
        to_write += [(name, stored_note(subjects, note)) for note in changed]
    if not (to_write or report.types or studies):
        return Additions()
    return Additions(to_write, found.types, found.subjects, studies)


def _new_studies(workspace: Workspace, found: Sequence[Study], report: Report) -> list[Study]:
    """The found studies whose runs have no study yet. A stored study is never replaced."""
    stored = {(study.pack, study.run): study for study in workspace.notebook.studies()}
    new = []
    for study in found:
        own, name = stored.get((study.pack, study.run)), f"study of {study.run} on {study.pack}"
        if not own:
            new.append(study)
            report.remarks.append(f"The {name} is added, so its queue is the same here.")
        elif own != study:
            report.remarks.append(f"Your {name} has other settings than the file’s, and stays.")
    return new


def _on_its_item(note: Note, matcher: Matcher, subjects: Subjects) -> Note:
    """The note under the id that its item has in this workspace."""
    item = matcher.by_id(note.item)
    item_id = item.id if item else note.item
    if note.about and is_row_id(note.item):  # the other workspace has numbered its own rows
        item_id = subjects.item_of(note.about, item_id)
    return note._replace(item=item_id)


def _changed_notes(
    workspace: Workspace,
    pack: str,
    subjects: Subjects,
    notes: Sequence[Note],
    annotator: str,
    report: Report,
) -> list[Note]:
    """The imported notes on one pack that are new, or that add to a stored note."""
    stored = {note.identity: note for note in workspace.notebook.read_all(pack, subjects)}
    spellings = {annotator_key(note.annotator): note.annotator for note in stored.values()}
    spellings |= {annotator_key(name): OWNER for name in workspace.notebook.owner_names()}
    given_by_anyone = set(map(_identity_for_anyone, stored.values()))
    changed: dict[tuple[str, ...], Note] = {}
    in_the_file, present = set(), 0
    # An exported table's tags are UNNAMED. They come last, and are dropped if anyone gave the same.
    for note in sorted(notes, key=lambda note: note.annotator == UNNAMED):
        name = annotator if annotator and note.annotator in ("", UNNAMED) else note.annotator
        note = note._replace(annotator=spellings.setdefault(annotator_key(name), name))
        old = changed.get(note.identity) or stored.get(note.identity)
        merged = merged_note(old, note)
        if merged == old or (name == UNNAMED and _identity_for_anyone(note) in given_by_anyone):
            present += 1
        else:
            changed[note.identity] = merged
        given_by_anyone.add(_identity_for_anyone(note))
        in_the_file.add(note.identity)
    only_here = [note for identity, note in stored.items() if identity not in in_the_file]
    _remark_on_other_tags(only_here, changed.values(), report)
    annotators = sorted({note.annotator or "you" for note in changed.values()})
    report.notes.append(ImportedNotes(pack, len(changed), present, annotators))
    return list(changed.values())


def _identity_for_anyone(note: Note) -> tuple[str, ...]:
    """The note's identity, whoever wrote it and on whichever turn."""
    return note._replace(annotator="", turn=0).identity


def _remark_on_other_tags(only_here: list[Note], changed: Iterable[Note], report: Report) -> None:
    """Say where an annotator has tagged an answer anew, and so may have taken back an old tag."""
    retagged = {(note.item, note.run, note.annotator) for note in changed if note.is_tag}
    shown_tags = (note for note in only_here if note.kind == "error" and not note.about)
    if items := {tag.item for tag in shown_tags if (tag.item, tag.run, tag.annotator) in retagged}:
        report.remarks.append(
            f"On {listed(sorted(items))}, one annotator has other tags here than in the file. "
            "Both are kept: remove any that they have taken back."
        )


def _remark_on_unshown(workspace: Workspace, pack: Pack, notes: list[Note], report: Report) -> None:
    """Say which imported notes will not show, for want of their run, item or wording."""
    runs = {*workspace.runs_by_id(pack.name), *pack.kind.baselines, *(r.run for r in report.runs)}
    absent_runs = {note.run for note in notes if note.run} - runs
    absent_items = {note.item for note in notes} - pack.by_id.keys()
    differing = {n.item for n in notes if n.about and n.run not in absent_runs} - absent_items
    if absent_runs:
        report.remarks.append(
            f"{pack.name} has no run {listed(sorted(absent_runs))} yet. Its tags wait for it."
        )
    if absent_items:
        report.remarks.append(
            f"{pack.name} has no item {listed(sorted(absent_items))}. Their notes are kept."
        )
    if differing:
        report.remarks.append(
            f"Notes on {listed(sorted(differing))} were written on another wording or another "
            "reply than the one here, so they are kept apart."
        )
