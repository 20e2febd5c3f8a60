"""The HTTP clients behind `chat_model`. They retry within the run's limits, and say plainly what is set up wrong."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from importlib import import_module
from random import SystemRandom
from ssl import SSLContext
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies

import openai

from brakes.guard.meter import current_meter
from brakes.guard.models.failures import Fault, fault_of, own_error_in
from brakes.guard.models.forks import drop_inherited_connections
from brakes.guard.models.libraries import body_of
from brakes.guard.models.request import recognise
from brakes.guard.stop import Stopped

if TYPE_CHECKING:
    import httpx2 as httpx
else:  # Version 2 of the OpenAI SDK is built on httpx, and version 3 on httpx.
    httpx = import_module(openai.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 8
LONGEST_UNGUARDED_WAIT = 60


def clients(retries: int, proxy: str | None) -> tuple["Client", "AsyncClient"]:
    return _clients(retries, proxy, frozenset(getproxies().items()))


@cache
def _clients(retries: int, proxy: str | None, _proxy_settings: object) -> tuple["Client", "AsyncClient"]:
    limits = httpx.Limits(max_connections=1000, max_keepalive_connections=100)
    options = {"proxy": proxy, "verify": _ssl_context(), "limits": limits, "follow_redirects": True}
    return Client(retries, options), AsyncClient(retries, options)


@cache
def _ssl_context() -> SSLContext:
    return httpx.create_ssl_context()


def pass_own_errors(sdk: Any, async_sdk: Any) -> None:
    """Let what these clients raise out of version 2 of the SDK, which would call it a connection error."""
    arequest = async_sdk.request

    async def request(*args: Any, **options: Any) -> Any:
        with _own_errors():
            return await arequest(*args, **options)

    async_sdk.request = request
    if sdk:  # There is none if the key comes from an async function.
        sdk.request = _own_errors()(sdk.request)


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIConnectionError as error:
        if own := own_error_in(error):
            raise own from None
        raise


class Client(httpx.Client):
    def __init__(self, retries: int, options: dict[str, Any]) -> None:
        super().__init__(**options)
        self._retries = retries

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        drop_inherited_connections(self)
        tried = 0
        while True:
            tried += 1
            try:
                response = super().send(request, **options)
                if response.is_success:
                    return response
                response.read()
            except httpx.RequestError as error:
                wait = _wait_to_retry(request, error, tried, self._retries)
            else:
                wait = _wait_to_retry(request, response, tried, self._retries)
                if wait is None:
                    return response
            meter = current_meter()
            (meter.sleep if meter else time.sleep)(wait or 0)


class AsyncClient(httpx.AsyncClient):
    def __init__(self, retries: int, options: dict[str, Any]) -> None:
        super().__init__(**options)
        self._retries, self._options = retries, options
        self._pools: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    def _pool(self) -> httpx.AsyncClient:
        """A connection belongs to the event loop that opened it, so each loop has a pool of its own."""
        loop = asyncio.get_running_loop()
        if (pool := self._pools.get(loop)) is None:
            pool = httpx.AsyncClient(**self._options)
            self._pools = {known: each for known, each in self._pools.items() if not known.is_closed()} | {loop: pool}
        return pool

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        tried = 0
        while True:
            tried += 1
            try:
                response = await self._pool().send(request, **options)
                if response.is_success:
                    return response
                await response.aread()
            except httpx.RequestError as error:
                wait = _wait_to_retry(request, error, tried, self._retries)
            else:
                wait = _wait_to_retry(request, response, tried, self._retries)
                if wait is None:
                    return response
            meter = current_meter()
            await (meter.asleep if meter else asyncio.sleep)(wait or 0)


def _wait_to_retry(
    request: httpx.Request, result: httpx.Response | Exception, tried: int, retries: int
) -> float | None:
    """How long to wait before the next request. If there is to be none, raises, or leaves it to the SDK with None."""
    meter, asked = current_meter(), recognise(request.method, str(request.url), request.headers, body_of(request))
    wait = min(FIRST_BACKOFF * 2 ** min(tried - 1, 10), LONGEST_BACKOFF) * SystemRandom().uniform(0.75, 1)
    if isinstance(result, Exception):
        if asked is None:
            raise result
        fault = Fault(asked, "transient", type(result).__name__)
    elif asked is None:
        return None
    else:
        fault, wait = fault_of(asked, result.status_code, result.content), _retry_after(result, wait)
        # A rejected request raises the SDK's usual error, which middleware may expect, unless a finisher has to run.
        rejected = fault.kind in ("rejected", "filtered") and not (meter and meter.cooperative)
        if rejected or fault.kind in ("cut", "not_json"):
            return None
    cause = fault.cause
    if fault.kind == "transient" and tried <= retries:
        if meter and (stop := meter.exhausted("calls")):
            raise Stopped(stop)
        if wait < (meter.seconds_left() if meter else LONGEST_UNGUARDED_WAIT):
            return wait
        cause += f", with no time to wait {wait:.3g} s for a retry"
    raise fault._replace(cause=cause + (f", after {tried} requests" if tried > 1 else "")).error()


def _retry_after(response: httpx.Response, default: float) -> float:
    try:
        if "retry-after-ms" in response.headers:
            return max(0, float(response.headers["retry-after-ms"]) / 1000)
        in_body = re.search(r'"retryDelay": ?"([\d.]+)s"', response.text)  # Google's way
        when = in_body[1] if in_body else response.headers["retry-after"]
        return max(0, parsedate_to_datetime(when).timestamp() - time.time() if ":" in when else float(when))
    except (KeyError, ValueError):
        return default
