import json
import re
from base64 import b64decode
from itertools import count
from pathlib import Path
from threading import Event
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from emoeval import resources
from emoeval.media.for_models import sound
from emoeval.store.pack_files import read_pack
from emoeval.store.workspace import Workspace
from tests.browser.steps import expect_to_play, name_model
from tests.command import serving
from tests.mock_endpoint import MockEndpoint, Reply, error

CLIPS = read_pack(resources.PACKS / "starter-clips")
VIDEO = next(item for item in CLIPS.items if item.media.kind == "video")
RIGHT = VIDEO.parts[0].reference[0]
WRONG = next(label for label in VIDEO.parts[0].labels if label != RIGHT)
STARTERS = {"Video": "starter-clips", "Voice": "starter-voices", "Dialogue": "starter-dialogues"}
KEY = "sk-test-0123456789abcdef"
HEAR_RECORDER = """const { start } = MediaRecorder.prototype;
MediaRecorder.prototype.start = function (...given) {
  this.addEventListener("start", () => (window.recording = true));
  start.apply(this, given);
};"""


@pytest.fixture(scope="module")
def fresh(browser, tmp_path_factory):
    """The app as a fresh clone has it, with no mirror."""
    home = tmp_path_factory.mktemp("fresh")
    with serving(home, EMOEVAL_MIRROR=str(home / "none")) as app:
        app.workspace = Workspace(home)
        yield app


def record_a_while(page):
    """On a busy machine, the recorder starts well after the click."""
    page.wait_for_function("window.recording")
    page.wait_for_timeout(2500)


def open_drawer(page, app, mock, model):
    page.goto(f"{app.url}/?pack=starter-clips&item={VIDEO.id}")
    page.get_by_role("button", name="Ask a model").click()
    drawer = name_model(page, mock, model)
    drawer.get_by_label("Key").fill(KEY)
    return drawer


def test_an_answer_is_seen_to_flip_and_the_altered_clip_plays_with_no_key(page, fresh):
    page.goto(f"{fresh.url}/?pack=starter-clips&item=02649877")
    page.get_by_role("link", name="What flips it?").click()
    grid = page.locator(".change-grid")
    flipped = grid.locator("tr", has_text="face and words").locator("td.flipped > button")
    expect(flipped).to_contain_text("happy")
    flipped.click()
    expect(grid.locator(":popover-open")).to_contain_text("Words only")
    page.keyboard.press("Escape")
    grid.get_by_role("button", name="Muffled").click()
    expect(grid.locator(":popover-open")).to_contain_text("Altered")
    clip = grid.locator("#given-muffled video")
    clip.evaluate("clip => clip.play()")
    page.wait_for_function("document.querySelector('#given-muffled video').currentTime > 0")
    clip.evaluate("clip => (clip.loop = true)")
    page.keyboard.press("Escape")
    expect(clip).to_have_js_property("paused", True)


def test_a_live_model_fills_a_row_of_the_grid_and_answers_an_edited_line(page, fresh, tmp_path):
    def by_the_words(asked):
        return RIGHT if VIDEO.turns[0].text in json.dumps(asked.body) else WRONG

    with MockEndpoint(by_the_words) as mock:
        page.goto(f"{fresh.url}/?pack=starter-clips&item={VIDEO.id}&show=changes")
        page.get_by_role("button", name="Add a live model").click()
        form = name_model(page, mock, "reader")
        form.get_by_role("button", name="Ask", exact=True).click()
        row = page.locator(".change-grid tr[data-asked]:not([aria-busy])")
        expect(row.locator("td > button")).to_have_count(10)
        expect(row.locator("td.flipped")).to_have_count(3)  # face, voice and question only

        page.get_by_role("button", name="Edit the line").click()
        expect(form.get_by_label("The line")).to_have_value(VIDEO.turns[0].text)
        form.get_by_label("The line").fill("What a day.")
        form.get_by_role("button", name="Ask", exact=True).click()
        old, new = (page.locator(".card.asked:not([aria-busy])").nth(n) for n in (0, 1))
        expect(new).to_contain_text(re.compile(f"With your line. What a day.\\s+{WRONG}"))
        expect(old).to_contain_text(RIGHT)

        voice = tmp_path / "mine.wav"
        voice.write_bytes(sound(resources.PACKS / "starter-clips" / "media" / VIDEO.media.file))
        page.get_by_role("button", name="Edit the line").click()
        page.locator("#own-clip input[type=file]").set_input_files(voice)
        expect(page.locator("#own-clip .download a")).to_be_visible()
        form.get_by_role("button", name="Ask", exact=True).click()
        played = page.locator(".card.asked audio").get_attribute("src")
    # A visitor may play only an upload, and only an upload is deleted after an hour.
    upload = Path(unquote(played.partition("file=")[2]))
    assert [each.name for each in upload.parent.iterdir()] == ["mine.wav"]


def test_a_fresh_clone_shows_real_answers_to_video_audio_and_dialogue(page, fresh):
    page.goto(fresh.url)
    for medium, shown in (("Video", "video"), ("Voice", "audio"), ("Dialogue", "")):
        page.get_by_role("link", name=medium, exact=True).click()
        expect(page).to_have_url(re.compile(f"pack={STARTERS[medium]}"))
        if shown:
            expect_to_play(page, shown)
            expect(page.locator(".synthetic")).to_be_visible()
        expect(page.locator("[data-run]").nth(2)).to_be_visible()


def test_two_models_are_asked_at_once_streamed_and_scored(page, fresh):
    seen_streaming = Event()

    def script(asked):
        if asked.model == "late":
            seen_streaming.wait(30)
            return WRONG
        return Reply(f"Let me look at <b>the face</b> first.\nAnswer: {RIGHT}", pause=0.3)

    with MockEndpoint(script, models=["early", "late"]) as mock:
        drawer = open_drawer(page, fresh, mock, "early")
        drawer.get_by_role("button", name="List", exact=True).click()
        expect(drawer).to_contain_text("It offers 2")
        drawer.get_by_role("button", name="Add another model").click()
        page.keyboard.type("late")
        drawer.get_by_text("More settings").click()
        drawer.get_by_role("checkbox", name="words").uncheck()
        drawer.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".asked[aria-busy] .reply")).to_contain_text("Let me")
        seen_streaming.set()
        expect(page.locator(".asked .score")).to_have_text(["100", "0"])
    expect(page.locator(".asked").first).to_contain_text("given the face and voice")
    expect(page.locator(".asked").first).to_contain_text("<b>the face</b>")
    assert {asked.headers["authorization"] for asked in mock.asked} == {f"Bearer {KEY}"}
    assert VIDEO.turns[0].text not in mock.asked[0].prompt
    assert KEY not in page.url + page.evaluate("JSON.stringify(localStorage)")

    page.get_by_label("Next item").click()
    expect(page.locator(".asked")).to_have_count(0)
    page.go_back()
    expect(page.locator(".asked")).to_have_count(2)


def test_the_request_that_is_shown_is_the_one_that_is_sent(page, fresh):
    with MockEndpoint(lambda asked: error(401, f"Bad key {KEY}")) as mock:
        drawer = open_drawer(page, fresh, mock, "m")
        drawer.get_by_text("Prompt", exact=True).click()
        drawer.get_by_role("button", name="Start from ours").click()
        prompt = drawer.get_by_label("Your prompt")
        expect(prompt).to_have_value(re.compile("{question}"))
        expect(drawer.get_by_label("On this item")).to_have_value(re.compile(VIDEO.turns[0].text))
        prompt.fill("In one word?")
        drawer.get_by_text("The whole request").click()
        expect(drawer.get_by_label("The request")).to_have_value(re.compile("In one word"))
        shown = json.loads(drawer.get_by_label("The request").input_value())
        drawer.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".asked .problem")).to_contain_text("key")
    assert KEY not in page.locator(".asked").inner_text()
    assert [part["type"] for part in shown["messages"][0]["content"]] == [
        part["type"] for part in mock.asked[0].parts
    ]
    assert mock.asked[0].prompt == "In one word?"


def test_two_prompts_are_tried_on_a_subset_and_the_better_one_extended(page, fresh):
    with MockEndpoint(lambda asked: "happy" if "Kindly" in asked.prompt else "Hmm") as mock:
        drawer = open_drawer(page, fresh, mock, "base")
        drawer.get_by_text("Prompt", exact=True).click()
        prompt, progress = (
            drawer.get_by_label("Your prompt"),
            page.locator("#started .job").first,
        )
        drawer.get_by_label("What to do").select_option("list")
        drawer.get_by_text("More settings").click()
        drawer.get_by_label("How many items").fill("4")
        for name in ("Kindly", "Curtly"):
            prompt.fill(f"{name}: {{text}} {{options}}")
            drawer.get_by_label("Name the run").fill(name)
            page.get_by_label("Next item").click()
            words = page.locator(".clip figcaption")
            expect(drawer.get_by_label("On this item")).to_have_value(re.compile(f"^{name}: "))
            expect(words).not_to_contain_text(VIDEO.turns[0].text)
            drawer.get_by_role("button", name="Run it on the list").dblclick()
            expect(progress).to_contain_text(
                re.compile(f"^\\s*{name}.*4 of 4.*Finished", re.DOTALL)
            )
        expect(progress.get_by_role("link", name="Compare with Kindly")).to_be_visible()
        # A button that lay over the outcome would take this click.
        progress.get_by_text("Finished").click(trial=True)
        page.get_by_role("tab", name="Your work").click()
        page.get_by_role("button", name="Ask the rest of Kindly").click()
        expect(prompt).to_have_value(re.compile("^Kindly"))
        drawer.get_by_label("How many items").fill("6")
        drawer.get_by_role("button", name="Start the run").click()
        progress = page.locator("#jobs .job").first
        expect(progress).to_contain_text(re.compile("Kindly.*6 of 6.*Finished", re.DOTALL))
    openings = [asked.prompt[:6] for asked in mock.asked if not asked.is_trial]
    assert openings == ["Kindly"] * 4 + ["Curtly"] * 4 + ["Kindly"] * 2
    progress.get_by_role("link", name="Compare with Curtly").click()
    expect(page.locator(".analyse")).to_contain_text("On the 4 items that both have")


@pytest.mark.parametrize("source", ["upload", "voice", "video"])
def test_an_item_of_ones_own_is_asked_with_its_clip(page, fresh, source):
    page.add_init_script(HEAR_RECORDER)
    with MockEndpoint(lambda asked: "B") as mock:
        drawer = open_drawer(page, fresh, mock, "m")
        drawer.get_by_label("What to do").select_option("own")
        drawer.get_by_role("textbox", name="Answers").fill("calm, cross*")
        if source == "upload":
            clip = resources.PACKS / "starter-clips" / "media" / VIDEO.media.file
            drawer.locator("#own-clip input[type=file]").set_input_files(clip)
            expect(drawer.locator("#own-clip .download a")).to_be_visible()
        elif source == "voice":
            drawer.get_by_role("tab", name="Record voice").click()
            drawer.get_by_role("button", name="Record", exact=True).click()
            record_a_while(page)
            drawer.get_by_role("button", name="Stop").first.click()
            # The player appears before the recording has been uploaded.
            expect(drawer.locator("a[download][href*='file=']")).to_be_attached()
        else:
            drawer.get_by_role("tab", name="Record video").click()
            drawer.get_by_text("Click to Access Webcam").click()
            page.wait_for_function("document.querySelector('#ask video')?.srcObject")
            drawer.get_by_role("button", name="start recording").click()
            record_a_while(page)
            drawer.get_by_role("button", name=re.compile("(start|stop) recording")).click()
            expect(drawer.locator("video[src*='file=']")).to_be_attached()
        drawer.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".own .asked .score")).to_have_text("100")
    kinds = [part["type"] for part in mock.asked[0].parts]
    assert list(dict.fromkeys(kinds)) == ["image_url"] * (source != "voice") + [
        "input_audio",
        "text",
    ]
    assert b64decode(mock.asked[0].parts[-2]["input_audio"]["data"]).startswith(b"RIFF")
    expect_to_play(page, "audio" if source == "voice" else "video")


def test_a_whole_run_is_cancelled_and_resumed_from_your_work(page, fresh):
    released, numbers = Event(), count()

    def script(asked):
        if not asked.is_trial and next(numbers) >= 10:
            released.wait(30)
        return "happy"

    with MockEndpoint(script) as mock:
        page.goto(f"{fresh.url}/?tab=data")
        page.get_by_role("button", name="Start a run").click()
        page.locator("#ask").get_by_role("combobox", name="Benchmark").select_option(
            "Starter voices"
        )
        name_model(page, mock, "mine").get_by_label("Key").fill(KEY)
        progress = page.locator("#jobs .job").first
        page.get_by_role("button", name="Start the run").click()
        expect(progress).to_contain_text("10 of 24 answered")
        page.get_by_role("button", name="Cancel").click()
        expect(progress).to_contain_text("Stopping")
        released.set()
        expect(progress).to_contain_text("Stopped")
        page.get_by_role("button", name="Start the run").click()
        expect(progress).to_contain_text(
            "24 of 24 answered. Score 16.7. Tokens: 26,400 in, 240 out"
        )
    [path] = fresh.workspace.own_runs("starter-voices").glob("*.jsonl")
    assert len(path.read_text().splitlines()) == 25
    assert KEY not in path.read_text()
    progress.get_by_role("link", name="See its results").click()
    expect(page.locator(".page.analyse h2")).to_contain_text("mine")


def test_a_batch_file_downloads_from_the_form(page, fresh):
    page.goto(f"{fresh.url}/?tab=work&pack=starter-dialogues")
    page.get_by_role("button", name="Start a run").click()
    page.locator("#ask").get_by_label("Model", exact=True).fill("m")
    page.get_by_text("More settings").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Write a Batch file").click()
    expect(page.locator("#said")).to_contain_text("40 requests to m")
    assert saved.value.suggested_filename == "starter-dialogues-requests.jsonl"
    assert len(saved.value.path().read_text().splitlines()) == 40


def test_on_a_phone_no_label_of_the_page_shows_through_the_drawer(page, fresh):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{fresh.url}/?pack=starter-clips&item={VIDEO.id}")
    page.locator("[data-unfold]").first.click()
    page.get_by_role("button", name="Ask a model").click()
    expect(page.locator("#ask")).to_be_visible()
    label = page.get_by_text("Sort", exact=True).filter(visible=True).first
    assert label.evaluate("""label => {
      label.scrollIntoView({ block: "center" });
      const { x, y, width, height } = label.getBoundingClientRect();
      return Boolean(document.elementFromPoint(x + width / 2, y + height / 2).closest("#ask"));
    }""")
