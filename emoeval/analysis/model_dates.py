"""When each model came out, by its maker's announcement or the date in its name."""

import re

from emoeval.formatting import short_name
from emoeval.records import Run

# By the start of a name, in lower case with hyphens. The longest that fits counts. A name that
# has stood for several versions, such as GPT-4o, has the date of the first.
_MONTHS = {
    "2022-10": "flan-t5",
    "2023-03": "gpt-3.5-turbo gpt-3.5-turbo-0301 gpt-4 gpt-4-0314",
    "2023-04": "koala vicuna-7b-v1.1",
    "2023-05": "guanaco",
    "2023-06": "gpt-3.5-turbo-0613 gpt-3.5-turbo-16k gpt-4-0613 vicuna-33b-v1.3",
    "2023-07": "claude-2 llama-2 wizardlm-13b-v1.2",
    "2023-08": "qwen-7b vicuna-13b-v1.5 wizardlm-70b",
    "2023-09": "baichuan2 falcon-180b mistral-7b-instruct-v0.1 qwen-14b",
    "2023-10": "chatglm3-6b mistral-7b-openorca zephyr-7b",
    "2023-11": "claude-2.1 deepseek-llm gpt-3.5-turbo-1106 gpt-4-1106 openchat-3.5 qwen-72b "
    "openhermes-2.5 neural-chat-7b-v3 starling-lm-7b-alpha tulu-2 yi-6b-chat yi-34b-chat",
    "2023-12": "gemini-pro mistral-7b-instruct-v0.2 mistral-medium mixtral-8x7b-instruct "
    "openchat-3.5-1210 solar-10.7b-instruct-v1.0",
    "2024-01": "gpt-4-0125 internlm2-chat orion-14b stablelm-2-zephyr",
    "2024-02": "gemini-1.5-pro",
    "2024-03": "claude-3-opus",
    "2024-04": "llama-3-8b",
    "2024-05": "gemini-1.5-flash gpt-4o",
    "2024-06": "claude-3.5-sonnet qwen2-7b",
    "2024-07": "gpt-4o-mini",
    "2024-11": "smollm2",
    "2025-02": "claude-3.7-sonnet smolvlm2",
    "2025-03": "gemini-2.5-pro qwen2.5-omni",
    "2025-04": "gpt-4.1",
    "2025-07": "audio-flamingo-3 smollm3",
    "2025-08": "gpt-oss",
    "2026": "claude-sonnet-4.6 gemma-4 gpt-5.4 grok-4.20 qwen3.6",
}
_DATES = {name: month for month, names in _MONTHS.items() for name in names.split()}
# These would also fit later models, such as gpt-4-turbo.
_WHOLE_NAMES = {"gpt-4", "gpt-3.5-turbo", "gemini-pro", "mistral-medium", "gpt-4o"}
_IN_NAME = re.compile(r"-(20\d\d)-?([01]\d)-?[0-3]\d\b")


def date_of(run: Run) -> str:
    """A year, with its month where that is known. A model of no stated version has its run's."""
    name = re.sub("[ _]", "-", short_name(run.asked_as).lower())
    if dated := _IN_NAME.search(name):
        return f"{dated[1]}-{dated[2]}"
    fitting = (
        known
        for known in _DATES
        if name == known or (name.startswith(f"{known}-") and known not in _WHOLE_NAMES)
    )
    return _DATES.get(max(fitting, key=len, default=""), str(run.settings.get("recorded", "")))
