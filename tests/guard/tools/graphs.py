import asyncio
from typing import Any, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langgraph.graph import START, StateGraph

from brakes.guard import Budget, Loops, guard
from brakes.testing import ScriptedModel

ASK = {"messages": [("user", "Go.")]}
THREAD = {"configurable": {"thread_id": "1"}}

sync_and_async = pytest.mark.parametrize(
    "invoke",
    [lambda app, *args: app.invoke(*args), lambda app, *args: asyncio.run(app.ainvoke(*args))],
    ids=["sync", "async"],
)


class State(TypedDict, total=False):
    result: Any


def agent(replies, tools, budget=None, *, polling=(), **options):
    return guard(
        create_agent(ScriptedModel(replies), tools, **options), budget or Budget(), loops=Loops(polling=polling)
    )


def one_node(work, budget=None, *, checkpointer=None, **options):
    builder = StateGraph(State).add_node("work", lambda _: {"result": work()}, **options).add_edge(START, "work")
    return guard(builder.compile(checkpointer=checkpointer), budget or Budget())


def answers(out):
    return [message.text for message in out["messages"] if isinstance(message, ToolMessage)]
