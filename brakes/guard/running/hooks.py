"""Every place where the guard attaches to a library. Outside a guarded run, each hook only calls the original.

Callbacks would not do: they cannot lower an output limit, never see an SDK's retries, and do not follow a thread.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial, wraps
from importlib import import_module
from inspect import iscoroutinefunction
from traceback import format_tb
from typing import Any

import httpx2
from httpcore2._backends.sync import SyncStream
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langchain_core.tracers import LangChainTracer
from langgraph.pregel import _runner
from langgraph.pregel._loop import PregelLoop

from brakes.guard.deadline import Worker, awithin_deadline, is_watched, within_deadline
from brakes.guard.meter import Step, current_step, using
from brakes.guard.models import others, transport
from brakes.guard.running import run, steps
from brakes.guard.stop import Stopped
from brakes.guard.tools.hook import ToolRun

_installing = threading.Lock()


def install() -> None:
    with _installing:
        _install()


@cache
def _install() -> None:
    wrap(PregelLoop, "_first", run.enter_graph)
    wrap(_runner, "run_with_retry", steps.run_task)
    wrap(_runner, "arun_with_retry", steps.arun_task)
    for http in (httpx2, import_module("httpx")):
        wrap(http.Client, "_send_single_request", transport.send)
        wrap(http.AsyncClient, "_send_single_request", transport.asend)
    wrap(SyncStream, "read", transport.read_socket)
    wrap(BaseChatModel, "_generate_with_cache", others.generate)
    wrap(BaseChatModel, "_agenerate_with_cache", others.agenerate)
    wrap(BaseChatModel, "agenerate", _pass_stop_on)
    wrap(BaseChatModel, "stream", others.stream)
    wrap(BaseChatModel, "astream", others.astream)
    wrap(BaseChatModel, "_iter_v2_events", others.stream)
    wrap(BaseChatModel, "_aiter_v2_events", others.astream)
    wrap(BaseTool, "run", _run_tool)
    wrap(BaseTool, "arun", _arun_tool)
    wrap(LangChainTracer, "_record_error", _hide_error)
    wrap(ThreadPoolExecutor, "submit", _submit)
    wrap(threading.Thread, "start", _start_thread)


def wrap(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    """Replace a function with `hook`, which is given the original as its first argument."""
    original = getattr(owner, name)

    def call(*args: Any, **kwargs: Any) -> Any:
        return hook(original, *args, **kwargs)

    async def acall(*args: Any, **kwargs: Any) -> Any:
        return await hook(original, *args, **kwargs)

    setattr(owner, name, wraps(original)(acall if iscoroutinefunction(original) else call))


async def _pass_stop_on(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`agenerate` takes anything that is not an `Exception` for a result, and trips over it."""
    try:
        return await original(*args, **kwargs)
    except AttributeError as error:
        if isinstance(error.obj, Stopped):
            raise error.obj from None
        raise


def _run_tool(original: Callable[..., Any], tool: BaseTool, /, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
    work, step = partial(original, tool, tool_input, *args, **kwargs), current_step.get()
    if step is None or step.place is None:
        return work()
    work = partial(ToolRun(step.place, tool, tool_input, kwargs.get("tool_call_id")).run, work)
    with step.meter.tool_call(tool.name, tool_input) as call:
        call.result = work() if is_watched(step.meter) else within_deadline(work)
        return call.result


async def _arun_tool(
    original: Callable[..., Any], tool: BaseTool, /, tool_input: Any, *args: Any, **kwargs: Any
) -> Any:
    work, step = partial(original, tool, tool_input, *args, **kwargs), current_step.get()
    if step is None or step.place is None:
        return await work()
    with step.meter.tool_call(tool.name, tool_input) as call:
        running = ToolRun(step.place, tool, tool_input, kwargs.get("tool_call_id")).arun(work)
        call.result = await (awithin_deadline(running) if step.meter.cooperative else running)
        return call.result


def _hide_error(original: Callable[..., None], tracer: LangChainTracer, trace: Any, error: BaseException) -> None:
    """LangSmith hides inputs on request, but still sends errors, which often quote them."""
    original(tracer, trace, error)
    if current_step.get() and getattr(tracer.client, "_hide_inputs", False):
        trace.error = "".join([type(error).__name__, "\n", *format_tb(error.__traceback__)])


def _submit(
    original: Callable[..., Future[Any]],
    pool: ThreadPoolExecutor,
    work: Callable[..., Any],
    /,
    *args: Any,
    **kwargs: Any,
) -> Future[Any]:
    step = current_step.get()
    for meter in step.meter.chain if step else ():
        meter.pools.add(pool)
    if step is None or step.node is None:
        return original(pool, work, *args, **kwargs)
    job = partial(work, *args, **kwargs)
    # asyncio waits for its default pool when a loop closes, so a sync node that hung there would hold the caller.
    if pool._thread_name_prefix == "asyncio" and step.number in step.meter.open_steps:
        job = partial(within_deadline, job)
    # The job belongs to the run. A thread that the pool starts for it will outlive the run, and does not.
    return _run_in(None, partial(original, pool, _run_in, step, job))  # type: ignore[no-any-return]


def _start_thread(original: Callable[..., None], thread: threading.Thread) -> None:
    step = current_step.get()
    if step and step.node and not isinstance(thread, Worker):
        thread.run = partial(_run_thread, step, thread.run)  # type: ignore[method-assign]
    original(thread)


def _run_thread(step: Step, work: Callable[[], None]) -> None:
    try:
        _run_in(step, work)
    except Stopped:
        if step.meter.succeeded:  # No result will tell of this stop, so the thread's traceback has to.
            raise


def _run_in(step: Step | None, work: Callable[[], Any]) -> Any:
    with using(current_step, step):
        return work()
