"""Read error tags from the stored replies of a tagger, which is a model that tags errors."""

from typing import NamedTuple

from emoeval.analysis.results import Results, cached_on_results
from emoeval.asking.marking import verdict_on
from emoeval.asking.roles.tagging import tags_in
from emoeval.records import Answer, Definition
from emoeval.store.notes import Note


class ModelTags(NamedTuple):
    """One model's tags on one run. They have the form of notes, and are never stored as notes."""

    types: tuple[Definition, ...]
    notes: list[Note]
    asked: set[str]  # the items that the model was asked about with these types, even in vain


def first_samples(results: Results, run: str, items: list[str]) -> list[Answer]:
    """The run's first answer to each of these items, in the items' order."""
    answers = (answer for answer, _ in results.answers(run, *items))
    by_item = {each.item: each for each in sorted(answers, key=lambda each: -each.sample)}
    return [by_item[item] for item in items if item in by_item]


@cached_on_results
def model_tags(results: Results, tagger_id: str, run: str) -> ModelTags:
    """Only the replies that were asked with the latest types count."""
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
