from playwright.sync_api import expect

from tests.command import serving


def test_a_drop_shows_its_reply_and_the_thought_and_a_turn_is_tagged(page, home):
    with serving(home) as app:
        page.goto(f"{app.url}/?pack=starter-talks&item=1&runs=stock-phrase,claude")
        page.get_by_label("Stock phrase, turn 1:").click()
        first = page.locator("[data-run=stock-phrase] [data-turn='1']")
        cause = page.locator(".cause:visible")
        for part in (".turn", ".thought"):
            expect(cause).to_contain_text(first.locator(part).inner_text())
        page.get_by_label("Claude, turn 4:").click()
        talk = page.locator("[data-run=claude] .exchanges")
        top = talk.locator("[data-turn='4']").bounding_box()["y"]
        assert abs(top - talk.bounding_box()["y"]) < 2
        page.locator("[data-run=stock-phrase]").get_by_role("button", name="Tag turn 2").click()
        with page.expect_response("**/note?*"):
            page.keyboard.type("repeats itself\n")
        page.reload()
        expect(page.locator("[data-untag]")).to_contain_text("repeats itself turn 2")
