"""How much one import reads. Each limit is above real use, and is set to fit 2 GB of memory."""

import math

MEGABYTE = 2**20

FILE_BYTES = 256 * MEGABYTE  # of a text file, or of an unpacked workbook
ARCHIVE_BYTES = 4096 * MEGABYTE  # of an unpacked zip, or of one media file
GROWTH = 2  # a larger zip may unpack to this many times its size: clips barely compress
FILES = 100_000  # in one archive or folder
ROWS = 500_000  # in one file, and in one import
CELLS = 15_000_000  # in one table, and in one import
CHARACTERS = 300_000_000  # in all the cells, prompts and replies of one import
ITEMS = 160_000  # in one pack, and in all the logs of one import
# The options, or points of a scale, of all a pack's items. The random baseline tries each.
OPTIONS = 1_700_000
LABELS = 500_000  # a pack's ratings and options; a list that items share counts once
TAGS = 1_600_000  # over all of a pack's items
TAG_COLUMNS = 1_000
RUNS = 5_000  # in one import
JSON_BYTES = 128 * MEGABYTE  # of one array, which takes many times that in memory
JSON_VALUES = 5_000_000  # objects and lists that are parsed at once
CELL_BYTES = 2 * MEGABYTE  # of one cell or one reply, since a page shows it whole


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        megabytes, allowed = math.ceil(size / MEGABYTE), limit // MEGABYTE
        raise ValueError(f"{what} is {megabytes:,} MB, over the limit of {allowed:,} MB; split it")


def check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise ValueError(f"it has more than the limit of {limit:,} {what}; split it")


def check_table(rows: int, columns: int) -> None:
    check_count("rows", rows, ROWS)
    check_count("cells", rows * columns, CELLS)
