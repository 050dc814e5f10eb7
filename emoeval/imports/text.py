"""Normalise the text and parse the numbers in cells, and escape spreadsheet formulas."""

import math
import re
from unicodedata import normalize

# An emoji counts as a word, since it may be all that tells two items apart.
_WORD = re.compile(r"[^\W_]+|[\u2600-\u27bf\U0001f300-\U0001faff]")
_WRITTEN_AS_FLOAT = re.compile(r"-?\d{1,15}\.0+|-?\d(?:\.\d+)?[eE]\+0\d?")
_ACCOUNTING_NEGATIVE = re.compile(r"\(\d++[.,]\d++\)|\d++[.,]\d++-")
# A cell that a spreadsheet would run as a formula, even if it has a ' in front already.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@])")


def tidied(text: str) -> str:
    """The text in one Unicode form, without the space around it."""
    return normalize("NFC", text).strip()


def folded(text: str) -> str:
    """The text in the form in which it is compared: in lower case, with single spaces."""
    return " ".join(normalize("NFKC", text).casefold().split())


def words(text: str) -> str:
    """Only the words, between spaces so that `in` finds whole words: "Hi, Jo!" gives " hi jo "."""
    return f" {' '.join(_WORD.findall(folded(text)))} "


def decimal_number(cell: str) -> float:
    """The cell's number, with a decimal point or a decimal comma. NaN if the cell holds none."""
    try:
        number = float(cell)
    except ValueError:
        try:
            number = float(folded(cell).replace("−", "-").replace(",", "."))
        except ValueError:
            return math.nan
    return number if math.isfinite(number) else math.nan


def refuse_accounting_negative(cell: str) -> None:
    """Raise for "(2.5)" or "2.5-", which would otherwise pass for a label or for prose."""
    if _ACCOUNTING_NEGATIVE.fullmatch(cell):
        raise ValueError(
            f"{cell!r} may be a negative number; if so, write it as -{cell.strip('()-')}"
        )


def whole_number(cell: str) -> str:
    """The cell, with 3 for the "3.0" or "3e+00" that a frame or NumPy writes for that number."""
    is_whole = _WRITTEN_AS_FLOAT.fullmatch(cell) and float(cell).is_integer()
    return str(int(float(cell))) if is_whole else cell


def guarded(cell: str) -> str:
    """The cell behind a ', if a spreadsheet would otherwise run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """The cell as it was before `guarded`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def with_lf(cell: str) -> str:
    """The cell with each line ending as "\\n". Another system may have saved other endings."""
    return cell.replace("\r\n", "\n").replace("\r", "\n")
