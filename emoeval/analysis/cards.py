"""A card: one run's answer to one item, with all that a page needs to explain its score."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from emoeval.analysis.privacy import public_answer, public_header
from emoeval.analysis.results import Results
from emoeval.asking.marking import can_be_read_again, marks_of, reading_of
from emoeval.asking.served_names import as_served, served_name
from emoeval.formatting import storable
from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Judge, Pass, PassRule, Reader, Run
from emoeval.scoring.protocol import in_pass, reader_for
from emoeval.scoring.replies import reasoning_spans
from emoeval.scoring.score import Passes, Score, lone_pass
from emoeval.store.notes import Note

_JSON_REASONS = re.compile(r'"reason(?:ing)?" *: *("(?:[^"\\]|\\.)*+")')
_TAG = re.compile(r"</?[\w:]+>")
_CITED_LETTER = re.compile(r"\b(?i:option|choice|answer)s? \(?[A-H]\b|\([A-Ha-h]\)")

YOU = Run(id="you", model="You", origin="human")


class Stretch(NamedTuple):
    """A piece of a reply's text."""

    text: str
    is_marked: bool  # highlighted, because the answer was read here, or an error tag quotes it


class ReplyPassage(NamedTuple):
    thought: str  # a block of reasoning, such as <think>…</think>; may be empty
    stretches: list[Stretch]  # the text after that block


class JudgeReading(NamedTuple):
    """What a model or a person made of a reply that our reader could not read."""

    judge: Judge
    found: Score


@dataclass(frozen=True)
class Card:
    pack: Pack
    item: Item
    run: Run
    badge: int | str  # picks the run's colour and shape
    reader: Reader
    scored_pass: Pass
    samples: list[tuple[Answer, Passes]]  # the first is shown; empty if the run has no answer
    counted: float | None = None  # what the answer adds to its run's score
    marks: Score | None = None  # the judge's marks for an open reply, or for a reply's reasoning
    readings: Sequence[JudgeReading] = ()
    model_tags: Sequence[Note] = ()  # each with the name of its model as its annotator

    def with_quotes_marked(self, text: str | Sequence[Stretch]) -> list[Stretch]:
        """Some of the reply's text, with the passages that models' error tags quote marked too."""
        quotes = sorted({tag.quote for tag in self.model_tags if tag.quote}, key=len, reverse=True)
        pattern, stretches = f"({'|'.join(map(re.escape, quotes))})", []
        for part, is_marked in [Stretch(text, False)] if isinstance(text, str) else text:
            # `re.split` gives the quotes at the odd indexes.
            pieces = re.split(pattern, part) if quotes and not is_marked else [part]
            stretches += [Stretch(x, is_marked or n % 2 == 1) for n, x in enumerate(pieces)]
        return stretches

    @property
    def answer(self) -> Answer:
        return self.samples[0][0]

    @property
    def passes(self) -> Passes:
        return self.samples[0][1]

    @cached_property
    def score(self) -> Score:
        return in_pass(self.passes, self.scored_pass) if self.samples else Score()

    @property
    def answered_by(self) -> str:
        """The model that gave this answer. Empty unless several models answered the run."""
        is_mixed = self.samples and len(self.run.served) > 1
        return served_name(self.answer.served_model) if is_mixed else ""

    @property
    def sample_scores(self) -> list[float | None]:
        return [in_pass(passes, self.scored_pass).score for _, passes in self.samples]

    @property
    def parts(self) -> dict[str, "Card"]:
        """A card for each part of the item, if the parts were asked one at a time."""
        apart = self.item.asked_apart(self.answer) if self.samples and self.answer.replies else {}
        return {
            name: replace(self, item=item, samples=[(own, self.pack.score(item, own, self.reader))])
            for name, (item, own) in apart.items()
        }

    @cached_property
    def reasons(self) -> str | None:
        """The model's explanation without its final answer, or None if they cannot be separated.

        They can be separated in four cases: a critique between two passes, a JSON field, thinking
        tags, or an answer alone on the last lines.
        """
        if self.score.problem or not self.score.spans:
            return None
        reply, headings = self.answer.reply or "", self.pack.headings
        after_first_pass = reply.partition(f"{headings.critique}:")[2]
        critique, revised, _ = after_first_pass.partition(headings.revised)
        if revised and "revised" in self.passes and (critique := critique.strip("*# \n")):
            return critique
        if given := _JSON_REASONS.search(reply):
            with suppress(ValueError):
                return storable(str(json.loads(given[1], strict=False)))
        thought = " ".join(each.thought for each in self.passages).strip()
        stretches = (stretch for passage in self.passages for stretch in passage.stretches)
        unmarked = "".join(text for text, is_marked in stretches if not is_marked)
        if _says_little(unmarked):
            return self.pack.kind.reasons_in_thinking(_TAG.sub("", thought).strip())
        before = reply[: self.score.spans[0][0]].rpartition("\n")[0]
        if thought or not _says_little(unmarked[len(before) :]):
            return None
        return before.strip().removesuffix(f"{headings.first}:").strip()

    @property
    def cites_letters(self) -> bool:
        """Whether the model speaks of options by their letters, as in "Option C"."""
        answers = [answer for answer, _ in self.samples[:1]]
        return any(_CITED_LETTER.search(f"{each.reasoning} {each.reply}") for each in answers)

    @property
    def is_unread(self) -> bool:
        """Whether our reader found no answer in the reply, even if a judge has since read one."""
        if self.pack.kind.reads_replies and self.score.verdict:
            return True
        return bool(self.samples) and can_be_read_again(self.pack, self.answer, self.score)

    @property
    def digest(self) -> str:
        return self.pack.verdict_digest(self.item, self.answer)

    def for_others(self) -> "Card":
        """The card for an exported file, without the owner's addresses and folders."""
        public = public_header(self.run)
        run = self.run.model_copy(update={"note": public.note, "settings": public.settings})
        samples = [(public_answer(self.run.completed(each)), found) for each, found in self.samples]
        return replace(self, run=run, samples=samples)

    def read_by(self, reader: Reader) -> Score | None:
        """The reply's score by the strict or the tolerant reader, if it differs from `score`."""
        is_capped = self.score.problem == "capped"
        if reader == self.reader or is_capped or not self.pack.kind.reads_replies:
            return None
        other = in_pass(self.pack.score(self.item, self.answer, reader), self.scored_pass)
        return None if other.score == self.score.score else other

    @cached_property
    def passages(self) -> list[ReplyPassage]:
        """The whole reply in order, split at its reasoning and at the text that was read."""
        reply, position, passages = self.answer.reply or "", 0, [ReplyPassage("", [])]
        thoughts = reasoning_spans(reply) if self.reader == "tolerant" else []
        places = [(span, False) for span in thoughts] + [(span, True) for span in self.score.spans]
        for (start, end), is_read in sorted(places):
            start = max(start, position)
            passages[-1].stretches.append(Stretch(reply[position:start], False))
            if is_read:
                passages[-1].stretches.append(Stretch(reply[start:end], True))
            else:
                passages.append(ReplyPassage(reply[start:end], []))
            position = max(position, end)
        passages[-1].stretches.append(Stretch(reply[position:], False))
        return passages


def _says_little(text: str) -> bool:
    """Whether the text is too short to be more than a lead-in to an answer."""
    return sum(map(str.isalpha, _TAG.sub("", text))) <= len("The final answer is")


def run_card(results: Results, item: Item, run: Run, badge: int) -> Card:
    pack, samples = results.pack, results.answers(run.id, item.id)
    reader = reader_for(run, results.protocol.reader)
    card = Card(pack, item, run, badge, reader, results.scored_pass[run.id], samples)
    if not samples:
        return card
    answer, passes = samples[0]
    marks = marks_of(pack, results.judge, run.id, answer) if results.judge else None
    marks = marks if marks and marks.verdict else None
    readings = [
        JudgeReading(judge, found)
        for judge in results.second_readers.values()
        if (found := reading_of(pack, judge, run.id, answer))
    ]
    return replace(card, counted=results.counted(run.id, passes), marks=marks, readings=readings)


def lone_card(
    pack: Pack, item: Item, answer: Answer, rule: PassRule, run: Run = YOU, badge: str = "you"
) -> Card:
    """An answer that belongs to no stored run, scored by the tolerant reader."""
    passes = pack.score(item, answer, "tolerant")
    run = as_served(run, [answer.served_model])
    return Card(pack, item, run, badge, "tolerant", lone_pass(passes, rule), [(answer, passes)])
