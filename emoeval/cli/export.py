"""The commands that write results to files: `export`, `errors` and `table`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from emoeval.analysis.query import RANKING_OPTIONS, Query
from emoeval.api.reading import library_at, typed_extract, typed_query
from emoeval.cli.options import AsJson, PackName, grouped_flags, open_all_packs, query_flags
from emoeval.cli.output import hyphened, print_json, print_table, say, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import figure, signed
from emoeval.store.disk import replacing
from emoeval.store.workspace import Workspace

Annotator = Annotated[str, Option(metavar="NAME", help="Only this annotator’s tags and notes.")]
TaggedBy = Annotated[str, Option(metavar="MODEL", help="This model’s tags, in place of people’s.")]
Below = Annotated[str, Option(metavar="SCORE", help="An error scores under this.")]
TableFile = Annotated[Path | None, Option(help="Write the table as .csv, .md or .tex.")]
# The exports that a file's ending can mean, without --notes, --codebook or --methods.
_BY_ENDING = ("scores", "leaderboard", "report", "examples", "references")


@dataclass(frozen=True)
class PickFlags:
    """The flags of `export` that say which runs, items, metrics and notes a file holds."""

    run: Annotated[
        list[str] | None, Option("--run", metavar="RUN", help="Only this run; may be repeated.")
    ] = None
    item: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this item; may be repeated.")
    ] = None
    also: Annotated[
        list[str] | None, Option(metavar="M", help="Another metric, as a leaderboard’s column.")
    ] = None
    columns: Annotated[str, Option(metavar="1|2", help="How wide a figure is.")] = ""
    annotator: Annotator = ""
    tagged_by: TaggedBy = ""
    below: Below = ""


@query_flags()
@grouped_flags
def export(
    pack: PackName,
    out: Annotated[
        Path,
        Option(
            help="Scores as .csv or .jsonl, the leaderboard as .md or .tex, a report as .html, "
            "a figure of items as .pdf, .svg or .png, references as .bib."
        ),
    ],
    chosen: PickFlags,
    notes: Annotated[bool, Option("--notes", help="Your notes, as .csv or .jsonl.")] = False,
    codebook: Annotated[bool, Option("--codebook", help="The error types, as .csv.")] = False,
    methods: Annotated[bool, Option("--methods", help="A paragraph, as .tex or .md.")] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Write scores, a table, a figure, a report or your notes to a file."""
    from emoeval.analysis.extract import Picks
    from emoeval.exports.files import EXPORTS, exported

    asked = {"notes": notes, "codebook": codebook, "methods": methods}
    if len(stems := [stem for stem in asked if asked[stem]]) > 1:
        raise EmoevalError(f"A file holds one thing: --{' or --'.join(stems)}.")
    name = _export_name(out, EXPORTS, stems or _BY_ENDING)
    query = typed_query(pack, chosen.run or (), **options)
    picks = Picks(
        runs=tuple(chosen.run) if chosen.run else None,
        item_ids=tuple(chosen.item or ()),
        sort="" if name == "report.html" else "order",
        annotator=chosen.annotator,
        tagged_by=chosen.tagged_by,
        below=chosen.below,
        also=tuple(chosen.also or ()),
        columns=chosen.columns,
    )
    content, warnings = exported(library_at(Workspace()), query, picks, name)
    _write(out, content, warnings)
    if as_json:
        print_json({"out": str(out), "bytes": len(content)})


@query_flags("shared", "metric")
def errors(
    pack: PackName,
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Runs’ ids, or models’ names.")],
    annotator: Annotator = "",
    tagged_by: TaggedBy = "",
    below: Below = "",
    sample: Annotated[
        int, Option(min=0, help="Sample this many errors. The JSON lists them as `queue`.")
    ] = 0,
    seed: Annotated[
        int | None, Option(min=0, help="The sample’s seed. Default: the study’s, or 0.")
    ] = None,
    out: TableFile = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Say why a run fails, count the types of its errors, and how far annotators agree."""
    from emoeval.analysis.extract import Picks
    from emoeval.analysis.findings import why_no_findings
    from emoeval.api.reports import error_taxonomies, errors_summary
    from emoeval.exports.files import EXPORTS, exported

    picks = Picks(
        tuple(runs),
        annotator=annotator,
        below=below,
        sample=str(sample or ""),
        seed="" if seed is None else str(seed),
        tagged_by=tagged_by,
    )
    extract = typed_extract(pack, picks, **options)
    taxonomy, *by_models = error_taxonomies(extract)
    if out:
        name = _export_name(out, EXPORTS, ["errors"])
        _write(out, *exported(extract.library, extract.query, picks, name))
    if as_json:
        print_json(errors_summary(taxonomy, by_models))
        return
    for run in taxonomy.runs if extract.pack.has_scores else ():
        lines = [f"{n}. {each.claim}." for n, each in enumerate(taxonomy.findings(run), 1)]
        lines = lines or [why_no_findings(extract.results, run, extract.threshold)]
        say(f"{extract.name(run)}:", *map(hyphened, lines), "")
    tables = [each.table() for each in (taxonomy, *by_models) if each.rows]
    for each in tables:
        print_table(each)
        say("", *each.remarks, "")
    if not tables:
        say(*map(taxonomy.progress, taxonomy.runs))


@query_flags("shared")
def table(
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M...", help="Models' names, or runs' ids.")
    ] = None,
    against: Annotated[
        tuple[str, str] | None,
        Option(metavar="Y X", help="Also fit one column on another, such as eq-bench MMLU."),
    ] = None,
    out: TableFile = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Set models side by side over the packs that they ran. Two models' differences are tested."""
    from emoeval.analysis.fitted_line import FURTHEST, fitted_line, measures
    from emoeval.analysis.models_by_packs import models_by_packs
    from emoeval.exports.files import TABLE_EXPORTS, as_bytes

    name = _export_name(out, TABLE_EXPORTS, ["table"]) if out else ""
    if against and any(value for key, value in options.items() if key not in RANKING_OPTIONS):
        raise EmoevalError("--against uses each pack’s own scores, with no filter or protocol.")
    models = [*(model or ()), *(more or ())]  # `--model a b` leaves b as an argument
    packs, query = open_all_packs(), Query.of("", **options)
    found = models_by_packs(packs, models, query, as_reported=not as_json)
    if not models:
        tell("These are the most widely run models. Name others with --model.")
    line = None
    if against:
        line = fitted_line(measures(packs, as_reported=not as_json), x=against[1], y=against[0])
    if out:
        reported = models_by_packs(packs, models, query, as_reported=True) if as_json else found
        _write(out, as_bytes(TABLE_EXPORTS[name](reported)))
    if as_json:
        fit = {"r": line.r, "points": line.points.to_dict("records")} if line else {}
        print_json({"rows": [row.summary() for row in found.rows]} | fit)
        return
    print_table(drawn := found.table())
    tell(*drawn.remarks)
    if line:
        r = hyphened(figure(line.r, 3))
        say(f"\nr = {r} over {len(line.points)} models. Furthest from the line:")
        for point in line.points.head(FURTHEST).itertuples():
            say(f"  {hyphened(signed(point.above)):>6}  {point.model}")


def _export_name(out: Path, exports: Iterable[str], stems: Iterable[str]) -> str:
    """The export with one of `stems` and the ending of `out`: a.csv and "notes" give notes.csv."""
    names = {Path(name).suffix: name for name in exports if Path(name).stem in stems}
    if out.suffix.lower() not in names:
        raise EmoevalError(f"{out}: the name must end in one of {', '.join(names)}.")
    return names[out.suffix.lower()]


def _write(out: Path, content: bytes, warnings: Iterable[str] = ()) -> None:
    from rich.filesize import decimal

    tell(*warnings)
    with replacing(out) as draft:
        draft.write_bytes(content)
    tell(f"Wrote {out} ({decimal(len(content))}).")
