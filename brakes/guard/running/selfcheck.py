"""Run a tiny guarded graph, to learn whether the hooks still hold in the installed libraries."""

import asyncio
from collections.abc import Callable
from typing import Any, TypedDict

from langchain_core.tools import StructuredTool
from langgraph.graph import START, StateGraph
from langsmith import tracing_context

from brakes.errors import unsupported
from brakes.guard.budget import Budget
from brakes.guard.result import stop_of


class Probe(TypedDict):
    rounds: int


def check(guard: Callable[..., Any]) -> None:
    """Call it on a thread with no event loop."""
    tool = StructuredTool.from_function(lambda: 1, name="probe", description="One.", args_schema={})

    def work(state: Probe) -> Probe:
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
