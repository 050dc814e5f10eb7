"""Add answers to a pack's runs. No reply is ever replaced: one that differs starts another run."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.imports.report import ImportedRun, Report
from emoeval.kinds import Pack
from emoeval.records import Answer, Run, slug
from emoeval.store.changes import Change
from emoeval.store.edits import RENAMED_FROM
from emoeval.store.lines import log_bytes, numbered_lines, record_line
from emoeval.store.run_files import read_run
from emoeval.store.workspace import Workspace

Key = tuple[str, int]


@dataclass
class _Kept:
    """A run in the workspace, or one that this import starts."""

    run: Run
    path: Path
    answers: dict[Key, Answer]
    may_grow: bool
    added: list[Answer] = field(default_factory=list)

    def news(self, run: Run) -> list[Answer] | None:
        """The answers that this run lacks, or None if it holds a different reply to any."""
        # EQ-Bench asks again for what it could not read, when the same run is resumed.
        mine = {name: value for name, value in self.run.settings.items() if name != RENAMED_FROM}
        resumed = bool(run.settings) and run.settings == mine
        news = []
        for answer in run.answers:
            old = self.answers.get((answer.item, answer.sample))
            if old is None or (old.error and not answer.error):
                news.append(answer)
            elif answer.error or _same(old, answer) or (resumed and answer.reply is None):
                continue
            elif resumed and old.reply is None:
                news.append(answer)
            else:
                return None
        return news

    def is_named(self, model: str) -> bool:
        return model in (self.run.model, self.run.settings.get(RENAMED_FROM))

    def has_settings_of(self, run: Run) -> bool:
        mine = self.run.settings
        return all(mine.get(name, value) == value for name, value in run.settings.items())


def _same(old: Answer, new: Answer) -> bool:
    # Under another order, the same letter is another answer.
    return (old.reply, old.order) == (new.reply, new.order)


class Merger:
    def __init__(self, made: Change, pack: Pack, report: Report) -> None:
        workspace = Workspace(made.home)
        self._change = made
        self._pack = pack
        self._report = report
        self._folder = workspace.own_runs(pack.name)
        # Of two files with one name, the first is the one that is read.
        self._files = {slug(path.stem): path for path in workspace.run_files(pack.name)[::-1]}
        self._kept: dict[str, _Kept] = {}

    def add(self, run: Run) -> None:
        """To the run of this name that agrees with it most, else as the next of that name."""
        taken = {name.casefold() for name in (*self._files, *self._pack.kind.baselines)}
        homes: list[tuple[_Kept, list[Answer]]] = []
        rivals = []
        for number in count(1):
            run_id = run.id if number == 1 else f"{run.id}-{number}"
            if run_id.casefold() not in taken:
                break
            if (kept := self._open(run_id)) and kept.is_named(run.model):
                rivals.append(run_id)
                news = kept.news(run)
                seen_alike = not run.channels or kept.run.channels in ((), run.channels)
                grows = kept.may_grow and kept.has_settings_of(run)
                if news is not None and seen_alike and (grows or not news):
                    homes.append((kept, news))
        if homes:
            kept, news = min(reversed(homes), key=lambda home: len(home[1]))
        else:
            kept, news = self._start(run, run_id, len(rivals) + 1), list(run.answers)
            if rivals:
                self._report.remarks.append(
                    f"These answers of {run.model} are kept apart as the run {run_id}, "
                    f"because {rivals[-1]} has other replies or was made in another way."
                )
        self._grow(kept, run, news)

    def write(self) -> None:
        for kept in self._kept.values():
            if kept.added:
                draft = self._change.amend(kept.path)
                lines = [log_bytes(kept.run, ())]
                if (source := self._latest(kept.path)).exists():
                    # The old lines are copied as they are, even those that cannot be read now.
                    lines += [line + b"\n" for _, line in list(numbered_lines(source))[1:]]
                lines += [record_line(answer).encode() for answer in kept.added]
                draft.write_bytes(b"".join(lines))

    def _latest(self, path: Path) -> Path:
        """A new edition of the pack may have amended the run already."""
        draft = Workspace(self._change.staging).own_runs(self._pack.name) / path.name
        return draft if path.parent == self._folder and draft.exists() else path

    def _open(self, run_id: str) -> _Kept | None:
        if run_id not in self._kept and (path := self._files.get(run_id)):
            with suppress(EmoevalError):  # a damaged run keeps its name, and is left alone
                run, _ = read_run(self._latest(path), self._pack)
                answers = {(answer.item, answer.sample): answer for answer in run.answers}
                may_grow = run.origin == "imported" and path.parent == self._folder
                self._kept[run_id] = _Kept(run, path, answers, may_grow)
        return self._kept.get(run_id)

    def _tied(self, answer: Answer) -> Answer:
        """To its item as that reads now, unless the file says what was asked."""
        asked = answer.asked or self._pack.by_id[answer.item].digest
        return answer.model_copy(update={"asked": asked})

    def _start(self, run: Run, run_id: str, number: int) -> _Kept:
        variant = ", ".join(filter(None, (run.variant, f"run {number}" * (number > 1))))
        header = run.model_copy(update={"id": run_id, "variant": variant})
        self._files[run_id] = self._folder / f"{run_id}.jsonl"
        self._kept[run_id] = _Kept(header, self._files[run_id], {}, may_grow=True)
        return self._kept[run_id]

    def _grow(self, kept: _Kept, run: Run, news: list[Answer]) -> None:
        kept.added += map(self._tied, news)
        kept.answers |= {(answer.item, answer.sample): answer for answer in news}
        if news:
            fewest = min(Counter(item for item, _ in kept.answers).values())
            note = kept.run.note
            header = {
                "note": note if run.note in note else f"{note} {run.note}",
                "samples": max(kept.run.samples, run.samples, fewest),
                "settings": kept.run.settings | run.settings,
            }
            kept.run = kept.run.model_copy(update=header)
        name = (self._pack.name, kept.run.id)
        told = next((each for each in self._report.runs if (each.pack, each.run) == name), None)
        if not told:
            self._report.runs.append(told := ImportedRun(*name, kept.run.model))
        told.added += len(news)
        told.present += len(run.answers) - len(news)
        told.failed += sum(bool(answer.error) for answer in news)
        told.discarded += sum(answer.reply is None and not answer.error for answer in news)
