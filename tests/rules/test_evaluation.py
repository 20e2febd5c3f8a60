import itertools
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brakes import Policy
from brakes.rules.evaluation import evaluate

TYPES = dict.fromkeys("abcd", "boolean") | {"n": "integer", "x": "money", "y": "money", "day": "date", "word": "text"}
FACTS = {name: {"type": kind, "question": "?"} for name, kind in TYPES.items()}
FACTS["status"] = {"type": "choice", "choices": ["Employed", "bankrupt"], "question": "?"}


def result(expression, facts=FACTS, **values):
    evaluation = evaluate(Policy(name="p", facts=facts, eligible_when=expression), values, date(2027, 2, 28))
    return evaluation.needed if evaluation.eligible is None else evaluation.eligible


@pytest.mark.parametrize(
    ("expression", "values", "expected"),
    [
        ("(a and b) or (not a and b)", {"b": True}, True),
        ("(a and b) or (not a and b)", {}, ["b"]),
        ("a or (a and b)", {}, ["a"]),
        ("a and b and n > 3", {"n": 2}, False),
        ("status != 'bankrupt'", {}, ["status"]),
        ("status not in ['bankrupt']", {}, ["status"]),
        ("status in ['employed', 'bankrupt']", {}, ["status"]),
        ("status == 'EMPLOYED'", {"status": "Employed"}, True),
        ("word == 'Leeds'", {"word": "LEEDS"}, True),
        ("(n >= 65 and a) or (n <= 64 and b)", {"a": True, "b": True}, True),
        ("(x >= 65 and a) or (x <= 64 and b)", {"a": True, "b": True}, ["x"]),
        ("(x >= y and a) or (x < y and b)", {"a": True, "b": True}, True),
        ("n > 10 and (n < 5 and a or b)", {}, ["b", "n"]),
        ("x <= (30000 if a else 20000)", {"x": Decimal(10000)}, True),
        ("x <= (30000 if a else 20000)", {"x": Decimal(25000)}, ["a"]),
        ("count(a, b, c) >= 2", {"a": True, "b": True}, True),
        ("count(a, b, c) >= 2", {"a": False, "b": False}, False),
        ("a == true and b != c", {"a": True, "b": True, "c": False}, True),
        ("x + 0.1 + 0.2 == 0.3", {"x": Decimal(0)}, True),
        ("n / 10 == 0.3", {"n": 3}, True),
        ("x / 12 * 3 + 0.5 == 10000.5", {"x": Decimal(40000)}, True),
        ("x < 1 / 3 or x > 0.3", {}, True),
        ("months_until(day) >= 0 or years_until(day) >= 0", {"day": date(2027, 2, 5)}, False),
        ("word == 'flat #1,200'", {"word": "Flat #1,200"}, True),
        ("18 <= n < 65", {"n": 65}, False),
        ("max(x, y, 3) - abs(-n) == min(5, 9)", {"x": Decimal(7), "y": Decimal(1), "n": 2}, True),
        ("y > 0 and x / y < 1", {"x": Decimal(1), "y": Decimal(0)}, False),
        ("x / y < 1 or n / y >= 1", {"x": Decimal(1), "y": Decimal(0), "n": 2}, []),
        ("years_since(day) >= 19", {"day": date(2008, 2, 29)}, False),
        ("years_since(day) >= 19", {"day": date(2008, 2, 28)}, True),
        ("months_since(day) == 11 and days_until(day) == -364", {"day": date(2026, 3, 1)}, True),
        ("day < '2027-01-01' or day >= date('2027-01-01')", {}, True),
        ("n > (1 if n < 9 else 2)", {}, ["n"]),
        ("day <= as_of", {}, ["day"]),
    ],
)
def test_an_expression_is_decided_or_names_what_could_change_it(expression, values, expected):
    assert result(expression, **values) == expected


ATOMS = st.sampled_from([*"abcd", "n > 1", "n <= 2", "n == 1", "n in [0, 3]", "(1 if a else 0) + (2 if b else 0) >= 2"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("(not {})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=12,
)
DOMAINS = dict.fromkeys("abcd", (False, True)) | {"n": range(-1, 5)}


@settings(max_examples=300)
@given(
    EXPRESSIONS, st.fixed_dictionaries({}, optional={name: st.sampled_from(values) for name, values in DOMAINS.items()})
)
def test_the_result_matches_trying_every_value_of_the_unknowns_in_python(expression, known):
    unknown = [name for name in DOMAINS if name not in known]
    table = {
        values: eval(expression, known | dict(zip(unknown, values, strict=True)))
        for values in itertools.product(*(DOMAINS[name] for name in unknown))
    }
    matters = [
        name
        for at, name in enumerate(unknown)
        if any(
            table[(*values[:at], other, *values[at + 1 :])] != table[values]
            for values in table
            for other in DOMAINS[name]
        )
    ]
    assert result(expression, **known) == (matters or next(iter(table.values())))


def test_many_unknowns_are_not_tried_in_every_combination():
    names = [f"f{number}" for number in range(80)]
    facts = {name: {"type": "boolean", "question": "?"} for name in [*names, "key"]}
    pairs = " or ".join(f"({a} and {b})" for a, b in zip(names[::2], names[1::2], strict=True))
    assert result(pairs, facts) == names
    assert result(f"(({pairs}) and key) or (not ({pairs}) and key)", facts, key=True) is True
    assert result(f"count({', '.join(names[:40])}) >= 41", facts) is False
