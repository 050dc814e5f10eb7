"""A Space's disk is wiped at each restart, so it downloads its public packs at each start."""

import os
import sys
import time
from threading import Thread

from emoeval.errors import EmoevalError
from emoeval.hub.licences import objection
from emoeval.sources.catalogue import SOURCES
from emoeval.sources.download import DownloadFailed
from emoeval.sources.install import install, public_packs
from emoeval.store.workspace import Workspace

DEFAULT_PACKS = "java-sed, eq-bench"
RETRY_MINUTES: tuple[float, ...] = (1, 5, 15, 35, 120)  # GitHub's limit may last half an hour


def download_space_packs(workspace: Workspace) -> None:
    """On a Space, start to download the packs in EMOEVAL_PACKS. Elsewhere, do nothing."""
    if "SPACE_ID" in os.environ:
        names = os.environ.get("EMOEVAL_PACKS", DEFAULT_PACKS).replace(",", " ").split()
        Thread(target=_download, args=[workspace, names], name="space-packs", daemon=True).start()


def _download(workspace: Workspace, names: list[str]) -> None:
    waiting = list(dict.fromkeys(each for n in names for each in (SOURCES if n == "all" else [n])))
    for minutes in (*RETRY_MINUTES, 0):
        failed = []
        for name in waiting:
            try:
                outcome = _install(workspace, name)
            except EmoevalError as error:
                outcome = f"{name} was not installed. {error}"
                if isinstance(error, DownloadFailed) and minutes:
                    failed.append(name)
                    outcome += f" It will be tried again in {minutes:g} min."
            print(f"EMOEVAL_PACKS: {outcome}", file=sys.stderr, flush=True)
        if not (waiting := failed):
            return
        time.sleep(60 * minutes)


def _install(workspace: Workspace, name: str) -> str:
    if name in workspace.pack_folders():
        return f"{name} is already here."
    public_packs([name])  # raises for a name that is unknown
    if reason := objection(SOURCES[name].pack):
        raise EmoevalError(f"{reason}.")
    install(workspace, name, lambda size: None)
    return f"{name} is installed."
