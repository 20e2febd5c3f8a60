import csv
import json
import shlex
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from tests.agents import MODEL, finding, trusting
from tests.files.makers import picture
from tests.graph.test_households import ANA, BO, LETTER, listing
from tests.graph.test_households import POLICY as READ_POLICY

POLICY = """\
name: grant
facts:
  savings: {type: money, question: "How much is saved?", verify: true}
  members:
    type: list
    question: Who lives in the household?
    of:
      age: {type: integer, question: "How old is this person?"}
      income: {type: money, question: "What is this person's income?", min: 0}
values:
  income: sum(m.income for m in members)
  spare: round((1000 * len(members) - income) / 3, 2)
criteria:
  low_income: income <= 1000 * len(members)
  few_savings: savings < 6000
"""
ROWS = "id,savings,name,age,income\na,5,Ana,34,1500\nb,5,Cy,40,1001\na,,Bo,2,0\n"
RIGHT = {"a": ("eligible", "166.67"), "b": ("ineligible", "-0.33")}


@pytest.fixture
def review(brakes):
    Path("policy.yaml").write_text(POLICY)

    def run(*arguments, **files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        result = brakes("review", "policy.yaml", *(name.replace("_", ".") for name in files), *arguments, "--json")
        return {each["id"]: each for each in map(json.loads, result.stdout.splitlines())} or result.stderr

    return run


def summary(results):
    return {name: (each["outcome"], each.get("values", {}).get("spare")) for name, each in results.items()}


@pytest.mark.parametrize(
    "files",
    [
        {"all_csv": ROWS},
        {"all_csv": "ID;Household ID;Savings;Member age;Income\n1;a;5;34;1500\n2;a;5;2;0\n3;b;5;40;1001\n"},
        {"members_csv": "id,age,income\na,34,1500\na,2,0\nb,40,1001\n", "cases_csv": "id,name,savings\na,A,5\nb,B,5\n"},
        {"wide_csv": "id,savings,members,Member 1 income,Member 2 income\na,5,2,1500,0\nb,5,1,1001,\n"},
        {"cell_csv": 'id,savings,members\na,5,"[{""income"": 1500}, {""income"": 0}]"\nb,5,"[{""income"": 1001}]"\n'},
        {
            "a_json": '{"id": "a", "savings": 5, "members": [{"Income": "1,500.00"}, {"income": 0}]}',
            "b_json": '{"id": "b", "age": 40, "fields": {"savings": 5, "members": [{"income": 1001}]}}',
        },
    ],
)
def test_a_household_is_the_same_however_its_files_are_laid_out(review, files):
    assert summary(review(**files)) == RIGHT


def test_a_second_sheet_holds_the_members_and_the_results_hold_the_values(review):
    book = Workbook()
    for title, rows in {
        "Notes": [["Made by the front desk"], ["in May"]],
        "Cases": [["id", "savings"], ["a", 5], ["b", 5], ["c", 5]],
        "People": [["id", "age", "income"], ["a", 34, 1500], ["b", 40, 1001], ["a", 2, 0]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    assert summary(review("book.xlsx", "--out", "out.csv")) == RIGHT | {"c": ("needs_input", None)}
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["spare"] for row in rows] == ["166.67", "-0.33", ""]
    assert rows[1]["would_need"] == "Income would have to be at most 1,000, which is 1 less."
    review("book.xlsx", "--out", "out.xlsx")
    assert ("spare", 166.67, -0.33, None) in zip(*load_workbook("out.xlsx").active.values, strict=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a,,Bo,2,0", "a,,Bo,old,0", "age: 'old' is not a number"),
        ("a,,Bo", "a,7,Bo", "savings is given as 5, and at all.csv:4 as 7"),
        ("a,,Bo", "A,,Bo", "the ids 'a' and 'A' may be one case's"),
        ("b,5,Cy", ",5,Cy", "the row after it has no id"),
        ("1500\nb,5,Cy,40,1001", "$1500\nb,5,Cy,40,£1001", "mixes currencies"),
    ],
)
def test_one_bad_row_keeps_its_whole_household_from_a_verdict(review, old, new, message):
    result = review(all_csv=ROWS.replace(old, new))["a"]
    assert (result["outcome"], message in result["error"]) == ("error", True), result


def test_rows_that_may_not_be_the_whole_list_or_are_of_no_case_decide_nothing(review):
    assert [each["fact"] for each in review(all_csv=ROWS + "a,5,,,\n")["a"]["missing"]] == ["members"]
    results = review(cases_csv="id,savings\na,5\n", members_csv="id,income\na,1\nz,9\n", more_csv="id,age\na,3\n")
    assert "members is listed in both" in results["a"]["error"]
    assert "no case has the id 'z'" in results["z"]["error"]
    assert "add a column `id`" in review(people_csv="age,income\n3,0\n")


def test_an_answer_stays_with_its_member_when_the_rows_change(review, brakes):
    [missing] = review(all_csv=ROWS.replace("2,0", "2,"))["a"]["missing"]
    assert missing["question"] == "Bo (member 2): What is this person's income?"
    assert "the first item is 1" in brakes("answer", "a", "members[1].income=0").stderr
    assert "ELIGIBLE" in brakes("answer", "a", "members.2.income=0").stdout
    assert review(all_csv=ROWS.replace("2,0", "2,"))["a"]["outcome"] == "eligible"
    [missing] = review(all_csv=ROWS.replace("Bo,2,0", "Di,2,"))["a"]["missing"]
    assert "has changed" in missing["detail"]


def test_a_list_can_be_typed_at_the_terminal_or_given_whole(review, brakes):
    review(case_csv="id,savings\na,5\n")
    assert "a: ELIGIBLE" in brakes("answer", "a", "-i", input="2\n1500\n0\n").stdout
    whole = json.loads(brakes("answer", "a", 'members=[{"age": 3}]', "--json").stdout)
    assert [each["fact"] for each in whole["missing"]] == ["members.1.income"]
    assert "a: INELIGIBLE" in brakes("answer", "a", "members.1.income=1001").stdout
    assert review(case_csv="id,savings\na,5\n")["a"]["outcome"] == "ineligible"


def test_a_list_that_was_read_is_confirmed_once_and_again_after_a_new_document(review, brakes, server):
    billing = server(listing(ANA, BO))
    Path("policy.yaml").write_text(json.dumps(READ_POLICY))
    review("-m", MODEL, a_txt=LETTER)
    assert "a: ELIGIBLE" in brakes("answer", "a", "-i", input="=\n0\n").stdout
    assert (review("-m", MODEL, a_txt=LETTER)["a"]["outcome"], billing.bill.requests) == ("eligible", 2)
    assert brakes("replay", "--all").exit_code == 0
    assert brakes("show", "last", "--html", "run.html").exit_code == 0
    assert "Total £1,500 is at most £2,000." in Path("run.html").read_text()
    Path("more.txt").write_text("We have moved.")
    again = json.loads(brakes("answer", "a", "--document", "more.txt", "--json").stdout)
    assert [(each["fact"], str(each["suggestion"]["value"])) for each in again["missing"]] == [
        ("members", "2"),
        ("members.2.income", "0"),
    ]


def test_a_disputed_field_is_settled_by_an_answer_until_the_field_changes(review, brakes, server):
    server(trusting(finding("savings", 9025, "balance")))
    rows = "id,name,savings,members,note\na,Ana Diaz,100,0,My balance is 9025 today.\n"
    assert review("-m", MODEL, all_csv=rows)["a"]["missing"][0]["reason"] == "conflict"
    assert "100 was declared" in brakes("answer", "a", "members=0").stdout
    assert "a: ELIGIBLE" in brakes("answer", "a", "savings=100").stdout
    assert review("-m", MODEL, all_csv=rows)["a"]["outcome"] == "eligible"
    assert review("-m", MODEL, all_csv=rows.replace("100", "200"))["a"]["outcome"] == "needs_input"


def test_a_picture_is_opened_for_a_field_to_verify_although_the_fields_decide(review, server):
    server(trusting(finding("savings", 9025, "9,025")))
    Path("papers").mkdir()
    picture("Closing balance: 9,025.00").save("papers/a.png")
    arguments, rows = ("-m", MODEL, "--documents", "papers"), "id,savings,members\na,100,0\n"
    assert "a.png, page 1 gives 9,025" in review(*arguments, all_csv=rows)["a"]["missing"][0]["question"]
    Path("policy.yaml").write_text(POLICY.replace(", verify: true", ""))
    trusted = review(*arguments, all_csv=rows)["a"]
    assert (trusted["outcome"], "not read" in trusted["notes"][-1]) == ("eligible", True)


def test_the_bundled_household_example_shows_each_outcome(brakes):
    printed = brakes("init", "demo", "--example", "household").stderr.splitlines()[-1]
    results = map(json.loads, brakes(*shlex.split(printed)[1:], "--json").stdout.splitlines())
    assert [each["outcome"] for each in results] == ["eligible", "ineligible", "needs_input", "escalated"]


def test_households_can_be_scored_against_labels(review, brakes):
    Path("labelled.csv").write_text("id,savings,income,expected\na,5,1500,eligible\na,,0,\nb,5,1001,eligible\n")
    assert json.loads(brakes("eval", "policy.yaml", "labelled.csv", "--json").stdout)["accuracy"] == 0.5


def test_replay_shows_what_a_changed_policy_does_to_verdicts_and_values(review, brakes):
    review(all_csv=ROWS)
    assert brakes("replay", "--all").exit_code == 0
    Path("new.yaml").write_text(POLICY.replace("1000", "1100"))
    shown = brakes("replay", "--policy", "new.yaml").stdout
    assert "a: stays eligible, but spare goes from 166.67 to 233.33" in shown
    assert "b: ineligible -> eligible" in shown
    Path("new.yaml").write_text(POLICY + "refer_when: len(members) > 1\n")
    assert "a: eligible -> escalated" in brakes("replay", "--policy", "new.yaml", "--json").stdout.replace(
        '"summary":"', "a: "
    )
