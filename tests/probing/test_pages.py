import time

import pytest

import emoeval
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.media.contents import contents
from emoeval.media.for_models import pictures, sound
from emoeval.records import Survey
from emoeval.store.workspace import Workspace
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.change_grid import grid_columns, people_by_change, stored_rows
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.own_item import Subject, edited_subject
from emoeval.web.pages.view import View
from tests.command import client_of
from tests.marks import check_marks
from tests.mock_endpoint import MockEndpoint
from tests.probing.material import TONES, listens, loudest_frequency
from tests.probing.test_changes import levels_of


@pytest.fixture
def library(acted):
    return Library(Workspace())


def test_the_grid_marks_just_the_answers_that_flipped_and_is_hidden_from_a_guesser(library, acted):
    emoeval.probe("acted", listens, limit=1)
    [cells] = stored_rows(library.results("acted"), acted.items[0])
    flipped = {change for change, cell in cells.items() if cell.has_flipped}
    assert flipped == {"face-only", "silence", "muffled", "other-voice", "question-only"}
    view = View(pack="acted", item=acted.items[0].id, show="changes")
    assert item_page(library, view).html.count('class="flipped"') == 5
    assert "change-grid" not in item_page(library, view.changed(blind="1")).html


def test_each_column_serves_its_own_clip(library, acted):
    client, served = client_of(library), {}
    for column in grid_columns(library.results("acted"), acted.items[0]):
        if column.clip_url:
            served[column.change] = client.get(f"/{column.clip_url}").content
    assert served[""] == served["again"] == served["shuffled"]
    assert (len(served), len(set(served.values()))) == (8, 6)
    for query in ("item=0-0&change=question-only", "item=0-0&change=none", "item=9&change="):
        assert client.get(f"/emoeval/changed/acted?{query}").status_code == 404


def test_peoples_votes_by_channel_are_a_row(acted):
    tallies = {("face", "voice"): (7, 3), ("face",): (6, 4), ("voice",): (1, 9)}
    surveys = tuple(
        Survey(channels=channels, votes={"sad": sad, "calm": calm}, right="sad")
        for channels, (sad, calm) in tallies.items()
    )
    assert people_by_change(acted.items[0].model_copy(update={"surveys": surveys})) == {
        "": (["sad"], 7, 10, False),
        "face-only": (["sad"], 6, 10, False),
        "voice-only": (["calm"], 9, 10, True),
    }


def test_a_recorded_voice_goes_under_the_items_own_face(library, acted, tmp_path):
    item, media = acted.items[0], library.media("acted")
    (recording := tmp_path / "mine.wav").write_bytes(sound(media.of(acted.items[2])))
    subject = Subject(acted, item, media.of(item))
    edited = edited_subject(subject, "", recording, tmp_path)
    assert (contents(edited.clip), edited.keyed) == (("video", True), False)
    assert pictures(edited.clip, 1) == pictures(subject.clip, 1)
    assert loudest_frequency(levels_of(sound(edited.clip))) == pytest.approx(TONES[2], abs=5)
    with pytest.raises(EmoevalError, match="Change the line"):
        edited_subject(subject, " ", None, tmp_path)


def test_the_app_counts_a_probes_requests_and_then_shows_its_verdict(library):
    client = client_of(library)
    with MockEndpoint(lambda asked: "A") as mock:
        form = {"task": "probe", "pack": "acted", "models": ["m"], "base_url": mock.url}
        form |= {"channels": ["face"], "options": {"subset": "12"}}
        assert client.post("/emoeval/form/count", json=form).json().startswith("48 requests to m")
        assert not library.run_files("acted")
        client.post("/emoeval/jobs", json=form)
        while 'data-state="ended"' not in (jobs := client.get("/emoeval/jobs").text):
            time.sleep(0.05)
    sentence = "With the options in another order, its answer changes on 12 of 12 items"
    assert sentence in jobs
    page = analyse_page(library, View(pack="acted", look="probe")).html
    assert sentence in page
    assert check_marks(library, [page]) >= 3
