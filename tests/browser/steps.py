"""What a user does on the page."""

from playwright.sync_api import expect


def choose(page, control, option):
    """Pick the first option whose text holds `option`."""
    select = page.get_by_role("combobox", name=control, exact=True)
    select.select_option(select.locator("option", has_text=option).first.get_attribute("value"))


def model_chips(page):
    return page.get_by_role("group", name="Models").get_by_role("checkbox")


def unfold(page):
    """Bring Explore's pickers into sight."""
    page.locator(".explore [data-address]").wait_for()
    page.get_by_role("button", name="Models and search").click()


def start_answering(page):
    page.get_by_role("button", name="Answer it yourself").click()


def open_page(page, name):
    """Turn to a page that has no tab of its own, keeping the rest of the address."""
    page.wait_for_function("window.emoeval")
    page.evaluate("name => { window.emoeval.set('tab', name); }", name)


def name_model(page, mock, model):
    """Point the open form at a mock endpoint. Returns the form."""
    form = page.locator("#ask")
    form.get_by_label("Provider").select_option("My own endpoint")
    form.get_by_label("Base URL").fill(mock.url)
    form.get_by_label("Model", exact=True).fill(model)
    return form


def item_id(page):
    return page.locator("[data-item-id]").get_attribute("data-item-id")


def expect_item(page, wanted):
    expect(page.locator("[data-item-id]")).to_have_attribute("data-item-id", wanted)


def shown_runs(page):
    return [card.get_attribute("data-run") for card in page.locator("[data-run]").all()]


def expect_to_play(page, tag):
    page.locator(f".clip {tag}").first.evaluate("clip => clip.play()")
    page.wait_for_function(
        "tag => { const clip = document.querySelector(`.clip ${tag}`);"
        " return clip.currentTime > 0.3 && clip.webkitAudioDecodedByteCount > 0"
        " && (tag === 'audio' || clip.webkitDecodedFrameCount > 0); }",
        arg=tag,
    )


def slow_down(page, milliseconds=300):
    """Delay every request from now on."""
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", unlimited | {"latency": milliseconds})
