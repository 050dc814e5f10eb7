"""Prepare an upload to the Hub, which the user checks before it is sent.

The upload holds only what visitors to the app would see if the same packs and runs were shared.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from emoeval.analysis.audience import Audience, shared_judge, shared_run
from emoeval.analysis.library import Library
from emoeval.analysis.sharing import licence_objection, own_prompts, tag_columns
from emoeval.errors import EmoevalError
from emoeval.formatting import counted, listed
from emoeval.hub.repos import Repo, RepoFiles, RepoListing
from emoeval.kinds import Pack
from emoeval.store.lines import log_bytes, logs_in
from emoeval.store.pack_files import MEDIA, pack_bytes
from emoeval.store.pack_media import PackMedia
from emoeval.store.run_files import read_judge
from emoeval.store.workspace import Workspace

CLIPS_IN_A_COMMIT = 100  # as the Hub advises: a larger commit can time out
MOST_IN_A_COMMIT = 25_000
MOST_IN_A_FOLDER = 10_000


class UploadEntry(NamedTuple):
    """One line of the list that the user checks: an app, a pack, a run or a judge."""

    kind: str
    name: str
    detail: str
    files: RepoFiles  # laid out as a workspace
    # The owner's free text in these files, by field, for the owner to read before it is sent.
    disclosed: Mapping[str, str] = {}


class UploadContents:
    """The `entries` for the packs and runs that are shared with an audience, and any `warnings`."""

    def __init__(self, workspace: Workspace, audience: Audience, skipped: Collection[str]) -> None:
        """Each run is sent with its pack, unless that pack is `skipped` as already uploaded."""
        self.entries: list[UploadEntry] = []
        self.warnings: list[str] = []
        owners = Library(workspace)
        self._library = owners.seen_by(audience)

        run_files: dict[str, list[Path]] = {}  # of the runs that are shared by name, by pack
        for shared in sorted(audience.shared):
            name, _, run_id = shared.partition("/")
            run_files.setdefault(name, [])
            if run_id:
                run_files[name].append(workspace.runs_by_id(name)[run_id])
        self.packs = [self._library.pack(name) for name in run_files]
        for pack in self.packs:
            named, published = run_files[pack.name], self._published_runs(pack.name)
            if pack.name not in skipped:
                self._add_pack(pack, sorted(published - {*named}), owners.media(pack.name))
            self.entries += [self._run_entry(pack, path) for path in named]
            sends_licensed_work = pack.name not in skipped or published & {*named}
            if sends_licensed_work and (objection := licence_objection(pack)):
                self.warnings.append(f"{objection}. Send it only if you have the right to.")

    def add_verdicts(self) -> None:
        """Add judges' verdicts on the runs that are sent. Verdicts give free replies a score."""
        workspace = self._library.workspace
        sent = {path for entry in self.entries for path in entry.files}
        for pack in self.packs:
            shared = self._library.audience.public_ids(workspace, pack.name)
            public_ids = {
                own_id: public_id
                for own_id, public_id in shared.items()
                if f"runs/{pack.name}/{public_id}.jsonl" in sent
            }
            for path in logs_in(workspace.own_verdicts(pack.name)) if public_ids else ():
                judge = shared_judge(read_judge(path)[0], public_ids)
                if judge.verdicts:
                    name = f"{pack.name}/{judge.id}"
                    files: RepoFiles = {f"verdicts/{name}.jsonl": log_bytes(judge, judge.verdicts)}
                    detail = f"{judge.label}, {counted(len(judge.verdicts), 'verdict')}"
                    self.entries.append(UploadEntry("judge", name, detail, files))

    def _published_runs(self, pack: str) -> set[Path]:
        """The files of the runs that were installed as part of the pack."""
        folder = self._library.workspace.home / "packs" / pack
        return {path for path in self._library.run_files(pack) if path.is_relative_to(folder)}

    def _add_pack(self, pack: Pack, published: list[Path], originals: PackMedia) -> None:
        """Add one entry for the pack, its media without metadata, and these published runs."""
        for path in originals.values():
            if not path.is_file():
                raise EmoevalError(originals.lost or f"{pack.name} lacks {path}. Import it again.")
        contents: RepoFiles = {
            **pack_bytes(pack),
            **{f"{MEDIA}/{name}": path for name, path in self._library.media(pack.name).items()},
        }
        files = {f"packs/{pack.name}/{name}": content for name, content in contents.items()}
        for path in published:
            files |= self._run_entry(pack, path).files
        detail = [counted(len(pack.items), "item"), pack.licence or "no licence"]
        if published:
            detail.append(counted(len(published), "published run"))
        tags = tag_columns(pack)
        disclosed = {"tag columns": ", ".join(tags)} if tags else {}
        self.entries.append(UploadEntry("pack", pack.name, ", ".join(detail), files, disclosed))

    def _run_entry(self, pack: Pack, path: Path) -> UploadEntry:
        run, damage = shared_run(path, pack)
        if not run.answers:
            raise EmoevalError(f"{path} has no answers to send.")
        self.warnings += [f"Left out: {message}" for message in damage]
        name = f"{pack.name}/{run.id}"
        files: RepoFiles = {f"runs/{name}.jsonl": log_bytes(run, run.answers)}
        detail = f"{run.label}, {counted(len(run.answers), 'answer')}"
        return UploadEntry("run", name, detail, files, own_prompts(run))


def content_size(content: Path | bytes) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


@dataclass(frozen=True)
class Upload:
    """An upload that is within the Hub's limits. Nothing is sent until `send` is called."""

    repo: Repo
    existing: RepoListing | None  # what the repository holds now; None if it is yet to be created
    entries: Sequence[UploadEntry]
    warnings: Sequence[str]
    cleared: tuple[str, ...]  # in these folders, each file that is not sent is removed
    private: bool
    pull_request: bool = False
    on_zero_gpu: RepoFiles = field(default_factory=dict)  # sent instead on ZeroGPU hardware

    def __post_init__(self) -> None:
        files = self.files
        [(folder, most)] = Counter(path.rpartition("/")[0] for path in files).most_common(1)
        if len(_split_into_commits(files)[-1]) > MOST_IN_A_COMMIT or most > MOST_IN_A_FOLDER:
            raise EmoevalError(
                f"That is {len(files):,} files, {most:,} of them in {folder}. The Hub takes "
                f"{MOST_IN_A_COMMIT:,} at once and {MOST_IN_A_FOLDER:,} in a folder. Send fewer."
            )
        if self.private and self.existing and not self.existing.private:
            raise EmoevalError(
                f"The {self.repo.title} is already public. Make it private at "
                f"{self.repo.url}/settings, or leave out --private."
            )

    @property
    def files(self) -> RepoFiles:
        return {path: content for entry in self.entries for path, content in entry.files.items()}

    @property
    def removed(self) -> list[str]:
        gone = self.existing.sizes.keys() - self.files.keys() if self.existing else ()
        return sorted(path for path in gone if path.startswith(self.cleared))

    @property
    def action(self) -> str:
        if not self.existing:
            return f"Create the {'private' if self.private else 'public'} {self.repo.title}"
        verb = "Open a pull request on" if self.pull_request else "Update"
        return f"{verb} the {self.repo.title}"

    def replaces(self, entry: UploadEntry) -> bool:
        return bool(self.existing and self.existing.sizes.keys() & entry.files.keys())

    def send(self) -> tuple[str, str]:
        """Send the files. Returns the result's URL, and the hardware if it is a Space."""
        hardware = self.existing.hardware if self.existing else self.repo.create(self.private)
        files = self.files | (self.on_zero_gpu if hardware.startswith("zero") else {})
        message = f"Send {listed([entry.name for entry in self.entries])}"
        url = self.repo.commit(_split_into_commits(files), self.removed, message, self.pull_request)
        return url, hardware


def _split_into_commits(files: RepoFiles) -> list[RepoFiles]:
    """Clips go first, in batches, so an interrupted upload leaves no pack that lacks clips."""
    clips = [path for path in files if is_clip(path)]
    rest, commits = dict(files), []
    for end in range(CLIPS_IN_A_COMMIT, len(clips), CLIPS_IN_A_COMMIT):
        commits.append({path: rest.pop(path) for path in clips[end - CLIPS_IN_A_COMMIT : end]})
    return [*commits, rest]


def is_clip(path: str) -> bool:
    """Whether this path in a dataset or a Space is in a pack's folder of media."""
    return bool(re.match(f"(data/)?packs/[^/]+/{MEDIA}/", path))
