"""Joins the four nodes into a guarded graph."""

from collections.abc import Sequence
from functools import partial

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from brakes.graph.checkpoints import allowing_our_types
from brakes.graph.limits import case_budget
from brakes.graph.routing import ROUTES, destinations, route_after
from brakes.graph.threads import OwnThread
from brakes.guard import Gate, Observer, guard
from brakes.nodes.finisher import finisher
from brakes.nodes.research import research
from brakes.nodes.rules import rules
from brakes.nodes.support.setup import Setup
from brakes.nodes.validator import validator
from brakes.schemas.context import Context
from brakes.schemas.state import Input, Output, State, StateWithInput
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
    # A run's context can arrive over HTTP, so what holds a path or a URL is bound here.
    builder.add_node("research", OwnThread(partial(research, setup=setup)), input_schema=StateWithInput)
    builder.add_node("rules", rules)
    builder.add_node("validator", OwnThread(partial(validator, setup=setup)))
    builder.add_node("finisher", OwnThread(partial(finisher, setup=setup)))

    builder.add_edge(START, "research")
    for node in ROUTES:
        builder.add_conditional_edges(node, route_after(node), destinations(node))
    builder.add_edge("finisher", END)

    return guard(
        builder.compile(allowing_our_types(checkpointer), name="brakes"),
        case_budget,
        finisher="finisher",
        loops=False,  # Routing has its own state hash, which catches a repeated answer a round sooner.
        gates=gates,
        observers=[Recorder(ReviewRecording), *observers] if record else observers,
    )
