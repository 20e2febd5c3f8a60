import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from brakes import InputError
from brakes.graph import build_graph, graph
from tests.agents import (
    AGE,
    BROTHERS_INCOME,
    INCOME,
    MODEL,
    POLICY,
    approve,
    case,
    found,
    reject,
    review,
    reviewed,
    task_of,
)

ONLY_AGE = [found(AGE), reviewed(approve(1))]


def follow(previous, case, policy=POLICY, **answers):
    given = {"policy": policy, "case": case, "previous": previous.model_dump(mode="json"), "answers": answers}
    return graph.invoke(given, context={"model": MODEL})["decision"]


def test_answers_continue_a_case_at_no_cost_and_are_marked_as_a_persons(server):
    billing = server(ONLY_AGE)
    first = review(case())
    second = follow(first, case(), annual_income="$52,000")
    third = follow(second, case(), missed_payment="no")
    assert [each.fact for each in second.missing] == ["missed_payment"]
    assert (third.outcome, third.evidence, third.follows) == ("eligible", first.evidence, second.run_id)
    assert {each.fact: each.source for each in third.facts} == {
        "age": "document",
        "annual_income": "person",
        "missed_payment": "person",
    }
    assert billing.bill.requests == 2


def test_a_new_document_is_read_for_the_missing_facts_only(server):
    billing = server([*ONLY_AGE, found(INCOME | {"document": "payslip"}), reviewed(approve(1))])
    first = review(case({"missed_payment": False}, AGE["quote"]))
    second = follow(first, case({"missed_payment": False}, AGE["quote"], payslip=INCOME["quote"]))
    assert [question["fact"] for question in task_of(billing.requests[2])["questions"]] == ["annual_income"]
    assert second.outcome == "eligible"


def test_a_stopped_case_continues_from_its_verified_facts(server):
    server([found(AGE, BROTHERS_INCOME), reviewed(approve(1), reject(2)), found(INCOME), reviewed(approve(1))])
    first = review(case({"missed_payment": False}), budget={"calls": 2})
    assert (first.outcome, follow(first, case({"missed_payment": False})).outcome) == ("escalated", "eligible")


def test_evidence_that_is_no_longer_in_its_document_is_dropped(server):
    server([*ONLY_AGE, found()])
    changed = follow(review(case()), case(text="I would rather not say."), annual_income=50000, missed_payment=False)
    assert (changed.outcome, changed.evidence) == ("needs_input", ())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"anual_income": 5}, "did you mean 'annual_income'"),
        ({"annual_income": "lots"}, "answers: annual_income: "),
        ({"age": 50}, "age is on record as 34"),
        ({"policy": POLICY | {"name": "other"}}, "another version of the policy"),
    ],
)
def test_a_bad_follow_up_is_refused(changes, message):
    given = case({"age": 34}, text=None)
    with pytest.raises(InputError, match=message):
        follow(review(given), given, **changes)


def test_a_run_can_pause_to_ask_and_asks_again_after_a_bad_answer(server):
    billing = server(ONLY_AGE)
    app, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    out = app.invoke({"policy": POLICY, "case": case()}, thread, context={"model": MODEL, "ask": True})
    assert [each["fact"] for each in out["__interrupt__"][0].value["missing"]] == ["annual_income", "missed_payment"]
    out = app.invoke(Command(resume={"annual_income": "lots"}), thread)
    assert "annual_income" in out["__interrupt__"][0].value["error"]
    out = app.invoke(Command(resume={"annual_income": 50000}), thread)
    assert [each["fact"] for each in out["__interrupt__"][0].value["missing"]] == ["missed_payment"]
    decision = app.invoke(Command(resume={"missed_payment": "no"}), thread)["decision"]
    assert (decision.outcome, decision.used.calls, billing.bill.requests) == ("eligible", 2, 2)


def test_a_person_who_does_not_know_ends_the_pause():
    app, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    app.invoke({"policy": POLICY, "case": {}}, thread, context={"ask": True})
    assert app.invoke(Command(resume={"age": None}), thread)["decision"].outcome == "needs_input"
