"""One procedure over many items looks like a loop when every item has the same result. These tell them apart."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from uuid import uuid4

import httpx2
import pytest
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import StructuredTool, tool
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from brakes.guard import Loops, chat_model, guard, loop_warning, stop_of, usage_of
from brakes.testing import Call, Reply
from tests.guard.loops.samples import DEMANDS, DRAFT, REWORDINGS, State, circle, prose

MODEL = "openai:gpt-6-luna"
COUNT = 12
ITEMS = [f"doc {at}" for at in range(COUNT)]


def runs_to_its_end(graph, state=None):
    """With no warning either, as a graph may act on one."""
    warnings = []
    out = guard(graph, loops=Loops(on_warning=warnings.append)).invoke(state or {})
    return (stop_of(out), warnings) == (None, [])


def ask(prompt):
    return chat_model(MODEL).invoke(prompt).text


def once(**nodes):
    return circle(rounds=1, **nodes)


@pytest.mark.parametrize("threads", [1, 3])
def test_each_run_of_a_subgraph_is_judged_by_itself(threads):
    inner = once(a=lambda s, _: {"status": "ok"}, b=lambda s, _: {"status": "fine"})

    def work(state, _):
        with ThreadPoolExecutor(threads) as pool:
            return {"log": list(pool.map(inner.invoke, [{}] * COUNT))}

    assert runs_to_its_end(once(work=work))
    assert runs_to_its_end(once(work=lambda s, _: {"log": [inner.invoke({}) for _ in ITEMS]}))


def test_a_loop_in_a_subgraph_on_a_plain_thread_is_found():
    def work(state, _):
        with ThreadPoolExecutor() as pool:
            return pool.submit(circle(inner=lambda s, _: {"draft": DRAFT}).invoke, {}).result()

    assert stop_of(guard(once(work=work)).invoke({})).loop.shape == "inner -> inner"


def batches(argument):
    builder = StateGraph(State).add_node("deal", lambda _: None).add_node("work", lambda _: {"log": ["ok"]})
    builder.add_conditional_edges(
        "deal", lambda s: [Send("work", argument(at)) for at in range(len(s["log"]), 30)[:3]] or END
    )
    return builder.add_edge(START, "deal").add_edge("work", "deal").compile()


@pytest.mark.parametrize(
    "argument", [lambda at: {"x": f"doc {at}"}, lambda at: {"id": str(uuid4())}, lambda at: {"x": at}, prose]
)
def test_batches_of_sends_with_other_arguments_are_progress(argument):
    assert runs_to_its_end(batches(argument))


def test_batches_of_the_same_sends_are_a_loop():
    graph = batches(lambda at: {"x": at % 3, "attempt": at, "request_id": str(uuid4())})
    assert stop_of(guard(graph).invoke({})).reason == "loop"


@tool
def save(name: str) -> str:
    """Save a document."""
    return "ok"


SENDERS = {
    "a prompt": lambda s, at: ask(f"Review {ITEMS[at]}"),
    "a prompt with an id": lambda s, at: ask(f"Review document: {uuid4()}"),
    "a prompt with the results so far": lambda s, at: ask(f"So far: {s['log']}. Of {ITEMS}, review {ITEMS[at]}"),
    "a stream": lambda s, at: "".join(chunk.text for chunk in chat_model(MODEL).stream(prose(at))),
    "an async call": lambda s, at: asyncio.run(chat_model(MODEL).ainvoke(prose(at))).text,
    "a model without HTTP": lambda s, at: FakeListChatModel(responses=["positive"]).invoke(ITEMS[at]).text,
    "a tool": lambda s, at: save.invoke({"name": ITEMS[at]}),
    "a subgraph's prompt": lambda s, at: once(inner=lambda s, _: {"x": ask(ITEMS[at])}).invoke({})["x"],
    "a guarded subgraph's": lambda s, at: guard(once(inner=lambda s, _: {"x": ask(ITEMS[at])})).invoke({})["x"],
}


@pytest.mark.parametrize("send", SENDERS.values(), ids=SENDERS)
def test_the_same_answer_about_other_items_is_progress(server, send):
    server("No issues found")
    assert runs_to_its_end(circle(rounds=COUNT, work=lambda s, at: {"log": [send(s, at)]}))


def test_a_request_to_any_server_names_its_item(server):
    url = server("ok").url
    with httpx2.Client() as client:
        graph = circle(rounds=COUNT, work=lambda s, at: {"log": [client.get(f"{url}/rows/{at}").status_code]})
        assert runs_to_its_end(graph)


@pytest.mark.parametrize("place", range(3))
def test_any_node_of_a_round_may_be_the_one_that_names_the_item(server, place):
    server("positive")
    nodes = [lambda s, _: {"status": "ok"}, lambda s, _: None]
    nodes.insert(place, lambda s, at: {"log": [ask(ITEMS[at])]})
    assert runs_to_its_end(circle(rounds=COUNT, **dict(zip("abc", nodes, strict=True))))


def test_much_the_same_answer_about_other_items_is_progress(server):
    server(REWORDINGS * 2)
    assert runs_to_its_end(circle(rounds=COUNT, work=lambda s, at: {"log": [ask(ITEMS[at])]}))


def test_the_same_tool_call_about_other_items_is_progress(server):
    server(Call("save", {"name": "positive"}))
    graph = circle(
        rounds=COUNT,
        model=lambda s, at: {"messages": [chat_model(MODEL).invoke(prose(at))]},
        tools=lambda s, _: {"messages": [save.invoke(s["messages"][-1].tool_calls[0])]},
    )
    assert runs_to_its_end(graph)


def test_an_agent_with_a_short_memory_and_a_count_in_its_prompt_costs_four_calls(server):
    billing = server(lambda request: Reply(prose(request.number), tool_calls=[Call("save", {"name": "it"})]))
    graph = circle(
        model=lambda s, at: {"messages": [chat_model(MODEL).invoke([f"{50 - at} left", *s["messages"][-2:]])]},
        tools=lambda s, _: {"messages": [save.invoke(s["messages"][-1].tool_calls[0])]},
    )
    assert (stop_of(guard(graph).invoke({})).reason, billing.bill.requests) == ("loop", 4)


def test_a_subgraph_does_not_see_the_warning_of_an_earlier_one():
    seen = []
    stuck, fresh = circle(rounds=4, a=lambda s, _: {"x": 1}), once(b=lambda s, _: seen.append(loop_warning()))
    guard(once(work=lambda s, _: fresh.invoke(stuck.invoke({})))).invoke({})
    assert seen == [None]


PROMPTS = {
    "fixed": lambda s, at: "Review it.",
    "its own answers": lambda s, at: f"Review it. So far: {s['log']}",
    "its own answers, numbered": lambda s, at: "\n".join(f"{n}. {text}" for n, text in enumerate(["Go", *s["log"]])),
    "another from the second on": lambda s, at: "Revise your review." if at else "Write a review.",
    "noise": lambda s, at: f"Attempt {at}, request_id={uuid4()}. It is {datetime.now(UTC)}. Review it.",
}


@pytest.mark.parametrize("prompt", PROMPTS.values(), ids=PROMPTS)
def test_the_same_answer_to_the_same_question_costs_four_calls(server, prompt):
    billing = server("No issues found")
    graph = circle(work=lambda s, at: {"log": [ask(prompt(s, at))], "n": at})
    assert (stop_of(guard(graph).invoke({"queue": ITEMS})).reason, billing.bill.requests) == ("loop", 4)


def test_feedback_in_a_prompt_is_not_another_item(server):
    billing = server([text for demand in DEMANDS for text in (DRAFT, demand)])
    graph = circle(
        writer=lambda s, _: {"draft": ask(f"Write about kettles. {s.get('feedback')}")},
        reviewer=lambda s, _: {"feedback": ask(f"Review: {s['draft']}")},
    )
    assert (stop_of(guard(graph).invoke({})).reason, billing.bill.requests) == ("no_progress", 7)


@pytest.mark.parametrize(
    "spent", [lambda at: {"tokens_used": 57 * at}, lambda at: {"cost": at / 7}, lambda at: {"n": at, "status": "no"}]
)
def test_a_total_or_a_tally_beside_a_model_does_not_hide_a_loop(server, spent):
    billing = server("no")
    graph = circle(work=lambda s, at: {"x": ask("Is it ready?") == "yes", **spent(at)})
    assert (stop_of(guard(graph).invoke({})).reason, billing.bill.requests) == ("loop", 4)


INDEXED = {
    "a step": lambda s, at: {"current_step": at + 1, "log": ["No issues found"]},
    "the number of results": lambda s, _: {"log": ["positive"]},
    "an iteration": lambda s, at: {"iteration": at + 1, "status": "working"},
}


@pytest.mark.parametrize("node", INDEXED.values(), ids=INDEXED)
@pytest.mark.parametrize("state", [{"queue": ITEMS}, {"x": {"steps": ITEMS}}], ids=["list", "nested"])
def test_a_node_that_sends_nothing_gets_a_round_for_each_item_in_the_state(node, state):
    assert runs_to_its_end(circle(rounds=COUNT, work=node), state)
    out = guard(circle(work=node)).invoke(state)
    assert (stop_of(out).reason, usage_of(out).steps) == ("loop", COUNT + 3)


def test_items_that_the_graph_planned_itself_count_too():
    def work(state, at):
        return {"log": ["positive"]} if at else {"queue": ITEMS}

    assert runs_to_its_end(circle(rounds=COUNT + 1, work=work), {"queue": []})


@pytest.mark.parametrize("key", ["id", "document"])
def test_an_agent_may_act_on_one_id_after_another(server, key):
    server([*(Call("delete", {key: str(uuid4())}) for _ in ITEMS), "All are gone."])
    schema = {"type": "object", "properties": {key: {"type": "string"}}}
    delete = StructuredTool(name="delete", description="Delete.", func=lambda **_: "deleted", args_schema=schema)
    assert runs_to_its_end(create_agent(chat_model(MODEL), [delete]), {"messages": ["Delete them all."]})
