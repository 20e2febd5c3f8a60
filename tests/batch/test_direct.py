"""Cases that need no model skip the graph, and come out the same."""

import subprocess
import sys
from datetime import date
from decimal import Decimal
from itertools import count, islice

from hypothesis import given, settings
from hypothesis import strategies as st

from brakes import Case, Policy
from brakes.batch import review_cases
from brakes.files import BadRow, Row
from brakes.graph import graph
from brakes.traces import load_review
from tests.batch.helpers import LOAN, write_batch

GRANT = Policy.model_validate(
    {
        "name": "grant",
        "facts": {
            "born": {"type": "date", "question": "When?"},
            "income": {"type": "money", "question": "How much?"},
            "household": {"type": "integer", "question": "How many?"},
            "status": {"type": "choice", "choices": ["employed", "retired"], "question": "Which?"},
            "carer": {"type": "boolean", "question": "A carer?"},
        },
        "criteria": {
            "adult": "born <= as_of",
            "poor": {"when": "income / household < 15000", "description": "Little per head."},
            "exempt": "carer or status == 'retired'",
        },
        "eligible_when": "adult and (poor or exempt)",
    }
)
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "born": st.dates(date(2020, 1, 1), date(2030, 1, 1)),
        "Income": st.sampled_from(["$14,999", "15000", Decimal("15000.00"), 90_000, "N/A", None]),
        "household": st.integers(0, 3),
        "status": st.sampled_from(["employed", "Retired", "?"]),
        "carer": st.sampled_from([True, "no", ""]),
        "other": st.text("ab", max_size=2),
    },
)


def comparable(decision):
    """All but what only a graph run has: its id, steps, time and limits."""
    metered = {"used": True, "allowed": True}
    return decision.model_dump_json(exclude={"run_id": True, "stop": metered, **metered})


@settings(max_examples=150)
@given(FIELDS)
def test_a_row_gets_the_decision_that_the_graph_gives(fields):
    case, context = {"id": "r", "fields": fields}, {"as_of": "2026-01-01"}
    [direct] = review_cases(GRANT, [case], context)
    through_graph = graph.invoke({"policy": GRANT, "case": case}, context=context)["decision"]
    assert (direct.used.steps, through_graph.used.steps > 0) == (0, True)
    assert comparable(direct) == comparable(through_graph)


def test_equal_amounts_keep_their_own_spelling():
    cases = [{"fields": {"annual_income": Decimal(amount)}} for amount in ("1.5", "1.50")]
    assert [str(each.facts[0].value) for each in review_cases(LOAN, cases)] == ["1.5", "1.50"]


def test_rows_with_the_same_facts_keep_their_own_id_date_and_notes():
    fields = {"age": 30, "annual_income": 50_000, "missed_payment": False}
    extras = [{}, {}, {"as_of": "2020-01-01"}, {"documents": [{"name": "letter", "text": "Hello."}]}]
    cases = [{"id": f"c{number}", "fields": fields, **extra} for number, extra in enumerate(extras)]
    results = list(review_cases(LOAN, cases, {"as_of": "2026-01-01"}))
    assert [(each.id, each.as_of.year, len(each.notes)) for each in results] == [
        ("c0", 2026, 0),
        ("c1", 2026, 0),
        ("c2", 2020, 0),
        ("c3", 2026, 1),
    ]
    assert len({each.run_id for each in results}) == 4


def test_every_item_has_one_result_in_its_place():
    bad = BadRow("b", "people.csv:3", "age: 'x' is not a number")
    items = [
        Row(Case(id="a", fields={"age": 17}, unread=["scan.pdf was not read"]), "people.csv:2"),
        bad,
        {"id": "c", "fields": {"age": "old"}},
        {"id": "d", "feilds": {}},
        {"id": "e", "fields": {"name": "\ud800"}},
        Case(id="f"),
    ]
    first, second, third, fourth, fifth, last = review_cases(LOAN, items)
    assert (first.outcome, first.notes) == ("ineligible", ("scan.pdf was not read",))
    assert second == bad
    assert (third.id, str(third)) == ("c", "item 3: case c: age: 'old' is not a number")
    assert "did you mean 'fields'" in fourth.cause
    assert "half of a Unicode character" in fifth.cause
    assert last.outcome == "needs_input"


def test_results_stream_from_an_endless_input():
    endless = ({"id": str(n), "fields": {"age": 17}} for n in count())
    assert [each.id for each in islice(review_cases(LOAN, endless), 1200)] == list(map(str, range(1200)))


def test_a_row_can_be_looked_up_as_soon_as_it_is_seen_and_is_recorded_once():
    cases = [{"id": "a", "fields": {"age": 17}}, {"id": "b", "fields": {"age": 40}}]
    ids = []
    for decision in review_cases(LOAN, cases):
        assert load_review(decision.run_id).decision == decision
        ids.append(decision.run_id)
    assert [each.run_id for each in review_cases(LOAN, cases)] == ids

    cases[1]["fields"]["age"] = 18
    _, changed = review_cases(LOAN, cases)
    assert load_review(changed.run_id).decision.outcome == "ineligible"


def test_a_table_that_needs_no_model_never_imports_langgraph(tmp_path):
    with_letter = {"id": "b", "fields": {"age": 17}, "documents": [{"name": "letter", "text": "Hello."}]}
    arguments = write_batch(tmp_path, [{"id": "a", "fields": {"age": 40}}, with_letter])
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "brakes", *arguments], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "pydantic" in imported
    assert imported.isdisjoint({"langgraph", "langchain_core", "openai", "ctranslate2", "dbos"})
