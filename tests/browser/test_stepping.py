"""A step shows a page that was fetched ahead, by changing the one in view. Neither may show."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import expect_item, item_id, start_answering

# Each page that has been fetched, by its address.
WATCH = """
window.fetched = [];
const text = Response.prototype.text;
Response.prototype.text = async function () {
  const html = await text.call(this);
  const page = new DOMParser().parseFromString(html, "text/html");
  setTimeout(() => fetched.push(page.querySelector("[data-address]")?.dataset.address));
  return html;
};
"""


@pytest.fixture
def page(page):
    page.add_init_script(WATCH)
    return page


def wait_until_fetched(page):
    page.locator(".items a[aria-current]").wait_for()
    page.wait_for_function(
        "fetched.includes(document.querySelector('a[rel=next]').getAttribute('href'))"
    )


def test_arrow_keys_move_between_items_and_none_is_lost(page, app):
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=98")
    expect_item(page, "98")
    for key in ["ArrowRight"] * 6 + ["ArrowLeft"]:
        page.keyboard.press(key)
    expect_item(page, "103")
    expect(page.locator(".items [aria-current]")).to_have_attribute("data-listed", "103")


@pytest.fixture
def held_up(page, app):
    """On item 1, with the page of item 2 on its way until this is called."""
    waiting = []
    page.route(re.compile("page/explore.*item=2&"), lambda route: waiting.append(route))
    with page.expect_request(re.compile("page/explore.*item=2&")):
        page.goto(f"{app}/?pack=eq-bench&sort=order&item=1")
    return lambda: waiting.pop().continue_()


def test_a_held_key_leaves_no_steps_waiting(page, held_up):
    for _ in range(10):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    held_up()
    expect_item(page, "2")
    wait_until_fetched(page)
    assert item_id(page) == "2"


def test_waiting_steps_give_way_to_a_click(page, held_up):
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    page.locator("[data-listed='9']").click()
    expect_item(page, "9")
    held_up()
    wait_until_fetched(page)
    page.keyboard.press("ArrowLeft")
    expect_item(page, "8")


def test_the_item_just_left_comes_back_as_it_was_left(page, app):
    with page.expect_request(re.compile("page/explore.*item=41")):
        page.goto(f"{app}/?pack=eq-bench&sort=order&item=40")
    for pressed in ("true", "false"):
        page.locator("[data-star]").click()
        expect(page.locator(".items a[aria-current] .noted")).to_have_count(int(pressed == "true"))
        with page.expect_request(re.compile("page/explore.*item=42")):
            page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowLeft")
        expect_item(page, "40")
        expect(page.locator("[data-star]")).to_have_attribute("aria-pressed", pressed)


def test_an_arrow_key_changes_the_item_and_the_address_at_once(page, app):
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=1&__theme=dark")
    wait_until_fetched(page)
    item, address = page.evaluate(
        """() => {
          const press = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
          document.body.dispatchEvent(press);
          return [document.querySelector(".item").dataset.itemId, location.search];
        }"""
    )
    assert item == "2"
    assert {"item=2", "__theme=dark"} <= set(address[1:].split("&"))


def test_a_key_right_after_a_step_reaches_a_card_below_the_window(page, app, stocked):
    runs = ",".join(path.stem for path in stocked.run_files("eq-bench")[:6])
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=1&runs={runs}")
    wait_until_fetched(page)
    page.evaluate(
        """() => ["ArrowRight", "6"].forEach((key) =>
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""
    )
    expect_item(page, "2")
    expect(page.locator("[data-tag]").nth(5)).to_be_focused()


def test_back_undoes_each_click_and_returns_to_where_it_was_made(page, app):
    def click(*items):
        page.evaluate(
            "ids => ids.forEach(id => document.querySelector(`[data-listed='${id}']`).click())",
            items,
        )
        expect(page).to_have_url(re.compile(f"item={items[-1]}&"))

    page.set_viewport_size({"width": 1440, "height": 500})  # so that the page can scroll
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=1")
    wait_until_fetched(page)
    click("2", "3")
    expect_item(page, "3")
    wait_until_fetched(page)
    page.evaluate("scrollTo(0, 400)")
    click("4")
    page.wait_for_function("scrollY < 400")
    page.go_back()
    expect_item(page, "3")
    page.wait_for_function("scrollY === 400")
    for item in "21":
        page.go_back()
        expect_item(page, item)


def test_what_the_user_changed_stays_with_its_item(page, app):
    page.context.grant_permissions(["clipboard-write"])
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=1")
    wait_until_fetched(page)
    page.locator(".origin summary").first.click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("[data-copy-link]")).to_have_text("Copied")
    page.keyboard.press("ArrowRight")
    expect_item(page, "2")
    assert page.locator("[data-copy-link]").inner_text() == "Copy link"
    assert page.locator(".origin[open]").count() == 0


@pytest.mark.parametrize("width", [1440, 390])
def test_the_list_scrolls_to_the_item(page, app, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(f"{app}/?pack=eq-bench&sort=order&item=70")
    for item in ("70", "71"):
        expect(page.locator(".items [aria-current]")).to_have_attribute("data-listed", item)
        rows, row = (
            page.locator(each).bounding_box() for each in (".items", ".items a[aria-current]")
        )
        assert 0 <= row["y"] - rows["y"] <= rows["height"] - row["height"]
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("pack", ["eq-bench", "mustard", "ravdess"])
def test_an_item_that_was_stepped_to_is_the_same_as_one_opened_afresh(page, app, pack):
    markup = """item => { const copy = item.cloneNode(true); copy.normalize();
        for (const each of copy.querySelectorAll("[style='']")) each.removeAttribute("style");
        return [...copy.querySelectorAll("*")].map(each => [each.localName,
            [...each.attributes].filter(a => a.name !== "style").map(a => a.name + a.value).sort(),
            each.style.cssText,
            each.textContent]); }"""
    page.goto(f"{app}/?pack={pack}&sort=order")
    page.locator(".card .origin summary").first.click()
    start_answering(page)
    page.get_by_label("The reply to score").fill("something")
    for place in range(2, 7):
        if place % 2 == 0:
            wait_until_fetched(page)
        page.get_by_label("Next item").click()
        expect(page.locator(".item .place")).to_contain_text(f"{place} of")
    expect(page.get_by_label("The reply to score")).to_have_value("")
    stepped = page.locator(".item").evaluate(markup)
    page.reload()
    assert page.locator(".item").evaluate(markup) == stepped
