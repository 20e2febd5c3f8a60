import subprocess
import sys
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import pytest
from pydantic import BaseModel

from brakes.guard import ProgressTracker, fingerprint
from tests.guard.loops.samples import uuid


class Answer(BaseModel):
    value: Decimal
    attempt: int = 0


@dataclass
class Note:
    text: str
    created_at: datetime


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1, "b": {2, 3}}, {"b": {3, 2}, "a": 1}),
        (
            {"a": 1, "attempt": 1, "retryCount": 0, "iteration": 4},
            {"a": 1, "attempt": 2, "retryCount": 1, "iteration": 5},
        ),
        ({"id": str(uuid(0)), "run_id": "r1"}, {"id": uuid(1).hex, "run_id": "r2"}),
        ([Answer(value=5, attempt=1)], [Answer(value=5, attempt=2)]),
        (Note("hi", datetime(2026, 1, 1)), Note("hi", datetime(2026, 1, 2))),
        (f"job {uuid(2)} failed", f"job {uuid(3)} failed"),
    ],
)
def test_counters_ids_and_order_do_not_change_a_fingerprint(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"income": 48000}, {"income": 84000}),
        (Answer(value=48000), Answer(value=84000)),
        ("I earn a round 4800, part time: 20 hours", "I earn a round 8400, part time: 20 hours"),
        (("attempts", 1), ("attempts", 2)),
        ({"attempt": "The answer is 4"}, {"attempt": "The answer is 5"}),
        ({"born": date(1990, 1, 2)}, {"born": date(1990, 2, 1)}),
        ({"order_id": str(uuid(4))}, {"order_id": str(uuid(5))}),
        ({"id": 1}, {"id": 2}),
        ({"count": 1}, {"count": 2}),
        (["a", "b"], ["b", "a"]),
        (["a,b"], ["a", "b"]),
        (1, "1"),
        (1, True),
        ("\ud800", "\ud801"),
    ],
)
def test_every_other_value_does(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_a_fingerprint_is_the_same_in_another_process():
    state = {"tags": {"a", "b", "c", "d"}, "n": 1.5}
    code = f"from brakes.guard import fingerprint; print(fingerprint({state}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == fingerprint(state)


def check_each(rounds, patience=2):
    tracker, memory, stops = ProgressTracker(("writer", "reviewer"), patience), [], []
    for state, progress in rounds:
        memory, stop = tracker.check(memory, state, progress=progress, repeated="a private draft")
        stops.append(stop)
    assert all(type(line) is str and "private" not in line for line in memory)
    return stops


def test_the_first_repeat_of_a_state_is_a_loop():
    *earlier, stop = check_each([({"draft": text, "attempt": at}, [at]) for at, text in enumerate("abcb")])
    assert earlier == [None] * 3
    assert stop.message == "Loop in writer -> reviewer -> writer: round 4 ended in the same state as round 2."
    assert (stop.loop.steps, stop.loop.owner, stop.loop.repeated) == ([3, 4, 5, 6, 7, 8], "reviewer", "a private draft")


def test_rounds_without_a_new_item_are_no_progress():
    *earlier, stop = check_each([(1, ["x"]), (2, ["x"]), (3, ["x", "y"]), (4, ["y"]), (5, ["x"])])
    assert earlier == [None] * 4
    assert (stop.reason, stop.loop.steps) == ("no_progress", [7, 8, 9, 10])
