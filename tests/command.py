"""Run emoeval as its users do."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

COMMAND = [sys.executable, "-m", "emoeval"]
START_SECONDS = 120


def emoeval(*arguments, stdin=b"", home=None):
    environment = os.environ | ({"EMOEVAL_HOME": str(home)} if home else {})
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, env=environment
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def emoeval_json(*arguments, **options):
    done = emoeval(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, command=COMMAND, cwd=None, options=(), output=None, port=None, **environment):
    """The app in a process of its own. Yields the process, with its address as `url`."""
    port = port or free_port()
    arguments = [*command, "--port", str(port), "--no-browser", *options]
    environment = os.environ | {"EMOEVAL_HOME": str(home)} | environment
    with listening(arguments, port, env=environment, cwd=cwd, stdout=output) as process:
        yield process


@contextmanager
def listening(arguments, port, **options):
    """A process, once it answers on the port."""
    process = subprocess.Popen(arguments, **options)
    process.url = f"http://127.0.0.1:{port}"
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(process.url):
            assert process.poll() is None, "the app stopped"
            assert time.monotonic() < deadline, "the app did not start"
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def client_of(library, public=False, on_space=False, host="127.0.0.1"):
    """The app's own routes, in this process. Where it is public, the client is a visitor."""
    from fastapi import FastAPI
    from fastapi.testclient import TestClient
    from starlette.middleware import Middleware

    from emoeval.ui.data_routes import data_routes
    from emoeval.ui.gate import Gate
    from emoeval.ui.room_routes import room_routes
    from emoeval.ui.routes import routes

    gate = Middleware(Gate, library, "key" if public else "", on_space)
    app = FastAPI(
        routes=routes(library) + room_routes(library, host) + data_routes(), middleware=[gate]
    )
    return TestClient(app, "http://localhost", client=("127.0.0.1", 50000))
