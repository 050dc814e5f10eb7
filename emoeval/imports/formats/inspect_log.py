"""Read Inspect's logs, each of which is a zip (`.eval`) or one JSON object."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasPath, Field

from emoeval.imports import limits
from emoeval.imports.files import INSPECT_HEADERS, File, open_zip, parse_json
from emoeval.imports.found import Entry, ForeignRecord, Found, FoundRun, ImportContext
from emoeval.imports.options import choice_item, named_option
from emoeval.kinds import Item

_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "unknown": ""}
_ATTACHMENT = "attachment://"


class _Part(ForeignRecord):
    type: str
    text: str = ""
    reasoning: str = ""
    summary: str | None = None
    redacted: bool = False


class _Message(ForeignRecord):
    id: str | None = None
    role: str = ""
    content: str | list[_Part]

    @property
    def parts(self) -> list[_Part]:
        content = self.content
        return [_Part(type="text", text=content)] if isinstance(content, str) else content


class _Choice(ForeignRecord):
    message: _Message
    stop_reason: str = ""


class _Output(ForeignRecord):
    model: str = ""
    choices: list[_Choice] = []
    input_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "input_tokens"))
    output_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "output_tokens"))
    time: float | None = None
    error: str | None = None


class _Call(ForeignRecord):
    input: list[_Message] = []
    input_refs: list[tuple[int, int]] | None = None  # ranges of the sample's pool of messages
    output: _Output


class _Sample(ForeignRecord):
    id: str
    epoch: int = Field(1, ge=1)
    input: str | list[_Message]
    choices: list[str] | None = None
    target: str | list[str] = ""
    metadata: dict[str, Any] | None = None
    messages: list[_Message] = []
    output: _Output = Field(default_factory=_Output)
    error: str | None = Field(None, validation_alias=AliasPath("error", "message"))
    events: list[dict[str, Any]] = []
    pool: list[_Message] = Field([], validation_alias=AliasPath("events_data", "messages"))
    attachments: dict[str, str] = {}

    def joined(self, texts: Iterator[str]) -> str:
        """The texts, one a line, with each reference to an attachment replaced by its text."""
        return "\n".join(
            self.attachments.get(text.removeprefix(_ATTACHMENT), text)
            if text.startswith(_ATTACHMENT)
            else text
            for text in texts
            if text
        )

    def text(self, messages: list[_Message]) -> str:
        return self.joined(part.text for message in messages for part in message.parts)


class _Eval(ForeignRecord):
    task: str = ""
    model: str = ""
    model_generate_config: dict[str, Any] = {}
    epochs: int | None = Field(None, ge=1, validation_alias=AliasPath("config", "epochs"))


class _Log(ForeignRecord):
    eval: _Eval
    samples: list[Any] | None = None


def read_inspect_log(file: File, context: ImportContext) -> Found | None:
    if not file.members.isdisjoint(INSPECT_HEADERS):
        records = _unzipped(file)
        log = _Log.model_validate(next(records)[1])
    elif isinstance(file.first.get("eval"), dict):
        log = _Log.model_validate(file.first)
        records = ((f"sample {n}", each) for n, each in enumerate(log.samples or (), start=1))
    else:
        return None
    run = FoundRun(
        model=log.eval.model,
        task=log.eval.task.rpartition("/")[2],
        samples=log.eval.epochs or 1,
        settings=log.eval.model_generate_config,
    )
    for place, record in records:
        with file.at(place):
            run.entries.append(_sample_entry(_Sample.model_validate(record)))
    return Found(file, [run]) if run.entries else Found(file).skip("the log holds no samples")


def _unzipped(file: File) -> Iterator[tuple[str, Any]]:
    """The log's header and then each sample. An interrupted log has its header in its journal."""
    header = next(name for name in INSPECT_HEADERS if name in file.members)
    with open_zip(file.path) as archive:
        # A sample that was run again is in the zip twice. Reading by name gives the later copy.
        names = dict.fromkeys(archive.namelist())
        for name in (header, *(n for n in names if n.startswith("samples/") and n[-1] != "/")):
            with file.at(name):
                limits.check_bytes("it", archive.getinfo(name).file_size, limits.FILE_BYTES)
                _, record = next(parse_json(archive.read(name).decode()), ("", None))
            yield name, record


def _sample_entry(sample: _Sample) -> Entry:
    sent, output = _prompt_and_output(sample)
    reply, fields = None, dict[str, Any]()
    if output.choices:
        message, stop = output.choices[0].message, output.choices[0].stop_reason
        thoughts = ((p.summary or "") if p.redacted else p.reasoning for p in message.parts)
        reply = sample.text([message])
        fields = {
            "reasoning": sample.joined(thoughts),
            "finish_reason": _FINISH_REASONS.get(stop, stop),
            "seconds": output.time,
            "served_model": output.model,
            "input_tokens": output.input_tokens,
            "output_tokens": output.output_tokens,
        }
    # Where a reply arrived, the error was the scorer's.
    if not reply and (sample.error is not None or output.error or not output.choices):
        reply, fields = None, {"error": sample.error or output.error or "the model was never asked"}
    fields["sample"] = sample.epoch - 1
    asked = sample.input if isinstance(sample.input, list) else [_Message(content=sample.input)]
    prompt = sample.text([message for message in sent if message.role == "user"] or asked)
    place = f"sample {sample.id}" + (f" epoch {sample.epoch}" if sample.epoch > 1 else "")
    return Entry(place, sample.id, reply, fields, prompt, _sample_item(sample, asked[-1:]))


def _prompt_and_output(sample: _Sample) -> tuple[list[_Message], _Output]:
    """The messages that were really sent, and the model's output.

    After shuffling the options, Inspect rewrites both in the sample, but not in its events.
    """
    final = [choice.message.id for choice in sample.output.choices if choice.message.id]
    for event in sample.events:
        if event.get("event") == "model":
            call = _Call.model_validate(event)
            pooled = [x for start, end in call.input_refs or () for x in sample.pool[start:end]]
            is_final = any(choice.message.id in final for choice in call.output.choices)
            if is_final and (sent := call.input or pooled):
                return sent, call.output
    return sample.messages, sample.output


def _sample_item(sample: _Sample, asked: list[_Message]) -> Item | None:
    """The choice item that a sample amounts to, for a log whose questions are in no pack."""
    if any(part.type != "text" for message in asked for part in message.parts):
        return None  # without its picture or sound, the question would be another
    options = [option.strip() for option in sample.choices or ()]
    targets = [sample.target] if isinstance(sample.target, str) else sample.target
    if len(targets) > 1:
        return None  # Inspect wants every target picked, but our references are alternatives
    references = (named_option(target, options) for target in targets)
    return choice_item(sample.id, sample.text(asked), options, references, sample.metadata or {})
