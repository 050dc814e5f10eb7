"""A room's two views: the teacher's screen, and a student's seat."""

import os
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from emoeval.analysis.class_run import Poll, class_run_id, standings
from emoeval.analysis.library import Library
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.rounds import outcome
from emoeval.analysis.usual_runs import usual_runs
from emoeval.charts.badges import badges
from emoeval.kinds import Pack
from emoeval.pages.cards import run_card
from emoeval.pages.render import ROOT, render
from emoeval.records import Run
from emoeval.store.lessons import lessons
from emoeval.store.rooms import Room, Rooms, Vote

MOST_STANDINGS = 11


def voted_polls(pack: Pack, rooms: Rooms, room: Room) -> list[Poll]:
    cast = {place: rooms.ballots(room, place) for place in range(len(room.items))}
    return [Poll(pack, room.item(pack, place), cast[place]) for place in cast if cast[place]]


def _shown_runs(results: Results, room: Room) -> list[tuple[Run, int]]:
    lesson = lessons().get(room.lesson)
    wanted = lesson.runs if lesson else usual_runs(results)
    runs = [results.runs[run_id] for run_id in wanted if run_id in results.runs]
    return list(zip(runs, badges([run.model for run in runs]), strict=True))


# Votes are fixed once they are revealed, so every phone can share these two.
@cached_on_results
def _reveal(results: Results, rooms: Rooms, room: Room) -> dict[str, Any]:
    pack, item = results.pack, room.item(results.pack, room.place)
    poll = Poll(pack, item, rooms.ballots(room, room.place))
    cards = [run_card(results, item, *shown) for shown in _shown_runs(results, room)]
    return {"poll": poll, "cards": cards}


@cached_on_results
def _summary(results: Results, rooms: Rooms, room: Room) -> dict[str, Any]:
    polls = voted_polls(results.pack, rooms, room)
    if not polls:
        return {"polls": []}
    others = results.runs.keys() - {class_run_id(room.code)}
    scored = [each for each in standings(results, polls) if each.run.id in others]
    score = fmean(poll.score or 0 for poll in polls)
    shown = {run.id: badge for run, badge in _shown_runs(results, room)}
    # Where not all fit: the baselines and the runs that the class has met, and then the best.
    listed = sorted(scored, key=lambda s: s.run.origin != "baseline" and s.run.id not in shown)
    rivals = [each.score for each in scored if each.run.origin != "baseline"]
    return {
        "polls": polls,
        "score": score,
        "alone": fmean(poll.mean_alone for poll in polls),
        "standings": listed[:MOST_STANDINGS],
        "unlisted": len(listed[MOST_STANDINGS:]),
        "unscored": len(others) - len(scored),
        "badges": shown,
    } | outcome(score, rivals)


def _in_view(library: Library, rooms: Rooms, room: Room) -> dict[str, Any]:
    pack = library.pack(room.pack)
    values = {"room": room, "pack": pack, "lesson": lessons().get(room.lesson)}
    if room.phase in ("voting", "revealed"):
        values["item"] = room.item(pack, room.place)
        values["media_url"] = f"{ROOT}/rooms/{room.code}/media/{room.place}"
    if room.phase == "revealed":
        values |= _reveal(library.results(room.pack), rooms, room)
    if room.phase == "finished":
        values |= _summary(library.results(room.pack), rooms, room)
    return values


def seat_page(library: Library, rooms: Rooms, room: Room, votes: Mapping[int, Vote]) -> str:
    values = _in_view(library, rooms, room)
    ballots = {room.items[place][0]: vote.ballot for place, vote in votes.items()}
    own_scores = [
        poll.ballot_scores[ballots[poll.item.id]]
        for poll in values.get("polls", ())
        if poll.item.id in ballots
    ]
    return render(
        "classroom/seat.html",
        vote=votes.get(room.place),
        counted={place: vote.ballot for place, vote in votes.items()},
        own=own_scores,
        **values,
    )


def qr_code(link: str) -> str:
    """As an image's address. Black on white in any theme, since not every camera reads others."""
    import segno

    return str(segno.make_qr(link, error="m").svg_data_uri(light="#fff", border=3, omitsize=True))


def screen_page(
    library: Library,
    rooms: Rooms,
    room: Room,
    addresses: Sequence[str],
    earlier: int | None,
    **facts: bool,
) -> str:
    """Students are sent to the first of `addresses`. `earlier` is a place to look back at."""
    return render(
        "classroom/screen.html",
        addresses=addresses,
        qr=qr_code(f"{addresses[0]}join/{room.code}"),
        pulse=rooms.pulse(room.code),
        on_space="SPACE_ID" in os.environ,
        now=room,
        **facts,
        **_in_view(library, rooms, room if earlier is None else room.at_reveal(earlier)),
    )
