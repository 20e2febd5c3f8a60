import asyncio
import logging
import threading

import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler, get_usage_metadata_callback
from langgraph.checkpoint.memory import InMemorySaver

from brakes import Case, InputError, Policy
from brakes.graph import build_graph, graph
from tests.agents import AGE, BROTHERS_INCOME, INCOME, MODEL, POLICY, approve, case, found, honest, reject, reviewed

CONTEXT = {"model": MODEL}
INPUT = {"policy": POLICY, "case": case()}


def test_invoke_ainvoke_and_batch_agree(server):
    server(honest)
    outs = [
        graph.invoke({"policy": Policy(**POLICY), "case": Case(**case())}, context=CONTEXT),
        asyncio.run(graph.ainvoke(INPUT, context=CONTEXT)),
        *graph.batch([INPUT] * 2, context=CONTEXT),
        *asyncio.run(graph.abatch([INPUT] * 2, context=CONTEXT)),
    ]
    decisions = [out["decision"] for out in outs]
    assert {(each.outcome, each.evidence, each.used.calls) for each in decisions} == {
        ("eligible", decisions[0].evidence, 2)
    }
    assert len({each.run_id for each in decisions}) == 6


def test_stream_shows_each_node_and_its_status(server):
    server(honest)
    steps = [
        (node, update.get("status")) for chunk in graph.stream(INPUT, context=CONTEXT) for node, update in chunk.items()
    ]
    assert steps == [("research", "found"), ("rules", "checked"), ("validator", "approved"), ("finisher", None)]


def test_streamed_replies_give_the_same_decision(server):
    billing = server(honest)
    *_, (_, last) = graph.stream(INPUT, context=CONTEXT, stream_mode=["messages", "values"])
    assert (last["decision"].outcome, last["decision"].used.tokens) == ("eligible", billing.bill.tokens)


def test_callbacks_hear_each_model_call_and_change_nothing_that_is_sent(server):
    billing = server(honest)
    graph.invoke(INPUT, context=CONTEXT)
    given = UsageMetadataCallbackHandler()
    graph.invoke(INPUT, {"callbacks": [given]}, context=CONTEXT)
    with get_usage_metadata_callback() as ambient:
        graph.invoke(INPUT, context=CONTEXT)
    for handler in (given, ambient):
        assert handler.usage_metadata["gpt-6-luna"]["total_tokens"] == billing.bill.tokens / 3
    bodies = [request.body for request in billing.requests]
    assert bodies[:2] == bodies[2:4] == bodies[4:]


def test_many_async_cases_wait_for_their_models_together(server):
    everyone = threading.Barrier(40, timeout=60)

    def once_all_have_asked(request):
        everyone.wait()
        return honest(request)

    async def all_at_once():
        return await asyncio.gather(*(graph.ainvoke(INPUT, context=CONTEXT) for _ in range(40)))

    server(once_all_have_asked)
    assert {out["decision"].outcome for out in asyncio.run(all_at_once())} == {"eligible"}


def test_nothing_carries_over_on_a_thread_not_even_from_bad_input(server, caplog):
    server(honest)
    app, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    first = app.invoke(INPUT, thread, context=CONTEXT)["decision"]
    for bad in ({"policy": POLICY}, {}, {"policy": {"name": 1}, "case": {}, "answers": {"age": 50}}):
        with pytest.raises(InputError):
            app.invoke(bad, thread, context=CONTEXT)
    second = app.invoke({"policy": POLICY, "case": {"id": "b2"}}, thread, context=CONTEXT)["decision"]
    assert (first.outcome, second.outcome) == ("eligible", "needs_input")
    assert (second.facts, second.evidence, second.used.calls, second.attempts) == ((), (), 0, 0)
    assert app.get_state(thread).values["decision"] == second
    assert [record.message for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_each_update_holds_only_what_its_step_changed(server):
    server([found(AGE, BROTHERS_INCOME), reviewed(approve(1), reject(2)), found(INCOME), reviewed(approve(1))])
    given = {"policy": POLICY, "case": case({"missed_payment": False})}
    first, checked, rejected, retry, *_ = (
        update for chunk in graph.stream(given, context=CONTEXT) for update in chunk.values()
    )
    assert [each.value for each in first["findings"]] == [34, 90000]
    assert checked.keys() == {"status", "claims", "wanted"}
    assert [each.fact for each in rejected["approved"]] == ["age"]
    assert [(each.value, each.rule) for each in rejected["rejections"]] == [(90000, "V2")]
    assert (rejected["status"], rejected["wanted"]) == ("rejected", ["annual_income"])
    assert retry.keys() == {"status", "attempt", "wanted", "findings", "reading", "violation"}


def test_a_run_that_is_stepped_through_with_breakpoints_ends_as_it_would_have(server, caplog):
    server([found(AGE, BROTHERS_INCOME), "Fine.", reviewed(approve(1), reject(2)), found(BROTHERS_INCOME)])
    app, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    app.invoke(INPUT, thread, context=CONTEXT, interrupt_before="*")
    path = []
    while following := app.get_state(thread).next:
        path += following
        out = app.invoke(None, thread, context=CONTEXT, interrupt_before="*")
    assert path == ["research", "rules", "validator", "validator", "research", "rules", "finisher"]
    assert (out["decision"].stop.reason, [each.fact for each in out["decision"].evidence]) == ("loop", ["age"])
    assert [record.message for record in caplog.records if record.levelno >= logging.WARNING] == []
