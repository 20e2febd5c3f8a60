"""Each fixture here, and the test beside it, was written by `brakes export`."""

from pathlib import Path

from brakes.replay import read_fixture

FIXTURES = {path.stem: read_fixture(path) for path in Path(__file__).parent.glob("*.json")}


def test_each_fixture_says_whether_its_replies_are_real_or_constructed():
    marks = {name: fixture.origin.partition(":")[0] for name, fixture in FIXTURES.items()}

    assert marks == {name: "Real" if name.startswith("real_") else "Constructed" for name in FIXTURES}


def test_the_corpus_holds_each_common_way_to_break_a_contract():
    steps = [step for fixture in FIXTURES.values() for step in fixture.steps if step.reply]

    assert {step.violation for step in steps} >= {None, "truncated", "schema_drift", "refused"}
    assert any(step.reply.text.startswith("```") and step.violation is None for step in steps)
