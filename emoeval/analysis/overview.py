"""The overview in Results: where the models stand on each pack, against chance and people.

Opening every pack takes seconds, so each pack's summary is cached on disk.
"""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from emoeval import resources
from emoeval.analysis.all_packs import (
    STARTER,
    AllPacks,
    metric_title,
    representative_runs,
    wrote_the_items,
)
from emoeval.analysis.audience import is_owners_pack
from emoeval.analysis.leaderboard import ranked_board, standings, too_few_to_rank
from emoeval.analysis.library import Library
from emoeval.analysis.metrics import with_reported_metric
from emoeval.analysis.query import Query
from emoeval.analysis.results import Results, cached_on_results, run_names
from emoeval.analysis.shared_items import NEARLY_ALL, shared_sets
from emoeval.asking.channels import channels_of
from emoeval.errors import EmoevalError
from emoeval.formatting import counted, listed
from emoeval.records import MODEL_VOTERS, Run
from emoeval.sources.install import install
from emoeval.store.cache import cached
from emoeval.store.disk import file_stamp, folder_stamp
from emoeval.store.pack_files import pack_stamp, read_header

# The overview's headings, in order, by the medium of a pack's items.
GROUPS = {
    "video": "Video",
    "audio": "Voice",
    "dialogue": "Dialogue",
    "image": "Pictures",
    "text": "Stories",
}
# A summary depends on most of the package, so a change to any module outdates every summary.
_CODE = ascii([np.__version__, *map(file_stamp, sorted(resources.PACKAGE.rglob("*.py")))]).encode()

BoardRow = dict[Any, Any]  # a row of `ranked_board`


class PackSummary(BaseModel, defer_build=True):
    """A pack's line in the overview. Every figure is in `metric`."""

    query: Query
    signature: str
    title: str
    description: str
    items: int
    medium: str  # a key of `GROUPS`
    damage: list[str]
    respondents: int  # how many runs of models and people the pack has
    profiled: list[str]  # the models whose profile includes this pack
    about_partner: str
    metric: str
    models: list[BoardRow]  # best first, each with its `name` and the model that it `stands_for`
    leader: BoardRow | None  # the best ranked model
    verdict: str  # whether the leader's lead is certain, in a few words
    is_clear: bool
    caution: str  # what a reader should know of the leader
    chance: float | None
    blind: float | None  # the best score of a baseline, which never sees the items
    people: float | None


class Overview(NamedTuple):
    packs: list[PackSummary]
    damage: list[str]

    @property
    def groups(self) -> dict[str, list[PackSummary]]:
        """The packs that have answers, by heading, and within a heading the most answered first.

        Starter packs are listed only under a heading that has no real benchmark.
        """
        answered = sorted((x for x in self.packs if x.respondents), key=lambda x: -x.respondents)
        groups = {}
        for medium, heading in GROUPS.items():
            if packs := [pack for pack in answered if pack.medium == medium]:
                real = [pack for pack in packs if not pack.query.pack.startswith(STARTER)]
                groups[heading] = real or packs
        return groups


def overview(library: Library, filters: tuple[str, ...] = ()) -> Overview:
    """With `filters`, every pack is opened, and the packs with no matching item are left out."""
    if filters:
        packs = AllPacks(library).narrowed(Query(filters=filters))
        return Overview([_summary(library, each) for each in packs.results.values()], packs.damage)
    summaries, damage = [], []
    for name, folder in library.pack_folders().items():
        try:
            if read_header(folder).has_scores:
                summaries.append(cached_summary(library, name))
                damage += summaries[-1].damage
        except EmoevalError as error:
            damage.append(str(error))
    return Overview(summaries, damage)


def cached_summary(library: Library, pack: str) -> PackSummary:
    """The summary of a whole pack. The pack is opened only if one of its files has changed."""
    workspace, audience = library.workspace, library.audience
    folder = library.pack_folders()[pack]
    own = list(map(folder_stamp, workspace.own_folders(pack)))
    # During a request, the library's stamp and results may both be older than the files.
    stamps = [pack_stamp(folder), library.stamp(pack), own, folder_stamp(resources.RUNS / pack)]
    stamps += map(folder_stamp, workspace.verdict_folders(pack))
    # A visitor sees the same as the owner unless the pack has some of the owner's own work.
    has_own_work = is_owners_pack(folder) or any(own)
    seen_by = "visitors" if has_own_work and not audience.is_owner else "owner"
    shared = sorted(audience.shared) if seen_by == "visitors" else []

    def summarise() -> bytes:
        return json.dumps(_summary(library, library.results(pack)).model_dump()).encode()

    path = workspace.cache / "summaries" / f"{pack}.{seen_by}"
    content = cached(path, summarise, _CODE, ascii([stamps, seen_by, shared]).encode())
    return PackSummary.model_validate(json.loads(content))


def install_and_score(library: Library, pack: str, count_bytes: Callable[[int], None]) -> None:
    """Install a public pack, and fill the caches of its scores and summary so no page must wait."""
    install(library.workspace, pack, count_bytes)
    if library.results(pack).pack.has_scores:
        cached_summary(library, pack)


def _summary(library: Library, opened: Results) -> PackSummary:
    # The pack's own page opens with this query, so the two agree.
    query = with_reported_metric(opened.query, opened.pack)
    results = library.results(replace(query, shared=usual_shared_run(opened)))
    rows: list[BoardRow] = ranked_board(results).dropna(subset="score").to_dict("records")
    baselines = {row["run"]: row["score"] for row in rows if row["origin"] == "baseline"}
    humans = [row["score"] for row in rows if row["origin"] == "human" and row["ranked"]]
    names, respondents = run_names(results), set(results.respondents)
    models = [
        {key: row[key] for key in ("run", "score", "low", "high", "ranked", "caveat", "date")}
        | {"name": names[row["run"]], "stands_for": results.runs[row["run"]].stands_for}
        for row in rows
        if row["run"] in respondents and row["origin"] != "human"
    ]
    leader = next((row for row in models if row["ranked"]), None)
    contenders = [row for row in rows if row["ranked"] and row["origin"] != "human"]
    verdict, is_clear = _verdict(results, contenders)
    return PackSummary(
        query=results.query,
        signature=results.signature,
        title=results.pack.shown_name,
        description=results.pack.description,
        items=len(results.pack.items),
        medium=_commonest_medium(opened),
        damage=list(results.damage),
        respondents=len(respondents),
        profiled=list(representative_runs(opened)),
        about_partner=results.about_partner,
        metric=metric_title(results),
        models=models,
        leader=leader,
        verdict=verdict,
        is_clear=is_clear,
        caution=caution_on(results, results.runs[leader["run"]]) if leader else "",
        chance=baselines.get("baseline-random"),
        blind=next(iter(baselines.values()), None),
        people=fmean(humans) if humans else voters_score(results),
    )


def _verdict(results: Results, contenders: list[BoardRow]) -> tuple[str, bool]:
    """How certain the best model's lead is, in words, and whether the lead is clear.

    `contenders` are the board's rows for the ranked models and the baselines, best first.
    """
    models = [row for row in contenders if row["origin"] != "baseline"]
    if not models:
        return "No model has a score on all of it", False
    leader, *others = models
    if contenders[0] is not leader:
        return "No better than a rule that never looks at the items", False
    if not others:
        return "The only ranked model", False
    if too_few_to_rank(results):
        return "Not certain: too little data to tell", False
    if tied := sum(row["run"] in leader["tied_with"] for row in others):
        return f"Not certain: too close to call with {counted(tied, 'other')}", False
    return f"A clear lead over {counted(len(others), 'other')}", True


def _commonest_medium(results: Results) -> str:
    media = Counter[str]()
    for item in results.pack.items:
        if item.media:
            media[item.media.kind] += 1
        else:
            media["dialogue" if item.turns or results.query.partner else "text"] += 1
    return media.most_common(1)[0][0]


def usual_shared_run(results: Results) -> str:
    """The run on whose items a leaderboard ranks by default. Empty to rank on all items.

    If most runs lack a few items and would go unranked, they are ranked on the items they share.
    """
    for best in shared_sets(results)[:1]:
        is_nearly_all = best.items >= NEARLY_ALL * len(results.pack.items)
        if is_nearly_all and best.runs > 2 * standings(results)["rank"].count():
            return best.run
    return ""


@cached_on_results
def voters_score(results: Results) -> float | None:
    """The mean score of one person's vote, against the other people's votes on the same item.

    None if no people voted, or if the query names a metric, which single votes cannot give.
    """
    pack = results.pack
    if results.query.metric or pack.voters == MODEL_VOTERS:
        return None
    scores = [
        voters
        for item in pack.items
        if item.votes
        for _, voters in pack.kind.analysis.against_votes(pack, item, item.reference)
    ]
    return fmean(scores) if scores else None


def caution_on(results: Results, run: Run) -> str:
    """What a reader should know before crediting or blaming a model for a run's score."""
    if wrote_the_items(run, results.pack):
        return "It, or a version of it, wrote these items"
    if run.channels and set(channels_of(results.pack.items)) - {"words", *run.channels}:
        return f"It was given only the {listed(run.channels)}"
    return ""
