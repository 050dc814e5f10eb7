"""Turn an endpoint's error into ours, whose class says whether the job can go on.

Servers share no error codes, so the cause is often found in the words of their message.
"""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from emoeval.errors import EmoevalError, advised
from emoeval.records import Channel


class Failed(EmoevalError):
    """Only this request failed. Any other EmoevalError stops the run."""


class Rejected(Failed):
    """The endpoint called this request invalid (HTTP 400 or 422)."""


class KeyRefused(EmoevalError):
    """The endpoint wants a key, or another key."""


class ChannelRefused(EmoevalError):
    """The model takes no pictures, or no sound. Each of `channels` may be the cause."""

    def __init__(self, model: str, channels: Sequence[str], detail: str) -> None:
        super().__init__(
            f"{model} cannot take the {' or '.join(channels)} channel. Leave it out. {detail}"
        )
        self.channels, self.detail = channels, detail


# OpenAI sends these as 429, like a rate limit, but waiting does not help.
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_exceeded"
)
_NO_SUCH_MODEL = re.compile(
    r"model_not_(?:found|supported)|(?:invalid|unknown|no such) model|pinned to"
    r"|\bmodel\b.{0,120}(?:not found|not exist|not a valid|not a chat)|not a valid model",
    re.IGNORECASE,
)
_NOT_TAKEN = re.compile(
    r"support|not a multi|only|not allowed|expected|unknown|must be|at most|invalid content",
    re.IGNORECASE,
)
_MEDIA_WORDS = {"face": "image|vision|video", "voice": "audio"}
_FLAGGED = re.compile(r"flagged_input|input was flagged|moderation", re.IGNORECASE)
_EFFORT = re.compile(r"reasoning.effort", re.IGNORECASE)
_PICTURE_LIMIT = re.compile(r"(?:at most|maximum of) ([1-9]\d*) image", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_LISTS_ACCEPTED_PARTS = re.compile(r"\btext\b.{0,10}image_url")
_ANY_MEDIA = re.compile(r"multi-?modal|content.{0,30}\b(?:string|type)", re.IGNORECASE)
_MESSAGE_KEYS = (
    *("message", "error", "detail", "msg", "errors", "error_message", "error_msg", "errorMessage"),
    *("Message", "error_description", "description", "reason", "title"),
)
_QUOTED_BODY = re.compile(r"(?:\[\s*)?\{\s*[\"'].*\}(?:\s*\])?", re.DOTALL)
_LONGEST_QUOTE = 10_000


def server_message(body: Any) -> str:
    """The message in an error's body, wherever this server keeps it."""
    text = _message_in(body)
    # A web page starts like "<html>", but DashScope's messages start like "<400>".
    return "(a web page)" if re.match(r"<\D", text) else text or "(no reason given)"


def _message_in(body: Any) -> str:
    if isinstance(body, list):
        return " ".join(dict.fromkeys(filter(None, map(_message_in, body))))
    if isinstance(body, dict):
        message = next(filter(None, (_message_in(body.get(key)) for key in _MESSAGE_KEYS)), "")
        if not message:
            message = _message_in([value for value in body.values() if isinstance(value, str)])
        # A validation error names its field apart from its message.
        field = body.get("loc")
        if message and field and isinstance(field, list | tuple):
            return f"{field[-1]}: {message.rstrip('.')}."
        upstream = body.get("metadata")  # where OpenRouter keeps its provider's message
        raw = _message_in(upstream.get("raw")) if isinstance(upstream, dict) else ""
        return ": ".join(filter(None, (message, raw)))
    return _unwrapped(body.strip()) if isinstance(body, str) else ""


def _unwrapped(text: str) -> str:
    """The text, with any error body that a gateway quotes in it replaced by that body's message."""
    if quoted := _QUOTED_BODY.search(text[:_LONGEST_QUOTE]):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                message = _message_in(parse(quoted[0]))
                return f"{text[: quoted.start()]}{message}{text[quoted.end() :]}".strip(" :-")
    return text


def stated_wait(body: Any) -> float | None:
    """The seconds to wait, where the body states them. Gemini sends no Retry-After header."""
    found = _RETRY_DELAY.search(str(body))
    return float(found[1]) if found else None


def status_fault(
    status: int,
    body: Any,
    url: str,
    model: str = "",
    channels: Sequence[Channel] = (),
    whole_video: bool = False,
) -> EmoevalError:
    """The error for an HTTP status. The last three arguments describe a request to a model."""
    message = server_message(body)
    code = f"{body.get('code')} {body.get('type')}" if isinstance(body, dict) else ""
    detail = f"It said (HTTP {status}): {message}"
    is_busy = status in (408, 429) or status > 501
    if status == 402 or _NO_CREDIT.search(code):
        return EmoevalError(
            f"The account at {url} has no credit left, or is at its limit. {detail}"
        )
    if status == 407:
        return EmoevalError(f"The proxy on the way to {url} wants a user and a password. {detail}")
    if status == 403 and _FLAGGED.search(str(body)):  # as OpenRouter refuses one input
        return Failed(f"The endpoint flagged this item. {detail}")
    # OpenAI answers 403 for a model that a valid key's project may not use.
    if status in (401, 403) and "model_not_found" not in code:
        return KeyRefused(f"{url} did not accept the key. {detail}")
    if limit := _PICTURE_LIMIT.search(message):
        return EmoevalError(
            advised(
                f"{model} takes fewer pictures.",
                command=f"Set --frames to {limit[1]}. {detail}",
                page=f"Set “Frames” to {limit[1]}. {detail}",
            )
        )
    if not is_busy and (refused := _refused_channels(message, channels, whole_video)):
        if whole_video and "face" in refused:
            return EmoevalError(
                advised(
                    f"{model} takes no whole video.",
                    command=f"Leave out --video. {detail}",
                    page=f"Untick “Send video whole”. {detail}",
                )
            )
        return ChannelRefused(model, refused, detail)
    if not is_busy and _EFFORT.search(message):
        return EmoevalError(f"{model} does not take that reasoning effort. {detail}")
    if not is_busy and model and _NO_SUCH_MODEL.search(f"{code} {message}"):
        return EmoevalError(f"{url} has no model {model!r}. {detail}")
    if status in (404, 405, 501):
        return EmoevalError(
            f"Nothing was found at {url}. Check the model's name and the base URL, "
            f"which usually ends in /v1. {detail}"
        )
    return (Rejected if status in (400, 422) else Failed)(f"HTTP {status}: {message}")


def _refused_channels(
    message: str, channels: Sequence[Channel], whole_video: bool
) -> list[Channel]:
    """The channels of the request that a server's message may be refusing."""
    sent = [channel for channel in channels if channel in _MEDIA_WORDS]
    if not _NOT_TAKEN.search(message):
        return []
    # "Expected text or image_url" names what is accepted, so a video or a sound was refused.
    if _LISTS_ACCEPTED_PARTS.search(message):
        return ["face"] if whole_video else [channel for channel in sent if channel == "voice"]
    named = [channel for channel in sent if re.search(_MEDIA_WORDS[channel], message, re.I)]
    return named or (sent if _ANY_MEDIA.search(message) else [])
