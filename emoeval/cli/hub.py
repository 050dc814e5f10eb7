"""Commands that publish a Space, and send packs and runs to and from a Hub dataset."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emoeval.cli.options import AsJson
from emoeval.cli.output import print_json, say, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import counted
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.hub.upload import Upload

RepoName = Annotated[str, Argument(metavar="OWNER/NAME", help="Its name on the Hub.")]
PacksToSend = Annotated[
    list[str] | None, Option("--pack", metavar="PACK", help="A pack to send. May be repeated.")
]
RunsToSend = Annotated[
    list[str] | None, Option("--run", metavar="PACK/RUN", help="A run to send. May be repeated.")
]
Private = Annotated[bool, Option("--private", help="Create it as private.")]
Yes = Annotated[bool, Option("--yes", help="Send without asking.")]


def publish(
    name: RepoName,
    packs: PacksToSend = None,
    runs: RunsToSend = None,
    private: Private = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Create or update a Hugging Face Space, with exactly the packs and runs that you name."""
    from emoeval.api.hub import plan_upload

    _confirm_and_send(plan_upload("space", name, packs or [], runs or [], private), yes, as_json)


def push(
    name: RepoName,
    packs: PacksToSend = None,
    runs: RunsToSend = None,
    private: Private = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Add packs and runs to a Hub dataset. On somebody else's, open a pull request."""
    from emoeval.api.hub import plan_upload

    _confirm_and_send(plan_upload("dataset", name, packs or [], runs or [], private), yes, as_json)


def pull(
    name: RepoName,
    packs: Annotated[
        list[str] | None, Option("--pack", metavar="PACK", help="Only this pack and its runs.")
    ] = None,
    revision: Annotated[str | None, Option(help="A branch, a commit, or refs/pr/N.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace packs that differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check and install the packs and runs of a Hub dataset."""
    from emoeval.hub.dataset import Pull
    from emoeval.hub.repos import Repo

    pulled = Pull(Workspace(), Repo(name, "dataset"), replace)
    pulled.take(packs or [], revision)
    tell(*pulled.warnings)
    if as_json:
        contents = [arrival._asdict() for arrival in pulled.arrivals]
        print_json({"commit": pulled.commit, "contents": contents, "warnings": pulled.warnings})
        return
    for arrival in pulled.arrivals:
        say(f"{arrival.status.capitalize()}: the {arrival.kind} {arrival.name}")


def _confirm_and_send(upload: "Upload", yes: bool, as_json: bool) -> None:
    from rich.filesize import decimal

    from emoeval.hub.upload import content_size

    contents = []
    tell(f"{upload.action}, with:")
    for entry in upload.entries:
        total, replaces = sum(map(content_size, entry.files.values())), upload.replaces(entry)
        contents.append({"kind": entry.kind, "name": entry.name, "bytes": total})
        again = "; replaces the one there" if replaces else ""
        tell(f"  {entry.kind:<5} {entry.name} ({entry.detail}; {decimal(total)}{again})")
        for what, text in entry.disclosed.items():
            tell(*(f"          {line}" for line in f"{what}: {text}".splitlines()))
    if removed := upload.removed:
        groups = dict.fromkeys(re.sub("/media/.+", "/media/…", path) for path in removed)
        tell(f"and remove {counted(len(removed), 'file')}:", *(f"  {each}" for each in groups))
    tell(*(f"Warning: {warning}" for warning in upload.warnings))
    if not yes:
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise EmoevalError("Nothing was sent. Answer y, or add --yes.")
    url, hardware = upload.send()
    if hardware.startswith("zero"):
        why = "" if upload.existing else ", since a CPU Space takes a paid plan"
        tell(f"It runs on ZeroGPU{why}. Visitors can ask an open model there, with no key.")
    elif hardware:
        tell(f"It runs on {hardware}.")
    if as_json:
        sent = {"url": url, "created": not upload.existing, "pull_request": upload.pull_request}
        sent |= {"contents": contents, "removed": removed, "warnings": upload.warnings}
        if hardware:
            sent["hardware"] = hardware
        print_json(sent)
    else:
        say(f"Sent. See {url}")
