"""Download and install a public pack. Each of its files is *pinned* to a commit and a SHA-256."""

import math
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from pathlib import Path, PurePosixPath
from threading import Event
from typing import TYPE_CHECKING
from urllib.parse import quote

from emoeval import resources
from emoeval.errors import EmoevalError, unknown
from emoeval.proxies import prepare_proxies, through_proxy
from emoeval.sources.catalogue import SOURCES
from emoeval.sources.source import Downloads, SourceFile
from emoeval.store.disk import file_lock, is_full, writing
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    import httpx

GITHUB = "https://raw.githubusercontent.com"
PARALLEL_DOWNLOADS = 6
TIMEOUT_SECONDS = 30
ATTEMPTS = 3
# These are in seconds. Each pause before a retry is twice as long as the last.
FIRST_PAUSE = 0.5
RATE_LIMIT_PAUSE = 10  # after a 429, which a class of students behind one address can cause
LONGEST_PAUSE = 60  # if the server asks for a longer pause, the download stops
USUAL_LOCKOUT = 1800  # how long GitHub has been seen to refuse an address


class DownloadFailed(EmoevalError):
    """A download that may work if it is tried again later."""


class LockedOut(DownloadFailed):
    """The server refuses every request from this address for now."""


def read_pins(pack: str, folder: Path = Path()) -> list[SourceFile]:
    """The files that a pack needs, each with a path in `folder` to download it to."""
    lines = (resources.PINS / f"{pack}.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [
        SourceFile(digest, int(size), PurePosixPath(name), folder / digest)
        for digest, size, name in rows
    ]


def _download(pins: list[SourceFile], advance: Callable[[int], None]) -> None:
    """A file that an earlier try left whole is not fetched again."""
    import httpx  # slow to import, and most commands download nothing

    prepare_proxies()
    origin = os.environ.get("EMOEVAL_MIRROR") or GITHUB
    cancelled = Event()
    with httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:

        def fetch(pin: SourceFile) -> int:
            if not (pin.path.exists() and _matches(pin.path.read_bytes(), pin)):
                pin.path.write_bytes(_fetch_checked(client, origin, pin, cancelled))
            return pin.size

        pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
        try:
            for fetched in as_completed([pool.submit(fetch, pin) for pin in pins]):
                advance(fetched.result())
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


def _matches(content: bytes, pin: SourceFile) -> bool:
    return sha256(content).hexdigest() == pin.sha256


def _fetch_checked(client: "httpx.Client", origin: str, pin: SourceFile, cancelled: Event) -> bytes:
    if origin.startswith(("http://", "https://")):
        place = f"{origin.rstrip('/')}/{quote(str(pin.name))}"
        content = _get(client, place, cancelled)
    else:
        place = str(Path(origin, pin.name).expanduser())
        try:
            content = Path(place).read_bytes()
        except OSError as error:
            raise EmoevalError(
                f"Could not read {place}: {error.strerror}. Check that EMOEVAL_MIRROR is a folder "
                "laid out as <owner>/<repo>/<commit>/<path>, or unset it to use GitHub."
            ) from error
    if not _matches(content, pin):
        raise EmoevalError(
            f"{place} has the wrong checksum ({len(content):,} bytes arrived, {pin.size:,} were "
            "expected). If the network wants you to sign in, do that and try again; if you use "
            "a mirror, copy that file to it again."
        )
    return content


def _get(client: "httpx.Client", url: str, cancelled: Event) -> bytes:
    """Fetch a URL with retries. Retries stop once `cancelled` is set."""
    import httpx
    from socksio import SOCKSError

    pause, failure = 0.0, "another file failed"
    for attempt in range(ATTEMPTS):
        if cancelled.wait(pause):
            break
        pause = FIRST_PAUSE * 2**attempt
        try:
            response = client.get(url)
        except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
            failure = str(error).rstrip(".") or type(error).__name__
            continue
        if response.is_success:
            return response.content
        failure = f"the server answered {response.status_code} {response.reason_phrase}"
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            retry_after = response.headers.get("Retry-After", "")
            pause = int(retry_after) if retry_after.isdecimal() else RATE_LIMIT_PAUSE * 2**attempt
            if pause > LONGEST_PAUSE or attempt == ATTEMPTS - 1:
                minutes = math.ceil((pause if pause > LONGEST_PAUSE else USUAL_LOCKOUT) / 60)
                raise LockedOut(
                    f"{response.url.host} has had too many requests from this address (429). "
                    f"What has come is kept. Try again in {minutes} minutes, or set "
                    "EMOEVAL_MIRROR to a copy of the files."
                )
        elif response.is_client_error:
            break
    raise DownloadFailed(
        f"Could not download {url}{through_proxy(url)}: {failure}. Check the connection and try "
        "again, which fetches only what is missing, or set EMOEVAL_MIRROR to a copy of the files."
    )


def public_packs(names: Sequence[str]) -> list[str]:
    """The names, with "all" expanded. An unknown name raises before anything is downloaded."""
    for name in names:
        if name != "all" and name not in SOURCES:
            raise unknown("public pack", name, SOURCES)
    return list(SOURCES if "all" in names else dict.fromkeys(names))


def download_size(name: str) -> int:
    return sum(pin.size for pin in read_pins(name))


def install(workspace: Workspace, name: str, advance: Callable[[int], None]) -> None:
    """Download and install a public pack. `advance` is called with each file's size."""
    folder = workspace.cache / "downloads" / name
    source, pins = SOURCES[name], read_pins(name, folder)
    with writing(workspace.home):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with file_lock(folder.with_name(f"{name}.lock")):
            try:
                folder.mkdir(exist_ok=True)
                _download(pins, advance)
                contents = source.build(Downloads(pins))
                built = {"items": tuple(contents.items), "other_scores": contents.other_scores}
                pack = source.with_statistics(source.pack.model_copy(update=built))
                workspace.install(pack, contents.runs, contents.media, contents.taggers)
            except Exception as error:
                # The files are kept for the next try, unless they are what fills the disk.
                if is_full(error) or is_full(error.__cause__):
                    shutil.rmtree(folder, ignore_errors=True)
                raise
            shutil.rmtree(folder)
