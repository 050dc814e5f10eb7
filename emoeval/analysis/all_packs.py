"""The results of every installed pack, and which run represents each model in a pack."""

import re
import shlex
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import pandas as pd

from emoeval.analysis.leaderboard import standings
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import checked_cluster, metric_of, metrics_of, with_reported_metric
from emoeval.analysis.query import BadSetting, Query
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.slices import tag_table
from emoeval.asking.services import LOCAL
from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import short_name
from emoeval.kinds import Pack
from emoeval.records import Respondent, Run
from emoeval.store.run_names import import_number

DEFAULT_MODELS = 3  # how many models are shown when the user names none
STARTER = "starter-"
# Packs whose items a model wrote: the start of the pack's name, and a pattern for the model's name.
AUTHORS = {
    STARTER: r"claude\b",
    "eq-bench": r"gpt-4(?![\w.])",
    "moral-dilemmas": r"gpt-4(?![\w.])",
}


def is_starter(pack: Pack) -> bool:
    return pack.name.startswith(STARTER)


def wrote_the_items(run: Run, pack: Pack) -> bool:
    model = short_name(run.model).lower()
    return any(
        pack.name.startswith(start) and re.match(author, model) for start, author in AUTHORS.items()
    )


def metric_title(results: Results) -> str:
    """The name of the query's metric, or of the pack's mean score, such as "Accuracy"."""
    return metric_of(results).title if results.query.metric else results.pack.kind.score_name


def run_command(pack: str, earlier: Respondent) -> str:
    """The command that runs a pack with the model and endpoint of an earlier run or judge."""
    url = earlier.settings.get("base_url")  # empty for a model that ran in this process
    model = LOCAL + earlier.asked_as if url == "" else earlier.asked_as
    words = ["emoeval", "run", pack, "--model", model]
    if url:
        words += ["--base-url", str(url)]
    if effort := earlier.settings.get("reasoning_effort"):
        words += ["--reasoning-effort", str(effort)]
    return shlex.join(words)


@cached_on_results
def representative_runs(results: Results) -> dict[str, Run]:
    """The one run that represents each model in this pack. Scores play no part in the choice.

    A ranked run is preferred, then the run with most answers, then the run with most channels.
    """
    answered = results.item_scores.count()
    runs = [results.runs[run_id] for run_id in results.respondents if answered[run_id]]
    runs = [run for run in runs if results.stands_for_a_model(run.id)]
    ranked = standings(results).set_index("run")["ranked"]
    runs.sort(
        key=lambda run: (
            not ranked[run.id],
            -answered[run.id],
            -len(run.channels),
            -import_number(run),
            run.id,
        )
    )
    return {run.stands_for: run for run in reversed(runs)}


@cached_on_results
def scores_by_area(results: Results) -> dict[tuple[str, str], pd.DataFrame]:
    """The rows of `item_scores` in each level and dimension, such as ("level", "recognition")."""
    tags = tag_table(results)
    return {
        (tag, str(name)): scores
        for tag in ("level", "dimension")
        if tag in tags
        for name, scores in results.item_scores.groupby(tags[tag])
    }


class AllPacks:
    """The `results` of every installed pack that has scores, by the pack's name."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.results: dict[str, Results] = {}
        self.damage: list[str] = []  # a message for each pack, file or line that could not be read
        for name in library.pack_folders():
            try:
                if library.pack(name).has_scores:
                    self.results[name] = library.results(name)
                    self.damage += self.results[name].damage
            except EmoevalError as error:
                self.damage.append(str(error))

    def narrowed(self, query: Query) -> "AllPacks":
        """Put a query that names no pack to each pack, and keep the packs to which it applies."""
        if query == Query():
            return self
        kept, faults = {}, []
        for name in self.results:
            try:
                kept[name] = self._results_of(replace(query, pack=name))
            except BadSetting as fault:
                faults.append(fault)
        if not kept:
            example = min(faults, key=lambda fault: fault.setting == "metric")
            if example.setting == "metric":
                known = {name for each in self.results.values() for name in metrics_of(each.pack)}
                raise unknown("metric", query.metric, known)
            raise EmoevalError(f"That applies to no pack. {example}")
        if query.cluster and not any(each.query.cluster for each in kept.values()):
            raise EmoevalError(f"No pack has the tag {query.cluster!r}.")
        # A name such as "accuracy" can be one pack's mean score, and another pack's extra metric.
        # The two cannot be compared, so if it is any pack's mean score, only such packs are kept.
        by_mean_score = {name: each for name, each in kept.items() if not each.query.metric}
        narrowed = copy(self)
        narrowed.results = by_mean_score or kept
        return narrowed

    def _results_of(self, query: Query) -> Results:
        """A query's results. If the pack lacks the query's cluster tag, it uses its own tag."""
        try:
            checked_cluster(self.results[query.pack], query.cluster)
        except BadSetting:
            query = replace(query, cluster="")
        return self.library.results(query)

    def by_reported_metric(self, results: Results) -> Results:
        """The same results by the metric that the pack's field reports, such as F1 for MELD."""
        query = with_reported_metric(results.query, results.pack)
        return results if query == results.query else self.library.results(query)

    @property
    def models(self) -> list[str]:
        """Every model, ordered by how many levels and dimensions it was tested in, then packs."""
        areas: dict[str, list[set[tuple[str, str]]]] = {}
        for results in self.results.values():
            for model, run in representative_runs(results).items():
                is_own_work = wrote_the_items(run, results.pack)
                tested = set() if is_own_work else set(scores_by_area(results))
                areas.setdefault(model, []).append(tested)
        return sorted(areas, key=lambda m: (-len(set().union(*areas[m])), -len(areas[m]), m))

    def chosen(self, names: Sequence[str]) -> list[str]:
        """The named models, each checked; or, if none is named, the most widely tested models."""
        models = self.models
        for name in names:
            if name not in models:
                raise unknown("model", name, models)
        return list(dict.fromkeys(names)) or models[:DEFAULT_MODELS]
