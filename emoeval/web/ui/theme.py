"""A Gradio theme that uses our stylesheet's colours and the system's fonts."""

import gradio as gr

_COLOURS = {
    "body_background_fill": "var(--paper)",
    "background_fill_primary": "var(--surface)",
    "background_fill_secondary": "var(--wash)",
    "block_background_fill": "transparent",
    "body_text_color": "var(--ink)",
    "body_text_color_subdued": "var(--muted)",
    "block_title_text_color": "var(--muted)",
    "block_info_text_color": "var(--muted)",
    "border_color_primary": "var(--rule)",
    "border_color_accent": "var(--accent)",
    "color_accent_soft": "var(--accent-wash)",
    "input_background_fill": "var(--surface)",
    "input_border_color": "var(--edge)",
    "input_border_color_focus": "var(--accent)",
    "input_placeholder_color": "var(--muted)",
    "checkbox_label_background_fill": "var(--wash)",
    "checkbox_background_color_selected": "var(--accent)",
    "button_primary_background_fill": "var(--accent)",
    "button_primary_background_fill_hover": "var(--accent-strong)",
    "button_primary_text_color": "var(--surface)",
    "button_secondary_background_fill": "var(--wash)",
    "button_secondary_background_fill_hover": "var(--rule)",
    "button_secondary_text_color": "var(--ink)",
    "loader_color": "var(--accent)",
}


def theme() -> gr.themes.Base:
    # The stylesheet redefines its variables in the dark theme, so both themes name the same ones.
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
        block_title_text_size="12px",
        input_border_width="1px",
        input_padding="7px 10px",
        input_radius="6px",
        input_shadow="none",
        form_gap_width="12px",
        layout_gap="12px",
    )
