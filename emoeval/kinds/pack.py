"""A pack: a header, and items of one kind. Every answer is scored through its pack."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from importlib import import_module
from typing import Any, Self

from pydantic import SerializeAsAny, ValidationInfo, field_validator, model_validator

from emoeval.errors import EmoevalError, advised, unknown
from emoeval.kinds.item import REASONING_RUBRIC, Item
from emoeval.kinds.kind import Kind
from emoeval.records import Answer, PackHeader, Protocol, Reader, ReaderRule, Run, refuse_repeats
from emoeval.scoring.protocol import reader_for
from emoeval.scoring.score import Passes, Score, lone_pass

FOLDERS = ("intensity", "choice", "labels", "open", "conversation")

KINDS: list[Kind] = [import_module(f"emoeval.kinds.{name}").KIND for name in FOLDERS]
_BY_METRIC = {metric: kind for kind in KINDS for metric in kind.scoring_rules}
_NOUNS = {"video": "Video", "audio": "Voice", "image": "Picture"}
_DIGEST = re.compile(r"[0-9a-f]{8,}")


def kind_of(item: Item) -> Kind:
    return next(kind for kind in KINDS if type(item) is kind.item)


class Pack(PackHeader):
    items: tuple[SerializeAsAny[Item], ...] = ()

    @field_validator("metric")
    @classmethod
    def _check_metric(cls, metric: str) -> str:
        if metric not in _BY_METRIC:
            raise ValueError(f"the metric {metric!r} is none of {', '.join(_BY_METRIC)}")
        return metric

    @field_validator("items", mode="before")
    @classmethod
    def _parse_items_by_kind(cls, items: Any, info: ValidationInfo) -> Any:
        if "metric" not in info.data:  # the metric was refused, and that is the error to show
            return ()
        if not isinstance(items, list | tuple):
            return items
        item_class = _BY_METRIC[info.data["metric"]].item
        return [item_class.model_validate(item) for item in items]

    @model_validator(mode="after")
    def _check_items(self) -> Self:
        if self.scale[0] >= self.scale[1]:
            raise ValueError("the scale must run from a lower number to a higher one")
        refuse_repeats("item id", (item.id for item in self.items))
        for item in self.items:
            item.check_scale(*self.scale)
            if self.has_scores and not item.names:
                raise ValueError(f"item {item.id} has no rubric, nor anything else to be scored by")
        return self

    @property
    def kind(self) -> Kind:
        return _BY_METRIC[self.metric]

    def refuse_if_unscored(self) -> None:
        if not self.has_scores:
            problem = f"{self.shown_name} has no score, and ranks no model."
            command = f"To count a model’s tags: emoeval errors {self.name} RUN..."
            raise EmoevalError(advised(problem, command=command, page="Its page counts tags."))

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def digests(self) -> dict[str, str]:
        """Each item's `digest` by its id, so that reading many runs hashes each item once."""
        return {item.id: item.digest for item in self.items}

    def item(self, item_id: str) -> Item:
        if item_id not in self.by_id:
            raise unknown(f"{self.name} item", item_id, self.by_id)
        return self.by_id[item_id]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything in the pack that a score depends on."""
        references = [(item.id, *item.fingerprint_fields) for item in self.items]
        headings = (self.headings.first, self.headings.critique, *self.headings.all_revised)
        return sha256(ascii((self.scale, headings, references)).encode()).hexdigest()[:6]

    def verdict_digest(self, item: Item, answer: Answer) -> str:
        """A hash of the item, reply and rubric. A verdict with another hash is out of date."""
        rubric = item.marking_rubric(self)
        # Saved hashes were made without the criteria of `REASONING_RUBRIC`.
        own_criteria = () if rubric is REASONING_RUBRIC else rubric.criteria
        criteria = [(criterion.name, criterion.question) for criterion in own_criteria]
        marked: list[Any] = [answer.earlier, answer.reply, answer.reasoning, criteria, self.scale]
        if answer.replies:
            marked.append(answer.replies)
        return sha256(json.dumps([*marked, item.digest, item.expected]).encode()).hexdigest()[:12]

    def only(self, item_ids: Container[str]) -> "Pack":
        """A copy with just these items. They keep their numbers, so "Video 3" stays "Video 3"."""
        header: dict[str, Any] = {name: getattr(self, name) for name in PackHeader.model_fields}
        items = tuple(item for item in self.items if item.id in item_ids)
        part = Pack.model_construct(**header, items=items)
        vars(part)["_item_numbers"] = self._item_numbers
        return part

    def score_in(self, run: Run, answer: Answer, rule: ReaderRule) -> Passes:
        """Score an answer with its run's reader, noting if the run's limit on tokens cut it."""
        if cap := run.cap_that_cut(answer):
            answer = answer.model_copy(update={"cut_at": cap})
        return self.score(self.by_id[answer.item], answer, reader_for(run, rule))

    def score(self, item: Item, answer: Answer, reader: Reader) -> Passes:
        if answer.cut_at and not answer.error:
            reason = f"a cap of {answer.cut_at:,} tokens cut it short; raise the cap and ask again"
            return {"first": Score(problem="capped", reason=reason)}
        if answer.replies and not answer.error:
            return {"first": self._score_apart(item, answer, reader)}
        if problem := item.screen(answer, reader):
            return {"first": problem}
        return item.score(self, answer, reader)

    def _score_apart(self, item: Item, answer: Answer, reader: Reader) -> Score:
        """Score an answer whose parts were asked one by one, and so has a reply for each."""
        reading: dict[str, Any] = {}
        for name, (part, part_answer) in item.asked_apart(answer).items():
            found = self.score(part, part_answer, reader)["first"]
            if found.problem:
                return Score(problem=found.problem, reason=f"for {name}, {found.reason}")
            reading |= found.parsed or {}
        whole = Answer(item=item.id, reply=item.as_reply(reading))
        return replace(item.score(self, whole, "tolerant")["first"], spans=())

    def heading(self, item: Item, blind: bool = False) -> str:
        """A name for an item, such as "Video 3, actor 07", since many ids are unreadable hashes.

        A `blind` heading has no number, because a pack's order may hint at the answer.
        """
        if item.title:
            return item.title
        if not item.media and not _DIGEST.fullmatch(item.id):
            return f"Item {item.id}"
        heading = _NOUNS[item.media.kind] if item.media else "Item"
        if not blind:
            heading += f" {self._item_numbers[item.id]}"
        if item.media and self.cluster not in self.spoilers and item.tags.get(self.cluster):
            heading += f", {self.cluster} {item.tags[self.cluster]}"
        return heading

    @cached_property
    def _item_numbers(self) -> dict[str, int]:
        return {item.id: number for number, item in enumerate(self.items, start=1)}

    def score_reply(self, item: Item, reply: str, reader: str = "tolerant") -> Score:
        """One score for a reply that belongs to no run."""
        is_strict = Protocol().changed(reader=reader).reader == "strict"
        answer = Answer(item=item.id, reply=reply)
        passes = self.score(item, answer, "strict" if is_strict else "tolerant")
        return passes[lone_pass(passes, self.protocol.pass_rule)]

    def baseline(self, run_id: str) -> Run:
        """A baseline as a run with no answers. `baseline_answers` yields the answers."""
        model, note, _ = self.kind.baselines[run_id]
        return Run(id=run_id, model=model, origin="baseline", note=note)

    def baseline_answers(self, run_id: str) -> Iterator[Answer]:
        guesses = self.kind.baselines[run_id].guess(self, self.items)
        for item, readings in zip(self.items, guesses, strict=True):
            for sample, reading in enumerate(readings):
                yield Answer(item=item.id, sample=sample, reply=item.as_reply(reading))
