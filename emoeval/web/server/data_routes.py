"""The routes of the tab Your work: its lists, uploads for import, and edits to the workspace."""

from pathlib import Path
from typing import Literal

from fastapi import Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

from emoeval.analysis.overview import install_and_score
from emoeval.analysis.sharing import about_shared, with_sharing_switched
from emoeval.errors import EmoevalError
from emoeval.imports.drops import discard, discard_forgotten, dropped_path
from emoeval.imports.layout import TableLayout
from emoeval.imports.report import Report
from emoeval.sources.catalogue import SOURCES
from emoeval.sources.install import download_size, public_packs
from emoeval.store import edits
from emoeval.store.disk import writing
from emoeval.store.workspace import Workspace
from emoeval.web.pages.data import consent, edit_notice, import_page, work_page
from emoeval.web.pages.render import render
from emoeval.web.server.access import (
    html_response,
    html_router,
    libraries_of,
    owners_library,
    refuse_visitors,
)

data_router = html_router()
_downloads: dict[str, float] = {}  # for each pack being downloaded, the fraction that is done


class ImportRequest(BaseModel):
    dropped: list[str]  # the names of uploaded files, or `hf:` addresses
    pack: str = ""
    model: str = ""
    columns: dict[str, str | list[str]] = {}
    rate: list[str] = []
    scale: str = ""
    kind: str = ""
    relabel: dict[str, str] = {}
    names: list[str] = []  # of the labels 0, 1, 2…
    has_header: bool = True
    table: str = ""
    answers: bool = False  # the tables hold answers, though they look like items
    consent: str | None = None  # a hash of what the user agreed to replace; None to preview

    def sources(self, workspace: Workspace) -> tuple[list[Path], TableLayout]:
        from emoeval.hub.dataset_files import fetched  # slow to import

        named = [
            name if name.startswith("hf:") else dropped_path(workspace, name)
            for name in self.dropped
        ]
        layout = TableLayout.of(self.columns, self.rate, self.scale, self.kind)
        layout = layout.with_labels(self.relabel, self.names)._replace(
            has_header=self.has_header, table=self.table, holds="answers" if self.answers else ""
        )
        return fetched(workspace, named, layout)


class DataRequest(BaseModel):
    """The pack or the run whose button was pressed."""

    pack: str = ""
    run: str | None = None
    name: str = ""  # for a rename, the run's new name
    change: str = ""  # for a restore, the id of a change in the trash
    shared: bool = False  # for a share switch, its new position


@data_router.get("/data/work")
def owners_work(request: Request) -> Response:
    libraries = libraries_of(request)
    return html_response(request, work_page(libraries.owners, libraries.visitors))


@data_router.get("/data/getting")
async def download_progress() -> Response:
    return JSONResponse(dict(_downloads))


@data_router.post("/data/get")
def get_pack(asked: DataRequest, request: Request) -> str:
    library, pack = owners_library(request), asked.pack
    if pack not in public_packs([pack]) or pack in _downloads:
        return ""

    def count_bytes(size: int) -> None:
        _downloads[pack] += size / download_size(pack)

    verb = "Updated" if library.has_pack(pack) else "Added"
    _downloads[pack] = 0
    try:
        install_and_score(library, pack, count_bytes)
    finally:
        _downloads.pop(pack, None)
    return edit_notice(f"{verb} {SOURCES[pack].pack.title}.")


@data_router.post("/data/columns")
def show_columns(asked: ImportRequest, request: Request) -> str:
    from emoeval.imports.picker import picker_for  # slow to import

    paths, layout = asked.sources(owners_library(request).workspace)
    return render("columns.html", table=picker_for(paths, layout), has_header=layout.has_header)


@data_router.post("/data/import")
def import_dropped(asked: ImportRequest, request: Request) -> str:
    from emoeval.imports.importer import import_files  # slow to import

    def approve(report: Report) -> bool:
        return consent(report) == asked.consent

    workspace = owners_library(request).workspace
    paths, layout = asked.sources(workspace)
    report = import_files(workspace, paths, asked.pack, asked.model, approve, layout)
    return import_page(workspace, report, outdated=asked.consent is not None and not report.done)


@data_router.put("/data/drops/{name:path}")
async def receive_drop(name: str, request: Request) -> None:
    path = dropped_path(owners_library(request).workspace, name)
    with writing(Path(path.name)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            async for piece in request.stream():
                file.write(piece)


@data_router.delete("/data/drops/{name:path}")
def discard_drop(name: str, request: Request) -> None:
    workspace = owners_library(request).workspace
    discard(dropped_path(workspace, name))
    discard_forgotten(workspace)


@data_router.post("/data/share")
def switch_sharing(asked: DataRequest, request: Request) -> str:
    libraries = libraries_of(request)
    owners, visitors = libraries.owners, libraries.visitors
    if not visitors:
        raise EmoevalError("This app is private, so it has no visitors to share with.")
    name = f"{asked.pack}/{asked.run}" if asked.run else asked.pack
    notice = f"Visitors no longer see {asked.run or asked.pack}."
    if asked.shared:
        shown = about_shared(owners, asked.pack, asked.run or "")
        notice = f"Until the app stops, visitors see {shown}."
    libraries.show_visitors(with_sharing_switched(owners, visitors.audience, name, asked.shared))
    return edit_notice(notice)


@data_router.post("/data/{action}")  # defined last, since it also matches the POSTs above
def edit_workspace(
    action: Literal["rename", "remove", "restore"], asked: DataRequest, request: Request
) -> str:
    workspace, libraries = owners_library(request).workspace, libraries_of(request)
    if action == "rename":
        header = edits.rename_run(workspace, asked.pack, asked.run or "", asked.name)
        return edit_notice(f"The run is now called {header.label}.")
    if action == "remove":
        receipt = edits.remove(workspace, asked.pack, asked.run)
        # Stop sharing these names, since the next pack or run to take one is other work.
        for name in (*receipt.packs, *map("/".join, receipt.runs)):
            if libraries.visitors:
                libraries.show_visitors(libraries.visitors.audience.hiding(name))
        return edit_notice(f"Removed {receipt.contents}.", receipt)
    undone, made = edits.restore(workspace, asked.change)
    notice = f"Restored {undone.contents}."
    if made.taken:
        notice += " What was in its place is now in the trash."
    return edit_notice(notice)


@data_router.get("/data/templates/{name}")
def send_template(
    name: Literal["my-choices.xlsx", "my-ratings.xlsx"], request: Request
) -> Response:
    from emoeval.imports.template import workbook  # slow to import

    refuse_visitors(request)
    return Response(workbook(Path(name)), media_type="application/octet-stream")
