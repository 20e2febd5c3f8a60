"""Small graphs for the guard's tests."""

import asyncio
import operator
import time
from contextlib import contextmanager
from typing import Annotated, TypedDict

import pytest
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send


class Notes(TypedDict, total=False):
    notes: Annotated[list, operator.add]
    item: int


def chain(*nodes, checkpointer=None, **options):
    """The nodes in a row, named a, b, c and so on."""
    builder, last = StateGraph(Notes), START
    for name, node in zip("abcdefgh", nodes, strict=False):
        builder.add_node(name, node, **options).add_edge(last, name)
        last = name
    return builder.compile(checkpointer)


def forever(node, *, until=lambda state: False, checkpointer=None):
    builder = StateGraph(Notes).add_node("work", node).add_edge(START, "work")
    return builder.add_conditional_edges("work", lambda state: END if until(state) else "work").compile(checkpointer)


def fan_out(node, width, checkpointer=None):
    builder = StateGraph(Notes).add_node("work", node)
    builder.add_conditional_edges(START, lambda _: [Send("work", {"item": item}) for item in range(width)])
    return builder.compile(checkpointer)


def note(value):
    return lambda state: {"notes": [value]}


def asking(model, prompt=lambda state: "hi"):
    """A node that notes the model's reply, through the sync or async client as the graph is run."""
    from langchain_core.runnables import RunnableLambda

    async def ask(state):
        return {"notes": [(await model.ainvoke(prompt(state))).text]}

    return RunnableLambda(lambda state: {"notes": [model.invoke(prompt(state)).text]}, ask)


async def _collect(chunks):
    return [chunk async for chunk in chunks]


RUNNERS = {
    "invoke": lambda app, *args: app.invoke(*args),
    "ainvoke": lambda app, *args: asyncio.run(app.ainvoke(*args)),
    "stream": lambda app, *args: [*app.stream(*args, stream_mode="values")][-1],
    "astream": lambda app, *args: asyncio.run(_collect(app.astream(*args, stream_mode="values")))[-1],
}
every_way = pytest.mark.parametrize("run", RUNNERS.values(), ids=RUNNERS)
sync_and_async = pytest.mark.parametrize("run", [RUNNERS["invoke"], RUNNERS["ainvoke"]], ids=["sync", "async"])


@contextmanager
def sooner_than(seconds):
    """Each limit is far below the wait that a fault would cause, and far above a loaded machine's lag."""
    began = time.monotonic()
    yield
    assert time.monotonic() - began < seconds
