"""The page Play, where the user answers a round of items and is ranked among the models.

Nothing is stored: the round's items and the answers so far are all in the address.
"""

import re
from secrets import token_hex
from statistics import fmean
from typing import Any, NamedTuple

from emoeval.analysis import rounds
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.kinds import Item
from emoeval.records import Run
from emoeval.sources.catalogue import installed_packs
from emoeval.web.pages.clips import media_parts
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.selection import STARTER_PACK, Selection, select
from emoeval.web.pages.view import View

ROWS_NEAR = 3  # a long table shows this many rows at its top, and on each side of the player


class PlayRow(NamedTuple):
    """A row of the table that ends a round."""

    run: Run | None  # None for the player
    score: float
    rank: int | None  # None for a baseline


def _table(selection: Selection, items: list[Item], own: float) -> list[PlayRow]:
    """The player and the runs, best first. Equal scores share a rank."""
    scores = rounds.rivals(selection.results, items)
    rows = [(None, own), *((selection.results.runs[run], score) for run, score in scores.items())]
    rows.sort(key=lambda row: -rounds.comparable(row[1]))
    table, ranked_scores = [], []
    for run, score in rows:
        rank = None
        if run is None or run.origin != "baseline":
            ranked_scores.append(rounds.comparable(score))
            rank = ranked_scores.index(rounds.comparable(score)) + 1
        table.append(PlayRow(run, score, rank))
    return table


def _with_gaps(table: list[PlayRow]) -> list[PlayRow | None]:
    """A long table's top, its baselines and the rows near the player, with None for each gap."""
    own = next(place for place, row in enumerate(table) if not row.run)
    rows: list[PlayRow | None] = []
    for place, row in enumerate(table):
        is_kept = place < ROWS_NEAR or abs(place - own) <= ROWS_NEAR or not row.rank
        if is_kept or len(table) <= 5 * ROWS_NEAR:
            rows.append(row)
        elif rows[-1]:
            rows.append(None)
    return rows


def to_beat(view: View) -> float | None:
    """The score that a friend's link claims, or None if the link has no valid score."""
    claimed = view.play.beat
    return float(claimed) if re.fullmatch(r"-?\d\d?(\.\d)?|100(\.0)?", claimed) else None


def _view_and_items(selection: Selection) -> tuple[View, list[Item]]:
    """The round's items, and the view with their ids in `drawn`.

    The items are drawn once, by the seed `round`. Their ids then keep the round the same, even if
    the pack's runs change.
    """
    view, by_id = selection.view, selection.pack.by_id
    if view.play.round and view.play.drawn:
        ids = list(dict.fromkeys(view.play.drawn))[: rounds.LENGTH]
        if all(each in by_id for each in ids):
            return view, [by_id[each] for each in ids]
        selection.notices.append("An item of that round is no longer here, so this is a new round.")
        view = view.changed(round="")
    if not view.play.round:
        view = view.changed(round=token_hex(3), said="", beat="")
    items = rounds.draw(selection.results, view.play.round)
    return view.changed(drawn=tuple(item.id for item in items)), items


def play_page(library: Library, view: View) -> Page:
    selection = select(library, view)
    if not selection.pack.kind.can_be_played:
        notice = f"{selection.pack.title} cannot be played, so this round is another pack’s."
        selection = select(library, View(tab=view.tab, pack=STARTER_PACK))
        selection.notices.append(notice)
    elif view.query.filters or view.query.shared:
        selection = select(library, view.changed(filters=(), shared=""))
        selection.notices.append("A round is drawn from the whole pack, so no filter applies.")
    pack = selection.pack
    view, items = _view_and_items(selection)
    try:
        guesses = zip(items, filter(None, view.play.said.split(",")), strict=False)
        scores = [rounds.score_guess(pack, item, guess) for item, guess in guesses]
    except EmoevalError as error:
        selection.notices.append(str(error))
        view, scores = view.changed(said=""), []
    values: dict[str, Any] = {"view": view, "items": items, "to_beat": to_beat(view)}
    playable = (each for each in installed_packs(library) if each.kind.can_be_played)
    values["packs"] = {each.name: each.shown_name for each in playable}
    if len(scores) < len(items):
        item = items[len(scores)]
        media = media_parts(pack, item)
        return drawn_page("play.html", selection, item=item, place=len(scores), **values, **media)
    values["view"] = view.changed(blind="")  # this page shows the answer key, so guessing ends
    own = fmean(each.score or 0 for each in scores)
    table = _table(selection, items, own)
    others = [each.score for each in table if each.run and each.rank]
    values |= rounds.tally(own, others)
    rows = _with_gaps(table)
    return drawn_page("played.html", selection, scores=scores, own=own, rows=rows, **values)
