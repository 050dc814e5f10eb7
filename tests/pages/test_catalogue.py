"""The ways into Explore: the three media, the catalogue, and a benchmark's findings."""

import re
from html import unescape

import pytest

from emoeval.analysis.library import Library
from emoeval.store.workspace import Workspace
from emoeval.web.pages.benchmarks import benchmarks_page
from emoeval.web.pages.explore import findings_page
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from tests.command import client_of
from tests.examples import choice_item, pack_of, run_of, stock


def cards_in(page):
    return dict(re.findall(r'<li data-benchmark="(.*?)">(.*?)</li>', unescape(page), re.DOTALL))


@pytest.mark.parametrize(
    ("medium", "starter", "best"),
    [
        ("video", "starter-clips", "java-sed"),
        ("voice", "starter-voices", "ravdess"),
        ("dialogue", "starter-dialogues", "eq-bench"),
    ],
)
def test_each_medium_opens_on_its_best_installed_benchmark(home, stocked, medium, starter, best):
    for workspace, pack in ((Workspace(home), starter), (stocked, best)):
        view = select(Library(workspace), View(show=medium)).view
        assert (view.pack, view.show) == (pack, "")


def test_a_card_counts_models_and_names_the_newest_and_unanswered_packs_come_last(home):
    models = {"a": "gpt-4", "b": "gpt-4", "c": "gpt-4o", "d": "mine"}
    runs = [run_of(name, ["sad"], model=model) for name, model in models.items()]
    stock(home, pack_of(choice_item(), name="bare"))
    library = Library(stock(home, pack_of(choice_item(text="<i>Rain")), *runs))
    page = benchmarks_page(library, View()).html
    cards = cards_in(page)
    for words in ("3 models", "Newest: gpt-4o, 2024-05", "<i>Rain"):
        assert words in cards["toy"]
    assert "<i>Rain" not in page
    assert "87 models" in cards["eq-bench"]
    assert ("data-get" in cards["eq-bench"], "data-get" in cards["toy"]) == (True, False)
    has_answers = [bool(re.search(r"<b>\d+ model", card)) for card in cards.values()]
    assert has_answers == sorted(has_answers, reverse=True)
    assert "<b>" not in cards["bare"]


def test_only_the_owner_is_told_to_get_anything(home):
    for is_visitor in (False, True):
        client = client_of(Library(Workspace(home)), public=is_visitor)
        catalogue, item = (client.get(f"/emoeval/page/{x}").text for x in ("benchmarks", "explore"))
        assert "starter-clips" in cards_in(catalogue)
        offers = (
            "data-get" in catalogue,
            "eq-bench" in cards_in(catalogue),
            "Get real faces" in item,
        )
        stale = client.get("/emoeval/page/explore?pack=eq-bench").text
        assert "eq-bench is not installed" in stale
        assert {*offers, "Get it" in stale} == {not is_visitor}


def test_only_a_starter_pack_is_said_to_be_made_for_emoeval(home):
    client = client_of(Library(stock(home, pack_of(choice_item("1", "sad")))))
    assert "made for emoeval" in client.get("/emoeval/page/explore?pack=starter-voices").text
    assert "made for emoeval" not in client.get("/emoeval/page/explore?pack=toy").text


def test_findings_are_about_the_benchmark_in_view_and_open_what_they_say(stocked):
    def findings(pack):
        page = findings_page(Library(stocked), View(pack=pack)).html
        return [
            (View.parse(unescape(link)), text)
            for link, text in re.findall('href="(.*?)">(.*?)<', page)
        ]

    (board, blind), (suspects, doubted) = findings("eq-bench")
    assert (board.tab, board.pack, "beats 12 of" in blind) == ("leaderboard", "eq-bench", True)
    assert f"on {len(select(Library(stocked), suspects).items)} items" in doubted
    assert {view.pack for view, _ in findings("starter-dialogues")} == {"starter-dialogues"}
