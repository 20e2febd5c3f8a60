"""Lists that are read from documents, and fields that are checked against them."""

import json
from decimal import Decimal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from brakes import Decision, InputError
from brakes.graph import build_graph, graph
from tests.agents import (
    MODEL,
    approve,
    case,
    finding,
    line_of,
    long_letter,
    reject,
    review,
    reviewed,
    task_of,
    trusting,
)

PARTS = {
    "name": {"type": "text", "question": "What is this person's name?"},
    "age": {"type": "integer", "question": "How old is this person?"},
    "income": {"type": "money", "unit": "GBP", "question": "What is this person's income?", "min": 0},
}
POLICY = {
    "name": "household",
    "facts": {"members": {"type": "list", "question": "Who lives in the household?", "of": PARTS}},
    "values": {"total": "sum(m.income for m in members)", "award": "round((2000 - total) / 3, 2)"},
    "criteria": {"young_child": "any(m.age <= 3 for m in members)", "low_income": "total <= 2000"},
}
LETTER = "I am Ana, 34, and I earn £1,500. My brother Cy, 40, earns £9,000 in Spain. My son Bo is 2. Bo earns £0."
ANA = ("I am Ana", {"name": "Ana", "age": 34, "income": 1500})
CY = ("brother Cy", {"name": "Cy", "age": 40, "income": 9000})
BO = ("son Bo", {"name": "Bo", "age": 2})


def listing(*people, rejected=None):
    """Plays both agents. The validator rejects whatever is claimed of the line that holds `rejected`."""

    def reply(request):
        task = task_of(request)
        if claims := task.get("claims"):
            line = rejected and line_of(task, rejected)
            return reviewed(*((reject if line in each["lines"] else approve)(each["id"]) for each in claims))
        items = [item(line_of(task, words), parts) for words, parts in people]
        return {"facts": {q["fact"]: items if "of" in q else [] for q in task["questions"]}, "escalate": "no"}

    def item(line, parts):
        slots = {name: [finding(name, parts[name], line)] if name in parts else [] for name in PARTS}
        slots = {name: [{k: v for k, v in each.items() if k != "fact"} for each in own] for name, own in slots.items()}
        return {"item_line": line, **slots, "item_confidence": 0.9}

    return reply


def follow(previous, answers, given=None, policy=POLICY):
    stored = json.loads(previous.model_dump_json())
    given = {"policy": policy, "case": given or case(text=LETTER), "previous": stored, "answers": answers}
    return graph.invoke(given, context={"model": MODEL})["decision"]


def asked(decision):
    return [each.fact for each in decision.missing]


def test_each_item_has_its_own_evidence_and_only_a_person_completes_the_list(server):
    billing = server(listing(ANA, CY, BO, rejected="brother Cy"))
    first = review(case(text=LETTER), POLICY)
    assert {each.fact: each.quote for each in first.evidence if each.fact.endswith("age")} == {
        "members.1.age": "I am Ana, 34, and I earn £1,500.",
        "members.2.age": "My son Bo is 2.",
    }
    assert ([each.met for each in first.criteria], asked(first)) == ([True, None], ["members", "members.2.income"])
    assert (first.missing[0].suggestion.value, first.values) == (2, {"total": None, "award": None})
    assert first.missing[1].question.startswith("Bo (member 2): What is this person's income?")

    calls = billing.bill.requests
    last = follow(follow(first, {"members": 2}), {"members.2.income": 0})
    assert (last.outcome, last.values["award"], billing.bill.requests) == ("eligible", Decimal("166.67"), calls)
    assert Decision.model_validate_json(last.model_dump_json()) == last


def test_the_items_that_were_found_can_already_pass_a_limit(server):
    server(listing(ANA, CY))
    decision = review(case(text=LETTER), POLICY)
    assert (decision.outcome, decision.reasons) == (
        "ineligible",
        ("Total is at least £10,500, which is above £2,000.",),
    )


def test_an_item_that_is_listed_twice_is_not_counted_twice(server):
    server(listing(ANA, ANA, BO))
    assert review(case(text=LETTER), POLICY | {"min_confidence": 0}).outcome == "needs_input"


def test_nothing_found_is_not_an_empty_list(server):
    server(listing())
    [missing] = review(case(text=LETTER), POLICY).missing
    assert (missing.fact, missing.reason, missing.suggestion) == ("members", "not_stated", None)


def test_a_list_that_a_person_gives_replaces_the_one_that_was_read(server):
    server(listing(ANA, BO))
    first = review(case(text=LETTER), POLICY)
    decision = follow(first, {"members": [{"age": 2}, {"age": 34, "income": 1500}]})
    assert (asked(decision), decision.evidence) == (["members.1.income"], ())
    [missing] = decision.missing
    assert (missing.question, missing.suggestion) == ("Member 1 (age 2): What is this person's income?", None)
    shorter = follow(first, {"members": 1})
    assert (shorter.outcome, shorter.evidence) == ("needs_input", ())
    assert shorter.notes == ("The documents show more members than the 1 given, so none was taken.",)


def test_an_answer_about_an_item_does_not_outlive_the_reading_that_numbered_it(server):
    people = [ANA, BO]
    server(lambda request: listing(*people)(request))
    answered = follow(review(case(text=LETTER), POLICY), {"members": 2, "members.2.income": 0})
    people[:] = [BO, ("I am Ana", {"name": "Ana"})]
    again = follow(answered, {}, case(text=LETTER, note="A new page."))
    assert asked(again) == ["members", "members.1.income", "members.2.income"]


def test_a_part_that_a_declared_member_lacks_is_read_under_their_name(server):
    billing = server(trusting(finding("members.2.income", 1500, "I am Ana")))
    fields = {"members": [{"age": 2, "income": 0}, {"name": "Ana", "age": 34}]}
    assert review(case(fields, LETTER), POLICY).outcome == "eligible"
    [question] = task_of(billing.requests[0])["questions"]
    assert question["question"] == "Ana (member 2): What is this person's income?"


def test_a_members_field_is_verified_only_where_the_member_can_be_told_from_the_others(server):
    billing = server(trusting(finding("members.1.income", 1500, "I am Ana")))
    members = POLICY["facts"]["members"] | {"of": PARTS | {"income": PARTS["income"] | {"verify": True}}}
    fields = {"members": [{"age": 34, "income": 100}, {"age": 2, "income": 0}, {"age": 2, "income": 0}]}
    decision = review(case(fields, LETTER), POLICY | {"facts": {"members": members}})
    assert [each["fact"] for each in task_of(billing.requests[0])["questions"]] == ["members.1.income"]
    assert decision.missing[0].question.endswith("income? (£100 was declared, but letter gives £1,500.)")
    assert decision.notes[0] == "The field members.2.income is not verified: the documents were not searched for it."


def test_items_from_the_later_portions_of_a_long_file_wait_for_a_person(server):
    def reply(request):
        return listing(*(each for each in (ANA, CY) if line_of(task_of(request), each[0])))(request)

    server(reply)
    text = long_letter(60_000, "I am Ana, 34, and I earn £1,500.", "My brother Cy, 40, earns £9,000.")
    decision = review(case(text=text), POLICY, budget={"tokens": 400_000, "calls": 20})
    assert (decision.outcome, decision.missing[0].suggestion.value) == ("needs_input", 2)
    assert follow(decision, {"members": 2}, case(text=text)).outcome == "ineligible"


def test_an_interrupt_names_the_member_and_takes_a_list():
    paused, config = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    paused.invoke({"policy": POLICY, "case": {}}, config, context={"ask": True})
    out = paused.invoke(Command(resume={"members": [{"age": 2, "income": 0}, {"age": 34}]}), config)
    [missing] = out["__interrupt__"][0].value["missing"]
    assert missing["question"] == "Member 2 (age 34): What is this person's income?"
    out = paused.invoke(Command(resume={"members.3.income": 1}), config)
    assert "members has 2 items" in out["__interrupt__"][0].value["error"]
    assert paused.invoke(Command(resume={missing["fact"]: "£2,001"}), config)["decision"].outcome == "ineligible"


STATEMENT = "Closing balance: £9,025."
BALANCE = finding("savings", 9025, "Closing")


def means_test(**options):
    savings = {"type": "money", "unit": "GBP", "question": "How much is saved?", **options}
    facts = {"savings": savings, "resident": {"type": "boolean", "question": "Do they live here?"}}
    return {"name": "means", "facts": facts, "eligible_when": "resident and savings < 9020"}


def declaring(savings, resident=True, text=STATEMENT):
    return case({"savings": savings, "resident": resident}, text)


def test_a_field_that_the_documents_contradict_becomes_a_question_that_shows_both(server):
    billing, policy = server(trusting(BALANCE)), means_test(verify=True)
    first = review(declaring(100), policy)
    [missing] = first.missing
    assert missing.question == "How much is saved? (£100 was declared, but letter gives £9,025.)"
    assert (first.outcome, missing.reason, missing.suggestion.value) == ("needs_input", "conflict", 9025)
    assert follow(first, {}, declaring(100), policy).missing == first.missing
    outcomes = [follow(first, {"savings": each}, declaring(100), policy).outcome for each in (100, 9025)]
    assert (outcomes, billing.bill.requests) == (["eligible", "ineligible"], 2)


@pytest.mark.parametrize(
    ("tolerance", "declared", "outcome"),
    [
        (None, 9025, "ineligible"),
        (None, 9024, "needs_input"),
        (25, 9000, "eligible"),
        (25, 8999, "needs_input"),
        ("1%", 8935, "eligible"),
        ("1%", 8934, "needs_input"),
    ],
)
def test_a_field_within_its_tolerance_stands(server, tolerance, declared, outcome):
    server(trusting(BALANCE))
    assert review(declaring(declared), means_test(verify=True, tolerance=tolerance)).outcome == outcome


def test_a_doubtful_reading_or_an_unread_page_keeps_a_field_from_deciding(server):
    server(trusting(BALANCE | {"confidence": 0.3}))
    assert "letter may give £9,025" in review(declaring(100), means_test(verify=True)).missing[0].detail
    blurred = declaring(100) | {"documents": [{"name": "photo.jpg", "text": "", "unread": ["it is blurred"]}]}
    assert review(blurred, means_test(verify=True)).missing[0].reason == "unreadable"


def test_a_decision_says_when_a_field_was_not_verified_or_the_documents_not_read(server):
    billing = server(trusting())
    unread = ("The documents were not read, because the case was decided without them.",)
    assert review(declaring(100), means_test()).notes == unread
    assert review(declaring(100, resident=False), means_test(verify=True)).notes == unread
    assert "the case has no documents" in review(declaring(100, text=""), means_test(verify=True)).notes[0]
    assert billing.bill.requests == 0
    silent = review(declaring(100), means_test(verify=True))
    assert silent.notes == ("The field savings is not verified: it was not found in the documents.",)
    again = follow(silent, {}, declaring(100), means_test(verify=True))
    assert (again.outcome, again.notes, billing.bill.requests) == ("eligible", silent.notes, 1)


def test_only_a_field_to_verify_can_be_answered_over():
    with pytest.raises(InputError, match="is on record as 100"):
        graph.invoke({"policy": means_test(), "case": declaring(100), "answers": {"savings": 5}})


def test_an_eligible_case_is_read_for_its_award_and_a_referral_needs_no_reading(server):
    billing = server(trusting(BALANCE))
    policy = means_test() | {"eligible_when": "resident", "values": {"award": "savings / 2"}}
    assert review(case({"resident": True}, STATEMENT), policy).values == {"award": Decimal("4512.5")}
    unknown = review(case({"resident": True}, ""), policy)
    assert (unknown.outcome, unknown.notes) == (
        "eligible",
        ("The value award could not be worked out: it needs savings.",),
    )
    referred = review(case({"resident": True}, STATEMENT), policy | {"refer_when": "resident"})
    assert (referred.outcome, referred.stop.reason, billing.bill.requests) == ("escalated", "policy", 2)
