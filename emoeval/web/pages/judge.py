"""Two pages: one where the user marks replies, and one on how far a judge agrees with people.

A judge is a model or a person who marks open replies against a rubric.
"""

from dataclasses import replace
from typing import NamedTuple

from emoeval.analysis.judge_agreement import compare_judges, expert_agreement, with_experts
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, cached_on_results
from emoeval.asking import marking
from emoeval.kinds import Pack
from emoeval.records import Answer, Judge
from emoeval.sources.catalogue import installed_packs
from emoeval.web.pages.clips import media_parts
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.selection import Selection, select
from emoeval.web.pages.view import View

YOU = Judge(id="you", model="You", origin="human", note="Given in the app.")


class AnswerToMark(NamedTuple):
    digest: str  # a hash that identifies the answer to the browser without naming its model
    run: str
    answer: Answer


@cached_on_results
def answers_to_mark(results: Results) -> list[AnswerToMark]:
    """Every answer that can be marked. Sorting by digest shuffles them."""
    pack, runs = results.pack, (results.runs[run] for run in results.respondents)
    entries = [
        AnswerToMark(pack.verdict_digest(pack.by_id[answer.item], answer), run.id, answer)
        for run, answer in marking.markable(pack, runs)
    ]
    return sorted(entries, key=lambda entry: entry.digest)


def _has_marked(results: Results, judge: Judge | None, entry: AnswerToMark) -> bool:
    return bool(judge and marking.marks_of(results.pack, judge, entry.run, entry.answer).parsed)


def _model_judges(results: Results) -> list[Judge]:
    """The judges that are models. The judge whose marks count, if it is a model, comes first."""
    return [judge for judge in results.judges.values() if judge.origin != "human"]


def _selection_and_packs(library: Library, view: View) -> tuple[Selection, list[Pack]]:
    """The view's selection, and the packs to choose from, with packs of open replies first."""
    installed = installed_packs(library)
    open_packs = [pack for pack in installed if pack.has_scores and pack.kind.scoring_judge(YOU)]
    if open_packs and not view.pack:
        view = view.changed(pack=open_packs[0].name)
    others = [pack for pack in installed if pack not in open_packs]
    return select(library, view), open_packs + others


def marking_page(library: Library, view: View) -> Page:
    selection, packs = _selection_and_packs(library, view.changed(tab="mark"))
    results, pack = selection.results, selection.pack
    judge, you = next(iter(_model_judges(results)), None), results.judges.get(YOU.id)
    entries = answers_to_mark(results)
    waiting = [entry for entry in entries if not _has_marked(results, you, entry)]
    last_skipped = view.judging.after
    # Answers that the judge has marked come first, since only they help to measure agreement.
    # Within each of the two groups, the answers that the user has skipped come last.
    waiting.sort(key=lambda e: (not _has_marked(results, judge, e), e.digest <= last_skipped))
    to_correct = next((entry for entry in entries if entry.digest == view.judging.redo), None)
    entry = to_correct or next(iter(waiting), None)
    current = {each.digest for each in entries}
    your_marks = dict.fromkeys((v.digest, v.item) for v in reversed(you.verdicts if you else ()))
    shown = None
    if entry and library.audience.may_write:
        item = pack.by_id[entry.answer.item]
        shown = {
            "item": item,
            "digest": entry.digest,
            "replies": item.texts_to_mark(entry.answer),
            "order": entry.answer.order,
            "marks": you and marking.marks_of(pack, you, entry.run, entry.answer).parsed,
            "rubric": item.marking_rubric(pack),
        } | media_parts(pack, item)
    return drawn_page(
        "marking.html",
        selection,
        view=selection.view.changed(runs=None, item=""),  # the page's links must not name a model
        packs=packs,
        total=len(entries),
        yours=len(entries) - len(waiting),
        judge=judge,
        shown=shown,
        latest=[(digest, pack.by_id[item]) for digest, item in your_marks if digest in current],
    )


def judge_page(library: Library, view: View) -> Page:
    selection, packs = _selection_and_packs(library, view.changed(tab="judge"))
    results, pack = selection.results, selection.pack
    if pack.name == marking.EXPERTS_PACK:
        scales = {run: with_experts(results, run) for run in results.respondents}
        return drawn_page("experts.html", selection, scales=scales)
    judges, you = _model_judges(results), results.judges.get(YOU.id)
    judge, entries = next(iter(judges), None), answers_to_mark(results)
    # Links to Explore name the judge. Explore would otherwise show the marks of whoever has marked
    # most, who may be the user.
    with_judge = replace(selection, view=selection.view.changed(judge=judge.id if judge else ""))
    return drawn_page(
        "judge.html",
        selection,
        view=selection.view.changed(runs=None, item=""),
        with_judge=with_judge,
        packs=packs,
        total=len(entries),
        unread=int(results.table.has(*pack.kind.problems_to_reread).sum()),
        judges=judges,
        judge=judge,
        judged=sum(_has_marked(results, judge, entry) for entry in entries),
        comparison=compare_judges(results, judge.id, you.id) if judge and you else None,
        measure=judge and expert_agreement(library, judge),
        experts_pack=marking.EXPERTS_PACK,
    )
