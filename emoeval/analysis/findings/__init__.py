"""Why a run fails: the few patterns in its errors that are more than chance.

A *search* is a function that takes a `RunEvidence`, and yields each `ErrorPattern` that it tested.
To add a kind of finding, add a search to `SEARCHES`, here or in a kind's `analysis.py`.
"""

from collections.abc import Iterable

from emoeval.analysis.findings import items, options, replies
from emoeval.analysis.findings.pair import where_runs_differ
from emoeval.analysis.findings.pattern import FEWEST_ITEMS, ErrorPattern, RunEvidence
from emoeval.analysis.metrics import cluster_numbers, too_few
from emoeval.analysis.mistakes import first_answers, is_error
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import ALPHA, least_p

MOST_FINDINGS = 5
LEAST_WEIGHT = 0.04  # a finding must account for this share of the errors
# Where two patterns account for as many errors, the search that is listed first wins.
SEARCHES = (
    replies.without_answers,
    options.in_options,
    items.in_second_questions,
    items.in_slices,
    items.with_people,
    items.with_other_models,
    replies.in_phrases,
)


def _most_telling(patterns: Iterable[ErrorPattern], level: float) -> list[ErrorPattern]:
    """The significant patterns that account for most errors, with no item in two of them.

    A pattern loses the items of earlier findings, and is dropped if under half of its items remain.
    """
    significant = [each for each in patterns if each.p_value < level and each.items]
    chosen: list[ErrorPattern] = []
    taken: set[str] = set()
    while len(chosen) < MOST_FINDINGS:
        remaining = [_without(each, taken) for each in significant]
        remaining = [each for each in remaining if each.weight >= LEAST_WEIGHT]
        if not remaining:
            break
        chosen.append(max(remaining, key=lambda each: round(each.weight, 9)))
        taken.update(chosen[-1].items)
    return chosen


def _without(pattern: ErrorPattern, taken: set[str]) -> ErrorPattern:
    """The pattern without the items that are `taken`. It has no weight if too few are left."""
    new = [item for item in pattern.items if item not in taken]
    if len(new) < max(FEWEST_ITEMS, len(pattern.items) / 2):
        return pattern._replace(weight=0)
    if len(new) == len(pattern.items):
        return pattern
    claim = f"{pattern.claim} ({len(new):,} of the {len(pattern.items):,} are in no finding above)"
    weight = pattern.weight * len(new) / len(pattern.items)
    return pattern._replace(claim=claim, items=new, weight=weight)


@cached_on_results
def findings_of(results: Results, run: str, below: float | None = None) -> list[ErrorPattern]:
    """The most telling first. An answer that scores under `below` is an error."""
    evidence = RunEvidence.of(results, run, below)
    searches = [*getattr(results.pack.kind.analysis, "SEARCHES", ())]
    if evidence.errors:
        searches += SEARCHES
    patterns = [pattern for search in searches for pattern in search(evidence)]
    return _most_telling(patterns, ALPHA / max(len(searches), 1))


def why_no_findings(results: Results, run: str, below: float | None = None) -> str:
    """The sentence to show for a run that has no findings."""
    if not is_error(results, first_answers(results, run), below).any():
        return "None of its answers counts as a mistake."
    clusters = int(cluster_numbers(results).max()) + 1
    if least_p(clusters) >= ALPHA:
        return f"No pattern in its mistakes could be shown: {too_few(results, clusters)}."
    return "No pattern in its mistakes is strong enough to tell from luck."


@cached_on_results
def findings_between(results: Results, first: str, second: str) -> list[ErrorPattern]:
    return _most_telling(where_runs_differ(results, first, second), ALPHA)
