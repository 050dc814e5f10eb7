"""How far a run has come."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from emoeval.kinds import Pack
from emoeval.records import Answer
from emoeval.scoring.protocol import choose_pass, counted, in_pass
from emoeval.scoring.score import Passes


@dataclass(frozen=True)
class Progress:
    """Answers from before a run was resumed count too."""

    run: str
    done: int
    failed: int
    total: int
    score: float | None  # under the pack's protocol
    input_tokens: int
    output_tokens: int
    error: str  # why the latest failed request failed
    warning: str
    unreadable: int = 0  # of those done, how many have no score


class Tally:
    def __init__(
        self,
        pack: Pack,
        run: str,
        total: int,
        earlier: Iterable[Answer],
        read: Callable[[Answer], Passes] | None = None,
    ) -> None:
        self._read = read or self._read_answer
        self._pack, self._run, self._total = pack, run, total
        self._scored: list[tuple[str, Passes]] = []
        self._failed = self._input_tokens = self._output_tokens = 0
        self._warning = ""
        self.error = ""
        self.failed_in_a_row = 0
        for answer in earlier:
            self.add(answer)

    def add(self, answer: Answer) -> None:
        if answer.error:
            self._failed += 1
            self.failed_in_a_row += 1
            self.error = answer.error
            return
        self.failed_in_a_row = 0
        self._input_tokens += answer.input_tokens or 0
        self._output_tokens += answer.output_tokens or 0
        self._warning = answer.warning or self._warning
        self._scored.append((answer.item, self._read(answer)))

    def _read_answer(self, answer: Answer) -> Passes:
        item, reader = self._pack.by_id[answer.item], self._pack.protocol.reader
        return self._pack.score(item, answer, reader)

    def progress(self) -> Progress:
        return Progress(
            run=self._run,
            done=len(self._scored),
            failed=self._failed,
            total=self._total,
            score=self._score(),
            input_tokens=self._input_tokens,
            output_tokens=self._output_tokens,
            error=self.error,
            warning=self._warning,
            unreadable=sum(passes["first"].score is None for _, passes in self._scored),
        )

    def _score(self) -> float | None:
        """As on the leaderboard, an item's samples are averaged and count once."""
        protocol = self._pack.protocol
        which = choose_pass([passes for _, passes in self._scored], protocol)
        by_item = defaultdict(list)
        for item, passes in self._scored:
            if (value := counted(in_pass(passes, which), protocol)) is not None:
                by_item[item].append(value)
        return fmean(map(fmean, by_item.values())) if by_item else None
