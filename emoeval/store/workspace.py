"""The user's folder of packs and runs, seen together with those that ship with emoeval."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from emoeval import resources
from emoeval.kinds import Pack
from emoeval.records import Judge, Run
from emoeval.store.changes import change, finish_change
from emoeval.store.disk import folder_stamp
from emoeval.store.editions import tie_answers
from emoeval.store.lines import write_log
from emoeval.store.notebook import Notebook
from emoeval.store.pack_files import HEADER, find_pack, write_pack
from emoeval.store.run_files import find_run_files, find_runs_by_id, write_run

TAGS = "tags"


def _default_home() -> Path:
    home = os.environ.get("EMOEVAL_HOME") or user_data_path("emoeval", appauthor=False)
    return Path(home).expanduser().absolute()


@dataclass(frozen=True)
class Workspace:
    """Each method that finds files first finishes any write that a killed process left."""

    home: Path = field(default_factory=_default_home)

    @property
    def cache(self) -> Path:
        """Anything in here may be deleted at any time."""
        return self.home / "cache"

    @property
    def notebook(self) -> Notebook:
        finish_change(self.home)
        return Notebook(self.home)

    def pack_folders(self) -> dict[str, Path]:
        """Each pack's folder by name, the shipped packs first."""
        finish_change(self.home)
        return {
            header.parent.name: header.parent
            for root in (resources.PACKS, self.home / "packs")
            for header in sorted(root.glob(f"*/{HEADER}"))
        }

    def pack_folder(self, name: str) -> Path | None:
        """The folder of one pack, which is quicker to find than all of `pack_folders`."""
        finish_change(self.home)
        return find_pack(self.home, name)

    def owns(self, pack_folder: Path) -> bool:
        """False for a pack that ships with emoeval."""
        return pack_folder.parent == self.home / "packs"

    def own_runs(self, pack: str) -> Path:
        """The user's runs are kept apart from the pack, so that reinstalling cannot touch them."""
        return self.home / "runs" / pack

    def run_files(self, pack: str) -> list[Path]:
        finish_change(self.home)
        return find_run_files(self.home, pack)

    def runs_by_id(self, pack: str) -> dict[str, Path]:
        finish_change(self.home)
        return find_runs_by_id(self.home, pack)

    def own_verdicts(self, pack: str) -> Path:
        return self.home / "verdicts" / pack

    def verdict_folders(self, pack: str) -> tuple[Path, ...]:
        return resources.VERDICTS / pack, self.own_verdicts(pack)

    def own_readings(self, pack: str) -> Path:
        """The folder of the verdicts in which a judge says what an unreadable reply chose."""
        return self.own_verdicts(pack) / "readings"

    def own_tags(self, pack: str) -> Path:
        """The folder of the verdicts in which a model tags errors."""
        return self.own_verdicts(pack) / TAGS

    def public_tag_folders(self, pack: str) -> tuple[Path, ...]:
        """The folders of the models' tags that ship with emoeval, or were installed with a pack."""
        return resources.VERDICTS / pack / TAGS, self.home / "packs" / pack / TAGS

    def own_folders(self, pack: str) -> tuple[Path, ...]:
        """Every folder of the user's runs and verdicts on a pack."""
        verdicts = self.own_verdicts(pack), self.own_readings(pack), self.own_tags(pack)
        return self.own_runs(pack), *verdicts

    def stamp(self, pack: str) -> Hashable:
        """A value that changes when the pack, its runs or their verdicts change."""
        installed = self.home / "packs" / pack
        own = self.own_folders(pack)
        return tuple(folder_stamp(folder) for folder in (installed, installed / "runs", *own))

    def install(
        self,
        pack: Pack,
        runs: Iterable[Run],
        media: Mapping[str, Path],
        taggers: Iterable[Judge] = (),
    ) -> None:
        """Add or replace a pack, whole or not at all. `taggers` hold published error tags."""
        with change(self.home) as prepared:
            folder = prepared.staged(self.home / "packs" / pack.name)
            write_pack(folder, pack, media)
            tie_answers(prepared, pack)
            for run in runs:
                write_run(folder / "runs", run)
            for tagger in taggers:
                write_log(folder / TAGS, tagger, tagger.verdicts)
