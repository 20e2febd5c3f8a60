"""CPU per model call, on one job for all: research a one-page letter, then validate the findings."""

import random
import statistics
import time
from functools import partial
from typing import Any

from benchmarks.peers import contenders, plain
from benchmarks.peers.cases import SIZES, Application, application
from benchmarks.peers.faults import Agents
from benchmarks.peers.report import Target, table
from benchmarks.peers.server import Server
from benchmarks.peers.stuck import Review, brakes
from brakes.guard import Budget, guard

ROUNDS, REVIEWS, CALLS = 50, 10, 2
SDK, BRAKES, PYDANTIC = "OpenAI SDK, plain loop", "Brakes, the whole application, tracing on", "pydantic-ai"
HARNESS = "pydantic-ai with DetectLoops and SpendLimits"
BARE, GUARDED = "LangGraph, two nodes", "The same graph, guarded"


def _through(graph: Any, application: Application) -> str:
    return graph.invoke({"application": application})["outcome"]


def _arms() -> dict[str, Review]:
    graph = contenders.langgraph_review()
    return {
        SDK: partial(plain.review, plain.sdk()),
        BRAKES: brakes,
        BARE: partial(_through, graph),
        GUARDED: partial(_through, guard(graph, Budget(tokens=60_000, usd="0.5"))),
        "LangChain agents with the limit middleware": partial(plain.review, contenders.langchain_ask()),
        PYDANTIC: partial(plain.review, contenders.pydantic_ask(harness=False)),
        HARNESS: partial(plain.review, contenders.pydantic_ask(harness=True)),
        "openai-agents": partial(plain.review, contenders.openai_agents_ask()),
    }


def _per_call(server: Server, review: Review, applications: list[Application]) -> float:
    spent = 0.0
    for each in applications:
        server.play(Agents(each))
        began = time.process_time()
        assert review(each) == "eligible"
        spent += time.process_time() - began
        assert server.bill().requests == CALLS
    return spent / len(applications) / CALLS


def cpu(server: Server, seed: int) -> list[Target]:
    chance, arms = random.Random(seed), _arms()
    rounds = []
    for _ in range(1 + ROUNDS):
        applications = [application(chance, SIZES["a page"]) for _ in range(REVIEWS)]
        rounds.append({name: _per_call(server, review, applications) for name, review in arms.items()})
    del rounds[0]  # It warms up.

    def ratio(name: str, to: str) -> float:
        """Taken within each round, so that other load on the machine cancels out."""
        return statistics.median(each[name] / each[to] for each in rounds)

    rows = [
        [name, f"{statistics.median(each[name] for each in rounds) * 1e3:.2f} ms", f"{ratio(name, SDK):.2f}"]
        for name in arms
    ]
    table("CPU per model call, on the two-call review", ["", "CPU", "OpenAI SDK = 1"], rows)
    goals = {
        "CPU of a guarded graph, over the same graph unguarded": (ratio(GUARDED, BARE), 1.3),
        "CPU per call of the application, over pydantic-ai's": (ratio(BRAKES, PYDANTIC), 1),
    }
    return [Target(name, f"at most {most}", f"{found:.2f}", found <= most) for name, (found, most) in goals.items()]
