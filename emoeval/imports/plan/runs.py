"""Add answers to a pack's runs. No reply is ever replaced: a new reply starts another run."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.imports.match.runs import AnswerLine, MatchedRun, SampleKey
from emoeval.imports.report import ImportedRun, Report
from emoeval.kinds import Pack
from emoeval.records import RENAMED_FROM, Answer, Run
from emoeval.store.changes import Change
from emoeval.store.editions import amend_run
from emoeval.store.lines import file_content
from emoeval.store.run_files import LinePlace, every_answer, parse_run, read_run_header
from emoeval.store.subjects import Subjects
from emoeval.store.workspace import Workspace


def with_failures_joined(runs: list[MatchedRun]) -> list[MatchedRun]:
    """Join each file of only failed requests to the run that was imported with it.

    Alone, such a file contradicts no reply, and so could join any run of its model.
    """

    def only_failed(run: MatchedRun) -> bool:
        return all(answer.failed for answer in run.answers)

    joined: list[MatchedRun] = []
    index_of: dict[tuple[str, str, str], int] = {}
    for run in sorted(runs, key=only_failed):
        index = index_of.setdefault((run.pack, run.format, run.header.id), len(joined))
        if index < len(joined) and only_failed(run):
            answers = {answer.key: answer for answer in (*run.answers, *joined[index].answers)}
            joined[index] = joined[index]._replace(answers=list(answers.values()))
        else:
            joined.append(run)
    return joined


@dataclass
class _TargetRun:
    """A run that imported answers may join: one in the workspace, or one that the import starts."""

    header: Run
    path: Path
    may_grow: bool  # only a run that the user imported may gain answers
    lines: dict[SampleKey, bytes] = field(default_factory=dict)  # of the answers that count
    outdated: dict[SampleKey, Answer] = field(default_factory=dict)  # answers to changed items
    added: list[bytes] = field(default_factory=list)  # the lines that its file gains
    counts: ImportedRun | None = None  # its entry in the report

    def lacking(self, run: MatchedRun) -> list[AnswerLine] | None:
        """The answers of `run` that the target lacks. None if the two differ in any reply."""
        # A resumed EQ-Bench run has the same settings, and may fill in replies that were missing.
        settings = {name: x for name, x in self.header.settings.items() if name != RENAMED_FROM}
        is_resumed = bool(settings) and run.header.settings == settings
        lacking, repeats_outdated = [], self.is_outdated_copy(run)
        for answer in run.answers:
            stored = self.lines.get(answer.key)
            if stored == answer.line or (repeats_outdated and answer.key in self.outdated):
                continue
            if stored is None:
                lacking.append(answer)
                continue
            old, new = Answer.model_validate_json(stored), answer.parsed()
            if _supersedes(new, old):
                lacking.append(answer)
            elif new.error or _same_reply(old, new) or _supersedes(old, new):
                continue
            elif not is_resumed or None not in (old.reply, new.reply):
                return None
            elif new.reply is not None:
                lacking.append(answer)
        return lacking

    def is_outdated_copy(self, run: MatchedRun) -> bool:
        """Whether `run` repeats every outdated answer, and so predates the edit of those items."""
        repeats = (x for x in run.answers if x.key in self.outdated and not x.had_digest)
        same = sum(_same_reply(self.outdated[each.key], each.parsed()) for each in repeats)
        return 0 < same == len(self.outdated)

    def has_settings_of(self, other: Run) -> bool:
        """Whether no setting of the target contradicts the other run's."""
        settings = self.header.settings
        return all(settings.get(name, value) == value for name, value in other.settings.items())

    def grow(self, run: Run, new: Sequence[AnswerLine]) -> None:
        """Add these answers of `run`, and its note and its settings."""
        self.added += [answer.line for answer in new]
        self.lines |= {answer.key: answer.line for answer in new}
        fewest_samples = min(Counter(item for item, _ in self.lines).values())
        note = self.header.note
        update = {
            "note": note if run.note in note else f"{note} {run.note}",
            "samples": max(self.header.samples, run.samples, fewest_samples),
            "settings": self.header.settings | run.settings,
        }
        self.header = self.header.model_copy(update=update)


def _supersedes(later: Answer, earlier: Answer) -> bool:
    """Whether the later answer mends a request that failed, or a reply cut at fewer tokens."""
    if later.error:
        return False
    if earlier.cut_at and not _same_reply(earlier, later):
        return later.cut_at is None or later.cut_at > earlier.cut_at
    return bool(earlier.error)


def _same_reply(old: Answer, new: Answer) -> bool:
    # Under another order of the options, the same letter is another answer.
    fields = ("reply", "replies", "talk", "order")
    return all(getattr(old, name) == getattr(new, name) for name in fields)


class RunMerger:
    """Merges imported runs into the runs of one pack, and counts the result in the report."""

    def __init__(self, change: Change, pack: Pack, report: Report) -> None:
        workspace = Workspace(change.home)
        self._change = change
        self._pack = pack
        self._report = report
        self._folder = workspace.own_runs(pack.name)
        self._files = workspace.runs_by_id(pack.name)
        # In lower case, since some file systems ignore case.
        self._taken_ids = {name.casefold() for name in (*self._files, *pack.kind.baselines)}
        self._targets: dict[str, _TargetRun] = {}

    def add(self, run: MatchedRun) -> str:
        """Add the answers to a run of their model, and return that run's id.

        They join the compatible run that lacks the fewest of them, or else start NAME-2.
        """
        header = run.header
        compatible: list[tuple[_TargetRun, Sequence[AnswerLine]]] = []
        namesakes = []
        for number in count(1):
            run_id = header.id if number == 1 else f"{header.id}-{number}"
            if run_id.casefold() not in self._taken_ids:
                break
            target = self._open(run_id, run.answers)
            if target and header.model in (target.header.model, target.header.asked_as):
                namesakes.append(run_id)
                lacking = target.lacking(run)
                channels = target.header.channels
                same_channels = not header.channels or channels in ((), header.channels)
                may_grow = target.may_grow and target.has_settings_of(header)
                if lacking is not None and same_channels and (may_grow or not lacking):
                    compatible.append((target, lacking))
        if compatible:
            target, new = min(reversed(compatible), key=lambda each: len(each[1]))
            if target.is_outdated_copy(run):
                self._report.remarks.append(
                    f"{header.model} gave {len(target.outdated):,} of these replies "
                    "before their items changed, so they are left out. If it has answered again, "
                    f"remove the run {target.header.id} first."
                )
        else:
            target, new = self._start(header, run_id, len(namesakes) + 1), run.answers
            if namesakes:
                self._report.remarks.append(
                    f"These answers of {header.model} are kept apart as the run {run_id}, "
                    f"because {namesakes[-1]} has other replies or was made in another way."
                )
        if new:
            if run.ambiguity:
                raise run.ambiguity
            target.grow(header, new)
        self._count(target, new, present=len(run.answers) - len(new))
        return target.header.id

    def draft_files(self) -> Subjects:
        """Stage each run that has gained answers. Returns what notes can then be matched to."""
        for target in self._targets.values():
            if target.added:
                amend_run(self._change, target.path, target.header, added=target.added)
        files = {run_id: self._change.latest(path) for run_id, path in self._files.items()}
        return Subjects(self._pack, files)

    def _open(self, run_id: str, imported: Sequence[AnswerLine]) -> _TargetRun | None:
        """The run with this id. None if the run cannot be read."""
        if run_id not in self._targets and (path := self._files.get(run_id)):
            with suppress(EmoevalError):  # a damaged run keeps its name, and is left alone
                self._targets[run_id] = self._read(path, imported)
        return self._targets.get(run_id)

    def _read(self, path: Path, imported: Sequence[AnswerLine]) -> _TargetRun:
        """Read a stored run. If its lines are just the `imported` lines, they are not parsed."""
        source = self._change.latest(path)
        header, content = read_run_header(source), file_content(source)
        may_grow = header.origin == "imported" and path.parent == self._folder
        if content.partition(b"\n")[2] == b"".join(answer.line for answer in imported):
            return _TargetRun(header, path, may_grow, {each.key: each.line for each in imported})

        def keyed_line(_: Run, answer: Answer, place: LinePlace) -> tuple[SampleKey, bytes]:
            start, length, _checksum = place
            return (answer.item, answer.sample), content[start : start + length] + b"\n"

        _, lines, damage = parse_run(source, content, self._pack, keyed_line)
        target = _TargetRun(header, path, may_grow, dict(lines))
        # `damage` includes outdated answers, so a file with no damage need not be read again.
        for answer in every_answer(source) if damage else ():
            if answer.item in self._pack.by_id and (answer.item, answer.sample) not in target.lines:
                target.outdated[answer.item, answer.sample] = answer
        return target

    def _start(self, header: Run, run_id: str, number: int) -> _TargetRun:
        """Start a new run. If `number` is 2, for the model's second run, the label says "run 2"."""
        variant = header.variant
        if number > 1:
            variant = f"{variant}, run {number}" if variant else f"run {number}"
        header = header.model_copy(update={"id": run_id, "variant": variant})
        self._taken_ids.add(run_id.casefold())
        path = self._files[run_id] = self._folder / f"{run_id}.jsonl"
        self._targets[run_id] = _TargetRun(header, path, may_grow=True)
        return self._targets[run_id]

    def _count(self, target: _TargetRun, new: Sequence[AnswerLine], present: int) -> None:
        if not target.counts:
            target.counts = ImportedRun(self._pack.name, target.header.id, target.header.model)
            self._report.runs.append(target.counts)
        target.counts.added += len(new)
        target.counts.present += present
        target.counts.failed += sum(answer.failed for answer in new)
        target.counts.discarded += sum(answer.discarded for answer in new)
