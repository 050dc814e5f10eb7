"""Which models a public app's visitors may ask, with whose key, and on what budget.

An allowed endpoint is asked with the visitor's own key. A lent model is asked with the owner's.
"""

import math
import os
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from emoeval.asking.keys import named_key, service_trusted_at
from emoeval.asking.options import FRAMES
from emoeval.asking.services import LOCAL, LOOPBACK, PRESETS, Preset, checked_url, public_url
from emoeval.asking.settings import MAX_TOKENS, Settings
from emoeval.asking.zero_gpu import USUAL_MODEL, is_zero_gpu
from emoeval.errors import EmoevalError, unknown
from emoeval.formatting import counted
from emoeval.media.contents import media_kind
from emoeval.media.decoding import opened
from emoeval.store.database import Database, Schema
from emoeval.store.workspace import Workspace

_SCHEMA = Schema(
    "count of lent requests",
    tables="CREATE TABLE spent (day TEXT PRIMARY KEY, requests INTEGER NOT NULL)",
)
_SPENT = "SELECT coalesce(max(requests), 0) FROM spent WHERE day = ?"
BUDGET = 100  # requests a day
MOST_MODELS, MOST_FRAMES = 8, 2 * FRAMES
LONGEST_CLIP = 60  # seconds


def _now() -> datetime:
    return datetime.now(UTC)


class Budget:
    """A number of requests for each day, counted from midnight UTC and shared by all visitors.

    The count is on disk, and so survives a restart.
    """

    def __init__(self, home: Path, requests: int) -> None:
        self.requests = requests
        self._file = Database(home / "lending.sqlite", _SCHEMA)

    @property
    def left(self) -> int:
        with self._file.transaction() as database:
            [spent] = database.execute(_SPENT, [_now().date().isoformat()]).fetchone()
        return max(0, self.requests - int(spent))

    def check(self, requests: int) -> None:
        """Raise if fewer requests are left, so that nothing is begun that could not finish."""
        if requests > (left := self.left):
            raise self._refusal(requests, left)

    def spend(self) -> None:
        """Count a request that is about to go out. Raises if the day's budget is spent."""
        today = _now().date().isoformat()
        with self._file.transaction(writing=True) as database:
            [spent] = database.execute(_SPENT, [today]).fetchone()
            if spent >= self.requests:
                raise self._refusal(1, 0)
            database.execute("REPLACE INTO spent VALUES (?, ?)", [today, spent + 1])

    def forfeit_past_hours(self) -> None:
        """If a restart wiped today's count, guess it: by noon, half the budget counts as spent."""
        now = _now()
        passed = (now - datetime.combine(now.date(), time(), UTC)) / timedelta(days=1)
        row = [now.date().isoformat(), math.floor(passed * self.requests)]
        with self._file.transaction(writing=True) as database:
            database.execute("INSERT OR IGNORE INTO spent VALUES (?, ?)", row)

    def _refusal(self, needed: int, left: int) -> EmoevalError:
        waiting = ", or come back after midnight UTC" if needed <= self.requests else ""
        return EmoevalError(
            f"This takes {counted(needed, 'request')}. The owner pays for {self.requests} a day, "
            f"and {left} {'is' if left == 1 else 'are'} left. Use a key of your own{waiting}."
        )


def check_visitors_limits(asked: Sequence[Settings], upload: Path | None) -> None:
    """Raise before anything is decoded, if a visitor asks for too much."""
    too_long = any(each.max_tokens is None or each.max_tokens > MAX_TOKENS for each in asked)
    if len(asked) > MOST_MODELS or too_long or any(each.frames > MOST_FRAMES for each in asked):
        raise EmoevalError(
            f"The limits here are {MOST_MODELS} models, {MAX_TOKENS} tokens "
            f"and {MOST_FRAMES} frames."
        )
    if any(settings.partner for settings in asked):
        raise EmoevalError(
            "A talk with a partner takes many requests, so only the owner may ask one."
        )
    if upload and media_kind(upload) != "image":
        with opened(upload) as clip:
            # A browser's recording does not state its length, so the packets' times are read.
            packets = clip.container.demux()
            if any(each.pts and each.pts * each.time_base > LONGEST_CLIP for each in packets):
                raise EmoevalError(f"A clip may be {LONGEST_CLIP} seconds long here. Trim it.")


def _names_in(variable: str) -> list[str]:
    return os.environ.get(variable, "").replace(",", " ").split()


def _endpoint_named(name: str) -> Preset:
    if name in PRESETS:
        return PRESETS[name]
    if "://" not in name:
        raise unknown("provider", name, PRESETS)
    url = checked_url(name)
    if url != public_url(url):
        raise EmoevalError("Visitors see an allowed URL, so it cannot hold a password or a query.")
    return Preset(urlsplit(url).netloc, url)


class Allowance:
    """Visitors may ask the `allowed` endpoints with keys of their own.

    The owner pays for `budget` requests a day to the `lent` models of the first endpoint.
    """

    def __init__(
        self, allowed: Sequence[str], lent: Sequence[str], budget: int, key: str | None = None
    ) -> None:
        if lent and not allowed:
            raise EmoevalError("--lend needs --allow, to say where its models are.")
        self._requests_a_day = budget
        self.key = key  # the owner's key; None means the key in the service's usual variable
        self.lent = tuple(model.removeprefix(LOCAL) for model in lent)
        self.endpoints = {
            name: _endpoint_named(name)._replace(suggested=self.lent if name == allowed[0] else ())
            for name in allowed
        }

    @classmethod
    def of(
        cls,
        allowed: Sequence[str] = (),
        lent: Sequence[str] = (),
        budget: int | None = None,
        key_env: str | None = None,
    ) -> Self:
        """An argument that is left out comes from the environment, since a Space has no flags."""
        stated = os.environ.get("EMOEVAL_BUDGET", "").strip() or str(BUDGET)
        if not stated.isdecimal():
            raise EmoevalError(f"EMOEVAL_BUDGET is {stated!r}. Give a number of requests a day.")
        allowed, lent = allowed or _names_in("EMOEVAL_ALLOW"), lent or _names_in("EMOEVAL_LEND")
        if is_zero_gpu() and not allowed and "EMOEVAL_ALLOW" not in os.environ:
            allowed, lent = ["local"], lent or [USUAL_MODEL]
        key = named_key(key_env or os.environ.get("EMOEVAL_KEY_ENV") or None)
        return cls(allowed, lent, int(stated) if budget is None else budget, key)

    @cached_property
    def budget(self) -> Budget:
        return Budget(Workspace().home, self._requests_a_day)

    @property
    def lent_in_process(self) -> tuple[str, ...]:
        """The lent models that run in this process."""
        return self.endpoints["local"].suggested if "local" in self.endpoints else ()

    @property
    def signs_in(self) -> bool:
        """Whether visitors can sign in to Hugging Face, in place of giving a key."""
        return "OAUTH_CLIENT_ID" in os.environ and "hugging-face" in self.endpoints

    def endpoint_at(self, url: str) -> Preset:
        for preset in self.endpoints.values():
            if preset.base_url == url:
                return preset
        raise EmoevalError("The owner of this app has not allowed that endpoint.")

    def own_key(self, url: str, typed: str, signed_in: str) -> str:
        """The key that a visitor typed, or else, for Hugging Face alone, their sign-in token."""
        self.endpoint_at(url)  # raises unless the URL is allowed
        address = urlsplit(url)
        if typed.strip() and address.scheme == "http" and address.hostname not in LOOPBACK:
            raise EmoevalError("That endpoint is not served by HTTPS, so it is sent no key.")
        return typed.strip() or (
            signed_in if service_trusted_at(url) is PRESETS["hugging-face"] else ""
        )

    def keys(
        self, asked: Sequence[Settings], typed: str, signed_in: str, turns: int
    ) -> list[str | None]:
        """A key for each model, or None for the owner's. Raises if the budget is too small."""
        keys = [self._key(settings, typed, signed_in) for settings in asked]
        if None in keys:
            self.budget.check(turns * keys.count(None))
        return keys

    def _key(self, settings: Settings, typed: str, signed_in: str) -> str | None:
        url = settings.base_url
        key = self.own_key(url, typed, signed_in)
        if key and not settings.local:
            return key
        if settings.name in self.endpoint_at(url).suggested:
            if settings.video and not settings.service.one_attachment:
                raise EmoevalError("Sending a video whole needs a key of your own.")
            return None
        if settings.local:
            raise EmoevalError(f"The owner of this app has not lent {settings.name}.")
        if service := service_trusted_at(url):
            raise EmoevalError(f"{settings.name} needs a {service.title} key of your own.")
        return ""


NO_ALLOWANCE = Allowance((), (), 0)  # visitors can reach no endpoint
