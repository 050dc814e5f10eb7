"""Large inputs and crowds meet a stated limit."""

import subprocess
import sys
import threading

import anyio
import av
import pytest
from fastapi.responses import Response

from emoeval import resources
from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.exports import report
from emoeval.imports import limits
from emoeval.imports.importer import import_files
from emoeval.media import for_models
from emoeval.media.conversion import write_for_browsers
from emoeval.store.workspace import Workspace
from emoeval.web.pages.explore import opening_page
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View
from emoeval.web.server.file_routes import MOST_WAITING, ExportQueue
from tests.command import COMMAND
from tests.live.material import write_clip

COLUMNS = ",".join(f"feature{number}x" for number in range(1001))
MODELS = "".join(f"1,sad,model-{number}\n" for number in range(1001))
NOTE_HEADER = "pack,item,kind,run,text"


def test_past_a_short_queue_an_export_is_told_to_wait():
    heavy, statuses, go_on = ExportQueue(), [], threading.Event()

    async def ask():
        statuses.append((await heavy.do(lambda: go_on.wait() and Response())).status_code)
        go_on.set()

    async def crowd():
        async with anyio.create_task_group() as group:
            for _ in range(MOST_WAITING + 2):
                group.start_soon(ask)

    anyio.run(crowd)
    assert statuses == [503] + [200] * (MOST_WAITING + 1)


def test_a_report_says_which_clips_it_left_out(monkeypatch):
    monkeypatch.setattr(report, "MOST_MEDIA_BYTES", 1)
    selection = select(Library(Workspace()), View(pack="starter-voices"))
    page = report.items_as_html(selection, selection.items[:2])
    assert "2 clips had to be left out" in page
    assert ("data:audio" in page, "data:image/svg" in page) == (False, True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce `ulimit -v`")
def test_under_a_limit_on_addresses_a_report_comes_without_charts_and_says_so(tmp_path):
    export = [*COMMAND, "export", "starter-dialogues", "--out", tmp_path / "report.html"]
    limited = ["sh", "-c", 'ulimit -v 8000000 && exec "$@"', "sh", *export]
    done = subprocess.run(limited, capture_output=True, text=True, cwd=resources.ROOT)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ulimit -v" in done.stderr
    assert "The charts could not be drawn" in page
    assert 'class="item"' in page


def test_a_request_refuses_too_long_a_sound(tmp_path, monkeypatch):
    monkeypatch.setattr(for_models, "MOST_MINUTES_SENT", 0.001)
    with pytest.raises(EmoevalError, match="that a request may hold"):
        for_models.sound(write_clip(tmp_path / "a.wav", audio="pcm_s16le"))


def test_h264_in_matroska_is_only_repackaged(tmp_path):
    def packets(path):
        with av.open(str(path)) as clip:
            return [bytes(packet) for packet in clip.demux(video=0) if packet.size]

    write_for_browsers(
        source := write_clip(tmp_path / "a.mkv", "h264", "aac"), copy := tmp_path / "a.mp4"
    )
    # The first frame loses the encoder's notes.
    assert packets(source)[0].endswith(packets(copy)[0])
    assert packets(copy)[1:] == packets(source)[1:]


@pytest.mark.parametrize(
    ("name", "text", "limit", "cause"),
    [
        ("a.json", '[{"text": "%s"}]' % ("a" * 2000), "JSON_BYTES", "over the limit"),
        ("a.json", "[%s{}]" % ("{}," * 2000), "JSON_VALUES", "JSON objects"),
        ("a.csv", f"text,reference\n{'a' * 2000},b\n", "CELL_BYTES", "line 2: its text"),
        ("a.csv", "text,reference\n" + "a,b\n" * 501, "CELLS", "1,000 cells"),
        ("a.csv", "text,reference\n" + "a,b\nc,d\n" * 501, "ITEMS", "1,000 items"),
        ("a.csv", "text,reference\n" + "a,b\nc,d\n" * 251, "OPTIONS", "1,000 options"),
        ("a.csv", f"text,reference,{COLUMNS}\na,b\nc,d\n", "TAG_COLUMNS", "1,000 tag columns"),
        ("a.csv", "text,reference,x,y\n" + "a,b,1,2\nc,d,3,4\n" * 251, "TAGS", "1,000 tags"),
        ("a.csv", "text,reference\n" + "a,0.5\nb,9\n" * 51, "OPTIONS", "1,000 random guesses"),
        ("a.csv", "text,reference\n" + "a,0.5\n" * 1001, "LABELS", "1,000 ratings"),
        ("a.csv", "item,reply\n" + "1,sad\n" * 251, "CHARACTERS", "1,000 characters"),
        ("a.csv", f"item,reply,model\n{MODELS}", "RUNS", "1,000 runs"),
        ("a.csv", f"{NOTE_HEADER}\ntoy,1,note,,{'a' * 100_001}\n", "ROWS", "100,000 characters"),
    ],
    ids=[
        "array",
        "values",
        "cell",
        "cells",
        "items",
        "options",
        "tag columns",
        "tags",
        "points",
        "ratings",
        "characters",
        "runs",
        "note",
    ],
)
def test_too_large_an_import_is_refused(tmp_path, monkeypatch, name, text, limit, cause):
    monkeypatch.setattr(limits, limit, 1000)
    (tmp_path / name).write_text(text)
    with pytest.raises(EmoevalError, match=cause):
        import_files(Workspace(), [tmp_path / name])


def test_the_limit_on_rows_holds_for_all_the_files_of_an_import(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("item,reply\n1,sad\n2,sad\n")
    with pytest.raises(EmoevalError, match=r"Together .* 3 rows"):
        import_files(Workspace(), [tmp_path / "a.csv", tmp_path / "b.csv"])


def test_an_item_and_progress_are_shown_before_any_run_is_scored():
    library = Library(Workspace())
    page = opening_page(library, View(pack="starter-dialogues"))
    assert "0 of " in page
    assert not library.is_open("starter-dialogues")
