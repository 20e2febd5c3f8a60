import subprocess
import sys
import threading
import time

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command, interrupt

from brakes.guard import Budget, guard, run_id_of, stop_of, usage_of
from brakes.testing import ScriptedModel
from tests.guard.graphs import asking, chain, fan_out, forever, note, sync_and_async

THREAD = {"configurable": {"thread_id": "1"}}
ask = asking(ScriptedModel("reply"))


def approval(state):
    return {"notes": [interrupt("approve?")]}


def ask_then_approve(state):
    ask.invoke(state)
    return approval(state)


def questions(out):
    return [question.value for question in out.get("__interrupt__", ())]


@sync_and_async
@pytest.mark.parametrize("edit", [False, True], ids=["as it was", "edited"])
def test_resuming_keeps_the_run_id_and_all_that_was_spent(run, edit):
    app = guard(chain(ask, ask_then_approve, ask, checkpointer=InMemorySaver()), Budget(calls=3))
    first = run(app, {}, THREAD)
    assert (questions(first), stop_of(first), usage_of(first).calls) == (["approve?"], None, 2)
    if edit:
        app.update_state(THREAD, {"item": 1})
    second = run(app, Command(resume="yes"), THREAD)
    assert (second["notes"], stop_of(second).reason, usage_of(second).calls) == (["reply", "yes"], "calls", 3)
    assert run_id_of(second) == run_id_of(first)


@pytest.mark.parametrize("durability", ["exit", "sync", "async"])
def test_spend_is_kept_under_each_durability(durability):
    app = guard(chain(ask_then_approve, checkpointer=InMemorySaver()))
    app.invoke({}, THREAD, durability=durability)
    assert usage_of(app.invoke(Command(resume="yes"), THREAD, durability=durability)).calls == 2


def test_waiting_for_a_person_is_not_counted_but_earlier_work_is():
    app = guard(chain(lambda state: time.sleep(0.2), approval, checkpointer=InMemorySaver()))
    before = usage_of(app.invoke({}, THREAD)).seconds
    time.sleep(1)
    began = time.monotonic()
    after = usage_of(app.invoke(Command(resume="yes"), THREAD)).seconds
    assert 0.2 <= after <= before + time.monotonic() - began


@pytest.mark.parametrize("again", [{}, Command(goto="a")], ids=["input", "command"])
def test_a_new_run_on_the_thread_starts_fresh(again):
    app = guard(chain(ask, checkpointer=InMemorySaver()), Budget(calls=1))
    first, second = app.invoke({}, THREAD), app.invoke(again, THREAD)
    assert (stop_of(second), usage_of(second).calls) == (None, 1)
    assert run_id_of(first) != run_id_of(second)


@sync_and_async
@pytest.mark.parametrize("nested", [False, True])
def test_a_stopped_run_continues_only_with_a_larger_budget(run, nested):
    nodes = (ask, ask, ask)
    graph = chain(*([chain(*nodes)] if nested else nodes), checkpointer=InMemorySaver())
    for given in ({}, None):
        out = run(guard(graph, Budget(calls=2)), given, THREAD)
        assert (out["notes"], stop_of(out).used.calls) == (["reply"] * 2, 2)
    out = run(guard(graph, Budget(calls=3)), None, THREAD)
    assert (out, usage_of(out).calls) == ({"notes": ["reply"] * 3}, 3)


@pytest.mark.parametrize("nested", [False, True])
def test_resuming_a_stop_never_answers_a_later_question(nested):
    nodes = (note(1), approval)
    graph = chain(*([chain(*nodes)] if nested else nodes), checkpointer=InMemorySaver())
    assert stop_of(guard(graph, Budget(steps=1 + nested)).invoke({}, THREAD))
    assert questions(guard(graph).invoke(Command(resume="yes"), THREAD)) == ["approve?"]
    assert guard(graph).invoke(Command(resume="no"), THREAD) == {"notes": [1, "no"]}


@pytest.mark.parametrize("going_on", [None, Command(resume="again")])
def test_an_answer_given_before_a_stop_is_not_reused_for_the_next_question(going_on):
    graph = chain(chain(approval, ask, lambda state: {"notes": [interrupt("pay?")]}), checkpointer=InMemorySaver())
    guard(graph).invoke({}, THREAD)
    assert stop_of(guard(graph, Budget(calls=0)).invoke(Command(resume="yes"), THREAD))
    assert questions(guard(graph).invoke(going_on, THREAD)) == ["pay?"]


def test_an_answer_that_a_stop_got_in_the_way_of_is_not_asked_for_again():
    graph = chain(ask_then_approve, checkpointer=InMemorySaver())
    guard(graph).invoke({}, THREAD)
    assert stop_of(guard(graph, Budget(calls=1)).invoke(Command(resume="yes"), THREAD))
    assert guard(graph).invoke(None, THREAD) == {"notes": ["yes"]}


@pytest.mark.usefixtures("no_collector_pauses")
def test_a_run_whose_node_blocked_continues_with_its_spend_and_without_the_late_result():
    release, late = threading.Event(), []

    def slow(state):
        ask.invoke(state)
        if not late:
            late.append(threading.current_thread())
            release.wait(60)
            return {"notes": ["late"]}
        return {"notes": ["in time"]}

    graph = chain(slow, checkpointer=InMemorySaver())
    assert stop_of(guard(graph, Budget(seconds=2)).invoke({}, THREAD)).reason == "seconds"
    release.set()
    out = guard(graph).invoke(None, THREAD)
    assert (out["notes"], usage_of(out).calls) == (["in time"], 2)
    assert usage_of(out).seconds >= 2


@sync_and_async
@pytest.mark.parametrize("durability", ["exit", "async"])
def test_interrupts_come_back_as_they_do_without_the_guard(run, durability):
    def branch(state):
        return {"notes": [interrupt(state["item"]) if state["item"] else "unasked"]}

    def conversation(app):
        config = {"configurable": {"thread_id": "1", "__pregel_durability": durability}}
        outs = [run(app, {"notes": []}, config)]
        while asked := outs[-1].get("__interrupt__"):
            first = min(asked, key=lambda question: question.value)
            outs.append(run(app, Command(resume={first.id: f"answer {first.value}"}), config))
        return [(out["notes"], sorted(questions(out))) for out in outs]

    guarded = conversation(guard(fan_out(branch, 3, InMemorySaver())))
    assert guarded == conversation(fan_out(branch, 3, InMemorySaver()))
    assert guarded[0] == (["unasked"], [1, 2])


def test_a_static_breakpoint_is_not_a_stop():
    app = guard(chain(ask, ask, checkpointer=InMemorySaver()), done=lambda state: len(state["notes"]) == 2)
    assert app.invoke({}, THREAD, interrupt_before=["b"]) == {"notes": ["reply"]}
    assert usage_of(app.invoke(None, THREAD)).calls == 2


def test_an_inner_guard_keeps_its_own_spend():
    inner = guard(chain(ask, approval, ask), Budget(calls=1))
    app = guard(chain(inner, checkpointer=InMemorySaver()))
    assert questions(app.invoke({}, THREAD)) == ["approve?"]
    assert stop_of(app.invoke(Command(resume="yes"), THREAD)).reason == "calls"


def test_spend_survives_a_process_that_is_killed_inside_a_subgraph(tmp_path):
    path = str(tmp_path / "checkpoints.db")
    script = f"""
import os
from tests.guard.test_resume import *
work = lambda state: os._exit(9) if len(state["notes"]) == 2 else ask.invoke(state)
with SqliteSaver.from_conn_string({path!r}) as saver:
    guard(chain(forever(work), checkpointer=saver), loops=False).invoke({{}}, THREAD, durability="sync")
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 9
    with SqliteSaver.from_conn_string(path) as saver:
        out = guard(chain(forever(ask), checkpointer=saver), Budget(calls=3), loops=False).invoke(None, THREAD)
    assert (out["notes"], usage_of(out).calls) == (["reply"] * 3, 3)
