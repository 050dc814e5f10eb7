"""A table in CSV, TSV, xlsx, JSON or JSON Lines. Its columns say whether of answers or of items."""

from emoeval.formatting import listed
from emoeval.imports.files import File, ImportContext
from emoeval.imports.formats.answers_table import read_answers
from emoeval.imports.formats.items_table import has_items, read_items
from emoeval.imports.found import Found, Skip
from emoeval.imports.tables import read_tables

COLUMNS_NEEDED = (
    "a table of answers needs the columns item and reply, "
    "and a table of items needs id, reference and either options or labels"
)


def read(file: File, context: ImportContext) -> Found | None:
    tables = read_tables(file)
    if not any(table.columns for table in tables):
        return None
    found = Found()
    several = sum(bool(table.columns) for table in tables) > 1
    for table in tables:
        name = table.sheet if several else file.stem
        place = table.sheet and f"sheet {table.sheet}"
        if table.columns and not table.rows:
            found.skipped.append(Skip(place, "it has no rows below its header"))
        elif {"item", "reply"} <= set(table.columns):
            read_answers(file, table, name, found)
        elif has_items(table):
            found.packs.append(read_items(file, table, name, context))
        else:
            has = f"it has the columns {listed(table.columns)}" if table.columns else "no header"
            found.skipped.append(Skip(place, f"{has}; {COLUMNS_NEEDED}"))
    return found
