"""One model's profile: its scores in each level and dimension of `skills.py`, over every pack.

Levels and dimensions are both called *areas* here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from emoeval.analysis.all_packs import (
    AllPacks,
    is_starter,
    representative_runs,
    run_command,
    scores_by_area,
    wrote_the_items,
)
from emoeval.analysis.leaderboard import is_incomplete, standings
from emoeval.analysis.metrics import mean_interval
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.slices import FEW_ITEMS
from emoeval.asking.channels import channels_of
from emoeval.formatting import figure, listed, short_name
from emoeval.records import Run
from emoeval.skills import DIMENSIONS, LEVELS

AREAS = {"level": LEVELS, "dimension": DIMENSIONS}  # by the tag that items carry
# Packs that repeat another pack's items, with a clip, in translation or with other references.
ORIGINALS = {"mustard-video": "mustard", "eq-bench-de": "eq-bench", "eq-bench-v1": "eq-bench"}


class AboveChance(NamedTuple):
    """A score and its 95% interval, on a scale where random answers get 0 and the reference 100."""

    score: float
    low: float
    high: float
    items: int


class PackScore(NamedTuple):
    """A model's score on a pack, or on the pack's items in one area."""

    results: Results
    run: Run
    measured: AboveChance
    left_out: str = ""  # why the score is not part of the area's mean


@cached_on_results
def _above_chance(results: Results, run: str, area: tuple[str, str] | None) -> AboveChance | None:
    """A run's score in an area, or on the whole pack. None if it has no scored item there."""
    table = scores_by_area(results).get(area) if area else results.item_scores
    if table is None or (scores := table[run].dropna()).empty:
        return None
    chance = 0.0  # for a kind with no random baseline
    if "baseline-random" in results.runs:
        chance = results.item_scores["baseline-random"][scores.index].mean()
    figures = (scores.mean(), *mean_interval(results, scores))
    score, low, high = (100 * (each - chance) / (100 - chance) for each in figures)
    return AboveChance(score, low, high, len(scores))


def _weakness(score: PackScore) -> tuple[int, str]:
    """How weak a score is as evidence, from 0 (sound) to 3 (never counted), and why."""
    if wrote_the_items(score.run, score.results.pack):
        return 3, "it, or a version of it, wrote these items"
    if score.results.query.partner:
        return 3, "the score is a simulator’s mood"
    if score.measured.items < FEW_ITEMS:
        return 2, f"under {FEW_ITEMS} items"
    if is_starter(score.results.pack):
        return 1, "a real benchmark takes this starter’s place"
    return 0, ""


def _leaving_out_weak(scores: Sequence[PackScore]) -> list[PackScore]:
    """Mark each score as left out if there is a sounder score, or if it can never count."""
    weaknesses = [_weakness(each) for each in scores]
    weakest_counted = min([2, *(weakness for weakness, _ in weaknesses)])
    return [
        each._replace(left_out=why) if weakness > weakest_counted else each
        for each, (weakness, why) in zip(scores, weaknesses, strict=True)
    ]


def _leaving_out_repeats(scores: Sequence[PackScore]) -> list[PackScore]:
    """Of packs with the same items, count only the pack on which the model answered most."""
    largest: dict[str, PackScore] = {}
    marked = {}
    for each in sorted(scores, key=lambda each: -each.measured.items):
        pack = each.results.pack.name
        if not each.left_out:
            counted = largest.setdefault(ORIGINALS.get(pack, pack), each)
            if counted is not each:
                why = f"it repeats items of {counted.results.pack.shown_name}"
                marked[pack] = each._replace(left_out=why)
    return [marked.get(each.results.pack.name, each) for each in scores]


class Area(NamedTuple):
    """One model's scores in a level or a dimension."""

    tag: str  # "level" or "dimension"
    name: str
    items: dict[str, int]  # how many items each pack has in this area
    scores: list[PackScore]  # on each of those packs that the model answered

    @property
    def counted(self) -> list[PackScore]:
        return [each for each in self.scores if not each.left_out]

    @property
    def mean(self) -> AboveChance | None:
        """The plain mean of the packs that count, or None if no pack counts."""
        if not (packs := [each.measured for each in self.counted]):
            return None
        score = fmean(each.score for each in packs)
        # The packs are independent, so the margins of their intervals add as squares.
        below = math.hypot(*(each.score - each.low for each in packs)) / len(packs)
        above = math.hypot(*(each.high - each.score for each in packs)) / len(packs)
        return AboveChance(score, score - below, score + above, sum(each.items for each in packs))


@dataclass(frozen=True)
class Profile:
    """A model's scores on the packs that it answered. Two models' means may not be comparable."""

    packs: AllPacks
    model: str

    @cached_property
    def runs(self) -> list[tuple[Results, Run]]:
        """Each pack that the model answered, with the run that represents the model there."""
        runs = ((x, representative_runs(x).get(self.model)) for x in self.packs.results.values())
        return [(results, run) for results, run in runs if run]

    def _scores(self, area: tuple[str, str] | None) -> list[PackScore]:
        scores = []
        for results, run in self.runs:
            if measured := _above_chance(results, run.id, area):
                scores.append(PackScore(results, run, measured))
        return _leaving_out_weak(scores)

    @cached_property
    def areas(self) -> list[Area]:
        tables = {pack: scores_by_area(results) for pack, results in self.packs.results.items()}
        areas = []
        for key in ((tag, name) for tag, names in AREAS.items() for name in names):
            items = {pack: len(by_area[key]) for pack, by_area in tables.items() if key in by_area}
            areas.append(Area(*key, items, _leaving_out_repeats(self._scores(key))))
        return areas

    @property
    def hardest(self) -> PackScore | None:
        """The pack on which the model is least above chance, preferring packs that count."""
        scores = self._scores(None)
        counted = [each for each in scores if not each.left_out]
        return min(counted or scores, key=lambda each: each.measured.score, default=None)

    @property
    def weakest_link(self) -> Area | None:
        """The level that is clearly the weakest, or else the dimension that is. None if neither.

        Its interval must lie under the other areas' intervals, and under the score of each of their
        packs. Otherwise its mean might be lowest only because it has no easy pack.
        """
        for tag in AREAS:
            means = [(area, area.mean) for area in self.areas if area.tag == tag]
            sound = [(area, mean) for area, mean in means if mean and mean.items >= FEW_ITEMS]
            if len(sound) > 1:
                (lowest, lowest_mean), *others = sorted(sound, key=lambda pair: pair[1].score)
                bounds = [mean.low for _, mean in others]
                bounds += [each.measured.score for area, _ in others for each in area.counted]
                if lowest_mean.high < min(bounds):
                    return lowest
        return None

    @property
    def weakest_link_in_words(self) -> str:
        """Empty where the data show no weakest link."""
        if not (area := self.weakest_link) or not area.mean:
            return ""
        score, low, high, _ = map(figure, area.mean)
        packs = listed([each.results.pack.shown_name for each in area.counted])
        return (
            f"Of the {area.tag}s that {short_name(self.model)} was tested in, it is weakest in "
            f"{area.name}: {score} above chance ({low} to {high}), on {packs}."
        )

    def command_to_fill(self, area: Area) -> str:
        """The command that would give the model a score in an area. Empty if none could."""
        runs = [run for _, run in self.runs]
        packs = [self.packs.results[name].pack for name in area.items]
        usable = [x for x in packs if x.kind.reads_replies and not wrote_the_items(runs[0], x)]
        # A name with a space, such as "Face classifier", is a script's and not an endpoint's.
        is_a_script = " " in runs[0].asked_as and all(run.origin == "recorded" for run in runs)
        if is_a_script or not usable:
            return ""
        largest = max(usable, key=lambda pack: (not is_starter(pack), area.items[pack.name]))
        with_endpoint = (run for run in runs if "base_url" in run.settings)
        return run_command(largest.name, next(with_endpoint, runs[0]))

    @property
    def doubts(self) -> list[str]:
        """A sentence for each fact about the model's runs that could make its profile mislead."""
        name, sentences = short_name(self.model), []
        for results, run in self.runs:
            for doubt in _doubts_about(results, run.id):
                sentences.append(f"{name} on {results.pack.shown_name}: {doubt}.")
        for results in self.packs.results.values():
            for run_id, cap in results.capped.items():
                if results.runs[run_id].stands_for == self.model:
                    pack = results.pack.shown_name
                    sentences.append(f"{name} on {pack} is left out: {cap.in_words}.")
        return sentences


@cached_on_results
def _doubts_about(results: Results, run_id: str) -> list[str]:
    run, row = results.runs[run_id], standings(results).set_index("run").loc[run_id]
    doubts = [row["remark"]] if row["remark"] else []
    unseen = [each for each in channels_of(results.pack.items) if each not in run.channels]
    if run.channels and unseen:
        doubts.append(f"it was not given the {listed(unseen)}")
    if run.asked_for:
        doubts.append(f"it was asked as {short_name(run.asked_for)}")
    # An incomplete run needs no warning, since each score comes with its number of items.
    if row["caveat"] and not is_incomplete(results, run_id):
        doubts.append(f"it is not ranked: {row['caveat']}")
    return doubts


def profiles_summary(packs: AllPacks, models: Sequence[str]) -> dict[str, Any]:
    """The `levels`, `dimensions` and `weakest` that `emoeval profile --json` prints."""
    profiles = [Profile(packs, model) for model in models]
    summary: dict[str, Any] = {}
    for tag, names in AREAS.items():
        summary[f"{tag}s"] = {name: _coverage(packs, (tag, name), models) for name in names}
    for profile in profiles:
        for area in profile.areas:
            entry = summary[f"{area.tag}s"][area.name]
            if area.mean:
                counted = [each.results.pack.name for each in area.counted]
                entry["scores"][profile.model] = area.mean._asdict() | {"packs": counted}
            for results, run, measured, left_out in area.scores:
                by_pack = entry["by_pack"].setdefault(profile.model, {})
                by_pack[results.pack.name] = dict(measured._asdict(), run=run.id, left_out=left_out)
    weakest = {each.model: each.weakest_link for each in profiles}
    return summary | {"weakest": {model: area and area.name for model, area in weakest.items()}}


def _coverage(packs: AllPacks, area: tuple[str, str], models: Sequence[str]) -> dict[str, Any]:
    """An area's counts of items and runs. `shared` are the items that all the models answered."""
    items, shared, runs = {}, {}, 0
    for pack, results in packs.results.items():
        if area not in scores_by_area(results):
            continue
        is_scored, by_model = scores_by_area(results)[area].notna(), representative_runs(results)
        items[pack] = len(is_scored)
        runs += int(is_scored[results.respondents].any().sum())
        if all(model in by_model for model in models):
            shared[pack] = int(is_scored[[by_model[m].id for m in models]].all(axis=1).sum())
    counts = {"items": sum(items.values()), "runs": runs, "packs": items, "shared": shared}
    return counts | {"scores": {}, "by_pack": {}}
