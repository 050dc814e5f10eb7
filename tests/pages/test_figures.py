import json
import re

import altair as alt
import pandas as pd
import pytest

from emoeval.analysis.library import Library
from emoeval.charts.pictures import as_svg
from emoeval.charts.rows import counts
from emoeval.pages.analyse import analyse_page
from emoeval.pages.leaderboard import leaderboard_page
from emoeval.pages.selection import LOOKS, select
from emoeval.pages.view import View
from emoeval.records import Answer
from emoeval.store.notes import Note
from tests.examples import BASE, choice_item, pack_of, rated_item, run_of, stock

ODD = "a:b%3A, & ü"


def charts(page):
    return [json.loads(text) for text in re.findall(r'application/json">(.*?)</script>', page)]


def every_page(library, pack, by, run=""):
    yield leaderboard_page(library, View(pack=pack))
    yield leaderboard_page(library, View(pack=pack, by=by))
    for look in LOOKS:
        yield analyse_page(library, View(pack=pack, look=look, run=run))


def check_marks(library, pages):
    """Each mark's link opens items, and as many as the mark says that it stands for."""
    checked = 0
    for chart in (chart for page in pages for chart in charts(page)):
        alt.LayerChart.from_dict(chart)
        rows = chart["datasets"][chart["data"]["name"]]
        for row in rows[:: 1 + len(rows) // 25]:
            opened = select(library, View.parse(row["link"]))
            assert (opened.view.tab, opened.notices) == ("explore", [])
            if "item" in row:
                assert row["item"] in [item.id for item in opened.items]
            elif "rating" in row:  # an item may have two ratings in one cell
                assert row["count"] / 4 <= len(opened.items) <= row["count"]
            elif "count" in row:
                assert len(opened.items) == row["count"]
            elif "items" in row:
                assert len(opened.items) >= row["items"] > 0
            checked += 1
    return checked


@pytest.mark.parametrize(
    ("pack", "by", "run"),
    [
        ("eq-bench", "length", "gemini-pro"),
        ("mustard", "show", "Qwen2-7B-Instruct"),
        ("java-sed", "actor", ""),
    ],
)
def test_each_mark_opens_its_items(stocked, pack, by, run):
    library = Library(stocked)
    assert check_marks(library, every_page(library, pack, by, run)) > 50


def test_odd_names_survive_a_link(home):
    items = [
        choice_item(f"{n}{ODD}", ODD, (ODD, "x"), tags={ODD: f"{ODD}{n % 2}"}) for n in range(12)
    ]
    answers = [Answer(item=item.id, reply="B") for item in items]
    workspace = stock(home, pack_of(*items), run_of("m", answers, model=ODD))
    for run in ("m", "baseline-majority"):
        workspace.notebook.write("toy", Note(items[run == "m"].id, "error", run, ODD))
    library = Library(workspace)
    assert check_marks(library, every_page(library, "toy", ODD, "m")) > 20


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
    ],
)
def test_filters_on_one_thing_widen_and_others_narrow(home, filters, expected):
    ages = enumerate(("teen", "older", "child"), start=1)
    pack = pack_of(*(choice_item(str(n), tags={"age": age}) for n, age in ages))
    workspace = stock(home, pack, run_of("a", ["sad"] * 3), run_of("b", ["sad", "?", "sad"]))
    workspace.notebook.write("toy", Note("3", "star"))
    workspace.notebook.write("toy", Note("1", "error", "a", "too literal"))
    chosen = select(Library(workspace), View(pack="toy", sort="order", filters=filters))
    assert "".join(item.id for item in chosen.items) == expected


@pytest.mark.parametrize("text", ["nonsense", "tag:age", "beats:a:gone", "mean:x:y", "starred:1"])
def test_a_bad_filter_is_named_and_dropped(home, text):
    library = Library(stock(home, pack_of(choice_item()), run_of("a", ["sad"])))
    chosen = select(library, View(pack="toy", filters=(text,)))
    assert (len(chosen.items), chosen.notices) == (1, [f"{text!r} is not a filter of toy."])


def test_an_axis_of_counts_names_each_number_once():
    tables = (pd.DataFrame([{"name": "a", "count": most, "link": ""}]) for most in range(1, 12))
    for drawn in as_svg([counts(table, "Answers") for table in tables]):
        axis = drawn.split("role-axis-label")[1].split("</g>")[0]
        labels = [int(label) for label in re.findall(r">(\d+)</text>", axis)]
        assert len(labels) > 1
        assert labels == sorted(set(labels))
