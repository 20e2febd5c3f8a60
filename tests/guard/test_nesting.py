"""Subgraphs, and guards inside guards."""

import asyncio
from contextlib import suppress

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from brakes.guard import Budget, guard, stop_of, usage_of
from brakes.testing import ScriptedModel
from tests.guard.graphs import Notes, asking, chain, every_way, forever, note


def researcher():
    model = ScriptedModel(lambda request: f"finding {len(model.requests)}")
    return model, forever(asking(model))


@every_way
def test_a_stop_in_a_subgraph_returns_the_subgraphs_work_too(run):
    _, inner = researcher()
    out = run(guard(chain(note("before"), chain(inner), note("after")), Budget(calls=2)), {})
    assert out["notes"] == ["before", "finding 1", "finding 2"]
    assert (stop_of(out).reason, stop_of(out).node, usage_of(out).depth) == ("calls", "work", 3)


@pytest.mark.parametrize("config", [None, {"configurable": {"thread_id": "its own"}}])
def test_a_node_cannot_swallow_the_stop_of_a_graph_that_it_calls(config):
    model, inner = researcher()

    def stubborn(state):
        while True:
            with suppress(Exception):
                inner.invoke({}, config)

    assert stop_of(guard(chain(stubborn), Budget(calls=2, seconds=20)).invoke({})).reason == "calls"
    assert len(model.requests) == 2


def test_a_tool_that_calls_a_model_is_on_the_same_meter():
    model = ScriptedModel()

    @tool
    def summarise() -> str:
        """Ask a model."""
        return model.invoke("hi").text

    usage = usage_of(guard(forever(lambda state: {"notes": [summarise.invoke({})]}), Budget(calls=2)).invoke({}))
    assert (usage.calls, usage.tool_calls) == (2, 3)


@every_way
@pytest.mark.parametrize(("outer", "inner"), [(2, 9), (9, 2)])
@pytest.mark.parametrize("mount", [lambda app: app, lambda app: lambda state: app.invoke(state)], ids=["node", "call"])
def test_the_tightest_cap_wins(run, mount, outer, inner):
    model, graph = researcher()
    out = run(guard(chain(mount(guard(graph, Budget(calls=inner))), note("after")), Budget(calls=outer)), {})
    assert (stop_of(out).reason, usage_of(out).calls, len(model.requests)) == ("calls", 2, 2)
    assert "after" not in out["notes"]


@pytest.mark.parametrize(("outer", "inner"), [(2, 9), (9, 2)])
def test_a_graph_that_is_guarded_twice_keeps_both_caps(outer, inner):
    _, graph = researcher()
    assert usage_of(guard(guard(graph, Budget(calls=inner)), Budget(calls=outer)).invoke({})).calls == 2


def test_a_node_may_handle_the_stop_of_an_inner_guard():
    _, graph = researcher()
    inner = guard(graph, Budget(calls=2))

    def delegate(state):
        out = inner.invoke({})
        return {"notes": [*out["notes"], stop_of(out).reason]}

    out = guard(chain(delegate, delegate)).invoke({})
    assert out == {"notes": ["finding 1", "finding 2", "calls", "finding 3", "finding 4", "calls"]}
    assert usage_of(out).calls == 4


def test_depth_stops_agents_that_call_each_other():
    entered = []

    def calling(other):
        return lambda state: entered.append(other) or {"notes": agents[other].invoke({})["notes"]}

    agents = {name: guard(chain(calling(other)), Budget(depth=3)) for name, other in ("xy", "yx")}
    assert stop_of(agents["x"].invoke({})).reason == "depth"
    assert entered == ["y", "x", "y"]


def test_a_guard_that_is_a_node_of_an_unguarded_graph_interrupts_it():
    _, graph = researcher()
    parent = chain(guard(graph, Budget(calls=2)), note("after"))
    for out in (parent.invoke({"notes": []}), asyncio.run(parent.ainvoke({"notes": []}))):
        assert (out["notes"], stop_of(out).reason, usage_of(out).calls) == ([], "calls", 2)
    assert chain(guard(chain(note(1))), note(2)).invoke({}) == {"notes": [1, 2]}


def test_resuming_that_interrupt_answers_no_later_question():
    inner = chain(note(1), lambda state: {"notes": [interrupt("approve?")]})
    parent = chain(guard(inner, lambda context: Budget(steps=context["steps"])), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    assert stop_of(parent.invoke({}, thread, context={"steps": 1})).reason == "steps"
    out = parent.invoke(Command(resume="yes"), thread, context={"steps": 9})
    assert [question.value for question in out["__interrupt__"]] == ["approve?"]


def test_a_guarded_subgraph_can_hand_off_to_its_parent():
    inner = guard(chain(lambda state: Command(graph=Command.PARENT, goto="other", update={"notes": ["handed"]})))
    builder = StateGraph(Notes).add_node("inner", inner).add_node("other", note("other")).add_edge(START, "inner")
    assert guard(builder.compile()).invoke({}) == {"notes": ["handed", "other"]}
