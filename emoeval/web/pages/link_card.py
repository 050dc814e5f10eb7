"""The title and picture that other sites show for a link to the app. Neither tells an answer."""

from contextlib import suppress
from dataclasses import replace

from emoeval.analysis import rounds
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.exports.drawing import MUTED, RIGHT, Sheet, styled
from emoeval.exports.examples import as_png, draw_clip
from emoeval.exports.fonts import MissingFont
from emoeval.formatting import figure, shortened
from emoeval.kinds import Item
from emoeval.web.pages.overview_picture import OVERVIEW_TITLE, overview_sheet
from emoeval.web.pages.play import to_beat
from emoeval.web.pages.selection import Selection, first_pack, select
from emoeval.web.pages.view import View

WIDTH, HEIGHT, MARGIN, SCALE = 300, 157.5, 14, 4  # so 1200 by 630 pixels
LEADERS = 5
APP_TITLE = "Can AI tell how someone feels?"
APP_DESCRIPTION = "See how AI models read people, and try to beat them."


def link_text(library: Library, view: View) -> tuple[str, str]:
    """A link's title and description. This scores nothing, since the app's page waits for it."""
    if view.tab == "results":
        return OVERVIEW_TITLE, "The best models against chance and people, benchmark by benchmark."
    with suppress(EmoevalError):
        if view.pack or view.tab in ("play", "leaderboard"):
            pack = library.pack(view.pack or first_pack(library))
            name = pack.shown_name
            if view.tab == "leaderboard":
                return f"{name}: which model reads people best?", pack.description
            if view.tab == "play":
                score = to_beat(view)
                title = "You against the models" if score is None else f"Can you beat {score:g}?"
                challenge = f"{rounds.LENGTH} items of {name}: where do you stand among AI models?"
                return title, challenge
            if view.tab == "explore" and (item := pack.by_id.get(view.item)):
                title = ": ".join(filter(None, (pack.heading(item), item.question)))
                return shortened(title, 110), f"See what AI models said, on {name}."
            return f"{name} in emoeval", pack.description
    return APP_TITLE, APP_DESCRIPTION


def link_picture(library: Library, view: View) -> bytes:
    """A PNG with the link's title over its item or its leaderboard, and the pack's credit."""
    if view.tab == "results":
        with suppress(MissingFont):
            return as_png(overview_sheet(library, view).as_svg(), SCALE / 2)
    selection, (title, description) = select(library, view), link_text(library, view)
    card, body = Sheet(WIDTH), Sheet(WIDTH - 2 * MARGIN)
    body.text((shortened(title, 80), styled(bold=True)), size=13, above=0)
    body.height += 4
    if view.tab == "leaderboard":
        _draw_leaders(body, selection)
    elif item := _pictured_item(selection):
        if item.media and (clip := library.media(selection.pack.name).of(item)):
            with suppress(EmoevalError):
                draw_clip(body, clip, item.media.kind, picture_height=66)
        else:
            body.text((shortened(item.scene, 300), styled(italic=True)), size=8.5)
    card.place(body, MARGIN, MARGIN - 2)
    footer, pack = Sheet(WIDTH - 2 * MARGIN), selection.pack
    credit = ". ".join(filter(None, (pack.shown_name, pack.credit)))
    if pack.synthetic:
        credit += ". Synthetic"
    footer.text(("emoeval ", styled(RIGHT, bold=True)), (shortened(description, 64), styled()))
    for remark in filter(None, (pack.kind.caveat, shortened(credit, 90))):
        footer.text((remark, styled(MUTED)), size=5.5, above=0)
    card.place(footer, MARGIN, HEIGHT - MARGIN - footer.height + 4)
    try:
        return as_png(replace(card, height=HEIGHT - 2).as_svg(), SCALE)
    except MissingFont:  # some text has a script that no font here covers, so use the app's title
        plain = Sheet(WIDTH - 2 * MARGIN)
        plain.text((APP_TITLE, styled(bold=True)), size=18)
        plain.text(("emoeval ", styled(RIGHT, bold=True)), (APP_DESCRIPTION, styled()))
        card = Sheet(WIDTH, HEIGHT - 2)
        card.place(plain, MARGIN, HEIGHT / 3)
        return as_png(card.as_svg(), SCALE)


def _pictured_item(selection: Selection) -> Item | None:
    view = selection.view
    if view.tab == "play" and view.play.round:  # a friend must not see the round's items early
        seeded = rounds.draw(selection.results, view.play.round)
        drawn = view.play.drawn or [item.id for item in seeded]
        return next((item for item in selection.items if item.id not in drawn), None)
    return selection.pack.by_id.get(view.item) or next(iter(selection.items), None)


def _draw_leaders(body: Sheet, selection: Selection) -> None:
    for row in selection.board.dropna(subset="rank").head(LEADERS).itertuples():
        length = body.width * min(max(row.score, 0), 100) / 100
        place = f'y="{body.height + 4:.1f}" width="{length:.1f}"'
        body.parts.append(f'<rect {place} height="12" rx="2" fill="#cfe9e4"/>')
        name = shortened(selection.name(row.run), 48)
        body.text(
            (f"\N{EN SPACE}{figure(row.score)} ", styled(bold=True)),
            (name, styled()),
            size=9,
            above=3.5,
        )
