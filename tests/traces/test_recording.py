import asyncio
import json
import logging
import os
import threading
from dataclasses import dataclass
from decimal import Decimal

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from brakes import InputError, SetupError
from brakes.graph import build_graph, graph
from brakes.guard import Budget, Contract, chat_model, parse_reply, run_id_of
from brakes.guard import Reply as Said
from brakes.testing import Call, Reply
from brakes.traces import load_review, load_run
from tests.agents import LETTER, MODEL, NOTHING, POLICY, case, honest, review
from tests.traces.helpers import DRIFTED, ON_RECORD, STUBBORN, brakes, chain, lines, on_disk


def test_every_transition_of_a_review_is_recorded(server, each_database):
    billing = server(STUBBORN)
    decision = review(case())

    run = load_run(decision.run_id)
    assert (run.decision, run.case.documents[0].text, run.policy.name) == (decision, LETTER, "personal-loan")
    assert [(step.node, step.notes["attempt"], step.status) for step in run.steps] == [
        ("research", 1, "found"),
        ("rules", 1, "checked"),
        ("validator", 1, "rejected"),
        ("research", 2, "found"),
        ("rules", 2, "stopped"),
        ("finisher", 2, "escalated"),
    ]
    validator = run.steps[2]
    assert validator.notes["rejections"] == [
        {"fact": "annual_income", "rule": "V2", "reason": "It is about someone else."}
    ]
    assert validator.notes["schema_version"] == 2
    assert validator.notes["prompt_version"] != run.steps[0].notes["prompt_version"]
    assert run.steps[-1].notes["policy_version"] == decision.policy_version
    assert all(step.input_bytes > len(LETTER) and step.seconds > 0 for step in run.steps)
    calls = [call for step in run.steps for call in step.calls]
    assert [json.loads(call.request) for call in calls] == [request.body for request in billing.requests]
    first, _, last = billing.requests
    assert [json.loads(call.text) for call in calls] == [STUBBORN[0](first), STUBBORN[1], STUBBORN[2](last)]
    assert sum(step.used.tokens for step in run.steps) == billing.bill.tokens
    assert sum(step.used.usd for step in run.steps) == decision.used.usd > 0
    assert {request.headers["x-brakes-run-id"] for request in billing.requests} == {run.id}


def test_the_model_and_provider_that_answered_are_kept_beside_the_one_asked_for(server):
    message = {"role": "assistant", "content": json.dumps(NOTHING)}
    body = {"model": "cheaper-1", "provider": "Elsewhere", "choices": [{"message": message, "finish_reason": "stop"}]}
    server(Reply(body=json.dumps(body).encode()))
    review(case())

    [call] = load_run("last").steps[0].calls
    assert (call.model, call.answered_by, call.provider) == ("gpt-6-luna", "cheaper-1", "Elsewhere")
    assert call.reply == json.dumps(body)
    assert "cheaper-1 via Elsewhere" in brakes("stats").stdout


def test_a_review_can_be_loaded_with_its_types(each_database):
    decision = review(case({"Annual Income": Decimal("1.234"), "note": "kept"}, text=""), attempts=2)

    loaded = load_review(decision.run_id[:-4])
    assert loaded.case.fields == {"annual_income": Decimal("1.234"), "note": "kept"}
    assert (loaded.decision, loaded.policy.version, loaded.context.attempts) == (decision, decision.policy_version, 2)


def test_an_id_that_is_unknown_or_ambiguous_is_refused(each_database):
    for run_id in ("abc-1", "abc-12"):
        graph.invoke({"policy": POLICY, "case": case(ON_RECORD)}, {"metadata": {"run_id": run_id}})

    assert load_run("abc-1").id == "abc-1"
    with pytest.raises(InputError, match="several runs start so, such as abc-1 and abc-12"):
        load_run("abc")
    for name in ("ab%", "", "z\0"):
        with pytest.raises(InputError, match="never recorded there, or was pruned"):
            load_run(name)


def test_input_that_is_refused_leaves_a_run_that_says_why():
    with pytest.raises(InputError):
        graph.invoke({"policy": {"name": "broken"}, "case": 7})

    assert load_run("last").summary == "Research failed on step 1: InputError: policy: facts: is required."
    assert "policy: facts: is required" in load_run("last").to_html()
    with pytest.raises(InputError, match="reached no decision"):
        load_review("last")


def test_recording_can_be_turned_off(monkeypatch):
    build_graph(record=False).invoke({"policy": POLICY, "case": case(ON_RECORD)})
    monkeypatch.setenv("BRAKES_TRACES", "off")
    review(case(ON_RECORD))

    assert on_disk() == b""


def test_a_misspelt_setting_stops_the_run_before_anything_is_stored(monkeypatch):
    monkeypatch.setenv("BRAKES_TRACES", "no-payload")

    with pytest.raises(SetupError, match="did you mean 'no-payloads'"):
        review(case(ON_RECORD))
    assert on_disk() == b""


def test_transitions_are_logged_as_records_without_case_text(server, caplog):
    server([DRIFTED, NOTHING | {"facts": {"My brother": []}}, *STUBBORN])
    with caplog.at_level(logging.INFO, "brakes"):
        decision = review(case(), attempts=4)

    records = [record.brakes for record in caplog.records if record.name == "brakes.traces"]
    assert {record["run_id"] for record in records} == {decision.run_id}
    steps = [record for record in records if record["event"] == "step_finished"]
    assert (steps[0]["violation"], steps[0]["field"]) == ("schema_drift", "facts.age.0.confidence")
    assert [{"fact": "annual_income", "rule": "V2"}] in [step.get("rules") for step in steps]
    assert records[-1]["stop"]["reason"] == "loop"
    everything = repr([vars(record) for record in caplog.records])
    assert not [text for text in ("brother", "= 90000", "someone else", "34 years") if text in everything]


def test_a_graph_of_your_own_is_recorded_with_its_tools_and_streams(server, each_database):
    server([Reply("Héllo there, world"), Reply(tool_calls=[Call("search", {"query": "x"})])])
    model = chat_model(MODEL)

    @tool
    def search(query: str) -> str:
        """Search."""
        return f"about {query}"

    def write(state):
        return {"value": "".join(chunk.text for chunk in model.stream("hi"))}

    def act(state):
        list(model.stream("search"))
        return {"value": search.invoke({"query": "x"})}

    out = chain(write, act).invoke({"value": "start"})

    run = load_run(run_id_of(out))
    assert (run.summary, run.trace.input, run.trace.output) == ("Finished after 2 steps.", {"value": "start"}, out)
    first, second = run.steps
    assert (first.said, first.calls[0].streamed, first.calls[0].cut) == ("Héllo there, world", True, False)
    assert second.said.split(maxsplit=1) == ["search", '{"query": "x"}']
    assert [(each.tool, each.args, each.result) for each in second.tools] == [("search", {"query": "x"}, "about x")]
    with pytest.raises(InputError, match="is a run of the graph 'own', not a review"):
        load_review("last")


@pytest.mark.parametrize("streamed", [False, True])
def test_a_reply_of_the_responses_api_is_read(server, streamed):
    server(Reply("Some words", tool_calls=[Call("search", {"query": "x"})]))
    model = chat_model(MODEL, use_responses_api=True, streaming=streamed)

    def write(state):
        model.invoke("hi")

    chain(write).invoke({"count": 0})

    assert load_run("last").steps[0].said == 'Some words\nsearch {"query": "x"}'


def test_a_cut_stream_is_kept_and_marked(server):
    text = "one two three four five six seven eight nine ten " * 5
    server(Reply(text, cut=True))
    model = chat_model(MODEL, max_retries=0)

    def write(state):
        list(model.stream("hi"))

    chain(write).invoke({"count": 0})

    [call] = load_run("last").steps[0].calls
    assert call.cut
    assert call.text and text.startswith(call.text)
    assert "the reply was cut off" in brakes("show").stdout


def test_a_broken_contract_in_your_own_graph_is_named_and_counted(server):
    class Draft(Contract):
        words: int

    server('{"words": "many"}')

    def writer(state):
        parse_reply(Draft, Said(chat_model(MODEL).invoke("hi").text), agent="writer")

    with pytest.raises(Exception, match="broke its contract"):
        chain(writer).invoke({"count": 0})

    assert 'raw reply: {"words": "many"}' in brakes("show").stdout
    assert lines("stats")[0]["contracts"][0]["violations"] == [{"kind": "schema_drift", "field": "words", "count": 1}]


def test_a_resumed_run_is_one_trace(each_database):
    def draft(state):
        return {"count": 1}

    def approve(state):
        return {"value": interrupt("ok?")}

    app, config = chain(draft, approve, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    app.invoke({"count": 0}, config)
    assert load_run("last").summary == "Waiting for a person in approve, on step 2."
    app.invoke(Command(resume="yes"), config)

    assert [row["outcome"] for row in lines("runs")] == ["finished"]
    assert [(step.node, step.status) for step in load_run("last").steps] == [
        ("draft", "ok"),
        ("approve", "interrupted"),
        ("approve", "ok"),
    ]


def test_a_guard_inside_a_recorded_one_adds_its_steps(server):
    server(honest)

    def outer(state):
        return {"value": review(case()).outcome}

    out = chain(outer).invoke({"count": 0})

    steps = load_run(run_id_of(out)).steps
    assert [(step.node, step.parent) for step in steps[:3]] == [("outer", None), ("research", 1), ("rules", 1)]
    [inner] = lines("runs", "--case", "a1")
    assert lines("replay", inner["run_id"])[0]["result"] == "same"


def test_whatever_a_state_holds_is_recorded_and_left_intact():
    @dataclass
    class Client:
        lock: object

    cycle = []
    cycle.append(cycle)
    numbers = iter([1, 2])
    odd = {"cycle": cycle, "big": 10**30, "half": "a\ud800", "numbers": numbers, "client": Client(threading.Lock())}

    def keep(state):
        return {"value": odd | {"bytes": b"\xff", "set": {1}, (1, 2): "key"}}

    chain(keep, loops=False).invoke({"count": 0})

    stored = load_run("last").steps[0].update["value"]
    assert (stored["half"], stored["bytes"], stored["set"], stored["(1, 2)"]) == ("a?", "\\xff", [1], "key")
    assert (stored["big"], stored["client"]) == ("<int>", {"lock": "<lock>"})
    assert list(numbers) == [1, 2]


def test_an_update_is_recorded_as_it_was_when_the_node_returned():
    def first(state):
        return {"value": [1]}

    def second(state):
        state["value"].append(2)

    asyncio.run(chain(first, second).ainvoke({"count": 0}))

    assert load_run("last").steps[0].update == {"value": [1]}


def test_a_large_state_is_stored_once():
    text = [os.urandom(50).hex() for _ in range(10_000)]
    nodes = [lambda state: state | {"count": state["count"] + 1} for _ in range(20)]
    for number, node in enumerate(nodes):
        node.__name__ = f"node{number}"

    chain(*nodes, budget=Budget(), loops=False).invoke({"value": text, "count": 0})

    assert len(on_disk()) < 1_500_000
    assert [step.update for step in load_run("last").steps] == [{"value": text, "count": n} for n in range(1, 21)]
