"""Attach the hooks as the first guarded run starts, and try them out on the installed libraries."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any, TypedDict

from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import StructuredTool
from langgraph.graph import START, StateGraph
from langsmith import tracing_context

from brakes.errors import unsupported
from brakes.guard.budget import Budget
from brakes.guard.meter import current_meter
from brakes.guard.result import stop_of
from brakes.guard.running import hooks

TRIAL = "brakes-trial"
_installing, _passed = threading.Lock(), threading.Event()


class Probe(TypedDict):
    rounds: int


def install(guard: Callable[..., Any]) -> None:
    """Until the trial has once passed, no other run goes ahead."""
    if _passed.is_set() or threading.current_thread().name.startswith(TRIAL):
        return
    with _installing:
        if not _passed.is_set():
            hooks.attach()
            # On a thread, which is outside the caller's trace and event loop.
            with ThreadPoolExecutor(1, TRIAL) as pool:
                pool.submit(_try_out, guard).result()
            _passed.set()


def _try_out(guard: Callable[..., Any]) -> None:
    tool = StructuredTool.from_function(lambda: 1, name="probe", description="One.", args_schema={})
    models: dict[str, Callable[[], Any]] = {name: partial(_post, import_module(name)) for name in hooks.HTTPX}
    models["langchain-core"] = partial(FakeListChatModel(responses=[""], cache=False).invoke, "")
    uncounted = set()

    def work(state: Probe) -> Probe:
        for library, call in models.items():
            before = (meter := current_meter()) and meter.tally.calls
            call()
            if meter and meter.tally.calls == before:
                uncounted.add(library)
        return {"rounds": state["rounds"] + tool.invoke({})}

    graph = StateGraph(Probe).add_sequence([("first", work), ("second", work)]).add_edge(START, "first").compile()
    app = guard(graph, Budget(steps=1))
    try:
        with tracing_context(enabled=False):
            results = app.invoke({"rounds": 0}), asyncio.run(app.ainvoke({"rounds": 0}))
    except Exception as error:
        raise unsupported("langgraph", f"failed in a trial run ({error!r})") from error
    for out in results:
        if not (stop := stop_of(out)) or out.get("rounds") != 1:
            raise unsupported("langgraph", "did not stop at the limit in a trial run")
        if stop.used.tool_calls != 1:
            raise unsupported("langchain-core", "ran a tool that was not counted in a trial run")
    if uncounted:
        raise unsupported(min(uncounted), "makes model calls that are not counted")


def _post(httpx: Any) -> None:
    transport = httpx.MockTransport(lambda request: httpx.Response(200, json={"prompt_eval_count": 1}))
    with httpx.Client(transport=transport, trust_env=False) as client:
        client.post("http://localhost/api/embed", json={"model": "brakes-self-check", "input": ""})
