"""Text and tables in LaTeX that a person can edit. A table fits a two-column article."""

import re
from collections.abc import Iterator, Sequence
from math import ceil
from textwrap import wrap
from typing import NamedTuple
from unicodedata import name, normalize

from emoeval.formatting import Cell, TextTable

# Widths in ems: a paper's column, its whole page, and the gap between two of a table's columns.
COLUMN, PAGE, GAP = 24.0, 49.0, 0.8
NARROWEST_TEXT, WIDEST_TEXT = 7.5, 40.0
LINES_A_PAGE = 46
HEADING_LETTERS = 12  # the heading of a column of numbers wraps at this many letters

# pdfLaTeX stops at a letter that it cannot set. These two definitions make it print "?" instead.
LETTER_FALLBACK = (
    r"\expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}\def\TextSymbolUnavailable#1{?}"
)
ABOUT_LETTERS = (
    "pdfLaTeX prints ? for a letter that it lacks. To set every letter, use XeLaTeX or LuaLaTeX "
    "with a font that has it. For Chinese, load the package ctex."
)

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOLS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"−": "$-$", "–": "--", "—": "---", "…": r"\dots{}", "×": r"$\times$", "→": r"$\to$"}
    | {"“": "``", "”": "''", '"': "''", "‘": "`", "’": "'", "\N{NO-BREAK SPACE}": "~"}
    | {"ß": r"\ss{}", "æ": r"\ae{}", "ø": r"\o{}", "ł": r"\l{}", "Ł": r"\L{}", "Ø": r"\O{}"}
    | {"†": r"$^\dagger$"}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def _escaped(piece: str) -> str:
    """One character as LaTeX. A Greek word, or a character that has no command, is unchanged."""
    if piece.isascii() or piece in _SYMBOLS:
        return _SYMBOLS.get(piece, piece if piece.isprintable() else "")
    if len(piece) > 1:
        return piece
    base, *marks = list(normalize("NFD", piece))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name(piece, "")):
        letter = greek[2].replace("LAMDA", "LAMBDA")
        command = letter.lower() if greek[1] == "SMALL" else letter.title()
        if command in _GREEK.split():
            return f"$\\{command}$"
    return piece


def latex_text(text: str) -> str:
    """Escaped text. Other scripts stay as they are, and a lone Greek letter becomes a symbol."""
    text = re.sub(r'(?<![^\s“(])"', "“", text)
    text = normalize("NFC", re.sub(r"[^\S\xa0]+", " ", text))
    return "".join(map(_escaped, re.findall(r"[Ά-ώ]+|.", text)))


def fallback_lines(latex: str) -> list[str]:
    """The lines that let pdfLaTeX compile text that is not all ASCII. ASCII text needs none."""
    return [] if latex.isascii() else [f"% {ABOUT_LETTERS}", LETTER_FALLBACK]


def _width(text: str) -> float:
    """The text's width in ems, erring on the wide side."""
    narrow, broad, widest = (
        len(re.findall(letters, text))
        for letters in (r"[ .,;:()/il’-]", r"[A-LN-VX-Z−w]", r"[^ -~–’−]|[MW%@&#m]")
    )
    return 0.55 * len(text) - 0.2 * narrow + 0.27 * broad + 0.5 * widest


def breakable(text: str, room: float = COLUMN / 2) -> str:
    """Escaped text in which a word wider than `room` ems may break, so that no line overflows."""

    def with_breaks(piece: str) -> str:
        if _width(piece) <= room:
            return latex_text(piece)
        parts = re.findall(rf"[^_/.,:]{{1,{max(int(room) - 2, 1)}}}[_/.,:]?|.", piece)
        return r"\allowbreak{}".join(map(latex_text, parts))

    words = (re.split("(?<=-)", word) for word in re.findall(r"[\S\xa0]+", normalize("NFC", text)))
    return " ".join("".join(map(with_breaks, word)) for word in words)


class _Column(NamedTuple):
    heading: str
    is_text: bool
    least_width: float
    full_width: float  # at this width, no cell wraps
    width: float = 0  # the width that the column is given

    @property
    def specifier(self) -> str:
        if not self.is_text:
            return "r"
        return f"p{{{self.width:.1f}em}}" if self.width < self.full_width else "l"

    def lines(self, cell: Cell) -> int:
        return ceil(_width(cell.text) / self.width - 0.01) if self.is_text else 1

    def heading_in_latex(self) -> str:
        if self.is_text:
            return self.in_latex(Cell(self.heading))
        lines = [latex_text(line) for line in wrap(self.heading, HEADING_LETTERS)]
        return r"\shortstack[r]{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)

    def in_latex(self, cell: Cell) -> str:
        text = breakable(cell.text, self.width) if self.is_text else latex_text(cell.text)
        if cell.bold:
            text = rf"\textbf{{{text}}}"
        if cell.mark:  # with no width, so that the figures stay in line
            text += rf"\rlap{{{latex_text(cell.mark)}}}"
        return rf"\raggedright {text}" if self.lines(cell) > 1 else text


def _measured(table: TextTable) -> Iterator[_Column]:
    rows = table.cells
    for place, heading in enumerate(table.headings):
        widest = max([1, *(_width(row[place].text) for row in rows)])
        if place in table.text_columns:
            widest = max(widest, _width(heading))
            yield _Column(heading, True, min(widest, NARROWEST_TEXT), widest)
        else:
            widest = max([widest, *map(_width, wrap(heading, HEADING_LETTERS))])
            yield _Column(heading, False, widest, widest)


def _column_sets(columns: Sequence[_Column], repeated: int) -> Iterator[list[int]]:
    """Split the columns into sets that fit a page. Each set starts with the `repeated` columns."""
    chosen = list(range(repeated))
    for place in range(repeated, len(columns)):
        needed = sum(columns[each].least_width for each in (*chosen, place)) + GAP * len(chosen)
        if len(chosen) > repeated and needed > PAGE:
            yield chosen
            chosen = list(range(repeated))
        chosen.append(place)
    yield chosen


def _fitted(columns: Sequence[_Column]) -> tuple[str, list[_Column]]:
    """Choose `table` or `table*`, and narrow the widest columns until the table fits a page."""
    fits_a_column = sum(column.full_width + GAP for column in columns) <= COLUMN
    widest = WIDEST_TEXT
    while True:
        widths = [max(column.least_width, min(column.full_width, widest)) for column in columns]
        if sum(widths) + GAP * (len(widths) - 1) <= PAGE or widest <= NARROWEST_TEXT:
            break
        widest -= 0.5
    fitted = [column._replace(width=width) for column, width in zip(columns, widths, strict=True)]
    return "table" if fits_a_column else "table*", fitted


def _pages(
    rows: Sequence[list[Cell]], columns: Sequence[_Column], used: int
) -> Iterator[list[list[Cell]]]:
    """Split the rows into sets that fit a page. The first page has `used` lines of other text."""
    page: list[list[Cell]] = []
    for row in rows:
        lines = max(1, *(column.lines(cell) for column, cell in zip(columns, row, strict=True)))
        if page and used + lines > LINES_A_PAGE:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def as_latex(table: TextTable) -> str:
    measured, cells = list(_measured(table)), table.cells
    floats: list[str] = []
    for places in _column_sets(measured, min(table.text_columns) + 1):
        environment, columns = _fitted([measured[place] for place in places])
        rows = [[row[place] for place in places] for row in cells]
        notes = () if floats else (table.caption, *table.remarks, *table.signatures)
        room = COLUMN if environment == "table" else PAGE
        for page in _pages(rows, columns, sum(ceil(_width(note) / room) for note in notes)):
            below = [r"\caption{Continued.}"] if floats else _notes_and_caption(table)
            body = "\n".join((*_tabular(columns, page), *below))
            lines = rf"\begin{{{environment}}}[tp]", *fallback_lines(body), body
            floats.append("\n".join((*lines, rf"\end{{{environment}}}", "")))
    comments = (r"Needs \usepackage{booktabs}.", *table.signatures)
    return "".join(f"% {' '.join(line.split())}\n" for line in comments) + "\n".join(floats)


def _tabular(columns: Sequence[_Column], rows: Sequence[Sequence[Cell]]) -> list[str]:
    """The lines of a `tabular`, with its ampersands aligned for easy editing."""
    written = [[column.heading_in_latex() for column in columns]]
    written += [list(map(_Column.in_latex, columns, row)) for row in rows]
    lengths = [max(map(len, texts)) for texts in zip(*written, strict=True)]
    # In a last column that wraps, \raggedright gives \\ another meaning.
    ending = r"\tabularnewline" if columns[-1].width < columns[-1].full_width else r"\\"
    head, *body = (f"{' & '.join(map(str.ljust, row, lengths))} {ending}" for row in written)
    return [
        rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
        rf"\begin{{tabular}}{{@{{}}{''.join(column.specifier for column in columns)}@{{}}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _notes_and_caption(table: TextTable) -> list[str]:
    # A signature has no spaces, so a space after each bar lets its line break.
    signatures = (f"Scored as {each.replace('|', '| ')}" for each in table.signatures)
    return [
        r"\par\smallskip\raggedright\scriptsize",
        *(breakable(note, COLUMN) + r"\par" for note in (*table.remarks, *signatures)),
        rf"\caption{{{breakable(table.caption)}}}",
    ]
