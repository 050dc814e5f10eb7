import re

import pytest
from playwright.sync_api import expect

from emoeval.analysis.library import Library
from emoeval.records import Turn
from tests.browser.steps import (
    choose,
    expect_item,
    expect_to_play,
    item_id,
    model_chips,
    open_page,
    shown_runs,
    slow_down,
    start_answering,
    unfold,
)
from tests.command import serving
from tests.examples import BASE, pack_of, rated_item, run_of, stock


def open_medium(page, name):
    """Open Video, Voice or Dialogue, and see that its first items fit a laptop's screen."""
    link = page.get_by_role("link", name=name, exact=True)
    link.click()
    expect(link).to_have_attribute("aria-current", "true")
    for place in (1, 2, 3):
        expect(page.locator(".place")).to_contain_text(f"{place} of")
        cards = page.locator(".cards").bounding_box()
        assert (page.evaluate("scrollY"), cards["y"] + cards["height"] <= 800) == (0, True)
        page.keyboard.press("ArrowRight")
    expect(page.locator(".place")).to_contain_text("4 of")


def edit_first_reply(page):
    page.locator(".card .menu summary").first.click()
    page.get_by_role("button", name="Edit this reply").click()


def test_a_visitor_walks_a_dialogue_a_voice_and_a_video_each_on_one_screen(page, app):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{app}/?pack=starter-clips")
    expect(page.locator(".clip")).to_be_visible()
    open_medium(page, "Dialogue")
    expect(page.locator(".dialogue li").last).to_be_in_viewport()
    expect(page.locator(".cards")).to_contain_text("gpt-4")

    open_medium(page, "Voice")
    expect_to_play(page, "audio")
    assert (
        page.locator(".clip").evaluate("c => parseFloat(c.style.getPropertyValue('--heard'))") > 0
    )

    open_medium(page, "Video")
    expect_to_play(page, "video")
    page.get_by_label("Next item").click()
    expect(page.locator(".place")).to_have_text("5 of 240")
    expect_to_play(page, "video")
    page.locator(".clip video").evaluate("clip => { clip.loop = true; return clip.play(); }")
    page.get_by_role("tab", name="Results").click()
    expect(page.locator(".explore video")).to_have_js_property("paused", True)


def test_typing_in_a_closed_menu_chooses_nothing_until_enter(page, app):
    page.goto(f"{app}/?pack=eq-bench&runs=gpt-4-0613")
    unfold(page)
    page.get_by_label("Add a model").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.type("mistral-medium")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("runs=gpt-4-0613(,|%2C)mistral-medium(&|$)"))
    expect(model_chips(page)).to_have_count(2)


def test_a_link_restores_the_view_and_its_controls(page, app):
    page.goto(f"{app}/?pack=eq-bench&runs=gpt-4-0613,microsoft/phi-2")
    unfold(page)
    expect(model_chips(page)).to_have_count(2)
    choose(page, "Add a model", "mistral-medium")
    expect(page.locator("[data-run]")).to_have_count(3)
    choose(page, "Sort", "Hardest")
    expect(page).to_have_url(re.compile("sort=hardest"))
    choose(page, "Filter", "last word: subject")
    expect(page).to_have_url(re.compile("filter="))
    page.get_by_label("Search").fill("trust")
    expect(page.locator(".place")).to_have_text(re.compile(r"^1 of \d$"))
    page.get_by_label("Next item").click()
    expect(page.locator(".place")).to_have_text(re.compile("^2 of"))
    item, place = item_id(page), page.locator(".place").inner_text()

    page.goto(page.url)
    expect_item(page, item)
    expect(page.locator(".place")).to_have_text(place)
    assert shown_runs(page) == ["gpt-4-0613", "microsoft-phi-2", "mistral-medium"]
    expect(page.get_by_label("Sort")).to_have_value("hardest")
    expect(page.get_by_label("Search")).to_have_value("trust")


def test_the_score_follows_sliders_and_replies(page, app):
    page.goto(f"{app}/?pack=eq-bench&item=1&runs=gpt-4-0613,gpt-4-0314")
    score = page.locator(".yours .score")
    start_answering(page)
    page.get_by_role("slider", name="Indifferent").fill("6")
    page.get_by_role("slider", name="Annoyed").fill("7")
    expect(score).to_have_text("100.0")
    expect(page.locator(".rank")).to_contain_text("1 of 88")

    page.get_by_label("The reply to score").fill(
        "remorseful 1, indifferent 6, affectionate 0, annoyed 7"
    )
    expect(score).to_have_text("98.7")
    expect(page.locator(".yours")).to_contain_text("Read to the letter, it has no score")
    expect(page.get_by_role("slider", name="Remorseful")).to_have_value("1")
    expect(page.locator(".curve circle")).to_have_count(2)

    box = page.get_by_label("The reply to score")
    box.fill("Remorseful: 0\nIndifferent: 6.5\nAffectionate: 0\nAnnoyed: 7")
    expect(page.locator(".attempt output").nth(1)).to_have_text("6.5")
    page.get_by_role("slider", name="Annoyed").fill("5")
    expect(box).to_have_value("Remorseful: 0\nIndifferent: 6.5\nAffectionate: 0\nAnnoyed: 5")

    edit_first_reply(page)
    expect(page.get_by_label("The reply to score")).to_have_value(re.compile("Critique"))


def test_a_reply_is_read_as_a_cards_only_while_it_is_that_cards(page, app):
    page.goto(f"{app}/?pack=eq-bench&item=1&runs=gpt-4-0613")
    box, yours = page.get_by_label("The reply to score"), page.locator(".yours")
    ratings = "Remorseful: {}\nIndifferent: 6\nAffectionate: 0\nAnnoyed: 7\n".format
    two_passes = f"First pass scores:\n{ratings(10)}\nRevised scores:\n{ratings(0)}"
    edit_first_reply(page)
    expect(yours).to_contain_text("Critique")
    box.fill(two_passes)
    expect(yours.locator(".score")).to_have_text("100.0")

    page.goto(f"{app}/?pack=eq-bench&item=2&runs=gpt-3.5-turbo-0613")
    edit_first_reply(page)
    page.keyboard.type(" ")
    expect(yours).to_contain_text("Read as gpt-3.5-turbo-0613’s reply was: the first answer counts")
    assert yours.locator(".score").inner_text() == page.locator("[data-run] .score").inner_text()
    page.get_by_role("button", name="Score it on its own").click()
    expect(yours.locator(".counts")).to_contain_text("Revised")
    expect(yours).not_to_contain_text("Read as")


def test_answering_yourself_hides_a_new_item_and_keeps_the_score_you_committed(page, app, stocked):
    page.goto(f"{app}/?pack=java-sed")
    seen = item_id(page)
    unfold(page)
    start_answering(page)
    page.get_by_role("link", name="Guess one that you have not seen").dblclick(delay=100)
    expect(page.locator("[data-run]")).to_have_count(0)
    guessed = item_id(page)
    assert guessed != seen
    [part] = Library(stocked).pack("java-sed").item(guessed).parts
    [reference] = part.reference
    assert page.locator(".page.explore").inner_text().count(reference) == 1
    page.get_by_role("radio", name=next(x for x in part.labels if x != reference)).check()
    page.get_by_role("button", name="Show the answers").click()
    expect(page.locator(".outcome")).to_have_text("You scored 0.")
    expect(page.locator("[data-run]")).to_have_count(4)

    page.get_by_role("button", name="Try another answer").click()
    page.get_by_role("radio", name=reference).check()
    expect(page.locator(".yours .score")).to_have_text("100")
    model_chips(page).first.click()
    expect(page.locator("[data-run]")).to_have_count(3)
    expect(page.locator(".outcome")).to_have_text("You scored 0.")
    expect(page.locator(".yours .score")).to_have_text("100")

    page.get_by_role("link", name="Guess the next").click()
    expect(page.locator("[data-run]")).to_have_count(0)
    [part] = Library(stocked).pack("java-sed").item(item_id(page)).parts
    page.get_by_label("The reply to score").fill(f"I would say **{part.reference[0]}**.")
    page.get_by_role("button", name="Show the answers").click()
    expect(page.locator(".outcome")).to_have_text("You scored 100.")
    page.go_back()
    expect(page.locator(".outcome")).to_have_text("You scored 0.")


def test_a_phone_shows_the_score_of_a_blind_answer(page, app):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{app}/?pack=eq-bench&blind=1")
    page.locator(".items a").first.wait_for()
    commit = page.get_by_role("button", name="Show the answers")
    commit.evaluate("button => button.scrollIntoView()")
    commit.click()
    expect(page.locator("[data-run]").first).to_be_attached()
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator(".outcome")).to_be_in_viewport()


def test_removing_models_and_words_changes_the_page_and_the_link(page, app):
    page.goto(f"{app}/?pack=java-sed&runs=claude,face-classifier&q=nothing-has-this")
    page.get_by_label("Search").fill("")
    expect(page.locator(".place")).to_have_text("1 of 240")
    assert "q=" not in page.url
    model_chips(page).last.click()
    expect(page.locator("[data-run]")).to_have_count(1)
    page.keyboard.press("ArrowRight")  # the focus is still in the bar
    expect(page.locator(".place")).to_have_text("2 of 240")
    model_chips(page).click()
    expect(page.locator("[data-run]")).to_have_count(0)
    assert re.search("&runs=(&|$)", page.url)

    # What the server then puts in the bar is no edit, or it would cut the way forward.
    slow_down(page)
    page.evaluate("history.back()")
    expect(model_chips(page)).to_have_count(1)
    page.evaluate("history.back()")
    expect(model_chips(page)).to_have_count(2)
    page.evaluate("history.go(2)")
    expect(model_chips(page)).to_have_count(0)


def test_explore_names_a_changed_protocol_and_resets_it(page, app):
    page.goto(f"{app}/?pack=eq-bench&item=7&unreadable=zero")
    expect(page.locator(".settings")).to_contain_text("with no clear answer counts as 0")
    page.get_by_role("link", name="Back to the benchmark’s own scoring").click()
    expect(page.locator(".settings")).to_have_count(0)
    assert item_id(page) == "7"
    assert "unreadable" not in page.url


def test_a_run_in_the_strip_joins_the_cards(page, app):
    page.goto(f"{app}/?pack=eq-bench&item=1&runs=gpt-4-0613,gpt-4-0314")
    unfold(page)
    page.locator(".track span").last.click()
    expect(page.locator("[data-run]")).to_have_count(3)
    expect(model_chips(page)).to_have_count(3)


def test_a_click_on_a_score_opens_that_runs_worst_item(page, app, stocked):
    page.goto(f"{app}/?pack=eq-bench")
    open_page(page, "leaderboard")
    page.get_by_role("row", name="gpt-4-0613").get_by_title("Open its worst items").click()
    expect_item(page, Library(stocked).results("eq-bench").item_scores["gpt-4-0613"].idxmin())
    expect(page.locator("[data-run]").first).to_have_attribute("data-run", "gpt-4-0613")
    expect(page.get_by_label("Sort")).to_have_value("worst")
    expect(page.locator(".settings")).to_have_text("Worst first for gpt-4-0613")
    page.go_back()
    expect(page.locator(".ranking")).to_be_visible()


def test_the_protocol_switch_rescores_the_leaderboard(page, app):
    page.goto(f"{app}/?tab=leaderboard&pack=eq-bench")
    page.get_by_role("link", name="Show all").click()
    row = page.get_by_role("row", name="Tess-34B")
    expect(row).to_contain_text("72.99")
    page.get_by_text("Change the scoring").click()
    expect(page.get_by_label("A reply that cannot be read")).to_have_value("drop")
    page.get_by_label("A reply that cannot be read").select_option(label="counts as 0")
    expect(row).to_contain_text("64.88")


@pytest.mark.parametrize(
    "view", ["pack=eq-bench", "pack=java-sed", "pack=eq-bench&tab=leaderboard"]
)
def test_nothing_is_wider_than_a_phone(page, app, view):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{app}/?{view}")
    expect(page.locator("[data-run], .ranking").locator("visible=true").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_markup_and_templates_are_shown_as_typed(page, home):
    markup = '<img src="x" onerror="window.ran=1"></script>${window.ran=1}{{value}}'
    item = rated_item(turns=[Turn(speaker=markup, text=markup)], tags={markup: markup})
    stock(home, pack_of(item, title=markup), run_of("m", [f"{markup}\n{BASE}"], model=markup))
    with serving(home) as app:
        page.goto(f"{app.url}/?pack=toy")
        expect(page.locator("[data-run=m] .why")).to_contain_text(markup)
        expect(page.locator(".dialogue")).to_contain_text(markup)
        start_answering(page)
        page.get_by_label("The reply to score").fill(markup)
        expect(page.locator(".yours .reply")).to_have_text(markup)
        open_page(page, "leaderboard")
        expect(page.locator(".ranking")).to_contain_text(markup)
        page.get_by_role("link", name="Draw a chart to save").click()
        page.locator(".chart .mark-rect path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(markup)
        assert page.evaluate("window.ran") is None


def test_the_catalogue_gets_one_benchmark_or_the_main_ones_and_says_what_failed(page, mirror, home):
    with serving(home) as app:
        page.goto(app.url)
        page.get_by_role("link", name="Get real faces").click()
        card, held = page.locator("[data-benchmark=taarof]"), []
        page.route("**/data/get", lambda route: held.append(route))
        with page.expect_request("**/data/get"):
            card.get_by_role("button", name="Get TaarofBench").dblclick()
        expect(card.get_by_role("progressbar")).to_be_in_viewport()
        [request] = held
        request.abort()
        expect(card).to_contain_text("emoeval did not answer")
        page.unroute("**/data/get")
        card.get_by_role("button", name="Get TaarofBench").click()
        expect(card.locator("blockquote")).to_be_visible()
        expect(card.get_by_role("status")).to_have_text("Added. Click to open it.")
        expect(card.get_by_role("link")).to_be_in_viewport()

        expect(page.locator("[data-benchmark=oasis]")).to_contain_text("Licence:")
        page.get_by_role("button", name="Add the public benchmarks").click()
        expect(page.locator(".place")).to_have_text("1 of 240", timeout=120_000)
        expect(page.locator(".offer")).to_have_count(0)
        page.get_by_role("link", name="All benchmarks").click()
        page.locator("[data-benchmark=eq-bench]").click()
        expect(page.locator(".place")).to_have_text("1 of 171")


def test_a_tab_picked_before_the_scripts_arrive_stays_open(page, app):
    held = []
    page.route("**/emoeval/static/app.js", lambda route: held.append(route))
    page.goto(app)
    page.get_by_role("tab", name="Results").click()
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator(".overview")).to_be_visible(timeout=90_000)
    expect(page).to_have_url(re.compile("tab=results"))


def test_a_double_click_acts_once_whether_the_page_comes_before_its_second_half_or_after(page, app):
    page.goto(f"{app}/?pack=java-sed&runs=")
    page.locator(".others button").first.click()
    expect(page.locator("[data-run]")).to_have_count(1)
    page.locator(".others button").first.hover()  # another run's, in the same element
    address = page.url
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.url == address

    slow_down(page)
    page.locator(".tags a").first.dblclick()
    expect(page.locator("a.chip")).to_have_count(1)
    page.go_back()
    assert page.url == address
