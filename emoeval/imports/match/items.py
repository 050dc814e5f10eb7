"""Find the item of a pack that an entry answers: by what was asked, and only then by id."""

from collections import Counter, defaultdict
from decimal import Decimal
from functools import cached_property
from pathlib import PureWindowsPath
from typing import NamedTuple

from emoeval.imports.found import Entry
from emoeval.imports.media import is_media
from emoeval.imports.options import arrangement
from emoeval.imports.row_ids import is_row_id, row_id
from emoeval.imports.text import folded, words
from emoeval.kinds import Item, Pack

# A shorter text may turn up in a prompt by chance, so its options must be there too.
_DISTINCTIVE_LENGTH = 80


class _ItemWords(NamedTuple):
    """What an item shows, with each text reduced by `words`, to look for in prompts."""

    item: Item
    scene: list[str]  # the item's text and turns, or its question if it has nothing else
    question: str
    labels: list[str]


def _words_of(item: Item) -> _ItemWords:
    texts = [text for text in (item.text, *(turn.text for turn in item.turns)) if text]
    labels = [*item.rated_labels, *(label for each in item.option_labels for label in each)]
    scene = [each for each in map(words, texts or [item.question]) if each.strip()]
    return _ItemWords(
        item, scene, words(item.question), [words(x) for x in labels if words(x).strip()]
    )


def _loose_id(item_id: str) -> str | Decimal:
    """An id in the form in which 007, 7 and 7.0 are equal, since spreadsheets rewrite numbers."""
    try:
        number = Decimal(folded(item_id).replace(",", "."))
    except ArithmeticError:
        return folded(item_id)
    return number if number.is_finite() else folded(item_id)


def _path_endings(source_id: str) -> list[str]:
    """Ways to name a file: "a/b/c.wav" gives "a/b/c", "b/c" and "c"."""
    path = PureWindowsPath(folded(source_id))
    tails = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
    return [tail.removesuffix(path.suffix if is_media(path) else "") for tail in tails]


def _endings_of(item: Item) -> list[str]:
    return _path_endings(item.source_id or item.id)


class Matcher:
    """Looks up the items of one pack. Each index is built when it is first needed."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.has_media = any(item.media for item in pack.items)
        self._has_row_ids = any(map(is_row_id, pack.by_id))
        self._fits_by_prompt: dict[tuple[object, ...], dict[str, Item]] = {}

    def item_meant(self, entry: Entry, is_pack_named: bool) -> Item:
        """The item that an entry answers. Raises ValueError if there is none, or if several fit."""
        if entry.find_item:
            return entry.find_item(self.pack)
        if item := self._by_row_content(entry):
            return item
        name = self.pack.name
        alike = self.by_prompt(entry) if entry.prompt else {}
        if len(alike) == 1:
            return next(iter(alike.values()))
        if alike:
            if (item := self.by_id(entry.item_id)) and item.id in alike:
                return item
            raise ValueError(f"several items of {name} have its words, and none has its id")
        if (is_pack_named or not entry.prompt) and (item := self._by_trusted_id(entry)):
            return item
        raise ValueError(f"{name} has no item with that {'prompt' if entry.prompt else 'id'}")

    def has_ambiguous_row_ids(self, entries: list[Entry]) -> bool:
        """Whether an entry has only a row number to go by, which could mean two items.

        Once the first of six rows is deleted, row-2 is the id of the first row and the place of the
        second. A file shows that it means ids by naming one that is no place, here row-6, or by
        listing every id in the pack's own order.
        """
        if not self._has_row_ids:
            return False
        ids, id_at_place = self.pack.by_id, self._ids_by_place
        named = list(dict.fromkeys(folded(entry.item_id) for entry in entries))
        means_ids = named == list(ids) or any(x in ids and x not in id_at_place for x in named)
        have_moved = any(id_at_place.get(x, x) != x for x in named)
        if means_ids or not have_moved:
            return False
        bare = (entry for entry in entries if not (entry.item_digest or entry.prompt))
        return not all(
            each.item_text and folded(each.item_text) in self._by_content for each in bare
        )

    def by_id(self, item_id: str) -> Item | None:
        """The item with this id, or else the only item with a like id (007 for 7) or source id."""
        if item_id in self.pack.by_id:
            return self.pack.by_id[item_id]
        items = self._loose_ids.get(_loose_id(item_id), [])
        if len(items) == 1:
            return items[0]
        return self._by_source_id(item_id) or self._ids_in_tags.get(folded(item_id))

    def _by_source_id(self, source_id: str) -> Item | None:
        """The only item whose source id ends as this path does, trying the longest ending first."""
        whole, *shorter = _path_endings(source_id) or [""]
        for form in (whole, *shorter):
            if len(items := self._source_ids.get(form, [])) == 1:
                # Clip 3 of one video is not clip 3 of another.
                has_other_folder = form in shorter and _endings_of(items[0]) != [form]
                return None if form.isdecimal() and has_other_folder else items[0]
        return None

    def by_prompt(self, entry: Entry) -> dict[str, Item]:
        """The items that best fit the entry's prompt, by id. Several may differ only in media."""
        logged = entry.logged_item
        if logged and (item := self.pack.by_id.get(logged.id)) and _is_copy(item, logged):
            return {item.id: item}
        key = (entry.prompt, logged and logged.question, logged and logged.option_labels[0])
        if key not in self._fits_by_prompt:
            self._fits_by_prompt[key] = self._best_fits(entry.prompt, logged)
        return self._fits_by_prompt[key]

    def _by_row_content(self, entry: Entry) -> Item | None:
        """For an entry with a row number, which may be out of date, the item with its words."""
        if not (entry.item_digest or entry.item_text) or not is_row_id(entry.item_id):
            return None
        alike = self._by_content.get(entry.item_digest or folded(entry.item_text), {})
        if entry.item_digest and entry.item_id in alike:
            return alike[entry.item_id]
        if len(alike) <= 1:
            return next(iter(alike.values()), None)
        # Among rows with the same words, the number may be an id or a place.
        at_place = self._ids_by_place.get(entry.item_id, "")
        named = [each for each in {entry.item_id, at_place} if each in alike]
        if len(named) != 1:
            raise ValueError(f"several items of {self.pack.name} have its words")
        return alike[named[0]]

    def _by_trusted_id(self, entry: Entry) -> Item | None:
        """The item with the entry's id, unless the entry's prompt asks another question.

        Most tools number any questions from 1, so a prompt must also hold the item's labels.
        """
        item = self.by_id(entry.item_id) if entry.item_id != entry.source_id else None
        item = item or self._by_source_id(entry.source_id)
        if not item or not entry.prompt:
            return item
        if entry.logged_item:
            return item if _same_options(item, entry.logged_item) else None
        text = words(f"{entry.prompt} {entry.reply}")
        return item if item.media or all(x in text for x in _words_of(item).labels) else None

    @cached_property
    def _by_content(self) -> dict[str, dict[str, Item]]:
        """For each item's words, and for each digest (hash of an item), those items by id."""
        items: dict[str, dict[str, Item]] = defaultdict(dict)
        for item in self.pack.items:
            items[item.digest][item.id] = item
            items[folded(item.scene or item.question)][item.id] = item
        return items

    @cached_property
    def _loose_ids(self) -> dict[str | Decimal, list[Item]]:
        items = defaultdict(list)
        for item in self.pack.items:
            items[_loose_id(item.id)].append(item)
        return items

    @cached_property
    def _ids_by_place(self) -> dict[str, str]:
        return {row_id(number): item.id for number, item in enumerate(self.pack.items, start=1)}

    @cached_property
    def _source_ids(self) -> dict[str, list[Item]]:
        items = defaultdict(list)
        for item in self.pack.items:
            for form in _endings_of(item):
                items[form].append(item)
        return items

    @cached_property
    def _ids_in_tags(self) -> dict[str, Item]:
        """The items by a tag such as `utt_id`, if they have no ids but their row numbers.

        The tag must differ on every item. Numbers are left out, since they may match by chance.
        """
        items = self.pack.items
        for tag in items[0].tags if self._has_row_ids else ():
            if tag.lower().endswith((" id", "_id")):
                by_value = {folded(item.tags.get(tag, "")): item for item in items}
                has_numbers = any(isinstance(_loose_id(value), Decimal) for value in by_value)
                if len(by_value) == len(items) and "" not in by_value and not has_numbers:
                    return by_value
        return {}

    @cached_property
    def _by_rarest_word(self) -> dict[str, list[_ItemWords]]:
        """The items under their rarest words, so that a prompt is compared with only a few."""
        wordings = [each for each in map(_words_of, self.pack.items) if each.scene]
        vocabularies = [set("".join(each.scene).split()) for each in wordings]
        counts = Counter(word for vocabulary in vocabularies for word in vocabulary)
        index = defaultdict(list)
        for wording, vocabulary in zip(wordings, vocabularies, strict=True):
            index[min(vocabulary, key=counts.__getitem__)].append(wording)
        return index

    def _best_fits(self, prompt: str, logged: Item | None) -> dict[str, Item]:
        """By id, the items with the highest `_fit` to the prompt."""
        asked = words(logged.question if logged else prompt)
        fits: dict[tuple[int, int], dict[str, Item]] = defaultdict(dict)
        for word in set(asked.split()):
            for wording in self._by_rarest_word.get(word, ()):
                if fit := _fit(wording, asked, logged):
                    fits[fit][wording.item.id] = wording.item
        return fits[max(fits)] if fits else {}


def _same_options(item: Item, logged: Item) -> bool:
    lists = list(item.options.values())
    return len(lists) == 1 and bool(arrangement(lists[0], logged.option_labels[0]))


def _is_copy(item: Item, logged: Item) -> bool:
    """Whether the pack's item is just the question and the options of the item in a log."""
    shows_more = item.text or item.turns or item.media
    return not shows_more and item.question == logged.question and _same_options(item, logged)


def _fit(wording: _ItemWords, asked: str, logged: Item | None) -> tuple[int, int] | None:
    """How well an item fits a prompt, or None if the prompt does not hold the item.

    An item that ends later in the prompt fits better, since examples come first. Among items that
    end at one place, the longer fits better.
    """
    item, scene, question, labels = wording
    if not all(text in asked for text in scene):
        return None
    length = sum(map(len, scene))
    if logged:
        # An item that is only a question must be the whole logged question, not a part of it.
        if not _same_options(item, logged) or (scene == [question] and question != asked):
            return None
    elif (not item.options or length < _DISTINCTIVE_LENGTH) and not all(x in asked for x in labels):
        return None
    end = asked.rfind(scene[-1]) + len(scene[-1])
    return end, length + sum(len(text) for text in (question, *labels) if text in asked)
