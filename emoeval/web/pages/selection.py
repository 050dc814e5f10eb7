"""Look up what an address names: its pack, results, runs, items and notes.

A link that names something missing opens the nearest view, with a notice of what was left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import pandas as pd

from emoeval.analysis.browse import SORTS, ranking, tag_counts
from emoeval.analysis.coding import codes
from emoeval.analysis.extract import MOST_RUNS, Extract, Picks, nearest_extract, noting, run_ids
from emoeval.analysis.judge_agreement import ExpertAgreement, expert_agreement
from emoeval.analysis.leaderboard import ranked_board
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import Metric, metric_of
from emoeval.analysis.model_taxonomy import ModelTaxonomy, model_taxonomies
from emoeval.analysis.query import Query, parse_token, token
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.slices import slicing_tags
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.errors import EmoevalError, for_page
from emoeval.kinds import Item, Pack
from emoeval.records import Judge, Media, Run
from emoeval.store.notes import SETTLED
from emoeval.web.charts.badges import badges
from emoeval.web.pages.view import CodingView, View

STARTER_PACK = "starter-clips"
# The packs to open for each medium, the best first. Each list ends with a starter pack.
BEST_PACKS = {
    "": ("mustard-video", "java-sed", "sakura", "oasis", STARTER_PACK),
    "video": ("mustard-video", "java-sed", STARTER_PACK),
    "voice": ("sakura", "ravdess", "starter-voices"),
    "dialogue": ("eq-bench", "mustard", "meld", "starter-dialogues"),
}
USUAL_REPORT, LONGEST_REPORT = 20, 200  # items
LOOKS = ("run", "pair", "pack", "probe", "notes")  # the pages of `tab=analyse`
# These pages compute figures on just the filtered items. On the others, a filter shortens a list.
MEASURING_TABS = ("leaderboard", "analyse", "judge", "mark")
# Coding is tagging a run's errors. Only these pages keep the address's keys of `CodingView`.
CODING_TABS = ("explore", "analyse")


class Queue(NamedTuple):
    """A run's errors to tag in turn, or else the annotators' disagreements on them, to settle."""

    run: str
    items: list[str]
    done: set[str]  # the items that the view's annotator has finished
    errors: int  # how many errors the run has; `items` may be a sample of them
    settling: bool  # whether the items are disagreements
    unsettled_runs: list[str]  # while settling, the other runs that have disagreements left

    def next_to_do(self, item: str) -> str:
        """The next unfinished item after this item, wrapping round. Empty if none is left."""
        start = self.items.index(item) + 1 if item in self.items else 0
        in_turn = self.items[start:] + self.items[:start]
        return next((each for each in in_turn if each not in self.done and each != item), "")


@dataclass(frozen=True)
class Selection(Extract):
    """The data for one page: an `Extract`, with the page's address, links, badges and notices."""

    view: View  # the address, with its defaults filled in and its invalid keys dropped
    notices: list[str]  # the messages to show at the top of the page
    queue: Queue | None = None

    @classmethod
    def of(cls, extract: Extract, view: View, notices: Sequence[str] = ()) -> "Selection":
        own = {field.name: getattr(extract, field.name) for field in fields(Extract)}
        return cls(**own, view=view, notices=list(notices))

    @property
    def may_write(self) -> bool:
        return self.library.audience.may_write

    @property
    def has_clips(self) -> bool:
        return bool(items_by_clip(self.results))

    @property
    def metric(self) -> Metric:
        return metric_of(self.results)

    @property
    def board(self) -> pd.DataFrame:
        return ranked_board(self.results)

    @cached_property
    def badges(self) -> dict[str, int]:
        return self.badges_of(self.shown_runs)

    def badges_of(self, runs: Sequence[str]) -> dict[str, int]:
        """A badge for each of these runs. The order of the runs does not change their badges."""
        ordered = sorted(set(runs))
        found = badges([self.results.runs[run_id].model for run_id in ordered])
        return {run_id: found[ordered.index(run_id)] for run_id in runs}

    @property
    def focus(self) -> Run:
        """The run to analyse: the address's `run`, or else the first shown or the best."""
        usual = (*self.shown_runs, *ranking(self.results))[0]
        return self.results.runs[self.view.analyse.run or usual]

    @property
    def rival(self) -> Run:
        """The run that the `focus` is compared with."""
        others = (run for run in (*self.shown_runs, *ranking(self.results)) if run != self.focus.id)
        return self.results.runs[self.view.analyse.versus or next(others, self.focus.id)]

    @cached_property
    def expert_agreement(self) -> ExpertAgreement | None:
        """How far the judge agrees with experts, where the judge is a model."""
        judge = self.results.judge
        return expert_agreement(self.library, judge) if judge and judge.origin != "human" else None

    def by_models(self, runs: Sequence[str]) -> list[ModelTaxonomy]:
        """The error tags that models gave these runs. Empty while a person tags or guesses."""
        if self.picks.is_coding or self.picks.blind or self.annotator:
            return []
        return model_taxonomies(self, runs)

    def judge_name(self, judge: Judge) -> str:
        """The judge's label, except that a visitor sees the judge “You” as “The owner”."""
        if judge.id == "you" and not self.library.audience.is_owner:
            return "The owner"
        return judge.label

    @cached_property
    def items(self) -> list[Item]:
        if not self.queue:
            return super().items
        listed = {item.id: item for item in super().items}
        return [listed[item] for item in self.queue.items if item in listed]

    def offered_filters(self) -> dict[str, str]:
        """The words for each filter that Explore offers to add: on notes, a run, and tags."""
        offered = {"starred": "starred", "noted": "has a note"} if self.notes else {}
        for run in self.shown_runs[:1]:
            below = [self.picks.below] if self.picks.below else []
            offered[token("wrong", run, *below)] = f"{self.name(run)} is wrong"
            if self.may_write:
                offered[token("untagged", run)] = f"{self.name(run)} is untagged"
        for note in self.notes:
            if note.kind == "error":
                offered[token("error", note.text)] = f"error: {note.text}"
        for tag, filters in tag_filters(self.whole).items():
            offered |= {text: f"{tag}: {words}" for text, words in filters.items()}
        if self.view.blind:
            offered = {x: words for x, words in offered.items() if not _tells_answer(self.pack, x)}
        return {text: words for text, words in offered.items() if text not in self.filters}

    @property
    def report_items(self) -> list[Item]:
        """The items for a report: those asked for, or else those with notes, or the first few."""
        if self.filters or self.picks.search or self.picks.item_ids:
            return self.items[:LONGEST_REPORT]
        noted = {note.item for note in self.notes}
        with_notes = (item for item in self.items if item.id in noted) if noted else ()
        return list(islice(with_notes, LONGEST_REPORT)) or self.items[:USUAL_REPORT]

    def explore_link(
        self, *filters: str, runs: Sequence[str] = (), alone: bool = False, **keys: str
    ) -> str:
        """A link to Explore, which lists this page's items that also match the `filters`.

        Explore shows the `runs` first. Unless `alone` is set, the runs now shown follow them.
        """
        wanted = dict.fromkeys(runs if alone else (*runs, *self.shown_runs))
        shown = tuple(run for run in wanted if run in self.results.runs)[:MOST_RUNS]
        cleared = dict.fromkeys(("item", "sort", "search", "shared", "show", "blind", "queue"), "")
        filters = self.results.query.filters_for(*filters)
        return self.view.link(tab="explore", filters=filters, runs=shown, **cleared | keys)

    def queue_link(self, run_id: str, **keys: str) -> str:
        """A link to the queue in which a run's errors are tagged."""
        return self.explore_link(runs=[run_id], alone=True, queue=run_id, **keys)

    def worst_link(self, run: str, filter_name: str = "", *details: object, show: str = "") -> str:
        """A link to the run's items, worst first.

        For example, `worst_link("a", "problem", "capped")` adds the filter `problem:a:capped`.
        """
        filters = [token(filter_name, run, *details)] if filter_name else []
        return self.explore_link(*filters, runs=[run], sort="worst", show=show)


@cached_on_results
def tag_filters(results: Results) -> dict[str, dict[str, str]]:
    """By tag, the words for the filter on each value. A value that every item has is left out."""
    filters: dict[str, dict[str, str]] = {}
    tags = slicing_tags(results)
    for (tag, value), count in sorted(tag_counts(results.pack).items()):
        if tag in tags and count < len(results.pack.items):
            filters.setdefault(tag, {})[token("tag", tag, value)] = f"{value} ({count:,})"
    return filters


@cached_on_results
def items_by_clip(results: Results) -> dict[Media | None, list[Item]]:
    items: dict[Media | None, list[Item]] = {}
    for item in results.pack.items:
        if item.media:
            items.setdefault(item.media, []).append(item)
    return items


def _tells_answer(pack: Pack, text: str) -> bool:
    """Whether a filter could give the answer away to someone who is guessing."""
    name, arguments = parse_token(text)
    if name == "tag" and arguments:
        return arguments[0] in pack.spoilers
    return name != "starred"


def first_pack(library: Library, medium: str = "") -> str:
    """The pack to open first: the best that is installed, or else the starter pack."""
    return next(filter(library.has_pack, BEST_PACKS.get(medium, BEST_PACKS[""])), STARTER_PACK)


def _query_and_picks(library: Library, view: View) -> tuple[Query, Picks]:
    """Split an address into what to measure (the query) and what to show of that (the picks)."""
    pack = library.pack(view.pack or first_pack(library, view.show))
    coding = view.coding if view.tab in CODING_TABS else CodingView()
    query = replace(view.query, pack=pack.name)
    if query.shared == "all":  # "all" only stops the leaderboard from choosing shared items
        query = replace(query, shared="")
    named = [name for name in (view.analyse.run, coding.queue) if name]
    picks = Picks(
        runs=view.runs,
        sort=view.sort if view.sort in SORTS else "",
        search=view.search,
        blind=bool(view.blind) and pack.kind.can_be_played and view.tab not in MEASURING_TABS,
        annotator=coding.annotator,
        is_coding=bool(coding.queue) and view.tab == "explore",
        below=coding.below,
        sample=coding.sample,
        seed=coding.seed,
        **vars(view.export),
    )
    return library.with_partner_of(query, named[:1]), picks


def _queue(extract: Extract, coding: CodingView) -> Queue:
    results = extract.results
    run = results.run(coding.queue).id
    errors = extract.errors(run)
    items, notes = errors[: extract.study(run).sample], extract.notes
    other_runs = []
    if settling := extract.annotator == SETTLED:
        unsettled = Taxonomy.of_tagged_runs(extract).unsettled
        other_runs = [other for other, _ in unsettled if other != run]
        pair = Taxonomy(extract, [run]).pair
        items = [item for _, item in pair.disputed] if pair else []
        notes = [note for note in notes if note.annotator == SETTLED]
    finished = codes(notes)
    done = {item for item in items if (run, item) in finished}
    return Queue(run, items, done, len(errors), settling, other_runs)


def select(library: Library, view: View) -> Selection:
    """Look up an address. Each key that is invalid is dropped, with a notice."""
    faults: list[EmoevalError] = []
    try:
        query, picks = _query_and_picks(library, view)
    except EmoevalError as error:
        faults.append(error)
        view = View(tab=view.tab, pack=STARTER_PACK, blind=view.blind)
        query, picks = _query_and_picks(library, view)
    narrow_results = view.tab in MEASURING_TABS
    if not narrow_results:  # turn `shared` into a filter, which the user can see and remove
        query = replace(query, filters=query.filters_for(), shared="")
    if picks.blind:
        pack = library.pack(query.pack)
        harmless = (text for text in query.filters if not _tells_answer(pack, text))
        query = replace(query, filters=tuple(harmless))
    extract = nearest_extract(library, query, picks, narrow_results)
    faults += extract.faults

    queue, shown = None, extract.shown_runs
    if picks.is_coding and library.audience.may_write and not picks.blind:
        with noting(faults):
            queue = _queue(extract, view.coding)
            shown = tuple(dict.fromkeys((queue.run, *extract.named_runs)))[:MOST_RUNS]

    # The address is rewritten to name exactly what the page shows.
    keys = vars(extract.query) | {
        "runs": shown,
        "sort": picks.sort,
        "show": "" if view.show in BEST_PACKS else view.show,
        "blind": view.blind if extract.pack.kind.can_be_played else "",
        "look": view.analyse.look if view.analyse.look in LOOKS else "",
        "run": "".join(run_ids(extract.whole, [view.analyse.run], faults)),
        "versus": "".join(run_ids(extract.whole, [view.analyse.versus], faults)),
        "annotator": extract.picks.annotator,
        "below": extract.picks.below,
    }
    if view.query.shared == "all":
        keys["shared"] = "all"
    if view.tab not in CODING_TABS:
        keys |= vars(CodingView())

    notices = [for_page(fault) for fault in faults]
    notices += filter(None, [extract.notes_fault, _media_fault(library, query.pack)])
    selection = Selection.of(extract, view.changed(**keys), notices)
    return replace(selection, shown_runs=shown, queue=queue, faults=faults)


def _media_fault(library: Library, pack: str) -> str:
    """Why the pack's clips cannot be found. Empty if they can."""
    try:
        return library.media(pack).lost
    except EmoevalError as error:
        return for_page(error)


def export_query_and_picks(library: Library, view: View) -> tuple[Query, Picks]:
    """What an address asks to export. Raises if a filter would tell a guesser the answer."""
    query, picks = _query_and_picks(library, view)
    pack = library.pack(query.pack)
    if picks.blind and any(_tells_answer(pack, text) for text in query.filters_for()):
        raise EmoevalError("A filter is off while you answer it yourself. Stop guessing first.")
    return query, picks
