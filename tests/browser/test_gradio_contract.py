"""What the gate and the styles assume of Gradio. A failure here says that Gradio has changed."""

import re

import httpx
from playwright.sync_api import expect

# Gradio's own classes, as controls.css, forms.css and the scripts name them.
SELECTORS = (
    *(".gradio-container .main", "#tabs > .tab-wrapper [role=tab][data-tab-id]", ".tabitem"),
    *(".block", ".column", ".html-container", ".icon-wrap"),
)
# Each family under /gradio_api that the gate opens to visitors, or reads, or limits.
OPEN = {"info", "openapi.json", "startup-events", "app_id", "upload", "upload_progress", "cancel"}
OPEN |= {"reset", "file", "heartbeat", "queue", "run", "call"}


def test_the_styles_find_gradios_classes(page, app):
    page.goto(f"{app}/?pack=eq-bench")
    page.get_by_role("button", name="Ask a model").click()
    for selector in SELECTORS:
        expect(page.locator(selector).first, selector).to_be_attached()


def test_the_gate_names_routes_that_gradio_has(app):
    paths = httpx.get(f"{app}/openapi.json", trust_env=False).json()["paths"]
    families = {found[1] for path in paths if (found := re.match(r"/gradio_api/([\w.-]+)", path))}
    assert OPEN - families == set()
    assert {"/gradio_api/queue/join", "/gradio_api/upload"} <= set(paths)
