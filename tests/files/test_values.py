from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brakes.schemas.fact import Fact
from brakes.schemas.values import Conventions, parse_value


def fact(kind, **options):
    return Fact(type=kind, question="What is it?", **options)


BOOLEAN, INTEGER, NUMBER, MONEY, DATE, TEXT = map(fact, ("boolean", "integer", "number", "money", "date", "text"))
CHOICE = fact("choice", choices=["self-employed", "Retired", "yes", "-1", "1"])
MONTHLY, AGE = fact("money", unit="GBP per month"), Fact(type="integer", question="How old is the applicant?")
EVERY = [BOOLEAN, INTEGER, NUMBER, MONEY, DATE, TEXT, CHOICE]
DAY = date(2026, 3, 25)


@pytest.mark.parametrize(
    ("of", "expected", "spellings"),
    [
        (BOOLEAN, True, [True, 1, 1.0, "Yes", " y ", "TRUE", "yes.", "✓", np.True_]),
        (BOOLEAN, False, [False, 0, "no", "N", "False", "0"]),
        (INTEGER, 1200, [1200, 1200.0, "1200", "1,200", "1 200", "1200.0", "+1200", "1.2e3", np.int64(1200)]),
        (INTEGER, 34, ["\uff13\uff14", "34\u200b", "\u00a034"]),
        (MONEY, Decimal(52000), ["$52,000", "52,000", "52'000", "USD 52000", "52.000,00 €", "$52k", "52\u202f000"]),
        (MONEY, Decimal("-1234.5"), ["-1234.50", "(1,234.50)", "-$1,234.50", "$-1234.5", "−1.234,5", "1234.50-"]),
        (MONEY, Decimal(1234567), ["12,34,567", "1.234.567", "₹1,234,567"]),
        (NUMBER, Decimal("0.1"), [0.1, ".1", "0,1", "0.100", "1e-1", np.float32(0.1)]),
        (NUMBER, Decimal("1.234"), [1.234, Decimal("1.234"), "1.2340"]),
        (fact("number", unit="percent"), Decimal(35), ["35%", "35 %", "35 percent", 35]),
        (fact("number", unit="fraction"), Decimal("0.35"), ["35%", "0.35"]),
        (fact("integer", unit="hours per week"), 40, ["40 hours", "40 hours/week"]),
        (fact("money", unit="USD per year"), Decimal(52000), ["$52,000/year", "52000 dollars per year"]),
        (MONTHLY, Decimal(900), ["£900 a month", "£900 pcm", "900PCM", "£900/mo", "900 p/m", "£900 monthly"]),
        (fact("money", unit="GBP a year"), Decimal(52000), ["52000/yr", "52,000 p.a.", "£52k per annum", "52000 pa"]),
        (Fact(type="money", question="What is the monthly rent?"), Decimal(900), ["$900 a month"]),
        (MONTHLY, Decimal(3900), ["£900 a week"]),
        (MONTHLY, Decimal(75), ["£900 p.a."]),
        (fact("money", unit="USD per year"), Decimal(48000), ["$4,000 per month"]),
        (MONTHLY, Decimal(0), ["£ -", "£-", " £   -  ", "– GBP"]),
        (AGE, 40, ["40 years", "40 yrs", "40 years old"]),
        (fact("number", unit="hours per week"), Decimal(40), ["40 hrs", "40h a week", "40 hrs/wk"]),
        (DATE, DAY, [DAY, datetime(2026, 3, 25, 23, 30), "2026-03-25", "2026-03-25T23:30:00-08:00", "20260325"]),
        (DATE, DAY, ["25/03/2026", "3/25/2026 9:00 AM", "25.3.2026", "2026/3/25", "25-Mar-2026", "March 25, 2026"]),
        (DATE, DAY, ["Wednesday, 25th of March 2026"]),
        (DATE, date(2026, 4, 4), ["04/04/2026"]),
        (fact("date", min="1990-01-01"), DAY, ["25-Mar-26", "3/25/26"]),
        (CHOICE, "self-employed", ["Self-Employed", "self employed", "SELF_EMPLOYED", "self-employed."]),
        (CHOICE, "Retired", ["retired"]),
        (CHOICE, "yes", [True, "YES"]),
        (CHOICE, "1", [1, 1.0]),
        (CHOICE, "-1", [-1]),
        (TEXT, "José", ["Jose\u0301", " José "]),
        (TEXT, "None", ["None"]),
        (TEXT, "北京\uff08市\uff09", ["北京\uff08市\uff09"]),
    ],
)
def test_every_spelling_gives_the_same_typed_value(of, expected, spellings):
    values = [parse_value(of, spelling) for spelling in spellings]
    assert [(type(value), value) for value in values] == [(type(expected), expected)] * len(spellings)


@pytest.mark.parametrize("raw", [None, "", "  ", "?", "N/A", "NA", "#N/A", "null", "-", "Unknown", float("nan")])
def test_a_missing_value_is_none_for_every_type(raw):
    assert [parse_value(each, raw) for each in EVERY] == [None] * len(EVERY)


@pytest.mark.parametrize("name", ["none", "unknown", "NA"])
def test_a_choice_that_looks_missing_stays_a_choice(name):
    assert parse_value(fact("choice", choices=[name, "other"]), name.title()) == name


@pytest.mark.parametrize(
    ("of", "raw", "cause"),
    [
        (NUMBER, "1.234", "--decimal-mark . to read it as 1.234, or --decimal-mark , for 1234"),
        (NUMBER, "1,234", "ambiguous"),
        (MONEY, "52.000", "ambiguous"),
        (INTEGER, "1.000", "ambiguous"),
        (NUMBER, "35%", "unit: percent"),
        (DATE, "03/04/2026", "--date-order dmy to read it as 2026-04-03, or --date-order mdy for 2026-03-04"),
        (DATE, "25/03/26", "1926 or 2026"),
        (DATE, "2026-02-30", "is not a date"),
        (DATE, "March 2026", "is not a date"),
        (DATE, 46106, "format that column as dates"),
        (INTEGER, True, "True is not a number"),
        (MONEY, np.True_, "is not a number"),
        (INTEGER, "34.5", "not a whole number"),
        (NUMBER, "1,23,4", "not a number"),
        (NUMBER, "10²", "not a plain number"),
        (NUMBER, "30-40", "not a number"),
        (NUMBER, "50+", "not a plain number"),
        (NUMBER, "<5", "not a plain number"),
        (NUMBER, float("inf"), "not a number"),
        (INTEGER, "1e999999999", "not a number"),
        (MONEY, "1e99999k", "out of range"),
        (NUMBER, Decimal("1e-999999"), "out of range"),
        pytest.param(INTEGER, 10**5000, "a huge number is out of range", id="huge"),
        (MONEY, "$4,000 per month", "not a plain number"),
        (fact("money", unit="USD"), "€52,000", "another currency"),
        (MONTHLY, "£90 a day", "not a number of GBP per month"),
        (MONTHLY, "£900 a month each", "not a number of GBP per month"),
        (MONTHLY, "€900 pcm", "another currency"),
        (MONTHLY, "€ -", "another currency"),
        (MONTHLY, "£", "is not a number"),
        (AGE, "40 months", "not a plain number"),
        (fact("integer", unit="years"), "18 months", "not a number of years"),
        (fact("integer", unit="hours per week"), "2 weeks", "not a number of hours per week"),
        (fact("number", unit="kg"), "150 pounds", "not a number of kg"),
        (fact("integer", min=0, max=120), "340", "340 is out of range; the policy allows at least 0 and at most 120"),
        (BOOLEAN, "maybe", "'maybe' is not yes or no"),
        (BOOLEAN, 2, "not yes or no"),
        (CHOICE, "retierd", "did you mean 'Retired'"),
        (TEXT, ["a"], "not a single value"),
        (TEXT, "#REF!", "correct the formula"),
    ],
)
def test_a_value_that_is_wrong_or_could_mean_two_things_names_the_cause(of, raw, cause):
    with pytest.raises(ValueError, match=cause):
        parse_value(of, raw)


def test_conventions_settle_what_is_ambiguous_and_refuse_what_breaks_them():
    europe, america = Conventions("dmy", ","), Conventions("mdy", ".")
    assert [parse_value(NUMBER, "1.234", each) for each in (europe, america)] == [1234, Decimal("1.234")]
    assert [parse_value(DATE, "03/04/2026", each).month for each in (europe, america)] == [4, 3]
    assert parse_value(NUMBER, 1.5, europe) == Decimal("1.5")
    with pytest.raises(ValueError, match="decimal mark ','"):
        parse_value(NUMBER, "1.5", europe)
    with pytest.raises(ValueError, match="mdy order"):
        parse_value(DATE, "25/03/2026", america)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_with_cents_is_read_in_any_country(amount, marks):
    assert parse_value(MONEY, f"{amount:,}".translate(str.maketrans(",.", marks))) == amount


@given(st.sampled_from(EVERY), st.text("0123456789.,-/ $%()eEk:'²٣") | st.text() | st.floats() | st.decimals())
def test_anything_is_a_value_that_parses_to_itself_or_a_one_line_error(of, raw):
    try:
        value = parse_value(of, raw)
    except ValueError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert parse_value(of, value) == value
