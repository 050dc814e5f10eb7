"""The bar that adds the main public benchmarks in one click."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from emoeval.errors import EmoevalError
from emoeval.pages.render import render
from emoeval.server.access import library_of, owners_library
from emoeval.sources.catalogue import Listing, list_packs
from emoeval.sources.install import download_size, install, public_packs
from emoeval.ui.messages import notice
from emoeval.ui.panel import in_browser

OFFERED = ("eq-bench", "mustard", "java-sed", "ravdess")


def install_packs(request: gr.Request, names: Sequence[str], progress: gr.Progress) -> str:
    """Returns a notice if one could not be installed."""
    arrived = 0

    def advance(size: int) -> None:
        nonlocal arrived
        arrived += size
        progress(arrived / total, f"{name}: {arrived / 1e6:.0f} of {total / 1e6:.0f} MB")

    try:
        library, names = owners_library(request), public_packs(names)
        total = sum(map(download_size, names))
        for name in names:
            install(library.workspace, name, advance)
    except EmoevalError as error:
        return notice(error)
    return ""


def offer_public_packs(tab: gr.Tab) -> None:
    def missing(request: gr.Request) -> list[Listing]:
        library = library_of(request)
        listings = [] if library.public else list_packs(library.workspace)[0]
        return [each for each in listings if each.pack.name in OFFERED and not each.installed]

    def describe(request: gr.Request, failure: str = "") -> tuple[Any, str]:
        listings = missing(request)
        size = sum(download_size(listing.pack.name) for listing in listings)
        note = render("offer.html", listings=listings, size=size)
        return gr.update(visible=bool(listings)), failure + note

    def add(request: gr.Request, progress: gr.Progress = gr.Progress()) -> tuple[Any, str, str]:  # noqa: B008
        names = [listing.pack.name for listing in missing(request)]
        failure = install_packs(request, names, progress)
        return *describe(request, failure), "" if failure else "".join(names[:1])

    with gr.Row(visible=False, elem_classes="offer") as bar:
        note = gr.HTML(apply_default_css=False, js_on_load=None, scale=1, min_width=300)
        button = gr.Button("Add the public benchmarks", size="md", scale=0)
    added = gr.Textbox(visible="hidden")
    for triggers in (None, tab.select):  # no trigger means each page load
        gr.on(
            triggers,
            describe,
            None,
            [bar, note],
            queue=False,
            show_progress="hidden",
            api_visibility="private",
        )
    button.click(add, outputs=[bar, note, added], api_visibility="private").then(
        None, added, js=in_browser("reload")
    )
