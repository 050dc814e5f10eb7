"""The output and error files of OpenAI's Batch API and vLLM's `run-batch`, for chat completions."""

from typing import Any

from pydantic import TypeAdapter

from emoeval.asking.completion import Completion
from emoeval.asking.faults import Failed, server_message
from emoeval.imports.files import File
from emoeval.imports.found import Entry, ForeignRecord, Found, FoundRun, ImportContext
from emoeval.records import Channel, Name
from emoeval.sources.benchmarks.eq_bench import EQ_BENCH
from emoeval.store.batch_ids import BatchId, cut_at, decode

_OK = 200
_EQ_BENCH_PREFIX = "eq-"


class _Response(ForeignRecord):
    status_code: int
    body: dict[str, Any] | None = None


class _BatchLine(ForeignRecord):
    custom_id: Name
    response: _Response | None = None
    error: Any = None

    @property
    def body(self) -> dict[str, Any]:
        return (self.response and self.response.body) or {}

    @property
    def model(self) -> str:
        return str(self.body.get("model") or "")

    @property
    def failure(self) -> str:
        """Why the request has no answer, if it has none."""
        if error := self.error or self.body.get("error"):
            return server_message(error)
        if not self.response:
            return "no response"
        if self.response.status_code != _OK:
            return f"status {self.response.status_code}"
        return "" if self.body.get("choices") else "the response has no choices"


def read_openai_batch(file: File, context: ImportContext) -> Found | None:
    if "custom_id" not in file.first:
        return None
    if "body" in file.first:
        return Found(file).skip("it holds a Batch's requests, not its output")
    runs: dict[tuple[str, str, str, str, tuple[Channel, ...]], FoundRun] = {}
    for place, record in file.records():
        with file.at(place):
            line = _BatchLine.model_validate(record)
            asked = _batch_id(line.custom_id, context)
            key = (line.model, asked.pack, asked.settings, asked.change, asked.channels)
            if key not in runs:
                runs[key] = FoundRun(
                    model=line.model,
                    pack=asked.pack,
                    channels=asked.channels,
                    change=asked.change,
                    settings={"hash": asked.settings} if asked.settings else {},
                )
            request = {"order": asked.order, "channels": asked.given, "asked": asked.digest}
            for sample, fields in enumerate(_line_answers(line), asked.sample):
                reply = fields.pop("reply", None)
                fields |= request | {"sample": sample}
                runs[key].entries.append(Entry(place, asked.item, reply, fields))
    return Found(file, list(runs.values()))


def _batch_id(custom_id: str, context: ImportContext) -> BatchId:
    """What a request asked, from an id of ours, from `eq-<item>`, or from a bare item id."""
    if ours := decode(custom_id):
        return ours
    item = custom_id.removeprefix(_EQ_BENCH_PREFIX)
    if item != custom_id and item.isdigit() and context.pack in (None, EQ_BENCH.pack.name):
        return BatchId(pack=EQ_BENCH.pack.name, item=item)
    return BatchId.model_construct(pack="", item=custom_id)


def _line_answers(line: _BatchLine) -> list[dict[str, Any]]:
    """The fields of an answer for each choice in the line's response."""
    # Embeddings, and the Responses API, have `data` or `output` in place of choices.
    if line.body.get("data") is not None or line.body.get("output") is not None:
        raise ValueError("the response has no choices; only chat completions can be imported")
    if line.failure:
        return [{"error": line.failure}]
    answers, choices = [], TypeAdapter(list[Any]).validate_python(line.body["choices"])
    for choice in choices:
        completion = Completion()
        try:
            completion.add_whole(line.body | {"choices": [choice]})
        except Failed as error:
            answers.append({"error": str(error)})
            continue
        if len(choices) > 1:
            completion.output_tokens = None  # the count is for all the choices together
        fields = vars(completion) | {"served_model": line.model}
        if completion.finish_reason == "length":
            fields["cut_at"] = cut_at(line.custom_id, completion.output_tokens)
        answers.append(fields)
    return answers
