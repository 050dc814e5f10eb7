"""Whether the name under which an endpoint answered is the model that was asked for.

If `llama-3-8b` was asked for, `Meta-Llama-3-8B-Q4_K_M.gguf` matches, and `tiny-1b` does not.
"""

import re
from collections.abc import Iterable
from typing import TypeVar

from emoeval.formatting import listed, shortened
from emoeval.records import LONGEST_NAME, RENAMED_FROM, Judge, Run

_Header = TypeVar("_Header", bound=Run | Judge)

# The parts of a name that say how a model is packed or served, and not which model it is.
_PACKAGING = re.compile(
    r"""
    (?<![a-z0-9]) (?:
        20\d\d-\d\d-\d\d | \d\d-20\d\d | (?:preview|exp)-\d\d-\d\d(?!\d)
        | (?: 20\d{6} | (?:0\d|1[0-2])(?!00)[0-3]\d | 2[3-9](?!00)[01]\d | 00\d ) (?:-v\d+)?
        | (?:sha256[-:])? [0-9a-f]{32,} | \d{5}-of-\d{5}
        | (?:ud-)? i?q\d (?:[_-](?:k|[01]|x*[sml]|xl|nl))* | i1 | (?:mx|nv|b)?fp?(?:4|8|16|32)
        | (?:int|nf)[48] | \d-?bits? | w\d+a\d+ | awq | gptq | bnb | exl\d | mlx | qat | quantized
        | gguf | ggml | safetensors | bin | llamafile | onnx | hf | snapshots
        | instruct | chat(?!-latest) | it | latest | models? | default | tgi
    ) (?![a-z0-9])
    """,
    re.VERBOSE,
)
# Words that may stand before a model's name, as in Meta-Llama-3 or us.anthropic.claude-3.
_PROVIDERS = {
    *("us", "eu", "apac", "global", "amazon", "azure", "databricks", "meta", "anthropic"),
    *("openai", "google", "microsoft", "nvidia", "cohere", "mistral", "mistralai", "qwen"),
    *("deepseek", "ai", "open"),
}
# A served name may add a date, a size such as 8b, or "instruct", but may not lose what was asked.
_SNAPSHOT = re.compile(r"(?<!\d)(?:20\d\d-?)?([01]\d)-?([0-3]\d)(?!\d)")
_SIZE = re.compile(r"(?<![a-z\d])\d+(?:\.\d+)?b(?![a-z\d])")
_TUNED = re.compile(r"(?<![a-z])(?:instruct|chat|it)(?![a-z])")
_FOLDER = re.compile(r"[\\/]|--")


def _words(text: str) -> tuple[str, ...]:
    """The words and numbers of a name, without those that only say how the model is packed."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", _PACKAGING.sub(" ", text.lower())))


def _last_part(name: str) -> str:
    """The last part of a path that names a model: `tiny-1b` in /srv/tiny-1b/model.gguf."""
    parts = _FOLDER.split(name[-LONGEST_NAME:])
    return next(filter(_words, reversed(parts)), "")


def _words_and_tag(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words before and after the colon of a name such as `gemma3:4b`."""
    model, _, tag = _last_part(name).partition(":")
    return _words(model), _words(tag)


def _drops_something_asked(served: str, asked: str) -> bool:
    """Whether the served name lacks the snapshot, tuning or size that was asked for."""
    served, asked = _last_part(served).lower(), _last_part(asked).lower()
    snapshots = [set(_SNAPSHOT.findall(name)) for name in (served, asked)]
    if all(snapshots) and snapshots[0].isdisjoint(snapshots[1]):
        return True
    if _TUNED.search(asked) and not _TUNED.search(served):
        return True
    return not set(_SIZE.findall(asked)) <= set(_SIZE.findall(served))


def same_model(served: str, asked: str) -> bool:
    """Whether a served name adds only a provider, a snapshot, a file's name or a quantisation."""
    if _drops_something_asked(served, asked):
        return False
    served_words, served_tag = _words_and_tag(served)
    asked_words, asked_tag = _words_and_tag(asked)
    pairs = [(served_words + served_tag, asked_words + asked_tag)]
    # A tag may be a size or a provider, so tags need to match only if both names have one.
    if not (served_tag and asked_tag):
        pairs.append((served_words, asked_words))
    for pair in pairs:
        short, long = sorted(pair, key=len)
        extra = len(long) - len(short)
        if short and long[extra:] == short and _PROVIDERS.issuperset(long[:extra]):
            return True
    return served == asked


def served_name(name: str) -> str:
    """A served name as it may be shown: a repository's id, or else the last part of a path."""
    is_repository = re.fullmatch(r"\w[\w.-]*/[\w.:@-]+", name)
    return shortened(name if is_repository else _last_part(name), LONGEST_NAME)


def as_served(header: _Header, served: Iterable[str]) -> _Header:
    """The header of a run or a judge, relabelled if a model not asked for gave some answers."""
    # One served name for each model, by the words of the name. The model asked for has the key ().
    models: dict[tuple[str, ...], str] = {}
    for name in filter(None, map(served_name, served)):
        is_expected = same_model(name, header.asked_as) or same_model(name, header.model)
        models.setdefault(() if is_expected else _words(_last_part(name)), name)
    if not any(models):
        return header
    update: dict[str, object] = {"served": tuple(sorted(models.values()))}
    # The served name replaces the model's name, unless the user chose that name or imported it.
    if header.origin == "recorded" and RENAMED_FROM not in header.settings:
        update |= {"model": listed(sorted(models.values())), "asked_for": header.model}
    return header.model_copy(update=update)  # type: ignore[return-value]
