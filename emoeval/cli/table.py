"""The command that sets models side by side over every pack."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emoeval.cli.options import AsJson, Cluster, MetricName
from emoeval.cli.output import figure, hyphened, print_json, print_table, say, signed, tell
from emoeval.errors import EmoevalError
from emoeval.store.disk import replacing
from emoeval.store.workspace import Workspace


def table(
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M...", help="Models' names, or runs' ids.")
    ] = None,
    metric: MetricName = None,
    cluster: Cluster = None,
    against: Annotated[
        tuple[str, str] | None,
        Option(metavar="Y X", help="Also fit one column on another, such as eq-bench MMLU."),
    ] = None,
    out: Annotated[Path | None, Option(help="Write it as .csv, .md or .tex.")] = None,
    as_json: AsJson = False,
) -> None:
    """Set models side by side over the packs that they ran. Two models' differences are tested."""
    from emoeval.analysis.library import Library
    from emoeval.analysis.models_by_packs import FURTHEST, fitted_line, measures, models_by_packs
    from emoeval.analysis.profile import Profiles
    from emoeval.exports.models_by_packs import TABLE_EXPORTS, text_table

    if out and f"table{out.suffix.lower()}" not in TABLE_EXPORTS:
        raise EmoevalError(f"{out}: the name must end in .csv, .md or .tex.")
    profiles = Profiles(Library(Workspace()))
    tell(*(f"Left out {message}" for message in profiles.damage))
    found = models_by_packs(profiles, [*(model or ()), *(more or ())], metric or "", cluster or "")
    if not (model or more):
        tell("These are the models with most in common. Name others with --model.")
    line = against and fitted_line(measures(profiles), *against[::-1])
    if out:
        with replacing(out) as draft:
            draft.write_bytes(TABLE_EXPORTS[f"table{out.suffix.lower()}"](found).encode())
        tell(f"Wrote {out}.")
    if as_json:
        fit = {"r": line.r, "points": line.points.to_dict("records")} if line else {}
        print_json({"rows": [row.summary() for row in found.rows]} | fit)
        return
    (first, *others), *rows = text_table(found).rows
    figures = ([pack, *map(hyphened, cells)] for pack, *cells in rows)
    print_table((first, *(f">{heading}" for heading in others)), figures)
    tell(*(each for row in found.rows for each in row.choices))
    if line:
        say(f"\nr = {figure(line.r, 3)} over {len(line.points)} models. Furthest from the line:")
        for point in line.points.head(FURTHEST).itertuples():
            say(f"  {signed(point.above):>6}  {point.model}")
