"""A batch that is run again pays only for what is unfinished or has changed."""

import signal
import threading
from datetime import date, timedelta
from threading import Event

import pytest

from brakes import Policy
from brakes.batch import review_cases
from brakes.connectors.lookups import Lookup
from brakes.nodes.support.setup import Setup
from brakes.testing import Reply
from tests.agents import AGE, BROTHERS_INCOME, LETTER, POLICY, case, finding, found, honest, task_of, trusting
from tests.batch.helpers import CONTEXT, LOAN, case_of, letters, wait_until, write_batch


def test_finished_cases_are_reused(server, each_database):
    billing = server(honest)
    first = list(review_cases(LOAN, letters(3), CONTEXT))
    again = list(review_cases(LOAN, letters(4)[::-1], CONTEXT))
    assert again[:0:-1] == first
    assert billing.bill.requests == 8


def test_fresh_results_replace_the_earlier_ones(server):
    billing = server(honest)
    [old], [new] = (review_cases(LOAN, letters(1), CONTEXT, fresh=fresh) for fresh in (False, True))
    assert new.run_id != old.run_id
    assert list(review_cases(LOAN, letters(1), CONTEXT)) == [new]
    assert billing.bill.requests == 4


UNREAD = {"unread": ["page 2 is damaged"]}
CHANGES = {
    "policy": {"policy": Policy.model_validate(POLICY | {"min_confidence": 0.8})},
    "document": {"cases": [letters(2)[1] | {"id": "c0"}]},
    "a part that is unread": {"cases": [letters(1)[0] | {"documents": [letters(1)[0]["documents"][0] | UNREAD]}]},
    "field": {"cases": [letters(1)[0] | {"fields": {"age": 50}}]},
    "the case's date": {"cases": [letters(1)[0] | {"as_of": "2020-01-01"}]},
    "model": {"context": {"model": "openai:other"}},
    "limit": {"context": CONTEXT | {"budget": {"calls": 5}}},
    "date": {"context": CONTEXT | {"as_of": "2020-01-01"}},
    "lookups": {"setup": Setup(lookups=[Lookup("bureau", lambda case: None)])},
}


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_stale_is_served(server, change):
    billing, arguments = server(honest), {"policy": LOAN, "cases": letters(1), "context": CONTEXT}
    [before], [after] = review_cases(**arguments), review_cases(**arguments | CHANGES[change])
    assert (after.run_id != before.run_id, billing.bill.requests) == (True, 4)


def test_another_server_or_version_of_the_code_is_asked_again(server, monkeypatch):
    for _ in range(2):
        billing = server(honest)
        list(review_cases(LOAN, letters(1), CONTEXT))
    monkeypatch.setattr("brakes.batch.keys.code_version", lambda: "next")
    list(review_cases(LOAN, letters(1), CONTEXT))
    assert billing.bill.requests == 4


@pytest.mark.parametrize(("lookups", "requests"), [((), 2), ([Lookup("bureau", lambda case: None)], 4)])
def test_a_column_that_is_no_fact_matters_only_to_lookups(server, lookups, requests):
    billing = server(honest)
    for branch in ("north", "south"):
        list(
            review_cases(LOAN, [letters(1)[0] | {"fields": {"branch": branch}}], CONTEXT, setup=Setup(lookups=lookups))
        )
    assert billing.bill.requests == requests


def test_after_midnight_the_policy_is_applied_anew_to_the_facts_already_verified(server, monkeypatch):
    class Tomorrow(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(1)

    facts = POLICY["facts"] | {"closes": {"type": "date", "question": "When does the offer close?"}}
    criteria = POLICY["criteria"] | {"in_time": "as_of <= closes or age >= 65"}
    dated = Policy.model_validate(POLICY | {"facts": facts, "criteria": criteria})
    billing, cases = server(honest), [letters(1)[0] | {"fields": {"closes": date.today()}}]
    [today], [undated] = review_cases(dated, cases, CONTEXT), review_cases(LOAN, cases, CONTEXT)
    monkeypatch.setattr("brakes.batch.run.date", Tomorrow)
    [tomorrow] = review_cases(dated, cases, CONTEXT)
    assert (today.outcome, tomorrow.outcome, tomorrow.as_of) == ("eligible", "ineligible", Tomorrow.today())
    assert tomorrow.evidence == today.evidence
    assert list(review_cases(LOAN, cases, CONTEXT)) == [undated]
    assert billing.bill.requests == 4


def test_an_age_from_a_birth_date_is_worked_out_again_on_a_later_day(server, monkeypatch):
    class Later(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(800)

    day = date.today() - timedelta(365 * 20 + 30)
    born = f"I was born on {day}."
    server(trusting(finding("age", day.year, born, role="since")))
    cases = [case({"annual_income": 50000, "missed_payment": False}, born)]
    [now] = review_cases(LOAN, cases, CONTEXT)
    monkeypatch.setattr("brakes.batch.run.date", Later)
    [later] = review_cases(LOAN, cases, CONTEXT)
    assert (now.outcome, later.outcome) == ("ineligible", "eligible")


def test_a_case_cut_short_goes_on_from_its_verified_facts(server):
    def reply(request):
        if request.number == 1:
            return found(AGE, BROTHERS_INCOME | {"value": 1})(request)
        return Reply(status=400) if request.number == 3 else honest(request)

    billing = server(reply)
    [cut], [finished], [reused] = (review_cases(LOAN, letters(1), CONTEXT) for _ in range(3))
    assert (cut.stop.reason, [each.fact for each in cut.evidence]) == ("provider", ["age"])
    assert [each["fact"] for each in task_of(billing.requests[3])["questions"]] == ["annual_income", "missed_payment"]
    assert (finished.outcome, finished.follows, reused) == ("eligible", cut.run_id, finished)


def test_an_escalation_that_is_about_the_case_is_not_paid_for_again(server):
    billing = server(Reply(refusal="No."))
    [first], [second] = (review_cases(LOAN, letters(1), CONTEXT) for _ in range(2))
    assert (first.stop.reason, second, billing.bill.requests) == ("refused", first, 1)


def test_nothing_is_kept_or_reused_where_payloads_are_not_recorded(server, monkeypatch):
    billing = server(honest)
    monkeypatch.setenv("BRAKES_TRACES", "no-payloads")
    for _ in range(2):
        list(review_cases(LOAN, letters(1), CONTEXT))
    assert billing.bill.requests == 4


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_the_same_command_resumes(server, processes, tmp_path, ending):
    """The first case hangs, so those behind it are finished but not yet printed."""
    hanging, resumed = {"c0", "c9", "c10"}, Event()
    billing = server(
        lambda request: Reply(hang=True) if case_of(request) in hanging and not resumed.is_set() else honest(request)
    )
    out = tmp_path / "out.csv"
    command = [*write_batch(tmp_path, letters(14)), "--concurrency", "3", "--out", str(out)]
    first = processes.start(*command)
    wait_until(lambda: hanging <= set(map(case_of, billing.requests)))
    first.send_signal(ending)
    assert first.wait(30) == (-signal.SIGKILL if ending == signal.SIGKILL else 130)
    assert ending == signal.SIGKILL or first.said().endswith("Interrupted.\nTo go on, run the same command again.\n")
    assert not out.exists()

    resumed.set()
    paid = billing.bill.requests
    second = processes.run(*command)
    assert [(each["id"], each["outcome"]) for each in second.results()] == [(f"c{n}", "eligible") for n in range(14)]
    assert (second.returncode, billing.bill.requests - paid, len(out.read_text().split("eligible"))) == (0, 12, 15)
    assert "Reused 8 results" in second.said()


def test_a_result_is_reused_only_while_its_lookups_say_the_same(server):
    billing, source, seen = server(honest), {}, []
    setup = Setup(lookups=[Lookup("bureau", lambda case: source["text"])])
    keyed = f"{LETTER} Bearer {'x' * 30}"
    for text in (None, None, LETTER, LETTER, keyed, keyed, KeyError, keyed, None):
        source = {} if text is KeyError else {"text": text}
        [decision] = review_cases(LOAN, [{"id": "a"}], CONTEXT, setup=setup)
        seen.append((decision.stop.reason if decision.stop else decision.outcome, billing.bill.requests))
    assert seen == [
        *[("needs_input", 0)] * 2,
        *[("eligible", 2)] * 2,
        *[("eligible", 4)] * 2,
        ("tool", 4),
        ("eligible", 4),
        ("needs_input", 4),
    ]


def test_a_lookup_that_the_case_does_not_need_is_not_fetched_for_its_reuse(server):
    billing = server(honest)
    setup = Setup(lookups=[Lookup("registry", lambda case: pytest.fail("not needed"), facts=["age"])])
    for _ in range(2):
        list(review_cases(LOAN, [letters(1)[0] | {"fields": {"age": 34}}], CONTEXT, setup=setup))
    assert billing.bill.requests == 2


def test_a_lookup_that_hangs_when_it_is_asked_again_ends_at_the_cases_deadline(server):
    billing, answering = server(honest), threading.Event()
    setup = Setup(lookups=[Lookup("bureau", lambda case: answering.wait() and LETTER)])

    def review():
        [decision] = review_cases(LOAN, [{"id": "a"}], CONTEXT | {"budget": {"seconds": 5}}, setup=setup)
        return decision

    answering.set()
    first = review()
    answering.clear()
    hung = review()
    answering.set()
    assert (first.outcome, hung.stop.reason, review(), billing.bill.requests) == ("eligible", "seconds", first, 2)
