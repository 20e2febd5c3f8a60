"""The public methods through which the guard sees model calls, and a check that it does see them."""

from collections.abc import Callable, Iterator
from contextvars import Context
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from langchain_core.language_models import FakeListChatModel
from langsmith import tracing_context

from brakes.guard.budget import Budget
from brakes.guard.meter import Meter, Step, current_step
from brakes.guard.models import libraries, others

HTTPX = [name for name in ("httpx2", "httpx") if find_spec(name)]


def model_hooks() -> Iterator[tuple[str, str, Callable[..., Any]]]:
    for httpx in HTTPX:
        yield f"{httpx}:Client", "send", libraries.httpx_send
        yield f"{httpx}:AsyncClient", "send", libraries.httpx_asend
    if find_spec("requests"):
        yield "requests.adapters:HTTPAdapter", "send", libraries.requests_send
    if find_spec("botocore"):
        yield "botocore.endpoint:Endpoint", "create_request", libraries.boto_create
        yield "botocore.httpsession:URLLib3Session", "send", libraries.boto_send
    if find_spec("aiohttp") and hasattr(import_module("aiohttp").ClientRequest, "update_body"):
        yield "aiohttp:ClientSession", "request", libraries.aiohttp_request
        yield "aiohttp:ClientSession", "post", libraries.aiohttp_request
    yield "langchain_core.callbacks:CallbackManager", "on_chat_model_start", others.start
    yield "langchain_core.callbacks:AsyncCallbackManager", "on_chat_model_start", others.astart
    yield "langchain_core.language_models:BaseChatModel", "agenerate", _pass_stop_on


async def _pass_stop_on(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`agenerate` takes anything that is not an `Exception` for a result, and trips over it."""
    try:
        return await original(*args, **kwargs)
    except AttributeError as error:
        if isinstance(error.obj, BaseException):
            raise error.obj from None
        raise


def unmetered_library() -> str | None:
    """Make a call in memory through each hooked library, and name the first whose call is not counted."""
    probes: dict[str, Callable[[], None]] = {name: partial(_post, import_module(name)) for name in HTTPX} | {
        "langchain_core": _invoke
    }
    return next((name for name, probe in probes.items() if Context().run(_calls_counted, probe) != 1), None)


def _calls_counted(probe: Callable[[], None]) -> int:
    meter = Meter(Budget())
    current_step.set(Step(meter))
    probe()
    return meter.tally.calls


def _post(httpx: Any) -> None:
    transport = httpx.MockTransport(lambda request: httpx.Response(200, json={}))
    with httpx.Client(transport=transport, trust_env=False) as client:
        client.post("http://localhost/api/embed", json={"model": "brakes-self-check", "input": ""})


def _invoke() -> None:
    with tracing_context(enabled=False):
        FakeListChatModel(responses=[""], cache=False).invoke("")
