"""The Judge page: a reply to mark blind, and how far the judge agrees with people."""

from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel

from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, remembered
from emoeval.analysis.trust import concord, measure, with_experts
from emoeval.errors import EmoevalError
from emoeval.judging import marking
from emoeval.judging.second_reading import UNREAD
from emoeval.pages.explore import media_parts
from emoeval.pages.render import render
from emoeval.pages.selection import select
from emoeval.pages.view import View
from emoeval.records import Answer, Judge, Verdict
from emoeval.sources.catalogue import installed_packs
from emoeval.store.run_appender import appending

YOU = Judge(id="you", model="You", origin="human", note="Marked blind in the app.")


class Entry(NamedTuple):
    digest: str  # all that the browser is told of whose answer it is
    run: str
    answer: Answer


class Marks(BaseModel):
    item: str
    digest: str
    marks: dict[str, int]


@remembered
def _entries(results: Results) -> list[Entry]:
    """Every answer that can be marked. A digest is as good as random, so this is a shuffle."""
    pack, runs = results.pack, (results.runs[run] for run in results.respondents)
    entries = [
        Entry(marking.digest(pack, pack.by_id[answer.item], answer), run.id, answer)
        for run, answer in marking.markable(pack, runs)
    ]
    return sorted(entries, key=lambda entry: entry.digest)


def _marked(results: Results, judge: Judge | None, entry: Entry) -> bool:
    return bool(judge and marking.marks_of(results.pack, judge, entry.run, entry.answer).parsed)


def model_judges(results: Results) -> list[Judge]:
    """The first is the one that the page is about."""
    return [judge for judge in results.judges.values() if judge.origin != "human"]


def judge_page(library: Library, view: View) -> str:
    open_packs = [pack for pack in installed_packs(library.workspace) if pack.kind.needs_judge]
    if open_packs and not view.pack:
        view = replace(view, pack=open_packs[0].name)
    selection = select(library, view)
    results, pack = selection.results, selection.pack
    if pack.name == marking.EXPERTS_PACK:
        scales = {run: with_experts(results, run) for run in results.respondents}
        return render("experts.html", selection=selection, scales=scales)
    judge = next(iter(model_judges(results)), None)
    # Explore would otherwise show whoever has marked most, who may be the user.
    with_judge = replace(selection, view=replace(selection.view, judge=judge.id if judge else ""))
    you, entries = results.judges.get(YOU.id), _entries(results)
    waiting = [entry for entry in entries if not _marked(results, you, entry)]
    # What the judge has marked comes first, since only that adds to the agreement.
    entry = next((e for e in waiting if _marked(results, judge, e)), next(iter(waiting), None))
    shown = None
    if entry and not library.public:
        item = pack.by_id[entry.answer.item]
        shown = {
            "item": item,
            "digest": entry.digest,
            "replies": marking.replies_to_mark(item, entry.answer),
            "order": entry.answer.order,
            "rubric": marking.rubric_for(pack, item),
        } | media_parts(pack, item, library.media(pack.name))
    return render(
        "judge.html",
        selection=selection,
        view=selection.view,
        with_judge=with_judge,
        pack=pack,
        open_packs=open_packs,
        total=len(entries),
        unread=pack.kind.can_be_read_again and int(results.table.has(*UNREAD).sum()),
        yours=len(entries) - len(waiting),
        judge=judge,
        judged=sum(_marked(results, judge, entry) for entry in entries),
        shown=shown,
        concord=concord(results, judge.id, you.id) if judge and you else None,
        measure=judge and measure(library, judge),
        experts_pack=marking.EXPERTS_PACK,
    )


def save_marks(library: Library, view: View, given: Marks) -> None:
    """Store the user's marks as a verdict, on every run that gave this same answer."""
    results = library.results(view.pack)
    pack = results.pack
    rubric = marking.rubric_for(pack, pack.item(given.item))
    names = [criterion.name for criterion in rubric.criteria]
    reply = "\n".join(f"{name}: {given.marks[name]}" for name in names if name in given.marks)
    verdicts = [
        Verdict(run=run, item=answer.item, sample=answer.sample, digest=digest, reply=reply)
        for digest, run, answer in _entries(results)
        if (answer.item, digest) == (given.item, given.digest)
    ]
    if not verdicts:
        raise EmoevalError("That reply has changed since it was shown. Reload the page.")
    if marking.read_verdict(rubric, verdicts[0]).problem:
        low, high = rubric.scale
        raise EmoevalError(f"Give each of {', '.join(names)} a mark from {low} to {high}.")
    with appending(library.workspace.own_verdicts(pack.name), YOU, pack) as appender:
        appender.append(*verdicts)
