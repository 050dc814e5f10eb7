"""What an import does, in records for a page and in sentences for a person."""

from dataclasses import dataclass, field
from typing import Any, Literal

from emoeval.errors import Advice, framed
from emoeval.formatting import counted, listed
from emoeval.store.trash import Receipt

Status = Literal["added", "updated", "unchanged"]


@dataclass
class ImportedPack:
    name: str
    items: int
    status: Status

    def __str__(self) -> str:
        return f"The pack {self.name} is {self.status}: {counted(self.items, 'item')}."


@dataclass
class ImportedRun:
    pack: str
    run: str
    model: str
    added: int = 0
    present: int = 0  # the answers that the run held already
    failed: int = 0  # among the added answers, the requests that failed
    discarded: int = 0  # among the added answers, the replies that the other tool did not keep

    def __str__(self) -> str:
        return f"{self.pack}, run {self.run}: {self.tally('added')}"

    def tally(self, added: str) -> str:
        """The counts as a sentence. `added` is its verb: "added", or in a preview "to add"."""
        among = {"failed": self.failed, "without a reply, so unreadable": self.discarded}
        text = f"{counted(self.added, 'answer')} {added}"
        if any(among.values()):
            text += f" ({', '.join(f'{n:,} {what}' for what, n in among.items() if n)})"
        return text + (f", {self.present:,} already there." if self.present else ".")


@dataclass
class ImportedNotes:
    pack: str
    added: int = 0
    present: int = 0
    annotators: list[str] = field(default_factory=list)  # of the added notes

    def __str__(self) -> str:
        return f"{self.pack}: {self.tally('added')}"

    def tally(self, added: str) -> str:
        """The counts as a sentence. `added` is its verb: "added", or in a preview "to add"."""
        text = f"{counted(self.added, 'note or tag', 'notes and tags')} {added}"
        if self.annotators:
            text += f", by {listed(self.annotators)}"
        if self.present:
            text += f"; {self.present:,} already there"
        return f"{text}."


@dataclass
class Skipped:
    """Everything in one file that was left out for one reason."""

    file: str
    reason: str | Advice
    places: list[str]  # empty for the whole file

    @property
    def message(self) -> str | Advice:
        where = ", ".join(filter(None, (self.file, listed(self.places))))
        return framed(f"{where}: ", self.reason, ".")

    def __str__(self) -> str:
        return str(self.message)


@dataclass
class NewEdition:
    """How an imported pack differs from the pack that it replaces. The lists hold item ids."""

    pack: str
    items: int  # in the old edition; 0 if that is too damaged to read
    runs: int
    gone: list[str]
    reworded: list[str]
    edited: list[str]  # changed only in what no model sees, such as a reference or a tag
    added: int
    clips_gone: int
    editions: str  # a hash of both packs, so that an approval lapses if either pack changes

    def remarks(self) -> list[str]:
        effects = {"are gone": self.gone, "now ask something else": self.reworded}
        return [
            f"These items of {self.pack} {effect}, so their answers are kept but left out: "
            f"{listed(ids)}."
            for effect, ids in effects.items()
            if ids and self.runs
        ]


@dataclass
class Report:
    packs: list[ImportedPack] = field(default_factory=list)  # packs that the files define
    runs: list[ImportedRun] = field(default_factory=list)
    notes: list[ImportedNotes] = field(default_factory=list)
    types: int | None = None  # how many of a codebook's error types were new or completed
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str | Advice] = field(default_factory=list)  # choices made for the user
    replacements: list[NewEdition] = field(default_factory=list)
    done: bool = False  # False if the import was only previewed
    receipt: Receipt | None = None  # the trash's record of what was replaced

    @property
    def pack(self) -> str:
        """The pack to open next. Where the files were for several, the first."""
        names = [each.pack for each in self.runs] + [each.name for each in self.packs]
        names += [each.pack for each in self.notes]
        return names[0] if names else ""

    @property
    def answers(self) -> int:
        return sum(run.added for run in self.runs)

    def summary(self) -> dict[str, Any]:
        """What the command's JSON and the Python functions give."""
        return {
            "pack": self.pack,
            "runs": [each.run for each in self.runs],
            "answers": self.answers,
            "remarks": [str(remark) for remark in self.remarks],
            "skipped": [vars(each) | {"reason": str(each.reason)} for each in self.skipped],
            "packs": [vars(each) for each in self.packs],
            "by_run": [vars(each) for each in self.runs],
            "notes": [vars(each) for each in self.notes],
        }

    def sentences(self) -> list[str]:
        done = [str(each) for each in (*self.packs, *self.runs, *self.notes)]
        if self.types is not None:
            done.append(f"The codebook gains or completes {counted(self.types, 'type')}.")
        return [*done, *map(str, self.remarks), *(f"Skipped {each}" for each in self.skipped)]
