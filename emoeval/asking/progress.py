"""How far a job has got, in counts and in words."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from emoeval.errors import Advice
from emoeval.formatting import figure
from emoeval.records import Judge, Run


class Wording(NamedTuple):
    """How the progress of one role is put into words."""

    activity: str  # "marking", as in "gpt-5 marking starter-replies"
    done: str  # "marked", as in "5 of 6 marked"
    unreadable: str = ""  # as in "1 unreadable"; empty if unreadable replies count as `usable`
    score: str = ""  # what the score is called; empty if the role has no score to show


@dataclass
class Progress:
    """The counts include the replies that were stored before the job was resumed."""

    header: Run | Judge  # named for the model that really answered
    wording: Wording
    total: int
    done: int = 0
    unreadable: int = 0  # replies among `done` that have no score
    truncated: int = 0  # replies among `done` that the server ended at its own limit
    resumed: int = 0  # replies among `done` that an earlier job stored
    cut: int = 0  # replies that our cap on tokens cut short, which are neither done nor failed
    failed: int = 0
    error: str = ""  # why the latest failed request failed
    score: float | None = None  # under the pack's protocol
    input_tokens: int = 0
    output_tokens: int = 0
    remarks: tuple[str | Advice, ...] = ()  # what to tell the user when the job has ended
    notice: str = ""  # what to tell the user before the first request is sent

    @property
    def run(self) -> str:
        """The id of the run or the judge."""
        return self.header.id

    @property
    def usable(self) -> int:
        """The replies that are done. For a judge or a tagger, only the readable replies count."""
        return self.done - self.unreadable if self.wording.unreadable else self.done

    @property
    def setbacks(self) -> dict[str, int]:
        """How many replies went wrong in each way, such as {"cut short": 2, "failed": 0}."""
        counts = {}
        if self.wording.unreadable:
            counts[self.wording.unreadable] = self.unreadable
        if self.cut:
            counts["cut short"] = self.cut
        if self.truncated:
            counts["ended by the server"] = self.truncated
        return counts | {"failed": self.failed}

    @property
    def summary(self) -> str:
        """One line for a terminal, such as "5/6 marked, 1 unreadable, 0 failed"."""
        phrases = [f"{self.usable}/{self.total} {self.wording.done}"]
        phrases += [f"{count} {words}" for words, count in self.setbacks.items()]
        if self.wording.score:
            score = figure(self.score, 2).replace("−", "-")
            phrases.append(f"{self.wording.score} {score}")
        return ", ".join(phrases)

    def outcome(self, **own_fields: Any) -> dict[str, Any]:
        """A command's JSON: its own fields, and then the figures that every job has."""
        names = "failed", "cut", "truncated", "total", "score", "input_tokens", "output_tokens"
        return own_fields | {name: getattr(self, name) for name in names}
