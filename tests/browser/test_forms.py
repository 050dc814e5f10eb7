"""The form, which spends money, does what it shows, also for quick hands on a slow network."""

import re
from threading import Event
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from tests.browser.steps import slow_down
from tests.command import emoeval_json, serving
from tests.judging.material import GOOD, library_of
from tests.mock_endpoint import MockEndpoint, error

MODELS = ["chatgpt-4o-latest", "gpt-4o", "gpt-4o-mini"]
OWNERS_KEY = re.compile(r"/emoeval/\S+key=\S+")


@pytest.fixture(scope="module")
def endpoint():
    with MockEndpoint(models=MODELS) as mock:
        yield mock


@pytest.fixture
def mock(endpoint):
    endpoint.asked.clear()
    endpoint.fetched.clear()
    endpoint.script = lambda asked: "A"
    return endpoint


@pytest.fixture(scope="module")
def own(browser, endpoint, tmp_path_factory):
    """An app whose environment names an endpoint, and whose pack `talk` has one judge."""
    home = tmp_path_factory.mktemp("forms")
    library_of(home)
    with serving(home, OPENAI_BASE_URL=f"{endpoint.url}?token=opensesame") as app:
        app.home = home
        yield app


def press_twice(page, button):
    """A double click, and then an impatient third."""
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.dblclick(*middle, delay=40)
    page.mouse.click(*middle)


def open_form(page, app, address, button):
    page.goto(f"{app.url}/?{address}")
    page.get_by_role("button", name=button).click()
    return page.locator("#ask")


def test_what_is_typed_stays_and_a_press_counts_however_late_the_server_answers(page, own, mock):
    """Every response is held back until the user has filled in the form and pressed its button."""
    held, holding = [], {"/emoeval/form"}

    def hold(route):
        if any(path in route.request.url for path in holding):
            held.append(route)
        else:
            route.continue_()

    def wait_until_held(method, path):
        for _ in range(1500):
            if any(r.request.method == method and r.request.url.endswith(path) for r in held):
                return
            page.wait_for_timeout(20)
        pytest.fail(f"The page never sent {method} {path}.")

    page.route(re.compile("/emoeval/(?!static)|/gradio_api/"), hold)
    with MockEndpoint(lambda asked: GOOD) as typed_endpoint:
        form = open_form(page, own, "tab=judge&pack=talk", "Have a model mark them")
        # Nothing can be typed before the form is whole, and the press that opens it is kept.
        expect(form.get_by_label("Base URL")).to_have_count(0)
        wait_until_held("GET", "/form")
        holding.add("/")
        held.pop(0).continue_()
        expect(form.get_by_label("Base URL")).to_have_value(mock.url)  # the environment's

        form.get_by_role("button", name="List", exact=True).click()
        form.get_by_label("Base URL").fill(typed_endpoint.url)
        form.get_by_label("Key").fill("typed-key")
        form.get_by_label("Model", exact=True).fill("patient")
        press_twice(page, form.get_by_role("button", name="Start marking"))
        form.get_by_label("Model", exact=True).fill("typed after the press")
        wait_until_held("POST", "/jobs")
        assert typed_endpoint.asked == []

        holding.clear()
        for route in reversed(held):
            route.continue_()
        expect(form.locator(".job")).to_contain_text(re.compile("patient.*Finished", re.DOTALL))
    sent = [(asked.model, asked.headers["authorization"]) for asked in typed_endpoint.asked]
    assert (sent, mock.asked) == ([("patient", "Bearer typed-key")] * 6, [])
    expect(form.get_by_label("Base URL")).to_have_value(typed_endpoint.url)
    expect(form.get_by_label("Key")).to_have_value("typed-key")
    expect(form.get_by_label("Model", exact=True)).to_have_value("typed after the press")
    expect(page.locator(".page.judge header")).to_contain_text(re.compile("patient .+ 6 of 6"))
    page.get_by_role("combobox", name="Judge").select_option("fair")
    expect(page.locator(".page.judge header")).to_contain_text("fair has marked")


def test_a_run_uses_what_its_form_shows(page, own, mock):
    form = open_form(page, own, "tab=data&pack=starter-dialogues", "Start a run")
    provider, url = form.get_by_label("Provider"), form.get_by_label("Base URL")
    model, start = form.get_by_label("Model", exact=True), form.get_by_text("Start the run")
    expect(url).to_have_value(mock.url)
    slow_down(page)

    form.get_by_label("Key").fill("for-my-own")
    model.fill("gpt-4o")
    provider.select_option("OpenAI")
    expect(form.locator(":is(input, select, textarea):visible")).to_have_count(6)
    expect(form.get_by_label("Key")).to_have_value("")
    provider.select_option("Ollama")
    expect(url).to_have_value("http://localhost:11434/v1")
    provider.select_option("My own endpoint")
    expect(model).to_have_value("gpt-4o")

    press_twice(page, form.get_by_role("button", name="List", exact=True))
    expect(form.locator("#offered-models option")).to_have_text(MODELS)
    assert len(mock.fetched) == 1

    form.get_by_label("How many items").fill("-3")
    start.click()
    expect(form.get_by_role("alert")).to_contain_text("“How many items” should be greater")
    expect(form.get_by_role("alert")).to_be_in_viewport()
    form.get_by_label("How many items").fill("3")
    press_twice(page, start)
    expect(page.locator("#jobs .job").first).to_contain_text(
        re.compile(r"gpt-4o \(at .+\) on Starter dialogues.*Finished", re.DOTALL)
    )
    sent = [(asked.model, asked.path) for asked in mock.asked]
    assert sent == [("gpt-4o", "/v1/chat/completions?token=opensesame")] * 3
    assert "opensesame" not in page.content()


def test_ones_own_item_is_asked_once_and_as_it_now_reads(page, own, mock):
    released = Event()
    mock.script = lambda asked: "A" if released.wait(30) else None
    form = open_form(page, own, "pack=starter-dialogues", "Ask a model")
    form.get_by_label("What to do").select_option("Ask about my own item")
    ask = form.get_by_role("button", name="Ask", exact=True)
    ask.click()
    expect(form.get_by_role("alert")).to_have_text("Write a scene, or add a clip.")
    form.get_by_label("Model", exact=True).fill("m")
    form.get_by_role("button", name="Add another model").click()
    page.keyboard.type("m")
    form.get_by_label("Scene").fill("Ada: Leave me alone.")
    form.get_by_text("Prompt", exact=True).click()
    slow_down(page)
    form.get_by_text("Start from ours").click()
    for label, text in [("Scene", "Ada: We won!"), ("Question", "Why?"), ("Answers", "joy*, woe")]:
        form.get_by_role("textbox", name=re.compile(f"^{label}")).fill(text)
    expect(form.get_by_label("On this item")).to_have_value(
        re.compile("We won.*Why.*woe", re.DOTALL)
    )

    press_twice(page, ask)
    expect(page.locator(".asked[aria-busy]")).to_have_count(1)
    ask.click()
    released.set()
    expect(page.locator(".asked .score")).to_have_text(["100"])
    expect(ask).not_to_have_attribute("aria-busy", "true")
    [asked] = mock.asked
    assert "We won!" in asked.prompt
    ask.click()
    expect(page.locator(".asked .score")).to_have_text(["100", "100"])


def test_marks_outlive_a_redraw_and_a_failed_save_and_are_stored_once(page, own):
    page.goto(f"{own.url}/?tab=mark&pack=talk")
    marking = page.locator(".marking")
    marking.locator("[name=Warmth][value='4']").check()
    page.evaluate("window.emoeval.reload()")  # as when a job ends
    expect(marking.locator("[name=Warmth][value='4']")).to_be_checked()
    slow_down(page)
    marking.locator("[name=Fit][value='2']").check()
    save = marking.get_by_role("button", name="Save and mark the next")
    page.route("**/emoeval/marks*", lambda route: route.abort(), times=1)
    save.click()
    expect(marking.get_by_role("alert")).to_contain_text("Not saved")
    with page.expect_response("**/emoeval/marks*"):
        press_twice(page, save)
    page.keyboard.press("Enter")
    expect(page.locator(".queue")).to_contain_text("1 of 6 marked")
    expect(marking.locator("input:checked")).to_have_count(0)
    [yours] = own.home.rglob("you.jsonl")
    assert len(yours.read_text().splitlines()) == 2


def test_a_public_app_offers_jobs_and_the_environments_endpoint_to_its_owner_alone(
    page, home, mock
):
    output = home.parent / "output"
    lent = ["--public", "--allow", mock.url, "--allow", "ollama", "--lend", "gpt-4o"]
    private = mock.url.replace("/v1", "/private/v1")
    with (
        output.open("w") as file,
        serving(home, options=lent, output=file, OPENAI_BASE_URL=private) as app,
    ):
        page.goto(f"{app.url}/?tab=data")
        expect(page).to_have_url(re.compile("tab=benchmarks"))
        expect(page.get_by_role("tab", name="Your work")).to_have_count(0)
        form = open_form(page, app, "pack=starter-dialogues", "Ask a model")
        provider, model = form.get_by_label("Provider"), form.get_by_label("Model", exact=True)
        tasks = form.get_by_label("What to do").locator("option")
        expect(tasks).to_have_text([re.compile("^Ask about")] * 4)  # none of these starts a job
        expect(model).to_have_value("gpt-4o")
        provider.select_option("Ollama")
        expect(model).to_have_value("")
        provider.select_option(index=0)
        form.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".asked .reply")).to_have_text("A")
        assert [(each.model, each.body["max_tokens"]) for each in mock.asked] == [("gpt-4o", 2048)]
        with patch.object(mock, "listing", error(500, "gpu7.internal is down")):
            form.get_by_role("button", name="List", exact=True).click()
            expect(form).to_contain_text("The models could not be listed")
        assert "gpu7" not in page.content()
        assert "/private/" not in page.content()

        page.goto(app.url + OWNERS_KEY.search(output.read_text())[0])
        page.get_by_role("button", name="Ask a model").click()
        expect(form.get_by_label("Base URL")).to_have_value(private)


def test_a_typed_key_never_goes_to_another_host_than_it_was_typed_for(page, own, mock):
    with MockEndpoint() as other:
        options = "--model", "earlier", "--base-url", other.url, "--reasoning-effort", "low"
        emoeval_json(
            "run", "starter-situations", *options, "--limit", 1, home=own.home, process=True
        )
        form = open_form(page, own, "tab=work", "Start a run")
        url, key = form.get_by_label("Base URL"), form.get_by_label("Key")
        key.fill("typed-for-the-first")
        url.fill(other.url)
        expect(key).to_have_value("")

        url.fill(mock.url.removesuffix("/v1"))
        key.fill("typed-for-the-first")
        url.fill(mock.url)
        form.get_by_role("button", name="List", exact=True).click()
        expect(form).to_contain_text("It offers 3")
        assert mock.fetched == ["Bearer typed-for-the-first"]

        page.get_by_role("button", name="Ask the rest of earlier").click()
        expect(url).to_have_value(other.url)
        expect(key).to_have_value("")
        form.get_by_label("How many items").fill("3")
        form.get_by_role("button", name="Start the run").click()
        expect(page.locator("#jobs .job").first).to_contain_text(
            re.compile("earlier .+ on Starter situations.*Finished", re.DOTALL)
        )
    assert len(other.asked) >= 3
    assert "typed-for" not in str([asked.headers for asked in other.asked])
    assert {asked.body["reasoning_effort"] for asked in other.asked} == {"low"}
