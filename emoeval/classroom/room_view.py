"""Take a room's snapshot, and show each requester only as much of it as they may see.

The snapshot copies the items, and the answers of the models' runs (the rivals), as the room opens.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import file_digest
from pathlib import Path

import numpy as np

from emoeval.analysis.audience import OWNER, VISITORS, is_owners_pack
from emoeval.analysis.browse import usual_runs
from emoeval.analysis.library import Library
from emoeval.analysis.privacy import public_pack
from emoeval.analysis.query import Query
from emoeval.analysis.results import Results
from emoeval.asking.item_changes import OTHER_VOICE, other_voices
from emoeval.classroom.lessons import change_of_lesson, lessons
from emoeval.classroom.polls import VOICE_TAG, Poll
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.media.decoding import cached_by_file
from emoeval.store.pack_media import PackMedia
from emoeval.store.rooms import MOST_ITEMS, Rival, RivalAnswer, Room, Rooms, Snapshot
from emoeval.store.subjects import editions_of


def take_snapshot(library: Library, pack: Pack, item_ids: Sequence[str], lesson: str) -> Snapshot:
    """Copy these items and the runs' answers to them. Raises if a class cannot vote on them."""
    if not pack.kind.can_be_played:
        raise EmoevalError(f"A class cannot vote on {pack.kind.asks_for}. Pick another pack.")
    items = [pack.item(item_id) for item_id in dict.fromkeys(item_ids)]
    if not 0 < len(items) <= MOST_ITEMS:
        raise EmoevalError(f"A room takes 1 to {MOST_ITEMS} items, not {len(items)}.")
    results, folder = library.results(pack.name), _pack_folder(library, pack.name)
    # `pack` may be an old edition. Runs have scores only on the items that are unchanged since.
    scored = [item for item in items if results.pack.by_id.get(item.id) == item]
    header = pack.model_dump(exclude={"items", "description", "featured", "other_scores"})
    change = change_of_lesson(lesson)
    if change == OTHER_VOICE:
        items = [_with_voice_tag(pack, item) for item in items]
    asked = Pack(**header, items=tuple(items))
    at_reveals = lessons()[lesson].runs if lesson in lessons() else usual_runs(results)
    return Snapshot(
        pack=asked,
        is_public=not is_owners_pack(folder),
        signature=Query().signature(pack),
        clips={item.id: _clip_digest(folder, asked, item) for item in items},
        rivals=_rivals(results, scored, at_reveals, change),
        at_reveals=at_reveals,
    )


def _with_voice_tag(pack: Pack, item: Item) -> Item:
    """The item, tagged with the feeling in the voice that is dubbed over its clip."""
    voice = other_voices(pack)[item.id].reference_in_words
    return item.model_copy(update={"tags": item.tags | {VOICE_TAG: voice}})


def _rivals(
    results: Results, items: Sequence[Item], named: Sequence[str], change: str
) -> tuple[Rival, ...]:
    """The runs that the class is compared with, each with its answers to these items.

    The `named` runs always take part. So does every run on the unaltered clips, unless the lesson
    alters the clips (`change`), as by dubbing them.
    """
    table, places = results.table, results.numbering.places
    asked = np.isin(table.item, [places[item.id] for item in items])
    answers: dict[str, dict[str, list[RivalAnswer]]] = {run_id: {} for run_id in results.runs}
    for row in results.rows(table.only(asked)):
        answer = RivalAnswer(parsed=row.parsed, problem=row.problem, counted=row.counted)
        answers[row.run].setdefault(row.item, []).append(answer)
    # A leaderboard ranks no run on altered items, but a class that watched one expects its score.
    shown_anyway = set(named) if change else set(results.changed) - set(results.capped)
    return tuple(
        Rival(
            id=run.id,
            model=run.model,
            label=run.label,
            origin=run.origin,
            answers=answers[run.id],
            takes_a_place=run.id in shown_anyway or results.stands_for_a_model(run.id),
        )
        for run in results.runs.values()
        if run.id in named or not (change or run.id in results.changed)
    )


def _pack_folder(library: Library, pack: str) -> Path:
    """Where the pack is, or was until it was removed."""
    return library.workspace.pack_folder(pack) or library.workspace.home / "packs" / pack


@cached_by_file
def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _clip_digest(folder: Path, pack: Pack, item: Item) -> str:
    """The digest of an item's clip. Empty if it has no clip, or the file cannot be read."""
    with suppress(EmoevalError, OSError):
        if item.media:
            return _file_digest(PackMedia(folder, pack)[item.media.file])
    return ""


@lru_cache(maxsize=256)
def _closed_poll(snapshot: Snapshot, rooms: Rooms, revealed: Room) -> Poll:
    """The poll on the item at `revealed.place`. Its votes are final, so it can be cached."""
    pack, place = snapshot.pack, revealed.place
    return Poll(pack, pack.items[place], rooms.ballots(revealed, place))


@lru_cache(maxsize=8)
def _library_with_pack(library: Library, pack: str) -> Library:
    """A visitors' library with which only this pack is shared, and none of the owner's runs."""
    return library.seen_by(VISITORS.sharing(f"{pack}/"))


def _add_missing_snapshot(owners: Library, rooms: Rooms, room: Room) -> Snapshot:
    """Snapshot a room from an earlier release, from an edition of its pack with its items."""
    item_ids = [item_id for item_id, _ in room.items]
    if owners.has_pack(room.pack):
        for pack in (owners.pack(room.pack), *editions_of(owners.workspace.home, room.pack)):
            if set(room.items) <= {(item.id, item.digest) for item in pack.items}:
                snapshot = take_snapshot(owners, pack, item_ids, room.lesson)
                rooms.add_snapshot(room, snapshot)
                return snapshot
    raise EmoevalError(
        "This room’s pack has been changed or removed, and the room is too old to have a copy of "
        "its items. Its votes are kept: restore the pack to open it."
    )


@dataclass(frozen=True)
class RoomView:
    """A room as one requester sees it. Make it with `view_of`."""

    library: Library  # the requester's
    rooms: Rooms
    room: Room
    snapshot: Snapshot

    @cached_property
    def sees_pack(self) -> bool:
        """Whether the requester may see the whole pack, and not only the room's items."""
        folder = _pack_folder(self.library, self.room.pack)
        is_removed = not folder.exists()
        return self.library.audience.sees_pack(folder) or (is_removed and self.snapshot.is_public)

    @cached_property
    def pack(self) -> Pack:
        """The room's items, with what the requester may know about them."""
        pack = self.snapshot.pack
        if self.library.audience.is_owner or self.snapshot.is_public:
            return pack
        if not self.sees_pack:
            untagged = tuple(item.model_copy(update={"tags": {}}) for item in pack.items)
            pack = pack.model_copy(update={"items": untagged})
        return public_pack(pack)

    @cached_property
    def rivals(self) -> Sequence[Rival]:
        """The rivals to show. A visitor sees a run only while it is shared, by its public name."""
        if self.library.audience.is_owner:
            return self.snapshot.rivals
        runs = {}
        if self.sees_pack:
            with suppress(EmoevalError):  # the pack has been removed, or is damaged
                runs = self.library.results(self.room.pack).runs
        public_ids = self.library.audience.public_ids(self.library.workspace, self.room.pack)
        rivals = []
        for rival in self.snapshot.rivals:
            if rival.origin == "baseline":
                rivals.append(rival)
            elif run := runs.get(public_ids.get(rival.id, rival.id)):
                rivals.append(rival.model_copy(update={"label": run.label}))
        return rivals

    @property
    def clips_library(self) -> Library:
        """A library that has the room's pack even if it is private. Use it only for clips."""
        return self.library if self.sees_pack else _library_with_pack(self.library, self.room.pack)

    def item(self, place: int) -> Item:
        return self.snapshot.pack.items[place]

    def poll(self, place: int) -> Poll:
        return _closed_poll(self.snapshot, self.rooms, self.room.at_reveal(place))

    @cached_property
    def polls(self) -> list[Poll]:
        """The revealed items on which someone voted."""
        return [poll for poll in map(self.poll, self.room.revealed) if poll.ballots]

    def has_lost_clip(self, item: Item) -> bool:
        """Whether the clip that the class was given has since been removed or replaced."""
        asked = self.snapshot.clips[item.id]
        return bool(asked) and asked != self._current_clip_digest(item)

    def is_still_asked(self, item: Item) -> bool:
        """Whether the installed pack still has this item, with the same words, clip and scale."""
        then, now = self.snapshot.pack, self.library.pack(self.room.pack)
        if (present := now.by_id.get(item.id)) is None or present.digest != item.digest:
            return False
        # A clip that cannot be read, as on an unplugged disk, does not count as a changed clip.
        clips = {self.snapshot.clips[item.id], self._current_clip_digest(item)} - {""}
        return len(clips) <= 1 and present.ballot_ranges(now) == item.ballot_ranges(then)

    def _current_clip_digest(self, item: Item) -> str:
        return _clip_digest(_pack_folder(self.library, self.room.pack), self.snapshot.pack, item)


def view_of(library: Library, rooms: Rooms, room: Room) -> RoomView:
    """The room as the requester sees it. Raises if a visitor made it on a now private pack."""
    snapshot = rooms.snapshot(room) or _add_missing_snapshot(library.seen_by(OWNER), rooms, room)
    view = RoomView(library, rooms, room, snapshot)
    if room.by_visitor and not view.sees_pack:
        raise EmoevalError("This room’s items are no longer shared.")
    return view
