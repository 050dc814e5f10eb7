import asyncio
from threading import current_thread, main_thread

import pytest

from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.library import Library
from emoeval.store.run_files import write_run
from emoeval.ui import promptly
from tests.examples import BASE, pack_of, rated_item, run_of, stock


def test_work_stays_on_the_event_loop_only_while_it_proves_quick(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(promptly, "thread_time", lambda: clock[0])
    monkeypatch.setattr(promptly, "monotonic", lambda: clock[0])

    def on_loop(seconds):
        def work():
            clock[0] += seconds
            return current_thread() is main_thread()

        return asyncio.run(promptly.promptly("test", work))

    assert [on_loop(each) for each in (2, 0, 0, 2, 0, 0)] == [False, False, True, True, False, True]
    clock[0] += 60
    assert not on_loop(0)


@pytest.fixture
def library(home, monkeypatch):
    """With the clocks stopped, so that all work proves quick and stays trusted."""
    monkeypatch.setattr(promptly, "thread_time", lambda: 0)
    monkeypatch.setattr(promptly, "monotonic", lambda: 0)
    return Library(stock(home, pack_of(rated_item("1")), run_of("first", [BASE])))


def test_a_pack_that_changed_is_read_again_off_the_event_loop(home, library):
    def open_pack():
        return len(library.results("toy").respondents), current_thread() is main_thread()

    def twice():
        return [asyncio.run(promptly.promptly(home, open_pack)) for _ in range(2)]

    assert twice() == [(1, False), (1, True)]
    write_run(library.workspace.own_runs("toy"), run_of("second", [BASE]))
    assert twice() == [(2, False), (2, True)]


def test_figures_of_results_that_another_page_read_are_made_off_the_loop(home, library):
    def rank():
        leaderboard(library.results("toy"))
        return current_thread() is main_thread()

    assert [asyncio.run(promptly.promptly(home, rank)) for _ in range(2)] == [False, True]
    write_run(library.workspace.own_runs("toy"), run_of("second", [BASE]))
    library.results("toy")
    assert not asyncio.run(promptly.promptly(home, rank))
