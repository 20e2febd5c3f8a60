"""Any graph, under any limits and faults, stops within them by the server's own bill.

SCHEDULES=10000 runs that many, split over ten seeds.
"""

import asyncio
import gc
import itertools
import os
import time
import uuid
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import Phase, event, given, seed, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver

from brakes.guard import Budget, Price, SpendCap, Usage, guard
from brakes.guard.events import RunFinished
from brakes.testing import BillingServer, Call, Reply
from tests.guard.proof.shapes import LEAVES, Builder
from tests.guard.providers import FORMATS, NAMES, model_for

SEEDS = range(10)
SCHEDULES = int(os.environ.get("SCHEDULES", 100))
PRICE = Price(input=3, output=7, cached_input="0.3")
TOOLS = {"tools", "toolConfig"}
# Generous, because tests share their machine. The deadline's own tests are exact.
SLACK_SECONDS = 10

tokens = st.integers(0, 6000) | st.integers(1000, 20_000)
dollars = tokens.map(lambda count: Decimal(count * 5) / 1_000_000)
budgets = st.builds(
    Budget,
    steps=st.integers(0, 25).map(lambda n: 25 - n),
    calls=st.integers(0, 12).map(lambda n: 12 - n),
    tool_calls=st.integers(0, 5),
    depth=st.sampled_from([8, 8, 8, 3, 2, 1]),
    tokens=st.none() | tokens,
    usd=st.none() | dollars,
    seconds=st.sampled_from([1, 1, 0.3, 0.05]),
)
shapes = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: st.one_of(
        st.tuples(st.sampled_from(["cycle", "chain", "parallel", "retry"]), parts, parts),
        st.tuples(st.just("cycle"), parts),
        st.tuples(st.just("fan"), parts, st.integers(2, 8)),
        st.tuples(st.just("guard"), parts, budgets),
    ),
    max_leaves=4,
)
answers = st.builds(
    Reply,
    st.just("A reply of several events, billed as a longer one."),
    output_tokens=st.integers(1, 6000),
    cached_tokens=st.sampled_from([0, 50]),
    reasoning_tokens=st.sampled_from([0, 300]),
    delay=st.sampled_from([0, 0.01]),
)
faults = st.sampled_from(
    [
        {"usage": False},
        {"status": 500, "retry_after": 0},
        {"status": 429, "retry_after": 0.01},
        {"status": 400},
        {"drop": True},
        {"cut": True},
        {"choices": False},
        {"refusal": "No."},
        {"hang": True},
        {"drip": 0.01},
    ]
)
replies = answers | st.builds(lambda reply, fault: replace(reply, **fault), answers, faults)


async def collect(chunks):
    return [chunk async for chunk in chunks]


ways_in = {
    "invoke": lambda app, *args: app.invoke(*args),
    "ainvoke": lambda app, *args: asyncio.run(app.ainvoke(*args)),
    "stream": lambda app, *args: list(app.stream(*args, stream_mode=["messages", "values"])),
    "astream": lambda app, *args: asyncio.run(collect(app.astream(*args))),
}


def eventually(condition):
    """Work that the deadline left behind settles on its own thread."""
    give_up = time.monotonic() + SLACK_SECONDS
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.005)
    return condition()


def check_schedule(shape, budget, cap, schedule, prompt, way_in, loops, saves, bytes_per_token, format, limit):
    script, events = itertools.cycle(schedule), []

    def reply(request):
        return replace(next(script), tool_calls=[Call("consult")] if request.body.keys() & TOOLS else [])

    if format not in ("chat", "responses", "azure"):
        bytes_per_token = 4  # The guard counts the tokens of these well-known models, as their tokenizers join letters.
    gates = [SpendCap(name=uuid.uuid4().hex, **cap)] if cap else []
    with BillingServer(reply, price=(3, 7, "0.3"), bytes_per_token=bytes_per_token) as billing:
        builder = Builder(model_for(format, billing, limit), prompt, billing.url)
        graph = builder.graph(shape).copy({"checkpointer": InMemorySaver() if saves else None})
        app = guard(
            graph,
            budget,
            gates=gates,
            loops=loops,
            prices=dict.fromkeys(NAMES.values(), PRICE),
            observers=[events.append],
        )
        began = time.monotonic()
        ways_in[way_in](app, {"visits": 0}, {"configurable": {"thread_id": "1"}})
        assert time.monotonic() - began < budget.seconds + SLACK_SECONDS
        assert not any(meter.open_calls for meter in builder.meters)
        assert eventually(lambda: not any(gate.spent().reserved_tokens for gate in gates))
    ends = [each for each in events if isinstance(each, RunFinished) and each.run_id == events[0].run_id]
    # A run whose deadline passes before its graph starts tells observers nothing, and must have used nothing.
    bill, used, stop = billing.bill, ends[0].usage if ends else Usage(), ends and ends[0].stop
    # With no cap and no output limit, a lost reply has no worst case to be charged at.
    guessed = used.estimated and any(request.output_limit is None for request in billing.requests if not request.embeds)
    event(f"format: {format}")
    event(f"ended: {stop.reason if stop else 'finished'}")
    assert bill.requests <= used.calls <= budget.calls
    assert len(builder.steps) <= budget.steps
    assert len(builder.tool_calls) <= budget.tool_calls
    for limit in ("tokens", "usd"):
        billed = getattr(bill, limit)
        assert guessed or billed <= getattr(used, limit)
        assert all(billed <= getattr(gate.spent(), limit) for gate in gates)
        assert all(getattr(held, limit) is None or billed <= getattr(held, limit) for held in [budget, *gates]), limit


@pytest.mark.parametrize("number", SEEDS)
def test_every_run_stops_within_its_limits_and_settles_every_call(number, caplog):
    schedules = given(
        shape=shapes,
        budget=budgets,
        cap=st.none() | st.fixed_dictionaries({"tokens": tokens}) | st.fixed_dictionaries({"usd": dollars}),
        schedule=st.lists(replies, min_size=1, max_size=6),
        prompt=st.builds(str.__mul__, st.sampled_from(["Hello. ", "你好", "🙂", '"\n']), st.integers(1, 300)),
        way_in=st.sampled_from(list(ways_in)),
        loops=st.booleans(),
        saves=st.booleans(),
        bytes_per_token=st.sampled_from([4, 1]),
        format=st.sampled_from(FORMATS),
        limit=st.sampled_from([None, 20, 500, 5000]),
    )(check_schedule)
    # Threads race, so a failure may not come back, and shrinking it would take minutes.
    seed(number)(settings(max_examples=SCHEDULES // len(SEEDS), phases=[Phase.generate])(schedules))()
    gc.collect()  # asyncio reports a lost exception only when its future is collected.
    # langchain-aws logs each error that it raises.
    assert [each.message for each in caplog.records if not each.name.startswith("langchain_aws")] == []
