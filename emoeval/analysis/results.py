"""The results of one query: a table with a row for each run, item and sample.

Every figure is computed from this table. A query is "settled" once `Library.settle` has checked it.
"""

import math
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import replace
from functools import cached_property, partial, wraps
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emoeval.analysis.changed_runs import changed_runs
from emoeval.analysis.query import Query
from emoeval.analysis.run_names import with_transcript, without_addresses
from emoeval.analysis.scored_runs import PROBLEMS, Numbering, ScoredRun, Table
from emoeval.asking.marking import marks_of, reading_of
from emoeval.asking.served_names import as_served
from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import listed, short_name
from emoeval.records import Answer, Judge, Pass, Run, Verdict
from emoeval.scoring.protocol import choose_pass, counted_score, in_pass, pass_rule_for
from emoeval.scoring.score import UNREAD, Passes, Problem, Score
from emoeval.store.run_names import without_first

Computed = TypeVar("Computed")
# The sizes at which the caches of `cached_on_results` and of `Results.narrowed` are emptied, since
# links could otherwise fill them without end. A leaderboard caches a few values for every run.
MOST_COMPUTED, MOST_COMPUTED_PER_RUN = 400, 3
MOST_NARROWED = 8


class Row(NamedTuple):
    """A row of the table, with ids and words in place of numbers."""

    run: str
    item: str
    sample: int
    score: float | None  # None where there is a problem
    counted: float | None  # what the row adds to its run's mean; None where it is left out
    problem: Problem | None
    parsed: dict[str, Any] | None


def _labelled_by_id(judges: Sequence[Judge]) -> dict[str, Judge]:
    """The judges by id, each labelled with the model that answered, and with no address."""
    named = [as_served(judge, {each.served_model for each in judge.verdicts}) for judge in judges]
    return {judge.id: judge for judge in without_addresses(named)}


class Results:
    def __init__(
        self,
        numbering: Numbering,
        query: Query,
        scored: Sequence[ScoredRun],
        damage: Sequence[str] = (),
        judges: Sequence[Judge] = (),
        second_readers: Sequence[Judge] = (),
        with_other_partners: Sequence[Run] = (),
        taggers: Sequence[Judge] = (),
    ) -> None:
        """`query` must be settled, and cover the whole pack. See `narrowed` for fewer items."""
        self.query = query
        self.pack = self.whole_pack = pack = numbering.pack
        self.protocol = query.protocol(pack)
        self.damage = damage  # what was left out of the run files, and why
        self._with_other_partners = with_other_partners
        self.other_partners = sorted(set(map(pack.kind.partner_of, with_other_partners)))
        self.judges = _labelled_by_id(judges)  # who marked open answers, or reasoning
        self.second_readers = _labelled_by_id(second_readers)  # who reread unreadable replies
        self.taggers = _labelled_by_id(taggers)  # the models that tagged errors
        self.judge = self.judges.get(query.judge)
        self.read_by = self.second_readers.get(query.read_by)

        runs = without_addresses([with_transcript(each.run, pack) for each in scored])
        scored = [replace(each, run=run) for each, run in zip(scored, runs, strict=True)]
        if self.judge or self.read_by:
            unscored: list[Problem] = ["unmarked", *UNREAD] if self.read_by else ["unmarked"]
            scored = [
                each.rescored(numbering, unscored, partial(self._passes, each.run))
                for each in scored
            ]
        self._set_answers(numbering, scored)

        # The attributes below describe whole runs, so `narrowed` leaves them as they are.
        # A changed run was asked altered items, such as clips without their sound.
        self.changed = changed_runs(runs) if pack.kind.reads_replies else {}
        # The runs of models and people on the items as they are: no baseline, and no changed run.
        unchanged = (run for run in runs if run.id not in self.changed)
        self.respondents = [run.id for run in unchanged if run.origin != "baseline"]
        # Runs cut short by a cap on tokens are never compared: their short replies are biased.
        self.capped = {each.run.id: cap for each in scored if (cap := each.cap())}
        # What an answer with each problem adds to its run's mean.
        counted = [counted_score(Score(problem=problem), self.protocol) for problem in PROBLEMS]
        self._problem_scores = np.array(counted, float)
        self.scored_pass = {run_id: self._choose_pass(run_id) for run_id in self.runs}
        # A run that was never asked to revise has no revised score, not a score of 0.
        self.unrevised = {
            run_id
            for run_id, which in self.scored_pass.items()
            if which == "revised" and not self.scored[run_id].revises
        }

    def _set_answers(self, numbering: Numbering, scored: Sequence[ScoredRun]) -> None:
        """Set the items and their answers, and empty every cache of what is computed from them."""
        self.numbering, self.pack = numbering, numbering.pack
        self.scored = {each.run.id: each for each in scored}
        self.runs = {each.run.id: each.run for each in scored}
        ends = pairwise(accumulate((len(each.answers) for each in scored), initial=0))
        self._row_ranges = {run: slice(*end) for run, end in zip(self.runs, ends, strict=True)}
        self.computed: dict[Any, Any] = {}
        self._narrowed: dict[Any, Results] = {}
        for name, attribute in vars(Results).items():
            if isinstance(attribute, cached_property):
                vars(self).pop(name, None)

    def narrowed(self, query: Query, items: Set[str] | None) -> "Results":
        """These scores under a query that adds a metric, a cluster or a choice of `items`."""
        if query == self.query:
            return self
        key = query, None if items is None else frozenset(items)
        if found := self._narrowed.get(key):
            return found
        numbering, scored = self.numbering, list(self.scored.values())
        if items is not None:
            kept = np.array([item_id in items for item_id in numbering.ids])
            numbering = Numbering(self.pack.only(items), numbering.width)
            scored = [each.on_items(kept) for each in scored]
        found = copy(self)
        found.query = query
        found._set_answers(numbering, scored)
        if len(self._narrowed) >= MOST_NARROWED:
            self._narrowed.clear()
        self._narrowed[key] = found
        return found

    @cached_property
    def signature(self) -> str:
        measured = None if self.pack is self.whole_pack else self.pack
        return self.query.signature(self.whole_pack, measured)

    @cached_property
    def cluster(self) -> str:
        """The tag whose values are resampled, which is the pack's unless the query names one."""
        return self.query.cluster_in(self.pack)

    @property
    def is_resampled(self) -> bool:
        """Whether intervals and tests come from a bootstrap, and not from a formula."""
        return bool(self.query.metric or self.cluster)

    @property
    def about_partner(self) -> str:
        """The caveats to show with the scores of talks with a partner. Empty for other packs."""
        sentences = [f"The partner is {self.query.partner}."] if self.query.partner else []
        sentences.append(self.pack.kind.caveat)
        if others := self.other_partners:
            sentences.append(f"Runs that talked with {listed(others)} are not comparable.")
        return " ".join(filter(None, sentences))

    def stands_for_a_model(self, run_id: str) -> bool:
        """Whether the run is one model's fair score, to be shown beside other models' scores."""
        if run_id in self.capped or run_id in self.changed:
            return False
        return len(self.runs[run_id].served) < 2

    def _partners_of(self, name: str) -> set[str]:
        """The partners of every run that has this id or model's name."""
        runs = (*self.runs.values(), *self._with_other_partners)
        name = without_first(name, [run.id for run in runs])
        named = (run for run in runs if name in (run.id, run.model, run.asked_for))
        return {self.pack.kind.partner_of(run) for run in named}

    def other_partner_of(self, names: Iterable[str]) -> str:
        """The partner that all these runs talked with. Empty if that is the query's, or none."""
        partners = [found for name in names if (found := self._partners_of(name))]
        shared = set.intersection(*partners) if partners else set()
        return "" if self.query.partner in shared else min(shared, default="")

    def run(self, name: str) -> Run:
        """The run with this id, or the only run of the model that has or had this name."""
        name = without_first(name, self.runs)
        if name in self.runs:
            return self.runs[name]
        named = [run for run in self.runs.values() if run.model == name]
        named = named or [run for run in self.runs.values() if run.asked_as == name]
        named = [run for run in named if run.id not in self.changed] or named
        if len(named) > 1:
            ids = ", ".join(run.id for run in named)
            raise EmoevalError(f"{name} has {len(named)} runs. Name one of them: {ids}.")
        if not named and self.query.partner and (partners := self._partners_of(name)):
            raise EmoevalError(
                f"{name} talked with {listed(sorted(partners))}, and is never set beside runs that "
                f"talked with {self.query.partner}. "
                f"To see it apart from them, add --partner {shlex.quote(min(partners))}."
            )
        if not named:
            raise unknown(f"{self.pack.name} run", name, self.runs)
        return named[0]

    def answers(self, run_id: str, *item_ids: str) -> list[tuple[Answer, Passes]]:
        """A run's samples for these items, read from its file and scored with their reasons."""
        wanted = np.zeros(len(self.pack.items), bool)
        wanted[[self.numbering.places[item_id] for item_id in item_ids]] = True
        answers = self.scored[run_id].answers[wanted[self.table_of(run_id).item]]
        return [(answer, self._passes(self.runs[run_id], answer)) for answer in answers]

    def verdict_behind(self, run: Run, answer: Answer) -> Verdict | None:
        """The verdict that gave the answer its score, if any did."""
        return in_pass(self._passes(run, answer), self.scored_pass[run.id]).verdict

    def _passes(self, run: Run, answer: Answer) -> Passes:
        """Score an answer. If that fails, use the judge's marks or the second reader's reading."""
        passes = self.pack.score_in(run, answer, self.protocol.reader)
        if self.judge and passes["first"].problem == "unmarked":
            return {"first": marks_of(self.pack, self.judge, run.id, answer)}
        if self.read_by and passes["first"].problem in UNREAD:
            read = reading_of(self.pack, self.read_by, run.id, answer)
            return {"first": read} if read and not read.problem else passes
        return passes

    def counted(self, run_id: str, passes: Passes) -> float | None:
        """What one answer adds to its run's mean, or None if it is left out."""
        found = in_pass(passes, self.scored_pass[run_id])
        return None if run_id in self.unrevised else counted_score(found, self.protocol)

    @cached_property
    def table(self) -> Table:
        """One row for each run, item and sample, run by run."""
        tables = [Table.empty(self.numbering.width)]  # an open pack may have no run at all
        for place, run_id in enumerate(self.runs):
            table = self.table_in_pass(run_id, self.scored_pass[run_id])
            table.run[:] = place
            if run_id in self.unrevised:
                table.counted[:] = np.nan
            tables.append(table)
        return Table(*map(np.concatenate, zip(*tables, strict=True)))

    def table_of(self, run_id: str) -> Table:
        return self.table.only(self._row_ranges[run_id])

    def table_in_pass(self, run_id: str, which: Pass) -> Table:
        """One run's rows for a pass, whether or not that is the pass which counts."""
        return self.scored[run_id].table(which, self._problem_scores)

    def among(self, run_ids: Sequence[str]) -> NDArray[np.bool_]:
        """Which rows of the table belong to these runs."""
        wanted = set(run_ids)
        return np.array([run_id in wanted for run_id in self.runs], bool)[self.table.run]

    def rows(self, table: Table) -> list[Row]:
        """Any part of `self.table`, as rows. For a large table, its columns are much quicker."""
        runs, items, decode = list(self.runs), self.numbering.ids, self.numbering.decode
        return [
            Row(
                runs[run],
                items[item],
                sample,
                None if problem else score,
                None if math.isnan(value) else value,
                PROBLEMS[problem],
                decode(item, reading),
            )
            for run, item, sample, score, value, problem, reading, _ in zip(
                *(column.tolist() for column in table), strict=True
            )
        ]

    def rows_of(self, run_id: str) -> list[Row]:
        return self.rows(self.table_of(run_id))

    def rows_on(self, item_id: str, with_changed: bool = False) -> list[Row]:
        """The rows of one item, for the respondents, and for the changed runs if wanted."""
        order, starts = self._rows_in_item_order
        place = self.numbering.places[item_id]
        rows = self.rows(self.table.only(order[starts[place] : starts[place + 1]]))
        return [row for row in rows if with_changed or row.run not in self.changed]

    @cached_property
    def _rows_in_item_order(self) -> tuple[NDArray[np.intp], list[int]]:
        """The row numbers of all but the baselines, by item, and where each item's rows start."""
        chosen = self.among([*self.respondents, *self.changed])
        items = self.table.item[chosen]
        order = np.flatnonzero(chosen)[np.argsort(items, kind="stable")]
        return order, [0, *np.bincount(items, minlength=len(self.pack.items)).cumsum().tolist()]

    @cached_property
    def item_scores(self) -> pd.DataFrame:
        """A row for each item and a column for each run. An item's samples are averaged."""
        table = self.table
        scores = np.full((len(self.runs), len(self.numbering.ids)), np.nan)
        cells = table.run.astype(np.intp) * scores.shape[1] + table.item
        repeated = np.bincount(cells)[cells] > 1
        means = pd.Series(table.counted[repeated]).groupby(cells[repeated]).mean()
        scores.put(cells, table.counted)
        scores.put(means.index, means)
        items, runs = pd.Index(self.numbering.ids, name="item"), pd.Index(self.runs, name="run")
        return pd.DataFrame(scores.T, items, runs, copy=False)

    def _choose_pass(self, run_id: str) -> Pass:
        def totals(which: Pass) -> tuple[int, list[float]]:
            table = self.table_in_pass(run_id, which)
            return int(table.has(None).sum()), table.counted[~np.isnan(table.counted)].tolist()

        return choose_pass(pass_rule_for(self.runs[run_id], self.protocol.pass_rule), totals)


def cached_on_results(compute: Callable[..., Computed]) -> Callable[..., Computed]:
    """Like `functools.cache`, but the values are stored on the results, and freed with them."""

    @wraps(compute)
    def with_cache(results: Results, *arguments: Any) -> Computed:
        key = (compute, *arguments)
        if (value := results.computed.get(key)) is None:
            if len(results.computed) >= MOST_COMPUTED + MOST_COMPUTED_PER_RUN * len(results.runs):
                results.computed.clear()
            value = results.computed[key] = compute(results, *arguments)
        return cast(Computed, value)

    return with_cache


def short_names(labels: Mapping[str, str]) -> dict[str, str]:
    """Shorten each label. Where two would clash, and so merge in a chart, use their keys."""
    names = {key: short_name(label) for key, label in labels.items()}
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else key for key, name in names.items()}


@cached_on_results
def run_names(results: Results) -> dict[str, str]:
    return short_names({run.id: run.label for run in results.runs.values()})
