"""Read a chat completion, whole or in chunks, in the shapes that servers really send."""

from dataclasses import dataclass
from typing import Any

from emoeval.asking.faults import Failed, server_message
from emoeval.formatting import storable
from emoeval.records import LONGEST_NAME

# Other services' words for OpenAI's reasons. Gemini writes "content_filter: PROHIBITED_CONTENT".
_FINISH_REASONS = {
    "max_tokens": "length",
    **dict.fromkeys(("safety", "prohibited_content", "blocklist", "refusal"), "content_filter"),
}


@dataclass
class Completion:
    """What a server has sent so far. Each field goes into the `Answer` under the same name."""

    reply: str = ""
    reasoning: str = ""
    finish_reason: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    served_model: str = ""

    def add_whole(self, body: Any) -> None:
        self.add_chunk(body, field="message")
        # A reply that was blocked, or that ended while the model reasoned, may have no message.
        if self.finish_reason in ("content_filter", "length"):
            return
        if not body.get("choices") or not body["choices"][0].get("message"):
            raise Failed("The endpoint answered without a reply.")

    def add_chunk(self, body: Any, field: str = "delta") -> None:
        try:
            self._add(body, field)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise Failed("The endpoint's answer is not a chat completion.") from error

    def _add(self, body: dict[str, Any], field: str) -> None:
        if body.get("error"):
            raise Failed(f"The endpoint reported an error: {server_message(body)}")
        if isinstance(model := body.get("model"), str) and model:
            self.served_model = _text(model)[:LONGEST_NAME]
        if usage := body.get("usage"):
            self.input_tokens = _token_count(usage.get("prompt_tokens"))
            self.output_tokens = _token_count(usage.get("completion_tokens"))
        if not body.get("choices"):
            return
        choice = body["choices"][0]
        message = choice.get(field) or {}
        self.reply += _text(message.get("content")) + _text(message.get("refusal"))
        self.reasoning += _text(message.get("reasoning") or message.get("reasoning_content"))
        if message.get("refusal"):
            self.finish_reason = "content_filter"
        reason = _text(choice.get("finish_reason")).partition(":")[0].lower()
        self.finish_reason = self.finish_reason or _FINISH_REASONS.get(reason, reason)
        if self.finish_reason in ("error", "abort"):
            raise Failed("The endpoint gave up part-way through the reply.")


def _token_count(stated: Any) -> int | None:
    return None if stated is None else int(stated)


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    return storable(content or "")
