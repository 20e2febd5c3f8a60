"""Written by `brakes export`. It needs no model, key or network."""

from pathlib import Path

from brakes.replay import read_fixture, replay


def test_refused():
    replayed = replay(read_fixture(Path(__file__).with_name("refused.json")))

    assert replayed.difference is None, str(replayed.difference)
    assert replayed.decision.outcome == "escalated"
    assert replayed.decision.stop.reason == "refused"
