import asyncio
import multiprocessing
import time

from brakes.guard import RateLimit, SpendCap, stop_of
from tests.guard.gates.graphs import asking


def test_processes_share_one_rate(server, each_database):
    billing = server()
    app = asking([RateLimit(calls=5, seconds=3600)], calls=5, seconds=3)
    workers = [multiprocessing.get_context("fork").Process(target=app.invoke, args=({},)) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert stop_of(app.invoke({})).reason == "seconds"
    assert billing.bill.requests == 5


def test_calls_over_the_rate_wait_and_then_go(server):
    arrivals = []
    server(lambda _: arrivals.append(time.time()) or "ok")
    began = time.time()
    out = asyncio.run(asking([RateLimit(calls=2, seconds=0.4)], width=6).ainvoke({}))
    assert out["replies"] == ["ok"] * 6
    assert all(arrival - began >= 0.4 * (i // 2) for i, arrival in enumerate(arrivals))


def test_each_user_has_their_own_rate_and_a_refused_call_uses_none(server):
    server()
    rate = RateLimit(calls=1, seconds=3600, per="user")
    assert stop_of(asking([rate, SpendCap(tokens=0)]).invoke({}, context={"user": "ann"})).reason == "ledger"
    for user in ("ann", "bob"):
        assert stop_of(asking([rate], seconds=30).invoke({}, context={"user": user})) is None
