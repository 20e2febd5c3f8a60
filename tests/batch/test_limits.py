"""How many cases run at once, what they may spend together, and what ends a batch early."""

import json
import threading
import time
from threading import Barrier, Event, Lock

import pytest

from brakes import InputError, SetupError
from brakes.batch import OutageError, review_cases
from brakes.testing import Reply
from tests.agents import found, honest
from tests.batch.helpers import CONTEXT, LOAN, case_of, letters, true_price, wait_until

FREE = {"id": "free", "fields": {"age": 17}}


def test_cases_run_side_by_side_and_come_back_in_input_order(server):
    together, last_began = Barrier(8, timeout=60), Event()

    def reply(request):
        if request.number <= 8:
            together.wait()
        if case_of(request) == "c19":
            last_began.set()
        assert case_of(request) != "c0" or last_began.wait(60), "a slow case held up the others"
        return honest(request)

    billing, cases = server(reply), [*letters(20), FREE]
    assert [each.id for each in review_cases(LOAN, cases, CONTEXT, concurrency=8)] == [each["id"] for each in cases]
    assert billing.peak_concurrency == 8


def test_concurrency_rises_by_itself_on_a_server_that_keeps_up(server):
    billing = server(lambda request: Reply(json.dumps(found()(request)), delay=0.5))
    list(review_cases(LOAN, letters(40), CONTEXT))
    assert billing.peak_concurrency > 4


def test_a_server_that_answers_one_at_a_time_is_not_given_enough_to_time_out(server):
    turn = Lock()

    def reply(request):
        with turn:
            time.sleep(0.1)
        return found()(request)

    server(reply)
    results = review_cases(LOAN, letters(90), CONTEXT | {"budget": {"seconds": 4}})
    assert {each.outcome for each in results} == {"needs_input"}


def test_one_cap_holds_over_every_run_of_a_batch_and_raising_it_goes_on(server, each_database):
    billing, cases = server(honest, price=true_price()), [*letters(30), FREE]
    [sample] = review_cases(LOAN, letters(1), CONTEXT)
    cap = sample.used.usd * 15

    for _ in range(2):
        results = list(review_cases(LOAN, cases, CONTEXT, usd=cap, concurrency=8))
        assert cap / 2 < billing.bill.usd - sample.used.usd <= cap
        assert {each.stop.reason for each in results if each.stop} == {"ledger"}
        assert results[-2].stop.message.startswith("Not started.")
        assert results[-1].outcome == "ineligible"

    finished = {each.run_id for each in results[:-1] if not each.stop}
    results = list(review_cases(LOAN, cases, CONTEXT, usd=cap * 4))
    assert [each.outcome for each in results[:-1]] == ["eligible"] * 30
    assert finished <= {each.run_id for each in results}


def test_a_finished_batch_leaves_the_next_one_its_whole_cap(server):
    server(honest)
    weeks = [letters(24)[start : start + 6] for start in range(0, 24, 6)]
    [sample] = review_cases(LOAN, letters(25)[-1:], CONTEXT)
    for cases in weeks:
        results = review_cases(LOAN, cases, CONTEXT, tokens=sample.used.tokens * 6 + 12_000, name="weekly")
        assert {each.outcome for each in results} == {"eligible"}


def test_a_dollar_cap_needs_a_price(server):
    billing = server(honest)
    with pytest.raises(SetupError, match="no known price"):
        list(review_cases(LOAN, letters(3), {"model": "openai:unpriced"}, usd=1))
    assert billing.bill.requests == 0


@pytest.mark.parametrize("options", [{"usd": -1}, {"usd": "nan"}, {"usd": "lots"}, {"concurrency": 0}, {"tokens": -1}])
def test_a_senseless_option_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        list(review_cases(LOAN, [FREE], **options))


def test_a_bad_key_ends_the_batch_at_once(server):
    billing = server(Reply(status=401))
    with pytest.raises(SetupError):
        list(review_cases(LOAN, letters(500), CONTEXT))
    assert billing.bill.requests <= 4


def test_a_short_outage_is_sat_out(server):
    down_until = []

    def reply(request):
        if request.number == 20:
            down_until.append(time.monotonic() + 3)
        return Reply(status=503) if down_until and time.monotonic() < down_until[0] else honest(request)

    server(reply)
    outcomes = [each.outcome for each in review_cases(LOAN, letters(40), CONTEXT, concurrency=8)]
    assert outcomes[-20:] == ["eligible"] * 20
    assert outcomes.count("eligible") >= 38  # a case can use up its own retries


def test_a_long_outage_ends_the_batch_and_the_next_run_tries_again(server):
    is_down, seen = True, []
    billing = server(lambda request: Reply(status=503) if is_down else honest(request))
    with pytest.raises(OutageError, match=r"gpt-6-luna at http://127.* keeps failing \(HTTP 503\)"):
        seen.extend(review_cases(LOAN, letters(5_000), CONTEXT))
    assert {each.stop.reason for each in seen} <= {"provider", "breaker"}
    assert len(seen) < 120
    assert billing.bill.requests < 20

    is_down = False
    assert {each.outcome for each in review_cases(LOAN, letters(20), CONTEXT)} == {"eligible"}


def test_cases_that_fail_on_every_run_do_not_keep_a_batch_from_the_rest(server):
    server(lambda request: Reply(status=400) if int(case_of(request)[1:]) < 40 else found()(request))
    first, second = (list(review_cases(LOAN, letters(50), CONTEXT, concurrency=2)) for _ in range(2))
    assert first[-1].stop.message.startswith("Not started. 25 cases in a row were cut short.")
    assert second[-1].outcome == "needs_input"


def test_a_reader_that_walks_away_stops_the_spending(server):
    walked_away = Event()
    billing = server(lambda request: (case_of(request) == "c0" or walked_away.wait(60)) and honest(request))
    results = review_cases(LOAN, letters(2), CONTEXT)
    next(results)
    wait_until(lambda: "c1" in map(case_of, billing.requests))
    results.close()
    walked_away.set()
    wait_until(lambda: all(thread.name != "brakes-case" for thread in threading.enumerate()))
    assert list(map(case_of, billing.requests)).count("c1") == 1
    assert [each.outcome for each in review_cases(LOAN, letters(2), CONTEXT)] == ["eligible"] * 2
