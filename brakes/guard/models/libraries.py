"""Attach the meter to the public methods by which HTTP libraries send. Each retry passes through them too."""

import asyncio
import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from brakes.guard.meter import current_meter
from brakes.guard.models.attempt import Attempt
from brakes.guard.models.exchange import Received, aexchange, attempt_at, exchange, run_header, timeout_within
from brakes.guard.models.forks import drop_inherited_connections
from brakes.guard.models.others import Generation, holder

Original = Callable[..., Any]
_pumps: set[asyncio.Task[None]] = set()  # The event loop holds a task only weakly.


def body_of(request: Any) -> bytes:
    """An httpx request's body, unless that is a stream."""
    try:
        return bytes(request.content)
    except RuntimeError:
        return b""


def httpx_send(original: Original, client: Any, /, request: Any, *, stream: bool = False, **options: Any) -> Any:
    if (attempt := _httpx_attempt(client, request)) is None:
        model = holder() if request.method == "POST" else None
        if model and (retry := model.retry()):
            retry[0].settle(retry[1])
            retry[2].reserve()
        return _noted(model, original(client, request, stream=stream, **options))

    def send(body: bytes) -> Received:
        response = original(client, _httpx_request(attempt, request, body), stream=True, **options)
        return Received(response, response.status_code, response.headers, response.iter_bytes(), response.close)

    received = exchange(attempt, send)
    if (tap := received.tap) and stream:
        received.response.iter_bytes, received.response.close = lambda chunk_size=None: iter(tap), tap.close
        return received.response
    return _httpx_whole(received, b"".join(tap) if tap else received.content)


async def httpx_asend(original: Original, client: Any, /, request: Any, *, stream: bool = False, **options: Any) -> Any:
    if (attempt := _httpx_attempt(client, request)) is None:
        model = holder() if request.method == "POST" else None
        if model and (retry := model.retry()):
            await retry[0].asettle(retry[1])
            await retry[2].areserve()
        return _noted(model, await original(client, request, stream=stream, **options))

    async def send(body: bytes) -> Received:
        response = await original(client, _httpx_request(attempt, request, body), stream=True, **options)
        return Received(response, response.status_code, response.headers, response.aiter_bytes(), response.aclose)

    received = await aexchange(attempt, send)
    if (tap := received.tap) and stream:
        received.response.aiter_bytes, received.response.aclose = lambda chunk_size=None: aiter(tap), tap.aclose
        return received.response
    return _httpx_whole(received, b"".join([chunk async for chunk in tap]) if tap else received.content)


def _noted(model: Generation | None, response: Any) -> Any:
    if model:
        model.rejected = response.status_code >= 400
    return response


def _httpx_attempt(client: Any, request: Any) -> Attempt | None:
    if current_meter() is None:
        return None
    drop_inherited_connections(client)
    return attempt_at(request.method, str(request.url), request.headers, body_of(request))


def _httpx_request(attempt: Attempt, request: Any, body: bytes) -> Any:
    asked = request.extensions.get("timeout", {})
    timeouts = {
        phase: timeout_within(attempt.meter, asked.get(phase)) for phase in ("connect", "read", "write", "pool")
    }
    headers = request.headers.copy()
    for name, value in (run_header(attempt.meter) | {"Content-Length": str(len(body))}).items():
        headers[name] = value
    if "x-stainless-lang" in headers and not attempt.signed:  # How these SDKs tell a server how long they wait.
        headers["x-stainless-read-timeout"] = f"{timeouts['read']:.2f}"
    extensions = {**request.extensions, "timeout": timeouts}
    return type(request)(request.method, request.url, headers=headers, content=body, extensions=extensions)


def _httpx_whole(received: Received, content: bytes) -> Any:
    response = received.response
    response.status_code, response.iter_bytes = received.status, lambda: [content]
    response.read()  # It keeps what it reads for every later use.
    del response.iter_bytes
    return response


def requests_send(original: Original, adapter: Any, /, request: Any, *args: Any, **options: Any) -> Any:
    if (attempt := attempt_at(request.method, request.url, request.headers, request.body)) is None:
        return original(adapter, request, *args, **options)

    def send(body: bytes) -> Received:
        changed = request.copy()
        changed.body = body
        changed.headers.update(run_header(attempt.meter) | {"Content-Length": str(len(body))})
        if not args and not isinstance(asked := options.get("timeout"), tuple):
            options["timeout"] = timeout_within(attempt.meter, asked)
        response = original(adapter, changed, *args, **options)
        return Received(response, response.status_code, response.headers, response.iter_content(None), response.close)

    return _Body.put_in(exchange(attempt, send))


def boto_create(original: Original, endpoint: Any, /, params: Any, *args: Any, **kwargs: Any) -> Any:
    """AWS signs the body, so a request has to be made again to change it."""
    request = original(endpoint, params, *args, **kwargs)
    if current_meter():
        request.with_body = lambda body: original(endpoint, params | {"body": body}, *args, **kwargs)
    return request


def boto_send(original: Original, session: Any, /, request: Any) -> Any:
    headers = {
        name.lower(): each.decode() if isinstance(each, bytes) else each for name, each in request.headers.items()
    }
    attempt = hasattr(request, "with_body") and attempt_at(request.method, request.url, headers, request.body, True)
    if not attempt:
        return original(session, request)

    def send(body: bytes) -> Received:
        changed = request if body == request.body else request.with_body(body)
        changed.headers.update(run_header(attempt.meter))
        response = original(session, changed)
        chunks = response.raw.stream() if changed.stream_output else iter([response.content])
        return Received(response, response.status_code, response.headers, chunks, response.raw.close)

    return _Body.put_in(exchange(attempt, send))


class _Body(io.RawIOBase):
    """Stands in for urllib3's response, from which requests and botocore read."""

    def __init__(self, received: Received) -> None:
        self._raw, self._tap, self._rest = received.response.raw, received.tap, b""
        self._chunks = filter(None, received.tap or [received.content])

    @classmethod
    def put_in(cls, received: Received) -> Any:
        response = received.response
        if hasattr(response, "iter_content"):  # requests has marked this response as read.
            state, response = vars(response), type(response)()
            vars(response).update({name: value for name, value in state.items() if not name.startswith("_")})
        response.status_code, response.raw = received.status, cls(received)
        return response

    def __getattr__(self, name: str) -> Any:
        return getattr(self._raw, name)

    def stream(self, *_: Any, **__: Any) -> Iterator[bytes]:
        return self._chunks

    def read(self, size: int | None = -1, **_: Any) -> bytes:
        if size is None or size < 0:
            data, self._rest = self._rest + b"".join(self._chunks), b""
            return data
        data = self._rest or next(self._chunks, b"")
        self._rest = data[size:]
        return data[:size]

    def close(self) -> None:
        if self._tap:
            self._tap.close()


def aiohttp_request(original: Original, session: Any, /, *args: Any, **options: Any) -> Any:
    if current_meter():
        own = options.get("middlewares")
        options["middlewares"] = (*(getattr(session, "_middlewares", ()) if own is None else own), _aiohttp_send)
    return original(session, *args, **options)


async def _aiohttp_send(request: Any, handler: Original) -> Any:
    aiohttp = sys.modules["aiohttp"]
    body = await request.body.as_bytes() if isinstance(request.body, aiohttp.BytesPayload) else b""
    if (attempt := attempt_at(request.method, str(request.url), request.headers, body)) is None:
        return await handler(request)

    async def send(body: bytes) -> Received:
        request.headers.update(run_header(attempt.meter))
        await request.update_body(body)
        response = await handler(request)
        # It gives its connection back by itself at the end of the body, and cannot be read once it is released.
        done = partial(asyncio.sleep, 0)
        return Received(response, response.status, response.headers, response.content.iter_any(), done)

    received = await aexchange(attempt, send)
    response, reader = received.response, aiohttp.StreamReader(_NoFlowControl(), 2**30)
    response.status, response.content = received.status, reader
    pump = asyncio.create_task(_pump(received, reader))
    _pumps.add(pump)
    pump.add_done_callback(_pumps.discard)
    return response


async def _pump(received: Received, reader: Any) -> None:
    try:
        reader.feed_data(received.content)
        if received.tap:
            async for data in received.tap:
                reader.feed_data(data)
        reader.feed_eof()
    except BaseException as error:
        reader.set_exception(error)


class _NoFlowControl:
    """A model's reply is small enough to hold whole."""

    connected = True

    def __getattr__(self, name: str) -> Any:
        return (lambda *_, **__: None) if name.endswith("_reading") else False
