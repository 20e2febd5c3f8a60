"""Joins the four nodes into a guarded graph."""

import copy
from collections.abc import Sequence

from langgraph._internal._runnable import RunnableCallable
from langgraph._internal._serde import build_serde_allowlist
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from brakes.graph.limits import case_budget
from brakes.graph.routing import ROUTES, destinations, router
from brakes.graph.steps import Step
from brakes.guard import Gate, guard
from brakes.guard.events import Observer
from brakes.nodes.finisher import finisher
from brakes.nodes.research import research
from brakes.nodes.rules import rules
from brakes.nodes.setup import Setup
from brakes.nodes.validator import validator
from brakes.schemas.context import Context
from brakes.schemas.state import Input, Output, State
from brakes.traces.recorder import Recorder
from brakes.traces.review_recording import ReviewRecording

ReviewGraph = CompiledStateGraph[State, Context, Input, Output]


def build_graph(
    setup: Setup | None = None,
    *,
    checkpointer: Checkpointer = None,
    gates: Sequence[Gate] = (),
    observers: Sequence[Observer] = (),
    record: bool = True,
) -> ReviewGraph:
    """The review graph. With no `setup`, its lookups and webhook come from the environment."""
    builder = StateGraph(State, context_schema=Context, input_schema=Input, output_schema=Output)
    for node in (research, rules, validator, finisher):
        step = Step(node, setup)
        # RunnableCallable is how LangGraph itself gives one node both a sync and an async body.
        builder.add_node(node.__name__, RunnableCallable(step.run, step.arun, name=node.__name__, trace=False))
    builder.add_edge(START, "research")
    for after in ROUTES:
        builder.add_conditional_edges(after, RunnableCallable(router(after), trace=False), destinations(after))
    builder.add_edge("finisher", END)
    if record:
        observers = [Recorder(ReviewRecording), *observers]
    compiled = builder.compile(_knowing_our_types(checkpointer), name="brakes")
    # The nodes hash their own state, which catches a repeated answer a round before the general watcher would.
    return guard(compiled, case_budget, finisher="finisher", loops=False, gates=gates, observers=observers)


def _knowing_our_types(checkpointer: Checkpointer) -> Checkpointer:
    """LangGraph's default serializer warns about each class that it was not told of, and will come to refuse them."""
    if not isinstance(checkpointer, BaseCheckpointSaver) or checkpointer.serde is not BaseCheckpointSaver.serde:
        return checkpointer
    told = copy.copy(checkpointer)
    told.serde = JsonPlusSerializer(allowed_msgpack_modules=build_serde_allowlist(schemas=[State]))
    return told
