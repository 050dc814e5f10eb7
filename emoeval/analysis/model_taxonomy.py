"""The taxonomy that a model's tags make, and how far a person's blind check agrees with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from emoeval.analysis.coding import (
    BothTagged,
    ModelTags,
    RunAndItem,
    TwoAnnotators,
    codes,
    model_tags,
    standing_tags,
)
from emoeval.analysis.extract import Extract
from emoeval.analysis.query import token
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.asking.roles.tagging import BEHAVIOUR
from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import counted, figure, listed, without_folders
from emoeval.records import Judge
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import Note

CHECK_SIZE = 20  # how many answers a person must tag before a model's tags count as checked


@dataclass(frozen=True)
class ModelTaxonomy(Taxonomy):
    tagger: Judge

    @property
    def behaviour(self) -> str:
        """The one behaviour that the model looked for. Empty if it tagged errors with types."""
        return str(self.tagger.settings.get(BEHAVIOUR, ""))

    @property
    def name(self) -> str:
        """The model's name, with its settings only where they tell two taggers apart."""
        taggers = self.extract.results.taggers.values()
        same = [t for t in taggers if t.model == self.tagger.model and BEHAVIOUR not in t.settings]
        return without_folders(self.tagger.label if len(same) > 1 else self.tagger.model)

    def _tags_on(self, run: str) -> ModelTags:
        return model_tags(self.extract.results, self.tagger.id, run)

    @cached_property
    def notes(self) -> list[Note]:
        return [note for run in self.runs for note in self._tags_on(run).notes]

    @cached_property
    def types(self) -> list[ErrorType]:
        """The types as the model was given them, whatever the codebook has said since."""
        given = {each.name: each.text for run in self.runs for each in self._tags_on(run).types}
        return [ErrorType(name=name, definition=text) for name, text in given.items()]

    def types_offered(self, tag: Note) -> frozenset[str]:
        return frozenset(each.name for each in self._tags_on(tag.run).types)

    @property
    def is_outdated(self) -> bool:
        """Whether the user has edited an error type since the model was given it."""
        for old in self.types:
            new = self.extract.codebook.find(old.name)
            if new and (new.name, new.definition) != (old.name, old.definition):
                return True
        return False

    def threshold(self, run: str) -> float:
        return math.inf if self.behaviour else super().threshold(run)

    def random_start(self, run: str) -> list[str] | None:
        """The run's shuffled errors, up to the first that the model was not asked about.

        None if these are under half of the errors it was asked about, as after a new threshold.
        """
        asked = self._tags_on(run).asked
        start = list(takewhile(lambda item: item in asked, self.queue(run)))
        return start if 2 * len(start) >= len(asked) else None

    def type_filter(self, name: str, run: str) -> str:
        return token("model-tag", name, run, self.tagger.id)

    @cached_property
    def people(self) -> Taxonomy:
        """People's tags on the same runs."""
        return Taxonomy(self.extract, self.runs)

    @cached_property
    def both_tagged(self) -> dict[RunAndItem, BothTagged]:
        """The model's types and a person's, on the answers that the person tagged in queue order.

        There the person could not see the model's tags. A person's tag is left out if it was given
        before all the model's types were in the codebook.
        """
        if self.behaviour:
            return {}
        name_of, people = self.extract.codebook.name_of, self.people
        offered = {
            run: frozenset(name_of(each.name) for each in self._tags_on(run).types)
            for run in self.runs
        }
        checking = [t for t in people.notes if offered[t.run] <= self.extract.types_offered(t)]
        by_people = codes(standing_tags(checking))
        blind = {(run, item) for run in self.runs for item in people.random_start(run) or ()}
        return {
            (run, item): BothTagged(
                frozenset(map(name_of, types)), by_people[run, item], offered[run]
            )
            for (run, item), types in codes(self.notes).items()
            if (run, item) in blind and (run, item) in by_people
        }

    @property
    def to_check(self) -> int:
        """How many answers a person must tag to check the model."""
        return min(CHECK_SIZE, len(codes(self.notes)))

    @cached_property
    def pair(self) -> TwoAnnotators | None:
        """The model and the person who checked it. None until enough answers are checked."""
        if not self.both_tagged or len(self.both_tagged) < self.to_check:
            return None
        return TwoAnnotators((self.name, listed(self.people.annotators)), self.both_tagged)

    def kappa_of(self, name: str) -> float | None:
        return super().kappa_of(self.extract.codebook.name_of(name))

    @property
    def annotators(self) -> list[str]:
        return [f"{self.name} (a model)"]

    @property
    def noun(self) -> str:
        return "answer" if self.behaviour else super().noun

    @property
    def coverage(self) -> str:
        """How many answers the model tagged, in one sentence if that holds for every run."""
        sizes = {len(self.tagged(run)) for run in self.runs}
        if len(self.runs) > 1 and len(sizes) == 1:
            return f"It tagged {counted(sizes.pop(), self.noun)} of each model."
        return " ".join(map(self.progress, self.runs))

    @property
    def agreed(self) -> str:
        if pair := self.pair:
            kappa = "" if pair.kappa is None else f" Cohen’s κ is {figure(pair.kappa, 2)}."
            return (
                f"Checked blind by {pair.annotators[1]} on {counted(len(pair.answers), 'answer')}, "
                f"of which the two tagged {len(pair.answers) - len(pair.disputed)} alike.{kappa}"
            )
        if self.both_tagged:
            done = len(self.both_tagged)
            return f"Unchecked: a person has tagged {done} of the {self.to_check} needed."
        return "Unchecked: no person has checked these tags."

    def summary(self) -> dict[str, Any]:
        own = {"annotator": self.tagger.id, "behaviour": self.behaviour, "checked": bool(self.pair)}
        return own | super().summary()


def model_taxonomies(extract: Extract, runs: Sequence[str]) -> list[ModelTaxonomy]:
    """A taxonomy for each model that has tagged any of these runs.

    Models that the user asked come before shipped tags, and searches for a behaviour come last.
    """
    results, found = extract.results, []
    for tagger in results.taggers.values():
        asked = {verdict.run for verdict in tagger.verdicts}
        tagged = [run for run in runs if run in asked and model_tags(results, tagger.id, run).notes]
        if tagged:
            found.append(ModelTaxonomy(extract, tagged, tagger))
    return sorted(found, key=lambda x: (bool(x.behaviour), "base_url" not in x.tagger.settings))


def taxonomy_tagged_by(extract: Extract, runs: Sequence[str], name: str) -> ModelTaxonomy:
    """`name` is a tagger's id, or its model's name if no other tagger of errors has that name."""
    taxonomies = model_taxonomies(extract, runs)
    named = [each for each in taxonomies if each.tagger.id == name]
    named = named or [
        each for each in taxonomies if each.tagger.model == name and not each.behaviour
    ]
    if not named:
        known = [each.tagger.id for each in taxonomies]
        raise unknown("model that tagged these runs, named", name, known)
    if len(named) > 1:
        ids = ", ".join(each.tagger.id for each in named)
        raise EmoevalError(f"{name} is {len(named)} annotators. Name one of them: {ids}.")
    return named[0]


def exported_taxonomy(extract: Extract) -> Taxonomy:
    """The taxonomy of the named runs, or else of all tagged runs, by people or by `tagged_by`."""
    if name := extract.picks.tagged_by:
        return taxonomy_tagged_by(extract, extract.named_runs or list(extract.results.runs), name)
    if extract.named_runs:
        return Taxonomy(extract, extract.named_runs)
    return Taxonomy.of_tagged_runs(extract)
