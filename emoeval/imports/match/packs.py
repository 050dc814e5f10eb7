"""Find the pack that each run answers, and draft the packs that the files define."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from emoeval.errors import Advice, EmoevalError, NewerFormat, advised, framed
from emoeval.formatting import listed
from emoeval.imports import limits
from emoeval.imports.found import Entry, FoundPack, FoundRun, ImportContext
from emoeval.imports.match.items import Matcher
from emoeval.imports.own_packs import (
    chosen_pack_name,
    is_reserved,
    new_pack,
    pack_name,
    under_old_header,
    was_made_from_task,
)
from emoeval.kinds import Item, Pack
from emoeval.sources.catalogue import SOURCES, pack_folder
from emoeval.store.pack_files import read_pack
from emoeval.store.pack_media import read_links

_WITH_PACK = Advice(command="with --pack", page="in the Pack box")


class PackDraft(NamedTuple):
    """A pack as this import's files define it."""

    found: FoundPack
    old: Pack | None  # the workspace's pack of that name; None if there is none, or it is damaged
    is_installed: bool  # whether the workspace has a pack of that name
    is_from_table: bool
    task: str  # for a pack made of a log's questions, the other tool's name for them

    @property
    def replaces(self) -> bool:
        """Whether the old pack is replaced. Logs and result files only add to a readable pack."""
        return self.is_installed and (self.is_from_table or self.old is None)


class AvailablePacks:
    """The packs that an import can use: the workspace's, and the drafts that its files define."""

    def __init__(self, context: ImportContext) -> None:
        self.named = context.pack  # the pack that the user asked for
        self.drafts: dict[str, PackDraft] = {}
        self._workspace = context.workspace
        self._installed = list(context.workspace.pack_folders())
        self._matchers: dict[str, Matcher] = {}
        if context.installed:
            self._matchers[context.installed.name] = Matcher(context.installed)

    def matcher(self, name: str) -> Matcher:
        if name not in self._matchers:
            self._matchers[name] = Matcher(read_pack(pack_folder(self._workspace, name)))
        return self._matchers[name]

    def objection_to(self, name: str) -> str:
        """Why a file's answers or notes on this pack cannot be imported; empty if they can."""
        if not self._exists(name):
            return "which is not here"
        return "" if self.named in (None, name) else f"not {self.named}"

    def add_table(self, found: FoundPack, is_previewed: bool) -> None:
        """Draft a table's items as a new pack, or as a new edition of one of the user's own."""
        name = found.pack.name
        if name in self.drafts:
            problem = f"another table makes the pack {name} too; import them apart, or pick one"
            raise ValueError(advised(problem, command="with --table", page="under “Table”"))
        old = self._own_pack(name)
        is_intended = self.named or is_previewed
        if old and not is_intended and self._workspace.run_files(name):
            old_items = {(item.id, item.digest) for item in old.items}
            if not any((item.id, item.digest) in old_items for item in found.pack.items):
                problem = f"the pack {name} has runs, and none of these items; give another name"
                command = f"with --pack, or --pack {name} to replace its items"
                raise ValueError(advised(problem, command=command, page=_WITH_PACK.page))
        self._draft(found, old, is_from_table=True)

    def pack_for(self, run: FoundRun) -> str:
        """The name of the pack that a run answers. A log's questions may make or extend it."""
        if run.build_pack:
            return self._draft_references(run.task, run.build_pack)
        name = run.pack or self.named or self._recognised(run)
        if not (name and self._exists(name)) and run.has_items:
            name = chosen_pack_name(name, run.task)
            if not self._own_pack(name):
                self._draft_log(name, run, old=None)
            elif not self._is_from_task(name, run.task):
                raise _name_is_taken(name)
        if not name:
            raise ValueError(_which_pack_to_name(run, self._readable()))
        if self._is_from_task(name, run.task):
            self._draft_log(name, run, old=self.matcher(name).pack)
        return name

    def _exists(self, name: str) -> bool:
        return name in self._installed or name in self.drafts or name in SOURCES

    def _is_from_task(self, name: str, task: str) -> bool:
        """Whether the pack was made from a log of this task."""
        if name in self.drafts:
            return self.drafts[name].task == task and bool(task)
        folder = self._workspace.home / "packs" / name
        return was_made_from_task(folder, self.matcher(name).pack, task)

    def _draft_log(self, name: str, run: FoundRun, old: Pack | None) -> None:
        """Draft the pack of `old`'s items, and of the log's questions that `old` lacks."""
        entries = [each for each in run.entries if not (old and self.matcher(name).by_prompt(each))]
        items = _with_new_items(old.items if old else (), entries)
        limits.check_count("items", len(items), limits.ITEMS)
        description = f"The questions in a log of the task {run.task}."
        pack = new_pack(name if old else self.named, run.task, items, description=description)
        self._draft(FoundPack(pack, {}), old, task=run.task)

    def _draft_references(self, task: str, build: Callable[[str, Pack | None], Pack | None]) -> str:
        """Draft the pack of a result file's references, unless the user named another pack.

        Returns the name of the pack that the file answers.
        """
        name = chosen_pack_name(self.named, task)
        if not self.named and is_reserved(name):
            name += "-results"
        old = self.matcher(name).pack if self.named and self._exists(name) else self._own_pack(name)
        if pack := build(name, old):
            self._draft(FoundPack(pack, {}), old)
        elif not self.named:
            raise _name_is_taken(name)
        return name

    def _draft(
        self, found: FoundPack, old: Pack | None, is_from_table: bool = False, task: str = ""
    ) -> None:
        name = found.pack.name
        if old:
            found = found._replace(pack=under_old_header(old, found.pack))
        if name in self.drafts:  # an earlier file of this import began the draft
            self.drafts[name] = self.drafts[name]._replace(found=found)
        else:
            self.drafts[name] = PackDraft(found, old, name in self._installed, is_from_table, task)
        self._matchers[name] = Matcher(found.pack)

    def _own_pack(self, name: str) -> Pack | None:
        """The user's pack of this name. None if there is none, or it is too damaged to read."""
        if is_reserved(name):
            problem = f"{name} is one of emoeval's packs; give another name"
            command, page = _WITH_PACK.command, _WITH_PACK.page
            if name in SOURCES and name not in self._installed:
                command += f", or run: emoeval get {name}"
                page += f", or get {name} from the list of packs"
            raise ValueError(advised(problem, command=command, page=page))
        pack = None
        try:
            pack = self.matcher(name).pack
            read_links(self._workspace.home / "packs" / name)
        except EmoevalError as error:
            if isinstance(error.__cause__, NewerFormat):  # never overwrite a later release's pack
                raise
        return pack

    def _readable(self) -> list[Matcher]:
        matchers = []
        for name in dict.fromkeys([*self._installed, *self.drafts]):
            with suppress(EmoevalError):  # a damaged pack must not hold up an import for another
                matchers.append(self.matcher(name))
        return matchers

    def _recognised(self, run: FoundRun) -> str | None:
        """The pack that has the run's questions, or else the only table imported with the run."""
        if run.has_prompts and (name := _pack_with_questions(run, self._readable())):
            return name
        tables = [name for name, draft in self.drafts.items() if draft.is_from_table]
        return tables[0] if len(tables) == 1 and not run.has_items else None


def _name_is_taken(name: str) -> ValueError:
    return ValueError(framed(f"the pack {name} has other items; give another name ", _WITH_PACK))


def _with_new_items(items: Sequence[Item], entries: Sequence[Entry]) -> list[Item]:
    """The items, and then each distinct item of the entries, as ID-2 if its id is taken."""
    by_id = {item.id: item for item in items}
    seen = set()
    for item in (entry.logged_item for entry in entries if entry.logged_item):
        key = (item.id, item.question, frozenset(item.option_labels[0]))
        if key in seen:
            continue
        seen.add(key)
        free_id, number = item.id, 1
        while free_id in by_id:
            number += 1
            free_id = f"{item.id}-{number}"
        by_id[free_id] = item.model_copy(update={"id": free_id})
    return list(by_id.values())


def _pack_with_questions(run: FoundRun, packs: Sequence[Matcher]) -> str | None:
    """The name of the pack that has the most of the run's prompts, if it has enough of them."""
    hits = {each.pack.name: sum(bool(each.by_prompt(x)) for x in run.entries) for each in packs}
    best = _with_most_hits(hits)
    if pack_name(run.task) in best:
        return pack_name(run.task)
    # A few shared questions do not make another task's log a run of this pack.
    if not best or (2 * hits[best[0]] <= len(run.entries) and run.entries[0].logged_item):
        return None
    if len(best) > 1:
        raise ValueError(framed(f"its questions are in {listed(best)}; name one ", _WITH_PACK))
    return best[0]


def _which_pack_to_name(run: FoundRun, packs: Sequence[Matcher]) -> str | Advice:
    """What to tell the user of a run whose pack was not found."""
    if not run.has_prompts:
        ids = {entry.item_id for entry in run.entries}
        best = _with_most_hits({p.pack.name: sum(bool(p.by_id(x)) for x in ids) for p in packs})
        offer = f"its item ids fit {listed(best)}" if best else "no installed pack has its item ids"
        return framed("it does not say which pack it answers; name it ", _WITH_PACK, f" ({offer})")
    installed = {each.pack.name for each in packs}
    for name in SOURCES:
        if name in pack_name(run.task) and name not in installed:
            command, page = f"run: emoeval get {name}", f"get {name} from the list of packs"
            return advised(f"{name} is not installed yet;", command=command, page=page)
    problem = (
        "its prompts are in no installed pack, and it has no options and targets to make one of; "
        "install or import its pack first, or name it "
    )
    return framed(problem, _WITH_PACK, " to match by id")


def _with_most_hits(hits: dict[str, int]) -> list[str]:
    """The names of the packs that have the most hits; none if no pack has any."""
    most = max(hits.values(), default=0)
    return [name for name, number in hits.items() if 0 < number == most]
