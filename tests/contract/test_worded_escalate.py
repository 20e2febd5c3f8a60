"""Written by `brakes export`. It needs no model, key or network."""

from pathlib import Path

from brakes.replay import read_fixture, replay


def test_worded_escalate():
    replayed = replay(read_fixture(Path(__file__).with_name("worded_escalate.json")))

    assert replayed.difference is None, str(replayed.difference)
    assert replayed.decision.outcome == "eligible"
