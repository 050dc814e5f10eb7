"""Redact packs, runs and answers, so that others see no path, key or endpoint of the owner's."""

import re
from hashlib import sha256
from typing import Any, TypeVar

from emoeval.asking.services import PRESETS
from emoeval.kinds import Pack
from emoeval.records import RENAMED_FROM, Answer, Judge, Run, slug

Header = TypeVar("Header", bound=Run | Judge)
AnyAnswer = TypeVar("AnyAnswer", bound=Answer)

PRIVATE = "a private endpoint"
_PUBLIC_SERVICE_URLS = {preset.base_url for preset in PRESETS.values() if preset.key_name}
_URL = re.compile(r"https?://\S*[^\s.,;)]")
_KEY = re.compile(r"\b(?:sk-|hf_)[\w-]{16,}")
# The folders of a path: "/home/ada/models/" in "/home/ada/models/small".
_FOLDERS = re.compile(r"(?<![\w.])(?:~|\.\.?|[A-Za-z]:)?[\\/]{1,2}(?:[^\s\\/][^\\/\n]*[\\/]+)+")
# The phrase that ends the variant of a run recorded at a private endpoint, such as "at lab:8000".
_SERVICES = "|".join(preset.title for preset in PRESETS.values() if preset.key_name)
_AT_HOST = re.compile(rf"(?:^|(?<=, ))at (?!(?:{_SERVICES})$)\S+$")
# The same phrase anywhere in a variant, if it is plainly an address: "at lab.edu", not "at night".
_AT_ADDRESS = re.compile(r"(?:^|(?<=, ))at (?:localhost|[^\s,.:]*[.:][^\s,]+)(?=, |$)")
# Other tools' settings may hold headers, keys and paths, so only these text settings are shared.
_SHARED_TEXT_SETTINGS = (
    "reasoning_effort",
    "instruction_template",
    "bitsandbytes_quant",
    "prompt",
    "system",
)


def public_pack(pack: Pack) -> Pack:
    """The pack without source ids, which are often files' names and may name a participant."""
    items = tuple(item.model_copy(update={"source_id": ""}) for item in pack.items)
    return Pack(**pack.model_dump(exclude={"items"}), items=items)


def public_header(header: Header) -> Header:
    """A run's or a judge's header without paths, keys and private addresses."""
    model = _redacted(header.model.rstrip("\\/")) or "unnamed"
    variant = _AT_HOST.sub(f"at {PRIVATE}", redacted_variant(header.variant))
    # An id may spell out the model and the variant, so it is replaced if either was redacted.
    changed = [old for old, new in ((header.model, model), (header.variant, variant)) if old != new]
    renamed = model != header.model or any(slug(old) in header.id for old in changed)
    settings = _public_settings(header.settings)
    if RENAMED_FROM in header.settings:  # the owner renamed the run, so hide the model's real name
        renamed, settings = True, settings | {RENAMED_FROM: model}
    digest = sha256(header.id.encode()).hexdigest()[:6]
    return header.model_copy(  # type: ignore[return-value]
        update={
            "id": f"{slug(model)}-{digest}" if renamed else header.id,
            "model": model,
            "variant": "" if RENAMED_FROM in header.settings and not header.served else variant,
            "note": _redacted(header.note),
            "settings": settings,
        }
    )


def redacted_variant(variant: str) -> str:
    return _AT_ADDRESS.sub(f"at {PRIVATE}", _redacted(variant))


def public_answer(answer: AnyAnswer) -> AnyAnswer:
    """Keep the reply, but hide any error's text, which may name a host, a file or an account."""
    return answer.model_copy(
        update={
            "error": "only its owner sees why" if answer.error else answer.error,
            "served_model": _redacted(answer.served_model),
            "parameters": _public_settings(answer.parameters),
        }
    )


def _redacted(text: str) -> str:
    """The text with keys and private URLs hidden, and each path cut to its last name."""
    text = _KEY.sub("[hidden]", text)
    between, urls = _URL.split(text), _URL.findall(text)
    shown = [url if url in _PUBLIC_SERVICE_URLS else PRIVATE for url in urls]
    pieces = zip(between, [*shown, ""], strict=True)
    return "".join(_FOLDERS.sub("", piece) + url for piece, url in pieces)


def _public_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Keep numbers, and the few texts that are known to be safe. Drop all other settings."""
    public: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, int | float | None):
            public[name] = value
        elif isinstance(value, str) and name == "partner":  # a partner may be a model's folder
            public[name] = _redacted(value.rstrip("\\/"))
        elif isinstance(value, str) and (
            name in _SHARED_TEXT_SETTINGS or value in _PUBLIC_SERVICE_URLS
        ):
            public[name] = _KEY.sub("[hidden]", value)
    return public
