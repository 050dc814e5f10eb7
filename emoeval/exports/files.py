"""Every file that can be exported, by its default name, such as "scores.csv".

Given a setting that does not apply, a page drops it and shows a notice. An export raises instead,
because whoever is later handed the file would never see a notice.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from emoeval.analysis.extract import Extract, Picks, nearest_extract
from emoeval.analysis.library import Library
from emoeval.analysis.model_taxonomy import exported_taxonomy, model_taxonomies
from emoeval.analysis.models_by_packs import ModelsByPacks
from emoeval.analysis.query import Query
from emoeval.errors import EmoevalError
from emoeval.exports import report, tables
from emoeval.exports.answers import ScoreExport
from emoeval.exports.board import packs_table, paper_leaderboard
from emoeval.exports.examples import as_pdf, as_png, examples_svg
from emoeval.exports.latex import ABOUT_LETTERS, as_latex
from emoeval.exports.methods import methods
from emoeval.exports.references import as_bibtex
from emoeval.exports.tables import as_csv, as_json_lines, as_markdown
from emoeval.formatting import TextTable


def _errors_table(extract: Extract) -> TextTable:
    taxonomy = exported_taxonomy(extract)
    if not taxonomy.rows:
        taggers = [each.tagger.id for each in model_taxonomies(extract, extract.named_runs)]
        advice = f" For a model’s tags, add --tagged-by {taggers[0]}." if taggers else ""
        raise EmoevalError(f"No error of these runs is tagged yet.{advice}")
    return taxonomy.table()


EXPORTS: dict[str, Callable[[Extract], str | bytes]] = {
    "scores.csv": lambda extract: ScoreExport.of(extract).as_csv(),
    "scores.jsonl": lambda extract: ScoreExport.of(extract).as_json_lines(),
    "leaderboard.md": lambda extract: as_markdown(paper_leaderboard(extract)),
    "leaderboard.tex": lambda extract: as_latex(paper_leaderboard(extract, shorten_names=True)),
    "report.html": report.as_html,
    "notes.csv": lambda extract: as_csv(tables.NOTE_COLUMNS, tables.note_rows(extract)),
    "notes.jsonl": lambda extract: as_json_lines(tables.note_rows(extract)),
    "examples.svg": lambda extract: examples_svg(extract, unit="pt"),
    "examples.pdf": lambda extract: as_pdf(examples_svg(extract)),
    "examples.png": lambda extract: as_png(examples_svg(extract)),
    "references.bib": lambda extract: as_bibtex(extract.pack),
    "methods.tex": partial(methods, latex=True),
    "methods.md": partial(methods, latex=False),
    "codebook.csv": lambda extract: as_csv(tables.CODEBOOK_COLUMNS, tables.codebook_rows(extract)),
    "errors.csv": lambda extract: as_csv(tables.ERROR_COLUMNS, tables.error_rows(extract)),
    "errors.md": lambda extract: as_markdown(_errors_table(extract)),
    "errors.tex": lambda extract: as_latex(_errors_table(extract)),
}
# The table of models by packs covers every pack, so it is not made from an `Extract`.
TABLE_EXPORTS: dict[str, Callable[[ModelsByPacks], str | bytes]] = {
    "table.csv": lambda found: as_csv(["pack", "items", *found.models], tables.pack_rows(found)),
    "table.md": lambda found: as_markdown(packs_table(found)),
    "table.tex": lambda found: as_latex(packs_table(found)),
}
# The exports that only list things, and so may be empty. Every other needs at least one item.
_LISTS = ("scores", "report", "notes")


def exact_extract(library: Library, query: Query, picks: Picks, stem: str = "") -> Extract:
    """The data for the file named `stem`, such as "scores". Raises if a setting cannot apply."""
    is_list = stem in _LISTS
    extract = nearest_extract(library, query, picks, narrow_results=not is_list)
    if is_list and extract.among != set():  # a list may be empty, but results cannot
        extract = nearest_extract(library, query, picks, narrow_results=True)
    if extract.faults:
        raise extract.faults[0]
    if extract.notes_fault and (stem != "leaderboard" or query.filters):
        raise EmoevalError(extract.notes_fault)
    for item_id in picks.item_ids:
        extract.whole.pack.item(item_id)  # raises for an unknown id
    return extract


def exported(library: Library, query: Query, picks: Picks, name: str) -> tuple[bytes, list[str]]:
    """The file's content, and warnings to show to the user who exports it."""
    stem = PurePath(name).stem
    if stem == "scores" and not query.metric:  # each answer's score is by the pack's own rule
        query = replace(query, metric=library.pack(query.pack).metric)
    extract = exact_extract(library, query, picks, stem)
    content = EXPORTS[name](extract)
    warnings = [f"Left out {message}" for message in extract.results.damage]
    warnings += map(str, extract.faults)  # such as charts that could not be drawn
    if name.endswith(".tex") and not content.isascii():
        warnings.append(ABOUT_LETTERS)
    if stem in _LISTS and not extract.items:
        warnings.append("No item matches, so the file holds none.")
    elif stem == "notes" and not any(tables.note_rows(extract)):
        warnings.append("Nobody has written a note or tagged an error, so the file holds none.")
    elif stem == "codebook" and not tables.codebook_rows(extract):
        warnings.append("Your codebook has no types of error yet, so the file holds none.")
    if stem == "leaderboard" and (picks.search or picks.item_ids):
        warnings.append("Only filters narrow a leaderboard, so no search or --item was applied.")
    return as_bytes(content), warnings


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
