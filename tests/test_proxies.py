"""Whatever reaches the network follows the user's proxy, or says in a line why it could not."""

import os
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import PIPE
from threading import Thread
from urllib.parse import urlsplit

import pytest

from tests.command import emoeval, free_port, listening
from tests.hub.material import files_in, kitchen
from tests.hub.mock_hub import MockHub
from tests.mock_endpoint import MockEndpoint
from tests.mock_proxy import ELSEWHERE, MockProxy

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(params=["endpoint", "download", "hub"])
def reach(request, monkeypatch, tmp_path):
    """Runs a command that needs a service, given the service's host."""

    def command(variable, port, *arguments, path=""):
        def run(host):
            monkeypatch.setenv(variable, f"http://{host}:{port}{path}")
            return emoeval(*arguments, process=True)

        return run

    if request.param == "endpoint":
        with MockEndpoint() as mock:
            arguments = ("run", "starter-dialogues", "--model", "m", "--limit", 1)
            yield command("OPENAI_BASE_URL", urlsplit(mock.url).port, *arguments, path="/v1")
    elif request.param == "download":
        files = partial(SimpleHTTPRequestHandler, directory=request.getfixturevalue("mirror"))
        with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield command("EMOEVAL_MIRROR", server.server_port, "get", "mustard")
            server.shutdown()
    else:
        settings = {"HF_TOKEN": "hf_ada", "HF_HOME": tmp_path / "hf", "HF_HUB_OFFLINE": 0}
        for name, value in (settings | {"HF_HUB_DISABLE_TELEMETRY": 1}).items():
            monkeypatch.setenv(name, str(value))
        own = kitchen(tmp_path / "ada").home
        files = {path.relative_to(own).as_posix(): held for path, held in files_in(own).items()}
        with MockHub() as hub:
            hub.put("datasets/ada/data", files)
            yield command("HF_ENDPOINT", hub.server_port, "pull", "ada/data")


@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks")])
def test_another_machine_is_reached_through_the_proxy(reach, monkeypatch, variable, scheme):
    with MockProxy(scheme) as proxy:
        monkeypatch.setenv(variable, f"{scheme}://{proxy.place}/")
        done = reach(ELSEWHERE)
    assert done.returncode == 0, done.stderr
    assert proxy.hosts == {ELSEWHERE}


def test_this_machine_is_reached_without_the_proxy(reach, monkeypatch):
    with MockProxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.place)
        monkeypatch.setenv("NO_PROXY", "[::1], fd00::/8")
        done = reach("127.0.0.1")
    assert done.returncode == 0, done.stderr
    assert not proxy.hosts


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_proxy_that_does_not_work_is_named_without_its_password(reach, monkeypatch, scheme):
    with MockProxy("http") as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://ada:opensesame@{proxy.place}")
        done = reach(ELSEWHERE)
    told = f"through the proxy at {proxy.place}" if scheme == "socks5" else "ALL_PROXY must look"
    assert done.returncode == 1
    assert told in done.stderr
    assert "Traceback" not in done.stderr
    assert "opensesame" not in done.stderr + done.stdout


@pytest.mark.parametrize("as_space", [False, True])
def test_the_app_starts_without_calling_the_proxy(as_space):
    with MockProxy() as web, MockProxy("socks") as socks:
        proxies = {"HTTP_PROXY": f"http://{web.place}", "ALL_PROXY": f"socks://{socks.place}"}
        port = free_port()
        environment = os.environ | proxies | {"GRADIO_SERVER_PORT": str(port)}
        arguments = [ROOT / "app.py"] if as_space else ["-m", "emoeval", "--no-browser"]
        with listening([sys.executable, *arguments], port, env=environment, stdout=PIPE) as app:
            assert app.url in app.stdout.readline().decode()
    assert not web.hosts | socks.hosts
