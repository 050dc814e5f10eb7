"""Notes, error types and packs as rows; and any table as CSV, JSON Lines or Markdown."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from emoeval.analysis.all_packs import metric_title
from emoeval.analysis.extract import Extract
from emoeval.analysis.model_taxonomy import exported_taxonomy
from emoeval.analysis.models_by_packs import ModelsByPacks
from emoeval.formatting import Cell, TextTable
from emoeval.imports.text import guarded

Rows = Iterable[dict[str, Any]]
ByHeading = dict[str, list[Any]]  # a table, as a list of values for each column

as_json = json.JSONEncoder(ensure_ascii=False).encode
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')

# The headings are listed here, and not read from the rows, so that an empty file has them too.
NOTE_COLUMNS = (
    *("pack", "item", "kind", "run", "text", "annotator", "quote", "moment", "turn"),
    "about",
)
ERROR_COLUMNS = (
    *("type", "group", "definition", "run", "count"),
    *("share", "low", "high", "kappa", "example", "annotators"),
)
CODEBOOK_COLUMNS = ("type", "definition", "key", "group", "formerly")


def note_rows(extract: Extract) -> Iterator[dict[str, Any]]:
    """A row for each note. `about` is a hash of its item or answer when the note was written."""
    subjects = extract.library.workspace.notebook.subjects(extract.pack.name)
    wanted = extract.picks.item_ids or extract.among
    for note in (*extract.notes, *extract.stranded_notes()):
        if wanted is None or note.item in wanted:
            # The "#" stops a spreadsheet from reading the hash as a number.
            about = f"#{note.about or subjects.about(note.item, note.run)}"
            named = note._replace(annotator=note.annotator or extract.owner, about=about)
            yield {"pack": extract.pack.name} | named._asdict()


def error_rows(extract: Extract) -> Iterator[dict[str, Any]]:
    """A row for each type of error and each run."""
    taxonomy = exported_taxonomy(extract)
    whose = {"annotators": "; ".join(taxonomy.annotators)}
    for row in taxonomy.summary()["types"]:
        for run, share in row.pop("runs").items():
            yield row | share | whose | {"run": run, "count": len(share["items"])}


def pack_rows(found: ModelsByPacks) -> Iterator[dict[str, Any]]:
    for row in found.rows:
        summary = row.summary()
        runs, signature = " ".join(row.runs.values()), row.results.signature
        described = {"runs": runs, "signature": signature, "metric": metric_title(row.results)}
        yield summary.pop("scores") | summary | described


def codebook_rows(extract: Extract) -> list[dict[str, Any]]:
    """A row for each type of error. The first row also holds the plans for sampling errors."""
    rows: list[dict[str, Any]] = []
    for each in extract.codebook.types:
        values = each.name, each.definition, each.key, each.group, each.formerly or None
        rows.append(dict(zip(CODEBOOK_COLUMNS, values, strict=True)))
    if extract.studies:
        rows = rows or [{}]
        rows[0]["studies"] = [study._asdict() for study in extract.studies]
    return rows


def csv_cells(values: Iterable[Any]) -> list[str]:
    """Quote a column of values for a CSV file. The `csv` module can only write whole rows."""
    return ["" if value is None or value == "" else _csv_cell(value) for value in values]


def _csv_cell(value: Any) -> str:
    if not isinstance(value, (str, dict, list, tuple)):
        return str(value)
    text = guarded(value) if isinstance(value, str) else as_json(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_of_blocks(headings: Sequence[str], blocks: Iterable[ByHeading]) -> bytes:
    """Join blocks of rows, each given as columns of `csv_cells`, into a file.

    The columns are `headings`, and then any others that a block has.
    """
    names, joined = dict.fromkeys(headings), []
    for block in blocks:
        names |= dict.fromkeys(block)
        rows = zip(*(block.get(name, repeat("")) for name in names), strict=False)
        joined.append(([",".join(row).encode() for row in rows], len(names)))
    file = io.BytesIO()
    file.write(BOM_UTF8)  # without it, Excel takes UTF-8 for a local encoding
    file.write(",".join(csv_cells(names)).encode() + b"\r\n")
    while joined:  # a block's memory is freed as soon as it is written
        lines, width = joined.pop(0)
        ending = b"," * (len(names) - width) + b"\r\n"  # pads the columns that later blocks added
        file.write(ending.join([*lines, b""]))
    return file.getvalue()


def as_csv(headings: Sequence[str], rows: Rows) -> bytes:
    rows = list(rows)
    names = dict.fromkeys(chain(headings, *rows))
    block = {name: csv_cells(row.get(name) for row in rows) for name in names}
    return csv_of_blocks(headings, [block])


def as_json_lines(rows: Rows) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _markdown_cell(cell: Cell) -> str:
    text = _markdown_text(cell.text)
    return (f"**{text}**" if cell.bold else text) + cell.mark


def as_markdown(table: TextTable) -> str:
    head = list(map(_markdown_text, table.headings))
    rows = [list(map(_markdown_cell, row)) for row in table.cells]
    rule = [":---" if column in table.text_columns else "---:" for column in range(len(head))]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))
    below = [_markdown_text(text) for text in (table.caption, *table.remarks) if text]
    below += [f"`{each}`" for each in table.signatures]
    return lines + "".join(f"\n{line}\n" for line in below)
