"""What each format is given to read a file, and the runs, packs and notes that it finds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from emoeval.errors import Advice
from emoeval.imports.files import File
from emoeval.imports.layout import TableLayout
from emoeval.imports.tables.columns import FileTable
from emoeval.kinds import Item, Pack
from emoeval.records import Channel
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import Note, Study
from emoeval.store.pack_media import Links
from emoeval.store.workspace import Workspace


class ImportContext(NamedTuple):
    """The whole import: all its files, and what the user said about them."""

    files: Sequence[File]
    workspace: Workspace
    layout: TableLayout
    pack: str | None  # as the user named it
    installed: Pack | None  # the workspace's pack of that name, if it can be read
    model: str  # as the user named it
    is_previewed: bool  # whether the user sees the report before anything changes

    def is_picked(self, file: File) -> bool:
        """Whether the user picked this file's table for the items, or else picked no table."""
        return not self.layout.table or f"/{file.name}".endswith(f"/{self.layout.table}")

    def is_optional(self, file: File) -> bool:
        """Whether the import may go on if the file gives nothing, as a README gives nothing."""
        if self.layout.table:
            return not self.is_picked(file)
        return not file.chosen or file.stem.lower() in ("readme", "license", "licence")


class ForeignRecord(BaseModel):
    """A base for another tool's records, which declare only the fields that we need."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class Entry(NamedTuple):
    """An answer as a file gives it, with whatever may show which item it answers."""

    place: str  # in the file, such as "line 3"
    item_id: str  # the file's own id for the item
    reply: str | None
    fields: Mapping[str, Any] = {}  # the rest of an `Answer`, validated once the item is known
    prompt: str = ""  # what the model was sent
    logged_item: Item | None = None  # if a log has the question, its options and its reference
    find_item: Callable[[Pack], Item] | None = None  # if the format finds the item itself
    source_id: str = ""  # the item's id where it came from, such as a clip's file name
    item_text: str = ""  # the item's text or dialogue, where a table of answers repeats that
    tags: Sequence[Note] = ()  # the answer's error types, in a table that emoeval exported
    numbers: Mapping[str, float] = {}  # probabilities or ratings, which can stand in for a reply
    likeliest: str = ""  # the top class, where a classifier has left out its least likely classes

    @property
    def item_digest(self) -> str:
        """A hash of the item's wording when it was asked. Empty unless emoeval wrote the hash."""
        return str(self.fields.get("asked", ""))


@dataclass
class FoundRun:
    """One model's answers in one file."""

    model: str = ""  # empty where the file does not say
    fallback_model: str = ""  # a guess, used if neither the file nor the user names the model
    variant: str = ""
    id: str = ""  # the run's id, if emoeval wrote the file
    pack: str = ""  # the pack's name, if the file states it or once it has been worked out
    task: str = ""  # the other tool's name for the questions
    channels: tuple[Channel, ...] = ()
    change: str = ""  # how each item was altered before it was asked, such as by muting it
    samples: int = 1
    settings: dict[str, Any] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    # Builds a pack of the file's references. Takes a name, and the existing pack of that name.
    build_pack: Callable[[str, Pack | None], Pack | None] | None = None

    @property
    def has_prompts(self) -> bool:
        return any(entry.prompt for entry in self.entries)

    @property
    def has_items(self) -> bool:
        return any(entry.logged_item for entry in self.entries)

    @property
    def only_failures(self) -> bool:
        return all(entry.fields.get("error") for entry in self.entries)


class FoundPack(NamedTuple):
    pack: Pack
    media: Mapping[str, Path]  # each file, by its name in the pack
    links: Links | None = None  # given if the media is to stay where it is, and not be copied
    remarks: Sequence[str | Advice] = ()


EMPTY_FILE = "it is empty"


@dataclass
class Found:
    """All that one file holds."""

    file: File
    runs: list[FoundRun] = field(default_factory=list)
    packs: list[FoundPack] = field(default_factory=list)
    tables: list[FileTable] = field(default_factory=list)  # emptied by `interpret_tables`
    notes: list[tuple[str, Note]] = field(default_factory=list)  # each with its pack's name
    types: list[ErrorType] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    skipped: dict[str | Advice, list[str]] = field(default_factory=dict)  # places, by reason
    remarks: list[str] = field(default_factory=list)  # on how the file's answers were matched
    format: str = ""  # the name of the file's format in `read.FORMATS`

    def skip(self, reason: str | Advice, place: str = "") -> Self:
        """Leave this place out of the import, or with no place the whole file."""
        self.skipped.setdefault(reason, []).extend([place] if place else [])
        return self
