"""The user's own packs: their names, their headers, and what they were made from."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from emoeval import resources
from emoeval.errors import EmoevalError
from emoeval.imports.text import folded, words
from emoeval.kinds import Item, Pack
from emoeval.kinds.pack import kind_of
from emoeval.records import Record, Turn, slug
from emoeval.sources.catalogue import SOURCES
from emoeval.store.lines import header_json, read_record
from emoeval.store.pack_files import read_pack

_LONGEST_NAME = 120  # in bytes, which is what file systems count
# Items that share such a tag are not independent. A speaker is preferred to a dialogue.
_CLUSTERS = (
    re.compile(r"(?:speaker|spkr?|actor|talker|participant) ?(?:id|name)?"),
    re.compile(r"(?:dialogue|dialog|conversation|session) ?(?:id)?|video ?id"),
)
# IEMOCAP has no column of speakers. Ses01F_impro01_M003 is said by the man of session 1.
_IEMOCAP_CLIP = re.compile(r"(Ses0\d)[FM]_(?:impro|script)\w+_([FM])\d{3}")
_ENOUGH_ITEMS = 20  # to tell whether a tag predicts the reference
_ORIGIN = "origin.json"  # in the folder of a pack that was made from a log


class _PackOrigin(Record):
    task: str


def write_task(folder: Path, task: str) -> None:
    """Record that the pack in this folder holds the questions of another tool's task."""
    (folder / _ORIGIN).write_bytes(header_json(_PackOrigin(task=task), set()).encode())


def was_made_from_task(folder: Path, pack: Pack, task: str) -> bool:
    """Whether the pack holds this task's questions, so that a later log may add to them."""
    if (folder / _ORIGIN).exists():
        return read_record(folder / _ORIGIN, _PackOrigin).task == task
    # Releases that wrote no origin.json kept the task only in this sentence.
    return pack.description == f"The questions of the task {task}, as its log gives them."


def readable_pack(folder: Path | None) -> Pack | None:
    """The pack in this folder. None if there is none, or if it is damaged."""
    with suppress(EmoevalError):
        return read_pack(folder) if folder else None
    return None


def file_name(name: str) -> str:
    """The name made safe for a file, and short enough."""
    return slug(slug(name).encode()[:_LONGEST_NAME].decode(errors="ignore"))


def pack_name(title: str) -> str:
    return file_name(title.lower().replace("_", "-"))


def chosen_pack_name(name: str | None, title: str) -> str:
    """The name that the user asked for, if it is a valid one; or else a name made of the title."""
    if name and name != file_name(name):
        raise EmoevalError(f"{name!r} cannot be a pack's name. Try {pack_name(name)}.")
    return name or pack_name(title)


def new_pack(name: str | None, title: str, items: Sequence[Item], **header: Any) -> Pack:
    """A pack of these items. What `header` does not give is worked out from the items."""
    items = _with_iemocap_speakers(_with_one_spelling(items))
    usual = {
        "title": name or title,
        "metric": kind_of(items[0]).scoring_rules[0],
        "spoilers": _spoiler_tags(items),
        "cluster": _cluster_tag(items),
    }
    return Pack(name=chosen_pack_name(name, title), items=tuple(items), **usual | header)


def _with_one_spelling(items: Sequence[Item]) -> list[Item]:
    """The items with one spelling for each tag's value, and for each speaker in an item.

    "Ada" and "ada " are one actor. As two, they would count as independent of each other.
    """
    values: dict[tuple[str, str], str] = {}
    spelled = []
    for item in items:
        tags = {tag: values.setdefault((tag, folded(x)), x) for tag, x in item.tags.items()}
        speakers = {folded(turn.speaker): turn.speaker for turn in reversed(item.turns)}
        turns = tuple(Turn(speaker=speakers[folded(x.speaker)], text=x.text) for x in item.turns)
        subject = speakers.get(folded(item.subject), item.subject)
        if (tags, turns, subject) == (item.tags, item.turns, item.subject):
            spelled.append(item)
        else:
            update = {"tags": tags, "turns": turns, "subject": subject}
            spelled.append(item.model_copy(update=update))
    return spelled


def _with_iemocap_speakers(items: list[Item]) -> list[Item]:
    """The items with the tag `speaker`, if they lack one and are all named as IEMOCAP's clips."""
    names = [_IEMOCAP_CLIP.search(item.source_id or item.id) for item in items]
    speakers = [name[1] + name[2] for name in names if name]
    if len(speakers) < len(items) or _CLUSTERS[0].fullmatch(_cluster_tag(items).lower()):
        return items
    return [
        item.model_copy(update={"tags": {"speaker": speaker, **item.tags}})
        for item, speaker in zip(items, speakers, strict=True)
    ]


def _cluster_tag(items: Sequence[Item]) -> str:
    """The tag whose items are not independent, such as the speaker. Empty if there is none."""
    values = defaultdict(set)
    for item in items:
        for tag, value in item.tags.items():
            values[tag].add(value)
    varying = [tag for tag in values if len(values[tag]) > 1]
    return next((tag for form in _CLUSTERS for tag in varying if form.fullmatch(tag.lower())), "")


def is_reserved(name: str) -> bool:
    """Whether a public pack or a starter pack has this name."""
    # Some file systems ignore case.
    return name.lower() in (*SOURCES, *(folder.name for folder in resources.PACKS.iterdir()))


def _spoiler_tags(items: Sequence[Item]) -> tuple[str, ...]:
    """The tags that give answers away: by naming the right label, or else by predicting it."""
    spells_answer = defaultdict(list)
    for item in items:
        for tag, value in item.tags.items():
            spells_answer[tag].append(any(words(key) in words(value) for key in item.right_labels))
    spelling = [tag for tag, flags in spells_answer.items() if 2 * sum(flags) > len(flags)]
    predicting = [tag for tag in spells_answer if _predicts(tag, items)]
    return tuple(dict.fromkeys(spelling + predicting))


def _predicts(tag: str, items: Sequence[Item]) -> bool:
    """Whether guessing by the tag avoids a third of the mistakes of the best constant guess."""
    by_value: dict[str | None, Counter[Hashable]] = defaultdict(Counter)
    for item in items:
        by_value[item.tags.get(tag)][tuple(item.right_labels)] += 1
    right_without_tag = max(Counter(tuple(item.right_labels) for item in items).values())
    right_with_tag = sum(max(counts.values()) for counts in by_value.values())
    has_enough_items = len(items) >= min(_ENOUGH_ITEMS, 2 * len(by_value))
    return (
        has_enough_items
        and 3 * (right_with_tag - right_without_tag) > len(items) - right_without_tag
    )


def under_old_header(old: Pack, new: Pack) -> Pack:
    """The new items under the old header, to which the user may have added a licence or credit."""
    if old.kind != new.kind:
        return new
    spoilers = tuple(dict.fromkeys((*old.spoilers, *new.spoilers)))
    header = old.model_dump(exclude={"items"}) | {"spoilers": spoilers, "items": new.items}
    header |= {name: getattr(old, name) or getattr(new, name) for name in ("voters", "cluster")}
    if "scale" in new.model_fields_set:
        header |= {"scale": new.scale, "metric": new.metric}
    return Pack.model_validate(header)
