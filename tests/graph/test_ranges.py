"""A range or a rough date settles a criterion only when all of it falls on one side."""

import operator
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brakes import Decision
from tests.agents import case, finding, review, trusting

AS_OF = date(2026, 6, 15)
STAFF = {"type": "integer", "question": "How many people does the company employ?"}
AGE = {"type": "integer", "question": "How old is the applicant?"}
PROFIT = {"type": "money", "question": "What is the profit?"}
LEVEL = {"type": "number", "question": "What is the level?"}
START = {"type": "date", "question": "When did the tenancy start?"}
YEARS = {"type": "number", "unit": "years", "question": "How long has the tenancy run?"}
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
COMPARE["!="] = operator.ne


def decide(fact, text, rule):
    return review(case(text=text), {"name": "p", "facts": {"x": fact}, "eligible_when": rule}, as_of=AS_OF)


@pytest.mark.parametrize(
    ("fact", "text", "said", "role", "holds", "open_", "fails"),
    [
        (STAFF, "Company size: 201-500", 201, "answer", "x > 200", "x >= 250", "x > 500"),
        (STAFF, "Company size: 201-500", 350, "answer", "x <= 500", "x == 350", "x < 201"),
        (STAFF, "Company size: 201-500", 500, "at_most", "x > 200", "x <= 250", "x > 500"),
        (STAFF, "We have 50+ staff.", 50, "answer", "x >= 50", "x > 50", "x < 50"),
        (STAFF, "We have fewer than 50 staff.", 50, "answer", "x < 50", "x < 49", "x == 50"),
        (STAFF, "Wir haben mindestens 50 Leute.", 50, "at_least", "x >= 50", "x < 1000", "x < 50"),
        (AGE, "I am over 20.", 20, "answer", "x >= 20", "x >= 21", "x < 20"),
        (AGE, "I was born in 2005.", 2005, "since", "x >= 20", "x >= 21", "x > 21"),
        (AGE, "Born 3 January 2005, registered 5 December 2005", 2005, "since", "x >= 20", "x >= 21", "x > 21"),
        (PROFIT, "We made a loss of over $5,000.", -5000, "answer", "x < -5000", "x < -6000", "x > -5000"),
        (LEVEL, "The level is over 0.5.", 0.5, "answer", "x > 0.5", "x > 0.505", "x <= 0.5"),
        (LEVEL, "Level: 0.001-0.004", 0.001, "answer", "x < 0.005", "x < 0.003", "x > 0.004"),
        (YEARS, "I have lived here since April 2018.", 2018, "since", "x >= 8", "x >= 8.1", "x > 9"),
        (START, "I moved in in June 2021.", "2021-06", None, "years_since(x) >= 4", "years_since(x) >= 5", "x > as_of"),
    ],
)
def test_a_range_decides_only_what_all_of_it_agrees_on(server, fact, text, said, role, holds, open_, fails):
    server(trusting(finding("x", said, 1, **{"role": role} if role else {})))
    decisions = [decide(fact, text, rule) for rule in (holds, open_, fails)]
    assert [each.outcome for each in decisions] == ["eligible", "needs_input", "ineligible"]
    [missing] = decisions[1].missing
    assert (missing.reason, missing.suggestion, decisions[0].facts) == ("unsure", None, ())
    assert "too rough" in missing.detail
    assert all(Decision.model_validate_json(each.model_dump_json()) == each for each in decisions)


def test_two_ranges_narrow_each_other_and_a_figure_outside_one_is_a_conflict(server):
    server(trusting(finding("x", 201, "201-500"), finding("x", 300, "over 300"), finding("x", 150, "150")))
    assert decide(STAFF, "Size: 201-500\nWe have over 300 staff.", "x > 250 and x < 600").outcome == "eligible"
    assert decide(STAFF, "Size: 201-500\nWe have 150 staff.", "x > 100").missing[0].reason == "conflict"


TERMS = {
    "x": lambda x: x,
    "3 * x - 40": lambda x: 3 * x - 40,
    "60 - x": lambda x: 60 - x,
    "abs(x - 30)": lambda x: abs(x - 30),
    "x * (50 - x) / 10": lambda x: x * (50 - x) / 10,
    "600 / x": lambda x: 600 / x,
    "min(x, 25)": lambda x: min(x, 25),
    "max(x, 60 - x)": lambda x: max(x, 60 - x),
}


def assert_sound(outcome, results, *, exact):
    """`exact` where no question is needless, too."""
    agreed = {frozenset({True}): "eligible", frozenset({False}): "ineligible"}.get(frozenset(results), "needs_input")
    assert outcome == agreed or (outcome == "needs_input" and not exact)


def test_whatever_a_range_settles_holds_for_every_value_in_it(server):
    said = {}
    server(lambda request: trusting(finding("x", said["value"], 1))(request))
    numbers, signs = st.integers(1, 60), st.sampled_from(list(COMPARE))

    @settings(max_examples=150)
    @given(numbers, numbers, st.sampled_from(list(TERMS)), signs, numbers)
    def check(low, width, term, sign, limit):
        said["value"] = low
        outcome = decide(STAFF, f"We employ {low}-{low + width} people.", f"{term} {sign} {limit}").outcome
        results = {COMPARE[sign](TERMS[term](x), limit) for x in range(low, low + width + 1)}
        assert_sound(outcome, results, exact=term == "x")

    check()


def test_whatever_a_rough_date_settles_holds_for_every_day_in_it(server):
    said = {}
    server(lambda request: trusting(finding("x", said["value"], 1))(request))

    @settings(max_examples=60)
    @given(st.dates(date(2025, 1, 1), date(2026, 5, 31)), st.sampled_from(list(COMPARE)), st.integers(-40, 10))
    def check(day, sign, offset):
        first = day.replace(day=1)
        said["value"], limit = f"{first:%Y-%m}", (AS_OF - first).days + offset
        outcome = decide(START, f"I moved in in {first:%B %Y}.", f"days_since(x) {sign} {limit}").outcome
        days = [each for each in (first + timedelta(n) for n in range(31)) if each.month == first.month]
        assert_sound(outcome, {COMPARE[sign]((AS_OF - each).days, limit) for each in days}, exact=True)

    check()
