"""The output and error files of OpenAI's Batch API and vLLM's `run-batch`, for chat completions."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from emoeval.imports.files import File, Request
from emoeval.imports.found import Entry, Foreign, Found, FoundRun, Skip
from emoeval.records import Answer, Channel, Name
from emoeval.sources.eq_bench import EQ_BENCH
from emoeval.store.batch_ids import BatchId, decode

_OK = 200
_EQ_BENCH_PREFIX = "eq-"


def _error_text(error: Any) -> str:
    """OpenAI gives an object with a message. vLLM gives a string, or that object inside another."""
    while isinstance(error, dict):
        error = error.get("error") or error.get("message") or error.get("code") or error.get("type")
    return str(error or "")


_ErrorText = Annotated[str, BeforeValidator(_error_text)]


class _Message(Foreign):
    content: str | None = None
    refusal: str | None = None
    # Other providers add the reasoning, under either name.
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Foreign):
    message: _Message
    finish_reason: str | None = None


class _Usage(Foreign):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(Foreign):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    # What embeddings, and the Responses API, have in place of choices.
    data: Any = None
    output: Any = None
    error: _ErrorText = ""


class _Response(Foreign):
    status_code: int
    body: _Body | None = None


class _Line(Foreign):
    custom_id: Name
    response: _Response | None = None
    error: _ErrorText = ""

    @property
    def body(self) -> _Body:
        return (self.response and self.response.body) or _Body()

    @property
    def failure(self) -> str:
        """Why the request has no answer, if it has none."""
        if said := self.error or self.body.error:
            return said
        if not self.response:
            return "no response"
        if self.response.status_code != _OK:
            return f"status {self.response.status_code}"
        return "" if self.body.choices else "the response has no choices"


def read(file: File, request: Request) -> Found | None:
    if "custom_id" not in file.first:
        return None
    if "body" in file.first:
        return Found(skipped=[Skip("", "it holds a Batch's requests, not its output")])
    runs: dict[tuple[str, str, str, tuple[Channel, ...]], FoundRun] = {}
    for place, record in file.records:
        with file.at(place):
            line = _Line.model_validate(record)
            asked = _asked(line.custom_id, request)
            model = line.body.model or ""
            run = runs.setdefault(
                (model, asked.pack, asked.settings, asked.channels),
                FoundRun(
                    model=model,
                    pack=asked.pack,
                    channels=asked.channels,
                    settings={"hash": asked.settings} if asked.settings else {},
                ),
            )
            run.entries += [Entry(place, answer) for answer in _answers(asked, line)]
    return Found(list(runs.values()))


def _asked(custom_id: str, request: Request) -> BatchId:
    if ours := decode(custom_id):
        return ours
    item = custom_id.removeprefix(_EQ_BENCH_PREFIX)
    if item != custom_id and item.isdigit() and request.pack in (None, EQ_BENCH.pack.name):
        return BatchId(pack=EQ_BENCH.pack.name, item=item)
    return BatchId.model_construct(pack="", item=custom_id)


def _answers(asked: BatchId, line: _Line) -> list[Answer]:
    blank = Answer(
        item=asked.item,
        reply=None,
        sample=asked.sample,
        order=asked.order,
        channels=asked.given,
        asked=asked.digest,
    )
    if line.body.data is not None or line.body.output is not None:
        raise ValueError("the response has no choices; only chat completions can be imported")
    if line.failure:
        return [blank.model_copy(update={"error": line.failure})]
    choices = line.body.choices or []
    usage = line.body.usage or _Usage()
    return [
        blank.model_copy(
            update={
                "sample": asked.sample + index,
                "reply": choice.message.content or choice.message.refusal or "",
                "reasoning": choice.message.reasoning or choice.message.reasoning_content or "",
                "finish_reason": _finish_reason(choice),
                "input_tokens": usage.prompt_tokens,
                # The count is for all of the choices together.
                "output_tokens": usage.completion_tokens if len(choices) == 1 else None,
            }
        )
        for index, choice in enumerate(choices)
    ]


def _finish_reason(choice: _Choice) -> str:
    """A refusal is marked by its field, whatever its words."""
    return "content_filter" if choice.message.refusal else choice.finish_reason or ""
