"""Lets many cases wait for their models at once under `ainvoke`."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor, run_in_executor
from langgraph.runtime import Runtime, get_runtime

from brakes.schemas.context import Context
from brakes.schemas.state import State, Update


class OwnThread(Runnable[State, Update]):
    """For a node that waits on the network. LangGraph would run it in asyncio's pool, which has only a few threads."""

    def __init__(self, node: Callable[[State, Runtime[Context]], Update]) -> None:
        self.node = node

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return self.node(input, get_runtime(Context))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return await run_in_executor(_pool(os.getpid()), self.invoke, input)


@cache
def _pool(process: int) -> ContextThreadPoolExecutor:
    """One for each process, as no thread survives a fork."""
    return ContextThreadPoolExecutor(max_workers=1024, thread_name_prefix="brakes-node")
