"""An answer holds while its fact means the same and the case is the same person's. In doubt, it is a suggestion."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from brakes import Policy
from brakes.batch import review_cases
from brakes.storage.database import home
from tests.agents import AGE, INCOME, MODEL, NO_MISSED_PAYMENT, POLICY, finding, trusting

WRONG_INCOME = finding("annual_income", 9000, "I paid $9,000")
LETTER = "I am 34 years old.\nI paid $9,000 in rent.\nI have never missed a payment."


@pytest.fixture(autouse=True)
def billing(server):
    return server(trusting(AGE, WRONG_INCOME, WRONG_INCOME | {"fact": "pay"}, INCOME, NO_MISSED_PAYMENT))


@pytest.fixture
def run(brakes):
    def run(*arguments):
        result = brakes(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.fixture
def review(run):
    return lambda *paths: run("review", "policy.yaml", *paths, "-m", MODEL, "--local")


@pytest.fixture
def corrected(run, review):
    """A rejection on a wrong reading, which a person has put right."""
    save("all/ann/letter.txt", LETTER)
    assert review("all")[0]["outcome"] == "ineligible"
    [decision] = run("answer", "ann", "annual_income=52000", "--by", "Dana", "--reason", "saw the payslip")
    assert decision["outcome"] == "eligible"


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def edit(name, old, new):
    assert old in Path(name).read_text()
    save(name, Path(name).read_text().replace(old, new))


def fate(decision, value="52000"):
    """What became of the answer."""
    if any(each["source"] == "person" and each["value"] == value for each in decision["facts"]):
        return "holds"
    if any(each["suggestion"] and each["suggestion"]["value"] == value for each in decision["missing"]):
        assert decision["outcome"] == "needs_input"
        return "suggested"
    assert f'"{value}"' not in json.dumps(decision)
    return "unused"


NAMED, BARE, ANN = "name,age,missed_payment,notes\n", "age,missed_payment,notes\n", "Ann Lee,34,no,Applied online\n"
ROWS = {
    "the same file": (BARE + "34,no,Hi\n34,no,Hi\n", None, ["holds", "unused"]),
    "next week's row 1": (NAMED + ANN, NAMED + "Bob Ray,34,no,Applied online\n", ["unused"]),
    "a row that moved down": (NAMED + ANN, NAMED + "Bob Ray,34,no,Applied online\n" + ANN, ["unused", "holds"]),
    "a corrected name": (NAMED + ANN, NAMED + ANN.replace("Ann", "Anne"), ["suggested"]),
    "a namesake": (NAMED + ANN, NAMED + ANN.replace("34", "61"), ["suggested"]),
    "a longer note": (NAMED + ANN, NAMED + ANN.replace("online", "online. Thanks!"), ["holds"]),
    "an id column at last": (NAMED + ANN, f"id,{NAMED}a1,{ANN}", ["holds"]),
    "nothing to tell people by": (BARE + "34,no,Hi\n", BARE + "34,no,Hi\n50,no,Yo\n", ["suggested", "unused"]),
    "a nameless stranger": (BARE + "34,no,Hi\n", BARE + "50,no,Yo\n", ["unused"]),
    "a name in a column of another language": ("Kunde,age\nAnn,34\n", "Kunde,age\nBob,34\n", ["suggested"]),
    "a corrected field": (f"id,{NAMED}a1,{ANN}", f"id,{NAMED}a1,{ANN.replace('34', '35')}", ["holds"]),
    "next year's application": (
        "id,name,as_of,age\na1,Ann,2026-01-01,34\n",
        "id,name,as_of,age\na1,Ann,2027-01-01,35\n",
        ["suggested"],
    ),
    "a corrected id": (f"id,{NAMED}a1,{ANN}", f"id,{NAMED}a01,{ANN}", ["suggested"]),
    "a reused id": (f"id,{NAMED}1,{ANN}", f"id,{NAMED}1,Bob Ray,34,no,Applied online\n", ["unused"]),
    "a reused id and no name": ("id,age\n1,34\n", "id,age\n1,50\n", ["suggested"]),
    "other ticks": ("id,text\n1,☒ Rent ☐ Own\n", "id,text\n1,☐ Rent ☒ Own\n", ["suggested"]),
    "a new column": ("id,age\na1,34\n", "id,Age,branch\na1,34.0,north\n", ["holds"]),
    "a row that moved and was corrected": (
        "Kunde,age\nAnn,34\n",
        "Kunde,age\nBob,50\nAnn,35\n",
        ["unused", "suggested"],
    ),
    "only a first name in common": ("id,name,Nachname\n1,Ann,Lee\n", "id,name,Nachname\n1,Ann,Ray\n", ["suggested"]),
    "only a mailbox in common": ("id,email\n1,info@a.example\n", "id,email\n1,info@b.example\n", ["suggested"]),
    "a twin with another id": ("id,age\na1,34\n", "id,age\na1,34\na2,34\n", ["holds", "unused"]),
}


@pytest.mark.parametrize("change", ROWS)
def test_an_answer_stays_with_its_person(run, review, change):
    before, after, fates = ROWS[change]
    run("answer", review(save("people.csv", before))[0]["run_id"][:8], "annual_income=52000")
    assert [fate(each) for each in review(save("people.csv", after or before))] == fates


def test_a_row_that_reads_like_last_weeks_is_not_paid_for_again_and_takes_its_own_answer(brakes, run, review, billing):
    ann, bob = save("1/people.csv", NAMED + ANN), save("2/people.csv", NAMED + ANN.replace("Ann Lee", "Bob Ray"))
    [hers], [his] = review(ann), review(bob)
    assert (billing.bill.requests, hers["id"]) == (1, his["id"])
    refusal = brakes("answer", "people-1", "annual_income=52000").stderr
    assert "more than one person" in refusal and his["run_id"][:8] in refusal
    run("answer", his["run_id"], "annual_income=52000")
    assert (fate(*review(ann)), fate(*review(bob))) == ("unused", "holds")


@pytest.mark.parametrize(
    ("table", "expected"),
    [("id,age\n1,34\n", "suggested"), ("id,age\nA-001,34\n", "suggested"), ("id,age\nA-7730,34\n", "holds")],
)
def test_an_id_that_only_counts_rows_says_nothing_in_another_file(brakes, run, review, table, expected):
    [first] = review(save("1/people.csv", table))
    run("answer", first["id"], "annual_income=52000")
    assert (fate(*review(save("2/people.csv", table))), fate(*review("1/people.csv"))) == (expected, "holds")
    assert brakes("answer", first["id"], "missed_payment=no").exit_code == (2 if expected == "suggested" else 0)


def test_an_answer_about_a_file_that_could_not_be_read_stays_with_that_file(run, review):
    save("all/1/case.json", '{"age": 34}')
    for content, before in (("Ann's", "unused"), ("Bob's", "suggested")):
        save("all/1/scan.pdf", content)
        [decision] = review("all")
        assert fate(decision) == before
        run("answer", decision["run_id"], "annual_income=52000")
        assert fate(*review("all")) == "holds"


CHANGES = {
    "a description": (lambda: edit("policy.yaml", '"facts"', '"description": "New.", "facts"'), "holds"),
    "a threshold": (lambda: edit("policy.yaml", "40000", "45000"), "holds"),
    "an alias and a bound": (lambda: edit("policy.yaml", '"money"', '"money", "aliases": ["pay"], "min": 0'), "holds"),
    "the fact's name": (lambda: edit("policy.yaml", "annual_income", "pay"), "holds"),
    "a thank-you note": (lambda: save("all/ann/thanks.txt", "Thank you."), "holds"),
    "a file's name": (lambda: shutil.move("all/ann/letter.txt", "all/ann/first.txt"), "holds"),
    "the question": (lambda: edit("policy.yaml", "applicant's current", "household's"), "suggested"),
    "the currency": (lambda: edit("policy.yaml", '"money"', '"money", "unit": "USD per year"'), "suggested"),
    "name and question": (
        lambda: (edit("policy.yaml", "annual_income", "pay"), edit("policy.yaml", "current", "gross")),
        "suggested",
    ),
    "the policy's name": (lambda: edit("policy.yaml", "personal-loan", "car-loan"), "suggested"),
    "the letter": (lambda: edit("all/ann/letter.txt", "in rent", "in tax"), "suggested"),
    "the folder's name": (lambda: shutil.move("all/ann", "all/ann-lee"), "suggested"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_corrected_reading_never_comes_back(corrected, brakes, run, review, change):
    make, expected = CHANGES[change]
    make()
    [decision] = review("all")
    assert (fate(decision), decision["answers"][0]["by"]) == (expected, "Dana")
    if expected == "suggested":
        [question] = decision["missing"]
        assert "Dana" in question["suggestion"]["quote"] and question["suggestion"]["doubt"]
        run("answer", decision["run_id"], f"{question['fact']}=52000")
    assert review("all")[0]["outcome"] == "eligible"
    assert brakes("replay", "--all").exit_code == 0


def test_a_suggestion_is_in_the_unit_that_is_now_asked(run, review):
    edit("policy.yaml", '"money"', '"money", "unit": "USD per year"')
    run("answer", review(save("people.csv", "id,age\na1,34\n"))[0]["id"], "annual_income=48000")
    edit("policy.yaml", "per year", "per month")
    assert fate(*review("people.csv"), "4000") == "suggested"


def test_an_answer_that_the_policy_no_longer_allows_keeps_the_reading_out(corrected, review):
    edit("policy.yaml", '"money"', '"money", "max": 50000')
    [decision] = review("all")
    assert (decision["outcome"], decision["missing"][0]["suggestion"]) == ("needs_input", None)
    assert "no longer allows 52000" in decision["missing"][0]["detail"]


def test_a_field_overrules_an_answer_and_says_so(run, review):
    run("answer", review(save("people.csv", "id,age,annual_income\na1,34,\n"))[0]["id"], "annual_income=52000")
    [decision] = review(save("people.csv", "id,age,annual_income\na1,34,100\n"))
    assert (decision["outcome"], decision["answers"][0]["doubt"]) == ("ineligible", "the case's own field says 100")


def test_a_fresh_review_reads_again_and_keeps_the_answer(corrected, review, billing):
    paid = billing.bill.requests
    assert (fate(*review("all", "--fresh")), billing.bill.requests - paid) == ("holds", 2)


def test_the_history_keeps_everything_with_who_when_and_why(each_database, corrected, brakes, run, monkeypatch):
    monkeypatch.setenv("BRAKES_USER", "Eli")
    run("answer", "ann", "--withdraw", "annual_income", "--reason", "wrong payslip")
    brakes("review", "policy.yaml", "all", "-m", MODEL, "--local", "--interactive", "--by", "Flo", input="41000\n")
    history = run("history", "ann")
    assert [(each["action"], each["value"], each["by"], each["reason"]) for each in history] == [
        ("answer", "52000", "Dana", "saw the payslip"),
        ("withdraw", "52000", "Eli", "wrong payslip"),
        ("answer", "41000", "Flo", None),
    ]
    assert [each["at"] for each in history] == sorted(each["at"] for each in history)
    assert "answered annual_income = 52000" in brakes("history", "ann").stdout


def test_answers_typed_before_ctrl_c_are_kept(brakes, review):
    save("people.csv", "id,age\na1,34\n")
    assert brakes("review", "policy.yaml", "people.csv", "--interactive", input="52000\n").exit_code == 130
    assert fate(*review("people.csv")) == "holds"


def test_answering_an_earlier_run_loses_no_later_answer(run, review):
    [first] = review(save("people.csv", "id,age\na1,34\n"))
    run("answer", first["run_id"], "annual_income=52000")
    assert run("answer", first["run_id"], "missed_payment=no")[0]["outcome"] == "eligible"


@pytest.mark.parametrize("how", [("--withdraw", "Annual Income"), ("annual_income=unknown",)])
def test_a_withdrawn_reading_stays_a_question_until_somebody_answers(run, review, how):
    save("all/ann/letter.txt", LETTER)
    review("all")
    decisions = run("answer", "ann", *how)
    edit("policy.yaml", "40000", "45000")
    for decision in (*decisions, *review("all")):
        assert (decision["outcome"], fate(decision | {"answers": ""}, "9000")) == ("needs_input", "unused")
    assert run("answer", "ann", "annual_income=52000")[0]["outcome"] == "eligible"


def test_after_a_withdrawal_another_reading_is_suggested(run, review):
    save("all/ann/letter.txt", LETTER)
    review("all")
    run("answer", "ann", "annual_income=unknown")
    edit("all/ann/letter.txt", "I paid $9,000 in rent.", INCOME["line"])
    assert fate(*review("all"), "48000") == "suggested"


def test_an_added_document_decides_only_its_own_case_and_can_be_withdrawn(run, review):
    save("all/ann/letter.txt", "I am 34 years old. I have never missed a payment.")
    review("all")
    payslip = save("payslip.txt", INCOME["line"])
    assert run("answer", "ann", "--document", payslip)[0]["outcome"] == "eligible"
    edit("all/ann/letter.txt", "I am", "Call me Bob, I say, as I have always been. I am")
    edit("all/ann/letter.txt", "old. I", "old. Well. I")
    assert fate(*review("all"), "48000") == "suggested"
    assert run("answer", "ann", "--document", payslip)[0]["outcome"] == review("all")[0]["outcome"] == "eligible"
    run("answer", "ann", "--withdraw", payslip)
    assert fate(*review("all"), "48000") == "unused"


def test_python_batches_use_the_record_unless_told_not_to(corrected):
    cases = [{"id": "ann", "documents": [{"name": "letter.txt", "text": LETTER}]}]
    [used], [unused] = (review_cases(Policy(**POLICY), cases, {"model": MODEL}, records=each) for each in (True, False))
    assert (used.outcome, unused.outcome) == ("eligible", "ineligible")


def test_prune_deletes_the_record_from_the_disk(corrected, brakes, review):
    assert "the answers of 1 case" in brakes("prune", "--case", "ann").stdout
    assert not any(b"Dana" in path.read_bytes() or b"in rent" in path.read_bytes() for path in home().iterdir())
    assert review("all")[0]["outcome"] == "ineligible"


def test_pruning_by_age_keeps_the_answers_of_a_case_that_is_still_reviewed(each_database, corrected, brakes, review):
    between = datetime.now().isoformat()
    review("all")
    assert brakes("prune", "--older-than", between).stdout.startswith("Deleted 2 runs from")
    assert fate(*review("all")) == "holds"
    assert "the answers of 1 case" in brakes("prune", "--older-than", "0s").stdout
    assert brakes("history", "ann").stdout == ""
