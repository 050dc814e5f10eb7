"""What is about to go to the Hub, for the user to see before it does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.hub.outgoing import UploadEntry
from emoeval.hub.repos import Files, Repo, RepoListing

MOST_IN_A_COMMIT = 25_000
MOST_IN_A_FOLDER = 10_000


def size(content: Path | bytes) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


@dataclass(frozen=True)
class Upload:
    repo: Repo
    there: RepoListing | None  # None if the repository is yet to be created
    entries: Sequence[UploadEntry]
    warnings: Sequence[str]
    cleared: tuple[str, ...]  # the folders in which whatever is not sent is removed
    private: bool
    pull_request: bool = False
    on_zero_gpu: Files = field(default_factory=dict)  # what a Space on that hardware gets instead

    def __post_init__(self) -> None:
        files = self.files
        [(folder, most)] = Counter(path.rpartition("/")[0] for path in files).most_common(1)
        if len(files) > MOST_IN_A_COMMIT or most > MOST_IN_A_FOLDER:
            raise EmoevalError(
                f"That is {len(files):,} files, {most:,} of them in {folder}. The Hub takes "
                f"{MOST_IN_A_COMMIT:,} at once and {MOST_IN_A_FOLDER:,} in a folder. Send fewer."
            )
        if self.private and self.there and not self.there.private:
            raise EmoevalError(
                f"The {self.repo.title} is already public. Make it private at "
                f"{self.repo.url}/settings, or leave out --private."
            )

    @property
    def files(self) -> Files:
        return {path: content for entry in self.entries for path, content in entry.files.items()}

    @property
    def removed(self) -> list[str]:
        gone = self.there.sizes.keys() - self.files.keys() if self.there else ()
        return sorted(path for path in gone if path.startswith(self.cleared))

    @property
    def action(self) -> str:
        if not self.there:
            return f"Create the {'private' if self.private else 'public'} {self.repo.title}"
        return (
            f"{'Open a pull request on' if self.pull_request else 'Update'} the {self.repo.title}"
        )

    def replaces(self, entry: UploadEntry) -> bool:
        return bool(self.there and self.there.sizes.keys() & entry.files.keys())

    def send(self) -> tuple[str, str]:
        """Returns where to see the result, and a Space's hardware."""
        hardware = self.there.hardware if self.there else self.repo.create(self.private)
        files = self.files | (self.on_zero_gpu if hardware.startswith("zero") else {})
        message = f"Send {listed([entry.name for entry in self.entries])}"
        return self.repo.commit(files, self.removed, message, self.pull_request), hardware
