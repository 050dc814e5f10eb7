from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.sources.install import download_size, install, read_pins
from emoeval.store.workspace import Workspace
from tests.command import client_of, emoeval, free_port

SPOILT = "sarcasm_data.json"


class Mirror(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.path.endswith(SPOILT) and self.server.faults and self.server.faults.pop()
        if self.server.retry_after:
            self.send_response(429)
            self.send_header("Retry-After", self.server.retry_after)
            return self.end_headers()
        if not fault:
            return super().do_GET()
        if fault == "limited":
            self.send_response(429)
            self.send_header("Retry-After", "0")
            return self.end_headers()
        if isinstance(fault, int):
            return self.send_error(fault)
        content = Path(self.translate_path(self.path)).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        return self.wfile.write(content[:1000] if fault == "cut" else content.swapcase())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(mirror, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=mirror)) as server:
        server.asked, server.faults, server.retry_after = [], [], ""
        monkeypatch.setenv("EMOEVAL_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "Check the connection"),
        ("altered", "wrong checksum"),
        (404, "404"),
        (503, "503"),
    ],
)
def test_a_bad_download_leaves_no_pack_and_a_second_try_mends_it(server, fault, message):
    server.faults = [fault] * 3
    with pytest.raises(EmoevalError, match=f"{SPOILT}.*{message}"):
        install(Workspace(), "mustard", lambda size: None)
    assert "mustard" not in Workspace().pack_folders()

    kept = {path for path in server.asked if not path.endswith(SPOILT)}
    server.asked, server.faults, arrived = [], [], []
    install(Workspace(), "mustard", arrived.append)
    assert not kept & set(server.asked)
    assert len(kept) + len(server.asked) == 5
    assert sum(arrived) == download_size("mustard")
    assert len(Workspace().run_files("mustard")) == 5


@pytest.mark.parametrize("faults", [("cut", 503), ("limited",)])
def test_a_passing_fault_is_tried_again(server, faults):
    server.faults = list(faults)
    install(Workspace(), "mustard", lambda size: None)
    assert "mustard" in Workspace().pack_folders()


@pytest.mark.parametrize(("retry_after", "minutes"), [("0", 30), ("590", 10)])
def test_a_lasting_rate_limit_stops_every_pack_and_says_when_to_try_again(
    server, retry_after, minutes
):
    server.retry_after = retry_after
    done = emoeval("get", "mustard", "java-sed", "oasis")
    assert done.returncode == 1
    assert done.stderr.count(f"Try again in {minutes} minutes") == 1
    assert "emoeval get mustard java-sed oasis" in done.stderr
    assert {path.lstrip("/") for path in server.asked} <= {
        str(x.name) for x in read_pins("mustard")
    }


@pytest.mark.parametrize("origin", ["http://127.0.0.1:{port}", "{folder}/nowhere"])
def test_a_mirror_that_is_not_there_gives_advice_and_no_traceback(origin, monkeypatch, tmp_path):
    monkeypatch.setenv("EMOEVAL_MIRROR", origin.format(port=free_port(), folder=tmp_path))
    done = emoeval("get", "mustard")
    assert done.returncode == 1
    assert "EMOEVAL_MIRROR" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("face", ["command", "app"])
def test_a_pack_is_scored_as_it_is_got_so_that_no_page_waits(mirror, face):
    workspace = Workspace()
    if face == "app":
        client_of(Library(workspace)).post("/emoeval/data/get", json={"pack": "sage"})
    else:
        emoeval("get", "sage")
    assert [path.stem for path in (workspace.cache / "summaries").iterdir()] == ["sage"]
