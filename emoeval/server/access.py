"""What a handler may see and do for whoever is asking. The gate has already said who that is."""

import os
from typing import Any

from emoeval import resources
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.pages.render import escaped
from emoeval.store.codebook import Codebook
from emoeval.store.notes import Note


class OwnersOnly(EmoevalError):
    def __init__(self) -> None:
        super().__init__("Only the owner of this app can do that.")


class VisitorLibrary(Library):
    """The owner's packs and results, read once for both, without the notes."""

    public = True

    def __init__(self, owners: Library) -> None:
        vars(self).update(vars(owners))

    def notes(self, pack: str) -> list[Note]:
        return []

    def codebook(self) -> Codebook:
        return Codebook()


def without_paths(library: Library, text: object) -> str:
    """A visitor is told a file's name, and not where the owner keeps it."""
    text = str(text)
    for folder in (library.workspace.home, resources.PACKS.parent) if library.public else ():
        path = f"{folder}{os.sep}"
        text = text.replace(path, "").replace(escaped(path), "")
    return text


def library_of(request: Any) -> Library:
    """The library as this requester may see it. The request is Starlette's or Gradio's."""
    library: Library = getattr(request, "request", request).state.library
    return library


def owners_library(request: Any) -> Library:
    """For a handler that changes the workspace or spends the owner's key."""
    library = library_of(request)
    if library.public:
        raise OwnersOnly
    return library
