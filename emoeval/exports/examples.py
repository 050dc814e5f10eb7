"""A figure of chosen items with each model's answer, for one or two columns of a paper."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase

from emoeval.analysis.cards import Card, run_card
from emoeval.analysis.coding import standing_tags
from emoeval.analysis.extract import Extract
from emoeval.analysis.query import parse_token
from emoeval.errors import EmoevalError
from emoeval.exports.drawing import MUTED, RIGHT, WRONG, Sheet, styled
from emoeval.exports.fonts import with_fonts
from emoeval.formatting import reading_in_words, shortened, without_folders
from emoeval.kinds import Item
from emoeval.media.decoding import BadMedia
from emoeval.media.for_models import pictures
from emoeval.media.previews import data_url, sound_drawn
from emoeval.media.prosody import prosody
from emoeval.store.notes import Note

WIDTHS = {"1": 218, "2": 453}  # in points, for a figure that spans 1 or 2 columns of a paper
MOST_ITEMS, MOST_ACROSS, GAP = 12, 3, 14
FRAMES, SOUND_HEIGHT, PICTURE_HEIGHT = 4, 40, 90
LAST_TURNS, LONGEST_TEXT, LONGEST_REASONS = 4, 420, 220
PNG_SCALE = 300 / 72  # 300 dots an inch


def examples_svg(extract: Extract, unit: str = "") -> str:
    items, pack = _figure_items(extract), extract.pack
    if (columns := extract.picks.columns or ("2" if len(items) > 1 else "1")) not in WIDTHS:
        raise EmoevalError("A figure is 1 or 2 columns wide.")
    page = Sheet(WIDTHS[columns])
    across = 2 if len(items) == 4 else min(len(items), MOST_ACROSS)
    if columns == "1":
        across = 1
    width, top = (page.width + GAP) / across - GAP, 0.0
    for place, item in enumerate(items):
        if place and not place % across:
            top = page.height + GAP / 2
        page.place(
            _panel(extract, item, ascii_lowercase[place], width),
            place % across * (width + GAP),
            top,
        )
    credit = (pack.shown_name, pack.credit, pack.licence and f"Licence: {pack.licence}")
    remarks = [extract.results.about_partner.rstrip(".")]
    if judge := pack.kind.scoring_judge(extract.results.judge):
        remarks.append(f"The marks are by {without_folders(judge.label)}")
    if pack.synthetic and any(item.media for item in items):
        remarks.append("The media is synthetic")
    if any(item.media and item.media.kind == "audio" for item in items):
        remarks.append("Dots are pitch, the line is loudness, and any upright line a quoted moment")
    page.text((". ".join(filter(None, (*remarks, *credit))) + ".", styled(MUTED)), size=6, above=5)
    return page.as_svg(unit)


def as_pdf(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_pdf(with_fonts(svg))


def as_png(svg: str, scale: float = PNG_SCALE) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(with_fonts(svg), scale)


def _figure_items(extract: Extract) -> list[Item]:
    """The figure's items, in the order in which they were named."""
    named = list(extract.picks.item_ids)
    for name, arguments in map(parse_token, extract.query.filters):
        if name == "item":
            named += arguments
    items = sorted(extract.items, key=lambda item: named.index(item.id) if item.id in named else 0)
    if not 0 < len(items) <= MOST_ITEMS:
        raise EmoevalError(
            f"A figure holds 1 to {MOST_ITEMS} items, and {len(items)} are chosen. "
            "Name some with --item, or star them and filter for those."
        )
    return items


def _panel(extract: Extract, item: Item, letter: str, width: float) -> Sheet:
    panel, pack = Sheet(width), extract.pack
    tags = [tag for tag in standing_tags(extract.notes) if tag.item == item.id]
    panel.text((f"({letter}) {pack.heading(item)}", styled(bold=True)), above=0)
    if item.media and (clip := extract.library.media(pack.name).of(item)):
        moments = [t.moment for t in tags if t.moment is not None and t.run in extract.shown_runs]
        draw_clip(panel, clip, item.media.kind, moments)
    if item.text:
        panel.text((shortened(item.text, LONGEST_TEXT), styled(MUTED)))
    if earlier := len(item.turns[:-LAST_TURNS]):
        panel.text((f"[{earlier} earlier]", styled(MUTED)))
    for turn in item.turns[-LAST_TURNS:]:
        panel.text(
            (f"{turn.speaker}: ", styled(MUTED)),
            (shortened(turn.text, LONGEST_TEXT), styled()),
            above=1,
        )
    panel.text((shortened(item.question, LONGEST_REASONS), styled(italic=True)))
    if reference := item.reference_in_words:
        panel.text(
            ("Reference: ", styled(bold=True)),
            (shortened(reference, LONGEST_TEXT), styled(RIGHT)),
            above=3,
        )
    for run in extract.runs:
        card = run_card(extract.results, item, run, 0)
        own = [tag for tag in tags if tag.run == run.id]
        draw = getattr(pack.kind.views, "draw_example", draw_answer)
        draw(panel, extract.name(run.id), card, own)
        if types := [tag.text + _moment_and_turn(tag) for tag in own if tag.text]:
            panel.text((f"Tagged as: {'; '.join(types)}", styled(MUTED)), above=1)
    return panel


def draw_clip(
    panel: Sheet,
    clip: Path,
    kind: str,
    moments: Sequence[float] = (),
    picture_height: float = PICTURE_HEIGHT,
) -> None:
    """Draw a clip's frames. Draw its sound if it is audio, or has `moments` (seconds) to mark."""
    if kind != "audio":
        urls = [data_url(frame, "frame.jpg") for frame in pictures(clip, FRAMES)]
        height = picture_height if kind == "image" else min(panel.width / FRAMES, picture_height)
        panel.pictures(urls, height, crop=kind == "video")
    if kind != "audio" and not moments:
        return
    try:
        curves = prosody(clip)
    except BadMedia:
        if kind == "audio":
            raise
        return  # a video may be silent
    sound = Sheet(panel.width, SOUND_HEIGHT)
    sound.parts = [sound_drawn(curves, panel.width, SOUND_HEIGHT, pen=0.5)]
    for moment in moments:
        x = min(moment / curves.seconds, 1) * panel.width
        sound.parts.append(f'<path d="M{x:.1f} 0v{SOUND_HEIGHT}" stroke="{WRONG}"/>')
    panel.place(sound, 0, panel.height + 3)


def draw_answer(panel: Sheet, name: str, card: Card, tags: Sequence[Note]) -> None:
    score, kind = card.score, card.pack.kind
    if not card.pack.has_scores:
        answer = ""
    elif score.parsed:
        answer = reading_in_words(score.parsed)
    else:
        answer = (score.problem or "no answer").replace("_", " ")
    if score.score is not None:
        answer += f" ({kind.score_in_words(score.score)})"
    colour = MUTED if score.score else WRONG
    if score.score == 100:
        colour = RIGHT
    panel.text((f"{name}: ", styled(bold=True)), (answer, styled(colour)), above=3)
    passages = list(dict.fromkeys(tag.quote for tag in tags if tag.quote))
    if not passages and card.samples and card.reasons is None:
        passages = [_start_and_end(card.answer.reply or "")]
    elif not passages and card.reasons:
        passages = [_start_and_end(card.reasons)]
    for passage in filter(None, passages):
        panel.text((f"“{shortened(passage, LONGEST_TEXT)}”", styled()), above=1)


def _start_and_end(reply: str) -> str:
    """Shorten a long reply by cutting its middle, since its conclusion comes last."""
    reply, half = " ".join(reply.split()), LONGEST_REASONS // 2
    if len(reply) <= LONGEST_REASONS:
        return reply
    end = reply[-half:]
    if " " in end[: half // 2]:
        end = end.partition(" ")[2]
    return f"{shortened(reply, half)} {end}"


def _moment_and_turn(tag: Note) -> str:
    moment = "" if tag.moment is None else f", at {tag.moment:g} s"
    return f"{moment}, turn {tag.turn}" if tag.turn else moment
