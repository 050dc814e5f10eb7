"""A probe asks items as they are, and then changed, as by muffling. Each change has its own run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from emoeval.asking.planning import changed_plans
from emoeval.asking.progress import Wording
from emoeval.asking.recording import Recording
from emoeval.asking.roles.answering import Answering
from emoeval.asking.roles.role import Workload
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import EVERY_ITEM, Wanted
from emoeval.formatting import counted
from emoeval.kinds import Pack
from emoeval.store.workspace import Workspace


class Probing(Answering):
    wording = Wording("probed on", done="answered")

    def __init__(
        self,
        workspace: Workspace,
        pack: Pack,
        settings: Settings,
        wanted: Wanted = EVERY_ITEM,
        resume: bool | None = None,
        changes: Sequence[str] = (),
    ) -> None:
        """With no `changes`, every change that applies is made."""
        super().__init__(workspace, pack, settings, wanted, resume)
        [unchanged] = self.runs
        # The changed runs are compared with the unchanged run, so they start afresh when it does.
        resume = not unchanged.starts_afresh()
        for plan in changed_plans(pack, self.media, unchanged.plan, changes):
            self.runs.append(Recording(workspace, pack, plan, resume))

    def in_words(self, answered_before: int = 0) -> str:
        """A sentence on how many requests the probe will send."""
        unchanged, *changed = self.runs
        requests = sum(len(run.plan.samples) for run in self.runs) - answered_before
        changes = ", ".join(run.settings.change for run in changed)
        sentence = (
            f"{counted(requests, 'request')} to {self.settings.name}: "
            f"{counted(len(unchanged.plan.items), 'item')}, unchanged and under {changes}."
        )
        if answered_before:
            sentence += f" The other {answered_before:,} were answered before."
        if requests and not self.settings.in_process and {*self.header.channels} - {"words"}:
            sentence += " A few short requests first check that the clips arrive."
        return sentence

    @contextmanager
    def open(self) -> Iterator[Workload]:
        with super().open() as workload:
            yield workload._replace(notice=self.in_words(len(workload.kept)))
