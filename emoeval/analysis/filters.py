"""Filters: sets of items that a link can name, such as `tag:age:teen`. Charts' marks link to them.

`FILTERS` describes each filter, and names the function that finds its items.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import compress, starmap
from typing import NamedTuple

import pandas as pd

from emoeval.analysis import audit, mistakes
from emoeval.analysis.coding import codes, model_tags, standing_tags
from emoeval.analysis.compare import compare, right_and_wrong
from emoeval.analysis.findings import findings_between, findings_of
from emoeval.analysis.mistakes import errors_of
from emoeval.analysis.probes import effect_of, items_with, sides_taken
from emoeval.analysis.query import THEN, BadSetting, parse_token, token
from emoeval.analysis.results import Results
from emoeval.analysis.shared_items import common_items, run_to_share_with, scored_items
from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.kinds import Pack
from emoeval.scoring.score import MISSING
from emoeval.store.codebook import Codebook, comparable_name
from emoeval.store.notes import Note


class Scope(NamedTuple):
    """All that a filter may look at."""

    results: Results
    notes: Sequence[Note]
    codebook: Codebook = Codebook()  # so that a link still works after its error type is renamed


def _with_tag(scope: Scope, tag: str, value: str) -> Iterable[str]:
    """The items with this value of the tag. If none has it exactly, compare normalised forms."""
    items = scope.results.pack.items
    if exact := [item.id for item in items if item.tags.get(tag) == value]:
        return exact
    wanted = _normalised(tag, value)
    return [item.id for item in items if wanted in starmap(_normalised, item.tags.items())]


def _normalised(tag: str, value: str) -> list[list[str]]:
    """Ignores case, spaces and underscores, so that "Split_Set" equals "split set"."""
    return [text.replace("_", " ").casefold().split() for text in (tag, value)]


def rows_matching(
    table_of: Callable[[Results, str], pd.DataFrame], *columns: str
) -> Callable[..., list[str]]:
    """Make a `Filter.select` that finds the rows of a run's table with given `columns` values."""

    def select(scope: Scope, run: str, *values: str) -> list[str]:
        wanted = dict(zip(columns, values, strict=True))
        return mistakes.items_where(table_of(scope.results, run), **wanted)

    return select


def _unread(scope: Scope, run: str) -> Iterable[str]:
    table = mistakes.problems(scope.results, run)
    return list(table["item"][~table["problem"].isin(MISSING)])


def _with_outcome(outcome: str) -> Callable[[Scope, str, str], Iterable[str]]:
    return lambda scope, first, second: compare(scope.results, first, second).items(outcome)


def _answered_alike(scope: Scope, first: str, second: str) -> Iterable[str]:
    numbers = audit.reading_codes(scope.results)
    return list(numbers.index[numbers[first] == numbers[second]])


def _with_mean_between(scope: Scope, low: str, high: str) -> Iterable[str]:
    table = audit.item_statistics(scope.results)
    return list(table["item"][(table["mean"] >= int(low)) & (table["mean"] < int(high))])


def _with_negative_discrimination(scope: Scope) -> Iterable[str]:
    table = audit.item_statistics(scope.results)
    return list(table["item"][table["discrimination"] < 0])


def _with_score(scope: Scope, *runs: str) -> Iterable[str]:
    return compress(scope.results.numbering.ids, scored_items(scope.results, *runs)[0])


def _shared_with(scope: Scope, run: str) -> Iterable[str]:
    results = scope.results
    if not (run := run_to_share_with(results, run)):
        return results.numbering.ids
    return compress(results.numbering.ids, common_items(results, run))


def _short_of_full_marks(scope: Scope, run: str) -> Iterable[str]:
    scores = scope.results.item_scores[run]
    return list(scores.index[scores < 100])


def _with_conflict_outcome(scope: Scope, run: str, follows: str) -> Iterable[str]:
    return mistakes.items_where(mistakes.conflicts(scope.results), run=run, follows=follows)


def _with_changed_answer(scope: Scope, run: str) -> Iterable[str]:
    return items_with(effect_of(scope.results, run).moved)


def _probed(scope: Scope, *runs: str) -> Iterable[str]:
    return (item for run in runs for item in effect_of(scope.results, run).moved.index)


def _taking_side(side: str) -> Callable[[Scope, str], Iterable[str]]:
    return lambda scope, run: items_with(sides_taken(scope.results, run)[side])


def _with_note(scope: Scope, kind: str) -> Iterable[str]:
    return (note.item for note in scope.notes if note.kind == kind)


def _with_error_type(scope: Scope, text: str, run: str = "") -> Iterable[str]:
    errors = (tag for tag in standing_tags(scope.notes) if tag.kind == "error")
    name = comparable_name(scope.codebook.name_of(text))
    return (
        tag.item for tag in errors if comparable_name(tag.text) == name and run in ("", tag.run)
    )


def _untagged(scope: Scope, run: str) -> Iterable[str]:
    finished = codes(scope.notes)
    answered = errors_of(scope.results, run, math.inf)
    return (item for item in answered if (run, item) not in finished)


def _wrong(scope: Scope, run: str, below: str = "") -> Iterable[str]:
    return errors_of(scope.results, run, float(below) if below else None)


def _in_error_sample(scope: Scope, run: str, size: str, seed: str, below: str) -> Iterable[str]:
    return errors_of(scope.results, run, float(below), int(seed))[: int(size)]


def _tagged_by_model(scope: Scope, name: str, run: str, tagger: str) -> Iterable[str]:
    return (tag.item for tag in model_tags(scope.results, tagger, run).notes if tag.text == name)


def _in_finding(scope: Scope, key: str, *runs: str) -> Iterable[str]:
    search = findings_of if len(runs) == 1 else findings_between
    for finding in search(scope.results, *runs):
        if finding.key == key:
            return finding.items
    raise EmoevalError(f"There is no finding “{key}” on {listed(runs)} any more.")


class Filter(NamedTuple):
    description: str  # formatted with the arguments, and with a list of them as `all`
    select: Callable[..., Iterable[str]]  # takes a `Scope` and the arguments, and gives item ids


# Filters are joined by "and". But filters with these names are joined by "or" if only their last
# argument differs, so `tag:age:teen` with `tag:age:old` gives the items of both ages.
_ALTERNATIVES = ("tag", "item", "error", "problem")
FILTERS = {
    "tag": Filter("{0}: {1}", _with_tag),
    "item": Filter("item {0}", lambda _, item: [item]),
    "problem": Filter("{0}’s reply: {1}", rows_matching(mistakes.problems, "problem")),
    "unread": Filter("{0}’s reply could not be read", _unread),
    "revision": Filter("revising {1} {0}’s score", rows_matching(mistakes.revisions, "effect")),
    "beats": Filter("{0} beats {1}", _with_outcome("first wins")),
    "both-fail": Filter("{0} and {1} both fail", _with_outcome("both fail")),
    "level": Filter("{0} and {1} are level", _with_outcome("level")),
    "pair": Filter(
        "{0} is {2} and {1} is {3}", lambda scope, *given: right_and_wrong(scope.results, *given)
    ),
    "alike": Filter("{0} and {1} answer alike", _answered_alike),
    "same-miss": Filter(
        "{0} and {1} miss in the same way",
        lambda scope, first, second: audit.shared_misses(scope.results, first, second),
    ),
    "mean": Filter("mean score from {0} to under {1}", _with_mean_between),
    "scored": Filter("{0} has a score", _with_score),
    "shared": Filter("{all} each have a score", _with_score),
    "common": Filter("the items that other runs share with {0}", _shared_with),
    "missed": Filter("{0} falls short", _short_of_full_marks),
    "wrong": Filter("{0} is wrong", _wrong),
    "finding": Filter("finding: {0}", _in_finding),
    "untagged": Filter("{0}’s answer is untagged", _untagged),
    "follows": Filter("in a conflict, {0} follows {1}", _with_conflict_outcome),
    "moved": Filter("{0} answers otherwise than it did unchanged", _with_changed_answer),
    "probed": Filter("answered both unchanged and in {all}", _probed),
    "follows-voice": Filter("{0} gives the other clip’s reference", _taking_side("voice")),
    "follows-own": Filter("{0} gives the item’s own reference", _taking_side("own")),
    "surveyed": Filter(
        "people voted on it",
        lambda scope: (item.id for item in scope.results.pack.items if item.surveys),
    ),
    "backward": Filter("stronger runs do worse", _with_negative_discrimination),
    "suspect": Filter(
        "suspect reference", lambda scope: audit.suspect_references(scope.results)["item"]
    ),
    "starred": Filter("starred", lambda scope: _with_note(scope, "star")),
    "noted": Filter("has a note", lambda scope: _with_note(scope, "note")),
    "error": Filter("error: {0}", _with_error_type),
    "sampled": Filter("among {1} of {0}’s errors, drawn at random", _in_error_sample),
    "model-tag": Filter("a model tagged {1}’s answer “{0}”", _tagged_by_model),
    "run-error": Filter("error: {0}, by {1}", _with_error_type),
}


def scored_by(results: Results, *runs: str) -> tuple[str, ...]:
    """The filter for the items that all these runs have a score for; none if that is every item.

    A link from a count of scored items needs this, or it would open the unscored items too.
    """
    lacking = [run for run in dict.fromkeys(runs) if not scored_items(results, run)[0].all()]
    if not lacking:
        return ()
    return (token("shared" if len(lacking) > 1 else "scored", *lacking),)


def _filter_named(pack: Pack, name: str) -> Filter:
    return FILTERS.get(name) or getattr(pack.kind.analysis, "FILTERS", {})[name]


def in_words(pack: Pack, text: str) -> str:
    name, arguments = parse_token(text)
    words = _filter_named(pack, name).description.format(*arguments, all=listed(arguments))
    return f"of those, {words}" if text.startswith(THEN) else words


def _items_of(scope: Scope, text: str) -> set[str]:
    pack = scope.results.pack
    name, arguments = parse_token(text)
    try:
        in_words(pack, text)  # which fails if an argument is missing
        return set(_filter_named(pack, name).select(scope, *arguments))
    except EmoevalError as error:
        raise BadSetting(error.args[0], "filters", [text]) from error
    except (LookupError, TypeError, ValueError) as error:
        example = "" if name in FILTERS or arguments else " One looks like tag:sex:female."
        message = f"{text!r} is not a filter of {pack.name}.{example}"
        raise BadSetting(message, "filters", [text]) from error


def _steps(filters: Sequence[str]) -> list[list[list[str]]]:
    """Split the filters into steps at each `THEN`, and each step into groups of alternatives."""
    steps: list[dict[Hashable, list[str]]] = []
    for text in filters:
        if not steps or text.startswith(THEN):
            steps.append(defaultdict(list))
        name, arguments = parse_token(text)
        group = (name, *arguments[:-1]) if name in _ALTERNATIVES else text
        steps[-1][group].append(text)
    return [list(groups.values()) for groups in steps]


def all_in_words(pack: Pack, filters: Sequence[str]) -> str:
    """Such as "(age: teen or age: old) and starred"."""
    groups = [group for step in _steps(filters) for group in step]
    phrases = []
    for group in groups:
        phrase = " or ".join(in_words(pack, text) for text in group)
        phrases.append(f"({phrase})" if len(group) > 1 and len(groups) > 1 else phrase)
    return " and ".join(phrases)


def matching(scope: Scope, filters: Sequence[str]) -> set[str]:
    """The ids of the items that match these filters. `scope` has the whole pack's results.

    A filter that starts with `THEN` is computed on only the items left so far. Such a filter comes
    from a chart of those items, and must give the items that the chart counted.
    """
    whole, done = scope.results, list[str]()
    items = set(whole.pack.by_id)
    for step in _steps(filters):
        if done and items:
            so_far = replace(whole.query, filters=tuple(done))
            scope = scope._replace(results=whole.narrowed(so_far, items))
        for group in step:
            items = items & {item for text in group for item in _items_of(scope, text)}
            done += group
    return items
