"""Which key an endpoint gets, and how it is kept out of everything else."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from emoeval.errors import EmoevalError
from emoeval.live.addresses import LOOPBACK, own_url
from emoeval.live.presets import PRESETS, Preset

_OPENAI, _HUGGING_FACE = PRESETS["openai"], PRESETS["hugging-face"]
_HOSTED = [preset for preset in PRESETS.values() if preset.hosts]


def owner(url: str) -> Preset | None:
    host = f".{urlsplit(url).hostname}".rstrip(".")
    return next((each for each in _HOSTED if re.search(rf"\.{each.hosts}\Z", host)), None)


def _issuers(key: str) -> list[Preset]:
    return [preset for preset in _HOSTED if re.match(preset.key_form, key)]


def key_for(url: str, given: str | None = None) -> str:
    """The key that is given, even an empty one; with None, the environment's."""
    key = (_from_environment(url) if given is None else given).strip()
    if not (key.isascii() and key.isprintable()):
        raise EmoevalError("The key has a character that no key has. Copy it again.")
    if preset := owner(url):
        if not key:
            raise EmoevalError(
                f"{preset.title} needs a key: set {preset.key_name}. "
                "For a model that is served elsewhere, give its base URL."
            )
        if _issuers(key) and preset not in _issuers(key):
            raise EmoevalError(f"That key is not for {preset.title}, so it was not sent.")
    return key


def typed_key(url: str, typed: str) -> str | None:
    """For a form, where a pasted URL must not be handed the environment's key by an empty box."""
    try:
        trusted = owner(url) or urlsplit(url).hostname in (*LOOPBACK, _usual_host())
    except ValueError:
        trusted = False
    return typed.strip() or (None if trusted else "")


def withheld_headers(url: str, given: str | None) -> list[str]:
    """The client adds headers from the environment. They go only with its key, to its host."""
    if given is None and (owner(url) is _OPENAI or urlsplit(url).hostname == _usual_host()):
        return []
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = (line.partition(":")[0].strip() for line in custom if ":" in line)
    return ["OpenAI-Organization", "OpenAI-Project", *names]


def _usual_host() -> str | None:
    return urlsplit(own_url()).hostname


def _from_environment(url: str) -> str:
    if (preset := owner(url)) is _HUGGING_FACE:
        from huggingface_hub import get_token

        return get_token() or ""
    # People keep any compatible service's key in OpenAI's variable. HF_TOKEN is usually set for
    # downloads, so it goes to no other machine than Hugging Face's.
    key = os.environ.get(_OPENAI.key_name, "")
    if preset and preset is not _OPENAI:
        is_its_own = preset in _issuers(key) or urlsplit(url).hostname == _usual_host()
        return os.environ.get(preset.key_name) or key * is_its_own
    if not key and urlsplit(url).hostname in LOOPBACK:
        return os.environ.get(_HUGGING_FACE.key_name, "")
    return key


def secrets(url: str, key: str) -> list[str]:
    """Each form in which a server might echo a credential, the longest first."""
    parts = urlsplit(url)
    login = [unquote(part or "") for part in (parts.username, parts.password)]
    basic = b64encode(":".join(login).encode()).decode() if any(login) else ""
    in_query = (value for _, value in parse_qsl(parts.query))
    found = {key, basic, login[1] or login[0], parts.query, *in_query}
    return sorted(filter(None, found), key=len, reverse=True)


def scrub(text: str, hidden: list[str], shortest: int) -> str:
    """A placeholder such as "x" is no secret, and hiding it would garble the text."""
    for secret in hidden:
        if len(secret) >= shortest:
            text = text.replace(secret, "[hidden]")
    return text
