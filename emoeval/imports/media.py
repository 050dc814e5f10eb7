"""Find and check the file that an item names, and give it a name that says nothing of the label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from glob import escape
from hashlib import file_digest
from pathlib import Path, PurePath, PureWindowsPath

from emoeval.formatting import listed
from emoeval.imports import limits
from emoeval.imports.files import File
from emoeval.imports.text import folded
from emoeval.media.contents import MediaKind, check_whole, media_kind
from emoeval.media.decoding import BadMedia
from emoeval.records import Media, leaves_folder

KINDS: dict[str, MediaKind] = {
    **dict.fromkeys((".mp4", ".m4v", ".mov", ".webm", ".avi", ".mkv", ".flv", ".wmv"), "video"),
    **dict.fromkeys((".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus"), "audio"),
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".gif", ".webp"), "image"),
}


def is_media(path: PurePath) -> bool:
    return path.suffix.lower() in KINDS


def _folded_parts(path: PurePath) -> tuple[str, ...]:
    return tuple(map(folded, path.parts))


class MediaFinder:
    """Finds the media of one pack, whose rows may come from several tables."""

    def __init__(self, files: Iterable[File]) -> None:
        self.by_pack_name: dict[str, Path] = {}  # each file that was added, by its name in the pack
        self.by_cell: dict[str, Path] = {}  # the same files, by their names in the table
        self._imported: dict[str, list[File]] = defaultdict(list)  # by file name in lower case
        self._first_asked_as: dict[Path, PureWindowsPath] = {}
        self._last_endings: list[str] = []
        for file in files:
            self._imported[folded(file.path.name)].append(file)

    def add(self, paths: list[Path], cell: str) -> Media:
        """Add the media of a table's cell to the pack. The `paths` must be copies of one file."""
        names = {_opaque_name(path) for path in paths}
        if len(names) > 1:
            raise ValueError(f"{len(names)} different files are named {cell!r}; add its folder")
        name = names.pop()
        self.by_pack_name[name] = self.by_cell[cell] = paths[0]
        return Media(kind=_kind_of_file(paths[0]), file=name)

    def paths_named(self, table: File, cell: str) -> list[Path]:
        """The files that a table's cell may name, with or without their ending. Raises if none."""
        if leaves_folder(cell) and table.frame is None:
            raise ValueError(f"the media {cell!r} is outside the table's folder; move it there")
        has_ending = is_media(PureWindowsPath(cell))
        # A table's clips mostly share an ending, so the previous clip's ending is tried first.
        for endings in [[""]] if has_ending else [self._last_endings, list(KINDS)]:
            found = {x: paths for x in endings if (paths := self._paths_of(table, cell + x))}
            if len(found) > 1:
                raise ValueError(f"the media {cell!r} is there as {listed(list(found))}; say which")
            if found:
                self._last_endings = list(found)
                return found.popitem()[1]
        if not has_ending and PureWindowsPath(cell).suffix:
            raise ValueError(f"the media {cell!r} is none of {', '.join(KINDS)}; convert it")
        if table.frame is not None:
            raise ValueError(f"there is no file {cell!r}")
        raise ValueError(
            f"the media {cell!r} is not beside the table, nor among the files given with it; "
            "to go without clips, take that column for the id"
        )

    def _paths_of(self, table: File, name: str) -> list[Path]:
        """The files of this name: beside the table, in the import, or one folder further down."""
        if table.frame is not None:
            return [path] if (path := Path(name).expanduser()).is_file() else []
        wanted, folder = PureWindowsPath(name), table.path.parent
        return (
            _files_under(folder, wanted)
            or self._among_imported(wanted)
            or _files_under(folder, wanted, "*/")
        )

    def _among_imported(self, wanted: PureWindowsPath) -> list[Path]:
        """The files of this import whose paths end as `wanted` does."""
        namesakes = self._imported[folded(wanted.name)]
        tail = _folded_parts(wanted)
        if whole := [f.path for f in namesakes if _folded_parts(f.path)[-len(tail) :] == tail]:
            return whole
        # Files dropped on a page lose their folders, so only the name is left to go by.
        loose = [file.path for file in namesakes if file.chosen]
        asked_as = {self._first_asked_as.setdefault(path, wanted) for path in loose}
        if len(loose) > 1 or asked_as - {wanted}:
            raise ValueError(
                f"several media files are named {wanted.name!r}; zip them with their folders"
            )
        return loose


def _files_under(folder: Path, wanted: PureWindowsPath, under: str = "") -> list[Path]:
    """The files at the path `wanted` in the folder, or in its subfolders that match `under`."""
    paths = [path for path in folder.glob(under + escape(wanted.as_posix())) if path.is_file()]
    if not all(path.resolve().is_relative_to(folder.resolve()) for path in paths):
        raise ValueError(
            f"the media {wanted.as_posix()!r} links outside the table's folder; copy it there"
        )
    return paths


def damage_remarks(clips: Mapping[str, Path]) -> list[str]:
    """One remark for each kind of damage, under the names by which the user knows the files."""
    damaged: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, path in clips.items():
        try:
            check_whole(path)
        except BadMedia as error:
            damaged[error.fault, error.remedy].append(name)
    remarks = []
    for (fault, remedy), names in damaged.items():
        subject = f"Each of {listed(names)}" if len(names) > 1 else names[0]
        remarks.append(f"{subject} {fault}. {remedy}, and import again.")
    return remarks


def _kind_of_file(path: Path) -> MediaKind:
    try:
        return media_kind(path)
    except BadMedia:
        return KINDS[path.suffix.lower()]


def _opaque_name(path: Path) -> str:
    """A name made from the file's content, since its own name may give the label away."""
    size = path.stat().st_size
    if not size:
        raise ValueError(f"the media {path.name!r} is an empty file")
    limits.check_bytes(path.name, size, limits.ARCHIVE_BYTES)
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()[:16] + path.suffix.lower()
