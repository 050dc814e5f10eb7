"""What the app does as it starts on a Space, whose disk is wiped at each restart.

It keeps its workspace on storage attached at /data, if there is any, and downloads its packs.
"""

import os
import sys
import time
from pathlib import Path
from threading import Thread

from emoeval.analysis.sharing import licence_objection
from emoeval.errors import EmoevalError
from emoeval.sources.catalogue import SOURCES
from emoeval.sources.install import DownloadFailed, LockedOut, install, public_packs
from emoeval.store.workspace import Workspace

LASTING_DISK = Path("/data")
DEFAULT_PACKS = "java-sed, eq-bench"
RETRY_MINUTES: tuple[float, ...] = (1, 5, 15, 35, 120)  # GitHub may block us for half an hour


def use_lasting_disk() -> None:
    """On a Space that has storage at /data, keep the default workspace there."""
    if "SPACE_ID" in os.environ and os.access(LASTING_DISK, os.W_OK):
        os.environ.setdefault("EMOEVAL_HOME", str(LASTING_DISK / "emoeval"))


def is_wiped_at_restart(workspace: Workspace) -> bool:
    return "SPACE_ID" in os.environ and not workspace.home.is_relative_to(LASTING_DISK)


def download_space_packs(workspace: Workspace) -> None:
    """On a Space, start to download the packs in EMOEVAL_PACKS. Elsewhere, do nothing."""
    if "SPACE_ID" in os.environ:
        names = os.environ.get("EMOEVAL_PACKS", DEFAULT_PACKS).replace(",", " ").split()
        Thread(
            target=_install_with_retries, args=[workspace, names], name="space-packs", daemon=True
        ).start()


def _install_with_retries(workspace: Workspace, names: list[str]) -> None:
    """Install the packs, and retry failed downloads after each of the `RETRY_MINUTES`."""
    waiting: list[str] = []
    for name in names:
        waiting += SOURCES if name == "all" else [name]
    for minutes in (*RETRY_MINUTES, 0):
        failed = []
        lockout = None  # once the host has locked us out, no other pack is tried in this round
        for name in dict.fromkeys(waiting):
            try:
                if lockout:
                    raise lockout
                outcome = _install_if_open(workspace, name)
            except EmoevalError as error:
                if isinstance(error, LockedOut):
                    lockout = error
                outcome = f"{name} was not installed. {error}"
                if isinstance(error, DownloadFailed) and minutes:
                    failed.append(name)
                    outcome += f" It will be tried again in {minutes:g} min."
            print(f"EMOEVAL_PACKS: {outcome}", file=sys.stderr, flush=True)
        if not failed:
            return
        waiting = failed
        time.sleep(60 * minutes)


def _install_if_open(workspace: Workspace, name: str) -> str:
    """Install a public pack, and return a line for the log. Raises unless its licence is open."""
    if name in workspace.pack_folders():
        return f"{name} is already here."
    public_packs([name])  # raises for a name that is unknown
    if reason := licence_objection(SOURCES[name].pack):
        raise EmoevalError(f"{reason}.")
    install(workspace, name, lambda size: None)
    return f"{name} is installed."
