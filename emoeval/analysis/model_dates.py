"""When each model came out, by its maker's announcement or its name, and which are well known."""

import re
from collections.abc import Iterable

from emoeval.formatting import short_name
from emoeval.records import Run

# The families of models that most people have heard of, the best known first.
KNOWN_FAMILIES = ("gpt", "claude", "gemini", "llama", "deepseek", "grok", "qwen", "mistral")
# Models by month. A name that has stood for several versions, such as GPT-4o, has the first date.
_MONTHS = {
    "2022-10": "flan-t5",
    "2023-03": "gpt-3.5-turbo gpt-3.5-turbo-0301 gpt-4 gpt-4-0314",
    "2023-04": "koala vicuna-7b-v1.1",
    "2023-05": "guanaco",
    "2023-06": "gpt-3.5-turbo-0613 gpt-3.5-turbo-16k gpt-3.5-turbo-16k-0613 "
    "gpt-4-0613 vicuna-33b-v1.3",
    "2023-07": "claude-2 llama-2 wizardlm-13b-v1.2",
    "2023-08": "qwen-7b vicuna-13b-v1.5 wizardlm-70b-v1.0",
    "2023-09": "baichuan2 falcon-180b mistral-7b-instruct-v0.1 qwen-14b",
    "2023-10": "chatglm3-6b mistral-7b-openorca zephyr-7b",
    "2023-11": "claude-2.1 deepseek-llm gpt-3.5-turbo-1106 gpt-4-1106-preview openchat-3.5 "
    "qwen-72b openhermes-2.5-mistral neural-chat-7b-v3-1 "
    "starling-lm-7b-alpha tulu-2 yi-6b-chat yi-34b-chat",
    "2023-12": "gemini-pro mistral-7b-instruct-v0.2 mistral-medium mixtral-8x7b-instruct-v0.1 "
    "openchat-3.5-1210 solar-10.7b-instruct-v1.0",
    "2024-01": "gpt-4-0125-preview internlm2-chat orion-14b stablelm-2-zephyr",
    "2024-02": "gemini-1.5-pro",
    "2024-03": "claude-3-opus",
    "2024-04": "llama-3-8b",
    "2024-05": "gemini-1.5-flash gpt-4o",
    "2024-06": "claude-3.5-sonnet qwen2-7b",
    "2024-07": "gpt-4o-mini",
    "2024-09": "qwen2.5-72b",
    "2024-11": "smollm2",
    "2024-12": "deepseek-v3 gemini-2.0-flash llama-3.3-70b o1",
    "2025-02": "gpt-4.5 claude-3.7-sonnet smolvlm2",
    "2025-03": "deepseek-v3-0324 gemini-2.5-pro qwen2.5-omni",
    "2025-04": "o4-mini gpt-4.1 gpt-4.1-mini gpt-4.1-nano gemini-2.5-flash",
    "2025-07": "audio-flamingo-3 smollm3",
    "2025-08": "gpt-5 gpt-5-mini gpt-oss",
    "2026": "claude-opus-4.8 claude-sonnet-4.6 gemma-4 gpt-5.4 grok-4.20 qwen3.6 qwen-3.6",
}
_DATES = {n.replace(".", "-"): month for month, names in _MONTHS.items() for n in names.split()}
_IN_NAME = re.compile(r"-(20\d\d)-?([01]\d)-?[0-3]\d\b")
# Endings that do not make another model, such as "-7b-instruct".
_SAME_MODEL = re.compile(
    r"(?:-(?:\d+(?:-\d)?[bm]|chat|instruct|it|base|video|hf|gguf|awq|merged|dpo|alpha|beta|plus))*"
)


def date_of(run: Run) -> str:
    """The year in which the run's model came out, with the month where that is known.

    For a model with no stated version, this gives the date of its run: "2027-01 or earlier".
    """
    if len(run.served) > 1:
        return ""
    model = run.served[0] if run.served else run.asked_as
    name = re.sub("[ _.]", "-", short_name(model).lower())
    if dated := _IN_NAME.search(name):
        return f"{dated[1]}-{dated[2]}"
    fitting = (x for x in _DATES if name.startswith(x) and _SAME_MODEL.fullmatch(name, len(x)))
    recorded = f"{run.settings['recorded']} or earlier" if "recorded" in run.settings else ""
    return _DATES.get(max(fitting, key=len, default=""), recorded)


def family_of(run: Run) -> str:
    """The entry of `KNOWN_FAMILIES` that the run's model belongs to; empty if there is none."""
    return next(filter(short_name(run.model).lower().startswith, KNOWN_FAMILIES), "")


def newest_run(runs: Iterable[Run]) -> Run | None:
    """The run of the newest model. A well-known model with no date is taken to be the newest."""
    known_first = sorted(runs, key=lambda run: (*KNOWN_FAMILIES, "").index(family_of(run)))
    notable = [run for run in known_first if date_of(run) or family_of(run)]
    return max(notable, key=lambda run: date_of(run) or "9999", default=None)
