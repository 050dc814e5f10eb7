"""Gradio's theme, and components that hold plain HTML and call our JavaScript modules."""

from typing import Any

import gradio as gr

from emoeval.web.pages.render import ROOT

_COLOURS = {
    "body_background_fill": "var(--paper)",
    "background_fill_primary": "var(--surface)",
    "background_fill_secondary": "var(--wash)",
    "block_background_fill": "transparent",
    "body_text_color": "var(--ink)",
    "body_text_color_subdued": "var(--muted)",
    "border_color_primary": "var(--rule)",
    "border_color_accent": "var(--accent)",
    "color_accent_soft": "var(--accent-wash)",
    "button_secondary_background_fill": "var(--wash)",
    "button_secondary_background_fill_hover": "var(--rule)",
    "button_secondary_text_color": "var(--ink)",
    "loader_color": "var(--accent)",
}


def theme() -> gr.themes.Base:
    # Gradio's dark theme gets the same CSS variables, since base.css redefines them for the dark.
    dark = {f"{name}_dark": value for name, value in _COLOURS.items()}
    return gr.themes.Base(
        primary_hue="teal",
        neutral_hue="stone",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    ).set(
        **_COLOURS,
        **dark,
        color_accent="var(--accent)",
        block_border_width="0px",
        block_padding="0px",
        layout_gap="12px",
    )


def _imported(module: str) -> str:
    """JavaScript that imports a module of `assets/static`."""
    return f"import(new URL('{ROOT}/static/{module}.js', document.baseURI))"


def html(value: str = "", js_on_load: str | None = None, **options: Any) -> gr.HTML:
    return gr.HTML(value, apply_default_css=False, js_on_load=js_on_load, **options)


def scripted(value: str, module: str, name: str = "", **options: Any) -> gr.HTML:
    """HTML that calls a module's `mount(element, fireEvent, name)` once Gradio has drawn it."""
    mount = f"mount(element, (data, event = 'change') => trigger(event, data), '{name}')"
    return html(value, f"{_imported(module)}.then(module => module.{mount})", **options)


def receiver(module: str, function: str) -> gr.HTML:
    """An invisible output. Each value is parsed as JSON, and passed to a module's function."""
    on_load = f"const receive = {script(module, function)};"
    on_load += "watch('value', () => props.value && receive(JSON.parse(props.value)))"
    return html(js_on_load=on_load, html_template="", elem_classes="unseen")


def script(module: str, function: str) -> str:
    """JavaScript for a Gradio event, which passes the event's inputs to a module's function."""
    return f"async (...inputs) => (await {_imported(module)}).{function}(...inputs)"
