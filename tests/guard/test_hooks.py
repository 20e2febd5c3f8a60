"""When the guard attaches to other libraries, and what it says if it cannot."""

import subprocess
import sys

import pytest

START = """
import threading
from langchain_core.tools import BaseTool
from langgraph.pregel import _runner
from tests.guard.graphs import chain, note
"""


def python(script):
    return subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True, timeout=120)


def test_nothing_is_wrapped_until_a_guarded_run_starts():
    script = """
def hooked():
    return threading.Thread.start, BaseTool.run, _runner.run_with_retry

before = hooked()
import brakes.graph
from brakes.guard import guard
app = guard(chain(note(1)))
print(hooked() == before)
app.invoke({})
print(set(hooked()) & set(before))
"""
    assert python(script).stdout.split() == ["True", "set()"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("del _runner.arun_with_retry", "has no"),
        ("_runner.PregelRunner.tick = type(tick := _runner.PregelRunner.tick)(tick.__code__, vars(_runner).copy()); "
         "_runner.PregelRunner.tick.__kwdefaults__ = tick.__kwdefaults__", "did not stop at the limit"),
    ],
    ids=["gone", "no longer called"],
)  # fmt: skip
def test_a_hook_that_no_longer_holds_is_an_error_before_any_node_runs(change, cause):
    done = python(f"{change}\nfrom brakes.guard import guard\nguard(chain(print)).invoke({{}})")
    assert f"SetupError: guard() cannot hold its limits, as the installed langgraph {cause}" in done.stderr
    assert not done.stdout
