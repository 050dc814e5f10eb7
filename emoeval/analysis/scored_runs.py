"""Score a run's replies, and cache the scores on disk, since scoring is the slow step.

A run's scores are packed into one NumPy record array. Other modules see them as a `Table`.
"""

import json
import math
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from emoeval.asking.served_names import as_served
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import Forecast
from emoeval.kinds.pack import KINDS
from emoeval.records import Answer, Channel, Order, Pass, Reader, ReaderRule, Run
from emoeval.scoring.protocol import in_pass, reader_for
from emoeval.scoring.score import Passes, Problem, Score
from emoeval.store.cache import cached, code_digest
from emoeval.store.lines import file_content, log_bytes
from emoeval.store.run_files import LinePlace, lines_at, parse_run

# A problem is stored as its index here.
PROBLEMS: tuple[Problem | None, ...] = (None, *get_args(Problem))
_CHANNELS: tuple[Channel, ...] = get_args(Channel)
_NO_FORECAST = (math.nan,) * len(Forecast._fields)
# The kinds' modules are listed too, because `code_digest` follows only `import` statements.
_CODE = code_digest(__name__, *(type(kind).__module__ for kind in KINDS))

# Many runs give an item the same short reply, such as "Answer: B", so each is scored only once.
# An answer that sets any field not listed here is scored by itself.
_SHORT_REPLY, _MOST_SHORT_REPLIES = 120, 200_000
_FIELDS_OF_A_SHORT_ANSWER = {
    *("item", "reply", "order", "finish_reason"),  # these affect the score; the rest cannot
    *("sample", "asked", "probabilities", "channels", "unchecked", "warning", "served_model"),
    *("seconds", "input_tokens", "output_tokens"),
}


class Numbering:
    """Turns a pack's items, and what was read in replies to them, into numbers and back.

    An item's number is its place in the pack. A reading, such as {"Joy": 7, "Fear": 0}, is `width`
    floats, padded with NaN.
    """

    def __init__(self, pack: Pack, width: int = 0) -> None:
        self.pack = pack
        self.ids = list(pack.by_id)
        self.places = {item_id: place for place, item_id in enumerate(self.ids)}
        self.width = width or max(len(item.names) for item in pack.items) or 1
        self._blank = [math.nan] * self.width

    @cached_property
    def digest(self) -> bytes:
        """A hash of the whole pack. Unlike `pack.fingerprint`, it changes when any field does."""
        return sha256(self.pack.model_dump_json().encode()).digest()

    def encode(self, item: Item, reading: Mapping[str, Any] | None) -> list[float]:
        return [*item.encode(reading), *self._blank[len(reading) :]] if reading else self._blank

    def decode(self, place: int, numbers: Sequence[float]) -> dict[str, Any] | None:
        return None if math.isnan(numbers[0]) else self.pack.items[place].decode(numbers)


def distinct(*columns: NDArray[Any]) -> NDArray[np.intp]:
    """Number the rows across these columns from 0, giving equal rows the same number."""
    numbers = np.zeros(len(columns[0]), dtype=np.intp)
    for column in columns:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


class Table(NamedTuple):
    """A row for each run, item and sample, held as columns of numbers, with NaN for None."""

    run: NDArray[np.int32]  # the run's place among the runs
    item: NDArray[np.int32]  # the item's place in the pack
    sample: NDArray[np.int32]
    score: NDArray[np.float64]
    counted: NDArray[np.float64]  # what the row adds to its run's mean; NaN if it is left out
    problem: NDArray[np.uint8]  # an index into `PROBLEMS`
    reading: NDArray[np.float64]  # what was read in the reply, as `Numbering` encodes it
    forecast: NDArray[np.float64]  # the fields of a `Forecast`

    @classmethod
    def empty(cls, width: int) -> "Table":
        return _table(np.empty(0, _record_type(width)), "first", np.empty(0))

    def only(self, rows: slice | NDArray[Any]) -> "Table":
        return Table._make(column[rows] for column in self)

    def has(self, *problems: Problem | None) -> NDArray[np.bool_]:
        """Which rows have one of these problems. None stands for a row with no problem."""
        return np.array([problem in problems for problem in PROBLEMS])[self.problem]

    @property
    def weights(self) -> NDArray[np.float64]:
        """For the rows of one run: weights that make all the samples of an item count as one."""
        return 1 / np.bincount(self.item)[self.item]


class Cap(NamedTuple):
    """A limit on output tokens, which cut short `cut` of a run's `replies`."""

    tokens: int
    cut: int
    replies: int

    @property
    def in_words(self) -> str:
        return (
            f"a cap of {self.tokens:,} tokens cut {self.cut:,} of its {self.replies:,} replies "
            "short; raise the cap and ask again"
        )


def _record_type(width: int) -> np.dtype[np.void]:
    """An answer's cached scores. A reply may answer twice: in a first pass, and a revised pass."""
    one_pass = [("score", "f8"), ("problem", "u1"), ("reading", "f8", (width,))]
    return np.dtype(
        [
            ("item", "i4"),
            ("sample", "i4"),
            ("line", "i8", (3,)),  # a `LinePlace`, to find the answer in its file
            ("cut_at", "f8"),  # the cap on tokens that cut the reply, or 0
            ("unchecked", "?", (len(_CHANNELS),)),
            ("forecast", "f8", (len(_NO_FORECAST),)),
            ("revises", "?"),
            ("first", one_pass),
            ("revised", one_pass),
        ]
    )


def _table(records: NDArray[np.void], which: Pass, problem_scores: NDArray[np.float64]) -> Table:
    score, problem, reading = (records[which][name] for name in ("score", "problem", "reading"))
    counted = np.where(problem, problem_scores[problem], score)
    run, item, sample = np.zeros(len(records), np.int32), records["item"], records["sample"]
    return Table(run, item, sample, score, counted, problem, reading, records["forecast"])


class StoredAnswers(Sequence[Answer]):
    """A run's answers, which stay in its file, or in a file's content, until they are asked for."""

    def __init__(self, source: Path | bytes, places: NDArray[np.int64]) -> None:
        self._source, self._places = source, places

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Answer]:
        return map(Answer.model_validate_json, self.lines())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __getitem__(self, rows: Any) -> Any:
        """Takes an index, a slice or a NumPy index array. Only an index reads the file."""
        if isinstance(rows, int):
            return next(iter(self[[rows]]))
        return StoredAnswers(self._source, self._places[rows])

    def lines(self) -> Iterator[bytes]:
        """Each answer's line of JSON."""
        return lines_at(self._source, zip(*self._places.T.tolist(), strict=True))


@dataclass(frozen=True)
class ScoredRun:
    run: Run  # its `answers` are `StoredAnswers`
    _records: NDArray[np.void]  # one for each answer, in the same order
    damage: Sequence[str]  # what was left out of the run's file, and why

    @property
    def answers(self) -> StoredAnswers:
        return cast(StoredAnswers, self.run.answers)

    def table(self, which: Pass, problem_scores: NDArray[np.float64]) -> Table:
        """`problem_scores` has what an answer with each of the `PROBLEMS` adds to the mean."""
        return _table(self._records, which, problem_scores)

    def _has(self, *problems: Problem) -> NDArray[np.bool_]:
        return np.isin(self._records["first"]["problem"], list(map(PROBLEMS.index, problems)))

    @property
    def answered(self) -> int:
        return int((~self._has("failed")).sum())

    @property
    def revises(self) -> bool:
        return bool(self._records["revises"].any())

    @property
    def unchecked(self) -> list[Channel]:
        """The channels that were sent to the model, and are not known to have arrived."""
        return list(compress(_CHANNELS, map(np.any, self._records["unchecked"].T)))

    def cap(self) -> Cap | None:
        if not (cut := int(self._has("capped").sum())):
            return None
        return Cap(int(self._records["cut_at"].max()), cut, len(self._records))

    def only(self, rows: NDArray[Any]) -> "ScoredRun":
        run = self.run.model_copy(update={"answers": self.answers[rows]})
        return ScoredRun(run, self._records[rows], self.damage)

    def on_items(self, kept: NDArray[np.bool_]) -> "ScoredRun":
        """The run on the items that `kept` marks, which are numbered afresh from 0."""
        part = self.only(kept[self._records["item"]])
        part._records["item"] = (kept.cumsum() - 1)[part._records["item"]]
        return part

    def rescored(
        self, numbering: Numbering, problems: Sequence[Problem], score: Callable[[Answer], Passes]
    ) -> "ScoredRun":
        """The run with new scores for the answers that have one of these problems."""
        records, rows = self._records.copy(), np.flatnonzero(self._has(*problems))
        for row, answer in zip(rows, self.answers[rows], strict=True):
            passes = score(answer)
            for which in get_args(Pass):
                value, problem, *reading = _encode_pass(numbering, answer, in_pass(passes, which))
                records[which][row] = value, problem, reading
        return replace(self, _records=records)


class Scorer:
    """Scores runs on one pack. `cache` is the folder for the pack's cached scores."""

    def __init__(self, numbering: Numbering, reader: ReaderRule) -> None:
        self._numbering, self._reader = numbering, reader
        self._score_short = lru_cache(_MOST_SHORT_REPLIES)(partial(_score_reply, numbering))

    def score_file(self, path: Path, cache: Path) -> ScoredRun:
        # The whole path is hashed, because runs in two folders may share a name.
        cache_file = cache / f"{crc32(bytes(path)):08x}.{self._reader}"
        content = file_content(path)
        inputs = self._numbering.digest, bytes(path), content, self._reader.encode()
        packed = cached(cache_file, partial(self._score_to_bytes, path, content), _CODE, *inputs)
        return self._from_bytes(packed, path)

    def score_baseline(self, run_id: str, cache: Path) -> ScoredRun:
        """A baseline has no file, so the content that its file would have stays in memory."""
        pack, digest = self._numbering.pack, self._numbering.digest
        write = partial(log_bytes, pack.baseline(run_id), pack.baseline_answers(run_id))
        content = cached(cache / f"{run_id}.answers", write, _CODE, digest)
        score = partial(self._score_to_bytes, Path(f"{run_id}.jsonl"), content, is_baseline=True)
        return self._from_bytes(cached(cache / run_id, score, _CODE, digest), content)

    def score_in_memory(self, run: Run) -> ScoredRun:
        content = log_bytes(run, run.answers)
        return self._from_bytes(self._score_to_bytes(Path(f"{run.id}.jsonl"), content), content)

    @cached_property
    def _first_alike(self) -> dict[str, str]:
        """For each item, the first item with the same options and reference, by id.

        A baseline's reply never quotes its item, so it scores the same on both. The random
        baseline tries every option on every item, and would otherwise be most of the work.
        """
        firsts: dict[str, str] = {}
        return {
            item.id: firsts.setdefault(repr((item.names, item.fingerprint_fields)), item.id)
            for item in self._numbering.pack.items
        }

    def _score_to_bytes(self, path: Path, content: bytes, is_baseline: bool = False) -> bytes:
        """Score a run's file. Gives a line of JSON about the run, and then an array of records."""
        record = partial(self._answer_record, self._first_alike if is_baseline else {})
        run, rows, damage = parse_run(path, content, self._numbering.pack, record)
        served, records = sorted({name for _, name in rows if name is not None}), b""
        if rows:
            numbers = np.frombuffer(b"".join([row for row, _ in rows])).reshape(len(rows), -1)
            rows.clear()  # to free their memory
            record_type = _record_type(self._numbering.width)
            records = unstructured_to_structured(numbers, record_type).tobytes()
        header = run.model_dump(exclude={"answers"})
        return json.dumps([header, served, damage]).encode() + b"\n" + records

    def _answer_record(
        self, scored_as: Mapping[str, str], run: Run, answer: Answer, line: LinePlace
    ) -> tuple[bytes, str | None]:
        """An answer's record as packed floats, and the name of the model that gave the answer."""
        numbering = self._numbering
        pack, place = numbering.pack, numbering.places[answer.item]
        cap, unchecked = run.cap_that_cut(answer), run.unchecked_in(answer)
        row: list[float] = [place, answer.sample, *line, cap or 0]
        row += map(unchecked.__contains__, _CHANNELS)
        row += pack.items[place].grade_probabilities(answer) or _NO_FORECAST
        is_short = len(answer.reply or "") <= _SHORT_REPLY
        if is_short and not cap and answer.model_fields_set <= _FIELDS_OF_A_SHORT_ANSWER:
            reader = reader_for(run, self._reader)
            item = scored_as.get(answer.item, answer.item)
            scores = self._score_short(
                item, answer.reply, answer.order, answer.finish_reason, reader
            )
        else:
            scores = _encode_passes(numbering, answer, pack.score_in(run, answer, self._reader))
        return array("d", row).tobytes() + scores, None if answer.error else answer.served_model

    def _from_bytes(self, packed: bytes, source: Path | bytes) -> ScoredRun:
        end = packed.index(b"\n")
        header, served, damage = json.loads(packed[:end])
        records = np.frombuffer(packed, _record_type(self._numbering.width), offset=end + 1)
        answers = StoredAnswers(source, records["line"])
        run = as_served(Run(**header), served).model_copy(update={"answers": answers})
        return ScoredRun(run, records, damage)


def _score_reply(
    numbering: Numbering, item: str, reply: str | None, order: Order, finish: str, reader: Reader
) -> bytes:
    pack, answer = numbering.pack, Answer(item=item, reply=reply, order=order, finish_reason=finish)
    return _encode_passes(numbering, answer, pack.score(pack.by_id[item], answer, reader))


def _encode_passes(numbering: Numbering, answer: Answer, passes: Passes) -> bytes:
    """The last three fields of an answer's record, as packed floats."""
    first = _encode_pass(numbering, answer, passes["first"])
    revised = _encode_pass(numbering, answer, in_pass(passes, "revised"))
    return array("d", ["revised" in passes, *first, *revised]).tobytes()


def _encode_pass(numbering: Numbering, answer: Answer, found: Score) -> list[float]:
    """One pass of an answer as numbers: its score, its problem and its reading."""
    score = math.nan if found.score is None else found.score
    reading = numbering.encode(numbering.pack.by_id[answer.item], found.parsed)
    return [score, PROBLEMS.index(found.problem), *reading]
