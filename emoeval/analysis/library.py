"""Open a workspace's packs and answer queries, reading again only the files that have changed.

A stamp is a value that changes when some files do, such as their sizes and modification times.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

from emoeval.analysis.audience import OWNER, Audience, is_owners_run, shared_judge, shared_run
from emoeval.analysis.filters import Scope, matching
from emoeval.analysis.metrics import checked_cluster, checked_metric, metrics_of
from emoeval.analysis.query import PROTOCOL_SETTINGS, BadSetting, Query
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import Numbering, ScoredRun, Scorer
from emoeval.analysis.shared_items import common_items, run_to_share_with
from emoeval.asking.marking import marks_of
from emoeval.errors import EmoevalError, unknown
from emoeval.kinds import Pack
from emoeval.records import Judge, ReaderRule, Run
from emoeval.sources.catalogue import SOURCES, no_such_pack, with_current_statistics
from emoeval.store.codebook import Codebook
from emoeval.store.disk import file_stamp, is_just_written
from emoeval.store.lines import logs_in
from emoeval.store.notes import Note, Study
from emoeval.store.pack_files import pack_stamp
from emoeval.store.pack_media import LINKS, PackMedia
from emoeval.store.run_files import read_judge
from emoeval.store.workspace import Workspace

Value = TypeVar("Value")


class Settled(NamedTuple):
    """A query that has been checked against its pack."""

    query: Query  # with ids in place of names, and no setting that is the pack's default
    whole: Results  # by the query's protocol, judge and partner, but on every item
    items: set[str] | None  # the items that the query leaves; None if it makes no choice

    @property
    def results(self) -> Results:
        if self.items == set():
            message = f"No item of {self.query.pack} matches {', '.join(self.query.filters)}."
            raise BadSetting(message, "filters", self.query.filters)
        return self.whole.narrowed(self.query, self.items)


class _StampedCache:
    """A cache in which each value is loaded again when its stamp changes."""

    def __init__(self) -> None:
        self.entries: dict[Hashable, tuple[Hashable, Any]] = {}
        self._locks: dict[Hashable, Lock] = {}

    def get(self, key: Hashable, stamp: Hashable, load: Callable[[], Value]) -> Value:
        # A lock for each key, so thirty browsers that open a pack cause one read, and other keys
        # do not wait for it.
        with self._locks.setdefault(key, Lock()):
            if key not in self.entries or self.entries[key][0] != stamp:
                try:
                    self.entries[key] = (stamp, load())
                except EmoevalError:
                    self._locks.pop(key, None)  # a link may name any judge, so locks would pile up
                    raise
            return cast(Value, self.entries[key][1])


class Library:
    """A workspace as one audience sees it. What that audience may not see does not exist here."""

    def __init__(self, workspace: Workspace, audience: Audience = OWNER) -> None:
        self.workspace = workspace
        self.audience = audience
        self.stamp: Callable[[str], Hashable] = workspace.stamp  # of a pack, its runs and verdicts
        self._files = _StampedCache()  # packs, scored runs and verdicts, shared by all audiences
        self._views = _StampedCache()  # this audience's results, notes and media
        self._scored_packs: set[str] = set()
        self._runs_scored = Counter[str]()  # by pack, while it is being scored

    def for_one_request(self) -> "Library":
        """A copy that stats each pack's run files only once, for a request that writes nothing."""
        library = copy(self)
        library.stamp = cache(self.workspace.stamp)
        return library

    def seen_by(self, audience: Audience) -> "Library":
        """The same workspace for another audience, with no file read twice."""
        library = Library(self.workspace, audience)
        library._files = self._files
        return library

    def notes(self, pack: str) -> list[Note]:
        """The list is cached, so the caller must not change it."""
        if not self.audience.is_owner:
            return []
        notebook = self.workspace.notebook
        if not notebook.exists or is_just_written(notebook.path) or not self.has_pack(pack):
            return notebook.read(pack)
        stamp = file_stamp(notebook.path), self.stamp(pack)
        return self._views.get((pack, "notes"), stamp, partial(notebook.read, pack))

    def stranded_notes(self, pack: str) -> list[Note]:
        """The notes whose item or answer has changed or gone since they were written."""
        return self.workspace.notebook.waiting(pack) if self.audience.is_owner else []

    def codebook(self) -> Codebook:
        return self.workspace.notebook.codebook() if self.audience.is_owner else Codebook()

    def studies(self) -> list[Study]:
        return self.workspace.notebook.studies() if self.audience.is_owner else []

    def owner_names(self) -> list[str]:
        """The owner's names as an annotator, with the present name first."""
        return self.workspace.notebook.owner_names() if self.audience.is_owner else []

    def pack_folders(self) -> dict[str, Path]:
        folders = self.workspace.pack_folders().items()
        return {name: folder for name, folder in folders if self.audience.sees_pack(folder)}

    def has_pack(self, name: str) -> bool:
        folder = self.workspace.pack_folder(name)
        return folder is not None and self.audience.sees_pack(folder)

    def run_files(self, pack: str) -> list[Path]:
        return self.audience.run_files(self.workspace, pack)

    def pack(self, name: str) -> Pack:
        return self._open(name)[0].pack

    def media(self, name: str) -> PackMedia:
        numbering, folder = self._open(name)
        load = partial(self.audience.media, self.workspace, folder, numbering.pack)
        return self._views.get((name, "media"), (numbering, file_stamp(folder / LINKS)), load)

    def is_open(self, name: str) -> bool:
        """Whether the pack's scores and media are loaded, and the media is inside the workspace."""
        _, media = self._views.entries.get((name, "media"), (None, None))
        return media is not None and not media.is_linked and name in self._scored_packs

    def has_scored(self, name: str) -> bool:
        return name in self._scored_packs

    def progress(self, name: str) -> tuple[int, int]:
        """How many of a pack's runs have been scored, and how many it has."""
        return self._runs_scored[name], len(self.run_files(name))

    def results(self, query: Query | str) -> Results:
        """The runs and baselines on exactly the query's items. A pack's name is a query too."""
        return self.settle(Query(query) if isinstance(query, str) else query).results

    def with_partner_of(self, query: Query, runs: Sequence[str]) -> Query:
        """The query, with its partner defaulting to the one that these runs talked with."""
        if query.partner or not runs:
            return query
        return replace(query, partner=self.results(query.pack).other_partner_of(runs))

    def run(self, pack: str, name: str) -> Run:
        """The run with this id or model's name, whoever its partner was."""
        return self.results(self.with_partner_of(Query(pack), [name])).run(name)

    def settle(self, query: Query, notes: Sequence[Note] | None = None) -> Settled:
        """Check a query against its pack, and raise `BadSetting` for a setting that does not apply.

        Filters such as `starred` look at `notes`, which are everyone's unless some are given.
        """
        numbering, folder = self._open(query.pack)
        pack, metric = numbering.pack, checked_metric(numbering.pack, query.metric)
        scoring = _scoring_settings(pack, query)
        if metric and metrics_of(pack)[metric].skips_unreadable:
            scoring = _scoring_settings(pack, replace(query, unreadable="drop"))
        load = partial(self._whole_results, numbering, folder, scoring)
        whole = self._views.get(scoring, (numbering, self.stamp(pack.name)), load)
        settled = Settled(replace(whole.query, filters=query.filters), whole, None)
        if query.filters:
            notes = self.notes(pack.name) if notes is None else notes
            scope = Scope(whole, notes, self.codebook() if notes else Codebook())
            settled = settled._replace(items=matching(scope, query.filters))
        if query.shared:
            settled = _on_shared_items(settled, query.shared)
        cluster = checked_cluster(whole, query.cluster)
        return settled._replace(query=replace(settled.query, metric=metric, cluster=cluster))

    def _open(self, name: str) -> tuple[Numbering, Path]:
        """A pack's numbering and folder. An edit makes a new numbering, so it serves as a stamp."""
        folder = self.workspace.pack_folder(name)
        if not folder or not self.audience.sees_pack(folder):
            if name in SOURCES and not self.audience.may_write:  # a visitor cannot install it
                raise EmoevalError(f"{name} is not installed yet.")
            raise no_such_pack(name, self.pack_folders())

        def read() -> Numbering:
            return Numbering(with_current_statistics(self.audience.read_pack(folder)))

        key = name, self.audience.gets_a_copy_of(folder)
        return self._files.get(key, pack_stamp(folder), read), folder

    def _whole_results(self, numbering: Numbering, folder: Path, query: Query) -> Results:
        """Score every item, and choose the partner, the judge and the second reader."""
        pack = numbering.pack
        scored, damage = self._scored_runs(numbering, folder, query.protocol(pack).reader)
        with _as_bad_setting("partner"):
            partner = _choose_partner(pack, scored, query.partner)
        partner_of = pack.kind.partner_of
        others = [each.run for each in scored if partner_of(each.run) != partner and each.answered]
        scored = [each for each in scored if partner_of(each.run) == partner]

        judges = self._judges(pack.name, self.workspace.verdict_folders(pack.name), damage)
        readers = self._judges(pack.name, [self.workspace.own_readings(pack.name)], damage)
        tag_folders = self.workspace.public_tag_folders(pack.name)
        if self.audience.is_owner:  # the owner's tags hold the codebook, which is never shared
            tag_folders += (self.workspace.own_tags(pack.name),)
        taggers = self._judges(pack.name, tag_folders, damage)
        with _as_bad_setting("judge"):
            judges = _ordered_judges(pack, judges, [each.run for each in scored], query.judge)
        if query.read_by:
            with _as_bad_setting("read_by"):
                what = f"second reader of {pack.name} named"
                query = replace(query, read_by=_judge_named(what, readers, query.read_by).id)
        query = replace(query, partner=partner, judge=judges[0].id if judges else "")
        self._scored_packs.add(pack.name)
        return Results(numbering, query, scored, damage, judges, readers, others, taggers)

    def _scored_runs(
        self, numbering: Numbering, folder: Path, reader: ReaderRule
    ) -> tuple[list[ScoredRun], list[str]]:
        """The pack's runs and then its baselines, and messages on what could not be read."""
        pack, scorer = numbering.pack, Scorer(numbering, reader)
        is_pack_copy = self.audience.gets_a_copy_of(folder)
        # A visitor's copy of a pack is cached apart, or its scores would overwrite the owner's.
        cache_folder = self.workspace.cache / ("shared" if is_pack_copy else "scores") / pack.name

        def score_baselines() -> list[ScoredRun]:
            return [scorer.score_baseline(run_id, cache_folder) for run_id in pack.kind.baselines]

        key: Hashable = pack.name, is_pack_copy, "baselines"
        baselines = self._files.get(key, numbering, score_baselines)
        runs, damage = [], list[str]()
        taken = {each.run.id for each in baselines}
        for done, path in enumerate(self.run_files(pack.name)):
            self._runs_scored[pack.name] = done
            # A visitor gets a copy of the owner's run, with its private details taken out.
            is_copy = not self.audience.is_owner and is_owners_run(path)
            score = partial(scorer.score_file, path, cache_folder)
            if is_copy:
                score = partial(_score_shared_copy, scorer, path, pack)
            try:
                key = path, reader, is_pack_copy, is_copy
                each = self._files.get(key, (numbering, file_stamp(path)), score)
                if each.run.id in taken:
                    raise EmoevalError(f"{path}: another run has this name. Rename the file.")
            except EmoevalError as error:
                if not is_copy:  # the file's name may name a private endpoint
                    damage.append(str(error))
                continue
            taken.add(each.run.id)
            runs.append(each)
            damage += each.damage
        return runs + baselines, damage

    def _judges(self, pack: str, folders: Sequence[Path], damage: list[str]) -> list[Judge]:
        """A later folder's file replaces one of the same name. Faults are appended to `damage`."""
        judges = {}
        for path in (path for folder in folders for path in logs_in(folder)):
            is_owners = path.is_relative_to(self.workspace.own_verdicts(pack))
            is_copy = is_owners and not self.audience.is_owner
            read = partial(read_judge, path)
            try:
                judge, damaged_lines = self._files.get((path,), file_stamp(path), read)
            except EmoevalError as error:
                if not is_copy:
                    damage.append(str(error))
                continue
            if is_copy:
                judge = shared_judge(judge, self.audience.public_ids(self.workspace, pack))
            else:
                damage += damaged_lines
            if judge.verdicts or not is_copy:
                judges[path.name] = judge
        return [judges[name] for name in sorted(judges)]


def _score_shared_copy(scorer: Scorer, path: Path, pack: Pack) -> ScoredRun:
    return scorer.score_in_memory(shared_run(path, pack)[0])


@contextmanager
def _as_bad_setting(setting: str) -> Iterator[None]:
    """Raise any error in the block as a `BadSetting`, so that a page knows what to drop."""
    try:
        yield
    except EmoevalError as error:
        raise BadSetting(error.args[0], setting) from error


def _scoring_settings(pack: Pack, query: Query) -> Query:
    """A query of only the settings that change a reply's score, and differ from the pack's."""
    changed = {}
    for name in (*PROTOCOL_SETTINGS, "judge", "read_by", "partner"):
        if (value := getattr(query, name)) and value != getattr(pack.protocol, name, None):
            with _as_bad_setting(name):
                pack.kind.refuse_settings(pack, [name])
                Query(**{name: value}).protocol(pack)  # raises if the value is not valid
            changed[name] = value
    return Query(pack.name, **changed)


def _choose_partner(pack: Pack, runs: Sequence[ScoredRun], wanted: str) -> str:
    """The partner whose runs are ranked: `wanted`, or else the partner with the most talks.

    A partner is the model that plays the other person in a talk. Runs with different partners are
    never compared.
    """
    talks = Counter[str]()
    # The partner of a featured run comes first, and so wins a tie.
    for each in sorted(runs, key=lambda each: each.run.id not in pack.featured):
        talks[pack.kind.partner_of(each.run)] += each.answered
    if wanted and wanted not in talks:
        raise unknown(f"{pack.name} partner", wanted, talks)
    return wanted or max(talks, key=talks.__getitem__, default="")


def _on_shared_items(settled: Settled, shared: str) -> Settled:
    """Narrow a query to the items that other runs share with the run that `shared` names."""
    results = settled.results
    with _as_bad_setting("shared"):
        run = run_to_share_with(results, shared)
    if not run:
        return settled
    if run not in results.respondents or not (kept := common_items(results, run)).any():
        raise BadSetting(f"{run} has no items of its own to rank on.", "shared")
    items = set(compress(results.numbering.ids, kept))
    return Settled(replace(settled.query, shared=run), settled.whole, items)


def _ordered_judges(
    pack: Pack, judges: Sequence[Judge], runs: Sequence[Run], chosen: str
) -> list[Judge]:
    """The `chosen` judge, and then the rest by answers marked. In a tie, people come last."""
    judges = sorted(
        judges, key=lambda judge: (-_answers_marked(pack, judge, runs), judge.origin == "human")
    )
    if not chosen:
        return judges
    first = _judge_named(f"{pack.name} judge", judges, chosen)
    return [first, *(judge for judge in judges if judge is not first)]


def _answers_marked(pack: Pack, judge: Judge, runs: Sequence[Run]) -> int:
    judged = {run_id for run_id, _, _ in judge.by_answer}
    return sum(
        not marks_of(pack, judge, run.id, answer).problem
        for run in runs
        if run.id in judged
        for answer in run.answers
        if (run.id, answer.item, answer.sample) in judge.by_answer
    )


def _judge_named(what: str, judges: Sequence[Judge], name: str) -> Judge:
    """The judge with this id, or the only judge with this model's name."""
    found = [judge for judge in judges if judge.id == name]
    found = found or [judge for judge in judges if judge.model == name]
    if not found:
        raise unknown(what, name, (judge.id for judge in judges))
    if len(found) > 1:
        ids = ", ".join(judge.id for judge in found)
        raise EmoevalError(f"{name} is {len(found)} judges. Name one of them: {ids}.")
    return found[0]
