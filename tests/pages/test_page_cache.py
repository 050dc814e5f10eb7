import asyncio
import gc
import subprocess
import sys
import weakref
from threading import Thread

import pytest

from emoeval.analysis.library import Library
from emoeval.store.notes import Note
from emoeval.store.run_files import write_run
from emoeval.web.pages.page import Page
from emoeval.web.server import slow_work
from emoeval.web.server.page_routes import PAGES
from tests.command import client_of
from tests.examples import choice_item, pack_of, run_of, stock

PACK = pack_of(choice_item())


def test_a_page_follows_its_runs_and_notes_and_keeps_notes_from_visitors(home):
    workspace = stock(home, PACK, run_of("m", ["So calm, I think."]))
    client, address = client_of(Library(workspace), public=True), "/emoeval/page/explore?pack=toy"
    client.get("/emoeval/owner?key=key", follow_redirects=False)
    assert ", I think." in client.get(address).text
    write_run(workspace.own_runs("toy"), run_of("m", ["So calm, I reckon."]))
    assert ", I reckon." in client.get(address).text
    workspace.notebook.write("toy", Note("1", "note", text="Look again"))
    assert "Look again" in client.get(address).text
    client.cookies.clear()
    assert "Look again" not in client.get(address).text


def test_the_profile_follows_a_new_run_and_lets_go_of_the_old_scores(home):
    library = Library(stock(home, PACK))
    client, address = client_of(library), "/emoeval/page/profile?show=metrics&model=newcomer"
    assert "There is no model" in client.get(address).text
    old = weakref.ref(library.results("toy"))
    write_run(library.workspace.own_runs("toy"), run_of("newcomer", ["sad"]))
    assert "There is no model" not in client.get(address).text
    gc.collect()
    assert old() is None


def test_no_page_is_drawn_on_the_event_loop(home, monkeypatch):
    def draw(library, view):
        with pytest.raises(RuntimeError, match="no running event loop"):
            asyncio.get_running_loop()
        drawn.append(view.item)
        return Page("a page", None, ())

    drawn, client = [], client_of(Library(stock(home, PACK)))
    monkeypatch.setitem(PAGES, "explore", draw)
    for item in "1213":
        assert client.get(f"/emoeval/page/explore?item={item}").text == "a page"
    assert drawn == ["1", "2", "3"]


def test_the_first_item_waits_for_neither_charts_nor_statistics():
    script = (
        "import sys; from emoeval.web.pages import analyse, explore, leaderboard, profile;"
        "from emoeval.store.workspace import Workspace;"
        "explore.item_page(explore.Library(Workspace()), explore.View()); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not {b"altair", b"scipy.special"} & set(done.stdout.split())


def test_a_view_of_all_packs_is_drawn_once_for_each_audience(home, monkeypatch):
    def draw(library, view):
        drawn.append(library.audience.is_owner)
        return Page("a page", None, ())

    drawn, workspace = [], stock(home, PACK)
    client = client_of(Library(workspace), public=True)
    monkeypatch.setitem(PAGES, "results", draw)
    for headers in ({"cookie": "emoeval-owner=key"}, {}) * 2:
        assert client.get("/emoeval/page/results", headers=headers).text == "a page"
    assert drawn == [True, False]


def _work_beside_a_page(seconds):
    """Whether slow work ends within this time while a crowd's last page is still being drawn."""
    for _ in range(slow_work.CROWD_PAGES):
        with slow_work.pausing_slow_work():
            pass
    work = Thread(target=slow_work.at_low_priority, args=[lambda: None], daemon=True)
    with slow_work.pausing_slow_work():
        work.start()
        work.join(seconds)
        has_ended = not work.is_alive()
    work.join(60)
    assert not work.is_alive()
    return has_ended


def test_in_a_crowd_slow_work_waits_for_a_page_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(slow_work, "CROWD_SECONDS", 600)
    monkeypatch.setattr(slow_work, "LONGEST_PAUSE", 600)
    assert not _work_beside_a_page(0.1)
    monkeypatch.setattr(slow_work, "LONGEST_PAUSE", 0.01)
    assert _work_beside_a_page(60)
