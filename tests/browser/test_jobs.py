"""A job belongs to the server: it outlives its page, and Your work shows it."""

import re
from itertools import count
from threading import Event

from playwright.sync_api import expect

from emoeval.sources.install import install
from tests.browser.steps import name_model
from tests.command import serving
from tests.judging.material import library_of
from tests.mock_endpoint import MockEndpoint, Reply, error


def open_run_form(page, app, mock, model):
    page.goto(f"{app.url}/?tab=work&pack=starter-dialogues")
    page.get_by_role("button", name="Start a run").click()
    expect(page.locator("#ask").get_by_role("combobox", name="Benchmark")).to_have_value(
        "starter-dialogues"
    )
    return name_model(page, mock, model)


def test_a_job_goes_on_when_its_page_closes_and_is_found_from_another(page, home):
    page_is_closed, is_cancelled, numbers = Event(), Event(), count()

    def script(asked):
        number = next(numbers)
        if number >= 20:
            is_cancelled.wait(60)
        elif number >= 10:
            page_is_closed.wait(60)
        return "A"

    with MockEndpoint(script) as mock, serving(home) as app:
        first = page.context.new_page()
        open_run_form(first, app, mock, "slow").get_by_text("Start the run").click()
        expect(first.locator("#jobs")).to_contain_text("10 of 40 answered")
        first.close()
        page_is_closed.set()

        page.goto(f"{app.url}/?pack=starter-voices")
        expect(page.locator("body.working")).to_be_attached()
        page.get_by_role("tab", name="Your work").click()
        job = page.locator("#jobs .job")
        expect(job).to_contain_text(re.compile("slow .+ on Starter dialogues.*20 of 40", re.DOTALL))
        job.get_by_role("button", name="Cancel").click()
        expect(job).to_contain_text("Stopping")
        is_cancelled.set()
        expect(job).to_contain_text(re.compile("28 of 40.*Stopped", re.DOTALL))
        assert len(mock.asked) == 28

        job.get_by_role("button", name="Ask the rest").dblclick()
        expect(job).to_contain_text(re.compile("40 of 40.*Finished", re.DOTALL))
        expect(page.locator("body.working")).to_have_count(0)
        job.get_by_role("button", name="Dismiss").click()
        expect(job).to_have_count(0)
        page.locator("[data-own-run]").get_by_role("link", name="slow").click()
        expect(page.locator(".page.analyse h2")).to_contain_text("slow")
    assert len(mock.asked) == 40


def test_a_fault_or_the_wrong_model_leaves_a_way_on(page, home):
    with MockEndpoint(lambda asked: error(401, "Who?")) as mock, serving(home) as app:
        form, job = open_run_form(page, app, mock, "big-70b"), page.locator("#jobs .job")
        start = form.get_by_text("Start the run")
        start.click()
        expect(job.get_by_role("alert")).to_contain_text("did not accept the key")
        assert "--key-env" not in job.inner_text()

        mock.script = lambda asked: Reply("A", served_as="tiny-1b")
        job.get_by_role("button", name="Try again").click()
        expect(job).to_contain_text(re.compile("tiny-1b.*40 of 40.*Start afresh", re.DOTALL))

        mock.script = lambda asked: "A"
        form.get_by_text("More settings", exact=True).click()
        form.get_by_role("button", name="Start afresh").click()
        expect(job).to_contain_text(re.compile("40 of 40.*is in the trash.*Finished", re.DOTALL))
        expect(job).not_to_contain_text("tiny-1b")


def test_the_judge_is_measured_against_the_experts(page, home, mirror):
    library = library_of(home)
    install(library.workspace, "lend-an-ear", lambda size: None)
    pack, seen_under_way = library.pack("lend-an-ear"), Event()
    ratings = "\n".join(f"{name}: 2" for name in pack.items[0].names)

    def script(asked):
        if asked.number >= 10:
            seen_under_way.wait(60)
        return ratings

    with MockEndpoint(script) as mock, serving(home) as app:
        page.goto(f"{app.url}/?tab=judge&pack=talk")
        page.get_by_role("button", name="Measure it").click()
        form, job = name_model(page, mock, "fair"), page.locator("#started .job")
        form.get_by_role("button", name="Measure the judge").click()
        expect(job).to_contain_text("10 of 50 answered")
        seen_under_way.set()
        expect(job).to_contain_text("On 50 support chats, its mean kappa with experts is 0.00")
        expect(page.locator("#with-experts")).to_contain_text("On 50 support chats")
        job.get_by_role("link", name="See each scale").click()
        expect(page).to_have_url(re.compile("pack=lend-an-ear"))
