"""Every place where the guard attaches to a library. Outside a guarded run, each hook only calls the original.

Callbacks would not do: they cannot lower an output limit, never see an SDK's retries, and do not follow a thread.
"""

import atexit
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial, wraps
from inspect import iscoroutinefunction
from pkgutil import resolve_name
from typing import Any

from langchain_core.tools import BaseTool
from yaml.representer import Representer, SafeRepresenter

from brakes.errors import SetupError, unsupported
from brakes.guard.deadline import awithin_deadline, is_watched, within_deadline
from brakes.guard.meter import Step, active_step, current_step
from brakes.guard.models.hooks import HTTPX, model_hooks, unmetered_library
from brakes.guard.models.libraries import body_of
from brakes.guard.result import Items, State
from brakes.guard.running import internals, run, steps, threads
from brakes.guard.running.frame import watchers_of
from brakes.guard.tools.declare import as_declared
from brakes.guard.tools.hook import ToolRun

_installing = threading.Lock()
_trial = threading.local()
_holding = threading.Event()


def install(try_out: Callable[[], None]) -> None:
    """Called as a guarded run starts. Until `try_out` has once passed, no run goes ahead."""
    if _holding.is_set() or vars(_trial):
        return
    with _installing:
        if not _holding.is_set():
            # On a thread, which is outside the caller's trace and event loop.
            with ThreadPoolExecutor(1, initializer=lambda: setattr(_trial, "running", True)) as pool:
                _attach()
                pool.submit(try_out).result()
                if library := pool.submit(unmetered_library).result():
                    raise _unsupported(library, "makes model calls that are not counted")
            _holding.set()


@cache
def find() -> list[tuple[str, str, Callable[..., Any]]]:
    """Raises SetupError if a library lacks a place to attach to. It changes nothing."""
    hooks = list(_hooks())
    # All are found before any is attached, since a guard with some of its hooks would hold only some of its limits.
    for owner, name, _ in hooks:
        if not callable(getattr(_find(owner), name, None)):
            raise _unsupported(owner, f"has no {owner.partition(':')[2] or owner}.{name}")
    return hooks


@cache
def _attach() -> None:
    for owner, name, hook in find():
        wrap(_find(owner), name, hook)
    atexit.register(threads.join_at_exit)
    for representer in (SafeRepresenter, Representer):  # PyYAML goes by exact type, and a result is a subclass.
        representer.add_representer(State, SafeRepresenter.represent_dict)
        representer.add_representer(Items, SafeRepresenter.represent_list)


def _hooks() -> Iterator[tuple[str, str, Callable[..., Any]]]:
    yield *internals.GRAPH_STARTS, run.enter_graph
    yield *internals.NODE_RUNS, steps.run_task
    yield *internals.ASYNC_NODE_RUNS, steps.arun_task
    yield from model_hooks()
    for client in ("Client", "AsyncClient"):
        yield from ((f"{httpx}:{client}", "send", _show_request) for httpx in HTTPX)
    for manager in ("CallbackManager", "AsyncCallbackManager"):
        yield f"langchain_core.callbacks:{manager}", "on_chat_model_start", _show_prompt
    yield "langchain_core.tools:BaseTool", "run", _run_tool
    yield "langchain_core.tools:BaseTool", "arun", _arun_tool
    yield "langsmith:Client", "update_run", _hide_error
    yield "threading:Thread", "__init__", threads.create_thread
    yield "threading:Thread", "start", threads.start_thread
    yield "concurrent.futures:ThreadPoolExecutor", "submit", threads.submit
    yield "multiprocessing.pool:ThreadPool", "__init__", threads.outside_run
    for name in ("apply_async", "map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered"):
        yield "multiprocessing.pool:ThreadPool", name, threads.give_to_pool


def _find(owner: str) -> Any:
    try:
        return resolve_name(owner)
    except (ImportError, AttributeError) as error:
        raise _unsupported(owner, f"has no {owner}") from error


def _unsupported(owner: str, cause: str) -> SetupError:
    return unsupported(owner.replace(":", ".").partition(".")[0], cause)


def wrap(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    """Replace a function with `hook`, which is given the original as its first argument."""
    original = getattr(owner, name)

    def call(*args: Any, **kwargs: Any) -> Any:
        return hook(original, *args, **kwargs)

    async def acall(*args: Any, **kwargs: Any) -> Any:
        return await hook(original, *args, **kwargs)

    setattr(owner, name, wraps(original)(acall if iscoroutinefunction(original) else call))


def _show(*request: object) -> None:
    """What a node sends tells the same answer about many items from a loop."""
    for watcher, node in watchers_of(active_step()):
        watcher.sent(node, request)


def _show_prompt(
    original: Callable[..., Any], manager: Any, /, serialized: Any, messages: Any, *args: Any, **kwargs: Any
) -> Any:
    for prompt in messages:
        _show(prompt)
    return original(manager, serialized, messages, *args, **kwargs)


def _show_request(original: Callable[..., Any], client: Any, /, request: Any, **options: Any) -> Any:
    if active_step():
        _show(request.url, body_of(request))
    return original(client, request, **options)


def _run_tool(original: Callable[..., Any], tool: BaseTool, /, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
    if (step := active_step()) is None or step.place is None:
        return original(tool, tool_input, *args, **kwargs)
    tool = _as_declared(tool, step, tool_input)
    work = partial(original, tool, tool_input, *args, **kwargs)
    work = partial(ToolRun(step.place, tool, tool_input, kwargs.get("tool_call_id")).run, work)
    with step.meter.tool_call(tool.name, tool_input) as call:
        call.result = work() if is_watched(step.meter) else within_deadline(work)
        return call.result


async def _arun_tool(
    original: Callable[..., Any], tool: BaseTool, /, tool_input: Any, *args: Any, **kwargs: Any
) -> Any:
    if (step := active_step()) is None or step.place is None:
        return await original(tool, tool_input, *args, **kwargs)
    tool = _as_declared(tool, step, tool_input)
    work = partial(original, tool, tool_input, *args, **kwargs)
    with step.meter.tool_call(tool.name, tool_input) as call:
        running = ToolRun(step.place, tool, tool_input, kwargs.get("tool_call_id")).arun(work)
        call.result = await (awithin_deadline(running) if step.meter.cooperative else running)
        return call.result


def _as_declared(tool: BaseTool, step: Step, tool_input: object) -> BaseTool:
    _show(tool.name, tool_input)
    runs = [meter.run for meter in reversed(step.meter.chain) if isinstance(meter, run.RunMeter)]
    return as_declared(tool, [each.options.tools for each in runs])


def _hide_error(original: Callable[..., None], client: object, /, *args: Any, **kwargs: Any) -> None:
    """LangSmith hides inputs on request, but still sends errors, which often quote them. Keep the type and place."""
    if (error := kwargs.get("error")) and current_step.get() and getattr(client, "_hide_inputs", False):
        kwargs["error"] = "\n".join(re.findall(r'\A\w+|^  File ".+", line \d+, in \S+$', error, re.MULTILINE))
    original(client, *args, **kwargs)
