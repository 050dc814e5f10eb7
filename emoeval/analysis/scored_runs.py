"""Score a run's replies, and keep the scores on disk, since this is the slow step.

The scores are packed into one array a run. Other modules see them only as a `Table`.
"""

import json
import math
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, get_args
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from emoeval.asking.served_names import as_served
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import Forecast
from emoeval.kinds.pack import KINDS
from emoeval.records import Answer, Channel, Pass, ReaderRule, Run
from emoeval.scoring.protocol import in_pass
from emoeval.scoring.score import Passes, Problem, Score
from emoeval.store.cache import cached, code_digest
from emoeval.store.lines import file_content, log_bytes
from emoeval.store.run_files import LinePlace, answers_at, parse_run

PROBLEMS: tuple[Problem | None, ...] = (None, *get_args(Problem))
_CODES = {problem: code for code, problem in enumerate(PROBLEMS)}
_CHANNELS: tuple[Channel, ...] = get_args(Channel)
_NO_FORECAST = (math.nan,) * len(Forecast._fields)
# The kinds are named because no `import` statement loads them.
_CODE = code_digest(__name__, *(type(kind).__module__ for kind in KINDS))


class Numbering:
    """Numbers items by their position, and stores a parsed reply as `width` NaN-padded floats."""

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
    """Number the rows across these columns from 0, giving equal rows one number."""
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
    counted: NDArray[np.float64]  # what the row adds to its run's mean
    problem: NDArray[np.uint8]  # a place in `PROBLEMS`
    reading: NDArray[np.float64]  # what was read in the reply, as `Numbering` encodes it
    forecast: NDArray[np.float64]  # the fields of a `Forecast`

    @classmethod
    def empty(cls, width: int) -> "Table":
        return _table(np.empty(0, _layout(width)), "first", np.empty(0))

    def only(self, chosen: slice | NDArray[Any]) -> "Table":
        return Table._make(column[chosen] for column in self)

    def has(self, *problems: Problem | None) -> NDArray[np.bool_]:
        """Which rows have one of these problems. None stands for a row with no problem."""
        return np.array([problem in problems for problem in PROBLEMS])[self.problem]


class Cap(NamedTuple):
    """What a cap on tokens did to a run."""

    tokens: int
    cut: int
    replies: int

    @property
    def in_words(self) -> str:
        return (
            f"a cap of {self.tokens:,} tokens cut {self.cut:,} of its {self.replies:,} replies "
            "short; raise the cap and ask again"
        )


def _layout(width: int) -> np.dtype[np.void]:
    """What is kept of each answer. `place` finds the answer in its file."""
    scored = [("score", "f8"), ("problem", "u1"), ("reading", "f8", (width,))]
    return np.dtype(
        [
            ("item", "i4"),
            ("sample", "i4"),
            ("place", "i8", (3,)),
            ("cut_at", "f8"),
            ("unchecked", "?", (len(_CHANNELS),)),
            ("revises", "?"),
            ("forecast", "f8", (len(_NO_FORECAST),)),
            ("first", scored),
            ("revised", scored),
        ]
    )


def _table(lines: NDArray[np.void], which: Pass, charges: NDArray[np.float64]) -> Table:
    score, problem, reading = (lines[which][name] for name in ("score", "problem", "reading"))
    counted = np.where(problem, charges[problem], score)
    run, item, sample = np.zeros(len(lines), np.int32), lines["item"], lines["sample"]
    return Table(run, item, sample, score, counted, problem, reading, lines["forecast"])


class StoredAnswers(Sequence[Answer]):
    """A run's answers, each read when it is asked for."""

    def __init__(self, source: Path | bytes, places: NDArray[np.int64]) -> None:
        self._source, self._places = source, places

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Answer]:
        return answers_at(self._source, self._places.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __getitem__(self, chosen: Any) -> Any:
        answers = self.at(chosen)
        return answers if isinstance(chosen, slice) else answers[0]

    def only(self, chosen: NDArray[Any]) -> "StoredAnswers":
        return StoredAnswers(self._source, self._places[chosen])

    def at(self, chosen: int | slice | NDArray[Any]) -> tuple[Answer, ...]:
        return tuple(answers_at(self._source, self._places[chosen].reshape(-1, 3).tolist()))


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    answers: StoredAnswers
    _lines: NDArray[np.void]  # one for each answer
    damage: Sequence[str]  # what was left out of the run's file, and why

    def table(self, which: Pass, charges: NDArray[np.float64]) -> Table:
        """`charges` says what an answer with each of the `PROBLEMS` adds to the run's mean."""
        return _table(self._lines, which, charges)

    def _count(self, problem: Problem) -> int:
        return int((self._lines["first"]["problem"] == _CODES[problem]).sum())

    @property
    def answered(self) -> int:
        return len(self._lines) - self._count("failed")

    @property
    def revises(self) -> bool:
        return bool(self._lines["revises"].any())

    @property
    def unchecked(self) -> list[Channel]:
        flags = self._lines["unchecked"]
        return [name for place, name in enumerate(_CHANNELS) if flags[:, place].any()]

    def cap(self) -> Cap | None:
        if not (cut := self._count("capped")):
            return None
        return Cap(int(self._lines["cut_at"].max()), cut, len(self._lines))

    def only(self, items: NDArray[np.bool_]) -> "ScoredRun":
        """The run on the items that are marked, which are numbered afresh from 0."""
        chosen = items[self._lines["item"]]
        lines, answers = self._lines[chosen], self.answers.only(chosen)
        lines["item"] = (items.cumsum() - 1)[lines["item"]]
        run = self.run.model_copy(update={"answers": answers})
        return ScoredRun(run, answers, lines, self.damage)

    def rescored(
        self, numbering: Numbering, problems: Sequence[Problem], score: Callable[[Answer], Passes]
    ) -> "ScoredRun":
        """The run with new scores for the answers that have one of these problems."""
        lines = self._lines.copy()
        waiting = np.flatnonzero(np.isin(lines["first"]["problem"], [_CODES[p] for p in problems]))
        for index, answer in zip(waiting, self.answers.at(waiting), strict=True):
            passes = score(answer)
            for which in get_args(Pass):
                value, problem, *reading = _numbers(numbering, answer, in_pass(passes, which))
                lines[which][index] = value, problem, reading
        return replace(self, _lines=lines)


def cache_file_of(path: Path, reader: ReaderRule, cache: Path) -> Path:
    return cache / f"{crc32(bytes(path)):08x}.{reader}"  # runs in two folders may share a name


def scored_file(numbering: Numbering, path: Path, reader: ReaderRule, cache: Path) -> ScoredRun:
    cache_file = cache_file_of(path, reader, cache)
    packed = _cached_score(numbering, path, file_content(path), reader, cache_file)
    return _unpacked(numbering, packed, path)


def scored_baselines(numbering: Numbering, cache: Path) -> list[ScoredRun]:
    """A baseline has no file, so its answers are kept in memory as a file would have them."""

    def write(run_id: str) -> bytes:
        return log_bytes(numbering.pack.baseline(run_id), numbering.pack.baseline_answers(run_id))

    runs = []
    for run_id in numbering.pack.kind.baselines:
        name = Path(f"{run_id}.jsonl")
        content = cached(
            cache / f"{run_id}.answers", partial(write, run_id), _CODE, numbering.digest
        )
        packed = _cached_score(numbering, name, content, "tolerant", cache / run_id)
        runs.append(_unpacked(numbering, packed, content))
    return runs


def scored_in_memory(numbering: Numbering, run: Run, reader: ReaderRule) -> ScoredRun:
    content = log_bytes(run, run.answers)
    return _unpacked(
        numbering, _score(numbering, Path(f"{run.id}.jsonl"), content, reader), content
    )


def _cached_score(
    numbering: Numbering, path: Path, content: bytes, reader: ReaderRule, cache_file: Path
) -> bytes:
    score = partial(_score, numbering, path, content, reader)
    return cached(cache_file, score, _CODE, numbering.digest, bytes(path), content, reader.encode())


def _unpacked(numbering: Numbering, packed: bytes, source: Path | bytes) -> ScoredRun:
    end = packed.index(b"\n")
    header, served, damage = json.loads(packed[:end])
    lines = np.frombuffer(packed, _layout(numbering.width), offset=end + 1)
    answers = StoredAnswers(source, lines["place"])
    run = as_served(Run(**header), served).model_copy(update={"answers": answers})
    return ScoredRun(run, answers, lines, damage)


def _score(numbering: Numbering, path: Path, content: bytes, reader: ReaderRule) -> bytes:
    """A line of JSON with the run's header, served names and damage, and then its array."""
    pack = numbering.pack

    def packed_row(run: Run, answer: Answer, place: LinePlace) -> tuple[bytes, str | None]:
        """An answer's numbers, and the model that gave it. A whole `Answer` is far larger."""
        item, passes = numbering.places[answer.item], pack.score_in(run, answer, reader)
        unchecked = run.unchecked_in(answer)
        row: list[float] = [item, answer.sample, *place, run.cap_that_cut(answer) or 0]
        row += [channel in unchecked for channel in _CHANNELS]
        row.append("revised" in passes)
        row += pack.items[item].forecast(answer) or _NO_FORECAST
        row += _numbers(numbering, answer, passes["first"])
        row += _numbers(numbering, answer, in_pass(passes, "revised"))
        return array("d", row).tobytes(), None if answer.error else answer.served_model

    run, rows, damage = parse_run(path, content, pack, packed_row)
    served, lines = sorted({name for _, name in rows if name is not None}), b""
    if rows:
        numbers = np.frombuffer(b"".join([row for row, _ in rows])).reshape(len(rows), -1)
        rows.clear()
        lines = unstructured_to_structured(numbers, _layout(numbering.width)).tobytes()
    header = run.model_dump(exclude={"answers"})
    return json.dumps([header, served, damage]).encode() + b"\n" + lines


def _numbers(numbering: Numbering, answer: Answer, found: Score) -> tuple[float, ...]:
    """One pass of an answer as numbers: its score, its problem and its reading."""
    score = math.nan if found.score is None else found.score
    return (
        score,
        _CODES[found.problem],
        *numbering.encode(numbering.pack.by_id[answer.item], found.parsed),
    )
