"""Every line of a long file is read, or else the case asks and says why."""

import json

import pytest

from brakes.graph import graph
from tests.agents import INCOME, MODEL, POLICY, case, finding, found, lines_of, review, task_of, trusting
from tests.agents import long_letter as long

ALL_BUT_INCOME = {"age": 34, "missed_payment": False}
# It shares no word with the question, where every other sentence does.
DENIAL = "These days they give me only 31,000."
BOTH_SIDES = trusting(INCOME, finding("annual_income", 31000, DENIAL))


def lines_read(billing):
    tasks = [task for task in map(task_of, billing.requests) if "claims" not in task]
    return [number for task in tasks for number in lines_of(task)]


@pytest.mark.parametrize("characters", [12_000, 50_000, 80_000])
def test_a_contradiction_deep_in_a_long_file_is_put_to_a_person(server, characters):
    billing = server(BOTH_SIDES)
    decision = review(case(ALL_BUT_INCOME, long(characters, INCOME["line"], DENIAL)))
    assert [each.quote for each in decision.missing[0].conflict] == [INCOME["line"], DENIAL]
    read = lines_read(billing)
    assert (read, decision.attempts) == (list(range(1, len(read) + 1)), 1)


def test_a_script_with_several_bytes_a_character_is_read_within_the_default_budget(server):
    server(trusting(INCOME))
    text = "".join(f"第{number}条说明了申请时需要提交哪些材料以及办理的期限和地点。" for number in range(560))
    assert review(case(ALL_BUT_INCOME, f"{text}\n\n{INCOME['line']}")).outcome == "eligible"


def test_parts_in_different_calls_are_added(server):
    billing = server(trusting(INCOME | {"role": "add"}, finding("annual_income", 31000, DENIAL, role="add")))
    decision = review(case(ALL_BUT_INCOME, long(50_000, INCOME["line"], DENIAL)))
    assert (decision.evidence[0].value, billing.bill.requests) == (79_000, 4)


def test_an_unusable_reply_repeats_only_its_own_portion(server):
    billing = server(lambda request: "prose" if request.number == 2 else BOTH_SIDES(request))
    decision = review(case(ALL_BUT_INCOME, long(50_000, INCOME["line"], DENIAL)))
    assert (decision.missing[0].reason, billing.bill.requests) == ("conflict", 5)


def test_the_validator_sees_a_line_that_research_pointed_at_and_then_dropped(server):
    def reply(request):
        is_retry = "rejected" in task_of(request) or "claims" in task_of(request)
        return (trusting(INCOME) if is_retry else found(finding("annual_income", 13000, DENIAL)))(request)

    billing = server(reply)
    review(case(ALL_BUT_INCOME, long(12_000, INCOME["line"], DENIAL)))
    assert DENIAL in lines_of(task_of(billing.requests[-1])).values()


@pytest.mark.parametrize(
    "budget", [{}, {"calls": 20}, {"tokens": 500_000}, {"calls": 20, "tokens": 500_000, "steps": 8}]
)
def test_a_file_too_long_for_the_budget_asks_and_says_why(server, budget):
    billing = server(BOTH_SIDES)
    decision = review(case(ALL_BUT_INCOME, long(220_000, INCOME["line"], DENIAL)), budget=budget)
    [missing] = decision.missing
    assert (decision.outcome, decision.evidence, billing.bill.requests) == ("needs_input", (), 2)
    assert missing.why.startswith("unreadable: the documents are too long to read whole within the budget; raise its")
    assert missing.suggestion.value == 48000


@pytest.mark.parametrize("first", [{}, {"calls": 20, "tokens": 500_000, "steps": 8}])
def test_it_is_read_on_only_when_the_budget_is_raised(server, first):
    billing = server(BOTH_SIDES)
    given = case(ALL_BUT_INCOME, long(220_000, INCOME["line"], DENIAL))
    inputs = {"policy": POLICY, "case": given, "previous": review(given, budget=first)}

    same = graph.invoke(inputs, context={"model": MODEL, "budget": first})["decision"]
    assert (same.missing[0].reason, billing.bill.requests) == ("unreadable", 2)
    raised = graph.invoke(inputs, context={"model": MODEL, "budget": {"calls": 20, "tokens": 500_000}})["decision"]
    assert raised.missing[0].reason == "conflict"


def test_a_reader_that_runs_out_in_one_portion_leaves_a_suggestion(server):
    def reply(request):
        return json.dumps(trusting(INCOME)(request) | ({"unread": ["annual_income"]} if request.number == 1 else {}))

    server(reply)
    [missing] = review(case(ALL_BUT_INCOME, long(50_000, INCOME["line"], DENIAL))).missing
    assert (missing.reason, missing.suggestion.value) == ("unreadable", 48000)


def test_every_portion_of_a_long_table_has_its_headings(server):
    billing = server(trusting())
    rows = "".join(f"Week {number} | {number}.50 | {number * 40}.00\n" for number in range(1500))
    review(case(ALL_BUT_INCOME, f"Week | This pay | Year to date\n{rows}"))
    assert len(billing.requests) > 1
    assert {lines_of(task_of(each))[1] for each in billing.requests} == {"Week | This pay | Year to date"}
