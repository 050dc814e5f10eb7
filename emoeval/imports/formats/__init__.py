"""The formats that can be imported. Each reader gives None for a file that is not its own."""

from collections.abc import Callable

from emoeval.imports.emobench_m import download, results
from emoeval.imports.files import File, ImportContext
from emoeval.imports.formats import eq_bench, inspect_log, lm_eval, openai_batch, table
from emoeval.imports.found import Found

# Tried in this order. A table has the loosest shape, so it comes last.
FORMATS: dict[str, Callable[[File, ImportContext], Found | None]] = {
    "EQ-Bench results": eq_bench.read,
    "lm-evaluation-harness samples": lm_eval.read,
    "Inspect log": inspect_log.read,
    "OpenAI Batch output": openai_batch.read,
    "EmoBench-M items": download.read,
    "EmoBench-M results": results.read,
    "table": table.read,
}
