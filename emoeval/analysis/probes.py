"""The results of a probe, which asks a model the same items again with something changed."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from emoeval.analysis.compare import Difference, compare
from emoeval.analysis.results import Results, Row, cached_on_results
from emoeval.asking.item_changes import CHANGES, OTHER_VOICE, other_voices
from emoeval.errors import EmoevalError
from emoeval.kinds import Item
from emoeval.scoring.score import MISSING

ROW_FIELDS = (
    *("model", "change", "run", "items", "score", "difference", "low", "high", "p_value"),
    *("changed", "followed"),
)


class Effect(NamedTuple):
    """One changed run, beside its unchanged run."""

    change: str
    run: str
    unchanged: str
    items: int  # how many items both runs have a score for
    gap: Difference | None  # changed minus unchanged; None if the two cannot be compared
    moved: pd.Series  # for each item that both answered, the percentage of its answers that differ


@cached_on_results
def probes(results: Results) -> dict[str, list[Effect]]:
    """The effects of the changes, in the order of `CHANGES`, by the id of the unchanged run."""
    found = defaultdict(list)
    for change in CHANGES:
        for run, changed in results.changed.items():
            if changed.change == change and changed.unchanged:
                found[changed.unchanged].append(effect_of(results, run))
    return dict(found)


@cached_on_results
def effect_of(results: Results, run: str) -> Effect:
    change, unchanged = results.changed[run]
    gap = None
    with suppress(EmoevalError):  # they share no scored item, or a cap cut their replies
        gap = compare(results, run, unchanged)
    differs = [(row.item, row.parsed != old.parsed) for row, old in _paired_rows(results, run)]
    moved = _percent_by_item(pd.DataFrame(differs, columns=["item", "moved"]))["moved"]
    return Effect(change, run, unchanged, len(gap.pairs) if gap else 0, gap, moved)


def _paired_rows(results: Results, run: str) -> list[tuple[Row, Row]]:
    """Each answer of a changed run with the unchanged answer. An unreadable reply is an answer."""
    unchanged = results.rows_of(results.changed[run].unchanged)
    before = {(row.item, row.sample): row for row in unchanged if row.problem not in MISSING}
    return [
        (row, before[row.item, row.sample])
        for row in results.rows_of(run)
        if row.problem not in MISSING and (row.item, row.sample) in before
    ]


def _percent_by_item(answers: pd.DataFrame) -> pd.DataFrame:
    return 100 * answers.set_index("item").astype(float).groupby("item", sort=False).mean()


def items_with(percentages: pd.Series) -> list[str]:
    """The items whose percentage is above 0."""
    return list(percentages.index[percentages > 0])


@cached_on_results
def sides_taken(results: Results, run: str) -> pd.DataFrame:
    """For a run whose clips had another clip's voice: whether its answers follow that voice.

    There is a row for each item, and each column is a percentage of the item's answers:

    - `voice` gave the other clip's reference, and `own` gave the item's own reference.
    - `voice before` is `voice` for the unchanged run's answers.
    - `voice by luck` and `own by luck` are what the run would get with its answers shuffled among
      the items that have the same options.
    """
    pack = results.whole_pack
    # Prefer the voices that the answers record, since editing a pack changes `other_voices`.
    heard = {each.item: each.voice_of for each in results.runs[run].answers if each.voice_of}
    voices = other_voices(pack) | {x: pack.by_id[of] for x, of in heard.items() if of in pack.by_id}
    pairs = [(row, old) for row, old in _paired_rows(results, run) if row.item in voices]
    answers_by_options: dict[Any, Counter[frozenset[str]]] = defaultdict(Counter)
    for row, _ in pairs:
        answers_by_options[_offered(pack.by_id[row.item])][_labels_in(row.parsed)] += 1
    answers = []
    for row, old in pairs:
        item, other, given = pack.by_id[row.item], voices[row.item], _labels_in(row.parsed)
        pool = answers_by_options[_offered(item)]
        answer = {"item": item.id, "voice before": _is_reference(_labels_in(old.parsed), other)}
        for side, source in (("voice", other), ("own", item)):
            lucky = sum(count for labels, count in pool.items() if _is_reference(labels, source))
            answer |= {side: _is_reference(given, source), f"{side} by luck": lucky / pool.total()}
        answers.append(answer)
    columns = ["item", "voice", "voice before", "voice by luck", "own", "own by luck"]
    return _percent_by_item(pd.DataFrame(answers, columns=columns))


def _offered(item: Item) -> tuple[frozenset[str], ...]:
    """The item's options, whatever their order."""
    return tuple(map(frozenset, item.option_labels))


def _labels_in(reading: Mapping[str, Any] | None) -> frozenset[str]:
    lists = (value if isinstance(value, list) else [value] for value in (reading or {}).values())
    return frozenset(label for labels in lists for label in labels)


def _is_reference(labels: frozenset[str], item: Item) -> bool:
    return bool(labels) and labels.issubset(item.right_labels)


def probe_row(results: Results, effect: Effect) -> dict[str, Any]:
    """An effect as `emoeval probe` gives it. A figure that cannot be worked out is NaN."""
    row: dict[str, Any] = dict.fromkeys(ROW_FIELDS, math.nan)
    row |= {"model": results.runs[effect.unchanged].model, "change": effect.change}
    row |= {"run": effect.run, "items": effect.items, "changed": float(effect.moved.mean())}
    if gap := effect.gap:
        row["score"] = float(gap.scores[0])
        row |= {name: float(getattr(gap, name)) for name in ("difference", "low", "high")}
        if gap.p_value is not None:
            row["p_value"] = gap.p_value
    if effect.change == OTHER_VOICE:
        row["followed"] = float(sides_taken(results, effect.run)["voice"].mean())
    return row
