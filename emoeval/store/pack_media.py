"""Where a pack's media is: in its own folder, or left in the download that it came from."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from emoeval.kinds import Item, Pack
from emoeval.records import Record
from emoeval.store.lines import header_json, read_record
from emoeval.store.pack_files import MEDIA

LINKS = "links.json"


class Links(Record):
    """Where the clips are, if an import did not copy them. Symbolic links would fail on Windows."""

    folder: Path
    files: dict[str, str]  # for each name in the pack, the file's path inside the folder

    def path(self, name: str) -> Path | None:
        """None if the name is unknown, or if its file is a link that leads out of the folder."""
        if name not in self.files:
            return None
        try:
            path = (self.folder / self.files[name]).resolve()
        except (OSError, RuntimeError, ValueError):  # a loop of links, or an invalid name
            return None
        return path if path.is_relative_to(self.folder) else None


def read_links(folder: Path) -> Links | None:
    return read_record(folder / LINKS, Links) if (folder / LINKS).exists() else None


def write_links(folder: Path, links: Links) -> None:
    (folder / LINKS).write_bytes(header_json(links, set(), indent=2).encode())


class PackMedia(Mapping[str, Path]):
    """Maps each file name that the pack's items use to its path. Other names are refused."""

    def __init__(self, folder: Path, pack: Pack) -> None:
        self._folder = folder
        self._links = read_links(folder)
        self.is_linked = self._links is not None
        self._names = dict.fromkeys(item.media.file for item in pack.items if item.media)

    @property
    def lost(self) -> str:
        """What to tell the user, if the folder with the clips has gone. Otherwise empty."""
        # Unlike `Path.is_dir`, this gives False for a folder that may not be entered.
        if not self._links or os.path.isdir(self._links.folder):  # noqa: PTH112
            return ""
        return (
            f"The clips of {self._folder.name} were left in {self._links.folder}, which is no "
            "longer there. Import that folder again from its new place; the runs are kept."
        )

    def of(self, item: Item) -> Path | None:
        return self[item.media.file] if item.media else None

    def __getitem__(self, name: str) -> Path:
        if name not in self._names:
            raise KeyError(name)
        linked = self._links.path(name) if self._links else None
        return linked or self._folder / MEDIA / name

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
