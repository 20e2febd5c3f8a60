"""What the guard costs in CPU, and how soon it returns after a deadline.

python benchmarks/guard.py [cpu] [deadline]
"""

import asyncio
import os
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from typing import TypedDict

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph

from brakes.guard import Budget, chat_model, guard, stop_of

MODEL = "gpt-6-luna"
STEPS, ROUNDS = 30, 15
BUDGET = Budget(tokens=10**7, usd=10)
MEGABYTE = "lorem ipsum " * 87_382
# The server has a process of its own, so that its CPU is not counted.
SERVER = """
import sys, uuid
from brakes.testing import BillingServer, Reply
slow = {"hang": Reply(hang=True), "drip": Reply("word " * 500, drip=0.05)}
def reply(request):
    words = uuid.uuid4().hex.translate(str.maketrans("0123456789", "ghijk mno ")).split()
    return slow.get(request.text) or " ".join(words)
with BillingServer(reply) as server:
    print(server.url, flush=True)
    sys.stdin.read()
"""


class State(TypedDict, total=False):
    count: int
    text: str
    document: str


@contextmanager
def loopback_server():
    with subprocess.Popen([sys.executable, "-c", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        os.environ.update(OPENAI_BASE_URL=server.stdout.readline().decode().strip(), OPENAI_API_KEY="benchmark")
        yield


def looping(node, checkpointer=None):
    def route(state):
        return END if state["count"] >= STEPS else "work"

    async def aroute(state):
        return route(state)

    builder = StateGraph(State).add_node("work", node).add_edge(START, "work")
    return builder.add_conditional_edges("work", aroute if asyncio.iscoroutinefunction(node) else route).compile(
        checkpointer
    )


def empty(state):
    return {"count": state["count"] + 1}


async def aempty(state):
    return empty(state)


def prompt(state):
    return f"Item {state['count']}. " + "Is this applicant eligible? " * 70


def asking(model):
    return lambda state: empty(state) | {"text": model.invoke(prompt(state)).text}


def aasking(model):
    async def ask(state):
        return empty(state) | {"text": (await model.ainvoke(prompt(state))).text}

    return ask


def reading(model, checkpointer=None):
    """Each step asks the model, then runs a tool."""

    @tool
    def read(page: int) -> str:
        """Read a page."""
        return f"Page {page}"

    ask = asking(model)
    return looping(lambda state: ask(state) | {"document": read.invoke({"page": state["count"]})}, checkpointer)


def thread():
    return {"configurable": {"thread_id": uuid.uuid4().hex}}


def ways(loop):
    async def last(chunks):
        return [chunk async for chunk in chunks][-1]

    return {
        "invoke": lambda app, given: app.invoke(given, thread()),
        "ainvoke": lambda app, given: loop.run_until_complete(app.ainvoke(given, thread())),
        "stream": lambda app, given: [*app.stream(given, thread())][-1],
        "astream": lambda app, given: loop.run_until_complete(last(app.astream(given, thread()))),
    }


def cpu(run):
    plain, ours = ChatOpenAI(model=MODEL), chat_model(f"openai:{MODEL}")
    cases = [
        ("ChatOpenAI calls", "invoke", looping(asking(plain)), {}),
        ("chat_model calls", "invoke", looping(asking(ours)), {}),
        ("chat_model calls, 1 MB state", "invoke", looping(asking(ours)), {"document": MEGABYTE}),
        ("ChatOpenAI calls", "ainvoke", looping(aasking(plain)), {}),
        ("chat_model calls", "ainvoke", looping(aasking(ours)), {}),
        ("ChatOpenAI and a tool", "invoke", reading(plain), {}),
        ("the same, checkpointer", "invoke", reading(plain, InMemorySaver()), {}),
        ("ChatOpenAI calls", "stream", looping(asking(plain)), {}),
        ("empty nodes", "invoke", looping(empty), {}),
        ("empty nodes, 1 MB state", "invoke", looping(empty), {"document": MEGABYTE}),
        ("empty nodes, checkpointer", "invoke", looping(empty, InMemorySaver()), {}),
        ("empty nodes", "ainvoke", looping(aempty), {}),
        ("empty sync nodes", "ainvoke", looping(empty), {}),
        ("empty nodes", "stream", looping(empty), {}),
    ]
    print(f"{'CPU per step':40}{'bare':>9}{'guarded':>10}{'ratio':>7}{'loops=False':>13}")
    for name, way, graph, extra in cases:
        apps = graph, guard(graph, BUDGET), guard(graph, BUDGET, loops=False)
        rounds = [[timed(run[way], app, {"count": 0, **extra}) for app in apps] for _ in range(ROUNDS)]
        bare, guarded, _ = map(statistics.median, zip(*rounds, strict=True))
        # Ratios are taken within a round, so that load on the machine cancels out.
        ratios = [statistics.median(times[column] / times[0] for times in rounds) for column in (1, 2)]
        print(f"{f'{name}, {way}':40}{bare:7.0f}µs{guarded:8.0f}µs{ratios[0]:7.2f}{ratios[1]:13.2f}", flush=True)
    apps = guard(looping(asking(ours)), BUDGET), looping(asking(plain))
    rounds = [[timed(run["invoke"], app, {"count": 0}) for app in apps] for _ in range(ROUNDS)]
    print(f"Guarded chat_model over unguarded ChatOpenAI: {statistics.median(a / b for a, b in rounds):.2f}")


def timed(run, app, given):
    began = time.process_time()
    out = run(app, given)
    spent = time.process_time() - began
    assert not stop_of(out), stop_of(out)
    return spent / STEPS * 1e6


def deadline(run):
    model = chat_model(f"openai:{MODEL}")
    nodes = {
        "server hangs": lambda state: model.invoke("hang"),
        "server drips": lambda state: model.invoke("drip"),
        "node blocks": lambda state: time.sleep(30),
    }
    print(f"{'Worst lateness of 5, 0.3 s deadline':40}" + "".join(f"{way:>9}" for way in run))
    for name, node in nodes.items():
        app = guard(looping(node), Budget(seconds=0.3))
        print(f"{name:40}" + "".join(f"{max(late(way, app) for _ in range(5)):7.0f}ms" for way in run.values()))


def late(run, app):
    began = time.monotonic()
    assert stop_of(run(app, {"count": 0})).reason == "seconds"
    return (time.monotonic() - began - 0.3) * 1000


if __name__ == "__main__":
    with loopback_server(), asyncio.Runner() as runner:
        for part in sys.argv[1:] or ["cpu", "deadline"]:
            {"cpu": cpu, "deadline": deadline}[part](ways(runner.get_loop()))
