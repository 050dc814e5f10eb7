"""The pages of Results that span packs: the overview, a model's page, and models side by side."""

from collections.abc import Iterable
from typing import Any

from emoeval.analysis.all_packs import AllPacks, is_starter
from emoeval.analysis.emobench_m import installed_scenarios, levels_table
from emoeval.analysis.extract import MOST_RUNS, noting
from emoeval.analysis.filters import scored_by
from emoeval.analysis.findings import findings_of
from emoeval.analysis.four_metrics import metric_rows
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import metrics_of
from emoeval.analysis.models_by_packs import models_by_packs
from emoeval.analysis.overview import caution_on, overview
from emoeval.analysis.profile import AREAS, Profile
from emoeval.analysis.query import PROTOCOL_SETTINGS, RANKING_OPTIONS, Query, token
from emoeval.analysis.slices import tag_table
from emoeval.errors import EmoevalError, for_page
from emoeval.formatting import short_name
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.figures import models_by_packs as by_packs
from emoeval.web.pages.leaderboard import leaderboard_page
from emoeval.web.pages.page import Figure, Page, drawn_page
from emoeval.web.pages.view import View

# These values of `show` open a benchmark, broken down by a tag.
BREAKDOWNS = {"culture": "culture", "subtlety": "feeling"}
SHOWS = ("skills", "metrics", "packs", "fusion", *BREAKDOWNS)
_ACROSS_PACKS = ("filters", *PROTOCOL_SETTINGS, *RANKING_OPTIONS)


def across_packs(view: View) -> Query:
    """The address's settings that apply to any pack. Others, such as `judge`, fit just one."""
    return Query(**{name: getattr(view.query, name) for name in _ACROSS_PACKS})


def _page(
    template: str,
    view: View,
    models: Iterable[str],
    faults: list[EmoevalError],
    damage: list[str],
    **values: Any,
) -> Page:
    """Draw a page that spans packs, adding its notices and the choices for its pickers."""
    return drawn_page(
        template,
        view=view,
        notices=[*map(for_page, faults), *damage[:3]],
        models={model: short_name(model) for model in sorted(models, key=_by_name)},
        filters={tag: {token("tag", tag, x): x for x in names} for tag, names in AREAS.items()},
        **values,
    )


def _by_name(model: str) -> tuple[str, str]:
    return short_name(model).casefold(), model


def overview_page(library: Library, view: View) -> Page:
    view, faults = view.changed(tab="results"), list[EmoevalError]()
    try:
        found = overview(library, view.query.filters)
    except EmoevalError as error:  # the filters leave no item of any pack
        found, view, faults = overview(library), view.changed(filters=()), [error]
    drawn = [pack for group in found.groups.values() for pack in group]
    figures = []
    if installed_scenarios(library) and not view.query.filters:
        table = levels_table(library)
        figures.append(Figure(table.caption, " ".join(table.remarks), table=table))
    return _page(
        "overview.html",
        view,
        {model for pack in found.packs for model in pack.profiled},
        faults,
        found.damage,
        groups=found.groups,
        others=[pack for pack in found.packs if pack not in drawn],
        figures=figures,
        signatures=[pack.signature for pack in drawn],
    )


def profile_page(library: Library, view: View) -> Page:
    """The page of one model or of several. Some values of `show` open a benchmark's page."""
    all_packs, faults = AllPacks(library), list[EmoevalError]()
    view = view.changed(tab="profile", show=view.show if view.show in SHOWS else "")
    if view.show in BREAKDOWNS:
        return _breakdown_page(all_packs, view, BREAKDOWNS[view.show])
    if view.show == "fusion":
        return _probe_page(all_packs, view)
    named = []
    for name in view.profile.models[:MOST_RUNS]:
        with noting(faults):
            named += all_packs.chosen([name])
    models = tuple(all_packs.chosen(named))
    if view.show == "packs" or len(set(named)) > 1:
        return _side_by_side_page(all_packs, view.changed(show="packs", models=models), faults)
    if not models:
        return overview_page(library, view)
    return _model_page(all_packs, view.changed(models=models[:1]), faults)


def _breakdown_page(all_packs: AllPacks, view: View, tag: str) -> Page:
    """The heat map by a tag, for the benchmark that has the most items with that tag."""

    def suitability(pack: str) -> tuple[bool, bool, int]:
        results = all_packs.results[pack]
        values = tag_table(results).reindex(columns=[tag])[tag]
        is_usable = bool(results.respondents) and values.nunique() > 1
        return is_usable, not is_starter(results.pack), values.count()

    pack = max(all_packs.results, key=suitability, default="")
    return leaderboard_page(all_packs.library, View(pack=pack, by=tag, filters=view.query.filters))


def _probe_page(all_packs: AllPacks, view: View) -> Page:
    """The page of probes, for the benchmark with the most probes. Starter packs come last."""

    def suitability(pack: str) -> tuple[bool, bool, int]:
        results = all_packs.results[pack]
        return bool(results.changed), not is_starter(results.pack), len(results.changed)

    pack = max(all_packs.results, key=suitability, default="")
    probes = View(pack=pack, look="probe", filters=view.query.filters)
    return analyse_page(all_packs.library, probes)


def _model_page(all_packs: AllPacks, view: View, faults: list[EmoevalError]) -> Page:
    [model] = view.profile.models
    unfiltered = profile = Profile(all_packs, model)
    try:
        profile = Profile(all_packs.narrowed(Query(filters=view.query.filters)), model)
    except EmoevalError as error:  # the filters leave no item of any pack
        view, faults = view.changed(filters=()), [*faults, error]
    hardest, rows = profile.hardest, metric_rows(profile.packs, [model])
    gaps = [area for area in profile.areas if not area.mean]
    return _page(
        "profile.html",
        view,
        all_packs.models,
        faults,
        all_packs.damage,
        profile=profile,
        rows=sorted(rows, key=lambda row: is_starter(row.results.pack)),
        caution=caution_on(hardest.results, hardest.run) if hardest else "",
        patterns=findings_of(hardest.results, hardest.run.id) if hardest else [],
        commands={area.name: unfiltered.command_to_fill(area) for area in gaps},
        scored_by=scored_by,
        signatures=[results.signature for results, _ in profile.runs],
    )


def _side_by_side_page(all_packs: AllPacks, view: View, faults: list[EmoevalError]) -> Page:
    figures, signatures = [], []
    titles, x, y = by_packs.axes(all_packs, view)
    with noting(faults):
        table = models_by_packs(all_packs, view.profile.models, across_packs(view))
        figures.append(by_packs.table_figure(table))
        signatures = [row.results.signature for row in table.rows]
        if x and y:
            figures.append(by_packs.plot(all_packs, view))
    metrics = {"": "Each benchmark’s own measure"}
    for results in all_packs.results.values():
        if results.pack.reported_metric:
            metrics[results.pack.metric] = results.pack.kind.score_name
        metrics |= {name: metric.title for name, metric in metrics_of(results.pack).items()}
    return _page(
        "side_by_side.html",
        view,
        all_packs.models,
        faults,
        all_packs.damage,
        figures=figures,
        metrics=metrics,
        columns=titles,
        x=x,
        y=y,
        used=_ACROSS_PACKS,
        most_models=MOST_RUNS,
        signatures=signatures,
    )
