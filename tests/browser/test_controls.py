"""A tab's controls are set by its page, which comes in one request."""

import re

from playwright.sync_api import expect

from tests.browser.steps import choose, item_id, unfold


def control(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def test_a_change_of_view_is_one_request_and_none_to_gradio(page, app):
    page.goto(f"{app}/?tab=analyse&pack=starter-dialogues")
    expect(control(page, "Model")).to_have_value("claude")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    control(page, "Compare with").select_option("baseline-random")
    expect(control(page, "Against")).to_have_value("baseline-random")
    [only] = [url for url in asked if re.search("/page/|/gradio_api/", url)]
    assert "/page/analyse" in only
    page.go_back()
    expect(control(page, "Against")).to_have_count(0)
    expect(control(page, "Model")).to_have_value("claude")


def test_the_next_item_comes_without_the_controls(page, app):
    page.goto(f"{app}/?pack=starter-dialogues&sort=order")
    unfold(page)
    expect(control(page, "Sort")).to_have_value("order")
    first = item_id(page)
    with page.expect_response(re.compile(f"page/explore.*item={first}&")) as fetched_ahead:
        page.keyboard.press("ArrowRight")
    assert "data-item-id" in fetched_ahead.value.text()
    assert "data-controls" not in fetched_ahead.value.text()


def test_going_back_before_the_page_comes_puts_the_control_back(page, app):
    page.goto(f"{app}/?pack=starter-dialogues")
    unfold(page)
    expect(control(page, "Sort")).to_have_value("telling")
    before, held = control(page, "Sort").input_value(), []
    page.route(re.compile("page/explore.*sort=hardest"), lambda route: held.append(route))
    choose(page, "Sort", "Hardest")
    expect(page).to_have_url(re.compile("sort=hardest"))
    page.go_back()
    expect(control(page, "Sort")).to_have_value(before)


def test_an_annotator_does_not_follow_to_a_tab_that_would_not_show_them(page, app):
    page.goto(f"{app}/?pack=starter-dialogues&annotator=Ana")
    expect(page.locator("[data-item-id]")).to_have_attribute("data-annotator", "Ana")
    page.get_by_role("tab", name="Your work").click()
    expect(page).to_have_url(re.compile("tab=work"))
    assert "annotator" not in page.url
    assert "pack=starter-dialogues" in page.url
