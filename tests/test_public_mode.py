"""Each rule of public mode, tried by plain HTTP on a running app."""

import json
import re
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from secrets import token_hex

import httpx
import pytest
from fastapi.testclient import TestClient
from gradio_client import Client
from gradio_client.exceptions import AppError

from emoeval import resources
from emoeval.analysis.library import Library
from emoeval.asking.allowance import Allowance, Budget, check_visitors_limits
from emoeval.asking.services import PRESETS
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError
from emoeval.store.notes import Note
from emoeval.store.pack_files import read_pack
from emoeval.store.workspace import Workspace
from emoeval.web.server import gate
from emoeval.web.server.tasks import TASKS
from tests.command import client_of, emoeval, emoeval_json, free_port, serving
from tests.examples import choice_item, pack_of, stock
from tests.mock_endpoint import MockEndpoint, error
from tests.needs import need_package

pytestmark = pytest.mark.slow

CLIPS = read_pack(resources.PACKS / "starter-clips")
ITEM = CLIPS.items[0]
CLIP = resources.PACKS / "starter-clips" / "media" / ITEM.media.file
ADDRESS = f"?pack=starter-clips&item={ITEM.id}"
OWNERS_KEY, VISITORS_KEY = "sk-owner-0123456789", "sk-visitor-0123456789"
BUDGET = 3
OWN_ITEM = {"task": "own", "question": "How does she feel?", "answers": "glad, sad"}


class Browser:
    """Calls the handlers as the page does, with no regard for which controls are hidden."""

    def __init__(self, app):
        self.http = httpx.Client(base_url=app.url, trust_env=False, timeout=60)
        self.config = self.http.get("/config").json()
        self.session = token_hex(8)
        self.form = {"task": "item", "address": ADDRESS, "channels": ["face", "voice", "words"]}
        self.handlers = [each for each in self.config["dependencies"] if each["backend_fn"]]
        self.controls = {each["id"]: each["props"] for each in self.config["components"]}

    def join(self, handler, given):
        props = (self.controls[each] for each in handler["inputs"])
        data = [
            given.get(each.get("elem_id") or each.get("label"), each.get("value")) for each in props
        ]
        event = {"form": self.form | given.get("form", {}), "number": 1, "whole": True}
        body = {"fn_index": handler["id"], "session_hash": self.session, "event_data": event}
        route = "queue/join" if handler["queue"] else "run/predict"
        return self.http.post(f"/gradio_api/{route}", json=body | {"data": data})

    def call(self, handler, given):
        """All that the server says back."""
        if isinstance(handler, str):
            handler = next(each for each in self.handlers if each["api_name"] == handler)
        response = self.join(handler, given)
        if response.is_success and handler["queue"]:
            response = self.http.get(f"/gradio_api/queue/data?session_hash={self.session}")
        return response.text

    def ask(self, url, *models, clip=None, **fields):
        form = {"base_url": url, "models": models} | fields
        return self.call("ask", {"form": form, "own-clip": clip})

    def list_models(self, url, key=""):
        return self.http.post("/emoeval/form/models", json={"base_url": url, "key": key}).text

    def upload(self, content):
        return self.http.post("/gradio_api/upload", files={"files": ("clip.mp4", content)})


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home, log = tmp_path_factory.mktemp("public"), tmp_path_factory.mktemp("log") / "terminal"
    Workspace(home).notebook.write("starter-clips", Note(ITEM.id, "note", text="owner’s secret"))
    (home / "runs" / "starter-clips").mkdir(parents=True)
    (home / "runs" / "starter-clips" / "torn.jsonl").write_text("{")
    with MockEndpoint() as allowed, MockEndpoint() as other, log.open("w") as terminal:
        settings = {"EMOEVAL_ALLOW": allowed.url, "EMOEVAL_LEND": "lent"}
        settings |= {"EMOEVAL_KEY_ENV": "OPENAI_API_KEY"}
        settings |= {"EMOEVAL_BUDGET": str(BUDGET), "OPENAI_API_KEY": OWNERS_KEY}
        settings |= {"EMOEVAL_MIRROR": str(home / "none"), "OPENAI_BASE_URL": other.url}
        with serving(home, options=["--public"], output=terminal, **settings) as process:
            process.home, process.allowed, process.other, process.log = home, allowed, other, log
            yield process


@pytest.fixture
def visitor(app):
    for mock in (app.allowed, app.other):
        mock.asked, mock.fetched = [], []
    return Browser(app)


def stored(home):
    files = (path for path in home.rglob("*") if path.is_file())
    return {
        path: path.read_bytes() for path in files if "cache" not in path.relative_to(home).parts
    }


def test_no_handler_lets_a_visitor_change_the_workspace_or_use_the_owners_key(app, visitor):
    form = {"base_url": app.other.url, "models": ["m"], "pack": "starter-clips"}
    before = stored(app.home)
    said = {each["api_name"]: visitor.call(each, {"form": form}) for each in visitor.handlers}
    jobs = [f"jobs {task}" for task in TASKS] + ["form/batch run"]
    for job in jobs:
        route, task = job.split()
        said[job] = visitor.http.post(f"/emoeval/{route}", json=form | {"task": task}).text
    edit = {"pack": "starter-clips", "run": "torn", "name": "x", "dropped": ["a"], "shared": True}
    for name in ("get", "import", "rename", "remove", "restore", "share"):
        said[name] = visitor.http.post(f"/emoeval/data/{name}", json=edit).text
    for name in ("PUT", "DELETE"):
        said[name] = visitor.http.request(name, "/emoeval/data/drops/a/b.csv").text
    assert stored(app.home) == before
    assert app.other.asked == app.other.fetched == []
    routes = ("get", "import", "rename", "remove", "restore", "share", "PUT", "DELETE")
    for name in (*jobs, *routes):
        assert "Only the owner" in said[name], name
    for secret in ("secret", str(app.home), OWNERS_KEY):
        assert secret not in "".join(said.values())


def test_the_printed_link_makes_its_holder_the_owner(app, visitor):
    owner = Browser(app)
    assert visitor.http.get("/emoeval/owner?key=guess").status_code == 403
    [link] = re.findall(r"http\S+/owner\S+", app.log.read_text())
    assert owner.http.get(link, follow_redirects=True).url.path == "/"
    for path in ("page/explore", "export/notes.csv", "export/report.html"):
        assert "owner’s secret" in owner.http.get(f"/emoeval/{path}{ADDRESS}").text
        seen = visitor.http.get(f"/emoeval/{path}{ADDRESS}")
        assert seen.is_success
        assert "owner’s secret" not in seen.text
        assert str(app.home) not in seen.text
    assert "torn.jsonl" in owner.http.get(f"/emoeval/page/explore{ADDRESS}").text
    assert "torn.jsonl" not in visitor.http.get(f"/emoeval/page/explore{ADDRESS}").text
    star = {"url": f"/emoeval/note{ADDRESS}", "json": {"kind": "star", "keep": True}}
    assert visitor.http.post(**star).status_code == 403
    assert owner.http.post(**star).status_code == 200
    owner.ask(app.other.url, "any")
    assert app.other.asked[0].headers["authorization"] == f"Bearer {OWNERS_KEY}"


def test_visitors_reach_only_allowed_endpoints_and_with_their_own_key(app, visitor):
    assert "not allowed" in visitor.ask(app.other.url, "lent", key=VISITORS_KEY)
    assert "not allowed" in visitor.list_models(app.other.url)
    assert "not allowed" in visitor.ask(app.allowed.url, "m", provider="local")
    assert app.other.asked == app.other.fetched == []
    visitor.ask(app.allowed.url, "lent", key=VISITORS_KEY)
    visitor.ask(app.allowed.url, "dear")
    assert len(json.loads(visitor.list_models(app.allowed.url))) == 1
    keys = [each.headers.get("authorization", "") for each in app.allowed.asked]
    keys += app.allowed.fetched
    assert [VISITORS_KEY in key for key in keys] == [True, False, False]
    assert OWNERS_KEY not in "".join(keys)


def test_the_owners_key_is_lent_within_the_budget(app, visitor):
    assert "limits here" in visitor.ask(app.allowed.url, "lent", options={"max_tokens": "99999"})
    said = [Browser(app).ask(app.allowed.url, "lent") for _ in range(BUDGET + 1)]
    assert ["0 are left" in each for each in said] == [False] * BUDGET + [True]
    keys = [each.headers["authorization"] for each in app.allowed.asked]
    assert keys == [f"Bearer {OWNERS_KEY}"] * BUDGET
    assert OWNERS_KEY not in "".join(said)


def test_an_upload_and_its_answers_are_the_uploaders_alone(app, visitor):
    [path] = visitor.upload(CLIP.read_bytes()).json()
    own = OWN_ITEM | {"clip": as_file(path)}
    assert "Asked just now" in visitor.ask(app.allowed.url, "m", **own)
    assert visitor.http.get(f"/gradio_api/file={path}").content == CLIP.read_bytes()

    stranger = Browser(app)
    assert "not an upload of yours" in stranger.ask(app.allowed.url, "m", **own)
    for route in (
        f"file={path}",
        f"file={app.home}/notes.sqlite",
        f"queue/data?session_hash={visitor.session}",
        f"call/score/{visitor.session}",
        f"deep_link?session_hash={stranger.session}",
    ):
        assert stranger.http.get(f"/gradio_api/{route}").status_code == 403, route
    fetched = OWN_ITEM | {"clip": as_file(f"{app.other.url}/models")}
    assert "not an upload of yours" in stranger.ask(app.allowed.url, "m", **fetched)
    assert (len(app.allowed.asked), app.other.fetched) == (1, [])


def test_uploads_and_text_have_limits(app, visitor):
    assert visitor.upload(bytes(gate.LARGEST_UPLOAD + 1)).status_code == 413
    for length, status in ((gate.LARGEST_TEXT - 100, 200), (gate.LARGEST_TEXT, 413)):
        scored = visitor.http.post(f"/emoeval/page/attempt{ADDRESS}", json={"reply": "x" * length})
        assert scored.status_code == status


def test_an_address_is_held_to_its_rate_until_the_next_minute(home, monkeypatch):
    client, now = client_of(Library(Workspace(home)), public=True), [0]
    monkeypatch.setattr(gate, "monotonic", lambda: now[0])
    answers = [
        client.get("/emoeval/export/none") for _ in range(gate.MOST_PER_MINUTE["exports"] + 1)
    ]
    assert [each.status_code for each in answers[-2:]] == [404, 429]
    assert answers[-1].headers["retry-after"] == "61"
    assert client.get("/emoeval/role.css").is_success
    now[0] = 60
    assert client.get("/emoeval/export/none").status_code == 404


def test_on_a_space_the_rate_is_for_the_address_that_the_proxy_saw(home, monkeypatch):
    monkeypatch.setitem(gate.MOST_PER_MINUTE, "requests", 1)
    client = client_of(Library(Workspace(home)), public=True, on_space=True)
    forwarded = ("a, first", "second", "b, first")
    answers = [client.get("/emoeval/role.css", headers={"x-forwarded-for": f}) for f in forwarded]
    assert [each.status_code for each in answers] == [200, 200, 429]


def test_a_private_app_answers_only_to_its_own_name(home):
    client = client_of(Library(Workspace(home)))
    assert client.get("/emoeval/role.css").is_success
    assert "--public" in client.get("/emoeval/role.css", headers={"host": "other.test"}).text


def test_gradio_client_gets_what_the_commands_give(app):
    client = Client(app.url, verbose=False)
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        "/score",
        "/leaderboard",
    }
    reply = ITEM.parts[0].reference[0]
    scored = client.predict("starter-clips", ITEM.id, reply, api_name="/score")
    assert scored == emoeval_json("score", "starter-clips", ITEM.id, stdin=reply.encode())
    assert scored["score"] == 100
    board = client.predict("starter-dialogues", unreadable="drop", api_name="/leaderboard")
    assert board == emoeval_json("leaderboard", "starter-dialogues", "--unreadable", "drop")
    with pytest.raises(AppError, match="Nearest: starter-clips"):
        client.predict("starter-clip", api_name="/leaderboard")
    client.close()


def test_a_sign_in_goes_to_hugging_face_alone():
    allowance = Allowance(["hugging-face", "vllm", "openai"], ["small/model"], 1)
    hub, own, openai = (each.base_url for each in allowance.endpoints.values())

    def key(url, model, signed_in="hf_visitor"):
        return allowance.keys([Settings.of(model, base_url=url)], "", signed_in, turns=1)[0]

    assert [key(hub, "small/model"), key(own, "small/model")] == ["hf_visitor", ""]
    with pytest.raises(EmoevalError, match="key of your own"):
        key(openai, "small/model")
    assert key(hub, "small/model", signed_in="") is None


def test_on_a_space_a_sign_in_takes_the_place_of_a_key(home):
    """Hugging Face's address is fixed, so a closed port on loopback stands in as its proxy."""
    need_package("authlib")  # Gradio's `oauth` extra, which brings itsdangerous too
    from itsdangerous import TimestampSigner

    space = {"SYSTEM": "spaces", "SPACE_ID": "owner/name", "EMOEVAL_PACKS": "none"}
    space |= dict.fromkeys(("OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET", "OAUTH_SCOPES"), "test")
    space |= {"EMOEVAL_ALLOW": "hugging-face", "NO_PROXY": "127.0.0.1,localhost"}
    closed = f"http://127.0.0.1:{free_port()}"
    space |= dict.fromkeys(("OPENID_PROVIDER_URL", "HTTPS_PROXY", "https_proxy"), closed)
    signed = {"access_token": "hf_visitor", "scope": "inference-api", "expires_at": 2**40}
    session = b64encode(json.dumps({"oauth_info": signed}).encode())
    cookie = TimestampSigner(sha256(b"test-v4").hexdigest()).sign(session).decode()
    hub = PRESETS["hugging-face"].base_url
    with serving(home, **space) as app:
        visitor = Browser(app)
        assert "Sign in with Hugging Face" in json.dumps(visitor.config)
        assert "key of your own" in visitor.ask(hub, "some/model")
        visitor.http.cookies["session"] = cookie
        said = visitor.ask(hub, "some/model")
    assert "Asked just now" in said
    assert "hf_visitor" not in said


def test_a_long_clip_is_refused(tmp_path):
    from pydub import AudioSegment

    for seconds in (59, 70):
        AudioSegment.silent(seconds * 1000).export(tmp_path / f"{seconds}.wav", "wav").close()
    check_visitors_limits([], tmp_path / "59.wav")
    with pytest.raises(EmoevalError, match="60 seconds"):
        check_visitors_limits([], tmp_path / "70.wav")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--lend", "m"], "needs --allow"),
        (["--allow", "olama"], "Nearest: ollama"),
        (["--allow", "http://me:pass@127.0.0.1:1/v1"], "cannot hold a password"),
    ],
)
def test_an_allowance_that_cannot_work_stops_the_launch(options, cause):
    done = emoeval("--public", *options)
    assert (done.returncode, cause in done.stderr) == (1, True)


def test_a_budget_counts_retries_hides_their_errors_and_survives_a_restart(home):
    with MockEndpoint(lambda asked: error(500, "Account org-secret is overloaded")) as lent:
        options = ["--public", "--allow", lent.url, "--lend", "lent", "--budget", "6"]
        with serving(home, options=options) as app:
            said = Browser(app).ask(lent.url, "lent")
            assert len(lent.asked) == 4  # the request, and three retries
            said += Browser(app).ask(lent.url, "needs-no-key")
        assert "the request failed" in said
        assert "org-secret" not in said
        with serving(home, options=options) as app:
            Browser(app).ask(lent.url, "lent")
            assert "0 are left" in Browser(app).ask(lent.url, "lent")
        assert [each.model for each in lent.asked].count("lent") == 6


def test_a_wiped_disk_gives_back_only_the_rest_of_the_days_budget(home, monkeypatch):
    now = [datetime(2027, 1, 2, 18, tzinfo=UTC)]
    monkeypatch.setattr("emoeval.asking.allowance._now", lambda: now[0])
    lent = Budget(home, 100)
    lent.forfeit_past_hours()
    assert lent.left == 25
    now[0] += timedelta(hours=6)
    assert lent.left == 100


@pytest.mark.parametrize(
    ("browsed", "client", "is_secure"),
    [
        ("http://localhost", "127.0.0.1", True),
        ("https://emoeval.test", "192.0.2.7", True),
        ("http://192.0.2.1", "192.0.2.7", False),
        ("http://localhost", "192.0.2.7", False),
    ],
)
def test_the_owners_link_works_only_here_or_by_https(home, browsed, client, is_secure):
    """No socket is opened: the app is called in this process, and told of these addresses."""
    app = client_of(Library(Workspace(home)), public=True).app
    browser = TestClient(app, browsed, client=(client, 50000), follow_redirects=False)
    link = browser.get("/emoeval/owner?key=key")
    assert link.status_code == (307 if is_secure else 403)
    assert ("Secure" in link.headers.get("set-cookie", "")) == browsed.startswith("https")
    cookie = {"cookie": "emoeval-owner=key"}
    assert (
        browser.get("/emoeval/data/templates/my-choices.xlsx", headers=cookie).is_success
        == is_secure
    )
    assert ('type="password"' in browser.get("/emoeval/form").text) == is_secure


def test_a_visitors_key_is_refused_over_plain_http(app, visitor):
    visitor.http.headers["host"] = "emoeval.test"  # as behind a proxy that has no HTTPS
    assert "takes no key" in visitor.ask(app.allowed.url, "m", key=VISITORS_KEY)
    assert "takes no key" in visitor.list_models(app.allowed.url, VISITORS_KEY)
    assert app.allowed.asked == app.allowed.fetched == []
    with pytest.raises(EmoevalError, match="sent no key"):
        Allowance(["http://gpu.test/v1"], [], 0).own_key("http://gpu.test/v1", VISITORS_KEY, "")


@pytest.mark.parametrize(
    ("share", "switch"),
    [((), {"pack": "all", "shared": True}), (("all",), {"pack": "toy", "shared": False})],
)
def test_a_pack_that_is_called_all_does_not_share_the_other_packs(home, share, switch):
    stock(home, pack_of(choice_item(), name="all"))
    visitor = client_of(Library(stock(home, pack_of(choice_item()))), public=True, share=share)
    as_owner = {"cookie": "emoeval-owner=key"}
    assert visitor.post("/emoeval/data/share", json=switch, headers=as_owner).is_success
    opened = [visitor.get(f"/emoeval/page/explore?pack={pack}").text for pack in ("all", "toy")]
    assert ["There is no pack" in page for page in opened] == [False, True]
