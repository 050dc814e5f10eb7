"""The routes that store what the owner writes while reading answers.

That is notes and error tags; the codebook, which defines the types of error; a study, which says
which of a run's errors are sampled for tagging; and the owner's own marks and readings of replies.
"""

from operator import contains
from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field, FiniteFloat

from emoeval.analysis.model_taxonomy import CHECK_SIZE, taxonomy_tagged_by
from emoeval.asking.marking import NO_CHOICE, read_verdict
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.records import Verdict
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import LONGEST_NOTE, OWNER, SETTLED, Note, NoteConflict, NoteKind, Study
from emoeval.store.run_appender import appending
from emoeval.web.pages.judge import YOU, answers_to_mark
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from emoeval.web.server.access import html_router, owners_library

note_router = html_router()


class NoteChange(BaseModel):
    """A star, a note or an error tag to save or remove. Most fields are those of `Note`."""

    kind: NoteKind
    run: str = ""
    text: str = Field("", max_length=LONGEST_NOTE)
    annotator: str = ""
    quote: str = Field("", max_length=LONGEST_NOTE)
    moment: float | None = Field(None, ge=0, allow_inf_nan=False)
    turn: int = Field(0, ge=0, lt=10_000)
    about: str = Field("", max_length=100)  # a hash of the item and answer that the page showed
    listed: bool = False  # the type was picked from the page's list, which may be out of date
    study: Study | None = None  # the sample that was being tagged, if any
    keep: bool  # False removes the note
    replaces: list[str] | None = None  # the save is refused if the stored text is none of these


class CodebookChange(BaseModel):
    """One of three changes: an edit of a type of error, an `undo`, or a name for the `owner`."""

    was: str = ""  # the type's name before the edit; empty for a new type
    name: str = ""  # empty to remove the type
    definition: str = ""
    key: str = ""
    group: str = ""
    undo: int = 0  # to undo the last edit: how many edits the page knew of
    owner: str | None = None


@note_router.post("/note")
def save_note(change: NoteChange, request: Request) -> Response:
    library, view = owners_library(request), View.parse(request.url.query)
    item, text = library.pack(view.pack).item(view.item), change.text.strip()
    # An error tag with no text says that the answer has none of the types of error.
    kind = "none" if change.kind == "error" and not text else change.kind
    details = change.model_dump(include={"annotator", "quote", "moment", "turn", "about"})
    note = Note(item.id, kind, change.run, text, **details)
    notebook = library.workspace.notebook
    if note.annotator == SETTLED and not note.is_tag:  # SETTLED may only write error tags
        note = note._replace(annotator=OWNER)
    if kind == "error" and change.keep and not change.listed:
        notebook.free_former_name(text)
    if change.study and note.is_tag and note.run == change.study.run:
        notebook.save_study(change.study, replace=False)
    replaces = None if change.replaces is None else [each.strip() for each in change.replaces]
    try:
        notebook.write(view.pack, note, change.keep, replaces)
    except NoteConflict as conflict:
        return JSONResponse({"text": conflict.text}, 409)
    return HTMLResponse()


@note_router.post("/codebook")
def change_codebook(change: CodebookChange, request: Request) -> None:
    library = owners_library(request)
    notebook = library.workspace.notebook
    if change.undo:
        notebook.undo_codebook(change.undo)
    elif change.owner is not None:
        notebook.name_owner(" ".join(change.owner.split()))
    elif not change.name.strip():
        notes = (note for pack in library.workspace.pack_folders() for note in library.notes(pack))
        is_in_use = any(note.kind == "error" and note.text == change.was for note in notes)
        if is_in_use or not change.was:
            raise EmoevalError("A type needs a name. Only one with no tags can be removed.")
        notebook.edit_codebook(lambda old: old.without(change.was))
    else:
        new = ErrorType(**change.model_dump(include={"name", "definition", "key", "group"}))
        if notebook.codebook().name_of(new.name) != change.was:
            notebook.free_former_name(new.name)
        notebook.edit_codebook(lambda old: old.edited(change.was, new))


class StudyChange(BaseModel):
    below: FiniteFloat | None = None
    sample: int | None = Field(None, ge=1, lt=2**63)
    seed: int = Field(0, ge=0, lt=2**63)


class TypesToAdopt(BaseModel):
    tagged_by: str  # the model, whose types join the codebook
    run: str = ""  # the run on which the user is about to check that model's tags


@note_router.post("/study")
def save_study(study: StudyChange, request: Request) -> None:
    library, view = owners_library(request), View.parse(request.url.query)
    run = library.run(view.pack, view.coding.queue).id
    library.workspace.notebook.save_study(Study(view.pack, run, **study.model_dump()))


@note_router.post("/types")
def adopt_types(given: TypesToAdopt, request: Request) -> None:
    """Add the types of error that a model proposed to the codebook. Its tags are not copied."""
    library, view = owners_library(request), View.parse(request.url.query)
    notebook, selection = library.workspace.notebook, select(library, view)
    runs = [given.run] if given.run else list(selection.results.runs)
    taxonomy = taxonomy_tagged_by(selection, runs, given.tagged_by)
    notebook.edit_codebook(lambda old: old.including(taxonomy.types))
    if given.run:
        # The model is checked on `CHECK_SIZE` answers that the user also tags. Tags from before
        # these types existed do not count, so the user's sample may have to grow.
        tagged = len(taxonomy.people.random_start(given.run) or ())
        needed = tagged + max(0, CHECK_SIZE - len(taxonomy.both_tagged))
        study = selection.study(given.run)
        is_too_small = study.sample is not None and study.sample < needed
        if is_too_small or study not in selection.studies:
            notebook.save_study(study._replace(sample=needed))


class OwnMarks(BaseModel):
    item: str
    digest: str  # a hash of the reply that the user saw
    marks: dict[str, int]  # by criterion


class OwnReading(BaseModel):
    run: str
    digest: str  # a hash of the reply that the user saw
    chose: dict[str, str]  # an option for each question; empty if the reply chose nothing


@note_router.post("/marks")
def save_marks(given: OwnMarks, request: Request) -> None:
    """Store the user's marks as a verdict, on every run that gave this same answer."""
    library, view = owners_library(request), View.parse(request.url.query)
    results = library.results(view.pack)
    pack = results.pack
    rubric = pack.item(given.item).marking_rubric(pack)
    names = [criterion.name for criterion in rubric.criteria]
    reply = Item.as_reply({name: given.marks[name] for name in names if name in given.marks})
    verdicts = [
        Verdict(run=run, item=answer.item, sample=answer.sample, digest=digest, reply=reply)
        for digest, run, answer in answers_to_mark(results)
        if (answer.item, digest) == (given.item, given.digest)
    ]
    if verdicts and read_verdict(rubric, verdicts[0]).problem:
        low, high = rubric.scale
        raise EmoevalError(f"Give each of {', '.join(names)} a mark from {low} to {high}.")
    _store_verdicts(library.workspace.own_verdicts(pack.name), pack, verdicts)


@note_router.post("/reading")
def save_reading(given: OwnReading, request: Request) -> None:
    """Store what the user says that an unreadable reply chose."""
    library, view = owners_library(request), View.parse(request.url.query)
    results = library.results(view.pack)
    pack, run = results.pack, results.run(given.run)
    item = pack.item(view.item)
    chose = {name: given.chose.get(name) for name in item.options}
    if given.chose and not all(map(contains, item.option_labels, chose.values())):
        raise EmoevalError("Pick one option in each list.")
    reply = item.as_reply(chose) if given.chose else NO_CHOICE
    verdicts = [
        Verdict(run=run.id, item=item.id, sample=answer.sample, digest=given.digest, reply=reply)
        for answer, _ in results.answers(run.id, item.id)
        if pack.verdict_digest(item, answer) == given.digest
    ]
    _store_verdicts(library.workspace.own_readings(pack.name), pack, verdicts)


def _store_verdicts(folder: Path, pack: Pack, verdicts: list[Verdict]) -> None:
    if not verdicts:
        raise EmoevalError("That reply has changed since it was shown. Reload the page.")
    with appending(folder, YOU, pack) as appender:
        appender.append(*verdicts)
