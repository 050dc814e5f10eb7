"""Step 1 of an import: find out what each file holds, and which model gave its answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from emoeval.errors import Advice, EmoevalError, advised, framed, unknown
from emoeval.formatting import listed
from emoeval.imports import limits
from emoeval.imports.files import DATA_SUFFIXES, File
from emoeval.imports.formats.emobench_m import read_emobench_m_items, read_emobench_m_results
from emoeval.imports.formats.eq_bench import read_eq_bench
from emoeval.imports.formats.inspect_log import read_inspect_log
from emoeval.imports.formats.lm_eval import read_lm_eval
from emoeval.imports.formats.openai_batch import read_openai_batch
from emoeval.imports.formats.table import (
    COLUMNS_NEEDED,
    interpret_tables,
    read_any_table,
    read_class_folders,
)
from emoeval.imports.found import EMPTY_FILE, Found, FoundRun, ImportContext
from emoeval.imports.media import is_media
from emoeval.imports.picker import label_names_in
from emoeval.imports.text import tidied
from emoeval.kinds import Item

# Tried in this order. A table has the loosest shape, so it comes last.
FORMATS: dict[str, Callable[[File, ImportContext], Found | None]] = {
    "EQ-Bench results": read_eq_bench,
    "lm-evaluation-harness samples": read_lm_eval,
    "Inspect log": read_inspect_log,
    "OpenAI Batch output": read_openai_batch,
    "EmoBench-M items": read_emobench_m_items,
    "EmoBench-M results": read_emobench_m_results,
    "table": read_any_table,
}


def read_contents(context: ImportContext) -> Sequence[Found]:
    """What each file but media holds. With no table or log, folders of clips may make a pack."""
    files = [file for file in context.files if not is_media(file.path)]
    if context.layout.table and not any(map(context.is_picked, files)):
        raise unknown("table", context.layout.table, (file.name for file in files))
    contents, totals = [], Counter[str]()
    logged_items: dict[str, Item] = {}
    for file in files:
        try:
            found = _read_file(file, context)
        except EmoevalError:
            if context.is_picked(file):
                raise
            found = Found(file).skip("it cannot be read")
        file.clear_cache()
        contents.append(found)
        _share_logged_items(found, logged_items)
        _check_total("questions", len(logged_items), limits.ITEMS)
        totals += _size_of(found)
        _check_total("rows", totals["rows"], limits.ROWS)
        _check_total("cells", totals["cells"], limits.CELLS)
        _check_total("characters", totals["characters"], limits.CHARACTERS)
    interpret_tables(contents, context)
    _check_total("runs", sum(len(found.runs) for found in contents), limits.RUNS)
    has_known_format = any(found.format for found in contents)
    # A user who names these columns means a table, so do not fall back on folders of clips.
    names_a_table = bool(context.layout.columns.keys() & {"media", "reference"})
    if not (has_known_format or names_a_table) and (class_folders := read_class_folders(context)):
        contents.append(class_folders)
    _name_models(contents, context.model)
    return contents


def _share_logged_items(found: Found, shared: dict[str, Item]) -> None:
    """Keep one copy of each question, since every model's log of a task has all of them."""
    for run in found.runs:
        for index, entry in enumerate(run.entries):
            if item := entry.logged_item:
                first_copy = shared.setdefault(item.model_dump_json(), item)
                run.entries[index] = entry._replace(logged_item=first_copy)


def _size_of(found: Found) -> Counter[str]:
    """The rows, cells and characters that a file's content keeps in memory."""
    size = Counter[str]()
    for table in found.tables:
        size["rows"] += table.row_count
        for column in table.columns.values():
            size["cells"] += table.row_count
            size["characters"] += sum(map(len, filter(None, column.cells)))
    for entry in (entry for run in found.runs for entry in run.entries):
        texts = (entry.prompt, entry.reply, entry.fields.get("reasoning"))
        size["rows"] += 1
        size["characters"] += sum(map(len, filter(None, texts)))
    return size


def _check_total(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise EmoevalError(
            f"Together these files have more than the limit of {limit:,} {what}. "
            "Import fewer at a time."
        )


def _read_file(file: File, context: ImportContext) -> Found:
    """What the file holds, as read by the first format that recognises it."""
    if context.layout.names and label_names_in(file) == list(context.layout.names):
        return Found(file)  # the user has given this file as the names of the labels
    passed_over = Found(file).skip("it is neither a table, a log nor media")
    if not file.chosen and file.path.suffix.lower() not in DATA_SUFFIXES:
        return passed_over
    with file.at():
        if file.is_text and not file.opening.strip():
            return Found(file).skip(EMPTY_FILE)
        for name, read_format in FORMATS.items():
            if found := read_format(file, context):
                return replace(found, format=name)
    if context.is_optional(file):
        return passed_over
    problem = f"it is in none of the known formats ({', '.join(FORMATS)}); "
    return Found(file).skip(framed(problem, COLUMNS_NEEDED))


def _name_models(contents: Sequence[Found], model: str) -> None:
    """Give each run its model. `model` names the unnamed runs, or renames the only model."""
    runs = [(found, run) for found in contents for run in found.runs]
    for _, run in runs:
        run.model = tidied(run.model)
    file_by_model = {run.model: found.file for found, run in runs if run.model}
    all_are_named = all(run.model or run.only_failures for _, run in runs)
    if model and all_are_named and len(file_by_model) > 1:
        reason = f"names one model, but the answers are those of {listed(list(file_by_model))}"
        _, last_file = file_by_model.popitem()
        raise last_file.fault(Advice(command=f"--model {reason}", page=f"“Answered by” {reason}"))
    for found, run in runs:
        if model and (all_are_named or not run.model):
            run.model, run.id = model, ""
        elif not run.model and run.only_failures:
            # A failed request names no model, so it takes the model of the answers beside it.
            same_format = [each for other, each in runs if other.format == found.format]
            run.model = _only_model(found.runs, run.pack) or _only_model(same_format, run.pack)
        run.model = run.model or tidied(run.fallback_model)
        if not run.model:
            problem = "it does not say which model answered; name it"
            advice = advised(problem, command="with --model", page="under “Answered by”")
            raise found.file.fault(advice)


def _only_model(runs: Sequence[FoundRun], pack: str) -> str:
    """The model of the runs on this pack, or "" if they name none or several."""
    models = {run.model for run in runs if run.model and run.pack == pack}
    return models.pop() if len(models) == 1 else ""
