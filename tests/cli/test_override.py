"""An override changes the outcome and nothing else, and any step can be undone but not erased."""

import csv
import json
from pathlib import Path

import pytest

from brakes.batch.records import answering
from brakes.batch.records.answering import ChangedError, Telling, tell
from brakes.batch.records.finding import find_review
from tests.agents import LETTER, MODEL, honest

TABLE = "id,name,branch,age,annual_income,missed_payment\nann,Ann Lee,=North,34,31000,no\nbo,Bo Ray,South,40,,no\n"
SIGNED = ("--by", "Dana", "--reason", "Hardship")


@pytest.fixture
def run(brakes):
    def run(*arguments, code=0):
        result = brakes(*arguments, "--json")
        assert result.exit_code == code, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    Path("people.csv").write_text(TABLE)
    return run


def test_an_override_shows_beside_what_the_policy_said_in_every_later_review(run, brakes, each_database):
    before, _ = run("review", "policy.yaml", "people.csv", "--local")
    [after] = run("override", "ann", "eligible", *SIGNED)
    assert (after["outcome"], after["override"]["policy_outcome"]) == ("eligible", "ineligible")
    assert all(after[key] == before[key] for key in ("facts", "criteria", "reasons"))
    for options in ((), ("--fresh",)):
        again, other = run("review", "policy.yaml", "people.csv", "--local", *options)
        assert (again["outcome"], again["override"], other["override"]) == ("eligible", after["override"], None)
    shown = brakes("review", "policy.yaml", "people.csv", "--local").stdout
    assert "(Hardship); the policy said ineligible" in shown
    assert "(Hardship); the policy said ineligible" in brakes("show", after["run_id"]).stdout
    assert "eligible by override, from ineligible" in brakes("runs").stdout

    assert run("override", "ann", "withdraw", *SIGNED)[0]["outcome"] == "ineligible"
    assert run("review", "policy.yaml", "people.csv", "--local")[0]["override"] is None
    assert [each["action"] for each in run("history", "ann")] == ["override", "withdraw_override"]


@pytest.mark.parametrize("signed", [SIGNED[:2], SIGNED[2:], ("--by", " ", *SIGNED[2:]), (*SIGNED[:3], " ")])
def test_it_needs_a_name_and_a_reason(run, signed):
    run("review", "policy.yaml", "people.csv")
    run("override", "ann", "eligible", *signed, code=2)
    assert run("history", "ann") == []


def test_it_goes_back_to_a_person_once_the_fields_change_and_never_to_another_person(run):
    run("review", "policy.yaml", "people.csv")
    run("override", "ann", "eligible", *SIGNED)
    Path("people.csv").write_text(TABLE.replace("31000", "900"))
    changed, _ = run("review", "policy.yaml", "people.csv", code=3)
    assert changed["outcome"] == "escalated"
    assert "the field annual_income has changed" in changed["stop"]["message"]
    assert run("override", "ann", "eligible", *SIGNED)[0]["stop"] is None
    Path("people.csv").write_text(TABLE.replace("Ann Lee", "Zoe Kim"))
    other, _ = run("review", "policy.yaml", "people.csv")
    assert (other["outcome"], other["override"]) == ("ineligible", None)


def test_overriding_a_stopped_case_calls_no_model(run, server):
    billing = server(honest)
    Path("cy.txt").write_text(LETTER)
    run("review", "policy.yaml", "cy.txt", "-m", MODEL, "--calls", "1", code=3)
    [decision] = run("override", "cy", "ineligible", *SIGNED)
    assert (decision["outcome"], decision["override"]["policy_outcome"]) == ("ineligible", "escalated")
    assert run("review", "policy.yaml", "cy.txt", "-m", MODEL, "--calls", "1")[0]["outcome"] == "ineligible"
    assert run("answer", "cy", "--undo", code=3)[0]["stop"]["reason"] == "calls"
    assert len(billing.requests) == 1


def test_undo_brings_a_reading_back_without_a_model_and_erases_nothing(run, server):
    billing = server(honest)
    Path("cy.txt").write_text(LETTER)
    [read] = run("review", "policy.yaml", "cy.txt", "-m", MODEL)
    run("answer", "cy", "annual_income=100")
    run("answer", "cy", "annual_income=200")
    assert [each["value"] for each in run("answer", "cy", "--undo")[0]["answers"]] == ["100"]
    [back] = run("answer", "cy", "--undo")
    assert (back["outcome"], back["evidence"], back["answers"]) == ("eligible", read["evidence"], [])
    assert run("review", "policy.yaml", "cy.txt", "-m", MODEL)[0]["outcome"] == "eligible"
    run("answer", "cy", "--undo", code=2)
    steps = [(each["action"], each["undone"]) for each in run("history", "cy")]
    assert steps == [("answer", True), ("answer", True), ("undo", False), ("undo", False)]
    assert len(billing.requests) == 2


def test_of_two_people_at_once_the_second_is_told(run, monkeypatch, each_database):
    run("review", "policy.yaml", "people.csv", "--local")
    review, append = find_review("bo"), answering.append

    def after_another(*arguments):
        monkeypatch.setattr(answering, "append", append)
        tell(None, review, Telling(answers={"annual_income": 100}, by="Eli"))
        return append(*arguments)

    monkeypatch.setattr(answering, "append", after_another)
    with pytest.raises(ChangedError):
        tell(None, review, Telling(answers={"annual_income": 90000}, by="Dana"))
    assert [each["by"] for each in run("history", "bo")] == ["Eli"]
    assert find_review("bo").decision.outcome == "ineligible"


def test_results_keep_the_input_and_say_where_each_fact_and_verdict_came_from(run, brakes):
    [first, _] = run("review", "policy.yaml", "people.csv")
    run("override", "ann", "eligible", *SIGNED)
    run("answer", "bo", "annual_income=52000", "--by", "Eli")
    Path("more.csv").write_text("id,age,=outcome,outcome\ncy,12,x,mine\n")
    brakes("review", "policy.yaml", "people.csv", "more.csv", "--out", "out.csv")
    ann, bo, cy = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True))
    expected = {"outcome": "eligible", "policy_outcome": "ineligible", "override_by": "Dana", "name": "Ann Lee"}
    expected |= {"override_reason": "Hardship", "branch": "'=North", "age": "34", "age source": "field"}
    expected |= {"as_of": first["as_of"], "policy_version": first["policy_version"], "outcome (input)": ""}
    assert {name: ann[name] for name in expected} == expected
    assert bo["annual_income"] == "52000"
    assert bo["annual_income source"].startswith("person: answered by Eli on ")
    assert (cy["'=outcome"], cy["outcome (input)"], cy["outcome"]) == ("x", "mine", "ineligible")
