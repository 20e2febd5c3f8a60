import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from brakes import SetupError
from brakes.guard import Breaker, stop_of
from brakes.testing import Reply
from tests.guard.gates.graphs import asking


def test_only_failures_in_a_row_open_an_agents_circuit():
    breaker = Breaker(failures=2)
    for ok in (False, True, False):
        breaker.record("research", ok=ok)
    assert breaker.check("research") is None
    breaker.record("research", ok=False)
    assert str(breaker.check("research")) == "research failed 2 times in a row, and will be tried again in 30 s."
    assert breaker.check("validator") is None


def test_one_probe_follows_each_cooldown_and_success_closes_the_circuit(monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    breaker = Breaker(failures=1, cooldown=30)
    breaker.record("research", ok=False)
    for now[0] in (30, 60):  # The first probe never reports back.
        assert [breaker.check("research") is None for _ in range(3)] == [True, False, False]
    breaker.record("research", ok=True)
    assert [breaker.check("research") for _ in range(3)] == [None] * 3


def test_runs_stop_calling_an_endpoint_that_is_down_but_not_other_models(server):
    billing = server(lambda request: Reply(status=503, retry_after=0) if request.body["model"] == "m" else "ok")
    breaker = Breaker(failures=4)
    reasons = [stop_of(asking([breaker]).invoke({})).reason for _ in range(5)]
    assert (billing.bill.requests, reasons[-3:]) == (4, ["breaker"] * 3)
    assert stop_of(asking([breaker], model="other").invoke({})) is None


def test_calls_wait_for_the_probe_and_follow_it_when_it_succeeds(server):
    alongside_probe = []

    def reply(request):
        if request.number == 2:
            time.sleep(0.3)
            alongside_probe.append(len(billing.requests) - 2)
        return Reply(status=503, retry_after=0) if request.number == 1 else "ok"

    billing = server(reply)
    app = asking([Breaker(failures=1, cooldown=2)])
    assert stop_of(app.invoke({})).reason == "breaker"
    time.sleep(2)
    with ThreadPoolExecutor(4) as pool:
        assert [stop_of(out) for out in pool.map(app.invoke, [{}] * 4)] == [None] * 4
    assert alongside_probe == [0]


def test_a_breaker_that_could_never_close_is_refused():
    with pytest.raises(SetupError, match="at least 1 failure"):
        Breaker(failures=0)
