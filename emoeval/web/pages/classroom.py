"""The pages of the Classroom tab, and of a room: the teacher's screen and a student's phone.

`store/rooms.py` defines the terms room, place, reveal and rival.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple, get_args

from emoeval.analysis.browse import SORTS
from emoeval.analysis.library import Library
from emoeval.analysis.rounds import tally
from emoeval.classroom.class_run import ExportName, export_run
from emoeval.classroom.lessons import lessons
from emoeval.classroom.polls import ranked_rivals, sides_of_class, sides_of_rival
from emoeval.classroom.room_view import RoomView
from emoeval.hub.on_space import is_wiped_at_restart
from emoeval.kinds import Item
from emoeval.sources.catalogue import installed_packs
from emoeval.store import rooms
from emoeval.store.rooms import Rival, RivalAnswer, Room, Vote
from emoeval.web.charts.badges import badges
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.render import ROOT, render
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View

MOST_ITEMS_LISTED = 60
MOST_RIVALS_LISTED = 11
_NO_ANSWER = RivalAnswer(problem="failed")


class RivalCard(NamedTuple):
    """A rival's answer to one item, with the fields that a kind's `reveal` macro draws."""

    run: Rival
    badge: int
    score: RivalAnswer


def _rival_badges(view: RoomView) -> dict[str, int]:
    """A badge for each rival shown at a reveal. A screen that hides some gets the same badges."""
    models = {rival.id: rival.model for rival in view.snapshot.rivals}
    shown = [run_id for run_id in view.snapshot.at_reveals if run_id in models]
    return dict(zip(shown, badges([models[run_id] for run_id in shown]), strict=True))


def _rival_cards(view: RoomView, item: Item) -> list[RivalCard]:
    rivals = {rival.id: rival for rival in view.rivals}
    return [
        RivalCard(rivals[run_id], badge, rivals[run_id].answers.get(item.id, [_NO_ANSWER])[0])
        for run_id, badge in _rival_badges(view).items()
        if run_id in rivals
    ]


def _result_values(view: RoomView) -> dict[str, Any]:
    """What the templates need to show the class's result on the items revealed so far."""
    polls = view.polls
    if not polls:
        return {"polls": polls}
    scored, rival_badges = ranked_rivals(view.rivals, polls), _rival_badges(view)
    score = fmean(poll.score or 0 for poll in polls)
    # The list is cut short, so the baselines and the rivals shown at reveals go first.
    first = {rival.id for rival in view.rivals if rival.origin == "baseline"} | rival_badges.keys()
    listed = sorted(scored, key=lambda each: each.rival.id not in first)
    sides = []
    if polls[0].dubbed_voice:
        sides = [("The class’s votes", sides_of_class(polls))]
        sides += [(each.rival.model, sides_of_rival(polls, each.rival)) for each in scored]
    return {
        "polls": polls,
        "sides": sides,
        **tally(score, [each.score for each in scored if each.rival.origin != "baseline"]),
        "score": score,
        "alone": fmean(poll.mean_alone for poll in polls),
        "ranked": listed[:MOST_RIVALS_LISTED],
        "unlisted": len(listed[MOST_RIVALS_LISTED:]),
        "unscored": len(view.rivals) - len(scored),
        "badges": rival_badges,
    }


def _room_values(view: RoomView, room: Room) -> dict[str, Any]:
    lesson = lessons().get(room.lesson)
    return {"room": room, "pack": view.snapshot.pack, "sees_pack": view.sees_pack, "lesson": lesson}


def _stage_values(view: RoomView, room: Room) -> dict[str, Any]:
    """Template values for an item or the result. `room` is `view.room`, or an earlier reveal."""
    values = _room_values(view, room)
    if room.phase in ("voting", "revealed"):
        values["item"] = item = view.item(room.place)
        media_url = f"{ROOT}/rooms/{room.code}/media/{room.place}"
        values["media_url"] = "" if view.has_lost_clip(item) else media_url
        if room.phase == "revealed":
            values |= {"poll": view.poll(room.place), "cards": _rival_cards(view, item)}
    if room.phase == "finished":
        values |= _result_values(view)
    return values


def seat_page(view: RoomView, votes: Mapping[int, Vote]) -> str:
    """A student's phone page. `votes` are that student's own, by the item's place in the room."""
    values = _stage_values(view, view.room)
    ballots = {view.item(place).id: vote.ballot for place, vote in votes.items()}
    own_scores = [
        poll.ballot_scores[ballots[poll.item.id]]
        for poll in values.get("polls", ())
        if poll.item.id in ballots
    ]
    return render(
        "classroom/seat.html",
        vote=votes.get(view.room.place),
        ballots_by_place={place: vote.ballot for place, vote in votes.items()},
        own_scores=own_scores,
        **values,
    )


def qr_code(link: str) -> str:
    """A QR code as a data URL. It is black on white in any theme, which every camera can read."""
    import segno

    return str(segno.make_qr(link, error="m").svg_data_uri(light="#fff", border=3, omitsize=True))


def _is_signed_out(view: RoomView) -> bool:
    """Whether the owner opened the room, and now leads it as a visitor, as after a restart."""
    return not view.room.by_visitor and not view.library.audience.is_owner


def why_not_kept(view: RoomView) -> str:
    """Why this teacher cannot keep the class's run in the workspace. Empty if they can."""
    if _is_signed_out(view):
        return (
            "You are no longer signed in as the owner, as happens after a restart. To see your "
            "own runs and to keep the class’s, open the owner’s link that emoeval printed when it "
            "last started, and come back here."
        )
    if view.library.audience.may_write:
        return ""
    if view.library.audience.is_owner:
        return "This Space has no lasting disk to keep the class’s run on. Export it instead."
    return "Only this app’s owner can keep the class’s run here. Export it instead."


def screen_page(
    view: RoomView, addresses: Sequence[str], teachers_url: str, earlier: int | None
) -> str:
    """The teacher's screen, with the room as it is now, or as it revealed the `earlier` item.

    Students are sent to the first of `addresses`, or to `teachers_url` if there are none.
    """
    room, unreachable = view.room, not addresses
    addresses = addresses or [teachers_url]
    return render(
        "classroom/screen.html",
        addresses=addresses,
        qr=qr_code(f"{addresses[0]}join/{room.code}"),
        pulse=view.rooms.pulse(room.code),
        is_signed_out=_is_signed_out(view),
        why_not_kept=why_not_kept(view),
        now=room,
        unreachable=unreachable,
        may_be_wiped=is_wiped_at_restart(view.library.workspace),
        **_stage_values(view, room if earlier is None else room.at_reveal(earlier)),
    )


def saved_copy(view: RoomView, first_reveal: int) -> dict[str, Any]:
    """The reveals and the result, which the teacher's browser saves in case the room is lost.

    The browser already has the reveals before `first_reveal`. Clips are left out, since their
    addresses last only as long as the room.
    """
    room, template = view.room, "classroom/saved_stage.html"
    reveals = {}
    for place in room.revealed:
        if place >= first_reveal:
            values = _stage_values(view, room.at_reveal(place)) | {"media_url": ""}
            reveals[place] = render(template, **values)
    so_far = f"{len(room.revealed)} of {len(room.items)} revealed"
    return {
        "step": room.step,
        "progress": "finished" if room.phase == "finished" else so_far,
        "reveals": reveals,
        "result": render(template, **_room_values(view, room), **_result_values(view)),
        "exports": {name: export_run(view, name) for name in get_args(ExportName) if view.polls},
    }


def lessons_page() -> str:
    return render("classroom/lessons.html", lessons=lessons(), limits=rooms)


def room_progress(room: Room) -> str:
    """How far a room has got, such as "item 2 of 5", for the teacher's list of rooms."""
    under_way = f"item {room.place + 1} of {len(room.items)}"
    return {"lobby": "not started", "finished": "finished"}.get(room.phase, under_way)


def classroom_page(library: Library, view: View) -> Page:
    """The list in which a teacher ticks the items for a room of their own."""
    selection = select(library, view)
    return drawn_page(
        "classroom/picker.html",
        selection,
        packs={pack.name: pack.shown_name for pack in installed_packs(library)},
        sorts={key: sort.label for key, sort in SORTS.items()},
        listed=selection.items[:MOST_ITEMS_LISTED],
        most=rooms.MOST_ITEMS,
    )
