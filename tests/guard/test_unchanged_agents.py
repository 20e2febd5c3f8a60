"""Within its limits, a guarded agent does what the unguarded one does, whichever library built it."""

import asyncio
import re
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain.agents import middleware as stock
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from brakes.guard import Budget, guard, idempotent, stop_of
from brakes.testing import Call, Reply, ScriptedModel
from tests.guard.graphs import sync_and_async
from tests.guard.test_conversations import LEAVE, THREAD, assert_well_formed

ASK = {"messages": [("user", "Write to ann@example.com.")]}
IDS = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|call_\w+")


@tool
def read(page: int) -> str:
    """Read a page."""
    return f"Page {page} is about topic {page * 37}."


@tool
def export() -> str:
    """Export every row."""
    return "\n".join(f"row {number} " + "x" * 40 for number in range(4000))


def reading(pages):
    return [*(Call("read", {"page": page}) for page in range(pages)), "Done."]


def seen(out, *models):
    """The conversation, the files and each prompt that was sent, without ids."""
    assert stop_of(out) is None
    said = [(each.type, each.text, getattr(each, "status", None)) for each in out["messages"]]
    files = [file["content"] for file in out.get("files", {}).values()]
    return IDS.sub("", repr([said, files, [[request.messages for request in model.requests] for model in models]]))


def down(request):
    raise ConnectionError


MIDDLEWARE = {
    "call limits": lambda: [stock.ModelCallLimitMiddleware(run_limit=3), stock.ToolCallLimitMiddleware(run_limit=2)],
    "pii": lambda: [stock.PIIMiddleware("email"), stock.PIIMiddleware("credit_card"), stock.PIIMiddleware("ip")],
    "summaries": lambda: [
        stock.SummarizationMiddleware(ScriptedModel("Reading."), trigger=("messages", 7), keep=("messages", 2))
    ],
    "context editing": lambda: [stock.ContextEditingMiddleware(edits=[stock.ClearToolUsesEdit(trigger=50, keep=1)])],
    "to-do list": lambda: [stock.TodoListMiddleware()],
    "retries": lambda: [stock.ToolRetryMiddleware(initial_delay=0), stock.ModelRetryMiddleware(initial_delay=0)],
    "emulated tools": lambda: [stock.LLMToolEmulator(model=ScriptedModel(lambda request: f"Page {request.number}."))],
}


@sync_and_async
@pytest.mark.parametrize("middleware", MIDDLEWARE.values(), ids=MIDDLEWARE)
def test_stock_middleware(run, middleware):
    pytest.importorskip("langchain", minversion="1.1")

    def outcome(wrap):
        model = ScriptedModel(reading(24))
        return seen(
            run(wrap(create_agent(model, [read], middleware=middleware())), ASK, {"recursion_limit": 500}), model
        )

    assert outcome(guard) == outcome(lambda agent: agent)


@sync_and_async
def test_a_fallback_model_and_a_person_who_approves_edits_and_rejects(run):
    decisions = [
        {"type": "approve"},
        {"type": "reject"},
        {"type": "edit", "edited_action": {"name": "read", "args": {"page": 9}}},
    ]

    def outcome(wrap):
        model = ScriptedModel([Reply(tool_calls=reading(3)[:3]), "Done."])
        middleware = [stock.ModelFallbackMiddleware(model), stock.HumanInTheLoopMiddleware({"read": True})]
        app = wrap(create_agent(ScriptedModel(down), [read], middleware=middleware, checkpointer=InMemorySaver()))
        (question,) = run(app, ASK, THREAD)["__interrupt__"]
        return IDS.sub("", repr(question.value)), seen(
            run(app, Command(resume={"decisions": decisions}), THREAD), model
        )

    assert outcome(guard) == outcome(lambda agent: agent)


@sync_and_async
def test_deepagents_saves_a_large_result_and_hears_from_its_subagent(run):
    from deepagents import create_deep_agent

    def outcome(wrap):
        model = ScriptedModel(
            [Call("export"), Call("task", {"description": "Read.", "subagent_type": "reader"}), "Done."]
        )
        reader = {
            "name": "reader",
            "description": "Reads.",
            "runnable": wrap(create_agent(ScriptedModel(reading(2)), [read])),
        }
        return seen(run(wrap(create_deep_agent(model, [export], subagents=[reader])), ASK), model)

    guarded = outcome(guard)
    assert "row 2000 " in guarded
    assert guarded == outcome(lambda agent: agent)


def test_deepagents_goes_on_after_a_stop():
    from deepagents import create_deep_agent

    model = ScriptedModel([*reading(2), "Very well."])
    app = guard(create_deep_agent(model, [read], checkpointer=InMemorySaver()), Budget(tool_calls=1))
    assert stop_of(app.invoke(ASK, THREAD)).reason == "tool_calls"
    for length in (7, 9):
        assert len(app.invoke(LEAVE, THREAD)["messages"]) == len(app.get_state(THREAD).values["messages"]) == length
        assert_well_formed(model.requests[-1].messages)


def test_deepagents_is_told_that_its_subagent_was_stopped():
    from deepagents import create_deep_agent

    inner = guard(create_agent(ScriptedModel(reading(9)), [read]), Budget(calls=2))
    model = ScriptedModel([Call("task", {"description": "Read.", "subagent_type": "reader"}), "It gave up."])
    agent = create_deep_agent(model, subagents=[{"name": "reader", "description": "Reads.", "runnable": inner}])
    result = guard(agent).invoke(ASK)["messages"][2]
    assert (result.status, result.text) == ("error", "This agent did not finish. Stopped at the limit of calls=2.")


@sync_and_async
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_supervisor(run):
    from langgraph_supervisor import create_supervisor

    def outcome(wrap):
        boss = ScriptedModel([Call("transfer_to_first"), Call("transfer_to_second"), "Both have read."])
        team = [create_agent(ScriptedModel(reading(3)), [read], name=name) for name in ("first", "second")]
        return seen(run(wrap(create_supervisor(team, model=boss).compile()), ASK))

    assert outcome(guard) == outcome(lambda agent: agent)


@sync_and_async
def test_a_swarm_over_two_turns(run):
    from langgraph_swarm import create_handoff_tool, create_swarm

    def outcome(wrap):
        ann, bob = (
            ScriptedModel([Call("transfer_to_bob"), "Back."]),
            ScriptedModel([*reading(2), Call("transfer_to_ann")]),
        )
        team = [
            create_agent(ann, [create_handoff_tool(agent_name="bob")], name="ann"),
            create_agent(bob, [read, create_handoff_tool(agent_name="ann")], name="bob"),
        ]
        app = wrap(create_swarm(team, default_active_agent="ann").compile(InMemorySaver()))
        return [seen(run(app, turn, THREAD), ann, bob) for turn in (ASK, LEAVE)]

    assert outcome(guard) == outcome(lambda agent: agent)


def test_mcp_tools_are_retried_if_their_server_says_that_is_safe():
    from langchain_mcp_adapters.client import MultiServerMCPClient
    from langchain_mcp_adapters.tools import load_mcp_tools

    server = {"transport": "stdio", "command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}

    async def results(wrap):
        async with MultiServerMCPClient({"tests": server}).session("tests") as session:
            tools = [each.model_copy(update={"handle_tool_error": False}) for each in await load_mcp_tools(session)]
            model = ScriptedModel([*map(Call, ["rows", "look", "put", "send"]), "Done."])
            agent = create_agent(model, tools, middleware=[stock.ToolRetryMiddleware(initial_delay=0)])
            return [each.text for each in (await wrap(agent).ainvoke(ASK))["messages"] if each.type == "tool"]

    plain, guarded = asyncio.run(results(lambda agent: agent)), asyncio.run(results(guard))
    assert plain[1:] == ["look ran 2 times", "put ran 2 times", "send ran 2 times"]
    assert guarded[:3] == plain[:3]
    assert guarded[3].startswith("send: outcome unknown")
    assert asyncio.run(results(lambda agent: guard(agent, tools={"send": idempotent}))) == plain
