"""Findings about the options that a run picks: their labels, and their positions in the list."""

from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np
import pandas as pd

from emoeval.analysis.findings.pattern import (
    Bars,
    ErrorPattern,
    RunEvidence,
    p_commoner_inside,
    p_positive_sum,
)
from emoeval.analysis.mistakes import FEWEST_OFFERS, shared_options
from emoeval.formatting import shortened

FAR = 1.25  # an option is given too often or too seldom if its count is off by this factor
CONFUSIONS_TESTED = 10
LONGEST_OPTION = 60


def quoted_option(label: str) -> str:
    return f"“{shortened(label, LONGEST_OPTION)}”"


def _offers(evidence: RunEvidence) -> pd.DataFrame:
    """A row for each option of each readable answer, which says if it was given and is right.

    `row` is the answer's index in the evidence, and `place` is where the model saw the option.
    """
    found = []
    for index, (item, row) in enumerate(zip(evidence.items, evidence.rows, strict=True)):
        if not row.parsed:
            continue
        for part, options in item.shown_options(evidence.answers[index].order).items():
            given, right = item.given_and_right_labels(part, row.parsed)
            found += [
                (index, part, each.label, place, each.label in given, each.label in right)
                for place, each in enumerate(options)
            ]
    offers = pd.DataFrame(found, columns=["row", "part", "label", "place", "given", "right"])
    return offers.assign(cluster=evidence.clusters[offers["row"].to_numpy(int)])


def _by_shared_options(evidence: RunEvidence, offers: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Group the rows of `offers` by their set of `shared_options`, skipping the rare sets."""
    for part, own in offers.groupby("part", sort=False):
        for labels in shared_options(evidence.results)[str(part)]:
            in_set = own[own["label"].isin(labels)]
            if in_set["label"].value_counts().max() >= FEWEST_OFFERS:
                yield own[own["row"].isin(in_set["row"])]


def _p_among(offers: pd.DataFrame, outcome: pd.Series, inside: pd.Series) -> float:
    """`p_commoner_inside` among these offers. The two series may cover other offers as well."""
    happened, chosen = (each[offers.index].to_numpy(bool) for each in (outcome, inside))
    return p_commoner_inside(happened, chosen, offers["cluster"].to_numpy())


def _too_often_or_seldom(
    evidence: RunEvidence, offers: pd.DataFrame, is_option: pd.Series, key: str, name: str
) -> Iterator[ErrorPattern]:
    """The pattern, if any, that the run gives one option far too often or too seldom.

    Blind guessing gives a rare option too often as well. So the run must also give the option
    wrongly, or miss it, more often than it does the other options.
    """
    own = offers[is_option]
    given, right = int(own["given"].sum()), int(own["right"].sum())
    surplus = own["given"].to_numpy(int) - own["right"].to_numpy(int)
    if given > FAR * right:
        p_value = _p_among(offers[~offers["right"]], offers["given"], is_option)
        way, cause = "too often", "that"
    elif right > FAR * given:
        p_value = _p_among(offers[offers["right"]], ~offers["given"], is_option)
        way, cause, surplus = "too seldom", "missing it", -surplus
    else:
        return
    p_value = max(p_value, p_positive_sum(surplus, own["cluster"].to_numpy()))
    errors, rows = own["row"][surplus > 0], offers["row"].unique()
    claim = (
        f"It gives {name} {way}: in {given:,} of {len(rows):,} answers, where {right:,} would be "
        f"right; {cause} accounts for {errors.nunique():,} of its "
        f"{evidence.wrong[rows].sum():,} errors on those items"
    )
    missed = offers[offers["row"].isin(errors) & offers["right"] & ~offers["given"]]
    for label, count in missed["label"].value_counts().head(1).items():
        if given > right and offers["label"].nunique() > 2 and count > len(errors) / 3:
            claim += f" ({count:,} in place of {quoted_option(label)})"
    bars = Bars("Answers", {"It gave": given, "It should have given": right})
    ids = evidence.ids(errors.to_numpy())
    yield ErrorPattern(f"{key} {way}", claim, ids, len(ids) / evidence.errors, p_value, bars)


def _confusions(evidence: RunEvidence, offers: pd.DataFrame) -> Iterator[ErrorPattern]:
    """The patterns that the run replaces a right option by one wrong option above all others."""
    missed = offers[offers["right"] & ~offers["given"]][["row", "label"]]
    # A row for each missed option, and each wrong option that could have replaced it.
    wrong = offers[~offers["right"]].merge(missed.rename(columns={"label": "missed"}), on="row")
    counts = wrong[wrong["given"]].value_counts(["missed", "label"])
    possible = len(wrong.value_counts(["missed", "label"]))
    for (right, label), count in counts.head(CONFUSIONS_TESTED).items():
        misses = wrong[wrong["missed"] == right]
        is_label = misses["label"] == label
        p_value = possible * _p_among(misses, misses["given"], is_label)
        total = int((offers["right"] & (offers["label"] == right)).sum())
        others = misses["row"].nunique() - count
        claim = (
            f"It mistakes {quoted_option(right)} for {quoted_option(label)} on {count:,} of the "
            f"{total:,} items where {quoted_option(right)} is right, which is "
            f"{evidence.of_its_errors(count)}"
        )
        answers = {right: total - count - others, label: count, "Anything else": others}
        ids = evidence.ids(misses["row"][is_label & misses["given"]].to_numpy())
        key, bars = f"{right} mistaken for {label}", Bars("Its answers there", answers)
        yield ErrorPattern(key, claim, ids, count / evidence.errors, p_value, bars)


def in_options(evidence: RunEvidence) -> Iterator[ErrorPattern]:
    offers = _offers(evidence)
    groups = list(_by_shared_options(evidence, offers))
    options, has_parts = [], offers["part"].nunique() > 1
    for group in groups:
        sizes = group["label"].value_counts(sort=False)
        for label in sizes.index[sizes >= FEWEST_OFFERS]:
            key = f"{group['part'].iloc[0]}: {label}" if has_parts else label
            options.append((group, group["label"] == label, key, quoted_option(label)))
    # Labels come first: if options never move, a label ties with its position, and reads better.
    for place, letter in zip(np.unique(offers["place"]), ascii_uppercase, strict=False):
        name = f"the option in position {letter}"
        options.append((offers, offers["place"] == place, f"position {letter}", name))
    # Each p-value is multiplied by the number of tests, which is Bonferroni's correction.
    for group, is_option, key, name in options:
        for found in _too_often_or_seldom(evidence, group, is_option, key, name):
            yield found._replace(p_value=found.p_value * 2 * len(options))
    for group in groups:
        for found in _confusions(evidence, group):
            yield found._replace(p_value=found.p_value * len(groups))
