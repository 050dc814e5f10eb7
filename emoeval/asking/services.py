"""The known providers and families of models, and how a base URL is chosen and checked."""

import os
import re
from typing import Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from emoeval.errors import EmoevalError
from emoeval.records import Channel

LOCAL = "local:"  # before a repo id: run the model in this process
FUNCTION = "python:"  # before the name that `emoeval.run` gives a function
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]  # of reasoning
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Preset(NamedTuple):
    """A provider that the app's form offers."""

    title: str
    base_url: str  # empty for a model in this process
    key_name: str = ""  # the variable that holds its key, where it needs one
    suggested: tuple[str, ...] = ()  # models to offer where there is no list to ask for
    hosts: str = ""  # a pattern for the hosts that may have its key


PRESETS = {
    "openai": Preset(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        hosts=r"openai\.com",
    ),
    "hugging-face": Preset(
        "Hugging Face",
        "https://router.huggingface.co/v1",
        "HF_TOKEN",
        hosts=r"huggingface\.co",
    ),
    "gemini": Preset(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        hosts=r"generativelanguage\.googleapis\.com",
    ),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        hosts=r"anthropic\.com",
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        hosts=r"openrouter\.ai",
    ),
    "dashscope": Preset(
        "DashScope",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        hosts=r"(?:dashscope(?:-\w+)?|maas)\.aliyuncs\.com",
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


class Service(NamedTuple):
    """What a family of models takes, from its maker's documentation and source.

    A family is known by its models' names, so that its rules hold behind a gateway too.
    """

    names: str  # a pattern for the start of a model's name
    channels: tuple[Channel, ...] = get_args(Channel)
    preset: str = ""  # the key in `PRESETS` of the provider to ask if no base URL is given
    only_streams: bool = False
    one_attachment: bool = False  # takes one file a request, so a video goes whole with its sound
    data_prefix: str = ""  # the text that must precede the base64 of a sound or a video
    fixed_temperature: bool = False  # it refuses a temperature while it reasons
    needs: Channel | None = None  # it refuses a request without this channel


_OPENAI = r"(?:openai/)?(?:ft:)?"
SERVICES = {
    "OpenAI’s audio models": Service(
        rf"{_OPENAI}gpt-[\w.-]*audio", ("voice", "words"), needs="voice"
    ),
    "OpenAI’s text models": Service(
        rf"{_OPENAI}(?:gpt-3\.5|gpt-oss|gpt-4(?:-\d{{4}})?$)", ("words",)
    ),
    "OpenAI’s reasoning models for text": Service(
        rf"{_OPENAI}(?:o1-preview|o[13]-mini)", ("words",), fixed_temperature=True
    ),
    "OpenAI’s GPT-4 models": Service(rf"{_OPENAI}(?:chat)?gpt-[34]", ("face", "words")),
    "OpenAI’s reasoning models": Service(
        rf"{_OPENAI}(?:gpt-\d|o\d\b)", ("face", "words"), fixed_temperature=True
    ),
    "Claude": Service("(?:anthropic[/.])?claude-", ("face", "words"), "anthropic"),
    "Gemini": Service("gemini-", preset="gemini"),
    # Only DashScope's spelling matches, not another server's Qwen/Qwen3-Omni or qwen2.5-omni:7b.
    "Qwen-Omni on DashScope": Service(
        r"(?-i:qwen[\d.]*-omni(?:-[a-z\d]+)*$)",
        preset="dashscope",
        only_streams=True,
        one_attachment=True,
        data_prefix="data:;base64,",
    ),
}
UNKNOWN = Service("")


def service_of(model: str) -> Service:
    return next((row for row in SERVICES.values() if re.match(row.names, model, re.I)), UNKNOWN)


def own_url() -> str:
    """The user's own endpoint, which OPENAI_BASE_URL names. Empty if that is not set."""
    return os.environ.get("OPENAI_BASE_URL", "").strip()


def is_own_url(url: str) -> bool:
    """Whether the environment names this very URL. Another port or path may be someone else's."""
    try:
        return public_url(checked_url(url)) == public_url(checked_url(own_url()))
    except EmoevalError:
        return False


def default_url(model: str) -> str:
    """Where a model is asked if no base URL is given. `owner/name` means Hugging Face."""
    preset = PRESETS["hugging-face" if "/" in model else service_of(model).preset or "openai"]
    return own_url() or preset.base_url


def checked_url(url: str) -> str:
    """The validated base URL. A pasted ending of /chat/completions is removed."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url:
        # The URL is not repeated, because it may hold a password.
        raise EmoevalError("The base URL must look like http://localhost:8000/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path, fragment="").geturl()


def public_url(url: str) -> str:
    """The URL without its user, password and query, any of which may be a key."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
