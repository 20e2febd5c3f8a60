"""Builds a graph from a description: a leaf's name, or (how, *parts)."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated, TypedDict

from langchain.agents import create_agent
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy, Send

from brakes.guard import current_meter, guard

LEAVES = ["ask", "stream", "abandon", "swallow", "threads", "tool", "agent", "idle", "other", "other"]
RETRY = RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)


class State(TypedDict, total=False):
    visits: Annotated[int, lambda old, new: max(old, new) + 1]


class Builder:
    """Also keeps its own count of the work that ran, apart from the guard's."""

    def __init__(self, model, prompt, request):
        self.model, self.prompt, self.request = model, prompt, request
        self.steps, self.tool_calls, self.meters = [], [], set()

        @tool
        def consult() -> str:
            """Ask the model."""
            self.tool_calls.append(1)
            return model.invoke(prompt).text

        self.consult = consult

    def graph(self, shape):
        how, *parts = ("chain", shape) if isinstance(shape, str) else shape
        if how == "guard":
            return guard(self.graph(parts[0]), parts[1])
        builder = StateGraph(State)
        if how == "fan":
            builder.add_node("branch", self.node(parts[0]))
            builder.add_conditional_edges(START, lambda state: [Send("branch", state)] * parts[1])
            return builder.compile()
        names = [f"node{i}" for i in range(len(parts))]
        for name, part, before in zip(names, parts, [START, *names], strict=False):
            builder.add_node(name, self.node(part), retry_policy=RETRY if how == "retry" else None)
            builder.add_edge(START if how == "parallel" else before, name)
        if how == "cycle":
            builder.add_edge(names[-1], names[0])
        return builder.compile()

    def node(self, shape):
        if not isinstance(shape, str):
            return self.graph(shape)
        work = getattr(self, shape)
        awork = getattr(self, f"a{shape}", None)

        def run(state):
            update = self.started()
            work()
            return update

        async def arun(state):
            update = self.started()
            await awork()
            return update

        return RunnableLambda(run, arun if awork else None)

    def started(self):
        self.steps.append(1)
        self.meters.add(current_meter())
        return {"visits": 0}

    def idle(self):
        pass

    def ask(self):
        self.model.invoke(self.prompt)

    async def aask(self):
        await self.model.ainvoke(self.prompt)

    def stream(self):
        list(self.model.stream(self.prompt))

    async def astream(self):
        [chunk async for chunk in self.model.astream(self.prompt)]

    def abandon(self):
        next(self.model.stream(self.prompt), None)

    async def aabandon(self):
        with suppress(TimeoutError):
            await asyncio.wait_for(self.model.ainvoke(self.prompt), 0.004)

    def other(self):
        self.request(self.prompt)

    def swallow(self):
        for _ in range(3):
            with suppress(Exception):
                self.ask()

    def threads(self):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(self.model.invoke, [self.prompt] * 3))

    def tool(self):
        self.consult.invoke({})

    def agent(self):
        create_agent(self.model, [self.consult]).invoke({"messages": [("user", self.prompt)]})
