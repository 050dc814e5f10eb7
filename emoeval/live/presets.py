"""The well-known places where a model can be asked."""

from typing import NamedTuple

LOCAL = "local:"  # before a repo id: run the model in this process
FUNCTION = "python:"  # before the name that `emoeval.run` gives a function


class Preset(NamedTuple):
    title: str
    base_url: str  # empty for a model in this process
    key_name: str = ""  # the variable that holds its key, where it needs one
    suggested: tuple[str, ...] = ()  # models to offer where there is no list to ask for


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "hugging-face": Preset("Hugging Face", "https://router.huggingface.co/v1", "HF_TOKEN"),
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
