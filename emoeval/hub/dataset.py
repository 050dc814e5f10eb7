"""Push packs and runs to a Hub dataset, and pull them from one. A pull installs all or nothing.

A dataset is laid out as a workspace: `packs/<pack>/` and `runs/<pack>/<run>.jsonl`.
"""

import filecmp
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from huggingface_hub.utils.tqdm import disable_progress_bars

from emoeval.analysis.audience import OWNER, VISITORS, Audience, shared_answer
from emoeval.analysis.privacy import public_header, public_pack
from emoeval.errors import EmoevalError, unknown
from emoeval.hub.repos import Repo, RepoListing
from emoeval.hub.upload import Upload, UploadContents, UploadEntry, content_size
from emoeval.imports import limits
from emoeval.imports.media import is_media
from emoeval.imports.own_packs import is_reserved
from emoeval.imports.report import Status
from emoeval.kinds import Pack
from emoeval.records import Run, slug
from emoeval.sources.catalogue import pack_folder
from emoeval.store.changes import change
from emoeval.store.editions import tie_answers
from emoeval.store.pack_files import HEADER, ITEMS, MEDIA, read_pack, write_pack
from emoeval.store.pack_media import PackMedia
from emoeval.store.run_files import read_run, write_run
from emoeval.store.workspace import Workspace

LARGEST_DATASET = 4 * limits.ARCHIVE_BYTES
_NAME = r"\w[\w.-]{0,119}"
_PACK_FILE = re.compile(rf"packs/({_NAME})/(?:pack\.json|items\.jsonl|media/.+)")
_RUN_FILE = re.compile(rf"runs/({_NAME})/{_NAME}\.jsonl")
_CARD = """---
tags: [emoeval]
viewer: false
---

Packs and runs for emoeval. Each pack's `pack.json` gives its licence and credit.

    emoeval pull {name}
    emoeval push {name} --run PACK/RUN
"""
_PULLED_FROM = "pulled_from"  # among a run's settings: the dataset, as OWNER/NAME


def _pack_of(path: str) -> str | None:
    """The pack that a dataset's file belongs to or answers. None for any other file."""
    found = _PACK_FILE.fullmatch(path) or _RUN_FILE.fullmatch(path)
    return found[1] if found else None


def _check_files(repo: Repo, sizes: Mapping[str, int]) -> None:
    """Check the paths and sizes of a dataset's files, before they are sent or downloaded."""
    try:
        limits.check_count("files", len(sizes), limits.FILES)
        limits.check_bytes("the whole", sum(sizes.values()), LARGEST_DATASET)
        for path, length in sizes.items():
            steps = path.split("/")
            if not _pack_of(path) or {"", ".", ".."} & {*steps} or re.search(r"[\\:\0]", path):
                raise ValueError(f"{path!r} is not a path that every system can hold")
            if steps[0] == "packs" and is_reserved(steps[1]):
                raise ValueError(f"{steps[1]} is one of emoeval's packs, so only runs can join it")
            is_clip = steps[2] == "media"
            limits.check_bytes(path, length, limits.ARCHIVE_BYTES if is_clip else limits.FILE_BYTES)
    except ValueError as error:
        raise EmoevalError(f"The {repo.title}: {error}.") from error


def _download(repo: Repo, listing: RepoListing, paths: Sequence[str], workspace: Workspace) -> Path:
    """Check and download some of a dataset's files. Returns the local copy of its root."""
    _check_files(repo, {path: listing.sizes[path] for path in paths})
    disable_progress_bars()  # or each clip would print its own bar
    downloaded = repo.download(paths, listing.commit, cache_dir=workspace.cache / "hub")
    return downloaded[0].parents[paths[0].count("/")]


def dataset_upload(workspace: Workspace, repo: Repo, audience: Audience, private: bool) -> Upload:
    """What to send so that the dataset holds the packs and runs shared with this audience."""
    listing = repo.listing_unless_new()
    # Others' runs depend on the dataset's copy of a pack, so keep it unless --pack names the pack.
    unnamed = [name for name in workspace.pack_folders() if name not in audience.shared]
    present = listing.sizes if listing else {}
    kept = [name for name in unnamed if f"packs/{name}/{HEADER}" in present]
    outgoing = UploadContents(workspace, audience, skipped=[*filter(is_reserved, unnamed), *kept])
    for pack in outgoing.packs:
        if listing and pack.name in kept:
            _check_same_items(repo, listing, pack, workspace)
    entries = outgoing.entries
    sizes = {path: content_size(each) for entry in entries for path, each in entry.files.items()}
    _check_files(repo, sizes)
    pull_request = bool(listing) and not repo.may_write()
    if pull_request and repo.is_own:
        raise EmoevalError(repo.no_rights_message)
    if not listing:
        card = _CARD.format(name=repo.name).encode()
        entries = [*entries, UploadEntry("card", "README.md", "how to use it", {"README.md": card})]
    cleared = tuple(f"packs/{entry.name}/" for entry in entries if entry.kind == "pack")
    return Upload(repo, listing, entries, outgoing.warnings, cleared, private, pull_request)


def _check_same_items(repo: Repo, listing: RepoListing, ours: Pack, workspace: Workspace) -> None:
    paths = {f"packs/{ours.name}/{name}" for name in (HEADER, ITEMS)} & listing.sizes.keys()
    root = _download(repo, listing, sorted(paths), workspace)
    try:
        theirs = read_pack(root / "packs" / ours.name)
    except EmoevalError as error:
        raise EmoevalError(str(error).replace(str(root), repo.name)) from error
    if public_pack(theirs).model_dump(include={"items"}) != ours.model_dump(include={"items"}):
        raise EmoevalError(
            f"The items of your pack {ours.name} differ from those in {repo.name}. Take theirs "
            f"with `emoeval pull {repo.name} --pack {ours.name} --replace`, or add "
            f"--pack {ours.name} to send yours."
        )


class Arrival(NamedTuple):
    """What a pull did with one of the dataset's packs or runs."""

    kind: Literal["pack", "run"]
    name: str
    status: Status


@dataclass
class Pull:
    """One pull from a dataset. `take` does the work, and fills the last three fields."""

    workspace: Workspace
    repo: Repo
    replace: bool  # whether a different pack of the same name may replace an installed one
    commit: str = ""
    arrivals: list[Arrival] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def take(self, packs: Sequence[str], revision: str | None) -> None:
        """Install these packs and their runs, or all that the dataset has if none is named."""
        listing = self.repo.listing(revision)
        self.commit, files = listing.commit, self._files_to_pull(listing.sizes, packs)
        root = _download(self.repo, listing, files, self.workspace)

        def with_hub_paths(message: object) -> str:
            """The message, with the dataset's name in place of the folder of its download."""
            return str(message).replace(str(root), self.repo.name)

        try:
            with change(self.workspace.home) as made:
                for name in sorted({str(_pack_of(path)) for path in files}):
                    if any(path.startswith(f"packs/{name}/") for path in files):
                        pack = self._stage_pack(root / "packs" / name, made.staging)
                    else:
                        pack = read_pack(pack_folder(self.workspace, name))
                    runs = [root / path for path in files if path.startswith(f"runs/{name}/")]
                    self._stage_runs(pack, runs, made.staging)
                    tie_answers(made, pack)
        except EmoevalError as error:
            raise EmoevalError(f"Nothing was pulled. {with_hub_paths(error)}") from error
        self.warnings = [f"Left out: {with_hub_paths(message)}" for message in self.warnings]

    def _files_to_pull(self, paths: Collection[str], packs: Sequence[str]) -> list[str]:
        """The paths of the files that belong to these packs, or to any pack if none is named."""
        offered = {name for name in map(_pack_of, paths) if name}
        if not offered:
            raise EmoevalError(f"The {self.repo.title} holds no emoeval packs or runs.")
        for name in {*packs} - offered:
            raise unknown(f"{self.repo.name} pack", name, offered)
        return [path for path in paths if _pack_of(path) in (packs or offered)]

    def _stage_pack(self, folder: Path, staging: Path) -> Pack:
        """Check a downloaded pack, and write it to `staging` unless the workspace has it."""
        pack = read_pack(folder)
        media = dict(PackMedia(folder, pack))
        for name, path in media.items():
            if not (is_media(path) and path.is_file()):
                raise EmoevalError(f"{folder / MEDIA / name} is missing, or is no clip or picture.")
        # Compare names in lower case, since some file systems ignore case.
        folders = [*self.workspace.pack_folders().values(), *staging.glob("packs/*")]
        old = next((each for each in folders if each.name.lower() == pack.name.lower()), None)
        status: Status = "updated" if old else "added"
        if old and _is_same_pack(self.workspace, old, pack, media):
            status = "unchanged"
        elif old and old.name != pack.name:
            raise EmoevalError(f"The packs {old.name} and {pack.name} differ only in case.")
        elif old and not self.replace:
            raise EmoevalError(
                f"Your pack {old.name} differs from that in {self.repo.name}. "
                "--replace takes theirs, and keeps your runs."
            )
        else:
            write_pack(staging / "packs" / pack.name, pack, media)
        self.arrivals.append(Arrival("pack", pack.name, status))
        return pack

    def _stage_runs(self, pack: Pack, paths: Sequence[Path], staging: Path) -> None:
        """Write the downloaded runs to `staging`, except those that the workspace already has."""
        installed, own_folder = {}, self.workspace.own_runs(pack.name)
        for path in reversed(self.workspace.run_files(pack.name) if paths else []):
            with suppress(EmoevalError):  # a damaged local run must not stop the pull
                installed[slug(path.stem)] = read_run(path, pack)[0]
        contents = {run.id: _run_content(run) for run in installed.values()}
        # A downloaded run is skipped if a `local` run has all its answers, as after a push. Runs
        # from an earlier pull are not `local`, since this pull may be about to change them.
        local = [run.id for run in installed.values() if not self._was_pulled(run)]
        for path in paths:
            theirs, damage = read_run(path, pack)
            if not theirs.answers:
                raise EmoevalError(" ".join([f"{path} has no answers to {pack.name}.", *damage]))
            self.warnings += damage
            run, content = self._marked_as_pulled(theirs), _run_content(theirs)
            status: Status = "updated" if run.id in installed else "added"
            originals = [run_id for run_id in local if content <= contents[run_id]]
            if contents.get(run.id) == content:
                status = "unchanged"
            elif status == "added" and originals:
                run, status = installed[originals[0]], "unchanged"
            elif (staging / "runs" / pack.name / f"{run.id}.jsonl").exists() or (
                status == "updated" and not self._was_pulled(installed[run.id])
            ):
                raise EmoevalError(f"{path}: another run has the name {run.id}. Rename one.")
            elif status == "added" and (own_folder / f"{run.id}.jsonl").exists():
                raise EmoevalError(f"{own_folder / run.id}.jsonl is damaged, or of a newer format.")
            else:
                write_run(staging / "runs" / pack.name, run)
            self.arrivals.append(Arrival("run", f"{pack.name}/{run.id}", status))

    def _was_pulled(self, run: Run) -> bool:
        """Whether an earlier pull of this dataset brought the run."""
        if _PULLED_FROM in run.settings:
            return str(run.settings[_PULLED_FROM]) == self.repo.name
        # Earlier releases did not store `_PULLED_FROM`, so go by the run's id and variant.
        has_our_id = run.id.endswith(slug(f"from {self.repo.name}"))
        return has_our_id and run.variant.endswith(f"from {self.repo.owner}")

    def _marked_as_pulled(self, run: Run) -> Run:
        """The run under an id that names the dataset, so that `emoeval run` never resumes it."""
        note = f"Pulled from the Hub {self.repo.title} at {self.commit[:7]}. {run.note}"
        return run.model_copy(
            update={
                "id": slug(f"{run.id} from {self.repo.name}"),
                "variant": ", ".join(filter(None, [run.variant, f"from {self.repo.owner}"])),
                "origin": "human" if run.origin == "human" else "imported",
                "note": note.strip(),
                "settings": run.settings | {_PULLED_FROM: self.repo.name},
            }
        )


def _run_content(run: Run) -> set[str]:
    """A run's model and answers, in a form that pushing and pulling leave unchanged."""
    answers = (shared_answer(run, answer).model_dump_json() for answer in run.answers)
    return {public_header(run).model, *answers}


def _is_same_pack(workspace: Workspace, folder: Path, pack: Pack, media: dict[str, Path]) -> bool:
    """Whether a downloaded pack equals the one in `folder`, as stored or as `push` sends it."""
    for audience in (OWNER, VISITORS):
        with suppress(EmoevalError, OSError):  # our pack is damaged, and so differs
            ours = audience.media(workspace, folder, pack)
            if audience.read_pack(folder).model_dump() == pack.model_dump() and all(
                filecmp.cmp(path, ours[name], shallow=False) for name, path in media.items()
            ):
                return True
    return False
