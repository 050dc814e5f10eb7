"""An extract: a query's results, with the runs, items and notes that a page or a file shows.

To "code" errors is to tag each with a type. A study is the sample of a run's errors to be coded.
"""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from emoeval.analysis.browse import FIRST_SORT, find_items, usual_runs
from emoeval.analysis.filters import all_in_words, in_words
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import with_reported_metric
from emoeval.analysis.mistakes import errors_of, usual_threshold
from emoeval.analysis.query import BadSetting, Query
from emoeval.analysis.results import Results, run_names
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.records import Run
from emoeval.store.codebook import Codebook
from emoeval.store.notes import OWNER, SETTLED, Note, Study, TypesOffered, annotator_key

MOST_RUNS = 8


@dataclass(frozen=True)
class Picks:
    """What to show of a query's results. Unlike the query, none of this changes a score."""

    runs: tuple[str, ...] | None = None  # None shows the pack's usual runs
    item_ids: tuple[str, ...] = ()  # list only these items
    sort: str = ""
    search: str = ""
    blind: bool = False  # the user is guessing, so no sort or search may reveal the answer
    annotator: str = ""  # hide the other annotators' notes
    is_coding: bool = False  # errors are being coded, by `annotator` or else by the owner
    below: str = ""  # an answer that scores under this is an error
    # The size and seed of the sample of errors. These two and `below` override a stored study.
    sample: str = ""
    seed: str = ""
    tagged_by: str = ""  # a model whose error tags are shown, in place of people's tags
    also: tuple[str, ...] = ()  # metrics to add to a leaderboard
    columns: str = ""  # how many of a paper's columns a figure spans


@dataclass(frozen=True)
class Extract:
    library: Library
    query: Query  # as it was asked, less the settings that do not apply
    picks: Picks  # as asked, with run names turned into ids and invalid picks removed
    whole: Results  # on every item of the pack
    results: Results  # on the query's items, or `whole` if built without `narrow_results`
    among: set[str] | None  # the items that the query leaves; None if it makes no choice
    shown_runs: tuple[str, ...]
    notes: list[Note]
    notes_fault: str  # why the notes could not be read
    faults: list[EmoevalError]  # one for each setting or pick that had to be dropped

    @property
    def pack(self) -> Pack:
        return self.results.pack

    @property
    def named_runs(self) -> tuple[str, ...]:
        return self.picks.runs or ()

    @cached_property
    def runs(self) -> list[Run]:
        return [self.results.runs[run_id] for run_id in self.shown_runs]

    def name(self, run_id: str) -> str:
        return run_names(self.whole).get(run_id, run_id)  # a note may outlive its run

    @cached_property
    def filters(self) -> dict[str, str]:
        """Each of the query's filters, in words."""
        return {text: in_words(self.pack, text) for text in self.query.filters}

    @property
    def about_filters(self) -> str:
        return all_in_words(self.pack, self.query.filters)

    @property
    def about_items(self) -> str:
        """A sentence on the query's choice of items, if it makes one."""
        return self.results.query.items_sentence(self.whole.pack, self.pack, self.about_filters)

    @property
    def sort(self) -> str:
        """While the user guesses, items are shuffled, since any sort could hint at the answer."""
        return "shuffled" if self.picks.blind else self.picks.sort or FIRST_SORT

    @cached_property
    def items(self) -> list[Item]:
        picks, first_run = self.picks, next(iter(self.shown_runs), None)
        found = find_items(
            self.whole, self.sort, first_run, picks.search, self.among, not picks.blind
        )
        return [item for item in found if item.id in picks.item_ids] if picks.item_ids else found

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook() if self.notes_fault else self.library.codebook()

    @cached_property
    def _types_offered(self) -> TypesOffered:
        return self.library.workspace.notebook.types_offered(self.pack.name)

    def types_offered(self, tag: Note) -> frozenset[str]:
        """The error types that the annotator could choose from when they gave this tag."""
        key = tag.run, tag.item, annotator_key(tag.annotator)
        return self._types_offered.get(key, frozenset())

    @cached_property
    def owner(self) -> str:
        """The owner's name as an annotator."""
        names = [] if self.notes_fault else self.library.owner_names()
        return names[0] if names else "owner"

    @property
    def annotator(self) -> str:
        """The annotator who was picked, under the name that their notes are stored by."""
        name = self.picks.annotator
        return OWNER if not name or name == self.owner else name

    @property
    def threshold(self) -> float:
        """An answer that scores under this is an error."""
        return float(self.picks.below or usual_threshold(self.whole))

    @cached_property
    def studies(self) -> list[Study]:
        stored = [] if self.notes_fault else self.library.studies()
        return [study for study in stored if study.pack == self.pack.name]

    def study(self, run: str) -> Study:
        """The run's stored study, or else the default study, with any picked setting applied."""
        stored = (study for study in self.studies if study.run == run)
        study, picks = next(stored, Study(self.pack.name, run)), self.picks
        if picks.below:
            study = study._replace(below=float(picks.below))
        if picks.sample:
            study = study._replace(sample=int(picks.sample) or None)
        return study._replace(seed=int(picks.seed)) if picks.seed else study

    def threshold_of(self, run: str) -> float:
        """In the run's study, an answer that scores under this is an error."""
        below = self.study(run).below
        return usual_threshold(self.whole) if below is None else below

    def errors(self, run: str) -> list[str]:
        """All of the run's errors, in the shuffled order of its study."""
        return errors_of(self.results, run, self.threshold_of(run), self.study(run).seed)

    def stranded_notes(self) -> list[Note]:
        notes = [] if self.notes_fault else self.library.stranded_notes(self.pack.name)
        if self.picks.annotator:
            notes = [note for note in notes if note.annotator == self.annotator]
        return [note for note in notes if self.among is None or note.item in self.among]


@contextmanager
def noting(faults: list[EmoevalError]) -> Iterator[None]:
    """Catch an `EmoevalError` in the block, and append it to `faults`."""
    try:
        yield
    except EmoevalError as error:
        faults.append(error)


def run_ids(results: Results, names: Iterable[str], faults: list[EmoevalError]) -> tuple[str, ...]:
    """The ids of the named runs, without repeats. A bad name's error is appended to `faults`."""
    ids = []
    for name in filter(None, names):
        with noting(faults):
            ids.append(results.run(name).id)
    return tuple(dict.fromkeys(ids))


def _notes_for(library: Library, pack: str, picks: Picks) -> tuple[list[Note], str]:
    """The notes that the picked annotator may see, and that annotator's present name.

    An annotator sees only their own notes, but the annotator `SETTLED`, who resolves disagreements,
    sees everyone's.
    """
    notes, name = library.notes(pack), " ".join(picks.annotator.split())
    if name:  # take the spelling that is stored, such as "Ana" for "ana"
        spellings = dict.fromkeys(note.annotator for note in notes)
        name = next((x for x in spellings if annotator_key(x) == annotator_key(name)), name)
    stored_as = name
    if name and annotator_key(name) in map(annotator_key, owners := library.owner_names()):
        stored_as, name = OWNER, owners[0]
    if (name or picks.is_coding) and stored_as != SETTLED:
        notes = [note for note in notes if note.annotator == stored_as]
    return notes, name


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def nearest_extract(library: Library, query: Query, picks: Picks, narrow_results: bool) -> Extract:
    """Build an extract, dropping each setting that does not apply and listing it in `faults`.

    Only a bad pack raises. A caller that just lists items is quicker without `narrow_results`.
    """
    faults: list[EmoevalError] = []
    try:
        notes, annotator = _notes_for(library, query.pack, picks)
        notes_fault, picks = "", replace(picks, annotator=annotator)
    except EmoevalError as error:
        notes, notes_fault = [], str(error)
    pack = library.pack(query.pack)
    while True:
        try:
            measured = with_reported_metric(query, pack) if narrow_results else query
            measured = library.with_partner_of(measured, (picks.runs or ())[:1])
            settled = library.settle(measured, notes)
            results = settled.results if narrow_results else settled.whole
            break
        except BadSetting as fault:
            faults.append(fault)
            query = query.without(fault)
    # A link that names no metric gets the pack's reported metric, so name the mean score if chosen.
    metric = settled.query.metric or (pack.metric if pack.reported_metric else "")
    query = replace(
        query,
        metric=metric if query.metric else "",
        cluster=settled.query.cluster,
        partner=measured.partner,
    )
    if narrow_results and settled.items is not None:
        notes = [note for note in notes if note.item in settled.items]

    named = run_ids(settled.whole, picks.runs or (), faults)
    shown = named[:MOST_RUNS] if named or picks.runs == () else usual_runs(settled.whole)
    if picks.below and not _is_number(picks.below):
        faults.append(EmoevalError(f"The threshold for an error is a score, not {picks.below!r}."))
        picks = replace(picks, below="")
    if not all(re.fullmatch(r"\d{,18}", each) for each in (picks.sample, picks.seed)):
        faults.append(EmoevalError("A sample's size and its seed are whole numbers."))
        picks = replace(picks, sample="", seed="")
    return Extract(
        library=library,
        query=query,
        picks=replace(picks, runs=named),
        whole=settled.whole,
        results=results,
        among=settled.items,
        shown_runs=shown,
        notes=notes,
        notes_fault=notes_fault,
        faults=faults,
    )
