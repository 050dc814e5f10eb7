"""Download any Hub dataset for `emoeval import`, which names it as hf:OWNER/NAME[/PART]."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from emoeval.errors import EmoevalError
from emoeval.imports import limits
from emoeval.imports.files import DATA_SUFFIXES
from emoeval.imports.layout import TableLayout
from emoeval.imports.media import is_media
from emoeval.records import leaves_folder, slug
from emoeval.store.workspace import Workspace

_HUB_SOURCE = re.compile(r"hf:(?://datasets/)?(?P<repo>[^/]*(?:/[^/]*)?)/?(?P<part>.*)")


def fetched(
    workspace: Workspace, sources: Iterable[Any], layout: TableLayout
) -> tuple[list[Any], TableLayout]:
    """Replace each `hf:` source by its download. The layout gains the dataset's URL and licence."""
    paths = []
    for source in sources:
        if isinstance(source, str) and (named := _HUB_SOURCE.fullmatch(source.strip())):
            source, header = _download_dataset(workspace, named["repo"], named["part"])
            layout = layout._replace(header=header)
        paths.append(source)
    return paths, layout


def _download_dataset(workspace: Workspace, name: str, part: str) -> tuple[Path, dict[str, str]]:
    """Download the dataset's data under `part`. Returns its folder, and fields for its pack."""
    from emoeval.hub.repos import Repo  # slow to import

    repo = Repo(name, "dataset")
    listing = repo.listing()
    files = [path for path in listing.sizes if _is_wanted(path, part)]
    if not files:
        under = f" under {part}" if part else ""
        raise EmoevalError(f"The {repo.title} has no table or media{under}.")
    if (size := sum(listing.sizes[path] for path in files)) > limits.ARCHIVE_BYTES:
        raise EmoevalError(
            f"That is {size / 1e9:.1f} GB of the {repo.title}, which is over the limit. "
            f"Name a part of it, as in hf:{name}/{files[-1]}"
        )
    # Each `part` gets its own folder, since an import reads every file in a folder.
    folder = (
        workspace.cache / "datasets" / slug(f"{name} {listing.commit} {part}") / name.split("/")[1]
    )
    repo.download(files, listing.commit, local_dir=folder)
    return folder, {"url": repo.url, "licence": listing.licence, "credit": f"{name} on the Hub"}


def _is_wanted(path: str, part: str) -> bool:
    """Whether a dataset's file is a table or media, and its path starts with the pattern `part`."""
    pure = PurePosixPath(path)
    is_data = is_media(pure) or pure.suffix in (*DATA_SUFFIXES, ".zip")
    is_description = pure.name in ("dataset_infos.json", "dataset_info.json", "state.json")
    return (
        is_data and not is_description and not leaves_folder(path) and fnmatchcase(path, f"{part}*")
    )
