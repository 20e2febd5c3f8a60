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
    finding,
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


def test_earlier_evidence_is_judged_again_with_a_new_document_even_if_research_leaves_it_out(server):
    billing = server([*ONLY_AGE, found(INCOME), reviewed(approve(1), approve(2))])
    first = review(case({"missed_payment": False}, AGE["line"]))
    second = follow(first, case({"missed_payment": False}, AGE["line"], payslip=INCOME["line"]))
    assert [claim["fact"] for claim in task_of(billing.requests[3])["claims"]] == ["age", "annual_income"]
    assert second.outcome == "eligible"


def test_a_new_document_that_contradicts_earlier_evidence_is_put_to_a_person(server):
    younger = finding("age", 19, "The applicant is 19 years old.")
    server([*ONLY_AGE, found(younger), reviewed(approve(1), approve(2))])
    fields = {"missed_payment": False, "annual_income": 50000}
    first = review(case(fields))
    second = follow(first, case(fields, passport=younger["line"]))
    assert (first.outcome, second.outcome, second.evidence) == ("eligible", "needs_input", ())
    assert [each.document for each in second.missing[0].conflict] == ["letter", "passport"]


@pytest.mark.parametrize(
    ("in_case", "in_context", "year"),
    [(None, None, 2020), (None, "2021-01-01", 2021), ("2022-01-01", None, 2022), ("2022-01-01", "2021-01-01", 2022)],
)
def test_the_earlier_date_is_only_the_default(in_case, in_context, year):
    given = {"policy": POLICY, "case": {"as_of": in_case}, "previous": review({}, as_of="2020-01-01")}
    assert graph.invoke(given, context={"as_of": in_context})["decision"].as_of.year == year


def test_notes_on_unread_text_last_and_those_on_a_stop_do_not(server):
    server([found(escalate="forged"), found()])
    partly = case() | {"unread": ["scan.pdf: is empty"]}
    first = review(partly)
    second = follow(first, partly, age=34)
    third = follow(second, partly, annual_income=1)
    assert [note[:15] for note in first.notes] == ["scan.pdf: is em", "The research ag"]
    assert (third.outcome, second.notes, third.notes) == ("ineligible", first.notes[:1], first.notes[:1])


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


@pytest.mark.parametrize("answers", [{}, {"age": None}, {"age": "unknown"}])
def test_a_person_who_does_not_know_ends_the_pause(answers):
    app, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    app.invoke({"policy": POLICY, "case": {}}, thread, context={"ask": True})
    assert app.invoke(Command(resume=answers), thread)["decision"].outcome == "needs_input"
