import multiprocessing
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from pydantic import ValidationError

from brakes import SetupError
from brakes.guard import SpendCap, stop_of
from brakes.guard.gates import ledger, spend
from brakes.storage.database import home
from brakes.testing import Reply
from tests.guard.gates.graphs import asking

LONG = Reply("word" * 80, delay=0.005)


def forked(app):
    worker = multiprocessing.get_context("fork").Process(target=app.invoke, args=({},))
    worker.start()
    return worker


def wait_for(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


@pytest.mark.parametrize(("limit", "allowed"), [("usd", Decimal("0.01")), ("tokens", 5000)])
def test_parallel_processes_use_most_of_a_cap_and_never_pass_it(server, each_database, limit, allowed):
    billing = server(LONG)
    cap = SpendCap(**{limit: allowed})
    for worker in [forked(asking([cap], calls=100, width=5)) for _ in range(3)]:
        worker.join()
    assert allowed * 8 / 10 <= getattr(billing.bill, limit) <= allowed
    assert cap.spent() == spend.Spending(billing.bill.tokens, billing.bill.usd, 0, 0)


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_a_cap_holds_whatever_isolation_postgres_is_set_to(server, postgres, level):
    import psycopg

    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET default_transaction_isolation = '{level}'")
    billing = server(Reply(output_tokens=1000, delay=0.2))
    asking([SpendCap(tokens=3500)], calls=24, width=12, max_tokens=1000).invoke({}, {"max_concurrency": 12})
    assert 3000 <= billing.bill.tokens <= 3500


def test_a_spent_cap_says_so_and_can_be_raised(server):
    billing = server(Reply(input_tokens=5, output_tokens=95))
    asking([SpendCap(name="batch 7", tokens=1000)], calls=2).invoke({})
    stop = stop_of(asking([SpendCap(name="batch 7", usd="0.0003", tokens=200)]).invoke({}))
    assert (stop.reason, billing.bill.requests) == ("ledger", 2)
    assert stop.message == (
        "The spend cap 'batch 7' has no room for another call: "
        "$0.00039 of $0.0003 and 200 of 200 tokens spent in total. Raise it to go on: "
        "the next model call may cost $0.000069, and $0.000000 is left; "
        "the next model call may need 68 tokens, and 0 are left."
    )
    assert stop_of(asking([SpendCap(name="batch 7", tokens=1000)]).invoke({})) is None
    assert SpendCap(name="batch 8", tokens=1).spent().tokens == 0


def test_users_are_capped_apart_and_together(server):
    billing = server(LONG)
    each, together = SpendCap(tokens=1000, per="user"), SpendCap(tokens=1500)
    app = asking([each, together], calls=100)
    app.invoke({}, context={"user": "ann"})
    app.invoke({}, {"configurable": {"user": "bob"}})
    assert 800 <= each.spent("ann").tokens <= 1000
    assert each.spent("ann").tokens + each.spent("bob").tokens == together.spent().tokens == billing.bill.tokens
    assert 1200 <= billing.bill.tokens <= 1500
    with pytest.raises(SetupError, match=r"names no user\. Pass context=\{'user'"):
        app.invoke({})


def test_two_caps_on_one_account_count_a_call_once(server):
    billing = server(LONG)
    dollars, tokens = SpendCap(usd=1), SpendCap(tokens=1000)
    asking([dollars, tokens], calls=100, width=3).invoke({})
    assert 800 <= dollars.spent().tokens == billing.bill.tokens <= 1000


def test_a_call_is_charged_to_the_period_in_which_it_began(server, monkeypatch):
    class Clock:
        today = datetime(2027, 1, 30, 23, 59, tzinfo=UTC)
        now = classmethod(lambda cls, _: cls.today)

    def at_midnight(_):
        Clock.today = datetime(2027, 1, 31, tzinfo=UTC)
        return Reply(input_tokens=5, output_tokens=5)

    monkeypatch.setattr(spend, "datetime", Clock)
    server(at_midnight)
    caps = [SpendCap(tokens=1000, period=period) for period in ("day", "month", "total")]
    asking(caps).invoke({})
    assert [(cap.spent().tokens, cap.spent().reserved_tokens) for cap in caps] == [(0, 0), (10, 0), (10, 0)]
    Clock.today = datetime(2027, 2, 1, tzinfo=UTC)
    assert [cap.spent().tokens for cap in caps] == [0, 0, 10]


def test_a_killed_process_stays_charged_and_nobody_waits_for_it(server, each_database, monkeypatch):
    monkeypatch.setattr(ledger, "LEASE", 0.5)
    billing = server(lambda request: Reply(output_tokens=600, hang=request.number == 1))
    cap = SpendCap(tokens=1000)
    worker = forked(asking([cap], max_tokens=600))
    wait_for(lambda: billing.in_flight)
    worker.kill()
    worker.join()
    assert stop_of(asking([cap], calls=9, max_tokens=600, seconds=60).invoke({})).reason == "ledger"
    assert 800 <= billing.bill.tokens <= cap.spent().tokens <= 1000


def test_a_call_waits_for_a_slow_one_that_outlasts_its_lease(server, monkeypatch):
    monkeypatch.setattr(ledger, "LEASE", 1.5)
    billing = server(lambda request: Reply("ok", delay=2.5 if request.number == 1 else 0))
    app = asking([SpendCap(tokens=1000)], max_tokens=600)
    worker = forked(app)
    wait_for(lambda: billing.in_flight)
    assert stop_of(app.invoke({})) is None
    worker.join()
    assert ([request.output_limit for request in billing.requests], billing.peak_concurrency) == ([600, 600], 1)


def test_a_postgres_crash_during_a_call_loses_no_charge(server, postgres):
    billing = server(lambda request: (request.number == 2 and postgres.restart("immediate")) or "ok")
    cap = SpendCap(usd=1)
    assert asking([cap], calls=3).invoke({})["replies"] == ["ok"] * 3
    assert cap.spent() == spend.Spending(billing.bill.tokens, billing.bill.usd, 0, 0)


def test_no_call_is_made_without_the_ledger(server, postgres):
    billing = server()
    postgres.stop()
    stop = stop_of(asking([SpendCap(usd=1)]).invoke({}))
    assert (stop.reason, billing.bill.requests) == ("ledger", 0)
    assert "the ledger cannot be written" in stop.message


def test_a_server_that_overshoots_is_recorded_and_stops_the_run(server):
    billing = server(Reply(overshoot=5000))
    cap = SpendCap(tokens=100_000)
    assert stop_of(asking([cap], calls=3).invoke({})).reason == "ledger"
    assert (billing.bill.requests, cap.spent().tokens) == (1, billing.bill.tokens)


def test_an_unpriced_model_is_refused_by_a_dollar_cap_and_unknown_to_a_token_cap(server):
    billing = server()
    with pytest.raises(SetupError, match="no known price"):
        asking([SpendCap(usd=1)], model="unlisted").invoke({})
    assert billing.bill.requests == 0
    asking([SpendCap(tokens=1000)], model="unlisted").invoke({})
    assert SpendCap(tokens=1000).spent().usd is None


@pytest.mark.parametrize("options", [{}, {"usd": -1}, {"usd": "nan"}, {"usd": 1, "period": "week"}, {"dollars": 1}])
def test_a_cap_that_means_nothing_is_refused(options):
    with pytest.raises(ValidationError):
        SpendCap(**options)


@pytest.mark.parametrize("finisher", [None, "finish"])
@pytest.mark.parametrize("stalls", ["reserving", "settling"])
def test_a_stalled_database_does_not_hold_a_run_past_its_deadline(server, finisher, stalls):
    cap = SpendCap(usd=1)
    cap.spent()
    other = sqlite3.connect(home() / "brakes.db", check_same_thread=False)
    server(lambda _: other.execute("BEGIN IMMEDIATE") and Reply(hang=True))
    app = asking([cap], seconds=1, finisher=finisher)
    if stalls == "reserving":
        other.execute("BEGIN IMMEDIATE")
    began = time.monotonic()
    with closing(other):
        assert stop_of(app.invoke({})).reason == "seconds"
    assert time.monotonic() - began < 10
    wait_for(lambda: cap.spent().reserved_tokens == 0)
