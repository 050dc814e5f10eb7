"""The descent of Results: the overview, one benchmark, and the links that lead into them."""

import re
from html import unescape
from io import BytesIO
from threading import Event

import pytest
from PIL import Image

from emoeval.analysis.audience import OWNER, VISITORS
from emoeval.analysis.library import Library
from emoeval.analysis.overview import overview
from emoeval.analysis.query import Query
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Option, Turn
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace
from emoeval.web.pages.link_card import link_picture
from emoeval.web.pages.view import View
from emoeval.web.server.page_routes import PAGES
from tests.command import client_of
from tests.examples import OPTIONS, choice_item, pack_of, run_of, stock
from tests.marks import charts, check_marks, rows_of

TALK = [Turn(speaker="Ada", text="Fine.")]


def page(library, link):
    view = View.parse(link)
    return PAGES[view.tab](library, view).html


def text_of(html):
    return " ".join(unescape(re.sub(r"<script.*?</script>|<[^>]*>", "", html)).split())


def scoring(name, right):
    """A run that gets the first `right` of the 40 `dialogues` right."""
    return run_of(name, [OPTIONS[(n + (n >= right)) % 4] for n in range(40)])


def dialogues():
    return pack_of(*(choice_item(str(n + 1), OPTIONS[n % 4], turns=TALK) for n in range(40)))


@pytest.fixture(scope="module")
def starters(tmp_path_factory):
    return Library(Workspace(tmp_path_factory.mktemp("starters")))


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("tab=leaderboard", "Who does best on Starter clips?"),
        ("tab=leaderboard&pack=starter-clips&filter=tag:feeling:masked&metric=uar", "UAR over"),
        ("tab=leaderboard&pack=starter-clips&by=feeling", "Scores by feeling"),
        ("tab=leaderboard&pack=starter-dialogues&pass=first&reader=strict", "the exact format"),
        ("tab=leaderboard&pack=starter-clips&unreadable=drop&shared=all", "is left out"),
        ("tab=analyse&look=run&run=face-classifier&cells=shares", "gets wrong on Starter clips"),
        ("tab=analyse&look=pair&run=face-classifier&versus=baseline-random", "against Random"),
        ("tab=analyse&look=pack", "Is Starter clips at fault?"),
        ("tab=analyse&look=notes", "Your notes on Starter clips"),
        ("tab=profile", "Three levels"),
        ("tab=profile&show=skills&model=Claude", "How Claude reads people"),
        ("tab=profile&show=metrics&model=Claude", "Human alignment"),
        ("tab=profile&show=skills&model=Claude&model=Stock+phrase", "Models side by side"),
        ("tab=profile&show=packs&x=starter-situations&y=starter-dialogues", "least-squares line"),
        ("tab=profile&show=fusion", "Which channel wins a conflict"),
        ("tab=profile&show=culture", "Scores by culture"),
        ("tab=profile&show=subtlety", "Scores by feeling"),
    ],
)
def test_a_released_link_opens_its_view_or_the_view_that_took_its_place(starters, link, expected):
    html = page(starters, link)
    assert expected in text_of(html)
    assert 'role="alert"' not in html
    assert 'href="?tab=results' in html  # the trail back
    check_marks(starters, [html], within=View.parse(link).query.filters)


@pytest.mark.parametrize(
    ("second", "verdict", "sentence"),
    [
        (20, "A clear lead over 1 other", "best has a clear lead"),
        (37, "Not certain: too close to call with 1 other", "its lead is not certain"),
    ],
)
def test_the_overview_and_the_benchmark_agree_on_whether_a_lead_is_certain(
    home, second, verdict, sentence
):
    library = Library(stock(home, dialogues(), scoring("best", 38), scoring("next", second)))
    [line] = overview(library).groups["Dialogue"]  # the starter packs have made way
    assert (line.leader["run"], line.leader["score"], line.chance) == ("best", 95, 25)
    assert line.verdict == verdict
    assert verdict in page(library, "tab=results")
    assert sentence in page(library, "tab=leaderboard&pack=toy")


def test_no_lead_is_called_clear_where_a_blind_rule_does_better(home):
    library = Library(stock(home, dialogues(), scoring("best", 9), scoring("next", 0)))
    [line] = overview(library).groups["Dialogue"]
    assert line.verdict == "No better than a rule that never looks at the items"


@pytest.mark.parametrize(("voters", "expected"), [("people", 75), ("model passes", None)])
def test_people_are_drawn_where_people_voted(home, voters, expected):
    part = Part(options=[Option(label=x) for x in "xy"], reference=["x"], votes=list("xxxy"))
    pack = pack_of(ChoiceItem(id="1", parts=[part], turns=TALK), voters=voters)
    library = Library(stock(home, pack, run_of("m", ["x"])))
    assert overview(library).groups["Dialogue"][0].people == expected
    assert ("People 75" in page(library, "tab=results")) == bool(expected)


def test_a_leaderboard_says_what_its_intervals_sample(home):
    items = [choice_item(str(n), tags={"story": f"s{n % 8}"}) for n in range(1, 17)]
    library = Library(stock(home, pack_of(*items), run_of("m", ["sad", "calm"] * 8)))
    for cluster, units in (("story", "8 stories"), ("none", "16 items")):
        html = page(library, f"tab=leaderboard&pack=toy&cluster={cluster}")
        assert f"with another sample of {units}." in html


def test_a_leaderboard_shows_leaders_baselines_and_your_runs_and_the_rest_on_a_click(home):
    workspace = Workspace(home)
    workspace.install(dialogues(), [scoring(f"model-{n}", 40 - n) for n in range(20)], {})
    library = Library(workspace)
    write_run(workspace.own_runs("toy"), scoring("mine", 1))

    def listed(html):
        return re.findall(r'aria-label="Mistakes of ([^"]*)"', html)

    folded = page(library, "tab=leaderboard&pack=toy")
    leaders = [f"model-{n}" for n in range(10)]
    assert listed(folded) == [*leaders, "Majority answer", "Random choice", "mine"]
    link = unescape(re.search(r'href="([^"]*)">Show all 23<', folded)[1])
    assert len(listed(page(library, link))) == 23
    [chart] = charts(page(library, "tab=leaderboard&pack=toy&show=chart"))
    assert len(rows_of(chart)) == 23


def test_a_row_has_every_metric_on_one_scale(home):
    library = Library(stock(home, dialogues(), scoring("m", 30)))
    row = re.search(r">m</a>.*?</tr>", page(library, "tab=leaderboard&pack=toy"), re.DOTALL)[0]
    score, uar, *_ = re.findall(r">(\d+\.\d+)<", row)
    assert (score, uar) == ("75.00", "75.00")


def test_a_models_mistakes_lead_with_a_finding_that_opens_its_items(home):
    rooms = ["hall"] * 15 + ["booth"] * 45
    items = [choice_item(str(n), tags={"room": room}) for n, room in enumerate(rooms, start=1)]
    misses = ["calm", "angry", "afraid"] * 5
    replies = {"m": misses + ["sad"] * 45, "n": ["sad"] * 45 + misses, "right": ["sad"] * 60}
    replies["once"] = ["sad"] * 59 + ["calm"]
    library = Library(stock(home, pack_of(*items), *map(run_of, replies, replies.values())))
    for link in ("run=m", "run=m&versus=n"):
        html = page(library, f"tab=analyse&pack=toy&{link}")
        assert re.search(r"room: \w+.*See the 15 items", text_of(html))
        assert check_marks(library, [html])
    assert "None of its answers counts as" in page(library, "tab=analyse&pack=toy&run=right")
    assert "No pattern in its mistakes" in page(library, "tab=analyse&pack=toy&run=once")


def test_a_confusion_matrix_names_the_options_that_many_items_share(home):
    own = [choice_item(str(n), f"{n}a", (f"{n}a", f"{n}b")) for n in range(11, 31)]
    pack = pack_of(*(choice_item(str(n)) for n in range(1, 11)), *own)
    library = Library(stock(home, pack, run_of("m", ["calm"] * 10 + ["B"] * 20)))
    cells = [rows_of(chart)[0] for chart in charts(page(library, "tab=analyse&pack=toy&run=m"))]
    found = [(cell["reference"], cell["picked"], cell["count"]) for cell in cells]
    assert found == [("sad", "calm", 10), ("A", "B", 20)]


def test_a_page_across_benchmarks_cites_the_scores_that_it_shows(home):
    pack = dialogues().model_copy(update={"reported_metric": "f1"})
    library = Library(stock(home, pack, scoring("best", 38), scoring("next", 20)))

    def cited(link):
        return [unescape(each) for each in re.findall("<samp>(.*?)</samp>", page(library, link))]

    def signature(**settings):
        return library.results(Query("toy", **settings)).signature

    assert signature(metric="f1") in cited("tab=results")
    assert signature() not in cited("tab=results")
    assert cited("tab=profile&model=best") == [signature()]
    assert cited("tab=profile&model=best&model=next&metric=uar") == [signature(metric="uar")]


def test_a_restarted_app_draws_the_overview_without_opening_a_pack_that_is_unchanged(home):
    workspace = stock(home, dialogues(), scoring("best", 38))
    first = page(Library(workspace), "tab=results")
    restarted = Library(workspace)
    assert page(restarted, "tab=results") == first
    assert not any(map(restarted.has_scored, restarted.pack_folders()))

    write_run(workspace.own_runs("toy"), scoring("better", 40))
    assert overview(restarted).groups["Dialogue"][0].leader["run"] == "better"
    assert list(filter(restarted.has_scored, restarted.pack_folders())) == ["toy"]


def test_a_visitors_overview_never_has_the_owners_run_from_the_cache(starters, home):
    [item, *_] = starters.pack("starter-situations").items
    run = run_of("secret", [Answer(item=item.id, reply="A")])
    write_run(Workspace(home).own_runs("starter-situations"), run)

    def shows_it(audience):
        return "secret" in page(Library(Workspace(home), audience), "tab=results")

    sharing = VISITORS.sharing("starter-situations/secret")
    assert list(map(shows_it, [OWNER, VISITORS, sharing, VISITORS])) == [True, False, True, False]


def test_the_overview_saves_as_a_picture(starters):
    picture = Image.open(BytesIO(link_picture(starters, View(tab="results")))).convert("RGB")
    assert picture.width == 1200
    assert (0x0B, 0x6F, 0x68) in {colour for _, colour in picture.getcolors(10**6)}


def test_results_show_their_progress_at_first_and_keep_no_other_page_waiting(home, monkeypatch):
    library, may_score = Library(stock(home, dialogues(), scoring("good", 40))), Event()
    monkeypatch.setattr("emoeval.web.server.page_routes.PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr("emoeval.web.server.page_routes.overview", lambda _: may_score.wait(60))
    with client_of(library) as client:

        def results():
            return client.get("/emoeval/page/results", headers={"Emoeval-Polls": "1"}).text

        assert f"0 of {len(library.pack_folders())} benchmarks" in results()
        assert "data-item-id" in client.get("/emoeval/page/explore?pack=toy").text
        assert f"1 of {len(library.pack_folders())} benchmarks" in results()
        may_score.set()
        monkeypatch.setattr("emoeval.web.server.page_routes.PATIENCE_SECONDS", 60)
        assert "How well do AI models read people?" in results()


def test_a_leaderboard_explains_its_metrics_and_says_who_was_given_less(starters):
    text = text_of(page(starters, "tab=leaderboard&pack=starter-clips"))
    assert "UAR is the accuracy on each answer" in text
    assert "Face classifier (DINOv2) recorded It was given only the face" in text


def test_a_browser_checks_its_copy_of_a_script_so_that_an_upgrade_mixes_no_versions(starters):
    client, script = client_of(starters), "/emoeval/static/app.js"
    headers = client.get(script).headers
    assert headers["Cache-Control"] == "no-cache"
    assert client.get(script, headers={"If-None-Match": headers["ETag"]}).status_code == 304


def test_the_overview_gives_no_year_for_a_model_whose_release_is_unknown(home):
    page = client_of(Library(Workspace(home))).get("/emoeval/page/results").text
    assert ">Claude</a></p>" in page
    assert not re.search(r">Claude[^<]*</a> <small>20", page)
