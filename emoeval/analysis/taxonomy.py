"""The taxonomy of some runs' errors: how common each type of error is, as a table and in words.

A run's *queue* is its errors in a shuffled order. Annotators work through the queue from its start,
so the part that they have tagged is a random sample.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from emoeval.analysis.coding import RunAndItem, TwoAnnotators, agreement, codes, standing_tags
from emoeval.analysis.extract import Extract
from emoeval.analysis.findings import findings_of
from emoeval.analysis.findings.pattern import ErrorPattern
from emoeval.analysis.mistakes import errors_of
from emoeval.analysis.query import token
from emoeval.analysis.significance import wilson_interval
from emoeval.formatting import Cell, TextTable, counted, figure, listed, reading_in_words, shortened
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import SETTLED, Note

LONGEST_EXAMPLE, LONGEST_READING = 140, 45
LEAST_TAGGED = 0.8  # the share of a queue's start that must be tagged, so a few may be skipped


class Share(NamedTuple):
    """How common one type of error is in one run's sample."""

    items: list[str]  # the items of the sample that have the type
    answers: int  # how many answers the share is taken over
    share: float = math.nan  # in percent, with its 95% interval
    low: float = math.nan
    high: float = math.nan


class TypeRow(NamedTuple):
    type: ErrorType
    by_run: dict[str, Share]
    example: Note | None

    @property
    def total(self) -> int:
        return sum(len(each.items) for each in self.by_run.values())


@dataclass(frozen=True)
class Taxonomy:
    """What people's tags add up to. A model's tags have a `ModelTaxonomy` of their own."""

    extract: Extract
    runs: Sequence[str]

    @classmethod
    def of_tagged_runs(cls, extract: Extract) -> "Taxonomy":
        tagged = dict.fromkeys(note.run for note in extract.notes if note.is_tag)
        return cls(extract, [run for run in tagged if run in extract.results.runs])

    @cached_property
    def notes(self) -> list[Note]:
        items = self.extract.pack.by_id  # a note may outlive its item
        return [note for note in self.extract.notes if note.run in self.runs and note.item in items]

    @cached_property
    def types(self) -> list[ErrorType]:
        """Every type that anyone gave, even one that the annotators later agreed to remove."""
        names = dict.fromkeys(note.text for note in self.notes if note.kind == "error")
        return [self.extract.codebook.find(name) or ErrorType(name=name) for name in names]

    def types_offered(self, tag: Note) -> frozenset[str]:
        """The types that the annotator could choose from when they gave this tag."""
        return self.extract.types_offered(tag)

    @cached_property
    def pair(self) -> TwoAnnotators | None:
        """The two annotators whose agreement is reported."""
        return agreement(self.notes, self.runs, self.types_offered)

    @property
    def annotators(self) -> list[str]:
        names = dict.fromkeys(note.annotator for note in self.notes if note.annotator != SETTLED)
        return [name or self.extract.owner for name in names]

    @property
    def unsettled(self) -> list[RunAndItem]:
        """The answers on which the two annotators differ, and have not yet agreed on tags."""
        settled = codes(note for note in self.notes if note.annotator == SETTLED)
        return [key for key in self.pair.disputed if key not in settled] if self.pair else []

    @property
    def settled(self) -> int:
        return len(self.pair.disputed) - len(self.unsettled) if self.pair else 0

    def kappa_of(self, name: str) -> float | None:
        return self.pair.kappa_of(name) if self.pair else None

    def findings(self, run: str) -> list[ErrorPattern]:
        if not self.extract.pack.has_scores:
            return []
        return findings_of(self.extract.results, run, self.extract.threshold)

    def threshold(self, run: str) -> float:
        """An answer that scores under this is in the run's queue."""
        return self.extract.threshold_of(run)

    def queue(self, run: str) -> list[str]:
        seed = self.extract.study(run).seed
        return errors_of(self.extract.results, run, self.threshold(run), seed)

    def tagged(self, run: str) -> list[str]:
        """The items on which the run's answer has a tag, whether or not it is in the queue."""
        return [item for own, item in codes(self.notes) if own == run]

    def random_start(self, run: str) -> list[str] | None:
        """The start of the queue that has been worked through. None if tagging followed no queue.

        An answer that was tagged far ahead of the rest was picked by hand, and is left out.
        """
        extract, tagged = self.extract, set(self.tagged(run))
        queue, done, end = self.queue(run)[: extract.study(run).sample], 0, 0
        for place, item in enumerate(queue, start=1):
            if item in tagged:
                done += 1
                if done >= LEAST_TAGGED * place:
                    end = place
        has_study = extract.picks.sample or any(study.run == run for study in extract.studies)
        return queue[:end] if has_study or 2 * end >= len(tagged) else None

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """For each run, the tagged items that its counts come from, in the order of tagging."""
        samples = {}
        for run in self.runs:
            start, tagged = self.random_start(run), dict.fromkeys(self.tagged(run))
            samples[run] = [item for item in (tagged if start is None else start) if item in tagged]
        return samples

    def _share(self, name: str, run: str, tags: Sequence[Note]) -> Share:
        """How common the type `name` is in the run's sample. `tags` are that type's tags.

        If the type was added while tagging answer 30 of 100, the share is taken over 31 to 100.
        Answers 1 to 29 were not checked for the type, and answer 30 probably prompted it.
        """
        sample, in_sample = self.samples[run], set(self.samples[run])
        has_type = dict.fromkeys(tag.item for tag in tags if tag.run == run)
        items = [item for item in has_type if item in in_sample]
        offered = {n.item for n in self.notes if n.run == run and name in self.types_offered(n)}
        end = list(takewhile(lambda item: item in offered, reversed(sample)))
        if len(end) < len(sample):
            end = end[:-1]
        if not end:
            return Share(items, 0)
        percents = np.array([100.0 if item in has_type else 0.0 for item in end])
        return Share(items, len(end), float(percents.mean()), *wilson_interval(percents))

    @cached_property
    def rows(self) -> list[TypeRow]:
        """The commonest type first, with the types of one group together.

        A type's example is the item that was starred last, or else a tag with a quotation.
        """
        stars = (note for note in self.extract.notes if note.kind == "star")
        star_order = {note.item: place for place, note in enumerate(stars, start=1)}
        every_tag, rows = standing_tags(self.notes), []
        for error_type in self.types:
            tags = [tag for tag in every_tag if tag.text == error_type.name]
            shares = {run: self._share(error_type.name, run, tags) for run in self.runs}
            best = max(tags, key=lambda t: (star_order.get(t.item, 0), bool(t.quote)), default=None)
            rows.append(TypeRow(error_type, shares, best))
        rows.sort(key=lambda row: (-row.total, row.type.name))
        groups = [row.type.group or row.type.name for row in rows]
        return sorted(rows, key=lambda row: groups.index(row.type.group or row.type.name))

    def type_filter(self, name: str, run: str) -> str:
        return token("run-error", name, run)

    def _filters_for(self, name: str, run: str) -> list[str]:
        """The filters that leave exactly the items which the table counts for a type and a run."""
        filters, start = [self.type_filter(name, run)], self.random_start(run)
        if start is not None and len(self.samples[run]) < len(self.tagged(run)):
            seed = self.extract.study(run).seed
            filters.insert(0, token("sampled", run, len(start), seed, self.threshold(run)))
        return filters

    def example(self, tag: Note) -> str:
        """The tag's quotation, or else the item's heading with the wrong and the right answer."""
        results, item = self.extract.results, self.extract.pack.by_id[tag.item]
        if tag.quote:
            return f"“{shortened(tag.quote, LONGEST_EXAMPLE)}”"
        rows = results.rows_on(item.id, with_changed=True)
        parsed = next((row.parsed for row in rows if row.run == tag.run), None)
        text = results.pack.heading(item)
        if parsed and item.reference:
            given = shortened(reading_in_words(parsed), LONGEST_READING)
            right = shortened(reading_in_words(item.reference), LONGEST_READING)
            text += f": it said “{given}”, not “{right}”"
        return shortened(text, LONGEST_EXAMPLE)

    def summary(self) -> dict[str, Any]:
        """The table's figures, as `emoeval errors --json` prints them."""
        extract, pair = self.extract, self.pair
        return {
            "errors": sum(len(self.queue(run)) for run in self.runs),
            "tagged": sum(len({*self.tagged(run)} & {*self.queue(run)}) for run in self.runs),
            "finished": sum(len(self.tagged(run)) for run in self.runs),
            "sampled": sum(map(len, self.samples.values())),
            "below": extract.threshold_of(self.runs[0]) if self.runs else extract.threshold,
            "types": [
                {
                    "type": row.type.name,
                    "count": row.total,
                    "definition": row.type.definition,
                    "group": row.type.group,
                    "example": self.example(row.example) if row.example else "",
                    "kappa": self.kappa_of(row.type.name),
                    "runs": {run: share._asdict() for run, share in row.by_run.items()},
                }
                for row in self.rows
            ],
            "annotators": self.annotators,
            "kappa": pair.kappa if pair else None,
            "both_finished": len(pair.answers) if pair else 0,
            "disputed": len(pair.disputed) if pair else 0,
            "settled": self.settled,
        }

    def table(self, opening: Callable[..., str] = lambda *filters, **keys: "") -> TextTable:
        """`opening` makes the link from a count to its items. By default there are no links."""
        names = [self.extract.name(run) for run in self.runs]
        counts = names if len(names) > 1 else ["Count", "Share, %"]
        headings = ["Type", "Definition", *counts]
        if self.pair:
            headings.append("κ")
        remarks = [*map(self.progress, self.runs), self.whose, self.about, self.agreed]
        return TextTable(
            [*headings, "Example"],
            [self._cells(row, opening) for row in self.rows],
            text_columns=(0, 1, len(headings)),
            remarks=[" ".join(filter(None, [*remarks, self.extract.about_items]))],
            signatures=[self.extract.results.signature],
            caption=f"{self.noun.title()}s of {listed(names)} on {self.extract.pack.shown_name}.",
        )

    def _cells(self, row: TypeRow, opening: Callable[..., str]) -> list[Cell | str]:
        name, group = row.type.name, row.type.group
        cells: list[Cell | str] = [f"{group}: {name}" if group else name, row.type.definition]
        for run, (items, answers, share, low, high) in row.by_run.items():
            link = opening(*self._filters_for(name, run), runs=[run]) if items else ""
            count = str(len(items)) if items or answers else "–"
            percent, interval = figure(share, 0), f"({figure(low, 0)}–{figure(high, 0)})"
            if len(self.runs) == 1:
                cells += [Cell(count, link), f"{percent} {interval}" if answers else "–"]
            else:
                cells.append(Cell(f"{count}; {percent}% {interval}" if answers else count, link))
        if self.pair:
            cells.append(figure(self.kappa_of(name), 2))
        if not row.example:
            return [*cells, ""]
        link = opening(runs=[row.example.run], item=row.example.item)
        return [*cells, Cell(self.example(row.example), link)]

    @property
    def noun(self) -> str:
        """What the answers in a queue are called."""
        return "error" if self.extract.pack.has_scores else "answer"

    def progress(self, run: str) -> str:
        queue, tagged = self.queue(run), set(self.tagged(run))
        in_queue = len(tagged.intersection(queue))
        text = f"{self.extract.name(run)}: {in_queue} of {counted(len(queue), self.noun)} tagged"
        if others := len(tagged) - in_queue:
            text += f", and {counted(others, 'other answer')}"
        if (sampled := len(self.samples[run])) < len(tagged):
            text += f". The table counts only the random sample, which has {sampled} of them"
        return text + "."

    @property
    def whose(self) -> str:
        return f"The tags are by {listed(self.annotators or [SETTLED])}."

    @property
    def about(self) -> str:
        sentences = ["Shares are of the answers that were tagged, with 95% intervals."]
        if any(self.random_start(run) is None for run in self.runs):
            sentences.append("Those answers are not known to be a random sample.")
        if self.about_late_types:
            sentences.append(self.about_late_types)
        if len(self.runs) > 1:
            sentences.append("Each run has a count, and then a percentage.")
        return " ".join(sentences)

    @property
    def about_late_types(self) -> str:
        """Empty unless some type's share leaves out answers that were tagged before it existed."""
        late = [
            f"“{row.type.name}”"
            for row in self.rows
            if any(share.answers < len(self.samples[run]) for run, share in row.by_run.items())
        ]
        if not late:
            return ""
        return f"For {listed(late)}, the share is of the answers tagged after the type was added."

    @property
    def agreed(self) -> str:
        """How far two annotators agree. Empty if only one has tagged."""
        if not (pair := self.pair):
            return ""
        names = listed([name or self.extract.owner for name in pair.annotators])
        answers = counted(len(pair.answers), "answer")
        settled = f", of which {self.settled} settled" if self.settled else ""
        kappa = "" if pair.kappa is None else f" Cohen’s κ is {figure(pair.kappa, 2)}."
        return f"{names} both coded {answers}, and differ on {len(pair.disputed)}{settled}.{kappa}"
