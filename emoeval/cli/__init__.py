"""The `emoeval` command. Each command imports what it needs, so that `score` starts quickly."""

import gc
import sys
from collections.abc import Callable
from io import TextIOWrapper
from itertools import chain
from typing import Any

import typer
from typer.core import TyperGroup

from emoeval.cli import analyse, asking, export, hub, inspect, packs, probe, serve
from emoeval.cli.output import tell
from emoeval.errors import EmoevalError

# The commands, under the headings that `emoeval --help` gives them.
COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    "Get packs and answers": (packs.packs, packs.get, packs.import_, packs.template),
    "Ask a model": (asking.run, probe.probe, asking.judge, asking.read, asking.explain),
    "Score and rank": (
        inspect.score,
        analyse.leaderboard,
        analyse.compare,
        export.table,
        analyse.profile,
    ),
    "Look behind the scores": (inspect.show, export.errors, analyse.audit),
    "Export and share": (export.export, hub.publish, hub.push, hub.pull),
    "Tidy the workspace": (packs.rename, packs.remove, packs.restore),
}


def command_name(function: Callable[..., None]) -> str:
    return function.__name__.rstrip("_")


def command_summary(function: Callable[..., None]) -> str:
    """The first sentence of the command's help."""
    first_line = (function.__doc__ or "").partition("\n")[0]
    return first_line.partition(". ")[0].removesuffix(".") + "."


class _CommandsByJob(TyperGroup):
    """Lists the commands under headings, which Typer cannot do in plain-text help like ours."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, functions in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(command_name(f), command_summary(f)) for f in functions])


app = typer.Typer(
    cls=_CommandsByJob, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.callback(invoke_without_command=True)(serve.serve)
for command in chain.from_iterable(COMMANDS.values()):
    app.command(command_name(command))(command)


def main() -> None:
    # At the default threshold, garbage collection takes a sixth of the start-up time.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, TextIOWrapper):
        # On Windows, output to a file or a pipe has an encoding that lacks most scripts.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="emoeval")
        finally:
            print(end="", flush=True)  # so that a failed write is caught below
    except EmoevalError as error:
        tell(str(error))
        sys.exit(1)
    except MemoryError:
        tell("emoeval ran out of memory. If a limit is set, as by `ulimit -v`, raise it.")
        sys.exit(1)
    except OSError as error:  # such as output that is sent to a full disk
        tell(f"{error.filename or 'emoeval'}: {error.strerror or error}.")
        sys.stdout = None  # or Python would try the output again, and complain, as it exits
        sys.exit(1)
