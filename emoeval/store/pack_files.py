"""A pack's folder: `pack.json`, `items.jsonl` and `media/`."""

import os
import shutil
from collections.abc import Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from sys import intern
from typing import Any

from emoeval import resources
from emoeval.errors import EmoevalError, cause
from emoeval.kinds import Item, Pack
from emoeval.records import Record
from emoeval.store.disk import file_stamp
from emoeval.store.lines import header_json, numbered_lines, read_record, record_line

HEADER = "pack.json"
ITEMS = "items.jsonl"
MEDIA = "media"


def find_pack(home: Path, name: str) -> Path | None:
    """The folder of the user's pack with this name, or else of the shipped pack."""
    for root in (home / "packs", resources.PACKS):
        # The names are listed, so that they match exactly even on a disk that ignores case.
        with suppress(OSError):
            if name in os.listdir(root) and (root / name / HEADER).exists():  # noqa: PTH208
                return root / name
    return None


def read_header(folder: Path) -> Pack:
    """The pack without its items. The pack takes the name of its folder."""
    return read_record(folder / HEADER, Pack, name=folder.name)


def pack_stamp(folder: Path) -> Hashable:
    """A value that changes when the pack's header or items do."""
    return folder, file_stamp(folder / HEADER), file_stamp(folder / ITEMS)


def count_items(folder: Path) -> int:
    return sum(1 for _ in numbered_lines(folder / ITEMS))


def first_item(folder: Path, header: Pack) -> Item | None:
    """None for a damaged pack. `read_pack` would say what the damage is."""
    with suppress(EmoevalError, ValueError):
        for _, line in numbered_lines(folder / ITEMS):
            return header.kind.item.model_validate_json(line)
    return None


def read_pack(folder: Path) -> Pack:
    """The pack with its items. Any fault raises, because scores on part of a pack would mislead."""
    pack = read_header(folder)
    items: dict[str, Item] = {}
    seen: dict[Hashable, Any] = {}
    for number, line in numbered_lines(folder / ITEMS):
        try:
            item = pack.kind.item.model_validate_json(line)
            item.check_scale(*pack.scale)
            _share_repeated_values(item, seen)
            if items.setdefault(item.id, item) is not item:
                raise ValueError(f"the id {item.id!r} is used twice")
        except ValueError as error:
            raise EmoevalError(f"{folder / ITEMS}, line {number}: {cause(error)}.") from error
    if not items:
        raise EmoevalError(f"{folder / ITEMS} has no items.")
    return pack.model_copy(update={"items": tuple(items.values())})


def _share_repeated_values(item: Item, seen: dict[Hashable, Any]) -> None:
    """Replace a new item's tags, turns and parts by equal objects that earlier items hold.

    Items repeat these so often that sharing them halves the memory of the large public packs.
    """
    fields = vars(item)  # an item is frozen, so its fields cannot be assigned
    tags = {intern(name): intern(value) for name, value in item.tags.items()}
    fields["tags"] = seen.setdefault((*tags, *tags.values()), tags)
    given = item.model_fields_set  # pydantic's set of the fields in the line: 0.7 kB for each item
    object.__setattr__(item, "__pydantic_fields_set__", seen.setdefault(frozenset(given), given))
    for name, value in fields.items():
        if isinstance(value, tuple) and value and isinstance(value[0], Record):
            shared = [seen.setdefault((name, each.model_dump_json()), each) for each in value]
            fields[name] = tuple(shared)


def pack_bytes(pack: Pack) -> dict[str, bytes]:
    """The content of the pack's files, by name, without its media."""
    # Earlier releases refuse unknown fields, so `reported_metric` is written only if it is set.
    left_out = {"name", "items"} if pack.reported_metric else {"name", "items", "reported_metric"}
    return {
        HEADER: header_json(pack, left_out, indent=2).encode(),
        ITEMS: "".join(map(record_line, pack.items)).encode(),
    }


def write_pack(folder: Path, pack: Pack, media: Mapping[str, Path] | None = None) -> None:
    """`media` has the file to copy for each name that the items use."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in (media or {}).items():
        (folder / MEDIA / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / MEDIA / name)
    for name, content in pack_bytes(pack).items():
        (folder / name).write_bytes(content)
