"""The Profile tab."""

import gradio as gr

from emoeval.analysis.profile import Profiles
from emoeval.formatting import short_name
from emoeval.pages.profile import SHOWS, settled
from emoeval.pages.selection import MOST_RUNS, Selection
from emoeval.ui.panel import Control, Settings, panel, switch


def profile_tab(tab: gr.Tab) -> None:
    with gr.Row(elem_classes="controls"):
        controls: dict[str, Control] = {
            "show": switch("Show", [(name.title(), name) for name in SHOWS]),
            "model": gr.Dropdown(
                label="Models to profile",
                multiselect=True,
                max_choices=MOST_RUNS,
                interactive=True,
                elem_classes="wide",
            ),
        }
    panel("profile", controls, _settings)


def _settings(selection: Selection) -> Settings:
    profiles = Profiles(selection.library)
    view, _ = settled(profiles, selection.view)
    return {
        "show": {"value": view.show},
        "model": {
            "choices": [(short_name(model), model) for model in profiles.models],
            "value": list(view.models),
            "visible": view.show in ("skills", "metrics"),
        },
    }
