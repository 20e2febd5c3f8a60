"""The HTTP clients behind `chat_model`. They retry within the run's limits, and say plainly what is set up wrong."""

import asyncio
import time
from email.utils import parsedate_to_datetime
from functools import cache
from random import SystemRandom
from ssl import SSLContext
from typing import Any
from urllib.request import getproxies

import httpx2

from brakes.errors import SetupError
from brakes.guard.meter import current_meter
from brakes.guard.models.attempt import is_transient
from brakes.guard.models.failures import SETUP_FIXES, cause_of, name_model, provider_failure
from brakes.guard.models.forks import drop_inherited_connections
from brakes.guard.stop import Stopped

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 8
LONGEST_UNGUARDED_WAIT = 60


def clients(retries: int, proxy: str | None) -> tuple["Client", "AsyncClient"]:
    return _clients(retries, proxy, frozenset(getproxies().items()))


@cache
def _clients(retries: int, proxy: str | None, _proxy_settings: object) -> tuple["Client", "AsyncClient"]:
    limits = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)
    options = {"proxy": proxy, "verify": _ssl_context(), "limits": limits, "follow_redirects": True}
    return Client(retries, options), AsyncClient(retries, options)


@cache
def _ssl_context() -> SSLContext:
    return httpx2.create_ssl_context()


class Client(httpx2.Client):
    def __init__(self, retries: int, options: dict[str, Any]) -> None:
        super().__init__(**options)
        self._retries = retries

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        drop_inherited_connections(self)
        tried = 0
        while True:
            tried += 1
            try:
                response = super().send(request, **options)
                if response.is_success:
                    return response
                response.read()
            except httpx2.RequestError as error:
                wait = _wait_to_retry(request, error, tried, self._retries)
            else:
                if _is_for_the_caller(request, response):
                    return response
                wait = _wait_to_retry(request, response, tried, self._retries)
            meter = current_meter()
            (meter.sleep if meter else time.sleep)(wait)


class AsyncClient(httpx2.AsyncClient):
    def __init__(self, retries: int, options: dict[str, Any]) -> None:
        super().__init__(**options)
        self._retries, self._options = retries, options
        self._pools: dict[asyncio.AbstractEventLoop, httpx2.AsyncClient] = {}

    def _pool(self) -> httpx2.AsyncClient:
        """A connection belongs to the event loop that opened it, so each loop has a pool of its own."""
        loop = asyncio.get_running_loop()
        if (pool := self._pools.get(loop)) is None:
            pool = httpx2.AsyncClient(**self._options)
            self._pools = {known: each for known, each in self._pools.items() if not known.is_closed()} | {loop: pool}
        return pool

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        tried = 0
        while True:
            tried += 1
            try:
                response = await self._pool().send(request, **options)
                if response.is_success:
                    return response
                await response.aread()
            except httpx2.RequestError as error:
                wait = _wait_to_retry(request, error, tried, self._retries)
            else:
                if _is_for_the_caller(request, response):
                    return response
                wait = _wait_to_retry(request, response, tried, self._retries)
            meter = current_meter()
            await (meter.asleep if meter else asyncio.sleep)(wait)


def _is_for_the_caller(request: httpx2.Request, response: httpx2.Response) -> bool:
    """A rejected request raises the SDK's usual error, which middleware may expect, unless a finisher has to run."""
    if fix := SETUP_FIXES.get(response.status_code):
        raise SetupError(f"model {name_model(request)}: the server {fix}")
    meter = current_meter()
    return not is_transient(response.status_code) and not (meter and meter.cooperative)


def _wait_to_retry(request: httpx2.Request, fault: httpx2.Response | Exception, tried: int, retries: int) -> float:
    """How long to wait before the next request. Raises if there is to be none."""
    meter = current_meter()
    wait = min(FIRST_BACKOFF * 2 ** min(tried - 1, 10), LONGEST_BACKOFF) * SystemRandom().uniform(0.75, 1)
    if isinstance(fault, Exception):
        cause, hopeless = type(fault).__name__, False
    else:
        cause = cause_of(fault)
        hopeless = not is_transient(fault.status_code) or "insufficient_quota" in cause
        wait = _retry_after(fault.headers, wait)
    if not hopeless and tried <= retries:
        if meter and (stop := meter.exhausted("calls")):
            raise Stopped(stop)
        if wait < (meter.seconds_left() if meter else LONGEST_UNGUARDED_WAIT):
            return wait
        cause += f", with no time to wait {wait:.3g} s for a retry"
    if tried > 1:
        cause += f", after {tried} requests"
    raise provider_failure(request, cause)


def _retry_after(headers: httpx2.Headers, default: float) -> float:
    try:
        if "retry-after-ms" in headers:
            return max(0, float(headers["retry-after-ms"]) / 1000)
        when = headers["retry-after"]
        return max(0, parsedate_to_datetime(when).timestamp() - time.time() if ":" in when else float(when))
    except (KeyError, ValueError):
        return default
