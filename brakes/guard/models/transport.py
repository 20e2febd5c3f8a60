"""Meter each HTTP request to a model, whichever client sends it. A client's own retries pass through here too."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any

from httpx2 import Request, Response

from brakes.guard.meter import Meter, current_meter
from brakes.guard.models.attempt import Attempt, model_request
from brakes.guard.models.failures import provider_failure
from brakes.guard.models.forks import drop_inherited_connections
from brakes.guard.models.others import open_generation
from brakes.guard.models.wire import EventReader
from brakes.guard.outcome import Outcome
from brakes.guard.stop import Stopped

# Set while a thread waits on a model's socket. Timeouts are per read, so a dripping reply would never trip one.
_waiting: ContextVar[Meter | None] = ContextVar("brakes_waiting", default=None)


def read_socket(original: Callable[..., bytes], stream: Any, max_bytes: int, timeout: float | None = None) -> bytes:
    if meter := _waiting.get():
        if stop := meter.overdue():
            raise Stopped(stop)
        timeout = min(timeout or float("inf"), meter.seconds_left() + 0.001)
    return original(stream, max_bytes, timeout)


def send(original: Callable[[Any, Request], Response], client: Any, request: Request) -> Response:
    meter = current_meter()
    if meter:
        drop_inherited_connections(client)
    if meter is None or request.method != "POST":
        return original(client, request)
    target, generation = model_request(request), open_generation.get()
    if target is None:
        return generation.send(lambda: original(client, request)) if generation else original(client, request)
    if generation:
        generation.call.withdraw()
    return _send(original, client, Attempt(meter, request, *target))


def _send(original: Callable[[Any, Request], Response], client: Any, attempt: Attempt) -> Response:
    meter = attempt.meter
    attempt.call.reserve()
    waiting, response = _waiting.set(meter), None
    try:
        response = original(client, attempt.outgoing())
        if _is_stream(attempt, response):
            return _Tap(attempt, response).response
        response.read()
    except BaseException as error:
        if response:
            response.close()
        attempt.call.settle(attempt.broken(error))
        _raise_if_overdue(meter, error)
        raise
    finally:
        _waiting.reset(waiting)
    attempt.call.settle(outcome := attempt.answered(response))
    _raise_if_unusable(attempt.request, response, outcome)
    return _send(original, client, again) if (again := attempt.again(response)) else response


async def asend(original: Callable[[Any, Request], Awaitable[Response]], client: Any, request: Request) -> Response:
    meter = current_meter()
    if meter:
        drop_inherited_connections(client)
    if meter is None or request.method != "POST":
        return await original(client, request)
    target, generation = model_request(request), open_generation.get()
    if target is None:
        return await (generation.asend(lambda: original(client, request)) if generation else original(client, request))
    if generation:
        await generation.call.awithdraw()
    return await _asend(original, client, Attempt(meter, request, *target))


async def _asend(original: Callable[[Any, Request], Awaitable[Response]], client: Any, attempt: Attempt) -> Response:
    meter = attempt.meter
    await attempt.call.areserve()
    response = None
    try:
        async with asyncio.timeout(meter.seconds_left() + 0.001):
            response = await original(client, attempt.outgoing())
            if _is_stream(attempt, response):
                return _Tap(attempt, response).response
            await response.aread()
    except BaseException as error:
        await attempt.call.asettle(attempt.broken(error))
        if response:
            await response.aclose()
        _raise_if_overdue(meter, error)
        raise
    await attempt.call.asettle(outcome := attempt.answered(response))
    _raise_if_unusable(attempt.request, response, outcome)
    return await _asend(original, client, again) if (again := attempt.again(response)) else response


def _is_stream(attempt: Attempt, response: Response) -> bool:
    return (
        bool(attempt.body.get("stream"))
        and response.is_success
        and "application/json" not in response.headers.get("content-type", "")
    )


def _raise_if_overdue(meter: Meter, error: BaseException) -> None:
    if isinstance(error, Exception) and (stop := meter.overdue()):
        raise Stopped(stop) from None


def _raise_if_unusable(request: Request, response: Response, outcome: Outcome) -> None:
    if response.is_success and outcome.exchange and outcome.exchange.error:
        raise provider_failure(request, outcome.exchange.error)


class BrokenStream(Exception):
    """The connection held, but the events did not add up to a reply."""


class _Tap:
    """Hands a streamed reply on line by line, and settles its call when it ends or is closed."""

    def __init__(self, attempt: Attempt, response: Any) -> None:
        self.response: Response = response
        self._attempt, self._call, self._meter = attempt, attempt.call, attempt.meter
        self._reader = EventReader(hide_usage=attempt.adds_usage)
        self._kept: list[bytes] = []
        self._reading = False
        self._bytes, response.iter_bytes = response.iter_bytes, self._iterate
        self._abytes, response.aiter_bytes = response.aiter_bytes, self._aiterate
        self._close, response.close = response.close, self._closing
        self._aclose, response.aclose = response.aclose, self._aclosing

    def _pass(self, data: bytes) -> bytes:
        if self._meter.observers:
            self._kept.append(data)
        lines = self._reader.feed(data)
        if self._reader.failed:
            raise BrokenStream("an error event")
        return lines

    def _rest(self) -> bytes:
        lines = self._pass(b"\n") if self._reader.rest else b""
        if not (self._reader.ended or self._reader.finished):
            raise BrokenStream("no last event")
        return lines

    def _outcome(self, error: BaseException | None) -> Outcome:
        return self._attempt.streamed(self._reader, b"".join(self._kept), error)

    def _cut(self, error: BaseException) -> BaseException:
        if not isinstance(error, Exception):
            return error
        cause = error if isinstance(error, BrokenStream) else type(error).__name__
        return provider_failure(self._attempt.request, f"its stream was cut ({cause})")

    def _iterate(self, chunk_size: int | None = None) -> Iterator[bytes]:
        chunks = self._bytes(chunk_size)
        try:
            while True:
                waiting, self._reading = _waiting.set(self._meter), True
                try:
                    data = next(chunks, None)
                finally:
                    self._reading = False
                    _waiting.reset(waiting)
                if data is None:
                    break
                lines = self._pass(data)
                if self._reader.ended:
                    self._call.settle(self._outcome(None))
                with self._call.idle():
                    yield lines
            lines = self._rest()
        except BaseException as error:
            self._call.settle(self._outcome(error))
            raise self._cut(error) from None
        self._call.settle(self._outcome(None))
        yield lines

    async def _aiterate(self, chunk_size: int | None = None) -> AsyncIterator[bytes]:
        chunks = self._abytes(chunk_size)
        try:
            while True:
                self._reading = True
                try:
                    async with asyncio.timeout(self._meter.seconds_left() + 0.001):
                        data = await anext(chunks, None)
                finally:
                    self._reading = False
                if data is None:
                    break
                lines = self._pass(data)
                if self._reader.ended:
                    await self._call.asettle(self._outcome(None))
                with self._call.idle():
                    yield lines
            lines = self._rest()
        except BaseException as error:
            await self._call.asettle(self._outcome(error))
            raise self._cut(error) from None
        await self._call.asettle(self._outcome(None))
        yield lines

    # A response also closes itself in the middle of a read, which then knows better how it ended.
    def _closing(self) -> None:
        if not self._reading:
            self._call.settle(self._outcome(GeneratorExit()))
        self._close()

    async def _aclosing(self) -> None:
        if not self._reading:
            await self._call.asettle(self._outcome(GeneratorExit()))
        await self._aclose()
