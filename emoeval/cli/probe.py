"""The `probe` command."""

from typing import Annotated, Any

from typer import Exit, Option

from emoeval.analysis.query import Query
from emoeval.api.asking import answering_job
from emoeval.api.probing import probe_report
from emoeval.asking.options import ProbeOptions
from emoeval.cli.asking import BatchFile, follow, with_option_flags, write_batch_file
from emoeval.cli.options import AsJson, PackName, query_flags
from emoeval.cli.output import hyphened, print_json, print_table, say
from emoeval.errors import EmoevalError
from emoeval.formatting import TextTable, figure, interval_figures, p_figure, signed

_HEADINGS = (
    *("Model", "Change", "Items", "Score", "Difference", "95% interval", "p"),
    *("Changed, %", "Followed, %"),
)


@with_option_flags
@query_flags(only=["filters", "cluster"])
def probe(
    pack: PackName,
    options: ProbeOptions,
    model: Annotated[
        str | None, Option(help="As for `emoeval run`. Leave out to report the stored runs.")
    ] = None,
    batch_file: BatchFile = None,
    as_json: AsJson = False,
    **query: Any,
) -> None:
    """Ask a model each item unchanged and then altered, to see what its answers rest on.

    The same command again resumes. The key is found as for `emoeval run`.
    """
    measured = Query.of(pack, **query)
    if batch_file:
        if not model:
            raise EmoevalError("A Batch file holds requests to a model. Name it with --model.")
        write_batch_file(measured, model, options, batch_file, as_json)
        return
    ended = follow(answering_job(measured, model, options)) if model else None
    report = probe_report(measured, options, ended)
    if as_json:
        signature = report.results.signature
        print_json({"rows": report.rows, "verdict": report.verdicts, "signature": signature})
    elif report.rows:
        print_table(TextTable(_HEADINGS, list(map(_cells, report.rows)), text_columns=(0, 1)))
        for label, sentences in report.verdicts.items():
            say("\n  ".join([f"\n{label}", *map(hyphened, sentences)]))
        say(f"\n{report.results.signature}")
    elif not model:
        say(f"No such probe of {pack} is stored. To make one: emoeval probe {pack} --model MODEL")
    if ended and not (ended.done or ended.cut):
        raise Exit(1)


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    if not row["items"]:
        return row["model"], row["change"], "0", *[""] * (len(_HEADINGS) - 3)
    return (
        *(row["model"], row["change"], str(row["items"])),
        *(figure(row["score"], 2), signed(row["difference"], 2)),
        interval_figures(row["low"], row["high"], signed),
        p_figure(row["p_value"]),
        *(figure(row["changed"]), figure(row["followed"])),
    )
