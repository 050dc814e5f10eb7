import re
from random import Random

import altair as alt
import pandas as pd
import pytest

from emoeval.analysis.library import Library
from emoeval.records import Answer
from emoeval.skills import skill_tags
from emoeval.store.notes import Note
from emoeval.web.charts.chart_types import Axis, count_bars, heat_map
from emoeval.web.charts.vega import as_svg
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.leaderboard import leaderboard_page
from emoeval.web.pages.profile import profile_page
from emoeval.web.pages.selection import LOOKS, select
from emoeval.web.pages.view import View
from tests.examples import BASE, choice_item, pack_of, rated_item, run_of, stock
from tests.marks import charts, check_marks, rows_of

ODD = "a:b%3A, & ü"
SKILL = "text"
FEELINGS = "plain", "mixed", "masked"
FLAT = "Relieved: 2\nGuilty: 2\nProud: 2\nAnxious: 2"
REVISED = f"First pass scores:\n{FLAT}\n\nCritique: More.\n\nRevised scores:\n{BASE}"


def every_page(library, pack, by, run=""):
    yield leaderboard_page(library, View(pack=pack)).html
    yield leaderboard_page(library, View(pack=pack, by=by)).html
    for look in LOOKS:
        yield analyse_page(library, View(pack=pack, look=look, run=run)).html


def ragged(home, item, replies):
    """Runs that each lack other answers, with repeated samples, and notes on all sorts."""
    tags = [
        {"culture": "ab"[n % 2], "language": "English", "feeling": FEELINGS[n % 3]}
        | skill_tags(SKILL)
        for n in range(60)
    ]
    pack = pack_of(*(item(str(n), tags=each) for n, each in enumerate(tags)))
    replies = [*replies, "?", ""]
    runs = []
    for place, channels in enumerate([("words",), ("words", "voice"), ("voice",)]):
        lots = Random(place)
        answers = [
            Answer(item=str(n), sample=sample, reply=lots.choice(replies))
            for n in lots.sample(range(60), 48)
            for sample in range(2)
        ]
        answers[0] = answers[0].model_copy(update={"reply": None, "error": "503"})
        # The first two have one short name.
        model = ("one/m", "two/m", "culture")[place]
        runs.append(run_of(("a", "b", "culture")[place], answers, model=model, channels=channels))
    workspace = stock(home, pack, *runs, run_of("twin", runs[0].answers))
    for item_id, run in (("1", "a"), ("1", "b"), ("2", "gone"), ("gone", "a")):
        for note in (("error", run, "too literal"), ("star",), ("note", "", "Look again.")):
            workspace.notebook.write("toy", Note(item_id, *note))
    return Library(workspace)


@pytest.mark.parametrize("unreadable", ["zero", "drop"])
@pytest.mark.parametrize(
    ("item", "replies"), [(choice_item, "ABC"), (rated_item, [BASE, FLAT, REVISED])]
)
def test_marks_open_what_they_count_where_runs_lack_answers(home, item, replies, unreadable):
    library = ragged(home, item, replies)
    view = View(pack="toy", unreadable=unreadable, by="feeling", run="a", versus="b")
    pages = [
        leaderboard_page(library, view).html,
        *(analyse_page(library, view.changed(look=look)).html for look in LOOKS),
        profile_page(library, View(models=("one/m",))).html,
        profile_page(library, View(models=("one/m", "two/m"))).html,
        profile_page(library, View(show="fusion")).html,
    ]
    assert check_marks(library, pages) > 40
    assert "filter=scored:" in pages[-3]
    assert "filter=shared:" in pages[-2]
    assert "filter=same-miss:" in pages[3]
    cells = rows_of(charts(pages[0])[0])
    assert len({(row["name"], row["value"]) for row in cells}) == len(cells)
    for chart in (chart for page in pages[:-3] for chart in charts(page)):
        alt.LayerChart.from_dict(chart)


def test_the_filters_of_released_links_still_open(home):
    library = ragged(home, rated_item, [BASE, FLAT, REVISED])
    released = (
        *("tag:culture:a", "item:1", "label:Proud", "rated:a:7:7", "unread:a", "scored:a"),
        *("problem:a:failed", "revision:a:helped", "beats:a:b", "both-fail:a:b", "level:a:b"),
        *("alike:a:twin", "mean:0:100", "starred", "noted", "error:too literal"),
        *("run-error:too literal:a", "follows:a:voice"),
        *("backward", "suspect"),
    )
    for text in released:
        opened = select(library, View(pack="toy", filters=(text,)))
        assert (opened.notices, [*opened.filters]) == ([], [text])


def test_a_filter_of_another_kind_is_named_and_ignored(home):
    view = View(pack="toy", filters=("picked:a:answer:sad:sad",))
    opened = select(ragged(home, rated_item, [BASE, FLAT, REVISED]), view)
    assert opened.notices == ["'picked:a:answer:sad:sad' is not a filter of toy."]


def test_a_cell_counts_its_items_and_keeps_the_number_of_its_ratings(home):
    item = rated_item(reference={"Calm": 0, "Sad": 0, "Glad": 3, "Cross": 4})
    run = run_of("m", ["Calm: 0\nSad: 0\nGlad: 3\nCross: 4"])
    page = analyse_page(Library(stock(home, pack_of(item), run)), View(pack="toy", run="m")).html
    cell = rows_of(charts(page)[0])[0]
    assert (cell["reference"], cell["count"], cell["ratings"]) == (0, 1, 2)


def test_odd_names_survive_a_link(home):
    items = [
        choice_item(f"{n}{ODD}", ODD, (ODD, "x"), tags={ODD: f"{ODD}{n % 2}"}) for n in range(12)
    ]
    answers = [Answer(item=item.id, reply="B") for item in items]
    workspace = stock(home, pack_of(*items), run_of("m", answers, model=ODD))
    for run in ("m", "baseline-majority"):
        workspace.notebook.write("toy", Note(items[run == "m"].id, "error", run, ODD))
    library = Library(workspace)
    assert check_marks(library, every_page(library, "toy", ODD, "m")) > 10


@pytest.mark.parametrize(
    "runs",
    [[], [run_of("m", [])], [run_of("m", ["?"])], [run_of("m", [BASE]), run_of("n", [BASE, BASE])]],
)
@pytest.mark.parametrize("item", [rated_item, choice_item])
def test_pages_hold_up_with_next_to_no_data(home, item, runs):
    library = Library(stock(home, pack_of(item("1", tags={"t": "x"}), item("2")), *runs))
    for page in every_page(library, "toy", "t"):
        assert "<h2>" in page
        assert not re.search(r"\bnan\b", page, re.IGNORECASE)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (("tag:age:teen", "tag:age:child"), "13"),
        (("tag:age:teen", "tag:age:child", "starred"), "3"),
        (("beats:a:b",), "2"),
        (("error:too literal",), "1"),
        (("unread:b",), "2"),
        (("missed:b",), "2"),
        (("scored:a", "scored:c"), "1"),
        (("shared:a:c",), "1"),
    ],
)
def test_filters_on_one_thing_widen_and_others_narrow(home, filters, expected):
    ages = enumerate(("teen", "older", "child"), start=1)
    pack = pack_of(*(choice_item(str(n), tags={"age": age}) for n, age in ages))
    runs = run_of("a", ["sad"] * 3), run_of("b", ["sad", "?", "sad"]), run_of("c", ["sad"])
    workspace = stock(home, pack, *runs)
    workspace.notebook.write("toy", Note("3", "star"))
    workspace.notebook.write("toy", Note("1", "error", "a", "too literal"))
    chosen = select(Library(workspace), View(pack="toy", sort="order", filters=filters))
    assert "".join(item.id for item in chosen.items) == expected


@pytest.mark.parametrize("text", ["nonsense", "tag:age", "beats:a:gone", "mean:x:y", "starred:1"])
def test_a_bad_filter_is_named_and_dropped(home, text):
    library = Library(stock(home, pack_of(choice_item()), run_of("a", ["sad"])))
    chosen = select(library, View(pack="toy", filters=(text,)))
    [notice] = chosen.notices
    assert len(chosen.items) == 1
    assert notice.startswith(f"{text!r} is not a filter of toy.")


def test_an_axis_of_counts_names_each_number_once():
    tables = (pd.DataFrame([{"name": "a", "count": most, "link": ""}]) for most in range(1, 12))
    for drawn in as_svg([count_bars(table, "Answers") for table in tables]):
        axis = drawn.split("role-axis-label")[1].split("</g>")[0]
        labels = [int(label) for label in re.findall(r">(\d+)</text>", axis)]
        assert len(labels) > 1
        assert labels == sorted(set(labels))


def test_a_heat_maps_labels_slant_only_where_they_would_collide():
    names = ["angry", "fearful", "happy", "neutral", "sad", "surprised"]
    table = pd.DataFrame({"a": names, "b": names, "count": 1, "link": ""})
    wide = heat_map(table, Axis("a", None, names), Axis("b", None, names), "count")
    others = [each for each in wide["params"] if each["name"] != "WIDTH"]
    on_a_phone = wide | {"params": [*others, {"name": "WIDTH", "value": 336}]}
    assert ["rotate(45)" in drawn for drawn in as_svg([wide, on_a_phone])] == [False, True]


def test_explore_and_results_offer_the_same_tags_but_none_that_every_item_has(home):
    items = [choice_item(age, tags={"age": age, "place": "home"}) for age in ("teen", "adult")]
    library = Library(stock(home, pack_of(*items), run_of("a", [Answer(item="teen", reply="A")])))
    view = View(pack="toy")
    in_results = re.findall(r'<option value="(tag:[^"]*)"', leaderboard_page(library, view).html)
    in_explore = [text for text in select(library, view).offered_filters() if "tag:" in text]
    assert in_results == in_explore == ["tag:age:adult", "tag:age:teen"]
