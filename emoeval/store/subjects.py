"""A note's *subject* is what it was written on: an item and, for a tag, one run's answer.

An id can come to name other content, as when a table is imported again. So a note stores hashes
of its subject in `about`, as `<item digest>-<answer digest>`, and shows only while they match.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.records import Answer
from emoeval.store.disk import file_stamp
from emoeval.store.pack_files import find_pack, pack_stamp, read_pack
from emoeval.store.run_files import every_answer, find_runs_by_id
from emoeval.store.trash import replaced_editions


def _short_digest(*fields: object) -> str:
    return sha256(ascii(fields).encode()).hexdigest()[:12]


def scene_digest(item: Item) -> str:
    """A digest of what an item shows and asks. Unlike `Item.digest`, it ignores the options."""
    return _short_digest(item.scene.split(), item.media and item.media.file, item.question.split())


def answer_digest(answer: Answer) -> str:
    """Covers only what an exported table keeps, so a co-author's copy has the same digest."""
    replies = [*answer.earlier, *answer.replies.values(), *(turn.reply for turn in answer.talk)]
    replies.append(answer.reply or answer.reasoning)
    words = [text.split() for text in replies]
    return _short_digest(
        words, answer.sample, answer.order, answer.finish_reason, bool(answer.error)
    )


class _StoredReply(NamedTuple):
    sample: int
    asked: str  # the digest of the item as it was asked
    digest: str  # of the answer


class Subjects:
    """The items and answers that a pack's notes can be about. Damaged files are skipped."""

    def __init__(self, pack: Pack | None, runs: Mapping[str, Path]) -> None:
        self._pack = pack
        self._items = pack.by_id if pack else {}
        self._runs = runs
        self._replies: dict[str, Mapping[str, list[_StoredReply]]] = {}

    def about(self, item_id: str, run: str) -> str:
        """The `about` for a note on this item, or on this run's answer. Empty if that is absent."""
        if not (item := self._items.get(item_id)):
            return ""
        scene = scene_digest(item)
        item_digest = item.digest if scene in self._shared_scenes else scene
        if not run:
            return item_digest
        if answers := self._answer_digests(item, run):
            return f"{item_digest}-{answers[min(answers)]}"
        outdated = self._replies_of(run).get(item.id)
        return f"{outdated[-1].asked}-{outdated[-1].digest}" if outdated else ""

    def is_current(self, about: str, item_id: str, run: str) -> bool:
        """Whether this item, and this run's answer to it, still have the digests in `about`."""
        item_digest, _, answer = about.partition("-")
        item = self._items.get(item_id)
        if not item or (item_digest != scene_digest(item) and item_digest != item.digest):
            return False
        return not run or answer in self._answer_digests(item, run).values()

    def item_of(self, about: str, item_id: str) -> str:
        """The id in this pack of a note's item, which may have another id in another workspace."""
        found = [item.id for item in self._by_scene.get(about.partition("-")[0], ())]
        return found[0] if len(found) == 1 else item_id

    @cached_property
    def _shared_scenes(self) -> set[str]:
        """The scene digests that several items share, where only their options differ."""
        return {
            scene
            for scene, items in self._by_scene.items()
            if len(items) > 1 and len({item.digest for item in items}) > 1
        }

    @cached_property
    def _by_scene(self) -> dict[str, list[Item]]:
        items = defaultdict(list)
        for item in self._items.values():
            items[scene_digest(item)].append(item)
        return items

    def _answer_digests(self, item: Item, run: str) -> dict[int, str]:
        """By sample, the digest of the run's latest answer to the item's present wording."""
        replies = self._replies_of(run).get(item.id, ())
        return {reply.sample: reply.digest for reply in replies if reply.asked in ("", item.digest)}

    def _replies_of(self, run: str) -> Mapping[str, list[_StoredReply]]:
        if run not in self._replies:
            if self._pack and run in self._pack.kind.baselines:
                self._replies[run] = _replies_by_item(self._pack.baseline_answers(run))
            elif path := self._runs.get(run):
                self._replies[run] = _cached_replies(path, file_stamp(path))
        return self._replies.get(run, {})


def subjects_in(home: Path, pack: str) -> Subjects:
    folder = find_pack(home, pack)
    edition = _cached_pack(folder, pack_stamp(folder)) if folder else None
    return Subjects(edition, find_runs_by_id(home, pack))


def editions_of(home: Path, pack: str) -> Iterator[Pack]:
    """The pack, and then its editions in the trash, the newest first."""
    if folder := find_pack(home, pack):
        for each in (folder, *replaced_editions(home, pack)):
            if edition := _cached_pack(each, pack_stamp(each)):
                yield edition


@lru_cache(maxsize=4)
def _cached_pack(folder: Path, stamp: Hashable) -> Pack | None:
    """None for a damaged pack. `stamp` makes the cache miss once the files have changed."""
    with suppress(EmoevalError):
        return read_pack(folder)
    return None


@lru_cache(maxsize=64)
def _cached_replies(path: Path, stamp: Hashable) -> Mapping[str, list[_StoredReply]]:
    with suppress(EmoevalError):
        return _replies_by_item(every_answer(path))
    return {}


def _replies_by_item(answers: Iterable[Answer]) -> Mapping[str, list[_StoredReply]]:
    replies = defaultdict(list)
    for answer in answers:
        reply = _StoredReply(answer.sample, answer.asked, answer_digest(answer))
        replies[answer.item].append(reply)
    return dict(replies)
