import itertools
from datetime import date
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brakes import InputError, Policy
from brakes.rules.account import account_of
from brakes.rules.evaluation import evaluate
from brakes.schemas.case import read_facts

TODAY = date(2027, 2, 28)


def fact(kind, **options):
    return {"type": kind, "question": "?", **options}


PARTS = {
    "age": fact("integer", min=0),
    "pay": fact("money", min=0),
    "profit": fact("money"),
    "ill": fact("boolean"),
    "born": fact("date"),
    "role": fact("choice", choices=["self", "child"]),
    "jobs": fact("list", of={"hours": fact("integer", min=0)}),
}
FACTS = {"people": fact("list", of=PARTS), "flag": fact("boolean"), "other": fact("money", min=0)}
VALUES = {"adults": "[p for p in people if p.age >= 18]", "total": "sum(p.pay for p in people)"}


def result(expression, fields):
    policy = Policy(name="p", facts=FACTS, values=VALUES, eligible_when=expression)
    evaluation = evaluate(policy, read_facts(policy, fields, "case"), TODAY)
    account_of(policy, evaluation)
    return evaluation.needed if evaluation.eligible is None else evaluation.eligible


@pytest.mark.parametrize(
    ("expression", "people", "expected"),
    [
        ("any(p.age < 3 for p in people)", [{}, {"age": 2}], True),
        ("any(p.age < 3 for p in people)", [{}, {"age": 9}], ["people.1.age"]),
        ("all(p.age >= 0 for p in people)", [{}], ["people.1.age"]),
        ("all(p.ill for p in people if p.age > 60)", [{"ill": True}, {"age": 9}], True),
        ("any(p.ill for p in people) or not all(p.ill for p in people)", [], False),
        ("total <= 100", [{"pay": 101}, {}], False),
        ("total <= 100", [{"pay": 100}, {}], ["people.2.pay"]),
        ("total + other <= 100", [{"pay": 101}], False),
        ("sum(p.profit for p in people) <= 100", [{"profit": 101}, {}], ["people.2.profit"]),
        ("sum(p.pay for p in adults) <= 100", [{"pay": 60}, {"pay": 40}, {"age": 3}], True),
        ("sum(p.pay for p in adults) <= 100", [{"pay": 0}, {"age": 40}], ["people.2.pay"]),
        ("len(adults) >= 2", [{"age": 30}, {"age": 40}, {}], True),
        ("len([p for p in people if p.ill]) == count(p.ill for p in people)", [{}, {}], True),
        ("sum(p.ill for p in people) == sum(1 for p in people if p.ill)", [{"ill": True}], True),
        ("average(p.pay for p in people) * 3 == 100", [{"pay": 100}, {"pay": 0}, {"pay": 0}], True),
        ("average(p.pay for p in people) > 40", [{"pay": 100}, {}], True),
        ("max(p.age for p in people) >= 65", [{"age": 70}, {}], True),
        ("min(p.age for p in adults) == 30", [{"age": 3}, {"age": 30}], True),
        ("min(p.age for p in adults) == 30", [{"age": 3}], []),
        ("max((p.pay for p in people), default=0) == 0", [], True),
        ("years_since(max(p.born for p in people)) == 1", [{"born": "2025-06-01"}, {"born": "1990-01-01"}], True),
        ("'child' in [p.role for p in people]", [{"role": "Child"}, {}], True),
        ("any(any(a.age > b.age + 20 for a in adults) for b in adults)", [{"age": 18}, {"age": 39}], True),
        ("any(p.pay > total / 2 and p.ill for p in people)", [{"pay": 1}, {"pay": 2, "ill": True}], True),
        ("sum(j.hours for p in people for j in p.jobs) > 30", [{"jobs": [20, 15]}, {}], True),
        ("any(len(p.jobs) > 1 for p in people)", [{"jobs": [20]}, {}], ["people.2.jobs"]),
        ("any(p.ill and flag for p in people)", None, ["people", "flag"]),
    ],
)
def test_a_list_decides_or_names_the_parts_that_could_change_it(expression, people, expected):
    assert result(expression, {"people": people}) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("any(p.age < 3 for p in people)", True),
        ("total <= 100", False),
        ("len(people) >= 2", True),
        ("total <= 1000", ["people"]),
        ("all(p.age < 50 for p in people)", ["people"]),
        ("len(people) == 2", ["people"]),
        ("max(p.age for p in people) < 50", ["people"]),
        ("average(p.pay for p in people) > 50", ["people"]),
    ],
)
def test_a_list_of_unknown_length_may_have_more_items(expression, expected):
    fields = {"people.1.age": 2, "people.1.pay": 0, "Person 2 age": 30, "people_2_pay": 500}
    assert result(expression, fields) == expected


def test_two_hundred_unknown_members_are_not_tried_in_every_combination():
    people = [{"pay": 1000 + number} for number in range(200)]
    assert len(result("sum(p.pay for p in adults) <= 90000", {"people": people})) == 200
    assert result("sum(p.pay for p in adults) <= 900000", {"people": people}) is True


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"people": [{"age": 3}, {"age": "old"}]}, "people: item 2: age: 'old' is not a number"),
        ({"people": [{"aeg": 3}]}, "has none of the list's parts; did you mean 'age'?"),
        ({"people": [3]}, "item 1: should map each of age"),
        ({"people": {"age": 3}}, "is not a list"),
        ({"people": "Ana and Bo"}, "is not a list"),
        ({"people": "[{age: 3}]"}, "is not valid JSON"),
        ({"people": [{}] * 1001}, "a list may have 1,000 items"),
        ({"people": [{}], "people.2.age": 3}, "people has 1 item, so there is no people.2"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        result("flag", fields)


# Each domain has a value on both sides of every threshold below.
DOMAINS = {"age": (0, 10, 30), "pay": (0, 1, 2, 3, 40), "ill": (False, True)}
TESTS = st.sampled_from(["p.age < 5", "p.age >= 18", "p.ill", "not p.ill and p.age >= 5", "p.ill or flag"])
FILTERS = st.just("") | TESTS.map(" if {}".format)
LOGICAL = st.one_of(
    st.just("flag"),
    st.builds("{}({} for p in people{})".format, st.sampled_from(["any", "all"]), TESTS, FILTERS),
    st.builds("sum(1 for p in people{}) {} 1".format, FILTERS, st.sampled_from(["<", "==", ">"])),
)
SUMS = st.builds("sum(p.pay for p in people{}) {} 2".format, FILTERS, st.sampled_from(["<=", ">", ">="]))
ARITHMETIC = SUMS | st.builds(
    "{}((p.pay for p in people{}), default=1) {} {}".format,
    st.sampled_from(["min", "max", "average"]),
    FILTERS,
    st.sampled_from(["<", "==", ">="]),
    st.sampled_from(["2", "len(people)", "sum(p.pay for p in people) - 1"]),
)
PERSON = st.fixed_dictionaries({}, optional={part: st.sampled_from(values) for part, values in DOMAINS.items()})
KNOWN = st.fixed_dictionaries({"people": st.lists(PERSON, max_size=2)}, optional={"flag": st.booleans()})


def combined(atoms):
    def wider(inner):
        return st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or", "and not"]), inner)

    return st.recursive(atoms, wider, max_leaves=3)


def average(numbers, default):
    numbers = list(numbers)
    return Fraction(sum(numbers), len(numbers)) if numbers else default


def brute_force(expression, known):
    """What Python makes of it for every value of the unknowns, and the unknowns that can change that."""
    slots = {f"people.{at}.{part}": DOMAINS[part] for at in range(1, len(known["people"]) + 1) for part in DOMAINS}
    slots["flag"] = (False, True)
    given = {f"people.{at}.{part}": value for at, each in enumerate(known["people"], 1) for part, value in each.items()}
    given |= {"flag": known["flag"]} if "flag" in known else {}
    code, table = compile(expression, "policy", "eval"), {}
    for row in itertools.product(*([given[name]] if name in given else values for name, values in slots.items())):
        people = [SimpleNamespace(**dict(zip(DOMAINS, row[at:], strict=False))) for at in range(0, len(row) - 1, 3)]
        table[row] = eval(code, {"people": people, "flag": row[-1], "average": average})
    matters = [
        name
        for at, name in enumerate(slots)
        if len({((*row[:at], *row[at + 1 :]), met) for row, met in table.items()})
        > len({(*row[:at], *row[at + 1 :]) for row in table})
    ]
    return set(table.values()), matters


@settings(max_examples=200, derandomize=True, deadline=None)
@given(combined(LOGICAL) | SUMS, KNOWN)
def test_the_verdict_and_the_questions_are_exactly_those_of_brute_force(expression, known):
    results, matters = brute_force(expression, known)
    found = result(expression, known)
    assert sorted(found) == sorted(matters) if matters else found is results.pop()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(combined(LOGICAL | ARITHMETIC), KNOWN)
def test_arithmetic_gives_no_wrong_verdict_and_omits_no_question(expression, known):
    results, matters = brute_force(expression, known)
    found = result(expression, known)
    assert results == {found} if isinstance(found, bool) else found and set(matters) <= set(found)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(combined(LOGICAL | ARITHMETIC), PERSON.filter(bool), st.booleans())
def test_a_verdict_on_an_incomplete_list_holds_whoever_else_there_is(expression, person, flag):
    found = result(expression, {f"people.1.{part}": value for part, value in person.items()} | {"flag": flag})
    results = [brute_force(expression, {"people": people, "flag": flag})[0] for people in ([person], [person, {}])]
    if isinstance(found, bool):
        assert results == [{found}, {found}]
    else:
        assert results[0] == results[1] or "people" in found


def test_amounts_in_a_list_stay_exact():
    assert result("total == 0.3", {"people": [{"pay": 0.1}, {"pay": Decimal("0.2")}]}) is True
