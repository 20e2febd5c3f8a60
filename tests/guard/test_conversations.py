"""What a stop leaves of a conversation, for the next turn and for an agent's parent."""

import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from brakes.guard import Budget, guard, stop_of
from brakes.testing import Call, Reply, ScriptedModel
from tests.guard.graphs import sync_and_async

THREAD = {"configurable": {"thread_id": "1"}}
FIND, LEAVE = {"messages": [("user", "Find the flour.")]}, {"messages": [("user", "Leave it.")]}


@tool
def shelf(number: int) -> str:
    """List a shelf."""
    return f"jars of kind {number}"


def assert_well_formed(messages):
    """As providers demand: the results of a message's tool calls follow it at once, one each."""
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting
            waiting = [call["id"] for call in message.get("tool_calls") or ()]
    assert not waiting


def searcher():
    def reply(request):
        assert_well_formed(request.messages)
        if request.messages[-1]["content"] == "Leave it.":
            return "Very well."
        return Reply(tool_calls=[Call("shelf", {"number": 3 * request.number + each}) for each in range(3)])

    return ScriptedModel(reply)


@sync_and_async
@pytest.mark.parametrize("budget", [Budget(tool_calls=4), Budget(steps=5), Budget(calls=2)], ids=["tools", "steps", ""])
def test_later_turns_work_and_keep_the_results_that_came(run, budget):
    app = guard(create_agent(searcher(), [shelf], checkpointer=InMemorySaver()), budget)
    stopped = run(app, FIND, THREAD)
    for _ in range(2):
        out = run(app, LEAVE, THREAD)
        assert (stop_of(out), out["messages"][-1].text) == (None, "Very well.")
    assert sum("jars" in message.text for message in out["messages"]) == stop_of(stopped).used.tool_calls


@pytest.mark.parametrize("saver", [None, InMemorySaver])
def test_a_stopped_result_can_be_passed_back_as_the_history(saver):
    app = guard(create_agent(searcher(), [shelf], checkpointer=saver and saver()), Budget(tool_calls=1))
    history = app.invoke(FIND, THREAD)["messages"]
    assert sorted(message.status for message in history[2:]) == ["error", "error", "success"]
    assert app.invoke({"messages": [*history, *LEAVE["messages"]]}, THREAD)["messages"][-1].text == "Very well."


def test_continuing_the_run_still_runs_the_calls_that_were_left():
    agent = create_agent(searcher(), [shelf], checkpointer=InMemorySaver())
    guard(agent, Budget(tool_calls=1)).invoke(FIND, THREAD)
    out = guard(agent, Budget(calls=1)).invoke(None, THREAD)
    assert [message.status for message in out["messages"][2:]] == ["success"] * 3


class Plain(TypedDict):
    chat: Annotated[list, operator.add]


def test_a_result_goes_before_a_finishers_last_word_and_in_the_form_of_its_call():
    call = {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": {"name": "shelf"}}]}
    builder = StateGraph(Plain).add_edge(START, "ask")
    builder.add_node("ask", lambda state: {"chat": [call] if len(state["chat"]) == 1 else []})
    builder.add_node("tools", lambda state: None).add_edge("ask", "tools").add_edge("tools", "close")
    builder.add_node("close", lambda state: {"chat": [{"role": "assistant", "content": "Partial."}]})
    graph = builder.compile(InMemorySaver())
    for steps in (1, 2):
        out = guard(graph, Budget(steps=steps), finisher="close").invoke(
            {"chat": [{"role": "user", "content": "?"}]}, THREAD
        )
        assert_well_formed(out["chat"])
    assert (stop_of(out), len(out["chat"])) == (None, 6)


@sync_and_async
@pytest.mark.parametrize("at", [1, -1], ids=["own text", "last message"])
def test_a_parent_is_told_that_its_subagent_was_stopped(run, at):
    inner = guard(create_agent(searcher(), [shelf]), Budget(calls=1))

    @tool
    def delegate() -> str:
        """Have the flour found."""
        return inner.invoke(FIND)["messages"][at].text

    out = run(guard(create_agent(ScriptedModel([Call("delegate"), "It gave up."]), [delegate])), FIND)
    result = out["messages"][2]
    assert (stop_of(out), result.status, result.text.count("limit of calls=1")) == (None, "error", 1)


def test_so_is_an_unguarded_one():
    inner = guard(create_agent(searcher(), [shelf]), Budget(calls=1))
    builder = StateGraph(MessagesState).add_node(
        "call", lambda state: {"messages": inner.invoke(state)["messages"][-1]}
    )
    last = builder.add_edge(START, "call").compile().invoke(FIND)["messages"][-1]
    assert (type(last), last.text) == (AIMessage, "This agent did not finish. Stopped at the limit of calls=1.")
