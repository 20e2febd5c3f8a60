"""Loops of real model calls, counted by the server's own bill."""

from uuid import uuid4

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolCallLimitMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from brakes.guard import Budget, Loops, chat_model, guard, stop_of
from brakes.testing import Call, Reply
from tests.guard.loops.samples import DRAFT, prose

MODEL = "openai:gpt-6-luna"
ASK = {"messages": [("user", "Is the export ready?")]}


def talking(*names):
    model, builder = chat_model(MODEL), StateGraph(MessagesState)
    for name, following in zip(names, [*names[1:], names[0]], strict=True):
        builder.add_node(name, lambda state: {"messages": [model.invoke(state["messages"])]}).add_edge(name, following)
    return builder.add_edge(START, names[0]).compile()


def agent(result, **options):
    @tool
    def status(job: int) -> str:
        """Look up a job."""
        return result(job)

    return create_agent(chat_model(MODEL), [status], **options)


def test_an_identical_output_costs_four_calls(server):
    billing = server("Let me think about that.")
    assert stop_of(guard(talking("agent")).invoke(ASK)).reason == "loop"
    assert billing.bill.requests == 4


def test_an_unchanging_ping_pong_costs_six_calls(server):
    billing = server([DRAFT, "Rejected: too vague."] * 10)
    stop = stop_of(guard(talking("writer", "reviewer")).invoke(ASK))
    assert (billing.bill.requests, stop.loop.shape) == (6, "writer -> reviewer -> writer")
    assert "vague" in stop.loop.repeated
    assert "vague" not in stop.message


@pytest.mark.parametrize(
    "reply",
    [
        Call("status", {"job": 7}),
        Reply(tool_calls=[Call("status", {"job": 7}), Call("status", {"job": 8})]),
        Call("no_such_tool", {}),
        lambda request: Reply(prose(request.number), tool_calls=[Call("status", {"job": 7})]),
    ],
    ids=["one call", "parallel calls", "unknown tool", "with fresh reasoning"],
)
def test_an_agent_that_repeats_a_tool_call_costs_four_calls(server, reply):
    billing = server(reply)
    out = guard(agent(lambda job: f"Job {job} is unknown.")).invoke(ASK)
    assert (billing.bill.requests, stop_of(out).loop.shape) == (4, "model -> tools -> model")
    assert out["messages"][-1].type == "tool"


def test_middleware_does_not_hide_a_loop(server):
    billing = server(Call("status", {"job": 7}))
    app = guard(
        agent(
            lambda _: "pending",
            middleware=[ModelCallLimitMiddleware(run_limit=30), ToolCallLimitMiddleware(run_limit=30)],
        )
    )
    assert (stop_of(app.invoke(ASK)).reason, billing.bill.requests) == ("loop", 4)


def test_ids_from_the_request_are_items(server):
    jobs = [str(uuid4()) for _ in range(8)]
    server([*(Call("cancel", {"job": job}) for job in jobs), "All are cancelled."])
    cancel = tool("cancel", description="Cancel a job.")(lambda job: "ok")
    out = guard(create_agent(chat_model(MODEL), [cancel])).invoke({"messages": [("user", f"Cancel {jobs}")]})
    assert stop_of(out) is None


def test_a_supervisor_that_routes_in_circles_is_stopped(server):
    billing = server(["sales", "billing"] * 20)
    model, builder = chat_model(MODEL), StateGraph(MessagesState)
    builder.add_node("boss", lambda state: Command(goto=model.invoke(state["messages"]).text)).add_edge(START, "boss")
    for name in ("sales", "billing"):
        builder.add_node(name, lambda _: {"messages": [("ai", "That is not for us.")]}).add_edge(name, "boss")
    stop = stop_of(guard(builder.compile()).invoke(ASK))
    assert (billing.bill.requests, stop.loop.shape) == (5, "boss -> sales -> boss -> billing -> boss")


def test_agents_that_hand_off_to_each_other_are_stopped(server):
    def member(other):
        @tool
        def hand_off() -> Command:
            """Pass the work on."""
            return Command(goto=other, graph=Command.PARENT)

        return create_agent(chat_model(MODEL), [hand_off])

    billing = server(Call("hand_off", {}))
    builder = StateGraph(MessagesState).add_node("ann", member("bob")).add_node("bob", member("ann"))
    stop = stop_of(guard(builder.add_edge(START, "ann").compile()).invoke(ASK))
    assert (billing.bill.requests, stop.loop.shape) == (6, "ann -> bob -> ann")


def test_a_polling_tool_finishes_and_the_deadline_still_applies(server):
    server(lambda request: "It is ready." if "done" in request.text else Call("status", {"job": 7}))
    results, polling = iter(["pending"] * 5 + ["done"]), Loops(polling=["status"])
    out = guard(agent(lambda _: next(results)), loops=polling).invoke(ASK)
    assert (stop_of(out), out["messages"][-1].text) == (None, "It is ready.")
    budget = Budget(seconds=0.5, steps=10**6, calls=10**6, tool_calls=10**6)
    assert stop_of(guard(agent(lambda _: "pending"), budget, loops=polling).invoke(ASK)).reason == "seconds"


def test_calls_that_are_all_new_and_useless_are_left_to_the_budget(server):
    billing, warnings = server(lambda request: Call("status", {"job": request.number})), []
    app = guard(agent(lambda _: "Nothing here."), Budget(calls=20), loops=Loops(on_warning=warnings.append))
    assert (stop_of(app.invoke(ASK)).reason, billing.bill.requests, warnings) == ("calls", 20, [])


def test_a_user_may_ask_the_same_again_and_again(server):
    server([Call("status", {"job": 7}), "Not yet."] * 8)
    app = guard(agent(lambda _: "pending", checkpointer=InMemorySaver()))
    assert [stop_of(app.invoke(ASK, {"configurable": {"thread_id": "1"}})) for _ in range(8)] == [None] * 8
