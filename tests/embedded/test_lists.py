"""Lists and verified fields with the real google/flan-t5-base."""

from decimal import Decimal

from brakes.graph import graph

PAY = {"type": "money", "question": "What is the net pay?", "min": 0}
POLICY = {
    "name": "means",
    "facts": {"payslips": {"type": "list", "question": "Which payslips are there?", "of": {"net_pay": PAY}}},
    "values": {"usual_pay": "average(p.net_pay for p in payslips)"},
    "eligible_when": "usual_pay <= 1500 and sum(p.net_pay for p in payslips) <= 2700",
}
TEXTS = {
    "march.txt": "PAYSLIP\nGross pay: £1,600.00\nTax: £200.00\nNet pay: £1,400.00",
    "april.txt": "PAYSLIP\nGross pay: £1,400.00\nTax: £150.00\nNet pay: £1,250.00",
    "bank.txt": "Bank statement\nNet pay received: £1,400.00\nClosing balance: £9,025.00",
}
CASE = {"documents": [{"name": name, "text": text} for name, text in TEXTS.items()]}


def test_each_payslip_is_an_item_once_a_person_confirms_the_list():
    first = graph.invoke({"policy": POLICY, "case": CASE})["decision"]
    assert (first.outcome, first.missing[0].fact, first.missing[0].suggestion.value) == ("needs_input", "payslips", 2)
    answers = {each.fact: each.suggestion.value for each in first.missing}
    last = graph.invoke({"policy": POLICY, "case": CASE, "previous": first, "answers": answers})["decision"]
    assert (last.outcome, last.values, last.used.calls) == ("eligible", {"usual_pay": Decimal(1325)}, 0)


def test_a_letter_about_several_people_is_not_taken_for_one_item():
    age = {"type": "integer", "question": "How old is this person?"}
    facts = {"members": {"type": "list", "question": "Who lives there?", "of": {"age": age}}}
    policy = {"name": "p", "facts": facts, "eligible_when": "all(m.age >= 18 for m in members)"}
    case = {"documents": [{"name": "letter", "text": "I am 34 years old. My son is 5."}]}
    [missing] = graph.invoke({"policy": policy, "case": case})["decision"].missing
    assert (missing.fact, missing.suggestion) == ("members", None)


def test_declared_savings_are_checked_against_the_statement():
    savings = {"type": "money", "unit": "GBP", "question": "What is the closing balance?", "verify": True}
    policy = {"name": "p", "facts": {"savings": savings}, "eligible_when": "savings < 6000"}
    [missing] = graph.invoke({"policy": policy, "case": CASE | {"fields": {"savings": 100}}})["decision"].missing
    assert (missing.reason, missing.suggestion.value, "£100" in missing.question) == ("conflict", 9025, True)
