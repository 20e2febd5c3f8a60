import csv
import json
from pathlib import Path

import pytest

from tests.agents import AGE, INCOME, MODEL, approve, found, reviewed


@pytest.fixture
def waiting(brakes, server):
    """A run that verified the age from a letter, and needs the rest."""
    Path("letter.txt").write_text(AGE["quote"])
    replies = [found(AGE | {"document": "letter.txt"}), reviewed(approve(1))]
    billing = server([*replies, found(INCOME | {"document": "payslip.txt"}), reviewed(approve(1), approve(2))])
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


def results(brakes, *arguments):
    """By id, the rows of the spreadsheet that a review writes."""
    brakes("review", "policy.yaml", *arguments, "--out", "out.csv")
    return {row["id"]: row for row in csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())}


PEOPLE = "id,name,age,annual_income,missed_payment\na1,Ann,30,,\na2,Bob,30,,\n"


def test_the_next_review_gives_a_rows_latest_follow_up(brakes, each_database):
    Path("people.csv").write_text(PEOPLE)
    for answer, outcome in (
        ("annual_income=40000", "needs_input"),
        ("missed_payment=no", "eligible"),
        ("annual_income=1", "ineligible"),
    ):
        latest = json.loads(brakes("answer", results(brakes, "people.csv")["a1"]["run_id"], answer, "--json").stdout)
        rows = results(brakes, "people.csv")
        assert (rows["a1"]["outcome"], rows["a1"]["run_id"]) == (outcome, latest["run_id"])
        assert rows["a2"]["outcome"] == "needs_input"
    assert results(brakes, "people.csv", "--fresh")["a1"]["outcome"] == "needs_input"
    assert results(brakes, "people.csv", "--calls", "3")["a1"]["outcome"] == "ineligible"


@pytest.mark.parametrize(
    ("file", "old", "new"), [("people.csv", "Ann", "Cy"), ("people.csv", "30", "31"), ("policy.yaml", "21", "22")]
)
def test_a_follow_up_is_not_given_for_a_changed_row_or_policy(brakes, file, old, new):
    Path("people.csv").write_text(PEOPLE)
    brakes("answer", results(brakes, "people.csv")["a1"]["run_id"], "annual_income=1")
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert results(brakes, "people.csv")["a1"]["outcome"] == "needs_input"


def test_answers_typed_in_a_review_reach_the_next_one_but_no_score(brakes):
    Path("people.csv").write_text("id,age,missed_payment,expected\na1,30,no,eligible\n")
    brakes("review", "policy.yaml", "people.csv", "--interactive", input="50000\n")
    assert results(brakes, "people.csv")["a1"]["outcome"] == "eligible"
    assert (
        json.loads(brakes("eval", "policy.yaml", "people.csv", "--label", "expected", "--json").stdout)["accuracy"] == 0
    )


def test_an_added_document_stays_with_the_case_on_any_date(brakes, waiting):
    run, billing = waiting
    Path("payslip.txt").write_text(INCOME["quote"])
    brakes("answer", run, "--document", "payslip.txt")
    brakes("answer", "last", "missed_payment=no")
    for day in ((), ("--as-of", "2030-01-01")):
        decision = json.loads(brakes("review", "policy.yaml", "letter.txt", "-m", MODEL, "--json", *day).stdout)
        assert (decision["outcome"], decision["evidence"][-1]["document"]) == ("eligible", "payslip.txt")
    assert (decision["as_of"], billing.bill.requests) == ("2030-01-01", 4)


def test_a_follow_up_keeps_its_date_unless_given_another(brakes):
    Path("people.csv").write_text(PEOPLE)
    results(brakes, "people.csv", "--as-of", "2020-01-01")
    for arguments, day in (
        (("annual_income=1",), "2020-01-01"),
        (("--as-of", "2021-01-01"), "2021-01-01"),
        (("annual_income=2",), "2021-01-01"),
    ):
        assert json.loads(brakes("answer", "last", *arguments, "--json").stdout)["as_of"] == day


def test_notes_on_what_was_not_read_last_through_follow_ups(brakes, server):
    billing = server(found())
    Path("ann").mkdir()
    Path("ann/letter.txt").write_text("The weather was mild. " * 1000 + "Bearer " + "x" * 30)
    Path("ann/payslip.txt").write_text("")
    arguments = ("ann", "-m", MODEL)
    notes = results(brakes, *arguments)["ann"]["notes"]
    assert "payslip.txt" in notes and "Not all of the text was read" in notes
    for answer in ("age=34", "annual_income=1"):
        assert "".join(json.loads(brakes("answer", "last", answer, "--json").stdout)["notes"]) == notes
    row = results(brakes, *arguments)["ann"]
    assert (row["outcome"], row["notes"], billing.bill.requests) == ("ineligible", notes, 1)
    assert brakes("replay", "last").exit_code == 0
