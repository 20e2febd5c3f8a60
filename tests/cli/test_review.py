import csv
import json
import os
import pty
import sqlite3
import subprocess
import sys
import termios
from contextlib import closing, suppress
from pathlib import Path

import pytest

from brakes.testing import Reply
from tests.agents import LETTER, MODEL, finding, found, honest, lines_of, task_of, trusting
from tests.batch.helpers import letters, true_price, write_batch
from tests.receiver import receiver

TABLE = 'id,age,annual income,missed payment\nana,34,"$52,000",no\nbo,17,,\ncy,40,?,no\n'


@pytest.fixture(autouse=True)
def people(brakes):
    Path("people.csv").write_text(TABLE)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_people_read_results_on_stdout_and_the_summary_on_stderr(brakes):
    result = brakes("review", "policy.yaml", "people.csv")
    assert result.exit_code == 0
    assert [line for line in result.stdout.splitlines() if line[:1].strip()] == [
        "ana: ELIGIBLE",
        "bo: INELIGIBLE",
        "cy: NEEDS INPUT",
    ]
    assert "  ask      annual_income: What is the applicant's current annual income?" in result.stdout
    assert result.stderr.startswith("3 cases in ")
    assert result.stderr.endswith(" s: 1 eligible, 1 ineligible, 1 needs input; no model call.\n")


def test_a_bad_row_is_reported_in_its_place_while_the_others_go_on(brakes):
    Path("people.csv").write_text(TABLE.replace("17", "young"))
    result = brakes("review", "policy.yaml", "people.csv", "--json")
    assert [(each["id"], each["outcome"]) for each in lines(result)] == [
        ("ana", "eligible"),
        ("bo", "error"),
        ("cy", "needs_input"),
    ]
    assert result.exit_code == 2
    assert result.stderr.startswith("people.csv:3: age: 'young' is not a number\n")
    assert "1 bad row" in result.stderr


def test_out_takes_the_results_off_the_terminal(brakes):
    result = brakes("review", "policy.yaml", "people.csv", "--out", "results.csv")
    assert (result.stdout, result.stderr.splitlines()[-1]) == ("", "Wrote results.csv.")
    rows = csv.DictReader(Path("results.csv").read_text("utf-8-sig").splitlines())
    assert [row["outcome"] for row in rows] == ["eligible", "ineligible", "needs_input"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "people.csv"], "would overwrite the input"),
        (["--model", "gpt"], "unknown model 'gpt'"),
        (["--usd", "lots"], "usd: should be a valid decimal"),
        (["--batch-usd", "-1"], "usd: should be greater than or equal to 0"),
        (["--attempts", "0"], "attempts: should be greater than or equal to 1"),
        (["--webhook", "example"], "the webhook must be a URL"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_a_bad_setting_is_one_line_before_any_result(brakes, options, cause):
    result = brakes("review", "policy.yaml", "people.csv", *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert Path("people.csv").read_text() == TABLE


def test_a_bad_key_is_one_line(brakes, server, tmp_path):
    server(Reply(status=401))
    result = brakes(*write_batch(tmp_path, letters(50)))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_the_limits_of_a_case_are_options_and_an_escalation_has_its_exit_code(brakes, server, tmp_path):
    server(honest)
    result = brakes(*write_batch(tmp_path, letters(1)), "--calls", "1", "--as-of", "2026-03-04")
    [decision] = lines(result)
    assert (result.exit_code, decision["stop"]["reason"], decision["as_of"]) == (3, "calls", "2026-03-04")


def test_the_summary_gives_the_bill_and_says_how_to_go_on_from_a_spent_cap(brakes, server, tmp_path):
    billing, command = server(honest, price=true_price()), write_batch(tmp_path, letters(6))
    capped = brakes(*command, "--batch-usd", "0")
    assert capped.exit_code == 3
    assert capped.stderr.endswith("6 cases cut short. To go on, run the same command with a higher --batch-usd.\n")

    paid = brakes(*command, "--batch-usd", "1")
    assert (paid.exit_code, paid.stderr.count("\n")) == (0, 1)
    assert f"12 model calls, {billing.bill.tokens:,} tokens, ${billing.bill.usd:.6f}".rstrip("0") in paid.stderr
    assert "no model call.\nReused 6 results" in brakes(*command).stderr
    assert "12 model calls" in brakes(*command, "--fresh").stderr


def test_interactive_asks_once_even_if_the_batch_is_run_again(brakes):
    command = ("review", "policy.yaml", "people.csv", "--interactive", "--out", "results.jsonl")
    for typed in ("$48k\n", ""):
        result = brakes(*command, input=typed)
        last = json.loads(Path("results.jsonl").read_text().splitlines()[-1])
        assert (last["outcome"], last["facts"][-1]["source"]) == ("eligible", "person")
        assert ("current annual income?" in result.stderr) == bool(typed)
        assert "2 eligible, 1 ineligible;" in result.stderr


def test_lookups_are_read_for_rows_that_have_no_documents(brakes, server):
    server(honest)
    with closing(sqlite3.connect("bureau.db")) as bureau, bureau:
        bureau.execute("create table files as select 'cy' as id, ? as report", [LETTER])
    lookup = {"database": "bureau.db", "query": "select report from files where id = :id"}
    Path("lookups.yaml").write_text(json.dumps({"lookups": {"bureau": lookup}}))
    result = brakes("review", "policy.yaml", "people.csv", "--json", "-m", MODEL, "--lookups", "lookups.yaml")
    last = lines(result)[-1]
    assert (last["outcome"], last["evidence"][0]["document"]) == ("eligible", "lookup:bureau")


def test_a_closed_pipe_ends_quietly():
    Path("people.csv").write_text("age,annual_income,missed_payment\n" + "17,1,no\n" * 5_000)
    command = [sys.executable, "-m", "brakes", "review", "policy.yaml", "people.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"people-1: INELIGIBLE\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_terminal_shows_a_bar_with_the_spending(server, tmp_path):

    server(lambda request: Reply(json.dumps(honest(request)), delay=0.4))
    command = [sys.executable, "-m", "brakes", *write_batch(tmp_path, letters(2)), "--concurrency", "1"]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process, suppress(OSError):
        os.close(terminal)
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert b"1/2 cases, 2 model calls" in shown
    assert b"$0." in shown.partition(b"1/2 cases")[2].partition(b"\r")[0]


@pytest.mark.parametrize(
    ("order", "outcome"),
    [((), "needs_input"), (("--date-order", "mdy"), "escalated"), (("--date-order", "dmy"), "eligible")],
)
def test_the_date_order_applies_to_documents(brakes, server, order, outcome):
    facts = {"born": {"type": "date", "question": "What is the date of birth?"}}
    Path("born.yaml").write_text(json.dumps({"name": "p", "facts": facts, "eligible_when": "born < as_of"}))
    Path("form.txt").write_text("Date of birth: 04/05/1994")
    may = trusting(finding("born", "1994-05-04", "Date of birth: 04/05/1994"))
    billing = server(may)
    [decision] = lines(brakes("review", "born.yaml", "form.txt", "--json", "-m", MODEL, *order))
    assert decision["outcome"] == outcome
    assert task_of(billing.requests[0])["questions"][0].get("date_order") == (order[1] if order else None)


def test_bad_rows_do_not_flood_the_terminal_when_a_file_holds_them(brakes):
    Path("people.csv").write_text("age,annual_income,missed_payment\n" + "old,1,no\n" * 500)
    said = brakes("review", "policy.yaml", "people.csv", "--out", "out.csv").stderr
    assert (said.count("not a number"), Path("out.csv").read_text().count("not a number")) == (10, 500)
    assert "go only to out.csv" in said and "500 bad rows" in said
    assert brakes("review", "policy.yaml", "people.csv").stderr.count("not a number") == 500


def test_a_fact_that_a_lookup_gives_is_not_said_to_have_no_source(brakes):
    Path("people.csv").write_text("id,age\na,17\n")
    sqlite3.connect("bureau.db").close()
    lookup = {"database": "bureau.db", "query": "select 1", "facts": ["missed_payment"]}
    Path("bureau.yaml").write_text(json.dumps({"lookups": {"bureau": lookup}}))
    said = brakes("review", "policy.yaml", "people.csv", "--lookups", "bureau.yaml").stderr
    assert "no column gives annual_income, and" in said


def test_a_changed_lookup_is_read_again_and_a_persons_answer_stays(brakes, server):
    def reply(request):
        [text] = lines_of(task_of(request)).values()
        return trusting(finding("annual_income", int(text.split()[-1]), text))(request)

    billing = server(reply)
    Path("people.csv").write_text("id,age\na,30\n")
    lookup = {"database": "payroll.db", "query": "select income from pay"}
    Path("payroll.yaml").write_text(json.dumps({"lookups": {"payroll": lookup}}))
    command = (
        "review",
        "policy.yaml",
        "people.csv",
        "--json",
        "-m",
        MODEL,
        "--lookups",
        str(Path("payroll.yaml").resolve()),
    )
    with closing(sqlite3.connect("payroll.db", isolation_level=None)) as payroll:
        payroll.execute("create table pay as select 50000 as income")
        brakes("answer", lines(brakes(*command))[0]["run_id"], "missed_payment=no")
        assert (lines(brakes(*command))[0]["outcome"], billing.bill.requests) == ("eligible", 2)
        payroll.execute("update pay set income = 20000")
    for _ in range(2):
        [decision] = lines(brakes(*command))
        assert (decision["outcome"], billing.bill.requests) == ("ineligible", 4)
        assert [each["source"] for each in decision["facts"]] == ["field", "person", "document"]


def test_each_escalation_of_a_batch_is_posted_once_however_often_it_runs(brakes, server):
    server(found(escalate="forged"))
    Path("people.csv").write_text("id,age,text\na,30,Hello\nb,17,Hello\nc,31,Hello\n")
    with receiver() as hook:
        command = ("review", "policy.yaml", "people.csv", "--json", "-m", MODEL, "--webhook", hook.url)
        first, _, _ = (lines(brakes(*command, *more)) for more in ((), (), ("--fresh",)))
    posted = sorted((post.body["id"], post.body["run_id"]) for post in hook.posts)
    assert posted == [("a", first[0]["run_id"]), ("c", first[2]["run_id"])]
