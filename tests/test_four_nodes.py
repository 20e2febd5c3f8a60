"""The example that readers copy keeps the promises that the manual makes for it."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from brakes.guard import chat_model, stop_of, usage_of
from brakes.testing import Reply, ScriptedModel
from examples.four_nodes import SALE, SCRIPTS, UK, Context, Finding, goal, graph
from tests.agents import MODEL, task_of

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "four_nodes.py"
APPROVED, REJECTED = {"reason": "", "verdict": "approved"}, {"reason": "It is about the UK.", "verdict": "V1"}
HANDED_ON = "A colleague will get back to you."


def answer(replies):
    model = ScriptedModel(replies, max_tokens=200)
    out = graph.invoke({"question": "How long?"}, context=Context(model))
    model.assert_done()
    return out, [task_of(request) for request in model.requests]


def test_with_no_key_it_prints_what_the_manual_shows():
    done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert f"```text\n{done.stdout}```" in (ROOT / "docs" / "pattern.md").read_text()


def test_a_named_model_is_asked_over_http(server, monkeypatch, capsys):
    billing = server([reply for script in SCRIPTS.values() for reply in script])
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), MODEL])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "You have 14 days.\n  Finished." in capsys.readouterr().out
    assert billing.bill.requests == 6


@pytest.mark.parametrize(
    ("change", "rule"),
    [({"quote": "Returns take 14 days."}, "R1"), ({"answer": "You have 4 days."}, "R2"), ({"answer": " "}, "R3")],
)
def test_code_rejects_a_finding_before_the_validator_is_paid(change, rule):
    out, (_, retry, review) = answer([SALE | change, SALE, APPROVED])
    assert (out["reply"], stop_of(out)) == (SALE["answer"], None)
    assert retry["problem"].startswith(rule)
    assert review == {"question": "How long?", "finding": SALE, "problem": None}


@pytest.mark.parametrize("slip", ["Approved. Done!", APPROVED | {"done": True}, APPROVED | {"verdict": "V9"}])
def test_a_validator_off_its_contract_is_told_so_and_asked_again(slip):
    out, tasks = answer([SALE, slip, APPROVED])
    assert out["reply"] == SALE["answer"]
    assert tasks[2]["problem"].startswith("validator broke its contract")


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([UK, REJECTED, UK], "loop"),
        ([{"quote": "", "answer": ""}], "goal"),
        ([SALE | {"answer": f"You have {days} days."} for days in range(1, 7)], "calls"),
        ([SALE, *["Approved."] * 5], "calls"),
    ],
)
def test_a_run_that_cannot_succeed_is_handed_on_with_its_reason(replies, reason):
    out, _ = answer(replies)
    assert (out["reply"], stop_of(out).reason, usage_of(out).calls) == (HANDED_ON, reason, len(replies))


def test_an_outage_is_handed_on_too(server):
    server(Reply(status=503, retry_after=0))
    out = graph.invoke({"question": "How long?"}, context=Context(chat_model(MODEL)))
    assert (out["reply"], stop_of(out).reason) == (HANDED_ON, "provider")


def test_no_status_meets_the_goal():
    assert goal({"approved": Finding(**SALE)})
    assert not goal({"status": "approved", "finding": Finding(**SALE)})
    assert not goal({"status": "approved", "approved": Finding(quote="Keep it for ever.", answer="For ever.")})


def test_the_manual_quotes_the_example_word_for_word():
    quoted = re.findall(r"^```py\n(.*?)^```$", (ROOT / "docs" / "pattern.md").read_text(), re.DOTALL | re.MULTILINE)
    assert quoted
    assert [each for each in quoted if each not in EXAMPLE.read_text()] == []
