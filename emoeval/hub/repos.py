"""A client for one Space or dataset on the Hugging Face Hub, which raises only `EmoevalError`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import httpx2
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    RepoFile,
    SpaceHardware,
    SpaceInfo,
    get_token,
)
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from socksio import SOCKSError

from emoeval.errors import EmoevalError
from emoeval.proxies import prepare_proxies, through_proxy
from emoeval.sources.install import PARALLEL_DOWNLOADS
from emoeval.version import __version__

RepoFiles = dict[str, Path | bytes]  # by path in the repository

BASIC_CPU, ZERO_GPU = "cpu-basic", "zero-a10g"

_NAME = r"\w(?:[\w.-]{0,94}\w)?"
_NETWORK_ERRORS = (httpx2.TransportError, ConnectionError, SOCKSError)
_HUB_ERRORS = (OSError, RuntimeError, ValueError, httpx2.HTTPError, SOCKSError)
_SIGN_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write."


class RepoListing(NamedTuple):
    commit: str
    private: bool
    sizes: dict[str, int]  # each file's bytes, by its path
    licence: str = ""  # as the repository's card states it
    hardware: str = ""  # empty for a dataset


class Repo:
    def __init__(self, name: str, kind: Literal["space", "dataset"]) -> None:
        if not re.fullmatch(f"{_NAME}/{_NAME}", name, re.ASCII) or re.search(r"--|\.\.", name):
            raise EmoevalError(f"{name!r} is not a name on the Hub, which looks like OWNER/NAME.")
        self.name, self.kind = name, kind
        self.owner = name.partition("/")[0]
        self.title = f"{'Space' if kind == 'space' else kind} {name}"
        prepare_proxies()
        self._api = HfApi(library_name="emoeval", library_version=__version__)
        self.url = f"{self._api.endpoint}/{kind}s/{name}"

    @cached_property
    def _accounts(self) -> list[str]:
        """The name of the user who is signed in, and then the names of their organisations."""
        if not get_token():
            raise EmoevalError(f"You are not signed in to Hugging Face. {_SIGN_IN}")
        with self._translating_errors():
            user = self._api.whoami()
        return [account["name"].lower() for account in (user, *user.get("orgs", ()))]

    def listing(self, revision: str | None = None) -> RepoListing:
        with self._translating_errors():
            info = self._api.repo_info(self.name, repo_type=self.kind, revision=revision)
            tree = self._api.list_repo_tree(
                self.name, repo_type=self.kind, revision=info.sha, recursive=True
            )
            sizes = {file.path: file.size for file in tree if isinstance(file, RepoFile)}
        stated = (getattr(info, "card_data", None) or {}).get("license")
        licence = ", ".join([stated] if isinstance(stated, str) else stated or ())
        runtime = info.runtime if isinstance(info, SpaceInfo) else None
        hardware = (runtime.requested_hardware or runtime.hardware or "") if runtime else ""
        return RepoListing(str(info.sha), bool(info.private), sizes, licence, hardware)

    def listing_unless_new(self) -> RepoListing | None:
        """The listing, or None if there is no such repository and the user could create it."""
        could_create = self.owner.lower() in self._accounts
        with self._translating_errors():
            if could_create and not self._api.repo_exists(self.name, repo_type=self.kind):
                return None
        return self.listing()

    @property
    def is_own(self) -> bool:
        """Whether the repository belongs to the user who is signed in."""
        return self.owner.lower() == self._accounts[0]

    def may_write(self) -> bool:
        with self._translating_errors():
            try:
                self._api.auth_check(self.name, repo_type=self.kind, write=True)
            except HfHubHTTPError as error:
                if error.response.status_code in (401, 403):
                    return False
                raise
        return True

    @property
    def no_rights_message(self) -> str:
        return f"Your token has no rights for that on the {self.title}. {_SIGN_IN}"

    def create(self, private: bool) -> str:
        """Create the repository, and return its hardware if it is a Space.

        The Hub refuses a CPU Space (HTTP 402) to an account with no paid plan. Then use ZeroGPU.
        """
        create = partial(self._api.create_repo, self.name, repo_type=self.kind, private=private)
        with self._translating_errors():
            if self.kind != "space":
                create()
                return ""
            try:
                create(space_sdk="gradio")
            except HfHubHTTPError as error:
                if error.response.status_code != 402:
                    raise
                create(space_sdk="gradio", space_hardware=SpaceHardware.ZERO_A10G)
                return ZERO_GPU
            return BASIC_CPU

    def commit(
        self, commits: Sequence[RepoFiles], removed: Iterable[str], message: str, as_pr: bool
    ) -> str:
        """Make the commits in order, with the removals in the last. Returns the result's URL."""
        pull_request = None
        with self._translating_errors():
            for files in commits:
                operations: list[CommitOperationAdd | CommitOperationDelete] = [
                    CommitOperationAdd(path, content) for path, content in files.items()
                ]
                if files is commits[-1]:
                    operations += (CommitOperationDelete(path, is_folder=False) for path in removed)
                done = self._api.create_commit(
                    self.name,
                    operations,
                    commit_message=message,
                    repo_type=self.kind,
                    revision=pull_request.pr_revision if pull_request else None,
                    create_pr=as_pr and not pull_request,
                )
                if done.pr_url:
                    pull_request = done
        return str(pull_request.pr_url) if pull_request else self.url

    def download(self, paths: Collection[str], commit: str, **folder: Any) -> list[Path]:
        """Download the files, several at once, to the `cache_dir` or `local_dir` in `folder`."""
        download_one = partial(
            self._api.hf_hub_download, self.name, repo_type=self.kind, revision=commit, **folder
        )
        with self._translating_errors(), ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
            return [Path(local) for local in pool.map(download_one, paths)]

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except _HUB_ERRORS as error:
            raise EmoevalError(self._message_for(error)) from error

    def _message_for(self, error: BaseException) -> str:
        if isinstance(error, HfHubHTTPError):
            return self._message_for_http_error(error)
        if isinstance(error, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE is set, so the Hub was not asked. Unset it."
        if isinstance(error, _NETWORK_ERRORS):
            place = self._api.endpoint + through_proxy(self._api.endpoint)
            return (
                f"Could not reach {place} ({str(error) or type(error).__name__}). "
                "Check the connection and try again."
            )
        # `huggingface_hub` wraps an error in an upload or a download, so explain the wrapped error.
        if isinstance(error.__cause__, (HfHubHTTPError, *_NETWORK_ERRORS)):
            return self._message_for(error.__cause__)
        return f"Could not finish with the {self.title}: {str(error).strip()}"

    def _message_for_http_error(self, error: HfHubHTTPError) -> str:
        status = error.response.status_code
        quote = f"The Hub said (HTTP {status}): {error.server_message or 'nothing more'}"
        if isinstance(error, GatedRepoError):
            return f"The {self.title} is gated. Ask for access at {self.url}, and sign in."
        if isinstance(error, RevisionNotFoundError):
            return f"The {self.title} has no such revision. {quote}"
        if isinstance(error, RepositoryNotFoundError):
            return f"There is no {self.title}, or it is private and you are not signed in to it."
        advice = {
            401: f"Hugging Face did not accept your token. {_SIGN_IN}",
            402: f"Hugging Face requires a paid plan or more storage for the {self.title}.",
            403: self.no_rights_message,
            429: "You have reached the Hub's rate limit. Try again later.",
        }
        return f"{advice.get(status, f'Could not finish with the {self.title}.')} {quote}"
