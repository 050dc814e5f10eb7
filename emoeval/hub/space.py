"""Prepare the upload for `emoeval publish`, which makes a Hugging Face Space run the app.

A Space is laid out as this repository, with the user's packs and runs beside the starter packs.
"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from emoeval import resources
from emoeval.analysis.audience import Audience
from emoeval.errors import EmoevalError
from emoeval.hub.repos import Repo, RepoFiles
from emoeval.hub.upload import Upload, UploadContents, UploadEntry, is_clip
from emoeval.store.workspace import Workspace
from emoeval.version import __version__

_APP_FOLDERS = ("emoeval/", "assets/", "data/")
_ROOT_FILES = ("app.py", "requirements.txt", "LICENSE")
# torch has no version here, because ZeroGPU's builder picks one.
_GPU_REQUIREMENTS = b"torch\ntransformers>=5.27,<6\n"
_FILES_OF_A_NEW_SPACE = {".gitattributes", "README.md"}
_README = """
# emoeval

See how AI models read people: emotion benchmarks, with the answers behind every score.

`emoeval publish` wrote this Space. The code and the starter packs are under the MIT licence. Each
other pack keeps its own licence and credit, which the app shows with it.
"""


def space_upload(workspace: Workspace, repo: Repo, audience: Audience, private: bool) -> Upload:
    """What to send so that the Space runs the app, with what is shared with this audience."""
    starter_packs = [folder.name for folder in resources.PACKS.iterdir()]
    outgoing = UploadContents(workspace, audience, skipped=starter_packs)
    outgoing.add_verdicts()
    if existing := repo.listing_unless_new():
        if not repo.may_write():
            raise EmoevalError(repo.no_rights_message)
        # Clips are no sign of another app: an interrupted first upload leaves only clips.
        others = {path for path in existing.sizes if not is_clip(path)} - _FILES_OF_A_NEW_SPACE
        if others and "emoeval/version.py" not in existing.sizes:
            raise EmoevalError(f"The {repo.title} holds another app. Choose another name.")
    app = UploadEntry("app", f"emoeval {__version__}", "with the starter packs", _app_files())
    shared = [
        entry._replace(files={f"data/{path}": content for path, content in entry.files.items()})
        for entry in outgoing.entries
    ]
    requirements = (resources.ROOT / "requirements.txt").read_bytes() + _GPU_REQUIREMENTS
    gpu: RepoFiles = {"requirements.txt": requirements}
    return Upload(
        repo, existing, [app, *shared], outgoing.warnings, _APP_FOLDERS, private, on_zero_gpu=gpu
    )


def _app_files() -> RepoFiles:
    """The code, the assets and the starter packs, and a README with the Space's settings."""
    root, package = resources.ROOT, resources.PACKAGE
    sources = chain(package.rglob("*.py"), package.rglob("*.html"), resources.KIND_STYLES)
    code = _by_relative_path(package.parent, sources)
    shipped = (path for folder in resources.SHIPPED for path in folder.rglob("*"))
    _, front_matter, _ = (root / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    return {
        **{name: path for name, path in code.items() if not name.startswith("emoeval/bundled/")},
        **_by_relative_path(root, shipped),
        **{name: root / name for name in _ROOT_FILES},
        "README.md": f"---\n{front_matter}---\n{_README}".encode(),
    }


def _by_relative_path(root: Path, paths: Iterable[Path]) -> dict[str, Path]:
    """The files by their paths under `root`, except hidden files, which may hold keys."""
    named = {path.relative_to(root).as_posix(): path for path in sorted(paths) if path.is_file()}
    return {name: path for name, path in named.items() if "/." not in name}
