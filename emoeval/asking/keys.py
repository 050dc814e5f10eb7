"""Which key an endpoint gets, and how keys are kept out of errors and replies."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from emoeval.asking.services import PRESETS, Preset, is_own_url
from emoeval.errors import EmoevalError, advised

_OPENAI, _HUGGING_FACE = PRESETS["openai"], PRESETS["hugging-face"]
_HOSTED = [preset for preset in PRESETS.values() if preset.hosts]


def service_trusted_at(url: str) -> Preset | None:
    """The service whose key may go to this URL: it is one of that service's hosts, by HTTPS."""
    return _service_at(url) if urlsplit(url).scheme == "https" else None


def _service_at(url: str) -> Preset | None:
    """The hosted service that owns the URL's host, whatever the URL's scheme."""
    host = f".{urlsplit(url).hostname}".rstrip(".")
    return next((each for each in _HOSTED if re.search(rf"\.{each.hosts}\Z", host)), None)


def named_key(variable: str | None) -> str | None:
    """The key in the variable that the user names, as with --key-env."""
    if variable is None:
        return None
    if key := os.environ.get(variable, "").strip():
        return key
    if re.fullmatch(r"[A-Z][A-Z0-9_]*", variable):
        raise EmoevalError(f"The variable {variable} holds no key. Set it, or name another.")
    # What was given is not repeated, because it may be the key itself.
    raise EmoevalError("No variable of that name holds a key. Give a name, such as MY_KEY.")


def key_for(url: str, given: str | None = None) -> str:
    """The key to send to the URL: `given`, even if it is empty, or else the environment's key."""
    service = _service_at(url)
    if service and not service_trusted_at(url):
        raise EmoevalError(f"{service.title} is asked by HTTPS only. Start the URL with https://.")
    key = (_from_environment(url) if given is None else given).strip()
    if not (key.isascii() and key.isprintable()):
        raise EmoevalError("The key has a character that no key has. Copy it again.")
    if service and not key:
        raise EmoevalError(
            advised(
                f"{service.title} needs a key:",
                command=f"set {service.key_name}. "
                "For a model that is served elsewhere, give its base URL.",
                page="paste it into the form’s box “Key”, and start again.",
            )
        )
    return key


def has_key_for(url: str) -> bool:
    """Whether the environment holds a key that would be sent to this URL."""
    return bool(_from_environment(url).strip())


def _from_environment(url: str) -> str:
    """The key that the environment holds for this very URL, or an empty string."""
    key = ""
    if (service := service_trusted_at(url)) is _HUGGING_FACE:
        from huggingface_hub import get_token

        key = get_token() or ""
    elif service:
        key = os.environ.get(service.key_name, "")
    # Whoever sets OPENAI_BASE_URL keeps that endpoint's key in OpenAI's variable.
    if not key and is_own_url(url):
        return os.environ.get(_OPENAI.key_name, "")
    return key


def withheld_headers(url: str, given: str | None) -> list[str]:
    """The names of the headers that must not be sent to this URL.

    OpenAI's client adds headers from the environment. They may go only where OPENAI_API_KEY goes.
    """
    if given is None and (service_trusted_at(url) is _OPENAI or is_own_url(url)):
        return []
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = (line.partition(":")[0].strip() for line in custom if ":" in line)
    return ["OpenAI-Organization", "OpenAI-Project", *names]


def secrets(url: str, key: str) -> list[str]:
    """Each form in which a server might echo the key or the URL's login, the longest first."""
    parts = urlsplit(url)
    login = [unquote(part or "") for part in (parts.username, parts.password)]
    basic = b64encode(":".join(login).encode()).decode() if any(login) else ""
    in_query = (value for _, value in parse_qsl(parts.query))
    found = {key, basic, login[1] or login[0], parts.query, *in_query}
    return sorted(filter(None, found), key=len, reverse=True)


def scrub(text: str, hidden: list[str], shortest: int) -> str:
    """Hide each secret of at least `shortest` characters. Hiding "x" would garble the text."""
    for secret in hidden:
        if len(secret) >= shortest:
            text = text.replace(secret, "[hidden]")
    return text
