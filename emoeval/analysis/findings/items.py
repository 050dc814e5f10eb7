"""Findings about which items a run gets wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from emoeval.analysis.findings.pattern import (
    Bars,
    ErrorPattern,
    Evidence,
    Flags,
    RunEvidence,
    p_positive_sum,
)
from emoeval.analysis.mistakes import first_answers, is_error
from emoeval.analysis.people import share_right
from emoeval.analysis.slices import SMALLEST_SLICE, slicing_tags

FEWEST_OTHER_MODELS = 2
NEARLY_ALL = 0.9


def slices_of(evidence: Evidence) -> dict[str, Flags]:
    """Which items have each tag's value, such as "age: teen". Equal sets of items count once."""
    tags = slicing_tags(evidence.results).iloc[evidence.places]
    slices = {}
    for tag, values in tags.items():
        sizes = values.value_counts(sort=False)
        for value in sizes.index[sizes >= SMALLEST_SLICE]:
            inside = (values == value).to_numpy(bool)
            # Of equal sets, keep the last name, since a pack's most specific tags come last.
            slices[inside.tobytes()] = f"{tag}: {value}", inside
    return dict(slices.values())


def in_slices(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    slices = slices_of(evidence)
    for name, inside in slices.items():
        yield from evidence.more_errors_inside(inside, name, f"tagged “{name}”", name, len(slices))


def with_people(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """The run errs where most people do."""
    channels = evidence.results.runs[evidence.run].channels
    shares = np.array(
        [share_right(evidence.results.pack, item, channels) for item in evidence.items]
    )
    where = "that most people get wrong too"
    yield from evidence.more_errors_inside(shares < 0.5, "people err too", where, "People err")


def with_other_models(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """The run errs where nearly every other model does."""
    results, own = evidence.results, evidence.results.runs[evidence.run]
    others = [
        results.runs[run]
        for run in results.respondents
        if results.stands_for_a_model(run) and results.runs[run].origin != "human"
    ]
    answered, failed = np.zeros((2, len(results.pack.items)))
    # One run stands for each model, so that a model's variants do not outvote the other models.
    for run in {run.model: run for run in others if run.model != own.model}.values():
        table = first_answers(results, run.id)
        answered[table.item] += 1
        failed[table.item] += is_error(results, table, evidence.below)
    answered, failed = answered[evidence.places], failed[evidence.places]
    compared = answered >= FEWEST_OTHER_MODELS
    hard = compared & (failed >= NEARLY_ALL * answered)
    alone = int((evidence.wrong & compared & (failed == 0)).sum())
    every = "every" if (failed == answered)[hard].all() else "nearly every"
    own_errors = f"it is the only one to err on {alone:,}" if alone else "it never errs alone"
    for found in evidence.more_errors_inside(hard, "other models err too", "", ""):
        shared = len(found.items)
        claim = (
            f"{every.capitalize()} other model is also wrong on {evidence.of_its_errors(shared)}, "
            f"and {own_errors}"
        )
        rest = evidence.errors - shared - alone
        counts = {f"{every.capitalize()} model errs": shared, "In between": rest, "Its own": alone}
        yield found._replace(claim=claim, bars=Bars("Its errors", counts))


def in_second_questions(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    """Where a clip has two questions, the run fails the second more often than the first."""
    by_clip = defaultdict(list)
    for index, item in enumerate(evidence.items):
        if item.media:
            by_clip[item.media.file].append(index)
    pairs = [
        (first, second)
        for first, second, *_ in (each for each in by_clip.values() if len(each) > 1)
        if evidence.items[first].question != evidence.items[second].question
    ]
    if not pairs:
        return
    firsts, seconds = np.array(pairs).T
    slips = evidence.wrong[seconds].astype(int) - evidence.wrong[firsts]  # 1, 0 or -1
    slipped, recovered = int((slips > 0).sum()), int((slips < 0).sum())
    claim = (
        f"On {slipped:,} of {len(pairs):,} clips it answers the first question rightly and then "
        f"fails the second, against {recovered:,} the other way round"
    )
    yield ErrorPattern(
        "fails the second question",
        claim,
        evidence.ids(seconds[slips > 0]),
        (slipped - recovered) / evidence.errors,
        p_positive_sum(slips, evidence.clusters[seconds]),
        Bars("Clips", {"Fails only the second": slipped, "Fails only the first": recovered}),
    )
