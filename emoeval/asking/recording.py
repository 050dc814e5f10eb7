"""The file of one run while a job adds answers to it: resuming it, naming it and replacing it."""

import re
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path

from emoeval.asking.channels import channels_of, in_usual_order
from emoeval.asking.item_changes import changes_for
from emoeval.asking.planning import RunPlan
from emoeval.asking.settings import FUNCTION_NOTE, WEIGHTS, Settings
from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import RENAMED_FROM, Answer, Run
from emoeval.store.changes import change
from emoeval.store.disk import file_stamp
from emoeval.store.editions import amend_run
from emoeval.store.edits import refuse_namesake, remove, rename_run
from emoeval.store.lines import logs_in
from emoeval.store.run_appender import RunAppender, appending
from emoeval.store.run_files import read_run, read_run_header, readable_header
from emoeval.store.workspace import Workspace


class Recording:
    def __init__(self, workspace: Workspace, pack: Pack, plan: RunPlan, resume: bool) -> None:
        """Without `resume`, the run that the same settings made before goes to the trash."""
        self._workspace, self._pack, self._resume = workspace, pack, resume
        self.plan, self.settings = plan, plan.settings
        self.header = plan.settings.header(pack)
        self.served_before: set[str] = set()  # the models that gave the stored answers
        self.replaces_stored_run = self.trashed_namesake = False
        self._open_files = ExitStack()
        self._appender: RunAppender | None = None
        self._unwritten: list[Answer] = []

    @contextmanager
    def open(self) -> Iterator[list[Answer]]:
        """Lock the run's file, and yield its stored answers. On leaving, update its header."""
        if stored := stored_run(self._workspace, self._pack, self.settings):
            self._take_over(stored)
        else:
            self._claim_name()
        path = self._path_of(self.header.id)
        stamp_before, outdated = file_stamp(path), self._outdated_changed_runs()
        earlier: list[Answer] = []
        with self._open_files:
            if not self.replaces_stored_run:
                self._appender = self._open_file()
                earlier = list(map((stored or self.header).completed, self._appender.earlier))
                self.served_before = {answer.served_model for answer in earlier} - {""}
            try:
                yield earlier
            finally:
                self._open_files.close()  # the header cannot be changed while the file is locked
                self._appender = None
                was_answered = file_stamp(path) != stamp_before
                if path.exists():
                    self._update_header(path)
                for changed_run, stamp in outdated.items():
                    # A file that has been written since holds this job's answers, and stays.
                    if was_answered and file_stamp(changed_run) == stamp:
                        remove(self._workspace, self._pack.name, changed_run.stem)

    def store(self, answer: Answer) -> None:
        """Append the answer. A run that is being replaced is trashed only at the first success."""
        self._unwritten.append(answer)
        if not self._appender:
            if answer.error:
                return
            remove(self._workspace, self._pack.name, self.header.id)
            self._appender = self._open_file()
        self._appender.append(*self._unwritten)
        self._unwritten.clear()

    def starts_afresh(self) -> bool:
        """Whether nothing is resumed. A Python function resumes only if its run is still stored."""
        if not self._resume:
            return True
        is_function = self.settings.is_function
        return is_function and not stored_run(self._workspace, self._pack, self.settings)

    def _path_of(self, run_id: str) -> Path:
        return self._workspace.own_runs(self._pack.name) / f"{run_id}.jsonl"

    def _open_file(self) -> RunAppender:
        folder = self._workspace.own_runs(self._pack.name)
        return self._open_files.enter_context(appending(folder, self.header, self._pack))

    def _take_over(self, stored: Run) -> None:
        """Use the stored run's id, and give it the user's name for the run if it has none yet."""
        settings = dict(self.header.settings)
        if "max_tokens" in stored.settings:  # version 0.2.0 hashed this into the run's id
            settings["max_tokens"] = stored.settings["max_tokens"]
        self.header = self.header.model_copy(update={"id": stored.id, "settings": settings})
        if self.settings.run_name and stored.model != self.header.model:
            if RENAMED_FROM in stored.settings:
                raise EmoevalError(
                    f"The run with these settings is called {stored.model}. Use that name to add "
                    "to it, or rename it first."
                )
            rename_run(self._workspace, self._pack.name, stored.id, self.header.model)
        # If a model's folder has had new weights saved in it, its stored answers are out of date.
        has_other_weights = stored.settings.get(WEIGHTS) not in (None, settings.get(WEIGHTS))
        self.replaces_stored_run = has_other_weights or not self._resume

    def _claim_name(self) -> None:
        """Give a new run an id that is free. Raises if another run has its name."""
        if self.settings.is_function:  # a run that the user renamed may still have the usual id
            usual = self.header.id
            ids = chain([usual], (f"{usual}-{number}" for number in count(2)))
            free = next(each for each in ids if not self._path_of(each).exists())
            self.header = self.header.model_copy(update={"id": free})
        is_named = self.settings.run_name or self.settings.is_function
        # An earlier run of this function is no clash: it goes to the trash once there is an answer.
        if is_named and not self._function_namesakes(self.header):
            refuse_namesake(self._workspace, self._pack.name, self.header)

    def _function_namesakes(self, run: Run) -> list[Run]:
        """If this is a function's run, the function's other runs that have the same label."""
        return [
            other
            for other in _own_headers(self._workspace, self._pack)
            if other.id != run.id
            and other.label == run.label
            and other.note == run.note == FUNCTION_NOTE
            and RENAMED_FROM not in other.settings
        ]

    def _outdated_changed_runs(self) -> dict[Path, Hashable]:
        """When a Python function is asked afresh: the files of its older runs on altered items.

        They may predate an edit to the function. Each has a stamp that shows any later write.
        """
        workspace, pack, settings = self._workspace, self._pack, self.settings
        if settings.change or not settings.is_function or not self.starts_afresh():
            return {}
        if not any(header.change for header in _own_headers(workspace, pack)):
            return {}
        changes = changes_for(pack, pack.items, self.header.channels)
        runs = (stored_run(workspace, pack, settings.under(name)) for name in changes)
        paths = (self._path_of(run.id) for run in runs if run and run.change)
        return {path: file_stamp(path) for path in paths}

    def _update_header(self, path: Path) -> None:
        """Store the run's true channels and label. A function's older namesakes go to the trash."""
        pack, settings, run = self._pack, self.settings, self.header
        old, channels = read_run_header(path), run.channels
        if settings.is_function:
            answers = [each for each in read_run(path, pack)[0].answers if not each.error]
            if not answers:
                return
            # On a pack with media, a function's run lists only the channels that the function read.
            if channels_of(pack.items) != ("words",):
                channels = in_usual_order({each for answer in answers for each in answer.channels})
        elif old.settings.get("max_tokens", 0) == settings.max_tokens and old.change == run.change:
            return  # a label from version 0.2.0 names its cap on tokens, which is unchanged
        update = {"channels": channels, "variant": settings.variant(pack, channels)}
        new = old.model_copy(update=update | {"change": run.change})
        if WEIGHTS in run.settings and WEIGHTS not in old.settings:
            with_weights = old.settings | {WEIGHTS: run.settings[WEIGHTS]}
            new = new.model_copy(update={"settings": with_weights})
        if new != old:
            with change(self._workspace.home) as made:
                amend_run(made, path, new)
        for namesake in self._function_namesakes(new):
            remove(self._workspace, pack.name, namesake.id)
            self.trashed_namesake = True


def stored_run(workspace: Workspace, pack: Pack, settings: Settings) -> Run | None:
    """The header of the run that these settings made before, if there is one.

    Version 0.2.0 kept the cap on tokens among a run's settings, and in the hash of its id. So the
    same settings may have several runs that differ only in their caps, and the closest is chosen.
    """
    run, stored = settings.header(pack), _own_headers(workspace, pack)
    if settings.is_function:
        # A function's run that the user has renamed is no longer the run of this name.
        numbered = re.compile(rf"{re.escape(run.id)}(-\d+)?")
        same = (each for each in stored if numbered.fullmatch(each.id) and each.model == run.model)
        return next(same, None)

    def has_these_settings(header: Run) -> bool:
        if header.asked_as != settings.name:
            return False
        with_its_cap = settings.header(pack, hashed_cap=header.settings.get("max_tokens"))
        return header.id in (run.id, with_its_cap.id)

    def closeness(header: Run) -> tuple[bool, bool, bool, int]:
        cap = header.settings.get("max_tokens")
        has_the_name = bool(settings.run_name) and header.model == run.model
        return has_the_name, cap == settings.max_tokens, header.id == run.id, cap or 0

    return max(filter(has_these_settings, stored), key=closeness, default=None)


def _own_headers(workspace: Workspace, pack: Pack) -> Iterator[Run]:
    """The headers of the user's own runs. A damaged file is reported when its run is asked for."""
    return filter(None, map(readable_header, logs_in(workspace.own_runs(pack.name))))
