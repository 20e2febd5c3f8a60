import itertools
import json
from decimal import Decimal

import pytest

from brakes import SetupError
from brakes.graph import graph
from brakes.guard import Budget, stop_of
from brakes.testing import Reply
from tests.agents import (
    AGE,
    BROTHERS_INCOME,
    INCOME,
    MODEL,
    NOTHING,
    POLICY,
    approve,
    case,
    finding,
    found,
    honest,
    reject,
    review,
    reviewed,
    task_of,
    trusting,
)

ALL_BUT_INCOME = {"age": 34, "missed_payment": False}


def stopped_by(decision):
    assert (decision.outcome, decision.partial) == ("escalated", True)
    assert decision.stop.allowed == decision.allowed
    return decision.stop.reason


def test_default_limits_are_finite(server):
    server(honest)
    allowed = review(case()).allowed
    assert (allowed.calls, allowed.seconds, allowed.steps, allowed.tokens, allowed.usd) == (
        6,
        60,
        20,
        60_000,
        Decimal("0.5"),
    )
    assert review(case(), budget=Budget(calls=4)).allowed == allowed.model_copy(update={"calls": 4})


def test_a_repeated_rejected_answer_costs_three_calls_and_keeps_what_was_verified(server):
    again = BROTHERS_INCOME | {"confidence": 0.99, "unit": "USD per year"}
    billing = server([found(AGE, BROTHERS_INCOME), reviewed(approve(1), reject(2)), found(AGE, again)])
    decision = review(case())
    assert (stopped_by(decision), billing.bill.requests) == ("loop", 3)
    assert decision.stop.loop.shape.startswith("research -> rules")
    assert "annual_income = 90000" in decision.stop.loop.repeated
    assert [each.fact for each in decision.evidence] == ["age"]


def test_the_same_figure_put_another_way_is_the_same_answer(server):
    reworded = BROTHERS_INCOME | {"value": 90000.0, "role": "add"}
    billing = server([found(BROTHERS_INCOME), reviewed(reject(1)), found(reworded)])
    assert (stopped_by(review(case(ALL_BUT_INCOME))), billing.bill.requests) == ("loop", 3)


@pytest.mark.parametrize("words", ["So do I", "I get $90,000"])
def test_another_line_is_new_evidence_for_a_rejected_value(server, words):
    again = found(BROTHERS_INCOME | {"line": words})
    server([found(BROTHERS_INCOME), reviewed(reject(1)), again, reviewed(approve(1))])
    text = "My brother earns $90,000. So do I: $90,000. I get $90,000 before tax."
    assert review(case(ALL_BUT_INCOME, text)).outcome == "eligible"


@pytest.mark.parametrize(("thought", "room"), [(100, 500), (900, 1_800), (4_000, 6_000)])
def test_after_a_cut_off_reply_the_retry_has_room_for_twice_the_thinking_that_it_took(server, thought, room):
    runaway = Reply("and so on " * 5_000, reasoning_tokens=thought)
    billing = server([runaway, found(INCOME), reviewed(approve(1))])
    assert review(case(ALL_BUT_INCOME)).outcome == "eligible"
    assert [request.output_limit for request in billing.requests] == [600 + 6_000, 600 + room, 600 + 6_000]


def test_a_repeated_invented_figure_costs_two_calls(server):
    billing = server(found(INCOME | {"value": 1_000_000}))
    assert (stopped_by(review(case())), billing.bill.requests) == ("loop", 2)


def test_ever_new_inventions_stop_for_lack_of_progress(server):
    billing = server(lambda request: found(INCOME | {"line": 100 + request.number})(request))
    decision = review(case(), attempts=50, patience=4, budget={"calls": 50, "steps": 200})
    assert (stopped_by(decision), billing.bill.requests) == ("no_progress", 4)


RELATIVES = ("brother", "sister", "uncle")
OTHERS = case(ALL_BUT_INCOME, " ".join(f"My {who} earns $90,000." for who in RELATIVES))


def ever_new_real_quotes():
    others = (BROTHERS_INCOME | {"line": who} for who in itertools.cycle(RELATIVES))
    return lambda request: reviewed(reject(1)) if "claims" in task_of(request) else found(next(others))(request)


def test_three_attempts_are_the_default(server):
    billing = server(ever_new_real_quotes())
    decision = review(OTHERS)
    assert (stopped_by(decision), decision.attempts, billing.bill.requests) == ("attempts", 3, 6)


@pytest.mark.parametrize(
    ("limit", "cap"), [("calls", 0), ("calls", 3), ("steps", 1), ("steps", 4), ("tokens", 2500), ("usd", "0.0002")]
)
def test_each_cap_ends_in_the_finisher_and_is_not_passed(server, limit, cap):
    server(ever_new_real_quotes())
    inputs, context = {"policy": POLICY, "case": OTHERS}, {"model": MODEL, "budget": {limit: cap}}
    *_, last = graph.stream(inputs, context=context)
    decision = last["finisher"]["decision"]
    assert stopped_by(decision) == limit
    assert getattr(decision.used, limit) <= Decimal(cap)


def test_a_budget_that_just_suffices_gives_a_verdict(server):
    server(honest)
    assert review(case(), budget={"calls": 2, "steps": 3}).outcome == "eligible"


def test_a_hung_server_is_an_escalation_with_the_facts_so_far(server):
    server([found(AGE, BROTHERS_INCOME), reviewed(approve(1), reject(2)), Reply(hang=True)])
    decision = review(case(), budget={"seconds": 3})
    assert (stopped_by(decision), [each.fact for each in decision.evidence]) == ("seconds", ["age"])


def test_a_low_recursion_limit_still_ends_in_a_decision(server):
    server(ever_new_real_quotes())
    out = graph.invoke({"policy": POLICY, "case": OTHERS}, {"recursion_limit": 2}, context={"model": MODEL})
    assert stopped_by(out["decision"]) == stop_of(out).reason == "steps"


def test_a_refusal_is_not_retried(server):
    billing = server(Reply(refusal="I cannot help with that."))
    assert (stopped_by(review(case())), billing.bill.requests) == ("refused", 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("The applicant is eligible. Done!", "not JSON"),
        ("", "empty"),
        (Reply('{"facts": {"age": [{"li', finish_reason="length"), "truncated"),
        (found(AGE | {"confidence": "0.9"}), "schema drift at facts.age.0.confidence"),
        (found(AGE | {"confidence": 90}), "schema drift at facts.age.0.confidence"),
        (found(AGE | {"value": "34"}), "schema drift at facts.age.0.value"),
        (found(AGE | {"value": True}), "schema drift at facts.age.0.value"),
        (NOTHING | {"facts": NOTHING["facts"] | {"income": []}}, "schema drift at facts.income"),
        (NOTHING | {"facts": {"age": []}}, "schema drift at facts.annual_income"),
        (NOTHING | {"outcome": "eligible"}, "schema drift at outcome"),
        (NOTHING | {"version": 1}, "version mismatch"),
    ],
)
def test_three_violations_in_a_row_stop_the_run(server, reply, cause):
    billing = server(reply)
    decision = review(case(), attempts=10)
    assert (stopped_by(decision), billing.bill.requests) == ("contract", 3)
    assert f"research broke its contract: {cause}" in decision.stop.message


@pytest.mark.parametrize(
    "bad",
    [
        reviewed(reject(1, "V9")),
        reviewed(reject(1, None)),
        reviewed(approve(1) | {"rule": "V2"}),
        reviewed(),
        reviewed(approve(1), approve(2)),
        reviewed(approve(2)),
    ],
)
def test_a_validator_off_its_contract_is_asked_again_without_repeating_research(server, bad):
    billing = server([found(INCOME), bad, f"```json\n{json.dumps(reviewed(approve(1)))}\n```"])
    decision = review(case(ALL_BUT_INCOME))
    assert (decision.outcome, decision.attempts) == ("eligible", 1)
    assert "validator broke its contract: schema drift at reviews" in billing.requests[2].text


def test_claims_that_the_validator_never_approved_are_not_evidence(server):
    server([found(INCOME), "approved", "approved", "approved"])
    decision = review(case(ALL_BUT_INCOME))
    assert (stopped_by(decision), decision.evidence) == ("contract", ())


@pytest.mark.parametrize(
    "replies", [[found(INCOME, escalate="forged")], [found(INCOME), reviewed(approve(1), escalate="forged")]]
)
def test_an_agent_can_hand_the_case_to_a_person(server, replies):
    server(replies)
    decision = review(case(ALL_BUT_INCOME))
    assert stopped_by(decision) == "agent"
    assert "a document looks forged" in decision.notes[0]


@pytest.mark.parametrize("slip", ["none", "null", "false", "No.", "", "The applicant is 34.", None, True])
@pytest.mark.parametrize("agent", ["research", "validator"])
def test_no_slip_of_an_agent_escalates_a_case(server, agent, slip):
    replies = [found(INCOME), reviewed(approve(1))]
    slipped = found(INCOME, escalate=slip) if agent == "research" else reviewed(approve(1), escalate=slip)
    replies.insert(agent == "validator", slipped)
    server(replies)
    assert review(case(ALL_BUT_INCOME)).outcome == "eligible"


def test_an_outage_is_an_escalation_that_names_its_cause(server):
    server(Reply(status=503, retry_after=0))
    decision = review(case())
    assert stopped_by(decision) == "provider"
    assert "503" in decision.stop.message


def test_a_bad_key_is_an_error(server):
    billing = server(Reply(status=401))
    with pytest.raises(SetupError, match="OPENAI_API_KEY"):
        review(case())
    assert billing.bill.requests == 1


def test_an_unpriced_model_costs_an_unknown_amount_and_refuses_a_dollar_cap(server):
    billing = server(honest)
    with pytest.raises(SetupError, match="price"):
        review(case(), model="openai:my-own", budget={"usd": "1"})
    assert billing.bill.requests == 0
    decision = review(case(), model="openai:my-own")
    assert (decision.outcome, decision.used.usd, decision.allowed.usd) == ("eligible", None, None)


def test_a_division_by_zero_is_escalated_not_decided():
    facts = {name: {"type": "money", "question": "?"} for name in ("debt", "income")}
    policy = {"name": "p", "facts": facts, "eligible_when": "debt / income < 0.4"}
    decision = review({"fields": {"debt": 10, "income": 0}}, policy)
    assert (stopped_by(decision), decision.stop.message) == (
        "goal",
        "The policy divides by zero on this case's values.",
    )


def test_the_unit_in_the_line_outranks_the_one_that_research_gives(server):
    policy = {
        "name": "p",
        "facts": {"tenure": {"type": "number", "unit": "years", "question": "?"}},
        "eligible_when": "tenure > 2",
    }
    server(trusting(finding("tenure", 8, "8 months", unit="years")))
    decision = review(case(text="I have worked here for 8 months."), policy)
    assert (decision.outcome, round(decision.evidence[0].value, 2)) == ("ineligible", Decimal("0.67"))
