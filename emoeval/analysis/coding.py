"""Error tags: which of people's tags count, how far two annotators agree, and a model's tags.

To *code* an answer is to tag it with its types of error, or with "none of these".
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from emoeval.analysis.results import Results, cached_on_results
from emoeval.asking.marking import verdict_on
from emoeval.asking.roles.tagging import tags_in
from emoeval.records import Answer, Definition
from emoeval.store.notes import SETTLED, UNNAMED, Note, fuller

RunAndItem = tuple[str, str]


def codes(notes: Iterable[Note]) -> dict[RunAndItem, frozenset[str]]:
    """The error types of each answer that has a tag. "None of these" gives an empty set."""
    types: dict[RunAndItem, frozenset[str]] = {}
    for note in notes:
        if note.is_tag:
            own = {note.text} if note.kind == "error" else set()
            types[note.run, note.item] = types.get((note.run, note.item), frozenset()) | own
    return types


def standing_tags(notes: Sequence[Note]) -> list[Note]:
    """The tags that count, with no repeats.

    If annotators have agreed on an answer's tags, only the agreed tags count. Otherwise all do.
    """
    tags = [note for note in notes if note.is_tag]
    settled = {(tag.run, tag.item, tag.text) for tag in tags if tag.annotator == SETTLED}
    settled_answers = {(run, item) for run, item, _ in settled}
    counted: dict[tuple[str, str, str], Note] = {}
    for tag in tags:
        key = tag.run, tag.item, tag.text
        if key in settled or (tag.run, tag.item) not in settled_answers:
            counted[key] = fuller(counted.get(key), tag)
    return list(counted.values())


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Unweighted kappa. None where both raters only ever give one and the same category."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    # The shares of agreement are multiplied by the number of pairs squared, to avoid rounding.
    by_chance, most = sum(first[each] * second[each] for each in first), len(pairs) ** 2
    agreed = len(pairs) * sum(a == b for a, b in pairs)
    return (agreed - by_chance) / (most - by_chance) if by_chance < most else None


class BothTagged(NamedTuple):
    """The types that each of two annotators gave one answer."""

    first: frozenset[str]
    second: frozenset[str]
    offered: frozenset[str]  # the types that both could choose; only these are compared


class TwoAnnotators(NamedTuple):
    annotators: tuple[str, str]
    answers: dict[RunAndItem, BothTagged]

    @property
    def kappa(self) -> float | None:
        """Kappa over answers, with an answer's whole set of types as its category."""
        answers = self.answers.values()
        return cohens_kappa([(a & offered, b & offered) for a, b, offered in answers])

    def kappa_of(self, name: str) -> float | None:
        """Kappa on whether an answer has one type."""
        answers = self.answers.values()
        return cohens_kappa(
            [(name in a, name in b) for a, b, offered in answers if name in offered]
        )

    @property
    def disputed(self) -> list[RunAndItem]:
        return [key for key, (a, b, offered) in self.answers.items() if a & offered != b & offered]


def agreement(
    notes: Sequence[Note], runs: Sequence[str], types_offered: Callable[[Note], frozenset[str]]
) -> TwoAnnotators | None:
    """The two annotators who have coded the most answers in common, if any two have."""
    tags = [note for note in notes if note.run in runs and note.annotator not in (SETTLED, UNNAMED)]
    names = sorted({tag.annotator for tag in tags})
    given = {name: codes(tag for tag in tags if tag.annotator == name) for name in names}
    offered = {(tag.annotator, (tag.run, tag.item)): types_offered(tag) for tag in tags}
    pairs = []
    for a, b in combinations(names, 2):
        answers = {
            key: BothTagged(given[a][key], given[b][key], offered[a, key] & offered[b, key])
            for key in given[a]
            if key in given[b]
        }
        if answers:
            pairs.append(TwoAnnotators((a, b), answers))
    return max(pairs, key=lambda pair: len(pair.answers), default=None)


class ModelTags(NamedTuple):
    """One model's tags on one run. They have the form of notes, and are never stored as notes."""

    types: tuple[Definition, ...]
    notes: list[Note]
    asked: set[str]  # the items that the model was asked to tag with `types`, even if it failed


def first_samples(results: Results, run: str, items: list[str]) -> list[Answer]:
    """The run's first answer to each of these items, in the items' order."""
    answers = (answer for answer, _ in results.answers(run, *items))
    by_item = {each.item: each for each in sorted(answers, key=lambda each: -each.sample)}
    return [by_item[item] for item in items if item in by_item]


@cached_on_results
def model_tags(results: Results, tagger_id: str, run: str) -> ModelTags:
    """Read the stored replies of a tagger, which is a model that tags errors.

    A reply counts only if the tagger was offered the same error types as in its latest reply.
    """
    tagger, items = results.taggers[tagger_id], results.pack.by_id
    own = [each for each in tagger.verdicts if each.run == run and each.types]
    types = next((each.types for each in reversed(own) if not each.error), ())
    asked = dict.fromkeys(each.item for each in own if each.types == types and each.item in items)
    notes = []
    for answer in first_samples(results, run, list(asked)):
        verdict = verdict_on(results.pack, tagger, run, answer)
        tags = tags_in(tagger, verdict, answer) if verdict and verdict.types == types else None
        if tags == []:
            notes.append(Note(answer.item, "none", run, annotator=tagger.id))
        for name, quote, turn in tags or ():
            notes.append(Note(answer.item, "error", run, name, tagger.id, quote, turn=turn))
    return ModelTags(types, notes, set(asked))
