import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from emoeval.hub import on_space
from emoeval.hub.on_space import download_space_packs
from emoeval.sources.install import read_pins
from emoeval.store.workspace import Workspace


@pytest.fixture
def start(home, monkeypatch, capsys):
    """Returns the packs that were installed, and the log."""

    def run(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        download_space_packs(Workspace(home))
        for thread in threading.enumerate():
            if thread.name == "space-packs":
                thread.join()
        return [pack.name for pack in home.glob("packs/*")], capsys.readouterr().err.splitlines()

    return run


def test_off_a_space_nothing_is_downloaded(start):
    assert start(EMOEVAL_PACKS="taarof") == ([], [])


def test_a_space_tries_two_packs_unless_told_otherwise(start, tmp_path):
    _, log = start(SPACE_ID="ada/demo", EMOEVAL_MIRROR=tmp_path / "down")
    assert [line.split()[1] for line in log] == ["java-sed", "eq-bench"]
    assert start(EMOEVAL_PACKS="") == ([], [])


def test_no_refusal_or_failure_stops_the_next_pack(start, mirror, tmp_path):
    for pin in read_pins("taarof"):
        (tmp_path / pin.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(mirror / pin.name, tmp_path / pin.name)
    names = "ravdess, eq-bnch,eq-bench taarof"
    packs, log = start(SPACE_ID="ada/demo", EMOEVAL_MIRROR=tmp_path, EMOEVAL_PACKS=names)
    assert packs == ["taarof"]
    reasons = ("CC BY-NC-SA 4.0", "Nearest: eq-bench", "Could not read", "taarof is installed")
    for reason, line in zip(reasons, log, strict=True):
        assert reason in line
    assert start()[1][-1] == "EMOEVAL_PACKS: taarof is already here."


def test_a_download_that_fails_is_tried_again_later(start, mirror, monkeypatch):
    monkeypatch.setattr(on_space, "RETRY_MINUTES", (0.001,))
    monkeypatch.setattr("emoeval.sources.install.ATTEMPTS", 1)
    refusals = [503]

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(refusals.pop()) if refusals else super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        packs, log = start(SPACE_ID="ada/demo", EMOEVAL_MIRROR=address, EMOEVAL_PACKS="taarof")
        server.shutdown()
    assert packs == ["taarof"]
    assert any("tried again" in line for line in log)
