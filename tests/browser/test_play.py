from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from emoeval.analysis import rounds
from emoeval.analysis.audit import blind_baselines
from emoeval.analysis.library import Library


def test_a_visitor_plays_a_round_on_a_phone_and_follows_a_finding(page, app, stocked):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(app)
    expect(page.locator(".clip video")).to_be_visible()
    assert page.locator(".clip video").bounding_box()["y"] < 844 * 0.5
    expect(page.get_by_label("Search")).to_be_hidden()
    page.get_by_role("link", name="Play against the models").click()
    expect(page.locator(".round").get_by_label("Benchmark")).to_have_value("java-sed")
    expect(page.locator(".round .place")).to_have_text("1 of 5")
    [seed] = parse_qs(urlsplit(page.url).query)["round"]
    for place, item in enumerate(rounds.draw(Library(stocked).results("java-sed"), seed)):
        expect(page.locator(".round .place")).to_have_text(f"{place + 1} of 5")
        [part] = item.parts
        wrong = next(label for label in part.labels if label not in part.reference)
        page.locator(".guess").get_by_label(part.reference[0] if place else wrong).check()
        page.locator(".guess button").click()
    expect(page.locator(".round h2")).to_contain_text("You scored 80")
    page.go_back()
    expect(page.locator(".round .place")).to_have_text("5 of 5")
    page.get_by_role("tab", name="Explore").click()
    page.get_by_role("link", name="Dialogue", exact=True).click()
    page.get_by_role("link", name="ignores the scene beats 12").click()
    best = blind_baselines(Library(stocked).results("eq-bench")).iloc[0]
    expect(page.locator(".page.leaderboard .ranking")).to_contain_text(best["model"])
