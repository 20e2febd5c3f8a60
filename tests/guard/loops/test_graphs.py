"""Loop detection inside guard(), with no settings unless a test names some."""

import asyncio
import threading
import time
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count
from uuid import uuid4

import numpy as np
import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send
from pydantic import BaseModel

from brakes.guard import Budget, Loops, guard, loop_warning, stop_of, usage_of
from tests.guard.loops.samples import DEMANDS, DRAFT, REWORDINGS, ROUNDS, State, circle, prose, word


def start():
    return {
        **dict.fromkeys(["i", "n", "count", "iteration", "attempt", "page", "x", "y"], 0),
        "queue": [prose(at, 5) for at in range(ROUNDS)],
        "tasks": [{"title": prose(at, 5), "done": False} for at in range(150)],
        "document": prose(0, 3000),
        "messages": [HumanMessage("Please write about our kettle.")],
    }


def without_items():
    return start() | {"queue": ["a note"], "tasks": []}


def popping(state, _):
    state["queue"].pop()


def ticking_off(state, at):
    state["tasks"][at]["done"] = True
    return state


def appending(state, _):
    state["queue"].append("the same again")
    return state


HEALTHY = {
    **{f"counting {key}": {"a": lambda s, _, key=key: {key: s[key] + 1}} for key in ("i", "n", "count", "iteration")},
    "counting down beside words": {"a": lambda s, _: {"n": s["n"] - 1, "status": "working on it"}},
    "counting beside a label": {"a": lambda s, _: {"count": s["count"] + 1, "status": "working"}},
    "counting through a reducer": {"a": lambda s, _: {"total": 1}},
    "converging": {"a": lambda s, _: {"x": (s["x"] + 2) / 2, "status": "still not close enough"}},
    "decimals": {"a": lambda s, at: {"x": Decimal(at) / 7}},
    "an array": {"a": lambda s, at: {"x": np.arange(5000) * at}},
    "paging": {"a": lambda s, _: {"page": s["page"] + 1, "messages": [AIMessage("I fetched another page of rows.")]}},
    "paging by cursor": {"a": lambda s, _: {"cursor": uuid4().hex}},
    "paging by id": {"a": lambda s, _: {"last_id": str(uuid4()), "status": "fetched another page"}},
    "paging by time": {"a": lambda s, at: {"last_updated_at": f"2020-01-01T00:{at:02}:00", "status": "ok"}},
    "one document after another": {"a": lambda s, _: {"document": uuid4(), "status": "ok"}},
    "a cost that falls": {"a": lambda s, at: {"cost": 1 / (at + 1), "status": "still not low enough"}},
    "a simulation's clock": {"a": lambda s, at: {"time": at / 10}},
    "a cost on its own": {"a": lambda s, at: {"cost": at * 2.5}},
    "paging by day": {"a": lambda s, at: {"x": datetime(2020, 1, 1) + timedelta(days=at)}},
    "a shrinking queue": {"a": lambda s, _: {"queue": s["queue"][1:], "log": ["done"]}},
    "a queue changed in place": {"a": popping},
    "tasks changed in place": {"a": ticking_off},
    "tasks changed in place in a long round": {"a": ticking_off, **{n: lambda s, _: {"status": "ok"} for n in "bcde"}},
    "tasks replaced": {"a": lambda s, at: {"tasks": [t | {"done": n <= at} for n, t in enumerate(s["tasks"])]}},
    "two wheels": {"a": lambda s, _: {"x": (s["x"] + 1) % 5}, "b": lambda s, _: {"y": (s["y"] + 1) % 11}},
    "fixed steps for each item": {
        "pick": lambda s, at: {"draft": prose(at)},
        **{name: lambda s, _, name=name: {"status": f"{name} went through fine"} for name in ("check", "save", "log")},
    },
    "results in a list": {"a": lambda s, at: {"log": [f"Item {at} was processed without errors."]}},
    "the whole state passed on": {"a": lambda s, at: {**s, "log": [], "feedback": f"Now {word(at)} {word(-at)} too"}},
    "a draft that improves": {
        "writer": lambda s, at: {"draft": f"{s.get('draft', '')} {prose(at, 8)}"},
        "reviewer": lambda s, _: {"feedback": "It is not long enough yet, keep going."},
    },
    "a user with new questions": {
        "user": lambda s, at: {"messages": [HumanMessage(f"What about {word(at)}?")]},
        "bot": lambda s, _: {"messages": [AIMessage("I am sorry, but I cannot help with that here.")]},
    },
}


@pytest.mark.parametrize("nodes", HEALTHY.values(), ids=HEALTHY)
def test_ordinary_graphs_run_to_their_end(nodes):
    out = guard(circle(**nodes)).invoke(start())
    assert (stop_of(out), usage_of(out).steps) == (None, ROUNDS * len(nodes))


LOCK = threading.Lock()
STUCK = {
    "nothing written": lambda s, _: None,
    "a value": lambda s, _: {"x": 5},
    "a message": lambda s, _: {"messages": [AIMessage("Let me think.")]},
    "a message as a pair": lambda s, _: {"messages": [("assistant", "ok")]},
    "a message as a dict": lambda s, _: {"messages": [{"role": "assistant", "content": "ok", "id": str(uuid4())}]},
    "content blocks": lambda s, at: {"messages": [AIMessage([{"type": "text", "text": "Hm.", "id": word(at)}])]},
    "all messages returned": lambda s, _: {"messages": [*s["messages"], AIMessage("Let me think.")]},
    "a growing list": lambda s, _: {"log": ["no luck"]},
    "a growing list returned whole": lambda s, _: {"queue": [*s["queue"], {"found": None}]},
    "a list grown in place": appending,
    "the whole state": lambda s, _: {**s, "draft": DRAFT},
    "an attempt counter": lambda s, _: {"attempt": s["attempt"] + 1},
    "an iteration counter": lambda s, _: {"iteration": s["iteration"] + 1, "draft": "same"},
    "a tally beside words": lambda s, _: {"n": s["n"] + 1, "messages": [AIMessage("ok")]},
    "ids": lambda s, at: {"request_id": at, "stamp": str(uuid4()), "log": [{"id": uuid4().hex, "ok": False}]},
    "timestamps": lambda s, _: {"x": time.time(), "y": datetime.now(UTC), "stamp": datetime.now().isoformat()},
    "the time of the last try": lambda s, _: {"last_updated_at": datetime.now(UTC).isoformat(), "draft": DRAFT},
    "another clock": lambda s, _: {"time": time.monotonic(), "draft": DRAFT},
    "running totals": lambda s, at: {
        "tokens_used": 57 * at,
        "cost": Decimal(at) / 7,
        "llm_calls": 2 * at,
        "draft": DRAFT,
    },
    "nested totals": lambda s, at: {"usage": {"input_tokens": 57 * at}, "draft": DRAFT},
    "counters in words": lambda s, at: {"status": f"attempt {at}", "log": [f"Retry {at} failed at 10:00:{at:02}"]},
    "a fixed note beside a fresh copy": lambda s, _: {"status": "the draft is ready", "draft": DRAFT.upper()},
    "a large value": lambda s, _: {"x": [{"row": at} for at in range(5000)]},
    "odd values": lambda s, _: {
        "x": [LOCK, 10**400, "\ud800", {1: b""}],
        "y": {"role": "", "content": 1, "tool_calls": [1]},
    },
    "a command": lambda s, _: Command(update={"draft": DRAFT}),
}


@pytest.mark.parametrize("node", STUCK.values(), ids=STUCK)
def test_a_node_that_repeats_itself_runs_four_times(node):
    out = guard(circle(work=node)).invoke(without_items())
    assert (stop_of(out).reason, stop_of(out).loop.shape, usage_of(out).steps) == ("loop", "work -> work", 4)


@dataclass
class AsDataclass:
    draft: str = ""
    feedback: list = field(default_factory=list)
    status: str = ""
    attempt: int = 0


class AsModel(BaseModel):
    draft: str = ""
    feedback: list = []
    status: str = ""
    attempt: int = 0


@pytest.mark.parametrize("schema", [AsDataclass, AsModel])
@pytest.mark.parametrize("whole", [False, True], ids=["updates", "whole state"])
def test_a_reviewer_who_always_rejects_leaves_the_draft_and_the_objection(schema, whole):
    def update(state, **changes):
        return schema(**vars(state) | changes) if whole else changes

    graph = circle(
        schema=schema,
        writer=lambda s, _: update(s, draft=DRAFT, status="written", attempt=s.attempt + 1),
        reviewer=lambda s, _: update(s, feedback=[*s.feedback, "This is too vague."], status="rejected"),
    )
    out = asyncio.run(guard(graph).ainvoke({}))
    loop = stop_of(out).loop
    assert (loop.shape, loop.owner, loop.steps[-1]) == ("writer -> reviewer -> writer", "reviewer", 6)
    assert (out["draft"], out["feedback"][-1]) == (DRAFT, "This is too vague.")


@pytest.mark.parametrize(
    ("writes", "demands"),
    [
        (lambda text: {"draft": text}, lambda text: {"feedback": text, "status": "rejected"}),
        (lambda text: {"draft": text}, lambda text: {"log": [{"approved": False, "comment": text}]}),
        (lambda text: {"messages": [AIMessage(text)]}, lambda text: {"messages": [AIMessage(text)]}),
    ],
    ids=["keys", "records", "messages"],
)
def test_a_reviewer_whose_demands_keep_moving_is_stopped(writes, demands):
    out = guard(circle(writer=lambda s, _: writes(DRAFT), reviewer=lambda s, at: demands(DEMANDS[at]))).invoke({})
    assert (stop_of(out).reason, stop_of(out).loop.shape) == ("no_progress", "writer -> reviewer -> writer")
    assert usage_of(out).steps == 7


@pytest.mark.parametrize(
    ("writes", "answers"),
    [
        ({"draft": DRAFT, "feedback": "", "queue": []}, {"feedback": "vague", "queue": ["too vague"]}),
        ({"draft": DRAFT}, {"status": False}),
        ({"draft": DRAFT}, None),
        (None, None),
    ],
    ids=["keys that are reset", "a verdict that was there already", "a silent reviewer", "nothing written"],
)
def test_any_unchanging_ping_pong_takes_six_steps(writes, answers):
    graph = circle(writer=lambda s, _: deepcopy(writes), reviewer=lambda s, _: deepcopy(answers))
    out = guard(graph).invoke(start() | {"feedback": "", "queue": [], "status": False})
    assert (stop_of(out).loop.shape, usage_of(out).steps) == ("writer -> reviewer -> writer", 6)


def test_parallel_nodes_are_one_step_in_any_order():
    builder = StateGraph(State).add_node("join", lambda _: None).add_edge(START, "join")
    for name in "abc":
        builder.add_node(name, lambda _, name=name: {"log": [f"{name} found nothing new"]})
        builder.add_edge("join", name).add_edge(name, "join")
    out = guard(builder.compile()).invoke({})
    assert (stop_of(out).loop.shape, usage_of(out).steps) == ("join -> a -> b -> c -> join", 12)


@pytest.mark.parametrize("words", [12, 500])
@pytest.mark.parametrize(("period", "steps"), [(1, 104), (3, 106), (30, 133)])
def test_a_loop_that_follows_much_new_text_is_found_as_soon_as_any(words, period, steps):
    graph = circle(rounds=200, work=lambda s, at: {"draft": prose(at if at < 100 else 100 + at % period, words)})
    out = guard(graph, Budget(steps=200)).invoke({})
    assert (stop_of(out).loop.shape, usage_of(out).steps) == ("work -> work", steps)


def test_rewording_that_follows_much_new_text_is_found():
    out = guard(circle(work=lambda s, at: {"draft": prose(at) if at < 20 else REWORDINGS[at - 20]})).invoke({})
    assert (stop_of(out).reason, usage_of(out).steps) == ("loop", 24)


def test_a_state_that_swings_between_values_is_a_loop():
    out = guard(circle(flip=lambda s, _: {"x": 1 - s["x"]})).invoke({"x": 0})
    assert (stop_of(out).reason, usage_of(out).steps) == ("loop", 6)


def test_a_graph_that_leaves_its_loop_in_time_is_not_stopped():
    assert stop_of(guard(circle(rounds=4, work=lambda s, _: {"draft": DRAFT})).invoke({})) is None


def fan_out(worker, again):
    builder = StateGraph(State).add_node("split", lambda _: None).add_node("worker", worker)
    builder.add_node("join", lambda _: {"status": "joined"}).add_edge(START, "split").add_edge("worker", "join")
    builder.add_conditional_edges("split", lambda _: [Send("worker", {})] * 20)
    return builder.add_conditional_edges("join", lambda _: "split" if again else END).compile()


@pytest.mark.parametrize("nested", [False, True], ids=["node", "subgraph"])
def test_identical_sends_are_not_a_loop_but_sending_them_again_and_again_is(nested):
    def vote(_):
        return {"log": ["I vote yes on this."]}

    worker = StateGraph(State).add_node(vote).add_edge(START, "vote").compile() if nested else vote
    out = guard(fan_out(worker, again=False)).invoke({})
    assert (stop_of(out), len(out["log"])) == (None, 20)
    stop = stop_of(guard(fan_out(worker, again=True)).invoke({}))
    assert (stop.reason, stop.loop.shape) == ("loop", "split -> worker -> join -> split")


def test_items_that_are_sent_one_at_a_time_are_progress():
    items = count()
    builder = StateGraph(State).add_node("worker", lambda _: {"status": "done"})
    for source in (START, "worker"):
        builder.add_conditional_edges(source, lambda _: Send("worker", {"x": at}) if (at := next(items)) < 30 else END)
    out = guard(builder.compile()).invoke({})
    assert (stop_of(out), usage_of(out).steps) == (None, 30)


def test_a_loop_in_a_subgraph_is_found():
    builder = StateGraph(State).add_node("team", circle(work=lambda s, _: {"draft": DRAFT})).add_edge(START, "team")
    assert stop_of(guard(builder.compile()).invoke({})).loop.shape == "work -> work"


def test_a_polling_node_may_repeat_until_a_hard_limit():
    graph = circle(check=lambda s, _: {"status": "pending"}, wait=lambda s, _: None)
    assert stop_of(guard(graph, Budget(steps=30), loops=Loops(polling="check")).invoke({})).reason == "steps"


def test_named_keys_decide_what_progress_is():
    def busy(gains):
        return circle(a=lambda s, at: {"draft": prose(at)}, b=lambda s, at: {"log": [at // 3 if gains else 0]})

    assert stop_of(guard(busy(True), loops=Loops(progress=["log"])).invoke({})) is None
    warnings = []
    out = guard(busy(False), loops=Loops(progress=["log"], on_warning=warnings.append)).invoke({})
    assert stop_of(out).message == "No progress in a -> b -> a: no new value for log in 5 rounds."
    assert (usage_of(out).steps, len(warnings)) == (12, 1)


def test_a_named_counter_is_progress():
    graph = circle(work=lambda s, _: {"attempt": s["attempt"] + 1, "draft": DRAFT})
    assert stop_of(guard(graph, loops=Loops(progress=["attempt"])).invoke({"attempt": 0})) is None


def test_the_warning_is_streamed_and_given_to_the_hook_one_step_before_the_stop():
    warnings = []
    app = guard(circle(work=lambda s, _: {"draft": DRAFT}), loops=Loops(on_warning=warnings.append))
    events = [event for event in app.stream({}, stream_mode=["custom", "updates"]) if "__stop__" not in event[1]]
    assert [mode for mode, _ in events[:5]] == ["updates"] * 3 + ["custom", "updates"]
    assert [events[3][1]["loop_warning"]] == warnings
    assert warnings[0].loop.steps == [1, 2, 3]


def test_a_graph_that_heeds_the_warning_carries_on():
    drafts = [DRAFT]

    def write(_, at):
        if loop_warning():
            drafts.append(prose(at))
        return {"draft": drafts[-1]}

    assert stop_of(guard(circle(rounds=6, work=write)).invoke({})) is None
    assert len(drafts) == 2
