import json
from pathlib import Path

import pytest

from tests.agents import AGE, INCOME, MODEL, approve, found, reviewed


@pytest.fixture
def waiting(brakes, server):
    """A run that verified the age from a letter, and needs the rest."""
    Path("letter.txt").write_text(AGE["quote"])
    replies = [found(AGE | {"document": "letter.txt"}), reviewed(approve(1))]
    billing = server([*replies, found(INCOME | {"document": "payslip.txt"}), reviewed(approve(1))])
    first = json.loads(brakes("review", "policy.yaml", "letter.txt", "-m", MODEL, "--json").stdout)
    assert first["outcome"] == "needs_input"
    return first["run_id"], billing


def test_answers_finish_a_case_with_no_further_call(brakes, waiting):
    run, billing = waiting
    result = brakes("answer", run, "Annual Income=$52,000", "missed_payment=No")
    assert (result.exit_code, billing.bill.requests) == (0, 2)
    assert "ELIGIBLE" in result.stdout
    assert "annual_income = 52,000, missed_payment = no (answered by a person)" in result.stdout
    assert '"I am 34 years old." (letter.txt)' in result.stdout


def test_a_new_document_is_read_by_the_runs_own_model(brakes, waiting):
    run, billing = waiting
    Path("payslip.txt").write_text(INCOME["quote"])
    decision = json.loads(brakes("answer", run, "missed_payment=no", "--document", "payslip.txt", "--json").stdout)
    assert (decision["outcome"], decision["follows"], billing.bill.requests) == ("eligible", run, 4)


def test_the_terminal_asks_again_after_a_bad_answer_and_stops_once_it_is_decided(brakes, waiting):
    result = brakes("answer", "last", "--interactive", input="lots\n30000\n")
    assert "INELIGIBLE" in result.stdout
    assert result.stderr.count("annual income?") == 2
    assert "missed a payment?" not in result.stderr


def test_a_table_row_can_be_answered(brakes):
    Path("people.csv").write_text("id,age,annual_income,missed_payment\na1,30,,no\n")
    run = json.loads(brakes("review", "policy.yaml", "people.csv", "--json").stdout)["run_id"]
    assert json.loads(brakes("answer", run, "annual_income=40000", "--json").stdout)["outcome"] == "eligible"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give an answer, such as annual_income=... missed_payment=..."),
        (("annual_income",), "write an answer as fact=value"),
        (("anual_income=5",), "did you mean 'annual_income'"),
        (("annual_income=1.234",), "--decimal-mark"),
        (("annual_income=1", "annual_income=2"), "answered twice"),
    ],
)
def test_a_bad_answer_gets_one_line(brakes, waiting, arguments, message):
    result = brakes("answer", "last", *arguments)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
