"""Send a model request within the run's limits and settle it, whichever HTTP library carries it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, closing, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from itertools import chain
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from typing import Any, TypeVar

from brakes.guard.deadline import within_deadline
from brakes.guard.meter import Meter, current_meter, using
from brakes.guard.models.attempt import Attempt
from brakes.guard.models.others import holder, open_calls_above
from brakes.guard.models.request import recognise
from brakes.guard.models.stream import EventReader
from brakes.guard.outcome import Outcome
from brakes.guard.stop import Stopped

T = TypeVar("T")
RUN_ID_HEADER = "X-Brakes-Run-Id"
KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
SHORTEST_KEY = 8
LONGEST_TIMEOUT = 86_400

# One library can carry another's requests, as aiohttp does for httpx.
_sending: ContextVar[bool] = ContextVar("brakes_sending", default=False)


@dataclass(slots=True)
class Received:
    """A library's response. Its body ends up whole in `content`, or is to be read through `tap`."""

    response: Any
    status: int
    headers: Mapping[str, str]
    chunks: Any
    close: Callable[[], Any]
    content: bytes = b""
    tap: Any = None


def attempt_at(method: str, url: str, headers: Mapping[str, str], body: object, signs: bool = False) -> Attempt | None:
    """The attempt to make, if this is a guarded run's request to a model. `signs` if a new body is signed anew."""
    meter = current_meter()
    if meter is None or _sending.get() or (request := recognise(method, url, headers, body)) is None:
        return None
    if not request.format.needs and holder():
        return None
    return Attempt(meter, request, signed=not signs and headers.get("authorization", "").startswith("AWS4-"))


def run_header(meter: Meter) -> dict[str, str]:
    return {RUN_ID_HEADER: meter.run_id.encode("unicode_escape").decode().strip()}


def timeout_within(meter: Meter, asked: object = None) -> float:
    left = min(meter.seconds_left() + 0.001, LONGEST_TIMEOUT)
    return min(asked, left) if asked and isinstance(asked, int | float) else left


def exchange(attempt: Attempt, send: Callable[[bytes], Received]) -> Received:
    def fetch() -> Received:
        with using(_sending, True):
            received = send(attempt.outgoing())
        if _is_stream(attempt, received):
            received.tap = SyncTap(attempt, received)
        else:
            try:
                received.content = b"".join([_in_time(attempt.meter, chunk) for chunk in received.chunks])
            finally:
                received.close()
        return received

    for call in open_calls_above():
        call.withdraw()
    attempt.call.reserve()
    try:
        received = _blocking(attempt.meter, fetch)
    except BaseException as error:
        attempt.call.settle(_broken(attempt, error))
        _in_time(attempt.meter, error)
        raise
    if received.tap:
        return received
    attempt.call.settle(_answered(attempt, received))
    return exchange(again, send) if (again := _next(attempt, received)) else received


async def aexchange(attempt: Attempt, send: Callable[[bytes], Awaitable[Received]]) -> Received:
    for call in open_calls_above():
        await call.awithdraw()
    await attempt.call.areserve()
    try:
        async with asyncio.timeout(timeout_within(attempt.meter)):
            with using(_sending, True):
                received = await send(attempt.outgoing())
            if _is_stream(attempt, received):
                received.tap = AsyncTap(attempt, received)
                return received
            try:
                received.content = b"".join([chunk async for chunk in received.chunks])
            finally:
                await received.close()
    except BaseException as error:
        await attempt.call.asettle(_broken(attempt, error))
        _in_time(attempt.meter, error)
        raise
    await attempt.call.asettle(_answered(attempt, received))
    return await aexchange(again, send) if (again := _next(attempt, received)) else received


def _blocking(meter: Meter, work: Callable[[], T]) -> T:
    """Timeouts are per read, so a reply that drips never trips one, and with a finisher nobody else keeps time."""
    return within_deadline(work, grace=0) if meter.cooperative else work()


def _in_time(meter: Meter, value: T) -> T:
    if isinstance(value, bytes | Exception) and (stop := meter.overdue()):
        raise Stopped(stop) from None
    return value


def _is_stream(attempt: Attempt, received: Received) -> bool:
    kind = received.headers.get("content-type", "")
    # Ollama's lines are JSON by name in some versions. Elsewhere, JSON means that the server would not stream.
    whole = "application/json" in kind and not attempt.request.format.streams
    return attempt.request.streams and received.status < 300 and not whole


def _broken(attempt: Attempt, error: BaseException) -> Outcome:
    status = getattr(getattr(error, "response", None), "status_code", 0)  # A client's own hook may raise for a status.
    return attempt.answered(status, b"", {}) if status >= 400 else attempt.broken(error)


def _answered(attempt: Attempt, received: Received) -> Outcome:
    if received.status >= 300:  # Servers echo a bad key, and the SDK would put it in its error.
        for name in KEY_HEADERS:
            if len(key := str(attempt.request.headers.get(name, "")).removeprefix("Bearer ")) >= SHORTEST_KEY:
                received.content = received.content.replace(key.encode(), b"[redacted]")
    headers = (
        {name.lower(): value for name, value in received.headers.items()} if attempt.request.format.provider else {}
    )
    return attempt.answered(received.status, received.content, headers)


def _next(attempt: Attempt, received: Received) -> Attempt | None:
    if (fault := attempt.fault) and received.status < 300:
        if fault.status is None:
            raise fault.error()
        received.status = fault.status  # So the client retries, or raises, as it would for that status.
    return attempt.again(received.content)


class Tap:
    """A streamed reply. It is read as fast as it comes, so its call settles whatever the caller does meanwhile."""

    def __init__(self, attempt: Attempt, received: Received) -> None:
        self._attempt, self._call, self._meter = attempt, attempt.call, attempt.meter
        self._chunks, self._close = received.chunks, received.close
        framed = "amazon.eventstream" in received.headers.get("content-type", "")
        self._events = EventReader(framed=framed, hide_usage=attempt.adds_usage, keep=bool(attempt.meter.observers))

    def _outcome(self, error: BaseException | None) -> Outcome:
        return self._attempt.streamed(self._events, error) if self._call in self._meter.open_calls else Outcome()

    def _unwrap(self, item: bytes | BaseException | None) -> bytes | None:
        if not isinstance(item, bytes) and self._attempt.fault:
            raise self._attempt.fault.error()
        if isinstance(item, BaseException):
            raise item
        return item


class SyncTap(Tap):
    def __init__(self, attempt: Attempt, received: Received) -> None:
        super().__init__(attempt, received)
        self._ready: SimpleQueue[bytes | BaseException | None] = SimpleQueue()
        self._closed = False
        self._pump = Thread(target=copy_context().run, args=[self._read], name="brakes-stream", daemon=True)
        self._call.thread = self._pump
        self._pump.start()

    def _read(self) -> None:
        failure = None
        try:
            with closing(self):
                for data in chain(self._chunks, [b""]):
                    lines = self._events.feed(_in_time(self._meter, data))
                    if self._events.ended or self._events.error:
                        self._call.settle(self._outcome(None))
                    if self._attempt.fault or self._closed:
                        break
                    self._ready.put(lines)
        except BaseException as error:
            failure = error
        try:
            self._call.settle(self._outcome(failure))
        except BaseException as error:  # From an observer or a gate.
            failure = error
        self._ready.put(failure)

    def __iter__(self) -> Iterator[bytes]:
        with closing(self):
            while (data := self._unwrap(self._next())) is not None:
                yield data

    def _next(self) -> bytes | BaseException | None:
        while not (stop := self._meter.overdue()):
            with suppress(Empty):
                return self._ready.get(timeout=timeout_within(self._meter))
        raise Stopped(stop)

    def close(self) -> None:
        if current_thread() is self._pump:  # Only the thread that reads a connection can safely close it.
            self._close()
        else:
            self._closed = True
            self._call.settle(self._outcome(GeneratorExit()))


class AsyncTap(Tap):
    def __init__(self, attempt: Attempt, received: Received) -> None:
        super().__init__(attempt, received)
        self._ready: asyncio.Queue[bytes | BaseException | None] = asyncio.Queue()
        self._pump = asyncio.create_task(self._read())

    async def _read(self) -> None:
        failure = None
        try:
            async with aclosing(self), asyncio.timeout(timeout_within(self._meter)):
                while True:
                    data = await anext(self._chunks, b"")
                    lines = self._events.feed(data)
                    if self._events.ended or self._events.error:
                        await self._call.asettle(self._outcome(None))
                    if not self._attempt.fault:
                        self._ready.put_nowait(lines)
                    if self._attempt.fault or not data:
                        break
        except BaseException as error:
            failure = error
        try:
            await self._call.asettle(self._outcome(failure))
        except BaseException as error:
            failure = error
        self._ready.put_nowait(failure)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self):
            while (data := self._unwrap(await self._ready.get())) is not None:
                yield data

    async def aclose(self) -> None:
        if asyncio.current_task() is not self._pump:
            self._pump.cancel()
            await self._call.asettle(self._outcome(GeneratorExit()))
            await asyncio.wait([self._pump])
        await self._close()
