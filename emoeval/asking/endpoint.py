"""A model behind an OpenAI-compatible URL."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai
from socksio import SOCKSError

from emoeval.asking.arrival import arrival_warning
from emoeval.asking.completion import Completion
from emoeval.asking.faults import (
    ChannelRefused,
    Failed,
    KeyRefused,
    server_message,
    stated_wait,
    status_fault,
)
from emoeval.asking.keys import key_for, scrub, secrets, withheld_headers
from emoeval.asking.request import Model, Request
from emoeval.asking.services import public_url
from emoeval.errors import Advice, EmoevalError, for_page
from emoeval.formatting import storable
from emoeval.proxies import prepare_proxies, through_proxy
from emoeval.records import Answer

RETRIES = 3
USUAL_WAIT = 20  # seconds to wait after a 429 that states no wait
LONGEST_WAIT = 130  # the most seconds that one request waits in total
LISTING_SECONDS = 15
_LONGEST_ERROR = 500
_UNREACHED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, SOCKSError)
_STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
# What to send in place of a parameter that an endpoint refuses. None means to leave it out.
_REPLACEMENTS = {
    "max_tokens": "max_completion_tokens",
    "temperature": None,
    "stream_options": None,
    "stream": None,
}


class WebPage(Failed):
    """The endpoint sent a web page: a proxy's notice, or the sign of a wrong URL."""


class Endpoint(Model):
    def __init__(
        self, base_url: str, key: str | None, before_send: Callable[[], object] | None = None
    ) -> None:
        """`before_send` is called before each HTTP request, the client's own retries included."""

        async def announce(request: httpx2.Request) -> None:
            if before_send:
                await asyncio.to_thread(before_send)

        prepare_proxies()
        withheld = withheld_headers(base_url, key)
        key = key_for(base_url, key)
        parts = urlsplit(base_url)
        self._url = public_url(base_url)
        self._secrets = secrets(base_url, key)
        self._refused: set[str] = set()  # the parameters that this endpoint does not take
        self._has_replied, self._has_key = False, bool(key)
        key = key or "none"  # the client refuses an empty key
        # Override each header that the client would take from the environment.
        headers: Any = {
            name: f"Bearer {key}" if name.lower() == "authorization" else openai.omit
            for name in withheld
        }
        self._client = openai.AsyncOpenAI(
            base_url=parts._replace(query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            default_headers=headers,
            api_key=key,
            max_retries=RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"request": [announce]}),
        )

    async def close(self) -> None:
        await self._client.close()

    async def models(self) -> list[str]:
        with self._translating_errors():
            once: Any = {"max_retries": 0, "timeout": LISTING_SECONDS}
            listing = self._parsed(await self._client.get("/models", cast_to=str, options=once))
            try:
                entries = listing if isinstance(listing, list) else listing["data"] or ()
                return sorted({str(entry["id"]) for entry in entries}, key=str.casefold)
            except (LookupError, TypeError) as error:
                raise Failed(f"{self._url} does not list its models.") from error

    async def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        started = perf_counter()
        completion = Completion()
        with self._translating_errors(request):
            streamed = stream or request.settings.service.only_streams
            # Someone is watching a stream, and would rather hear of a rate limit than wait.
            send = self._send if stream else self._send_with_backoff
            response, parameters_sent = await send(request.body() | (_STREAMED if streamed else {}))
            if isinstance(response, str):
                await self._add_whole(completion, response)
            else:
                async with response:
                    if "event-stream" in response.response.headers.get("content-type", ""):
                        async for chunk in response:
                            completion.add_chunk(chunk)
                            yield self._answer(request, completion)
                        if not completion.finish_reason:
                            raise Failed("The connection closed before the reply ended.")
                    else:  # the server ignored the request for a stream
                        await self._add_whole(completion, await response.response.aread())
        self._has_replied = True
        seconds = round(perf_counter() - started, 3)
        settings = request.settings
        if settings.needs_its_temperature and "temperature" in self._refused:
            raise EmoevalError(f"{settings.name} takes only its own temperature. Leave yours out.")
        yield self._answer(
            request,
            completion,
            seconds=seconds,
            parameters=parameters_sent,
            warning=arrival_warning(request, completion.input_tokens),
            cut_at=settings.max_tokens if completion.finish_reason == "length" else None,
        )

    async def _send_with_backoff(self, wanted: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Send, waiting out a rate limit. The client itself heeds only a Retry-After header."""
        waited = 0.0
        while True:
            try:
                return await self._send(wanted)
            except openai.RateLimitError as error:
                waited += (wait := stated_wait(error.body) or USUAL_WAIT)
                is_temporary = isinstance(self._fault(error, None), Failed)
                client_waited = any(
                    name.startswith("retry-after") for name in error.response.headers
                )
                if waited > LONGEST_WAIT or client_waited or not is_temporary:
                    raise
                await asyncio.sleep(wait)

    async def _send(self, wanted: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Send the request, replacing or leaving out each parameter that the endpoint refuses.

        Returns the response and, if any parameter was refused, the parameters as they were sent.
        """
        refused = self._refused & wanted.keys()
        while True:
            body = {}
            for name, value in wanted.items():
                if sent_as := _REPLACEMENTS[name] if name in refused else name:
                    body[sent_as] = value
            try:
                response = await self._post(body)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = str(error.param or server_message(error.body))
                named = set(re.findall(r"\w+", complaint)) & _REPLACEMENTS.keys() & body.keys()
                if not named:
                    raise
                refused |= named
                if "stream" in named:
                    refused.add("stream_options")
            else:
                # Refusals are remembered only after a success: some errors quote every parameter.
                self._refused |= refused
                sent = {n: v for n, v in body.items() if n not in ("model", "messages", *_STREAMED)}
                if "temperature" in refused:
                    sent["temperature"] = None
                return response, sent if refused - _STREAMED.keys() else {}

    async def _post(self, body: dict[str, Any]) -> Any:
        # `post` is quicker than the client's `create`, which validates every request and reply.
        path = "/chat/completions"
        if not body.get("stream"):
            return await self._client.post(path, body=body, cast_to=str)
        chunks = openai.AsyncStream[object]
        return await self._client.post(
            path, body=body, cast_to=object, stream=True, stream_cls=chunks
        )

    async def _add_whole(self, completion: Completion, text: str | bytes) -> None:
        try:
            completion.add_whole(self._parsed(text))
        except WebPage as page:
            if not self._has_replied and await self._serves_only_pages():
                raise EmoevalError(f"{page} Check the base URL: it usually ends in /v1.") from None
            raise

    async def _serves_only_pages(self) -> bool:
        """Whether /models also returns a web page, which means that the base URL is wrong."""
        try:
            await self.models()
        except EmoevalError as error:
            return isinstance(error, WebPage)
        return False

    def _parsed(self, text: str | bytes) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            raise WebPage(f"{self._url} answered with a web page or text, not JSON.") from None

    def _answer(self, request: Request, completion: Completion, **fields: Any) -> Answer:
        # A key of under 12 characters stays in a reply, because it could be an ordinary word.
        texts = {
            name: scrub(getattr(completion, name), self._secrets, shortest=12)
            for name in ("reply", "reasoning", "served_model")
        }
        return request.answer(**vars(completion) | texts | fields)

    @contextmanager
    def _translating_errors(self, request: Request | None = None) -> Iterator[None]:
        """Raise any fault as our own error, with no key in its text and no chained exception."""
        try:
            yield
        except (
            openai.OpenAIError,
            EmoevalError,
            ValueError,
            httpx2.HTTPError,
            SOCKSError,
        ) as error:
            fault = self._fault(error, request)
            if isinstance(fault, ChannelRefused) and request:
                detail = self._cleaned(fault.detail)
                raise ChannelRefused(request.settings.name, fault.channels, detail) from None
            if isinstance(fault, KeyRefused) and not self._has_key:
                fault = KeyRefused(
                    Advice(
                        command=f"No key was sent: name its variable with --key-env. {fault}",
                        page=f"No key was sent: type one under “Key”. {fault}",
                    )
                )
            wordings = self._cleaned(str(fault)), self._cleaned(for_page(fault))
            raise type(fault)(Advice(*wordings)) from None

    def _cleaned(self, message: str) -> str:
        """The message on one line, without keys, and cut short."""
        message = " ".join(scrub(message, self._secrets, shortest=4).split())
        return storable(message[:_LONGEST_ERROR])

    def _fault(self, error: Exception, request: Request | None) -> EmoevalError:
        """Convert the HTTP client's error to ours. The new message may still hold a key."""
        if isinstance(error, EmoevalError):
            return error
        if isinstance(error, openai.APIStatusError):
            if not request:
                return status_fault(error.status_code, error.body, self._url)
            asked = request.settings.name, request.channels, bool(request.video)
            return status_fault(error.status_code, error.body, self._url, *asked)
        if isinstance(error, openai.APIConnectionError | SOCKSError):
            cause = error.__cause__ if isinstance(error, openai.APIError) else error
            reason, place = str(cause or "") or str(error), self._url + through_proxy(self._url)
            if isinstance(cause, _UNREACHED):
                # An endpoint that has replied before may come back, so the job goes on.
                fault = Failed if self._has_replied else EmoevalError
                return fault(f"Cannot reach {place}. Is it running? ({reason})")
            return Failed(f"The connection to {place} failed: {reason}")
        if isinstance(error, openai.APIError):
            return Failed(f"The endpoint reported an error: {server_message(error.body)}")
        return Failed(f"The endpoint's answer could not be read: {error}")
