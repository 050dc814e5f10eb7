"""The page Your work, which lists runs, packs, studies and the trash; and an import's preview."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from emoeval.analysis.audience import is_owners_pack
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError, for_page
from emoeval.imports.report import Report
from emoeval.kinds import Pack
from emoeval.records import RENAMED_FROM, Judge, Run, slug
from emoeval.sources.catalogue import is_outdated, list_packs
from emoeval.store.lines import logs_in
from emoeval.store.notes import Study
from emoeval.store.pack_files import ITEMS, count_items
from emoeval.store.run_files import read_judge, readable_header
from emoeval.store.trash import DAYS_KEPT, TRASH, Receipt, restorable
from emoeval.store.workspace import Workspace
from emoeval.web.pages.render import render
from emoeval.web.pages.view import View

RUNS_OPENED = 4  # how many of an import's runs its link to Explore shows


class OwnRun(NamedTuple):
    pack: Pack
    id: str
    header: Run | None  # None if the run's file is damaged
    saved: datetime
    is_shared: bool

    @property
    def partner(self) -> str:
        """For a run of conversations, the model that played the other person."""
        return self.pack.kind.partner_of(self.header) if self.header else ""

    @property
    def form_fields(self) -> dict[str, Any] | None:
        """The fields with which the job form continues this run, or None if it cannot."""
        run = self.header
        # The form cannot call a Python function, whose run has neither of these settings. Nor
        # can it continue a probe's run on changed items.
        if not run or run.change or not {"temperature", "base_url"} <= run.settings.keys():
            return None
        url = run.settings["base_url"]
        if run.settings.get("partner_url", "") != (url if run.settings.get("partner") else ""):
            return None  # the form has one base URL, for the model and its partner alike
        return run.settings | {
            "task": "run",
            "pack": self.pack.name,
            "max_tokens": None,  # version 0.2.0 stored a limit, which must not be reused
            "models": run.asked_as,
            "channels": run.channels,
            "samples": run.samples,
            "name": run.model if RENAMED_FROM in run.settings else "",
        }


class WorkOnPack(NamedTuple):
    """The owner's notes, marks and studies on one pack."""

    pack: Pack
    notes: Counter[str]  # by kind
    tagged: Counter[str]  # by run, how many of its answers have a tag
    judges: list[Judge]
    studies: dict[str, Study]  # by run, which of its errors are sampled for tagging
    labels: dict[str, str]  # by id, the label of each run that has tags or a study
    taggers: list[Judge]  # the models that have tagged errors for the owner


def work_page(library: Library, visitors: Library | None) -> str:
    """`visitors` is what a public app's visitors see. With it, each row has a switch to share."""
    if not library.audience.may_write:
        return render("wiped.html")
    workspace, folders = library.workspace, library.pack_folders()
    listings, damage = list_packs(library)
    installed = [each for each in listings if each.installed]
    removable = {name for name, folder in folders.items() if workspace.owns(folder)}
    runs = [run for each in installed for run in _own_runs(workspace, each.pack, visitors)]
    try:
        on_packs = [_work_on(library, each.pack) for each in installed]
    except EmoevalError as error:
        on_packs = []
        damage.append(for_page(error))
    return render(
        "packs.html",
        installed=installed,
        own_packs={name for name, folder in folders.items() if is_owners_pack(folder)},
        removable=removable,
        damage=damage,
        damaged=sorted(removable - {each.pack.name for each in installed}),
        outdated=[each.pack.name for each in installed if is_outdated(each.pack)],
        runs=sorted(runs, key=lambda run: run.saved, reverse=True),
        on_packs=[
            each for each in on_packs if each.notes or each.judges or each.studies or each.taggers
        ],
        trash=_trash(workspace.home),
        days=DAYS_KEPT,
        visitors=visitors,
        link=View().link,
    )


def _work_on(library: Library, pack: Pack) -> WorkOnPack:
    notes = library.notes(pack.name)
    tagged = {(note.run, note.item) for note in notes if note.is_tag}
    judges = _judges_in(library.workspace.own_verdicts(pack.name))
    taggers = _judges_in(library.workspace.own_tags(pack.name))
    studies = {study.run: study for study in library.studies() if study.pack == pack.name}
    kinds = Counter[str](note.kind for note in notes)
    counts = Counter(run for run, _ in sorted(tagged))
    files = library.workspace.runs_by_id(pack.name)
    headers = {run: readable_header(files[run]) for run in {*studies, *counts} & files.keys()}
    labels = {run: header.label for run, header in headers.items() if header}
    return WorkOnPack(pack, kinds, counts, judges, studies, labels, taggers)


def _judges_in(folder: Path) -> list[Judge]:
    judges = []
    for path in logs_in(folder):
        with suppress(EmoevalError):  # the pack's own pages report a damaged file
            judges.append(read_judge(path)[0])
    return judges


def _trash(home: Path) -> list[tuple[Receipt, int]]:
    """Each entry of the trash with its number of items, which tells a pack's versions apart."""
    changes = []
    for receipt in restorable(home):
        files = (home / TRASH / receipt.id).glob(f"packs/*/{ITEMS}")
        changes.append((receipt, sum(count_items(file.parent) for file in files)))
    return changes


def _own_runs(workspace: Workspace, pack: Pack, visitors: Library | None) -> list[OwnRun]:
    runs = []
    for path in logs_in(workspace.own_runs(pack.name)):
        saved = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        is_shared = visitors is not None and visitors.audience.shares_run(pack.name, path)
        runs.append(OwnRun(pack, slug(path.stem), readable_header(path), saved, is_shared))
    return runs


def consent(report: Report) -> str:
    """A hash of what an import would replace, which the Replace button sends back to confirm."""
    replaced = repr(report.replacements).encode()
    return sha256(replaced).hexdigest() if report.replacements else ""


def import_page(workspace: Workspace, report: Report, outdated: bool) -> str:
    """An import's preview or result. `outdated` means that the user agreed to an older preview."""
    runs = tuple(each.run for each in report.runs if each.pack == report.pack)[:RUNS_OPENED]
    return render(
        "import_report.html",
        report=report,
        outdated=outdated,
        consent=consent(report),
        free_name=_free_name(workspace, report),
        link=View(pack=report.pack, runs=runs or None).link(),
        days=DAYS_KEPT,
    )


def _free_name(workspace: Workspace, report: Report) -> str:
    """An unused name to offer, if the import has one pack and would replace something."""
    if len(report.packs) != 1 or not report.replacements:
        return ""
    taken = {name.lower() for name in workspace.pack_folders()}
    names = (f"{report.packs[0].name}-{number}" for number in count(2))
    return next(name for name in names if name.lower() not in taken)


def edit_notice(message: str, receipt: Receipt | None = None) -> str:
    return render("edited.html", said=message, receipt=receipt, days=DAYS_KEPT)
