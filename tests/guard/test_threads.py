"""Threads, tasks and pools that a node uses, and the worker that it runs on."""

import asyncio
import gc
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import pytest

from brakes.guard import Budget, SpendCap, Stopped, chat_model, current_meter, guard, stop_of, usage_of
from brakes.testing import ScriptedModel
from tests.guard.graphs import chain, every_way, note, sooner_than


class Later:
    """Work that a node starts, and that goes on once the test lets it."""

    def __init__(self, work):
        self.work, self.go, self.result = work, threading.Event(), Future()

    def __call__(self):
        self.go.wait(60)
        try:
            self.result.set_result(self.work())
        except Stopped as stopped:
            self.result.set_result(stopped.stop.reason)

    def in_thread(self, state):
        threading.Thread(target=self).start()

    def finish(self):
        self.go.set()
        return self.result.result(30)


@every_way
def test_a_thread_leaves_a_run_that_ended_well(run):
    later = Later(lambda: ScriptedModel("free").invoke("hi").text)
    run(guard(chain(later.in_thread), Budget(calls=0)), {"item": 0})
    assert later.finish() == "free"


def test_a_task_leaves_a_run_that_ended_well():
    async def main():
        go, tasks = asyncio.Event(), []

        async def serve():
            await go.wait()
            return await chain(note(1), note(2)).ainvoke({}), await guard(chain(note(3), note(4))).ainvoke({})

        async def start(state):
            tasks.append(asyncio.create_task(serve()))

        await guard(chain(start), Budget(steps=1)).ainvoke({})
        go.set()
        return await tasks[0]

    assert asyncio.run(main()) == ({"notes": [1, 2]}, {"notes": [3, 4]})


def test_a_thread_that_leaves_an_inner_run_stays_in_the_outer_one():
    later = Later(current_meter)
    graph = chain(guard(chain(later.in_thread)), lambda state: {"notes": [later.finish() is current_meter()]})
    assert guard(graph).invoke({})["notes"] == [True]


def test_a_thread_of_a_stopped_run_starts_no_call():
    later = Later(lambda: ScriptedModel().invoke("hi"))
    guard(chain(later.in_thread, note("refused")), Budget(steps=1)).invoke({})
    assert later.finish() == "steps"


def test_a_thread_of_a_failed_run_stays_under_its_caps():
    later = Later(lambda: ScriptedModel().invoke("hi"))
    with pytest.raises(ZeroDivisionError):
        guard(chain(later.in_thread, lambda state: 1 / 0), Budget(calls=0)).invoke({})
    assert later.finish() == "calls"


def test_a_pool_job_stays_under_the_caps_of_a_run_that_ended_well():
    later = Later(lambda: ScriptedModel().invoke("hi"))
    with ThreadPoolExecutor() as pool:
        guard(chain(lambda state: {"notes": [pool.submit(later)]}), Budget(calls=0)).invoke({})
        assert later.finish() == "calls"


@pytest.mark.parametrize("made", ["before", "inside"])
@pytest.mark.parametrize("method", ["map", "imap", "imap_unordered", "apply"])
def test_a_multiprocessing_thread_pool_is_held_and_survives_a_stop(made, method, server):
    billing, model = server(), chat_model("openai:m")
    pools = [ThreadPool(2)] if made == "before" else []

    def pooled(state):
        pools[:] = pools or [ThreadPool(2)]
        if method == "apply":
            return {"notes": [pools[0].apply(model.invoke, ["hi"]) for _ in range(6)]}
        return {"notes": list(getattr(pools[0], method)(model.invoke, ["hi"] * 6))}

    with sooner_than(20):
        out = guard(chain(pooled), Budget(calls=2, seconds=30)).invoke({})
    with pools[0] as pool:
        assert pool.apply(current_meter) is None
    assert stop_of(out).reason == "calls"
    assert billing.bill.requests <= usage_of(out).calls <= 2


def test_the_process_waits_for_the_threads_of_a_run_unless_it_was_stopped():
    script = """
import threading, time
from brakes.guard import Budget, guard
from tests.guard.graphs import chain, fan_out

def save(name):
    threading.main_thread().join()
    time.sleep(0.2)
    print(name + " ", end="")

def starting(work, *args, **options):
    return lambda state: threading.Thread(target=work, args=args, **options).start()

guard(chain(starting(save, "plain"))).invoke({})
guard(fan_out(starting(save, "parallel"), 2)).invoke({})
guard(chain(starting(time.sleep, 600, daemon=True))).invoke({})
guard(chain(starting(time.sleep, 600), print), Budget(steps=1)).invoke({})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert (sorted(done.stdout.split()), done.stderr) == (["parallel", "parallel", "plain"], "")


def test_each_calling_thread_has_its_own_worker_which_ends_with_it():
    local, seen = threading.local(), []
    app = guard(
        chain(lambda state: {"notes": [vars(local).setdefault("user", state["item"]), threading.current_thread()]})
    )
    for user in (1, 2):
        caller = threading.Thread(
            target=lambda n: seen.extend(app.invoke({"item": i})["notes"] for i in (n, 9)), args=[user]
        )
        caller.start()
        caller.join()
    assert [user for user, _ in seen] == [1, 1, 2, 2]
    gc.collect()
    for _, worker in seen:
        worker.join(30)
        assert not worker.is_alive()


@every_way
def test_an_object_tied_to_the_callers_thread_says_why_it_failed(run):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.ProgrammingError, match=r"guard\(\) runs sync nodes.*check_same_thread=False"):
        run(guard(chain(lambda state: connection.execute("select 1"))), {})
    connection.close()


def test_a_job_that_is_at_a_gate_when_its_run_ends_is_still_charged(server):
    billing, cap, model = server(), SpendCap(tokens=1000), chat_model("openai:m")
    arrived, go, jobs = threading.Event(), threading.Event(), []

    class Slow:
        def admit(self, call):
            arrived.set()
            go.wait(60)

        def settle(self, call, charge):
            pass

    def leave_a_job(state):
        jobs.append(pool.submit(model.invoke, "hi"))
        arrived.wait(60)

    with ThreadPoolExecutor(1) as pool:
        guard(chain(leave_a_job), gates=[Slow(), cap]).invoke({})
        go.set()
        assert jobs[0].result(60).text == "ok"
    assert cap.spent().tokens == billing.bill.tokens
