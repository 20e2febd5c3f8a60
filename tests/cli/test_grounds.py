"""Each way of showing a decision gives a value's working, quotes and page, and says why a question is asked."""

import csv
import html
import json
import logging
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from brakes import Setup
from brakes.graph import build_graph
from brakes.guard import Reply, current_meter
from brakes.traces import load_run
from tests.agents import AGE, INCOME, LETTER, MODEL, NO_MISSED_PAYMENT, NOTHING, POLICY, case, finding, trusting
from tests.traces.helpers import on_disk

READER = trusting(
    finding("annual_income", 900, "nursery", role="add"),
    finding("annual_income", 500, "library", role="add"),
    AGE | {"confidence": 0.5},
)
WORKING = "$900 a fortnight + $500 a week = 49,400 a year"
SHOWN = [
    "The nursery pays me $900 a fortnight.",
    "The library pays me $500 a week.",
    "pay.pdf, page 2",
    WORKING,
    "nsure: the reader is not sure of it",
    "I am 34 years old.",
    "ot stated",
]


@pytest.fixture
def review(brakes, server):
    server(READER)
    canvas = Canvas("pay.pdf")
    for page in (["I am 34 years old."], SHOWN[:2]):
        for number, line in enumerate(page):
            canvas.drawString(72, 700 - 40 * number, line)
        canvas.showPage()
    canvas.save()
    return lambda *options: brakes("review", "policy.yaml", "pay.pdf", "-m", MODEL, *options).stdout


def test_the_terminal_the_table_the_notebook_and_the_page_show_the_same_grounds(review):
    terminal, _, run = review(), review("--out", "out.csv"), load_run("last")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    pages = map(html.unescape, (run.decision._repr_html_(), run.to_html()))
    for shown in (terminal, row["evidence"] + row["why_asked"], *pages):
        assert [each for each in SHOWN if each not in shown] == []
        assert "suggested" in shown.casefold()


def test_json_holds_them_as_data(review):
    decision = json.loads(review("--json"))
    [income], [age, payments] = decision["evidence"], decision["missing"]
    assert (income["working"], income["page"], [each["page"] for each in income["also"]]) == (WORKING, 2, [2])
    assert (age["reason"], age["suggestion"]["value"], age["suggestion"]["page"]) == ("unsure", 34, 1)
    assert (payments["reason"], payments["suggestion"]) == ("not_stated", None)


def test_show_gives_the_lines_that_were_pointed_at(review, brakes):
    review()
    expected = 'pointed at annual_income = 500 (add): "The library pays me $500 a week." (pay.pdf, page 2, line 3, '
    assert expected in brakes("show").stdout


class Weighing:
    """A reader in the process that notes what it set aside, as the embedded one does."""

    name, reading_limit = "weighing", 10_000

    def answer(self, request):
        line = {"fact": "annual_income", "line": 3, "quote": "My brother earns $90,000. <b>\x1b[2J"}
        current_meter().note(considered=[line | {"value": 90000, "confidence": 0.8, "set_aside": "it is a sibling's"}])
        return Reply(json.dumps(NOTHING))


def weigh():
    build_graph(Setup(models=lambda name: Weighing())).invoke({"policy": POLICY, "case": case()})


def test_show_and_the_page_give_what_a_reader_set_aside(brakes):
    weigh()
    assert (
        'considered annual_income = 90000: "My brother earns $90,000. <b>\\x1b[2J" (line 3, confidence 0.80); '
        "set aside: it is a sibling's"
    ) in brakes("show").stdout
    page = load_run("last").to_html()
    assert ("Set aside: it is a sibling" in page, "$90,000. <b>" in page) == (True, False)


def test_no_line_that_was_considered_reaches_the_log_or_a_trace_without_payloads(review, monkeypatch, caplog):
    monkeypatch.setenv("BRAKES_TRACES", "no-payloads")
    with caplog.at_level(logging.INFO, "brakes"):
        weigh()
        review()
    kept = repr([vars(record) for record in caplog.records]).encode() + on_disk()
    assert b"step_finished" in kept
    assert [word for word in (b"brother", b"sibling", b"nursery", b"34 years", b"49,400") if word in kept] == []


UNSURE = trusting(AGE, INCOME | {"confidence": 0.5}, NO_MISSED_PAYMENT | {"confidence": 0.5})
INTERACTIVE = ("review", "policy.yaml", "letter.txt", "-m", MODEL, "--interactive", "--out", "out.jsonl")


def answered():
    facts = json.loads(Path("out.jsonl").read_text())["facts"]
    return {each["fact"]: each["value"] for each in facts if each["source"] == "person"}


@pytest.mark.parametrize(
    ("typed", "answers"),
    [
        ("=\n=\n", {"annual_income": "48000", "missed_payment": False}),
        ("y\ny\n", {"annual_income": "48000", "missed_payment": True}),  # To a yes-or-no question, y is yes.
        ("lots\n$52k\n\n", {"annual_income": "52000"}),
        ("\n\n", {}),
    ],
)
def test_a_suggestion_is_confirmed_replaced_or_skipped_from_a_pipe(brakes, server, typed, answers):
    server(UNSURE)
    Path("letter.txt").write_text(LETTER)
    said = brakes(*INTERACTIVE, input=typed).stderr
    assert answered() == answers
    assert 'suggested 48,000: "I earn $48k a year." (letter.txt)' in said
    assert "= confirms 48,000, Enter skips" in said


def test_on_a_terminal_one_key_confirms_without_enter(brakes, server):
    server(UNSURE)
    Path("letter.txt").write_text(LETTER)
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "brakes", *INTERACTIVE]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE) as process:
        for prompt, keys in ((b"48,000, Enter skips): ", b"="), (b"no, Enter skips): ", b"x\x7fyes\n")):
            said = b""
            while not said.endswith(prompt):
                said += (chunk := process.stderr.read1())
                assert chunk, said
            os.write(keyboard, keys)
        process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert answered() == {"annual_income": "48000", "missed_payment": True}
