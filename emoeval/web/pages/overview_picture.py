"""The overview of Results as one picture, for saving and for the preview of its link."""

from emoeval.analysis.library import Library
from emoeval.analysis.overview import PackSummary, overview
from emoeval.exports.drawing import MUTED, RIGHT, Sheet, styled
from emoeval.formatting import figure, shortened
from emoeval.web.pages.view import View

OVERVIEW_TITLE = "How well do AI models read people?"
WIDTH, MARGIN, LINE_HEIGHT = 600, 22, 27
NAMES_LEFT, SCALE_LEFT, SCALE_WIDTH, VERDICTS_LEFT = 72, 168, 200, 382
PEOPLE, CHANCE, BLIND = "#d98c00", "#cbc7be", "#ece9e3"
LEGEND = (
    "Scores run from 0 to 100. Green is the best model, with its 95% interval; grey dots are "
    "other ranked models; orange is people, where measured. The dark band ends at chance, and "
    "the light band at the best score reached without looking at the items. Compare along a line "
    "only. No score here clears a model for care."
)


def overview_sheet(library: Library, view: View) -> Sheet:
    groups = overview(library, view.query.filters).groups
    sheet, head = Sheet(WIDTH), Sheet(WIDTH - 2 * MARGIN)
    head.text((OVERVIEW_TITLE, styled(bold=True)), size=17)
    only = "".join(f" Only {text.removeprefix('tag:')}." for text in view.query.filters)
    head.text(("emoeval ", styled(RIGHT, bold=True)), (LEGEND + only, styled(MUTED)), size=7)
    sheet.place(head, MARGIN, MARGIN - 8)
    for title, summaries in groups.items():
        top = sheet.height + 6
        sheet.parts.append(f'<path d="M{MARGIN} {top}H{WIDTH - MARGIN}" stroke="{BLIND}"/>')
        _write(sheet, MARGIN, top, title)
        for place, summary in enumerate(summaries):
            _draw_line(sheet, top + place * LINE_HEIGHT, summary)
    sheet.height += MARGIN - 8
    return sheet


def _write(sheet: Sheet, left: float, top: float, name: str, remark: str = "") -> None:
    """Write a name in bold, with a small remark under it."""
    words = Sheet(WIDTH - MARGIN - left)
    words.text((name, styled(bold=True)), size=8)
    words.text((remark, styled(MUTED)), size=6.5, above=0)
    sheet.place(words, left, top + 1)


def _draw_line(sheet: Sheet, top: float, summary: PackSummary) -> None:
    """Draw one benchmark's row: its name, its scores on a scale from 0 to 100, and its leader."""
    middle, leader = top + LINE_HEIGHT / 2, summary.leader

    def at(score: float) -> float:
        return SCALE_LEFT + SCALE_WIDTH * min(max(score, 0), 100) / 100

    def stroke(low: float, high: float, colour: str, width: float) -> None:
        path = f"M{at(low):.1f} {middle}H{at(high):.1f}"
        sheet.parts.append(f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>')

    def dot(score: float, colour: str, radius: float, opacity: float = 1) -> None:
        place = f'cx="{at(score):.1f}" cy="{middle}" r="{radius}"'
        sheet.parts.append(f'<circle {place} fill="{colour}" opacity="{opacity}"/>')

    name = shortened(summary.title, 20)
    _write(sheet, NAMES_LEFT, top, name, summary.metric)
    stroke(0, summary.blind or 0, BLIND, 8)
    stroke(0, summary.chance or 0, CHANCE, 8)
    stroke(0, 100, CHANCE, 0.5)
    for row in summary.models:
        if row["ranked"]:
            dot(row["score"], MUTED, 2, opacity=0.6)
    if summary.people is not None:
        stroke(summary.people - 0.4, summary.people + 0.4, PEOPLE, 13)
    if leader:
        if leader["low"] <= leader["high"]:  # false if the interval is missing, and so NaN
            stroke(leader["low"], leader["high"], RIGHT, 1.5)
        dot(leader["score"], RIGHT, 4)
        name = shortened(leader["name"], 34)
        remark = ". ".join(filter(None, (summary.verdict, summary.caution)))
        _write(sheet, VERDICTS_LEFT, top, f"{name}: {figure(leader['score'], 0)}", remark)
    else:
        _write(sheet, VERDICTS_LEFT, top, "", summary.verdict)
