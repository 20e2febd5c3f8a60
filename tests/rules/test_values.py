"""Constants, named values, referrals, and the reasons that are given for them."""

from datetime import date
from decimal import Decimal

import pytest

from brakes import InputError, load_policy
from brakes.rules.account import account_of
from brakes.rules.evaluation import evaluate
from brakes.schemas.case import read_facts

FACTS = """\
name: p
facts:
  n: {type: integer, question: "?"}
  size: {type: integer, question: "?", min: 1}
  rent: {type: money, unit: GBP, question: "?"}
  postcode: {type: text, question: "?"}
  region: {type: choice, choices: [north, south], question: "?"}
  couple: {type: boolean, question: "?"}
  start: {type: date, question: "?"}
  people:
    type: list
    question: "?"
    of:
      age: {type: integer, question: "?"}
      pay: {type: money, unit: GBP, question: "?", min: 0}
"""


@pytest.fixture
def apply(tmp_path):
    def load_and_apply(rest, as_of=date(2026, 6, 1), **fields):
        (tmp_path / "p.yaml").write_text(FACTS + rest)
        policy = load_policy(tmp_path / "p.yaml")
        assert type(policy).model_validate_json(policy.model_dump_json()).version == policy.version
        evaluation = evaluate(policy, read_facts(policy, fields, "case"), as_of)
        return evaluation, account_of(policy, evaluation)

    return load_and_apply


@pytest.fixture
def value(apply):
    def work_out(constant, formula, **fields):
        rest = f"constants:\n  t: {constant}\nvalues:\n  v: |\n    {formula}\neligible_when: 'true'\n"
        evaluation, account = apply(rest, **fields)
        return account.escalation or evaluation.values["v"]

    return work_out


GAP = "The table t has no entry for this case."
BANDS = "{under 18: 1, 18 to 64: 2, 65+: 3}"
DATED = "{2026-06-01: 20, 2025-01-01: 10, 2026-06-02: 30}"


@pytest.mark.parametrize(
    ("constant", "formula", "fields", "expected"),
    [
        ("0.10", "t * 3", {}, Decimal("0.30")),
        ("{1: 10, 2: 20}", "t[n]", {"n": 2}, 20),
        ("{1: 10, 2: 20}", "t[n]", {"n": 3}, GAP),
        ("{1: 10, 2: 20}", "t[n / 2]", {"n": 3}, GAP),
        ("{1: 10, 2: 20}", "t[n]", {}, None),
        ("{1: 10, 2: 20}", "t[n] if n in t else 0", {"n": 3}, 0),
        ("{1: 10, otherwise: 5}", "t[n]", {"n": 3}, 5),
        *((BANDS, "t[n]", {"n": n}, band) for n, band in {17: 1, 18: 2, 64: 2, 65: 3}.items()),
        (BANDS, "t[rent]", {"rent": "64.5"}, GAP),
        *(("{up to 5: A, up to 9: b, over 9: C}", "t[n]", {"n": n}, x) for n, x in {5: "A", 6: "b", 10: "C"}.items()),
        *(("{from 9: 2, from 0: 1}", "t[rent]", {"rent": x}, y) for x, y in {-1: GAP, 8.99: 1, 9: 2}.items()),
        ("{0-4: 1, over 4 to under 6: 2, 6 or more: 3}", "t[rent]", {"rent": 5.99}, 2),
        ("{north: 1, South: 2}", "t[region]", {"region": "south"}, 2),
        ("{E1: 1, 10001: 2}", "t[postcode]", {"postcode": "e10"}, GAP),
        ("{yes: 1, no: 2}", "t[couple]", {"couple": False}, 2),
        ("{north: {1: 5, 2: 6}, south: {1: 7}}", "t[region][n]", {"region": "north", "n": 2}, 6),
        ("{1: {rate: 5, band: A}}", "t[n].rate", {"n": 1}, 5),
        (DATED, "t", {}, 20),
        (DATED, "t", {"as_of": date(2026, 5, 31)}, 10),
        (DATED, "t", {"as_of": date(2024, 12, 31)}, "The table t has no entry before 2025-01-01."),
        (DATED, "t[start]", {"start": "2030-01-01"}, 30),
        ("{2025-01-01: {1: 5}, 2026-01-01: {1: 6}}", "t[n]", {"n": 1}, 6),
        ("{1: {2025-01-01: 5, 2027-01-01: 6}}", "t[n]", {"n": 1}, 5),
        ("[E1, 10001]", "postcode in t", {"postcode": "10001"}, True),
        ("{2025-01-01: [E1], 2026-01-01: [E2]}", "postcode in t", {"postcode": "E1"}, False),
        ("[E1, SW]", "postcode.startswith(t)", {"postcode": "sw1a 1aa"}, True),
        ("[E1, SW]", "any(postcode.endswith(each) for each in t)", {"postcode": "sw1"}, False),
        ("1", "'1a' in postcode", {"postcode": "SW1A"}, True),
        ("1", "postcode.startswith('E')", {}, None),
        ("1", "round(rent, 2)", {"rent": 2.675}, Decimal("2.68")),
        ("1", "round(rent)", {"rent": "2.5"}, 3),
        ("1", "round(rent)", {"rent": "-2.5"}, -3),
        ("1", "rent // 7", {"rent": 20}, 2),
        ("1", "round(rent, -2)", {"rent": 1250}, 1300),
        ("1", "ceil(rent * 1.4 / 12)", {"rent": 17350}, 2025),
        ("1", "ceil(rent / 3 * 3)", {"rent": 100}, 100),
        ("1", "floor(rent / 3, 2)", {"rent": 2}, Decimal("0.66")),
        ("1", "max(100 - sum(p.pay for p in people), 0)", {"people": [{"pay": 101}, {}]}, 0),
    ],
)
def test_a_value_is_worked_out_or_the_gap_is_named(value, constant, formula, fields, expected):
    assert value(constant, formula, **fields) == expected


@pytest.mark.parametrize(
    ("constant", "formula", "message"),
    [
        ("{1: 14,580}", "t[n]", "p.yaml:17: constants.t.580: has no value; write numbers plainly"),
        ("{1: 5, 2: $6}", "t[n]", "holds '$6'; write numbers plainly"),
        ("35%", "t * 2", "write numbers without quotes, signs or commas"),
        ("{0 to 18: 1, 18 to 64: 2}", "t[n]", "the keys '0 to 18' and '18 to 64' of t overlap"),
        ("{from 0: 1, up to 9: 2}", "t[n]", "overlap"),
        ("{few: 1}", "t[n]", "write 3, 18 to 64"),
        ("{nort: 1}", "t[region]", "is not a choice; did you mean 'north'?"),
        ("{1: 2}", "t + 1", "t is a table; say which entry, as in t[key]"),
        ("{rate: 2}", "t.rat", "did you mean 'rate'?"),
        ("{2025-01-01: 1, 2: 2}", "t", "some of its keys are dates"),
        ("{01/04/2025: 1}", "t", "write a date as 2026-01-31"),
        ("{2025-13-01: 1}", "t", "is not a date"),
        ("1", "v + 1", "depends on itself: v -> v"),
        ("1", "round(rent, n)", "decimal places as a whole number"),
        ("1", "sum(people)", "say which part"),
        ("1", "people[0].age", "go through a list"),
        ("1", "sum(p.agee for p in people)", "did you mean 'age'?"),
        ("1", "age > 3", "'age' is a part of people"),
        ("1", "sum(1 for a in people for b in people for c in people)", "2 loops inside one another"),
        ("1", "postcode.upper()", "not part of the policy language"),
        ("1", "[p.__class__ for p in people]", "the list has no part '__class__'"),
    ],
)
def test_a_fault_in_a_constant_or_a_value_is_refused_at_load(value, constant, formula, message):
    with pytest.raises(InputError) as raised:
        value(constant, formula)
    assert message in str(raised.value)


def test_an_unknown_key_is_not_asked_for_where_every_entry_gives_the_same_result(apply):
    rest = "constants: {t: {1: 10, 2: 20}}\nvalues: {limit: 't[min(size, 2)]'}\neligible_when: rent <= limit\n"
    assert [apply(rest, rent=rent)[0].outcome for rent in (10, 15, 21)] == ["eligible", "needs_input", "ineligible"]


def test_a_gap_that_cannot_change_the_outcome_escalates_nothing(apply):
    rest = "constants: {t: {1: 10}}\neligible_when: couple or rent <= t[n]\n"
    assert apply(rest, n=9, couple=True)[0].outcome == "eligible"
    assert apply(rest, n=9)[0].needed == ["couple"]
    _, account = apply(rest, n=9, couple=False)
    assert account.reasons == ("The table t has no entry for this case; it was looked up by 9.",)


def test_a_referral_overrides_either_verdict_and_is_asked_about_until_it_is_known(apply):
    rest = "eligible_when: couple\nrefer_when: rent > 5000\n"
    for couple in (True, False, None):
        evaluation, account = apply(rest, couple=couple, rent=6000)
        assert (evaluation.outcome, account.reasons) == ("escalated", ("Rent £6,000 is above £5,000.",))
        assert account.escalation == "The policy refers this case to a person: rent > 5000."
    assert apply(rest, couple=False)[0].needed == ["rent"]
    assert apply(rest, couple=False, rent=1)[0].outcome == "ineligible"


MEANS = """\
constants: {limits: {1: 1500, 2: 1900}}
values:
  household_income: sum(p.pay for p in people)
  limit: limits[min(len(people), 2)]
  adults: [p for p in people if p.age >= 18]
"""


@pytest.mark.parametrize(
    ("condition", "fields", "reasons", "would_need"),
    [
        (
            "household_income <= limit",
            {"people": [2000, 570]},
            "Household income £2,570 is above the limit of £1,900 for 2 people.",
            "Household income would have to be at most £1,900, which is £670 less.",
        ),
        (
            "household_income <= limit",
            {"people": [2000.5, None, None]},
            "Household income is at least £2,000.50, which is above the limit of £1,900 for 3 people.",
            "Household income would have to be at most £1,900.",
        ),
        (
            "region in ['north'] or couple",
            {"region": "south", "couple": False},
            "Region is south, not north. Couple: no.",
            "Region would have to be north, or couple would have to be yes.",
        ),
        (
            "all(p.pay < 100 for p in people)",
            {"people": [5, 100]},
            "For person 2, pay £100 is at least £100.",
            "For person 2, pay would have to be below £100.",
        ),
        (
            "any(p.pay > 100 for p in people)",
            {"people": [5]},
            'No person meets "pay is above 100".',
            'Some person would have to meet "pay is above 100".',
        ),
        ("rent / 3 > 33.33", {"rent": 100, "people": [1]}, "Rent / 3 is £33.33333333, which is above £33.33.", ""),
        (
            "start < '2026-01-01' and not postcode.startswith('E')",
            {"start": "2026-01-01", "postcode": "E1"},
            "Start 2026-01-01 is on or after 2026-01-01. Postcode E1 does start with E.",
            "Start would have to be before 2026-01-01. Postcode would have to not start with E.",
        ),
    ],
)
def test_reasons_give_the_figures_and_what_would_have_to_differ(apply, condition, fields, reasons, would_need):
    fields = fields | {"people": [{"pay": pay} for pay in fields.get("people", ())]}
    _, account = apply(f"{MEANS}criteria:\n  test: {condition}\n", **fields)
    assert " ".join(account.reasons) == reasons
    assert " ".join(account.would_need) == would_need


@pytest.mark.parametrize(
    ("condition", "fields", "reason", "change"),
    [
        (
            "len(people) >= 2",
            {"people": 1},
            "Number of people is 1, which is below 2.",
            "Number of people would have to be at least 2, which is 1 more.",
        ),
        (
            "start >= as_of",
            {"start": "2026-05-31"},
            "Start 2026-05-31 is before the case date of 2026-06-01.",
            "Start would have to be on or after 2026-06-01.",
        ),
        (
            'postcode.startswith(["E1", "E2", "N1"])',
            {"postcode": "SW1"},
            "Postcode SW1 does not start with E1 or E2 or N1.",
            "Postcode would have to start with E1 or E2 or N1.",
        ),
        ("rent < 0.125", {"rent": 0.125}, "Rent £0.125 is at least £0.125.", "Rent would have to be below £0.125."),
        ("rent < 0.125", {"rent": 2.665}, "Rent £2.67 is at least £0.125.", "Rent would have to be below £0.125."),
        (
            "rent <= 3000",
            {"rent": 3000.005},
            "Rent £3,000.005 is above £3,000.",
            "Rent would have to be at most £3,000, which is £0.005 less.",
        ),
    ],
)
def test_a_reason_reads_as_a_sentence_and_is_true_of_the_figures_that_it_shows(
    apply, condition, fields, reason, change
):
    _, account = apply(f"eligible_when: {condition}\n", **fields)
    assert (account.reasons, account.would_need) == ((reason,), (change,))


def nested(template, times, innermost):
    for _ in range(times):
        innermost = template.replace("@", innermost)
    return innermost


@pytest.mark.parametrize(
    ("template", "innermost"),
    [
        ("couple == (@)", "couple"),
        ("(1 if @ in [1, 2, 3, 4] else 0)", "n"),
        ("(1 if 0 < @ < 2 else 0)", "n"),
        ("average(k for k in [1, 2] if @ > k)", "n"),
    ],
)
def test_a_short_expression_that_doubles_at_each_level_is_refused(value, template, innermost):
    with pytest.raises(InputError, match="may have 20,000 terms"):
        value("1", nested(template, 40, innermost))


def test_lookups_by_lookups_do_not_multiply_while_their_key_is_unknown(apply):
    rest = f"constants: {{t: {{1: 2, 2: 3, 3: 1}}}}\neligible_when: {nested('t[@]', 31, 'n')} == 2\n"
    assert [apply(rest, n=n)[0].outcome for n in (1, 2, 4)] == ["eligible", "ineligible", "escalated"]
    assert apply(rest)[0].needed == ["n"]


def test_numbers_at_the_extremes_are_read_whole_and_have_no_negative_zero(apply, value):
    assert value("1", f"0.{'1' * 70}") == Decimal(f"0.{'1' * 70}")
    assert str(value("0", "rent * t", rent=-5)) == "0"
    squares = "".join(f"  v{at + 1}: v{at} * v{at}\n" for at in range(11))
    _, account = apply(f"values:\n  v0: n\n{squares}eligible_when: v11 < 1\n", n=99999)
    assert account.escalation == "The policy's arithmetic gives a number of more than 300 digits."


def test_a_list_in_a_table_keeps_an_element_that_it_holds_twice(value):
    assert [value("{1: [5, 5, 10], 2: [5]}", "sum(t[n])", n=n) for n in (1, 2)] == [20, 5]
    assert value("{2025-01-01: [5, 5, 20]}", "average(t)") == 10


@pytest.mark.parametrize(
    ("constant", "formula", "message"),
    [
        ("[1,500, 2,500]", "n in t", "p.yaml:17: write numbers plainly"),
        ("{1: [1,500]}", "sum(t[n])", "p.yaml:17: write numbers plainly"),
        ("1", "2026-10-31", "write a date as"),
    ],
)
def test_a_figure_or_a_date_is_not_read_as_several_numbers(value, constant, formula, message):
    with pytest.raises(InputError, match=message):
        value(constant, formula)


AREAS = "{2025-01-01: [E1, E2], 2027-01-01: [E1, N1]}"


@pytest.mark.parametrize(
    ("constant", "condition", "reasons"),
    [
        (AREAS, "postcode in t", "Postcode is N1, not E1 or E2."),
        (AREAS, "postcode.startswith(t)", "Postcode N1 does not start with E1 or E2."),
        ("{E1: 5}", "postcode in t", "Postcode N1 is not in the table t."),
        ("{N1: 5}", "postcode not in t", "Postcode N1 is in the table t."),
        (
            "{E1: 5}",
            "(postcode in t and n == 1) or n == 2",
            "Postcode N1 is not in the table t. N is 1, not 2.",
        ),
        ("{2025-01-01: 1}", "t[start] > 0", "The table t has no entry for this case; it was looked up by 2024-12-31."),
    ],
)
def test_a_reason_speaks_only_of_the_part_of_a_table_that_was_used(apply, constant, condition, reasons):
    rest = f"constants:\n  t: {constant}\neligible_when: {condition}\n"
    assert " ".join(apply(rest, postcode="N1", start="2024-12-31", n=1)[1].reasons) == reasons
