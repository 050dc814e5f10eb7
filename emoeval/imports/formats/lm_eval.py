"""The `samples_<task>_<time>.jsonl` of lm-evaluation-harness, and the results file beside it."""

import math
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_core import from_json

from emoeval.imports.drops import is_dropped_alone
from emoeval.imports.files import File
from emoeval.imports.found import Entry, ForeignRecord, Found, FoundRun, ImportContext
from emoeval.imports.options import choice_item, lettered_lists, named_option
from emoeval.imports.text import words
from emoeval.kinds import Item

_NAME = re.compile(r"(?:samples_)?(?P<task>.*?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.-]*\d).*)?")
_OPTION_FIELDS = ("choices", "options")
_NOT_QUESTION = ("id", "answer", "label", "target", "gold", *_OPTION_FIELDS)


def _prompt_text(logged: Any) -> Any:
    """A prompt's text. A chat's prompt is logged as its messages in JSON, inside a list."""
    with suppress(ValueError, TypeError, KeyError):
        chat = logged[0] if isinstance(logged, list) and len(logged) == 1 else logged
        messages = from_json(chat) if isinstance(chat, str) else logged
        texts = []
        for message in messages:
            content = message["content"] or ""
            if isinstance(content, str):
                texts.append(content)
            else:  # a list of parts, of which some may be pictures
                texts += [part["text"] for part in content if "text" in part]
        return "\n\n".join(filter(None, texts)) or logged
    return logged


class _Arguments(ForeignRecord):
    arg_0: Annotated[str, BeforeValidator(_prompt_text)]
    arg_1: Any = None  # how to generate, or the text whose likelihood was asked for


class _Document(ForeignRecord):
    """A line of the samples file. The harness calls an item a document."""

    doc_id: int
    doc: dict[str, Any] = {}
    target: Any = None
    arguments: dict[str, _Arguments] = Field(min_length=1)
    resps: list[Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)

    @property
    def requests(self) -> list[_Arguments]:
        return [self.arguments[key] for key in sorted(self.arguments, key=lambda k: (len(k), k))]


class _Likelihoods(ForeignRecord):
    resps: list[list[tuple[float, Any]]]


def read_lm_eval(file: File, context: ImportContext) -> Found | None:
    if _is_results(file.first):
        if any(other.path.suffix.lower() == ".jsonl" for other in context.files):
            return Found(file)
        reason = "it holds only totals; import the samples_*.jsonl that --log_samples writes"
        return Found(file).skip(reason)
    if not {"doc_id", "resps"} <= file.first.keys():
        return None
    name = _NAME.fullmatch(file.stem)
    task, time = name.group("task", "time") if name else ("", None)
    # The harness names its folder after the model. A file dropped on the page has no folder.
    folder = "" if is_dropped_alone(context.workspace, file.path) else file.path.parent.name
    run = FoundRun(
        model=_model_in_results(file, context, time),
        fallback_model=folder.replace("__", "/"),
        task=task,
    )
    found, seen = Found(file, [run]), set()
    for place, record in file.records():
        with file.at(place):
            sample = _Document.model_validate(record)
            # The harness repeats a document and its raw replies for each filter that it applies.
            if (key := (sample.doc_id, repr(sample.resps))) in seen:
                continue
            seen.add(key)
            if entries := _document_entries(place, sample, run):
                run.entries += entries
            else:
                found.skip("it has neither a reply nor options to compare", place)
    return found


def _is_results(record: dict[str, Any]) -> bool:
    return {"results", "configs"} <= record.keys()


def _model_in_results(file: File, context: ImportContext, time: str | None) -> str:
    """The model named in the results file that was written at the same `time` as the samples."""
    beside = (File(path, path.name) for path in file.path.parent.glob(f"results_{time}.json"))
    imported = (other for other in context.files if other.path.name.startswith(f"results_{time}"))
    for results in (*beside, *imported):
        with results.at():
            if _is_results(results.first):
                return str(results.first.get("model_name") or "")
    return ""


def _document_entries(place: str, sample: _Document, run: FoundRun) -> list[Entry]:
    """An entry for each reply to a document. This also sets the run's variant or settings."""
    first = sample.requests[0]
    prompt = first.arg_0
    compared = [each.arg_1.strip() for each in sample.requests if isinstance(each.arg_1, str)]
    if len(set(compared)) > 1:
        likelihoods = [each[0][0] for each in _Likelihoods(resps=sample.resps).resps]
        if len(likelihoods) != len(compared) or any(map(math.isnan, likelihoods)):
            raise ValueError("resps does not hold one likelihood for each option")
        replies = [compared[likelihoods.index(max(likelihoods))]]
        run.variant = "by likelihood"
    elif not compared and all(isinstance(reply, str | None) for reply in sample.resps[0]):
        replies = sample.resps[0]
        run.settings = first.arg_1 if isinstance(first.arg_1, dict) else {}
    else:
        return []
    # doc_id is only a place in the task's own order, so it must never pass for an item's id.
    item_id = str(sample.doc.get("id", "")) or f"doc-{sample.doc_id}"
    item = _document_item(item_id, sample, prompt, compared)
    return [
        Entry(place, item_id, reply or "", {"sample": number}, prompt, item)
        for number, reply in enumerate(replies)
    ]


def _document_item(
    item_id: str, sample: _Document, prompt: str, compared: list[str]
) -> Item | None:
    """The choice item that a document amounts to. `compared` are the texts that were ranked."""
    listed = [sample.doc[name] for name in _OPTION_FIELDS if isinstance(sample.doc.get(name), list)]
    lists = [*lettered_lists(prompt)[-1:], *listed, compared]
    if any(len(text) > 1 for text in compared):  # the options themselves, not their letters
        lists = [compared]
    options = [str(option).strip() for option in lists[0]]
    target = str(sample.target).strip()
    by_index = {str(index): option for index, option in enumerate(options)}.get(target)
    by_name = named_option(target, options)
    fields = {name: value for name, value in sample.doc.items() if name not in _NOT_QUESTION}
    # The prompt may hold instructions and examples too; the document's part in it is the question.
    prompt_words = words(prompt)
    asked = {
        name: value
        for name, value in fields.items()
        if isinstance(value, str)
        and value.strip()
        and words(value) in prompt_words
        and value not in options
    }
    texts = sorted(asked.values(), key=lambda text: prompt_words.rfind(words(text)))
    return choice_item(
        item_id,
        "\n\n".join(texts) or prompt,
        options,
        [(by_index or by_name) if compared else (by_name or by_index)],
        {name: value for name, value in fields.items() if name not in asked},
    )
