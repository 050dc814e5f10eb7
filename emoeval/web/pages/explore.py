"""The Explore page: one item with its answers, the list of items, and the user's own reply."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from pydantic import BaseModel

from emoeval.analysis import audit
from emoeval.analysis.all_packs import is_starter
from emoeval.analysis.browse import SORTS, find_items, mean_scores, ranking
from emoeval.analysis.cards import Card, lone_card, run_card
from emoeval.analysis.extract import MOST_RUNS
from emoeval.analysis.library import Library
from emoeval.analysis.results import Row
from emoeval.errors import EmoevalError, cause, for_page
from emoeval.kinds import Item
from emoeval.records import Answer, Order, PassRule
from emoeval.scoring.score import UNANSWERED
from emoeval.web.pages.change_grid import SHOW_CHANGES, grid_columns, people_by_change, stored_rows
from emoeval.web.pages.clips import frames_sent, media_parts, preview_url
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.render import ROOT, render
from emoeval.web.pages.selection import STARTER_PACK, Selection, first_pack, items_by_clip, select
from emoeval.web.pages.view import View

LIST_LENGTH, GALLERY_LENGTH = 100, 60


def _locate(selection: Selection) -> tuple[list[Item], int]:
    """The listed items, and the index of the item to show.

    If the address names an item that the filters leave out, that item is put first in the list.
    """
    items, wanted = selection.items, selection.view.item
    if selection.queue and not wanted:  # a queue resumes at its first unfinished item
        wanted = next((item.id for item in items if item.id not in selection.queue.done), "")
    for place, item in enumerate(items if wanted else ()):
        if item.id == wanted:
            return items, place
    try:
        return ([selection.pack.item(wanted), *items] if wanted else items), 0
    except EmoevalError as error:
        selection.notices.append(for_page(error))
        return items, 0


class Attempt(BaseModel):
    """A reply that the user wrote, to be scored.

    A reply that was copied from a `run` is read as that run's was: with the options in the same
    `order`, and by the same `pass_rule`, which says whether a first or a revised answer counts.
    """

    reply: str
    run: str = ""
    order: Order = ()
    pass_rule: PassRule | None = None
    guess: str | None = None  # the user's guess, made before the answer was shown


def _own_card(selection: Selection, item: Item, attempt: Attempt) -> Card:
    answer = Answer(item=item.id, reply=attempt.reply, order=attempt.order)
    try:
        item.check_answer(answer)
    except ValueError as error:
        raise EmoevalError(f"{cause(error)}.") from error
    rule = attempt.pass_rule or selection.results.protocol.pass_rule
    return lone_card(selection.pack, item, answer, rule)


def _attempt_values(selection: Selection, item: Item, attempt: Attempt) -> dict[str, Any]:
    """What `attempt.html` needs: the card of the user's reply, and how it ranks among the runs."""
    card = _own_card(selection, item, attempt)
    typed = _own_card(selection, item, Attempt(reply=attempt.reply)) if attempt.run else card
    rows = selection.results.rows_on(item.id)
    rivals = [row for row in rows if row.sample == 0 and row.problem not in UNANSWERED]
    own = card.score.score or 0
    return {
        "card": card,
        "source": attempt.model_dump(exclude={"reply", "guess"}),
        # Name the source run only if its option order or pass rule changes what is read.
        "read_as": selection.name(attempt.run) if typed.score.parsed != card.score.parsed else "",
        "rivals": len(rivals),
        "ahead": sum(row.score is not None and row.score > own + 1e-9 for row in rivals),
        "right": sum(row.score == 100 for row in rivals),
    }


def _with_model_tags(selection: Selection, card: Card) -> Card:
    """The card with the error tags that models gave its answer."""
    tags = [
        tag._replace(annotator=taxonomy.name)
        for taxonomy in selection.by_models([card.run.id])
        for tag in taxonomy.notes
        if tag.item == card.item.id and tag.kind == "error"
    ]
    return replace(card, model_tags=tags)


def item_parts(selection: Selection, item: Item, own: Sequence[Card] = ()) -> dict[str, Any]:
    """What the templates need to draw an item with its answers and notes."""
    pack, results, badges = selection.pack, selection.results, selection.badges
    cards = [run_card(results, item, run, badges[run.id]) for run in selection.runs]
    cards = [_with_model_tags(selection, card) for card in cards]
    crowd = [r for r in results.rows_on(item.id) if r.sample == 0 and r.run not in badges]
    return {
        "item": item,
        "cards": cards,
        "plotted": [*cards, *own],
        "crowd": crowd,
        "spread": pack.kind.views.spread(pack, item, [*cards, *own], crowd),
        "notes": [note for note in selection.notes if note.item == item.id],
        "sent": frames_sent(cards),
    } | media_parts(pack, item)


def _link_to_guess(selection: Selection, seen: Item) -> str:
    """A link to another item, with its answer hidden. Empty if there is no other.

    An item of the same family as `seen`, such as one on the same clip, could give its answer away.
    Such items are skipped. The filtered list is tried first, and then the whole pack.
    """
    blind = selection.view.changed(blind="1")
    for view in (blind, blind.unfiltered()):
        if view.query.filters or view.search:  # guessing drops the filters that tell an answer
            items = select(selection.library, view).items
        else:
            items = find_items(selection.whole, "shuffled")
        after = next((place + 1 for place, each in enumerate(items) if each.id == seen.id), 0)
        for item in chain(islice(items, after, None), items):
            if item.family != seen.family:
                return view.link(item=item.id)
    return ""


def _change_grid(selection: Selection, item: Item) -> dict[str, Any] | None:
    """The parts of the item's grid of changes, if the address opens the grid."""
    view, results = selection.view, selection.results
    if view.show != SHOW_CHANGES or view.blind or not selection.pack.kind.reads_replies:
        return None
    return {
        "columns": grid_columns(results, item),
        "rows": list(stored_rows(results, item)),
        "people": people_by_change(item),
    }


def item_page(library: Library, view: View, own: Attempt | None = None) -> Page:
    """One item. While the user is guessing, the page holds no answer until their reply comes."""
    selection = select(library, view)
    items, place = _locate(selection)
    if not items:
        return drawn_page("nothing.html", selection)
    if selection.view.show == "gallery" and selection.has_clips and not selection.view.blind:
        return _gallery(selection, items, place)
    pack, item = selection.pack, items[place]
    view = selection.view.changed(item=item.id)
    attempt = _attempt_values(selection, item, own) if own else None
    plotted = [attempt["card"]] if attempt else []
    if own and own.guess is not None:
        plotted = [_own_card(selection, item, Attempt(reply=own.guess))]
    hidden = bool(view.blind) and not attempt
    is_owner_on_starter = selection.may_write and is_starter(pack)
    # The list is fetched a hundred items at a time. Its address names the first of the hundred,
    # so moving to the next item does not fetch the list again.
    list_link = view.link(item=items[place - place % LIST_LENGTH].id)
    return drawn_page(
        "explore.html",
        selection,
        view=view,
        items=items,
        place=place,
        list_url=f"{ROOT}/page/items{list_link}",
        questions=items_by_clip(selection.results).get(item.media, []),
        offers_more=is_owner_on_starter and first_pack(library) == STARTER_PACK,
        hidden=hidden,
        grid=_change_grid(selection, item),
        attempt=attempt,
        to_guess="" if hidden or not pack.kind.can_be_played else _link_to_guess(selection, item),
        **item_parts(selection, item, plotted),
    )


def explore_controls(selection: Selection) -> str:
    """The controls above the page, which choose its models, its filters and its order."""
    other_runs = (run for run in ranking(selection.results) if run not in selection.badges)
    return render(
        "controls.html",
        selection=selection,
        other_runs={run: selection.name(run) for run in other_runs},
        is_full=len(selection.badges) >= MOST_RUNS,
        filters=selection.offered_filters(),
        sorts={key: sort.label for key, sort in SORTS.items()},
    )


def opening_page(library: Library, view: View) -> str:
    """An item and a progress bar, shown while a large pack is scored for the first time."""
    pack = library.pack(view.pack or first_pack(library, view.show))
    item = pack.by_id.get(view.item, pack.items[0])
    done, total = library.progress(pack.name)
    return render(
        "opening.html", pack=pack, item=item, done=done, total=total, **media_parts(pack, item)
    )


def _first_answers(selection: Selection, items: Sequence[Item]) -> dict[str, Row]:
    """By item, the answer of the first run that is shown. Empty while the user is guessing."""
    if selection.view.blind or not selection.runs:
        return {}
    results = selection.results
    table = results.table_of(selection.runs[0].id)
    wanted = np.isin(table.item, [results.numbering.places[item.id] for item in items])
    return {row.item: row for row in reversed(results.rows(table.only(wanted)))}


def _gallery(selection: Selection, items: Sequence[Item], place: int) -> Page:
    start = place - place % GALLERY_LENGTH
    shown = items[start : start + GALLERY_LENGTH]
    return drawn_page(
        "gallery.html",
        selection,
        view=selection.view.changed(item=selection.view.item and items[place].id),
        tiles=[(item, media_parts(selection.pack, item)) for item in shown],
        said=_first_answers(selection, shown),
        start=start,
        items=items,
        step=GALLERY_LENGTH,
        preview_url=preview_url,
    )


def attempt_page(library: Library, view: View, own: Attempt) -> Page:
    selection = select(library, view)
    item = selection.pack.item(view.item)
    return drawn_page("attempt.html", selection, attempt=_attempt_values(selection, item, own))


def findings_page(library: Library, view: View) -> Page:
    """The sentences below Explore that say what is surprising about the pack."""
    selection = select(library, View(pack=view.pack))
    return drawn_page(
        "findings.html",
        selection,
        beaten=max(audit.blind_baselines(selection.results)["beats"], default=0),
        doubted=len(audit.suspect_references(selection.results)),
        strongest=audit.strongest_runs(selection.results)[:4],
    )


def list_page(library: Library, view: View) -> Page:
    """The list beside the item. The browser fetches it separately, and keeps it between items."""
    selection = select(library, view)
    items, place = _locate(selection)
    start = place - place % LIST_LENGTH
    listed = items[start : start + LIST_LENGTH]
    ids = [item.id for item in listed]
    scores = selection.results.item_scores.loc[ids, list(selection.badges)].to_numpy().tolist()
    return drawn_page(
        "items.html",
        selection,
        noted={note.item: note.kind for note in sorted(selection.notes, key=lambda n: n.kind)},
        badges=list(selection.badges.values()),
        rows=zip(listed, scores, mean_scores(selection.results)[ids], strict=True),
        said=_first_answers(selection, listed) if selection.has_clips else {},
        preview_url=preview_url,
        earlier=items[start - 1] if start else None,
        later=next(iter(items[start + LIST_LENGTH :]), None),
    )
