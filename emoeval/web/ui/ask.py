"""The side drawer in which the user asks a model, and the Gradio handlers behind it.

Gradio records and uploads the user's own clip, signs visitors in, and streams the answers to one
item. The form itself is plain HTML: see `web/server/form.py`.
"""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

import gradio as gr

from emoeval.analysis.cards import Card, lone_card
from emoeval.analysis.library import Library
from emoeval.analysis.privacy import public_answer
from emoeval.asking.allowance import Allowance, check_visitors_limits
from emoeval.asking.channels import CHANNELS, channels_of
from emoeval.asking.item_changes import changes_for
from emoeval.asking.options import ItemOptions
from emoeval.asking.request import Request, build_request, our_template, prompt_for
from emoeval.asking.roles.answering import stream_answer
from emoeval.asking.settings import Settings
from emoeval.asking.zero_gpu import is_zero_gpu
from emoeval.errors import EmoevalError
from emoeval.media.previews import embedded_previews
from emoeval.records import Answer, Run
from emoeval.web.pages.change_grid import GridColumn, grid_cells, grid_columns
from emoeval.web.pages.own_item import Subject, edited_subject, own_subject
from emoeval.web.pages.render import render
from emoeval.web.pages.view import View
from emoeval.web.server.access import library_of, visitors_key, without_paths
from emoeval.web.server.form import Form
from emoeval.web.server.tasks import ANSWERING
from emoeval.web.ui.components import receiver, script, scripted

MOST_ASKING_AT_ONCE = 30  # of Gradio's 40 workers, so slow models cannot block other handlers
REDRAW_SECONDS = 0.1


class Inquiry(NamedTuple):
    """What one press of Ask stands for: an item, and the requests that are made about it."""

    subject: Subject
    asked: list[tuple[Subject, Settings]]  # for each request, its item and its model's settings
    remarks: list[str]  # such as that a model cannot hear, and so is not given the voice
    upload: Path | None = None  # the user's own clip, which the page plays
    edited: Subject | None = None  # a copy of the item in the user's own words, to be asked too
    media: Mapping[str, Path] | None = None  # the pack's clips, from which a dub takes its voice
    columns: Sequence[GridColumn] = ()  # set if the item is asked under each change, as in a probe

    @property
    def settings(self) -> list[Settings]:
        return [settings for _, settings in self.asked]

    def requests(self) -> list[Request]:
        return [
            build_request(each.pack, each.item, each.clip, settings, pack_media=self.media)
            for each, settings in self.asked
        ]


def _inquiry(library: Library, form: Form, clips: Sequence[str | None], scratch: str) -> Inquiry:
    """Validate the form. `clips` are the values of the upload box and the two recorders.

    `scratch` is a temporary folder, so that no copy of the user's voice is kept.
    """
    given = [Path(clip) for clip in clips if clip] if form.task in ("own", "edit") else []
    if len(given) > 1:
        raise EmoevalError("An item has one clip. Remove the others.")
    upload = given[0] if given else None
    if form.task == "own":
        subject = own_subject(form.scene, form.question, form.answers, upload)
    else:
        view = View.parse(form.address)
        if not view.item:
            raise EmoevalError("Open an item first.")
        pack = library.pack(view.pack)
        item = pack.item(view.item)
        subject = Subject(pack, item, library.media(pack.name).of(item))
    inquiry = _plain_inquiry(library, form, subject)._replace(upload=upload)
    if not library.audience.is_owner:
        check_visitors_limits(inquiry.settings, upload)
    if form.task == "edit":
        edited = edited_subject(subject, form.line, upload, Path(scratch))
        second = _plain_inquiry(library, form, edited)
        return Inquiry(subject, inquiry.asked + second.asked, second.remarks, upload, edited)
    return _with_each_change(library, inquiry) if form.task == "changes" else inquiry


def _plain_inquiry(library: Library, form: Form, subject: Subject) -> Inquiry:
    """One request for each model in the form, with the item as it is."""
    offered = channels_of([subject.item])
    options = form.checked_options(ItemOptions, ANSWERING, library.audience, offered)
    fitted = [Settings.chosen(name, options).fitted(offered) for name in form.model_names()]
    asked = [(subject, settings) for settings, _ in fitted]
    return Inquiry(subject, asked, [remark for _, remark in fitted if remark])


def _with_each_change(library: Library, inquiry: Inquiry) -> Inquiry:
    """One request to the first model for each change to the item, such as muffling its sound."""
    subject, settings = inquiry.asked[0]
    changes = changes_for(subject.pack, [subject.item], settings.channels or CHANNELS)
    if not changes:
        raise EmoevalError("No answer to this item can be said to have changed.")
    return inquiry._replace(
        asked=[(subject, settings.under(change)) for change in ("", *changes)],
        media=library.media(subject.pack.name),
        columns=grid_columns(library.results(subject.pack.name), subject.item),
    )


def _preview(visit: gr.Request, event: gr.EventData, *clips: str | None) -> str:
    """As JSON: our prompt's template, the prompt on this item and, if wanted, the whole request.

    The event's `number` is sent back, so that the browser can ignore an outdated response.
    """
    library, form = library_of(visit), Form.model_validate(event.form)
    if not "".join(form.models).strip():
        form.models = ["model"]
    shown = {"number": event.number}
    try:
        with TemporaryDirectory() as scratch:
            inquiry = _inquiry(library, form, clips, scratch)
            (pack, item, clip, _), settings = inquiry.subject, inquiry.settings[0]
            shown["template"] = our_template(pack, item, settings)
            shown["prompt"] = prompt_for(pack, item, clip, settings)
            if event.whole:
                bodies = [each.shown() for each in inquiry.requests()]
                texts = (json.dumps(body, indent=2, ensure_ascii=False) for body in bodies)
                shown["request"] = "\n\n".join(texts)
    except EmoevalError as error:
        shown["prompt"] = without_paths(library, error)
    return json.dumps(shown)


def _clip_inputs() -> list[Any]:
    with gr.Tabs(overflow_behavior="wrap", elem_id="own-item"):
        with gr.Tab("Upload"):
            upload = gr.File(show_label=False, height=120, elem_id="own-clip")
        with gr.Tab("Record voice"):
            voice = gr.Audio(
                sources=["microphone"], type="filepath", editable=False, show_label=False
            )
        with gr.Tab("Record video"):
            video = gr.Video(
                sources=["webcam"],
                include_audio=True,
                webcam_options=gr.WebcamOptions(mirror=False),  # mirroring would need ffmpeg
                show_label=False,
            )
    return [upload, voice, video]


def drawer(allowance: Allowance) -> None:
    """Lay out the drawer. `allowance` says which models visitors may ask, and who pays."""

    async def ask(
        visit: gr.Request, signed_in: gr.OAuthToken | None, event: gr.EventData, *clips: str | None
    ) -> AsyncIterator[str]:
        """Stream JSON with the answers' `cards` as HTML, or with a `fault` in the form."""
        library, form = library_of(visit), Form.model_validate(event.form)
        with TemporaryDirectory() as scratch:
            try:
                inquiry = await asyncio.to_thread(_inquiry, library, form, clips, scratch)
                subject, requests = inquiry.subject, await asyncio.to_thread(inquiry.requests)
                keys = [form.typed_key] * len(requests)
                if not library.audience.is_owner:
                    keys = allowance.keys(
                        inquiry.settings,
                        visitors_key(visit, form.key),
                        signed_in.token if signed_in else "",
                        turns=1 + len(subject.item.later_turns),
                    )
            except EmoevalError as error:
                fault = without_paths(library, error)
                yield json.dumps({"number": event.number, "fault": fault})
                return
            shown = {"number": event.number, "remark": " ".join(inquiry.remarks)}
            visitors_allowance = None if library.audience.is_owner else allowance
            async for cards in _streamed_answers(inquiry, requests, keys, visitors_allowance):
                yield json.dumps(shown | {"cards": cards})

    with gr.Column(elem_id="ask"):
        form = scripted("", "job_form", elem_classes="unseen")
        clips = _clip_inputs()
        if allowance.signs_in:
            gr.LoginButton(icon=None, size="md", elem_classes="visitors")
        answers, preview = receiver("job_form", "showAnswers"), receiver("job_form", "showPreview")
    hidden: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
    form.submit(
        ask,
        clips,
        answers,
        concurrency_limit=MOST_ASKING_AT_ONCE,
        trigger_mode="multiple",
        **hidden,
    ).then(None, js=script("job_form", "allowAsking"))
    form.input(_preview, clips, preview, trigger_mode="multiple", **hidden)
    for clip in clips:
        clip.change(None, js=script("job_form", "formChanged"))


async def _stream_visitors_answer(
    request: Request, key: str | None, allowance: Allowance
) -> AsyncIterator[Answer]:
    """Stream a visitor's answer. With no `key`, it spends the owner's key and daily budget."""
    if key is None:
        answers = stream_answer(request, allowance.key, allowance.budget.spend)
    else:
        answers = stream_answer(request, key)
    # An error may name the owner's account or machine, so a visitor is not shown its text. The
    # exceptions are errors with the visitor's own key, and on ZeroGPU about the visitor's quota.
    is_visitors_own_error = key or (request.settings.local and is_zero_gpu())
    async for answer in answers:
        if answer.error and not is_visitors_own_error:
            print(f"{request.settings.name} failed for a visitor: {answer.error}", file=sys.stderr)
            answer = public_answer(answer)
        yield answer


def _card(subject: Subject, request: Request, answer: Answer) -> Card:
    # The pack of a user's own item is empty, but a run's header is made from a pack's items.
    whole = subject.pack.model_copy(update={"items": subject.pack.items or (subject.item,)})
    header = request.settings.header(whole)
    run = Run(
        **header.model_dump(exclude={"channels", "note"}),
        channels=request.channels,
        note=f"{header.note} This answer is not saved; a whole run is.",
    )
    return lone_card(subject.pack, subject.item, answer, "best", run, badge="live")


def _answers_html(inquiry: Inquiry, cards: Sequence[tuple[Card, bool]], **values: Any) -> str:
    """The answers as cards, or as a row of the grid. Each card comes with whether it is done."""
    if inquiry.columns:
        return render(
            "asked_changes.html",
            columns=inquiry.columns,
            cells=grid_cells({card.run.change: card for card, done in cards if done}),
            waiting=[card.run.change for card, done in cards if not done],
            run=cards[0][0].run,
            **values,
        )
    clip_url = f"gradio_api/file={quote(str(inquiry.upload))}"
    return render("asked.html", edited=inquiry.edited, cards=cards, clip_url=clip_url, **values)


async def _streamed_answers(
    inquiry: Inquiry,
    requests: Sequence[Request],
    keys: Sequence[str | None],
    allowance: Allowance | None,
) -> AsyncIterator[str]:
    """Send the requests, and yield HTML as the answers grow. The owner has no `allowance`."""
    answers = [request.answer("") for request in requests]

    async def receive_answer(index: int) -> None:
        asked = requests[index], keys[index]
        stream = _stream_visitors_answer(*asked, allowance) if allowance else stream_answer(*asked)
        async for answer in stream:
            answers[index] = answer

    subject, subjects = inquiry.subject, [each for each, _ in inquiry.asked]
    clip, media = subject.clip, subject.item.media
    previews = {}
    if clip and media and not subject.pack.items:  # a pack's item is on the page already
        previews = await asyncio.to_thread(embedded_previews, clip, media.kind)
    asking = token_hex(4)  # the id by which the browser finds this question's earlier cards
    tasks = [asyncio.create_task(receive_answer(index)) for index in range(len(requests))]

    def draw(so_far: list[Answer], done: list[bool]) -> str:
        cards = [_card(*each) for each in zip(subjects, requests, so_far, strict=True)]
        with_done = list(zip(cards, done, strict=True))
        return _answers_html(inquiry, with_done, subject=subject, asking=asking, previews=previews)

    try:
        while True:
            done = [task.done() for task in tasks]
            # Drawn in a thread, since parsing a long reply would hold up every visitor's page.
            yield await asyncio.to_thread(draw, list(answers), done)
            if all(done):
                break
            await asyncio.wait(tasks, timeout=REDRAW_SECONDS)
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
