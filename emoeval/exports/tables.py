"""The score table and the notes, as CSV or JSON Lines."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from emoeval.imports.formulas import guarded
from emoeval.pages.selection import Selection
from emoeval.scoring.protocol import in_pass

Rows = Iterable[dict[str, Any]]

SCORE_COLUMNS = (
    *("pack", "item", "model", "run", "origin", "sample", "reply", "order", "finish_reason"),
    *("error", "pass", "parsed", "score", "counted", "problem", "error_types", "signature"),
    *("earlier", "verdict", "variant", "channels", "warning", "asked"),
)
NOTE_COLUMNS = ("pack", "item", "kind", "run", "text")


def score_rows(selection: Selection) -> Iterator[dict[str, Any]]:
    """The items in the list, for the runs that the view names, or else for all."""
    results = selection.results
    errors = defaultdict(list)
    for note in selection.notes:
        errors[note.run, note.item].append(note.text)
    for run in map(results.run, selection.named_runs or results.runs):
        which = results.scored_pass[run.id]
        samples = defaultdict(list)
        for answer, passes in results.answers(run.id, *(item.id for item in selection.items)):
            samples[answer.item].append((answer, passes))
        for item in selection.items:
            for answer, passes in samples[item.id]:
                found = in_pass(passes, which)
                # As JSON text, because an importer joins a list of strings into one cell.
                earlier = _cell(answer.earlier) if answer.earlier else None
                values = (
                    *(results.pack.name, item.id, run.model, run.id, run.origin, answer.sample),
                    *(answer.reply, answer.order or None, answer.finish_reason, answer.error),
                    *(which, found.parsed, found.score, results.counted(run.id, passes)),
                    *(found.problem, errors.get((run.id, item.id)), results.signature),
                    *(earlier, found.verdict and found.verdict.reply),
                    *(run.variant, "+".join(run.channels), answer.warning),
                    f"#{item.digest}",  # with a sign, or a spreadsheet may take it for a number
                )
                yield dict(zip(SCORE_COLUMNS, values, strict=True))


def note_rows(selection: Selection) -> Iterator[dict[str, Any]]:
    notes = (n for n in selection.notes if selection.among is None or n.item in selection.among)
    return ({"pack": selection.pack.name} | note._asdict() for note in notes)


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return guarded(value) if isinstance(value, str) else value


def as_csv(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel takes UTF-8 for a local encoding
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def as_json_lines(rows: Rows) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
