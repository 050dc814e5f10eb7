"""The well-known places where a model can be asked."""

from typing import NamedTuple

LOCAL = "local:"  # before a repo id: run the model in this process
FUNCTION = "python:"  # before the name that `emoeval.run` gives a function


class Preset(NamedTuple):
    title: str
    base_url: str  # empty for a model in this process
    key_name: str = ""  # the variable that holds its key, where it needs one
    suggested: tuple[str, ...] = ()  # models to offer where there is no list to ask for
    hosts: str = ""  # a pattern for the hosts that may have its key
    key_form: str = ""  # a pattern for how its keys start


PRESETS = {
    "openai": Preset(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        hosts=r"openai\.com",
        key_form="sk-(?!ant-|or-)",
    ),
    "hugging-face": Preset(
        "Hugging Face",
        "https://router.huggingface.co/v1",
        "HF_TOKEN",
        hosts=r"huggingface\.(?:co|cloud)",
        key_form="hf_",
    ),
    "gemini": Preset(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        hosts=r"generativelanguage\.googleapis\.com",
        key_form="AIza",
    ),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        hosts=r"anthropic\.com",
        key_form="sk-ant-",
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        hosts=r"openrouter\.ai",
        key_form="sk-or-",
    ),
    "dashscope": Preset(
        "DashScope",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        hosts=r"dashscope(?:-\w+)?\.aliyuncs\.com",
        key_form="sk-[0-9a-f]{32}$",
    ),
    "ollama": Preset("Ollama", "http://localhost:11434/v1"),
    "llama.cpp": Preset("llama.cpp", "http://localhost:8080/v1"),
    "vllm": Preset("vLLM", "http://localhost:8000/v1"),
    "local": Preset(
        "On this computer",
        "",
        suggested=(
            f"{LOCAL}HuggingFaceTB/SmolLM2-360M-Instruct",
            f"{LOCAL}HuggingFaceTB/SmolLM2-1.7B-Instruct",
            f"{LOCAL}HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
            f"{LOCAL}google/flan-t5-base",
        ),
    ),
}
