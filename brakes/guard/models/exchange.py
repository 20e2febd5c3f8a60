"""Send a model request within the run's limits and settle it, whichever HTTP library carries it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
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
    tap: "Tap | None" = None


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
        if not _is_stream(attempt, received):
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
    if attempt.request.streams and received.status < 300 and not whole:
        received.tap = Tap(attempt, received, framed="amazon.eventstream" in kind)
    return bool(received.tap)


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
    """Hands a streamed reply on as it comes, and settles its call when it ends or is closed."""

    def __init__(self, attempt: Attempt, received: Received, *, framed: bool) -> None:
        self._attempt, self._call, self._meter = attempt, attempt.call, attempt.meter
        self._chunks, self._close = received.chunks, received.close
        self._reader = EventReader(framed=framed, hide_usage=attempt.adds_usage, keep=bool(attempt.meter.observers))
        self._reading = False

    def __iter__(self) -> Iterator[bytes]:
        read: Callable[[], bytes | None] = partial(next, self._chunks, None)
        try:
            while True:
                with self._read():
                    data = _in_time(self._meter, _blocking(self._meter, read))
                lines = self._pass(data)
                if data is None or self._reader.ended or self._reader.error:
                    self._call.settle(self._outcome(None))
                if self._attempt.fault:
                    break
                with self._call.idle():
                    yield lines
                if data is None:
                    return
        except BaseException as error:
            self._call.settle(self._outcome(error))
            if not self._attempt.fault:
                raise
        raise self._attempt.fault.error()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while True:
                with self._read():
                    async with asyncio.timeout(timeout_within(self._meter)):
                        data = await anext(self._chunks, None)
                lines = self._pass(data)
                if data is None or self._reader.ended or self._reader.error:
                    await self._call.asettle(self._outcome(None))
                if self._attempt.fault:
                    break
                with self._call.idle():
                    yield lines
                if data is None:
                    return
        except BaseException as error:
            await self._call.asettle(self._outcome(error))
            if not self._attempt.fault:
                raise
        raise self._attempt.fault.error()

    # A response also closes itself in the middle of a read, which then knows better how it ended.
    def close(self) -> None:
        if not self._reading:
            self._call.settle(self._outcome(GeneratorExit()))
        self._close()

    async def aclose(self) -> None:
        if not self._reading:
            await self._call.asettle(self._outcome(GeneratorExit()))
        await self._close()

    @contextmanager
    def _read(self) -> Iterator[None]:
        self._reading = True
        try:
            yield
        finally:
            self._reading = False

    def _pass(self, data: bytes | None) -> bytes:
        return self._reader.flush() if data is None else self._reader.feed(data)

    def _outcome(self, error: BaseException | None) -> Outcome:
        if self._call not in self._meter.open_calls:
            return Outcome()
        return self._attempt.streamed(self._reader, error)
