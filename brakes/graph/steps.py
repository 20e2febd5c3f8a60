"""Runs the four node functions as steps of a LangGraph graph."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from langchain_core.runnables.config import ContextThreadPoolExecutor, run_in_executor
from langgraph.runtime import Runtime

from brakes.graph.limits import read_context
from brakes.guard import Meter, Stopped
from brakes.models.base import running_meter
from brakes.nodes.intake import take_in
from brakes.nodes.setup import Setup
from brakes.schemas.context import Context
from brakes.schemas.state import Input, State, Update
from brakes.schemas.work import Brief, Progress


@cache
def _threads(process: int) -> ContextThreadPoolExecutor:
    """Under ainvoke a node waits for its model on a thread. asyncio's own pool would let only a few do so at once.

    Each process has its own pool, as no thread survives a fork.
    """
    return ContextThreadPoolExecutor(max_workers=1024, thread_name_prefix="brakes-node")


@dataclass(frozen=True)
class Step:
    node: Callable[[Brief, Progress, Meter, Setup], Update]
    setup: Setup | None

    def run(self, state: State, runtime: Runtime[Context]) -> Update:
        meter = running_meter()
        update: Update = {}
        if _is_new_run(state, meter):
            brief, progress = take_in(state, read_context(runtime.context), meter.run_id)
            update = {"brief": brief, "progress": progress, "decision": None}
        else:
            brief, progress = state["brief"], state["progress"]
        try:
            update |= self.node(brief, progress, meter, self.setup or Setup.from_settings())
        except Stopped as halt:
            update |= {"status": "stopped", "progress": progress.but(stop=halt.stop)}
        _note(meter, update, progress)
        return update

    async def arun(self, state: State, runtime: Runtime[Context]) -> Update:
        return await run_in_executor(_threads(os.getpid()), self.run, state, runtime)


def _is_new_run(state: State, meter: Meter) -> bool:
    has_input = not state.keys().isdisjoint(Input.__annotations__)
    return has_input or "brief" not in state or state["brief"].run_id != meter.run_id


def _note(meter: Meter, update: Update, before: Progress) -> None:
    """Tell observers what the step came to."""
    progress = update.get("progress", before)
    meter.note(attempt=progress.attempt)
    if "status" in update:
        meter.note(status=update["status"])
    if rejections := [each for each in progress.feedback if each not in before.feedback]:
        meter.note(rejections=[{"fact": each.fact, "rule": each.rule, "reason": each.reason} for each in rejections])
