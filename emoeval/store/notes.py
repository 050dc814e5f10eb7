"""What a note is: a star, a written note or an error tag, on an item or on one run's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, FiniteFloat

from emoeval.errors import EmoevalError
from emoeval.store.codebook import Codebook, ErrorType, comparable_name
from emoeval.store.subjects import Subjects

LONGEST_NOTE = 100_000  # characters, of a text or a quote
NoteKind = Literal["star", "note", "error", "none"]  # "none" is a tag: no error type applies
OWNER = ""  # the annotator of the notes that are written in this workspace
SETTLED = "settled"  # the annotator of the tags that the other annotators have agreed on
UNNAMED = "unnamed"  # the annotator of the tags that were imported from a table of scores

# The error types that an annotator could choose from, by run, item and `annotator_key`.
TypesOffered = dict[tuple[str, str, str], frozenset[str]]


def annotator_key(name: str) -> str:
    """The form in which annotators are compared: "Ada" and "ada " are one person."""
    return comparable_name(name)


class Note(NamedTuple):
    item: str
    kind: NoteKind
    run: str = ""  # for a tag, the run whose answer is tagged
    text: str = ""  # for an error tag, the name of its type
    annotator: str = OWNER
    quote: str = ""  # a passage of the reply
    moment: float | None = None  # seconds into the clip
    turn: int = 0  # in a conversation, counted from 1
    # Hashes of the item and the answer that the note was written on: see `subjects.py`. In a note
    # that `Notebook` returns, this is empty unless that item or answer has changed since.
    about: str = ""

    @property
    def is_tag(self) -> bool:
        return self.kind in ("error", "none")

    @property
    def identity(self) -> tuple[str, ...]:
        """A new note replaces a stored note that has the same identity."""
        text = self.text if self.kind == "error" else ""
        annotator = annotator_key(self.annotator)
        return self.about, self.item, self.kind, self.run, text, str(self.turn), annotator

    def contradicts(self, other: "Note") -> bool:
        """Whether one annotator gave one answer both an error tag and "none of these"."""
        return (
            {self.kind, other.kind} == {"error", "none"}
            and (self.item, self.run, self.about) == (other.item, other.run, other.about)
            and annotator_key(self.annotator) == annotator_key(other.annotator)
        )


class Study(NamedTuple):
    """Which of a run's errors are to be tagged, and in what order."""

    pack: str
    run: str
    below: FiniteFloat | None = None  # an error scores under this; None takes the usual threshold
    sample: Annotated[int, Field(ge=1, lt=2**63)] | None = None  # None takes every error
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0


class NoteConflict(EmoevalError):
    """The note has changed since its writer last saw it. `text` is what is stored now."""

    def __init__(self, text: str) -> None:
        super().__init__("This note was changed elsewhere.")
        self.text = text


@dataclass(frozen=True)
class Additions:
    """The notes, error types and studies that an import brings."""

    notes: Sequence[tuple[str, Note]] = ()  # each with the name of its pack
    types: Sequence[ErrorType] = ()
    subjects: Mapping[str, Subjects] = field(default_factory=dict)  # by pack, after the import
    studies: Sequence[Study] = ()


def fuller(first: Note | None, *others: Note) -> Note:
    """The first of these notes. If it lacks a quote or a moment, a later note supplies that."""
    notes = [note for note in (first, *others) if note]
    quote = next((note.quote for note in notes if note.quote), "")
    moment = next((note.moment for note in notes if note.moment is not None), None)
    return notes[0]._replace(quote=quote, moment=moment)


def merged_note(old: Note | None, new: Note) -> Note:
    """Merge two versions of a note. Both texts are kept, unless one contains the other."""
    if not old:
        return new
    if old.kind == "note" and new.text not in old.text:
        old = old._replace(text=new.text if old.text in new.text else f"{old.text}\n{new.text}")
    return fuller(old, new)


def shown_note(subjects: Subjects, codebook: Codebook, note: Note) -> Note:
    """The note under its type's present name. `about` is emptied if it is still up to date."""
    about = "" if subjects.is_current(note.about, note.item, note.run) else note.about
    text = codebook.name_of(note.text) if note.kind == "error" else note.text
    return note._replace(about=about, text=text)


def stored_note(subjects: Subjects, note: Note) -> Note:
    """The note with its `about` filled in, as the database holds it."""
    return note._replace(about=note.about or subjects.about(note.item, note.run))
