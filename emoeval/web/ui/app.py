"""Build and launch the app."""

import os
import webbrowser
from collections.abc import Sequence
from dataclasses import replace
from secrets import token_urlsafe
from threading import Timer

import gradio as gr

from emoeval import resources
from emoeval.analysis.audience import OWNER
from emoeval.analysis.library import Library
from emoeval.analysis.sharing import audience_of, what_visitors_see
from emoeval.asking import zero_gpu
from emoeval.asking.allowance import NO_ALLOWANCE, Allowance
from emoeval.asking.services import LOOPBACK
from emoeval.errors import EmoevalError
from emoeval.hub.on_space import download_space_packs, is_wiped_at_restart, use_lasting_disk
from emoeval.store.workspace import Workspace
from emoeval.web.charts.style import load_altair
from emoeval.web.charts.vega import vega_bundle
from emoeval.web.pages.classroom import lessons_page
from emoeval.web.pages.render import render
from emoeval.web.server.access import WIPED_DISK, Libraries
from emoeval.web.server.gate import OWNER_PATH
from emoeval.web.server.join_address import urls_for_phones
from emoeval.web.server.routes import server_options
from emoeval.web.ui.ask import drawer
from emoeval.web.ui.components import html, scripted, theme
from emoeval.web.ui.endpoints import add_named_endpoints

OWNERS_LARGEST_UPLOAD = "4gb"
LOGO = resources.STATIC / "logo.svg"
SESSIONS_KEPT = 200  # Gradio keeps 0.4 MB for each page load
HOUR = 3600


def _lay_out_tabs() -> None:
    """`app.js` fills each tab's panel with the pages that `address.js` assigns to that tab."""
    with gr.Tab("Explore", id="explore"):
        html(render("explore_bar.html"))
        scripted(render("controls_bar.html", folds=True), "app", "explore", elem_classes="panel")
        html('<aside class="page findings" aria-label="Findings"></aside>')
    with gr.Tab("Results", id="results"):
        scripted("", "app", "results", elem_classes="panel")
    with gr.Tab("Play", id="play"):
        scripted("", "app", "play", elem_classes="panel")
    with gr.Tab("Classroom", id="classroom"):
        scripted(lessons_page(), "classroom/tab")
        scripted(render("controls_bar.html", folds=False), "app", "classroom", elem_classes="panel")
    with gr.Tab("Your work", id="work"):
        scripted(render("work.html"), "work")


def build(allowance: Allowance = NO_ALLOWANCE) -> gr.Blocks:
    """Lay out the app. `allowance` says which models visitors may ask."""
    app = gr.Blocks(
        title="emoeval", analytics_enabled=False, fill_width=True, delete_cache=(HOUR // 6, HOUR)
    )
    with app:
        html(render("masthead.html"), elem_id="masthead")
        asking = None if allowance.endpoints else "no-asking"
        with gr.Tabs(overflow_behavior="wrap", elem_id="tabs", elem_classes=asking):
            _lay_out_tabs()
        drawer(allowance)
        add_named_endpoints()
    app.queue(api_open=False)
    return app


def _announce(url: str, host: str, owner_key: str) -> str:
    """Print the app's URLs, and return the one that its owner should open."""
    if space_host := os.environ.get("SPACE_HOST"):
        url = f"https://{space_host.split(',')[0]}/"
    print(f"emoeval is at {url} (Ctrl-C stops it)", flush=True)
    for address in urls_for_phones(url, host, client=LOOPBACK[0])[:1]:
        if address != url:
            print(f"Others on this network can open {address}", flush=True)
    if owner_key:
        url = f"{url.rstrip('/')}{OWNER_PATH}?key={owner_key}"
        where = "" if space_host else " on this computer"
        print(f"It is public. To be its owner, open this link{where}: {url}", flush=True)
    return url


def _load_chart_libraries(workspace: Workspace) -> None:
    load_altair()
    try:
        vega_bundle(workspace.cache)
    except EmoevalError as error:
        print(error, flush=True)


def launch(
    host: str | None = None,
    port: int | None = None,
    browser: bool = False,
    public: bool = False,
    allowance: Allowance | None = None,
    share: Sequence[str] = (),
) -> None:
    """Serve until stopped. Where `host` or `port` is None, Gradio's own settings decide."""
    host = host or os.environ.get("GRADIO_SERVER_NAME", LOOPBACK[0])
    on_space = "SPACE_ID" in os.environ
    public = public or on_space or host not in LOOPBACK
    if not public and (share or (allowance and allowance.endpoints)):
        print("The app is private, so it has no visitors. See --public.", flush=True)
    owner_key = token_urlsafe(24) if public else ""
    use_lasting_disk()
    workspace = Workspace()
    is_wiped = is_wiped_at_restart(workspace)
    library = Library(workspace, replace(OWNER, may_write=not is_wiped))
    shared = share or os.environ.get("EMOEVAL_SHARE", "").replace(",", " ").split()
    libraries = Libraries(library, audience_of(library, shared) if public else None)
    allowance = (allowance or Allowance.of()) if public else NO_ALLOWANCE
    if is_wiped and allowance.lent and not allowance.lent_in_process:
        allowance.budget.forfeit_past_hours()  # the restart lost today's count of requests
    if zero_gpu.is_zero_gpu():
        zero_gpu.prepare(allowance.lent_in_process)
    # Printed before anything is served, so that the owner can still stop the launch.
    if libraries.visitors:
        print(*what_visitors_see(library, libraries.visitors), sep="\n", flush=True)
    if is_wiped:
        print(WIPED_DISK, flush=True)
    app = build(allowance)
    style = "".join(path.read_text("utf-8") for path in resources.KIND_STYLES)
    try:
        _, url, _ = app.launch(
            server_name=host,
            server_port=port,
            prevent_thread_lock=True,
            quiet=True,
            theme=theme(),
            head=render("head.html", public=public, logo=LOGO.read_text("utf-8"), style=style),
            favicon_path=LOGO,
            footer_links=[],
            run_history=False,
            ssr_mode=False,
            share=False,
            state_session_capacity=SESSIONS_KEPT,
            enable_monitoring=False,
            max_file_size=OWNERS_LARGEST_UPLOAD,
            app_kwargs=server_options(libraries, host, owner_key, on_space, allowance),
        )
    except OSError as error:
        raise EmoevalError(
            f"Could not listen on {host}, port {port or 7860}. If another program is using it, "
            "choose another with --port."
        ) from error
    url = _announce(url, host, owner_key)
    if browser:
        webbrowser.open(url)
    download_space_packs(library.workspace)
    # Loading the chart libraries takes a core for seconds, so it waits until a page has been drawn.
    preparing = Timer(5, _load_chart_libraries, [workspace])
    preparing.daemon = True
    preparing.start()
    app.block_thread()
